import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

from omicslib import InputError, Network, datasets, fusion
from tests.benchmarks import baselines

PATH = Network.from_edges([("A", "B"), ("B", "C"), ("C", "D")])


def random_layers(n, densities=(0.06, 0.03, 0.002), seed=0):
    rng = np.random.default_rng(seed)
    return [Network(pd.RangeIndex(n), sparse.random_array((n, n), density=d, rng=rng)) for d in densities]


def difference(ours, theirs):
    return np.abs(np.asarray(ours) - np.asarray(theirs)).max() / np.abs(np.asarray(theirs)).max()


def test_g_equals_the_original_programs_after_50_rounds(reference):
    folder = reference / "fusion"
    layers = [Network.from_edges(pd.read_table(folder / f"layer{i}.tsv")) for i in (1, 2, 3)]
    start, expected = (pd.read_table(folder / name, index_col=0) for name in ("G0.tsv", "G50.tsv"))
    g = fusion.fuse(layers, iterations=50, start=start[::-1]).G
    assert g.columns.equals(expected.columns)
    assert difference(g.loc[expected.index], expected) < 1e-4


@pytest.mark.parametrize(("n", "k"), [(63, 1), (64, 5), (129, 17), (300, 64), (330, 67)])
@pytest.mark.parametrize("start", ["program", "random"])
def test_kernels_equal_the_plain_rounds_across_padding_edges(n, k, start):
    layers = random_layers(n, (0.06, 0.002, 0, 0.03))
    first = fusion.fuse(layers, k, 0, start).G.to_numpy()
    expected = baselines.fusion([layer.adjacency for layer in layers], first, 30)
    assert difference(fusion.fuse(layers, k, 30, start).G, expected) < 1e-4


@pytest.mark.slow
def test_kernels_are_right_on_a_processor_without_wide_vectors(tmp_path):
    tests = [__file__, "-k", "original_programs_after_50_rounds or 330-67"]  # 67 columns take both neighbour loops
    narrow = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-m", "pytest", *tests], env=os.environ | narrow, capture_output=True)
    assert done.returncode == 0, done.stdout


def test_nearly_equal_columns_are_fitted_as_in_float64():
    layers, rng = random_layers(100), np.random.default_rng(1)
    start = rng.random((100, 4))
    start[:, 3] = start[:, 2] + 1e-3 * rng.random(100)
    expected = baselines.fusion([layer.adjacency for layer in layers], start, 20)
    assert difference(fusion.fuse(layers, 4, 20, pd.DataFrame(start)).G, expected) < 1e-5


def test_error_is_that_of_the_dense_factors_and_falls():
    layers = dict(zip("xyz", random_layers(150), strict=True))
    fused = fusion.fuse(layers, 6, 80)
    g = fused.G.to_numpy()
    left = sum(((layers[name].adjacency - g @ s.to_numpy() @ g.T) ** 2).sum() for name, s in fused.S.items())
    assert fused.error[80] == pytest.approx(left / sum(2 * layer.n_edges for layer in layers.values()), abs=1e-6)
    assert len(fused.error) == 80
    assert fused.error.diff().max() < 1e-6


@pytest.mark.parametrize("n", [100, 400])
def test_starts_follow_equation_8(n):
    layers = random_layers(n)
    vectors, values, _ = np.linalg.svd(sum(layer.adjacency for layer in layers).toarray())
    parts = np.array([max(v.clip(0), (-v).clip(0), key=np.linalg.norm) for v in vectors.T[:5]]).T
    assert difference(fusion.fuse(layers, 5, 0).G, parts * values[:5]) < 1e-8
    assert difference(fusion.fuse(layers, 5, 0, "paper").G, parts * np.sqrt(values[:5] / 3)) < 1e-8


def test_only_the_seed_changes_a_random_start():
    layers = random_layers(400)
    with threadpool_limits(2):
        again = fusion.fuse(layers, 8, 10, "random", seed=1).G
    assert fusion.fuse(layers, 8, 10, "random", seed=1).G.equals(again)
    assert difference(fusion.fuse(layers, 8, 10, "random", seed=2).G, again) > 0.1


def test_layers_over_different_genes_are_fused_over_their_union():
    other = Network.from_edges([("E", "D"), ("E", "C")])
    fused = fusion.fuse([other, PATH], 2, 20, "random")
    assert fused.G.index.tolist() == list("ABCDE")
    assert fused.G.equals(fusion.fuse([other.reindex("ABCDE"), PATH.reindex("ABCDE")], 2, 20, "random").G)


@pytest.mark.parametrize("unit", [None, "rows", "columns"])
def test_icell_is_the_dense_cut(unit):
    n = 1100  # more than one block
    g = np.random.default_rng(0).random((n, 5)) ** 3 * [1, 2, 3, 4, 5]
    found = fusion.Fusion(pd.DataFrame(g), {}, pd.Series()).network(unit=unit).adjacency.toarray()
    g = g / np.linalg.norm(g, axis=1 if unit == "rows" else 0, keepdims=True) if unit else g
    keep = g @ g.T >= np.sort(g @ g.T)[:, [int(0.99 * n)]]
    assert (found == (keep | keep.T) & ~np.eye(n, dtype=bool)).all()


def test_a_zero_row_stays_zero_and_has_no_edge():
    start = pd.DataFrame(np.random.default_rng(0).random((100, 4)))
    start.loc[7] = 0
    fused = fusion.fuse(random_layers(100), 4, 50, start)
    assert not fused.G.loc[7].any()
    assert fused.network(0.05).degree()[7] == fused.network(0.05, "rows").degree()[7] == 0


@pytest.mark.parametrize("start", ["program", "random"])
def test_more_clusters_than_the_rank_give_an_exact_finite_fit(start):
    star = Network.from_edges([(0, leaf) for leaf in range(1, 400)])
    fused = fusion.fuse([star], 10, 100, start)
    assert np.isfinite(fused.G).all(axis=None)
    assert fused.error[100] < 1e-3


def test_no_genes_by_genes_array_is_held():
    layers = random_layers(6000, [0.001])
    fusion.fuse([PATH], 2, 1)
    tracemalloc.start()
    fusion.fuse(layers, 5, 2, "random").network(0.002)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000 * 6000  # a byte for each pair


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layers": []}, "one or more Networks"),
        ({"layers": PATH}, "one or more Networks"),
        ({"layers": [Network.from_edges([("A", "B")], directed=True)]}, "directed"),
        ({"layers": [Network.from_edges([], genes="AB")]}, "no layer has an edge"),
        ({"layers": [PATH, Network.from_edges([("1", "2")])]}, "shares no gene"),
        ({"k": 5}, "only 4 genes"),
        ({"k": 0}, "k must be"),
        ({"k": 1.5}, "k must be"),
        ({"layers": random_layers(1200, [0.001]), "k": 1100}, "past the limits"),
        ({"iterations": -1}, "iterations must be"),
        ({"start": "svd"}, "start must be"),
        ({"start": pd.DataFrame(1, list("ABC"), [0, 1])}, "no row for 1"),
        ({"start": pd.DataFrame(1, list("ABCD"), [0, 1, 2])}, "has 3 columns"),
        ({"start": pd.DataFrame(np.nan, list("ABCD"), [0, 1])}, "finite"),
        ({"start": pd.DataFrame(-1, list("ABCD"), [0, 1])}, "at least zero"),
        ({"start": pd.DataFrame(0, list("ABCD"), [0, 1])}, "all zeros"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, message):
    with pytest.raises(InputError, match=message):
        fusion.fuse(**{"layers": [PATH], "k": 2} | arguments)


@pytest.mark.slow
def test_breast_cancer_icell_has_the_known_size_and_error(paper_data):
    layers = datasets.tissue_layers("breast", "cancer")
    fused = fusion.fuse(layers, iterations=200)
    assert 8400 <= len(fused.network().genes) <= 8700
    assert 0.85 < fused.error[200] < 0.87
    printed = fusion.error_as_printed(layers, iterations=7)
    assert printed.iloc[[0, -1]].tolist() == pytest.approx([0.894, 0.998], abs=1e-3)


def test_the_normalised_fit_ignores_the_starts_scale_and_genes_without_edges():
    layers = [layer.reindex(range(125)) for layer in random_layers(120)]
    start = fusion.fuse(layers, 6, 0).G
    fits = [fusion.fuse(layers, 6, 30, start * scale) for scale in (1, [0.01, 1, 1, 1, 1, 100])]
    one, other = (fit.normalised() for fit in fits)
    assert (fits[0].clusters != fits[1].clusters).mean() > 0.3 and one.clusters.equals(other.clusters)
    assert list(one.clusters.index) == list(one.network(0.05).genes) == list(range(120))
    assert fits[0].network(0.05).degree()[120:].min() > 0  # as published
    expected = (fits[0].G @ fits[0].S[0] @ fits[0].G.T).iloc[:120, :120]
    assert difference(one.G @ one.S[0] @ one.G.T, expected) < 1e-10
