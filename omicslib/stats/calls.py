"""Calls on single genes: tests between groups, combined p-values, the false discovery rate, and exclusivity."""

import warnings
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from omicslib.errors import InputError, a_few, require_count
from omicslib.preprocess.matrix import as_expression
from omicslib.stats.enrichment_tests import fdr
from omicslib.stats.tumour_tests import on_shared_genes

__all__ = ["fisher_combination", "knockdown_test", "mutual_exclusivity", "significant", "tumour_anova"]


def fisher_combination(*sources: Any) -> Any:
    r"""Combine several assays' p-values, Series by gene or genes x samples frames, by Fisher's method.

    :math:`-2 \sum \ln p` is held against chi-squared with 2k degrees of freedom, where k counts the sources that have
    that entry; with none, p is 1. The method ignores the direction of a change, and takes the sources as independent.

    >>> fisher_combination(pd.Series({"A": 0.05, "B": 0.05}), pd.Series({"B": 0.05})).round(4).to_dict()
    {'A': 0.05, 'B': 0.0175}
    """
    if not sources or len({source.ndim for source in sources}) > 1:
        raise InputError("Fisher's method needs p-values of one shape: all by gene, or all genes x samples")
    for source in sources:
        if ((source < 0) | (source > 1)).any(axis=None):
            raise InputError("p-values must lie between 0 and 1")
        for what, names, first in zip(("gene", "sample"), source.axes, sources[0].axes, strict=False):
            if names.has_duplicates:
                raise InputError(f"the p-values name a {what} twice: {a_few(names[names.duplicated()])}")
            if not names.isin(first).any():
                raise InputError(f"two tables of p-values share no {what}: {a_few(first)} against {a_few(names)}")

    def total(terms: Any) -> Any:
        return reduce(lambda a, b: a.add(b, fill_value=0), terms).fillna(0)

    k = total(source.notna().astype(float) for source in sources)
    evidence = total(-np.log(source.clip(lower=np.finfo(float).tiny)) for source in sources)
    return special.gammaincc(k.clip(lower=1), evidence)


def significant(p: Any, level: float = 0.05) -> Any:
    """True where the Benjamini-Hochberg q is below `level`. A genes x samples frame is corrected within each sample.

    >>> significant(pd.Series({"A": 0.01, "B": 0.04, "C": 0.9, "untested": None})).to_dict()
    {'A': True, 'B': False, 'C': False, 'untested': False}
    """
    if not 0 < level <= 1:
        raise InputError(f"the false discovery rate is {level}; it must be above 0 and at most 1")
    return (p.apply(fdr) if isinstance(p, pd.DataFrame) else fdr(p).rename(None)) < level


def mutual_exclusivity(aberrant: pd.DataFrame, genes: Any, draws: int = 10_000, seed: int = 0) -> pd.Series:
    """Whether `genes` are hit in different samples more than in `draws` permutations of the bool genes x samples.

    The statistic is the number of samples `covered` by at least one of the `hits`. For `expected` and the one-sided
    `p`, chance deals each gene's hits to samples in proportion to their number of aberrations, since a sample with many
    is likely to have any two. That overrates the exclusivity of drivers, which are selected whatever the burden:
    `expected_even` and `p_even` deal to all samples alike.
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
    """The iCell paper's test of each gene's log expression, genes x samples, in tumours against normal tissue.

    `covariates` has a row for each sample, such as sex, age and race for the paper's four-way ANOVA; a missing value
    is a level of its own. The result is `log2_fold`, the difference of the medians, and the F test of the disease state
    as `p` and `q`. Genes that are constant, or lack a value, are left out.

    >>> tumour_anova(pd.DataFrame([[5.0, 6.0, 7.0]]), pd.DataFrame([[1.0, 2.0, 3.0]])).round(3)
       log2_fold      p      q
    0        4.0  0.008  0.008
    """
    tumours, normals = on_shared_genes(as_expression(tumours), as_expression(normals))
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
    """Compare the viability after each knockdown, genes x two or more wells, with that in the row `control`.

    `percent` and `sd` are relative to the control's mean, and `p` and `q` are those of a two-sided t test. `p_paper` is
    the exact Mann-Whitney test in whichever direction the wells went. With three against three, only that reaches the
    iCell paper's limit of 0.05, and it does so for a tenth of all genes that have no effect.

    >>> knockdown_test(pd.DataFrame([[90, 100, 110], [40, 50, 60]], ["control", "KIF11"])).round(3)
           percent    sd  p_paper      p      q
    KIF11     50.0  10.0     0.05  0.004  0.004
    """
    from scipy.stats import mannwhitneyu, ttest_ind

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
        ranks = mannwhitneyu(x, y, axis=1, method="exact" if count + len(base) <= 40 else "asymptotic").pvalue
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # wells that are all equal
            p = np.nan_to_num(ttest_ind(x, y, axis=1).pvalue, nan=1.0)
        columns = {"percent": x.mean(axis=1), "sd": x.std(axis=1, ddof=1), "p_paper": (ranks / 2).round(12), "p": p}
        tables.append(pd.DataFrame(columns, genes))
    table = pd.concat(tables).loc[list(wells)].rename_axis(viability.index.name)
    return table.assign(q=fdr(table["p"]))
