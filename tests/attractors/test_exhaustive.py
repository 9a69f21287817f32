import pickle

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from omicslib import attractors, datasets, preprocess
from omicslib.attractors import _search


def disagreements(x, found, seeds, exponent=5, tolerance=3e-4):
    """The seeds for which `find`, which takes no shortcut, ends elsewhere than the scan says."""
    end_of = {gene: attractor for attractor in found for gene in attractor.seeds}

    def agrees(gene):
        plain = attractors.find(x, gene, exponent)
        if plain.single:
            return gene in found.single
        return gene in end_of and (end_of[gene].mi.abs() - plain.mi.abs()).abs().max() < tolerance

    return [gene for gene in seeds if not agrees(gene)]


@pytest.mark.parametrize("exponent", [0, 1.5, 5, 12])
def test_every_seed_ends_where_plain_iteration_takes_it(synthetic, exponent):
    x = synthetic.iloc[::2]
    found = attractors.scan(x, exponent)
    # At a low exponent, a gene whose correlation is about zero can split a fixed point in two, which are listed as one.
    assert disagreements(x, found, x.index, exponent, 1e-2 if exponent == 1.5 else 3e-4) == []
    assert sorted([*found.single, *found.unsettled, *(gene for a in found for gene in a.seeds)]) == list(x.index)


@pytest.mark.parametrize("exponent", [0, 2.5, 5, 12])
@pytest.mark.slow
def test_a_sampled_round_goes_nearly_where_the_plain_round_does(plain, exponent):
    (cohort,) = datasets.Inputs().cohorts().values()
    values = cohort.expression.iloc[:, :100].to_numpy()
    space = _search.space_of(values, float(exponent))
    moved, _ = _search.sampled_round(space, space.unit[::150], np.zeros(10, int), np.ones(10))
    for start, ours in zip(values[::150], moved, strict=True):
        expected = np.maximum(plain.mi(values, start), 0) ** exponent @ values
        assert np.corrcoef(expected, ours)[0, 1] > 0.9999


def test_the_scan_finds_cafrs_attractors_once_each_strongest_first(synthetic, reference):
    found = attractors.scan(synthetic)
    for gene, mi in pd.read_csv(reference / "attractors" / "attractor.tsv", sep="\t", index_col=0).items():
        (same,) = [attractor for attractor in found if (attractor.mi - mi).abs().max() < 1e-4]
        assert gene in same.seeds
    assert found.table()["strength"].is_monotonic_decreasing
    assert pickle.loads(pickle.dumps(found)).table().equals(found.table())


def test_a_small_module_beside_a_large_one_is_not_lost():
    rng = np.random.default_rng(0)
    large = rng.normal(size=300)
    small = 0.3 * large + 0.95 * rng.normal(size=300)
    x = pd.DataFrame(np.vstack([large + rng.normal(0, 0.6, (400, 300)), small + rng.normal(0, 0.2, (4, 300))]))
    assert sorted(len(attractor.seeds) for attractor in attractors.scan(x)) == [4, 400]


def test_noise_has_no_attractor():
    found = attractors.scan(pd.DataFrame(np.random.default_rng(0).normal(size=(50, 200))))
    assert (len(found), len(found.single), len(found.table())) == (0, 50, 0)


@pytest.mark.parametrize("genes", [1, 2])
def test_the_smallest_matrices_can_be_scanned(synthetic, genes):
    x = synthetic.iloc[:genes]
    assert disagreements(x, attractors.scan(x), x.index) == []


def test_seeds_that_are_still_moving_are_counted_apart(synthetic, monkeypatch):
    monkeypatch.setattr(_search, "APPROACH_ROUNDS", 1)
    monkeypatch.setattr(_search, "SETTLE_ROUNDS", 1)
    found = attractors.scan(synthetic)
    assert len(found.unsettled) > 0
    assert len(found.unsettled) + len(found.single) + sum(len(a.seeds) for a in found) == 300


@pytest.mark.slow
def test_neither_threads_nor_units_change_the_result(synthetic, monkeypatch):
    monkeypatch.setattr(_search, "BLOCK", 16)
    monkeypatch.setattr(_search, "FEW", 0)
    with threadpool_limits(1):
        one = attractors.scan(synthetic).table()
    with threadpool_limits(2):
        pd.testing.assert_frame_equal(attractors.scan(synthetic).table(), one, check_exact=True)
    pd.testing.assert_frame_equal(attractors.scan(synthetic * 1e50).table(), one, atol=1e-4)


@pytest.mark.slow
def test_no_attractor_of_cafrs_ovarian_example_is_lost(paper_data):
    x = datasets.cafr_ovarian()
    found = attractors.scan(x)
    assert len(found) >= 19
    assert disagreements(x, found, x.index) == []


@pytest.mark.slow
def test_shortcuts_keep_the_answer_on_a_cohort_with_outliers(paper_data):
    x = preprocess.filter_genes(datasets.expression("GBM")).sample(1500, random_state=0)
    assert len(disagreements(x, attractors.scan(x), x.index[:200])) <= 2
