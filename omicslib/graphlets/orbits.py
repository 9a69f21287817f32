"""How often each gene takes each place in the subgraphs of two to four genes, and the distances built on that."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from omicslib.errors import InputError, a_few, require_unique
from omicslib.graphlets import _kernels
from omicslib.network import Network

__all__ = ["correlation_distances", "correlation_matrix", "orbit_counts", "orbit_distance"]

MAX_DEGREE = 2_000_000  # the cube of a larger degree overflows int64
MAX_PATHS = 20_000_000_000  # the sum over the edges of the smaller degree; a few minutes of counting
# The 11 orbits that do not follow from the others (Yaveroğlu et al. 2014), each with the number of orbits that affect
# it (Milenković and Pržulj 2008).
_AFFECTED_BY = pd.Series([1, 2, 2, 3, 4, 3, 3, 4, 3, 4, 4], index=[f"o{i}" for i in (0, 1, 2, *range(4, 12))])


def orbit_counts(network: Network) -> pd.DataFrame:
    """Each gene's count of the 15 orbits of the graphlets of two to four genes, numbered as in Pržulj (2007).

    A graphlet is a connected induced subgraph, and an orbit is a place in it: `o0` is the degree, `o3` the number of
    triangles, `o14` the number of 4-cliques. Only triangles, 4-cycles and 4-cliques are searched for. The other counts
    follow from counts of subgraphs that need not be induced, less the denser graphlets that hold them. Memory grows
    with the number of edges.

    Parameters
    ----------
    network
        An undirected network.

    Returns
    -------
    Genes x `o0` to `o14`: exact counts, numbered as in ORCA.

    Notes
    -----
    Degrees may be up to 2,000,000, and the sum over the edges of the smaller degree up to 2e10.

    References
    ----------
    Pržulj (2007), Bioinformatics 23, e177. Hočevar and Demšar (2014), Bioinformatics 30, 559.

    Examples
    --------
    >>> kite = Network.from_edges([("A", "B"), ("B", "C"), ("A", "C"), ("C", "D")])
    >>> orbit_counts(kite)[["o0", "o1", "o2", "o3", "o9", "o10", "o11"]]
          o0  o1  o2  o3  o9  o10  o11
    gene
    A      2   1   0   1   0    1    0
    B      2   1   0   1   0    1    0
    C      3   0   2   1   0    0    1
    D      1   2   0   0   1    0    0
    """
    if network.directed:
        raise InputError("graphlet orbits need an undirected network: use Network(network.genes, network.adjacency)")
    degree = np.diff(network.adjacency.indptr).astype(np.int64)
    if degree.max(initial=0) > MAX_DEGREE:
        raise InputError(f"a gene has {degree.max():,} edges; orbits are counted for up to {MAX_DEGREE:,} a gene")
    order = np.argsort(degree, kind="stable").astype(np.uint32)
    rank = np.argsort(order).astype(np.uint32)
    d = degree[order]
    start = np.concatenate([[0], d.cumsum()]).astype(np.uint32)
    indptr, indices = network.adjacency.indptr.astype(np.uint32), network.adjacency.indices.astype(np.uint32)
    neighbours, later = _kernels.renumber(indptr, indices, order, rank, start)
    ahead = start[1:] - later
    if (paths := int(ahead @ d)) > MAX_PATHS:
        raise InputError(f"the network is too dense to count orbits: {paths:.1e} paths, of {MAX_PATHS:.0e} at most")

    cycles, o14, opposite = np.zeros((3, len(d)), dtype=np.int64)
    shared = np.zeros(len(neighbours), dtype=np.int32)
    _kernels.cycles_and_triangles(start, later, neighbours, cycles, shared)
    _kernels.cliques_and_diamonds(start, later, neighbours, shared, int(ahead.max(initial=0)), o14, opposite)

    def over_edges(values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, neighbours.view(np.int32), start.view(np.int32)), shape=(len(d), len(d)))

    # The other orbits are solved for from the densest down. `triangles` holds their number on each edge.
    triangles, ones = over_edges(shared.astype(np.int64)), np.ones_like(d)
    edges = over_edges(np.ones_like(triangles.data))
    o3 = triangles @ ones // 2
    onward = edges @ (d - 1)
    o13 = over_edges(triangles.data**2) @ ones // 2 - o3 - 3 * o14
    o12 = opposite - o3 - 3 * o14
    o11 = o3 * (d - 2) - 2 * o13 - 3 * o14
    o10 = triangles @ (d - 2) - 2 * o12 - 2 * o13 - 6 * o14
    o9 = edges @ o3 - 2 * o3 - 2 * o12 - 3 * o14
    o8 = cycles - o12 - o13 - 3 * o14
    o7 = d * (d - 1) * (d - 2) // 6 - o11 - o13 - o14
    o6 = edges @ ((d - 1) * (d - 2) // 2) - o9 - o10 - 2 * o12 - o13 - 3 * o14
    o5 = (d - 1) * onward - 2 * o3 - 2 * o8 - o10 - 2 * o11 - 2 * o12 - 4 * o13 - 6 * o14
    o4 = edges @ onward - d * (d - 1) - 2 * o3 - 2 * o8 - 2 * o9 - o10 - 4 * o12 - 2 * o13 - 6 * o14
    o2 = d * (d - 1) // 2 - o3
    o1 = onward - 2 * o3
    counts = np.column_stack([d, o1, o2, o3, o4, o5, o6, o7, o8, o9, o10, o11, o12, o13, o14])
    return pd.DataFrame(counts[rank], index=network.genes, columns=[f"o{i}" for i in range(15)])


def orbit_distance(counts_a: pd.DataFrame, counts_b: pd.DataFrame) -> pd.Series:
    r"""How differently each gene is wired in two networks' `orbit_counts`, in [0, 1): the paper's equations 15 and 16.

    It is the weighted mean of :math:`|\log(a_i + 1) - \log(b_i + 1)| / \log(\max(a_i, b_i) + 2)` over the 11
    non-redundant orbits. The weight is :math:`1 - \log o_i / \log 73`, where :math:`o_i` orbits affect orbit i.
    """
    genes = counts_a.index[counts_a.index.isin(counts_b.index)]
    if genes.empty:
        raise InputError(f"the two networks share no gene: {a_few(counts_a.index)} against {a_few(counts_b.index)}")
    a, b = (_non_redundant(counts)[counts.index.get_indexer(genes)] for counts in (counts_a, counts_b))
    weights = 1 - np.log(_AFFECTED_BY.to_numpy()) / np.log(73)
    apart = np.abs(np.log1p(a) - np.log1p(b)) / np.log(np.maximum(a, b) + 2)
    return pd.Series((apart * weights).sum(axis=1) / weights.sum(), index=genes, name="distance")


def correlation_matrix(counts: pd.DataFrame) -> pd.DataFrame:
    """A network's signature: Spearman's correlation, over its genes, between the 11 non-redundant `orbit_counts`.

    One more gene, with every count 1, keeps the correlation defined for an orbit that never occurs (Yaveroğlu et al.
    2014). An orbit that is 1 for every gene is still constant, and correlates with no other.
    """
    values = np.vstack([_non_redundant(counts), np.ones(len(_AFFECTED_BY))])
    ranks = pd.DataFrame(values).rank().to_numpy() - (len(values) + 1) / 2
    products = np.einsum("gi,gj->ij", ranks, ranks)
    lengths = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), 1))
    correlations = np.clip(products / np.outer(lengths, lengths), -1, 1)
    np.fill_diagonal(correlations, 1)
    return pd.DataFrame(correlations, index=_AFFECTED_BY.index.rename("orbit"), columns=_AFFECTED_BY.index)


def correlation_distances(matrices: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """GCD-11 between every two networks: the Euclidean distance between their `correlation_matrix`'s upper halves."""
    if not matrices:
        raise InputError("there is no network to compare")
    upper = [matrix.to_numpy()[np.triu_indices(len(matrix), 1)] for matrix in matrices.values()]
    return pd.DataFrame(squareform(pdist(upper)), index=list(matrices), columns=list(matrices))


def _non_redundant(counts: pd.DataFrame) -> np.ndarray:
    require_unique(counts.index, "the orbit counts name these genes")
    values = counts.reindex(columns=_AFFECTED_BY.index).to_numpy(dtype=float)
    usable = (np.isfinite(values) & (values >= 0)).all(axis=0)
    if not usable.all():
        raise InputError(f"the counts of these orbits are missing or negative: {a_few(_AFFECTED_BY.index[~usable])}")
    return values
