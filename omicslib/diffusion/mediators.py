"""NetICS for a cohort: its drivers, the mediators on which they converge, and the paper's sum of ranks."""

from collections.abc import Iterable, Iterator
from typing import Any

import numba
import numpy as np
import pandas as pd
from scipy import sparse, special

from omicslib.base.parallel import thread_map
from omicslib.diffusion._cohort import Aberrations, Differential, any_event, by_kind, match
from omicslib.diffusion._solver import Solver
from omicslib.diffusion.drivers import LEVEL, SMALLEST_P, degree_prior, gene_tests
from omicslib.diffusion.heat import blocks, mean_backward_heat, two_way_heat
from omicslib.errors import InputError, a_few, counted, require_count
from omicslib.genome import human_genes
from omicslib.network import Network

__all__ = ["findings", "netics", "prioritise"]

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


def netics(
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
    """Rank a cohort's genes as drivers, or as mediators on which several drivers converge.

    A driver has more, or other, events than passengers would give it (see `recurrence`). Each such gene is a source of
    heat, with a bounded weight. A mediator gets more heat, from all its sources but the largest, than it would if the
    weights were dealt at random to degree-matched genes.

    Parameters
    ----------
    network
        A directed network, under the same gene names as the other inputs.
    aberrant
        Bool genes x samples of mutations, over all genes and not only the network's; or a dict of tables by kind. The
        kind "copy number" is GISTIC's calls from -2 to 2, in genome order. "methylation" and "miRNA" are bool, with a
        row for everything that was measured. Any other kind is taken for mutations.
    differential
        Bool genes x samples, or one list of genes for every sample. With None, only the forward heat is used.
    restart
        The share of the heat that a gene holds back at each step, from 0.001 to 1.
    seed, redraws
        The seed and the number of the permutations behind `z`; `p` needs none. With `redraws=0` the result is only the
        paper's ranking: the network's genes by `rank_sum`, with `median_rank`, `robust_rank` and `degree`.
    background
        Each gene's relative rate of passengers, such as its length, in place of the embedded rates of human genes; or
        the table of `datasets.passenger_rates`. A gene that it lacks may have the rate of any human gene.
    silent
        The cohort's synonymous mutations, as bool genes x samples or as counts by gene. They refine the rates.
    panel
        The genes that were sequenced. Without it, a panel is recognised by the many genes that have no mutation.
    known, fold_change
        Known drivers, and each gene's log2 fold change. They are shown in the table, and change no result.
    variants
        The table of `io.read_variants`, for the tests of truncating variants and hotspots. Its silent rows serve as
        `silent`; the others count only where `aberrant` has the call.
    literature
        The table of `datasets.cancermine`. It helps to name a locus, and to tell a one-gene peak from a germline one.

    Returns
    -------
    A row for each gene of the network or of `aberrant`, highest `score` first.

    - `score`: -log10 of twice the lesser of `p_driver`, with the prior below, and `p_mediator`; plus `heat`.
    - `p`: the test that the gene is a driver or a mediator. `p_count`, `p_truncating` and `p_hotspot` make `p_driver`.
    - `q`: the false discovery rate, with a prior that favours genes of high degree; `q_unweighted` is without it.
      Loci and mediators have Bonferroni's correction, and no prior.
    - `role`: "driver" or "mediator", whichever has the lower p; "" if `p` is above 0.05.
    - `group`: the gene that leads the finding to which this one belongs: the peak of its amplicon, a better mediator
      with the same sources, or the one driver whose neighbour it is. A gene that leads has its own name.
    - `kind`, `observed`, `expected`: the gene's most telling kind of event, and the tumours that have it.
    - `detail`, `peers`: what its variants show, or why its locus has its name; and the other genes at that peak.
    - `sources`: the upstream genes that send it most heat.
    - `heat`: from 0 to 1, the gene's place by the product of the heat that arrives from sources and the backward heat.
    - `z`: by how many standard deviations the arriving heat exceeds that of permuted weights.
    - `degree`, `known_driver`, `log2_fold_change`: the last two are missing unless given.
    - `rank_sum`, the paper's statistic, `median_rank` and `robust_rank`: three ways to combine the samples' ranks by
      `mediator_scores`. Low is good, and all three favour hubs. They are missing for genes outside the network.

    `attrs["notes"]` says what was assumed. `attrs["left_out"]` lists the samples with nothing to diffuse, which the
    three rank statistics leave out, with a warning. The order of genes, edges and samples has no effect, except that
    the rows of copy number are taken for the genome's order.

    Notes
    -----
    The differential genes are taken as given. The limits are 300 million genes x samples and 10,000 redraws.

    References
    ----------
    Dimitrakopoulos et al. (2018), Bioinformatics 34, 2441. Robust rank aggregation: Kolde et al. (2012),
    Bioinformatics 28, 573.

    Examples
    --------
    >>> funnel = Network.from_edges([("A", "M"), ("B", "M"), ("M", "X"), ("M", "Y")], directed=True)
    >>> aberrant = pd.DataFrame({"one": {"A": True, "B": False}, "two": {"A": False, "B": True}})
    >>> netics(funnel, aberrant, ["X", "Y"], redraws=0)["rank_sum"].to_dict()
    {'M': 2.0, 'A': 7.0, 'B': 7.0, 'X': 7.0, 'Y': 7.0}
    """
    require_count("redraws", redraws, 0, 10_000)
    if isinstance(differential, Iterator):  # it is read twice
        differential = list(differential)
    cohort = match(network, aberrant, differential)
    if redraws:
        options: dict[str, Any] = {"silent": silent, "panel": panel, "known": known, "fold_change": fold_change}
        options |= {"variants": variants, "literature": literature}
        table = prioritise(network, aberrant, differential, restart, seed, redraws, background, **options)
    ranks = two_way_heat(cohort, restart, ranked=True)
    cohort.warn_of_left_out("are left out of the rank sum")
    papers = pd.DataFrame({"rank_sum": ranks.sum(axis=1, dtype=np.float64)}, cohort.network.genes)
    papers["median_rank"], papers["robust_rank"] = np.median(ranks, axis=1).astype(np.float64), _robust_rank(ranks)
    if redraws:
        return table.assign(**papers)
    papers = papers.assign(degree=cohort.network.degree()).sort_values("rank_sum", kind="stable")
    papers.attrs["left_out"] = list(cohort.left_out)
    return papers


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
    """`netics` without the paper's three rank statistics, which cost a diffusion for every sample.

    Parameters
    ----------
    network, aberrant, differential, restart, seed, redraws, background, silent, panel, known, fold_change, variants
        As for `netics`, and so is `literature`.

    Returns
    -------
    The table of `netics`, less `rank_sum`, `median_rank` and `robust_rank`.
    """
    require_count("redraws", redraws, 0, 10_000)
    require_count("seed", seed, 0, 2**63)
    if isinstance(known, str) or not isinstance(known, Iterable | None):
        raise InputError("known must be a list of genes")
    if fold_change is not None and not (isinstance(fold_change, pd.Series) and fold_change.dtype.kind in "fi"):
        raise InputError("fold_change must be a Series with the log2 fold change of each gene")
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
    upstream, backward = reach(adjacency, restart), mean_backward_heat(cohort, restart)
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
    table["known_driver"] = pd.Series(None if known is None else table.index.isin(list(known)), table.index, "boolean")
    table["log2_fold_change"] = np.nan if fold_change is None else fold_change.groupby(level=0).mean()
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


def _robust_rank(ranks: np.ndarray) -> np.ndarray:
    """The least, over k, of the chance that the k-th best of uniform ranks is as good as the gene's k-th best."""
    genes, samples = ranks.shape
    k = np.arange(1, samples + 1)

    def least(rows: np.ndarray) -> np.ndarray:
        share = np.sort(rows).astype(np.float64) / genes
        # A binomial tail lies between its first term and Chernoff's bound, so only a few k can be the least.
        powers = special.xlogy(k, share) + special.xlog1py(samples - k, -share)
        first = powers - special.betaln(k, samples + 1 - k) - np.log(k)
        bound = powers - special.xlogy(k, k / samples) - special.xlog1py(samples - k, -k / samples)
        row, column = np.nonzero(first <= np.where(share < k / samples, bound, 0).min(axis=1, keepdims=True) + 1e-9)
        chances = np.ones(share.shape)
        chances[row, column] = special.betainc(k[column], samples + 1 - k[column], share[row, column])
        return chances.min(axis=1)

    return np.concatenate(thread_map(least, np.array_split(ranks, genes // 1000 + 1)))


def _hit_together(kinds: dict[str, pd.DataFrame], table: pd.DataFrame) -> pd.Series:
    """The better source that a source shares its tumours with, as two genes of one amplicon do in a list of events."""
    hot = table.loc[source_weights(table["p_driver"].to_numpy()) > 0, "p_driver"]
    genes = hot.sort_values(kind="stable").index
    hit = any_event(kinds, genes)[1].toarray()
    both, counts, total, leader = hit @ hit.T, hit.sum(axis=1), hit.shape[1], np.arange(len(genes))
    chromosome = pd.factorize(human_genes().places(genes)["chromosome"].reindex(genes))[0]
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


def source_weights(p: np.ndarray) -> np.ndarray:
    """Whole numbers from 0 to `HEAVIEST`: -ln p - 2, so that a gene with no excess of events is no source."""
    return np.clip(np.round(-np.log(p) - 2), 0, HEAVIEST).astype(np.int64)


def _without_doubles(weights: np.ndarray, adjacency: sparse.csr_array) -> np.ndarray:
    """The weights, with one source for each set of hubs that share most of their targets, as the three RAS genes do."""
    # Such genes converge on each of those targets, which singles out none of them.
    hubs = np.flatnonzero((weights > 0) & (adjacency.sum(axis=1) >= MANY_TARGETS))
    hubs = hubs[np.argsort(-weights[hubs], kind="stable")]
    shared = (adjacency[hubs] @ adjacency[hubs].T).toarray()
    alike = shared >= 0.5 * np.maximum.outer(shared.diagonal(), shared.diagonal())
    return np.where(np.isin(np.arange(len(weights)), hubs[np.tril(alike, -1).any(axis=1)]), 0, weights)


def reach(adjacency: sparse.csr_array, restart: float) -> sparse.csr_array:
    """Targets x sources: the heat that arrives, as a share of what the source hands to each of its direct targets."""
    handed_on = (1 - restart) / np.maximum(adjacency.sum(axis=1), 1)
    relay = sparse.diags_array(np.where(handed_on >= FAINTEST, handed_on, 0)) @ adjacency
    relay.eliminate_zeros()
    # The diffusion's series, cut where it fades. Heat passes only through genes that have few targets.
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
