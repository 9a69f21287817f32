"""The paper's evidence for its key genes, apart from survival: they are hubs, and they share pathways."""

import math
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from omicslib import stats
from omicslib.base.parallel import thread_map
from omicslib.cliques._walks import MAX_CLIQUES, PATH_SUMS, membership, neighbourhoods, path_sums
from omicslib.errors import InputError, require_count
from omicslib.network import Network

__all__ = ["enriched_terms", "hub_benchmark", "hub_scores", "shared_terms"]

LARGEST_CLIQUE = 170  # beyond it, MCC's factorials overflow float64
ROOTS = 256


def hub_scores(
    network: Network, removal: float | None = None, rounds: int = 1000, seed: int = 0, max_cliques: int = MAX_CLIQUES
) -> pd.DataFrame:
    """Genes x the twelve scores of the Cytoscape app cytoHubba, under its names.

    The network has N genes; gene v's component has n, and the diameter Δ; d is the distance from v.

    - `Degree`; `ClusteringCoefficient`: the share of v's pairs of neighbours that are joined.
    - `MNC`: the size of the largest component among v's neighbours. `DMNC`: its edges / MNC^1.7.
    - `MCC`: Σ (size − 1)! over the maximal cliques that hold v, single edges included.
    - `Closeness`: Σ 1 / d. `EcCentricity`: (n / N) / max d. `Radiality`: (n / N) Σ (Δ + 1 − d) / (n − 1), v included.
    - `Stress`, `Betweenness`: the number, and the share, of shortest paths through v, summed over ordered pairs.
    - `BottleNeck`: the breadth-first trees, one for each root, in which v and the genes below it are more than n / 4.
    - `EPC`: the mean size of v's component over `rounds` in which each edge is removed with probability `removal`.
      By default it is k / (k + 1) for the mean degree k, which leaves a gene about one edge: at a fixed rate a dense
      network stays in one piece, and all its genes score alike.

    The first ten equal cytoHubba's. BottleNeck depends on how ties between paths are broken (here, by `seed`), and
    cytoHubba's removal rate is not known, so those two agree with it in rank only.

    Parameters
    ----------
    network
        An undirected network.
    removal, rounds, seed
        For EPC and BottleNeck, as above.
    max_cliques
        As for `find_modules`.

    Returns
    -------
    Genes x scores.

    Notes
    -----
    A clique of over 170 genes is refused, as MCC overflows.

    References
    ----------
    Chin et al. 2014.

    Examples
    --------
    >>> kite = Network.from_edges([("A", "B"), ("A", "C"), ("B", "C"), ("C", "D")])
    >>> hub_scores(kite).loc["C", ["Degree", "MCC", "MNC", "Betweenness"]].tolist()
    [3.0, 3.0, 2.0, 4.0]
    """
    if removal is None:
        removal = 2 * network.n_edges / max(2 * network.n_edges + len(network.genes), 1)
    if not 0 <= removal <= 1:
        raise InputError(f"removal must be from 0 to 1, not {removal}")
    require_count("rounds", rounds)
    mcc = _clique_centrality(network, max_cliques)
    # Shuffled, since ties broken by name would route the paths through the genes early in the alphabet.
    names, rng = pd.Index(sorted(network.genes, key=str)), np.random.default_rng(seed)
    named = network.reindex(names[rng.permutation(len(names))])
    count, degree = len(named.genes), named.degree().to_numpy()
    graph = (named.adjacency.indptr.astype(np.int64), named.adjacency.indices.astype(np.int32))
    blocks = [np.arange(start, min(start + ROOTS, count)) for start in range(0, count, ROOTS)]
    sums = sum(thread_map(lambda roots: path_sums(*graph, roots), blocks), np.zeros((count, len(PATH_SUMS))))
    paths = pd.DataFrame(sums, named.genes, PATH_SUMS)
    largest, its_edges, triangles = neighbourhoods(*graph).T
    component = connected_components(named.adjacency, directed=False)[1]
    size, diameter = np.bincount(component)[component], paths["farthest"].groupby(component).transform("max")
    share = np.where(degree > 0, size / max(count, 1), 0)
    scores = paths.drop(columns=["farthest", "distances"]).assign(
        ClusteringCoefficient=2 * triangles / np.maximum(degree * (degree - 1), 1),
        Degree=degree,
        DMNC=its_edges / np.maximum(largest, 1) ** 1.7,
        EcCentricity=share / paths["farthest"].clip(lower=1),
        EPC=_percolation(named, removal, int(rounds), rng),
        MCC=mcc,
        MNC=largest,
        Radiality=share * (size * (diameter + 1) - paths["distances"]) / np.maximum(size - 1, 1),
    )
    return scores.loc[network.genes, sorted(scores.columns, key=str.lower)].astype(float)


def hub_benchmark(scores: pd.DataFrame, top: int = 20, lists: int = 2) -> list[str]:
    """The genes that are among the `top` of at least `lists` hub scores. A tie at the cut goes to the earlier name.

    >>> hub_benchmark(pd.DataFrame({"x": [3, 2, 1], "y": [1, 3, 2]}, index=["A", "B", "C"]), top=2)
    ['B']
    """
    require_count("top", top)
    require_count("lists", lists)
    # Rounded, so that sums which differ only by their order of addition tie.
    ranks = scores.loc[sorted(scores.index, key=str)].round(9).rank(method="first", ascending=False)
    return ranks.index[(ranks <= top).sum(axis=1) >= lists].tolist()


def _clique_centrality(network: Network, max_cliques: int) -> pd.Series:
    members = membership(network, 2, max_cliques)
    sizes, kind = np.unique(np.diff(members.indptr), return_inverse=True)
    weights = np.array([math.factorial(min(size, LARGEST_CLIQUE + 1) - 1) for size in sizes], dtype=float)
    mcc = members.T @ weights[kind]
    if sizes.max(initial=0) > LARGEST_CLIQUE or np.isinf(mcc).any():
        raise InputError(
            f"MCC, a factorial, overflows on a clique of {sizes.max():,} genes: raise the correlation threshold"
        )
    return pd.Series(mcc, network.genes)


def _percolation(network: Network, removal: float, rounds: int, rng: np.random.Generator) -> np.ndarray:
    edges, count = sparse.triu(network.adjacency).tocoo(), len(network.genes)
    total, batch = np.zeros(count), max(1, 1_000_000 // (edges.nnz + count + 1))
    for start in range(0, rounds, batch):  # a batch of rounds side by side, as one network
        copies = min(batch, rounds - start)
        copy, kept = np.nonzero(rng.random((copies, edges.nnz)) >= removal)
        ends = (edges.row[kept] + copy * count, edges.col[kept] + copy * count)
        thinned = sparse.csr_array((np.ones(len(kept)), ends), shape=(copies * count,) * 2)
        component = connected_components(thinned, directed=False)[1]
        total += np.bincount(component)[component].reshape(copies, count).sum(axis=0)
    return total / rounds


def enriched_terms(
    genes: Iterable[str], gene_sets: Mapping[str, Collection[str]], background: Iterable[str]
) -> pd.DataFrame:
    """`stats.enrichment` by set, best first: `size`, `overlap`, `p`, `q`, and the `genes` behind the result."""
    given, measured = set(genes), set(background)
    table = stats.enrichment(given, gene_sets, measured).drop(columns="fold")
    query = given & measured
    return table.assign(genes=[" ".join(sorted(map(str, query.intersection(gene_sets[name])))) for name in table.index])


def shared_terms(tables: Mapping[str, pd.DataFrame], top: int = 10, level: float = 0.05) -> pd.DataFrame:
    """Each cohort's q for the terms that lead any cohort's `enriched_terms`, and in how many `cohorts` they lead.

    A term leads if it is among the first `top`, with a q of at most `level`. The most widely shared come first.
    """
    best = [name for table in tables.values() for name in table.head(top).query(f"q <= {level}").index]
    counts = pd.Series(best, dtype=object).value_counts().sort_index()
    q = pd.DataFrame({f"q {name}": table["q"].reindex(counts.index, fill_value=1.0) for name, table in tables.items()})
    q = q.iloc[q.prod(axis=1).argsort(kind="stable")].assign(cohorts=counts)
    return q.sort_values("cohorts", ascending=False, kind="stable").rename_axis("set")
