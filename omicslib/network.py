"""A network of named genes, held as a sparse adjacency matrix."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib.errors import InputError, require_unique

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Genes and the edges between them: `adjacency[i, j]` is 1 for an edge from gene i to gene j.

    Any non-zero entry of the matrix given is an edge. Weights and self-loops are dropped, an undirected network is
    made symmetric, and the result is stored as a float64 `csr_array` with sorted indices.

    Attributes
    ----------
    genes
        The genes' names, each once.
    adjacency
        A sparse matrix, genes x genes.
    directed
        Whether an edge runs one way only.

    Examples
    --------
    >>> chain = Network.from_edges([("A", "B"), ("B", "C"), ("C", "B")])
    >>> chain
    Network(3 genes, 2 edges, undirected)
    >>> chain.degree().to_dict()
    {'A': 1, 'B': 2, 'C': 1}
    """

    genes: pd.Index
    adjacency: sparse.csr_array
    directed: bool = False
    attrs: dict[str, Any] = field(default_factory=dict, compare=False)  # as in pandas; readers leave notes here

    def __post_init__(self) -> None:
        genes, given = pd.Index(self.genes, name="gene"), sparse.coo_array(self.adjacency)
        require_unique(genes, "the network names these genes")
        if given.shape != (len(genes), len(genes)):
            raise InputError(f"the network has {len(genes)} genes, but its adjacency matrix has shape {given.shape}")
        if np.isnan(given.data).any():
            raise InputError("the network's adjacency matrix has missing values")
        keep = (given.data != 0) & (given.row != given.col)
        rows, columns = given.row[keep].astype(np.int32), given.col[keep].astype(np.int32)
        if not self.directed:
            rows, columns = np.concatenate([rows, columns]), np.concatenate([columns, rows])
        adjacency = sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=given.shape)
        object.__setattr__(self, "genes", genes)
        object.__setattr__(self, "adjacency", adjacency.astype(np.float64))

    @classmethod
    def from_edges(
        cls, pairs: Iterable[Any] | pd.DataFrame, directed: bool = False, genes: Iterable[Any] = ()
    ) -> Network:
        """Build from (source, target) pairs, or a frame's first two columns. `genes` adds genes that have no edge.

        If `directed`, an edge runs only from its first gene to its second. Genes are sorted by name, so the order of
        the edges has no effect on any result.
        """
        frame = pairs if isinstance(pairs, pd.DataFrame) else pd.DataFrame(list(pairs) or None, columns=[0, 1])
        names = np.concatenate([frame.iloc[:, 0], frame.iloc[:, 1], np.array(list(genes), dtype=object)])
        codes, index = pd.factorize(names, sort=True)
        if (codes < 0).any():
            raise InputError("an edge of the network lacks one of its two genes")
        count = len(frame)
        edges = (np.ones(count), (codes[:count], codes[count : 2 * count]))
        return cls(pd.Index(index), sparse.coo_array(edges, shape=(len(index), len(index))), directed)

    @classmethod
    def from_networkx(cls, graph: nx.Graph) -> Network:
        """The nodes and edges of a networkx graph, without their attributes."""
        return cls.from_edges(graph.edges(), graph.is_directed(), graph.nodes)

    def to_networkx(self) -> nx.Graph:
        """A `Graph`, or a `DiGraph` if the network is directed."""
        import networkx as nx

        graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.genes)
        graph.add_edges_from(self.edges().itertuples(index=False))
        return graph

    @property
    def n_edges(self) -> int:
        """The number of edges; an undirected edge counts once."""
        return int(self.adjacency.nnz if self.directed else self.adjacency.nnz // 2)

    def edges(self) -> pd.DataFrame:
        """A row for each edge, with the columns `source` and `target`."""
        entries = self.adjacency.tocoo()
        keep = slice(None) if self.directed else entries.row < entries.col
        return pd.DataFrame({"source": self.genes[entries.row[keep]], "target": self.genes[entries.col[keep]]})

    def degree(self) -> pd.Series:
        """Each gene's number of edges; in a directed network, those in and those out together."""
        counts = np.diff(self.adjacency.indptr).astype(np.int64)
        if self.directed:
            counts += np.bincount(self.adjacency.indices, minlength=len(self.genes))
        return pd.Series(counts, index=self.genes, name="degree")

    def subnetwork(self, genes: Iterable[Any]) -> Network:
        """Those of `genes` that the network has, in the network's order, and the edges among them."""
        return self.reindex(self.genes[self.genes.isin(list(genes))])

    def reindex(self, genes: Iterable[Any]) -> Network:
        """The network over exactly `genes`, in their order. A gene that is new to it has no edge."""
        index = pd.Index(list(genes))
        require_unique(index, "these genes are named")
        position, entries = index.get_indexer(self.genes), self.adjacency.tocoo()
        rows, columns = position[entries.row], position[entries.col]
        keep = (rows >= 0) & (columns >= 0)
        adjacency = sparse.coo_array((entries.data[keep], (rows[keep], columns[keep])), shape=(len(index),) * 2)
        return Network(index, adjacency, self.directed)

    def union(self, *others: Network) -> Network:
        """Every gene and edge of this network and the others; directed if any of them is."""
        networks = (self, *others)
        genes = pd.Index(np.concatenate([network.genes for network in networks])).unique().sort_values()
        adjacency = sum(network.reindex(genes).adjacency for network in networks)
        return Network(genes, adjacency, any(network.directed for network in networks))

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"Network({len(self.genes):,} genes, {self.n_edges:,} edges, {kind})"
