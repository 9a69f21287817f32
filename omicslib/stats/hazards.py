"""Cox models: the solver, what to adjust for, and score tests. `clinical` has `time` and `event` by patient."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy import special

from omicslib.errors import InputError, InputWarning, a_few, counted, nearest, require_unique

__all__ = ["MIN_DEATHS", "cox", "proportional_hazards", "score_tests", "with_outcome"]
__all__ += ["Adjustment", "adjustment", "unused_predictors"]

Table = TypeVar("Table", pd.Series, pd.DataFrame)

MIN_DEATHS = 10  # the fewest events on which any notebook tests survival; with fewer, one patient can decide
# Known at diagnosis, in order of priority. Any other column could be a consequence of the outcome, or a copy of it.
COVARIATES = ("stage", "grade", "age", "nodes", "er", "size", "t", "sex")
EVENTS_PER_TERM = 5
MAX_CLASSES, MAX_STEPS = 20, 6  # of a covariate that is text, and of one that is a number and may not be a trend
Z_95 = 1.959964


def with_outcome(values: Table, clinical: pd.DataFrame) -> tuple[Table, pd.DataFrame]:
    """The rows of `values`, and their `time` and `event`, for the patients who have all three, in one order."""
    if absent := [column for column in ("time", "event") if column not in clinical]:
        raise InputError(f"the clinical table has no `{absent[0]}` column; io.read_clinical makes one")
    for index in (values.index, clinical.index):
        require_unique(index, "these patients are listed")
    outcome = clinical[["time", "event"]].dropna()
    if not outcome["event"].isin([0, 1]).all():
        raise InputError(f"`event` holds {a_few(outcome['event'].unique())}; it must be True for a death, else False")
    if not pd.api.types.is_numeric_dtype(outcome["time"]) or (outcome["time"] < 0).any():
        raise InputError("`time` must be a number of days that is not negative")
    shared = values.dropna().index.intersection(outcome.index, sort=False)
    if shared.empty:
        valued, followed = a_few(values.dropna().index), a_few(outcome.index)
        raise InputError(f"no patient has both a value ({valued}) and survival ({followed})")
    outcome = outcome.loc[shared].astype({"time": float, "event": bool})
    if not outcome["event"].any():
        raise InputError(f"none of the {len(shared)} patients has an event, so survival cannot be compared")
    return values.loc[shared], outcome


class _RiskSets:
    """Weighted sums over the patients at risk at each event, by cumulative sums. Ties are Efron's."""

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self.died, self.order = event, np.lexsort((event, -time))  # longest first; at one time, the events last
        moments = -time[self.order][event[self.order]]
        first, last = np.searchsorted(moments, moments), np.searchsorted(moments, moments, side="right")
        self.rank = 0.5 - (first + last) / (2 * len(moments))  # of each event's time, from -0.5 to 0.5
        self.everyone = np.searchsorted(-time[self.order], moments, side="right")  # the count at risk
        self.survivors = self.everyone - (last - first)
        self.gone = (np.arange(len(moments)) - first) / (last - first)  # the share of tied events that came before

    def weigh(self, log_hazard: np.ndarray) -> float:
        """Take these hazards as the weights, and return their log partial likelihood."""
        log_hazard = log_hazard - log_hazard.max()
        self.weight = np.exp(log_hazard)
        self.total = self._sums(self.weight[:, None])[:, 0]
        return log_hazard[self.died].sum() - np.log(self.total).sum() if self.total.min() > 1e-290 else -np.inf

    def _sums(self, x: np.ndarray) -> np.ndarray:
        running = np.zeros((len(x) + 1, x.shape[1]))
        np.cumsum(x[self.order], axis=0, out=running[1:])
        return running[self.everyone] * (1 - self.gone[:, None]) + running[self.survivors] * self.gone[:, None]

    def means(self, x: np.ndarray) -> np.ndarray:
        return self._sums(self.weight[:, None] * x) / self.total[:, None]

    def expected(self, g: np.ndarray | float = 1.0) -> np.ndarray:
        """Each patient's expected events, with each event counted `g` times."""
        size, hazard = len(self.order) + 1, np.empty(len(self.order))
        steps = np.bincount(self.everyone, g * (1 - self.gone) / self.total, size)
        steps += np.bincount(self.survivors, g * self.gone / self.total, size)
        hazard[self.order] = steps[:0:-1].cumsum()[::-1]
        return self.weight * hazard

    def information(self, x: np.ndarray, z: np.ndarray, g: np.ndarray | float = 1.0) -> np.ndarray:
        means = self.means(z)
        return x.T @ (self.expected(g)[:, None] * z) - ((means if x is z else self.means(x)).T * g) @ means


class CoxFit(NamedTuple):
    """Where a term separates the events its coefficient is merely large, and its standard error is infinite."""

    coefficients: np.ndarray
    errors: np.ndarray
    log_likelihood: float


def fit_cox(values: np.ndarray, time: np.ndarray, event: np.ndarray, penalty: float = 0.0) -> CoxFit:
    """The one solver: Newton's method on patients x terms. A term that separates the events acts as a stratum."""
    varies = np.ptp(values, axis=0) > 0
    spread = np.where(varies, values.std(axis=0, ddof=1), 1)
    x, sets = (values - values.mean(axis=0)) / spread * varies, _RiskSets(time, event)
    ridge, beta = len(x) * penalty, np.zeros(x.shape[1])  # as in lifelines, on standardised terms
    best = sets.weigh(x @ beta)
    for _ in range(100):
        curvature = sets.information(x, x) + np.diag(np.where(varies, max(ridge, 1e-13 * len(x)), 1))
        slope = (event - sets.expected()) @ x - ridge * beta
        step = np.linalg.solve(curvature, slope)
        if abs(slope @ step) < 1e-8:
            moving = abs(step) * np.ptp(x, axis=0) > 0.1  # the likelihood has settled, but these have not
            errors = np.where(moving, np.inf, np.sqrt(abs(np.diag(np.linalg.inv(curvature)))))
            return CoxFit((beta + step) / spread, errors / spread, best)
        # A full step overshoots for a rare class at high risk, so it is first bounded, and then halved until it gains.
        step *= min(1, (5 + np.ptp(x @ beta)) / np.ptp(x @ step))
        while (trial := sets.weigh(x @ (beta + step)) - ridge / 2 * ((beta + step) ** 2).sum()) < best - 1e-9:
            step /= 2
        beta, best = beta + step, trial
    raise InputError(f"the Cox model does not converge on {event.sum()} events: use fewer covariates, or a penalty")


def _fit(terms: pd.DataFrame, outcome: pd.DataFrame, penalty: float = 0.0) -> CoxFit:
    return fit_cox(terms.to_numpy(float), outcome["time"].to_numpy(float), outcome["event"].to_numpy(bool), penalty)


def cox(covariates: pd.DataFrame, clinical: pd.DataFrame, penalty: float = 0.0) -> pd.DataFrame:
    """One Cox model (Cox 1972). Patients who lack a value, and covariates that do not vary, are left out.

    Parameters
    ----------
    covariates
        Patients x covariates, all numeric.
    clinical
        By patient, with `time` in days and a bool `event`.
    penalty
        The ridge penalty, on lifelines' scale; 0 for none.

    Returns
    -------
    By covariate: `coefficient`, `hazard_ratio`, its 95% interval from `low` to `high`, and `p`. A covariate that
    separates the events, such as a class with none, gives a warning. Its ratio is 0 or infinite, with no `p`, and the
    other rows hold. A model that does not converge is an `InputError`.
    """
    covariates, outcome = with_outcome(covariates, clinical)
    terms = covariates.loc[:, covariates.nunique() > 1].apply(pd.to_numeric, errors="coerce").astype(float)
    if terms.empty:
        raise InputError(f"no covariate varies among the {len(outcome)} patients: {a_few(covariates.columns)}")
    if len(bad := terms.columns[~np.isfinite(terms).all()]) or not penalty >= 0:
        raise InputError(f"a Cox model needs finite numbers ({a_few(bad)} is not) and a penalty of 0 or more")
    if not penalty and len(repeats := terms.columns.difference(_independent(terms).columns)):
        raise InputError(f"the other covariates determine {a_few(repeats)}: use fewer covariates, or a penalty")
    beta, error, _ = _fit(terms, outcome, penalty)
    if (endless := np.isinf(error)).any():
        names = a_few(terms.columns[endless])
        warnings.warn(f"The Cox model does not converge for {names}, which separates the events", InputWarning, 2)
    with np.errstate(over="ignore"):
        interval = {"low": np.exp(beta - Z_95 * error), "high": np.exp(beta + Z_95 * error)}
        p = np.where(endless, np.nan, 2 * special.ndtr(-abs(beta / error)))
        beta = np.where(endless, np.copysign(np.inf, beta), beta)
        columns = {"coefficient": beta, "hazard_ratio": np.exp(beta), **interval, "p": p}
    return pd.DataFrame(columns, terms.columns.rename("covariate"))


def _independent(terms: pd.DataFrame) -> pd.DataFrame:
    """The terms without those that are constant, or that earlier ones determine."""
    basis, kept = np.full((len(terms), 1), len(terms) ** -0.5), []
    for place, column in enumerate(terms.to_numpy(float).T):
        rest = column - basis @ (column @ basis)
        if np.linalg.norm(rest) > 1e-8 * np.linalg.norm(column):
            basis = np.c_[basis, rest / np.linalg.norm(rest)]
            kept.append(place)
    return terms.iloc[:, kept]


@dataclass(frozen=True, eq=False)
class Adjustment:
    """A Cox model's `terms` by patient, the covariates `used`, why others are `left_out`, and `notes` on coding."""

    terms: pd.DataFrame
    used: list[str]
    left_out: dict[str, str]
    notes: list[str] = field(default_factory=list)


def adjustment(clinical: pd.DataFrame, adjust: Sequence[str] | str | None = None) -> Adjustment:
    """Choose the columns of `clinical` to hold fixed, and code them as numbers.

    `adjust` names them. By default they are those of `COVARIATES` that are there, each in turn as long as over half of
    the patients have all that are taken, and there are five events for each term of the model.
    """
    candidates = clinical.columns.drop(["time", "event"], errors="ignore")
    if adjust is None:
        names = [name for name in COVARIATES if name in candidates and clinical[name].notna().any()]
    else:
        names = list(dict.fromkeys([adjust] if isinstance(adjust, str) else adjust))
    if absent := [name for name in names if name not in candidates]:
        raise InputError(f"`adjust` names {absent[0]}, which is not a covariate here; {nearest(absent[0], candidates)}")
    terms, outcome = with_outcome(clinical[[]], clinical)
    used, left_out, notes = [], {}, []
    for name in names:
        values = clinical[name].loc[terms.index].replace([np.inf, -np.inf], np.nan).dropna()
        if adjust is None and 2 * len(values) <= len(outcome):
            left_out[name] = f"only {len(values):,} of {len(outcome):,} patients would remain"
            continue
        try:
            terms, note = _widened(terms, values, outcome, EVENTS_PER_TERM if adjust is None else 1)
        except InputError as reason:
            left_out[name] = str(reason)
        else:
            used.append(name)
            notes += note
    return Adjustment(terms, used, left_out, notes)


def _widened(
    terms: pd.DataFrame, values: pd.Series, outcome: pd.DataFrame, events_per_term: int
) -> tuple[pd.DataFrame, list[str]]:
    """The terms with one more covariate, and notes on its coding. The error says why it cannot be added."""
    outcome, name = outcome.loc[values.index], values.name
    numeric, died, notes = pd.api.types.is_numeric_dtype(values), outcome["event"], []
    if values.nunique() < 2:
        raise InputError("it does not vary among the patients with an event")
    if values.nunique() > MAX_CLASSES and not numeric:
        raise InputError(f"it is text with {values.nunique():,} different values")
    if died.sum() < MIN_DEATHS:
        raise InputError(f"{died.sum()} events are too few")
    terms, values = _independent(terms.loc[values.index]), values.astype(float if numeric else str)
    labels = values.map("{:g}".format) if numeric else values
    seen = labels[died].value_counts().index
    coded = pd.DataFrame({f"{name}: {each}": labels == each for each in seen[1:MAX_CLASSES]}, values.index, dtype=float)
    # Classes with no event share one term, whose hazard ratio is 0: in effect they are a stratum of their own.
    coded[f"{name}: no event"] = (eventless := ~labels.isin(seen)).astype(float)
    classes = not numeric or len(seen) == 1
    if not classes:  # numbers enter as a trend, unless a score test says that their classes depart from it
        trend = (np.log1p(values.clip(lower=0)) if name == "nodes" else values).to_frame()
        if values.nunique() <= MAX_STEPS and died.sum() >= events_per_term * (terms.shape[1] + len(seen)):
            classes = abs(score_tests(coded, outcome, pd.concat([terms, trend], axis=1))).max() > Z_95
        notes += [f"`{name}` enters as classes, since its hazards depart from a trend"] * bool(classes)
    wider = _independent(pd.concat([terms, coded if classes else trend], axis=1))
    if classes and eventless.any():
        who = f"{counted(eventless.sum(), 'patient')} whose `{name}` is {a_few(sorted(labels[eventless].unique()))}"
        notes.append(f"There is no event among the {who}, so the adjusted models compare them with nobody")
    if wider.shape[1] == terms.shape[1]:
        raise InputError("the other covariates determine it")
    if died.sum() < events_per_term * (wider[died].any().sum() + 1):
        raise InputError(f"{died.sum()} events are too few")
    return wider, notes


def unused_predictors(clinical: pd.DataFrame, held: Adjustment) -> pd.Series:
    """The columns that predict the outcome beyond the covariates `held`, with their Bonferroni-corrected p."""
    p, outcome = {}, with_outcome(held.terms, clinical)[1]
    for name in clinical.columns.drop(["time", "event", *held.used]):
        values = clinical[name].loc[outcome.index].replace([np.inf, -np.inf], np.nan).dropna()
        try:
            wider, part = _widened(held.terms, values, outcome, 2)[0], outcome.loc[values.index]
            base = _independent(held.terms.loc[values.index])
            gain = _fit(wider, part).log_likelihood - _fit(base, part).log_likelihood
        except InputError:  # it has too few values or too many classes, or orders the events perfectly
            continue
        added = wider.iloc[:, base.shape[1] :].rank()  # to pass over a copy of the time or of the event
        if not any((added.corrwith(column.rank()).abs() > 0.8).any() for _, column in part.items() if column.std()):
            p[name] = special.chdtrc(added.shape[1], 2 * max(gain, 0))
    corrected = pd.Series(p, dtype=float, name="p") * len(p)
    return corrected[corrected <= 0.05].sort_values()


def _fitted(terms: pd.DataFrame, outcome: pd.DataFrame, coefficients: pd.Series | None) -> tuple[np.ndarray, _RiskSets]:
    """The standardised terms that vary, and the risk sets of their model."""
    terms = terms.loc[:, terms.nunique() > 1].astype(float)
    known = coefficients is not None and np.isfinite(coefficients).all()
    beta = coefficients[terms.columns].to_numpy() if known else _fit(terms, outcome).coefficients  # type: ignore[index]
    sets = _RiskSets(outcome["time"].to_numpy(), outcome["event"].to_numpy())
    sets.weigh(terms.to_numpy() @ beta)
    return ((terms - terms.mean()) / terms.std()).to_numpy(), sets


def score_tests(
    variables: pd.DataFrame,
    clinical: pd.DataFrame,
    covariates: pd.DataFrame | None = None,
    coefficients: pd.Series | None = None,
) -> pd.Series:
    """The Cox score test of each column of `variables`, given `covariates`: a z that is positive for early events."""
    terms = variables[[]] if covariates is None else covariates.dropna()
    variables, outcome = with_outcome(variables[variables.index.isin(terms.index)], clinical)
    z, sets = _fitted(terms.loc[variables.index], outcome, coefficients)
    x = variables.to_numpy(float) - variables.to_numpy(float).mean(axis=0)
    shared = sets.information(x, z)
    slopes = shared @ np.linalg.pinv(sets.information(z, z))
    residuals = sets.died - sets.expected()
    score = residuals @ x - slopes @ (residuals @ z)
    variance = sets.expected() @ x**2 - (sets.means(x) ** 2).sum(axis=0) - (slopes * shared).sum(axis=1)
    testable = (np.ptp(x, axis=0) > 0) & (variance > 1e-7 * sets.died.sum() * x.var(axis=0))
    return pd.Series(score / np.sqrt(np.where(testable, variance, np.inf)), variables.columns, name="z") + 0.0


def proportional_hazards(
    covariates: pd.DataFrame, clinical: pd.DataFrame, coefficients: pd.Series | None = None
) -> pd.Series:
    """By covariate, the p that its hazard ratio stays the same over ranked time (Grambsch and Therneau 1994)."""
    covariates, outcome = with_outcome(covariates, clinical)
    z, sets = _fitted(covariates, outcome, coefficients)
    residuals = z[sets.order][sets.died[sets.order]] - sets.means(z)  # Schoenfeld's, one for each event
    shared = sets.information(z, z, sets.rank)
    slopes = shared @ np.linalg.pinv(sets.information(z, z))
    score = sets.rank @ residuals - slopes @ residuals.sum(axis=0)
    variance = np.diag(sets.information(z, z, sets.rank**2)) - (slopes * shared).sum(axis=1)
    p = 2 * special.ndtr(-abs(score) / np.sqrt(np.where(variance > 1e-6, variance, np.nan)))
    return pd.Series(p, covariates.columns[covariates.nunique() > 1], name="p")
