from itertools import combinations, permutations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omicslib import InputError, Network, cliques
from omicslib.cliques import _walks


def named(graph):
    return nx.relabel_nodes(graph, lambda node: f"G{node:03}")


def brute_force(graph):
    """The cliques, and every pair and chain in order, straight from the definitions."""
    found = sorted((tuple(sorted(c)) for c in nx.find_cliques(graph) if len(c) >= 3), key=lambda c: (-len(c), c))
    apart = {(i, j) for i, j in permutations(range(len(found)), 2) if set(found[i]).isdisjoint(found[j])}
    cross = {(i, j): sum(graph.has_edge(u, v) for u in found[i] for v in found[j]) for i, j in apart}
    pairs = sorted((-count, i, j) for (i, j), count in cross.items() if count and i < j)
    chains = []
    for b in range(len(found)):
        ends = sorted((-cross[a, b], a) for a in range(len(found)) if cross.get((a, b)))
        chains += [(bc, ab + bc, b, a, c) for (ab, a), (bc, c) in combinations(ends, 2) if (a, c) in apart]
    return (
        found,
        [cliques.Module((found[i], found[j]), (-count,)) for count, i, j in pairs],
        [
            cliques.Module((found[a], found[b], found[c]), (cross[a, b], cross[b, c]))
            for _, _, b, a, c in sorted(chains)[:100]
        ],
    )


def assert_exact(graph, top):
    found, pairs, chains = brute_force(graph)
    modules = cliques.find_modules(Network.from_networkx(graph), top=top)
    assert modules.cliques == found
    assert modules.maximal == sorted({gene for clique in found if len(clique) == len(found[0]) for gene in clique})
    assert modules.pairs == pairs[:top]
    assert modules.chains == chains[:top]


@settings(max_examples=150)
@given(st.integers(6, 20), st.floats(0.2, 0.85), st.integers(0, 10**6), st.sampled_from([1, 3, 10, 100]))
def test_best_pairs_and_chains_equal_brute_force_on_random_graphs(genes, density, seed, top):
    assert_exact(named(nx.gnp_random_graph(genes, density, seed)), top)


@pytest.mark.parametrize(
    "graph",
    [
        nx.random_geometric_graph(110, 0.22, seed=1),  # overlapping cliques of many sizes, as in co-expression
        nx.gnp_random_graph(26, 0.62, seed=2),  # more than 64 partners for one clique
        nx.complete_multipartite_graph(*[3] * 4),  # everything ties
    ],
)
def test_best_pairs_and_chains_equal_brute_force_on_larger_graphs(graph):
    assert_exact(named(graph), 10)


def test_cliques_equal_those_of_networkx_where_neighbourhoods_span_several_words():
    graph = named(nx.random_geometric_graph(170, 0.6, seed=0))
    assert max(degree for _, degree in graph.degree) > 128
    found = cliques.find_modules(Network.from_networkx(graph)).cliques
    assert sorted(found) == sorted(tuple(sorted(clique)) for clique in nx.find_cliques(graph))


def test_ties_do_not_depend_on_the_order_of_the_genes():
    network = Network.from_networkx(named(nx.complete_multipartite_graph(*[3] * 5)))
    assert cliques.find_modules(network) == cliques.find_modules(network.reindex(network.genes[::-1]))


@pytest.mark.parametrize("edges", [[], [("A", "B"), ("B", "C")]])
def test_a_network_without_a_clique_gives_an_empty_result_that_says_so(edges):
    modules = cliques.find_modules(Network.from_edges(edges))
    assert (modules.cliques, modules.maximal, modules.pairs, modules.chains) == ([], [], [], [])
    assert "no clique" in repr(modules)
    assert modules.table().empty and modules.sizes().empty and not modules.gene_sets()["key genes"]


def test_cliques_with_no_edge_between_them_are_no_pair():
    modules = cliques.find_modules(Network.from_edges(map(tuple, ["AB", "AC", "BC", "DE", "DF", "EF"])))
    assert (modules.maximal, modules.pairs) == (list("ABCDEF"), [])


@pytest.mark.parametrize("function", [cliques.find_modules, cliques.hub_scores])
def test_exploding_cliques_are_refused_with_what_to_change(function):
    network = Network.from_networkx(nx.complete_multipartite_graph(*[3] * 25))
    with pytest.raises(InputError, match=r"more than 250,000 cliques: raise the correlation threshold.*max_cliques"):
        function(network)


def test_the_limit_on_cliques_can_be_raised():
    network = Network.from_networkx(nx.complete_multipartite_graph(*[3] * 5))
    with pytest.raises(InputError, match="more than 242 cliques"):
        cliques.find_modules(network, max_cliques=242)
    assert len(cliques.find_modules(network, max_cliques=243).cliques) == 3**5


@pytest.mark.parametrize(("steps", "message"), [(0.0001, "too many edges"), (1, "too closely knit")])
def test_a_search_that_runs_out_of_steps_is_refused_rather_than_cut_short(monkeypatch, steps, message):
    monkeypatch.setattr(_walks, "STEPS_PER_CLIQUE", steps)
    with pytest.raises(InputError, match=message):
        cliques.find_modules(Network.from_networkx(nx.gnp_random_graph(50, 0.5, seed=0)))


def test_a_directed_network_and_impossible_limits_are_refused():
    with pytest.raises(InputError, match="directed"):
        cliques.find_modules(Network.from_edges([("A", "B")], directed=True))
    for name in ("top", "max_cliques"):
        with pytest.raises(InputError, match=name):
            cliques.find_modules(Network.from_edges([("A", "B")]), **{name: 0})
