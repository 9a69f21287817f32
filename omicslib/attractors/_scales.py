"""The search for programmes: one iteration from the tightest groups of genes, run at a broad and at a fine scale.

Rows are of length one throughout, so that a product of two is their correlation.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from omicslib.attractors._kernels import standardised
from omicslib.attractors._search import distinct

SIZES = {"broad": 20, "fine": 5}  # the effective number of genes in a metagene
STARTS = {"broad": 100, "fine": 400}
FLATTENED = 30  # the leading principal components that the fine scale shrinks
SKETCH = 256  # the principal components in which the tightest groups are sought
GROUP, NEAREST, ROUNDS = 10, 64, 8  # a start has so many genes, and is iterated over so many, so often
TOP, CORE = 50, 5
SAME_LEVEL = 0.9  # two levels that correlate so well are one
FAINT = 0.25  # in a large cohort a core that correlates less beats chance, but measures nothing well
SURE, LEADERS = 8, 12  # the strongest broad programmes: so many come before the known ones, and before the rest
RESAMPLES, BLOCK = 20, 256
Spaces = dict[str, np.ndarray]  # a row for each gene, by scale


class Candidate(NamedTuple):
    """An end of the iteration, described at the scale at which it was found."""

    scale: str
    mi: np.ndarray  # of every gene
    near: np.ndarray  # the rows of its nearest genes, in order
    members: np.ndarray  # the rows that belong to it, in order
    merged: int


def search(
    genes: Spaces, sketches: Spaces, sizes: dict[str, float], names_of: Callable, rng: np.random.Generator
) -> tuple[list[Candidate], dict[str, int]]:
    """Both scales' distinct programmes, best first, and the ends left out by reason. `names_of` names known ones."""
    ends = {scale: _ends(scale, genes[scale], sketches[scale], sizes[scale], rng) for scale in SIZES}
    real = {scale: [end for end in found if len(end.members) > 2] for scale, found in ends.items()}
    firm = {s: [e for e in real[s] if mean_correlation(genes["broad"][e.members[:CORE]]) > FAINT] for s in SIZES}
    broad = _without_repeats(firm["broad"], genes["broad"])
    # A weak broad end is often a mixture. Genes that still hold together at the fine scale are a programme.
    rest = sorted(broad[LEADERS:] + firm["fine"], key=lambda end: -mean_correlation(genes["fine"][end.near[:20]]))
    # Of two that overlap the first is kept, so a known programme goes before the mixtures that would absorb it.
    others = broad[SURE:LEADERS] + rest
    unknown = [not name for name in names_of(broad[:SURE] + others)][len(broad[:SURE]) :]
    found = _without_repeats(broad[:SURE] + [others[i] for i in np.argsort(unknown, kind="stable")], genes["broad"])
    return found, {
        "near-duplicate": sum(end.merged for end in found),
        "no stronger than chance": sum(len(ends[scale]) - len(real[scale]) for scale in SIZES),
        "faint": sum(len(real[scale]) - len(firm[scale]) for scale in SIZES),
    }


def gaussian_mi(r: np.ndarray) -> np.ndarray:
    """The signed, normalised MI of Gaussian variables with the correlation `r`, blurred as by the paper's soft bins."""
    return np.sign(r) * np.log1p(np.float32(-0.6) * r * r) / np.float32(np.log1p(-0.6))


def tamed(values: np.ndarray) -> np.ndarray:
    """Rows of length one, with the highest and the lowest value moved to the next, so that no sample ties genes."""
    ordered = np.sort(values, axis=1)
    unit = standardised(values.clip(ordered[:, [1]], ordered[:, [-2]])).astype(np.float32)
    unit[ordered[:, 1] == ordered[:, -2]] = 0
    return unit


def spaces(values: np.ndarray) -> tuple[Spaces, Spaces]:
    """For each scale, the genes by sample; and the same by leading principal component."""
    unit = tamed(values)
    wide = len(unit) < unit.shape[1]
    gram = unit @ unit.T if wide else unit.T @ unit
    variances, vectors = eigh(gram, subset_by_index=(max(len(gram) - SKETCH, 0), len(gram) - 1))
    lengths, vectors = np.sqrt(variances[::-1].clip(1e-6)), vectors[:, ::-1].copy()
    loadings = vectors * lengths if wide else unit @ vectors
    # A component is taken out in part, so that it is left as large as the first that stays whole.
    count = min(FLATTENED, unit.shape[1] // 4, len(unit) // 20)
    kept = np.minimum(lengths[count] / lengths, 1)
    leading = loadings[:, :count] / lengths[:count]
    flat = unit - (leading * (1 - kept[:count])) @ (leading.T @ unit)
    sketches = {"broad": _unit_length(loadings), "fine": _unit_length(loadings * kept)}
    return {"broad": unit, "fine": _unit_length(flat)}, sketches


def _ends(scale: str, unit: np.ndarray, sketch: np.ndarray, size: float, rng: np.random.Generator) -> list[Candidate]:
    """The ends of the iteration at one scale, strongest first. One that does not beat chance has no members."""
    # A broad programme has so many genes that a sample of them will start it.
    groups = _tightest_groups(sketch, STARTS[scale], step=1 + len(unit) // 2000 if scale == "broad" else 1)
    correlations = standardised(np.array([unit[group].mean(axis=0) for group in groups])) @ unit.T
    near = _highest(correlations, NEAREST)
    grams = np.array([(rows := unit[own]) @ rows.T for own in near])
    weights, without_itself = _settled(grams, np.take_along_axis(correlations, near, axis=1), size)
    metagenes = standardised(np.array([weight @ unit[own] for weight, own in zip(weights, near, strict=True)]))

    correlations = metagenes @ unit.T
    np.put_along_axis(correlations, near, without_itself, axis=1)
    near = _highest(correlations, NEAREST)
    order = np.argsort(-np.take_along_axis(correlations, near[:, :GROUP], axis=1)[:, -1], kind="stable")
    first, same = distinct(metagenes[order], 0.95)
    ends = order[first]

    # Shuffled genes keep their skew and their outliers, so each row meets the chance that suits it.
    shuffled, cores = rng.permuted(unit, axis=1), unit[near[ends, :CORE]]
    chance = np.array([(rows @ shuffled.T).max(axis=1) for rows in (metagenes[ends], *cores.transpose(1, 0, 2))])
    margin = 1.05 + 6 / unit.shape[1]  # in Fisher's z; with few samples, the luckiest group of noise is tighter
    real = mean_correlation(cores) > np.tanh(margin * np.arctanh(chance[1:].mean(axis=0).clip(0, 0.999)))
    found = []
    for end, starts, least in zip(ends, np.bincount(same), np.where(real, chance[0], np.inf), strict=True):
        r, mi = correlations[end], gaussian_mi(correlations[end])
        members = np.flatnonzero((r > least) & (mi > mi[near[end, :2][-1]] / 3))
        found.append(Candidate(scale, mi, near[end], members[np.argsort(-r[members], kind="stable")], int(starts) - 1))
    return found


def _without_repeats(found: list[Candidate], unit: np.ndarray) -> list[Candidate]:
    """The first of each group of candidates that have one level, or many of their genes, in common."""
    if not found:
        return []
    levels = standardised(np.array([unit[end.members[: SIZES[end.scale]]].mean(axis=0) for end in found]))
    alike, top = np.abs(levels @ levels.T), min(TOP, len(unit) // 10)  # in a small matrix any two lists of 50 overlap
    members, tops = [set(end.members[:TOP].tolist()) for end in found], [set(end.near[:top].tolist()) for end in found]

    def repeats(i: int, j: int) -> bool:
        shared = len(members[i] & members[j]) / min(len(members[i]), len(members[j]))
        if alike[i, j] > SAME_LEVEL or shared > 0.4 or found[i].members[0] == found[j].members[0]:
            return True
        # Beyond a small programme's members the ranking is chance, which an unrelated block of genes can fill.
        return alike[i, j] > max(0.25, 4 / np.sqrt(unit.shape[1])) and len(tops[i] & tops[j]) > 0.2 * top

    merged: dict[int, int] = {}
    for i, end in enumerate(found):
        first = next((j for j in merged if repeats(i, j)), i)
        merged[first] = merged.get(first, -1) + 1 + end.merged
    return [found[i]._replace(merged=count) for i, count in merged.items()]


def stability(rows: np.ndarray, given: np.ndarray, size: float, draws: np.ndarray) -> float:
    """The share of bootstrap `draws` in which the iteration over `rows`, from the first of them, keeps its level."""
    share = (draws / draws.shape[1])[:, None, :]
    resampled = _unit_length((rows - (share @ rows.T).transpose(0, 2, 1)) * np.sqrt(share))
    grams = np.concatenate([[rows @ rows.T], resampled @ resampled.transpose(0, 2, 1)])
    start = grams[:, :, : max(round(size) // 2, 2)].mean(axis=2)
    original, *others = standardised(_settled(grams, start, size)[0] @ given)
    return float(np.mean(others @ original > SAME_LEVEL))


def exponent_for(mi: np.ndarray, size: float) -> np.ndarray:
    """The power of each row's MI, from 2 to 100, at which the effective number of genes, (Σw)² / Σw², is `size`."""
    logs = np.log(np.maximum(mi / np.maximum(mi.max(axis=1, keepdims=True), 1e-6), 1e-6))
    power, factor = np.full((len(mi), 1), np.sqrt(200), np.float32), 50**0.25
    for _ in range(8):  # a bisection of its logarithm
        weights = np.exp(np.maximum(power * logs, -30))
        spread = weights.sum(axis=1, keepdims=True) ** 2 > size * (weights * weights).sum(axis=1, keepdims=True)
        power, factor = np.where(spread, power * factor, power / factor), factor**0.5
    return power


def mean_correlation(unit: np.ndarray) -> np.ndarray:
    """The mean correlation between the different rows of a matrix, or of each matrix in a stack."""
    count = unit.shape[-2]
    return ((unit.sum(axis=-2) ** 2).sum(axis=-1) - (unit**2).sum(axis=(-2, -1))) / max(count * (count - 1), 1)


def _settled(grams: np.ndarray, r: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """Each start's last weights and correlations, from its genes' correlations with each other and with it.

    A gene is compared with the metagene of the other genes. Its own share would draw a weak programme onto one gene.
    """
    weights = np.zeros_like(r)
    for _ in range(ROUNDS):
        mi = gaussian_mi(r).clip(1e-6)
        new = np.exp(np.maximum(exponent_for(mi, size) * np.log(mi / mi.max(axis=1, keepdims=True)), -30))
        weights = weights / 3 + new / new.sum(axis=1, keepdims=True)  # or two genes could take turns to lead
        covariances = (grams @ weights[:, :, None])[:, :, 0]
        variance = (covariances * weights).sum(axis=1, keepdims=True)
        without = (variance - 2 * weights * covariances + weights**2).clip(1e-6)
        r = ((covariances - weights) / np.sqrt(without)).clip(-1, 1)
    return weights, r


def _tightest_groups(unit: np.ndarray, most: int, step: int) -> list[np.ndarray]:
    """Groups of a gene and its nearest genes that hardly overlap, in the order of the gene's fourth nearest."""
    # Of each pool of a few genes only the nearest counts. That hardly changes the order, and leaves far less to sort.
    pool, tried = 1 + len(unit) // 500, unit[::step]
    padded, place = np.pad(unit, ((0, -len(unit) % pool), (0, 0))), min(CORE, len(unit))
    blocks = (tried[row : row + BLOCK] @ padded.T for row in range(0, len(tried), BLOCK))
    pooled = (block.reshape(len(block), pool, -1).max(axis=1) for block in blocks)
    tightness = np.concatenate([np.sort(block, axis=1)[:, -place].copy() for block in pooled])
    order = np.argsort(-tightness, kind="stable")
    groups, used = [], np.zeros(len(unit), bool)
    for rows in np.array_split(order, 1 + len(order) // BLOCK):
        rows = rows[~used[step * rows]]
        for row, r in zip(rows, tried[rows] @ unit.T, strict=True):
            near = np.flatnonzero(r >= 0.7 * tightness[row])  # a small programme is not filled up with strangers
            group = near[np.argsort(-r[near])[:GROUP]]
            if used[group].sum() < 0.3 * len(group):
                groups.append(group)
                used[group] = True
            if len(groups) == most:
                return groups
    return groups


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` highest values, in order."""
    columns = np.argpartition(values, -min(count, values.shape[1]), axis=1)[:, -count:]
    return np.take_along_axis(columns, np.argsort(-np.take_along_axis(values, columns, 1), 1, kind="stable"), 1)


def _unit_length(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-4)
