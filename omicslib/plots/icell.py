"""The figures of the iCell notebooks: the fusion, the wiring of a network, and rewired genes."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize, to_hex
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list, linkage

from omicslib.fusion.maps import FunctionalMap
from omicslib.network import Network
from omicslib.plots.common import COLOURS, DOTTED, GREY, axes, bars, draw_network, heat_map, name_points, panels

__all__ = ["consensus_matrix", "edges_by_cluster", "factor_grid", "fusion_idea", "grouped_bars"]
__all__ += ["degree_tails", "domain_map", "fit_distances", "graphlet_key", "model_fits", "network_distances"]
__all__ += ["count_histogram", "hit_rates", "knockdowns", "orbit_correlations", "score_scatter", "top_rewired"]
__all__ += ["cluster_correlations", "neighbourhood", "p_histograms", "rewiring_and_fold", "rewiring_map"]
__all__ += ["toy_states", "volcano"]

_PAPER = [*(COLOURS[i] for i in (3, 1, 0, 2, 4, 5, 7)), GREY]  # the paper's pink, red, blue and green come first
# So many colours cannot all differ for a colour-blind reader, who has the domains' numbers.
_DOMAINS = [*COLOURS[:6], "#332288", "#882255", "#999933", "#8C510A", "#AA44DD", "#114411", "#EE3377", "#55DDBB"]
_DOMAINS += ["#E6D800", "#9999FF", "#88CC22", "#FFAA99"]
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}  # a legend to the right of its panel
_DOTS: dict[str, Any] = {"linewidths": 0, "rasterized": True}
# Each graphlet's edges, among the corners of a square, and the orbit of each corner.
_GRAPHLETS = {"01": [0, 0], "01 12": [1, 2, 1], "01 12 02": [3, 3, 3], "01 12 23": [4, 5, 5, 4]}
_GRAPHLETS |= {"01 12 13": [6, 7, 6, 6], "01 12 23 03": [8, 8, 8, 8], "01 12 02 23": [10, 10, 11, 9]}
_GRAPHLETS |= {"01 12 23 03 02": [13, 12, 13, 12], "01 12 23 03 02 13": [14, 14, 14, 14]}


def fusion_idea(layers: Mapping[str, Network], g: pd.DataFrame, icell: Network) -> Figure:
    """Three layers over nine genes, the G that they share, and the iCell that is cut from it."""
    figure, (*left, middle, right) = panels(5, size=(2.05, 2.3), width_ratios=[1, 1, 1, 0.5, 1])
    across, up = [-0.7, -1.4, -0.7, -0.6, 0, 0.6, 0.7, 1.4, 0.7], [0, -0.6, -1.2, 0.6, 1.4, 0.6, 0, -0.6, -1.2]
    places = dict(zip(g.index, zip(across, up, strict=True), strict=True))
    for ax, (name, network), colour in zip([right, *left], {"iCell": icell, **layers}.items(), _PAPER, strict=False):
        draw_network(network, ax, places, lines=dict.fromkeys(map(tuple, network.edges().to_numpy()), colour))
        ax.set_title(name, color=colour, weight="bold")
        ax.margins(x=0.2)
    factor_grid(g / g.max(), "G", middle)
    for x, step in ((-0.85, "fuse"), (1.45, "cut")):
        middle.text(x, 0.5, f"{step}\n⟶", transform=middle.transAxes, ha="center", va="center", size=11)
    return figure


def factor_grid(matrix: pd.DataFrame, title: str, ax: Axes | None = None) -> Axes:
    """A small matrix as labelled squares, blue above zero and red below, scaled to its own largest entry."""
    limit = 1.2 * (matrix.abs().to_numpy().max() or 1)
    ax = heat_map(matrix, axes(ax, (3, 3)), limits=(-limit, limit), cmap="RdBu", square=True)
    ax.set_title(title)
    return ax


def edges_by_cluster(densities: Mapping[str, pd.DataFrame], sizes: pd.Series) -> Figure:
    """For each network, the share of pairs joined between each two clusters. A cluster is as wide as its size."""
    figure, grid = panels(len(densities), size=(2.7, 2.8), sharey=True)
    borders, norm = np.append(0, sizes.cumsum()), LogNorm(min(0.01, 1 / sizes.sum()), 1)
    for ax, (name, density) in zip(grid, densities.items(), strict=True):
        shares = density.loc[sizes.index, sizes.index].clip(lower=norm.vmin)
        image = ax.pcolormesh(borders, borders, shares, cmap="Blues", norm=norm, rasterized=True)
        ax.set(title=name, xlabel="Genes, by cluster", ylim=(borders[-1], 0), aspect="equal")
    grid[0].set_ylabel("Genes, by cluster")
    figure.colorbar(image, ax=grid, label="Share of pairs joined", shrink=0.7, extend="min", pad=0.015)
    return figure


def grouped_bars(values: pd.DataFrame, label: str, ax: Axes | None = None) -> Axes:
    """Bars for each row's name, coloured by column. Rows of one name give their mean and standard deviation."""
    groups = values.groupby(values.index.astype(str).str.replace(", ", "\n"), sort=False)
    ax = axes(ax, (min(3.2 + len(groups) * max(0.2 * values.shape[1], 0.9), 11), 3.4))
    colours = [*_PAPER, *_DOMAINS[6:]]
    groups.mean().plot.bar(ax=ax, yerr=groups.std(), color=colours, width=0.8, rot=0, xlabel="", ylabel=label)
    ax.legend(**_BESIDE)
    return ax


def consensus_matrix(clusterings: pd.DataFrame, title: str = "", ax: Axes | None = None) -> Axes:
    """The share of runs (columns) that put two genes together. Over 20 genes, like ones are set side by side."""
    together = np.mean([np.equal.outer(run, run) for run in clusterings.to_numpy().T], axis=0)
    genes, few = clusterings.index, len(clusterings) <= 20
    order = slice(None) if few else leaves_list(linkage(1 - together[np.triu_indices(len(genes), 1)], "average"))
    ax = heat_map(pd.DataFrame(together, genes, genes).iloc[order, order], ax, "Share of runs in one cluster")
    ax.set(xlabel=f"{len(genes):,} genes", ylabel=f"{len(genes):,} genes", title=title)
    return ax


def graphlet_key(ax: Axes | None = None) -> Axes:
    """The nine graphlets of two to four genes, with each gene's orbit. The four redundant orbits are grey."""
    ax, left = axes(ax, (9.0, 1.3)), 0
    for edges, orbits in _GRAPHLETS.items():
        places = np.array([[left, 0], [left, 1], [left + 1, 1], [left + 1, 0]])[: len(orbits)]
        for a, b in map(tuple, edges.split()):
            ax.plot(*places[[int(a), int(b)]].T, color="black", linewidth=1, zorder=1)
        for (x, y), orbit in zip(places, orbits, strict=True):
            ax.scatter(x, y, s=260, color="#666666" if orbit in (3, 12, 13, 14) else COLOURS[0], clip_on=False)
            ax.text(x, y, str(orbit), color="white", ha="center", va="center_baseline", fontsize=9, weight="bold")
        left = places[:, 0].max() + 1
    ax.set(aspect="equal", ylim=(-0.3, 1.3), xticks=[], yticks=[], frame_on=False)
    return ax


def degree_tails(networks: Mapping[str, Network], ax: Axes | None = None) -> Axes:
    """For each network, the share of its genes that have at least a given degree, on log scales."""
    ax = axes(ax)
    for (name, network), style in zip(networks.items(), cycle(["-", "--", ":"])):
        ax.ecdf(network.degree(), complementary=True, compress=True, label=name, linestyle=style)
    ax.set(xscale="log", yscale="log", xlabel="Degree (edges)", ylabel="Share of genes with at least this degree")
    ax.legend()
    return ax


def orbit_correlations(matrix: pd.DataFrame, title: str = "", ax: Axes | None = None) -> Axes:
    """A `graphlets.correlation_matrix`, from -1 in blue to 1 in red."""
    ax, orbits = axes(ax, (3.0, 3.0)), list(matrix.index.str.removeprefix("o"))
    heat_map(matrix, ax, limits=(-1, 1), xticklabels=orbits, yticklabels=orbits).tick_params(labelsize=6.5)
    ax.set(xlabel="Orbit", ylabel="Orbit", title=title)
    return ax


def network_distances(distances: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A table of `graphlets.correlation_distances`, darker where networks are more alike."""
    side = 2.4 + 0.36 * len(distances)
    return heat_map(distances, axes(ax, (side + 0.9, side)), "GCD-11", (0, None), ".1f", cmap="Blues_r")


def model_fits(fits: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A line for each model, through the `distance` and `sd` of `graphlets.fit_test` by network and model."""
    distance, sd = (fits[column].unstack(sort=False) for column in ("distance", "sd"))
    ax, places = axes(ax, (2.2 + 0.8 * len(distance), 4.0)), np.arange(len(distance))
    for i, (model, marker) in enumerate(zip(distance, cycle("osD^v<>"))):
        shifted = places + 0.04 * (i - 3)  # so that the bars do not hide each other
        ax.errorbar(shifted, distance[model], sd[model], marker=marker, markersize=4, linewidth=1, label=model)
    ax.set_xticks(places, distance.index.astype(str).str.replace(", ", "\n"))
    ax.set(ylabel="GCD-11 to the model's networks", ylim=(0, None))
    ax.legend(title="Model", **_BESIDE)
    return ax


def fit_distances(distances: pd.DataFrame, model: str, ax: Axes | None = None) -> Axes:
    """Histograms of one table of `graphlets.model_distances`: from the data to the model, and within the model."""
    ax, table = axes(ax), distances.to_numpy()
    for start, values in ((model, table[1:, 1:][np.triu_indices(len(table) - 1, 1)]), ("data", table[0, 1:])):
        shares = np.full(len(values), 1 / len(values))
        ax.hist(values, 60, range=(0, 1.05 * table.max() or 1), weights=shares, alpha=0.8, label=f"{start} to {model}")
    ax.set(xlabel="GCD-11", ylabel="Share of pairs", ylim=(0, 1.25 * ax.get_ylim()[1]))
    ax.legend(loc="upper center", ncols=2)
    return ax


def domain_map(places: pd.DataFrame, found: FunctionalMap | None, ax: Axes | None = None, named: int = 18) -> Axes:
    """Genes at their `places`, coloured by the domains of `fusion.safe`, if any. Up to 18 domains are `named`."""
    ax = axes(ax, (8.6, 5.0))
    size, colours, middles = _grey_map(ax, places), dict(enumerate(_DOMAINS[:named], 1)), {}
    if found is None or found.domains.empty:
        return ax
    for domain, name in found.domains["name"].items():
        members, key = places.loc[found.genes == domain, ["x", "y"]], None
        if domain in colours:
            middles[domain] = members.loc[((members - members.median()) ** 2).sum(axis=1).idxmin()]
            key = textwrap.fill(f"{domain}  {name}", 48, subsequent_indent="     ")
        elif domain == len(found.domains):
            key = f"Smaller domains ({domain - len(colours)})"
        ax.scatter(members["x"], members["y"], 1.8 * size, colours.get(domain, "#555555"), label=key, **_DOTS)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), title="Domain", markerscale=(20 / size) ** 0.5)
    name_points(ax, pd.DataFrame(middles).T)
    for number in ax.texts:
        number.set_bbox({"boxstyle": "circle,pad=0.15", "facecolor": "white", "linewidth": 0.4})
    return ax


def rewiring_map(genes: pd.DataFrame, ax: Axes | None = None, named: int = 12) -> Axes:
    """A laid-out network, with the genes at q ≤ 0.05 coloured by their score and the others grey."""
    ax, called = axes(ax, (6.8, 5.4)), genes[genes["q"] <= 0.05].sort_values("score", kind="stable")
    size = _grey_map(ax, genes)
    if len(called):
        points = ax.scatter(called["x"], called["y"], 1.8 * size, called["score"], cmap="YlOrRd", vmin=0, **_DOTS)
        ax.figure.colorbar(points, label="Rewiring score, where q ≤ 0.05", shrink=0.6)
        name_points(ax, called[["x", "y"]].tail(named))
    return ax


def _grey_map(ax: Axes, places: pd.DataFrame) -> float:
    """Draw every gene in grey, and give the area of a dot."""
    size = float(np.clip(16_000 / len(places), 3, 28))
    ax.scatter(places["x"], places["y"], size, "#D9D9D9", antialiased=size > 8, **_DOTS)  # or the file doubles in size
    ax.set(aspect="equal", anchor="E", xticks=[], yticks=[], frame_on=False)
    return size


def toy_states(states: Mapping[str, Network], places: Mapping[str, tuple[float, float]], marked: str = "") -> Figure:
    """A panel for each state of a small network. A gene that the state lacks is drawn hollow."""
    figure, each = panels(len(states), size=(3.4, 2.0))
    for ax, (name, network) in zip(each, states.items(), strict=True):
        fills = {gene: COLOURS[4 if gene == marked else 5] for gene in network.genes}
        draw_network(network.reindex(places), ax, places, fills, size=13).set_title(name)
    return figure


def hit_rates(table: pd.DataFrame, label: str) -> Figure:
    """Rows of `stats.hit_rates` with their intervals and controls, in a panel for each name of the first level."""
    groups, lists, legend = table.index.unique(0), table.index.unique(1), dict[str, Any]()
    size = (2.0 + 3.2 / len(groups) if len(groups) < 4 else 2.5, 0.26 * len(lists) + 1.3)
    figure, each = panels(len(groups), size=size, sharex=True, sharey=True)
    for ax, group in zip(each, groups, strict=True):
        rows, y = table.loc[group].reindex(lists), np.arange(len(lists))
        legend["the list"] = ax.barh(y, 100 * rows["rate"], 0.62, color=COLOURS[5])
        legend["95% interval"] = ax.hlines(y, 100 * rows["low"], 100 * rows["high"], COLOURS[0], linewidth=1)
        controls = 100 * rows[rows["of"] > 0].reindex(lists)
        legend["other genes"] = ax.scatter(controls["others"], y, 170, "black", marker="|", zorder=3)
        if "like_degree" in rows:
            legend["degree-matched"] = ax.scatter(controls["like_degree"], y, 20, COLOURS[1], marker="D", zorder=3)
        for place, (hits, tested) in enumerate(rows[["hits", "tested"]].to_numpy()):
            text = f"{hits:.0f}/{tested:.0f}" if tested > 0 else "no data"
            ax.text(1, place, text, transform=ax.get_yaxis_transform(), ha="right", va="center", fontsize=7.5)
        ax.set(title=str(group), xlabel=label, yticks=y, yticklabels=lists, ylim=(len(lists) - 0.4, -0.6))
    ax.set_xlim(0, 140 * table.filter(["high", "others", "like_degree"]).max(axis=None) or 100)
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(100, ax.get_xlim()[1])])
    figure.legend(legend.values(), legend.keys(), loc="outside upper right", ncols=4, frameon=False)
    return figure


def score_scatter(
    x: pd.Series, y: pd.Series, labels: tuple[str, str], marked: Collection[str] = (), ax: Axes | None = None
) -> Axes:
    """A point for each gene that has both values, under Spearman's correlation."""
    ax, both = axes(ax), pd.concat([x, y], axis=1, join="inner", ignore_index=True)
    for rows, colour in ((both, GREY), (both[both.index.isin(list(marked))], COLOURS[1])):
        ax.scatter(rows[0], rows[1], 4 if len(both) > 1500 else 12, colour, **_DOTS)
    title = f"Spearman {both.corr('spearman').iloc[0, 1]:.2f}" if (both.nunique() > 1).all() else ""
    ax.set(xlabel=labels[0], ylabel=labels[1], title=title)
    return ax


def top_rewired(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Partner scores with two standard errors, and the edges gained and lost. Blue bars have q ≤ 0.05."""
    names = [f"{gene} (+{gained} −{lost})" for gene, gained, lost in table[["gained", "lost"]].itertuples()]
    ax = bars(table["score"].set_axis(names), table.get("q", 1) <= 0.05, ax, xerr=2 * table["uncertainty"])
    ax.set(xlabel="Partner score", ymargin=0.01)
    return ax


def knockdowns(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Viability after each knockdown, coloured by the paper's test, with a star where q is at most 0.05."""
    ax, table = axes(ax, (max(0.22 * len(table) + 1.5, 4), 3.2)), table.sort_values("percent", kind="stable")
    colours = np.where(table["p_paper"] > 0.05, GREY, np.where(table["percent"] < 100, COLOURS[0], COLOURS[1]))
    table["percent"].plot.bar(ax=ax, yerr=table["sd"], color=colours, width=0.8, ylabel="Viability (% of control)")
    ax.bar_label(ax.containers[-1], np.where(table["q"] <= 0.05, "*", ""))  # type: ignore[arg-type]
    ax.axhline(100, **DOTTED)
    return ax


def count_histogram(counts: pd.Series, label: str, marks: Mapping[str, float] | None = None) -> Axes:
    """How many genes have each count, with a line at each of the named `marks`."""
    ax = axes(None, (6, 3))
    ax.bar(*np.unique(counts, return_counts=True), color=COLOURS[5])
    ax.set(xlabel=label, ylabel="Genes", xticks=np.unique(counts))
    for name, count in (marks or {}).items():
        ax.axvline(count, color=COLOURS[1], label=name)
        ax.legend()
    return ax


def volcano(table: pd.DataFrame, labels: Sequence[str], ax: Axes | None = None, named: int = 12) -> Axes:
    """Rows of `fusion.differential_expression` between two named groups. Dotted lines mark a twofold change."""
    ordered = table.iloc[np.argsort(table.groupby(table["t"] > 0).cumcount(), kind="stable")]  # each side in turn
    ax = rewiring_and_fold(ordered.assign(score=-np.log10(table["p"].clip(lower=1e-300))), ax, named)
    ax.set(xlabel=f"log2 fold, {labels[0]} over {labels[1]}", ylabel="−log10 p")
    return ax


def rewiring_and_fold(table: pd.DataFrame, ax: Axes | None = None, named: int = 12) -> Axes:
    """Each gene's rewiring score against its change in level. The first with q ≤ 0.05 are named."""
    ax, points, called = axes(ax, (5.6, 4.2)), table[["log2_fold", "score"]], table["q"] <= 0.05
    for rows, colour, name in ((~called, GREY, "q > 0.05"), (called, COLOURS[1], "q ≤ 0.05")):
        ax.scatter(table["log2_fold"][rows], table["score"][rows], 9, colour, label=name, **_DOTS)
    for twofold in (-1, 1):
        ax.axvline(twofold, **DOTTED)
    ax.set(xlabel="Change in level (log2 fold)", ylabel="Rewiring score")
    ax.legend(handletextpad=0, **_BESIDE)
    name_points(ax, points[called].head(named))
    return ax


def cluster_correlations(first: pd.DataFrame, second: pd.DataFrame, labels: Sequence[str]) -> Figure:
    """Heat maps of genes' correlations with clusters, one for each group."""
    figure, each = panels(2, size=(0.27 * first.shape[1] + 1.1, 0.2 * len(first) + 2.3), sharey=True)
    for ax, table, label in zip(each, (first, second), labels, strict=True):
        heat_map(table, ax, "Correlation with its activity" * (ax is each[1]), (-1, 1))
        ax.set(title=label, xlabel="Cluster")
    return figure


def neighbourhood(gene: Any, partners: pd.DataFrame, labels: Sequence[str]) -> Figure:
    """A gene between two columns of its partners, which keep their places in both groups. Colour is correlation."""
    figure, each = panels(2, size=(4.1, 3.4))
    half, scale = (len(partners) + 1) // 2, ScalarMappable(Normalize(-1.6, 1.6), "RdBu_r")  # light enough to write on
    places = {name: (i // half - 0.5, -(i % half)) for i, name in enumerate(partners.index)} | {gene: (0, -half / 2)}
    for ax, (_, r), label in zip(each, partners.items(), labels, strict=True):
        fills = pd.Series(map(to_hex, scale.to_rgba(r.to_numpy())), r.index)
        lines = {(gene, name): colour for name, colour in fills.items()}
        draw_network(Network.from_edges(lines), ax, places, fills, lines, 8).set(title=label, xlim=(-0.8, 0.8))
    figure.colorbar(scale, ax=each, label=f"Spearman correlation with {gene}", shrink=0.7).ax.set_ylim(-1, 1)
    return figure


def p_histograms(p: pd.DataFrame) -> Figure:
    """A histogram of p-values for each column, with a line at the height of an even spread."""
    figure, each = panels(p.shape[1], size=(3.0, 2.5), sharey=True)
    for ax, (name, values) in zip(each, p.items(), strict=True):
        ax.hist(values.dropna(), 20, range=(0, 1), weights=np.full(values.count(), 100 / values.count()), rwidth=0.9)
        ax.axhline(5, **DOTTED)
        ax.set(title=str(name), xlabel="p", ylabel="Genes (%)" * (ax is each[0]))
    return figure
