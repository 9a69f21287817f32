"""Following every gene to its attractor, without computing what cannot matter.

`approach` moves all seeds with MI computed for a sample of the genes, and stops a seed when it joins the trail of one
that has already come to rest. `settle` takes each resting place to its fixed point by the plain iteration over all
genes. So a shortcut can send a seed on a basin's edge to the neighbouring attractor, but never shapes an attractor.

A fifth power leaves most genes little weight, but together they steer a seed, so they cannot be dropped. Each gene's
weight is predicted from two correlations, each a 25th of the cost of MI: of the values, and of their squares, which
finds genes that share a metagene's outlying samples. Heavy genes are always measured, and light ones with a chance in
proportion to their weight. The error of the prediction in that sample corrects the whole sum, as in the regression
estimator of survey sampling. A poor prediction therefore adds noise, but hardly any bias.
"""

from typing import NamedTuple

import numpy as np

from omicslib.attractors import _kernels
from omicslib.attractors._kernels import SINGLE_LEAD, Binned, associate, binned, power, standardised, weights_of
from omicslib.base.parallel import progress, thread_map

SINGLE, MOVING = -1, -2
JOIN = 0.998  # a metagene this correlated with a resting place joins it; distinct attractors reach 0.9875 in TCGA
NEAR, COVERED = 0.98, 0.99  # correlations with a trail: to follow it, and to add nothing to it
CLEAR = 5  # a trail is followed only if those to other places are this many times as far, in 1 - correlation
TRUSTED = 40  # nor before this many seeds have reached its place: a small attractor may have a close neighbour
SHARED_LEAD = 0.1  # while the top gene leads by more, a path is the seed's own, and no other will come its way
REST, SETTLED, SETTLED_SINGLE = 1e-3, 1e-5, 3e-4  # steps of a standardised metagene
APPROACH_ROUNDS, SETTLE_ROUNDS = 100, 500
POOL, BLOCK = 1024, 128
# The predicted share of the weight above which a gene is always measured. A slow seed may be on the edge of a basin,
# where an error decides its end, so the share follows the last step between these two.
FINE, COARSE, SHARE_PER_STEP = 7e-5, 3e-4, 1e-3
CALM = 0.01  # after a smaller step the sample stays the same, so that the seed can come to rest
FEW = 500  # of so few genes, all are measured
LEAST_CHANCE = 1e-3  # a measured gene stands for at most a thousand


class Space(NamedTuple):
    """An expression matrix in the forms that the search reads."""

    genes: Binned
    unit: np.ndarray  # standardised rows
    squares: np.ndarray  # their squares, standardised in turn
    spread: np.ndarray  # relative standard deviations
    lots: np.ndarray  # a fixed number from 0 to 1 for each gene, which decides when it is sampled
    exponent: float


def space_of(values: np.ndarray, exponent: float) -> Space:
    values = np.ascontiguousarray(values)  # the kernels read rows, and would be compiled again for another layout
    unit, spread = standardised(values).astype(np.float32), values.std(axis=1)
    relative = (spread / spread.max()).astype(np.float32)
    lots = np.random.default_rng(0).random(len(values), np.float32)
    return Space(binned(values, np.float32), unit, standardised(unit * unit), relative, lots, exponent)


def sampled_round(space: Space, points: np.ndarray, age: np.ndarray, step: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The next points and their top genes' leads, for standardised metagenes of this `age` and last `step`."""
    shares = np.where(age == 0, COARSE, np.clip(SHARE_PER_STEP * step, FINE, COARSE)) * (len(space.lots) > FEW)
    turns = np.where(step > CALM, age * 0.6180339887 % 1, 0)  # another sample each round, so that errors cancel
    weights, quadratic = points @ space.unit.T, standardised(points * points) @ space.squares.T
    lead = np.empty(len(points))
    _estimate_weights(space, points, shares, turns, quadratic, weights, lead)
    return standardised(weights @ space.unit), lead


@_kernels.kernel
def _estimate_weights(
    space: Space,
    points: np.ndarray,
    shares: np.ndarray,
    turns: np.ndarray,
    quadratic: np.ndarray,
    weights: np.ndarray,
    lead: np.ndarray,
) -> None:
    """Turn `weights` (points x genes) from correlations into weights of the standardised genes, and fill `lead`."""
    genes, _, _, spread, lots, exponent = space
    count, real = len(spread), np.float32
    chance, work, rows = np.empty(count, real), np.empty(count, real), np.empty(count + 1, np.int64)
    for m in range(len(points)):
        weight, turn, kept = weights[m], real(turns[m]), 0
        _predict(weight, quadratic[m], spread, exponent, shares[m], chance, work)
        for g in range(count):
            lot = lots[g] + turn
            work[g] = chance[g] - min(max(lot - np.floor(lot), real(LEAST_CHANCE)), real(0.999))
        for g in range(count):
            rows[kept] = g
            kept += work[g] > 0
        associate(genes, rows[:kept], points[m], work)
        first = second = 1e-30
        for i in range(kept):
            first, second = max(first, work[i]), max(second, min(first, work[i]))
        lead[m] = first - second
        measured = predicted = 0.0  # each estimates the weight of the genes that were not sampled
        for i in range(kept):
            g = rows[i]
            work[i] = spread[g] * power(max(work[i] / first, 0.0), exponent)
            unseen = 1 / chance[g] - 1
            measured, predicted = measured + unseen * work[i], predicted + unseen * weight[g]
        scale = real(measured / max(predicted, 1e-30))
        for g in range(count):
            weight[g] *= scale
        for i in range(kept):
            g = rows[i]
            weight[g] += (work[i] - weight[g]) / chance[g]


@_kernels.inner
def _predict(
    weight: np.ndarray,
    quadratic: np.ndarray,
    spread: np.ndarray,
    exponent: float,
    share: float,
    chance: np.ndarray,
    mi: np.ndarray,
) -> None:
    """Turn `weight` from correlations into predicted weights, and fill in each gene's `chance` of being measured."""
    count, real = len(weight), np.float32
    for g in range(count):
        r = weight[g]
        shared = r * r + real(0.5) * max(quadratic[g] - r * r, real(0))
        mi[g] = real(0.04) + shared * (real(0.6) + real(0.35) * shared * shared * shared)  # a curve fitted to GBM
        weight[g] = chance[g] = spread[g] if r > 0 or exponent == 0 else real(0)
    for _ in range(min(int(exponent), 6)):
        for g in range(count):
            weight[g] *= mi[g]
            chance[g] *= mi[g] + real(0.015)  # low predictions are the least sure
    total = real(0)
    for g in range(count):
        total += weight[g]
    factor = real(1 / max(share * float(total), 1e-30))
    for g in range(count):
        chance[g] = min(chance[g] * factor, real(1))


class Trails:
    """Points that finished seeds passed through, each with the resting place that it led to."""

    def __init__(self, samples: int) -> None:
        self.points, self.ends = np.empty((0, samples), np.float32), np.empty(0, int)

    def add(self, points: np.ndarray, ends: np.ndarray) -> None:
        """Keep the points that no trail to the same end covers yet."""
        covered = ((points @ self.points.T > COVERED) & (ends[:, None] == self.ends)).any(axis=1)
        points, ends = points[~covered], ends[~covered]
        fresh = ~np.tril((points @ points.T > COVERED) & (ends[:, None] == ends), -1).any(axis=1)
        self.points, self.ends = np.concatenate([self.points, points[fresh]]), np.concatenate([self.ends, ends[fresh]])

    def followed(self, points: np.ndarray) -> np.ndarray:
        """For each point, the end of a trail that is near it while all trails to other ends are far; else `MOVING`."""
        if not len(self.ends):
            return np.full(len(points), MOVING)
        gaps = 1 - points @ self.points.T
        gap, end = gaps.min(axis=1), self.ends[gaps.argmin(axis=1)]
        other = np.where(self.ends == end[:, None], 2, gaps).min(axis=1)
        return np.where((gap < 1 - NEAR) & (other > CLEAR * gap), end, MOVING)


def approach(space: Space, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The resting places of standardised metagenes, and each start's number among them, or `SINGLE`."""
    count = len(starts)
    points, places, trails = starts.copy(), starts[:0], Trails(starts.shape[1])
    fate, age, last_step = np.full(count, SINGLE), np.zeros(count, int), np.full(count, REST / 0.3)
    paths: dict[int, list[np.ndarray]] = {}
    # Neighbours in a file are often alike. A stride through it meets the large attractors early.
    waiting = np.argsort(np.arange(count) * 0.6180339887 % 1)
    active, done = waiting[:0], 0

    def advance(seeds: np.ndarray) -> tuple[np.ndarray, ...]:
        moved, lead = sampled_round(space, points[seeds], age[seeds], last_step[seeds])
        nearest, closeness = _nearest(moved, places)
        followed = trails.followed(moved)
        followed[(lead >= SHARED_LEAD) | ~np.isin(followed, trusted)] = MOVING
        return moved, lead, np.where(closeness > JOIN, nearest, followed)

    with progress(label="Seeds", total=count) as bar:
        while done < count:
            room = min(POOL, 32 + done // 2) - len(active)  # few at first: until some rest, none can join
            active, waiting = np.concatenate([active, waiting[:room]]), waiting[room:]
            trusted = np.flatnonzero(np.bincount(fate[fate >= 0]) >= TRUSTED)
            results = thread_map(advance, np.array_split(active, -(-len(active) // BLOCK)))
            moved, lead, end = map(np.concatenate, zip(*results, strict=True))
            step = np.linalg.norm(moved - points[active], axis=1)
            # A gene that stands alone stops dead. One that only slows down may yet be drawn away.
            alone = (lead > SINGLE_LEAD + 0.05) & (step < np.minimum(0.3 * last_step[active], 5 * REST))
            points[active], last_step[active], age[active] = moved, step, age[active] + 1
            joined = ~alone & (end != MOVING)
            resting = ~alone & ~joined & ((step < REST) | (age[active] >= APPROACH_ROUNDS))
            fate[active[joined]] = end[joined]
            leaders, group = distinct(moved[resting], JOIN)
            fate[active[resting]] = len(places) + group
            places = np.concatenate([places, moved[resting][leaders]])

            finished = alone | joined | resting
            for seed in active[lead < SHARED_LEAD]:
                paths.setdefault(seed, []).append(points[seed].copy())
            if walked := [(point, fate[seed]) for seed in active[finished] for point in paths.pop(seed, [])]:
                # Through `thread_map`, which holds BLAS to one thread: its rounding must not depend on their number.
                thread_map(lambda new: trails.add(*map(np.array, zip(*new, strict=True))), [walked])
            active, done = active[~finished], done + int(finished.sum())
            bar.update(finished.sum())
    return places, fate


def settle(space: Space, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Iterate from each place over all genes: the last metagenes, their MI (places x genes), their last steps."""
    points, mi = places.copy(), np.empty((len(places), len(space.unit)), np.float32)
    step, active = np.zeros(len(places)), np.arange(len(places))

    def advance(rows: np.ndarray) -> np.ndarray:
        left = _kernels.left_factor(binned(points[rows], np.float32))
        factors = (_kernels.right_factor(space.genes, slice(g, g + 256)) for g in range(0, len(space.unit), 256))
        mi[rows] = new = np.hstack([_kernels.information(left, right) for right in factors])
        weights = weights_of(new, space.exponent) * space.spread
        moved = standardised(weights @ space.unit)
        step[rows], points[rows] = np.linalg.norm(moved - points[rows], axis=1), moved
        return rows[step[rows] >= np.where(lead_of(new) > SINGLE_LEAD + 0.01, SETTLED_SINGLE, SETTLED)]

    for _ in progress(range(SETTLE_ROUNDS), "Settling", total=np.inf):
        if not len(active):
            break
        active = np.concatenate(thread_map(advance, np.array_split(active, -(-len(active) // BLOCK))))
    return points, mi, step


def lead_of(mi: np.ndarray) -> np.ndarray:
    """By how much each row's top gene leads the second."""
    return -np.subtract(*np.partition(np.pad(mi, ((0, 0), (1, 0))), -2, axis=1)[:, -2:].T)


def distinct(points: np.ndarray, correlation: float) -> tuple[list[int], np.ndarray]:
    """The first of each group of standardised rows that correlate this well, and each row's group."""
    group = np.full(len(points), -1)
    leaders: list[int] = []
    for row in range(len(points)):
        if group[row] < 0:
            group[(group < 0) & (np.einsum("ps,s->p", points, points[row]) > correlation)] = group[row] = len(leaders)
            leaders.append(row)
    return leaders, group


def _nearest(points: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    correlations = np.pad(points @ places.T, ((0, 0), (0, 1)), constant_values=-1)
    return correlations.argmax(axis=1), correlations.max(axis=1)
