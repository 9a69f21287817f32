"""Metagenes against stage, grade and survival: beside the covariates and random genes, and in a second cohort."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse, special

from omicslib.attractors.iteration import check_exponent
from omicslib.errors import InputError, InputWarning, a_few, require_count
from omicslib.preprocess import as_expression
from omicslib.stats import MIN_DEATHS, Adjustment, adjustment, fdr, logrank, proportional_hazards, score_tests
from omicslib.stats.hazards import Z_95, fit_cox, with_outcome
from omicslib.stats.signatures import Signatures, complete, measured_weights, signature_levels

__all__ = ["adjusted_hazards", "main_model", "prognostic_value", "top_weights", "validated"]
__all__ += ["fold_changes", "followed_for", "split_at_mean"]

BEYOND = "beyond proliferation"
SAME, ALIKE = 0.9, 0.7  # two levels that correlate beyond the first are one signal; beyond the second, they may be
MAX_SIGNATURES = 200
Adjust = Sequence[str] | str | Adjustment | None
Models = dict[str, tuple[list[str], pd.DataFrame]]  # by model, the names of its covariates and their terms


def followed_for(clinical: pd.DataFrame, years: float) -> pd.DataFrame:
    """The clinical table with follow-up ended after `years`: a later event counts as none by that time."""
    if not years > 0:
        raise InputError(f"years is {years}; follow-up must be longer than zero")
    return _until(clinical, years * 365.25)


def _until(clinical: pd.DataFrame, days: float) -> pd.DataFrame:
    return clinical.assign(time=clinical["time"].clip(upper=days), event=clinical["event"] & (clinical["time"] <= days))


def split_at_mean(level: pd.Series, clinical: pd.DataFrame) -> pd.Series | None:
    """Whether each patient of `clinical` is above their mean level; None if the events are too few to compare."""
    patients = clinical[clinical.index.isin(level.index)]
    level = level.reindex(patients.index)
    high = level > level.mean()
    if patients["event"].sum() < MIN_DEATHS or high.nunique() < 2:
        return None
    return high if 0 < logrank(high, patients).hazard_ratio < np.inf else None


def fold_changes(expression: pd.DataFrame, grades: pd.Series, reached: float) -> pd.Series:
    """Each gene's mean log expression in the tumours that have `reached` a stage or grade, less that in the rest."""
    expression = as_expression(expression)
    known = grades[grades.index.isin(expression.columns)].dropna()
    above, below = known.index[known >= reached], known.index[known < reached]
    if not len(above) or not len(below):
        raise InputError(f"{len(above)} tumours have reached {reached} and {len(below)} have not; both are needed")
    change = (expression[above].mean(axis=1) - expression[below].mean(axis=1)).dropna()
    return change.sort_index().sort_values(ascending=False, kind="stable").rename("log2_fold_change")


def top_weights(mi: pd.DataFrame, top: int = 50, exponent: float = 5) -> dict[str, pd.Series]:
    """Signatures from genes x programmes of MI: each one's `top` genes, weighing as their MI to the `exponent`."""
    require_count("top", top)
    return {str(name): each[each > 0].nlargest(top) ** check_exponent(exponent) for name, each in mi.items()}


def adjusted_hazards(
    levels: pd.DataFrame, clinical: pd.DataFrame, adjust: Adjust = None, proliferation: pd.Series | None = None
) -> pd.DataFrame:
    """Cox hazard ratios for one standard deviation of each metagene in `levels`, which is patients x metagenes.

    The `model` is "alone"; "adjusted", if there is a covariate; or "beyond proliferation", unless the metagene
    correlates above 0.9 with that. All use the same patients. A model that does not converge has no ratio. Where `ph_p`
    rejects proportional hazards at 0.05, `early` and `late` are the ratios for each half of the events.
    """
    return _hazards(*_nested_models(levels, clinical, adjust, proliferation))


def _nested_models(
    levels: pd.DataFrame, clinical: pd.DataFrame, adjust: Adjust, proliferation: pd.Series | None
) -> tuple[pd.DataFrame, pd.DataFrame, Models]:
    """The levels and outcomes of the patients who enter every model, and each model's covariates and their terms."""
    if proliferation is not None:
        levels = levels[levels.index.isin(proliferation.dropna().index)]
    levels, outcome = with_outcome(levels, clinical)
    if (events := outcome["event"].sum()) < MIN_DEATHS:
        raise InputError(f"the {len(outcome)} patients have {events} events, and a Cox model needs {MIN_DEATHS}")
    chosen = adjust if isinstance(adjust, Adjustment) else adjustment(clinical.loc[levels.index], adjust)
    for name, reason in chosen.left_out.items() if adjust is not None and adjust is not chosen else ():
        warnings.warn(f"The models are not adjusted for {name}, because {reason}", InputWarning, stacklevel=3)
    patients = chosen.terms.index.intersection(levels.index, sort=False)
    terms = chosen.terms.loc[patients]
    models: Models = {"alone": ([], terms[[]])}
    if chosen.used:
        models["adjusted"] = (chosen.used, terms)
    if proliferation is not None:
        models[BEYOND] = ([*chosen.used, "proliferation"], terms.assign(_rate=proliferation.loc[patients]))
    return levels.loc[patients], outcome.loc[patients], models


def _hazards(levels: pd.DataFrame, outcome: pd.DataFrame, models: Models) -> pd.DataFrame:
    rows, middle = {}, outcome["time"][outcome["event"]].median()
    periods = {"early": _until(outcome, middle), "late": outcome[outcome["time"] > middle]}
    for name, level in levels.items():
        if not level.std() > 0:
            raise InputError(f"the metagene {name} does not vary among the {len(outcome)} patients")
        for model, (names, held) in models.items():
            if model == BEYOND and abs(level.corr(held.iloc[:, -1])) > SAME:
                continue
            terms = held.assign(_level=level / level.std())
            row: dict = {"patients": len(outcome), "deaths": int(outcome["event"].sum()), "for": ", ".join(names)}
            if whole := _ratio(terms, outcome):
                row |= whole | {"ph_p": proportional_hazards(terms, outcome)["_level"]}
                for label, period in periods.items():
                    if row["ph_p"] < 0.05 and period["event"].sum() >= MIN_DEATHS:
                        row[label] = _ratio(terms.loc[period.index], period).get("hazard_ratio", np.nan)
            rows[name, model] = row
    columns = ["hazard_ratio", "low", "high", "p", "patients", "deaths", "for", "ph_p", "early", "late"]
    return pd.DataFrame(list(rows.values()), pd.MultiIndex.from_tuples(rows, names=["metagene", "model"]), columns)


def _ratio(terms: pd.DataFrame, outcome: pd.DataFrame) -> dict[str, float]:
    """The test of the last term. It is empty if that has no estimate, which must not cost the user the other models."""
    try:
        fit = fit_cox(terms.to_numpy(float), outcome["time"].to_numpy(), outcome["event"].to_numpy())
    except InputError:
        return {}
    beta, error = fit.coefficients[-1], fit.errors[-1]
    if error > 100 or terms.iloc[:, -1].nunique() < 2:  # it separates the events, or the covariates determine it
        return {}
    ratio, low, high = np.exp([beta, beta - Z_95 * error, beta + Z_95 * error])
    return {"hazard_ratio": ratio, "low": low, "high": high, "p": 2 * special.ndtr(-abs(beta / error))}


def prognostic_value(
    expression: pd.DataFrame,
    signatures: Signatures,
    clinical: pd.DataFrame,
    adjust: Adjust = None,
    proliferation: Iterable[str] = (),
    random_sets: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Test signatures against an outcome: alone, beyond the clinical covariates and proliferation, and beside chance.

    Parameters
    ----------
    expression
        Genes x patients, on a log scale.
    signatures
        By name, a list of genes or a Series of their weights; at most 200. Those that cannot be scored are left out.
    clinical, adjust
        As in `adjusted_hazards`.
    proliferation
        Genes whose mean measures proliferation. With fewer than three of them measured, that model is left out.
    random_sets
        The number of random signatures to draw for each real one, with its weights on other genes. It may be 0.
    seed
        Of those draws.

    Returns
    -------
    The table of `adjusted_hazards`, with the signatures in the order of their p-values in `main_model`. `q` and `ph_q`
    are the false discovery rates of `p` and `ph_p` among the rows of one model. `random_hits` is the share of random
    signatures with p below 0.05, and `r_proliferation` is the level's correlation with proliferation. `same_as` names a
    better signature that this one repeats: their levels correlate beyond ±0.9, or beyond ±0.7 and it adds nothing.

    Notes
    -----
    `p` asks whether a signature predicts the outcome; `random_p` asks whether it also does so better than any genes
    would. It is the larger of the score test's p and the share of random signatures that do as well. That share alone
    is too often small where nothing predicts the outcome, since random signatures resemble each other.

    References
    ----------
    Venet et al. 2011.
    """
    require_count("random_sets", random_sets, 0, 100_000)
    expression = complete(as_expression(expression))
    weights = measured_weights(expression.index, signatures)
    if not 0 < len(weights) <= MAX_SIGNATURES:
        scored = f"{len(weights):,} of the {len(signatures):,} signatures have their genes among those measured"
        raise InputError(f"{scored} ({a_few(expression.index)}); there must be 1 to {MAX_SIGNATURES}")
    rate = signature_levels(expression, {"rate": proliferation}).get("rate")
    levels, outcome, models = _nested_models(signature_levels(expression, weights), clinical, adjust, rate)
    table = _hazards(levels, outcome, models)
    for column, p in {"q": "p", "ph_q": "ph_p"}.items():
        table[column] = table[p].groupby("model").transform(fdr)
    table[["random_p", "random_hits", "r_proliferation"]] = np.nan
    names, order = table.index.get_level_values("metagene"), main_model(table).sort_values("p", kind="stable").index
    if rate is not None:
        table["r_proliferation"] = names.map(levels.corrwith(rate))
    table["same_as"] = names.map(_repeats(levels[order], outcome, models.get("adjusted", models["alone"])[1]))
    if random_sets:
        values, rng = np.ascontiguousarray(expression[levels.index]), np.random.default_rng(seed)
        longest = max(map(len, weights.values()))
        draws = np.array([rng.choice(len(values), longest, replace=False) for _ in range(random_sets)])
        for name, w in weights.items():
            rows = (np.tile(w, random_sets), draws[:, : len(w)].ravel(), np.arange(random_sets + 1) * len(w))
            random = sparse.csr_array(rows, (random_sets, len(values))) @ values
            both = pd.DataFrame(np.c_[levels[name], random.T], levels.index)
            for model in table.loc[name].index:
                z = abs(score_tests(both, outcome, models[model][1]).to_numpy())
                random_p = max(np.mean(z >= z[0] - 1e-9), 2 * special.ndtr(-z[0]))
                table.loc[(name, model), ["random_p", "random_hits"]] = random_p, np.mean(z[1:] > Z_95)
    return table.loc[order]


def _repeats(levels: pd.DataFrame, outcome: pd.DataFrame, terms: pd.DataFrame) -> dict[str, str]:
    """For each level, best first, the earlier one that it repeats, or ""."""
    r, same = levels.corr().abs(), dict.fromkeys(levels, "")
    for place, name in enumerate(levels):
        earlier = r.iloc[:place, place]
        for other, alike in earlier[earlier > ALIKE].sort_values(ascending=False).items():
            if alike > SAME or abs(score_tests(levels[[name]], outcome, terms.assign(_=levels[other])).iloc[0]) < Z_95:
                same[name] = same[other] or other
                break
    return same


def main_model(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `prognostic_value` to report, by metagene: the adjusted ones, or with no covariate those alone."""
    models = table.index.unique("model")
    return table.xs("adjusted" if "adjusted" in models else "alone", level="model")


def validated(first: pd.DataFrame, second: pd.DataFrame, level: float = 0.05) -> pd.DataFrame:
    """Which signatures of one cohort's `prognostic_value` hold in a `second` cohort's, at the false discovery `level`.

    `second_p` is one-sided, in the first cohort's direction, and `second_q` corrects it over those taken forward. The
    `result` is "confirmed"; "confirmed, unadjusted" if either cohort had no covariate; "not confirmed"; "not tested" if
    the second lacks the genes; "not taken forward"; or "same signal as" a better signature, which is tested for both.
    """
    found = main_model(first)
    again = main_model(second).reindex(found.index)
    alike = (found["hazard_ratio"] > 1) == (again["hazard_ratio"] > 1)
    p = (again["p"] / 2).where(alike, 1 - again["p"] / 2)
    forward = found["q"] <= level
    names = found.index.to_series()[forward & p.notna()]
    leader = names.groupby(found["same_as"].where(found["same_as"] != "", names)).transform("first")
    repeat = found.index.isin(names[names != leader])
    second_q = fdr(p.where(forward & ~repeat))
    confirmed = "confirmed" if (found["for"] != "").all() and (again["for"] != "").all() else "confirmed, unadjusted"
    results = ["not taken forward", "not tested", "same signal as " + leader.astype(str).reindex(p.index), confirmed]
    return found[["hazard_ratio", "q"]].assign(
        second_ratio=again["hazard_ratio"],
        low=again["low"],
        high=again["high"],
        second_p=p,
        second_q=second_q,
        result=np.select([~forward, p.isna(), repeat, second_q <= level], results, "not confirmed"),
    )
