"""Removing the differences between batches."""

import numpy as np
import pandas as pd

from omicslib.errors import InputError, a_few

__all__ = ["correct_batches"]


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
    groups = pd.Series(0, labels.index) if keep is None else keep.reindex(labels.index).astype(object).fillna("other")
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
