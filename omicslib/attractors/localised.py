"""Attractors among neighbours on a chromosome, and the test of whether they mark amplified or deleted DNA."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicslib.attractors._kernels import Binned, binned, iterate
from omicslib.attractors.iteration import MAX_ROUNDS, TOLERANCE, Attractor, assemble, check_exponent, numbers, usable
from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, a_few, require_count

EXPONENTS = (1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0)
STRENGTH_GENES, RANGE_GENES = 5, 15
MAX_WINDOW = 501
_ROUGH, _ROUGH_ROUNDS = 1e-3, 200  # enough to compare seeds and exponents; those that are kept are iterated in full
FOLLOWS = 0.5  # the correlation at which copy number explains a quarter of a metagene's variance
CHANGED = 0.2  # of a mean call or a log2 ratio
MIN_TUMOURS = 20  # with fewer, chance alone often reaches that correlation


@dataclass(frozen=True, eq=False)
class Amplicons:
    """The localised `attractors`, strongest first; their `table`; and the `profile` of every seed's best strength."""

    attractors: tuple[Attractor, ...]
    table: pd.DataFrame
    profile: pd.DataFrame


def amplicons(
    expression: pd.DataFrame, positions: pd.DataFrame, window: int = 51, exponents: Sequence[float] = EXPONENTS
) -> Amplicons:
    """The genomically localised search of Cheng et al. (2013), from every gene that has a position.

    A seed's iteration sees only the `window` genes centred on it, fewer at a chromosome's end. Of the `exponents`, the
    one that gives the highest strength, here the fifth highest MI, is kept. An attractor's range is the stretch that
    holds its top 15 genes, and it is dropped if a stronger one's range overlaps it, even one that is dropped in turn.

    Parameters
    ----------
    expression
        Genes x tumours, on a log scale.
    positions
        `chromosome` and `start` by gene, and optionally `band`. Genes without a position, or with fewer than five genes
        on their chromosome, are not seeds.
    window
        An odd number of genes, from 9 to 501.
    exponents
        The powers of the MI to try for each seed.

    Returns
    -------
    The `attractors` that pass the filter, strongest first. Their `table` gives each one's place, `strength`, `exponent`
    and ten `genes`. The `profile` has every seed's best `strength` and `exponent`, along the genome.

    Notes
    -----
    Not every localised attractor is an amplicon: `against_copy_number` tells which are.

    References
    ----------
    Cheng et al. 2013.
    """
    require_count("window", window, 2 * STRENGTH_GENES - 1)
    if window % 2 == 0 or window > MAX_WINDOW:
        raise InputError(f"window is {window}; it must be odd, so that the seed is central, and at most {MAX_WINDOW}")
    powers = [check_exponent(exponent) for exponent in exponents]
    if not powers:
        raise InputError("exponents is empty; the paper uses 1 to 6 in steps of 0.5")
    expression = usable(expression)
    places = _along_genome(expression.index, positions)
    expression, seeds = expression.loc[places.index], np.arange(len(places))
    chromosome = pd.factorize(places["chromosome"])[0]
    first = np.maximum(seeds - window // 2, np.searchsorted(chromosome, chromosome, "left"))
    last = np.minimum(seeds + window // 2 + 1, np.searchsorted(chromosome, chromosome, "right"))
    genes = binned(expression.to_numpy(), np.float32)

    def best_of(seed: int) -> tuple[float, float, int, int]:
        rows = np.arange(first[seed], last[seed])
        mi = np.array([_run(genes, rows, seed, power, _ROUGH, _ROUGH_ROUNDS) for power in powers])
        strengths = np.sort(mi, axis=1)[:, -STRENGTH_GENES]
        top = rows[np.argsort(-mi[strengths.argmax()], kind="stable")[:RANGE_GENES]]
        return float(strengths.max()), powers[strengths.argmax()], top.min(), top.max()

    strength, exponent, low, high = map(np.array, zip(*thread_map(best_of, seeds.tolist(), "Windows"), strict=True))

    def in_full(seed: int) -> Attractor:
        local = expression.iloc[first[seed] : last[seed]]
        exact = binned(np.ascontiguousarray(local), np.float64)
        mi = _run(exact, np.arange(len(local)), seed - first[seed], exponent[seed], TOLERANCE, MAX_ROUNDS)
        return assemble(local, mi, float(exponent[seed]), places.index[[seed]], STRENGTH_GENES)

    found = sorted(map(in_full, _unbeaten(strength, low, high, window)), key=lambda attractor: -attractor.strength)
    profile = places[["chromosome", "start"]].assign(strength=strength, exponent=exponent)
    return Amplicons(tuple(found), _described(found, places), profile)


def _run(genes: Binned, rows: np.ndarray, seed: int, power: float, tolerance: float, limit: int) -> np.ndarray:
    metagene, mi = genes.position[seed].copy(), np.zeros(len(rows), genes.position.dtype)
    iterate(genes, rows, metagene, float(power), tolerance, limit, mi)
    return mi


def _unbeaten(strength: np.ndarray, low: np.ndarray, high: np.ndarray, window: int) -> list[int]:
    """The seeds whose range no stronger seed's overlaps. Of equals, the first along the genome is the stronger."""
    rank = np.argsort(np.argsort(-strength, kind="stable"))
    near = (slice(max(seed - window, 0), seed + window) for seed in range(len(rank)))
    return [
        s for s, n in enumerate(near) if not ((rank[n] < rank[s]) & (low[n] <= high[s]) & (high[n] >= low[s])).any()
    ]


def _along_genome(genes: pd.Index, positions: pd.DataFrame) -> pd.DataFrame:
    if absent := [column for column in ("chromosome", "start") if column not in positions]:
        raise InputError(f"positions has no `{absent[0]}` column")
    if positions.index.has_duplicates:
        raise InputError(f"positions has repeated genes: {a_few(positions.index[positions.index.duplicated()])}")
    if not pd.api.types.is_numeric_dtype(positions["start"]) and len(positions):
        raise InputError(f"positions' `start` must hold numbers, not {a_few(map(repr, positions['start']))}")
    places = positions[positions.index.isin(genes)].dropna(subset=["chromosome", "start"]).astype({"chromosome": str})
    places = places[places["chromosome"].map(places["chromosome"].value_counts()) >= STRENGTH_GENES]
    if places.empty:
        sides = f"the genes are {a_few(genes)}; those with positions, {a_few(positions.index)}"
        raise InputError(f"no chromosome has {STRENGTH_GENES} genes with a position: {sides}")
    number = pd.to_numeric(places["chromosome"].str.removeprefix("chr"), errors="coerce")
    return places.assign(number=number).sort_index().sort_values(["number", "chromosome", "start"])


def _described(found: Sequence[Attractor], places: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for each in found:
        top, starts = places.loc[each.name], places["start"].loc[each.top(RANGE_GENES)]
        where = top["chromosome"], top.get("band", ""), starts.min(), starts.max()
        rows.append((each.name, *where, each.strength, each.exponent, " ".join(map(str, each.top(10)))))
    columns = ["name", "chromosome", "band", "start", "end", "strength", "exponent", "genes"]
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="rank"), columns).fillna({"band": ""})


def locus_copy_number(attractor: Attractor, copy_number: pd.DataFrame) -> pd.Series:
    """Each tumour's mean copy number, from genes x tumours, over the attractor's top five genes."""
    return copy_number.reindex(attractor.top(STRENGTH_GENES)).mean().rename("copy_number")


def against_copy_number(found: Sequence[Attractor], copy_number: pd.DataFrame) -> pd.DataFrame:
    """By rank, each localised attractor's `kind`: "gain", "loss", "other", or with under 20 tumours "unknown".

    `copy_number` is genes x tumours of GISTIC's calls or log2 ratios. `r` is the metagene's correlation with
    `locus_copy_number`, and `gained` and `lost` are the shares of tumours beyond ±0.2 there. From r = 0.5, the commoner
    of the two is the kind.
    """
    values = numbers(copy_number, "copy_number")
    if np.isfinite(values).any() and np.nanmedian(values) >= 1.5:
        raise InputError("copy_number seems to count copies, with 2 as normal: give calls, or log2(copies / 2)")
    tumours = found[0].metagene.index if len(found) else copy_number.columns
    if (shared := tumours.isin(copy_number.columns).sum()) < MIN_TUMOURS:
        sides = f"expression has {a_few(tumours)}, and copy number {a_few(copy_number.columns)}"
        raise InputError(f"{shared} tumours have both expression and copy number, of {MIN_TUMOURS} needed: {sides}")
    rows = []
    for attractor in found:
        copies = locus_copy_number(attractor, copy_number).reindex(tumours).dropna()
        r = attractor.metagene.corr(copies) if copies.nunique() > 1 else np.nan
        gained, lost = (copies > CHANGED).mean(), (copies < -CHANGED).mean()
        kind = ("gain" if gained >= lost else "loss") if r >= FOLLOWS else "other"
        rows.append((attractor.name, len(copies), r, gained, lost, kind if len(copies) >= MIN_TUMOURS else "unknown"))
    ranks = pd.RangeIndex(1, len(rows) + 1, name="rank")
    return pd.DataFrame(rows, ranks, ["name", "tumours", "r", "gained", "lost", "kind"])
