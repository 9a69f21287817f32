"""Notebook 22: the paper's comparison of methods, and what diffusion adds to a test without it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from scipy.stats import mannwhitneyu

from omicslib import datasets
from omicslib.claims.netics.mediators import NAMED, Tables, leads
from omicslib.report import Measured, Report

__all__ = ["benchmark"]

FIVE = ["UCEC", "LIHC", "BLCA", "BRCA", "LUSC"]
DIFFUSING, COUNTING = ["NetICS", "Pool1dir", "Pool2dir"], ["Aberration frequency", "Differential frequency"]
DAMAGED = {("delete", "NetICS"): 0.84, ("delete", "Pool2dir"): 0.65, ("add", "NetICS"): 0.92, ("add", "Pool2dir"): 0.7}


def benchmark(
    report: Report,
    *,
    studies: Mapping[str, datasets.Omics],
    whole: Tables,
    auc: Any,
    by_events: Any,
    part_auc: Any,
    steady: pd.DataFrame,
    robust: pd.DataFrame,
    enriched: Tables,
    bootstraps: int,
    restarts: list[float],
) -> None:
    """Notebook 22. The three tables of partial AUCs are None without known genes."""
    where = (
        f"the {next(iter(studies))} cohort" if len(studies) == 1 else f"{len(studies)} cohorts ({', '.join(studies)})"
    )
    report.methods(
        f"In {where}, NetICS (Dimitrakopoulos et al. 2018) was compared with pooled diffusion, event counts and node "
        f"degree on {bootstraps} shared bootstraps of the tumours. Stability was the Spearman correlation between "
        "bootstraps, and between the intact network and randomly damaged ones."
    )
    if auc is not None:
        means = auc.xs(n := auc.index.unique("n").min(), level="n").mean()
        report.metrics(**{f"auc, {method}": value for method, value in means.items()})
        report.explain_metrics(**{f"auc, {method}": f"Mean partial AUC of {method}" for method in means.index})
        report.table(
            "restarts",
            auc.xs(n, level="n").groupby(["cohort", "restart"]).mean().round(4),
            0,
            "Partial AUC at each restart",
        )
        report.methods(
            f"Rankings were scored by partial AUC at {n} false positives, averaged over {len(restarts)} restarts."
        )
        report.finding(
            f"In {where}, the paper's rank sum finds known genes with a mean partial AUC of {means['NetICS']:.3f}, "
            f"against {means['Aberration frequency']:.3f} for counting aberrations and {means['Degree']:.3f} for "
            f"degree alone. The best method is {means.idxmax()}."
        )
    if by_events is not None:
        report.table("auc_by_events", by_events.round(4), 0, "Partial AUC by kinds of event, in each cohort")
    if part_auc is not None:
        _parts(report, part_auc, where)
    name = next(iter(whole))
    like_degree = sum(ranks["NetICS"].corr(ranks["Degree"]) for ranks in whole.values()) / len(whole)
    report.finding(
        f"The rank sum puts {', '.join(map(str, whole[name]['NetICS'].nsmallest(3).index))} first in the {name} "
        f"cohort. It correlates {steady['NetICS'].mean():.3f} between bootstraps, and {like_degree:.2f} with degree."
    )
    report.metrics(stability=steady["NetICS"].mean())
    report.explain_metrics(stability="The rank sum's mean Spearman correlation between bootstraps")
    report.table("damage", robust.round(3), 0, "Correlation with the ranking on the intact network")
    if report.judging and auc is not None and set(FIVE) <= set(studies):
        _known_genes(report, auc, by_events.groupby("events", sort=False).mean().iloc[0])
        _stability(report, steady.loc[FIVE], robust)
        _named_genes(report, studies["LUSC"], whole)
        ours, hubs = (sum(leads(enriched[name], by, "frequency") >= 5 for name in FIVE) for by in ("NetICS", "Degree"))
        report.claims(pathways=Measured(ours, f"{ours} of 5 cancers", f"degree alone does so in {hubs} of 5"))
        cited = part_auc.loc["CancerMine"].loc[FIVE]
        report.claims(beats_gene_test=(cited["Rank sum, both ways"] > cited["Gene-level test"]).sum())


def _parts(report: Report, part_auc: pd.DataFrame, where: str) -> None:
    report.table("parts", part_auc.round(4), 0, "Partial AUC of each part of the method")
    report.methods(
        "A gene-level test of the mutations was compared with the same test weighted by degree, and with diffusion "
        "added, both on the real network and on one that was rewired among degree-matched genes."
    )
    for yardstick, mean in part_auc.groupby("yardstick", sort=False).mean().head(2).iterrows():
        report.finding(
            f"In {where}, by the list '{yardstick}', a test without a network scores {mean['Gene-level test']:.4f}, "
            f"and {mean['With degree prior']:.4f} with degree as a prior. With diffusion too it scores "
            f"{mean['With forward heat']:.4f}, or {mean['With shuffled network']:.4f} if the network is rewired."
        )
    for baseline in ("Gene-level test", "With shuffled network", "Rank sum, both ways") if report.checking else ():
        gain = (part_auc["With backward heat"] - part_auc[baseline]).mean()
        report.check(f"The full score finds more planted mediators than: {baseline}", gain, above=0)


def _known_genes(report: Report, auc: pd.DataFrame, from_mutations: pd.Series) -> None:
    means = auc.loc[FIVE].groupby(["n", "cohort"]).mean()
    winners, at_50, mean = means[DIFFUSING + COUNTING].idxmax(axis=1), means.loc[50], means.loc[50].mean()
    wins, over_degree = (winners == "NetICS").groupby("cohort").all().sum(), (at_50["NetICS"] > at_50["Degree"]).sum()
    worst = (at_50[COUNTING].max(axis=1) < at_50[DIFFUSING].min(axis=1)).sum()
    degree = f"degree alone scores {mean['Degree']:.3f}, against NetICS's {mean['NetICS']:.3f}"
    counting = "from mutations alone, counting scores {:.3f} and NetICS {:.3f}".format(
        *from_mutations[[COUNTING[0], "NetICS"]]
    )
    draws = auc.xs(50, level="n").groupby(["cohort", "bootstrap"]).mean()
    p = [
        mannwhitneyu(draws.loc[name, "NetICS"], draws.loc[name, other], alternative="greater").pvalue
        for name, other in (("UCEC", "Pool1dir"), ("LIHC", "Pool2dir"))
    ]
    own = draws.loc["BRCA per sample", DIFFUSING + COUNTING].mean().nlargest(2)
    curves = auc.loc[FIVE].xs(50, level="n").groupby(["restart", "cohort"]).mean()
    netics, pool1dir = (curves[method].unstack("cohort") for method in DIFFUSING[:2])
    report.claims(
        best=Measured(
            wins, f"{wins} of 5 cancers; {winners[50].mode()[0]} is best in {winners[50].value_counts().max()}", degree
        ),
        frequencies_worst=Measured(worst, f"{worst} of 5 cancers", counting),
        beats_degree=Measured(over_degree, f"{over_degree} of 5 cancers; {degree}"),
        significant=Measured(max(p), "p = {:.2g} in UCEC, and {:.2g} in LIHC".format(*p)),
        best_per_sample=Measured(
            own.index[0], ", then ".join(f"{method} with {area:.4f}" for method, area in own.items())
        ),
        pool2dir_worst=mean[DIFFUSING].idxmin(),
        every_restart=100 * (curves[DIFFUSING].groupby("restart").mean().idxmax(axis=1) == "NetICS").mean(),
        pool1dir_low_restart=(pool1dir.idxmax() < 0.5).sum(),
        near_optimal=(netics.loc[0.2:0.6].max() >= 0.95 * netics.max()).sum(),
    )


def _stability(report: Report, steady: pd.DataFrame, robust: pd.DataFrame) -> None:
    wins, least = (steady[DIFFUSING].idxmax(axis=1) == "NetICS").sum(), steady["NetICS"].min()
    pooled = steady[DIFFUSING[1:]].mean(axis=None)
    report.claims(
        netics_most_stable=Measured(
            wins, f"{wins} of 5 cancers", f"degree, which ignores the tumours, has {steady['Degree'].mean():.0%}"
        ),
        stability=Measured(bool(least >= 0.99 >= pooled >= 0.92), f"at least {least:.1%}; {pooled:.0%} on average"),
        pool2dir_least_stable=(steady["Pool2dir"] < steady["Pool1dir"]).sum(),
        least_robust=robust[DIFFUSING].mean().idxmin(),
        adding_is_milder=(robust.loc["add"].mean() > robust.loc["delete"].mean())[DIFFUSING].sum(),
    )
    if 0.9 in robust.loc["add"].index:
        ours = robust.xs(0.9, level="fraction").stack()[list(DAMAGED)]
        near = ((ours - pd.Series(DAMAGED)).abs() <= 0.05).sum()
        report.claims(damage=Measured(near, "{:.0%}, {:.0%}, {:.0%} and {:.0%}".format(*ours)))


def _named_genes(report: Report, lung: datasets.Omics, whole: Tables) -> None:
    percent = {name: 100 * ranks / len(ranks) for name, ranks in whole.items()}
    places = pd.DataFrame(
        [percent[name].loc[gene] for name, gene in (("LUSC", "XPO1"), ("LIHC", "PLCG1"), ("UCEC", "GNG2"))]
    )
    ours, degree = (", ".join(f"{gene} at {at:.2g}%" for gene, at in places[by].items()) for by in ("NetICS", "Degree"))
    aberrant = lung.events["mutation"].loc["KRAS"] | (lung.events["copy number"].loc["KRAS"].abs() == 2)
    report.claims(
        discoveries=Measured((places["NetICS"] <= 1).sum(), ours, f"degree alone puts {degree}"),
        lung_genes=(percent["LUSC"].loc[NAMED["lung"], "NetICS"] <= 5).sum(),
        KRAS_percent=100 * aberrant.mean(),
        GNG2_t=datasets.differential_statistics("UCEC")["GNG2"],
    )
