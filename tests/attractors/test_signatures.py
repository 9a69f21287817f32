import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, attractors, datasets

SETS = {name: [f"{name}{i}" for i in range(10)] for name in ("cycle", "echo", "own", "idle")}


def cohort(seed, own_effect=0.5, n=400):
    """Proliferation drives the outcome and touches every other gene a little; `echo` only follows it."""
    rng = np.random.default_rng(seed)
    cycle, own, idle, noise = rng.normal(size=(4, n))
    signals = np.repeat([cycle, cycle + noise, own, idle], 10, axis=0)
    values = np.r_[signals, np.outer(rng.random(300), cycle)] + rng.normal(0, 0.5, (340, n))
    genes = [gene for each in SETS.values() for gene in each] + [f"other{i}" for i in range(300)]
    time = rng.exponential(np.exp(-0.6 * cycle - own_effect * own))
    return pd.DataFrame(values, genes), pd.DataFrame({"time": time, "event": rng.random(n) < 0.8})


@pytest.fixture(scope="module")
def table():
    expression, clinical = cohort(0)
    return attractors.prognostic_value(expression, SETS, clinical, proliferation=SETS["cycle"], random_sets=200)


def test_an_echo_of_proliferation_is_significant_but_beats_neither_it_nor_random_genes(table):
    alone, beyond = table.loc["echo", "alone"], table.loc["echo", "beyond proliferation"]
    assert alone["p"] < 1e-4 and alone["random_p"] > 0.5 and alone["random_hits"] > 0.9
    assert beyond["p"] > 0.05 and alone["r_proliferation"] == pytest.approx(0.5**0.5, abs=0.06)


def test_an_effect_of_its_own_stands_beyond_both(table):
    beyond = table.loc["own", "beyond proliferation"]
    assert beyond["low"] < np.exp(0.5) < beyond["high"] and beyond["random_p"] < 0.02


def test_proliferation_is_not_adjusted_for_itself_and_the_best_come_first(table):
    assert list(table.loc["cycle"].index) == ["alone"]
    assert attractors.main_model(table)["p"].is_monotonic_increasing and table.index[-1][0] == "idle"


def test_only_an_effect_in_the_same_direction_is_confirmed_and_no_adjustment_is_said(table):
    expression, clinical = cohort(1, own_effect=-0.5)
    second = attractors.prognostic_value(expression.drop(SETS["echo"][2:]), SETS, clinical, random_sets=0)
    assert attractors.validated(table, second)["result"].to_dict() == {
        "cycle": "confirmed, unadjusted",
        "own": "not confirmed",
        "echo": "not tested",
        "idle": "not taken forward",
    }


def test_one_signal_is_confirmed_once():
    sets, tables = {"a": SETS["own"][:5], "b": SETS["own"][5:], "cycle": SETS["cycle"]}, []
    for expression, clinical in (cohort(0), cohort(1)):
        aged = clinical.assign(age=clinical.index % 40)
        tables.append(attractors.prognostic_value(expression, sets, aged, random_sets=0))
    best, twin = tables[0].index.unique("metagene").drop("cycle")
    expected = {"cycle": "confirmed", best: "confirmed", twin: f"same signal as {best}"}
    assert attractors.validated(*tables)["result"].to_dict() == expected
    without_best = tables[1].drop(best, level="metagene")
    assert attractors.validated(tables[0], without_best)["result"][[best, twin]].tolist() == ["not tested", "confirmed"]


@pytest.mark.slow
def test_random_p_holds_its_level_when_real_outcomes_are_shuffled():
    real, rng = next(iter(datasets.Inputs().cohorts().values())), np.random.default_rng(0)
    published = datasets.published_attractors(real.expression.index)
    sets = {name: list(published[name].index[:50]) for name in ("mesenchymal", "mitotic", "lymphocyte", "ER")}
    shuffled = (real.clinical.set_axis(rng.permutation(real.clinical.index)) for _ in range(50))
    tables = [attractors.prognostic_value(real.expression, sets, each, [], random_sets=99) for each in shuffled]
    assert (pd.concat(tables)["random_p"] <= 0.05).mean() <= 0.08


def test_a_level_is_the_weighted_mean_of_the_measured_genes():
    expression = pd.DataFrame({"s": {"A": 1.0, "B": 2.0, "C": 4.0}})
    signatures = {"most": pd.Series({"A": 1.0, "B": 1, "C": 2, "D": 4}), "few": list("ABXY"), "none": []}
    assert attractors.signature_levels(expression, signatures).to_dict() == {"most": {"s": 2.75}}
    assert attractors.coverage(expression.index, signatures)["share"].tolist() == [0.5, 0.5, 0]


@pytest.mark.parametrize(
    ("signatures", "message"),
    [({"a": ["X"]}, "0 of the 1 signatures"), ({"a": pd.Series({"own1": -1.0})}, "weight, of zero or more")],
)
def test_signatures_that_cannot_be_scored_are_refused(signatures, message):
    expression, clinical = cohort(0, n=30)
    with pytest.raises(InputError, match=message):
        attractors.prognostic_value(expression, signatures, clinical)
