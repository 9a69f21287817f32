"""The paper's tables, on the public data."""

import pytest

from omicslib import cliques, datasets, preprocess

OUTLIER = "TCGA-14-0871"


@pytest.fixture(scope="module")
def colorectal(paper_data):
    return preprocess.filter_genes(datasets.expression("COADREAD"))


def test_the_printed_lists_add_up_to_the_key_genes_of_table_6():
    assert [len(datasets.published_modules(name)["key genes"]) for name in ("BRCA", "COADREAD", "GBM")] == [47, 61, 38]


@pytest.mark.slow
def test_gbm_without_its_most_influential_tumour_gives_exactly_table_2(paper_data):
    tumours = datasets.expression("GBM")
    assert cliques.leave_one_out(preprocess.filter_genes(tumours)).index[0] == OUTLIER
    modules = cliques.find_modules(cliques.coexpression_network(preprocess.filter_genes(tumours.drop(columns=OUTLIER))))
    assert set(modules.maximal) == datasets.published_modules("GBM")["maximal"]
    assert modules.sizes().tail(1).to_dict() == {11: 6}


@pytest.mark.slow
def test_coadread_gives_all_30_genes_of_table_2_and_two_of_our_own(colorectal):
    modules = cliques.find_modules(cliques.coexpression_network(colorectal))
    ours, printed = set(modules.maximal), datasets.published_modules("COADREAD")["maximal"]
    assert len(printed) == 30 and printed <= ours
    only_ours = {"CD300LF", "CMKLR1"}  # not in the paper: what our copy, with 365 of its 379 tumours, adds
    assert ours - printed == only_ours


@pytest.mark.slow
def test_the_densest_cohort_finishes_at_a_threshold_of_085(colorectal):
    network = cliques.coexpression_network(colorectal, 0.85)
    chain, graph = cliques.find_modules(network).chains[0], network.to_networkx()
    a, b, c = chain.cliques
    assert len(set(chain.genes)) == len(a + b + c)
    assert chain.cross_edges == tuple(sum(graph.has_edge(u, v) for u in end for v in b) for end in (a, c))
