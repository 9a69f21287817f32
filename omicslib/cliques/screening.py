"""How far to trust a module: is it beyond chance, is it an artefact, and does it return with other samples?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from omicslib import stats
from omicslib.base.parallel import thread_map
from omicslib.cliques import coexpression
from omicslib.cliques._walks import MAX_CLIQUES
from omicslib.cliques.coexpression import MAX_EDGES, TILE, check_settings, coexpression_network, unit_rows, usable_rows
from omicslib.cliques.modules import Modules, describe, find_modules
from omicslib.errors import InputError, counted, require_count
from omicslib.network import Network

__all__ = ["Search", "flag_modules", "search", "unflagged_modules"]
__all__ += ["bootstrap", "jaccard", "leave_one_out", "module_stability", "threshold_scan"]

SHUFFLES = 19
FALSE_EDGES = 0.05  # the share of a network's edges that chance may account for
ADVISED_CLIQUES = 2000  # a little more than the paper's networks have
QUICK_CLIQUES = 50_000
REACH = 0.1


@dataclass(frozen=True, eq=False)
class Search:
    """What `search` found in one cohort."""

    network: Network
    modules: Modules  # as the paper defines them
    unflagged: Modules  # the best that are no artefact
    flags: pd.DataFrame = field(repr=False)  # `flag_modules` for those that were set aside, then for the unflagged
    usable: pd.DataFrame = field(repr=False)  # the matrix without the genes that were set aside
    cautions: list[str]


def search(
    expression: pd.DataFrame,
    threshold: float = 0.9,
    method: str = "pearson",
    samples: pd.DataFrame | None = None,
    max_cliques: int = MAX_CLIQUES,
) -> Search:
    """`coexpression_network`, `find_modules` and `unflagged_modules` in one. A refusal names a threshold that works."""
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
    """`stats.artefact_flags`, `size` and `genes` for each connected part of the maximal module, pair and chains."""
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

    A threshold is refused if one of 19 copies of the matrix, each gene shuffled, has a clique and 5% as many edges.
    """
    if "threshold" in network.attrs:
        _refuse_chance(usable_rows(expression), network)
    aside = []
    while True:
        modules = find_modules(network, max_cliques=max_cliques)
        flags = flag_modules(expression, network, modules, samples)
        aside.append(flagged := flags[flags["artefact"]])
        if flagged.empty:
            return modules, pd.concat(aside)
        network = network.subnetwork(network.genes.difference(list(set().union(*flagged["genes"])), sort=False))


def _refuse_chance(expression: pd.DataFrame, network: Network) -> None:
    """Each gene's own values are shuffled, since genes with an extreme value often correlate by chance."""
    threshold, method = network.attrs["threshold"], network.attrs.get("method", "pearson")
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
            edges = f"{chance.n_edges:,} edges beside the real {real.n_edges:,}"
            cause = f"shuffling each gene's values still gives cliques, and {edges}"
            raise InputError(f"with {count} samples, chance reaches threshold {threshold:g}: {cause}")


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


def jaccard(first: Iterable[str], second: Iterable[str]) -> float:
    """The genes in both lists over the genes in either; 0 if both are empty."""
    one, other = set(first), set(second)
    return len(one & other) / max(len(one | other), 1)


def threshold_scan(
    expression: pd.DataFrame, thresholds: Iterable[float], method: str = "pearson", max_cliques: int = QUICK_CLIQUES
) -> pd.DataFrame:
    """`describe`, and the `maximal` module's genes, at each threshold that gives at most `max_cliques`."""
    rows, values = {}, list(thresholds)
    for threshold in values:
        check_settings(threshold, method)
    expression = usable_rows(expression)
    for threshold in sorted(set(values)):
        try:
            network = coexpression_network(expression, threshold, method)
            expression = expression.loc[network.genes]  # no other gene has an edge at a higher threshold
            modules = find_modules(network, 3, max_cliques)
        except InputError:
            continue
        rows[threshold] = describe(network, modules) | {"maximal": " ".join(map(str, modules.maximal))}
    columns = [*describe(Network.from_edges([]), Modules([], [], [], [])), "maximal"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("threshold")


def leave_one_out(
    expression: pd.DataFrame, threshold: float = 0.9, method: str = "pearson", reach: float = REACH
) -> pd.DataFrame:
    """By sample, the most influential first: the edges `lost` and `gained` without it, and their share (`changed`)."""
    check_settings(threshold, method)
    expression = usable_rows(expression, coexpression.MIN_SAMPLES + 1)
    values, count = expression.to_numpy(), expression.shape[1]
    pairs = _near(values, threshold, method, reach)
    rows, ends = np.unique(pairs.ravel(), return_inverse=True)
    unit = unit_rows(values[rows], method == "spearman")
    # No network is rebuilt. If a and b are a sample's entries in two unit rows, times √(n / (n − 1)), their
    # correlation without it is (r − ab) / √((1 − a²)(1 − b²)).
    rest = 1 - unit**2 * count / (count - 1)
    rest = np.sqrt(np.where(rest > 1e-10, rest, np.inf))  # a gene that is constant without the sample has no edge
    lost, gained, edges = np.zeros(count, dtype=int), np.zeros(count, dtype=int), 0
    for start in range(0, pairs.shape[1], 256):
        i, j = ends.reshape(2, -1)[:, start : start + 256]
        products = unit[i] * unit[j]
        r = products.sum(axis=1, keepdims=True)
        before = r >= threshold - coexpression.ROUNDING
        after = (r - products * (count / (count - 1))) / (rest[i] * rest[j]) >= threshold - 1e-11
        lost += (before & ~after).sum(axis=0)
        gained += (after & ~before).sum(axis=0)
        edges += before.sum()
    table = pd.DataFrame({"lost": lost, "gained": gained, "changed": (lost + gained) / max(edges, 1)})
    table.index = expression.columns.rename("sample")
    return table.sort_index(key=lambda names: names.astype(str)).sort_values("changed", ascending=False, kind="stable")


def bootstrap(
    expression: pd.DataFrame,
    threshold: float = 0.9,
    method: str = "pearson",
    resamples: int = 100,
    seed: int = 0,
    reach: float = REACH,
    max_cliques: int = QUICK_CLIQUES,
) -> pd.DataFrame:
    """By gene, the steadiest first: the share of resampled cohorts in which it is in each of `Modules.gene_sets`.

    Only genes within `reach` of the threshold take part. `attrs["refused"]` counts the resamples over `max_cliques`.
    """
    check_settings(threshold, method)
    require_count("resamples", resamples)
    expression = usable_rows(expression)
    near = _near(expression.to_numpy(), threshold, method, reach)
    candidates, count = expression.iloc[np.unique(near)], expression.shape[1]

    def redo(samples: np.ndarray) -> dict[str, set[str]] | None:
        drawn = candidates.to_numpy()[:, samples]
        varying = pd.DataFrame(drawn, candidates.index)[drawn.max(axis=1) > drawn.min(axis=1)]
        try:
            return find_modules(coexpression_network(varying, threshold, method), 3, max_cliques).gene_sets()
        except InputError:
            return None

    results = thread_map(redo, np.random.default_rng(seed).integers(count, size=(resamples, count)), "Bootstrap")
    kinds = Modules([], [], [], []).gene_sets()
    counts = {kind: Counter(gene for sets in results if sets for gene in sets[kind]) for kind in kinds}
    genes = sorted(counts["key genes"], key=lambda gene: (-counts["key genes"][gene], str(gene)))
    shares = {kind: [counts[kind][gene] / resamples for gene in genes] for kind in kinds}
    table = pd.DataFrame(shares, pd.Index(genes, name="gene"), dtype=float)
    table.attrs["refused"] = results.count(None)
    return table


def module_stability(shares: pd.Series, genes: Iterable[str]) -> float:
    """The Jaccard index of a module's `genes` with its resampled versions, from its column of `bootstrap`."""
    module = set(genes)
    inside = shares.index.isin(module)
    return float(shares[inside].sum() / max(len(module) + shares[~inside].sum(), 1))


def _near(values: np.ndarray, threshold: float, method: str, reach: float) -> np.ndarray:
    if not reach >= 0:
        raise InputError(f"reach must not be negative, but is {reach}")
    return coexpression.correlated_pairs(values, threshold - reach, method == "spearman", 10 * MAX_EDGES)
