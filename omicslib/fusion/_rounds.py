"""The rounds of the factorisation.

G and all k x k algebra are float64. The products that involve every gene are float32 for as long as GᵀG is far
enough from singular for S to bear their rounding, and plain float64 from then on.
"""

import numpy as np
from scipy import sparse

from omicslib.fusion._kernels import BLOCK, LANES, SMALL, compress, update

_RIDGE = 1e-10  # the paper's addition to the diagonal of GᵀG
_FLOAT32_UP_TO = 1e5  # condition number of GᵀG, with G's columns at length one


def iterate(matrices: list[sparse.csr_array], g: np.ndarray, rounds: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """G after that many rounds, its S for each layer, and the error after each round."""
    # Genes with an edge in the sparsest layer come first, so that its products cover few rows.
    degrees = sorted((np.diff(a.indptr) for a in matrices), key=np.count_nonzero, reverse=True)
    order = np.lexsort([-sum(degrees), *(degree == 0 for degree in degrees)])
    matrices = [a[order][:, order].sorted_indices() for a in matrices]
    # Scaling a column of G only scales that column in every later round, so columns can start at length one.
    length = np.linalg.norm(g, axis=0)
    length[length == 0] = 1
    ridge, total, errors = np.diag(_RIDGE / length**2), sum(a.nnz for a in matrices), []
    products: _Float32 | _Float64 = _Float32(matrices, g[order] / length)
    for done in range(rounds + 1):
        gram, between = products.compress()
        if isinstance(products, _Float32) and (done < 10 or done % 10 == 0) and _nearly_singular(gram):
            products = _Float64(matrices, products.g)
            gram, between = products.compress()
        inverse = np.linalg.inv(gram + ridge)
        s = inverse @ between @ inverse
        q = s @ gram @ s
        errors.append(1 - (2 * np.vdot(s, between) - np.vdot(q.sum(0), gram)) / total)
        if done < rounds:
            products.update(s, np.array([np.maximum(-q, 0).sum(0), np.maximum(q, 0).sum(0)]))
    return products.g[np.argsort(order)] * length, s / np.outer(length, length), np.maximum(errors[1:], 0)


def _nearly_singular(gram: np.ndarray) -> bool:
    length = np.sqrt(gram.diagonal())
    values = np.linalg.eigvalsh(gram / np.outer(length, length))
    return bool(values[0] * _FLOAT32_UP_TO < values[-1])


class _Float64:
    """G and its products with the layers, as the equations have them."""

    def __init__(self, matrices: list[sparse.csr_array], g: np.ndarray) -> None:
        self.matrices, self.g = matrices, g.copy()

    def compress(self) -> tuple[np.ndarray, np.ndarray]:
        """GᵀG, and GᵀAG for each layer. Keeps AG for `update`."""
        self.ag = [a @ self.g for a in self.matrices]
        return self.g.T @ self.g, np.array([self.g.T @ ag for ag in self.ag])

    def update(self, s: np.ndarray, q: np.ndarray) -> None:
        """Apply equation 7. `q` holds Σ(SGᵀGS)⁻ and Σ(SGᵀGS)⁺."""
        up, down = self.g @ q
        for ag, block in zip(self.ag, s, strict=True):
            ags = ag @ block
            up += np.maximum(ags, 0)
            down -= np.minimum(ags, 0)
        self.g *= np.sqrt(up) / np.sqrt(np.maximum(down, 1e-300))


class _Float32:
    """The same through the kernels, on padded arrays."""

    def __init__(self, matrices: list[sparse.csr_array], g: np.ndarray) -> None:
        n, self.k = g.shape
        rows, self.width = _round_up(n, BLOCK), _round_up(self.k, LANES)
        self.exact = _aligned(rows, self.width, dtype=np.float64)
        self.g = self.exact[:n, : self.k]
        self.g[:] = g
        self.copy, self.ag = _aligned(rows, self.width), _aligned(len(matrices), rows, self.width)
        self.copy[:] = np.maximum(self.exact, SMALL)
        self.s, self.q = _aligned(len(matrices), self.k, self.width), _aligned(2, self.k, self.width)
        self.part, self.room = _aligned(_round_up(self.k, 4), self.width), _aligned(3, BLOCK, self.width)
        self.starts = np.array([np.pad(a.indptr, (0, rows - n), "edge") for a in matrices], np.int64)
        self.starts += np.cumsum([0] + [a.nnz for a in matrices[:-1]])[:, None]
        self.neighbours = np.concatenate([a.indices for a in matrices]).astype(np.int32)
        self.reach = np.array([a.indices.max(initial=-1) + 1 for a in matrices], np.int64)

    def compress(self) -> tuple[np.ndarray, np.ndarray]:
        out = np.zeros((len(self.reach) + 1, *self.part.shape))
        compress(self.copy, self.starts, self.neighbours, self.reach, self.ag, self.part, out)
        out = out[:, : self.k, : self.k]
        out = np.where(np.tri(self.k, dtype=bool), out, out.transpose(0, 2, 1))
        return out[-1], out[:-1]

    def update(self, s: np.ndarray, q: np.ndarray) -> None:
        self.s[..., : self.k], self.q[..., : self.k] = s, q
        update(self.exact, self.copy, self.ag, self.reach, self.k, self.s, self.q, self.room)


def _round_up(count: int, step: int) -> int:
    return -(-count // step) * step


def _aligned(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """Zeros that start on a cache line."""
    room: np.ndarray = np.zeros(np.prod(shape) + 16, dtype)
    skip = -room.ctypes.data % 64 // room.itemsize
    return room[skip : skip + np.prod(shape)].reshape(shape)
