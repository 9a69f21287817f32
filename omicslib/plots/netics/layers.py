"""Figures of a cohort's layers of data: its events, its levels, and what each layer adds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from omicslib.network import Network
from omicslib.plots.common import COLOURS, axes, draw_network

__all__ = ["mediator_story", "oncoprint", "places_by_stage", "promoter_levels", "tumour_values"]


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
    """A mark for each event, with the samples sorted so that exclusive genes make stairs.

    `events` is bool genes x samples, or a dict of them by kind. Of GISTIC's "copy number", only 2 and -2 are marked.
    """
    layers = {"aberration": events} if isinstance(events, pd.DataFrame) else events
    samples = sorted({name for layer in layers.values() for name in layer.columns}, key=str)
    hits = np.zeros((len(layers), len(genes), len(samples)), dtype=bool)
    for i, (kind, layer) in enumerate(layers.items()):
        least = 2 if kind == "copy number" and not (layer.dtypes == "bool").all() else 1
        hits[i] = layer[layer.index.isin(genes)].astype(float).reindex(index=genes, columns=samples).abs() >= least
    ax, either = axes(ax, (7, 0.25 * len(genes) + 1)), hits.max(axis=0)
    rows = np.argsort(-either.sum(axis=1), kind="stable")
    columns = np.lexsort(~either[rows[::-1]]) if len(rows) else np.arange(len(samples))
    ax.barh(range(len(rows)), len(samples), height=0.8, color="#eeeeee")
    legend: list[Patch] = []
    for i, (kind, layer) in enumerate(zip(layers, hits, strict=True)):
        y, x = np.nonzero(layer[rows][:, columns])
        if len(x):  # each kind is thinner than the last, so that two in one cell both show
            ax.barh(y, 1, left=x, height=0.8 - 0.15 * len(legend), color=COLOURS[i % len(COLOURS)], linewidth=0)
            legend.append(Patch(color=COLOURS[i % len(COLOURS)], label=kind))
    ax.set_yticks(range(len(rows)), [f"{genes[row]} {either[row].mean():.0%}" for row in rows], fontsize=8)
    ax.set(xlim=(0, len(samples)), ylim=(len(rows) - 0.4, -0.6), xlabel="Samples")
    ax.tick_params(left=False)
    ax.spines["left"].set_visible(False)
    if len(layers) > 1 and legend:
        ax.legend(handles=legend, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def places_by_stage(places: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A labelled line for each gene's place in a ranking (genes x stages), with the best place at the top."""
    ax = axes(ax)
    for i, (gene, row) in enumerate(places.iterrows()):
        ax.plot(row.to_numpy(), marker="os^vDPX*"[i % 8], markersize=4, linewidth=1.2, label=str(gene))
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
    import seaborn as sns

    ax = axes(ax, (5.4, 0.27 * values.shape[1] + 0.9))
    long = values.astype(float).melt(var_name="measure", value_name="level").dropna()
    sns.boxplot(long, x="level", y="measure", color=COLOURS[0], fill=False, width=0.6, fliersize=2.5, ax=ax)
    ax.xaxis.set_major_locator(MaxNLocator(6))
    ax.set(xlabel="", ylabel="")
    return ax
