"""What attractors are compared with: the paper's other weights, and the standard methods."""

import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy
from threadpoolctl import threadpool_limits

from omicslib.attractors._kernels import binned, iterate, standardised, weights_of
from omicslib.attractors.iteration import usable
from omicslib.attractors.matching import GeneSets
from omicslib.errors import InputError, a_few, require_count
from omicslib.stats.artefacts import artefact_flags
from omicslib.stats.enrichment_tests import overlap_p

__all__ = ["FACTORISATIONS", "RIVALS", "compare_methods", "rival_signatures", "unflagged_signatures"]
__all__ += ["compare_variants", "find_variant", "gene_set_weights", "sigmoid_weights"]

Rankings = Mapping[str, Sequence[pd.Series]]  # by cohort
RIVALS = ("k-means", "PCA", "hierarchical")  # those that the paper tries
FACTORISATIONS = ("ICA", "NMF")
MAX_HIERARCHICAL = 20_000


def sigmoid_weights(mi: np.ndarray, steepness: float = 20, midpoint: float = 0.5) -> np.ndarray:
    """The paper's alternative to the power. It gives no parameters, so the defaults are ours."""
    return scipy.special.expit(steepness * (mi - midpoint)) * (mi > 0)


def gene_set_weights(mi: np.ndarray, size: int = 50) -> np.ndarray:
    """The paper's "attractor gene sets": the `size` genes of highest MI count alike, and the others not at all."""
    require_count("size", size)
    return 1.0 * (mi >= np.sort(mi)[-min(size, len(mi))]) * (mi > 0)


def find_variant(
    expression: pd.DataFrame, genes: Sequence[str], weights: Callable[[np.ndarray], np.ndarray]
) -> pd.DataFrame:
    """Genes x seeds: the MI after `find`'s iteration with other `weights`, or after 100 rounds of a cycle."""
    expression, genes = usable(expression), [genes] if isinstance(genes, str) else list(genes)
    if absent := [gene for gene in genes if gene not in expression.index]:
        raise InputError(f"the seeds {a_few(absent)} are not among the genes that vary")
    values = expression.to_numpy()
    rows, every, ends = binned(values, np.float32), np.arange(len(values)), {}
    for gene in genes:
        metagene, mi = rows.position[expression.index.get_loc(gene)].copy(), np.zeros(len(values), np.float32)
        for _ in range(100):
            if iterate(rows, every, metagene, 5.0, 0.0, 1, mi) < 1e-4:  # one round, of which only the MI is kept
                break
            metagene = (weights(mi) * rows.span).astype(np.float32) @ rows.position
        ends[gene] = mi
    return pd.DataFrame(ends, expression.index)


def compare_variants(halves: Sequence[pd.DataFrame], genes: Sequence[str], exponent: float = 5) -> pd.DataFrame:
    """By weights: the `consistency` of a seed's top 50 in two cohorts, the distinct `ends`, and those `overlapping`."""
    variants = {"power": lambda mi: weights_of(mi, exponent), "sigmoid": sigmoid_weights, "gene set": gene_set_weights}
    rows = {}
    for name, weights in variants.items():
        found = (find_variant(half, genes, weights) for half in halves)
        tops = [[frozenset(mi.nlargest(50).index) for _, mi in ends.items()] for ends in found]
        ends = [set(own) for own in tops]
        overlapping = [sum(any(len(a) > len(a & b) > len(a) / 2 for b in own) for a in own) for own in ends]
        consistency = np.mean([len(a & b) / len(a) for a, b in zip(*tops, strict=True)])
        rows[name] = consistency, np.mean([len(own) for own in ends]), np.mean(overlapping)
    return pd.DataFrame(rows, ["consistency", "ends", "overlapping"]).T.rename_axis("weights")


def rival_signatures(expression: pd.DataFrame, method: str, count: int = 35, seed: int = 0) -> list[pd.Series]:
    """Rankings of the standardised genes by `count` clusters or components of one of `RIVALS` or `FACTORISATIONS`.

    A cluster (of k-means, or Ward's linkage) ranks its own genes by their correlation with its mean. PCA and ICA rank
    all genes by loading, from the end at which the 50 largest weigh more. NMF ranks them by their regression on the
    components' shares of each sample, so that a gene that is high everywhere leads none. scikit-learn's ICA and NMF
    stop after 200 rounds.
    """
    if method not in RIVALS + FACTORISATIONS:
        raise InputError(f"there is no method named {method}; there are {', '.join(RIVALS + FACTORISATIONS)}")
    require_count("count", count)
    expression = usable(expression)
    unit, genes = standardised(expression.to_numpy()), expression.index
    if method in ("PCA", *FACTORISATIONS):
        with threadpool_limits(1):  # an iteration magnifies the rounding, which depends on the number of threads
            loadings = _loadings(unit, method, min(count, len(unit) - (method == "ICA"), unit.shape[1] - 1), seed)
        return [pd.Series(row, genes).sort_values(ascending=False, kind="stable") for row in loadings]
    labels = _clusters(unit, method, min(count, len(unit)), seed)
    members = (labels == label for label in np.unique(labels))
    scores = (pd.Series(unit[own] @ standardised(unit[own].mean(axis=0)[None])[0], genes[own]) for own in members)
    return [each.sort_values(ascending=False, kind="stable") for each in scores]


def unflagged_signatures(
    expression: pd.DataFrame, signatures: Sequence[pd.Series], samples: pd.DataFrame | None = None
) -> list[pd.Series]:
    """Those of another method's rankings whose first genes get none of the flags that `programmes` gives."""
    flags = artefact_flags(expression, {str(i): each.index[:20] for i, each in enumerate(signatures)}, samples=samples)
    return [each for each, flag in zip(signatures, flags["flag"], strict=True) if not flag]


def compare_methods(
    signatures: Mapping[str, Rankings], genes: GeneSets, gene_sets: GeneSets, top: int = 50, least: int = 10
) -> pd.DataFrame:
    """For rankings by method and cohort, the mean number of `signatures`, of those `returning`, and `sets_recovered`.

    A signature returns if it and one of another cohort are each other's best match, with `least` of their `top` genes
    in common. A gene set is recovered if it is a signature's best match among the cohort's `genes`, at a hypergeometric
    p below 0.05 after Bonferroni's correction for all pairs.
    """
    require_count("top", top)
    require_count("least", least)
    rows = {}
    for method, by_cohort in signatures.items():
        tops = {cohort: [set(each.index[:top]) for each in found] for cohort, found in by_cohort.items()}
        counts = []
        for cohort, own in tops.items():
            returning = len(set().union(*(_mutual(own, tops[other], least) for other in tops if other != cohort)))
            counts.append((len(own), returning, _sets_recovered(own, gene_sets, set(genes[cohort]))))
        listed, returned, recovered = np.mean(counts, axis=0)
        rows[method] = (listed, returned, returned / listed if listed else np.nan, recovered)
    columns = ["signatures", "returning", "share_returning", "sets_recovered"]
    return pd.DataFrame(rows.values(), pd.Index(list(rows), name="method"), columns)


def _mutual(own: list[set[str]], others: list[set[str]], least: int) -> set[int]:
    """The places of the `own` lists that are their best match's best match."""
    if not own or not others:
        return set()
    shared = np.array([[len(each & other) for other in others] for each in own])
    return {i for i, j in enumerate(shared.argmax(axis=1)) if shared[i, j] >= least and shared[:, j].argmax() == i}


def _sets_recovered(tops: list[set[str]], gene_sets: GeneSets, genes: set[str]) -> int:
    sets = [genes.intersection(members) for members in gene_sets.values()]
    if not sets or not tops:
        return 0
    shared = [[len(each & members) for members in sets] for each in tops]
    p = overlap_p(shared, len(genes), [[len(each)] for each in tops], [len(members) for members in sets])
    return len(set(p.argmin(axis=1)[p.min(axis=1) < 0.05 / p.size]))


def _loadings(unit: np.ndarray, method: str, count: int, seed: int) -> np.ndarray:
    from sklearn.decomposition import NMF, FastICA
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if method == "NMF":
            raised = (unit - unit.min(axis=1, keepdims=True)).astype(np.float32)
            usage = NMF(count, init="nndsvda", random_state=seed).fit(raised).components_
            return np.linalg.lstsq((usage / np.maximum(usage.sum(axis=0), 1e-30)).T, unit.T, rcond=None)[0]
        loadings = unit @ np.linalg.eigh(unit.T @ unit)[1][:, ::-1][:, :count]
        if method == "ICA":
            loadings = FastICA(count, random_state=seed).fit_transform(loadings)
    return np.array([row * np.copysign(1, row[np.argsort(-abs(row))[:50]].sum()) for row in loadings.T])


def _clusters(unit: np.ndarray, method: str, count: int, seed: int) -> np.ndarray:
    if count == 1:
        return np.zeros(len(unit), int)
    if method == "k-means":
        from sklearn.cluster import KMeans

        with threadpool_limits(1):  # its sums depend on the number of threads
            return KMeans(count, n_init=3, random_state=seed).fit_predict(unit.astype(np.float32))
    if len(unit) > MAX_HIERARCHICAL:
        raise InputError(f"hierarchical clustering takes at most {MAX_HIERARCHICAL:,} genes, not {len(unit):,}")
    # SciPy's pdist does not use BLAS, and takes ten times as long.
    blocks = (unit[first : first + 256] @ unit[first:].T for first in range(0, len(unit), 256))
    distances = np.concatenate([np.sqrt(np.maximum(2 - 2 * r[np.triu(np.ones(r.shape, bool), 1)], 0)) for r in blocks])
    return scipy.cluster.hierarchy.fcluster(scipy.cluster.hierarchy.ward(distances), count, "maxclust")
