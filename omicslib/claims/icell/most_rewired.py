"""Notebook 14: the genes that a cancer rewires."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from omicslib import datasets, fusion, stats
from omicslib.report import Report

__all__ = ["rewired_genes"]

_IN_ALL_FOUR = ["ECT2L", "HLA-DQA2"]
_NAMED = {"breast": "CD300LD", "prostate": "NPIPA8", "lung": "H6PD", "colorectal": "PNMA6A"}
_OF_CANCER = "cancer|carcinoma|cell cycle|mitotic|DNA replication|repair|apoptosis|p53"


def rewired_genes(
    report: Report,
    *,
    tissues: dict[str, datasets.Tissue],
    published: dict[str, pd.Series],
    shortlists: dict[str, pd.Index],
    partners: pd.DataFrame,
    from_equation_8: Callable[[], list[pd.DataFrame]],
    by_set: pd.DataFrame | None,
    by_network: pd.DataFrame | None,
    pathways: pd.DataFrame | None,
    stability: pd.DataFrame,
    mocks: pd.DataFrame,
    validation: pd.DataFrame | None,
) -> None:
    """Record the metrics, judge the paper's claims on its own score, and check what was planted.

    Parameters
    ----------
    report
        The notebook's.
    tissues, published, shortlists
        By name: each tissue, its graphlet distances, and their leaders.
    partners
        The first tissue's partner scores.
    from_equation_8
        Gives the first tissue's orbit counts from the paper's start. Only a claim needs them.
    by_set, by_network, pathways, stability, mocks, validation
        The notebook's tables, or None where it left one out.
    """
    first, tissue = next(iter(tissues.items()))
    report.metrics(passing=(partners["q"] <= 0.05).sum())
    report.metrics(shared_graphlets=stability["shared"].iloc[0], shared_partners=stability["shared"].iloc[1])
    for name, row in () if by_network is None else by_network.xs("iCell", level="list").iterrows():
        report.metrics(of=str(name), driver_fold=row["fold"], driver_fold_matched=row["fold_matched"])
    report.explain_metrics(
        passing="Genes of the first tissue whose partner score has q at most 0.05",
        shared_graphlets="Genes of the long list that two single starts share, by graphlet distance",
        shared_partners="Genes of the long list that two single starts share, by partner score",
        driver_fold="Known drivers in the published long list, as a multiple of their share in all genes",
        driver_fold_matched="The same, as a multiple of their share in degree-matched genes",
        planted_by_graphlets="Share of the planted genes that are among twice as many leaders by graphlet distance",
        planted_by_partners="Share of the planted genes that are among twice as many leaders by partner score",
    )
    if report.judging and by_set is not None and by_network is not None and validation is not None:
        _drivers(report, by_set, by_network)
        _pathways(report, pathways)
        _shortlists(report, published, shortlists)
        _validation(report, shortlists, validation.xs("graphlets", level="score").swaplevel().sort_index())
        report.claims(
            deterministic=fusion.agreement(published[first], fusion.graphlet_rewiring(from_equation_8()))["shared"]
        )
    if tissue.truth is not None:
        planted = partners["degree"][tissue.truth["rewired"]].sort_values().index
        report.metrics(planted_by_graphlets=planted.isin(published[first].index[: 2 * len(planted)]).mean())
        report.metrics(planted_by_partners=planted.isin(partners.index[: 2 * len(planted)]).mean())
        if report.checking and validation is not None:
            _planted(report, partners["q"][planted] <= 0.05, stability, mocks, validation.loc[first])


def _drivers(report: Report, by_set: pd.DataFrame, by_network: pd.DataFrame) -> None:
    enriched, depleted = ((by_set[p] <= 0.05).groupby("list").sum() for p in ("p", "p_depleted"))
    icell = by_network.xs("iCell", level="list")
    report.claims(
        silenced_depleted=depleted.get("always silenced"),
        switched_depleted=(by_set.filter(like="cancer-", axis=0)["fold"] < 1).sum(),
        expressed_enriched=enriched.get("always expressed"),
        only_expressed=(enriched.drop("always expressed") == len(icell)).sum(),
        drivers_in_all=(icell["p"] <= 0.05).sum(),
        beyond_degree=(icell["p_matched"] <= 0.05).sum(),
        layers_enriched=(by_network.filter(like=" alone", axis=0)["p"] <= 0.05).sum(),
    )
    for name, p in icell["p"].items():
        report.claims(of=str(name), drivers=p)


def _pathways(report: Report, pathways: pd.DataFrame | None) -> None:
    if pathways is not None:
        of_cancer = pathways[pathways.index.get_level_values("set").str.contains(_OF_CANCER, case=False)]
        report.claims(pathways=(of_cancer["q"].groupby("tissue").min() <= 0.05).sum())
        report.claims(of="breast", estrogen=pathways["p"].get(("breast", "kegg", "Estrogen signaling pathway")))


def _shortlists(report: Report, published: dict[str, pd.Series], shortlists: dict[str, pd.Index]) -> None:
    unique, annotated = set().union(*shortlists.values()), set().union(*datasets.gene_sets("go").values())
    ranks = pd.DataFrame(published).rank(ascending=False, method="min")
    cited = ranks.index.to_series().isin(datasets.literature_genes())
    report.claims(
        unique=len(unique),
        unannotated=100 * len(unique - annotated) / len(unique),
        in_all_four=sum(genes.isin(_IN_ALL_FOUR).sum() for genes in shortlists.values()),
        literature=stats.hit_rates({"all": unique}, cited)["p"].iloc[0],
    )
    for name in shortlists.keys() & _NAMED.keys():
        report.claims(of=name, named=_NAMED[name] in shortlists[name])
    title = "The rank of each gene that the paper's text names; none where it is not expressed in both states"
    report.table("named_genes", ranks.reindex([*_IN_ALL_FOUR, *_NAMED.values()]).astype("Int64"), title=title)


def _validation(report: Report, shortlists: dict[str, pd.Index], rates: pd.DataFrame) -> None:
    atlas = datasets.atlas_survival()
    prognostic = {gene for name, genes in shortlists.items() for gene in genes if atlas[name].get(gene, 1) <= 0.05}
    report.claims(
        survival=100 * len(prognostic) / len(set().union(*shortlists.values())),
        biomarkers=(rates.loc["HPA's p", "p"] <= 0.05).sum(),
        essential=(rates.loc["essential", "p"] <= 0.05).sum(),
        assay_control=sum(bool(datasets.essential_genes(name).get("KIF11")) for name in shortlists),
    )
    for name in shortlists:
        report.claims(of=name, survival=rates["hits"].get(("HPA's p", name)), MRPL3=atlas[name].get("MRPL3"))
        report.claims(of=name, differential=100 * rates["rate"].get(("differential", name), np.nan))


def _planted(
    report: Report, called: pd.Series, stability: pd.DataFrame, mocks: pd.DataFrame, validation: pd.DataFrame
) -> None:
    for third, share in zip(("low", "middle", "high"), np.array_split(called.to_numpy(), 3), strict=True):
        report.check(f"Planted genes of {third} degree pass the partner score's test", share.mean(), at_least=0.75)
    false_calls = mocks.loc["Partners", "genes with q ≤ 0.05"].drop("cancer")
    report.check("Mock cancers give next to no call", false_calls.median(), at_most=1)
    report.check("Two starts agree on the partner score", stability["spearman"].iloc[1], at_least=0.9)
    prognostic = validation["p"]["cohort, corrected", "partners"]
    report.check("The planted prognostic genes show in the shortlist", prognostic, at_most=0.05)
