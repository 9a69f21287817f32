"""Tests of each tumour, on its own, against normal tissue. Tables are genes x samples; p-values are two-sided."""

import functools
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from omicslib.errors import InputError, InputWarning, a_few
from omicslib.preprocess import as_expression
from omicslib.preprocess.scale import LARGEST_LOG

__all__ = ["count_model", "gaussian_test", "methylation_test", "normality"]

MIN_NORMALS = 3
MIN_GENES = 10


@dataclass(frozen=True)
class CountModel:
    """By gene: the negative binomial that the normals follow, and what is needed to put a new sample on its scale."""

    mean: pd.Series
    dispersion: pd.Series
    information: pd.Series  # one over the variance of the log of `mean`
    reference: pd.Series  # the normals' mean log count, for genes with no zero
    freedom: float  # degrees of freedom behind a dispersion: the normals' and the prior's

    def test(self, tumours: Any, wald: bool = False) -> pd.DataFrame:
        """Two-sided p-values of raw counts, genes x tumours, from the tails of the negative binomial.

        `wald` gives DESeq2's own p-values instead. They take the log of a single count to be normal; its lower tail is
        much longer than that, so they call too many genes lowered.
        """
        tumours = as_expression(tumours, counts=True)
        genes = tumours.index[tumours.index.isin(self.mean.index)]
        if genes.has_duplicates or len(genes.intersection(self.reference.index)) < MIN_GENES:
            sides = f"the tumours ({a_few(tumours.index)}) and the normals ({a_few(self.reference.index)})"
            raise InputError(f"{sides} must share at least {MIN_GENES} expressed genes, each named once")
        counts = _whole_counts(tumours, "tumours").loc[genes]
        ratios = counts.div(np.exp(self.reference), axis=0).dropna()
        depth = ratios.median()
        if (depth == 0).any():
            raise InputError(f"most genes have no reads in {a_few(depth.index[depth == 0])}")
        mean, alpha, known = (by[genes].to_numpy()[:, None] for by in (self.mean, self.dispersion, self.information))
        seen, expected = counts.to_numpy(), mean * depth.to_numpy()
        if wald:
            fitted = np.maximum(seen, 0.5)
            p = 2 * special.ndtr(-np.abs(np.log(fitted / expected)) / np.sqrt(1 / fitted + alpha + 1 / known))
        else:
            size = 1 / (alpha + (1 + alpha) / known)  # the uncertainty of the mean widens the distribution
            at_most = special.betainc(size, seen + 1, size / (size + expected))
            at_least = np.where(seen > 0, special.betainc(np.maximum(seen, 1), size, expected / (size + expected)), 1)
            # The dispersion is uncertain too, which lengthens both tails as Student's t lengthens the normal's.
            p = 2 * special.stdtr(self.freedom, special.ndtri(np.minimum(at_most, at_least).clip(1e-300, 0.5)))
        return pd.DataFrame(p, genes, tumours.columns)


def count_model(normals: Any) -> CountModel:
    """Fit DESeq2's model (Love et al. 2014) to the raw counts of 3 or more normals, with pydeseq2; then `.test`.

    In a design of one tumour against the normals, the tumour's own coefficient fits it exactly, so it says nothing
    about the dispersion: one fit serves every tumour. Fractional counts, as RSEM gives, are rounded, and logarithms
    are refused. Genes with no reads in the normals are left out, with a warning.
    """
    from pydeseq2.dds import DeseqDataSet

    normals = as_expression(normals, counts=True)
    counts = _whole_counts(on_shared_genes(normals, normals)[1], "normals")
    counts = counts[without_flat(counts, counts.any(axis=1))]
    reference = np.log(counts[counts.all(axis=1)]).mean(axis=1)
    if len(reference) < MIN_GENES:
        raise InputError(
            f"DESeq2 needs {MIN_GENES} genes with reads in every normal sample; there are {len(reference)}"
        )
    with warnings.catch_warnings():
        # It reports on its choice of trend and on few replicates, neither of which the caller can act on.
        warnings.simplefilter("ignore")
        table = pd.DataFrame(counts.to_numpy().T).rename(index=str, columns=str)
        fit = DeseqDataSet(counts=table, metadata=table[[]], design="~1", quiet=True, n_cpus=1)
        fit.fit_size_factors()
        fit.fit_MAP_dispersions()
    depth, alpha = fit.obs["size_factors"].to_numpy(), fit.var["dispersions"].to_numpy()
    normalised = counts.to_numpy() / depth
    mean = normalised.mean(axis=1)
    for _ in range(10):  # the maximum-likelihood mean weights each sample by its information
        weights = 1 / (1 / (mean[:, None] * depth) + alpha[:, None])
        mean = np.average(normalised, axis=1, weights=weights)
    genes, information = counts.index, weights.sum(axis=1)
    freedom = counts.shape[1] - 1 + 2 / float(fit.uns["prior_disp_var"])  # log chi-squared has a variance near 2 / df
    return CountModel(
        pd.Series(mean, genes), pd.Series(alpha, genes), pd.Series(information, genes), reference, freedom
    )


def _whole_counts(table: pd.DataFrame, what: str) -> pd.DataFrame:
    if (bad := ~np.isfinite(table.to_numpy(dtype=float)).all(axis=1)).any():
        raise InputError(f"DESeq2 needs a count in every cell, but the {what} lack some for {a_few(table.index[bad])}")
    if (table < 0).any(axis=None) or (table.max(axis=None) <= 50 and (table % 1 > 0).any(axis=None)):
        span = f"{table.min(axis=None):.3g} to {table.max(axis=None):.3g}"
        raise InputError(f"DESeq2 needs read counts, but the {what} look like logarithms (values from {span})")
    return table.round().astype(float)


def gaussian_test(tumours: Any, normals: Any) -> pd.DataFrame:
    r"""p-values, genes x tumours, for log expression or protein levels on one scale (`preprocess.on_one_scale`).

    With the mean `m` and standard deviation `s` of a gene in `n` normals, at least 3, a further normal sample `x` would
    make :math:`(x - m) / (s \sqrt{1 + 1/n})` follow Student's t with n - 1 degrees of freedom. A missing value has
    p = 1. Genes that do not vary in the normals are left out, with a warning. Raw counts need `count_model`.

    >>> gaussian_test(pd.DataFrame({"near": [2.0], "far": [12.0]}), pd.DataFrame([[1.0, 2.0, 3.0]])).round(3)
       near    far
    0   1.0  0.013
    """
    tumours, normals = on_shared_genes(as_expression(tumours), as_expression(normals))
    linear = [(table > LARGEST_LOG).mean(axis=None) for table in (tumours, normals)]
    if len(tumours) >= 10 and min(linear) == 0 and max(linear) > 0.1:
        tops = f"{tumours.max(axis=None):.3g} and {normals.max(axis=None):.3g}"
        raise InputError(f"tumours and normals are on different scales, up to {tops}: see `preprocess.on_one_scale`")
    keep = without_flat(normals, (normals.count(axis=1) >= MIN_NORMALS) & (normals.max(axis=1) > normals.min(axis=1)))
    tumours, normals = tumours[keep], normals[keep]
    n = normals.count(axis=1)
    t = tumours.sub(normals.mean(axis=1), axis=0).div(normals.std(axis=1) * np.sqrt(1 + 1 / n), axis=0)
    p = 2 * special.stdtr(n.to_numpy()[:, None] - 1, -np.abs(t.fillna(0).to_numpy()))
    return pd.DataFrame(p, tumours.index, tumours.columns)


def normality(values: Any) -> pd.Series:
    """Each row's p-value for being normal, by Lilliefors' table (0.001 to 0.99); 0 with under four distinct values."""
    from statsmodels.stats.diagnostic import lilliefors

    values = values if isinstance(values, pd.DataFrame) else as_expression(values)
    rows = (row[np.isfinite(row)] for row in values.to_numpy(dtype=float))
    return pd.Series([lilliefors(row)[1] if len(set(row)) >= 4 else 0.0 for row in rows], values.index, float, "p")


def methylation_test(tumours: Any, normals: Any, min_change: float = 0.1) -> pd.DataFrame:
    """Wilcoxon rank-sum p-values, genes x tumours, from beta values of the same sites, each labelled by its gene.

    A tumour's sites are compared with those of the normal of the same name. Where there is none, or the gene has one
    site, they are compared with all `n` normals; one site then gives no p below 2 / (n + 1). p is 1 if the mean shifts
    by less than `min_change`, since a promoter's sites move together, which lets the test find any trifling shift.

    >>> normals = pd.DataFrame([[0.1, 0.2, 0.1, 0.2]], index=["A"])
    >>> methylation_test(pd.DataFrame({"tumour": {"A": 0.9}}), normals)["tumour"].tolist()
    [0.4]
    """
    tumours, normals = as_expression(tumours), as_expression(normals)
    if not tumours.index.equals(normals.index):
        raise InputError(f"tumours ({a_few(tumours.index)}) and normals ({a_few(normals.index)}) list different sites")
    if tumours.empty or normals.empty or normals.columns.has_duplicates:
        raise InputError("the methylation test needs sites, tumours, and normals that are each named once")
    for table in (tumours, normals):
        if (outside := ((table < 0) | (table > 1)).any(axis=1)).any():
            raise InputError(f"beta values lie from 0 to 1, but those of {a_few(table.index[outside])} do not")
    cancer, normal = tumours.to_numpy(dtype=float), normals.to_numpy(dtype=float)
    partner = normals.columns.get_indexer(tumours.columns)
    sites_of, rows = tumours.groupby(level=0).indices, []
    for sites in sites_of.values():
        x, y = cancer[sites], normal[sites]
        pool = np.sort(y[~np.isnan(y)])
        # Pairs in which the tumour is higher, less those in which it is lower; a missing value is neither.
        lead = np.searchsorted(pool, x, "left") + np.searchsorted(pool, x, "right") - len(pool)
        p = _rank_sum_p(np.where(np.isnan(x), 0, lead).sum(axis=0), len(sites), len(pool))
        reference = np.ma.masked_invalid(y).mean(axis=1).filled(np.nan)[:, None]
        if len(sites) > 1 and (matched := partner >= 0).any():
            own = y[:, partner]
            lead = np.nansum(np.sign(x[:, None] - own[None]), axis=(0, 1))
            p = np.where(matched, _rank_sum_p(lead, len(sites), len(sites)), p)
            reference = np.where(matched, own, reference)
        change = np.ma.masked_invalid(x - reference).mean(axis=0).filled(0)
        rows.append(np.where(np.abs(change) >= min_change, p, 1.0))
    return pd.DataFrame(rows, pd.Index(list(sites_of), name="gene"), tumours.columns)


def _rank_sum_p(lead: np.ndarray, k: int, m: int) -> np.ndarray:
    u = (k * m - np.abs(lead)) / 2
    if min(k, m) > 8:
        return np.minimum(2 * special.ndtr((u + 0.5 - k * m / 2) / np.sqrt(k * m * (k + m + 1) / 12)), 1)
    return np.minimum(2 * _rank_sum_cdf(min(k, m), max(k, m))[np.ceil(u).astype(int)], 1)


@functools.cache
def _rank_sum_cdf(k: int, m: int) -> np.ndarray:
    """The exact distribution of U: the coefficients of the product over i of (1 - q^(m + i)) / (1 - q^i)."""
    ways = np.zeros(k * m + 1)
    ways[0] = 1
    for i in range(1, k + 1):
        ways[m + i :] -= ways[: -(m + i)].copy()
        for offset in range(i):
            ways[offset::i] = ways[offset::i].cumsum()
    return ways.cumsum() / special.comb(k + m, k)


def on_shared_genes(tumours: pd.DataFrame, normals: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables as floats over the genes that they share, matched by name."""
    for what, table in (("tumours", tumours), ("normals", normals)):
        if table.index.has_duplicates:
            raise InputError(f"the {what} name these genes twice: {a_few(table.index[table.index.duplicated()])}")
        if (infinite := np.isinf(table.to_numpy(dtype=float)).any(axis=1)).any():
            raise InputError(f"the {what} have infinite values, in {a_few(table.index[infinite])}")
    if normals.shape[1] < MIN_NORMALS:
        raise InputError(f"testing a tumour needs at least {MIN_NORMALS} normal samples, not {normals.shape[1]}")
    genes = tumours.index[tumours.index.isin(normals.index)]
    if genes.empty:
        raise InputError(f"tumours ({a_few(tumours.index)}) and normals ({a_few(normals.index)}) share no gene")
    return tumours.loc[genes].astype(float), normals.loc[genes].astype(float)


def without_flat(normals: pd.DataFrame, keep: pd.Series) -> pd.Series:
    """`keep`, after counting the genes that it leaves out."""
    if not keep.any():
        raise InputError(f"no gene can be tested: in the normals all are constant or missing ({a_few(normals.index)})")
    if not keep.all():
        message = f"{(~keep).sum():,} genes are constant or missing in the normals and are left out"
        warnings.warn(f"{message}: {a_few(normals.index[~keep])}", InputWarning, stacklevel=3)
    return keep
