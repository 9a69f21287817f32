"""Log-rank tests, best cutoffs and concordance. `clinical` is a frame by patient with `time` and `event`."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from omicslib.errors import InputError, a_few
from omicslib.preprocess.matrix import as_expression
from omicslib.stats.hazards import MIN_DEATHS, fit_cox, with_outcome

__all__ = ["LogRank", "concordance", "logrank", "logrank_many"]
__all__ += ["BestCutoff", "best_cutoff", "best_cutoffs", "corrected_for_cutoff"]

MAX_PATIENTS = 50_000
_SHUFFLES, _ENOUGH = 20_000, 100  # shuffling stops early once this many reach the real statistic
_BLOCK = 250_000  # entries at a time


@dataclass(frozen=True)
class LogRank:
    """A two-sided log-rank test on `n` patients, of whom `events` died."""

    p: float
    n: int
    events: int
    _patients: pd.DataFrame = field(repr=False, compare=False)

    @cached_property
    def hazard_ratio(self) -> float:
        """The hazard of the True group over that of the False, from a Cox model; infinite or 0 if they separate."""
        group, time, event = (self._patients[column].to_numpy() for column in ("group", "time", "event"))
        (beta,), (error,), _ = fit_cox(group[:, None].astype(float), time, event)
        return float(np.exp(beta)) if error < 100 else np.inf if beta > 1 else 0.0


def logrank(groups: pd.Series, clinical: pd.DataFrame) -> LogRank:
    """Compare the survival of the patients marked True in `groups` with that of those marked False.

    Parameters
    ----------
    groups
        True or False by patient.
    clinical
        By patient, with `time` in days and a bool `event`.

    Returns
    -------
    The test's `p`, `n` and `events`, and the `hazard_ratio` of True over False.

    Examples
    --------
    >>> clinical = pd.DataFrame({"time": [1, 2, 3, 4, 5, 6], "event": True})
    >>> test = logrank(pd.Series([True, True, False, True, False, False]), clinical)
    >>> round(test.p, 3), test.hazard_ratio > 1
    (0.11, True)
    """
    groups, outcome = with_outcome(groups, clinical)
    if not groups.isin([0, 1]).all():
        raise InputError(f"the groups are {a_few(groups.unique())}; they must be True and False")
    if groups.nunique() < 2:
        raise InputError(f"all {len(groups)} patients are in one group, so there is nothing to compare")
    z = logrank_many(groups.to_numpy(dtype=bool)[None], outcome["time"], outcome["event"])[0]
    patients = outcome.assign(group=groups.astype(bool))
    return LogRank(float(2 * special.ndtr(-abs(z))), len(outcome), int(outcome["event"].sum()), patients)


def logrank_many(groups: np.ndarray, time: np.ndarray | pd.Series, event: np.ndarray | pd.Series) -> np.ndarray:
    """The log-rank z of each row of a bool array, tests x patients: positive where the True group dies sooner."""
    order = np.argsort(-np.asarray(time, dtype=float), kind="stable")
    times, died = np.asarray(time, dtype=float)[order], np.asarray(event, dtype=bool)[order]
    member = np.asarray(groups, dtype=bool)[:, order]
    moments, deaths = np.unique(-times[died], return_counts=True)
    at_risk = np.searchsorted(-times, moments, side="right")
    share = np.cumsum(member, axis=1, dtype=np.int32)[:, at_risk - 1] / at_risk
    excess = member[:, died].sum(axis=1) - (share * deaths).sum(axis=1)
    variance = (share * (1 - share) * (deaths * (at_risk - deaths) / np.maximum(at_risk - 1, 1))).sum(axis=1)
    return np.divide(excess, np.sqrt(variance), out=np.zeros(len(member)), where=variance > 0)


def concordance(expression: pd.DataFrame, clinical: pd.DataFrame) -> pd.Series:
    """Harrell's concordance index of each row of genes x patients: above 0.5, high values go with early death.

    Parameters
    ----------
    expression
        Genes x patients.
    clinical
        By patient, with `time` in days and a bool `event`.

    Returns
    -------
    The index by gene.

    Examples
    --------
    >>> clinical = pd.DataFrame({"time": [1, 2, 3], "event": True})
    >>> concordance(pd.DataFrame([[9, 5, 1], [1, 5, 9]], index=["harmful", "protective"]), clinical).to_dict()
    {'harmful': 1.0, 'protective': 0.0}
    """
    patients, outcome = with_outcome(expression.T, clinical)
    order = np.lexsort((outcome["event"], -outcome["time"]))  # longest first; at one time, the events last
    time, died = outcome["time"].to_numpy()[order], outcome["event"].to_numpy()[order]
    # An event is compared with the patients ahead of it in that order, but not with the events that tie with it.
    starts = np.r_[True, (np.diff(time) != 0) | ~died[:-1]]
    later = np.maximum.accumulate(np.where(starts, np.arange(len(time)), 0))
    values, lead = patients.to_numpy(dtype=float).T, np.zeros(patients.shape[1])
    for start in range(0, len(values), 256):
        block = np.ascontiguousarray(values[start : start + 256, order])
        lead[start : start + 256] = _compiled_leads()(block, block.argsort(axis=1), died, later)
    return pd.Series(0.5 + lead / (2 * max(later[died].sum(), 1)), index=expression.index, name="concordance")


def _leads(values: np.ndarray, ascending: np.ndarray, died: np.ndarray, later: np.ndarray) -> np.ndarray:
    """For each row, the pairs in which the earlier event has the higher value, less those in which it has the lower."""
    lead, count = np.zeros(len(values)), len(died)
    for gene in range(len(values)):
        for sign in (1, -1):  # count the lower values, and then from the other end the higher ones
            walk, entered = ascending[gene, ::sign], 0
            tree = np.zeros(count + 1, np.int32)  # a Fenwick tree: sums over the first k patients in log(k) steps
            for patient in walk:
                while values[gene, walk[entered]] != values[gene, patient]:
                    node, entered = walk[entered] + 1, entered + 1
                    while node <= count:
                        tree[node] += 1
                        node += node & -node
                node = later[patient] if died[patient] else 0
                while node > 0:
                    lead[gene] += sign * tree[node]
                    node -= node & -node
    return lead


@cache
def _compiled_leads() -> Any:
    import numba  # here, because its import takes longer than that of all the rest

    return numba.njit(_leads, cache=True, nogil=True)


@dataclass(frozen=True)
class BestCutoff:
    """Patients above `cutoff` differ most from the rest. `p` allows for the search, and `p_uncorrected` does not."""

    cutoff: float
    p: float
    p_uncorrected: float


def best_cutoff(values: pd.Series, clinical: pd.DataFrame, seed: int = 0, trim: float = 0.2) -> BestCutoff:
    """The cutoff with the least log-rank p, and that p corrected for the search: a maximally selected rank statistic.

    Each group holds at least a share `trim` of the patients: 0.2, as in the Human Protein Atlas. The permutations' `p`
    is never below `p_uncorrected`, nor below 1 in 20,001. The limit is 50,000 patients.
    """
    values, outcome = with_outcome(values, clinical)
    if not pd.api.types.is_numeric_dtype(values) or not np.isfinite(values.to_numpy(dtype=float)).all():
        raise InputError("a cutoff needs values that are finite numbers")
    if len(values) > MAX_PATIENTS:
        raise InputError(f"{len(values):,} patients are past the limit of {MAX_PATIENTS:,}")
    # Sorted in full, so that the order of the patients has no effect on the shuffles.
    x, time, event = values.to_numpy(dtype=float), outcome["time"].to_numpy(), outcome["event"].to_numpy()
    order = np.lexsort([event, time, x])
    x, time, event = x[order], time[order], event[order]
    low = _group_sizes(x, trim)
    if not len(low):
        raise InputError(f"no cutoff of these {len(x)} values leaves {trim:.0%} of the patients on each side")
    if (events := int(outcome["event"].sum())) < MIN_DEATHS:
        raise InputError(f"a survival test needs at least {MIN_DEATHS} events, and these patients have {events}")
    blocks = np.array_split(low, -(-len(low) * len(x) // _BLOCK))
    z = np.abs(np.concatenate([logrank_many(np.arange(len(x)) >= block[:, None], time, event) for block in blocks]))
    uncorrected = float(2 * special.ndtr(-z.max()))
    p = _permutation_p(_logrank_scores(time, event), low, np.random.default_rng(seed))
    return BestCutoff(float(x[low[z.argmax()] - 1]), max(p, uncorrected), uncorrected)


def best_cutoffs(expression: pd.DataFrame, clinical: pd.DataFrame, seed: int = 0, trim: float = 0.2) -> pd.DataFrame:
    """`best_cutoff` for each row of genes x patients. A gene whose ties leave no cutoff is left out."""
    patients, outcome = with_outcome(as_expression(expression).T, clinical)
    usable = [gene for gene, values in patients.items() if len(_group_sizes(np.sort(values), trim))]
    rows = [vars(best_cutoff(patients[gene], outcome, seed, trim)) for gene in usable]
    return pd.DataFrame(rows, pd.Index(usable, name="gene"), ["cutoff", "p", "p_uncorrected"], dtype=float)


def corrected_for_cutoff(p: Any, trim: float = 0.2) -> Any:
    """Correct published best-cutoff p-values by Miller and Siegmund's (1982) formula, which errs on the safe side."""
    if not 0 < trim < 0.5:
        raise InputError(f"trim is {trim}; the formula needs it above 0 and below 0.5")
    if np.any((p < 0) | (p > 1)):
        raise InputError("p-values must lie between 0 and 1")
    z = -special.ndtri(np.clip(p, 1e-300, 0.3) / 2)  # past 0.3 the formula turns back
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return np.clip(density * ((z - 1 / z) * 2 * np.log((1 - trim) / trim) + 4 / z), p, 1)


def _group_sizes(ordered: np.ndarray, trim: float) -> np.ndarray:
    """The size of the low group at each cutoff that is allowed."""
    if not 0 <= trim < 0.5:
        raise InputError(f"trim is {trim}; it is each group's least share of the patients, from 0 to below 0.5")
    low = np.flatnonzero(np.diff(ordered)) + 1
    return low[np.minimum(low, len(ordered) - low) >= trim * len(ordered) - 1e-9]


def _logrank_scores(time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Each patient's deaths less those expected. Their sum over a group is the log-rank test's numerator."""
    _, moment, leaving = np.unique(time, return_inverse=True, return_counts=True)
    hazard = np.bincount(moment, event) / leaving[::-1].cumsum()[::-1]
    return event - hazard.cumsum()[moment]


def _permutation_p(scores: np.ndarray, low: np.ndarray, rng: np.random.Generator) -> float:
    spread = np.sqrt(low * (len(scores) - low))

    def largest(rows: np.ndarray) -> np.ndarray:
        return (np.abs(rows.cumsum(axis=1)[:, low - 1]) / spread).max(axis=1)

    real, reached, done = largest(scores[None])[0] * (1 - 1e-9), 0, 0
    while reached < _ENOUGH and done < _SHUFFLES:
        count = min(-(-_BLOCK // len(scores)), 250, _SHUFFLES - done)
        reached += int((largest(rng.permuted(np.tile(scores, (count, 1)), axis=1)) >= real).sum())
        done += count
    return (1 + reached) / (1 + done)
