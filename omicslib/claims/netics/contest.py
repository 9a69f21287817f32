"""Notebook 22: the paper's comparison of methods, among its own five and on its own cohorts."""

from collections.abc import Mapping

import pandas as pd

from omicslib import datasets
from omicslib.report import Report

__all__ = ["benchmark"]

_FIVE = ("UCEC", "LIHC", "BLCA", "BRCA", "LUSC")
_DIFFUSING, _COUNTING = ["NetICS", "Pool1dir", "Pool2dir"], ["Aberration frequency", "Differential frequency"]


def benchmark(
    report: Report,
    *,
    studies: Mapping[str, datasets.Omics],
    whole: Mapping[str, pd.DataFrame],
    auc: pd.DataFrame | None,
    part_auc: pd.DataFrame | None,
    steady: pd.DataFrame,
    robust: pd.DataFrame,
    enriched: Mapping[str, pd.DataFrame],
) -> None:
    """Record the metrics, judge the paper's benchmark, and check what was planted.

    Parameters
    ----------
    report
        The notebook's report.
    studies, whole, enriched
        By cohort: its inputs, each method's ranks, and their `pathway_scores`.
    auc, part_auc
        Partial AUCs of the methods, by cohort, restart, n and bootstrap; and of the parts, by yardstick and cohort.
    steady, robust
        Each method's correlation between bootstraps, by cohort; and with the intact network, by change and fraction.
    """
    report.metrics(stability=steady["NetICS"].mean())
    report.explain_metrics(stability="The rank sum's mean Spearman correlation between bootstraps")
    if auc is not None:
        means = auc.xs(auc.index.unique("n").min(), level="n").mean()
        report.metrics(**{f"auc, {method}": value for method, value in means.items()})
        report.explain_metrics(**{f"auc, {method}": f"Mean partial AUC of {method}" for method in means.index})
    if report.checking and part_auc is not None:
        planted = part_auc.mean()
        for baseline in ("Gene-level test", "With shuffled network", "Rank sum, both ways"):
            gain = planted["With backward heat"] - planted[baseline]
            report.check(f"The full score finds more planted mediators than: {baseline}", gain, above=0)
    if not report.judging or auc is None:
        return
    _known_genes(report, auc)
    _named_genes(report, studies, whole)
    if 0.9 in robust.loc["add"].index:
        for change in ("delete", "add"):
            report.claims(of=change, **robust.loc[change, 0.9][["NetICS", "Pool2dir"]])
        report.claims(least_robust=robust[_DIFFUSING].mean().idxmin())
        report.claims(adding_is_milder=(robust.loc["add"].mean() > robust.loc["delete"].mean())[_DIFFUSING].sum())
    if set(_FIVE) <= set(studies):
        _all_five(report, auc.loc[list(_FIVE)], steady.loc[list(_FIVE), _DIFFUSING])
        leads = [(enriched[name]["NetICS"] > enriched[name][_COUNTING].max(axis=1)).sum() for name in _FIVE]
        report.claims(pathways=sum(count >= 5 for count in leads))
        if part_auc is not None:
            cited = part_auc.loc["CancerMine"].loc[list(_FIVE)]
            report.claims(beats_gene_test=(cited["Rank sum, both ways"] > cited["Gene-level test"]).sum())


def _known_genes(report: Report, auc: pd.DataFrame) -> None:
    from scipy.stats import mannwhitneyu

    for name, rows in auc.xs(50, level="n").groupby("cohort"):
        areas = rows.groupby("bootstrap").mean()
        report.claims(of=str(name).replace(" ", "_"), best=areas[_DIFFUSING + _COUNTING].mean().idxmax())
        if baseline := {"UCEC": "Pool1dir", "LIHC": "Pool2dir"}.get(str(name)):
            p = mannwhitneyu(areas["NetICS"], areas[baseline], alternative="greater").pvalue
            report.claims(of=str(name), **{f"beats_{baseline.lower()}_p": p})


def _all_five(report: Report, auc: pd.DataFrame, steady: pd.DataFrame) -> None:
    means = auc.groupby(["n", "cohort"]).mean()
    wins = (means[_DIFFUSING + _COUNTING].idxmax(axis=1) == "NetICS").groupby("n").sum()
    report.claims(best_at_50=wins[50], best_at_100=wins[100], best_at_150=wins[150])
    at_50, curves = means.loc[50], auc.xs(50, level="n").groupby(["restart", "cohort"]).mean()
    report.claims(
        beats_degree=(at_50["NetICS"] > at_50["Degree"]).sum(),
        frequencies_worst=(at_50[_COUNTING].max(axis=1) < at_50[_DIFFUSING].min(axis=1)).sum(),
        pool2dir_worst=at_50[_DIFFUSING].mean().idxmin(),
        every_restart=100 * (curves[_DIFFUSING].groupby("restart").mean().idxmax(axis=1) == "NetICS").mean(),
    )
    netics, pool1dir = (curves[method].unstack("cohort") for method in _DIFFUSING[:2])
    report.claims(
        pool1dir_low_restart=(pool1dir.idxmax() < 0.5).sum(),
        near_optimal=(netics[(netics.index >= 0.2) & (netics.index <= 0.6)].max() >= 0.95 * netics.max()).sum(),
        netics_stability=steady["NetICS"].min(),
        pool_stability=steady[_DIFFUSING[1:]].mean(axis=None),
        netics_most_stable=(steady.idxmax(axis=1) == "NetICS").sum(),
        pool2dir_least_stable=(steady["Pool2dir"] < steady["Pool1dir"]).sum(),
    )


def _named_genes(report: Report, studies: Mapping[str, datasets.Omics], whole: Mapping[str, pd.DataFrame]) -> None:
    percent = {name: 100 * ranks["NetICS"] / len(ranks) for name, ranks in whole.items()}
    for name, gene in {"LUSC": "XPO1", "LIHC": "PLCG1", "UCEC": "GNG2"}.items():
        if name in percent:
            report.claims(of=name, named_percent=percent[name][gene])
    report.claims(GNG2_t=datasets.differential_statistics("UCEC")["GNG2"])
    if "LUSC" in studies:
        events = studies["LUSC"].events
        aberrant = events["mutation"].loc["KRAS"] | (events["copy number"].loc["KRAS"].abs() == 2)
        report.claims(KRAS_percent=100 * aberrant.mean())
        report.claims(lung_genes=(percent["LUSC"][["AKT1", "EGFR", "KRAS", "NRAS", "PIK3CA"]] <= 5).sum())
