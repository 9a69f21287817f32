"""A network's map: its layout, and its domains by spatial analysis of functional enrichment (Baryshnikova 2016)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.cluster import hierarchy
from scipy.sparse import csgraph

from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, a_few, require_count
from omicslib.fusion._map_kernels import enriched, forces
from omicslib.fusion.clusters import GeneSets, membership
from omicslib.network import Network

__all__ = ["DomainTest", "FunctionalMap", "domain_test", "neighbourhoods", "safe", "spring_layout"]

MAX_MAP_GENES, MAX_NEIGHBOURS, MAX_SHUFFLES = 30_000, 20_000_000, 100_000
MAX_TESTS = 1_000_000_000  # genes times gene sets
_TETHER = 0.01  # the spring to the centre, as a share of an average gene's springs
_FEWEST_NEIGHBOURS, _BLOCK = 10, 256
_ALPHA, _SMALLEST_REGION, _CUT = 0.05, 10, 0.75


def spring_layout(network: Network, iterations: int = 300, seed: int = 0) -> pd.DataFrame:
    """Coordinates `x` and `y` that put joined genes close together, for up to 30,000 genes that have an edge.

    The forces are those of sfdp (Hu 2005): genes at distance d repel by 1 / d, and an edge pulls by d². They are summed
    exactly. From random places, each gene moves along its force by a step that shrinks over the `iterations`. A weak
    spring to the centre keeps the network's separate pieces in view.
    """
    require_count("iterations", iterations)
    require_count("seed", seed, 0)
    linked = _mappable(network.subnetwork(network.genes[network.degree() > 0]))
    n, mean_degree = len(linked.genes), linked.adjacency.nnz / len(linked.genes)
    indptr, indices = linked.adjacency.indptr.astype(np.uint32), linked.adjacency.indices.astype(np.uint32)
    width = np.cbrt(n / mean_degree)  # where the two forces balance in a network without structure
    places = (width * np.random.default_rng(seed).normal(size=(2, n))).astype(np.float32)
    force = np.empty_like(places)
    for step in np.geomspace(width, width / 500, iterations).tolist():
        forces(places[0], places[1], indptr, indices, force)
        force -= _TETHER * mean_degree * np.hypot(*places) * places
        places += step * force / np.maximum(np.hypot(*force), 1e-20)
    return pd.DataFrame(places.T.astype(float), index=linked.genes, columns=["x", "y"])


def neighbourhoods(network: Network, places: pd.DataFrame, percentile: float = 0.5) -> Network:
    """The network that joins every two genes within SAFE's radius of each other, in the layout `places`.

    Distance is the shortest way along the edges as they are drawn, and the radius is the given percentile of the
    distances between connected genes. In a small network, where that would leave nothing to test, the radius grows
    until the average gene has ten neighbours. Up to 20 million pairs may be neighbours.

    >>> chain = Network.from_edges([(i, i + 1) for i in range(99)])
    >>> near = neighbourhoods(chain, pd.DataFrame({"x": range(100), "y": 0}), percentile=15)
    >>> int(near.degree()[50])
    16
    """
    if not 0 < percentile <= 100:
        raise InputError(f"percentile must be above 0 and at most 100, not {percentile}")
    if len(unknown := places.index.difference(network.genes)):
        raise InputError(f"the layout places genes that the network lacks: {a_few(unknown)}")
    placed = _mappable(network.reindex(places.index))
    points = places.reindex(columns=["x", "y"]).to_numpy(dtype=float)
    if not np.isfinite(points).all():
        raise InputError("the layout needs the columns x and y, with a number for every gene")
    n, edges = len(points), placed.adjacency.tocoo()
    lengths = np.maximum(np.hypot(*(points[edges.row] - points[edges.col]).T), 1e-100)  # zero would be no edge
    pieces = np.bincount(csgraph.connected_components(placed.adjacency, directed=False)[1])
    connected = int(pieces @ (pieces - 1))
    wanted = min(connected, max(int(np.ceil(connected * percentile / 100)), _FEWEST_NEIGHBOURS * n))
    if wanted > MAX_NEIGHBOURS:
        raise InputError(f"percentile {percentile:g} makes over {MAX_NEIGHBOURS:,} pairs of neighbours: lower it")

    def within(limit: float, sources: np.ndarray) -> sparse.coo_array:
        short, blocks, found = lengths <= limit, [], 0
        graph = sparse.csr_array((lengths[short], (edges.row[short], edges.col[short])), shape=(n, n))
        for first in range(0, len(sources), _BLOCK):
            distances = csgraph.dijkstra(graph, indices=sources[first : first + _BLOCK], limit=limit)
            blocks.append(sparse.csr_array(np.where(distances <= limit, distances, 0)))
            if (found := found + blocks[-1].nnz) > 3 * MAX_NEIGHBOURS:
                raise InputError("the layout puts so many genes at the same distance that no radius parts them")
        return sparse.vstack(blocks, format="coo")

    # A search that stops at a limit is quick, so a sample of genes finds a limit just past the radius.
    sample = np.linspace(0, n - 1, min(n, _BLOCK)).astype(int)
    limit = float(np.quantile(lengths, min(0.05, wanted / len(lengths) / 4)))
    while (probe := within(limit, sample)).nnz * n < wanted * len(sample) and limit < lengths.sum():
        limit = max(1.3 * limit, lengths.max() * 1e-6)
    if probe.nnz:
        limit = 1.1 * np.quantile(probe.data, min(1, wanted * len(sample) / n / probe.nnz))
    while (near := within(limit, np.arange(n))).nnz < wanted:
        limit *= 1.2
    radius = np.partition(near.data, wanted - 1)[wanted - 1]
    near.data = near.data <= radius * (1 + 1e-12)
    return Network(placed.genes, near)


def _mappable(network: Network) -> Network:
    if network.directed or network.n_edges == 0:
        raise InputError("a map needs an undirected network with at least one edge")
    if len(network.genes) > MAX_MAP_GENES:
        raise InputError(f"a map takes up to {MAX_MAP_GENES:,} genes, and this network has {len(network.genes):,}")
    return network


@dataclass(frozen=True)
class FunctionalMap:
    """SAFE's `domains`, numbered from 1 by size, and the domain of `genes` and of `sets`, where 0 stands for none."""

    domains: pd.DataFrame
    genes: pd.Series
    sets: pd.DataFrame


def safe(network: Network, near: Network, gene_sets: GeneSets) -> FunctionalMap:
    """The regions of a map in which gene sets are enriched, by SAFE (Baryshnikova 2016), from its `neighbourhoods`.

    A set is enriched around a gene if the hypergeometric p of the gene and its neighbours is below 0.05 over the number
    of sets on the map. A set is kept if those genes form exactly one connected region of ten or more; smaller specks do
    not count. Kept sets merge into domains by average linkage on the Jaccard distance between their enriched genes, cut
    at 0.75 of the tree's height. A domain that is the first choice of fewer than ten genes is dropped.
    """
    problem = _Problem(network, near, gene_sets)
    hits = problem.enriched(np.arange(len(near.genes)))
    (of_set, of_gene), widths = problem.domains(hits), hits.sum(axis=1)
    sets = pd.DataFrame({"neighbourhoods": widths, "domain": of_set}, index=problem.names)[widths > 0]
    sets = sets.sort_values("neighbourhoods", ascending=False, kind="stable")
    grouped = sets[sets["domain"] > 0].reset_index().groupby("domain")["set"]
    domains = pd.DataFrame({"name": grouped.first(), "sets": grouped.size(), "genes": np.bincount(of_gene)[1:]})
    return FunctionalMap(domains, pd.Series(of_gene, index=near.genes, name="domain"), sets)


@dataclass(frozen=True)
class DomainTest:
    """A map's number of `domains`, the number after each shuffle of the genes' names, and the permutation `p`."""

    domains: int
    shuffled: pd.Series
    p: float


def domain_test(network: Network, near: Network, gene_sets: GeneSets, shuffles: int = 100, seed: int = 0) -> DomainTest:
    """The paper's equation 17: how often do shuffled gene names, on the same layout, give `safe` as many domains?"""
    require_count("shuffles", shuffles, 1, MAX_SHUFFLES)
    require_count("seed", seed, 0)
    problem, n = _Problem(network, near, gene_sets), len(near.genes)

    def count(order: np.ndarray) -> int:
        return int(problem.domains(problem.enriched(order))[0].max())

    observed = count(np.arange(n))
    counts = thread_map(lambda i: count(np.random.default_rng([seed, i]).permutation(n)), range(shuffles), "shuffles")
    shuffled = pd.Series(counts, name="domains").rename_axis("shuffle")
    return DomainTest(observed, shuffled, (int((shuffled >= observed).sum()) + 1) / (shuffles + 1))


class _Problem:
    """All that a shuffle of the genes' names leaves unchanged."""

    def __init__(self, network: Network, near: Network, gene_sets: GeneSets) -> None:
        if len(unknown := near.genes.difference(network.genes)):
            raise InputError(f"the neighbourhoods hold genes that the network lacks: {a_few(unknown)}")
        self.names, self.members = membership(near.genes, gene_sets)
        (n, count), sizes = self.members.shape, self.members.sum(axis=0)
        if n * count > MAX_TESTS:
            raise InputError(f"{n:,} genes and {count:,} gene sets make over {MAX_TESTS:,} tests: use fewer sets")
        self.edges = network.reindex(near.genes).adjacency
        self.near = near.adjacency + sparse.eye_array(n, format="csr")
        drawn, self.size_class = np.unique(np.diff(self.near.indptr), return_inverse=True)
        by_size = {size: _fewest_needed(n, size, drawn, _ALPHA / count) for size in set(sizes)}
        self.needed = np.column_stack([by_size[size] for size in sizes]).astype(np.int32, order="C")

    def enriched(self, order: np.ndarray) -> np.ndarray:
        """Sets x genes: where each set is enriched when the gene at place i takes the name of the gene at order[i]."""
        members, hits = self.members[order], np.zeros(self.members.shape[::-1], dtype=bool)
        lists = (self.near.indptr, self.near.indices, members.indptr, members.indices)
        near_start, near, sets_start, sets = (values.astype(np.uint32) for values in lists)
        enriched(near_start, near, sets_start, sets, self.needed, self.size_class, hits)
        return hits

    def domains(self, hits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each set's domain and each gene's: from 1, largest first, and 0 for none."""
        wide = [s for s in np.flatnonzero(hits.any(axis=1)) if np.count_nonzero(hits[s]) >= _SMALLEST_REGION]
        kept = [s for s in wide if self._is_one_region(np.flatnonzero(hits[s]))]
        domain = np.zeros(len(hits), dtype=int)
        domain[kept] = 1
        if len(kept) > 1:
            regions = sparse.csr_array(hits[kept]).astype(np.int32)
            both = (regions @ regions.T).toarray()
            jaccard = 1 - both / (both.diagonal()[:, None] + both.diagonal() - both)
            tree = hierarchy.linkage(jaccard[np.triu_indices(len(kept), 1)], "average")
            domain[kept] = hierarchy.fcluster(tree, _CUT * tree[-1, 2], "distance")
        small = np.bincount(_first_choice(hits, domain), minlength=domain.max() + 1) < _SMALLEST_REGION
        domain[small[domain]] = 0
        of_gene = _first_choice(hits, domain)
        sizes = np.bincount(of_gene)[1:]
        number = np.append(0, np.argsort(np.argsort(-sizes, kind="stable")) + 1)
        return number[domain], number[of_gene]

    def _is_one_region(self, genes: np.ndarray) -> bool:
        sizes = np.bincount(csgraph.connected_components(self.edges[genes][:, genes])[1])
        return bool(np.count_nonzero(sizes >= _SMALLEST_REGION) == 1)


def _first_choice(hits: np.ndarray, domain: np.ndarray) -> np.ndarray:
    """The domain with most sets enriched around each gene. A tie goes to the narrower one, which says more."""
    choice, best = np.zeros(hits.shape[1], dtype=int), np.zeros(hits.shape[1])
    for label in np.unique(domain[domain > 0]):
        votes = hits[domain == label].sum(axis=0)
        score = votes + (votes > 0) / (1 + np.count_nonzero(votes))
        choice[score > best] = label
        best = np.maximum(best, score)
    return choice


def _fewest_needed(genes: int, members: int, drawn: np.ndarray, alpha: float) -> np.ndarray:
    """By size of neighbourhood, the fewest members that give p below `alpha`. SciPy's tails are far too slow."""
    log_factorial = special.gammaln(np.arange(genes + 1) + 1)

    def log_choose(n: int, k: np.ndarray) -> np.ndarray:
        valid = np.clip(k, 0, n)
        return np.where(k == valid, log_factorial[n] - log_factorial[valid] - log_factorial[n - valid], -np.inf)

    hits, size = np.arange(min(members, drawn.max()), -1, -1), drawn[:, None]
    chance = np.exp(log_choose(members, hits) + log_choose(genes - members, size - hits) - log_choose(genes, size))
    return (chance.cumsum(axis=1) >= alpha).sum(axis=1)
