import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from omicslib import InputError, cliques, stats


def cohort(effect=0.0, patients=120, seed=0):
    """Eight nearly collinear genes, M0 to M7, whose shared signal has `effect` on the hazard; and 40 of noise."""
    rng = np.random.default_rng(seed)
    signal, names = rng.normal(size=patients), [f"P{i:03}" for i in range(patients)]
    values = np.vstack([signal + 0.2 * rng.normal(size=(8, patients)), rng.normal(size=(40, patients))])
    time = np.ceil(rng.exponential(20 * np.exp(-effect * signal)))  # whole numbers, so with ties
    clinical = pd.DataFrame({"time": time, "event": rng.random(patients) < 0.6}, names)
    return pd.DataFrame(values, [f"M{i}" for i in range(8)] + [f"N{i}" for i in range(40)], names), clinical


@pytest.mark.parametrize("seed", range(3))
def test_the_first_of_the_repeated_splits_is_the_single_test_with_lifelines(seed):
    expression, clinical = cohort(0.5)
    once = cliques.split_test(expression.head(12), clinical, seed=seed)
    training = expression.head(12).T.join(clinical)[cliques.half_split(clinical, seed)]
    np.testing.assert_allclose(
        once.coefficients, CoxPHFitter(penalizer=0.1).fit(training, "time", "event").params_, atol=1e-4
    )
    first = cliques.repeated_splits(expression.head(12), clinical, 2, seed=seed).iloc[0]
    assert (first["p"], first["hazard_ratio"]) == pytest.approx((once.p, once.hazard_ratio), rel=1e-3)


def test_the_risk_score_adds_and_subtracts_genes_whatever_the_size_of_their_coefficients():
    expression = pd.DataFrame({"patient": {"A": 5, "B": 2}})
    assert cliques.risk_score(expression, pd.Series({"A": 0.1, "B": -3.0})).tolist() == [3]


def test_halves_have_the_same_share_of_deaths_whatever_the_order_of_the_rows():
    clinical = cohort(patients=101)[1]
    training = cliques.half_split(clinical, 4)
    counts = pd.crosstab(clinical["event"], training)
    assert abs(counts[True] - counts[False]).max() <= 1 and training.sum() == 51
    assert training.equals(cliques.half_split(clinical[::-1], 4).sort_index())
    assert not training.equals(cliques.half_split(clinical, 5))


def test_no_test_patient_reaches_the_training_step():
    expression, clinical = cohort(0.5)
    test, before = ~cliques.half_split(clinical), cliques.split_test(expression.head(8), clinical)
    clinical.loc[test, "time"] = clinical["time"][test].to_numpy()[::-1]
    after = cliques.split_test(expression.head(8), clinical)
    assert after.risk.equals(before.risk) and after.p != before.p
    expression.loc[:, test] *= -3
    assert cliques.split_test(expression.head(8), clinical).coefficients.equals(before.coefficients)


@pytest.mark.slow
def test_with_survival_shuffled_about_one_split_in_twenty_is_significant():
    expression, clinical = cohort(1.0)
    assert (cliques.repeated_splits(expression.head(8), clinical, 50)["z"] > 1.96).mean() > 0.5
    shuffled = cliques.repeated_splits(expression.head(8), clinical, 1000, shuffle=True)
    assert 0.03 < (shuffled["p"] < 0.05).mean() < 0.075


def test_planted_genes_beat_both_controls_and_noise_genes_do_not():
    expression, clinical = cohort(1.0)
    planted = cliques.survival_controls(expression, ["M0", "M1"], clinical, draws=19, splits=5)
    assert planted.p["shuffled survival"] == 1 / 20 and planted.p["random genes"] <= 0.15
    assert planted.observed == pytest.approx(cliques.repeated_splits(expression.head(2), clinical, 5)["z"].mean())
    assert cliques.survival_controls(expression, ["N0", "N1"], clinical, draws=19, splits=5).p.min() > 0.1


def test_a_module_adds_nothing_to_a_score_that_measures_the_same_signal():
    expression, clinical = cohort(1.0, patients=200)
    same, other = cliques.mean_score(expression, expression.index[:8]), cliques.mean_score(expression, ["N0", "N1"])
    assert (same.mean(), same.std()) == pytest.approx((0, 1))
    z = [cliques.repeated_splits(expression.head(4), clinical, 20, adjust=s)["z"].mean() for s in (same, other)]
    assert abs(z[0]) < 1.5 and z[1] > 3


def test_equal_genes_and_more_genes_than_patients_give_finite_results():
    expression, clinical = cohort(patients=24)
    doubled = pd.concat([expression, expression.add_suffix("x", axis=0)])
    assert np.isfinite(cliques.repeated_splits(doubled, clinical, 30, penalty=1e-4)).all(axis=None)
    assert 0 < cliques.split_test(doubled, clinical).p <= 1


def test_what_cannot_be_tested_is_refused():
    expression, clinical = cohort()
    for message, call in {
        "at least 10 deaths": lambda: cliques.split_test(expression, clinical.head(9)),
        "no gene": lambda: cliques.repeated_splits(expression.head(0), clinical),
        "penalty is 0": lambda: cliques.repeated_splits(expression, clinical, penalty=0),
        "splits must be a whole number": lambda: cliques.repeated_splits(expression, clinical, 0),
        "not measured": lambda: cliques.survival_controls(expression, ["TP53"], clinical),
        "no value for P000": lambda: cliques.repeated_splits(expression, clinical, adjust=clinical["time"][1:]),
    }.items():
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.parametrize("ratio", [1.0, 1.65, 2.2])
def test_the_power_of_one_split_is_that_of_simulated_test_halves(ratio):
    rng, high, significant = np.random.default_rng(0), np.arange(384) < 192, []
    for _ in range(1000):
        time = rng.exponential(np.where(high, 1 / ratio, 1))
        event = time <= np.sort(time)[49]  # follow-up ends at the 50th death
        significant.append(abs(stats.logrank_many(high[None], time, event)[0]) > 1.96)
    assert cliques.split_power(100, ratio) == pytest.approx(np.mean(significant), abs=0.04)
