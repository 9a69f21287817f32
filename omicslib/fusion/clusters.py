"""How well clusters agree with known gene sets, and between starts (Malod-Dognin et al. 2019, equations 10 to 12)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, a_few, require_count, require_unique
from omicslib.fusion.factorisation import Fusion, fuse
from omicslib.fusion.layers import Layers
from omicslib.stats.enrichment_tests import fdr, overlap_p

__all__ = ["Restarts", "enriched_percent", "enriched_sets", "restarts", "stability", "unit_clusters"]

GeneSets = Mapping[str, Collection[str]]
MAX_STARTS = 1_000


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


def enriched_sets(clusters: pd.Series, gene_sets: GeneSets) -> pd.DataFrame:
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
    names, members = membership(clusters.index, gene_sets)
    table = _enriched(clusters, members)[0]
    return table.assign(set=names[table["set"]]).sort_values(["p", "set", "cluster"], ignore_index=True)


def enriched_percent(clusterings: pd.DataFrame, gene_sets: GeneSets) -> pd.Series:
    """Figure 2's measure, by column of labels: the percent of annotated genes with a set enriched in their cluster."""
    members = membership(clusterings.index, gene_sets)[1]
    return clusterings.apply(lambda clusters: _enriched(clusters, members)[1]).rename("percent")


def membership(genes: pd.Index, gene_sets: GeneSets) -> tuple[pd.Index, sparse.csr_array]:
    """The names of the sets that hold any of `genes`, and genes x those sets."""
    require_unique(genes, "these genes are named")
    position = {gene: i for i, gene in enumerate(genes)}
    held = {name: {position[gene] for gene in gene_sets[name] if gene in position} for name in sorted(gene_sets)}
    if not (held := {name: rows for name, rows in held.items() if rows}):
        listed = a_few(gene for members in gene_sets.values() for gene in sorted(members))
        raise InputError(f"the gene sets and the network share no gene: {listed} against {a_few(genes)}")
    entries = np.array([(row, column) for column, rows in enumerate(held.values()) for row in rows]).T
    members = sparse.csr_array((np.ones_like(entries[0]), tuple(entries)), shape=(len(genes), len(held)))
    return pd.Index(list(held), name="set"), members


def _enriched(clusters: pd.Series, members: sparse.csr_array) -> tuple[pd.DataFrame, float]:
    """The enriched pairs of a cluster and a column of `members`, and the percentage of annotated genes in one."""
    annotated = members.sum(axis=1) > 0
    if (gaps := clusters.isna() & annotated).any():
        raise InputError(f"these genes have no cluster: {a_few(clusters.index[gaps])}")
    (codes, labels), (genes, sets) = pd.factorize(clusters[annotated]), members[annotated].nonzero()
    cluster_sizes, set_sizes = np.bincount(codes), np.bincount(sets)
    pairs, pair_of, overlap = np.unique(codes[genes] * len(set_sizes) + sets, return_inverse=True, return_counts=True)
    rows, columns = np.divmod(pairs, len(set_sizes))
    table = pd.DataFrame({"cluster": labels[rows], "set": columns})
    table = table.assign(cluster_size=cluster_sizes[rows], set_size=set_sizes[columns], overlap=overlap)
    table["fold"] = table["overlap"] * len(codes) / (table["cluster_size"] * table["set_size"])
    table = table[table["fold"] > 1]  # no other pair can have p below one half, but each counts as a test
    p = overlap_p(table["overlap"], len(codes), table["set_size"], table["cluster_size"])
    table = table.assign(p=p, q=fdr(p) * len(cluster_sizes) * len(set_sizes) / max(len(p), 1))
    table = table[table["q"] <= 0.05]
    return table, 100 * len(np.unique(genes[np.isin(pair_of, table.index)])) / len(codes)


@dataclass(frozen=True, eq=False)
class Restarts:
    """By start: the genes' `clusters`, the same with G's columns at length one, and the last `error`."""

    clusters: pd.DataFrame
    unit_clusters: pd.DataFrame
    error: pd.Series


def restarts(layers: Layers, k: int, starts: int = 10, iterations: int = 1000, seed: int = 0) -> Restarts:
    """The clusters and last error of 2 to 1,000 random `starts` of `fuse`. Two seeds have no start in common."""
    require_count("starts", starts, 2, MAX_STARTS)
    require_count("iterations", iterations)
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
    """The agreement of clusterings (genes x runs): the paper's `eta` and `nu`, and the mean adjusted `rand` index."""
    n, runs = clusterings.shape
    require_count("k", k, 2)
    if k >= n or runs < 2:
        raise InputError(f"stability needs two or more runs, and more genes than k = {k}: there are {runs} and {n}")
    if (gaps := clusterings.isna().any(axis=1)).any():
        raise InputError(f"these genes have no cluster in some run: {a_few(clusterings.index[gaps])}")
    codes = [pd.factorize(labels)[0] for _, labels in clusterings.items()]
    # All three follow from the pairs that each two runs both put together, so no genes x genes matrix is needed.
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
