"""Sets of layers: their common genes, their combinations, the edges that they share, and their core."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib.errors import InputError, require_count
from omicslib.network import Network

__all__ = ["best_connected", "layer_combinations", "layer_overlap"]

Layers = Mapping[Any, Network] | Sequence[Network]
_EVERY_COMBINATION_UP_TO = 4  # layers


def align(layers: Layers) -> tuple[pd.Index, dict[Any, sparse.csr_array]]:
    """The genes of all layers, and each layer's adjacency matrix over them, by its name or position."""
    named = dict(layers) if isinstance(layers, Mapping) else dict(enumerate(layers)) if np.iterable(layers) else {}
    if not named or not all(isinstance(layer, Network) for layer in named.values()):
        raise InputError("layers must be a dict or a list of one or more Networks")
    for name, layer in named.items():
        if layer.directed:
            raise InputError(f"layer {name} is directed, but fusion needs undirected networks")
    if not any(layer.n_edges for layer in named.values()):
        raise InputError("no layer has an edge")
    genes = next(iter(named.values())).genes
    if all(layer.genes.equals(genes) for layer in named.values()):
        return genes, {name: layer.adjacency for name, layer in named.items()}
    names = pd.Index(np.concatenate([layer.genes for layer in named.values()]), name="gene")
    shared = names[names.duplicated()]
    filled = {name: layer for name, layer in named.items() if layer.n_edges}
    for name, layer in filled.items():
        if len(filled) > 1 and not layer.genes.isin(shared).any():
            raise InputError(f"layer {name} shares no gene with the others: are its genes named in another way?")
    genes = names.unique().sort_values()
    return genes, {name: layer.reindex(genes).adjacency for name, layer in named.items()}


def layer_combinations(layers: Layers) -> dict[str, dict[str, Network]]:
    """Every choice of layers, named as "PPI + GI"; of more than four, each alone, all but each, and the whole."""
    genes, matrices = align(layers)
    whole = {name: Network(genes, matrix) for name, matrix in matrices.items()}
    names = [name for name, layer in whole.items() if layer.n_edges]
    sizes = range(1, len(names)) if len(names) <= _EVERY_COMBINATION_UP_TO else (1, len(names) - 1)
    choices = [*(choice for size in sizes for choice in combinations(names, size)), tuple(whole)]
    return {" + ".join(map(str, choice)): {name: whole[name] for name in choice} for choice in choices}


def layer_overlap(layers: Layers) -> pd.DataFrame:
    """By `layer_combinations`: the `edges` that all its layers have, those that `only` they have, and `by_chance`."""
    genes, matrices = align(layers)
    depth, pairs, rows = sum(matrices.values()), len(genes) * (len(genes) - 1) / 2, {}
    for name, choice in layer_combinations(layers).items():
        filled = [layer for layer in choice.values() if layer.n_edges]
        shared = sparse.csr_array(sum(layer.adjacency for layer in filled) == len(filled))
        only = shared.multiply(depth == len(filled))
        by_chance = pairs * np.prod([layer.n_edges / pairs for layer in filled])
        rows[name] = (len(filled), shared.count_nonzero() // 2, only.count_nonzero() // 2, by_chance)
    table = pd.DataFrame.from_dict(rows, "index", columns=["layers", "edges", "only", "by_chance"])
    return table.rename_axis("combination")


def best_connected(layers: Layers, count: int) -> dict[str, Network]:
    """The layers among the `count` genes with most edges in all layers together. Ties go by name."""
    require_count("the number of genes", count, 2)
    genes, matrices = align(layers)
    degree = pd.Series(sum(matrix.sum(axis=1) for matrix in matrices.values()), genes).sort_index()
    kept = degree.sort_values(ascending=False, kind="stable").index[:count]
    return {name: Network(genes, matrix).subnetwork(kept) for name, matrix in matrices.items()}
