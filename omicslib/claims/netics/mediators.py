"""Notebook 20: a cohort's findings in words, and the paper's claims on its authors' two examples."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from omicslib import datasets, diffusion, stats
from omicslib.datasets import MediatorInputs
from omicslib.errors import a_few, counted
from omicslib.report import Measured, Report

__all__ = ["netics_mediators"]

Tables = Mapping[str, pd.DataFrame]

NAMED = {"breast": ["PTEN", "TP53", "CDH1", "ERBB2"], "lung": ["AKT1", "EGFR", "KRAS", "NRAS", "PIK3CA"]}
# Each mediator's regulators, its targets, and the genes that are said to be mutually exclusive.
STORIES = {
    "EP300": (["ARNT", "MED13", "MED24", "CITED1"], ["TP53", "AKT1", "MYC"], ["ARNT", "TP53", "MYC", "AKT1"]),
    "TP53": (["AKT1", "BDNF", "MYC", "CREBBP"], ["BAI1", "TSC1", "DDB2", "GADD45A"], ["TP53", "AKT1", "MYC", "CREBBP"]),
}
MEANINGS = {
    "degree_bias": "Spearman correlation of the paper's ranking with degree",
    "degree_bias_of_p": "Spearman correlation of the ranking by p with degree",
    "called": "Genes with q of at most 0.05",
    "mediators": "Independent mediators among them",
    "silent_calls": "Genes that the silent mutations call; there should be next to none",
    "kept_by_rank_sum": "The paper's best genes that stay when the aberrations are replaced with noise",
    "kept_by_p": "The same for the best genes by p",
}


def netics_mediators(
    report: Report,
    *,
    studies: Mapping[str, MediatorInputs],
    results: Tables,
    noise: Tables,
    silent: pd.DataFrame | None,
    kept: pd.DataFrame,
    enriched: Tables,
    walked: pd.DataFrame,
    restart: float,
    seed: int,
) -> None:
    """Notebook 20. All is by cohort, but `silent`, the first cohort's control; `noise` is from random aberrations."""
    first = next(iter(studies))
    report.explain_metrics(**MEANINGS)
    report.metrics(kept_by_rank_sum=kept.loc[first, "rank_sum"], kept_by_p=kept.loc[first, "p"])
    for name, result in results.items():
        found, ranked = diffusion.findings(result).query("q <= 0.05"), result.dropna(subset="rank_sum")
        bias = -ranked[["rank_sum", "p", "degree"]].corr("spearman")["degree"]
        report.table(f"mediators_{name}", result, 0, f"Every gene of {name}, best first")
        report.metrics(of=name, degree_bias=bias["rank_sum"], degree_bias_of_p=bias["p"])
        report.metrics(of=name, called=(result["q"] <= 0.05).sum(), mediators=(found["role"] == "mediator").sum())
        report.finding(f"In the {studies[name].events.shape[1]:,} tumours of the {name} cohort, {_in_words(found)}")
        if name == first and silent is not None:
            _silent(report, silent, found)
        if name == ("breast" if "breast" in results else first):
            report.finding(
                f"In the {name} cohort, the paper's sum of ranks puts {_listed(ranked['rank_sum'].nsmallest(3).index)} "
                f"first. It has a Spearman correlation of {bias['rank_sum']:.2f} with degree, and keeps "
                f"{kept.loc[name, 'rank_sum']} of its {kept.loc[name, 'of']} best genes if the aberrations are noise."
            )
    report.methods(_methods(studies[first], results[first], restart))
    if len(walked):
        report.methods("The rank sum was tested for pathways by GSEA (Subramanian et al. 2005; Fang et al. 2023).")
    if report.judging:
        _named_genes(report, results, noise)
    if report.judging and "breast" in studies:
        _breast(report, studies["breast"], results["breast"].dropna(subset="rank_sum"), restart, seed)
        report.claims(kept_by_noise=100 * kept.loc["breast", "rank_sum"] / kept.loc["breast", "of"])
    if report.judging and set(NAMED) <= set(enriched):
        ours, hubs = ([leads(enriched[name], by, "frequency") for name in NAMED] for by in ("rank sum", "degree"))
        control = f"degree alone leads in {hubs[0]} and {hubs[1]}"
        report.claims(
            pathways=Measured(min(ours), f"{ours[0]} of 9 pathways in breast, and {ours[1]} in lung", control)
        )
    if report.checking:
        planted = datasets.planted_mediators().query("role == 'mediator' and kind != 'miRNA'").index
        leaders = diffusion.findings(results[first]).query("role == 'mediator' and q <= 0.05").index
        report.check("The mediators that are called are the planted ones", set(leaders) == set(planted), equals=True)
        best = results[first]["rank_sum"].nsmallest(5).index
        report.check("The rank sum's five best are hubs, not planted", len(planted.intersection(best)), equals=0)
        report.check("Silent mutations call no gene", silent is not None and (silent["q"] > 0.05).all(), equals=True)


def leads(enrichment: pd.DataFrame, ranking: str, others: str) -> int:
    """The pathways in which a ranking is more enriched than every one with `others` in its name."""
    return int((enrichment[ranking] > enrichment.filter(like=others).max(axis=1)).sum())


def _listed(genes: Iterable[Any]) -> str:
    names = list(map(str, genes))
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _in_words(found: pd.DataFrame) -> str:
    if found.empty:
        return "no gene is a driver or a mediator at q ≤ 0.05; those that are listed may be chance."
    kinds = found["role"].mask(
        found["kind"].isin(["amplification", "deletion"]) & (found["role"] == "driver"), found["kind"]
    )
    parts = [
        f"{counted(len(genes), str(kind))} ({', '.join(map(str, genes.index[:6]))}{' and others' * (len(genes) > 6)})"
        for kind, genes in kinds.groupby(kinds, sort=False)
    ]
    return f"we find {_listed(parts)} at q ≤ 0.05. The strongest is {found.index[0]}: {found['reason'].iloc[0]}"


def _silent(report: Report, silent: pd.DataFrame, found: pd.DataFrame) -> None:
    called = silent.index[silent["q"] <= 0.05]
    report.metrics(silent_calls=len(called))
    report.finding(
        f"As a negative control, its {silent['observed'].sum():,} silent mutations call {counted(len(called), 'gene')}."
    )
    if len(called) > 5:
        both = _listed(found.index.intersection(called)) or "none of the findings"
        report.caution(
            f"Silent mutations call {len(called)} genes ({a_few(called)}), among them {both}. In B-cell tumours this "
            "is real hypermutation by the enzyme AID; elsewhere, suspect artefacts. The tests allow for each gene's "
            "silent mutations, but an artefact may have escaped them."
        )


def _methods(study: MediatorInputs, result: pd.DataFrame, restart: float) -> str:
    counts, (truncating, hotspots) = (
        {"mutation", "aberration"} & set(result["kind"]),
        (result[["p_truncating", "p_hotspot"]] < 1).any(),
    )
    steps = {
        f"In each tumour, heat diffused from the aberrant genes along a directed network of "
        f"{len(study.network.genes):,} genes, with a restart of {restart:g}.": True,
        "It was multiplied by heat that diffused backward from the differential genes.": study.differential is not None,
        "The genes' ranks were summed over the tumours (Dimitrakopoulos et al. 2018).": True,
        "Each gene's number of aberrant tumours was tested against a negative binomial model of passengers "
        "(Martincorena et al. 2017). False discovery rates were weighted by degree.": counts,
        "Its share of truncating variants had a beta-binomial test, which Fisher's method added to that.": truncating,
        "Variants that recurred at one codon, or within 11, were added as hotspots.": hotspots,
        "Peaks of focal copy-number events were tested against the genome's mean.": isinstance(study.aberrant, dict),
        "Mediators were tested for heat from two or more drivers, against degree-matched genes.": True,
    }
    return " ".join(step for step, ran in steps.items() if ran)


def _named_genes(report: Report, results: Tables, noise: Tables) -> None:
    for name in set(NAMED) & set(results):
        ranked, genes = results[name].dropna(subset="rank_sum"), NAMED[name]
        orders = {"ours": ranked["rank_sum"], "degree": -ranked["degree"], "noise": noise[name]["rank_sum"]}
        places = pd.DataFrame(orders).rank(method="min")
        percent = 100 * places.loc[genes] / len(ranked)
        top, missed = (percent <= 5).sum(), percent["ours"][percent["ours"] > 5]
        result = f"{top['ours']} of {len(genes)} genes" + "".join(
            f"; {gene} is at {at:.1f}%" for gene, at in missed.items()
        )
        control = f"{top['degree']} by degree alone, and {top['noise']} with random aberrations"
        report.claims(**{f"{name}_named": Measured(top["ours"], result, control)})
        if name == "breast":
            place = places.loc["EP300"].astype(int)
            result = f"{'first' if place['ours'] == 1 else f'number {place.ours}'} of {len(ranked):,} genes"
            control = (
                f"it is number {place['degree']} by degree alone, and number {place['noise']} with random aberrations"
            )
            report.claims(EP300_top=Measured(100 * place["ours"] / len(ranked), result, control))


def _breast(report: Report, breast: MediatorInputs, ranked: pd.DataFrame, restart: float, seed: int) -> None:
    hit = breast.events.reindex(breast.network.genes, fill_value=False).loc[:, lambda table: table.any()]
    edges, percent = set(breast.network.edges().itertuples(index=False, name=None)), 100 * hit.mean(axis=1)
    named = [(a, gene, a, f"into {gene}") for gene, story in STORIES.items() for a in story[0]]
    named += [(gene, b, b, f"from {gene}") for gene, story in STORIES.items() for b in story[1]]
    table = pd.DataFrame(
        [(gene, side, (a, b) in edges) for a, b, gene, side in named], columns=["gene", "edge", "in the network"]
    )
    table = table.set_index("gene").assign(**{"% aberrant": percent, "t": datasets.differential_statistics("BRCA")})
    report.table("stories", table, 0, "The genes around EP300 and TP53; t is above zero if higher in tumours")
    absent = [f"{a} to {b}" for a, b, *_ in named if (a, b) not in edges]
    p = pd.DataFrame([stats.mutual_exclusivity(hit, story[2], seed=seed) for story in STORIES.values()])
    agree = [percent["EP300"] < 5, abs(percent["ARNT"] - 7) <= 3, percent["AKT1"] < 1]
    place = ranked["rank_sum"].rank()
    often, never = (place[rows].median() for rows in (hit.sum(axis=1) >= 3, ~hit.any(axis=1)))
    low, high = (diffusion.netics(*breast.arguments, value, redraws=0)["rank_sum"] for value in (0.2, 0.6))
    report.claims(
        edges=Measured(15 - len(absent), f"{15 - len(absent)} of 15 edges; not {_listed(absent)}"),
        exclusive=Measured(
            p["p_even"].max(),
            "p = {:.2f} and {:.2f}".format(*p["p_even"]),
            "dealt by burden, p = {:.3f} and {:.3f}".format(*p["p"]),
        ),
        frequencies=Measured(
            sum(agree), _listed(f"{gene} in {percent[gene]:.0f}%" for gene in ("EP300", "ARNT", "AKT1"))
        ),
        aberrant_rank_higher=Measured(often / never, f"a median place of {often:,.0f}, against {never:,.0f}"),
        degree_bias=-place.corr(ranked["degree"], method="spearman"),
        small_example=low.corr(high, method="spearman"),
        overview=_planted(breast, restart, seed),
    )


def _planted(study: MediatorInputs, restart: float, seed: int) -> int:
    """Of 20 ordinary genes, those that score in the top 1% of a sample built as Figure 1 draws it, with noise added."""
    rng, genes, edges = np.random.default_rng(seed), study.network.genes, study.network.edges()
    ordinary = edges["source"].value_counts().between(8, 12) & edges["target"].value_counts().between(8, 12)
    chosen = rng.choice(ordinary.index[ordinary].sort_values(), 20, replace=False)
    aberrant, changed = (pd.DataFrame(rng.random((len(genes), 20)) < rate, genes, chosen) for rate in (0.005, 0.05))
    for gene in chosen:
        aberrant.loc[rng.choice(edges["source"][edges["target"] == gene], 3, replace=False), gene] = True
        changed.loc[edges["target"][edges["source"] == gene], gene] = True
    places = diffusion.mediator_scores(study.network, aberrant, changed, restart).rank(ascending=False, pct=True)
    return int((np.diag(places.loc[chosen, chosen]) <= 0.01).sum())
