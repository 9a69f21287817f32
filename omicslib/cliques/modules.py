"""The three kinds of module that Tanvir et al. (2019) build from a network's cliques."""

from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from omicslib.cliques._ranking import best_modules, row_keys
from omicslib.cliques._walks import MAX_CLIQUES, membership, step_limit, too_dense
from omicslib.errors import require_count
from omicslib.network import Network

__all__ = ["Module", "Modules", "describe", "find_modules"]

Clique = tuple[str, ...]
MAX_TOP = 10_000


@dataclass(frozen=True)
class Module:
    """Two or three disjoint cliques in a row, and the number of edges between each and the next."""

    cliques: tuple[Clique, ...]
    cross_edges: tuple[int, ...]

    @property
    def genes(self) -> list[str]:
        """The genes of all its cliques, by name."""
        return sorted((gene for clique in self.cliques for gene in clique), key=str)


@dataclass(frozen=True, repr=False)
class Modules:
    """What `find_modules` found. Each list is empty where the network has nothing of its kind.

    Attributes
    ----------
    cliques
        Every clique of three or more genes that no gene can be added to; largest first, then by name.
    maximal
        The genes of the largest cliques.
    pairs
        The pairs of disjoint cliques with the most edges between them.
    chains
        Rows A-B-C of three disjoint cliques, ranked by min(AB, BC), then AB + BC; AB >= BC.
    """

    cliques: list[Clique]
    maximal: list[str]
    pairs: list[Module]
    chains: list[Module]

    def sizes(self) -> pd.Series:
        """The number of cliques of each size."""
        sizes = pd.Series([len(clique) for clique in self.cliques], dtype=int, name="size")
        return sizes.value_counts().sort_index().rename("cliques")

    def gene_sets(self, chains: int = 3) -> dict[str, set[str]]:
        """The genes of the `maximal` module, the best `pair` and the best `chains`; and all these, the `key genes`."""
        sets = {
            "maximal": set(self.maximal),
            "pair": {gene for pair in self.pairs[:1] for gene in pair.genes},
            "chains": {gene for chain in self.chains[:chains] for gene in chain.genes},
        }
        return sets | {"key genes": set().union(*sets.values())}

    def table(self, top: int = 3) -> pd.DataFrame:
        """A row for each of the best pairs and chains: clique sizes, cross edges and genes."""
        rows = {
            f"{kind} {rank}": [
                " + ".join(str(len(clique)) for clique in module.cliques),
                " and ".join(map(str, module.cross_edges)),
                " | ".join(" ".join(map(str, clique)) for clique in module.cliques),
            ]
            for kind, modules in (("pair", self.pairs), ("chain", self.chains))
            for rank, module in enumerate(modules[:top], 1)
        }
        table = pd.DataFrame.from_dict(rows, orient="index", columns=["clique sizes", "cross edges", "genes"])
        return table.rename_axis("module")

    def __repr__(self) -> str:
        if not self.cliques:
            return "Modules(none: the network has no clique of three or more genes)"
        links = [" and ".join(map(str, kind[0].cross_edges)) if kind else "none" for kind in (self.pairs, self.chains)]
        sizes = f"cliques: {len(self.cliques):,}; maximal module: {len(self.maximal)} genes"
        return f"Modules({sizes}; cross edges of the best pair: {links[0]}; of the best chain: {links[1]})"


def find_modules(network: Network, top: int = 10, max_cliques: int = MAX_CLIQUES) -> Modules:
    """List a network's cliques, and find the best modules made of them, exactly.

    Parameters
    ----------
    network
        An undirected network, as from `coexpression_network`.
    top
        How many pairs, and how many chains, to keep.
    max_cliques
        A network with more cliques is refused, as is a search that would take over 40,000 steps for each clique
        allowed. The message names the threshold.

    Returns
    -------
    The cliques, the maximal module, and the best pairs and chains.

    Notes
    -----
    Neighbours in a module have at least one cross edge. A tie goes to the cliques that come first in `cliques` (for
    chains: B, then A, then C).

    References
    ----------
    Tanvir et al. 2019; Bron and Kerbosch 1973.

    Examples
    --------
    >>> found = find_modules(Network.from_edges(map(tuple, "AB AC BC DE DF EF AD BE".split())))
    >>> found.pairs
    [Module(cliques=(('A', 'B', 'C'), ('D', 'E', 'F')), cross_edges=(2,))]
    """
    require_count("top", top, most=MAX_TOP)
    named = network.reindex(sorted(network.genes, key=str))
    members = membership(network, 3, max_cliques)[:, network.genes.get_indexer(named.genes)].sorted_indices()
    if not (keys := row_keys(members)):
        return Modules([], [], [], [])
    members = members[sorted(range(len(keys)), key=lambda row: (-len(keys[row]), keys[row]))]  # largest first
    best = best_modules(members, named.adjacency, int(top), step_limit(max_cliques))
    if best is None:
        raise too_dense(network, f"{members.shape[0]:,} cliques, too closely knit for the exact search")
    names = named.genes.to_numpy(dtype=object)
    cliques = [tuple(names[members.indices[start:end]].tolist()) for start, end in pairwise(members.indptr.tolist())]
    maximal = {gene for clique in cliques if len(clique) == len(cliques[0]) for gene in clique}
    pairs = [Module((cliques[a], cliques[b]), (ab,)) for a, b, ab in best[0]]
    chains = [Module((cliques[a], cliques[b], cliques[c]), (ab, bc)) for a, b, c, ab, bc in best[1]]
    return Modules(cliques, sorted(maximal, key=str), pairs, chains)


def describe(network: Network, modules: Modules) -> dict[str, float]:
    """The sizes of a network and of its modules, each 0 where there is none."""
    sizes = modules.sizes()
    return {
        "genes": len(network.genes),
        "edges": network.n_edges,
        "max_degree": int(network.degree().to_numpy().max(initial=0)),
        "mean_degree": 2 * network.n_edges / max(len(network.genes), 1),
        "cliques": len(modules.cliques),
        "largest_clique": max(sizes.index, default=0),
        "largest_cliques": int(sizes.tail(1).sum()),  # how many have that size
        "maximal_genes": len(modules.maximal),
        "pair_edges": modules.pairs[0].cross_edges[0] if modules.pairs else 0,
        "chain_weaker": modules.chains[0].cross_edges[1] if modules.chains else 0,  # the best chain's weaker link
        "key_genes": len(modules.gene_sets()["key genes"]),
    }
