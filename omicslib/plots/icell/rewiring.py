"""Figures of rewiring scores, of two groups of samples, and of how lists of genes fare against chance."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from omicslib.network import Network
from omicslib.plots.common import COLOURS, GREY, axes, heat_map, name_points, panels

__all__ = [
    "cluster_correlations",
    "count_histogram",
    "hit_rates",
    "knockdowns",
    "neighbourhood",
    "p_histograms",
    "rewiring_and_fold",
    "rewiring_map",
    "score_scatter",
    "top_rewired",
    "toy_states",
    "volcano",
]

_CORRELATION = {"cmap": "RdBu_r", "norm": Normalize(-1, 1)}


def toy_states(states: Mapping[str, Network], places: Mapping[str, tuple[float, float]], marked: str = "") -> Figure:
    """A panel for each state of a small network. A gene that the state lacks is drawn hollow."""
    figure, each = panels(len(states), size=(3.4, 2.3))
    for ax, (name, network) in zip(each, states.items(), strict=True):
        for source, target in network.edges().to_numpy():
            ax.plot(*zip(places[source], places[target], strict=True), color=GREY, linewidth=1.2, zorder=1)
        for gene, place in places.items():
            colour = COLOURS[gene == marked] if gene in network.genes else "white"
            ax.scatter(*place, s=380, color=colour, edgecolors=GREY, zorder=2)
            ax.text(*place, gene, ha="center", va="center", color=GREY if colour == "white" else "white", weight="bold")
        ax.set_title(name)
        ax.margins(0.16)
        ax.set_axis_off()
    return figure


def hit_rates(table: pd.DataFrame, label: str) -> Figure:
    """Rows of `stats.hit_rates` with their intervals and controls, in a panel for each name of the first level."""
    groups, lists = table.index.unique(0), table.index.unique(1)
    columns = min(len(groups), 4)
    size = (2.0 + 3.2 / columns if columns < 4 else 2.5, 0.26 * len(lists) + 1.3)
    figure, each = panels(columns, -(-len(groups) // columns), size, sharex=True, sharey=True)
    marks = {"others": ("|", "black", "other genes"), "like_degree": ("D", COLOURS[1], "degree-matched genes")}
    legend: dict[str, Any] = {}
    for ax, group in zip(each, groups, strict=False):
        rows = table.loc[group]
        y, compared = lists.get_indexer(rows.index), (rows["of"] > 0).to_numpy()
        legend["the list"] = ax.barh(y, 100 * rows["rate"], 0.62, color=COLOURS[5])
        legend["95% interval"] = ax.hlines(y, 100 * rows["low"], 100 * rows["high"], COLOURS[0], linewidth=1)
        for column, (marker, colour, name) in marks.items():
            if column in rows:
                x, area = 100 * rows[column][compared], 170 if marker == "|" else 20
                legend[name] = ax.scatter(x, y[compared], area, colour, marker=marker, zorder=3, clip_on=False)
        counts = {name: f"{row['hits']:.0f}/{row['tested']:.0f}" for name, row in rows.iterrows()}
        for position, name in enumerate(lists):
            text, where = counts.get(name, "no data"), ax.get_yaxis_transform()
            ax.text(1, position, text, transform=where, ha="right", va="center", fontsize=7.5, color="#555555")
        ax.set_title(str(group))
        ax.set_xlabel(label)
    for ax in each[len(groups) :]:
        ax.set_visible(False)
    each[0].set_yticks(range(len(lists)), [str(name) for name in lists])
    each[0].xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    each[0].set(ylim=(len(lists) - 0.4, -0.6), xlim=(0, 128 * table.filter(["high", *marks]).max(axis=None) or 100))
    each[0].set_xticks([tick for tick in each[0].get_xticks() if tick <= min(100, each[0].get_xlim()[1])])
    figure.legend(
        legend.values(), legend.keys(), loc="outside upper right", ncols=4 if columns > 1 else 2, frameon=False
    )
    return figure


def score_scatter(
    x: pd.Series, y: pd.Series, labels: tuple[str, str], marked: Collection[str] = (), ax: Axes | None = None
) -> Axes:
    """A point for each gene that has both values, under Spearman's correlation."""
    ax, both = axes(ax), pd.concat([x, y], axis=1, join="inner", ignore_index=True)
    chosen, size = both.index.isin(list(marked)), 3 if len(both) > 1500 else 12
    for rows, area, colour in ((both[~chosen], size, GREY), (both[chosen], size * 1.6, COLOURS[1])):
        sns.scatterplot(x=rows[0], y=rows[1], s=area, color=colour, linewidth=0, rasterized=len(both) > 1500, ax=ax)
    ax.set(xlabel=labels[0], ylabel=labels[1])
    if (both.nunique() > 1).all():
        ax.set_title(f"Spearman {both.corr('spearman').iloc[0, 1]:.2f}")
    return ax


def top_rewired(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Partner scores with two standard errors, and the edges gained and lost. Dark bars have q ≤ 0.05."""
    ax = axes(ax, (4.2, 0.2 * len(table) + 1))
    colours = np.where(table.get("q", np.ones(len(table))) <= 0.05, COLOURS[0], COLOURS[5]).tolist()
    ax.barh(range(len(table)), table["score"], 0.7, xerr=2 * table["uncertainty"], color=colours)
    names = [f"{gene} (+{gained} −{lost})" for gene, gained, lost in table[["gained", "lost"]].itertuples()]
    ax.set_yticks(range(len(table)), names, fontsize=8)
    ax.set(xlabel="Partner score", ylim=(len(table) - 0.4, -0.6))
    return ax


def knockdowns(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Viability after each knockdown, coloured by the paper's test, with a star where q is at most 0.05."""
    ax, table = axes(ax, (max(0.22 * len(table) + 1.5, 4), 3.2)), table.sort_values("percent", kind="stable")
    colours = np.where(table["p_paper"] > 0.05, GREY, np.where(table["percent"] < 100, COLOURS[0], COLOURS[1]))
    ax.bar(range(len(table)), table["percent"], yerr=table["sd"], color=colours.tolist(), error_kw={"linewidth": 0.8})
    for position in np.flatnonzero(table["q"] <= 0.05).tolist():
        ax.text(position, (table["percent"] + table["sd"]).iloc[position], "*", ha="center")
    ax.axhline(100, color="black", linewidth=0.7, linestyle=":")
    ax.set_xticks(range(len(table)), table.index, rotation=90, fontsize=8)
    ax.set(ylabel="Viability (% of control)", xlim=(-0.8, len(table) - 0.2))
    return ax


def count_histogram(counts: pd.Series, label: str, marks: Mapping[str, float] | None = None) -> Axes:
    """How many genes have each count, with a line at each of the named `marks`."""
    ax = sns.histplot(x=counts.to_numpy(), discrete=True, shrink=0.85, color=COLOURS[5], ax=axes(None, (6, 3)))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=label, ylabel="Genes")
    for name, count in (marks or {}).items():
        ax.axvline(count, color=COLOURS[1], label=name)
        ax.legend()
    return ax


def volcano(table: pd.DataFrame, labels: Sequence[str], ax: Axes | None = None, named: int = 12) -> Axes:
    """Rows of `fusion.differential_expression` between two named groups. Dotted lines mark a twofold change."""
    ax, points = axes(ax, (5.6, 4.2)), table[["log2_fold"]].assign(height=-np.log10(table["p"].clip(lower=1e-300)))
    _called_points(ax, points, table["q"], table.groupby(table["t"] > 0).head(named // 2).index)
    ax.set(xlabel=f"log2 fold, {labels[0]} over {labels[1]}", ylabel="−log10 p")
    return ax


def _called_points(ax: Axes, points: pd.DataFrame, q: pd.Series, named: pd.Index) -> None:
    for rows, colour, name in ((q > 0.05, GREY, "q > 0.05"), (q <= 0.05, COLOURS[1], "q ≤ 0.05")):
        ax.scatter(*points[rows].to_numpy().T, s=9, c=colour, linewidths=0, rasterized=True, label=name)
    for twofold in (-1, 1):
        ax.axvline(twofold, color="black", linewidth=0.7, linestyle=":")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0)
    name_points(ax, points[(q <= 0.05) & points.index.isin(named)])


def rewiring_and_fold(table: pd.DataFrame, ax: Axes | None = None, named: int = 12) -> Axes:
    """Each gene's rewiring score against its change in level. The highest with q ≤ 0.05 are named."""
    ax = axes(ax, (5.6, 4.2))
    _called_points(ax, table[["log2_fold", "score"]], table["q"], table.index[table["q"] <= 0.05][:named])
    ax.set(xlabel="Change in level (log2 fold)", ylabel="Rewiring score")
    return ax


def cluster_correlations(first: pd.DataFrame, second: pd.DataFrame, labels: Sequence[str]) -> Figure:
    """Heat maps of genes' correlations with clusters, one for each group."""
    figure, each = panels(2, size=(0.27 * first.shape[1] + 1.1, 0.2 * len(first) + 2.3), sharey=True)
    for ax, table, label in zip(each, (first, second), labels, strict=True):
        heat_map(table, ax, "Correlation with its activity" * (ax is each[1]), (-1, 1))
        ax.set(title=label, xlabel="Cluster")
    return figure


def neighbourhood(gene: Any, partners: pd.DataFrame, labels: Sequence[str]) -> Figure:
    """A gene among its partners, which keep their places in both groups. An edge shows the correlation."""
    figure, each = panels(2, size=(4.1, 3.7))
    angles = np.pi / 2 + 2 * np.pi * (np.arange(len(partners)) + 0.5) / len(partners)
    x, y, scale = np.cos(angles), np.sin(angles), ScalarMappable(**_CORRELATION)  # type: ignore[arg-type]
    for ax, (_, r), label in zip(each, partners.items(), labels, strict=True):
        for name, across, up, angle, value in zip(r.index, x, y, np.degrees(angles), r, strict=True):
            ax.plot([0, across], [0, up], color=scale.to_rgba(value), linewidth=0.4 + 4 * abs(value), zorder=1)
            turn, side = (angle, "left") if across >= 0 else (angle + 180, "right")
            look = {"rotation": turn, "rotation_mode": "anchor", "ha": side, "va": "center", "size": 8}
            ax.text(1.1 * across, 1.1 * up, str(name), **look)
        ax.scatter(x, y, 55, r, edgecolors=GREY, zorder=2, **_CORRELATION)  # type: ignore[arg-type]
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": GREY}
        ax.text(0, 0, str(gene), ha="center", va="center", weight="bold", bbox=box)
        ax.set(title=label, xlim=(-1.8, 1.8), ylim=(-1.8, 1.8), aspect="equal")
        ax.set_axis_off()
    figure.colorbar(scale, ax=each, label=f"Spearman correlation with {gene}", shrink=0.7)
    return figure


def rewiring_map(genes: pd.DataFrame, ax: Axes | None = None, named: int = 12) -> Axes:
    """A laid-out network, with the genes at q ≤ 0.05 coloured by their score and the others grey."""
    ax, called = axes(ax, (6.8, 5.4)), genes[genes["q"] <= 0.05].sort_values("score", kind="stable")
    size = float(np.clip(20_000 / len(genes), 4, 30))
    ax.scatter(genes["x"], genes["y"], size, "#D9D9D9", linewidths=0, rasterized=True)
    ax.set_aspect("equal")
    ax.set_axis_off()
    if len(called):
        look: dict[str, Any] = {"cmap": "YlOrRd", "vmin": 0, "linewidths": 0, "rasterized": True}
        points = ax.scatter(called["x"], called["y"], 1.4 * size, called["score"], **look)
        ax.figure.colorbar(points, label="Rewiring score, where q ≤ 0.05", shrink=0.6)
        name_points(ax, called[["x", "y"]].tail(named))
    return ax


def p_histograms(p: pd.DataFrame) -> Figure:
    """A histogram of p-values for each column, with a line at the height of an even spread."""
    figure, each = panels(min(p.shape[1], 4), -(-p.shape[1] // 4), (3.0, 2.5), sharey=True)
    for ax, (name, values) in zip(each, p.items(), strict=False):
        sns.histplot(values.dropna(), bins=20, binrange=(0, 1), stat="percent", color=COLOURS[0], ax=ax)
        ax.axhline(5, color="black", linewidth=0.7, linestyle=":")
        ax.set(title=str(name), xlabel="p", ylabel="Genes (%)" if ax in each[::4] else "")
    for ax in each[p.shape[1] :]:
        ax.set_visible(False)
    return figure
