"""How often each gene takes each place in the connected subgraphs of two to four genes."""

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib.errors import InputError
from omicslib.graphlets import _kernels
from omicslib.network import Network

__all__ = ["orbit_counts"]

MAX_DEGREE = 2_000_000  # the cube of a larger degree overflows int64
MAX_PATHS = 20_000_000_000  # the sum over the edges of the smaller degree; a few minutes of counting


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
        raise InputError(
            f"the network is too dense to count orbits: {paths:.1e} paths, and the limit is {MAX_PATHS:.0e}"
        )

    cycles, cliques, opposite = np.zeros((3, len(d)), dtype=np.int64)
    shared = np.zeros(len(neighbours), dtype=np.int32)
    _kernels.cycles_and_triangles(start, later, neighbours, cycles, shared)
    _kernels.cliques_and_diamonds(start, later, neighbours, shared, int(ahead.max(initial=0)), cliques, opposite)

    def over_edges(values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, neighbours.view(np.int32), start.view(np.int32)), shape=(len(d), len(d)))

    triangles = shared.astype(np.int64)
    counts = _induced(d, over_edges(np.ones_like(triangles)), over_edges(triangles), cycles, cliques, opposite)
    return pd.DataFrame(counts[rank], index=network.genes, columns=[f"o{i}" for i in range(15)])


def _induced(
    d: np.ndarray,
    edges: sparse.csr_array,
    shared: sparse.csr_array,
    cycles: np.ndarray,
    o14: np.ndarray,
    opposite: np.ndarray,
) -> np.ndarray:
    """Solve for the orbits from the densest down. `shared` holds the number of triangles on each edge."""
    ones = np.ones_like(d)
    o3 = shared @ ones // 2
    onward = edges @ (d - 1)
    squares = sparse.csr_array((shared.data**2, shared.indices, shared.indptr), shape=shared.shape) @ ones
    o13 = squares // 2 - o3 - 3 * o14
    o12 = opposite - o3 - 3 * o14
    o11 = o3 * (d - 2) - 2 * o13 - 3 * o14
    o10 = shared @ (d - 2) - 2 * o12 - 2 * o13 - 6 * o14
    o9 = edges @ o3 - 2 * o3 - 2 * o12 - 3 * o14
    o8 = cycles - o12 - o13 - 3 * o14
    o7 = d * (d - 1) * (d - 2) // 6 - o11 - o13 - o14
    o6 = edges @ ((d - 1) * (d - 2) // 2) - o9 - o10 - 2 * o12 - o13 - 3 * o14
    o5 = (d - 1) * onward - 2 * o3 - 2 * o8 - o10 - 2 * o11 - 2 * o12 - 4 * o13 - 6 * o14
    o4 = edges @ onward - d * (d - 1) - 2 * o3 - 2 * o8 - 2 * o9 - o10 - 4 * o12 - 2 * o13 - 6 * o14
    o2 = d * (d - 1) // 2 - o3
    o1 = onward - 2 * o3
    return np.column_stack([d, o1, o2, o3, o4, o5, o6, o7, o8, o9, o10, o11, o12, o13, o14])
