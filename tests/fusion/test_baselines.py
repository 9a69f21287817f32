import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from omicslib import InputError, Network, fusion

BASELINES = {
    "MCL": lambda layers, k: fusion.mcl_clusters(layers),
    "SNF": fusion.snf_clusters,
    "SC-ML": fusion.scml_clusters,
    "GraphFuse": fusion.graphfuse_clusters,
}


def planted(n, inside, outside, hidden=(None, None)):
    """Layers over four modules; each layer has no edge within the module that `hidden` names for it."""
    rng, module, layers = np.random.default_rng(0), np.arange(n) % 4, []
    for missing in hidden:
        chance = np.where((module[:, None] == module) & (module != missing), inside, outside)
        layers.append(Network(pd.RangeIndex(n), sparse.csr_array(np.triu(rng.random((n, n)) < chance))))
    return layers, module


def spectral(matrix, k):
    return KMeans(k, n_init=10, random_state=0).fit_predict(normalize(np.linalg.eigh(matrix)[1][:, -k:]))


@pytest.mark.parametrize("baseline", BASELINES)
def test_modules_that_no_single_layer_shows_are_found(baseline):
    layers, module = planted(120, 0.6, 0.005, hidden=(0, 1, 2))
    assert adjusted_rand_score(module, BASELINES[baseline](layers, 4)) > 0.95


@pytest.mark.parametrize("baseline", BASELINES)
def test_genes_and_layers_without_edges_do_no_harm(baseline):
    layers, module = planted(80, 0.7, 0.005)
    layers = [*(layer.reindex(range(85)) for layer in layers), Network.from_edges([], genes=range(85))]
    clusters = BASELINES[baseline](layers, 4)
    assert len(clusters) == 85
    assert adjusted_rand_score(module, clusters[:80]) > 0.95


def test_mcl_equals_the_dense_process_without_pruning():
    layers, _ = planted(150, 0.05, 0.005)
    walk = normalize((layers[0].union(layers[1]).adjacency + np.eye(150)), "l1")
    for _ in range(100):
        walk = normalize((walk @ walk) ** 2, "l1")
    assert adjusted_rand_score(sparse.csgraph.connected_components(walk > 1e-4)[1], fusion.mcl_clusters(layers)) > 0.98


@pytest.mark.parametrize("n", [200, 700])
def test_scml_equals_the_dense_definition(n):
    layers, module = planted(n, 16 / n, 5 / n)
    dense = [layer.adjacency.toarray() for layer in layers]
    laplacians = [np.eye(n) - a / np.sqrt(np.outer(a.sum(0), a.sum(0))).clip(1) for a in dense]
    subspaces = [np.linalg.eigh(laplacian)[1][:, :4] for laplacian in laplacians]
    expected = spectral(0.5 * sum(u @ u.T for u in subspaces) - sum(laplacians), 4)
    assert adjusted_rand_score(expected, module) < 0.9  # so agreement is not just both finding the truth
    assert adjusted_rand_score(expected, fusion.scml_clusters(layers, 4)) > 0.99


def test_snf_equals_the_dense_definition():
    def status(w):
        w = normalize(w - np.diag(w.diagonal()), "l1") / 2 + np.eye(200) / 2
        return (w + w.T) / 2

    layers, module = planted(200, 0.08, 0.025)
    one, two = (normalize(layer.adjacency + np.eye(200), "l1") for layer in layers)
    p, q = (status(layer.adjacency.toarray()) for layer in layers)
    for _ in range(20):
        p, q = status(one @ q @ one.T), status(two @ p @ two.T)
    fused = p + q - np.eye(200)
    expected = spectral(fused / np.sqrt(np.outer(fused.sum(0), fused.sum(0))), 4)
    assert adjusted_rand_score(expected, module) < 0.9
    assert adjusted_rand_score(expected, fusion.snf_clusters(layers, 4)) > 0.99


def test_bad_input_is_refused():
    layers, _ = planted(40, 0.5, 0.05)
    with pytest.raises(InputError, match="two or more layers"):
        fusion.snf_clusters(layers[:1], 4)
    with pytest.raises(InputError, match="at most 6,000 genes"):
        fusion.snf_clusters([layer.reindex(range(6001)) for layer in layers], 4)
    with pytest.raises(InputError, match="inflation"):
        fusion.mcl_clusters(layers, 1)
    with pytest.raises(InputError, match="only 40 genes"):
        fusion.scml_clusters(layers)


def test_wssnmtf_equals_its_updates_on_dense_matrices():
    layers, _ = planted(90, 0.5, 0.05)
    dense = [layer.adjacency.toarray() for layer in layers]
    g = normalize(fusion.fuse(layers, 4, 0, "paper").G, axis=0) + 0.01 / np.sqrt(90)
    blocks = [g.T @ a @ g for a in dense]
    for _ in range(30):
        blocks = [s * (g.T @ a @ g) / (g.T @ (a * (g @ s @ g.T)) @ g + 0.1) for a, s in zip(dense, blocks, strict=True)]
        fitted = [a * (g @ s @ g.T) for a, s in zip(dense, blocks, strict=True)]
        n, p = (sum(x @ g @ s for x, s in zip(each, blocks, strict=True)) for each in (dense, fitted))
        g = g * np.sqrt((n + g @ p.T @ g) / (p + g @ n.T @ g))
    clusters, history = fusion.wssnmtf(layers, 4, iterations=30)
    assert adjusted_rand_score(g.argmax(axis=1), clusters) == 1
    assert history["error"].iloc[-1] == pytest.approx(((np.array(dense) - fitted) ** 2).sum() / np.sum(dense))
    assert history["error"].iloc[-1] < history["error"].iloc[0] / 2
