"""METABRIC and the array series, held to what is known of them."""

import pandas as pd
import pytest

from omicslib import attractors, datasets, stats

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("paper_data")]


def test_the_two_panels_of_metabric_are_joined_by_patient():
    discovery, validation, wide = map(datasets.metabric, ("discovery", "validation", "amplicons"))
    assert (discovery.shape[1], validation.shape[1], wide.shape) == (960, 944, (611, 997))
    assert discovery.index.is_unique and not discovery.columns.isin(validation.columns).any()
    assert discovery.loc["ERBB2"].corr(wide.loc["ERBB2"]) > 0.9
    assert wide.loc["ERBB2"].corr(datasets.metabric_copy_number().loc["ERBB2"]) > 0.7


def test_an_event_in_metabric_is_a_death_from_the_disease():
    specific, overall = datasets.metabric_clinical(), datasets.metabric_clinical("OS")
    assert overall["event"].reindex(specific.index[specific["event"]]).dropna().mean() > 0.99
    assert specific["er"].mean() == pytest.approx(0.76, abs=0.03)


def test_six_mitotic_genes_give_about_the_p_of_figure_3():
    level = datasets.metabric().loc[["CCNB1", "CDK1", "AURKA", "E2F8", "CHEK1", "RAD51"]].mean()
    outcome = attractors.followed_for(datasets.metabric_clinical(later=True), 15)
    assert 1.8e-9 < stats.logrank(attractors.split_at_mean(level, outcome), outcome).p < 1.8e-7


@pytest.mark.parametrize("name", datasets.BREAST_ARRAYS)
def test_esr1_follows_the_recorded_receptor_status(name):
    expression, clinical = datasets.breast_array(name)
    assert expression.columns.isin(clinical.index).mean() > 0.97
    assert expression.loc["ESR1"].corr(clinical["er"].astype(float)) > 0.5


def test_each_model_labelled_gene_follows_its_own_attractor():
    expression, published = datasets.breast_array("GSE2034")[0], datasets.published_attractors()
    for name in ("mesenchymal", "lymphocyte"):
        r = pd.DataFrame(expression.loc[published[name].index[:10]].T.corr())
        assert r.median().min() > 0.6
