import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, InputWarning, attractors


def test_adjusting_removes_an_effect_that_is_only_stages():
    rng = np.random.default_rng(0)
    stage, own = rng.integers(1, 5, 1500), rng.normal(size=1500)
    time = rng.exponential(np.exp(-0.7 * stage - 0.5 * own))
    clinical = pd.DataFrame({"time": time, "event": True, "stage": stage, "age": np.nan})
    levels = pd.DataFrame({"echo": stage + rng.normal(size=1500), "stage": 10 * own})
    hazards = attractors.adjusted_hazards(levels, clinical)
    assert hazards.loc[("echo", "alone"), "low"] > 1.3
    assert hazards.loc[("echo", "adjusted"), "hazard_ratio"] == pytest.approx(1, abs=0.1)
    assert hazards.loc[("stage", "adjusted"), "hazard_ratio"] == pytest.approx(np.exp(0.5), rel=0.1)
    assert set(hazards["for"]) == {"", "stage"}


def test_grade_is_held_fixed_unasked_and_named():
    rng = np.random.default_rng(0)
    grade = rng.integers(1, 4, 500)
    clinical = pd.DataFrame({"time": rng.exponential(np.exp(-grade)), "event": True, "grade": grade})
    levels = pd.DataFrame({"echo": grade + rng.normal(0, 0.5, 500)})
    adjusted = attractors.adjusted_hazards(levels, clinical).loc["echo", "adjusted"]
    assert adjusted["for"] == "grade" and adjusted["low"] < 1 < adjusted["high"]
    assert list(attractors.adjusted_hazards(levels, clinical, []).index) == [("echo", "alone")]
    with pytest.raises(InputError, match="9 events, and a Cox model needs 10"):
        attractors.adjusted_hazards(levels, clinical[:9])


@pytest.mark.parametrize(
    ("classes", "hazards"),
    [(["LumA", "LumB", "Basal"], [0, 1, 1]), ([1, 2, 3], [0, 0, 1]), ([1, 2, 3], [0, 1, 0]), ([1, 2, 3], [1, 1, 9])],
    ids=["a class with no event", "events at the top grade", "events at the middle grade", "no trend"],
)
def test_an_echo_of_a_covariate_passes_no_oftener_than_chance(classes, hazards):
    passed = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        which = rng.integers(0, 3, 300)
        risk = np.array(hazards)[which]
        days, end = rng.exponential(1 / np.maximum(risk, 1e-12)), rng.uniform(0, 1, 300)
        clinical = pd.DataFrame({"time": np.minimum(days, end), "event": days < end, "grade": np.array(classes)[which]})
        echo = pd.DataFrame({"echo": risk / max(hazards) + rng.normal(0, 0.2, 300)})
        passed.append(attractors.adjusted_hazards(echo, clinical).loc["echo", "p"] < 0.05)
    alone, adjusted = np.sum(passed, axis=0)
    assert alone == 20 and adjusted <= 3  # over 3 of 20 has a chance of 1.6%


def test_a_covariate_that_was_asked_for_is_not_dropped_in_silence():
    clinical = pd.DataFrame({"time": range(30), "event": True, "name": list(map(str, range(30)))})
    with pytest.warns(InputWarning, match="not adjusted for name"):
        attractors.adjusted_hazards(pd.DataFrame({"x": np.arange(30) % 7}), clinical, ["name"])


def test_an_effect_that_fades_is_given_for_each_period():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    early = rng.exponential(np.exp(-x))
    clinical = pd.DataFrame({"time": np.where(early < 0.6, early, 0.6 + rng.exponential(size=1000)), "event": True})
    row = attractors.adjusted_hazards(pd.DataFrame({"x": x}), clinical).iloc[0]
    assert row["ph_p"] < 1e-6 and row[["early", "late"]].tolist() == pytest.approx([np.e, 1], rel=0.15)


def test_a_subgroup_is_split_at_its_own_mean_if_it_has_ten_deaths():
    level = pd.Series([1, 9] * 5 + [1000])
    clinical = pd.DataFrame({"time": range(1, 11), "event": True})
    assert attractors.split_at_mean(level, clinical).tolist() == [False, True] * 5
    assert attractors.split_at_mean(level, clinical[:9]) is None
    assert attractors.split_at_mean(level * 0, clinical) is None


def test_a_fold_change_needs_tumours_on_both_sides():
    with pytest.raises(InputError, match="2 tumours have reached 2 and 0 have not"):
        attractors.fold_changes(pd.DataFrame([[1, 2, 3]]), pd.Series([2, 3, None]), 2)


def test_the_small_helpers_give_what_is_worked_out_by_hand():
    followed = attractors.followed_for(pd.DataFrame({"time": [100, 900], "event": True}), years=2)
    assert followed.to_dict("list") == {"time": [100, 730.5], "event": [True, False]}
    assert attractors.fold_changes(pd.DataFrame([[1, 2, 6]], ["A"]), pd.Series([1, 2, 3]), reached=2)["A"] == 3
    weights = attractors.top_weights(pd.DataFrame({"one": {"A": 0.5, "B": 1.0, "C": -0.9}}), exponent=2)
    assert weights["one"].to_dict() == {"B": 1, "A": 0.25}
