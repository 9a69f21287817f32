"""The network of genes whose expression correlates at or above a threshold."""

import warnings
from numbers import Real

import numpy as np
import pandas as pd
import scipy

from omicslib import preprocess
from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, InputWarning, a_few, require_unique
from omicslib.network import Network

__all__ = ["coexpression_network"]

MAX_EDGES = 5_000_000
MIN_SAMPLES = 3
TILE = 768
ROUNDING = 1e-14  # of float64: without it, two equal rows could miss a threshold of 1


def coexpression_network(
    expression: pd.DataFrame, threshold: float = 0.9, method: str = "pearson", max_edges: int = MAX_EDGES
) -> Network:
    r"""Join each two genes whose correlation over the samples is at least `threshold`.

    With :math:`z_i` the row of gene i, centred and scaled to unit length, i and j are joined if
    :math:`z_i \cdot z_j \ge t`. A negative correlation makes no edge.

    Parameters
    ----------
    expression
        Genes x samples, on a log scale; at least 3 samples.
    threshold
        Above 0, and at most 1.
    method
        "pearson", or "spearman", which ranks each row first.
    max_edges
        A network with more is refused.

    Returns
    -------
    The genes that have an edge, sorted by name. It may be empty.

    Notes
    -----
    A pair near the threshold is decided in float64, and no genes x genes array is made. Genes that are constant or
    missing in over half of the samples are left out, and other gaps are filled by `preprocess.impute`, each with an
    `InputWarning`. The threshold is taken as given: `search` also asks whether chance reaches it.

    References
    ----------
    Tanvir et al. 2019.

    Examples
    --------
    >>> rows = {"A": [1, 2, 3, 4], "B": [2, 4, 6, 9], "C": [4, 3, 2, 1], "D": [1, 3, 1, 3]}
    >>> coexpression_network(pd.DataFrame(rows).T).edges()
      source target
    0      A      B
    """
    check_settings(threshold, method)
    usable = usable_rows(expression)
    genes = usable.index
    first, second = correlated_pairs(usable.to_numpy(), threshold, method == "spearman", max_edges)
    codes, joined = pd.factorize(np.concatenate([first, second]))
    edges = scipy.sparse.csr_array((np.ones(len(first)), tuple(codes.reshape(2, -1))), shape=(len(joined),) * 2)
    order = np.argsort(genes[joined].astype(str))
    settings = {"threshold": float(threshold), "method": method}  # so that a later refusal can name them
    return Network(genes[joined][order], edges[order][:, order], attrs=settings)


def check_settings(threshold: float, method: str) -> None:
    """Refuse a threshold that is not a positive correlation, and an unknown kind of correlation."""
    if isinstance(threshold, bool) or not isinstance(threshold, Real) or not 0 < float(threshold) <= 1:
        raise InputError(f"threshold is {threshold}; it is a correlation, so it must be above 0 and at most 1")
    if method not in ("pearson", "spearman"):
        raise InputError(f'method is "{method}"; it must be "pearson" or "spearman"')


def usable_rows(expression: pd.DataFrame, samples: int = MIN_SAMPLES) -> pd.DataFrame:
    """The genes that can have a correlation, as floats without gaps; no copy is made if all can."""
    expression = preprocess.as_expression(expression)
    require_unique(expression.index, "the expression matrix names these genes")
    words = [name for name, kind in expression.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]
    if words:
        raise InputError(f"these columns of the expression matrix are not numeric: {a_few(words)}")
    values = expression.to_numpy()
    if values.dtype.kind != "f":
        values = expression.to_numpy(dtype=float, na_value=np.nan)
    table, missing = pd.DataFrame(values, expression.index, expression.columns, copy=False), np.isnan(values)
    if len(values) and (empty := missing.all(axis=0)).any():
        warnings.warn(f"left out {empty.sum():,} samples with no value: {a_few(table.columns[empty])}", InputWarning, 3)
        return usable_rows(table.loc[:, ~empty], samples)
    if table.shape[1] < samples:
        raise InputError(f"at least {samples} samples are needed, but there are {table.shape[1]}")
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    if (infinite := np.isinf(low) | np.isinf(high)).any():
        raise InputError(f"these genes have infinite values, as log(0) gives: {a_few(table.index[infinite])}")
    # A gene that was mostly imputed would be a copy of its neighbours, and joined to them for that reason alone.
    if (unusable := ~(low < high) | (missing.mean(axis=1) > 0.5)).any():
        names = a_few(table.index[unusable])
        warnings.warn(f"left out {unusable.sum():,} constant or mostly missing genes: {names}", InputWarning, 3)
        return usable_rows(table[~unusable], samples)
    if missing.any():
        warnings.warn(f"imputed {missing.sum():,} missing values from the nearest genes", InputWarning, 3)
        return preprocess.impute(table)
    return table


def unit_rows(values: np.ndarray, ranked: bool = False) -> np.ndarray:
    """Rows centred and scaled to unit length in float64, so that products are correlations; zero if constant."""
    rows = np.array(scipy.stats.rankdata(values, axis=1) if ranked else values, dtype=np.float64, order="C")
    rows -= rows[:, :1].copy()  # makes a constant row exactly zero, which its rounded mean would not
    rows -= rows.mean(axis=1, keepdims=True)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows /= np.where(lengths > 0, lengths, 1)[:, None]
    return rows


def correlated_pairs(values: np.ndarray, threshold: float, ranked: bool, max_edges: int) -> np.ndarray:
    """The row numbers i < j of each pair that reaches the threshold, as an array of shape (2, pairs)."""
    count, samples = values.shape
    starts = range(0, count, TILE)
    unit = np.empty((count, samples), dtype=np.float32)
    for start in starts:
        unit[start : start + TILE] = unit_rows(values[start : start + TILE], ranked)
    # For unit rows cut into a head and a tail, x . y <= head(x) . head(y) + |tail(x)| |tail(y)|. At a high threshold a
    # short head rules out nearly every pair, so most of the matrix product is never computed. The bound is exact: it
    # can only let too many pairs through, and those are then computed in full.
    # A head of this share passes the pairs that correlate above about 0.6 within it.
    width = min(samples, max(32, round(2.5 * (1 - threshold) * samples)))
    chosen = np.zeros(samples, dtype=bool)
    chosen[np.arange(width) * samples // width] = True  # spread out, since batches of samples sit side by side
    head = np.column_stack([unit[:, chosen], np.sqrt(np.einsum("ij,ij,j->i", unit, unit, ~chosen))])
    margin = (samples + 8) * float(np.finfo(np.float32).eps)  # above the worst error of a float32 dot product
    counts: list[int] = []

    def tile(top: int, left: int) -> np.ndarray:
        rows, columns = slice(top, top + TILE), slice(left, left + TILE)
        bound = head[rows] @ head[columns].T
        i, j = np.divmod(np.flatnonzero(bound >= threshold - 2 * margin), bound.shape[1])
        above = i + top < j + left
        i, j = i[above], j[above]
        if width == samples:
            r = bound[i, j]
        elif len(i) < bound.size // 64:
            r = np.einsum("ij,ij->i", unit[rows][i], unit[columns][j])
        else:
            r = (unit[rows] @ unit[columns].T)[i, j]
        keep = r >= threshold + margin
        if (close := ~keep & (r >= threshold - margin)).any():
            (a, row), (b, column) = (np.unique(side[close], return_inverse=True) for side in (i, j))
            exact = unit_rows(values[top + a], ranked) @ unit_rows(values[left + b], ranked).T
            keep[close] = exact[row, column] >= threshold - ROUNDING
        counts.append(int(keep.sum()))
        if sum(counts) > max_edges:
            raise InputError(f"threshold {threshold:g} gives more than {max_edges:,} edges: raise it, or `max_edges`")
        return np.array([i[keep] + top, j[keep] + left], dtype=np.int32)

    tiles = [(top, left) for top in starts for left in starts if left >= top]
    return np.hstack([np.empty((2, 0), np.int32), *thread_map(lambda corner: tile(*corner), tiles)])
