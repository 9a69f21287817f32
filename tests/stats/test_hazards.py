import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.datasets import load_rossi
from lifelines.statistics import logrank_test, proportional_hazard_test
from statsmodels.duration.hazard_regression import PHReg

from omicslib import InputError, InputWarning, datasets, stats


@pytest.fixture
def clinical():
    rng, n = np.random.default_rng(0), 400
    table = pd.DataFrame({"grade": rng.integers(1, 4, n), "age": rng.normal(60, 10, n)})
    return table.assign(time=rng.exponential(np.exp(-0.8 * table["grade"])), event=rng.random(n) < 0.7)


def test_the_default_takes_the_known_covariates_and_says_why_not_the_others(clinical):
    sparse = clinical["age"].where(clinical.index < 100)
    table = clinical.assign(stage=np.nan, nodes=sparse, t=clinical["grade"] + 1, relapsed=clinical["event"])
    chosen = stats.adjustment(table)
    assert chosen.used == ["grade", "age"] and len(chosen.terms) == 400
    assert chosen.left_out == {
        "nodes": "only 100 of 400 patients would remain",
        "t": "the other covariates determine it",
    }


def test_few_events_bear_few_covariates(clinical):
    chosen = stats.adjustment(clinical.assign(event=clinical.index < 12))
    assert (chosen.used, chosen.left_out) == (["grade"], {"age": "12 events are too few"})


def test_a_named_covariate_may_be_text_and_a_class_without_events_is_kept_apart(clinical):
    site = pd.Series(["a", "a", "b", "c"] * 100).mask(~clinical["event"] & (clinical.index < 50), "d")
    chosen = stats.adjustment(clinical.assign(site=site), "site")
    assert sorted(chosen.terms) == ["site: b", "site: c", "site: no event"] and len(chosen.terms) == 400
    assert f"{(site == 'd').sum()} patients whose `site` is d" in chosen.notes[0]
    assert stats.adjustment(clinical, []).terms.shape == (400, 0)


def test_a_covariate_that_others_determine_in_part_keeps_the_rest(clinical):
    subtype = pd.Series(["basal", "A", "B", "A"] * 100)
    chosen = stats.adjustment(clinical.assign(er=subtype != "basal", subtype=subtype), ["er", "subtype"])
    assert chosen.used == ["er", "subtype"] and chosen.terms.shape[1] == 2


@pytest.mark.parametrize("seed", range(6))
def test_a_rare_class_at_high_risk_gets_the_ratio_of_statsmodels(seed):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame({"stage IV": np.arange(700) < 12, "age": rng.normal(60, 10, 700)}).astype(float)
    days, end = np.ceil(rng.exponential(300 * np.exp(-np.log(14) * x["stage IV"]))), rng.uniform(0, 90, 700)
    clinical = pd.DataFrame({"time": np.minimum(days, end), "event": days <= end})
    model = PHReg(clinical["time"], x, status=clinical["event"], ties="efron")
    theirs, ours = model.fit(start_params=[np.log(14), 0]), stats.cox(x, clinical)
    np.testing.assert_allclose(ours["coefficient"], theirs.params, rtol=1e-5)
    np.testing.assert_allclose(ours["p"], theirs.pvalues, rtol=1e-2)


@pytest.mark.slow
def test_stage_iv_of_real_breast_tumours_gets_the_ratio_of_statsmodels(paper_data):
    clinical = datasets.clinical("BRCA", "OS").dropna(subset=["stage", "time", "event"])
    late = (clinical[["stage"]] == 4).astype(float)
    theirs = PHReg(clinical["time"], late, status=clinical["event"], ties="efron").fit(start_params=[1.5])
    assert stats.cox(late, clinical)["coefficient"].tolist() == pytest.approx(theirs.params, rel=1e-5)


@pytest.mark.parametrize("sign", [-1, 1])
def test_separation_is_reported_and_the_other_ratios_are_those_of_a_stratified_model(clinical, sign):
    apart = clinical.index < 60  # they have no event, or all have theirs before anybody else
    clinical.loc[apart, "event"] = sign > 0
    clinical.loc[~apart, "time"] += clinical["time"].max() * (sign > 0)
    with pytest.warns(InputWarning, match="does not converge for apart,"):
        ours = stats.cox(clinical[["grade"]].assign(apart=apart), clinical)
    theirs = PHReg(clinical["time"], clinical[["grade"]], status=clinical["event"], strata=apart).fit()
    assert ours["coefficient"].tolist() == [pytest.approx(theirs.params[0], rel=1e-5), sign * np.inf]
    assert np.isnan(ours.loc["apart", "p"])


def test_a_model_with_no_estimate_is_refused(clinical):
    with pytest.raises(InputError, match="does not converge"):
        stats.cox(-clinical[["time"]], clinical)
    with pytest.raises(InputError, match="determine twice"):
        stats.cox(clinical[["age"]].assign(twice=2 * clinical["age"]), clinical)


def test_a_penalised_model_is_that_of_lifelines(clinical):
    clinical["time"] = clinical["time"].round(1)
    theirs = CoxPHFitter(penalizer=0.1).fit(clinical, "time", "event").summary
    ours = stats.cox(clinical[["grade", "age"]], clinical, penalty=0.1)
    np.testing.assert_allclose(ours[["hazard_ratio", "low"]], theirs[["exp(coef)", "exp(coef) lower 95%"]], rtol=1e-4)


def test_an_unused_column_is_named_only_if_it_predicts_the_outcome_and_is_no_copy_of_it(clinical):
    rng = np.random.default_rng(1)
    table = clinical.rename(columns={"grade": "x7"}).assign(
        noise=rng.normal(size=400),
        empty=np.nan,
        site=rng.choice(list("abc"), 400),
        name=clinical.index.astype(str),
        status=clinical["event"].map({True: "dead", False: "alive"}),
        months=(clinical["time"] * 12).round(),
    )
    assert list(stats.unused_predictors(table, stats.adjustment(table)).index) == ["x7"]
    table["copy"] = table["x7"].map({1: "low", 2: "middle", 3: "high"})
    assert stats.unused_predictors(table, stats.adjustment(table, ["x7"])).empty


@pytest.mark.parametrize("name", ["grde", "time"])
def test_a_name_that_is_no_covariate_is_refused(clinical, name):
    with pytest.raises(InputError, match=f"`adjust` names {name}"):
        stats.adjustment(clinical, [name])


def test_the_score_test_of_two_groups_is_the_log_rank_test(clinical):
    high = clinical["grade"] > 2
    a, b = clinical[high], clinical[~high]
    z = stats.score_tests(pd.DataFrame({"high": high, "flat": 0.1}), clinical)
    assert z["high"] == pytest.approx(logrank_test(a["time"], b["time"], a["event"], b["event"]).test_statistic ** 0.5)
    assert z["flat"] == 0


def test_adjusted_score_tests_agree_with_full_models_and_hold_their_level(clinical):
    echoes = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 2000))).add(clinical["grade"], axis=0)
    z = stats.score_tests(echoes, clinical, clinical[["grade"]])
    for i in (z.idxmax(), z.idxmin()):
        fit = CoxPHFitter().fit(clinical.drop(columns="age").assign(x=echoes[i]), "time", "event")
        assert z[i] == pytest.approx(fit.summary.loc["x", "z"], abs=0.03)
    assert 0.035 < (abs(z) > 1.96).mean() < 0.065
    assert (stats.score_tests(echoes, clinical) > 1.96).mean() > 0.99
    assert stats.score_tests(clinical[["grade"]], clinical, clinical[["grade"]]).tolist() == [0]


def test_proportional_hazards_agrees_with_lifelines_on_the_recidivism_data():
    rossi = load_rossi().rename(columns={"week": "time", "arrest": "event"})[["time", "event", "age"]]
    theirs = proportional_hazard_test(CoxPHFitter().fit(rossi, "time", "event"), rossi, "rank").p_value[0]
    ours = stats.proportional_hazards(rossi[["age"]], rossi)["age"]
    assert ours < 0.05 and abs(np.log10(ours / theirs)) < 0.5


def test_an_effect_that_ends_is_told_from_one_that_lasts():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(800, 2)), columns=["ends", "lasts"])
    early, late = rng.exponential(np.exp(-x["ends"] - x["lasts"])), 0.5 + rng.exponential(np.exp(-x["lasts"]))
    p = stats.proportional_hazards(x, pd.DataFrame({"time": np.where(early < 0.5, early, late), "event": True}))
    assert p["ends"] < 1e-10 and p["lasts"] > 0.01
