import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform
from scipy.stats import hypergeom

from omicslib import InputError, Network, datasets, fusion
from omicslib.fusion._map_kernels import forces
from omicslib.fusion.maps import _fewest_needed
from omicslib.stats import overlap_p

MODULES = {f"module {i}": set(range(40 * i, 40 * i + 40)) for i in range(6)}


@pytest.fixture(scope="module")
def network():
    return Network.from_networkx(nx.planted_partition_graph(6, 40, 0.4, 0.002, seed=0))


@pytest.fixture(scope="module")
def places(network):
    return fusion.spring_layout(network)


@pytest.fixture(scope="module")
def near(network, places):
    return fusion.neighbourhoods(network, places, percentile=8)


def test_forces_equal_their_plain_sum(network):
    points = np.random.default_rng(0).normal(size=(2, 240)).astype(np.float32)
    apart = (points[:, :, None] - points[:, None, :]).astype(float)
    distance = np.hypot(*apart) + np.eye(240)
    expected = (apart * (1 / distance**2 - network.adjacency.toarray() * distance)).sum(axis=2)
    found, adjacency = np.empty_like(points), network.adjacency
    forces(*points, adjacency.indptr.astype(np.uint32), adjacency.indices.astype(np.uint32), found)
    np.testing.assert_allclose(found, expected, atol=0.02)


def test_layout_puts_each_gene_beside_its_own_module(network, places):
    nearest = np.argsort(squareform(pdist(places)), axis=1)[:, 1]
    assert (nearest // 40 == np.arange(240) // 40).mean() > 0.97
    pd.testing.assert_frame_equal(fusion.spring_layout(network), places)
    assert not fusion.spring_layout(network, seed=1).equals(places)


def test_genes_without_an_edge_are_not_placed():
    places = fusion.spring_layout(Network.from_edges([("A", "B"), ("C", "D")], genes=["E"]))
    assert places.index.tolist() == list("ABCD")
    assert np.isfinite(places).all(axis=None)


@pytest.mark.parametrize("percentile", [0.5, 5, 40, 100])
def test_neighbourhoods_equal_those_from_all_distances(percentile):
    network = Network.from_networkx(nx.gnm_random_graph(400, 600, seed=0))
    places = pd.DataFrame(np.random.default_rng(0).random((400, 2)), columns=["x", "y"])
    distances = shortest_path(network.adjacency.toarray() * squareform(pdist(places)))
    np.fill_diagonal(distances, np.inf)
    finite = np.sort(distances[np.isfinite(distances)])
    radius = max(np.percentile(finite, percentile, method="inverted_cdf"), finite[10 * 400 - 1])
    found = fusion.neighbourhoods(network, places, percentile).adjacency.toarray()
    np.testing.assert_array_equal(found, distances <= radius + 1e-9)


def test_enriched_neighbourhoods_are_those_of_the_hypergeometric_test(network, near):
    rng = np.random.default_rng(0)
    sets = {f"set {i}": {*rng.choice(50, i + 3), *rng.choice(240, 3 * i)} for i in range(40)}
    around = near.adjacency.toarray() + np.eye(240)
    p = {s: hypergeom.sf(around[:, list(g)].sum(axis=1) - 1, 240, len(g), around.sum(axis=1)) for s, g in sets.items()}
    expected = (pd.DataFrame(p) < 0.05 / 40).sum()
    assert expected.sum() > 100
    assert fusion.safe(network, near, sets).sets["neighbourhoods"].to_dict() == expected[expected > 0].to_dict()


def test_planted_modules_become_domains_and_like_sets_merge(network, near):
    found = fusion.safe(network, near, MODULES | {"most of 0": set(range(35))})
    assert len(found.domains) == 6
    assert found.sets.loc["most of 0", "domain"] == found.sets.loc["module 0", "domain"]
    assert found.domains["genes"].is_monotonic_decreasing
    assert found.domains["genes"].to_dict() == found.genes[found.genes > 0].value_counts().to_dict()
    planted = found.sets.loc[[f"module {gene // 40}" for gene in found.genes.index], "domain"]
    assert (found.genes.to_numpy() == planted).mean() > 0.9


def test_a_set_enriched_in_two_places_makes_no_domain():
    chain = Network.from_networkx(nx.path_graph(300))
    near = fusion.neighbourhoods(chain, pd.DataFrame({"x": range(300), "y": 0}))
    found = fusion.safe(chain, near, {"twice": {*range(20), *range(200, 220)}, "once": set(range(100, 120))})
    assert found.sets["domain"].to_dict() == {"twice": 0, "once": 1}


def test_a_map_without_enrichment_is_empty(network, near):
    sets = {"everything": set(range(240))}
    found = fusion.safe(network, near, sets)
    assert found.domains.empty
    assert (found.genes == 0).all()
    assert fusion.domain_test(network, near, sets, shuffles=9).p == 1


def test_planted_domains_beat_every_shuffle(network, near):
    result = fusion.domain_test(network, near, MODULES, shuffles=49)
    assert (result.domains, len(result.shuffled), result.p) == (6, 49, 1 / 50)


def test_unusable_input_is_refused(network, places, near):
    with pytest.raises(InputError, match="share no gene"):
        fusion.safe(network, near, {"other": {"TP53"}})
    with pytest.raises(InputError, match="percentile"):
        fusion.neighbourhoods(network, places, percentile=0)
    with pytest.raises(InputError, match="a number for every gene"):
        fusion.neighbourhoods(network, places.assign(x=np.nan))
    with pytest.raises(InputError, match="at least one edge"):
        fusion.spring_layout(Network.from_edges([], genes="AB"))
    with pytest.raises(InputError, match="up to 30,000 genes"):
        fusion.spring_layout(Network.from_edges((i, i + 1) for i in range(30_000)))
    with pytest.raises(InputError, match="shuffles"):
        fusion.domain_test(network, near, MODULES, shuffles=0)


@pytest.mark.slow
def test_yeast_processes_fall_in_separate_domains(paper_data):
    network, places, gene_sets = datasets.yeast_map()
    found = fusion.safe(network, fusion.neighbourhoods(network, places), gene_sets)
    processes = ["DNA repair", "ribosome biogenesis", "peroxisome organization", "RNA splicing"]
    assert len(set(found.sets.loc[processes, "domain"]) - {0}) == 4


@pytest.mark.parametrize("members", [3, 40, 400])
def test_the_fewest_members_needed_are_where_the_hypergeometric_test_turns(members):
    drawn = np.array([1, 12, 60, 450])
    needed = _fewest_needed(500, members, drawn, 1e-4)
    assert (overlap_p(needed, 500, members, drawn) < 1e-4).all()
    assert (overlap_p(needed - 1, 500, members, drawn) >= 1e-4).all()
