"""From counts or linear values to comparable logarithms."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from omicslib.errors import InputError, a_few
from omicslib.settings import Change, advice

__all__ = ["is_log", "normalise_counts", "on_one_scale", "scale_of", "size_factors", "to_log"]

LARGEST_LOG = 50
SCALES = ("auto", "log", "linear", "counts", "normalised")
_FEWEST_GENES = 10  # with fewer, a sample's depth cannot be told from its biology


def is_log(expression: pd.DataFrame) -> bool:
    """Whether the values look like logarithms: not all counts, and at most 50 but for a few far above, such as 999."""
    values = _sample(expression)
    above, just_below = (values > LARGEST_LOG).sum(), ((values > 25) & (values <= LARGEST_LOG)).sum()
    few = above <= 0.02 * len(values) or (len(values) >= 12 and values.max() > 20 * np.sort(values)[-2])
    if above and not (few and (just_below == 0 or above < 0.002 * just_below)):
        return False
    return bool((values < 0).any() or (values[values <= LARGEST_LOG] % 1 > 0).any())


def scale_of(expression: pd.DataFrame, scale: str = "auto") -> str:
    """What a matrix holds: "log"; "counts", if most values above zero are whole; "linear"; or what `scale` says."""
    if scale not in SCALES:
        raise InputError(f'scale is "{scale}"; it must be one of {", ".join(SCALES)}')
    if scale not in ("auto", "linear"):
        return scale
    if scale == "auto" and is_log(expression):
        return "log"
    values = _sample(expression)
    whole = 2 * (values[values > 0] % 1 == 0).sum() > (values > 0).sum()
    return "counts" if whole and not _zeros_are_gaps(values, 200) else "linear"


def to_log(expression: pd.DataFrame, scale: str = "auto") -> pd.DataFrame:
    """The matrix as it is if it holds logarithms, and else log2(x + 1). For counts, see `normalise_counts`."""
    return expression if scale_of(expression, scale) == "log" else np.log2(_not_negative(expression, scale, []) + 1)


def size_factors(counts: pd.DataFrame) -> pd.Series:
    """Each sample's depth, relative to the geometric mean of all, by the median of ratios (Anders and Huber 2010).

    Each gene that is seen in every sample is divided by its geometric mean, and a sample's factor is the median of its
    ratios. Sparse data, such as single cells, has too few such genes: there the factor follows the sample's total.
    """
    if (empty := ~(counts > 0).any()).any():
        raise InputError(f"these samples have no count at all: {a_few(counts.columns[empty])}")
    ratios = _log_ratios(counts)
    enough = len(ratios) >= 0.05 * (counts > 0).any(axis=1).sum()
    logs = np.nanmedian(ratios, axis=0) if enough else np.log2(counts.sum().to_numpy(dtype=float))
    return pd.Series(np.exp2(logs - logs.mean()), counts.columns, name="size_factor")


def normalise_counts(counts: pd.DataFrame) -> pd.DataFrame:
    """Counts as log2(count / size factor + 1), the form that the methods take.

    Parameters
    ----------
    counts
        Genes x samples.

    Returns
    -------
    The matrix on a log scale, allowing for depth.

    References
    ----------
    Anders and Huber 2010.

    Examples
    --------
    >>> normalise_counts(pd.DataFrame({"a": [0.5, 1.5], "b": [2, 6]})).round(3).to_numpy().tolist()
    [[1.0, 1.0], [2.0, 2.0]]
    """
    return np.log2(_not_negative(counts, "auto", []) / size_factors(counts) + 1)


def on_one_scale(
    tumours: pd.DataFrame, normals: pd.DataFrame | None = None, scale: str = "auto"
) -> tuple[pd.DataFrame, pd.DataFrame | None, list[Change]]:
    """Tumours and any normals, over the genes of both, as logarithms that allow for depth; and what was done."""
    changes: list[Change] = []
    parts = [judged(part, scale, changes) for part in (tumours, normals) if part is not None]
    logged, more = as_logarithms(parts, strict=scale != "log")
    return logged[0], logged[1] if normals is not None else None, [each for each in changes + more if each.text]


def judged(table: pd.DataFrame, scale: str, changes: list[Change]) -> tuple[pd.DataFrame, str]:
    """A table with what its values stand for, and their kind as `scale_of` names it. This adds to `changes`."""
    kind, values = scale_of(table, scale), _sample(table)
    setting = kind  # the value of `scale` that does the same; none but "auto" mends logarithms
    if kind == "log" and (wild := table.abs() > LARGEST_LOG).any(axis=None) and (scale == "auto" or is_log(table)):
        row = wild.any(axis=1).argmax()
        first = f"{table.iloc[row][(sample := wild.iloc[row].idxmax())]:g} for {table.index[row]} in {sample}"
        text = f"{wild.to_numpy().sum():,} values cannot be logarithms, and count as missing ({first})"
        table, values = table.mask(wild), values[np.abs(values) <= LARGEST_LOG]
        changes.append(Change(text, True))
    if scale != "log" and kind != "counts" and _zeros_are_gaps(values, 10 if kind == "log" else 30):
        undo = advice(scale="log" if kind == "log" else "counts")
        text = f"Its zeros lie far below all other values, so they count as gaps ({undo} keeps them)"
        table, setting = table.mask(table == 0), "auto" if kind == "log" else kind
        changes.append(Change(text))
    elif scale == "auto" and kind == "log" and (form := _form_of_logarithm(values)):
        (base, offset, kind), setting = form, "auto"
        table = (base**table - offset).mask(table <= values.min(), 0.0) if kind == "linear" else base**table - offset
        name = f"log{base:g}({'count' if kind == 'counts' else 'x'} + {offset:g})".replace("log2.71828", "ln")
        changes.append(Change(f"The values are {name}, and were turned back ({advice(scale='log')} leaves them)"))
    elif scale == "auto" and kind == "log" and len(values) >= 1000 and values.min() >= 0:
        if table.sum().between(0.5, 1.01).all():  # such as RSEM's scaled estimates
            table, kind, setting = 1e6 * table, "linear", "auto"
            changes.append(Change("Each sample's values are shares of its total, and were multiplied by a million"))
        elif np.quantile(values, 0.999) > 10 * np.quantile(values[values > 0], 0.75):
            text = "The values are under 50, and count as logarithms, but a few lie far above the rest"
            changes.append(Change(f"{text}. If they are linear, give {advice(scale='linear')}", True))
    changes.append(Change("", guess={"scale": setting}))
    return table if kind == "log" else _not_negative(table, scale, changes), kind


def as_logarithms(parts: Sequence[tuple[pd.DataFrame, str]], strict: bool) -> tuple[list[pd.DataFrame], list[Change]]:
    """The tumours, and any normals, each as `judged` gives it, on one log scale. With `strict`, doubt refuses."""
    tables, kinds, changes = [table for table, _ in parts], [kind for _, kind in parts], []
    if len(tables) == 2:
        if (shared := tables[0].index.intersection(tables[1].index, sort=False)).empty:
            raise InputError("tumours ({}) and normals ({}) share no gene".format(*(a_few(t.index) for t in tables)))
        tables = [table.loc[shared] for table in tables]
    if len(set(kinds)) > 1 and "counts" in kinds:
        raise InputError(f"the tumours' values are {kinds[0]} and the normals' {kinds[1]}: give both in the same units")
    done = "log, used as it is" if set(kinds) == {"log"} else f"{' and '.join(kinds)}; linear became log2(x + 1)"
    if "log" not in kinds:
        together, done = pd.concat(tables, axis=1, ignore_index=True), "linear, so log2(x + 1) is used"
        if len(together) >= _FEWEST_GENES and (kinds[0] == "counts" or (kinds[0] == "linear" and _uneven(together))):
            factors = size_factors(together).to_numpy()
            tables = [table / own for table, own in zip(tables, np.split(factors, [tables[0].shape[1]]), strict=False)]
            done = f"{kinds[0]}, so each sample is divided by its size factor (Anders and Huber 2010), which ranges "
            done += f"from {factors.min():.2g} to {factors.max():.2g}, and log2(x + 1) is used"
    logged = [table if kind == "log" else np.log2(table + 1) for table, kind in zip(tables, kinds, strict=True)]
    if len(logged) == 2 and "log" in kinds and (difference := _difference_of_scale(*logged)):
        if strict:
            otherwise = f", or {advice(scale='log')} if they are" * (set(kinds) == {"log"})
            raise InputError(f"{difference}. Give both in the same units{otherwise}")
        changes.append(Change(difference, True))
    return logged, [*changes, Change(f"Scale: {done} (`scale` sets it)")]


def floor_of(table: pd.DataFrame) -> float:
    """The value that stands for "not detected": the lowest, if many genes have it, as in log2(x + 0.5); else 0."""
    values = table.to_numpy(dtype=float)
    at = values == (lowest := np.fmin.reduce(values, axis=None, initial=np.inf))
    return float(lowest) if at.sum() >= max(20, 0.005 * at.size) and at.any(axis=1).sum() >= 3 else 0.0


def _form_of_logarithm(values: np.ndarray) -> tuple[float, float, str] | None:
    """The base, the offset and what was logged, where the values show that they are not a plain log2(x + 1)."""
    small = np.exp2(values[(values > 0) & (values < 6)]) - 1
    # Rounding to two decimals moves a count of 63 by 0.2; other values would be that close to a whole one in 2 of 5.
    whole = (np.abs(small - small.round()) < 0.004 * (small + 1)).all()
    if len(np.unique(small)) >= 10 and values.min() >= 0 and whole:
        return 2, 1, "counts"
    if values.size and (values == values.min()).sum() >= max(20, 0.005 * values.size):  # all the zeros
        for base, offset in itertools.product((2, np.e), (0.1, 0.01, 0.001, 0.0001)):
            if abs(values.min() - np.log(offset) / np.log(base)) < 0.005:
                return base, offset, "linear"
    return None


def _zeros_are_gaps(values: np.ndarray, least: float) -> bool:
    """Whether zeros stand apart from all else, as where a mass spectrometer saw nothing. Counts run down to 1."""
    seen = values[values != 0]
    return 100 <= len(seen) < len(values) and bool(np.quantile(seen, 0.001) > least)


def _uneven(linear: pd.DataFrame) -> bool:
    """Whether the samples differ in depth by more than the noise of estimating it."""
    totals, ratios = linear.sum(), _log_ratios(linear)
    if totals.max() < 1.02 * totals.min() or len(ratios) < _FEWEST_GENES:
        return False
    depth = np.nanmedian(ratios, axis=0)
    noise = 1.25 * np.nanstd(ratios - depth) / np.sqrt(len(ratios))  # the standard error of a median
    return bool(depth.std() > max(2 * noise, 0.05))


def _difference_of_scale(tumours: pd.DataFrame, normals: pd.DataFrame) -> str:
    """The sign of logarithms with different bases or offsets, if there is one: most genes do not differ in a tumour."""
    means = pd.DataFrame({"tumours": tumours.mean(axis=1), "normals": normals.mean(axis=1)}).dropna()
    if len(means) < 2 * _FEWEST_GENES:
        return ""
    differences = means["tumours"] - means["normals"]
    shift, spreads = differences.median(), sorted(np.nanstd(table) for table in (tumours, normals))
    stretched = spreads[1] > 1.3 * spreads[0] and means.std().max() > 1.3 * means.std().min() and means.std().max() > 1
    if abs(shift) > max(0.5, 4 * differences.std() / np.sqrt(len(means))) or stretched:
        middles, widths = means.median(), means.std()
        both = " and ".join(f"{middle:.2g} ± {width:.2g}" for middle, width in zip(middles, widths, strict=True))
        return f"tumours and normals seem to be on different scales: as logarithms, their genes' means are {both}"
    return ""


def _log_ratios(linear: pd.DataFrame) -> np.ndarray:
    values = linear.to_numpy(dtype=float)
    logs = np.log2(values[~(values <= 0).any(axis=1) & (np.isnan(values).mean(axis=1) < 0.5)])
    return logs - np.nanmean(logs, axis=1, keepdims=True)


def _sample(table: pd.DataFrame) -> np.ndarray:
    """The values that are there: of a large table, those of evenly spaced rows."""
    values = table.iloc[:: 1 + table.size // 2_000_000].to_numpy(dtype=float).ravel()
    return values[~np.isnan(values)]


def _not_negative(linear: pd.DataFrame, scale: str, changes: list[Change]) -> pd.DataFrame:
    """Linear values with 0 for the negative ones, which subtracting a background or a batch leaves among the lowest."""
    if not (negative := linear < 0).any(axis=None):
        return linear
    values, genes = _sample(linear), a_few(linear.index[negative.any(axis=1)])
    if len(codes := np.unique(values[values < 0])) == 1 and codes[0] in (-9, -99, -999, -9999):
        changes.append(Change(f"{codes[0]:g} is taken to mark a missing value (in {genes})", True))
        return linear.mask(negative)
    if scale == "auto" and (values < 0).mean() > 0.1 and values.min() < -1:
        centred = f"; if logarithms or z-scores, {advice(scale='log')}" * bool((values <= LARGEST_LOG).mean() > 0.95)
        cause = f"the values go up to {values.max():g}, but many are negative (in {genes}), so set `scale`"
        raise InputError(f"{cause}. If they are linear, {advice(scale='linear')} takes negative ones for 0{centred}")
    text = f"{negative.to_numpy().sum():,} negative values among linear ones count as 0 (in {genes})"
    changes.append(Change(text, (values < 0).mean() > 0.1))
    return linear.clip(lower=0)
