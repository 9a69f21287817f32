"""Figures of notebooks 20 and 22: heat on a network, the tests for drivers, and rankings against one another."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from omicslib.network import Network
from omicslib.plots.common import COLOURS, GREY, axes, heat_map, name_points

__all__ = [
    "heat_on_network",
    "mediator_sources",
    "method_boxes",
    "method_gains",
    "method_lines",
    "observed_against_expected",
    "p_against_chance",
    "pathway_heat_map",
    "rank_against_degree",
]

_METHODS = {
    "NetICS": (COLOURS[0], "o"),
    "NetICS, corrected": (COLOURS[5], "P"),
    "Pool1dir": (COLOURS[1], "s"),
    "Pool2dir": (COLOURS[2], "^"),
    "Aberration frequency": (COLOURS[4], "v"),
    "Differential frequency": (COLOURS[3], "D"),
    "Degree": (COLOURS[6], "x"),
}


def heat_on_network(
    network: Network, places: Mapping[str, tuple[float, float]], heat: pd.Series, colour: str, ax: Axes | None = None
) -> Axes:
    """A handful of genes at their `places`, each shaded by its heat and labelled with it."""
    ax, xy = axes(ax), np.array([places[gene] for gene in heat.index])
    for source, target in network.edges().itertuples(index=False):
        arrow = {"arrowstyle": "-|>", "color": "#555555", "shrinkA": 19, "shrinkB": 19}
        ax.annotate("", places[target], places[source], arrowprops=arrow)
    ax.scatter(xy[:, 0], xy[:, 1], s=1300, color=colour, alpha=0.7 * heat.to_numpy() / heat.max(), linewidths=0)
    ax.scatter(xy[:, 0], xy[:, 1], s=1300, facecolors="none", edgecolors="#555555")
    for (gene, value), (x, y) in zip(heat.items(), xy, strict=True):
        ax.text(x, y, f"{gene}\n{value:.2g}", ha="center", va="center", fontsize=8.5)
    ax.margins(0.2)
    ax.set_axis_off()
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
    if called.any():
        sns.scatterplot(
            hit[called], x="expected", y="observed", color=COLOURS[1], s=24, label="driver, q ≤ 0.05", ax=ax
        )
        ax.legend(loc="upper left")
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
    ax, palette = axes(ax), {method: colour for method, (colour, _) in _METHODS.items() if method in values}
    long = values[list(palette)].melt(var_name="method", value_name="value", ignore_index=False).reset_index()
    by_n = "n" in long
    sns.boxplot(
        long,
        x="n" if by_n else "method",
        y="value",
        hue="method",
        palette=palette,
        fill=False,
        whis=(0, 100),
        gap=0.2,
        ax=ax,
    )
    if by_n:  # the panels share one legend
        ax.get_legend().remove()
    ax.set(xlabel="", ylabel="")
    return ax


def method_lines(values: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A labelled line over the index for each method's column."""
    ax = axes(ax)
    for method, (colour, marker) in _METHODS.items():
        if method in values:
            ax.plot(values[method].dropna(), color=colour, marker=marker, markersize=4, linewidth=1.2, label=method)
    return ax


def method_gains(values: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Cohorts x rankings, as a labelled point for each cohort over a bar for the mean."""
    ax = axes(ax)
    long = values.rename_axis(index="cohort", columns="ranking").stack().rename("value").reset_index()
    sns.barplot(long, x="value", y="ranking", errorbar=None, color=GREY, alpha=0.35, width=0.7, ax=ax)
    for i, (cohort, row) in enumerate(values.iterrows()):
        heights = [place + 0.5 * ((i + 0.5) / len(values) - 0.5) for place in range(len(row))]
        ax.scatter(row, heights, s=16, color=COLOURS[i % len(COLOURS)], marker="os^vDPX*"[i % 8], label=str(cohort))
    ax.set(xlabel="", ylabel="", xlim=(0, None))
    return ax
