"""Figures of rewiring scores, and of how lists of genes fare against chance."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from omicslib.network import Network
from omicslib.plots.common import COLOURS, GREY, axes, panels

__all__ = ["count_histogram", "hit_rates", "knockdowns", "score_scatter", "top_rewired", "toy_states"]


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
