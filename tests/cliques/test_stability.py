import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, cliques


@pytest.fixture
def planted():
    """A tight module of six genes, ten genes near the threshold, and noise."""
    rng = np.random.default_rng(0)
    noise = np.repeat([0.1, 0.4, 30], [6, 10, 20])[:, None] * rng.normal(size=(36, 40))
    return pd.DataFrame(rng.normal(size=40) + noise, [f"G{i:02}" for i in range(36)]).add_prefix("S")


def test_leaving_one_out_equals_recomputing_every_correlation(planted):
    before, table = np.corrcoef(planted) >= 0.9, cliques.leave_one_out(planted)
    for sample in planted:
        after = np.corrcoef(planted.drop(columns=sample)) >= 0.9
        assert table.loc[sample, ["lost", "gained"]].tolist() == [
            (before > after).sum() / 2,
            (after > before).sum() / 2,
        ]
    assert table["changed"].is_monotonic_decreasing and table["lost"].any() and table["gained"].any()


def test_genes_seen_in_one_sample_lose_their_edges_without_it():
    table = cliques.leave_one_out(pd.DataFrame([[0, 0, 0, 0, height] for height in (1, 2, 5)]))
    assert table["lost"].to_dict() == {4: 3, 0: 0, 1: 0, 2: 0, 3: 0}


def test_the_bootstrap_equals_rebuilding_from_all_genes(planted):
    table = cliques.bootstrap(planted, resamples=12, seed=3)
    draws = np.random.default_rng(3).integers(40, size=(12, 40))
    genes = [cliques.find_modules(cliques.coexpression_network(planted.iloc[:, draw])).maximal for draw in draws]
    expected = pd.Series(np.concatenate(genes)).value_counts() / 12
    assert table["maximal"][table["maximal"] > 0].to_dict() == pytest.approx(expected.to_dict())
    assert (table["key genes"].head(6) == 1).all() and table["key genes"].min() < 1


def test_resamples_that_are_too_dense_are_counted():
    rng = np.random.default_rng(0)
    table = cliques.bootstrap(pd.DataFrame(rng.normal(size=(30, 50))), 0.1, resamples=4, max_cliques=1)
    assert table.empty and table.attrs["refused"] == 4


def test_a_scan_has_a_row_for_each_threshold_that_is_not_too_dense(planted):
    scan = cliques.threshold_scan(planted, [1, 0.98, 0.05, 0.7], max_cliques=5)
    assert scan["largest_clique"].to_dict() == {0.7: 16, 0.98: 6, 1: 0}
    with pytest.raises(InputError, match="threshold is 2"):
        cliques.threshold_scan(planted, [0.9, 2])


def test_nothing_to_resample_gives_empty_tables(planted):
    assert cliques.bootstrap(planted.tail(20), resamples=2).empty
    assert not cliques.leave_one_out(planted.tail(20)).to_numpy().any()


def test_a_module_is_stable_far_from_the_threshold_and_unstable_on_it():
    rng = np.random.default_rng(0)
    expression = pd.DataFrame(rng.normal(size=60) + 0.33 * rng.normal(size=(20, 60))).rename(index="g{}".format)
    found = {}
    for threshold in (0.7, 0.91):
        genes = cliques.find_modules(cliques.coexpression_network(expression, threshold)).maximal
        found[threshold] = cliques.module_stability(
            cliques.bootstrap(expression, threshold, resamples=10)["maximal"], genes
        )
    assert found[0.7] == 1 and found[0.91] < 0.7


def test_the_jaccard_index_is_the_shared_genes_over_all():
    assert (cliques.jaccard("ABC", "BCD"), cliques.jaccard([], [])) == (0.5, 0)
