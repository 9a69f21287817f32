"""The figures of the NetICS notebooks: heat on a network, a cohort's events, and rankings against one another."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicslib.diffusion._cohort import as_events
from omicslib.network import Network
from omicslib.plots.common import COLOURS, GREY, axes, draw_network, heat_map, name_points

__all__ = ["heat_on_network", "mediator_sources", "mediator_story", "oncoprint", "promoter_levels", "tumour_values"]
__all__ += ["observed_against_expected", "p_against_chance", "pathway_heat_map", "rank_against_degree"]
__all__ += ["method_boxes", "method_gains", "method_lines", "places_by_stage"]

# A method has the same colour and marker in every figure, by its place in this list.
METHODS = ["NetICS", "Pool1dir", "Pool2dir", "Differential frequency", "Aberration frequency", "NetICS, corrected"]
METHODS += ["Degree"]
MARKERS = "os^DvPx*"


def heat_on_network(
    network: Network, places: Mapping[str, tuple[float, float]], heat: pd.Series, colour: str, ax: Axes | None = None
) -> Axes:
    """A handful of genes at their `places`, each shaded by its heat and labelled with it."""
    labels = {gene: f"{gene}\n{heat[gene]:.2g}" for gene in network.genes}
    fills: Any = {label: (colour, 0.7 * heat[gene] / heat.max()) for gene, label in labels.items()}
    labelled = Network(network.genes.map(labels), network.adjacency, network.directed)
    ax = draw_network(labelled, ax, {label: places[gene] for gene, label in labels.items()}, fills)
    ax.margins(0.25)
    return ax


def rank_against_degree(
    score: pd.Series, degree: pd.Series, marked: Iterable[Any] = (), ax: Axes | None = None, top: int = 8
) -> Axes:
    """Each gene's place, with the lowest `score` first, against its degree. The `marked` genes are in colour."""
    ax, place, x = axes(ax), score.rank(), degree[score.index].clip(lower=1)
    ax.scatter(x, place, s=5, color=GREY, linewidths=0)
    if (chosen := place.index.isin(list(marked))).any():
        ax.scatter(x[chosen], place[chosen], s=7, color=COLOURS[1], linewidths=0, label="known gene")
        ax.legend(loc="upper left", handletextpad=0, borderaxespad=0)
    for row, gene in enumerate(place.nsmallest(top).index):
        line = {"arrowstyle": "-", "color": "#bbbbbb", "linewidth": 0.5, "relpos": (0, 0.5)}
        style: dict[str, Any] = {"fontsize": 8, "va": "center", "parse_math": False, "arrowprops": line}
        ax.annotate(str(gene), (x[gene], place[gene]), (1.02, 0.96 - 0.06 * row), textcoords="axes fraction", **style)
    ax.set(xscale="log", yscale="log", xlabel="Degree (edges in and out)", ylabel="Place in the ranking")
    ax.set_ylim(len(place) * 1.3, 0.7)
    return ax


def mediator_sources(sources: pd.DataFrame, gene: Any, ax: Axes | None = None, top: int = 8) -> Axes:
    """The `top` sources in `diffusion.explain`'s table. An arrow is solid for an edge, and wide for a large share."""
    ax, samples = axes(ax), max(sources["sample"].nunique(), 1)
    for side, x, colour in (("upstream", -1, COLOURS[1]), ("downstream", 1, COLOURS[0])):
        rows = sources[(sources["side"] == side) & (sources["gene"] != gene)].groupby("gene")
        share = (rows["share"].sum() / samples).round(10).nlargest(top)
        direct, counts = rows["direct"].any(), rows.size()
        for y, (name, value) in zip((len(share) - 1) / 2 - np.arange(len(share)), share.items(), strict=True):
            style = {"linewidth": 0.5 + 2.5 * value / (share.max() or 1), "linestyle": "-" if direct[name] else "--"}
            head, tail = [(x * 0.26, y * 0.14), (x * 0.95, y)][::-x]
            ax.annotate("", head, tail, arrowprops={"arrowstyle": "-|>", "color": colour, **style})
            label = f"{name} ({counts[name]})" if side == "upstream" else str(name)
            ax.text(x, y, label, ha="left" if x > 0 else "right", va="center", fontsize=8.5, parse_math=False)
        title = "Aberrant (samples)" if side == "upstream" else "Differential"
        ax.text(x * 1.3, top / 2 + 0.2, title if len(share) else "", color=colour, ha="center", fontsize=9)
    ax.text(0, 0, str(gene), ha="center", va="center", fontsize=8.5, weight="bold", parse_math=False)
    ax.set(xlim=(-1.9, 1.7), ylim=(-top / 2, top / 2 + 0.9))
    ax.set_axis_off()
    return ax


def observed_against_expected(result: pd.DataFrame, ax: Axes | None = None, named: int = 8) -> Axes:
    """Each gene's tumours with an event, against what passengers would give it. The best drivers are named."""
    ax, hit = axes(ax, (5.4, 4.2)), result[result["observed"] > 0]
    called = (hit["q"] <= 0.05) & (hit["role"] == "driver")
    ax.set(xscale="log", yscale="log")
    ax.scatter(hit["expected"][~called], hit["observed"][~called], s=7, color=GREY, linewidths=0, rasterized=True)
    ax.scatter(hit["expected"][called], hit["observed"][called], s=18, color=COLOURS[1], label="driver, q ≤ 0.05")
    ax.legend(loc="upper left", frameon=True)
    ax.axline((1, 1), (2, 2), color="black", linewidth=0.7)
    ax.set(xlabel="Tumours expected from passengers", ylabel="Tumours observed")
    ax.set(xlim=(hit["expected"].quantile(0.001) / 3, 2 * hit[["observed", "expected"]].max(axis=None)))
    ax.set_ylim(0.8, 2 * hit["observed"].max())
    chosen = pd.concat([hit[called].head(named), hit[~called].nlargest(3, "observed")])
    name_points(ax, chosen[["expected", "observed"]])
    return ax


def p_against_chance(p: Mapping[str, pd.Series], ax: Axes | None = None, smallest: float = 1e-12) -> Axes:
    """A quantile-quantile plot of each analysis's p-values. Points above the diagonal are smaller than by chance."""
    ax = axes(ax, (4.6, 3.6))
    for (name, values), colour in zip(p.items(), [COLOURS[1], COLOURS[0], *COLOURS[2:]], strict=False):
        ours = -np.log10(values.sort_values().clip(lower=smallest).to_numpy())
        chance = -np.log10((np.arange(len(ours)) + 0.5) / len(ours))
        ax.scatter(chance, ours, s=9, color=colour, linewidths=0, label=name, rasterized=True)
    ax.axline((0, 0), slope=1, color="black", linewidth=0.7)
    ax.set(xlabel="−log10 p expected by chance", ylabel=f"−log10 p observed (at most {-np.log10(smallest):.0f})")
    ax.legend(loc="upper left")
    return ax


def pathway_heat_map(enrichment: pd.DataFrame, ax: Axes | None = None, top: int = 10) -> Axes:
    """The `top` rows of the table of `diffusion.pathway_scores`."""
    best = enrichment.loc[enrichment.max(axis=1).nlargest(top).index]
    best = best.rename(index=lambda name: textwrap.shorten(str(name).replace("_", " "), 48, placeholder="…"))
    best = best.rename(columns=lambda name: textwrap.fill(str(name), 12))
    ax = heat_map(best, axes(ax, (7, 3.8)), "−log10 q", (0, max(best.max(axis=None), 2)), ".0f")
    ax.tick_params(axis="x", rotation=0)
    ax.set(xlabel="Genes ranked by", ylabel="")
    return ax


def method_boxes(values: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A box over the whole range of each method's column; side by side for each `n`, if the index has that level."""
    import seaborn as sns

    ax, palette = axes(ax), {method: COLOURS[i] for i, method in enumerate(METHODS) if method in values}
    long = values[list(palette)].melt(var_name="method", value_name="value", ignore_index=False).reset_index()
    style = {"palette": palette, "fill": False, "whis": (0, 100), "gap": 0.2}
    sns.boxplot(long, x="n" if "n" in long else "method", y="value", hue="method", ax=ax, **style)
    ax.legend([], [], frameon=False)  # the panels share one legend
    ax.set(xlabel="", ylabel="")
    return ax


def method_lines(values: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A labelled line over the index for each method's column."""
    ax = axes(ax)
    for method, colour, marker in zip(METHODS, COLOURS, MARKERS, strict=False):
        if method in values:
            ax.plot(values[method].dropna(), color=colour, marker=marker, markersize=4, linewidth=1.2, label=method)
    return ax


def method_gains(values: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Cohorts x rankings, as a labelled point for each cohort over a bar for the mean."""
    ax = axes(ax)
    ax.barh(values.columns, values.mean(), height=0.7, color=GREY, alpha=0.35)
    for i, (cohort, row) in enumerate(values.iterrows()):
        heights = [place + 0.5 * ((i + 0.5) / len(values) - 0.5) for place in range(len(row))]
        ax.scatter(row, heights, s=16, color=COLOURS[i % len(COLOURS)], marker=MARKERS[i % 8], label=str(cohort))
    ax.set_ylim(values.shape[1] - 0.5, -0.5)
    return ax


def mediator_story(mediator: str, above: pd.Series, below: pd.Series, network: Network, ax: Axes) -> Axes:
    """A mediator between its regulators and its targets, each with a remark. Edges that `network` lacks are pale."""
    places, fills, lines = {mediator: (0.5, 1.0)}, {mediator: "#b9e4c9"}, {}
    for genes, height, fill in ((above, 2.0, "#fdd0a2"), (below, 0.0, "#c6dbef")):
        for i, (gene, remark) in enumerate(genes.items()):
            places[label := f"{gene}\n{remark}"], fills[label] = ((i + 0.5) / len(genes), height), fill
            source, target = network.genes.get_indexer([gene, mediator] if height else [mediator, gene])
            found = min(source, target) >= 0 and network.adjacency[source, target]
            lines[(label, mediator) if height else (mediator, label)] = "black" if found else "#d0d0d0"
    return draw_network(Network.from_edges(lines, directed=True), ax, places, fills, lines, size=8)


def oncoprint(events: pd.DataFrame | Mapping[str, pd.DataFrame], genes: Sequence[Any], ax: Axes | None = None) -> Axes:
    """A mark for each event in bool genes x samples, or a dict of them by kind; exclusive genes make stairs."""
    layers = as_events({"aberration": events} if isinstance(events, pd.DataFrame) else dict(events))
    hits = pd.concat({kind: layer[layer.index.isin(genes)].reindex(genes) for kind, layer in layers.items()}).eq(True)
    either = hits.groupby(level=1, sort=False).any()
    share = either.mean(axis=1).sort_values(ascending=False, kind="stable")
    samples = either.T.sort_values(list(share.index), ascending=False).index
    ax = axes(ax, (7, 0.25 * len(genes) + 1))
    ax.barh(range(len(share)), len(samples), height=0.8, color="#eeeeee")
    for i, kind in enumerate(layers if len(share) else ()):  # each is thinner than the last, so two in a cell show
        y, x = np.nonzero(hits.loc[kind].loc[share.index, samples])
        ax.barh(y, 1, left=x, height=0.8 - 0.15 * i, color=COLOURS[i % 8], linewidth=0, label=kind if len(x) else "")
    ax.set_yticks(range(len(share)), [f"{gene} {hit:.0%}" for gene, hit in share.items()], fontsize=8)
    ax.set(xlim=(0, len(samples)), ylim=(len(share) - 0.4, -0.6), xlabel="Samples")
    if len(layers) > 1 and share.any():
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def places_by_stage(places: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A labelled line for each gene's place in a ranking (genes x stages), with the best place at the top."""
    ax = axes(ax)
    for i, (gene, row) in enumerate(places.iterrows()):
        ax.plot(row.to_numpy(), marker=MARKERS[i % 8], markersize=4, linewidth=1.2, label=str(gene))
    ax.set_xticks(range(places.shape[1]), places.columns, rotation=30, ha="right")
    ax.set(yscale="log", ylabel="Place in the ranking")
    ax.yaxis.set_inverted(True)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.yaxis.set_minor_formatter("")
    return ax


def promoter_levels(tumours: pd.DataFrame, normals: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The beta values of a few promoters (genes x samples): a point for each tumour, and a bar for each normal."""
    ax, places = axes(ax, (7, 3)), np.arange(len(tumours))[:, None]
    ax.scatter(places + np.linspace(-0.25, 0.25, tumours.shape[1]), tumours, s=5, alpha=0.4, label="tumours")
    ax.scatter(places + np.zeros(normals.shape[1]), normals.loc[tumours.index], marker="_", s=200, label="normals")
    ax.set_xticks(places.ravel(), tumours.index, rotation=45, ha="right")
    ax.set(ylabel="Beta value", ylim=(0, 1))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def tumour_values(values: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A horizontal box of each column's values, with the samples beyond its whiskers as points."""
    ax = axes(ax, (5.4, 0.27 * values.shape[1] + 0.9))
    columns = [column.dropna().astype(float) for _, column in values.items()]
    ax.boxplot(columns, orientation="horizontal", tick_labels=list(values), widths=0.6, flierprops={"markersize": 2.5})
    ax.yaxis.set_inverted(True)
    return ax
