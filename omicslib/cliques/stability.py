"""How much the network and its modules depend on the threshold and on the samples."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from omicslib.base.parallel import thread_map
from omicslib.cliques import coexpression
from omicslib.cliques.coexpression import check_settings, coexpression_network, unit_rows, usable_rows
from omicslib.cliques.modules import Modules, describe, find_modules
from omicslib.errors import InputError, require_count
from omicslib.network import Network

__all__ = ["bootstrap", "jaccard", "leave_one_out", "module_stability", "threshold_scan"]

QUICK_CLIQUES = 50_000
REACH = 0.1


def jaccard(first: Iterable[str], second: Iterable[str]) -> float:
    """The genes in both lists over the genes in either; 0 if both are empty.

    >>> jaccard("ABC", "BCD")
    0.5
    """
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
    nothing = Network.from_edges([])
    columns = [*describe(nothing, Modules([], [], [], [])), "maximal"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("threshold")


def leave_one_out(
    expression: pd.DataFrame, threshold: float = 0.9, method: str = "pearson", reach: float = REACH
) -> pd.DataFrame:
    r"""By sample, the most influential first: the edges `lost` and `gained` without it, and their share (`changed`).

    No network is rebuilt. If a and b are a sample's entries in two unit rows, times :math:`\sqrt{n / (n - 1)}`, their
    correlation without it is :math:`(r - ab) / \sqrt{(1 - a^2)(1 - b^2)}`. Only pairs within `reach` of the threshold
    can be gained, and Spearman's ranks stay those of the whole cohort.
    """
    check_settings(threshold, method)
    expression = usable_rows(expression, coexpression.MIN_SAMPLES + 1)
    values, count = expression.to_numpy(), expression.shape[1]
    pairs = _near(values, threshold, method, reach)
    rows, ends = np.unique(pairs.ravel(), return_inverse=True)
    unit = unit_rows(values[rows], method == "spearman")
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
    """Repeat the search on cohorts that are drawn, with replacement, from the samples.

    Parameters
    ----------
    expression, threshold, method
        As for `coexpression_network`.
    resamples, seed
        How many cohorts to draw, and which.
    reach
        Only genes with a correlation this near to the threshold in the whole cohort take part.
    max_cliques
        A resample with more returns no gene; `attrs["refused"]` counts those.

    Returns
    -------
    By gene, the steadiest first: the share of the resamples in which it is in each of `Modules.gene_sets`.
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
    """The Jaccard index of a module's `genes` with its resampled versions, from its column of `bootstrap`.

    >>> module_stability(pd.Series({"A": 1.0, "B": 0.5, "C": 0.5}), ["A", "B"])
    0.6
    """
    module = set(genes)
    inside = shares.index.isin(module)
    return float(shares[inside].sum() / max(len(module) + shares[~inside].sum(), 1))


def _near(values: np.ndarray, threshold: float, method: str, reach: float) -> np.ndarray:
    if not reach >= 0:
        raise InputError(f"reach must not be negative, but is {reach}")
    return coexpression.correlated_pairs(values, threshold - reach, method == "spearman", 10 * coexpression.MAX_EDGES)
