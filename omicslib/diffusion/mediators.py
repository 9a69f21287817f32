"""One table of a cohort's drivers and of the mediators on which they converge, allowing for passengers."""

from collections.abc import Iterable
from typing import Any

import numba
import numpy as np
import pandas as pd
from scipy import sparse, special

from omicslib.diffusion._cohort import Aberrations, Cohort, Differential, as_events, by_kind, events, match
from omicslib.diffusion._solver import Solver
from omicslib.diffusion.drivers import LEVEL, SMALLEST_P, degree_prior, gene_tests
from omicslib.diffusion.heat import blocks, unit_heat
from omicslib.errors import InputError, a_few, counted, require_count
from omicslib.genome import human_genes
from omicslib.network import Network

__all__ = ["findings", "prioritise"]

MAIN_SOURCES, MANY_TARGETS = 5, 50
HEAVIEST = 5  # the weight of the greatest driver, so that it is one source and not many
FAINTEST = 0.15  # of what a direct target gets; fainter heat is not followed
_EVENTS = {
    "aberration": "aberrant in",
    "mutation": "mutated in",
    "amplification": "at the peak of a gained locus, focal in",
    "deletion": "at the peak of a lost locus, focal in",
    "methylation": "differentially methylated in",
    "miRNA": "differential in",
}


def prioritise(
    network: Network,
    aberrant: Aberrations,
    differential: Differential = None,
    restart: float = 0.4,
    seed: int = 0,
    redraws: int = 64,
    background: pd.Series | pd.DataFrame | None = None,
    *,
    silent: pd.DataFrame | pd.Series | None = None,
    panel: Iterable[Any] | None = None,
    known: Iterable[Any] | None = None,
    fold_change: pd.Series | None = None,
    variants: pd.DataFrame | None = None,
    literature: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The table of `netics`, from the same arguments, less the paper's three rank statistics.

    Those cost a diffusion for every sample, so this is the quicker way to a large cohort's drivers and mediators.
    """
    require_count("redraws", redraws, 0, 10_000)
    require_count("seed", seed, 0, 2**63)
    cohort, kinds = match(network, aberrant, differential), by_kind(aberrant)
    genes, adjacency, degree = cohort.network.genes, cohort.network.adjacency, cohort.network.degree()
    along = Solver(adjacency, restart)
    options = {"background": background, "silent": silent, "panel": panel, "variants": variants}
    table = gene_tests(kinds, degree, literature, **options).rename(columns={"p": "p_driver"})
    notes, assayed = table.attrs.pop("notes"), table.pop("assayed")
    prior, assayed = degree_prior(degree.reindex(table.index, fill_value=0), assayed), assayed > 0.5

    # Only the gene that stands for a locus, or for genes that are hit together, is a source.
    if (table["p_truncating"] == 1).all():  # a bare list of events may hold amplicons
        table["group"] = table["group"].where(table["group"] != "", _hit_together(kinds, table)).fillna("")
    source = (table["group"] == "") | (table["group"] == table.index)
    weights = _without_doubles(source_weights(table["p_driver"].where(source, 1)[genes].to_numpy()), adjacency)
    # A miRNA's weight is never dealt to a gene, nor a panel gene's to one that was not sequenced.
    mirnas = genes.isin([row for kind in kinds if str(kind).lower() == "mirna" for row in kinds[kind].index])
    classes = degree_classes(degree.to_numpy(), assayed[genes].to_numpy() + 2 * mirnas)
    upstream, backward = reach(adjacency, restart), _backward_heat(cohort, restart)
    possible = (backward > 0) & ((upstream > 0) @ assayed[genes].to_numpy(dtype=float) >= 2)
    p_mediator = np.where(possible, mediator_p(upstream, weights, classes), 1)
    forward, z = incoming_heat(along, weights, classes, redraws, seed)

    def everywhere(values: Any, otherwise: Any) -> pd.Series:
        return pd.Series(values, genes).reindex(table.index, fill_value=otherwise)

    table["p_mediator"] = everywhere(p_mediator, 1.0).clip(lower=SMALLEST_P)
    table["p"] = (2 * table[["p_driver", "p_mediator"]].min(axis=1)).clip(upper=1)
    # Neighbours share their sources, and would vouch for one another in Benjamini and Hochberg's correction.
    q_mediator = (table["p_mediator"] * max(possible.sum(), 1)).clip(upper=1)
    is_driver = (table["q"] <= LEVEL) | (table["p_driver"] <= table["p_mediator"])
    for column in ("q", "q_unweighted"):
        table[column] = table[column].where(is_driver, q_mediator)
    table["role"] = np.where(table[["p", "q"]].min(axis=1) > LEVEL, "", np.where(is_driver, "driver", "mediator"))
    product = pd.Series(forward * backward).map(lambda heat: float(f"{heat:.9g}"))  # equal but for rounding is equal
    table["heat"] = everywhere((product.rank(method="min").to_numpy() - 1) / len(genes), 0.0)
    weighed = table["p_driver"] / prior.where(table["p_driver"] <= LEVEL, 1)  # degree alone is no evidence
    table["score"] = table["heat"] - np.log10(2 * np.minimum(weighed, table["p_mediator"]))
    table["z"], table["degree"] = everywhere(z, np.nan), everywhere(degree, 0)
    table = table.assign(**_annotations(table, known, fold_change))
    table = table.sort_values(["score", "observed"], ascending=False, kind="stable")
    table["sources"], table["group"] = _sources_and_groups(table, genes, upstream, weights)
    first = ["score", "p", "q", "q_unweighted", "role", "group", "kind", "observed", "expected", "detail", "sources"]
    table = table[first + [column for column in table if column not in first]]
    table.attrs.update(left_out=list(cohort.left_out), notes=notes)
    return table


def findings(result: pd.DataFrame) -> pd.DataFrame:
    """The independent findings in the table of `netics`: each driver, copy-number locus or mediator, with its reason.

    Returns
    -------
    The rows of the genes that lead a group, best first. `evidence` is "significant" if q is at most 0.05, and else
    "suggestive". `reason` is a sentence. `grouped` counts the other genes of the group.

    Examples
    --------
    >>> mutated = pd.DataFrame(np.eye(40, dtype=bool)).rename(index="gene {}".format)
    >>> mutated.loc["gene 0"], mutated.loc["gene 40"] = True, False
    >>> findings(prioritise(Network.from_edges([("gene 0", "gene 1")], directed=True), mutated))["reason"].iloc[0]
    'Aberrant in 40 tumours, where 1.1 are expected; 1 more gene is grouped under it.'
    """
    if "group" not in result:
        raise InputError("findings needs the table of netics with its tests: `redraws` must be at least 1")
    table = result[(result["group"] == result.index) & (result["role"] != "")]
    table = table.assign(grouped=result["group"].value_counts().reindex(table.index) - 1)
    table = table.sort_values("q", key=lambda q: q > LEVEL, kind="stable")
    evidence = np.where(table["q"] <= LEVEL, "significant", "suggestive")
    return table.assign(evidence=evidence, reason=[_reason(row) for row in table.itertuples()])


def _reason(gene: Any) -> str:
    event = _EVENTS.get(gene.kind, f"an event of the kind {gene.kind} in")
    expected = f"{gene.expected:.1f}" if gene.expected >= 0.95 else f"{max(gene.expected, 0.001):.1g}"
    own = f"{event} {counted(gene.observed, 'tumour')}, where {expected} are expected"
    if gene.role == "mediator":
        parts = [f"downstream of {gene.sources}", f"itself {own}" if gene.observed else "never hit itself"]
    else:
        parts = [own, gene.detail] + [f"also downstream of {gene.sources}"] * (gene.p_mediator <= LEVEL)
    if gene.peers:
        parts.append(f"the calls cannot tell it from {a_few(gene.peers.split(', '))}")
    if gene.q <= LEVEL < gene.q_unweighted:
        parts.append("significant only with the prior that favours well-connected genes")
    if pd.notna(gene.log2_fold_change):
        parts.append(f"its expression has a log2 fold change of {gene.log2_fold_change:+.1f}")
    if gene.grouped:
        parts.append(f"{gene.grouped:,} more gene{' is' if gene.grouped == 1 else 's are'} grouped under it")
    sentence = "; ".join(filter(None, parts))
    return f"{sentence[0].upper()}{sentence[1:]}."


def _backward_heat(cohort: Cohort, restart: float) -> np.ndarray:
    """The mean over the samples, which is one diffusion because diffusion is linear; 1 without differential genes."""
    if (changed := cohort.differential) is None:
        return np.ones(len(cohort.network.genes))
    pooled = changed @ (1 / changed.sum(axis=0))
    return Solver(cohort.network.adjacency.T, restart)(unit_heat(pooled[:, None]))[:, 0]


def _hit_together(kinds: dict[str, pd.DataFrame], table: pd.DataFrame) -> pd.Series:
    """The better source that a source shares its tumours with, as two genes of one amplicon do in a list of events."""
    hot = table.loc[source_weights(table["p_driver"].to_numpy()) > 0, "p_driver"]
    genes, layers = hot.sort_values(kind="stable").index, list(as_events(kinds).values())
    samples = layers[0].columns.append([layer.columns for layer in layers]).unique()
    hit = np.max([events(layer, genes, samples, "aberrations").toarray() for layer in layers], axis=0)
    both, counts, total = hit @ hit.T, hit.sum(axis=1), len(samples)
    leader, chromosome = (
        np.arange(len(genes)),
        pd.factorize(human_genes().places(genes)["chromosome"].reindex(genes))[0],
    )
    apart = (chromosome != chromosome[:, None]) & (np.minimum.outer(chromosome, chromosome) >= 0)
    for second, first in np.argwhere(np.tril((both > 0.6 * (counts + counts[:, None] - both)) & ~apart, -1)):
        # In a small cohort, or among very frequent events, such an overlap can be chance.
        chance = special.bdtrc(both[first, second] - 1, int(counts[second]), counts[first] / total)
        if leader[second] == second and leader[first] == first and chance < 1e-4:
            leader[second] = first
    return pd.Series(genes[leader], genes, dtype=object)[leader != np.arange(len(genes))]


def _sources_and_groups(
    table: pd.DataFrame, genes: pd.Index, upstream: sparse.csr_array, weights: np.ndarray
) -> tuple[pd.Series, pd.Series]:
    """Each gene's main sources, and the gene that leads its finding. `table` is in its final order."""
    heat = sparse.csr_array(upstream.multiply(weights))
    heat.eliminate_zeros()
    names, p = genes.to_numpy(), table["p_driver"][genes].to_numpy()
    called = (table["q"] <= LEVEL) & (table["role"] == "driver")
    drivers, groups = set(table.index[called]), table["group"].to_dict()
    sources: dict[Any, str] = {}
    leaders: list[tuple[Any, set[int]]] = []
    for gene, row, role in zip(table.index, genes.get_indexer(table.index), table["role"], strict=True):
        span = slice(*heat.indptr[row : row + 2]) if row >= 0 else slice(0)
        order = np.lexsort((p[heat.indices[span]], -heat.data[span]))
        own, amounts = heat.indices[span][order], heat.data[span][order]
        sources[gene] = ", ".join(map(str, names[own[:MAIN_SOURCES]]))
        if groups[gene] != "" and role != "mediator":
            continue
        if role == "mediator":  # the members of a complex have the same sources, and are one finding
            alike = (name for name, its in leaders if amounts[[i in its for i in own]].sum() >= 0.8 * amounts.sum())
            groups[gene] = next(alike, gene)
            leaders += [(gene, set(own))] if groups[gene] == gene else []
        elif role == "driver":
            groups[gene] = gene
        elif len(own) and names[own[0]] in drivers and amounts[0] >= amounts.sum() / 2:
            groups[gene] = names[own[0]]
    return pd.Series(sources), pd.Series(groups)


def _annotations(table: pd.DataFrame, known: Any, fold_change: Any) -> dict[str, Any]:
    if isinstance(known, str) or not isinstance(known, Iterable | None):
        raise InputError("known must be a list of genes")
    if fold_change is not None and not (isinstance(fold_change, pd.Series) and fold_change.dtype.kind in "fi"):
        raise InputError("fold_change must be a Series with the log2 fold change of each gene")
    return {
        "known_driver": pd.array([None] * len(table) if known is None else table.index.isin(list(known)), "boolean"),
        "log2_fold_change": np.nan if fold_change is None else fold_change.groupby(level=0).mean(),
    }


def source_weights(p: np.ndarray) -> np.ndarray:
    """Whole numbers from 0 to `HEAVIEST`: -ln p - 2, so that a gene with no excess of events is no source."""
    return np.clip(np.round(-np.log(p) - 2), 0, HEAVIEST).astype(np.int64)


def _without_doubles(weights: np.ndarray, adjacency: sparse.csr_array) -> np.ndarray:
    """The weights, with one source for each set of hubs that share most of their targets, as the three RAS genes do.

    Such genes converge on each of those targets, which singles out none of them.
    """
    hubs = np.flatnonzero((weights > 0) & (adjacency.sum(axis=1) >= MANY_TARGETS))
    hubs = hubs[np.argsort(-weights[hubs], kind="stable")]
    shared = (adjacency[hubs] @ adjacency[hubs].T).toarray()
    alike = shared >= 0.5 * np.maximum.outer(shared.diagonal(), shared.diagonal())
    return np.where(np.isin(np.arange(len(weights)), hubs[np.tril(alike, -1).any(axis=1)]), 0, weights)


def reach(adjacency: sparse.csr_array, restart: float) -> sparse.csr_array:
    """Targets x sources: the heat that arrives, as a share of what the source hands to each of its direct targets.

    This is the diffusion's series, cut where it fades. Heat passes only through genes that have few targets.
    """
    handed_on = (1 - restart) / np.maximum(adjacency.sum(axis=1), 1)
    relay = sparse.diags_array(np.where(handed_on >= FAINTEST, handed_on, 0)) @ adjacency
    relay.eliminate_zeros()
    total = step = adjacency
    for _ in range(3):
        step = step @ relay
        step = step.multiply(step >= FAINTEST)
        total = total + step
    total = sparse.csr_array(total.T).minimum(1)
    total = sparse.csr_array(total - sparse.diags_array(total.diagonal()))
    total.eliminate_zeros()
    return total.sorted_indices()


def degree_classes(degree: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Number the genes by class of degree within each stratum. A class has at least 100, and 1% of all, if it can."""
    classes, size = np.zeros(len(degree), dtype=np.int64), max(100, len(degree) // 100)
    for stratum in np.unique(strata):
        _, which, counts = np.unique(degree[strata == stratum], return_inverse=True, return_counts=True)
        numbers, current, filled = np.empty(len(counts), dtype=np.int64), classes.max() + 1, 0
        for place in reversed(range(len(counts))):  # from the hubs down, so that the remainder joins the alike, low end
            numbers[place] = current
            filled += counts[place]
            if filled >= size and counts[:place].sum() >= size:
                current, filled = current + 1, 0
        classes[strata == stratum] = numbers[which]
    return classes - 1


def mediator_p(upstream: sparse.csr_array, weights: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each gene, the chance of as much heat from all sources but its largest, were weights drawn within classes."""
    tally, p = np.zeros((classes.max() + 1, HEAVIEST + 1)), np.ones(len(weights))
    np.add.at(tally, (classes, weights), 1)
    for gene in np.flatnonzero((upstream > 0) @ (weights > 0).astype(int) >= 2):
        span = slice(*upstream.indptr[gene : gene + 2])
        sources, shares = upstream.indices[span], upstream.data[span]
        heat = (shares * weights[sources] + 0.5).astype(np.int64)
        others = np.arange(len(heat)) != heat.argmax()
        p[gene] = _tail(heat[others].sum(), shares[others], tally[classes[sources[others]]])
    return p


@numba.njit(cache=True, nogil=True)
def _tail(observed: int, shares: np.ndarray, tallies: np.ndarray) -> float:
    """The exact tail, by convolving the sources' distributions as far as the observed sum."""
    sums = np.zeros(observed + 1)  # the last holds the observed sum and all above
    sums[0] = 1.0
    for i, share in enumerate(shares):
        before, sums = sums, np.zeros(observed + 1)
        for weight, chance in enumerate(tallies[i] / tallies[i].sum()):
            for total in range(observed + 1 if chance > 0 else 0):
                sums[min(total + int(share * weight + 0.5), observed)] += chance * before[total]
    return min(sums[observed], 1.0)


def incoming_heat(
    solver: Solver, weights: np.ndarray, classes: np.ndarray, redraws: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The diffused weight that arrives at each gene, and its z-score against weights permuted within classes."""
    rng, order = np.random.default_rng(seed), np.argsort(classes, kind="stable")
    total, squares = np.zeros((2, len(weights)))

    def arriving(sources: np.ndarray) -> np.ndarray:
        return np.maximum(solver(sources) - solver.restart * sources, 0).round(12)

    heat = arriving(weights[:, None].astype(np.float64))[:, 0]
    for block in blocks(redraws):
        permuted = np.empty((len(weights), block.stop - block.start))
        permuted[order] = weights[np.argsort(classes[:, None] + rng.random(permuted.shape), axis=0)]
        gain = arriving(permuted) - heat[:, None]
        total, squares = total + gain.sum(axis=1), squares + (gain * gain).sum(axis=1)
    # The observed heat counts as one of the draws, as in any permutation test.
    mean = total / (redraws + 1)
    spread = np.sqrt(np.maximum(squares / (redraws + 1) - mean**2, 0))
    return heat, np.divide(-mean, spread, out=np.zeros_like(mean), where=spread > 1e-10)
