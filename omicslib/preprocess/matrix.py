"""Checks, filters, gaps and batches of an expression matrix, which is always genes x samples."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib import genome
from omicslib.errors import InputError, a_few
from omicslib.preprocess.scale import LARGEST_LOG, floor_of

__all__ = ["as_expression", "correct_batches", "filter_genes", "impute", "most_variable", "probes_to_genes"]


def as_expression(expression: Any, counts: bool = False) -> pd.DataFrame:
    """Genes x samples from a frame or an AnnData. It refuses patients in the rows, and raw counts unless `counts`."""
    if type(expression).__name__ == "AnnData":
        values = expression.X.toarray() if sparse.issparse(expression.X) else np.asarray(expression.X)
        expression = pd.DataFrame(values.T.astype(float), expression.var_names.rename("gene"), expression.obs_names)
    if not isinstance(expression, pd.DataFrame):
        raise InputError(f"expression must be a DataFrame or an AnnData, not {type(expression).__name__}")
    if genome.genes_are_in_columns(expression.index, expression.columns):
        cause = f"samples in its rows ({a_few(expression.index)}) and genes in its columns ({a_few(expression)})"
        raise InputError(f"the matrix has {cause}: give its transpose, `expression.T`")
    if not counts and _are_counts(expression):
        cause = "the values are raw counts, so every gene would follow the samples' sequencing depth"
        raise InputError(f"{cause}: give `preprocess.normalise_counts(counts)`")
    return expression


def _are_counts(expression: pd.DataFrame) -> bool:
    values = expression.iloc[:: 1 + expression.size // 200_000].select_dtypes("number").to_numpy(dtype=float)
    seen = values[values > 0]
    if len(expression) < 10 or not seen.size or (values < 0).any() or (seen % 1 == 0).mean() <= 0.5:
        return False
    return bool(seen.max() > LARGEST_LOG or (values.size >= 2000 and 2 * seen.size < values.size))


def filter_genes(expression: pd.DataFrame, max_zeros: float = 0.1) -> pd.DataFrame:
    """The genes that vary, and are zero or missing in at most a share `max_zeros` of the samples.

    Where many genes share a lowest value that is not zero, such as log2(0.5), that value stands for zero.
    A filter that would leave under a fifth of the genes is refused: it does not suit the data.

    Parameters
    ----------
    expression
        Genes x samples.
    max_zeros
        From 0 to 1.

    Returns
    -------
    The rows that pass.

    Examples
    --------
    >>> filter_genes(pd.DataFrame([[1, 2, 3], [0, 2, 3], [5, 5, 5]], index=list("ABC"))).index.tolist()
    ['A']
    """
    if not 0 <= max_zeros <= 1:
        raise InputError(f"max_zeros is {max_zeros}; it is a share of the samples, from 0 to 1")
    absent = (expression.isna() | (expression == floor_of(expression))).mean(axis=1)
    varies = expression.max(axis=1) > expression.min(axis=1)
    kept = expression[(absent <= max_zeros) & varies]
    if varies.sum() >= 50 and len(kept) < 0.2 * varies.sum():
        cause = f"only {len(kept):,} of {varies.sum():,} genes are zero in at most {max_zeros:.0%} of the samples"
        mend = f"set `max_zeros` to {np.ceil(100 * absent[varies].median()) / 100:g} to keep half of the genes"
        raise InputError(f"{cause}. The data is sparse, as single cells are: sum the cells of each sample, or {mend}")
    return kept


def most_variable(expression: pd.DataFrame, n: int) -> pd.DataFrame:
    """The `n` genes of highest variance, in the matrix's order; all of them if there are fewer."""
    if n < 1:
        raise InputError(f"the number of genes to keep is {n}; it must be at least 1")
    return expression[expression.index.isin(expression.var(axis=1).sort_index().nlargest(n).index)]


@np.errstate(divide="ignore", invalid="ignore")  # genes that share no sample get NaN, which sorts last
def impute(expression: pd.DataFrame, k: int = 10) -> pd.DataFrame:
    """Fill each gap with the mean, in that sample, of the `k` nearest genes (Troyanskaya et al. 2001).

    Distance is Euclidean over the samples that two genes share. Genes and samples with no value at all are left out.

    Parameters
    ----------
    expression
        Genes x samples.
    k
        The number of neighbours.

    Returns
    -------
    The matrix with no gap.

    References
    ----------
    Troyanskaya et al. 2001.

    Examples
    --------
    >>> impute(pd.DataFrame([[1, 2, None], [1, 2, 3], [8, 8, 9]]), k=1).iloc[0].tolist()
    [1.0, 2.0, 3.0]
    """
    if k < 1:
        raise InputError(f"k is {k}; imputation needs at least one neighbour")
    expression = expression.dropna(how="all").dropna(how="all", axis=1)
    if not expression.isna().any(axis=None):
        return expression

    values = expression.to_numpy(dtype=float)
    present = np.ascontiguousarray(~np.isnan(values))
    known, filled, means = np.ascontiguousarray(np.where(present, values, 0)), values.copy(), np.nanmean(values, axis=0)
    # Over the samples that two genes share, Σ(x − y)² = Σx² + Σy² − 2Σxy, which is one matrix product. It is taken in
    # single precision, only to find the genes that are worth measuring exactly.
    centred, mask = np.where(present, values - means, 0).astype(np.float32), present.astype(np.float32)
    others, gappy = np.hstack([mask, centred**2, -2 * centred]), np.flatnonzero(~present.all(axis=1))
    for block in np.array_split(gappy, len(gappy) // 512 + 1):
        rough = np.hstack([centred[block] ** 2, mask[block], centred[block]]) @ others.T
        rough /= mask[block] @ mask.T
        for gene, distances in zip(block, rough, strict=True):
            gaps = np.flatnonzero(~present[gene])
            found = _from_neighbours(known, present, gene, gaps, distances, k)
            filled[gene, gaps] = np.where(np.isnan(found), means[gaps], found)
    return pd.DataFrame(filled, expression.index, expression.columns)


def _from_neighbours(
    known: np.ndarray, present: np.ndarray, gene: int, gaps: np.ndarray, rough: np.ndarray, k: int
) -> np.ndarray:
    """For each of a gene's gaps, the mean of the `k` nearest genes that have a value there; NaN if there is none."""
    found, left, width = np.empty(len(gaps)), np.arange(len(gaps)), 2 * k + 4
    while left.size:
        near = np.argpartition(rough, width)[:width] if width < len(rough) else np.arange(len(rough))
        shared = present[near] & present[gene]
        differences, counts = (known[near] - known[gene]) * shared, shared.sum(axis=1)
        exact = np.einsum("ij,ij->i", differences, differences) / counts
        order = near[np.argsort(exact, kind="stable")[: np.count_nonzero(counts)], None]
        ranks = (have := present[order, gaps[left]]).cumsum(axis=0)
        donors = have & (ranks <= k)
        found[left] = (known[order, gaps[left]] * donors).sum(axis=0) / donors.sum(axis=0)
        # A gap is settled if it had donors to spare, in case rounding swapped the last few. The rest look further.
        left = left[(have.sum(axis=0) < k + 3) & (width < len(rough))]
        if left.size:
            rough, width = np.where(present[:, gaps[left]].any(axis=1), rough, np.nan), 2 * width
    return found


def probes_to_genes(expression: pd.DataFrame, genes_of_probes: Mapping[str, str] | pd.Series) -> pd.DataFrame:
    """One row for each gene: the mean of its probes, which `io.read_probes` maps. Probes with no gene are left out."""
    names = pd.Series(genes_of_probes).dropna()
    genes = expression.index.map(names[names != ""])
    if genes.isna().all():
        raise InputError(f"no probe has a gene: the rows are {a_few(expression.index)}; the map, {a_few(names.index)}")
    return expression.groupby(genes.rename("gene"), sort=False).mean()


def correct_batches(expression: pd.DataFrame, batch: pd.Series, keep: pd.Series | None = None) -> pd.DataFrame:
    """Remove the batches' differences in each gene's mean and spread, by ComBat (Johnson et al. 2007).

    A few samples measure their batch's mean and variance poorly. So each gene's estimates are first shrunk towards
    those of all genes in that batch (empirical Bayes, with the paper's parametric priors).

    Parameters
    ----------
    expression
        Genes x samples, on a log scale and without gaps.
    batch
        Each sample's batch. Every batch needs two samples or more.
    keep
        A grouping of the samples whose differences are to stay, such as tumour and normal.

    Returns
    -------
    The corrected matrix.

    Examples
    --------
    >>> two = pd.Series(["a", "a", "b", "b"])
    >>> correct_batches(pd.DataFrame([[1.0, 3.0, 11.0, 13.0]]), two).round(1).iloc[0].tolist()
    [6.3, 7.7, 6.3, 7.7]
    """
    labels = batch.reindex(expression.columns)
    if labels.isna().any():
        raise InputError(f"{labels.isna().sum():,} samples have no `batch`: {a_few(labels.index[labels.isna()])}")
    member = pd.get_dummies(labels.astype(str), dtype=float)
    if (single := member.sum() < 2).any():
        raise InputError(f"`batch` has batches of one sample ({a_few(member.columns[single])}): merge them with others")
    groups = pd.Series(0, labels.index) if keep is None else keep.reindex(labels.index).map(str)
    design = np.hstack([member, pd.get_dummies(groups, drop_first=True, dtype=float)])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise InputError(f"`batch` cannot be told from {' and '.join(map(str, groups.unique()))}: no batch has both")
    values, sizes = expression.to_numpy(dtype=float), member.sum().to_numpy()
    effects = np.linalg.lstsq(design, values.T)[0].T
    shifts, kept = effects[:, : len(sizes)], effects[:, len(sizes) :] @ design.T[len(sizes) :]
    kept += (shifts @ sizes / sizes.sum())[:, None]
    spread = (values - effects @ design.T).std(axis=1, keepdims=True)
    varies = spread[:, 0] > 1e-8  # any other gene differs only between batches and groups
    scores = (values - kept)[varies] / spread[varies]
    for own in member.to_numpy(dtype=bool).T if varies.any() and len(sizes) > 1 else ():
        mean, variance = _shrunk(scores[:, own])
        scores[:, own] = (scores[:, own] - mean[:, None]) / np.sqrt(variance)[:, None]
    kept[varies] += scores * spread[varies]
    return pd.DataFrame(kept, expression.index, expression.columns)


def _shrunk(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's posterior mean and variance in one batch: the paper's equation 3.1, iterated until it settles."""
    count, means, variances = scores.shape[1], scores.mean(axis=1), scores.var(axis=1, ddof=1)
    if len(scores) < 2 or variances.var() < 1e-12:  # no prior can be fitted
        return means, np.maximum(variances, 1e-12)
    # The priors, by the method of moments: a normal one for the means, and an inverse gamma for the variances.
    centre, width = means.mean(), count * means.var(ddof=1)
    shape = 2 + variances.mean() ** 2 / variances.var(ddof=1)
    rate, variance = variances.mean() * (shape - 1), variances
    for _ in range(100):
        mean = (width * means + variance * centre) / (width + variance + 1e-300)
        squares = (count - 1) * variances + count * (means - mean) ** 2
        before, variance = variance, (rate + squares / 2) / (count / 2 + shape - 1)
        if np.allclose(variance, before, rtol=1e-6):
            break
    return mean, variance
