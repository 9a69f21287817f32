"""Preparing a directed network for diffusion, and damaging it on purpose. `Network.union` merges networks."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from omicslib.diffusion._cohort import in_name_order
from omicslib.errors import InputError, a_few
from omicslib.network import Network

__all__ = ["add_regulators", "largest_component", "perturb", "shuffle_genes"]


def largest_component(network: Network) -> Network:
    """The largest connected part, whatever the direction of the edges, with its genes in name order."""
    network = in_name_order(network)
    if not len(network.genes):
        return network
    labels = connected_components(network.adjacency, connection="weak")[1]
    return network.subnetwork(network.genes[labels == labels[np.bincount(labels)[labels].argmax()]])


def add_regulators(network: Network, targets: Network) -> Network:
    """The network with those edges of `targets`, from miRNAs or other regulators, that end at one of its genes."""
    edges = targets.edges()
    inside = edges[edges["target"].isin(network.genes)]
    if inside.empty:
        sides = f"({a_few(edges['target'].unique())}) is in the network ({a_few(network.genes)})"
        raise InputError(f"no target of a miRNA {sides}")
    return network.union(Network.from_edges(inside, directed=True))


def shuffle_genes(network: Network, seed: int = 0) -> Network:
    """A control network: the same edges, with the names shuffled within runs of 20 genes in the order of degree.

    A method that does as well on it owes nothing to which genes interact, only to how many partners each has.
    """
    network, rng = in_name_order(network), np.random.default_rng(seed)
    by_degree = np.lexsort((rng.random(len(network.genes)), -network.degree().to_numpy()))
    names = np.empty(len(by_degree), dtype=int)
    for start in range(0, len(names), 20):
        names[by_degree[start : start + 20]] = rng.permutation(by_degree[start : start + 20])
    return in_name_order(Network(network.genes[names], network.adjacency, network.directed))


def perturb(network: Network, change: str, fraction: float, seed: int = 0) -> Network:
    """The network after a random `fraction` of its edges is deleted or reversed, or as many absent ones are added.

    `change` is "delete", "add" or "reverse". An edge that is reversed onto an existing one merges with it.
    """
    if change not in ("delete", "add", "reverse"):
        raise InputError(f"change must be 'delete', 'add' or 'reverse', not {change!r}")
    if not isinstance(fraction, int | float | np.number) or not 0 <= fraction <= 1:
        raise InputError(f"the fraction of edges to {change} must be from 0 to 1, not {fraction!r}")
    network, rng = in_name_order(network), np.random.default_rng(seed)
    genes, entries = len(network.genes), network.adjacency.tocoo()
    edges = entries.row.astype(np.int64) * genes + entries.col
    count = round(float(fraction) * len(edges))
    if change == "add":
        taken = np.union1d(edges, np.arange(genes) * (genes + 1))
        if count > genes**2 - len(taken):
            raise InputError(f"the network has no room for {count:,} more edges")
        free = rng.choice(genes**2 - len(taken), count, replace=False)  # numbered among the absent edges
        edges = np.append(edges, free + np.searchsorted(taken - np.arange(len(taken)), free, side="right"))
    else:
        chosen, kept = np.split(rng.permutation(edges), [count])
        edges = kept if change == "delete" else np.append(kept, chosen % genes * genes + chosen // genes)
    adjacency = sparse.coo_array((np.ones(len(edges)), divmod(edges, genes)), shape=(genes, genes))
    return Network(network.genes, adjacency, directed=True)
