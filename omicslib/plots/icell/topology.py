"""Figures of how a network is wired: its graphlets, its likeness to random models, and its map."""

import textwrap
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from omicslib.fusion.maps import FunctionalMap
from omicslib.network import Network
from omicslib.plots.common import COLOURS, axes, heat_map

__all__ = ["degree_tails", "fit_distances", "graphlet_key", "model_fits", "network_distances", "orbit_correlations"]
__all__ += ["domain_map"]

# Each graphlet's edges, and the orbit of each of its genes.
_GRAPHLETS = [
    ("01", [0, 0]),
    ("01 12", [1, 2, 1]),
    ("01 12 02", [3, 3, 3]),
    ("01 12 23", [4, 5, 5, 4]),
    ("01 12 13", [6, 7, 6, 6]),
    ("01 12 23 03", [8, 8, 8, 8]),
    ("01 12 02 23", [10, 10, 11, 9]),
    ("01 12 23 03 02", [13, 12, 13, 12]),
    ("01 12 23 03 02 13", [14, 14, 14, 14]),
]
_CORNERS = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])
# Okabe and Ito's first six, then others. So many cannot all differ for a colour-blind reader, who has the numbers.
_PALETTE = [*COLOURS[:6], "#332288", "#882255", "#999933", "#8C510A", "#AA44DD", "#114411", "#EE3377", "#55DDBB"]
_PALETTE += ["#E6D800", "#9999FF", "#88CC22", "#FFAA99"]
_UNNAMED, _NO_DOMAIN = "#555555", "#D9D9D9"


def graphlet_key(ax: Axes | None = None) -> Axes:
    """The nine graphlets of two to four genes, with each gene's orbit. The four redundant orbits are grey."""
    ax, left = axes(ax, (9.0, 1.3)), 0.0
    for edges, orbits in _GRAPHLETS:
        places = _CORNERS[: len(orbits)] + np.array([left, 0])
        for a, b in map(tuple, edges.split()):
            ax.plot(*places[[int(a), int(b)]].T, color="black", linewidth=1, zorder=1)
        for (x, y), orbit in zip(places, orbits, strict=True):
            ax.scatter(x, y, s=260, color="#666666" if orbit in (3, 12, 13, 14) else COLOURS[0], clip_on=False)
            ax.text(x, y, str(orbit), color="white", ha="center", va="center_baseline", fontsize=9, weight="bold")
        left = places[:, 0].max() + 1
    ax.set(aspect="equal", ylim=(-0.3, 1.3))
    ax.set_axis_off()
    return ax


def degree_tails(networks: Mapping[str, Network], ax: Axes | None = None) -> Axes:
    """For each network, the share of its genes that have at least a given degree, on log scales."""
    ax = axes(ax)
    for i, (name, network) in enumerate(networks.items()):
        share = network.degree().value_counts(normalize=True).sort_index(ascending=False).cumsum()
        ax.step(share.index, share, where="post", label=name, linestyle=("-", "--", ":")[i % 3])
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
    ax.legend(title="Model", loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def fit_distances(distances: pd.DataFrame, model: str, ax: Axes | None = None) -> Axes:
    """Histograms of one table of `graphlets.model_distances`: from the data to the model, and within the model."""
    ax, table = axes(ax), distances.to_numpy()
    groups = {
        f"{model} to {model}": table[1:, 1:][np.triu_indices(len(table) - 1, 1)],
        f"data to {model}": table[0, 1:],
    }
    bins = {"bins": 60, "binrange": (0, 1.05 * table.max() or 1)}
    sns.histplot(groups, stat="probability", common_norm=False, linewidth=0, alpha=0.8, ax=ax, **bins)
    ax.set(xlabel="GCD-11", ylabel="Share of pairs", ylim=(0, 1.25 * ax.get_ylim()[1]))
    sns.move_legend(ax, "upper center", ncols=2)
    return ax


def domain_map(places: pd.DataFrame, found: FunctionalMap | None, ax: Axes | None = None, named: int = 18) -> Axes:
    """Genes at their `places`, coloured by the domains of `fusion.safe`, if any. Up to 18 domains are `named`."""
    from adjustText import adjust_text

    ax = axes(ax, (8.6, 5.0))
    size = float(np.clip(16_000 / len(places), 3, 28))
    smooth = len(places) < 2000  # smoothing the edges of thousands of dots would double the file's size
    dots: dict[str, Any] = {"linewidths": 0, "antialiased": smooth, "rasterized": not smooth}
    ax.scatter(places["x"], places["y"], s=size, color=_NO_DOMAIN, **dots)
    ax.set(aspect="equal", anchor="E")
    ax.set_axis_off()
    if found is None or found.domains.empty:
        return ax

    colours = dict(zip(found.domains.index[:named], _PALETTE, strict=False))
    keys, numbers = {}, []
    for domain, name in found.domains["name"].items():
        members, colour = places.loc[found.genes.index[found.genes == domain]], colours.get(domain, _UNNAMED)
        ax.scatter(members["x"], members["y"], s=1.8 * size, color=colour, **dots)
        if domain in colours:
            middle = members.loc[((members - members.median()) ** 2).sum(axis=1).idxmin()]
            badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour, "linewidth": 1.2}
            numbers.append(ax.text(middle["x"], middle["y"], str(domain), size=8, bbox=badge))
            keys[colour] = textwrap.fill(f"{domain}  {name}", 48, subsequent_indent="     ")
        else:
            keys[colour] = f"Smaller domains ({len(found.domains) - len(colours)})"
    handles = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in keys]
    ax.legend(handles, keys.values(), loc="center left", bbox_to_anchor=(1, 0.5), title="Domain", alignment="left")
    adjust_text(numbers, ax=ax, expand=(1.6, 1.6), iter_lim=100, arrowprops={"arrowstyle": "-", "linewidth": 0.6})
    return ax
