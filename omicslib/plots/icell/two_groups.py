"""Figures of rewiring between two groups of samples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from omicslib.plots.common import COLOURS, GREY, axes, heat_map, name_points, panels

__all__ = ["cluster_correlations", "neighbourhood", "p_histograms", "rewiring_and_fold", "rewiring_map", "volcano"]

_CORRELATION = {"cmap": "RdBu_r", "norm": Normalize(-1, 1)}


def volcano(table: pd.DataFrame, labels: Sequence[str], ax: Axes | None = None, named: int = 12) -> Axes:
    """Rows of `fusion.differential_expression` between two named groups. Dotted lines mark a twofold change."""
    ax, points = axes(ax, (5.6, 4.2)), table[["log2_fold"]].assign(height=-np.log10(table["p"].clip(lower=1e-300)))
    _called_points(ax, points, table["q"], table.groupby(table["t"] > 0).head(named // 2).index)
    ax.set(xlabel=f"log2 fold, {labels[0]} over {labels[1]}", ylabel="−log10 p")
    return ax


def _called_points(ax: Axes, points: pd.DataFrame, q: pd.Series, named: pd.Index) -> None:
    for rows, colour, name in ((q > 0.05, GREY, "q > 0.05"), (q <= 0.05, COLOURS[1], "q ≤ 0.05")):
        ax.scatter(*points[rows].to_numpy().T, 9, colour, linewidths=0, rasterized=True, label=name)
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
