"""Copy number as events: a run of neighbouring genes with one call is one event, and a peak of them one locus."""

import numpy as np
import pandas as pd
from scipy import special

from omicslib.diffusion import _chromosomes
from omicslib.diffusion._cohort import checked_calls

PADDING = 10  # genes added to every run: shorter runs are not more focal, since one long gene can be a whole run
FOCAL = 250  # genes; a deep call is focal whatever its length


def loci(calls: pd.DataFrame, prefer: pd.Series) -> pd.DataFrame:
    """By gene: `p`, `kind`, `observed` and `expected` focal events, and `group`, the gene that stands for its locus.

    Only that gene has the locus's p. Of those that the calls cannot tell from the peak, it is the highest in `prefer`.
    """
    calls = _chromosomes.in_genome_order(checked_calls(calls[~calls.index.duplicated()]))
    values, preference = calls.to_numpy(dtype=np.int8).T, prefer.reindex(calls.index, fill_value=0).to_numpy()
    arms = _chromosomes.arms(calls.index)
    sides = {
        "amplification": _peaks(values, preference, arms, np.zeros(len(calls), dtype=bool)),
        "deletion": _peaks(-values, preference, arms, _chromosomes.in_giants(calls.index)),
    }
    table = pd.concat([side.assign(kind=kind) for kind, side in sides.items()])
    table = table.iloc[np.lexsort((table["p"], table["group"] < 0))]  # a gene's side is that of its locus, if any
    table = table[~table.index.duplicated()].sort_index().set_axis(calls.index)
    group = np.where(table["group"] >= 0, calls.index.to_numpy()[table["group"]], "")
    return table.assign(p=np.minimum(2 * table["p"], 1), group=group, assayed=1.0)


def _peaks(calls: np.ndarray, preference: np.ndarray, arms: pd.Series | None, fragile: np.ndarray) -> pd.DataFrame:
    """Gains, against each tumour's genome rotated at random. A peak's runs are taken away before the next is sought."""
    genes = calls.shape[1]
    runs = [_runs(row, level) for row in calls for level in (1, 2)]
    tumour, deep = np.divmod(np.repeat(np.arange(len(runs)), [len(start) for start, _ in runs]), 2)
    start, length = map(np.concatenate, zip(*runs, strict=True))
    mass = 1 / np.sqrt(length + PADDING)

    def pile(chosen: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        steps = np.bincount(start[chosen], amounts[chosen], 2 * genes)
        steps = steps - np.bincount((start + length)[chosen], amounts[chosen], 2 * genes)
        return steps.cumsum().reshape(2, genes).sum(axis=0).round(9)

    def along(amounts: np.ndarray) -> np.ndarray:
        passed = np.r_[0, np.tile(amounts, 2).cumsum()]
        return passed[start + length] - passed[start]

    # Some runs recur in one place with no gene to drive them. Those count only in the null.
    # Giant genes break often, and a short deletion in one seldom removes anything else.
    left = (length > PADDING) | (along(fragile) == 0)
    if arms is not None:
        # One break gains or loses all that lies beyond it, so runs pile up at telomeres and centromeres.
        margin = max(1, genes // 2500)  # ten genes of a whole genome: the last few of an arm are often not measured
        at_end = ((arms != arms.shift(margin)) | (arms != arms.shift(-margin))).to_numpy()
        left &= (deep == 1) | (along(at_end) == 0)
        # Over half of an arm is broad, however few genes the arm has and however many copies there are.
        left &= (length <= PADDING) | (along(1 / arms.map(arms.value_counts()).to_numpy()) <= 0.5)

    # A rotation brings a random gene to each place, so a tumour's moments are those along its own genome.
    cumulants, focal = np.zeros(3), np.zeros(genes)
    short = 1.0 * (left & ((deep == 1) | (length <= min(FOCAL, genes / 8))))
    for own in np.split(np.arange(len(start)), np.flatnonzero(np.diff(tumour)) + 1):
        profile = pile(own, mass)
        centred = profile - profile.mean()
        cumulants += profile.mean(), (centred * centred).mean(), (centred * centred * centred).mean()
        focal += pile(own, short) > 0

    p, group, height, reach = np.ones(genes), np.full(genes, -1), pile(left, mass), genes // 250
    while (free := group < 0).any() and (best := _tail(height[free].max(), *cumulants)) <= 1 / genes:
        peak = np.flatnonzero(free)[height[free].argmax()]
        over = left & ((peak - start) % genes < length)
        # How far each gene falls short of the peak, against the noise of the runs that cover one and not the other.
        noise = np.sqrt(np.maximum(np.sum(mass[over] ** 2) - pile(over, mass**2) + pile(left & ~over, mass**2), 0))
        near = free & (np.abs(np.arange(genes) - peak) <= reach)
        near |= free & (pile(over, mass) >= 0.8 * height[peak])  # a broad event is one locus too
        tied = np.flatnonzero(near & (height[peak] - height <= 2 * noise + 1e-8))
        chosen = tied[np.lexsort((-height[tied], -preference[tied]))[0]]
        # A whole arm's gain is real, but points to no gene, so focal events must be in excess too.
        p[chosen], group[near] = max(best, special.gammainc(max(focal[chosen], 1e-9), focal.mean())), chosen
        left &= ~over
        height = pile(left, mass)
    # What is left is no locus, so it only orders the rest of the table.
    p = np.where(group < 0, np.maximum(_tail(height, *cumulants), 0.1), p)
    return pd.DataFrame({"p": p, "observed": focal, "expected": focal.mean(), "group": group})


def _runs(calls: np.ndarray, level: int) -> tuple[np.ndarray, np.ndarray]:
    """The starts and lengths of the runs at or above a level. The genome is a circle, so that it can be rotated."""
    above = calls >= level
    starts, ends = np.flatnonzero(above & ~np.roll(above, 1)), np.flatnonzero(~above & np.roll(above, 1))
    return starts, (np.roll(ends, -1 if above[-1] and len(ends) and ends[0] < starts[0] else 0) - starts) % len(calls)


def _tail(height: np.ndarray, mean: float, variance: float, third: float) -> np.ndarray:
    """The tail of the gamma distribution with these three cumulants."""
    if variance < 1e-12:
        return np.ones_like(height)
    shape = 4 / max(third / variance**1.5, 1e-2) ** 2
    return special.gammaincc(shape, np.maximum(shape + (height - mean) * np.sqrt(shape / variance), 0))
