"""What the attractor functions require of their input."""

import warnings
from collections.abc import Collection
from numbers import Real

import numpy as np
import pandas as pd

from omicslib.errors import InputError, InputWarning, a_few
from omicslib.preprocess.matrix import as_expression
from omicslib.stats.signatures import complete

MAX_GENES = 70_000
MAX_VALUES = 200_000_000
MAX_EXPONENT = 100
MIN_SAMPLES = 6  # one for each bin


def numbers(frame: pd.DataFrame, what: str) -> np.ndarray:
    """A frame's values as floats, given that its labels are unique and its size is within the limits."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{what} must be a DataFrame with a sample in each column, not a {type(frame).__name__}")
    if len(frame) > MAX_GENES or frame.size > MAX_VALUES:
        limits = f"{MAX_GENES:,} rows and {MAX_VALUES:,} values"
        raise InputError(f"{what} is {len(frame):,} x {frame.shape[1]:,}, and the limit is {limits}")
    for labels in (frame.index, frame.columns):
        if labels.has_duplicates:
            raise InputError(f"{what} has repeated names: {a_few(labels[labels.duplicated()].unique())}")
    try:
        return np.ascontiguousarray(frame.to_numpy(dtype=float, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} holds something other than numbers ({error})") from error


def usable(expression: pd.DataFrame) -> pd.DataFrame:
    """The genes that vary, as floats. Constant and wholly missing genes are left out, with a warning."""
    expression = as_expression(expression)
    values = numbers(expression, "expression")
    if values.shape[1] < MIN_SAMPLES:
        raise InputError(f"expression has {values.shape[1]} samples, and six bins need at least {MIN_SAMPLES}")
    empty = np.isnan(values).all(axis=1)
    gaps = expression.index[~np.isfinite(values).all(axis=1) & ~empty]
    if len(gaps):
        raise InputError(f"expression has missing or infinite values in {a_few(gaps)}: see preprocess.impute")
    keep = np.ptp(values, axis=1) > 0
    if not keep.any():
        raise InputError("expression has no gene that varies between samples")
    if not keep.all():
        message = f"left out {(~keep).sum()} constant or wholly missing genes: {a_few(expression.index[~keep])}"
        warnings.warn(message, InputWarning, stacklevel=3)
        values = values[keep]
    return pd.DataFrame(values, expression.index[keep], expression.columns, copy=False)


def complete_rows(expression: pd.DataFrame, wanted: Collection[str]) -> pd.DataFrame:
    """The `wanted` genes that a cohort measures, as floats, given that there are some and that they have no gaps."""
    rows = expression[expression.index.isin(wanted)].dropna(how="all")
    if rows.empty:
        raise InputError(f"none of the metagene's genes ({a_few(wanted)}) is in the cohort ({a_few(expression.index)})")
    return complete(pd.DataFrame(numbers(rows, "expression"), rows.index, rows.columns, copy=False))


def check_exponent(exponent: float) -> float:
    if not isinstance(exponent, Real) or not 0 <= float(exponent) <= MAX_EXPONENT:
        raise InputError(f"exponent must be a number from 0 to {MAX_EXPONENT}, not {exponent!r}")
    return float(exponent)
