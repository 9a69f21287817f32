from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from omicslib import Network, diffusion
from omicslib.diffusion import mediators
from tests.diffusion.controls import calls, random_hits

GENES = pd.Index([f"gene {i:04}" for i in range(1000)])
UPSTREAM = list(GENES[100:108])


@pytest.fixture(scope="module")
def funnel():
    """A random network in which eight genes act on M and on its twin, and the first of them on thirty more."""
    edges = [*np.random.default_rng(0).choice(GENES, (6000, 2)), *product(UPSTREAM, ["M", "TWIN"])]
    edges += [*product(UPSTREAM[:1], GENES[500:530]), *product(["M"], GENES[:8]), ("TWIN", "SINK")]
    return Network.from_edges(edges, directed=True, genes=GENES)


@pytest.fixture
def noise():
    return random_hits(GENES, 80, 10, np.random.default_rng(1))


@pytest.fixture
def converging(noise):
    for sample in noise:
        noise.loc[UPSTREAM[sample % 8], sample] = True
    return noise


def test_the_tail_is_that_of_every_possible_draw_of_weights():
    weights, shares = np.array([5, 3, 0, 4, 0, 0, 1]), np.array([1, 1, 1, 0.5])
    upstream = sparse.csr_array((shares, ([6] * 4, range(4))), shape=(7, 7))
    drawn = np.floor(np.array(list(product(weights, repeat=3))) * shares[1:] + 0.5).sum(axis=1)
    p = mediators.mediator_p(upstream, weights, np.zeros(7, dtype=int))
    assert p.tolist() == pytest.approx([1] * 6 + [(drawn >= 3 + 0 + 2).mean()])


def test_reach_is_the_diffused_heat_over_that_of_a_direct_target():
    tree = Network.from_edges([("A", "B"), ("A", "C"), ("B", "D"), ("B", "E"), ("C", "F")], directed=True)
    heat = diffusion.diffuse(tree, pd.DataFrame({"s": {"A": 1.0}}))["s"]
    np.testing.assert_allclose(mediators.reach(tree.adjacency, 0.4).toarray()[1:, 0], heat.iloc[1:] / heat["B"])


def test_a_mediator_leads_with_its_sources_and_its_twin_is_grouped_under_it(funnel, converging):
    result = diffusion.prioritise(funnel, converging)
    assert set(result.index[:2]) == {"M", "TWIN"}
    assert result["role"].iloc[:2].tolist() == ["mediator"] * 2
    assert set(result["group"].iloc[:2]) == {result.index[0]}
    assert set(result.loc["M", "sources"].split(", ")) < set(UPSTREAM)
    assert set(calls(result)) <= {"M", "TWIN", "SINK", *UPSTREAM}
    assert result.loc["M", "z"] > 3


def test_a_gene_that_leads_to_no_differential_gene_mediates_nothing(funnel, converging):
    result = diffusion.prioritise(funnel, converging, list(GENES[:8]))
    assert result.index[0] == "M"
    assert result.loc["TWIN", "p"] == 1


def test_one_great_driver_is_one_finding(funnel, noise):
    noise.loc[UPSTREAM[0], :47] = True
    result = diffusion.prioritise(funnel, noise)
    assert calls(result) == UPSTREAM[:1]
    assert result.loc[UPSTREAM[0], ["role", "observed"]].tolist() == ["driver", noise.loc[UPSTREAM[0]].sum()]
    assert (result["group"][GENES[500:530]] == UPSTREAM[0]).mean() > 0.9


@pytest.mark.parametrize("kind", ["copy number", "aberration"])
def test_the_genes_of_one_amplicon_are_one_source(funnel, noise, kind):
    noise.loc[UPSTREAM, :29] = True
    result = diffusion.prioritise(funnel, {kind: 2 * noise if kind == "copy number" else noise})
    assert result.loc["M", "p"] > 0.05
    assert result["group"][UPSTREAM].nunique() == 1


def test_drivers_on_two_chromosomes_are_two_findings_however_often_they_go_together(funnel, noise):
    for gene in ("TP53", "ATRX", "ERBB2", "GRB7"):
        noise.loc[gene] = np.arange(80) < 35 if gene in ("TP53", "ATRX") else np.arange(80) > 45
    assert set(calls(diffusion.findings(diffusion.prioritise(funnel, noise)))) == {"TP53", "ATRX", "ERBB2"}


def test_hubs_with_the_same_targets_single_out_none_of_them(funnel, noise):
    family = list(GENES[200:206])
    network = funnel.union(Network.from_edges(product(family, GENES[600:660]), directed=True))
    for sample in noise:
        noise.loc[family[sample % 6], sample] = True
    assert set(calls(diffusion.prioritise(network, noise))) == set(family)


def test_the_prior_favours_hubs_and_the_unweighted_q_is_that_of_the_test_without_a_network(network):
    hits = random_hits(network.genes, 60, 5, np.random.default_rng(0))
    hub, leaf = network.degree().idxmax(), network.degree().idxmin()
    hits.loc[[hub, leaf]] = np.arange(120).reshape(2, 60) % 7 == 0
    result = diffusion.prioritise(network, hits).loc[[hub, leaf]]
    assert result["q_unweighted"].tolist() == pytest.approx(diffusion.recurrence(hits)["q"][[hub, leaf]].tolist())
    assert result["q"][hub] < result["q_unweighted"][hub] and result["q"][leaf] > result["q"][hub]


def test_a_driver_outside_the_network_has_its_row_and_its_annotations(funnel, noise):
    noise.loc["LONER"] = np.arange(80) < 30
    result = diffusion.netics(funnel, noise, known=["LONER"], fold_change=pd.Series({"LONER": -2.0}))
    assert result.index[0] == "LONER"
    assert result.iloc[0][["degree", "known_driver", "log2_fold_change"]].tolist() == [0, True, -2]
    assert (result["known_driver"].sum(), result["rank_sum"].isna().sum()) == (1, 1)


def test_aberrations_that_merely_prefer_hubs_make_no_mediators(network):
    weights = np.sqrt(network.degree()) / np.sqrt(network.degree()).sum()
    aberrant = random_hits(network.genes, 60, 10, np.random.default_rng(0), weights)
    assert diffusion.prioritise(network, aberrant).query("q <= 0.05 and role == 'mediator'").empty


def test_random_mirnas_do_not_make_their_targets_mediators(network, cohort):
    rng, mirnas = np.random.default_rng(0), pd.Index([f"mir-{i}" for i in range(25)])
    targets = [(mirna, gene) for mirna in mirnas for gene in rng.choice(network.genes[100:130], 4, replace=False)]
    merged = diffusion.add_regulators(network, Network.from_edges(targets, directed=True))
    kinds = {"mutation": cohort[0], "miRNA": random_hits(mirnas, 40, 8, rng).set_axis(cohort[0].columns, axis=1)}
    assert calls(diffusion.prioritise(merged, kinds)) == []


def test_findings_give_each_group_once_with_its_reason(funnel, converging):
    converging.loc["LONER"] = np.arange(80) < 30
    result = diffusion.prioritise(funnel, {"mutation": converging}, fold_change=pd.Series({"LONER": -2.0}))
    found = diffusion.findings(result)
    assert found.index.isin(["M", "TWIN"]).sum() == 1
    assert found["reason"]["LONER"].startswith("Mutated in 30 tumours, where 0.")
    assert found["reason"]["LONER"].endswith("log2 fold change of -2.0.")
    mediator = found[found["role"] == "mediator"].iloc[0]
    assert mediator["reason"].startswith("Downstream of gene 010")
    assert mediator["evidence"] == "significant"
    assert mediator["grouped"] >= 1
