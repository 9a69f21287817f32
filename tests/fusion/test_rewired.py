"""Rewiring scores, on layers with planted rewired genes."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, Network, datasets, fusion, graphlets
from omicslib.fusion.rewired import turnover_p


@pytest.fixture(scope="module")
def tissue():
    return datasets.tissues(datasets.Inputs(), [])["simulated"]


@pytest.fixture(scope="module")
def ranked(tissue):
    return fusion.rewiring(tissue.cancer, tissue.control)


def test_planted_genes_are_found_whatever_their_degree(tissue, ranked):
    planted = ranked[tissue.truth["rewired"][ranked.index]].sort_values("degree")
    assert (len(planted), planted["degree"].min() <= 3, planted["degree"].max() >= 40) == (24, True, True)
    for third in np.split(planted.index.to_numpy(), 3):
        assert np.isin(third, ranked.index[:36]).sum() >= 7


def test_genes_that_move_between_modules_are_found_in_noisy_layers():
    """Here every edge is drawn afresh in each state, so that every gene changes a little."""
    rng, size = np.random.default_rng(0), 300
    weight, before = rng.lognormal(0, 0.6, size), np.arange(size) % 6
    after = np.where(np.arange(size) < 15, (before + 1) % 6, before)

    def layers(module):
        chance = np.outer(weight, weight) * np.where(module[:, None] == module, 0.12, 0.002)
        return [Network(range(size), np.triu(rng.random(chance.shape) < chance)) for _ in range(3)]

    top = fusion.rewiring(layers(after), layers(before), starts=8).index[:15]
    assert (top < 15).sum() >= 14


@pytest.mark.parametrize("method", ["partners", "graphlets"])
def test_equal_states_give_no_rewiring(tissue, method):
    same = fusion.rewiring(tissue.control, tissue.control, method=method, iterations=20, starts=2)
    assert len(same) > 500
    assert (same[["score", "gained", "lost"]] == 0).all(axis=None)


@pytest.mark.slow
def test_two_seeds_differ_by_about_the_stated_uncertainty(tissue, ranked):
    other = fusion.rewiring(tissue.cancer, tissue.control, seed=1)
    z = ((ranked["score"] - other["score"]) / np.hypot(ranked["uncertainty"], other["uncertainty"])).dropna()
    assert 0.6 < z.std() < 1.5
    assert ranked["score"].corr(other["score"], method="spearman") > 0.99


def test_the_order_of_genes_and_layers_has_no_effect(tissue):
    turned = {name: layer.reindex(layer.genes[::-1]) for name, layer in reversed(tissue.control.items())}
    first, second = (fusion.rewiring(tissue.cancer, control, starts=2) for control in (tissue.control, turned))
    pd.testing.assert_frame_equal(first, second)


def test_the_distance_is_the_mean_cosine_distance_over_pairs_of_states():
    """With as many clusters as genes, a gene's place is the gene itself, and a profile is a row of the matrix."""
    partners = {"first": "AB", "second": "BC", "third": "CD"}
    ring = [("A", "B"), ("B", "C"), ("C", "D")]
    states = {name: [Network.from_edges([*ring, *(("X", gene) for gene in genes)])] for name, genes in partners.items()}
    row = fusion.rewiring_across(states, k=5, iterations=0, starts=2).loc["X"]
    assert row["distance"] == pytest.approx((0.5 + 0.5 + 1) / 3, abs=1e-5)
    assert row["score"] == pytest.approx(row["distance"] * 2 ** (2 / 3))


def test_the_published_score_is_equations_15_and_16_on_the_two_icells(tissue):
    ours = fusion.rewiring(tissue.cancer, tissue.control, method="graphlets", k=12, iterations=30, start="paper")
    icells = (fusion.fuse(layers, 12, 30, "paper").network() for layers in tissue.states.values())
    orbits = [f"o{i}" for i in (0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11)]
    c, h = (graphlets.orbit_counts(icell).loc[ours.index, orbits] for icell in icells)
    w = 1 - np.log([1, 2, 2, 3, 4, 3, 3, 4, 3, 4, 4]) / np.log(73)
    expected = (w * abs(np.log(h + 1) - np.log(c + 1)) / np.log(np.maximum(h, c) + 2)).sum(axis=1) / w.sum()
    np.testing.assert_allclose(ours["score"], expected)
    assert set(ours.index) == set(tissue.truth.query("cancer and control").index)
    assert ours["score"].is_monotonic_decreasing


def test_edges_are_counted_and_a_gene_without_any_is_left_out():
    control = Network.from_edges([("A", "B"), ("B", "C"), ("A", "silenced"), ("lonely", "silenced")])
    cancer = Network.from_edges([("A", "B"), ("B", "C"), ("A", "new"), ("A", "newer")], genes=["lonely"])
    table = fusion.rewiring([cancer], [control], k=2, starts=2)
    assert set(table.index) == set("ABC")
    assert table.loc["A", ["degree", "gained", "lost"]].tolist() == [2.5, 2, 1]
    assert np.isfinite(table).all(axis=None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"method": "cosine"}, "method must be"),
        ({"starts": 1}, "starts must be"),
        ({"starts": 10**6}, "to 1,000"),
        ({"k": 9}, "only 3 genes"),
        ({"seed": -1}, "seed must be"),
        ({"control_layers": {"GI": Network.from_edges([("A", "B")])}}, "same layers"),
        ({"control_layers": {"PPI": Network.from_edges([("1", "2")])}}, "shares no gene"),
        ({"control_layers": {"PPI": Network.from_edges([("X", "Y")], genes="A")}}, "has an edge in each"),
        ({"generic": {"PPI": Network.from_edges([("A", "C")])}}, "not the `generic` ones"),
        ({"generic": [], "method": "graphlets"}, "has no test"),
        ({"control_layers": None}, "control: layers must be"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    layers = {"PPI": Network.from_edges([("A", "B"), ("B", "C")])}
    with pytest.raises(InputError, match=cause):
        fusion.rewiring(**{"cancer_layers": layers, "control_layers": layers, "k": 2} | change)


def test_a_mock_cancer_gains_and_loses_as_many_genes_as_the_real_one(tissue):
    cancer, control = set(tissue.expressed("cancer")), set(tissue.expressed("control"))
    mock = fusion.random_turnover(tissue.generic, cancer, control, seed=3)
    genes = set(mock["PPI"].genes)
    assert (len(genes - control), len(control - genes)) == (len(cancer - control), len(control - cancer))
    assert len((control - genes) & (control - cancer)) < 20
    assert mock["COEX"].n_edges == tissue.generic["COEX"].subnetwork(genes).n_edges


def test_planted_genes_pass_the_test_and_the_score_stays_as_it_is(tissue):
    tested = fusion.rewiring(tissue.cancer, tissue.control, starts=2, generic=tissue.generic)
    assert (tested["q"][tissue.truth["rewired"]] <= 0.05).sum() >= 22
    assert (tested["q"][tissue.truth["steady"]] <= 0.05).sum() <= 3
    pd.testing.assert_frame_equal(
        tested.drop(columns=["p", "q"]), fusion.rewiring(tissue.cancer, tissue.control, starts=2)
    )


@pytest.mark.slow
def test_mock_cancers_give_next_to_no_call(tissue):
    states = [tissue.expressed(state) for state in tissue.states]
    mocks = [fusion.random_turnover(tissue.generic, *states, seed) for seed in range(4)]
    tables = pd.concat([fusion.rewiring(mock, tissue.control, starts=2, generic=tissue.generic) for mock in mocks])
    assert 0.03 <= (tables["p"] <= 0.05).mean() <= 0.07 and (tables["q"] <= 0.05).sum() <= 2


def test_p_is_the_chance_of_a_turnover_that_moves_the_profile_as_far():
    """If each gene is its own place, a profile is a set of partners, and all 256 turnovers can be listed."""
    star = Network.from_edges([("X", gene) for gene in "ABCDEFGH"])
    cancer, control = star.genes.isin(list("XAEFG")), star.genes.isin(list("XABCD"))
    states, on = np.array(list(product([0, 1], repeat=8)))[1:], np.repeat([2 / 5, 3 / 4], 4)
    chance = np.where(states, on, 1 - on).prod(axis=1)
    expected = chance[states[:, :4].sum(axis=1) / np.sqrt(states.sum(axis=1)) <= 0.5].sum() / chance.sum()
    p = [turnover_p(star.adjacency, np.eye(9), cancer, control, np.array([8]), seed) for seed in range(200)]
    assert np.mean(p) == pytest.approx(expected, abs=0.025)


def test_the_score_is_the_mean_over_single_starts(tissue):
    each = fusion.partner_scores(tissue.states, starts=3)
    np.testing.assert_allclose(
        each.mean(axis=1), fusion.rewiring(*tissue.states.values(), starts=3)["score"][each.index]
    )


def test_a_constant_score_agrees_with_nothing():
    assert fusion.agreement(pd.Series([0.0] * 4), pd.Series([1.0, 2, 3, 4]), top=2).tolist() == [0, 0, 1]


@pytest.mark.slow
def test_the_default_holds_still_on_lung_cancer_and_is_not_degree(paper_data):
    states = [datasets.tissue_layers("lung", state) for state in ("cancer", "control")]
    first, second = (fusion.rewiring(*states, seed=seed, starts=5) for seed in (0, 1))
    assert 0.9 <= first["score"].corr(second["score"], method="spearman") < 1
    assert len(first.index[:500].intersection(second.index[:500])) >= 400
    assert abs(first["score"].corr(first["degree"], method="spearman")) <= 0.3
    assert (first["degree"][:500] <= 2).mean() < 0.05
    binding = states[0]["PPI"].edges()  # the cancer activates APP, a hub; its neighbours must not fill the list
    assert first.index[:500].isin(binding[binding.eq("APP").any(axis=1)].to_numpy().ravel()).mean() < 0.25
