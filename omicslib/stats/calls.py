"""Tests of single genes: tumours against normal tissue, knockdowns and exclusivity. Tables are genes x samples."""

import functools
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special

from omicslib.errors import InputError, InputWarning, a_few, require_count, require_unique
from omicslib.preprocess import as_expression
from omicslib.preprocess.scale import LARGEST_LOG
from omicslib.stats.enrichment_tests import fdr

__all__ = ["count_model", "fisher_combination", "gaussian_test", "methylation_test", "normality", "significant"]
__all__ += ["knockdown_test", "mutual_exclusivity", "tumour_anova"]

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
        """Two-sided p-values of raw counts, genes x tumours. DESeq2's own (`wald`) call too many genes lowered."""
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
    """Fit DESeq2's model (Love et al. 2014) to the raw counts of 3 or more normals, once for all tumours to `.test`."""
    from pydeseq2.dds import DeseqDataSet

    normals = as_expression(normals, counts=True)
    counts = _whole_counts(_on_shared_genes(normals, normals)[1], "normals")
    counts = counts[_without_flat(counts, counts.any(axis=1))]
    reference = np.log(counts[counts.all(axis=1)]).mean(axis=1)
    if len(reference) < MIN_GENES:
        raise InputError(f"DESeq2 needs {MIN_GENES} genes with reads in every normal; there are {len(reference)}")
    # It reports on its choice of trend and on few replicates, neither of which the caller can act on.
    with warnings.catch_warnings(action="ignore"):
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
    freedom = counts.shape[1] - 1 + 2 / float(fit.uns["prior_disp_var"])  # log chi-squared has a variance near 2 / df
    fitted = pd.DataFrame({"mean": mean, "dispersion": alpha, "information": weights.sum(axis=1)}, counts.index)
    return CountModel(**fitted, reference=reference, freedom=freedom)


def _whole_counts(table: pd.DataFrame, what: str) -> pd.DataFrame:
    if (bad := ~np.isfinite(table.to_numpy(dtype=float)).all(axis=1)).any():
        raise InputError(f"DESeq2 needs a count in every cell, but the {what} lack some for {a_few(table.index[bad])}")
    if (table < 0).any(axis=None) or (table.max(axis=None) <= 50 and (table % 1 > 0).any(axis=None)):
        span = f"{table.min(axis=None):.3g} to {table.max(axis=None):.3g}"
        raise InputError(f"DESeq2 needs read counts, but the {what} look like logarithms (values from {span})")
    return table.round().astype(float)


def gaussian_test(tumours: Any, normals: Any) -> pd.DataFrame:
    """Two-sided p-values, genes x tumours, of log levels against 3 or more normals: the t test of one new sample."""
    tumours, normals = _on_shared_genes(as_expression(tumours), as_expression(normals))
    linear = [(table > LARGEST_LOG).mean(axis=None) for table in (tumours, normals)]
    if len(tumours) >= 10 and min(linear) == 0 and max(linear) > 0.1:
        tops = f"{tumours.max(axis=None):.3g} and {normals.max(axis=None):.3g}"
        raise InputError(f"tumours and normals are on different scales, up to {tops}: see `preprocess.on_one_scale`")
    keep = _without_flat(normals, (normals.count(axis=1) >= MIN_NORMALS) & (normals.max(axis=1) > normals.min(axis=1)))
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
    """Wilcoxon rank-sum p-values, genes x tumours, from beta values of sites that are labelled by their gene.

    A tumour is held against the normal of its name, or else all normals. A mean shift under `min_change` gives p = 1.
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
        # A promoter's sites move together, which would let the test find any trifling shift.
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


def _on_shared_genes(tumours: pd.DataFrame, normals: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables as floats over the genes that they share, matched by name."""
    for what, table in (("tumours", tumours), ("normals", normals)):
        require_unique(table.index, f"the {what} name these genes")
        if (infinite := np.isinf(table.to_numpy(dtype=float)).any(axis=1)).any():
            raise InputError(f"the {what} have infinite values, in {a_few(table.index[infinite])}")
    if normals.shape[1] < MIN_NORMALS:
        raise InputError(f"testing a tumour needs at least {MIN_NORMALS} normal samples, not {normals.shape[1]}")
    genes = tumours.index[tumours.index.isin(normals.index)]
    if genes.empty:
        raise InputError(f"tumours ({a_few(tumours.index)}) and normals ({a_few(normals.index)}) share no gene")
    return tumours.loc[genes].astype(float), normals.loc[genes].astype(float)


def _without_flat(normals: pd.DataFrame, keep: pd.Series) -> pd.Series:
    """`keep`, after counting the genes that it leaves out."""
    if not keep.any():
        raise InputError(f"no gene can be tested: in the normals all are constant or missing ({a_few(normals.index)})")
    if not keep.all():
        message = f"{(~keep).sum():,} genes are constant or missing in the normals and are left out"
        warnings.warn(f"{message}: {a_few(normals.index[~keep])}", InputWarning, stacklevel=3)
    return keep


def fisher_combination(*sources: Any) -> Any:
    """Fisher's combination of independent assays' p-values, by gene or genes x samples, over those that have each."""
    if not sources or len({source.ndim for source in sources}) > 1:
        raise InputError("Fisher's method needs p-values of one shape: all by gene, or all genes x samples")
    for source in sources:
        if ((source < 0) | (source > 1)).any(axis=None):
            raise InputError("p-values must lie between 0 and 1")
        for what, names, first in zip(("gene", "sample"), source.axes, sources[0].axes, strict=False):
            require_unique(names, f"the p-values name a {what}")
            if not names.isin(first).any():
                raise InputError(f"two tables of p-values share no {what}: {a_few(first)} against {a_few(names)}")

    def total(terms: Any) -> Any:
        return functools.reduce(lambda a, b: a.add(b, fill_value=0), terms).fillna(0)

    k = total(source.notna().astype(float) for source in sources)
    evidence = total(-np.log(source.clip(lower=np.finfo(float).tiny)) for source in sources)
    return special.gammaincc(k.clip(lower=1), evidence)


def significant(p: Any, level: float = 0.05) -> Any:
    """True where the Benjamini-Hochberg q is below `level`. Genes x samples are corrected within each sample."""
    if not 0 < level <= 1:
        raise InputError(f"the false discovery rate is {level}; it must be above 0 and at most 1")
    return (p.apply(fdr) if isinstance(p, pd.DataFrame) else fdr(p).rename(None)) < level


def mutual_exclusivity(aberrant: pd.DataFrame, genes: Any, draws: int = 10_000, seed: int = 0) -> pd.Series:
    """Whether the `hits` of `genes`, in bool genes x samples, have `covered` more samples than in permutations.

    `expected` and `p` keep each sample's share of all aberrations; `expected_even` and `p_even` treat samples alike.
    """
    if absent := [gene for gene in genes if gene not in aberrant.index]:
        raise InputError(f"the aberrations ({a_few(aberrant.index)}) have no row for {a_few(absent)}")
    require_count("draws", draws)
    burden = aberrant.sum().loc[lambda count: count > 0].sort_index().astype(float)
    chosen, rng = aberrant.loc[sorted(set(genes)), burden.index], np.random.default_rng(seed)
    result = {"hits": chosen.sum().sum(), "covered": chosen.any().sum()}
    for suffix, weights in (("", burden.to_numpy()), ("_even", 1.0)):
        covered = np.zeros((draws, len(burden)), dtype=bool)
        for count in chosen.sum(axis=1):
            arrival = rng.exponential(size=covered.shape) / weights  # a weighted draw without replacement
            np.put_along_axis(covered, np.argsort(arrival, axis=1)[:, :count], True, axis=1)
        chance = covered.sum(axis=1)
        result["expected" + suffix] = chance.mean()
        result["p" + suffix] = (1 + (chance >= result["covered"]).sum()) / (1 + draws)
    return pd.Series(result)


def tumour_anova(tumours: pd.DataFrame, normals: pd.DataFrame, covariates: pd.DataFrame | None = None) -> pd.DataFrame:
    """The iCell paper's F test of each gene in tumours against normals, given `covariates`; and its `log2_fold`."""
    tumours, normals = _on_shared_genes(as_expression(tumours), as_expression(normals))
    both = pd.concat([tumours, normals], axis=1).dropna()
    both = both[both.max(axis=1) > both.min(axis=1)]
    if both.empty:
        raise InputError(f"no gene both varies and has a value in every sample ({a_few(tumours.index)})")
    known = pd.DataFrame(index=both.columns) if covariates is None else covariates.reindex(both.columns)
    numeric = known.select_dtypes("number").astype(float)
    levels = [pd.get_dummies(known[name].astype(str)) for name in known if name not in numeric]
    design = np.column_stack([np.ones(len(known)), numeric.fillna(0), numeric.isna(), *levels]).astype(float)
    state, inverse = np.arange(len(design)) < tumours.shape[1], np.linalg.pinv(design)
    y, x = (values - values @ inverse.T @ design.T for values in (both.to_numpy(), state.astype(float)))
    freedom = len(design) - np.linalg.matrix_rank(design) - 1
    if freedom < 1 or x @ x < 1e-8:
        raise InputError(f"the disease state cannot be told from the covariates ({a_few(known)}) in {len(x)} samples")
    explained = (y @ x) ** 2 / (x @ x)
    p = special.fdtrc(1, freedom, explained * freedom / np.maximum((y**2).sum(axis=1) - explained, 1e-20))
    fold = both.loc[:, state].median(axis=1) - both.loc[:, ~state].median(axis=1)
    return pd.DataFrame({"log2_fold": fold, "p": p, "q": fdr(p)})


def knockdown_test(viability: pd.DataFrame, control: str = "control") -> pd.DataFrame:
    """Each knockdown's wells as a `percent` of the `control`'s, with a t test and the paper's one-sided `p_paper`."""
    if control not in viability.index:
        raise InputError(f"the viability table ({a_few(viability.index)}) has no row for the control, {control!r}")
    if np.isinf(viability.to_numpy(dtype=float)).any():
        raise InputError("the viability table has infinite values")
    pooled = viability.stack().dropna().groupby(level=0, sort=False)
    wells = {gene: values.to_numpy(dtype=float) for gene, values in pooled if len(values) > 1}
    base = wells.pop(control, np.zeros(1))
    if base.mean() <= 0 or not wells:
        raise InputError(f"the viability table needs two or more wells of {control!r}, above zero, and of some gene")
    tables = []
    for count in sorted({len(values) for values in wells.values()}):
        genes = [gene for gene, values in wells.items() if len(values) == count]
        x, y = 100 * np.array([wells[gene] for gene in genes]) / base.mean(), 100 * base[None] / base.mean()
        ranks = scipy.stats.mannwhitneyu(x, y, axis=1, method="exact" if count + len(base) <= 40 else "asymptotic")[1]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # wells that are all equal
            p = np.nan_to_num(scipy.stats.ttest_ind(x, y, axis=1).pvalue, nan=1.0)
        columns = {"percent": x.mean(axis=1), "sd": x.std(axis=1, ddof=1), "p_paper": (ranks / 2).round(12), "p": p}
        tables.append(pd.DataFrame(columns, genes))
    table = pd.concat(tables).loc[list(wells)].rename_axis(viability.index.name)
    return table.assign(q=fdr(table["p"]))
