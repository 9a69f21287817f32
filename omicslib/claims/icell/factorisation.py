"""Notebooks 10 and 11: the fit, the enrichment of its clusters, and the choice of k."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicslib import fusion
from omicslib.datasets import Tissue
from omicslib.errors import a_few, counted
from omicslib.fusion import Fusion
from omicslib.network import Network
from omicslib.report import Measured, Report

__all__ = ["choice_of_k", "fused_clusters"]


def fused_clusters(
    report: Report,
    *,
    tissue: Tissue,
    states: Mapping[str, Mapping[str, Network]],
    overlap: pd.DataFrame,
    fits: Mapping[str, Fusion],
    printed: pd.Series,
    runs: Mapping[str, Mapping[str, Fusion]],
    percent: pd.DataFrame,
    compared: pd.DataFrame,
    history: pd.DataFrame,
    fused: Fusion,
    hits: pd.DataFrame | None,
    k: int,
    iterations: int,
    top: float,
) -> None:
    """Notebook 10. `fits` are the first cancer's by start, `runs` every state's by choice of layers."""
    curves, icell = pd.DataFrame({start: fit.error for start, fit in fits.items()}), fused.network(top)
    edges = {state: {f"{name} edges": net.n_edges for name, net in nets.items()} for state, nets in states.items()}
    sizes = pd.DataFrame(edges).T
    sizes.insert(1, "genes", [len(run["iCell"].G) for run in runs.values()])
    report.table("layer_sizes", sizes.rename_axis("tissue"), 0, "Genes and edges of each tissue's layers")
    report.table("error", curves.round(5), 0, "The relative square error after each round, by start")
    report.table("starts", curves.iloc[-1].rename("last error").rename_axis("start"), 0, "The last round's error")
    report.table("wssnmtf", history, 0, "NG-WSSNMTF by derived updates: its error, and the drift of GᵀG from I")
    _save_clusters(report, tissue, fits["program"], fused, hits)
    report.metrics(genes=len(icell.genes), edges=icell.n_edges, error=fused.error.iloc[-1])
    report.explain_metrics(
        genes="Genes in the first tissue's iCell",
        edges="Edges in that iCell",
        error="Relative square error of its fit after the last round; 0 is a perfect fit",
        enriched_percent="Percent of annotated genes with a gene set enriched in their cluster, mean of the tissues",
    )
    rule = "each factor was scaled to length one, genes with no edge were left out, and " * (tissue.origin == "own")
    report.methods(
        f"For {tissue}, {counted(len(tissue.cancer), 'network')} ({', '.join(tissue.cancer)}) over "
        f"{len(fits['program'].G):,} genes were fused by non-negative matrix tri-factorisation (Malod-Dognin et al. "
        f"2019), with {k} clusters and {iterations:,} rounds from the leading eigenvectors of their sum. Then {rule}"
        f"each gene was assigned to its largest factor, and joined to the {100 * top:g}% of genes most like it."
    )
    if hits is not None:
        report.table("enrichment", percent.round(2), 0, "Annotated genes enriched (%), for each choice of layers")
        report.methods(
            "Clusters were tested for enrichment in gene sets by the hypergeometric test, at a false discovery rate of "
            "5% over all pairs of a cluster and a set (Benjamini and Hochberg 1995)."
        )
        _judge_enrichment(report, percent, [name for name in percent if name in tissue.cancer], tissue.origin == "own")
    if report.judging:
        # An edge in `only` of a combination is in exactly those layers, so these add up to the union.
        shared = overlap["only"].where(overlap["layers"] > 1, 0).groupby("tissue").sum()
        report.claims(overlap=100 * (shared / overlap["only"].groupby("tissue").sum()).max())
        errors = pd.DataFrame({state: run["iCell"].error for state, run in runs.items()})
        fall = (errors.iloc[-(iterations // 10) - 1] - errors.iloc[-1]).abs().max()
        rises = f"{(errors.diff() > 1e-5).to_numpy().sum()} rounds raise the error"
        settled = (curves <= curves.iloc[-1][["paper", "random"]].max() + 0.005).idxmax()
        # The start ignores `seed`. Another order of the genes changes the eigensolver's first vector, and every sum.
        order = np.random.default_rng(0).permutation(fused.G.index)
        again = tissue.fuse({n: net.reindex(order) for n, net in tissue.cancer.items()}, k, iterations, start="paper")
        report.claims(
            printed_rule=printed.iloc[-1] - printed.iloc[0],
            levels_off=Measured(fall, f"the last tenth of the rounds gains at most {fall:.4f}, and {rises}"),
            faster_start=settled["paper"] / settled["random"],
            deterministic=_rand(fits["paper"].clusters, again.clusters),
        )
        _judge_baselines(report, compared, history, len(fused.G))
    if report.checking:
        report.check("The error never rises (largest step)", curves.diff().max().max(), at_most=1e-5)
        _check_modules(report, tissue)


def choice_of_k(
    report: Report, *, tissue: Tissue, scores: pd.DataFrame, genes: int, core: pd.Index, starts: int, iterations: int
) -> None:
    """Notebook 11. `scores` is by k, and `core` is the largest group of genes that no start parts at the best k."""
    best = scores[["eta", "nu", "rand"]].idxmax()
    at_best, tried = scores.loc[best["rand"]], ", ".join(map(str, scores.index))
    report.table("stability", scores.round(4), 0, "Every score, by the number of clusters")
    close = scores.index[scores["rand"] >= at_best["rand"] - at_best.get("rand se", 0)].drop(best["rand"])
    spread = f"; k = {a_few(close, 9)} is within one standard error of that" * bool(len(close))
    paper = f"η is highest at k = {best['eta']}, and ν at k = {best['nu']}"
    floor = f"shuffled genes reach an η of {scores['eta shuffled'][best['eta']]:.2f}, against {scores['eta'].max():.2f}"
    report.finding(
        f"Of k = {tried}, the {genes:,} genes of {tissue} fall most reproducibly into {best['rand']} clusters. Two "
        f"random starts then agree with an adjusted Rand index of {at_best['rand']:.2f}, where 1 is identical{spread}."
    )
    report.finding(
        f"The largest group that every start keeps together has {len(core):,} genes, such as {a_few(core[:5], 5)}."
    )
    report.finding(f"Of the paper's own scores, {paper}; {floor}.")
    report.methods(
        f"The networks of {tissue} ({', '.join(tissue.cancer)}) were factorised for {iterations:,} rounds from each of "
        f"{starts} random starts, with k = {tried} clusters (Malod-Dognin et al. 2019). Stability was measured by the "
        "dispersion of the consensus matrix (Brunet et al. 2004), and by the mean adjusted Rand index between starts"
        f"{', with jackknife standard errors' * (starts > 2)}."
    )
    report.metrics(best_eta=best["eta"], best_nu=best["nu"], best_rand=best["rand"], rand=at_best["rand"])
    report.explain_metrics(
        best_eta="The k with the highest dispersion coefficient η",
        best_nu="The k with the highest dispersion coefficient ν",
        best_rand="The k with the highest adjusted Rand index between starts",
        rand="That index: 1 for identical clusters, and 0 for unrelated ones",
    )
    control = f"the adjusted Rand index is highest at k = {best['rand']}; {floor}"
    report.claims(best_k=Measured((best[["eta", "nu"]] == 50).sum(), paper, control), similar=scores["rand"].get(50))
    report.check("The starts agree far more than chance (least Rand index)", scores["rand"].min(), at_least=0.2)
    report.check("The error falls with every step in k (largest change)", scores["error"].diff().max(), below=0)
    report.check("Shuffled genes have a Rand index near zero", scores["rand shuffled"].abs().max(), below=0.01)


def _save_clusters(report: Report, tissue: Tissue, published: Fusion, fused: Fusion, hits: pd.DataFrame | None) -> None:
    """`cluster` is always the one that the findings and the pathways speak of."""
    table = pd.DataFrame({"cluster": fused.clusters, "unit cluster": fusion.unit_clusters(fused)})
    if tissue.origin == "own":
        table["published rule"] = published.clusters
    report.table("clusters", table.reindex(published.G.index).astype("Int64"), 0, f"Each gene's cluster in {tissue}")
    sizes, left = fused.clusters.value_counts(), published.G.index.difference(fused.G.index)
    report.finding(
        f"The iCell of {tissue} sorts {len(fused.G):,} genes into {counted(len(sizes), 'cluster')}, of which the "
        f"largest holds {sizes.max() / sizes.sum():.0%}. They explain {1 - fused.error.iloc[-1]:.0%} of the networks."
        + f" For want of any edge, it leaves out {counted(len(left), 'gene')} ({a_few(left)})."
        * bool(len(left))
    )
    if hits is not None:
        report.table("enriched_sets", hits.set_index("cluster"), 0, f"Every enriched gene set in {tissue}")
        best, leaders = hits.drop_duplicates("cluster"), fused.G.max(axis=1).groupby(fused.clusters).nlargest(3)
        named = [
            f"{name} (led by {a_few(leaders[own].index)})" for own, name in best[["cluster", "set"]].to_numpy()[:3]
        ]
        clearest = f" The clearest: {'; '.join(named)}." * bool(named)
        report.finding(f"A known gene set is enriched in {len(best)} of these clusters, at q ≤ 0.05.{clearest}")


def _judge_enrichment(report: Report, percent: pd.DataFrame, singles: list[str], own: bool) -> None:
    main, published, unit = percent.index[0][1], "largest entry", "unit columns"
    mean, by_state = percent.groupby(["rule", "collection"]).mean(), percent.xs(main, level="collection")
    report.metrics(enriched_percent=mean["iCell"][unit if own else published, main])
    if not singles:
        return
    ahead = (by_state["iCell"] > by_state[singles].max(axis=1)).groupby("rule").agg(lambda x: f"{x.sum()} of {len(x)}")
    report.finding(
        f"The iCell's clusters hold more enriched genes than those of any one network in {ahead[unit]} tissue states "
        f"once the arbitrary scale of the factors is removed, and in {ahead[published]} by the paper's rule."
    )
    if report.judging:
        lead = mean["iCell"] - mean[singles].max(axis=1)
        over_all = (mean["iCell"] - mean.drop(columns="iCell").max(axis=1))[published]
        both = "a lead of {kegg:z.1f} percentage points in KEGG, and {go:z.1f} in GO".format
        scaled = f"with unit columns, {ahead[unit]}: the iCell is {lead[unit, main]:+.1f} points from the best layer"
        level, unit_level = mean["iCell"][published, main], mean["iCell"][unit, main]
        pairs = "a lead of {reactome:z.1f} percentage points in Reactome, and {go:z.1f} in GO".format(**over_all)
        worse = lead[published][["kegg", "go"]].min()
        report.claims(
            reactome_tissues=Measured(int(ahead[published].split()[0]), f"{ahead[published]} tissues", scaled),
            kegg_and_go=Measured(worse, both(**lead[published]), f"with unit columns, {both(**lead[unit])}"),
            reactome_percent=Measured(level, f"{level:.1f}% of genes", f"{unit_level:.1f}% with unit columns"),
            lead_over_all=Measured(over_all[["reactome", "go"]].min(), pairs),
        )


def _judge_baselines(report: Report, compared: pd.DataFrame, history: pd.DataFrame, genes: int) -> None:
    rows = compared.groupby("method").first()  # on all genes, for a method that can take them
    three, natural = rows["reactome"].filter(["SNF", "GraphFuse", "SC-ML"]), rows["reactome"]["NG-WSSNMTF"]
    enriched = ", ".join(f"{name} {value:.0f}%" for name, value in three.items())
    drift = f"entries of GᵀG drift from I by up to {history['drift'].max():,.0f}"
    count, median, alone = rows.loc["MCL", ["clusters", "median size", "alone"]]
    shape = f"{count:,.0f} clusters of median size {median:.0f}, with {alone / genes:.0%} of genes alone"
    report.claims(
        no_clusters=Measured((three > 5).sum(), f"clusters, with these shares of genes enriched: {enriched}"),
        ng_wssnmtf=Measured(natural, f"{natural:.0f}% of genes enriched after 100 rounds; {drift}"),
        mcl=Measured(bool(count >= 500 and median <= 5 and alone >= 0.05 * genes), shape),
    )


def _rand(one: pd.Series, other: pd.Series) -> float:
    return fusion.stability(pd.concat([one, other[one.index]], axis=1), 2)["rand"]


def _check_modules(report: Report, tissue: Tissue) -> None:
    assert tissue.truth is not None
    planted = tissue.truth["module"][tissue.expressed()]
    choices = {name: {name: layer} for name, layer in tissue.cancer.items()} | {
        " + ".join(tissue.cancer): tissue.cancer
    }
    rand = pd.Series({n: _rand(fusion.fuse(c, planted.nunique(), 200).clusters, planted) for n, c in choices.items()})
    table = rand.round(2).rename("adjusted Rand index").rename_axis("layers")
    report.table("planted", table, title="Agreement with the planted modules, when k is their number")
    report.check("The fused clusters match the planted modules (adjusted Rand index)", rand.iloc[-1], at_least=0.7)
    report.check("They match better than any one layer's, by", rand.iloc[-1] - rand.iloc[:-1].max(), at_least=0.1)
