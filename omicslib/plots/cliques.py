"""Drawings of clique modules, and of how their genes fare as hubs and in the survival test."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicslib.cliques import Controls, Module, hub_benchmark
from omicslib.network import Network
from omicslib.plots.common import COLOURS, DOTTED, GREY, MOST_NAMES, axes, draw_network, heat_map

__all__ = ["clique_links", "clique_module", "control_draws", "gene_shares", "hub_lists", "module_correlations"]
__all__ += ["split_p_values"]

FILLS = ["#F7F0A0", "#DDDDDD", "#F5C880"]  # the paper's yellow, grey and orange
LARGEST_DRAWN = 24


def clique_module(network: Network, module: Module | None, title: str = "", ax: Axes | None = None) -> Axes:
    """A pair or chain as the paper draws it, with each clique on a ring; or, if too large for that, `clique_links`."""
    ax = axes(ax, (7.5, 2.8))
    if module is None:
        return _nothing(ax, f"{title}: none")
    sizes, links = " + ".join(str(len(clique)) for clique in module.cliques), " and ".join(map(str, module.cross_edges))
    ax.set_title(f"{title}: {sizes} genes, {links} cross edges", size=9.5)
    if (largest := max(map(len, module.cliques))) > LARGEST_DRAWN:
        return clique_links(network, module, ax)
    places, clique_of = {}, {}
    for i, clique in enumerate(module.cliques):
        # Genes take turns on the ring's two sides, each a step below the last, so that no two names meet.
        for step, (gene, y) in enumerate(zip(clique, np.linspace(1, -1, len(clique) + 1), strict=False)):
            y -= 1 / len(clique)
            places[gene], clique_of[gene] = (3.3 * i + (-1) ** step * np.sqrt(1 - y**2), y * len(clique) ** 0.5), i
    drawn = network.subnetwork(module.genes).edges().to_numpy().tolist()
    steps = {(a, b): abs(clique_of[a] - clique_of[b]) for a, b in drawn}  # 0 within a clique, and 2 from A to C
    lines = {edge: COLOURS[1 if step else 5] for edge, step in steps.items() if step < 2}
    fills = {gene: FILLS[i] for gene, i in clique_of.items()}
    return draw_network(Network.from_edges(list(lines)), ax, places, fills, lines, min(9, 6 + 20 / largest))


def clique_links(network: Network, module: Module, ax: Axes | None = None) -> Axes:
    """The cross edges of a pair or chain as a grid: clique B down the side, and A (and C) along the bottom."""
    first, middle, *last = module.cliques
    ends = {gene: number for number, clique in enumerate([first, *last], 1) for gene in clique}
    edges = network.reindex([*middle, *ends]).adjacency[: len(middle), len(middle) :].toarray() > 0
    grid = pd.DataFrame(edges * list(ends.values()), list(middle), list(ends))
    ax = heat_map(grid, axes(ax, (5.4, 3.8)), limits=(0, 2), cmap=["#EEEEEE", *COLOURS[:2]])
    ax.set(xlabel="Clique A (blue)" + " and clique C (orange)" * len(last), ylabel="Clique B")
    return ax


def module_correlations(correlations: pd.DataFrame, threshold: float, ax: Axes | None = None) -> Axes:
    """The correlations among a module's 60 best connected genes: blue for an edge, and with a dot if there is none."""
    ax = axes(ax, (5.4, 4.6))
    if correlations.empty:
        return _nothing(ax, "No clique")
    genes = ((correlations >= threshold).sum() + correlations.mean() / 2).nlargest(MOST_NAMES).index
    shown = correlations.loc[genes, genes].mask(np.eye(len(genes), dtype=bool))
    reach = float(np.clip(np.nanmax(abs(shown - threshold)), 0.01, max(1 - threshold, 0.01)))
    heat_map(shown, ax, "Correlation", (threshold - reach, threshold + reach), cmap="RdBu")
    rows, columns = np.nonzero(shown.to_numpy() < threshold)
    ax.scatter(columns + 0.5, rows + 0.5, s=min(12, 90 / len(genes)), color="black", linewidths=0)
    ax.set(facecolor=GREY, xlabel=f"{len(genes)} of {len(correlations):,} genes" * (len(genes) < len(correlations)))
    return ax


def hub_lists(scores: pd.DataFrame, key: Sequence[str], ax: Axes | None = None) -> Axes:
    """The paper's validation: which of the `key` genes are in each hub score's top 20, and in its top 50."""
    lists = {name: [hub_benchmark(scores[[name]], top, 1) for top in (20, 50)] for name in scores}
    grid = pd.DataFrame({name: {gene: sum(gene in top for top in lists[name]) for gene in key} for name in lists})
    grid = grid.loc[grid.sum(axis=1).nlargest(MOST_NAMES).index]
    ax = heat_map(grid.T, axes(ax, (8, 3.9)), limits=(0, 2), cmap=["#EEEEEE", COLOURS[5], COLOURS[0]])
    ax.tick_params("y", labelsize=8)
    ax.set_title("Key genes in each score's top 20 (dark) and top 50 (light)")
    return ax


def gene_shares(shares: pd.Series, ax: Axes | None = None) -> Axes:
    """A bar for each gene's share of `cliques.bootstrap`'s resamples, highest first; in colour from one half."""
    ax, shares = axes(ax, (9, 2.2)), shares.sort_index().sort_values(ascending=False, kind="stable")
    ax.bar(range(len(shares)), shares, color=[COLOURS[0] if share >= 0.5 else GREY for share in shares])
    every = max(1, -(-len(shares) // (MOST_NAMES + 15)))
    ax.set_xticks(range(0, len(shares), every), shares.index[::every], rotation=90, fontsize=7.5)
    ax.set(ylabel="Share of resamples", ylim=(0, 1), xlim=(-0.7, len(shares) - 0.3))
    return ax


def split_p_values(runs: Mapping[str, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """For each table of `cliques.repeated_splits`, the share of splits with a p-value up to each level."""
    ax = axes(ax)
    for colour, (label, table) in zip(COLOURS, runs.items(), strict=False):
        ax.ecdf(table["p"].clip(lower=1e-4), color=colour, label=label)
    levels = np.geomspace(1e-4, 1, 100)
    ax.plot(levels, levels, color=GREY, linestyle="--", linewidth=1, label="chance")
    ax.axvline(0.05, **DOTTED)
    ax.set(xscale="log", xlim=(1e-4, 1), xlabel="Log-rank p", ylabel="Share of splits at or below")
    ax.legend(loc="upper left")
    return ax


def control_draws(controls: Controls, ax: Axes | None = None) -> Axes:
    """A dot for each draw of each of `cliques.survival_controls`, and a line at the genes' own result."""
    ax = axes(ax, (4.2, 2.4))
    for row, name in enumerate(controls.null):
        ax.scatter(controls.null[name], row + np.linspace(-0.25, 0.25, len(controls.null)), s=10, color=GREY)
    ax.axvline(controls.observed, color=COLOURS[0])
    ax.set_yticks(range(len(controls.p)), [f"{name}\np = {p:.2g}" for name, p in controls.p.items()])
    ax.set(xlabel="Mean log-rank z in the test halves", ylim=(len(controls.p) - 0.5, -0.5))
    return ax


def _nothing(ax: Axes, text: str) -> Axes:
    ax.text(0.5, 0.5, text, ha="center", va="center", color=GREY, transform=ax.transAxes)
    ax.set_axis_off()
    return ax
