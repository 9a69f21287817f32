"""Panels, colours and the figures that several papers share."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

from omicslib.network import Network
from omicslib.stats.enrichment_tests import gsea_ranking, prerank
from omicslib.stats.survival import logrank, with_outcome

__all__ = ["COLOURS", "DOTTED", "GREY", "axes", "name_points", "panels"]
__all__ += ["bars", "correlation_blocks", "draw_network", "enrichment", "gsea", "heat_map", "kaplan_meier"]

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442"]
GREY = "#999999"
MOST_NAMES = 60
DOTTED: dict[str, Any] = {"color": "black", "linewidth": 0.7, "linestyle": ":"}  # for a line that marks a limit


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = (4.2, 3.2), **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure and its Axes in reading order. `size` is one panel's, in inches; `options` are such as `sharey`."""
    shape = (size[0] * max(columns, 1), size[1] * max(rows, 1))
    figure = plt.figure(figsize=shape, layout="constrained")
    return figure, list(figure.subplots(max(rows, 1), max(columns, 1), squeeze=False, **options).flat)


def axes(ax: Axes | None, size: tuple[float, float] = (5.4, 3.6)) -> Axes:
    """The Axes given, or that of a new figure."""
    return ax or panels(size=size)[1][0]


def kaplan_meier(
    groups: pd.Series, clinical: pd.DataFrame, labels: Sequence[str] = ("low", "high"), ax: Axes | None = None
) -> Axes:
    """Survival of the False and True `groups`, with 95% bands, the numbers at risk, and the log-rank test.

    `clinical` has `time` in days and a bool `event` by patient, and its `attrs["endpoint"]` labels the axis.
    """
    from lifelines import KaplanMeierFitter

    ax, test = axes(ax, (5.6, 4.0)), logrank(groups, clinical)
    groups, outcome = with_outcome(groups, clinical)
    years = outcome["time"] / 365.25
    ax.set(xlim=(0, years.max() * 1.04 or 1), ylim=(-0.2, 1.1), yticks=np.linspace(0, 1, 6))
    ax.set(xlabel="Years", ylabel=str(clinical.attrs.get("endpoint", "survival")).capitalize())
    ticks = [tick for tick in ax.get_xticks() if tick <= years.max()]
    ax.set_xticks(ticks)
    for side, label in enumerate(labels):
        member = groups == side
        fit = KaplanMeierFitter().fit(years[member], outcome["event"][member])
        curve, band = fit.survival_function_.iloc[:, 0], fit.confidence_interval_.to_numpy().T
        ax.step(curve.index, curve, where="post", color=COLOURS[side], label=label)
        ax.fill_between(curve.index, band[0], band[1], step="post", color=COLOURS[side], alpha=0.15, linewidth=0)
        for tick in ticks:
            at_risk, align = (years[member] >= tick).sum(), "center" if tick else "left"
            ax.text(tick, -0.07 - 0.07 * side, f" {at_risk} ", color=COLOURS[side], ha=align, va="center", fontsize=8)
    ax.annotate("at risk", (0, -0.105), (-4, 0), textcoords="offset points", ha="right", va="center", fontsize=8)
    ax.axhline(0, color=GREY, linewidth=0.6)
    result = f"p = {test.p:.2g}, hazard ratio {test.hazard_ratio:.2f}"
    ax.text(1, 0.99, result, transform=ax.transAxes, ha="right", va="top", fontsize=8.5)
    ax.legend(loc="best", bbox_to_anchor=(0, 0.16, 1, 0.76))  # between the numbers at risk and that line
    return ax


def bars(values: pd.Series, marked: Any = True, ax: Axes | None = None, **options: Any) -> Axes:
    """A named bar for each value, the first on top: in colour where `marked` is true. `options` go to `barh`."""
    ax = axes(ax, (6.4, 0.3 * len(values) + 1.1))
    ax.barh(range(len(values)), values, 0.7, color=np.where(marked, COLOURS[0], GREY).tolist(), **options)
    ax.set_yticks(range(len(values)), list(values.index), parse_math=False)
    ax.yaxis.set_inverted(True)
    return ax


def enrichment(table: pd.DataFrame, ax: Axes | None = None, top: int = 8) -> Axes:
    """Bars for the `top` rows of `stats.enrichment`'s table, in colour where q is at most 0.05."""
    q = table["q"].head(top).clip(lower=1e-300)
    q.index = [textwrap.fill(str(name).replace("_", " "), 38, max_lines=2, placeholder="…") for name in q.index]
    ax = bars(-np.log10(q), q <= 0.05, ax)
    ax.tick_params("y", labelsize=8)
    ax.axvline(-np.log10(0.05), **DOTTED)
    ax.set(xlabel="−log10 q")
    return ax


def gsea(
    scores: pd.Series, gene_sets: Mapping[str, Collection[str]], table: pd.DataFrame, name: str = "", seed: int = 0
) -> Figure:
    """gseapy's running-sum plot of one set of `table = stats.gsea(scores, gene_sets)`: `name`, or else the first."""
    from gseapy.plot import GSEAPlot

    name, ranked = name or table.index[0], gsea_ranking(scores, seed)
    curve, row = prerank(ranked, {name: gene_sets[name]}, seed)[name], table.loc[name]
    figure, blank = plt.subplots(figsize=(5.4, 4.2), layout="none")
    with plt.rc_context():  # gseapy changes the fonts of all later figures
        numbers = curve["hits"], curve["RES"], row["nes"], row["p"], row["q"], ranked.to_numpy()
        GSEAPlot("", *numbers, color=COLOURS[0], ax=blank).add_axes()
    blank.remove()
    for ax in figure.axes:
        ax.tick_params(labelsize=8)
    for text in figure.findobj(Text):
        text.set(fontsize=8.5, fontweight="normal", bbox={"fc": "w", "lw": 0} if ": " in text.get_text() else None)
    figure.suptitle(textwrap.fill(str(name).replace("_", " "), 60), fontsize=10, parse_math=False)
    return figure


def heat_map(
    table: pd.DataFrame,
    ax: Axes | None = None,
    label: str = "",
    limits: tuple[float, float | None] = (0, 1),
    text: str | pd.DataFrame | None = None,
    **options: Any,
) -> Axes:
    """A table as coloured cells: shades of blue, or blue to red if `limits` start below zero. A gap stays blank.

    `label` names the colour bar, and without one there is no bar. `text` is written in the cells: a format such as
    ".2f", or a table of strings. Rows and columns are named if there are at most 60. `options` go to seaborn's heatmap.
    """
    import seaborn as sns

    ax, (rows, columns) = axes(ax, (4.8, 4.0)), table.shape
    look = {
        "cmap": "RdBu_r" if limits[0] < 0 else "Blues",
        "square": table.index.equals(table.columns),
        "cbar": bool(label),
        "cbar_kws": {"label": label, "shrink": 0.8},
        "annot": True if isinstance(text, str) else text,
        "fmt": text if isinstance(text, str) else "",
        "annot_kws": {"size": 8},
        "xticklabels": columns <= MOST_NAMES,
        "yticklabels": rows <= MOST_NAMES,
        "linewidths": 0.5 * (max(rows, columns) <= MOST_NAMES),
        "rasterized": max(rows, columns) > MOST_NAMES,
    }
    sns.heatmap(table, vmin=limits[0], vmax=limits[1], ax=ax, **look | options)
    named = max(len(ax.get_xticks()), len(ax.get_yticks()), 1)
    ax.tick_params(length=0, rotation=0, labelsize=float(np.clip(230 / named, 4.5, 8.5)))
    if sum(max(map(len, str(name).split("\n"))) + 1 for name in table.columns) > 45:  # too wide to lie side by side
        ax.tick_params(axis="x", rotation=90)
    for name in (*ax.get_xticklabels(), *ax.get_yticklabels()):
        name.set_parse_math(False)
    ax.set(xlabel="", ylabel="")
    return ax


def correlation_blocks(correlations: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A square matrix of correlations as a picture, ordered by average linkage so that groups show as blocks."""
    distances = (1 - correlations.to_numpy()[np.triu_indices(len(correlations), 1)]).clip(0)
    hierarchy = scipy.cluster.hierarchy
    order = hierarchy.leaves_list(hierarchy.linkage(distances, "average")) if len(distances) else [0]
    ax = axes(ax, (4.4, 3.7))
    heat_map(correlations.iloc[order, order], ax, "Pearson correlation", (-1, 1), xticklabels=False, yticklabels=False)
    ax.set(xlabel="Genes", ylabel="Genes")
    return ax


def draw_network(
    network: Network,
    ax: Axes | None = None,
    places: Mapping[Any, Any] | None = None,
    fills: Mapping[Any, str] | pd.Series | None = None,
    lines: Mapping[tuple[Any, Any], str] | None = None,
    size: float = 9,
) -> Axes:
    """A small network with its genes named, and with arrows if it is directed.

    `places` gives each gene's x and y; by default edges act as springs. `fills` gives genes a colour, or a number
    that is shown from white to orange. `lines` gives edges a colour in place of grey. `size` is the names', in points.
    """
    import networkx as nx

    ax, graph = axes(ax, (4.2, 3.0)), network.to_networkx()
    places, colours = places or nx.spring_layout(graph, seed=0), pd.Series(fills)
    if len(colours) and pd.api.types.is_numeric_dtype(colours):
        colours = (0.7 * colours / (colours.max() or 1)).map(
            lambda share: to_hex(plt.get_cmap("Oranges")(float(share)))
        )
    boxes = {}
    for gene in graph:
        box = {"boxstyle": "round,pad=0.25,rounding_size=0.6", "fc": colours.get(gene, "white"), "lw": 0.6}
        x, y = places[gene]
        boxes[gene] = ax.text(x, y, str(gene), size=size, ha="center", va="center", bbox=box, parse_math=False)
    for a, b in graph.edges:
        colour = (lines or {}).get((a, b)) or (not network.directed and (lines or {}).get((b, a))) or GREY
        if network.directed:  # an arrow stops at the edge of each name, and bends so that a return arrow shows too
            ends = {"patchA": boxes[a].get_bbox_patch(), "patchB": boxes[b].get_bbox_patch()}
            arrow = {"arrowstyle": "-|>", "color": colour, "connectionstyle": f"arc3,rad={0.2 * graph.has_edge(b, a)}"}
            ax.annotate("", places[b], places[a], arrowprops=arrow | ends)
        else:
            width = 1.2 if network.n_edges < 60 else 0.5
            ax.plot(*zip(places[a], places[b], strict=True), color=colour, linewidth=width, zorder=1 + (colour != GREY))
    ax.update_datalim([places[gene] for gene in graph])
    ax.margins(0.1)
    ax.set_axis_off()
    return ax


def name_points(ax: Axes, points: pd.DataFrame) -> None:
    """Write each row's name near its point (two columns: x and y), clear of the other names and points."""
    from adjustText import adjust_text

    if points.empty:
        return
    ax.autoscale_view()
    x, y = points.to_numpy(float).T
    texts = [ax.text(across, up, str(name), size=7.5) for name, across, up in zip(points.index, x, y, strict=True)]
    tie = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5}
    adjust_text(texts, x=x, y=y, ax=ax, iter_lim=200, expand=(1.2, 1.5), min_arrow_len=0, arrowprops=tie)
