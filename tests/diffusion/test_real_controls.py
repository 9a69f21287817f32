"""Negative and positive controls on TCGA's tumours and the real networks."""

import numpy as np
import pandas as pd
import pytest

from omicslib import datasets, diffusion
from tests.diffusion import controls
from tests.diffusion.controls import SIX, calls, random_hits


@pytest.fixture(scope="module")
def current(paper_data):
    return datasets.signalling_network("current")


@pytest.fixture(scope="module")
def studies(paper_data):
    return {cohort: controls.tcga(cohort) for cohort in SIX}


@pytest.mark.parametrize("cohort", SIX)
def test_silent_mutations_give_at_most_five_calls(studies, cohort):
    study = studies[cohort]
    silent, rates = study.options["silent"], study.options["background"]
    assert len(calls(diffusion.prioritise(study.network, silent, study.differential, redraws=0, background=rates))) <= 5


@pytest.mark.parametrize("cohort", SIX)
def test_rotated_genomes_give_at_most_five_calls(current, cohort):
    turned = controls.rotated(datasets.copy_number(cohort), np.random.default_rng(0))
    assert len(calls(diffusion.prioritise(current, {"copy number": turned}, redraws=0))) <= 5


@pytest.mark.parametrize("cohort", SIX)
def test_shuffled_chromosome_arms_give_at_most_five_calls(current, cohort):
    dealt = controls.with_shuffled_arms(datasets.copy_number(cohort), np.random.default_rng(0))
    assert len(calls(diffusion.prioritise(current, {"copy number": dealt}, redraws=0))) <= 5


@pytest.mark.parametrize("cohort", SIX)
def test_a_random_panel_gives_at_most_two_calls(studies, cohort):
    study, rng = studies[cohort], np.random.default_rng(SIX.index(cohort))
    panel = pd.Index(rng.choice(study.network.degree().nlargest(500).index, 30, replace=False))
    hits = random_hits(panel, study.aberrant.shape[1], 2, rng)
    assert len(calls(diffusion.prioritise(study.network, hits, study.differential, redraws=0))) <= 2


def test_known_drivers_come_before_they_do_by_frequency_and_long_genes_do_not(studies):
    areas = []
    for cohort, study in studies.items():
        result = diffusion.prioritise(*study.arguments, redraws=0, **study.options)
        assert set(result.index[:20]).isdisjoint(controls.PASSENGERS)
        areas.append(controls.driver_auc(result[["score", "observed"]], cohort))
    ours, frequency = np.mean(areas, axis=0)
    assert ours >= 1.4 * frequency


def test_tp53_in_a_noise_cohort_is_one_finding(current):
    hits = random_hits(current.genes, 100, 30, np.random.default_rng(0))
    hits.loc["TP53", :59] = True
    found = calls(diffusion.prioritise(current, hits, redraws=0))
    assert found[0] == "TP53"
    assert len(found) <= 6


def test_planted_mediators_of_ordinary_degree_are_in_the_first_percent(current):
    rng, found = np.random.default_rng(0), 0
    for mediator in controls.ordinary_genes(current, 20, rng):
        hits = controls.with_mediator(current, mediator, random_hits(current.genes, 60, 30, rng), rng)
        result = diffusion.prioritise(current, hits, redraws=0)
        found += mediator in result.index[: len(result) // 100]
    assert found >= 14


def test_breast_copy_number_gives_each_known_locus_once(current):
    copies = datasets.copy_number("BRCA")
    result = diffusion.prioritise(current, {"copy number": copies}, redraws=0)
    bands = pd.Series(copies.attrs["bands"].split("|"), copies.index)
    peaks = result.query("q <= 0.05 and role == 'driver'").join(bands.rename("band"))
    loci = dict.fromkeys(["ERBB2", "CCND1", "MYC"], "amplification") | dict.fromkeys(["PTEN", "RB1"], "deletion")
    for gene, kind in loci.items():
        assert peaks.loc[peaks["band"] == bands[gene], "kind"].to_dict() == {gene: kind}


def test_copy_number_sorted_by_gene_name_gives_the_same_loci_but_for_one_or_two(current):
    copies = datasets.copy_number("BRCA")
    in_order, by_name = (
        calls(diffusion.prioritise(current, {"copy number": rows}, redraws=0)) for rows in (copies, copies.sort_index())
    )
    assert by_name[:5] == in_order[:5]
    assert len(set(by_name) ^ set(in_order)) <= 2
