"""Notebooks 30 and 31: the clique paper's claims, and each run's findings, Methods and saved tables."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy

from omicslib import cliques, datasets, io
from omicslib.errors import a_few, counted
from omicslib.preprocess import Cohort
from omicslib.report import Measured, Report

__all__ = ["clique_modules", "clique_validation"]

Cohorts = Mapping[str, Cohort]
Searches = Mapping[str, cliques.Search]
ByName = Mapping[str, Any]

CANCERS = ["BRCA", "COADREAD", "GBM"]
WHOLE = ["COADREAD", "GBM"]  # the cohorts of which we have every gene, and nearly every tumour
PHRASES = {"measured": "{:,} genes kept", "max_degree": "degrees up to {}", "pair_edges": "{} cross edges"}
PHRASES |= {"largest_clique": "cliques of up to {} genes", "largest_cliques": "{} of that size", "key_genes": "{}"}
PHRASES |= {"benchmark_20": "{} from the top 20", "benchmark_50": "{} from the top 50"}
IMMUNE = "immun|T cell|B cell|lymphocyte|leukocyte|myeloid|macrophage|neutrophil|antigen|phagocyt"


def clique_modules(
    report: Report, filtered: Cohorts, found: Searches, steady: ByName, scans: ByName, influence: ByName, choices: Any
) -> None:
    """Notebook 30. All is by cohort; `influence` is that of each tumour, and `scans` are of the thresholds."""
    sets: dict[str, set[str]] = {}
    sizes, threshold = {}, report.parameters["threshold"]
    for name, result in found.items():
        (genes, tumours), flagged = filtered[name].expression.shape, int(result.flags["artefact"].sum())
        sizes[name] = {"samples": tumours, "measured": genes} | cliques.describe(result.network, result.modules)
        report.metrics(name * (len(found) > 1), **sizes[name], flagged=flagged, **steady.get(name, {}))
        io.write_network(result.network, report.path(f"network_{name}.graphml"))
        for label, modules in [(name, result.modules), (f"{name} unflagged", result.unflagged)][: 1 + bool(flagged)]:
            sets |= {f"{label} {kind}": members for kind, members in modules.gene_sets().items() if members}
        text = f"In the {tumours:,} tumours of {name}, {_modules_in_words(result, threshold)}"
        if result.unflagged.cliques and report.can(f"Stability in {name}", name in steady, "over 5,000 cliques"):
            count, stable = len(result.unflagged.gene_sets()["key genes"]), steady[name]["stable_genes"]
            text += f" Of the {count} genes of all its modules, {stable} return in at least half of the resamples."
        report.finding(text)
        kept = filtered[name].expression.columns
        if name in influence and (changed := influence[name]["changed"].filter(kept)).max() > 0.15:
            report.caution(f"In {name}, the one sample {changed.idxmax()} changes {changed.max():.0%} of the edges.")
    report.can("Maximal modules", sets, f"threshold {threshold} leaves no clique of three or more genes")
    io.write_gene_sets(sets, report.path("modules.gmt"))
    report.table("networks", pd.DataFrame.from_dict(sizes, "index").rename_axis("cohort"), 0, "The networks' sizes")
    _save(report, "modules", {name: found[name].modules.table() for name in found}, "The best pairs and chains")
    by_size = pd.DataFrame({name: result.modules.sizes() for name, result in found.items()}).fillna(0).astype(int)
    report.table("clique_sizes", by_size, 0, "The number of cliques of each size")
    _save(report, "thresholds", scans, "The search at nearby thresholds")
    _save(report, "leave_one_out", influence, "The edges that are lost and gained without each tumour")
    _describe_search(report, filtered, found, resampled=bool(steady))
    if report.checking:
        t_cell = {"CD2", "CD3D", "CD3E", "CD247", "LCK"}.intersection(result.modules.maximal)
        report.check("T-cell genes (CD2, CD3D, CD3E, CD247, LCK) in the breast module", len(t_cell), at_least=4)
        report.check("T-cell modules that are flagged as artefacts", flagged, equals=0)
    if report.judging and {*CANCERS, "BRCA-GDC"} <= found.keys() and all(found[name].modules.pairs for name in found):
        _module_claims(report, filtered, found, sizes, steady)
        if genes := choices["maximal"].to_dict().get(("GBM", "every tumour")):
            report.claims(maximal_with_outlier=_overlap({"GBM": set(genes.split())}, "maximal", ["GBM"]))


def _modules_in_words(result: cliques.Search, threshold: float) -> str:
    if not result.unflagged.cliques:
        return f"no three genes all correlate at {threshold:g} or more{', artefacts aside' * (len(result.flags) > 0)}."
    ranked = result.network.degree()[result.unflagged.maximal].sort_values(ascending=False, kind="stable")
    loci = result.flags.loc[~result.flags["artefact"], "locus"]
    places = "".join(f" A module lies at {locus}, as an amplicon does." for locus in loci[loci != ""].unique())
    genes = f"{len(ranked)} genes ({a_few(ranked.index, 6)})"
    return f"the largest cliques of genes that correlate at {threshold:g} or more hold {genes}.{places}"


def _describe_search(report: Report, filtered: Cohorts, found: Searches, resampled: bool) -> None:
    given, aside = report.parameters, sum(int(result.flags["artefact"].sum()) for result in found.values())
    kept = "; ".join("{}: {:,} genes in {:,} tumours".format(name, *filtered[name].expression.shape) for name in found)
    report.methods(
        f"Genes that were zero in at most {given['max_zeros']:.0%} of the tumours ({kept}) were joined where their "
        f"{given['method'].title()} correlation was at least {given['threshold']:g}. Maximal cliques (Bron and "
        "Kerbosch 1973) were sought, and combined into modules by exact search (Tanvir et al. 2019). Screening for "
        f"technical artefacts flagged {counted(aside, 'module')}."
        + f" The search was repeated in {given['resamples']} bootstrap samples of the tumours."
        * resampled
    )


def _save(report: Report, name: str, by_cohort: ByName, title: str) -> None:
    if by_cohort:
        report.table(name, pd.concat(by_cohort, names=["cohort"]), 0, title)


def _gap(rows: ByName, names: Iterable[str], *counts: str) -> Measured:
    """The largest relative gap between our counts and the paper's."""
    gaps = [abs(rows[name][count] / datasets.published_cliques(name)[count] - 1) for name in names for count in counts]
    ours = {name: [PHRASES.get(each, "{:,} " + each).format(rows[name][each]) for each in counts] for name in names}
    return Measured(max(gaps), "; ".join(f"{name}: {', '.join(parts)}" for name, parts in ours.items()))


def _overlap(lists: ByName, kind: str, names: Iterable[str], control: str = "") -> Measured:
    """The lowest Jaccard index between our lists, by cohort, and the paper's."""
    pairs = {name: (lists[name], datasets.published_modules(name)[kind]) for name in names}
    phrases = (f"{name}: {len(a)} genes, with {len(a & b)} of its {len(b)}" for name, (a, b) in pairs.items())
    return Measured(min(cliques.jaccard(*pair) for pair in pairs.values()), "; ".join(phrases), control)


def _module_claims(report: Report, filtered: Cohorts, found: Searches, sizes: ByName, steady: ByName) -> None:
    lists = pd.DataFrame({name: result.modules.gene_sets() for name, result in found.items()}).T
    maximal, pair, chains = lists["maximal"], lists["pair"], lists["chains"]
    printed, weaker = [datasets.published_cliques(name) for name in WHOLE], [sizes[n]["chain_weaker"] for n in WHOLE]
    needed = [max(min(row["edges_AB"], row["edges_BC"]) for row in paper["table_4"]) for paper in printed]
    plain = [_one_signal(report, filtered[name].expression, found[name]) for name in WHOLE]
    again = " and ".join(f"{steady[name]['maximal_stability']:.0%}" for name in WHOLE if name in steady)
    by_size = [found[name].modules.sizes() for name in WHOLE]
    shared, theirs = set.intersection(*maximal[WHOLE]), set(printed[0]["maximal"]) & set(printed[1]["maximal"])
    breast, colon, brain = chains[["BRCA-GDC", *WHOLE]]
    common = np.array([len(breast & colon & brain), len(colon & brain), len(breast & colon), len(breast & brain)])
    p = np.array([_stage_p(filtered[name], found[name].modules) for name in ("BRCA", "COADREAD")])
    links = "chains whose weaker links have {} and {} edges".format(*weaker)
    control = "genes simulated from one shared signal alone give {} and {}".format(*plain)
    report.claims(
        chains_exist=Measured(np.greater_equal(weaker, needed).sum(), links, control),
        maximal_modules=_overlap(maximal, "maximal", WHOLE, f"a resampled cohort's module overlaps ours by {again}"),
        stages=Measured((p < 0.05).sum(), "p = {:.2g} in breast and {:.2g} in colorectal cancer".format(*p)),
        measured=_gap(sizes, WHOLE, "measured"),
        networks=_gap(sizes, WHOLE, "genes", "edges", "max_degree", "cliques"),
        largest=_gap(sizes, WHOLE, "largest_clique", "largest_cliques"),
        small_cliques=min(each.loc[: (3 + each.index.max()) // 2].sum() / each.sum() for each in by_size),
        shared_maximal=Measured(cliques.jaccard(shared, theirs), ", ".join(sorted(shared)) or "no gene"),
        pair_edges=_gap(sizes, WHOLE, "pair_edges"),
        pair=_overlap(pair, "pair", WHOLE),
        shared_pair=len(set.intersection(*pair[WHOLE])),
        chains=_overlap(chains, "chains", CANCERS),
        shared_chains=Measured(abs(common - [4, 14, 7, 4]).max(), "{}, {}, {} and {} genes".format(*common)),
        breast_network=_gap(sizes, ["BRCA-GDC"], "measured", "genes", "edges", "max_degree", "cliques"),
        breast_cliques=_gap(sizes, ["BRCA"], "largest_clique", "largest_cliques", "pair_edges"),
        breast_maximal=_overlap(maximal, "maximal", ["BRCA", "BRCA-GDC"]),
        breast_pair=_overlap(pair, "pair", ["BRCA"]),
        breast_chain=sizes["BRCA"]["chain_weaker"],
        breast_apart=len(set().union(*(kind["BRCA-GDC"] & kind[name] for kind in (maximal, pair) for name in WHOLE))),
    )


def _one_signal(report: Report, expression: pd.DataFrame, result: cliques.Search) -> int:
    """The best chain's weaker link, if each gene followed the maximal module as it does, and nothing else."""
    rng = np.random.default_rng(report.parameters["seed"])
    level = cliques.mean_score(expression, result.modules.maximal)
    r = expression.loc[result.network.genes].corrwith(level, axis=1).to_numpy()[:, None]
    values = r * level.to_numpy() + np.sqrt(1 - r**2) * rng.normal(size=(len(r), len(level)))
    network = cliques.coexpression_network(pd.DataFrame(values), report.parameters["threshold"])
    return int(cliques.describe(network, cliques.find_modules(network))["chain_weaker"])


def _stage_p(cohort: Cohort, modules: cliques.Modules) -> float:
    """If two cliques are successive stages, one should gain on the other from early tumours to late ones."""
    one, other = (cliques.mean_score(cohort.expression, clique) for clique in modules.pairs[0].cliques)
    return scipy.stats.spearmanr(one - other, cohort.samples["stage"][one.index].astype(float), nan_policy="omit")[1]


def clique_validation(
    report: Report,
    filtered: Cohorts,
    found: Searches,
    key: Mapping[str, list[str]],
    scores: ByName,
    hubs: ByName,
    once: Mapping[str, cliques.SplitTest],
    terms: ByName,
    returns: ByName,
    runs: ByName,
    controls: Mapping[str, cliques.Controls],
    beyond: ByName,
) -> None:
    """Notebook 31. All is by cohort, but `terms`, which is by collection first."""
    threshold = report.parameters["threshold"]
    _describe_search(report, filtered, found, resampled=bool(returns))
    for name, result in found.items():
        label, genes = name * (len(found) > 1), key.get(name, [])
        report.metrics(label, edges=result.network.n_edges, key_genes=len(genes))
        if not report.can(f"Validation of {name}", genes, f"threshold {threshold} leaves no clique to test"):
            report.finding(f"In {name}, {_modules_in_words(result, threshold)} It has no key genes to test.")
            continue
        text = f"{name} has {len(genes)} key genes ({a_few(result.network.degree()[genes].nlargest(6).index, 5)})."
        if report.can(f"Bootstrap of {name}", name in returns, "over 5,000 cliques"):
            report.metrics(label, median_return=returns[name]["key genes"].reindex(genes, fill_value=0).median())
            if refused := returns[name].attrs["refused"]:
                report.caution(f"In {name}, {refused} resamples were too dense to search, and return no gene.")
        if name in beyond:
            text += f" Their mean correlates at {beyond[name]['correlation']:.2f} with markers of immune cells."
        if report.can(f"Survival in {name}", name in runs, "needs `clinical` with at least 10 events"):
            run, (shuffled, random) = runs[name]["key genes"], controls[name].p
            report.metrics(label, significant=(run["p"] < 0.05).mean(), median_p=run["p"].median())
            report.metrics(label, p_shuffled=shuffled, p_random=random)
            text += (
                f" Held-out patients whom they call high risk typically have {run['hazard_ratio'].median():.2f} times "
                f"the hazard ({filtered[name].endpoint}). That is {'not ' * (shuffled > 0.05)}beyond chance (p = "
                f"{shuffled:.2g}), and {'no ' * (random > 0.05)}better than random genes (p = {random:.2g})."
            )
        report.finding(text)
    report.can("Immune score", beyond, "needs key genes, and three or more of `immune_markers` in the matrix")
    io.write_gene_sets(key, report.path("key_genes.gmt"))
    report.table("hub_benchmark", pd.DataFrame.from_dict(hubs, "index").rename_axis("cohort"), 0, "Key genes as hubs")
    _save(report, "hub_scores", scores, "cytoHubba's twelve scores")
    _save(report, "bootstrap", returns, "The share of resamples with each gene")
    _save(report, "coefficients", {name: once[name].coefficients for name in once}, "The first split's Cox model")
    _save(report, "splits", {name: pd.concat(runs[name], names=["test"]) for name in runs}, "The test on each split")
    _save(report, "control_draws", {name: each.null for name, each in controls.items()}, "The mean z of each draw")
    if key:
        report.methods("The modules' genes, the key genes, were compared with twelve hub scores (Chin et al. 2014).")
    if report.can("Enrichment", terms, "needs key genes, and `gene_sets` that name the genes as the matrix does"):
        every = pd.concat({kind: pd.concat(terms[kind]) for kind in terms}, names=["collection", "cohort", "set"])
        report.table("enrichment", every.query("overlap > 0"), 0, "Every set that holds a key gene")
        report.methods(
            "Their enrichment in gene sets was tested among the measured genes by the hypergeometric test, with the "
            "false discovery rate controlled within each collection (Benjamini and Hochberg 1995)."
        )
    if runs:
        rows = {name: {"mean z": each.observed, **each.p.add_prefix("p against ")} for name, each in controls.items()}
        report.table("controls", pd.DataFrame(rows).T.rename_axis("cohort"), 0, "The key genes beside two controls")
        report.methods(
            "In each of {splits} random splits, the signs of a ridge Cox model (Cox 1972; penalty {penalty:g}) on one "
            "half of the patients gave a risk score, whose median split of the other half was given a log-rank test. "
            "The mean statistic of 20 splits was compared with that of {draws} permutations of the outcome and of "
            "{draws} random gene sets (Venet et al. 2011).".format(**report.parameters)
        )
    if report.checking:
        table, shuffled = terms["GO process"][name], runs[name]["shuffled survival"]
        report.check("Share significant on shuffled survival", (shuffled["p"] < 0.05).mean(), at_most=0.1)
        report.check("Correlation of the key genes with the immune score", beyond[name]["correlation"], at_least=0.8)
        report.check("q of the best T-cell process", table["q"][table.index.str.contains("T cell")].min(), below=0.001)
    if report.judging and set(CANCERS) <= runs.keys():
        _survival_claims(report, runs, controls)
        _hub_and_term_claims(report, hubs, {kind: {name: terms[kind][name] for name in CANCERS} for kind in terms})


def _survival_claims(report: Report, runs: ByName, controls: ByName) -> None:
    for name in CANCERS:
        ratios = pd.DataFrame({test: run["hazard_ratio"] for test, run in runs[name].items()})
        place, middle = 100 * (ratios < datasets.published_cliques(name)["hazard_ratio"]).mean(), ratios.median()
        plain, ridge, random = "the paper's genes, almost no penalty", "the paper's genes", controls[name].p.iloc[1]
        result = f"its ratio is at percentile {place[plain]:g} of our splits, whose median is {middle[plain]:.2f}"
        control = (
            f"percentile {place[ridge]:g} and median {middle[ridge]:.2f} with a ridge penalty; percentile "
            f"{place['shuffled survival']:g} with survival shuffled; our genes against random ones, p = {random:.2f}"
        )
        report.claims(name, hazard_ratio=Measured(place[plain], result, control))
    p = [runs[name][test]["p"].median() for test in (ridge, "key genes") for name in CANCERS]
    result = "median p of {:.2f}, {:.2f} and {:.2f} with its genes; {:.2f}, {:.2f} and {:.2f} with ours".format(*p)
    report.claims(median_p=Measured(max(p), result))


def _hub_and_term_claims(report: Report, hubs: ByName, terms: ByName) -> None:
    ours = pd.DataFrame(hubs)[CANCERS].T
    total, shares = ours.sum().astype(int), ours["key_in_20"] / ours["key_genes"]
    printed = [paper["key_in_20"] / paper["key_genes"] for paper in map(datasets.published_cliques, CANCERS)]
    some = total.astype(str) + f" of {total['key_genes']} genes"
    baseline = f"{some['by_degree_in_50']} that are picked by degree alone are hubs"
    processes = [table.head(10).query("q <= 0.05").index for table in terms["GO process"].values()]
    immune = [int(names.str.contains(IMMUNE).sum()) for names in processes]
    report.claims(
        hubs=Measured(total["key_in_50"] / total["key_genes"], f"{some['key_in_50']} are hubs", baseline),
        drivers=Measured((ours["drivers_p"] < 0.05).sum(), f"{some['drivers']} are known drivers"),
        key_genes=_gap(hubs, CANCERS, "key_genes"),
        benchmarks=_gap(hubs, CANCERS, "benchmark_20", "benchmark_50"),
        share_20=Measured(abs(shares - printed).max(), "{:.0%}, {:.0%} and {:.0%}".format(*shares)),
        immune_processes=Measured(min(immune), "{}, {} and {} of the ten leading processes are immune".format(*immune)),
        shared_processes=(cliques.shared_terms(terms["GO process"])["cohorts"] == 3).sum(),
    )
    led = pd.concat([cliques.shared_terms(tables)["cohorts"] for tables in terms.values()]).groupby(level=0).max()
    for claim, named in datasets.published_cliques("terms").items():
        missed = [f"{term} ({led.get(term, 0)} of {n})" for term, n in named.items() if led.get(term, 0) < n]
        result = f"{len(named) - len(missed)} of {len(named)}; leading in fewer cancers: {', '.join(missed) or 'none'}"
        report.claims("", **{claim: Measured(len(named) - len(missed), result)})
