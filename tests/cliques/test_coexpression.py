import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from omicslib import InputError, cliques
from omicslib.cliques import coexpression
from omicslib.errors import InputWarning


def factors(genes=300, samples=120, seed=0):
    """Genes that follow one of five signals, each with its own amount of noise."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(5, samples))[rng.integers(5, size=genes)]
    values = 8 + signal + rng.uniform(0.1, 1.5, (genes, 1)) * rng.normal(size=(genes, samples))
    return pd.DataFrame(values, [f"G{i}" for i in rng.permutation(genes)])


def edges(network):
    return {frozenset(edge) for edge in network.edges().to_numpy()}


def plain_edges(frame, r, threshold):
    return {frozenset(frame.index[pair]) for pair in np.argwhere(np.triu(r >= threshold, 1))}


@pytest.mark.parametrize("threshold", [0.05, 0.5, 0.8, 0.9, 0.97])
@pytest.mark.parametrize("samples", [5, 120])
def test_edges_equal_those_of_the_full_correlation_matrix(monkeypatch, threshold, samples):
    monkeypatch.setattr(coexpression, "TILE", 64)
    frame = factors(samples=samples)
    network = cliques.coexpression_network(frame, threshold)
    assert edges(network) == plain_edges(frame, np.corrcoef(frame), threshold)
    assert list(network.genes) == sorted(set().union(*edges(network)))


def test_spearman_equals_scipy_with_tied_values():
    frame = factors().round(1)
    network = cliques.coexpression_network(frame, 0.85, "spearman")
    assert edges(network) == plain_edges(frame, spearmanr(frame.T).statistic, 0.85)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("offset", [0, 1e4])
def test_a_pair_at_the_threshold_is_decided_in_float64(seed, offset):
    x, noise = np.random.default_rng(seed).normal(size=(2, 400))
    frame = pd.DataFrame([x, x + 0.4 * noise]) + offset
    r = np.corrcoef(frame)[0, 1]
    assert [cliques.coexpression_network(frame, r + step).n_edges for step in (-1e-12, 0, 1e-12)] == [1, 1, 0]


def test_copies_of_a_gene_are_joined_at_a_threshold_of_one():
    frame = factors(20)
    assert cliques.coexpression_network(pd.concat([frame, 3 * frame.add_suffix("x", axis=0)]), 1).n_edges == 20


def test_a_correlation_that_rests_on_any_one_sample_is_not_pruned():
    spikes = np.repeat(np.eye(100), 2, axis=0) * 100 + np.random.default_rng(0).normal(size=(200, 100))
    assert cliques.coexpression_network(pd.DataFrame(spikes)).n_edges == 100


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_constant_and_all_missing_genes_are_left_out_and_counted(method):
    frame = factors(60)
    spoiled = pd.concat([frame, pd.DataFrame({"flat": 0.1, "level": 0.1, "gone": np.nan}, frame.columns).T])
    with pytest.warns(InputWarning, match="left out 3 constant or mostly missing genes"):
        network = cliques.coexpression_network(spoiled, 0.8, method)
    assert edges(network) == edges(cliques.coexpression_network(frame, 0.8, method))


def test_a_gap_is_imputed_and_an_empty_sample_left_out():
    frame = pd.DataFrame(np.arange(30) + np.random.default_rng(0).normal(0, 0.1, (12, 30)))
    frame.iloc[0, 29], frame[30] = np.nan, np.nan
    with pytest.warns(InputWarning, match="imputed 1 missing"), pytest.warns(InputWarning, match="1 samples"):
        assert cliques.coexpression_network(frame, 0.99).n_edges == 12 * 11 // 2


def test_a_threshold_that_leaves_no_edge_gives_empty_results():
    network = cliques.coexpression_network(factors(), 0.9999)
    assert repr(network) == "Network(0 genes, 0 edges, undirected)"
    assert "no clique" in repr(cliques.find_modules(network))
    assert cliques.hub_scores(network).shape == (0, 12)


def test_a_threshold_whose_cliques_explode_is_named_in_the_refusal():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 100)) + rng.normal(size=100))
    with pytest.raises(InputError, match=r"at threshold 0\.45 .* more than 250,000 cliques"):
        cliques.find_modules(cliques.coexpression_network(frame, 0.45))
    with pytest.raises(InputError, match=r"threshold 0\.45 gives more than 1,000 edges"):
        cliques.coexpression_network(frame, 0.45, max_edges=1000)


@pytest.mark.parametrize("threshold", [1.5, 0, -0.9, np.nan, "high", None, True])
def test_an_impossible_threshold_is_refused(threshold):
    with pytest.raises(InputError, match=f"threshold is {threshold};"):
        cliques.coexpression_network(factors(5), threshold)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame.iloc[:, :2], "at least 3 samples"),
        (lambda frame: frame.set_axis(list("AABCD")), "twice: A"),
        (lambda frame: frame.assign(note="x"), "not numeric: note"),
        (lambda frame: frame.assign(zero=-np.inf), "infinite"),
    ],
)
def test_an_unusable_matrix_is_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        cliques.coexpression_network(spoil(factors(5)))
