"""The tuned code behind `diffuse`: Gauss-Seidel sweeps over a block of samples, and ranks that ignore rounding."""

import numba
import numpy as np
from scipy import sparse

from omicslib.errors import InputError

BLOCK = 32  # samples solved together: each edge is read once for all of them, and their heat stays in cache
_LANES = 16  # a block is padded to a multiple of this, so that no column is left to scalar code
_KRYLOV_BELOW = 0.15  # sweeps alone need about 15 / restart rounds
_TIED = 1e-10  # relative; a hundred times the solver's error


class Solver:
    """Solves x = restart s + (1 - restart) W'x for blocks of columns s.

    It iterates on y = x / out-degree, the heat that a gene hands to each target, so that an edge costs one addition.
    It stops when every entry has settled relative to itself: the far, cold genes are ranked too.

    With `adjoint` it solves x = restart s + (1 - restart) W x, which traces heat back to where it came from.
    """

    def __init__(self, adjacency: sparse.sparray, restart: float, adjoint: bool = False) -> None:
        if not isinstance(restart, int | float | np.number) or not 0.001 <= restart <= 1:
            raise InputError(f"restart must be a number from 0.001 to 1, not {restart!r}")
        neighbours = sparse.csr_array(adjacency if adjoint else adjacency.T).sorted_indices()
        targets = np.maximum(adjacency.sum(axis=1), 1.0)
        self.restart = float(restart)
        self.scale = np.ones((len(targets), 1)) if adjoint else targets[:, None]
        gain = (1 - self.restart) / targets
        self.graph = (neighbours.indptr.astype(np.uint32), neighbours.indices.astype(np.uint32), gain)
        self.tolerance = max(2.5e-12 * self.restart, 2e-14)

    def __call__(self, sources: np.ndarray) -> np.ndarray:
        genes, width = sources.shape
        base = np.zeros((genes, width if width == 1 else -(-width // _LANES) * _LANES))
        base[:, :width] = sources * (self.restart / self.scale)
        return self._settle(base)[:, :width] * self.scale

    def _settle(self, base: np.ndarray) -> np.ndarray:
        y = base.copy()
        for _ in range(4 if self.restart < _KRYLOV_BELOW else 0):
            if _sweep(*self.graph, base, y, self.tolerance, 6):
                return y
            y = self._accelerate(base, y)
        # Enough rounds for the error to fall through the whole range of a float, whatever the network.
        _sweep(*self.graph, base, y, self.tolerance, int(750 / self.restart))
        return y

    def _change(self, base: np.ndarray, y: np.ndarray) -> np.ndarray:
        """What one sweep would take away from y."""
        swept = y.copy()
        _sweep(*self.graph, base, swept, 0.0, 1)
        return np.subtract(y, swept, out=swept)

    def _accelerate(self, base: np.ndarray, y: np.ndarray) -> np.ndarray:
        """BiCGSTAB (van der Vorst 1992) on the sweep's fixed point. A column that is no better stays as it was."""
        nothing, error = np.zeros_like(y), np.zeros_like(y)
        residual = self._change(base, y)
        shadow, direction = residual.copy(), residual.copy()
        rho = first = _dot(shadow, residual)
        enough = _dot(y, y) * (self.tolerance / 300) ** 2
        with np.errstate(all="ignore"):
            for _ in range(150):
                active = _dot(residual, residual) > enough
                if not active.any():
                    break
                v = self._change(nothing, direction)
                alpha = _ratio(rho * active, _dot(shadow, v))
                residual -= alpha * v
                t = self._change(nothing, residual)
                omega = _ratio(_dot(t, residual) * active, _dot(t, t))
                error += alpha * direction + omega * residual
                residual -= omega * t
                rho, previous = _dot(shadow, residual), rho
                direction = residual + _ratio(rho * alpha, previous * omega) * (direction - omega * v)
            better = np.maximum(y - error, 0)
            residual = self._change(base, better)
            return np.ascontiguousarray(np.where(_dot(residual, residual) < first, better, y))


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)


def _ratio(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.divide(a, b, out=np.zeros_like(a), where=b != 0)


@numba.njit(cache=True, nogil=True)
def _sweep(
    starts: np.ndarray,
    sources: np.ndarray,
    gain: np.ndarray,
    base: np.ndarray,
    y: np.ndarray,
    tolerance: float,
    rounds: int,
) -> bool:
    """Set y[i] = base[i] + gain[i] * (sum of y over i's sources), gene by gene, until settled or out of rounds."""
    genes, width = y.shape
    total = np.zeros(width)
    for _ in range(rounds):
        moving = 0
        for i in range(genes):
            edge, end = np.int64(starts[i]), np.int64(starts[i + 1])
            while edge + 4 <= end:  # four edges a pass quarters the traffic on `total`
                a, b, c, d = sources[edge], sources[edge + 1], sources[edge + 2], sources[edge + 3]
                for k in range(width):
                    total[k] += (y[a, k] + y[b, k]) + (y[c, k] + y[d, k])
                edge += 4
            while edge < end:
                a = sources[edge]
                for k in range(width):
                    total[k] += y[a, k]
                edge += 1
            share = gain[i]
            for k in range(width):
                new = base[i, k] + share * total[k]
                moving += abs(new - y[i, k]) > tolerance * new + 1e-300
                y[i, k] = new
                total[k] = 0.0
        if moving == 0:
            return True
    return False


def tie_and_rank(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column: the scores with near-ties made exact, and their mid-ranks, 1 for the highest.

    Genes in the same position in the network, such as the members of a complex, have the same score on paper. In
    floating point they differ in the last digits, and would be ranked by the order in which they were added up.

    >>> tie_and_rank(np.array([[0.1 + 0.2], [0.3], [0.7]]))[1].ravel().tolist()
    [2.5, 2.5, 1.0]
    """
    rows = np.array(scores.T, dtype=np.float64, order="C")
    ranks = _tie(rows, np.argsort(-rows, axis=1))
    return rows.T, ranks.T


@numba.njit(cache=True, nogil=True)
def _tie(rows: np.ndarray, orders: np.ndarray) -> np.ndarray:
    ranks = np.empty(rows.shape)
    for r in range(rows.shape[0]):
        row, order, first = rows[r], orders[r], 0
        while first < len(row):
            top, end = row[order[first]], first + 1
            while end < len(row) and top - row[order[end]] <= _TIED * abs(top):
                end += 1
            for place in range(first, end):
                row[order[place]] = top
                ranks[r, order[place]] = (first + 1 + end) / 2
            first = end
    return ranks
