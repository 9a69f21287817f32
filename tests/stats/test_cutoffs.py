"""The best cutoff, and the correction for its search."""

import numpy as np
import pandas as pd
import pytest
from lifelines.statistics import logrank_test

from omicslib import InputError, stats


def cohort(rng, size=100, effect=0.0):
    values = pd.Series(rng.normal(size=size))
    death, seen = rng.exponential(np.exp(-effect * (values > 0.3))), rng.exponential(1.5, size)
    return values, pd.DataFrame({"time": np.ceil(30 * np.minimum(death, seen)), "event": death <= seen})


def test_the_cutoff_and_its_p_are_the_best_that_lifelines_finds():
    values, clinical = cohort(np.random.default_rng(0), 60, effect=1)
    values = values.round(1)
    p = {}
    for cutoff in values.unique():
        high, low = clinical[values > cutoff], clinical[values <= cutoff]
        if min(len(high), len(low)) >= 12:
            p[cutoff] = logrank_test(high["time"], low["time"], high["event"], low["event"]).p_value
    best = stats.best_cutoff(values, clinical)
    assert (best.cutoff, best.p_uncorrected) == (min(p, key=p.get), pytest.approx(min(p.values())))


@pytest.mark.slow
def test_one_in_twenty_noise_genes_is_significant_but_only_after_the_correction():
    rng = np.random.default_rng(1)
    found = pd.DataFrame([vars(stats.best_cutoff(*cohort(rng, 80))) for _ in range(800)])
    assert 0.03 <= (found["p"] <= 0.05).mean() <= 0.07
    assert (found["p_uncorrected"] <= 0.05).mean() > 0.25
    assert 0.01 <= (stats.corrected_for_cutoff(found["p_uncorrected"]) <= 0.05).mean() <= 0.07


def test_a_real_effect_is_found_at_its_threshold():
    best = stats.best_cutoff(*cohort(np.random.default_rng(2), 300, effect=1))
    assert best.p < 0.001
    assert best.cutoff == pytest.approx(0.3, abs=0.25)


def test_the_order_of_the_patients_has_no_effect():
    values, clinical = cohort(np.random.default_rng(3))
    assert stats.best_cutoff(values.round(), clinical) == stats.best_cutoff(values.round()[::-1], clinical)


def test_a_gene_without_a_cutoff_is_left_out_of_a_table():
    values, clinical = cohort(np.random.default_rng(4))
    table = stats.best_cutoffs(
        pd.DataFrame({"varied": values, "rare": values == values.max()}, dtype=float).T, clinical
    )
    assert table.to_dict("index") == {"varied": vars(stats.best_cutoff(values, clinical))}


def test_the_formula_rises_with_p_and_keeps_gaps():
    corrected = stats.corrected_for_cutoff(pd.Series([0, 1e-4, 0.01, 0.2, 0.6, 1, np.nan]))
    assert corrected.dropna().is_monotonic_increasing
    assert corrected.isna().tolist() == [False] * 6 + [True]


@pytest.mark.parametrize(
    ("values", "trim", "cause"),
    [
        ([1, 1, 1, 1], 0.2, "no cutoff"),
        ([1, 2, 3, np.inf], 0.2, "finite"),
        ("abcd", 0.2, "finite"),
        ([1, 2, 3, 4], 0.5, "trim"),
    ],
)
def test_bad_input_names_its_cause(values, trim, cause):
    with pytest.raises(InputError, match=cause):
        stats.best_cutoff(pd.Series(list(values)), pd.DataFrame({"time": [1, 2, 3, 4], "event": True}), trim=trim)


def test_three_deaths_are_too_few():
    clinical = pd.DataFrame({"time": range(1, 41), "event": np.arange(40) < 3})
    with pytest.raises(InputError, match="these patients have 3"):
        stats.best_cutoff(pd.Series(np.arange(40.0)), clinical)
