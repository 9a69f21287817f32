import re

import anndata
import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, cliques, datasets, preprocess

SPIKES = [f"ERCC-{i:05}" for i in range(8)]
REAL = [f"real{i}" for i in range(6)]


def cohort(*groups):
    rng = np.random.default_rng(0)
    values = [8 + rng.normal(size=80) + 0.1 * rng.normal(size=(len(genes), 80)) for genes in groups]
    return pd.DataFrame(np.vstack(values), [gene for genes in groups for gene in genes]).add_prefix("s")


def flags_of(expression, samples=None):
    network = cliques.coexpression_network(expression)
    return cliques.flag_modules(expression, network, cliques.find_modules(network), samples)


def test_the_search_is_repeated_without_a_module_of_spike_ins():
    expression = cohort(SPIKES, REAL)
    modules, aside = cliques.unflagged_modules(expression, cliques.coexpression_network(expression))
    assert modules.maximal == REAL
    assert aside[["flag", "genes"]].to_numpy().tolist() == [["control probes", SPIKES]]


def test_cliques_that_tie_for_the_largest_are_judged_apart():
    flags = flags_of(cohort(SPIKES[:6], REAL))
    assert dict(zip(flags["flag"], flags["genes"], strict=True)) == {"control probes": SPIKES[:6], "": REAL}


def test_a_module_that_follows_an_annotated_batch_is_flagged():
    expression = cohort(REAL)
    assert flags_of(expression, (expression.mean() > 8).to_frame("plate"))["flag"].tolist() == ["batch"]


def test_nothing_is_left_if_every_clique_is_an_artefact():
    expression = cohort(SPIKES)
    modules, aside = cliques.unflagged_modules(expression, cliques.coexpression_network(expression))
    assert (modules.cliques, len(aside)) == ([], 1)


def test_an_anndata_gives_the_same_network_and_raw_counts_are_refused():
    expression = cohort(SPIKES, REAL)
    assert cliques.coexpression_network(anndata.AnnData(expression.T)).n_edges == 28 + 15
    with pytest.raises(InputError, match="raw counts"):
        cliques.coexpression_network((2**expression).round())


def test_an_amplicon_is_labelled_and_kept():
    amplicon = ["ERBB2", "GRB7", "MIEN1", "PGAP3", "STARD3"]
    found = cliques.search(cohort(amplicon))
    assert (found.unflagged.maximal, found.flags["locus"].tolist(), found.cautions) == (amplicon, ["17q12"], [])


def test_a_column_without_a_role_is_named_and_the_advice_settles_it(tmp_path):
    expression = cohort(REAL, *([f"noise{i}"] for i in range(40)))
    expression.rename_axis("gene").to_csv(tmp_path / "mine.csv")
    embedding = (expression.loc[REAL].mean() > 8).map({True: "wax", False: "gel"})
    embedding.rename_axis("sample").to_frame("column_7").to_csv(tmp_path / "samples.csv")

    def search(**settings):
        inputs = datasets.Inputs(expression=tmp_path / "mine.csv", samples=tmp_path / "samples.csv", **settings)
        (mine,) = inputs.cohorts().values()
        return cliques.search(mine.expression, samples=mine.samples)

    (caution,) = search().cautions
    assert all(word in caution for word in ("column_7", "technical_columns", "biological_columns"))
    assert search(technical_columns="column_7").flags["flag"].tolist() == ["batch"]
    assert search(biological_columns="column_7").cautions == []


@pytest.fixture(scope="module")
def breast():
    return preprocess.filter_genes(datasets.Inputs().cohorts()["BRCA extract"].expression)


def shuffled(expression, count, seed):
    rng = np.random.default_rng(seed)
    some = preprocess.filter_genes(expression.sample(count, axis=1, random_state=seed))
    return pd.DataFrame(rng.permuted(some.to_numpy(), axis=1), some.index)


def reports_a_clique(expression, threshold=0.9):
    try:
        return bool(
            cliques.unflagged_modules(expression, cliques.coexpression_network(expression, threshold))[0].cliques
        )
    except InputError:
        return False


@pytest.mark.parametrize(("count", "threshold"), [(8, 0.9), (12, 0.85), (20, 0.68)])
def test_shuffled_tumours_have_cliques_that_are_seldom_reported(breast, count, threshold):
    cohorts = [shuffled(breast, count, seed) for seed in range(20)]
    assert cliques.find_modules(cliques.coexpression_network(cohorts[0], threshold)).cliques
    assert sum(reports_a_clique(cohort, threshold) for cohort in cohorts) <= 1


def test_twelve_shuffled_tumours_are_refused_and_no_threshold_is_advised(breast):
    with pytest.raises(InputError, match=r"with 12 samples, chance reaches threshold 0\.85.* No threshold"):
        cliques.search(shuffled(breast, 12, 0), 0.85)


def test_a_module_of_outlying_samples_does_not_bar_the_others():
    expression = cohort(REAL, *([f"noise{i}"] for i in range(40)))
    expression.iloc[6:, 0] += 60
    found = cliques.search(expression)
    assert (found.unflagged.maximal, found.flags["flag"].tolist()) == (REAL, ["outlying samples", ""])


@pytest.mark.parametrize(
    ("count", "threshold", "trouble"),
    [(12, 0.8, "chance reaches"), (300, 0.6, "more than 500 cliques"), (300, 0.99, "no clique")],
)
def test_the_advised_threshold_works(breast, count, threshold, trouble):
    expression = preprocess.filter_genes(breast.iloc[:, :count])
    try:
        (message,) = cliques.search(expression, threshold, max_cliques=500).cautions
    except InputError as error:
        message = str(error)
    assert trouble in message
    found = cliques.search(expression, float(re.search(r"-p threshold ([\d.]+)", message)[1]), max_cliques=500)
    assert found.unflagged.cliques
