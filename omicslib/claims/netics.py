"""The closing calls of notebooks 20 to 22: findings, Methods, the planted truth, and the NetICS paper's claims."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from omicslib import datasets, diffusion, stats
from omicslib.errors import a_few, counted
from omicslib.report import Measured, Report

Tables = Mapping[str, pd.DataFrame]

NAMED = {"breast": ["PTEN", "TP53", "CDH1", "ERBB2"], "lung": ["AKT1", "EGFR", "KRAS", "NRAS", "PIK3CA"]}
FIVE = ["UCEC", "LIHC", "BLCA", "BRCA", "LUSC"]
DIFFUSING, COUNTING = ["NetICS", "Pool1dir", "Pool2dir"], ["Aberration frequency", "Differential frequency"]
DAMAGED = {("delete", "NetICS"): 0.84, ("delete", "Pool2dir"): 0.65, ("add", "NetICS"): 0.92, ("add", "Pool2dir"): 0.7}


def netics_mediators(
    report: Report, *, studies: Any, results: Tables, noise: Tables, silent: Any, kept: pd.DataFrame, walked: Any
) -> None:
    """Notebook 20. All is by cohort, but `silent`, the first cohort's control; `noise` is from random aberrations."""
    first = next(iter(studies))
    report.metrics(kept_by_rank_sum=kept.loc[first, "rank_sum"])
    for name, result in results.items():
        found = _describe(report, studies[name], studies[name].events.shape[1], result)
        bias, mediators = -result["rank_sum"].corr(result["degree"], "spearman"), (found["role"] == "mediator").sum()
        report.table(f"mediators_{name}", result, 0, f"Every gene of {name}, best first")
        report.metrics(of=name, degree_bias=bias, called=(result["q"] <= 0.05).sum(), mediators=mediators)
        if name == first and silent is not None:
            _silent(report, name, silent.index[silent["q"] <= 0.05], found)
        if name == ("breast" if "breast" in results else first):
            report.finding(
                f"In the {name} cohort, the paper's sum of ranks puts {_first(result['rank_sum'])} first. It has a "
                f"Spearman correlation of {bias:.2f} with degree, and keeps {kept.loc[name, 'rank_sum']} "
                f"of its {kept.loc[name, 'of']} best genes if the aberrations are replaced with noise."
            )
    report.methods(_tests(pd.concat(results)))
    if len(walked):
        report.methods("The rank sum was tested for pathways by GSEA (Subramanian et al. 2005; Fang et al. 2023).")
    for name in NAMED.keys() & results.keys() if report.judging else ():
        report.claims("", **{f"{name}_named": _placed(results[name], dict.fromkeys(NAMED[name], 5), noise[name])})
    if report.judging and "breast" in studies:
        _breast(report, studies["breast"], results["breast"].dropna(subset="rank_sum"), noise["breast"])
        report.claims(kept_by_noise=100 * kept.loc["breast", "rank_sum"] / kept.loc["breast", "of"])
    if report.checking:
        planted = datasets.planted_mediators().query("role == 'mediator' and kind != 'miRNA'").index
        leaders, best = found.query("role == 'mediator'").index, result["rank_sum"].nsmallest(5).index
        report.check("The mediators that are called are the planted ones", set(leaders) == set(planted), equals=True)
        report.check("The rank sum's five best are hubs, not planted", len(planted.intersection(best)), equals=0)
        report.check("Silent mutations call no gene", (silent["q"] > 0.05).all(), equals=True)


def _and(names: Any) -> str:
    return " and ".join(filter(None, [", ".join(map(str, names[:-1])), *map(str, names[-1:])]))


def _first(ranks: pd.Series) -> str:
    return _and(ranks.nsmallest(3).index)


def _describe(report: Report, study: Any, tumours: int, result: pd.DataFrame) -> pd.DataFrame:
    """Hand in a cohort's findings at q ≤ 0.05 and the Methods of its diffusion, and return those findings."""
    found = diffusion.findings(result).query("q <= 0.05")
    kinds = found["kind"].where(found["kind"].isin(["amplification", "deletion"]) & (found["role"] == "driver"))
    groups = found.groupby(kinds.fillna(found["role"]), sort=False).groups
    said = [f"{counted(len(genes), str(kind))} ({a_few(genes, 6)})" for kind, genes in groups.items()]
    where = f"In the {counted(tumours, 'tumour')} of the {'given' if study.name == 'own' else study.name} cohort"
    report.finding(f"{where}, we find {_and(said) or 'no driver and no mediator'} at q ≤ 0.05.")
    for gene, reason in found["reason"].head(1).items():
        report.finding(f"The strongest, {gene}, is {reason[0].lower()}{reason[1:]}")
    for note in result.attrs["notes"]:
        report.inputs.note(study.name, note)
    backward = ", and was multiplied by heat that diffused backward from the differential genes"
    report.methods(
        f"{where}, heat diffused from each tumour's aberrant genes along a directed network of "
        f"{len(study.network.genes):,} nodes with a restart of {report.parameters['restart']:g}"
        f"{backward * (study.differential is not None)}."
    )
    return found


def _tests(result: pd.DataFrame) -> str:
    """The Methods of those tests that left a mark on a table of `diffusion.netics`."""
    kinds, weighted = set(result["kind"]), (result["q"] != result["q_unweighted"]).any()
    steps = {
        "The genes' ranks by heat were summed over the tumours (Dimitrakopoulos et al. 2018).": True,
        "Each gene's number of mutated tumours was tested against a negative binomial model of passengers "
        "(Martincorena et al. 2017).": kinds & {"mutation", "aberration"},
        "Where variants were classed, Fisher's method added a beta-binomial test of the share that truncate the "
        "protein.": result["p_truncating"].min() < 1,
        "Variants that recurred at one codon, or within 11, were added as hotspots.": result["p_hotspot"].min() < 1,
        "Promoters and miRNAs were tested against the other measured ones.": kinds & {"methylation", "miRNA"},
        "False discovery rates (Benjamini and Hochberg 1995) were weighted by degree.": weighted,
        "Peaks of focal copy number were tested against the genome's mean.": kinds & {"amplification", "deletion"},
        "Mediators were tested for heat from two or more drivers, against degree-matched genes.": True,
    }
    return " ".join(step for step, ran in steps.items() if ran)


def _silent(report: Report, name: str, called: pd.Index, found: pd.DataFrame) -> None:
    report.metrics(silent_calls=len(called))
    report.finding(f"As a negative control, the {name} cohort's silent mutations call {counted(len(called), 'gene')}.")
    if len(called) > 5:
        report.caution(
            f"Silent mutations call {len(called)} genes ({a_few(called)}); of the findings, "
            f"{a_few(found.index.intersection(called), 20)}. In B-cell tumours this is real hypermutation by the "
            "enzyme AID; elsewhere, suspect artefacts. The tests allow for silent mutations, but may miss an artefact."
        )


def _counted(met: pd.Series, control: str = "", what: str = "genes") -> Measured:
    """How many of several statements hold, naming those that do not."""
    misses = "" if met.all() else f"; not {', '.join(met.index[~met])}"
    return Measured(int(met.sum()), f"{met.sum()} of {len(met)} {what}{misses}", control)


def _places(result: pd.DataFrame, noise: pd.DataFrame | None) -> pd.DataFrame:
    """Each network gene's place by the rank sum, and by its controls."""
    orders = {"ours": result["rank_sum"], "by degree alone": -result["degree"]}
    orders |= {} if noise is None else {"with random aberrations": noise["rank_sum"]}
    return pd.DataFrame(orders).dropna().rank(method="min").astype(int)


def _placed(result: pd.DataFrame, limits: dict[str, int], noise: pd.DataFrame | None = None) -> Measured:
    """How many genes lie within their `limits`, which are percentages from the top of the rank sum."""
    places = _places(result, noise)
    percent = 100 * places.loc[list(limits)] / len(places)
    met = percent.le(pd.Series(limits), axis=0).rename(lambda gene: f"{gene} (at {percent.at[gene, 'ours']:.1f}%)")
    return _counted(met.pop("ours"), ", and ".join(f"{count} {how}" for how, count in met.sum().items()))


def _breast(report: Report, breast: datasets.MediatorInputs, ranked: pd.DataFrame, noise: pd.DataFrame) -> None:
    hit = breast.events.reindex(ranked.index, fill_value=False).loc[:, lambda table: table.any()]
    percent, place, ep300 = 100 * hit.mean(axis=1), ranked["rank_sum"].rank(), _places(ranked, noise).loc["EP300"]
    agree = [percent["EP300"] < 5, abs(percent["ARNT"] - 7) <= 3, percent["AKT1"] < 1]
    often, never = (place[rows].median() for rows in (hit.sum(axis=1) >= 3, ~hit.any(axis=1)))
    low, high = (diffusion.netics(*breast.arguments, value, redraws=0)["rank_sum"] for value in (0.2, 0.6))
    ours = f"{'first' if ep300['ours'] == 1 else f'number {ep300.ours}'} of {len(ranked):,} genes"
    control = "it is " + ", and ".join(f"number {at} {how}" for how, at in ep300.drop("ours").items())
    report.claims(
        EP300_top=Measured(100 * ep300["ours"] / len(ranked), ours, control),
        frequencies=Measured(
            sum(agree), "{EP300:.0f}%, {ARNT:.0f}% and {AKT1:.0f}% of the tumours".format_map(percent)
        ),
        aberrant_rank_higher=Measured(often / never, f"a median place of {often:,.0f}, against {never:,.0f}"),
        degree_bias=-place.corr(ranked["degree"], method="spearman"),
        small_example=low.corr(high, method="spearman"),
        overview=_planted(breast, report.parameters["restart"], report.parameters["seed"]),
    )


def _planted(study: datasets.MediatorInputs, restart: float, seed: int) -> int:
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


def multi_omics(
    report: Report, *, study: datasets.Omics, tumours: Any, results: Tables, held_out: Any, story: Any
) -> None:
    """Notebook 21. `results` are by stage, and `story` has what was measured of EP300 and TP53 in breast cancer."""
    (stage, first), final = next(iter(results.items())), list(results.values())[-1]
    used, called = int((tumours["fate"] == "used").sum()), final.index[final["q"] <= 0.05]
    fdr = report.parameters["fdr"]
    test = "a negative binomial model (Love et al. 2014)" if study.rna and study.rna.counts else "a t test"
    steps = {
        f"Each tumour's RNA was tested against the normal samples by {test}.": study.rna,
        "RNA and protein p-values were combined by Fisher's method.": "with protein" in results,
        "Promoter methylation was tested in each tumour by a Wilcoxon test over its sites.": study.methylation,
        "A differential miRNA was an aberration where a target of it was differential too.": "miRNA" in study.events,
        f"These calls were made at a false discovery rate of {fdr:g}.": study.rna or study.methylation,
        f"The kinds of aberration were: {', '.join(study.events)}.": True,
    }
    report.methods(" ".join(text for text, ran in steps.items() if ran))
    _describe(report, study, used, final)
    report.methods(_tests(final))
    if len(results) > 1:
        gained = called.difference(first.index[first["q"] <= 0.05], sort=False)
        report.finding(f"The layers beyond {stage} add {counted(len(gained), 'call')} ({a_few(gained, 8)}).")
    report.finding(f"The paper's sum of ranks, which has no test, puts {_first(final['rank_sum'])} first.")
    report.table("tumours", tumours, 0, "Every tumour: its network genes with each kind of event, and its fate")
    report.metrics(samples=used, called=len(called))
    if report.checking:
        report.check("Held-out normals have few calls", held_out.iloc[0, 1], at_most=0.5)
        report.check("Tumours have about the 8% to 12% that were planted", held_out.iloc[1, 1], paper=10, within=4)
        places = final["score"].rank(ascending=False)
        for gene, kind in datasets.planted_mediators().query("role == 'mediator'")["kind"].items():
            report.check(f"Place of the mediator of {kind} events", places[gene], at_most=len(places) / 20)
            alone = first["q"][gene] <= 0.05
            report.check(f"Mutations alone find it only if they drive it ({kind})", alone, equals=kind == "mutation")
    if report.judging and story:
        _stories(report, study, final, **story)


def _stories(report: Report, study: Any, final: pd.DataFrame, **story: Any) -> None:
    largest = diffusion.largest_component(merged := datasets.rebuilt_network(mirnas=True))
    sizes = pd.Series([len(merged.genes), len(largest.genes), largest.n_edges])
    near = (sizes / [13_110, 9_260, 351_724]).between(0.95, 1.05)
    covered, p, agrees = story["covered"], story["exclusivity"], story["genes"]["p, the paper's way"] < 0.05
    result = " and ".join(f"{share:.0%} for {name}" for name, share in covered.items()) + ", from four genes each"
    control = f"the four most often hit regulators of a typical hub cover {story['of_a_hub']:.0%}"
    nulls = f"p up to {p['p'].max():.2g} allowing for burden, and {p['p_even'].max():.2g} without"
    report.claims(
        network_size=Measured(near.sum(), "{:,} genes; {:,} genes and {:,} interactions".format(*sizes)),
        protein_normal=100 * (stats.normality(study.protein.tumours.T) > 0.05).mean(),
        convergence=Measured(100 * covered.min(), result, control),
        story_edges=_counted(story["edges"], what="edges"),
        exclusive=Measured(p[["p", "p_even"]].max(axis=None), nulls),
        breast_genes=_placed(final, {"EP300": 1, "TP53": 1, "PTEN": 5, "CDH1": 5, "ERBB2": 5}),
        lowered=_counted(agrees[["CITED1", "ARNT", "ADGRB1", "TSC1", "DDB2", "GADD45A"]]),
        downstream=_counted(agrees[["TP53", "AKT1", "MYC"]]),
        ARNT_amplified=story["amplified"],
        EP300_low=2 ** story["genes"].loc["EP300", "median log2 change"],
    )


def benchmark(report: Report, *, studies: Any, whole: Tables, auc: Any, part_auc: Any, **more: Any) -> None:
    """Notebook 22. The partial AUCs are None without known genes. `more` has its other tables by name."""
    name, given, steady = next(iter(studies)), report.parameters, more["steady"]
    where = f"the {name} cohort" if len(studies) == 1 else f"{len(studies)} cohorts ({', '.join(studies)})"
    report.methods(
        f"In {where}, NetICS (Dimitrakopoulos et al. 2018) was compared with pooled diffusion, event counts and node "
        f"degree on {given['bootstraps']} shared bootstraps of the tumours. Stability was the Spearman correlation "
        "between bootstraps, and between the intact network and randomly damaged ones."
    )
    if auc is not None:
        means = auc.xs(n := auc.index.unique("n").min(), level="n").mean()
        report.metrics(**{f"auc, {method}": value for method, value in means.items()})
        report.explain_metrics(**{f"auc, {method}": f"Mean partial AUC of {method}" for method in means.index})
        report.methods(f"Rankings were scored by partial AUC at {n} false positives, averaged over the restarts.")
        report.finding(
            f"In {where}, the paper's rank sum finds known genes with a mean partial AUC of {means['NetICS']:.3f}, "
            f"against {means['Aberration frequency']:.3f} for counting aberrations and {means['Degree']:.3f} for "
            f"degree alone. The best method is {means.idxmax()}."
        )
    if part_auc is not None:
        _parts(report, part_auc, where)
    like_degree = whole[name]["NetICS"].corr(whole[name]["Degree"])
    report.finding(
        f"In the {name} cohort, the rank sum puts {_first(whole[name]['NetICS'])} first. It correlates "
        f"{steady.loc[name, 'NetICS']:.3f} between bootstraps, and {like_degree:.2f} with degree."
    )
    report.metrics(stability=steady["NetICS"].mean())
    if report.judging and set(FIVE) <= set(studies):
        _known_genes(report, auc, more["by_events"].groupby("events", sort=False).mean().iloc[0])
        _stability(report, steady.loc[FIVE], more["robust"])
        _discoveries(report, studies["LUSC"], whole)
        enriched = pd.concat(more["enriched"]).loc[FIVE]
        ahead = enriched[["NetICS", "Degree"]].gt(enriched[COUNTING].max(axis=1), axis=0)
        ours, hubs = (ahead.groupby(level=0).sum() >= 5).sum()
        report.claims(pathways=Measured(ours, f"{ours} of 5 cancers", f"degree alone does so in {hubs} of 5"))
        cited = part_auc.loc["CancerMine"].loc[FIVE]
        report.claims(beats_gene_test=(cited["Rank sum, both ways"] > cited["Gene-level test"]).sum())


def _parts(report: Report, part_auc: pd.DataFrame, where: str) -> None:
    report.methods(
        "A gene-level test of the first kind of event was compared with the same test weighted by degree, and with "
        "diffusion added, both on the real network and on one that was rewired among degree-matched genes."
    )
    for yardstick, mean in part_auc.groupby("yardstick", sort=False).mean().iterrows():
        report.finding(
            f"In {where}, by the list '{yardstick}', a test without a network scores {mean['Gene-level test']:.4f}, "
            f"and {mean['With degree prior']:.4f} with degree as a prior. With diffusion too it scores "
            f"{mean['With forward heat']:.4f}, or {mean['With shuffled network']:.4f} if the network is rewired."
        )
    for baseline in ("Gene-level test", "With shuffled network", "Rank sum, both ways") if report.checking else ():
        gain = (part_auc["With backward heat"] - part_auc[baseline]).mean()
        report.check(f"The full score finds more planted mediators than: {baseline}", gain, above=0)


def _known_genes(report: Report, auc: pd.DataFrame, mutations: pd.Series) -> None:
    means, at_50 = auc.loc[FIVE].groupby(["n", "cohort"]).mean(), auc.xs(50, level="n")
    winners, areas, mean = means[DIFFUSING + COUNTING].idxmax(axis=1), means.loc[50], means.loc[50].mean()
    wins, over_degree = (winners == "NetICS").groupby("cohort").all().sum(), (areas["NetICS"] > areas["Degree"]).sum()
    worst = (areas[COUNTING].max(axis=1) < areas[DIFFUSING].min(axis=1)).sum()
    usual = f"{winners[50].mode()[0]} is best in {winners[50].value_counts().max()}"
    degree = f"degree alone scores {mean['Degree']:.3f}, against NetICS's {mean['NetICS']:.3f}"
    counting = f"from mutations alone, counting scores {mutations[COUNTING[0]]:.3f} and NetICS {mutations.NetICS:.3f}"
    draws, rivals = at_50.groupby(["cohort", "bootstrap"]).mean(), {"UCEC": "Pool1dir", "LIHC": "Pool2dir"}
    p = [mannwhitneyu(draws["NetICS"][name], draws[rivals[name]][name], alternative="greater")[1] for name in rivals]
    own = draws.loc["BRCA per sample", DIFFUSING + COUNTING].mean().nlargest(2)
    each = f"{own.index[0]} is best in the breast tumours that have their own differential genes, as the paper's do"
    curves = at_50.loc[FIVE].groupby(["restart", "cohort"]).mean()
    netics, pool1dir = (curves[method].unstack("cohort") for method in DIFFUSING[:2])
    report.claims(
        best=Measured(wins, f"{wins} of 5 cancers; {usual}; {each}", degree),
        frequencies_worst=Measured(worst, f"{worst} of 5 cancers", counting),
        beats_degree=Measured(over_degree, f"{over_degree} of 5 cancers; {degree}"),
        significant=Measured(max(p), "p = {:.2g} in UCEC, and {:.2g} in LIHC".format(*p)),
        best_per_sample=Measured(own.index[0], ", then ".join(f"{name} with {own[name]:.4f}" for name in own.index)),
        pool2dir_worst=mean[DIFFUSING].idxmin(),
        every_restart=100 * (curves[DIFFUSING].groupby("restart").mean().idxmax(axis=1) == "NetICS").mean(),
        pool1dir_low_restart=(pool1dir.idxmax() < 0.5).sum(),
        near_optimal=(netics.loc[0.2:0.6].max() >= 0.95 * netics.max()).sum(),
    )


def _stability(report: Report, steady: pd.DataFrame, robust: pd.DataFrame) -> None:
    wins, least = (steady[DIFFUSING].idxmax(axis=1) == "NetICS").sum(), steady["NetICS"].min()
    pooled, control = steady[DIFFUSING[1:]].mean(axis=None), f"degree, with no data, has {steady['Degree'].mean():.0%}"
    report.claims(
        netics_most_stable=Measured(wins, f"{wins} of 5 cancers", control),
        stability=Measured(bool(least >= 0.99 >= pooled >= 0.92), f"at least {least:.1%}; {pooled:.0%} on average"),
        pool2dir_least_stable=(steady["Pool2dir"] < steady["Pool1dir"]).sum(),
        least_robust=robust[DIFFUSING].mean().idxmin(),
        adding_is_milder=(robust.loc["add"].mean() > robust.loc["delete"].mean())[DIFFUSING].sum(),
    )
    if 0.9 in robust.loc["add"].index:
        ours = robust.xs(0.9, level="fraction").stack()[list(DAMAGED)]
        near = ((ours - pd.Series(DAMAGED)).abs() <= 0.05).sum()
        report.claims(damage=Measured(near, "{:.0%}, {:.0%}, {:.0%} and {:.0%}".format(*ours)))


def _discoveries(report: Report, lung: datasets.Omics, whole: Tables) -> None:
    percent = {name: 100 * ranks / len(ranks) for name, ranks in whole.items()}
    places = pd.DataFrame([percent["LUSC"].loc["XPO1"], percent["LIHC"].loc["PLCG1"], percent["UCEC"].loc["GNG2"]])
    ours, degree = (", ".join(f"{gene} at {at:.2g}%" for gene, at in places[by].items()) for by in ("NetICS", "Degree"))
    aberrant = lung.events["mutation"].loc["KRAS"] | (lung.events["copy number"].loc["KRAS"].abs() == 2)
    report.claims(
        discoveries=Measured((places["NetICS"] <= 1).sum(), ours, f"degree alone puts {degree}"),
        lung_genes=(percent["LUSC"].loc[NAMED["lung"], "NetICS"] <= 5).sum(),
        KRAS_percent=100 * aberrant.mean(),
        GNG2_t=datasets.differential_statistics("UCEC")["GNG2"],
    )
