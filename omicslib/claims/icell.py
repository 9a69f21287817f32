"""The findings, Methods, metrics and claims of the iCell notebooks, 10 to 16: a function for each."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from omicslib import datasets, fusion, graphlets, stats
from omicslib.datasets import Groups, Tissue
from omicslib.errors import a_few, counted
from omicslib.fusion import FunctionalMap, Fusion, GroupComparison
from omicslib.report import Measured, Report
from omicslib.report.claims import Criterion, declared

Table: TypeAlias = pd.DataFrame
Tables: TypeAlias = dict[str, Table]

# What the paper's text says of single genes.
_IN_ALL_FOUR = ["ECT2L", "HLA-DQA2"]
_NAMED = {"breast": "CD300LD", "prostate": "NPIPA8", "lung": "H6PD", "colorectal": "PNMA6A"}
_ITS_CANCERS = ["lung", "liver", "pancreatic", "head and neck", "stomach", "renal", "cervical", "ovarian"]
NUDT8_AS_PRINTED = pd.Series([0.0412, 0.0269, 0.0311, 0.00236, 0.047, 0.00037, 0.00726, 0.0269], _ITS_CANCERS)
_OF_CANCER = "cancer|carcinoma|cell cycle|mitotic|DNA replication|repair|apoptosis|p53"
_FOLD = "{fold:.2f}-fold enriched (p = {p:.2g})".format
_MATCHED = "{fold_matched:.2f}-fold against degree-matched genes (p = {p_matched:.2g})".format
_FDR = "The false discovery rate was held to 5% (Benjamini and Hochberg 1995)."


def fused_clusters(
    report: Report, tissue: Tissue, fits: dict[str, Fusion], fused: Fusion, hits: Table | None, tables: Tables
) -> None:
    """Notebook 10. `fits` are the first cancer's by start, and `fused` is the one that the findings speak of."""
    own, published, sizes = tissue.origin == "own", fits["program"].clusters, fused.clusters.value_counts()
    table = pd.DataFrame({"cluster": fused.clusters, "unit cluster": fusion.unit_clusters(fused)}, published.index)
    table = table.assign(**{"published rule": published[fused.G.index]}) if own else table
    report.table("clusters", table.astype("Int64"), 0, f"Each gene's cluster in {tissue}")
    left, error = published.index.difference(fused.G.index), fused.error.iloc[-1]
    edgeless = f" For want of any edge, it leaves out {counted(len(left), 'gene')} ({a_few(left)})." * bool(len(left))
    report.finding(
        f"The iCell of {tissue} sorts {len(fused.G):,} genes into {counted(len(sizes), 'cluster')}, of which the "
        f"largest holds {sizes.max() / sizes.sum():.0%}. They explain {1 - error:.0%} of the networks.{edgeless}"
    )
    report.methods(f"{_fused(report, tissue)} Each gene was assigned to its largest factor.")
    report.metrics(genes=len(fused.G), edges=fused.network(report.parameters["top"]).n_edges, error=error)
    if hits is not None:
        report.table("enriched_sets", hits.set_index("cluster"), 0, f"Every enriched gene set in {tissue}")
        best, leaders = hits.groupby("cluster", sort=False)["set"].first(), fused.G.max(axis=1).groupby(fused.clusters)
        named = [f"{name} (led by {a_few(leaders.nlargest(3)[i].index)})" for i, name in best.head(3).items()]
        clearest = f" The clearest: {'; '.join(named)}." * bool(named)
        report.finding(f"A known gene set is enriched in {len(best)} of these clusters, at q ≤ 0.05.{clearest}")
        report.methods(f"Each cluster was tested for each gene set by the hypergeometric test. {_FDR}")
        _enrichment(report, tables["percent"], tissue)
    if report.judging:
        _fit_claims(report, tissue, fits, tables)
    if report.checking and tissue.truth is not None:
        planted = tissue.truth["module"][tissue.expressed()]
        choices = [tissue.cancer, *({name: layer} for name, layer in tissue.cancer.items())]
        rand, *alone = (_rand(fusion.fuse(choice, planted.nunique(), 200).clusters, planted) for choice in choices)
        report.check("With k right, the clusters match the planted modules (adjusted Rand index)", rand, at_least=0.7)
        report.check("They match better than any one layer's, by", rand - max(alone), at_least=0.1)


def _enrichment(report: Report, percent: Table, tissue: Tissue) -> None:
    report.table("enrichment", percent.round(2), 0, "Annotated genes enriched (%), for each choice of layers")
    main, published, unit = percent.index[0][1], "largest entry", "unit columns"
    mean, by_state = percent.groupby(["rule", "collection"]).mean(), percent.xs(main, level="collection")
    level, singles = mean["iCell"][:, main], [name for name in percent if name in tissue.cancer]
    report.metrics(enriched_percent=level[unit if tissue.origin == "own" else published])
    ahead, states = (by_state["iCell"] > by_state[singles].max(axis=1)).groupby("rule").sum(), len(by_state) // 2
    if singles:
        report.finding(
            f"The iCell's clusters hold more enriched genes than any one network's in {ahead[unit]} of {states} tissue "
            f"states once the factors' arbitrary scale is removed, and in {ahead[published]} by the paper's rule."
        )
    if report.judging:
        lead = mean["iCell"] - mean[singles].max(axis=1)
        over_all = (mean["iCell"] - mean.drop(columns="iCell").max(axis=1))[published]
        both = "{kegg:+z.1f} percentage points from the best layer in KEGG, and {go:+z.1f} in GO".format
        pairs = "{reactome:+z.1f} points from the best other in Reactome, and {go:+z.1f} in GO".format(**over_all)
        scaled = f"with unit columns, {ahead[unit]} of {states}: {lead[unit, main]:+.1f} points from the best layer"
        worse = lead[published][["kegg", "go"]].min()
        report.claims(
            reactome_tissues=Measured(ahead[published], f"{ahead[published]} of {states} tissues", scaled),
            kegg_and_go=Measured(worse, both(**lead[published]), f"with unit columns, {both(**lead[unit])}"),
            reactome_percent=Measured(level[published], control=f"{level[unit]:.1f}% with unit columns"),
            lead_over_all=Measured(over_all[["reactome", "go"]].min(), pairs),
        )


def _fit_claims(report: Report, tissue: Tissue, fits: dict[str, Fusion], tables: Tables) -> None:
    overlap, curves, errors = tables["overlap"], tables["curves"], tables["errors"]
    edges, printed = overlap["only"], curves["as printed"].dropna()  # an edge is in `only` of just one combination
    settled = (curves <= curves.iloc[-1][["paper", "random"]].max() + 0.005).idxmax()
    # The start ignores `seed`. Another order of the genes changes the eigensolver's first vector, and every sum.
    order = np.random.default_rng(0).permutation(tissue.expressed())
    turned = {name: layer.reindex(order) for name, layer in tissue.cancer.items()}
    again = tissue.fuse(turned, report.parameters["k"], report.parameters["iterations"], start="paper")
    rows = tables["compared"].groupby("method").first()  # on all genes, for a method that can take them
    three = rows["reactome"].filter(["SNF", "GraphFuse", "SC-ML"])
    count, median, alone = rows.loc["MCL", ["clusters", "median size", "alone"]]
    shape = f"{count:,.0f} clusters of median size {median:.0f}, with {alone / len(order):.0%} of genes alone"
    report.claims(
        overlap=100 * (edges[overlap["layers"] > 1].groupby("tissue").sum() / edges.groupby("tissue").sum()).max(),
        printed_rule=printed.iloc[-1] - printed.iloc[0],
        levels_off=(errors.iloc[-(len(errors) // 10) - 1] - errors.iloc[-1]).abs().max(),
        faster_start=settled["paper"] / settled["random"],
        deterministic=_rand(fits["paper"].clusters, again.clusters),
        no_clusters=Measured((three > 5).sum(), f"clusters, with these shares of genes enriched: {_each(three / 100)}"),
        ng_wssnmtf=rows["reactome"]["NG-WSSNMTF"],
        mcl=Measured(bool(count >= 500 and median <= 5 and alone >= 0.05 * len(order)), shape),
    )


def choice_of_k(report: Report, tissue: Tissue, scores: Table, core: pd.Index, starts: int, iterations: int) -> None:
    """Notebook 11. `scores` is by k, and `core` is the largest group of genes that no start parts at the best k."""
    best, tried = scores[["eta", "nu", "rand"]].idxmax(), a_few(scores.index, 99)
    report.table("stability", scores.round(4), 0, "Every score, by the number of clusters")
    at_best = scores.loc[best["rand"]]
    close = scores.index[scores["rand"] >= at_best["rand"] - at_best.get("rand se", 0)].drop(best["rand"])
    spread = f"; k = {a_few(close, 9)} is within one standard error of that" * bool(len(close))
    report.finding(
        f"Of k = {tried}, the genes of {tissue} fall most reproducibly into {best['rand']} clusters. Two random starts "
        f"then agree with an adjusted Rand index of {at_best['rand']:.2f}, where 1 is identical{spread}. The largest "
        f"group that every start keeps together has {counted(len(core), 'gene')}, such as {a_few(core[:5], 5)}."
    )
    report.methods(
        f"The networks of {tissue} ({', '.join(tissue.cancer)}) were factorised for {iterations:,} rounds from each of "
        f"{starts} random starts, with k = {tried} clusters (Malod-Dognin et al. 2019). Stability was measured by the "
        "dispersion of the consensus matrix (Brunet et al. 2004), and by the mean adjusted Rand index between starts."
    )
    report.metrics(**best.add_prefix("best_"), rand=at_best["rand"])
    paper = f"η is highest at k = {best['eta']}, and ν at k = {best['nu']}"
    floor = f"shuffled genes reach an η of {scores['eta shuffled'][best['eta']]:.2f}, against {scores['eta'].max():.2f}"
    control = f"the adjusted Rand index is highest at k = {best['rand']}; {floor}"
    report.claims(best_k=Measured((best[["eta", "nu"]] == 50).sum(), paper, control), similar=scores["rand"].get(50))
    report.check("The starts agree far more than chance (least Rand index)", scores["rand"].min(), at_least=0.2)
    report.check("Shuffled genes have a Rand index near zero", scores["rand shuffled"].abs().max(), below=0.01)


def topology(report: Report, tissue: Tissue, every_fit: Table, nearest: Table, apart: Table, alone: str) -> None:
    """Notebook 12. `apart` is the first tissue's, and `alone` names its iCell of one layer."""
    first, away, unfused = tissue.name, nearest.iloc[:, 1:].min(axis=1), apart["iCell, cancer"][alone]
    fits, own = every_fit.loc[first], every_fit.loc[first].xs("iCell, cancer")
    report.table("model_fits", fits, 0, "The distance from each network to each model, and two tests of fit")
    report.table("model_fits_by_tissue", every_fit.drop(columns=["p", "false_rejections"]), 0, "The same by tissue")
    report.table("distances", apart.rename_axis("network"), 0, "GCD-11 between the networks")
    report.can("Cancer against control", tissue.control, "needs `control_genes` or `normals`")
    report.metrics("distance", **own["distance"])
    report.finding(
        f"The iCell of {tissue} is wired unlike {(own['p'] <= 0.05).sum()} of the 7 random models; "
        f"{own['distance'].idxmin()} comes closest. Its graphlet distance is {away[first]:.1f} from the nearest "
        f"measured network, and {unfused:.1f} from the {alone}, in which nothing is integrated."
    )
    others = f", and {report.parameters['few_replicates']} in {a_few(nearest.index[1:], 9)}" * (len(nearest) > 1)
    report.methods(
        f"{_fused(report, tissue)} "
        "Networks were compared by the graphlet correlation distance over 11 orbits (Yaveroğlu et al. 2014), with each "
        f"other and with random networks from seven models: {report.parameters['replicates']} of each in {tissue}"
        f"{others}. In {tissue}, a model's fit was tested by the rank of the real network's mean distance."
    )
    if max(len(tissue.expressed(state)) for state in tissue.states) > (core := report.parameters["core_genes"]):
        report.methods(f"Before the fusion, the networks were cut to their {core:,} best-connected genes.")
        report.caution(f"Only the {core:,} best-connected genes were used: raise `core_genes` for all.")
    report.check("Planted modules are not ER wiring (p)", fits["p"]["union, cancer", "ER"], at_most=0.05)
    if report.judging:
        icells, ratios = every_fit.query("network.str.startswith('iCell')"), away / nearest["control's iCell"]
        fitting, rate = (icells["p_mann_whitney"] > 0.05).sum(), fits["false_rejections"].mean()
        passed, passed_icells = ((table["p"] > 0.05).sum() for table in (fits, icells.loc[first]))
        exact = f"its test rejects {rate:.0%} of true models; by an exact one, {passed_icells} fit in {first}"
        times = f"{ratios.min():.0f} to {ratios.max():.0f} times as far from them as from its control's iCell"
        one_layer = f"the {alone} is {unfused:.1f} from the real one, and the nearest layer {away[first]:.1f}"
        farthest = every_fit["distance"].groupby(["network", "model"]).mean().unstack().idxmax(axis=1)
        wrong = farthest[(farthest == "ER") == farthest.index.str.startswith("GI")]
        report.claims(
            models_fitting_icells=Measured(fitting, f"{fitting} models fit any of {len(icells) // 7} iCells", exact),
            apart_from_layers=Measured(ratios.min(), times, one_layer),
            models_fitting=Measured((fits["p_mann_whitney"] > 0.05).sum(), control=f"{passed} by an exact test"),
            overlapping=Measured((fits["gap"] <= 0).sum(), f"{(fits['gap'] <= 0).sum()} of {len(fits)} pairs overlap"),
            er_farthest=Measured(len(wrong), f"as it says, but for: {'; '.join(wrong.index) or 'none'}"),
            false_rejections=rate,
            emerges_from_integration=unfused / away[first],
        )


def functional_map(
    report: Report, case: Tissue, places: Table, maps: dict[str, FunctionalMap], recurrence: Tables, tables: Tables
) -> None:
    """Notebook 13. `maps` has each collection's map on the first layout."""
    genes = places.round(3).assign(**{name: shown.genes for name, shown in maps.items()})
    report.table("genes", genes, 0, "Each gene's place on the first layout, and its domain (0 for none)")
    report.methods(f"{_fused(report, case)} Spring embedding gave {counted(report.parameters['layouts'], 'layout')}.")
    subject = f"the control for {case}" if case.control and report.parameters["state"] == "control" else case
    if not report.can("Domains and their tests", maps, "needs `gene_sets` that name the network's genes"):
        report.finding(f"The iCell of {subject} was laid out, but no gene set names its {len(genes):,} genes.")
        return
    tests, (main, first) = tables["tests"], next(iter(maps.items()))
    report.table("permutations", tests, 0, "The permutation test on each layout")
    by_name = tests.groupby("collection").agg({"domains": "mean", "shuffled mean": "mean", "p": "max"})
    for name, shown in maps.items():
        report.table(f"domains_{name}", shown.domains, 0, f"The domains, the largest first ({name})")
        report.metrics(name, domains=by_name["domains"][name], p=by_name["p"][name])
    for name, again in recurrence.items():
        report.table(f"recurrence_{name}", again, 0, f"How often each domain comes back ({name})")
    covered = tables["compared"].groupby("network")["Genes in a domain"].first()  # in the first collection
    coverage = f"domains cover {covered['iCell']:,} genes, and the plain union's {covered['union of the layers']:,}"
    report.finding(
        f"The iCell of {subject} has {counted(len(first.domains), 'functional domain')} "
        f"({a_few(first.domains['name'])}), where shuffled gene names give {by_name['shuffled mean'][main]:.1f} (p at "
        f"most {by_name['p'][main]:.2g}). Its {coverage}."
    )
    report.methods(
        "Functional domains were found by SAFE (Baryshnikova 2016), and their number on each layout was tested against "
        f"{report.parameters['shuffles']} permutations of the genes' names."
    )
    if report.judging:
        result = f"{tests['domains'].min()} to {tests['domains'].max()} domains, each map at p ≤ {tests['p'].max():.2g}"
        report.claims(domains=Measured(tests["p"].max(), result, f"the iCell's Reactome {coverage}"))
        report.claims(yeast_processes=tables["homes"]["published layout"].count())
    if report.checking and case.truth is not None:
        modules = pd.crosstab(first.genes[first.genes > 0], case.truth["module"])
        purity = modules.max(axis=1).sum() / (first.genes > 0).sum()
        report.check("Share of coloured genes that are in their domain's main planted module", purity, at_least=0.7)
        report.check("The planted domains beat shuffled names on every layout (p)", tests["p"].max(), at_most=0.05)


def rewired_genes(
    report: Report,
    found: dict[str, Tissue],
    published: dict[str, pd.Series],
    partners: Tables,
    measured: dict[str, tuple[Groups, GroupComparison, int]],
    titled: dict[str, tuple[str, Table | None]],
) -> None:
    """Notebook 14. `titled` holds the tables to save, each with its title, or None where a step was left out."""
    (first, tissue), tables = next(iter(found.items())), {name: table for name, (_, table) in titled.items()}
    for name, (title, table) in titled.items():
        if table is not None:
            report.table(name, table, 0, title)
    report.methods(
        f"{_fused(report, tissue)} "
        f"The genes of both states ({len(published[first]):,} in {tissue}) were ranked by graphlet distance (Pržulj "
        f"2007), and by the change in their partners' places over {report.parameters['starts']} random starts. The "
        f"latter was tested against random turnover of the expressed genes (Besag and Clifford 1991). {_FDR}"
    )
    for name, (pair, result, shuffles) in measured.items():
        report.table(f"measured_rewiring_{name}", result.table, 0, f"Rewiring in {name}: {pair}")
        report.finding(f"In {name}, {pair}, {_called(result.tests, 'change their co-expression')}.")
        _rewiring_methods(report, pair, result, shuffles)
    for name, table in partners.items():
        report.finding(f"In {found[name]}, {_called(table, 'change their partners more than chance explains')}.")
        both = fusion.edge_changes(*found[name].states.values()).join(published[name].rename("graphlet_distance"))
        both = table.drop(columns=["degree", "gained", "lost"]).join(both, how="right")
        report.table(f"rewiring_{name}", both.sort_values("score", ascending=False), 0, f"Both scores in {name}")
    if published[first].any():
        report.finding(f"The paper's untested ranking is led by {a_few(published[first].index[:5], 5)} in {tissue}.")
    if tables["best_cutoffs"] is not None:
        report.methods("Survival was tested by log-rank at each gene's best cutoff, corrected by permutation.")
    called = partners[first]["q"] <= 0.05
    report.metrics(passing=called.sum())
    if (by_network := tables["drivers_by_network"]) is not None:
        for name, row in by_network.xs("iCell", level="list").iterrows():
            _drivers(report, row, f"genes most rewired in {found[str(name)]} by the paper's score", str(name))
    if report.judging:
        _driver_claims(report, tables, first)
        _shortlist_claims(report, tissue, published, tables, partners)
    if report.checking and tissue.truth is not None:
        report.check("Planted genes pass the test of partners", called[tissue.truth["rewired"]].mean(), at_least=0.8)
        report.check("Other genes seldom do", called[tissue.truth["steady"]].mean(), at_most=0.03)


def _driver_claims(report: Report, tables: dict[str, Any], first: str) -> None:
    by_set, by_network, pathways = tables["gene_set_drivers"], tables["drivers_by_network"], tables["pathways"]
    icell, alone = by_network.xs("iCell", level="list"), by_network.filter(like=" alone", axis=0)
    mock = _count(tables["drivers_without_cancer"].filter(like="Graphlets: mock", axis=0)["p"], f"mock {first} cancers")
    control = f"{_count(icell['p_matched'])} against degree-matched genes; {mock} pass too"
    which = a_few(alone[alone["p"] <= 0.05].index.unique("list"))
    matched = f"{_count(alone['p_matched'], 'networks')} against degree-matched genes"
    up, down = ((by_set[p] <= 0.05).groupby("list").all() for p in ("p", "p_depleted"))
    switched, everywhere = by_set.filter(like="cancer-", axis=0)["fold"] < 1, list(up.index[up])
    holds = everywhere == ["always expressed"] and down["always silenced"] and switched.mean() > 0.5
    sets = f"enriched in all: {a_few(everywhere)}; depleted in all: {a_few(down.index[down])}"
    of_cancer = pathways[pathways.index.get_level_values("set").str.contains(_OF_CANCER, case=False)]
    report.claims(
        drivers_in_all=_tally(icell["p"], control, f" (p: {_each(icell['p'], '.2g')})"),
        layers_enriched=Measured((alone["p"] <= 0.05).sum(), f"{_count(alone['p'], 'networks')}: {which}", matched),
        beyond_degree=_tally(icell["p_matched"]),
        gene_sets=Measured(bool(holds), f"{sets}; {switched.sum()} of {len(switched)} switched sets lean low"),
        pathways=_tally(of_cancer["q"].groupby("tissue").min()),
        estrogen=pathways["p"].get(("breast", "kegg", "Estrogen signaling pathway")),
    )


def _shortlist_claims(
    report: Report, tissue: Tissue, published: dict[str, pd.Series], tables: dict[str, Any], partners: Tables
) -> None:
    scores, given, atlas = pd.DataFrame(published), report.parameters, datasets.atlas_survival()
    ranks = scores.rank(ascending=False, method="min").reindex([*_IN_ALL_FOUR, *_NAMED.values()])
    report.table("named_genes", ranks.astype("Int64"), 0, "The ranks of the genes that the paper's text names")
    ours = {name: score.index[: given["shortlist"]] for name, score in published.items()}
    unique, annotated = pd.Index(np.concatenate(list(ours.values()))).unique(), datasets.gene_sets("go").values()
    degree = pd.DataFrame({name: table["degree"] for name, table in partners.items()}, scores.index).mean(axis=1)
    prognostic, rng = {name: set(atlas.index[atlas[name] <= 0.05]) for name in ours}, np.random.default_rng(0)

    def percent(lists: dict[str, Any]) -> float:
        passing = set().union(*(prognostic[name].intersection(genes) for name, genes in lists.items()))
        return 100 * len(passing) / len(set().union(*lists.values()))

    draws = [{name: rng.choice(published[name].index, len(ours[name]), False) for name in ours} for _ in range(1000)]
    chance = np.mean([Criterion.of(declared(report.name)["survival"]).met(percent(lists)) for lists in draws])
    rates = tables["validation"].xs("graphlets", level="score").swaplevel().sort_index(level=0, sort_remaining=False)
    survival, essential, p = rates.loc["HPA's p"], rates.loc["essential"], atlas["breast"]["MRPL3"]
    splitting = f"{percent(ours):.1f}% of genes: {_each(survival['hits'], '.0f')}"
    fits = [tissue.fuse(state, given["k"], given["iterations"], start="paper") for state in tissue.states.values()]
    again = fusion.graphlet_rewiring([graphlets.orbit_counts(fit.network()) for fit in fits])
    report.claims(
        named=sum(genes.isin([*_IN_ALL_FOUR, _NAMED.get(name)]).sum() for name, genes in ours.items()),
        unique=len(unique),
        literature=_cited(unique, tissue, degree.fillna(0)),
        unannotated=100 * (~unique.isin(set().union(*annotated))).mean(),
        assay_control=sum(bool(datasets.essential_genes(name).get("KIF11")) for name in ours),
        survival=Measured(percent(ours), splitting, f"{chance:.0%} of random gene lists meet the criterion too"),
        biomarkers=_tally(survival["p"]),
        essential=_tally(essential["p"], f"{_count(essential['p_matched'])} against degree-matched genes"),
        MRPL3=Measured(p, f"p = {p:.4f}", f"p = {stats.corrected_for_cutoff(p):.2f} once corrected for the cutoff"),
        deterministic=fusion.agreement(published[tissue.name], again)["shared"],
    )
    if "differential" in rates.index:
        rows = rates.loc["differential"]
        share, others = 100 * rows["hits"].sum() / rows["tested"].sum(), rows["others"].mean()
        report.claims(differential=Measured(share, control=f"{others:.0%} of other genes are too"))


def pan_cancer(
    report: Report, found: dict[str, Tissue], ranked: Table, partners: pd.Series, overall: Table, rates: Table | None
) -> None:
    """Notebook 15. `ranked` has the genes of all cancers, least rewired first; `overall` and `rates` count drivers."""
    first, degree = next(iter(found.values())), ranked["degree"]
    report.table("least_rewired", ranked, 0, "The pan-cancer expressed genes, least rewired first")
    report.table("ranking", ranked.join(partners.rename("partner_score")), 0, "Both scores by gene")
    cancers = f"{len(found)} simulated cancers" if report.simulated else f"{len(found)} cancers ({a_few(found)})"
    report.finding(
        f"Of the {len(ranked):,} genes ranked in all {cancers}, {a_few(ranked.index[:5], 5)} are wired most alike. "
        f"Their median degree is {degree.head().median():.0f}, against {degree.median():.0f} for all."
    )
    report.methods(
        f"{_fused(report, first)} "
        f"The genes in the iCells of all {cancers} were ranked by their mean graphlet distance (Pržulj 2007), and by "
        f"the change in their partners' places over {report.parameters['starts']} random starts."
    )
    report.metrics(expressed=len(ranked))
    if rates is not None:
        report.table("drivers", rates, 0, "Known drivers in each long list")
        row, everywhere = rates.loc["Graphlet distance"], overall.iloc[0]
        _drivers(report, row, "least rewired genes")
        hubs = f"{_MATCHED(**row)}; degree alone gives {rates['fold']['Degree alone']:.1f}-fold"
        report.claims(
            expressed_drivers=Measured(everywhere["p"], _FOLD(**everywhere), _MATCHED(**everywhere)),
            least_drivers=Measured(row["p"], f"{row['hits']:.0f} drivers, {_FOLD(**row)}", hubs),
            beyond_degree=row["p_matched"],
        )
    if report.judging:
        report.claims(expressed=len(ranked), literature=_cited(ranked.index[:20], first, degree))
        _candidate_claims(report, degree)
    if report.checking and first.truth is not None:
        steady = first.truth["steady"][partners.nsmallest(len(ranked) // 6).index].mean()
        report.check("The partner score's long list is planted steady genes", steady, at_least=0.9)


def _candidate_claims(report: Report, degree: pd.Series) -> None:
    atlas = datasets.atlas_survival()
    p, splits = atlas.loc["NUDT8"].dropna(), (atlas[atlas.index.isin(degree.index)] <= 0.05).sum(axis=1)
    same = (p[_ITS_CANCERS] / NUDT8_AS_PRINTED - 1).abs() <= 0.01
    others = "".join(f"; {name} is {p[name]:.3g}, not {NUDT8_AS_PRINTED[name]}" for name in same.index[~same])
    corrected = f"{_count(stats.corrected_for_cutoff(p))} pass once corrected for the cutoff"
    report.claims("NUDT8", cancers=Measured(same.sum(), f"{same.sum()} of 8 as printed{others}", corrected))
    report.claims("NUDT8", unusual=(splits >= (p <= 0.05).sum()).mean())
    if "NUDT8" in degree:
        rank, edges = list(degree.index).index("NUDT8") + 1, f"it has {degree['NUDT8']:g} edges in the average cancer"
        report.claims("NUDT8", rank=Measured(rank, f"number {rank} of {len(degree):,}", edges))


def two_groups(
    report: Report, pairs: dict[str, Groups], changed: Tables, found: dict[str, GroupComparison], tables: dict[str, Any]
) -> None:
    """Notebook 16. `tables` has the gene sets by `level` and by `rewiring`, the `null`, and the `baselines`."""
    (first, study), steady = next(iter(pairs.items())), {}
    for name, pair in pairs.items():
        level, tests = changed[name].query("q <= 0.05"), found[name].tests
        sides = zip(pair.labels, (level.index[level["t"] > 0], level.index[level["t"] < 0]), strict=True)
        higher = "".join(f" Clearly higher in {label}: {a_few(side[:5], 5)}." for label, side in sides if len(side))
        folds = tests.query("q <= 0.05")["log2_fold"].abs()
        steady[name] = (folds < 1).mean()
        report.finding(f"In {name}, {pair}, {_called(changed[name], 'differ in level', 0)}.{higher}")
        remarks = f" Of those, {steady[name]:.0%} change less than twofold in level." * bool(len(folds))
        remarks += " With so many passing, choose among them by score." * (2 * len(folds) > len(tests))
        report.finding(f"In {name}, {_called(tests, 'are rewired')}.{remarks}")
        report.metrics(name if len(pairs) > 1 else "", rewired=len(folds), differential=len(level))
        if name != first:
            report.table(f"differential_{name}", changed[name], 0, f"Differential expression in {name}: {pair}")
            report.table(f"rewiring_{name}", found[name].table, 0, f"Rewiring in {name}: {pair}")
    ends = {("level", 1): f"higher in {study.labels[0]}", ("level", -1): f"higher in {study.labels[1]}"}
    for (ranking, sign), what in (ends | {("rewiring", 1): "most rewired"}).items():
        if (sets := tables[ranking]) is not None and (clear := sets["clear"] & (sign * sets["nes"] > 0)).any():
            report.finding(f"In {first}, the gene sets that are {what} are led by {'; '.join(sets.index[clear][:3])}.")
    report.methods(
        f"In {first}, the mean levels of {len(changed[first]):,} genes were compared by least squares with robust "
        "standard errors, within any patients and batches that the groups share."
    )
    _rewiring_methods(report, study, found[first], report.parameters["shuffles"])
    sets = " Gene sets were tested by preranked GSEA (Subramanian et al. 2005; Fang et al. 2023)."
    others = f" The genes of {' and '.join(list(found)[1:])} were tested in the same way."
    report.methods(_FDR + others * (len(found) > 1) + sets * bool(len(tables["level"])))
    if (null := tables["null"]) is not None:
        share, calls = (null["p"] <= 0.05).mean(), counted((null["q"] <= 0.05).sum(), "gene")
        report.metrics(null_share=share)
        report.finding(f"As a control, a random split of the larger group of {first} calls {calls} rewired.")
        report.check("A random split has 5% of genes at p ≤ 0.05", share, paper=0.05, within=0.025)
    if report.judging:
        shared = [each["shared between halves"] for each in tables["baselines"].values() if len(each) == 4]
        report.claims(layers_add=pd.Series([each.iloc[0] - each.iloc[1] for each in shared]).mean())
        report.claims(beyond_expression=100 * pd.Series(steady).min())
    if report.checking:
        known = found[first].tests.index[:20].isin(["BCL11A", "SOX10"]).sum()
        report.check("BCL11A and SOX10, regulators of basal tumours, are in the top 20", known, equals=2)
        report.check("The estrogen receptor is far lower in basal tumours (t)", changed[first]["t"]["ESR1"], below=-10)


def _fused(report: Report, tissue: Tissue) -> str:
    own = " Each factor was scaled to length one, and genes with no edge were left out." * (tissue.origin == "own")
    return (
        f"The networks ({', '.join(tissue.generic)}), among the genes that each state expresses, were fused into an "
        "iCell by non-negative matrix tri-factorisation (Malod-Dognin et al. 2019), with "
        f"{report.parameters['k']} clusters and {report.parameters['iterations']:,} rounds.{own}"
    )


def _rewiring_methods(report: Report, pair: Groups, result: GroupComparison, shuffles: int) -> None:
    layers = f" with the {' and '.join(pair.layers)} networks" * bool(pair.layers)
    report.methods(
        f"For rewiring in {pair}, {len(result.tests):,} genes were ranked within each group, and a network of each "
        f"one's best-correlated genes in all samples was fused{layers} into {len(result.names)} clusters (Malod-Dognin "
        "et al. 2019). A gene's score was the weighted squared difference, between the groups, of its "
        f"Fisher-transformed correlations with the clusters' activities. It was tested against {shuffles:,} "
        f"permutations, in which {result.design}. Each gene's scores were standardised, each permutation's general "
        "level was taken off, and all genes' values were pooled into one null distribution."
    )


def _drivers(report: Report, row: pd.Series, genes: str, of: str = "") -> None:
    hits = counted(int(row["hits"]), "known driver")
    report.finding(f"The {row['tested']:.0f} {genes} hold {hits}: {_FOLD(**row)}, and {_MATCHED(**row)}.")
    report.methods("Known drivers were counted by the hypergeometric test, and against degree-matched genes.")
    report.metrics(of, driver_fold=row["fold"], driver_fold_matched=row["fold_matched"])


def _rand(one: pd.Series, other: pd.Series) -> float:
    return fusion.stability(pd.concat([one, other[one.index]], axis=1), 2)["rand"]


def _called(tests: Table, what: str, named: int = 5) -> str:
    genes = tests.index[tests["q"] <= 0.05]
    leaders = f", led by {a_few(genes[:named], named)}" * bool(len(genes[:named]))
    return f"{len(genes):,} of {len(tests):,} genes {what} (q ≤ 0.05){leaders}"


def _each(values: pd.Series, form: str = ".0%") -> str:
    return ", ".join(f"{name} {value:{form}}" for name, value in values.items())


def _count(p: pd.Series, what: str = "cancers") -> str:
    return f"{(p <= 0.05).sum()} of {len(p)} {what.removesuffix('s') if len(p) == 1 else what}"


def _tally(p: pd.Series, control: str = "", detail: str = "") -> Measured:
    return Measured((p <= 0.05).sum(), _count(p) + detail, control)


def _cited(genes: pd.Index, tissue: Tissue, degree: pd.Series) -> Measured:
    row = stats.hit_rates({"listed": genes}, tissue.cited, degree).iloc[0]
    control = "{like_degree:.0%} of degree-matched genes are too (p = {p_matched:.2g})".format(**row)
    return Measured(row["p"], "{hits:.0f} of {tested:.0f} are in CancerMine (p = {p:.2g})".format(**row), control)
