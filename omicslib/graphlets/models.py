"""The seven random network models that the iCell paper compares its networks with, and whether one of them fits."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, require_count
from omicslib.graphlets import _kernels
from omicslib.graphlets.orbits import correlation_distances, correlation_matrix, orbit_counts
from omicslib.network import Network

__all__ = ["MODELS", "fit_test", "model_distances", "random_network"]

MAX_SWAP_GENES = 100_000  # ER-DD keeps a bit for each pair of genes: 625 MB at the limit
MIN_REPLICATES, MAX_REPLICATES = 19, 1000
_SWAPS_PER_EDGE = 10


def random_network(network: Network, model: str, seed: int = 0) -> Network:
    """A random network over the same genes, with as many edges: exactly, or on average for SF-GD and STICKY.

    - ER: every pair of genes is as likely to be joined. ER-DD: edges swap ends, so every gene keeps its degree.
    - GEO: the closest of random points in a cube are joined. GEO-GD: each point is placed near an earlier one.
    - SF: each new gene joins earlier ones in proportion to their degrees.
    - SF-GD: each new gene copies an earlier one's edges, and one of the two loses each with probability q.
    - STICKY: two genes are joined in proportion to the product of their degrees in `network`.
    """
    if model not in _MODELS:
        raise InputError(f"there is no model {model!r}: choose from {', '.join(_MODELS)}")
    if network.directed or network.n_edges == 0:
        raise InputError("a random model needs an undirected network with at least one edge")
    require_count("seed", seed, 0)
    pairs = _MODELS[model](network, np.random.default_rng(seed))
    return Network(network.genes, sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=network.adjacency.shape))


def model_distances(
    network: Network, replicates: int = 30, seed: int = 0, *, exact: bool = True
) -> dict[str, pd.DataFrame]:
    """By model, a table of GCD-11 among `data` and random networks like it: 19 or more for an exact `fit_test`."""
    require_count("replicates", replicates, 1, MAX_REPLICATES)
    require_count("seed", seed, 0)
    if exact and replicates < MIN_REPLICATES:
        raise InputError(f"with {replicates} replicates no model can be rejected at p = 0.05: use {MIN_REPLICATES}")
    observed = correlation_matrix(orbit_counts(network))
    streams = np.random.default_rng(seed).integers(2**62, size=(replicates, len(MODELS)))

    def distances(model: str, seeds: np.ndarray) -> pd.DataFrame:
        drawn = thread_map(lambda s: correlation_matrix(orbit_counts(random_network(network, model, s))), seeds, model)
        return correlation_distances({"data": observed} | {f"{model} {i}": each for i, each in enumerate(drawn, 1)})

    return {model: distances(model, own) for model, own in zip(MODELS, streams.T, strict=True)}


def fit_test(distances: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Test each model on what `model_distances` returns. A small p-value says that the model does not fit.

    `distance` and `sd` describe the data-to-model distances, and `within_model` is the mean model-to-model distance.

    `p` is the share of all the networks, the data included, whose mean distance to the others is at least the data's.
    If the model made the data, every network is as likely to be the farthest, so the test is exact. It is ours.

    `p_mann_whitney` is the test of Malod-Dognin et al. (2019), between those two sets of distances. It takes them as
    independent, which they are not, and rejects true models far too often. `false_rejections` measures that: the share
    of the model's own networks that it rejects at 0.05, when each in turn plays the data.
    """
    rows = {}
    for model, frame in distances.items():
        table = frame.to_numpy(dtype=float)
        if len(table) < 4 or table.shape != table.T.shape or not np.isfinite(table).all():
            raise InputError(f"{model} needs a full square table of distances among the data and 3 or more networks")
        drawn, totals = table[1:, 1:], table.sum(axis=1)
        rows[model] = {
            "distance": table[0, 1:].mean(),
            "sd": table[0, 1:].std(ddof=1),
            "within_model": drawn[np.triu_indices(len(drawn), 1)].mean(),
            "p": np.mean(totals >= totals[0] * (1 - 1e-12)),
            "p_mann_whitney": _mann_whitney(table, 0),
            "false_rejections": np.mean([_mann_whitney(drawn, i) <= 0.05 for i in range(len(drawn))]),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def _mann_whitney(table: np.ndarray, data: int) -> float:
    rows, columns = np.triu_indices(len(table), 1)
    pairs, with_data = table[rows, columns], (rows == data) | (columns == data)
    return scipy.stats.mannwhitneyu(pairs[with_data], pairs[~with_data], method="asymptotic")[1] if np.ptp(pairs) else 1


def _uniform(network: Network, rng: np.random.Generator) -> np.ndarray:
    n = len(network.genes)
    pair = np.sort(rng.choice(n * (n - 1) // 2, network.n_edges, replace=False, shuffle=False))
    before = np.arange(n) * (np.arange(n) - 1) // 2
    row = np.searchsorted(before, pair, side="right") - 1
    return np.column_stack([row, pair - before[row]])


def _same_degrees(network: Network, rng: np.random.Generator) -> np.ndarray:
    n = len(network.genes)
    if n > MAX_SWAP_GENES:
        raise InputError(f"the model ER-DD takes up to {MAX_SWAP_GENES:,} genes, and this network has {n:,}")
    upper = sparse.triu(network.adjacency, format="coo")
    pairs = np.column_stack([upper.row, upper.col]).astype(np.int32)
    _kernels.swap_ends(pairs.ravel(), _SWAPS_PER_EDGE * len(pairs), np.zeros(n * (n + 1) // 16 + 1, np.uint8), rng)
    return pairs


def _geometric(network: Network, rng: np.random.Generator) -> np.ndarray:
    return _closest_pairs(rng.random((len(network.genes), 3)), network.n_edges, rng)


def _geometric_duplication(network: Network, rng: np.random.Generator) -> np.ndarray:
    # The steps' unit has no effect, since the radius that joins genes is set afterwards by the number of edges.
    n = len(network.genes)
    points = rng.normal(size=(n, 3))
    points *= rng.random((n, 1)) / np.linalg.norm(points, axis=1, keepdims=True)
    points[0] = 0
    ancestor = (rng.random(n) * np.arange(n)).astype(int)
    while ancestor.any():  # add up the steps back to the first gene, twice as many each round
        points, ancestor = points + points[ancestor], ancestor[ancestor]
    return _closest_pairs(points, network.n_edges, rng)


def _closest_pairs(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    def lengths(pairs: np.ndarray) -> np.ndarray:
        return np.sqrt(sum((axis[pairs[:, 0]] - axis[pairs[:, 1]]) ** 2 for axis in points.T.copy()))

    n = len(points)
    density = count / (n * (n - 1) / 2)
    sample = rng.integers(n, size=(int(min(200 / density, 2e5)), 2))
    radius = 1.05 * np.quantile(lengths(sample[sample[:, 0] != sample[:, 1]]), density)
    tree = scipy.spatial.KDTree(points)
    while len(pairs := tree.query_pairs(radius, output_type="ndarray")) < count:
        radius *= 1.1
    return pairs[np.argpartition(lengths(pairs), count - 1)[:count]]


def _scale_free(network: Network, rng: np.random.Generator) -> np.ndarray:
    ends = np.empty(2 * network.n_edges, dtype=np.int32)
    return ends.reshape(-1, 2)[: _kernels.attach(len(network.genes), ends, rng)]


def _scale_free_duplication(network: Network, rng: np.random.Generator) -> np.ndarray:
    n, m, ends = len(network.genes), network.n_edges, _room(network.n_edges)
    return ends.reshape(-1, 2)[: _kernels.duplicate(n, m, min(0.5, m / n), ends, rng)]


def _sticky(network: Network, rng: np.random.Generator) -> np.ndarray:
    degree = network.degree().to_numpy()
    order = np.argsort(-degree, kind="stable")[: np.count_nonzero(degree)]
    falling = degree[order].astype(float)
    from_here = np.append(falling[::-1].cumsum()[::-1], 0)

    def expected_edges(scale: float) -> float:
        certain = np.searchsorted(-falling, -1 / (scale * falling))
        return ((certain + scale * falling * from_here[certain]).sum() - np.minimum(1, scale * falling**2).sum()) / 2

    # Two hubs cannot be joined more than once, so the usual scale, 1 / sum of degrees, would give too few edges.
    low, high = 1 / falling.sum(), 1.0
    while high > 1.001 * low:
        middle = np.sqrt(low * high)
        low, high = (middle, high) if expected_edges(middle) < network.n_edges else (low, middle)
    ends = _room(network.n_edges)
    return order[ends.reshape(-1, 2)[: _kernels.stick(falling * np.sqrt(high), ends, rng)]]


def _room(edges: int) -> np.ndarray:
    """Ends enough for a model whose number of edges varies: twice as many as it aims at, and more if that is few."""
    return np.empty(4 * edges + 200, dtype=np.int32)


_MODELS = {
    "ER": _uniform,
    "ER-DD": _same_degrees,
    "GEO": _geometric,
    "GEO-GD": _geometric_duplication,
    "SF": _scale_free,
    "SF-GD": _scale_free_duplication,
    "STICKY": _sticky,
}
MODELS = tuple(_MODELS)
