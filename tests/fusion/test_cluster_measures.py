from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import false_discovery_control, fisher_exact
from sklearn.metrics import adjusted_rand_score

from omicslib import InputError, Network, fusion


@pytest.fixture(scope="module")
def layers():
    rng = np.random.default_rng(0)
    return {name: Network(pd.RangeIndex(40), sparse.random_array((40, 40), density=0.15, rng=rng)) for name in "xyz"}


def test_enrichment_equals_fishers_test_corrected_over_all_pairs():
    rng = np.random.default_rng(0)
    clusters = pd.Series(rng.choice(list("abcd"), 200))
    chance = [np.where(clusters == "abcd"[i % 4], 0.05 + 0.02 * i, 0.05) for i in range(20)]
    sets = {f"s{i}": set(np.flatnonzero(rng.random(200) < p)) for i, p in enumerate(chance)}
    annotated = set().union(*sets.values())
    members = {label: set(clusters.index[clusters == label]) & annotated for label in "abcd"}
    p = {
        (label, name): fisher_exact([[len(a & b), len(a - b)], [len(b - a), len(annotated - a - b)]], "greater").pvalue
        for label, a in members.items()
        for name, b in sets.items()
    }
    q = {pair: q for pair, q in zip(p, false_discovery_control(list(p.values())), strict=True) if q <= 0.05}
    enriched = set().union(*(members[label] & sets[name] for label, name in q))
    assert 3 < len(q) < 20

    sets["elsewhere"] = {999}
    assert fusion.enriched_sets(clusters, sets).set_index(["cluster", "set"])["q"].to_dict() == pytest.approx(q)
    assert fusion.enriched_percent(clusters.to_frame(), sets)[0] == pytest.approx(100 * len(enriched) / len(annotated))


def test_enrichment_refuses_sets_of_other_genes_and_genes_without_a_cluster():
    with pytest.raises(InputError, match="share no gene"):
        fusion.enriched_sets(pd.Series({"A": 0, "B": 1}), {"s": {"C"}})
    with pytest.raises(InputError, match="no cluster: B"):
        fusion.enriched_sets(pd.Series({"A": 0, "B": np.nan}), {"s": {"A", "B"}})


def test_unit_clusters_ignore_the_scale_of_the_start(layers):
    start = pd.DataFrame(np.random.default_rng(0).random((40, 4)))
    plain, stretched = (fusion.fuse(layers, 4, 30, start * scale) for scale in (1, [1, 1, 1, 100]))
    assert not plain.clusters.equals(stretched.clusters)
    assert fusion.unit_clusters(plain).equals(fusion.unit_clusters(stretched))


def test_stability_equals_the_dense_equations_and_sklearns_rand_index():
    rng, n, k = np.random.default_rng(0), 90, 4
    labels = np.where(rng.random((n, 5)) < 0.6, rng.integers(k, size=(n, 1)), rng.integers(2, size=(n, 5)))
    consensus = (labels[:, None] == labels).mean(axis=2)[~np.eye(n, dtype=bool)]
    p = (n / k - 1) / (n - 1)
    expected = {
        "eta": consensus.var() / (p - p**2),
        "nu": ((consensus - 1 / k) ** 2).sum() / (n * (n - 1) * (1 / k - 1 / k**2)),
        "rand": np.mean([adjusted_rand_score(a, b) for a, b in combinations(labels.T, 2)]),
    }
    assert fusion.stability(pd.DataFrame(labels), k).to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(("shape", "k"), [((10, 1), 2), ((10, 3), 1), ((10, 3), 10)])
def test_stability_refuses_what_has_no_value(shape, k):
    with pytest.raises(InputError):
        fusion.stability(pd.DataFrame(np.zeros(shape)), k)


def test_restarts_differ_within_and_between_seeds(layers):
    one, again, other = (fusion.restarts(layers, 4, starts=3, iterations=20, seed=seed) for seed in (0, 0, 1))
    assert one.clusters.shape == (40, 3)
    assert one.clusters.equals(again.clusters)
    assert len({*one.error, *other.error}) == 6


def test_overlap_equals_set_arithmetic(layers):
    edges = {name: set(layer.edges().itertuples(index=False)) for name, layer in layers.items()}
    table = fusion.layer_overlap(layers)
    assert len(table) == 7
    for name, row in table.iterrows():
        shared = set.intersection(*(edges[layer] for layer in name.split(" + ")))
        assert row["edges"] == len(shared)
        assert row["only"] == len(shared.difference(*(edges[layer] for layer in edges if layer not in name)))


def test_combinations_skip_empty_layers_and_stay_few(layers):
    empty = Network.from_edges([], genes=range(40))
    assert list(fusion.layer_combinations({"x": layers["x"], "y": layers["y"], "o": empty})) == ["x", "y", "x + y + o"]
    assert len(fusion.layer_combinations([layers["x"]] * 8)) == 8 + 8 + 1


def test_best_connected_counts_all_layers_and_breaks_ties_by_name():
    one, two = Network.from_edges([("A", "B"), ("C", "D")]), Network.from_edges([("C", "D"), ("D", "E")])
    assert fusion.best_connected([one, two], 3)[0].genes.tolist() == ["A", "C", "D"]


def test_the_printed_rule_is_the_reciprocal_of_the_right_one(layers):
    start, after = (fusion.fuse(layers, 4, rounds).G.to_numpy() for rounds in (0, 1))
    q = np.linalg.qr(start**2 / after)[0]
    explained = sum(((q.T @ layer.adjacency @ q) ** 2).sum() for layer in layers.values())
    errors = fusion.error_as_printed(layers, 4, 3)
    assert errors[1] == pytest.approx(1 - explained / sum(2 * layer.n_edges for layer in layers.values()), abs=1e-6)
    assert errors[3] > errors[0]
