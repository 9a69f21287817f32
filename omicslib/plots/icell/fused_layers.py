"""Figures of the fusion of layers: its factors, the enrichment of its clusters, and their stability."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist, squareform

from omicslib.network import Network
from omicslib.plots.common import COLOURS, GREY, axes, draw_network, heat_map, panels

__all__ = ["consensus_matrix", "edges_by_cluster", "factor_grid", "fusion_idea", "grouped_bars"]

_PAPER = [*(COLOURS[i] for i in (3, 1, 0, 2, 4, 5, 7)), GREY]  # the paper's pink, red, blue and green come first


def fusion_idea(layers: Mapping[str, Network], g: pd.DataFrame, icell: Network) -> Figure:
    """Three layers over nine genes, the G that they share, and the iCell that is cut from it."""
    figure, each = panels(5, size=(2.05, 2.3), width_ratios=[1, 1, 1, 0.5, 1])
    across, up = [-0.7, -1.4, -0.7, -0.6, 0, 0.6, 0.7, 1.4, 0.7], [0, -0.6, -1.2, 0.6, 1.4, 0.6, 0, -0.6, -1.2]
    places = dict(zip(g.index, zip(across, up, strict=True), strict=True))
    networks = {**layers, "iCell": icell}
    for ax, (name, network), colour in zip(
        [*each[:3], each[4]], networks.items(), np.roll(_PAPER[:4], -1), strict=True
    ):
        draw_network(network, ax, places, lines=dict.fromkeys(map(tuple, network.edges().to_numpy()), colour))
        ax.add_artist(Rectangle((0, 0), 1, 1, color="#F3F3F3", transform=ax.transAxes, zorder=0))
        ax.set_title(name, color=colour, weight="bold")
    factor_grid(g / g.max(), "G", each[3])
    for x, step in ((-0.85, "fuse"), (1.45, "cut")):
        each[3].text(x, 0.5, f"{step}\n⟶", transform=each[3].transAxes, ha="center", va="center", size=11)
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
        # seaborn's heat maps have cells of one size.
        shares = density.loc[sizes.index, sizes.index].clip(lower=norm.vmin)
        image = ax.pcolormesh(borders, borders, shares, cmap="Blues", norm=norm, rasterized=True)
        ax.set(title=name, xlabel="Genes, by cluster", ylim=(borders[-1], 0), aspect="equal")
    grid[0].set_ylabel("Genes, by cluster")
    figure.colorbar(image, ax=grid, label="Share of pairs joined", shrink=0.7, extend="min", pad=0.015)
    return figure


def grouped_bars(values: pd.DataFrame, label: str, ax: Axes | None = None) -> Axes:
    """Bars for each row's name, coloured by column. Rows of one name give their mean and standard deviation."""
    groups, kinds = values.index.unique(), values.shape[1]
    ax = axes(ax, (min(3.2 + len(groups) * max(0.2 * kinds, 0.9), 11), 3.4))
    names = [str(name).replace(", ", "\n") for name in values.index]
    long = values.set_axis(names).melt(var_name="kind", value_name=label, ignore_index=False).reset_index(names="group")
    palette = _PAPER[:kinds] if kinds <= len(_PAPER) else "husl"
    look = {"palette": palette, "saturation": 1, "err_kws": {"linewidth": 0.8}}
    sns.barplot(long, x="group", y=label, hue="kind", errorbar="sd", ax=ax, **look)
    sns.move_legend(ax, "upper left", bbox_to_anchor=(1, 1), title=None)
    ax.set(xlabel=None, ylim=(0, None))
    return ax


def consensus_matrix(clusterings: pd.DataFrame, title: str = "", ax: Axes | None = None) -> Axes:
    """The share of runs (columns) that put two genes together. Over 20 genes, like ones are set side by side."""
    few = len(clusterings) <= 20
    apart = pdist(clusterings.apply(lambda column: pd.factorize(column)[0]), "hamming")
    order = np.arange(len(clusterings)) if few else leaves_list(linkage(apart, "average"))
    together = pd.DataFrame(1 - squareform(apart), clusterings.index, clusterings.index).iloc[order, order]
    ax = heat_map(together, ax, "Share of runs in one cluster")
    label = "Gene" if few else f"{len(together):,} genes"
    ax.set(xlabel=label, ylabel=label, title=title)
    return ax
