"""How well clusters agree with known gene sets, and between starts (Malod-Dognin et al. 2019, equations 10 to 12)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, a_few, require_count
from omicslib.fusion.factorisation import Fusion, fuse
from omicslib.fusion.layers import Layers
from omicslib.stats.enrichment_tests import fdr, overlap_p

MAX_STARTS = 1_000
_LEVEL = 0.05


def unit_clusters(fused: Fusion) -> pd.Series:
    """Each gene's cluster once G's columns have length one.

    The fit leaves the scale of each column free, and `fused.clusters` inherits it from the start. These do not.
    `fused.normalised().clusters` is the same, but leaves out the genes that have no edge.

    Parameters
    ----------
    fused
        The result of `fuse`.

    Returns
    -------
    The column with each gene's largest entry.
    """
    return replace(fused, isolated=()).normalised().clusters


def enriched_sets(clusters: pd.Series, gene_sets: Mapping[str, Collection[str]]) -> pd.DataFrame:
    """The pairs of a cluster and a gene set that share more genes than chance gives (q at most 0.05), best first.

    The background is the genes of `clusters` that are in any set, and `cluster_size` and `set_size` count those alone.
    p is hypergeometric, and q is Benjamini and Hochberg's over every pair of a cluster and a set that hold such genes.

    Parameters
    ----------
    clusters
        Each gene's cluster.
    gene_sets
        The genes of each set, by its name.

    Returns
    -------
    A row for each enriched pair: `cluster`, `set`, their sizes, `overlap`, `fold`, `p` and `q`.

    References
    ----------
    Malod-Dognin et al. (2019), Nature Communications 10, 805, equation 12.

    Examples
    --------
    >>> clusters = pd.Series([0] * 5 + [1] * 5, list("ABCDEFGHIJ"))
    >>> enriched_sets(clusters, {"first": set("ABCDE"), "mixed": set("ABFGHIJ")}).round(3)
       cluster    set  cluster_size  set_size  overlap  fold      p      q
    0        0  first             5         5        5   2.0  0.004  0.016
    """
    annotated, names, members = _membership(clusters.index, gene_sets)
    codes, labels = _codes(clusters[annotated])
    table = _enriched(codes, members)
    table = table.assign(cluster=labels[table["cluster"]], set=names[table["set"]])
    return table.sort_values(["p", "set", "cluster"], ignore_index=True)


def enriched_percent(clusterings: pd.DataFrame, gene_sets: Mapping[str, Collection[str]]) -> pd.Series:
    """For each column of labels, the percentage of annotated genes with a set that is enriched in their cluster.

    This is the measure of the paper's Figure 2. It rewards large clusters, where a slight excess is significant.
    """
    annotated, _, members = _membership(clusterings.index, gene_sets)
    percents = []
    for _, clusters in clusterings[annotated].items():
        codes = _codes(clusters)[0]
        table = _enriched(codes, members)
        pair = codes[members.row].astype(np.int64) * members.shape[1] + members.col
        found = np.isin(pair, table["cluster"].astype(np.int64) * members.shape[1] + table["set"])
        percents.append(100 * len(np.unique(members.row[found])) / len(codes))
    return pd.Series(percents, clusterings.columns, name="percent", dtype=float)


def _membership(
    genes: pd.Index, gene_sets: Mapping[str, Collection[str]]
) -> tuple[np.ndarray, pd.Index, sparse.coo_array]:
    """Which genes are in a set, the sets that hold any of them, and those genes x those sets."""
    if genes.has_duplicates:
        raise InputError(f"the clusters name these genes twice: {a_few(genes[genes.duplicated()])}")
    position = {gene: i for i, gene in enumerate(genes)}
    held = {name: [position[gene] for gene in set(members) if gene in position] for name, members in gene_sets.items()}
    held = {name: rows for name, rows in held.items() if rows}
    if not held:
        raise InputError(f"none of the clustered genes ({a_few(genes)}) is in a gene set")
    present, rows = np.unique(np.concatenate(list(held.values())), return_inverse=True)
    columns = np.repeat(np.arange(len(held)), [len(rows) for rows in held.values()])
    members = sparse.coo_array((np.ones(len(rows), np.int64), (rows, columns)))
    return np.isin(np.arange(len(genes)), present), pd.Index(list(held)), members


def _codes(clusters: pd.Series) -> tuple[np.ndarray, pd.Index]:
    if clusters.isna().any():
        raise InputError(f"these genes have no cluster: {a_few(clusters.index[clusters.isna()])}")
    return pd.factorize(clusters)


def _enriched(codes: np.ndarray, members: sparse.coo_array) -> pd.DataFrame:
    shared = sparse.csr_array((members.data, (codes[members.row], members.col))).tocoo()
    cluster_sizes, set_sizes = np.bincount(codes), np.bincount(members.col)
    table = pd.DataFrame({"cluster": shared.row, "set": shared.col})
    table = table.assign(cluster_size=cluster_sizes[shared.row], set_size=set_sizes[shared.col], overlap=shared.data)
    table["fold"] = table["overlap"] * len(codes) / (table["cluster_size"] * table["set_size"])
    # No other pair can have p below one half. They count as tests, but need not be computed.
    table = table[table["fold"] > 1]
    p = overlap_p(table["overlap"], len(codes), table["set_size"], table["cluster_size"])
    table = table.assign(p=p, q=fdr(p) * len(cluster_sizes) * len(set_sizes) / max(len(p), 1))
    return table[table["q"] <= _LEVEL]


@dataclass(frozen=True, eq=False)
class Restarts:
    """By start: the genes' `clusters`, the same with G's columns at length one, and the last `error`."""

    clusters: pd.DataFrame
    unit_clusters: pd.DataFrame
    error: pd.Series


def restarts(layers: Layers, k: int, starts: int = 10, iterations: int = 1000, seed: int = 0) -> Restarts:
    """Fuse the layers from several random starts. Two seeds have no start in common.

    Parameters
    ----------
    layers
        Undirected networks, as a dict by name or as a list. They are taken over the union of their genes.
    k
        The number of clusters.
    starts
        The number of random starts, from 2 to 1,000.
    iterations
        The rounds of each fit.
    seed
        Chooses the starts.

    Returns
    -------
    The clusters and the last error of each start.
    """
    require_count("starts", starts, 2, MAX_STARTS)
    require_count("iterations", iterations, 1)
    require_count("seed", seed, 0)

    def run(own_seed: int) -> tuple[pd.Series, pd.Series, float]:
        fused = fuse(layers, k, iterations, "random", own_seed)
        return fused.clusters, unit_clusters(fused), fused.error.iloc[-1]

    seeds = np.random.SeedSequence(seed).generate_state(starts, np.uint64).tolist()
    clusters, unit, errors = zip(*thread_map(run, seeds, f"k = {k}"), strict=True)
    names = pd.RangeIndex(1, starts + 1, name="start")
    published, neutral = (pd.concat(labels, axis=1, keys=names) for labels in (clusters, unit))
    return Restarts(published, neutral, pd.Series(errors, names, name="error"))


def stability(clusterings: pd.DataFrame, k: int) -> pd.Series:
    """The agreement of several clusterings (genes x runs) into k clusters: `eta`, `nu` and `rand`.

    The first two are the dispersion coefficients of the paper's equations 10 and 11. They assume clusters of one size,
    and grow past 1 when a few are large. `rand`, the mean adjusted Rand index of two runs, allows for the sizes. All
    follow from how many pairs each two runs both put together, so no genes x genes matrix is needed.

    >>> stability(pd.DataFrame({"one": [0, 0, 1, 1], "two": [5, 5, 3, 3]}), k=2).to_dict()
    {'eta': 1.0, 'nu': 1.0, 'rand': 1.0}
    """
    n, runs = clusterings.shape
    require_count("k", k, 2)
    if k >= n or runs < 2:
        raise InputError(f"stability needs two or more runs, and more genes than k = {k}: there are {runs} and {n}")
    if (gaps := clusterings.isna().any(axis=1)).any():
        raise InputError(f"these genes have no cluster in some run: {a_few(clusterings.index[gaps])}")
    codes = [pd.factorize(labels)[0] for _, labels in clusterings.items()]
    alone = np.array([_together(labels) for labels in codes])
    first, second = np.array(list(combinations(range(runs), 2))).T
    both = np.array([_together(codes[a] * n + codes[b]) for a, b in zip(first, second, strict=True)])
    mean, square = alone.mean(), (alone.sum() + 2 * both.sum()) / runs**2
    even, chance = (n / k - 1) / (n - 1), alone[first] * alone[second]
    most = (alone[first] + alone[second]) / 2 - chance
    rand = np.divide(both - chance, most, out=np.ones(len(both)), where=most > 0)
    eta = (square - mean**2) / (even - even**2)
    nu = (square - 2 * mean / k + 1 / k**2) / (1 / k - 1 / k**2)
    return pd.Series({"eta": eta, "nu": nu, "rand": rand.mean()})


def _together(labels: np.ndarray) -> float:
    """The share of all pairs of genes that have one label."""
    sizes = np.unique(labels, return_counts=True)[1]
    return float((sizes * (sizes - 1)).sum() / (len(labels) * (len(labels) - 1)))
