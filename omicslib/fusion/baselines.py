"""Our own versions of the baselines that the iCell paper tried. Each gives a cluster, from 0, for every gene."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import aslinearoperator, eigsh
from threadpoolctl import threadpool_limits

from omicslib.errors import InputError, require_count
from omicslib.fusion.factorisation import check_k, first_factor
from omicslib.fusion.layers import Layers, align

__all__ = ["graphfuse_clusters", "mcl_clusters", "scml_clusters", "snf_clusters", "wssnmtf"]

MAX_SNF_GENES, MAX_MCL_GENES = 6_000, 50_000
_MCL_KEEP, _MCL_LEAST = 500, 1e-4  # after each squaring, a row keeps this many entries that are at least this large
_DENSE_UP_TO = 600  # genes
_TINY = 1e-100  # keeps divisions finite, and products clear of the slow denormal numbers


def mcl_clusters(layers: Layers, inflation: float = 2.0) -> pd.Series:
    """Markov clustering (van Dongen 2000) of the union: a random walk is squared, and its entries raised to a power."""
    genes, matrices = align(layers)
    if not 1 < inflation <= 30:
        raise InputError(f"inflation must be above 1 and at most 30, not {inflation}")
    if len(genes) > MAX_MCL_GENES:
        raise InputError(f"MCL is limited to {MAX_MCL_GENES:,} genes, and the layers have {len(genes):,}")
    walk = _unit_sums(sum(matrices.values(), sparse.eye_array(len(genes))).sign())
    for _ in range(200):
        blocks = [_pruned(walk[first : first + 256] @ walk) for first in range(0, len(genes), 256)]
        walk, previous = _unit_sums(sparse.vstack(blocks).power(inflation)), walk
        if abs(walk - previous).max() < 1e-6:
            break
    return _labelled(connected_components(walk > _MCL_LEAST, directed=False)[1], genes)


def snf_clusters(layers: Layers, k: int = 50, iterations: int = 20, seed: int = 0) -> pd.Series:
    """Similarity network fusion (Wang et al. 2014), then spectral clustering of the fused similarities."""
    genes, matrices = _checked(layers, k, seed, iterations)
    if len(matrices) < 2 or len(genes) > MAX_SNF_GENES:
        given = f"{len(matrices)} and {len(genes):,}"
        raise InputError(f"SNF needs two or more layers with edges and at most {MAX_SNF_GENES:,} genes, not {given}")
    local = [_unit_sums(a + sparse.eye_array(len(genes))).astype(np.float32) for a in matrices]
    full = [_half_on_diagonal(a.astype(np.float32).toarray()) for a in matrices]
    for _ in range(iterations):  # P becomes S Q Sᵀ: Q is the others' mean P, and S averages over a gene's neighbours
        others = [sum(full[:i] + full[i + 1 :]) / (len(full) - 1) for i in range(len(full))]
        full = [_half_on_diagonal(s @ np.ascontiguousarray((s @ q).T)) for s, q in zip(local, others, strict=True)]
    fused = np.array(full).sum(axis=0, dtype=np.float64) / len(full)
    np.fill_diagonal(fused, 0)
    scale = _inverse(np.sqrt(fused.sum(axis=1)))
    with threadpool_limits(1):
        vectors = linalg.eigh(fused * np.outer(scale, scale), subset_by_index=(len(genes) - k, len(genes) - 1))[1]
    return _k_means(vectors, genes, seed)


def scml_clusters(layers: Layers, k: int = 50, alpha: float = 0.5, seed: int = 0) -> pd.Series:
    """SC-ML, after Dong et al. (2014): k-means on the first k eigenvectors of Σ (L − `alpha` U Uᵀ) over the layers."""
    genes, matrices = _checked(layers, k, seed, alpha=alpha)
    scales = [sparse.diags_array(_inverse(np.sqrt(a.sum(axis=1)))) for a in matrices]
    affinities = [scale @ a @ scale for scale, a in zip(scales, matrices, strict=True)]  # I − L, for the Laplacian L
    with threadpool_limits(1):
        subspaces = np.hstack([_top_vectors(affinity, np.zeros((len(genes), 1)), k) for affinity in affinities])
        return _k_means(_top_vectors(sum(affinities), np.sqrt(alpha) * subspaces, k), genes, seed)


def graphfuse_clusters(layers: Layers, k: int = 50, penalty: float = 0.1, iterations: int = 100) -> pd.Series:
    """GraphFuse, after Papalexakis et al. (2013): each layer as U diag(w) Vᵀ, non-negative and with an L1 `penalty`."""
    genes, matrices = _checked(layers, k, 0, iterations, penalty=penalty)
    with threadpool_limits(1):
        u = first_factor(matrices, genes, k, "paper", 0)
        v, w = u.copy(), np.ones((len(matrices), k))
        for _ in range(iterations):
            av = np.array([a @ v for a in matrices])
            u = _descend(u, np.einsum("lgk,lk->gk", av, w) - penalty, v.T @ v * (w.T @ w))
            au = np.array([a @ u for a in matrices])
            v = _descend(v, np.einsum("lgk,lk->gk", au, w) - penalty, u.T @ u * (w.T @ w))
            w = _descend(w, np.einsum("lgk,gk->lk", au, v) - penalty, u.T @ u * (v.T @ v))
            # Moving scale between the factors leaves the fit alone, and the penalty is least when their sums are equal.
            even = np.cbrt(u.sum(0) * v.sum(0) * w.sum(0))
            u, v, w = (factor * even * _inverse(factor.sum(0)) for factor in (u, v, w))
    return _labelled(np.where(u.any(axis=1), u.argmax(axis=1), k), genes)


def wssnmtf(layers: Layers, k: int = 50, penalty: float = 0.1, iterations: int = 100) -> tuple[pd.Series, pd.DataFrame]:
    """NG-WSSNMTF: the tri-factorisation of the edges alone, with GᵀG = I and an L1 `penalty` on each S.

    The updates are derived here from that objective, and are not its authors' own. With R = G S Gᵀ on the edges,
    N = Σ A G S and P = Σ R G S, they are S ← S ∘ GᵀAG / (GᵀRG + penalty) and G ← G ∘ √((N + G PᵀG) / (P + G NᵀG)).
    Also returns, by round, the relative square `error` on the edges and the `drift`, the largest entry of |GᵀG − I|.
    """
    genes, matrices = _checked(layers, k, 0, iterations, penalty=penalty)
    with threadpool_limits(1), np.errstate(all="ignore"):
        g = first_factor(matrices, genes, k, "paper", 0)
        g = g / np.linalg.norm(g, axis=0) + 0.01 / np.sqrt(len(g))  # an entry near zero would hardly move
        blocks, history = [g.T @ (a @ g) for a in matrices], []
        for _ in range(iterations):
            up, down, missed = np.zeros_like(g), np.zeros_like(g), 0.0
            for a, s in zip(matrices, blocks, strict=True):
                ag = a @ g
                s *= g.T @ ag / np.maximum(g.T @ (_on_edges(a, g, s) @ g) + penalty, _TINY)
                fitted = _on_edges(a, g, s)
                up, down, missed = up + ag @ s, down + fitted @ g @ s, missed + ((1 - fitted.data) ** 2).sum()
            history.append((missed / sum(a.nnz for a in matrices), np.abs(g.T @ g - np.eye(k)).max()))
            moved = g * np.sqrt((up + g @ (down.T @ g)) / np.maximum(down + g @ (up.T @ g), _TINY))
            if not np.isfinite(moved).all():
                break
            g = np.maximum(moved, _TINY)
    rounds = pd.RangeIndex(1, len(history) + 1, name="round")
    return _labelled(g.argmax(axis=1), genes), pd.DataFrame(history, rounds, ["error", "drift"])


def _on_edges(a: sparse.csr_array, g: np.ndarray, s: np.ndarray) -> sparse.csr_array:
    """G S Gᵀ where A has an edge, a few thousand edges at a time."""
    rows, gs, values = np.repeat(np.arange(len(g)), np.diff(a.indptr)), g @ s, np.empty(a.nnz)
    for first in range(0, a.nnz, 2048):
        span = slice(first, first + 2048)
        values[span] = np.einsum("ek,ek->e", gs[rows[span]], g[a.indices[span]])
    return sparse.csr_array((values, a.indices, a.indptr), a.shape)


def _checked(layers: Layers, k: int, seed: int, iterations: int = 1, **weights: float) -> tuple[pd.Index, list[Any]]:
    genes, matrices = align(layers)
    check_k(k, len(genes))
    require_count("seed", seed, 0)
    require_count("iterations", iterations)
    for name, weight in weights.items():
        if not 0 <= weight < np.inf:
            raise InputError(f"{name} must be zero or more, not {weight}")
    return genes, [matrix for matrix in matrices.values() if matrix.nnz]


def _labelled(labels: np.ndarray, genes: pd.Index) -> pd.Series:
    return pd.Series(pd.factorize(labels)[0], genes, name="cluster")


def _inverse(values: np.ndarray) -> np.ndarray:
    """1 / x, and 0 for 0."""
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)


def _unit_sums(matrix: sparse.sparray) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(1 / matrix.sum(axis=1)) @ matrix)


def _pruned(rows: sparse.csr_array) -> sparse.csr_array:
    for values in np.split(rows.data, rows.indptr[1:-1]):
        least = np.partition(values, -_MCL_KEEP)[-_MCL_KEEP] if len(values) > _MCL_KEEP else 0
        values[values < min(max(least, _MCL_LEAST), values.max())] = 0
    rows.eliminate_zeros()
    return rows


def _half_on_diagonal(similarity: np.ndarray) -> np.ndarray:
    """SNF's scaling, made symmetric. The published one divides by zero for a gene without an edge."""
    np.fill_diagonal(similarity, 0)
    similarity *= _inverse(4 * similarity.sum(axis=1, keepdims=True))
    np.fill_diagonal(similarity, 0.25)
    return similarity + similarity.T


def _top_vectors(matrix: sparse.csr_array, tall: np.ndarray, k: int) -> np.ndarray:
    """The k leading eigenvectors of `matrix + tall @ tall.T`. Of equal eigenvalues, a larger component's come first."""
    # Each connected component adds a copy of the largest eigenvalue, which Lanczos's method would miss.
    labels, found = connected_components(matrix, directed=False)[1], []
    sizes = np.bincount(labels)
    for component in np.flatnonzero(sizes > 1):
        rows = np.flatnonzero(labels == component)
        block, part = matrix[rows][:, rows], tall[rows]
        if len(rows) <= max(_DENSE_UP_TO, 2 * k + 1):
            values, vectors = np.linalg.eigh(block.toarray() + part @ part.T)
        else:
            operator = aslinearoperator(block) + aslinearoperator(part) @ aslinearoperator(part.T)
            values, vectors = eigsh(operator, k, which="LA", tol=1e-10, rng=np.random.default_rng(0))
        found += [(-value.round(8), -len(rows), rows, vector) for value, vector in zip(values, vectors.T, strict=True)]
    top = np.zeros((len(labels), k))
    for column, (*_, rows, vector) in enumerate(sorted(found, key=lambda entry: entry[:2])[:k]):
        top[rows, column] = vector
    return top


def _k_means(vectors: np.ndarray, genes: pd.Index, seed: int) -> pd.Series:
    from sklearn.cluster import KMeans

    length = np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = vectors * _inverse(length * (length > 1e-10))  # a row of rounding errors has no direction
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=UserWarning):  # under k clusters
        return _labelled(KMeans(vectors.shape[1], n_init=10, random_state=seed % 2**32).fit_predict(rows), genes)


def _descend(factor: np.ndarray, target: np.ndarray, gram: np.ndarray) -> np.ndarray:
    """One pass of non-negative least squares over the columns, for the normal equations `factor @ gram = target`."""
    factor = np.asfortranarray(factor)
    for j, step in enumerate(_inverse(gram.diagonal())):
        factor[:, j] = np.maximum(factor[:, j] + step * (target[:, j] - factor @ gram[:, j]), 0)
    return np.ascontiguousarray(factor)
