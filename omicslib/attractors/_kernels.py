"""Compiled loops for B-spline mutual information and the attractor iteration, in float32 or float64.

Three facts make them fast. The six bin weights of a value sum to one, so a 5 x 5 block of covariances and the two
marginals give the whole 6 x 6 joint table. The weights are a few clamped squares, cheaper to recompute than to load.
And a logarithm written as arithmetic is vectorised, which a call to the C library is not.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

LANES = 16  # rows are padded to a multiple of this, so that no loop over samples ends in a scalar tail
SINGLE_LEAD = 0.5  # a top gene that leads the second by more stands alone
BLOCK = 128  # genes whose joint tables fit the fastest cache together

# A kernel calls only `inner` functions. A call to another kernel would reach one copy of it just after compiling and
# another once loaded from disk, and under fastmath the two round differently.
kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
inner = numba.njit(fastmath=True, error_model="numpy", forceinline=True)


class Binned(NamedTuple):
    """What the estimator needs of each row of a matrix."""

    position: np.ndarray  # rows x padded samples: the values, scaled to run from 0 to 4, one unit between knots
    span: np.ndarray  # maximum less minimum
    summary: np.ndarray  # rows x 8: six marginal probabilities, the entropy, the self-information
    samples: int


def binned(values: np.ndarray, dtype: type) -> Binned:
    """Scale and summarise the rows."""
    rows, samples = values.shape
    low = values.min(axis=1, keepdims=True)
    span = np.maximum(np.ptp(values, axis=1, keepdims=True), np.finfo(values.dtype).tiny)
    position = np.zeros((rows, -(-samples // LANES) * LANES))
    position[:, :samples] = (values - low) / span * 4
    summary = np.empty((rows, 8))
    _summarise_rows(position, samples, summary)
    relative_span = span[:, 0] / span.max()  # only ratios matter, and these fit float32 whatever the unit
    return Binned(position.astype(dtype, copy=False), relative_span.astype(dtype), summary.astype(dtype), samples)


@inner
def _splines(u: Any, real: Any) -> Any:
    """The weights of bins 0, 1, 2, 4 and 5. Bin 3 has the rest."""
    zero, half = real(0), real(0.5)
    a, b, c = max(real(1) - u, zero), max(real(2) - u, zero), max(real(3) - u, zero)
    d, e = max(u - real(2), zero), max(u - real(3), zero)
    a, b, c, d, e = a * a, b * b, c * c, d * d, e * e
    return a, half * b - real(2) * a, half * c + real(1.5) * (a - b), half * d - real(2) * e, e


@inner
def _add(total: Any, factor: Any, w: Any) -> Any:
    a, b, c, d, e = total
    return a + factor * w[0], b + factor * w[1], c + factor * w[2], d + factor * w[3], e + factor * w[4]


@inner
def _p_log_p(p: Any, real: Any) -> Any:
    """p ln p to 1e-13: a power of two is split off, and the rest is a series for 2 artanh."""
    p = max(p, real(1e-30))
    power = np.int32(np.int32(np.float32(p).view(np.int32) - 0x3F3504F3) >> 23)
    rest = p * np.int32((127 - power) << 23).view(np.float32)
    s = (rest - real(1)) / (rest + real(1))
    z = s * s
    series = real(2 / 9) + z * (real(2 / 11) + z * (real(2 / 13) + z * real(2 / 15)))
    series = real(2) + z * (real(2 / 3) + z * (real(2 / 5) + z * (real(2 / 7) + z * series)))
    return p * (s * series + real(power) * real(0.6931471805599453))


@inner
def _covariances(position: np.ndarray, row: int, weights: np.ndarray, out: np.ndarray, column: int) -> None:
    """`out[:, :, column]`: the 5 x 5 covariances of a metagene's bin weights with those of one row."""
    real = position.dtype.type
    s0 = s1 = s2 = s3 = s4 = (real(0), real(0), real(0), real(0), real(0))
    for s in range(position.shape[1]):
        w = _splines(position[row, s], real)
        s0, s1, s2 = _add(s0, weights[0, s], w), _add(s1, weights[1, s], w), _add(s2, weights[2, s], w)
        s3, s4 = _add(s3, weights[3, s], w), _add(s4, weights[4, s], w)
    for i in range(5):
        out[0, i, column], out[1, i, column], out[2, i, column] = s0[i], s1[i], s2[i]
        out[3, i, column], out[4, i, column] = s3[i], s4[i]


@inner
def _summarise(position: np.ndarray, samples: int, weights: np.ndarray, summary: np.ndarray) -> None:
    """One row's summary, and its five bin weights less their means, over the number of samples."""
    real = position.dtype.type
    share = real(1 / samples)
    mean = (real(0), real(0), real(0), real(0), real(0))
    for s in range(samples):
        mean = _add(mean, share, _splines(position[s], real))
    for s in range(samples):
        w = _splines(position[s], real)
        weights[0, s], weights[1, s] = (w[0] - mean[0]) * share, (w[1] - mean[1]) * share
        weights[2, s], weights[3, s] = (w[2] - mean[2]) * share, (w[3] - mean[3]) * share
        weights[4, s] = (w[4] - mean[4]) * share
    summary[5] = 1
    for i in range(5):
        summary[i] = mean[i]
        summary[5] -= mean[i]
    table = np.zeros((6, 6, 1), real)
    _covariances(position.reshape(1, -1), 0, weights, table, 0)
    for i in range(5):
        for j in range(5):
            table[i, 5, 0] -= table[i, j, 0]
            table[5, j, 0] -= table[i, j, 0]
            table[5, 5, 0] += table[i, j, 0]
    entropy = joint = real(0)
    for i in range(6):
        entropy -= _p_log_p(summary[i], real)
        for j in range(6):
            joint -= _p_log_p(table[i, j, 0] + summary[i] * summary[j], real)
    summary[6], summary[7] = entropy, 2 * entropy - joint


@kernel
def _summarise_rows(position: np.ndarray, samples: int, summary: np.ndarray) -> None:
    weights = np.zeros((5, position.shape[1]), position.dtype)
    for row in range(len(position)):
        _summarise(position[row], samples, weights, summary[row])


@kernel
def bin_weights(position: np.ndarray, summary: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` (5 x rows x samples) with each row's bin weights less their means."""
    for row in range(len(position)):
        for s in range(out.shape[2]):
            w = _splines(position[row, s], position.dtype.type)
            for i in range(5):
                out[i, row, s] = w[i] - summary[row, i]


@inner
def _information(block: np.ndarray, genes: np.ndarray, metagene: np.ndarray, count: int, work: np.ndarray) -> None:
    """`work[6]`: signed MI of `count` genes with a metagene, from covariances (5 x 5 x genes) and summaries.

    `genes` has a gene in each column. Every inner loop runs over genes, so that it is vectorised.
    """
    real = block.dtype.type
    # Bin weights reproduce a straight line through these points, so the table also holds Pearson's covariance.
    centres = (real(-2.5), real(-2), real(-1), real(1), real(1.5))
    total, covariance, row_sum = work[6], work[7], work[8]
    for i in range(9):
        for g in range(count):
            work[i, g] = 0
    for j in range(5):
        q = metagene[j]
        for i in range(5):
            lever = centres[i] * centres[j]
            for g in range(count):
                work[i, g] -= block[j, i, g]
                row_sum[g] -= block[j, i, g]
                covariance[g] += lever * block[j, i, g]
            for g in range(count):
                total[g] += _p_log_p(block[j, i, g] + q * genes[i, g], real)
        for g in range(count):
            total[g] += _p_log_p(row_sum[g] + q * genes[5, g], real)
        for g in range(count):
            work[5, g] -= row_sum[g]
            row_sum[g] = 0
    q, entropy, own = metagene[5], metagene[6], metagene[7]
    for i in range(6):
        for g in range(count):
            total[g] += _p_log_p(work[i, g] + q * genes[i, g], real)
    for g in range(count):
        value = min(max(total[g] + genes[6, g] + entropy, real(0)) / max(genes[7, g], own), real(1))
        total[g] = value if covariance[g] > 0 else -value


@kernel
def information_of_products(products: np.ndarray, genes: np.ndarray, metagenes: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` (metagenes x genes) with signed MI, from covariances (metagenes x 5 x 5 x genes)."""
    count = out.shape[1]
    work = np.empty((9, count), out.dtype)
    for m in range(len(out)):
        _information(products[m], genes, metagenes[m], count, work)
        for g in range(count):
            out[m, g] = work[6, g]


@inner
def associate(genes: Binned, rows: np.ndarray, metagene: np.ndarray, mi: np.ndarray) -> None:
    """Fill the start of `mi` with the signed MI of the genes in `rows` with one metagene."""
    position, _, summary, samples = genes
    real, width = position.dtype.type, position.shape[1]
    scaled, weights, own = np.zeros((1, width), real)[0], np.zeros((5, width), real), np.empty((1, 8), real)[0]
    block, summaries, work = np.zeros((5, 5, BLOCK), real), np.ones((8, BLOCK), real), np.empty((9, BLOCK), real)
    low = high = metagene[0]
    for s in range(samples):
        low, high = min(low, metagene[s]), max(high, metagene[s])
    for s in range(samples):
        scaled[s] = (metagene[s] - low) * (real(4) / max(high - low, real(1e-30)))
    _summarise(scaled, samples, weights, own)
    for first in range(0, len(rows), BLOCK):
        count = min(BLOCK, len(rows) - first)
        for g in range(count):
            _covariances(position, rows[first + g], weights, block, g)
            for i in range(8):
                summaries[i, g] = summary[rows[first + g], i]
        _information(block, summaries, own, -(-count // LANES) * LANES, work)
        for g in range(count):
            mi[first + g] = work[6, g]


@inner
def power(ratio: float, exponent: float) -> float:
    """`ratio ** exponent`, by multiplication where the exponent is a whole number or a half."""
    halves = int(2 * exponent)
    return np.sqrt(ratio) ** halves if halves == 2 * exponent else ratio**exponent


@kernel
def iterate(
    genes: Binned,
    rows: np.ndarray,
    metagene: np.ndarray,
    exponent: float,
    tolerance: float,
    limit: int,
    mi: np.ndarray,
) -> float:
    """Iterate over the genes in `rows`, until no MI moves by `tolerance` or for `limit` rounds.

    `metagene` and `mi` (one for each of `rows`) are updated in place. The metagene's scale is arbitrary.
    Returns the last change.
    """
    position, span = genes.position, genes.span
    real, new, rounds, change = position.dtype.type, np.empty_like(mi), 0, np.inf
    while rounds < limit and change >= tolerance:
        associate(genes, rows, metagene, new)
        rounds, change, top = rounds + 1, 0.0, 1e-30
        for g in range(len(rows)):
            # Sizes are compared: the sign of a gene with no correlation can flicker, and carries no weight.
            change, top = max(change, abs(abs(new[g]) - abs(mi[g]))), max(top, new[g])
            mi[g] = new[g]
        for s in range(genes.samples):
            metagene[s] = 0
        for g in range(len(rows)):
            if mi[g] > 0 or exponent == 0:
                row = rows[g]
                weight = real(span[row] * power(max(mi[g] / top, 0.0), exponent))
                for s in range(position.shape[1]):
                    metagene[s] += weight * position[row, s]
    return change


# MI of many genes with many metagenes, as a float32 matrix product of their bin weights

Factor = tuple[np.ndarray, np.ndarray]  # bin weights and summaries, laid out for one side of the product


def standardised(values: np.ndarray) -> np.ndarray:
    """Centred rows of length one, whose products are Pearson correlations."""
    centred = values - values.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), np.finfo(values.dtype).tiny)


def left_factor(metagenes: Binned) -> Factor:
    weights = _weights(metagenes, slice(None)).transpose(1, 0, 2).reshape(-1, metagenes.samples)
    return weights / np.float32(metagenes.samples), metagenes.summary


def right_factor(genes: Binned, rows: slice = slice(None)) -> Factor:
    return _weights(genes, rows).reshape(-1, genes.samples).T, np.ascontiguousarray(genes.summary[rows].T)


def information(left: Factor, right: Factor) -> np.ndarray:
    """Signed MI, metagenes x genes."""
    result = np.empty((len(left[1]), right[1].shape[1]), np.float32)
    covariances = (left[0] @ right[0]).reshape(len(result), 5, 5, -1)
    information_of_products(covariances, right[1], left[1], result)
    return result


def _weights(matrix: Binned, rows: slice) -> np.ndarray:
    position = matrix.position[rows]
    weights = np.empty((5, len(position), matrix.samples), np.float32)
    bin_weights(position, matrix.summary[rows], weights)
    return weights


def weights_of(mi: np.ndarray, exponent: float) -> np.ndarray:
    """Weights relative to the top gene's, so that a high exponent cannot round them all to zero; genes come last."""
    ratio = mi / np.maximum(mi.max(axis=-1, keepdims=True), 1e-30)
    # No weight is below 1e-20: it changes no sum, and zeros and denormal numbers make the power slow.
    return np.maximum(ratio, 1e-20 ** (1 / max(exponent, 1))) ** exponent * ((ratio > 0) | (exponent == 0))
