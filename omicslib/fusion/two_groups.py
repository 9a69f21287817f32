"""Rewiring that is measured in two groups of samples, and tested by shuffling them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse, special
from threadpoolctl import threadpool_limits

from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, a_few, nearest, require_count, require_unique
from omicslib.fusion.clusters import GeneSets, enriched_sets
from omicslib.fusion.factorisation import Fusion, fuse
from omicslib.fusion.layers import Layers, align
from omicslib.network import Network
from omicslib.preprocess.matrix import as_expression, correct_batches
from omicslib.stats.enrichment_tests import fdr

__all__ = ["MIN_GROUP", "GroupComparison", "compare_groups", "rewiring_between"]
__all__ += ["differential_correlation", "differential_expression"]

Batch: TypeAlias = pd.Series | tuple[pd.Series, pd.Series] | None
MIN_GROUP, _FEWEST_GENES, _SMALLEST_CLUSTER, _FEWEST_ARRANGEMENTS = 15, 20, 3, 1000
_LEVEL, _CHANCE = 0.8, 0.99  # the quantile of genes that measures a shuffle's level; that of shuffles which caps it
_NEIGHBOURS, _ROUNDS = 30, 100
_MOST_SCORES = 200_000_000  # genes x shuffles
_STRONGEST = 0.99  # Fisher's z of a correlation of 1 is infinite
_MEMBER = 0.3  # the least correlation with a cluster that a gene is said to join or to leave
_BLOCK = 1000  # genes at a time


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """What `compare_groups` found. For each group, `correlations` is genes x clusters and `ranks` genes x samples."""

    fused: Fusion
    members: pd.DataFrame  # each gene's `cluster` and `weight`
    names: pd.Series  # of the clusters
    correlations: tuple[pd.DataFrame, pd.DataFrame]
    ranks: tuple[pd.DataFrame, pd.DataFrame]
    tests: pd.DataFrame
    design: str  # how the labels were shuffled

    @property
    def table(self) -> pd.DataFrame:
        """The table that `rewiring_between` returns."""
        first, second = self.correlations
        noise = np.sqrt(sum(1 / (ranks.shape[1] - 3) for ranks in self.ranks))
        moves = {}
        for move, (now, before) in {"joins": (first, second), "leaves": (second, first)}.items():
            rise = np.arctanh(now) - np.arctanh(before)
            clear = (now >= _MEMBER) & (rise >= 2 * noise)
            moves[move] = (rise * now).where(clear, 0).idxmax(axis=1).map(self.names).where(clear.any(axis=1), "")
        return self.tests.join(pd.DataFrame(moves))

    @property
    def leaders(self) -> pd.Series:
        """Each cluster's three genes of most weight, as text."""
        return _leaders(self.members)

    def named(self, gene_sets: GeneSets) -> "GroupComparison":
        """A copy in which a cluster's name starts with the gene set that it is most enriched in, if there is one."""
        if not any(self.members.index.isin(list(genes)).any() for genes in gene_sets.values()):
            return self
        best = enriched_sets(self.members["cluster"], gene_sets).groupby("cluster")["set"].first()
        names = [f"{best[cluster]} ({name})" if cluster in best else name for cluster, name in self.leaders.items()]
        return replace(self, names=pd.Series(names, self.names.index, name="name"))

    def neighbourhood(self, gene: Any, partners: int = 10) -> pd.DataFrame:
        """A gene's closest `partners` in either group, with its Spearman correlation in the `first` and `second`."""
        require_count("partners", partners)
        if gene not in self.tests.index:
            raise InputError(f"{gene} is not among the genes that were tested; {nearest(gene, self.tests.index)}")
        first, second = ((ranks @ ranks.loc[gene]).drop(gene) / ranks.shape[1] for ranks in self.ranks)
        closest = first.nlargest(partners).index.union(second.nlargest(partners).index)
        order = (second - first)[closest].sort_values(kind="stable").index
        return pd.DataFrame({"first": first[order], "second": second[order]}, dtype=float).rename_axis("partner")


def rewiring_between(
    first: Any,
    second: Any,
    layers: Layers | None = None,
    seed: int = 0,
    k: int = 50,
    shuffles: int = 1000,
    batch: Batch = None,
) -> pd.DataFrame:
    r"""Test each gene for being co-expressed with other genes in one group of samples than in another.

    Each gene is ranked within each group, which removes any difference in its level or spread. A co-expression layer
    joins it to its 30 best-correlated genes over all samples, and is fused with the `layers` into clusters. A
    cluster's activity in a sample is the weighted sum of its genes. With :math:`a_c` and :math:`b_c` a gene's
    correlations with the activity of the other genes of cluster c, in the first group and in the second,

    .. math:: \text{change} = \sum_c w_c (\text{artanh}\, a_c - \text{artanh}\, b_c)^2 (a_c^2 + b_c^2).

    :math:`w_c` is the cluster's share of the genes, so that a few genes that move together do not make all others look
    rewired. The last factor stresses the clusters that the gene follows in either group. The labels are then
    shuffled, and each shuffle has its own means, spreads, activities and correlations. Only the removal of the groups'
    levels uses the true labels; the clusters are fitted to what is left, in all samples alike.

    Parameters
    ----------
    first, second
        Genes x samples on one log scale, or AnnData, with at least 15 samples each. Genes that one of them lacks, or
        that are constant in one, are left out. Samples of the same name in both are one patient's, and are only
        swapped with each other. If these are most of the smaller group, and the larger is at least twice its size,
        they are left out of the larger instead.
    layers
        Undirected networks, such as protein and genetic interactions, to fuse with the measured layer.
    seed
        Of the shuffles.
    k
        The number of clusters, but at most one for 20 genes.
    shuffles
        At least 100.
    batch
        Each sample's batch by its name, or a pair of such Series for the two groups. Batches' means and spreads are
        evened out, and labels are shuffled only within a batch.

    Returns
    -------
    By gene, most rewired first. `score` is the `change` less its mean in the shuffles, or 0 if it is below that; the
    change alone would favour genes with many strong correlations. `q` is Benjamini and Hochberg's correction of `p`,
    and `log2_fold` is the first group's mean less the second's. `joins` names the cluster that the gene follows in the
    first group more than in the second, and `leaves` the reverse. They are empty unless the correlation reaches 0.3
    and changes by two standard errors.

    Notes
    -----
    p is read from all genes' standardised changes in all shuffles, so it goes down to 1 / (genes x shuffles). As much
    of a general rise in them as a random split can give is not counted. Genes x shuffles is limited to 2e8.
    When many genes leave a cluster together, those that stay have lost partners too, and large groups show it.

    References
    ----------
    The fusion is that of Malod-Dognin et al. (2019). For differential correlation, see McKenzie et al. (2016).

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> def group(modules, name):
    ...     values = 2 * rng.normal(size=(2, 40))[modules] + rng.normal(size=(40, 40))
    ...     return pd.DataFrame(values).add_prefix("g", axis=0).add_prefix(name)
    >>> found = rewiring_between(group([1] + [0] * 19 + [1] * 20, "t"), group([0] * 20 + [1] * 20, "n"))
    >>> found.index[0], bool(found["q"].iloc[0] < 0.05)
    ('g0', True)
    """
    return compare_groups(first, second, layers, seed, k, shuffles, batch).table


def compare_groups(
    first: Any,
    second: Any,
    layers: Layers | None = None,
    seed: int = 0,
    k: int = 50,
    shuffles: int = 1000,
    batch: Batch = None,
) -> GroupComparison:
    """As `rewiring_between`, with the clusters and correlations that the `table` was made from."""
    require_count("seed", seed, 0)
    require_count("k", k, 2)
    first, second = _checked(first, second)
    plan = Design(first.columns, second.columns, batch)
    first, second = plan.without_batches(*_varying(first[plan.first], second[plan.second]))
    genes, size = first.index, first.shape[1]
    require_count("shuffles", shuffles, 100, _MOST_SCORES // len(genes))
    ranks = _ranks(first), _ranks(second)
    pooled = np.ascontiguousarray(np.hstack(ranks))

    k = min(k, max(len(genes) // 20, 2))
    fused = fuse({"measured": _coexpression(pooled, genes), **_cut(layers, genes)}, k, _ROUNDS)
    g = fused.normalised().G.loc[genes]
    members = pd.DataFrame({"cluster": g.idxmax(axis=1), "weight": g.max(axis=1)})
    members = members[members.groupby("cluster")["weight"].transform("size") >= _SMALLEST_CLUSTER]
    correlate = _Correlator(pooled, genes.get_indexer(members.index), members)
    shares = members["cluster"].value_counts(normalize=True).sort_index().to_numpy(dtype=np.float32)

    def change(order: np.ndarray) -> np.ndarray:
        a, b = correlate(order[:size]), correlate(order[size:])
        step = np.log((1 + a) * (1 - b) / ((1 - a) * (1 + b))) / 2  # artanh a - artanh b, in one logarithm
        return shares @ (step * step * (a * a + b * b))

    orders = plan.shuffles(shuffles, seed)
    changes = np.array(thread_map(change, orders, "shuffles"))
    p, excess = _p_values(changes), changes[0] - changes[1:].mean(axis=0, dtype=float)
    fold = first.mean(axis=1) - second.mean(axis=1)
    columns = {"score": excess.clip(0), "p": p, "q": fdr(p), "change": changes[0].astype(float), "log2_fold": fold}
    tests = pd.DataFrame(columns, genes).iloc[np.argsort(-excess, kind="stable")]
    names = _leaders(members)
    seen = thread_map(correlate, np.split(orders[0], [size]))
    correlations = pd.DataFrame(seen[0].T, genes, names.index), pd.DataFrame(seen[1].T, genes, names.index)
    return GroupComparison(fused, members, names, correlations, ranks, tests, plan.text)


def differential_expression(first: Any, second: Any, batch: Batch = None) -> pd.DataFrame:
    """Test each gene for a different mean level in two groups, which are given as to `rewiring_between`.

    The difference is fitted by least squares with a term for each pair and each batch, and has an HC2 standard error
    on one degree of freedom fewer than the smaller group has samples. For unrelated samples that is Welch's statistic,
    and for pairs it is the paired t test. Gives `log2_fold`, `t`, `p` and `q` by gene, the largest |t| first.
    """
    first, second = _checked(first, second)
    plan = Design(first.columns, second.columns, batch)
    first, second = plan.without_batches(first[plan.first], second[plan.second])  # a pair may lie in two batches
    sizes = np.bincount(plan.blocks)[plan.blocks]
    is_first = np.arange(len(sizes)) < first.shape[1]
    x = is_first - np.bincount(plan.blocks, is_first)[plan.blocks] / sizes  # zero where a block holds one group alone
    weights = x**2 / np.maximum(1 - 1 / sizes - x**2 / (x @ x), 1e-9)  # over one less the sample's leverage

    def fit(start: int) -> np.ndarray:
        y = pd.DataFrame(np.hstack([group.iloc[start : start + _BLOCK] for group in (first, second)]).T)
        within = (y - y.groupby(plan.blocks).transform("mean")).to_numpy()
        slope = x @ within / (x @ x)
        return np.array([slope, np.sqrt(weights @ (within - np.outer(x, slope)) ** 2) / (x @ x)])

    fold, error = np.hstack(thread_map(fit, range(0, len(first), _BLOCK)))
    t = fold / np.maximum(error, 1e-9)
    p = 2 * special.stdtr(min((x > 0).sum(), (x < 0).sum()) - 1, -np.abs(t))
    tests = pd.DataFrame({"log2_fold": fold, "t": t, "p": p, "q": fdr(p)}, first.index)
    return tests.iloc[np.argsort(-np.abs(t), kind="stable")]


def differential_correlation(first: Any, second: Any) -> pd.Series:
    """A baseline after DGCA (McKenzie et al. 2016): the mean change of a gene's correlations, in standard errors."""
    first, second = _varying(*_checked(first, second))
    ranks, count = [_ranks(group).to_numpy() for group in (first, second)], len(first)

    def block(start: int) -> np.ndarray:
        a, b = (np.arctanh((z[start : start + _BLOCK] @ z.T / z.shape[1]).clip(-_STRONGEST, _STRONGEST)) for z in ranks)
        return np.abs(a - b).sum(axis=1, dtype=float) / (count - 1)

    noise = np.sqrt(sum(1.06 / (z.shape[1] - 3) for z in ranks))  # Spearman's z varies 6% more than Pearson's
    change = np.concatenate(thread_map(block, range(0, count, _BLOCK))) / noise
    return pd.Series(change, first.index, name="differential_correlation").sort_values(ascending=False, kind="stable")


class Design:
    """Which samples can be exchanged: those of one name, which are a patient's, and the rest within their batch."""

    def __init__(self, first: pd.Index, second: pd.Index, batch: Batch) -> None:
        pairs, left_out = first.intersection(second), ""
        smaller, larger = sorted([len(first), len(second)])
        if larger >= 2 * smaller and 2 * len(pairs) > smaller:
            # Swaps within these pairs would leave the large group almost as it is, and the test almost without power.
            first, second = (names.drop(pairs) if len(names) == larger else names for names in (first, second))
            left_out = f"; {len(pairs):,} samples of the larger group are left out, as their patients are in the other"
            pairs = pairs[:0]
        self.first, self.second, self.batches = first, second, None if batch is None else _batches(first, second, batch)
        names = first.append(second)
        paired = names.isin(pairs)
        self.blocks = blocks = np.zeros(len(names), int) if self.batches is None else pd.factorize(self.batches)[0]
        blocks[paired] = len(names) + pairs.get_indexer(names[paired])
        sizes, of_first = np.bincount(blocks), np.bincount(blocks, np.arange(len(names)) < len(first))
        ways = special.gammaln(sizes + 1) - special.gammaln(of_first + 1) - special.gammaln(sizes - of_first + 1)
        if batch is not None and ways.sum() < np.log(_FEWEST_ARRANGEMENTS):
            raise InputError("the groups cannot be told from `batch`: too few batches hold samples of both")
        free = "among all samples" if self.batches is None else f"within {self.batches.nunique():,} batches"
        within = [f"within {len(pairs):,} patients"] * bool(len(pairs)) + [free] * (not paired.all())
        self.text = f"labels are shuffled {', and otherwise '.join(within)}{left_out}"

    def shuffles(self, count: int, seed: int) -> np.ndarray:
        """Orders of the samples, the true one first. The leading `len(first)` of each make the first group."""
        seats = np.argsort(self.blocks, kind="stable")
        orders = np.tile(np.arange(len(seats)), (count + 1, 1))
        orders[1:, seats] = np.argsort(self.blocks + np.random.default_rng(seed).random((count, len(seats))), axis=1)
        return orders

    def without_batches(self, first: pd.DataFrame, second: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        if self.batches is None:
            return first, second
        both, size = pd.concat([first, second], axis=1, ignore_index=True), first.shape[1]
        with threadpool_limits(1, "blas"):
            both = correct_batches(both, self.batches, pd.Series(both.columns < size))
        return both.iloc[:, :size].set_axis(first.columns, axis=1), both.iloc[:, size:].set_axis(second.columns, axis=1)


def _batches(first: pd.Index, second: pd.Index, batch: Any) -> pd.Series:
    given = batch if isinstance(batch, tuple) else (batch, batch)
    if len(given) != 2 or not all(isinstance(labels, pd.Series) and labels.index.is_unique for labels in given):
        raise InputError("batch must be a Series that names each sample once, or a pair of them, one for each group")
    labels = pd.concat([given[0].reindex(first).astype(object), given[1].reindex(second).astype(object)])
    if (missing := labels.isna()).any():
        raise InputError(f"{missing.sum():,} samples have no `batch`: {a_few(labels.index[missing])}")
    return labels.astype(str).reset_index(drop=True)


def _p_values(scores: np.ndarray) -> np.ndarray:
    """Each gene's p, from scores x genes whose first row is of the true labels and the others of shuffles."""
    z = np.log(np.maximum(scores, 1e-12), dtype=np.float32)
    z = (z - z.mean(axis=0)) / np.maximum(z.std(axis=0), 1e-3)
    # Genes move together, so one unlucky split raises many scores at once. Each row's general level is therefore taken
    # off, but no more of it than chance can give.
    level = np.quantile(z, _LEVEL, axis=1)
    z -= np.minimum(level, np.quantile(level[1:], _CHANCE))[:, None].astype(np.float32)
    z = (z - z.mean(axis=0)) / np.maximum(z.std(axis=0), 1e-3)
    # All genes make one null distribution, which reaches far smaller p-values than one gene's shuffles could.
    null = np.sort(z[1:], axis=None)
    p = (1 + null.size - np.searchsorted(null, z[0])) / (1 + null.size)
    return np.where(scores[0] > 1e-12, p, 1.0)


class _Correlator:
    """Clusters x genes, in any set of samples: a gene's correlation with the weighted sum of a cluster's others."""

    def __init__(self, pooled: np.ndarray, rows: np.ndarray, members: pd.DataFrame) -> None:
        self.samples = np.ascontiguousarray(pooled.T)
        self.own = pd.factorize(members["cluster"], sort=True)[0], rows
        self.weight = members["weight"].to_numpy(dtype=np.float32)
        self.weights = np.zeros((self.own[0].max() + 1, len(pooled)), dtype=np.float32)
        self.weights[self.own] = self.weight

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        values, count = self.samples[samples], len(samples)
        # Genes are standardised through the small factors of each product, which saves two passes over the values.
        mean = np.ones(count, dtype=np.float32) @ values / count
        variance = np.einsum("sg,sg->g", values, values) / count - mean * mean
        scale = (variance > 1e-4) / np.sqrt(np.maximum(variance, 1e-4))
        activity = (self.weights * scale) @ values.T
        activity -= activity.mean(axis=1, keepdims=True)
        spread = np.maximum((activity * activity).mean(axis=1), 1e-12)
        r = (activity / (count * np.sqrt(spread))[:, None]) @ values
        r *= scale
        # The gene's own part is taken out of its cluster's activity.
        whole, weight = spread[self.own[0]], self.weight * (scale[self.own[1]] > 0)
        covariance = r[self.own] * np.sqrt(whole)
        r[self.own] = (covariance - weight) / np.sqrt(np.maximum(whole - 2 * weight * covariance + weight**2, 1e-6))
        return r.clip(-_STRONGEST, _STRONGEST, out=r)


def _checked(first: Any, second: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The two groups over their shared genes, in order of name."""
    groups = {"first": as_expression(first), "second": as_expression(second)}
    for name, group in groups.items():
        if group.shape[1] < MIN_GROUP:
            needed = f"at least {MIN_GROUP} are needed, and 50 for good power"
            raise InputError(f"the {name} group has {group.shape[1]} samples, too few to compare: {needed}")
        require_unique(group.index, f"the {name} group names these genes")
        require_unique(group.columns, f"the {name} group names these samples")
        if len(words := group.columns.difference(group.select_dtypes("number").columns, sort=False)):
            raise InputError(f"the {name} group has columns that are not numbers: {a_few(words)}")
        if (gaps := ~np.isfinite(group.astype(float)).all(axis=1)).any():
            remedy = "drop those genes, or fill the gaps with `preprocess.impute`"
            raise InputError(f"the {name} group has missing or infinite values ({a_few(group.index[gaps])}): {remedy}")
    first, second = groups.values()
    genes = pd.Index(sorted(first.index.intersection(second.index, sort=False), key=str), name="gene")
    if genes.empty:
        raise InputError(f"the first group ({a_few(first.index)}) and the second ({a_few(second.index)}) share no gene")
    return first.reindex(genes).astype(float), second.reindex(genes).astype(float)


def _varying(first: pd.DataFrame, second: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    varies = (first.max(axis=1) > first.min(axis=1)) & (second.max(axis=1) > second.min(axis=1))
    if varies.sum() < _FEWEST_GENES:
        raise InputError(f"{varies.sum()} genes vary in both groups; clusters need at least {_FEWEST_GENES}")
    return first[varies], second[varies]


def _ranks(group: pd.DataFrame) -> pd.DataFrame:
    centred = group.rank(axis=1) - (group.shape[1] + 1) / 2
    return centred.div(centred.std(axis=1, ddof=0).clip(lower=1e-9), axis=0).astype(np.float32)


def _coexpression(pooled: np.ndarray, genes: pd.Index) -> Network:
    count = min(_NEIGHBOURS, len(genes) // 5)

    def block(start: int) -> np.ndarray:
        r = pooled[start : start + _BLOCK] @ pooled.T
        np.fill_diagonal(r[:, start:], -np.inf)
        return np.argpartition(r, -count, axis=1)[:, -count:].ravel()

    closest = np.concatenate(thread_map(block, range(0, len(genes), _BLOCK)))
    edges = np.ones(len(closest)), (np.arange(len(closest)) // count, closest)
    return Network(genes, sparse.coo_array(edges, shape=(len(genes), len(genes))))


def _cut(layers: Layers | None, genes: pd.Index) -> dict[str, Network]:
    if layers is None or (isinstance(layers, Collection) and not len(layers)):
        return {}
    known, matrices = align(layers)
    cut = {f"given {name}": Network(known, matrix).reindex(genes) for name, matrix in matrices.items()}
    if not any(layer.n_edges for layer in cut.values()):
        raise InputError(f"no edge of the layers ({a_few(known)}) joins two of the genes ({a_few(genes)})")
    return {name: layer for name, layer in cut.items() if layer.n_edges}


def _leaders(members: pd.DataFrame) -> pd.Series:
    weights = members.sort_values("weight", ascending=False, kind="stable").groupby("cluster")["weight"]
    return weights.agg(lambda own: ", ".join(map(str, own.index[:3]))).rename("name")
