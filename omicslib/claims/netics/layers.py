"""Notebook 21: the paper's network and inputs, and its two breast cancer mediators in each tumour."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from omicslib import datasets, diffusion, stats
from omicslib.errors import a_few
from omicslib.report import Measured, Report

__all__ = ["multi_omics"]


def multi_omics(
    report: Report,
    *,
    study: datasets.Omics,
    tumours: pd.DataFrame,
    results: Mapping[str, pd.DataFrame],
    others: Mapping[str, pd.DataFrame],
    held_out: pd.DataFrame | None,
    floor: float | None,
    story: Mapping[str, Any],
) -> None:
    """Phrase the findings and Methods, check what was planted, and judge the paper's inputs and stories."""
    final, used = list(results.values())[-1], int((tumours["fate"] == "used").sum())
    _write_up(report, study, results, used, len(tumours))
    report.table("tumours", tumours, 0, "Every tumour: its network genes with each kind of event, and its fate")
    report.metrics(samples=used, called=(final["q"] <= 0.05).sum())
    report.explain_metrics(samples="The tumours that were used", called="Genes with q ≤ 0.05, from all the layers")
    if report.checking and held_out is not None:
        report.check("Held-out normals have few calls", held_out.iloc[0, 1], at_most=0.5)
        report.check("Tumours have about the 8% to 12% that were planted", held_out.iloc[1, 1], paper=10, within=4)
        report.check("Four normals put a floor under p", floor, paper=0.4, within=1e-6)
        places = pd.DataFrame({stage: table["score"] for stage, table in results.items()}).rank(ascending=False)
        for gene, kind in datasets.planted_mediators().query("role == 'mediator'")["kind"].items():
            report.check(f"Place of the mediator of {kind} events", places.loc[gene].iloc[-1], at_most=len(places) / 20)
            alone = results["mutation alone"]["q"][gene] <= 0.05
            report.check(f"Mutations alone find it only if they drive it ({kind})", alone, equals=kind == "mutation")
            if kind != "mutation":
                rise = (places.loc[gene].shift() / places.loc[gene])[f"with {kind}"]
                report.check(f"The factor by which its place improves when {kind} is added", rise, at_least=2)
    if report.judging:
        _inputs(report)
        if story:
            _stories(report, study, final, **story)
        if (lung := {study.name: final, **others}.get("LUAD")) is not None:
            report.claims(lung_genes=_placed(lung, ["XPO1"], ["AKT1", "EGFR", "KRAS", "NRAS", "PIK3CA"]))


def _write_up(report: Report, study: datasets.Omics, results: Mapping[str, pd.DataFrame], used: int, of: int) -> None:
    (stage, first), final = next(iter(results.items())), list(results.values())[-1]
    whose, given = {"own": "your"}.get(study.name, f"the {study.name}"), report.parameters
    report.finding(f"{used:,} of {of:,} tumours in {whose} cohort have usable events: {', '.join(study.events)}.")
    for role in ("driver", "mediator"):
        genes = final.index[(final["q"] <= 0.05) & (final["role"] == role)]
        report.finding(f"Genes called as {role}s at a false discovery rate of 5%: {a_few(genes, 8)}.")
    gained = final.index[(final["q"] <= 0.05) & ~(first["q"].reindex(final.index) <= 0.05)]
    if len(results) > 1:
        report.finding(f"Called only with more layers than {stage}: {a_few(gained, 8)}.")
    report.finding(f"The paper's rank sum, which has no test, is led by {a_few(final['rank_sum'].nsmallest(3).index)}.")
    test = "a negative binomial model (Love et al. 2014)" if study.rna and study.rna.counts else "a t test"
    steps = {
        f"Each tumour's RNA was tested against the normal samples by {test}.": study.rna,
        "RNA and protein p-values were combined by Fisher's method.": "with protein" in results,
        "Promoter methylation was tested in each tumour by a Wilcoxon test over its sites.": study.methylation,
        "A differential miRNA was an aberration where a target of it was differential too.": "miRNA" in study.events,
        f"Each tumour's calls were made at a false discovery rate of {given['fdr']:g}.": study.rna or study.methylation,
        f"In {used:,} tumours, aberrations ({', '.join(study.events)}) were diffused on a directed network of "
        f"{len(study.network.genes):,} nodes with a restart of {given['restart']:g} (Dimitrakopoulos et al. 2018). "
        "Each kind of event had its own null, and p-values were corrected as in Benjamini and Hochberg (1995).": True,
    }
    report.methods(" ".join(text for text, ran in steps.items() if ran))
    for note in final.attrs["notes"]:
        report.inputs.note("NetICS", note)


def _counted(met: pd.Series, control: str = "") -> Measured:
    """How many of several statements hold, naming those that do not."""
    misses = "" if met.all() else f"; not {', '.join(met.index[~met])}"
    return Measured(int(met.sum()), f"{met.sum()} of {len(met)}{misses}", control)


def _placed(table: pd.DataFrame, first: list[str], others: list[str]) -> Measured:
    """Whether the `first` genes are in the top 1% by rank sum, and the `others` in the top 5%."""
    limits, table = pd.Series(dict.fromkeys(first, 0.01) | dict.fromkeys(others, 0.05)), table.dropna(subset="rank_sum")
    ours, hubs = (order.rank(pct=True)[limits.index] <= limits for order in (table["rank_sum"], -table["degree"]))
    return _counted(ours, f"degree alone places {hubs.sum()} of them so")


def _inputs(report: Report) -> None:
    largest = diffusion.largest_component(merged := datasets.rebuilt_network(mirnas=True))
    sizes = pd.Series([len(merged.genes), len(largest.genes), largest.n_edges])
    near = (sizes / [13_110, 9_260, 351_724]).between(0.95, 1.05)
    report.claims(network_size=Measured(near.sum(), "; ".join(f"{size:,}" for size in sizes)))
    # Of the authors' own breast aberrations, those that are no mutation in Firehose should be deep GISTIC calls.
    theirs, calls = datasets.netics_example("breast")[0], datasets.copy_number("BRCA")
    mutated = datasets.mutations("BRCA", 10**6)
    theirs = theirs.filter(calls.index, axis=0).filter(calls.columns).filter(mutated.columns)
    rest = theirs & ~mutated.reindex(index=theirs.index, columns=theirs.columns, fill_value=False)
    report.claims(copy_number=100 * (calls.loc[rest.index, rest.columns].abs() == 2).to_numpy()[rest].mean())


def _stories(report: Report, study: datasets.Omics, final: pd.DataFrame, **story: Any) -> None:
    covered, p, genes = story["covered"], story["exclusivity"], story["genes"]
    result = " and ".join(f"{share:.0%} for {name}" for name, share in covered.items()) + ", from four genes each"
    control = f"the four most often hit regulators of a typical hub cover {story['of_a_hub']:.0%}"
    report.claims(convergence=Measured(100 * covered.min(), result, control), story_edges=_counted(story["edges"]))
    nulls = f"p up to {p['p'].max():.2g} allowing for burden, and {p['p_even'].max():.2g} without"
    report.claims(exclusive=Measured(p[["p", "p_even"]].max(axis=None), nulls))
    report.claims(breast_genes=_placed(final, ["EP300", "TP53"], ["PTEN", "CDH1", "ERBB2"]))
    agrees = genes["p, the paper's way"] < 0.05
    report.claims(lowered=_counted(agrees[["CITED1", "ARNT", "ADGRB1", "TSC1", "DDB2", "GADD45A"]]))
    report.claims(downstream=_counted(agrees[["TP53", "AKT1", "MYC"]]), ARNT_amplified=story["amplified"])
    report.claims(EP300_low=2 ** genes.loc["EP300", "median log2 change"])
    assert study.protein
    report.claims(protein_normal=100 * (stats.normality(study.protein.tumours.T) > 0.05).mean())
