"""Notebook 15: the genes that are wired alike in every cancer."""

import pandas as pd

from omicslib import datasets, fusion, stats
from omicslib.report import Report

__all__ = ["pan_cancer"]

_CANDIDATE = "NUDT8"
_ITS_CANCERS = ["lung", "liver", "pancreatic", "head and neck", "stomach", "renal", "cervical", "ovarian"]


def pan_cancer(
    report: Report,
    *,
    truth: pd.DataFrame | None,
    ranked: pd.DataFrame,
    lists: dict[str, pd.Index],
    overall: pd.DataFrame | None,
    rates: pd.DataFrame | None,
    halves: pd.DataFrame | None,
) -> None:
    """Record the metrics, judge the paper's claims on its own score, and check what was planted.

    Parameters
    ----------
    report
        The notebook's.
    truth
        What was planted, if the data are simulated.
    ranked, lists
        The genes of all cancers, least rewired first, and each score's long list.
    overall, rates, halves
        The notebook's tables, or None where it left one out.
    """
    with_degree = fusion.agreement(ranked["graphlet_distance"], ranked["degree"])["spearman"]
    report.metrics(expressed=len(ranked), spearman_with_degree=with_degree)
    report.explain_metrics(
        expressed="Genes that are expressed in every cancer",
        spearman_with_degree="Spearman's correlation of the mean graphlet distance with degree",
        driver_fold="Known drivers in the least rewired genes, as a multiple of their share in all",
        driver_fold_matched="The same, as a multiple of their share in degree-matched genes",
        halves_shared="Genes of the long list that two halves of the cancers share",
        steady_by_graphlets="Share of the published long list that was planted never to change",
    )
    if halves is not None:
        report.metrics(halves_shared=halves["shared"].iloc[0])
    if rates is not None and overall is not None:
        row = rates.loc["Graphlet distance"]
        report.metrics(driver_fold=row["fold"], driver_fold_matched=row["fold_matched"])
        if report.judging:
            report.claims(expressed=len(ranked), expressed_drivers=overall["p"].iloc[0])
            report.claims(least_drivers=row["p"], beyond_degree=row["p_matched"])
            _leaders(report, ranked.index)
    if truth is not None:
        report.metrics(steady_by_graphlets=truth["steady"][lists["Graphlet distance"]].mean())
        planted = truth["steady"][lists["Partner score"]].mean()
        report.check("The partner score's long list is planted steady genes", planted, at_least=0.9)


def _leaders(report: Report, genes: pd.Index) -> None:
    cited = genes.to_series().isin(datasets.literature_genes())
    report.claims(literature=stats.hit_rates({"Table 2": genes[:20]}, cited)["p"].iloc[0])
    atlas = datasets.atlas_survival()
    p, splits = atlas.loc[_CANDIDATE], (atlas[atlas.index.isin(genes)] <= 0.05).sum(axis=1)
    report.claims(of=_CANDIDATE, cancers=(p <= 0.05).sum(), unusual=(splits >= (p <= 0.05).sum()).mean())
    report.claims(of=_CANDIDATE, **{name.replace(" ", "_"): p[name] for name in _ITS_CANCERS})
    if _CANDIDATE in genes:
        report.claims(of=_CANDIDATE, rank=list(genes).index(_CANDIDATE) + 1)
