"""Fusing networks by factorising them together (Malod-Dognin et al. 2019)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits

from omicslib.errors import InputError, a_few, require_count, require_unique
from omicslib.fusion.layers import Layers, align
from omicslib.network import Network

__all__ = ["Fusion", "error_as_printed", "fuse"]

MAX_K, MAX_ENTRIES = 1_000, 50_000_000  # the latter of G, and of the iCell
_BLOCK_ENTRIES = 1_000_000  # of G Gᵀ at a time
FLOOR = 1e-10  # the updates multiply, so an entry that starts at zero stays there
_DENSE_UP_TO = 300  # genes


@dataclass(frozen=True, eq=False, repr=False)
class Fusion:
    """The factors of A ≈ G S Gᵀ.

    Attributes
    ----------
    G
        Genes x k: how close each gene is to each cluster.
    S
        A k x k frame for each layer, under its name or its position: how the clusters are wired there.
    error
        The relative square error after each round.
    isolated
        The genes that have no edge in any layer.
    """

    G: pd.DataFrame
    S: dict[Any, pd.DataFrame]
    error: pd.Series
    isolated: tuple[Any, ...] = ()

    @property
    def clusters(self) -> pd.Series:
        """Each gene's cluster: the column of G with its largest entry."""
        return self.G.idxmax(axis=1).rename("cluster")

    def normalised(self) -> "Fusion":
        """The same fit with G's columns at length one, and without the `isolated` genes.

        The data fixes neither the scale of a column nor the row of a gene that has no edge, yet the paper's `clusters`
        and `network` depend on both. Those of this fit do not, so they are the ones to use on your own networks.
        """
        g = self.G.drop(list(self.isolated))
        length = lengths(g.to_numpy(), 0)[0]
        return Fusion(g / length, {name: s * np.outer(length, length) for name, s in self.S.items()}, self.error)

    def network(self, top: float = 0.01, unit: str | None = None) -> Network:
        """The iCell: an edge wherever an entry of G Gᵀ is in the top share of its row or of its column.

        A row keeps the entries at or above the one at sorted position int((1 - top) n). The diagonal counts in that
        order but makes no edge, and neither does a zero.

        Parameters
        ----------
        top
            The share of each row to keep. `top` x genes² may be up to 50 million.
        unit
            None cuts G Gᵀ as the paper does. "columns" first scales G's columns to length one, which removes a scale
            that the fit leaves free. "rows" cuts the cosines between genes instead.

        Returns
        -------
        An undirected network over the genes of G.
        """
        if not 0 < top <= 1:
            raise InputError(f"top is the share of each row to keep, above 0 and at most 1, not {top}")
        if unit not in (None, "columns", "rows"):
            raise InputError(f"unit must be None, 'columns' or 'rows', not {unit!r}")
        g, n = self.G.to_numpy(), len(self.G)
        if top * n * n > MAX_ENTRIES:
            raise InputError(f"the top {top:g} of {n:,} genes is over {MAX_ENTRIES:,} edges: lower top")
        g = g / lengths(g, int(unit == "rows")) if unit else g
        position, step, blocks = min(int((1 - top) * n), n - 1), max(_BLOCK_ENTRIES // n, 32), []
        with threadpool_limits(1, "blas"):
            for first in range(0, n, step):
                products = g[first : first + step] @ g.T
                cut = np.maximum(np.partition(products, position)[:, [position]], np.finfo(float).tiny)
                blocks.append(sparse.csr_array(products >= cut))
        return Network(self.G.index, sparse.vstack(blocks))

    def __repr__(self) -> str:
        error = f", error {self.error.iloc[-1]:.4f}" if len(self.error) else ""
        return f"Fusion({len(self.G):,} genes, {len(self.S)} layers, k = {self.G.shape[1]}{error})"


def fuse(
    layers: Layers, k: int = 50, iterations: int = 1000, start: str | pd.DataFrame = "program", seed: int = 0
) -> Fusion:
    r"""Factorise undirected networks together, over the union of their genes.

    Lowers :math:`\sum_i \|A_i - G S_i G^T\|^2` over :math:`G \ge 0`. Each round sets
    :math:`S_i = (G^T G)^{-1} G^T A_i G (G^T G)^{-1}`, and then multiplies each entry of G by

    .. math:: \sqrt{\frac{\sum_i (A_i G S_i)^+ + G (S_i G^T G S_i)^-}{\sum_i (A_i G S_i)^- + G (S_i G^T G S_i)^+}}

    Parameters
    ----------
    layers
        Undirected networks, as a dict by name or as a list. They are taken over the union of their genes.
    k
        The number of clusters: at most 1,000, and genes x k at most 50 million.
    iterations
        The number of rounds. With 0, G is the start.
    start
        "program" starts as the authors' program does: the larger signed part of each leading eigenvector of the layers'
        sum, times the size of its eigenvalue. "paper" follows the paper's equation 8: the same, times the square root
        of the eigenvalue of the layers' mean. "random" is uniform on [0, 1). A genes x k frame is used as it is and
        sets k; its zeros stay zero, and rows of other genes are ignored.
    seed
        Chooses the random start, and has no effect on the others.

    Returns
    -------
    The factors G and S as the authors' program gives them, and the error after each round. For clusters and an iCell
    that depend on the data alone, take its `normalised()`.

    References
    ----------
    Malod-Dognin et al. (2019), Nature Communications 10, 805, equations 6 to 8. The paper prints the fraction of
    equation 7 upside down; the authors' program has it right.

    Examples
    --------
    >>> binding = Network.from_edges(map(tuple, ["AB", "BC", "CD", "AD", "XY", "YZ"]))
    >>> coexpression = Network.from_edges(map(tuple, ["AC", "BD", "XZ"]))
    >>> fuse({"PPI": binding, "COEX": coexpression}, k=2).clusters.to_dict()
    {'A': 0, 'B': 0, 'C': 0, 'D': 0, 'X': 1, 'Y': 1, 'Z': 1}
    """
    from omicslib.fusion._rounds import iterate  # numba takes a while to import

    genes, matrices = align(layers)
    columns = start.columns if isinstance(start, pd.DataFrame) else None
    if columns is not None and k not in (50, len(columns)):
        raise InputError(f"k is {k}, but the start has {len(columns)} columns")
    k = k if columns is None else len(columns)
    check_k(k, len(genes))
    require_count("iterations", iterations, 0)
    require_count("seed", seed, 0)
    with threadpool_limits(1, "blas"):  # the order of a sum, and so the result, must not depend on the thread count
        g = first_factor(list(matrices.values()), genes, k, start, seed)
        g, s, error = iterate(list(matrices.values()), g, iterations)
    clusters = pd.RangeIndex(k, name="cluster") if columns is None else columns
    blocks = {name: pd.DataFrame(block, clusters, clusters) for name, block in zip(matrices, s, strict=True)}
    errors = pd.Series(error, pd.RangeIndex(1, iterations + 1, name="round"), name="error")
    isolated = tuple(genes[sum(a.sum(axis=1) for a in matrices.values()) == 0])
    return Fusion(pd.DataFrame(g, genes, clusters), blocks, errors, isolated)


def lengths(values: np.ndarray, axis: int) -> np.ndarray:
    """What to divide by, so that the vectors along `axis` have length one or stay zero."""
    length = np.linalg.norm(values, axis=axis, keepdims=True)
    return np.where(length > 0, length, 1)


def check_k(k: int, genes: int) -> None:
    """Refuse a number of clusters that is impossible, or past the limits, for that many genes."""
    require_count("k", k, 1)
    if k > genes:
        raise InputError(f"k is {k:,}, but the layers have only {genes:,} genes")
    if k > MAX_K or k * genes > MAX_ENTRIES:
        raise InputError(f"k = {k:,} on {genes:,} genes is past the limits: k {MAX_K:,}, genes x k {MAX_ENTRIES:,}")


def error_as_printed(layers: Layers, k: int = 50, iterations: int = 30) -> pd.Series:
    """The error by round, from 0, under equation 7 as printed: `fuse`'s fraction upside down. It ends on overflow."""
    require_count("iterations", iterations, 1)
    g, matrices = fuse(layers, k, 0).G.to_numpy(), list(align(layers)[1].values())
    errors: list[float] = []
    with np.errstate(all="ignore"):
        while len(errors) <= iterations and np.isfinite(np.linalg.norm(g, axis=0)).all():
            g = g / lengths(g, 0)  # changes neither the fit nor the rule
            gram, ag = g.T @ g, np.array([a @ g for a in matrices])
            inverse, between = np.linalg.inv(gram + 1e-10 * np.eye(k)), g.T @ ag
            s = inverse @ between @ inverse
            errors.append(1 - np.vdot(s, between) / sum(a.nnz for a in matrices))
            ags, q = ag @ s, s @ gram @ s
            above = np.maximum(-ags, 0).sum(0) + g @ np.maximum(q, 0).sum(0)
            below = np.maximum(ags, 0).sum(0) + g @ np.maximum(-q, 0).sum(0)
            g = g * np.sqrt(above / np.maximum(below, 1e-300))
    return pd.Series(errors, name="error").rename_axis("round")


def first_factor(matrices: list[sparse.csr_array], genes: pd.Index, k: int, start: Any, seed: int) -> np.ndarray:
    """G before the first round, genes x k. `fuse` describes each kind of start."""
    if isinstance(start, pd.DataFrame):
        require_unique(start.index, "the start names these genes")
        if len(missing := genes.difference(start.index)):
            raise InputError(f"the start has no row for {len(missing):,} of the layers' genes: {a_few(missing)}")
        g = np.array(start.loc[genes].apply(pd.to_numeric, errors="coerce"), dtype=np.float64, order="C")
        if (bad := ~(np.isfinite(g) & (g >= 0)).all(1)).any():
            raise InputError(f"the start must be finite and at least zero, but is not for {a_few(genes[bad])}")
        if not g.any():
            raise InputError("the start is all zeros, which the updates cannot change")
        return g
    if not isinstance(start, str) or start not in ("program", "paper", "random"):
        raise InputError(f"start must be 'program', 'paper', 'random' or a genes x k frame, not {start!r:.40}")
    if start == "random":
        return np.random.default_rng(seed).random((len(genes), k))
    summed = sum(matrices[1:], matrices[0])
    if len(genes) <= max(_DENSE_UP_TO, 2 * k + 1):
        values, vectors = np.linalg.eigh(summed.toarray())
    else:
        values, vectors = eigsh(summed, k, which="LM", rng=np.random.default_rng(0))
    largest = np.argsort(-np.abs(values), kind="stable")[:k]
    sizes, positive, negative = np.abs(values[largest]), vectors[:, largest].clip(0), (-vectors[:, largest]).clip(0)
    larger_part = np.where((positive**2).sum(0) > (negative**2).sum(0), positive, negative)  # equation 8
    return np.maximum(larger_part * (sizes if start == "program" else np.sqrt(sizes / len(matrices))), FLOOR)
