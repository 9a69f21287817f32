"""The paper's three tests of its key genes, as hubs, in pathways and against survival; and our controls for them."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr, ndtri

from omicslib import preprocess, stats
from omicslib.base.parallel import thread_map
from omicslib.cliques._walks import MAX_CLIQUES, PATH_SUMS, membership, path_sums
from omicslib.cliques.coexpression import unit_rows, usable_rows
from omicslib.errors import InputError, a_few, require_count
from omicslib.network import Network
from omicslib.stats.hazards import fit_cox

__all__ = ["Controls", "SplitTest", "enriched_terms", "half_split", "hub_benchmark", "hub_scores", "shared_terms"]
__all__ += ["mean_score", "repeated_splits", "risk_score", "split_power", "split_test", "survival_controls"]

LARGEST_CLIQUE = 170  # beyond it, MCC's factorials overflow float64
ROOTS = 256
PENALTY = 0.1
_SLIGHT = 1e-6  # a penalty that keeps a hazard ratio finite when one group has no death


def hub_scores(
    network: Network, removal: float | None = None, rounds: int = 1000, seed: int = 0, max_cliques: int = MAX_CLIQUES
) -> pd.DataFrame:
    """Genes x the twelve scores of the Cytoscape app cytoHubba (Chin et al. 2014), under its names.

    The network has N genes; gene v's component has n, and the diameter Δ; d is the distance from v.

    - `Degree`; `ClusteringCoefficient`: the share of v's pairs of neighbours that are joined.
    - `MNC`: the size of the largest component among v's neighbours. `DMNC`: its edges / MNC^1.7.
    - `MCC`: Σ (size − 1)! over the maximal cliques that hold v, single edges included. It overflows past 170 genes.
    - `Closeness`: Σ 1 / d. `EcCentricity`: (n / N) / max d. `Radiality`: (n / N) Σ (Δ + 1 − d) / (n − 1), v included.
    - `Stress`, `Betweenness`: the number, and the share, of shortest paths through v, summed over ordered pairs.
    - `BottleNeck`: the breadth-first trees, one for each root, in which v and the genes below it are more than n / 4.
    - `EPC`: the mean size of v's component over `rounds` in which each edge is removed with probability `removal`.
      By default it is k / (k + 1) for the mean degree k, which leaves a gene about one edge: at a fixed rate a dense
      network stays in one piece, and all its genes score alike.

    The first ten equal cytoHubba's. BottleNeck depends on how ties between paths are broken (here, by `seed`), and
    cytoHubba's removal rate is not known, so those two agree with it in rank only.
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
    largest, its_edges, triangles = np.reshape([_around(named.adjacency, gene) for gene in range(count)], (-1, 3)).T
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
    """The genes that are among the `top` of at least `lists` hub scores. A tie at the cut goes to the earlier name."""
    require_count("top", top)
    require_count("lists", lists)
    # Rounded, so that sums which differ only by their order of addition tie.
    ranks = scores.loc[sorted(scores.index, key=str)].round(9).rank(method="first", ascending=False)
    return ranks.index[(ranks <= top).sum(axis=1) >= lists].tolist()


def _around(adjacency: sparse.csr_array, gene: int) -> tuple[int, float, float]:
    """The genes and the edges of the largest component among a gene's neighbours, and all edges among them."""
    near = adjacency.indices[adjacency.indptr[gene] : adjacency.indptr[gene + 1]]
    among = adjacency[near][:, near]
    part = connected_components(among, directed=False)[1]
    edges = np.bincount(part, np.diff(among.indptr)) / 2
    return *max(zip(np.bincount(part), edges, strict=True), default=(0, 0)), edges.sum()


def _clique_centrality(network: Network, max_cliques: int) -> pd.Series:
    members = membership(network, 2, max_cliques)
    sizes, kind = np.unique(np.diff(members.indptr), return_inverse=True)
    weights = np.array([math.factorial(min(size, LARGEST_CLIQUE + 1) - 1) for size in sizes], dtype=float)
    mcc = members.T @ weights[kind]
    if sizes.max(initial=0) > LARGEST_CLIQUE or np.isinf(mcc).any():
        raise InputError(f"MCC, a factorial, overflows on a clique of {sizes.max():,} genes: raise the threshold")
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
    """The terms in any cohort's `top` of `enriched_terms` with q ≤ `level`: each q, and how many `cohorts` agree."""
    best = [name for table in tables.values() for name in table.head(top).query(f"q <= {level}").index]
    counts = pd.Series(best, dtype=object).value_counts().sort_index()
    q = pd.DataFrame({f"q {name}": table["q"].reindex(counts.index, fill_value=1.0) for name, table in tables.items()})
    q = q.iloc[q.prod(axis=1).argsort(kind="stable")].assign(cohorts=counts)
    return q.sort_values("cohorts", ascending=False, kind="stable").rename_axis("set")


@dataclass(frozen=True)
class SplitTest:
    """The `coefficients` from the training half, each test patient's `risk`, and the log-rank test of `high` risk."""

    coefficients: pd.Series
    risk: pd.Series
    high: pd.Series
    p: float
    hazard_ratio: float


def half_split(clinical: pd.DataFrame, seed: int = 0) -> pd.Series:
    """True for the training half of the patients. Both halves have the same share of deaths, in any order of rows."""
    event = clinical["event"].sort_index(key=lambda names: names.astype(str)).astype(bool)
    training = _half(event.to_numpy(), np.random.default_rng([seed, 0]))
    return pd.Series(training, event.index, name="training").loc[clinical.index]


def risk_score(expression: pd.DataFrame, coefficients: pd.Series) -> pd.Series:
    """The gene expression grade index: the sum of the genes with a positive coefficient, less the negative ones."""
    return (np.sign(coefficients) @ _rows(preprocess.as_expression(expression), coefficients.index)).rename("risk")


def mean_score(expression: pd.DataFrame, genes: Iterable[str]) -> pd.Series:
    """Each patient's mean over some genes, each standardised first; in standard deviations."""
    expression = preprocess.as_expression(expression)
    mean = unit_rows(usable_rows(_rows(expression, sorted(genes))).to_numpy()).mean(axis=0, keepdims=True)
    return pd.Series(unit_rows(mean)[0] * np.sqrt(mean.size - 1), expression.dropna(axis=1, how="all").columns)


def split_test(expression: pd.DataFrame, clinical: pd.DataFrame, penalty: float = PENALTY, seed: int = 0) -> SplitTest:
    """The paper's survival test, once, on genes x patients. One split says little: see `repeated_splits`.

    A Cox model of all genes is fitted to one half of the patients, with a ridge `penalty` since module genes are nearly
    collinear. The other half get a `risk_score` from its signs, and those above the median are compared with the rest.
    """
    patients, outcome = _matched(expression, clinical, penalty)
    training = half_split(outcome, seed)
    coefficients = stats.cox(patients[training], outcome[training], penalty)["coefficient"].rename_axis("gene")
    risk = risk_score(patients[~training].T, coefficients)
    high = (risk > risk.median()).rename("high")
    test = stats.logrank(high, outcome[~training])
    return SplitTest(coefficients, risk, high, test.p, test.hazard_ratio)


def repeated_splits(
    expression: pd.DataFrame,
    clinical: pd.DataFrame,
    splits: int = 200,
    penalty: float = PENALTY,
    seed: int = 0,
    shuffle: bool = False,
    adjust: pd.Series | None = None,
) -> pd.DataFrame:
    """`split_test` on many splits, of which the first is its own.

    Parameters
    ----------
    expression, clinical, penalty, seed
        As for `split_test`.
    splits
        How many.
    shuffle
        Whether each split first permutes the outcomes among the patients.
    adjust
        A score by patient. The results are then those of the high-risk group in a Cox model that holds it too.

    Returns
    -------
    By split: `z`, positive where the high-risk group dies sooner; the two-sided `p`; and `hazard_ratio`.
    """
    patients, outcome = _matched(expression, clinical, penalty, splits=splits)
    values, time, event = patients.to_numpy(), outcome["time"].to_numpy(), outcome["event"].to_numpy()
    others = np.empty((len(values), 0)) if adjust is None else adjust.reindex(patients.index).to_numpy(float)[:, None]
    if not np.isfinite(others).all():
        raise InputError(f"`adjust` has no value for {a_few(patients.index[~np.isfinite(others[:, 0])])}")

    def run(split: int) -> tuple[float, float]:
        rng = np.random.default_rng([seed, split])
        order = rng.permutation(len(time)) if shuffle else np.arange(len(time))
        test, high, z = _held_out(values[order], time, event, penalty, rng)
        beta, error, _ = fit_cox(np.column_stack([high, others[order][test]]), time[test], event[test], _SLIGHT)
        return z if adjust is None else beta[0] / error[0], np.exp(beta[0])

    z, ratio = np.array([run(split) for split in range(splits)]).T
    return pd.DataFrame({"z": z, "p": 2 * ndtr(-abs(z)), "hazard_ratio": ratio}).rename_axis("split")


def split_power(deaths: int, hazard_ratio: float) -> float:
    r"""The chance that one split of a cohort with so many `deaths` gives p < 0.05, if `hazard_ratio` is the truth.

    The test half holds d deaths, and its log-rank z has the mean :math:`\sqrt{d} \ln(HR) / 2` (Schoenfeld 1983).

    >>> round(split_power(100, 1.0), 2), round(split_power(100, 2.0), 2)
    (0.05, 0.69)
    """
    require_count("deaths", deaths, least=0)
    if not hazard_ratio > 0:
        raise InputError(f"hazard_ratio is {hazard_ratio}; it must be above 0")
    z, needed = np.sqrt(deaths / 2) * np.log(hazard_ratio) / 2, ndtri(0.975)
    return float(ndtr(z - needed) + ndtr(-z - needed))


@dataclass(frozen=True)
class Controls:
    """The mean held-out z of the genes (`observed`), and of each draw of each control (`null`)."""

    observed: float
    null: pd.DataFrame

    @property
    def p(self) -> pd.Series:
        """For each control, the share of draws that do at least as well, the genes themselves counted as one."""
        return ((self.null >= self.observed).sum() + 1) / (len(self.null) + 1)


def survival_controls(
    expression: pd.DataFrame,
    genes: Iterable[str],
    clinical: pd.DataFrame,
    draws: int = 59,
    splits: int = 20,
    penalty: float = PENALTY,
    seed: int = 0,
) -> Controls:
    """The mean z of some genes over many splits, beside that with `shuffled survival` and that of `random genes`.

    Splits share their patients, so their p-values are not independent evidence. Repeating the whole procedure for so
    many `draws` of each control gives one valid p-value (Venet et al. 2011).
    """
    patients, outcome = _matched(expression, clinical, penalty, draws=draws, splits=splits)
    time, event, everything = outcome["time"].to_numpy(), outcome["event"].to_numpy(), patients.to_numpy()
    chosen = _rows(patients.T, sorted(set(genes))).to_numpy().T

    def mean_z(values: np.ndarray) -> float:
        rngs = (np.random.default_rng([seed, split]) for split in range(splits))
        return float(np.mean([_held_out(values, time, event, penalty, rng)[2] for rng in rngs]))

    def draw(number: int) -> tuple[float, float]:
        rng = np.random.default_rng([seed, number, 1])
        others = rng.choice(everything.shape[1], chosen.shape[1], replace=False)
        return mean_z(rng.permutation(chosen)), mean_z(everything[:, others])

    null = pd.DataFrame(thread_map(draw, range(draws), "Controls"), columns=["shuffled survival", "random genes"])
    return Controls(thread_map(mean_z, [chosen])[0], null.rename_axis("draw"))


def _rows(expression: pd.DataFrame, genes: Iterable[str]) -> pd.DataFrame:
    wanted = list(genes)
    if not wanted:
        raise InputError("there is no gene to test")
    if absent := [gene for gene in wanted if gene not in expression.index]:
        raise InputError(f"these genes are not measured, or do not vary: {a_few(absent)}")
    return expression.loc[wanted]


def _matched(
    expression: pd.DataFrame, clinical: pd.DataFrame, penalty: float, **counts: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Patients x genes and their outcomes, by name, so that a split does not depend on the order of a file."""
    for name, value in counts.items():
        require_count(name, value)
    if not 0 < penalty < np.inf:
        raise InputError(f"penalty is {penalty}; it must be above 0")
    usable = usable_rows(expression)
    if usable.empty:
        raise InputError("there is no gene to test")
    patients = usable.T.sort_index(key=lambda names: names.astype(str))
    patients, outcome = stats.with_outcome(patients.astype(float), clinical)
    if (deaths := outcome["event"].sum()) < stats.MIN_DEATHS:
        raise InputError(f"a split into halves needs at least {stats.MIN_DEATHS} deaths, and there are {deaths}")
    return patients, outcome


def _half(event: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    training = np.zeros(len(event), dtype=bool)
    training[np.lexsort((rng.random(len(event)), event))[::2]] = True
    return training


def _held_out(
    values: np.ndarray, time: np.ndarray, event: np.ndarray, penalty: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """The test half of one split, which of it is at high risk, and the log-rank z."""
    training = _half(event, rng)
    risk = values[~training] @ np.sign(fit_cox(values[training], time[training], event[training], penalty)[0])
    high = risk > np.median(risk)
    return ~training, high, stats.logrank_many(high[None], time[~training], event[~training])[0]
