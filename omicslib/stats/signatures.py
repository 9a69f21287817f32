"""A signature's level in each sample: the library's one rule for weights, and for genes that a cohort lacks."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from omicslib.errors import InputError, a_few, require_unique
from omicslib.preprocess.matrix import as_expression

Signatures = Mapping[str, pd.Series | Iterable[str]]
MIN_GENES = 3


def _weights(name: str, signature: pd.Series | Iterable[str]) -> pd.Series:
    if not (isinstance(signature, pd.Series) and pd.api.types.is_float_dtype(signature)):
        return pd.Series(1.0, sorted({signature} if isinstance(signature, str) else set(signature), key=str))
    if signature.index.has_duplicates or not signature.between(0, np.inf, inclusive="left").all():
        raise InputError(f"the signature {name} must give each gene one weight, of zero or more")
    return signature[signature > 0]


def coverage(genes: Iterable[str], signatures: Signatures) -> pd.DataFrame:
    """By signature: its number of `genes`, those `measured`, their `share` of its weight, and if it is `scored`."""
    rows, genes = {}, set(genes)
    for name, signature in signatures.items():
        weights = _weights(name, signature)
        kept = weights[[gene in genes for gene in weights.index]]
        scored = len(kept) >= max(min(MIN_GENES, len(weights)), 1)  # a smaller signature needs all its genes
        rows[name] = (len(weights), len(kept), kept.sum() / (weights.sum() or 1), scored)
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="metagene"), ["genes", "measured", "share", "scored"])
    return table.astype({"genes": int, "measured": int, "share": float, "scored": bool})


def measured_weights(genes: pd.Index, signatures: Signatures) -> dict[str, pd.Series]:
    """The weights of each signature that can be scored, cut to `genes` and summing to one."""
    weights = {name: _weights(name, signature) for name, signature in signatures.items()}
    scored = coverage(genes, weights)["scored"]
    kept = {name: each[each.index.isin(genes)] for name, each in weights.items() if scored[name]}
    return {name: each / each.sum() for name, each in kept.items()}


def signature_levels(expression: pd.DataFrame, signatures: Signatures) -> pd.DataFrame:
    """Patients x signatures, each a list of genes or a Series of weights: the weighted mean of those measured."""
    expression = as_expression(expression)
    weights = measured_weights(expression.index, signatures)
    rows = complete(expression[expression.index.isin([gene for each in weights.values() for gene in each.index])])
    return pd.DataFrame({name: each @ rows.loc[each.index] for name, each in weights.items()}, expression.columns)


def complete(expression: pd.DataFrame) -> pd.DataFrame:
    """The matrix as floats, if it has each gene once and no gaps."""
    require_unique(expression.index, "the expression matrix names these genes")
    expression = expression.astype(float)
    if len(gaps := expression.index[~np.isfinite(expression.to_numpy()).all(axis=1)]):
        raise InputError(f"expression has missing or infinite values in {a_few(gaps)}: see preprocess.impute")
    return expression
