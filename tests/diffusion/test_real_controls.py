"""Negative and positive controls on real tumours and the real network."""

import re

import numpy as np
import pandas as pd
import pytest

from omicslib import datasets, diffusion
from tests.diffusion import controls
from tests.diffusion.controls import calls, random_hits

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("paper_data")]


@pytest.fixture(scope="module")
def current(paper_data):
    return datasets.signalling_network("current")


def findings(cohort):
    study = controls.tcga(cohort)
    return diffusion.findings(diffusion.prioritise(*study.arguments, redraws=0, **study.options)).query("q <= 0.05")


def test_more_known_drivers_are_called_than_by_mutsig2cv_and_few_others():
    total = pd.DataFrame(map(controls.against_mutsig, datasets.MC3_COHORTS)).sum()
    assert total["ours known"] >= 1.15 * total["MutSig2CV known"]
    assert total["ours known"] >= 0.85 * total["ours"]


@pytest.mark.parametrize(
    ("cohort", "genes"),
    [
        ("DLBC", "B2M MYD88 KMT2D"),
        ("CHOL", "PBRM1 BAP1 IDH1"),
        ("LGG", "IDH1 TP53 ATRX CIC"),
        ("COAD", "APC KRAS TP53"),
        ("IMPACT", "KDM6A TERT FGFR3 STAG2"),
    ],
)
def test_a_cohorts_best_known_drivers_are_findings_of_their_own(cohort, genes):
    found = findings(cohort)
    assert set(genes.split()) <= set(found.index)
    assert set(found.index).isdisjoint(["CFAP54", "UNC80", *controls.PASSENGERS])


def test_a_lymphomas_silent_calls_are_the_targets_of_the_enzyme_aid():
    assert {"PIM1", "BTG1", "IGLL5"} <= set(controls.silent_calls("DLBC"))


def test_the_bladder_panel_has_about_410_genes():
    study = controls.tcga("IMPACT")
    notes = diffusion.recurrence(study.aberrant).attrs["notes"]
    assert 360 <= int(re.search(r"about (\d+) genes", " ".join(notes))[1]) <= 460


def test_twenty_quiet_tumours_call_no_gene_that_was_hit_once():
    twenty = controls.tcga("PCPG").aberrant.iloc[:, :20]
    assert (diffusion.recurrence(twenty[twenty.any(axis=1)]).query("q <= 0.05")["observed"] > 1).all()


def test_a_cohort_under_another_species_names_calls_its_drivers_and_no_long_gene():
    variants = datasets.variants("LGG").assign(gene=lambda table: "fish:" + table["gene"].astype(str))
    for given in (None, variants):
        found = {gene[5:] for gene in calls(diffusion.recurrence(controls.as_calls(variants), variants=given))}
        assert "IDH1" in found and found.isdisjoint(controls.PASSENGERS)


def test_a_table_that_names_only_some_unmutated_genes_calls_no_long_gene_in_another_species():
    hits = datasets.mutations("PRAD").rename(index="fish:{}".format)
    assert 0 < (~hits.any(axis=1)).sum() < 5000
    assert {gene[5:] for gene in calls(diffusion.recurrence(hits))}.isdisjoint(controls.PASSENGERS)


@pytest.mark.parametrize("cohort", ["LGG", "PRAD", "UCS"])
def test_silent_mutations_give_at_most_five_calls(cohort):
    assert len(controls.silent_calls(cohort)) <= 5


@pytest.mark.parametrize("control", [controls.rotated, controls.with_shuffled_arms])
def test_rotated_genomes_and_shuffled_arms_give_at_most_five_loci(current, control):
    assert len(controls.loci(current, control(datasets.copy_number("ESCA"), np.random.default_rng(0)))) <= 5


@pytest.mark.parametrize(("genes", "each"), [(30, 2), (400, 8)])
def test_a_random_panel_gives_at_most_two_calls(current, genes, each):
    rng = np.random.default_rng(0)
    panel = pd.Index(rng.choice(current.degree().nlargest(500).index, genes, replace=False))
    assert len(calls(diffusion.prioritise(current, random_hits(panel, 200, each, rng), redraws=0))) <= 2


@pytest.mark.parametrize("drivers", [["TP53"], ["BRAF"] * 6 + ["NRAS", "HRAS", "KRAS"]])
def test_one_driver_or_one_pathway_among_noise_makes_no_mediator(current, drivers):
    hits = random_hits(current.genes, 100, 30, np.random.default_rng(0))
    for sample in range(90):
        hits.loc[drivers[sample % len(drivers)], sample] = True
    called = diffusion.prioritise(current, hits, redraws=0).query("q <= 0.05")
    assert (called["role"] == "driver").all() and set(drivers) <= set(called.index)
    assert len(called) <= len(set(drivers)) + 1  # a false discovery rate allows a chance call beside true ones


def test_planted_mediators_of_ordinary_degree_are_called(current):
    rng = np.random.default_rng(0)
    for mediator in controls.ordinary_genes(current, 3, rng):
        hits = controls.with_mediator(current, mediator, random_hits(current.genes, 60, 30, rng), rng)
        assert mediator in calls(diffusion.prioritise(current, hits, redraws=0))


@pytest.mark.parametrize(
    ("cohort", "genes"),
    [("ESCA", controls.TARGETS["ESCA"]), ("LUAD", "TERT MYC"), ("GBM", "CDK4 MDM2"), ("LGG", "EGFR"), ("PRAD", "PTEN")],
)
def test_known_loci_are_found_under_their_targets_names_and_fragile_sites_are_not(current, cohort, genes):
    found = controls.loci(current, datasets.copy_number(cohort), literature=datasets.cancermine()).index
    assert set(genes.split()) <= set(found) and len(found) <= 50
    assert set(found).isdisjoint(["C11orf58", "FHIT", "WWOX", "MACROD2", "PDE4D", "LRP1B", "PTPRD", "CSMD1"])


def test_copy_number_sorted_by_gene_name_gives_the_same_best_loci(current):
    copies = datasets.copy_number("ESCA")
    in_order, by_name = (controls.loci(current, rows) for rows in (copies, copies.sort_index()))
    at_peaks = {
        *by_name.index,
        *by_name["peers"].str.split(", ").explode(),
    }  # 7q21 has no clear target to be named after
    assert set(in_order.index[:8]) <= at_peaks and len(by_name) <= len(in_order) + 5
