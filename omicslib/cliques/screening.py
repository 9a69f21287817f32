"""The search for modules, screened: is the threshold beyond chance, and is a module an artefact?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from omicslib import stats
from omicslib.cliques._walks import MAX_CLIQUES
from omicslib.cliques.coexpression import MAX_EDGES, TILE, check_settings, coexpression_network, unit_rows, usable_rows
from omicslib.cliques.modules import Modules, find_modules
from omicslib.errors import InputError, counted, require_count
from omicslib.network import Network

__all__ = ["Search", "flag_modules", "search", "unflagged_modules"]

SHUFFLES = 19
FALSE_EDGES = 0.05  # the share of a network's edges that chance may account for
ADVISED_CLIQUES = 2000  # a little more than the paper's networks have


@dataclass(frozen=True, eq=False, repr=False)
class Search:
    """What `search` found in one cohort.

    Attributes
    ----------
    network, modules
        The network, and its modules as the paper defines them.
    unflagged
        The best modules that are no artefact.
    flags
        `flag_modules` for those that were set aside, and then for the unflagged.
    usable
        The matrix without the genes that were set aside.
    cautions
        What was set aside, an annotation that needs a role, and a threshold that works if this one leaves no module.
    """

    network: Network
    modules: Modules
    unflagged: Modules
    flags: pd.DataFrame
    usable: pd.DataFrame
    cautions: list[str]

    def __repr__(self) -> str:
        return f"Search({self.network}, {self.unflagged}, {counted(len(self.cautions), 'caution')})"


def search(
    expression: pd.DataFrame,
    threshold: float = 0.9,
    method: str = "pearson",
    samples: pd.DataFrame | None = None,
    max_cliques: int = MAX_CLIQUES,
) -> Search:
    """Build a cohort's network, find its modules, and set aside those that are artefacts.

    Parameters
    ----------
    expression, threshold, method
        As for `coexpression_network`, with the samples in the file's order.
    samples
        Annotations by sample, for `stats.artefact_flags`.
    max_cliques
        As for `find_modules`.

    Returns
    -------
    The network, its modules with and without the artefacts, their flags, and any cautions.

    Notes
    -----
    A threshold is refused if it gives too many cliques, or if chance reaches it: if one of 19 copies of the matrix,
    with each gene shuffled by itself, has a clique and over 5% as many edges. The refusal names a threshold that was
    tried and works.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> search(pd.DataFrame(rng.normal(size=50) + 0.1 * rng.normal(size=(4, 50)), list("ABCD"))).unflagged.maximal
    ['A', 'B', 'C', 'D']
    """
    check_settings(threshold, method)
    require_count("max_cliques", max_cliques)
    expression = usable_rows(expression)
    stats.artefact_flags(expression, {}, samples=samples)  # from here on, only the threshold can be refused
    try:
        network = coexpression_network(expression, threshold, method)
        unflagged, aside = unflagged_modules(expression, network, samples, max_cliques)
    except InputError as error:
        advice = _advice(expression, threshold, method, samples, max_cliques, upwards=True)
        raise InputError(f"{error}. {advice}") from None
    flags = pd.concat([aside, flag_modules(expression, network, unflagged, samples)])
    first = aside.groupby("flag")["evidence"].first()
    cautions = [f"A module is flagged as an artefact ({flag}). {evidence}" for flag, evidence in first.items()]
    cautions += list(flags["caution"][flags["caution"] != ""].unique())
    if not unflagged.cliques:
        advice = _advice(expression, threshold, method, samples, max_cliques, upwards=False)
        cautions.append(f"Threshold {threshold:g} leaves no clique{' without a flag' * (len(aside) > 0)}. {advice}")
    if aside.empty:
        return Search(network, unflagged, unflagged, flags, expression, cautions)
    usable = expression.drop(index=list(set().union(*aside["genes"])))
    return Search(network, find_modules(network, max_cliques=max_cliques), unflagged, flags, usable, cautions)


def flag_modules(
    expression: pd.DataFrame, network: Network, modules: Modules, samples: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`stats.artefact_flags` for the maximal module, the best pair and the best chains, with their `size` and `genes`.

    A module that falls into unconnected parts, as when unrelated cliques tie for the largest, has a row for each.
    """
    kinds, parts = [], {}
    for kind in ("maximal", "pair", "chains"):
        if genes := modules.gene_sets()[kind]:
            module = network.subnetwork(genes)
            for _, degree in module.degree().groupby(connected_components(module.adjacency, directed=False)[1]):
                kinds.append(kind)
                parts[f"the {kind} module of {degree.idxmax()}"] = list(degree.nlargest(len(degree)).index)
    table = stats.artefact_flags(expression, parts, samples=samples).assign(genes=pd.Series(parts, dtype=object))
    table.insert(0, "size", [len(genes) for genes in parts.values()])
    return table.set_axis(pd.Index(kinds, name="module"))


def unflagged_modules(
    expression: pd.DataFrame, network: Network, samples: pd.DataFrame | None = None, max_cliques: int = MAX_CLIQUES
) -> tuple[Modules, pd.DataFrame]:
    """The best modules that are no artefact, and the rows of `flag_modules` that were set aside to find them.

    A network whose threshold chance reaches is refused, as in `search`.
    """
    if "threshold" in network.attrs:
        _refuse_chance(
            usable_rows(expression), network, network.attrs["threshold"], network.attrs.get("method", "pearson")
        )
    aside = []
    while True:
        modules = find_modules(network, max_cliques=max_cliques)
        flags = flag_modules(expression, network, modules, samples)
        aside.append(flagged := flags[flags["artefact"]])
        if flagged.empty:
            return modules, pd.concat(aside)
        network = network.subnetwork(network.genes.difference(list(set().union(*flagged["genes"])), sort=False))


def _refuse_chance(expression: pd.DataFrame, network: Network, threshold: float, method: str) -> None:
    """Each gene's own values are shuffled, since genes with an extreme value often correlate by chance."""
    values, count = expression.to_numpy(), expression.shape[1]
    spread, spiked = np.zeros(len(values)), np.zeros(len(values), dtype=bool)
    for start in range(0, len(values), TILE):
        squares = np.sort(unit_rows(values[start : start + TILE], method == "spearman") ** 2, axis=1)
        spread[start : start + TILE] = 1 / (squares**2).sum(axis=1)  # over how many samples, in effect, a gene varies
        spiked[start : start + TILE] = squares[:, count - count // 20 :].sum(axis=1) >= 0.8
    # Cliques of spiked genes are flagged for their outlying samples, so they need not bar the others. A gene that
    # varies over many samples reaches the threshold in under one of all the pairs, and need not be shuffled.
    real = network.subnetwork(network.genes.difference(expression.index[spiked]))
    risky = values[~spiked & (spread * threshold**2 / 2 < 2 * np.log(max(len(values), 1)) + 3)]
    for seed in range(SHUFFLES if len(risky) > 2 and _has_clique(real) else 0):
        shuffled = pd.DataFrame(np.random.default_rng([seed, 1]).permuted(risky, axis=1), copy=False)
        chance = coexpression_network(shuffled, threshold, method, 2 * MAX_EDGES)
        if 100 * (chance.n_edges + 1) <= real.n_edges:  # so far apart that no other shuffle would differ
            return
        if chance.n_edges > FALSE_EDGES * real.n_edges and _has_clique(chance):
            raise InputError(
                f"with {count} samples, chance reaches threshold {threshold:g}: shuffling each gene's values still "
                f"gives cliques, and {chance.n_edges:,} edges beside the real {real.n_edges:,}"
            )


def _has_clique(network: Network) -> bool:
    blocks = (network.adjacency[start : start + 64] for start in range(0, len(network.genes), 64))
    return any((block @ network.adjacency).multiply(block).count_nonzero() for block in blocks)


def _advice(
    expression: pd.DataFrame, threshold: float, method: str, samples: pd.DataFrame | None, most: int, upwards: bool
) -> str:
    """Bisect the hundredths for a threshold that gives a chain; or else name the nearest that gave a clique."""
    low, high = (int(100 * threshold), 100) if upwards else (29, int(np.ceil(100 * threshold)))
    found: dict[tuple[bool, float], int] = {}  # the number of cliques, by whether all are flagged and by threshold
    while high - low > 1:
        middle = (low + high) // 2
        try:
            network = coexpression_network(expression, middle / 100, method, MAX_EDGES // 5)
            modules, aside = unflagged_modules(expression, network, samples, min(most, ADVISED_CLIQUES))
        except InputError:
            low = middle
            continue
        if modules.cliques or len(aside):
            found = {} if modules.chains else found
            found[not modules.cliques, middle / 100] = len(modules.cliques)
        high = low if modules.chains else middle
    if not found:
        return "No threshold that was tried works: the samples are too few, or the genes too weakly correlated."
    flagged, best = min(found, key=lambda tried: (tried[0], abs(tried[1] - threshold)))
    gives = "cliques, though all are flagged as artefacts" if flagged else counted(found[flagged, best], "clique")
    return f"Threshold {best:g} works, and gives {gives}: use `-p threshold {best:g}`."
