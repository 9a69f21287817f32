"""Notebook 16: differential expression and rewiring between two groups of samples."""

import numpy as np
import pandas as pd

from omicslib import fusion
from omicslib.datasets import Groups
from omicslib.errors import a_few
from omicslib.report import Report

__all__ = ["two_groups"]


def two_groups(
    report: Report,
    *,
    comparisons: dict[str, Groups],
    changed: dict[str, pd.DataFrame],
    found: dict[str, fusion.GroupComparison],
    pathways: dict[str, pd.DataFrame | None],
    null: pd.DataFrame | None,
    halves: pd.DataFrame | None,
    baselines: dict[str, pd.DataFrame],
    shuffles: int,
) -> None:
    """Notebook 16. `pathways` (by ranking), `null` and `halves` are those of the first comparison."""
    first, study = next(iter(comparisons.items()))
    called = {name: result.tests[result.tests["q"] <= 0.05] for name, result in found.items()}
    for name, pair in comparisons.items():
        level, genes, tested = changed[name][changed[name]["q"] <= 0.05], called[name], len(found[name].tests)
        sides = zip(pair.labels, (level.index[level["t"] > 0], level.index[level["t"] < 0]), strict=True)
        report.finding(
            f"In {name}, {pair}, {len(level):,} of {len(changed[name]):,} genes differ in level at q ≤ 0.05."
            + "".join(f" Most clearly higher in {label}: {a_few(side[:5], 5)}." for label, side in sides if len(side))
        )
        steady = f"{(genes['log2_fold'].abs() < 1).mean():.0%} of them change less than twofold in level"
        report.finding(
            f"Of the {tested:,} genes of {name} whose co-expression was tested, {len(genes):,} are rewired at q ≤ 0.05."
            + f" They are led by {a_few(genes.index[:5], 5)}, and {steady}." * bool(len(genes))
            + " With so many passing, choose among them by score." * (2 * len(genes) > tested)
        )
        report.metrics(of=name if len(found) > 1 else "", rewired=len(genes), differential=len(level))
        if name != first:
            report.table(f"differential_{name}", changed[name], 0, f"Differential expression in {name}: {pair}")
            report.table(f"rewiring_{name}", found[name].table, 0, f"Rewiring in {name}: {pair}")
        else:
            _name_pathways(report, pathways, study)
    if len(baselines) > 1:
        together = pd.concat(baselines, names=["comparison", "method"])
        report.table("baselines_in_all", together, 0, "Each method's top genes in each comparison")
    report.explain_metrics(
        rewired="Genes whose rewiring has q at most 0.05",
        differential="Genes whose change in level has q at most 0.05",
        null_share="Share of genes with p at most 0.05 in a random split of one group; 0.05 is right",
        halves_shared="Genes of the top list that two halves of the patients share",
    )
    with_sets = any(table is not None and len(table) for table in pathways.values())
    fused_with, result = f" with the {' and '.join(study.layers)} networks" * bool(study.layers), found[first]
    report.methods(
        f"In {first}, the comparison was of {study}. The mean levels of {len(changed[first]):,} genes were tested by "
        "least squares with robust standard errors, within any patients and batches that the groups share. For "
        f"rewiring, {len(result.tests):,} genes were ranked within each group, and a network of each one's "
        f"best-correlated genes in all samples was fused{fused_with} into {len(result.names)} clusters (Malod-Dognin "
        "et al. 2019). A gene's score was the weighted squared difference, between the groups, of its "
        f"Fisher-transformed correlations with the clusters' activities. It was tested against {shuffles:,} "
        f"permutations, in which {result.design}. Each gene's scores were standardised, each permutation's general "
        "level was taken off, and all genes' values were pooled into one null distribution. The false discovery rate "
        "was controlled (Benjamini and Hochberg 1995)."
        + " Gene sets were tested by preranked GSEA (Subramanian et al. 2005; Fang et al. 2023)." * with_sets
        + f" The genes of {' and '.join(list(found)[1:])} were tested in the same way." * (len(found) > 1)
    )
    if null is not None:
        share = (null["p"] <= 0.05).mean()
        report.metrics(null_share=share)
        report.finding(
            f"As a control, a random split of the larger group calls {(null['q'] <= 0.05).sum():,} genes rewired."
        )
        report.check("A random split has 5% of genes at p ≤ 0.05", share, paper=0.05, within=0.025)
    if halves is not None:
        shared, again = baselines[first]["shared between halves"], halves["p_other"][halves["q_one"] <= 0.05] <= 0.05
        report.metrics(halves_shared=shared.iloc[0])
        if len(again):
            report.finding(
                f"Of {len(again):,} rewired in half of the patients, {again.sum():,} have p ≤ 0.05 in the rest."
            )
        report.check("Two halves of the patients share much of their top 200", shared.iloc[0], at_least=90)
        report.check("One half's calls have p ≤ 0.05 in the other", again.mean(), at_least=0.5)
    if report.judging:
        report.claims(beyond_expression=min(100 * (genes["log2_fold"].abs() < 1).mean() for genes in called.values()))
        if counts := [each["shared between halves"] for each in baselines.values() if len(each) == 4]:
            report.claims(layers_add=np.mean([each.iloc[0] - each.iloc[1] for each in counts]))
    if report.checking:
        known = called[first].index[:20].isin(["BCL11A", "SOX10"]).sum()
        report.check("BCL11A and SOX10, regulators of basal tumours, are in the top 20", known, equals=2)
        report.check("The estrogen receptor is far lower in basal tumours (t)", changed[first]["t"]["ESR1"], below=-10)


def _name_pathways(report: Report, pathways: dict[str, pd.DataFrame | None], study: Groups) -> None:
    ends = {("level", 1): f"higher in {study.labels[0]}", ("level", -1): f"higher in {study.labels[1]}"}
    for (ranking, sign), what in (ends | {("rewiring", 1): "most rewired"}).items():
        if (table := pathways.get(ranking)) is not None and len(
            sets := table[table["clear"] & (sign * table["nes"] > 0)]
        ):
            report.finding(f"The gene sets that are {what} are led by {'; '.join(sets.index[:3])}.")
