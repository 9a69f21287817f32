import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, InputWarning, Network, datasets, diffusion, stats

CHAIN = Network.from_edges([("A", "B"), ("B", "C")], directed=True)
HIT = pd.DataFrame({"s": {"A": True}})


def test_scores_equal_the_original_programs(reference):
    edges, aberrant, differential, expected = (
        pd.read_csv(reference / "netics" / f"{name}.tsv", sep="\t")
        for name in ("network", "aberrant", "differential", "scores")
    )
    network = Network.from_edges(edges, directed=True, genes=expected["gene"])
    scores = diffusion.mediator_scores(network, pd.DataFrame({"s": True}, aberrant["gene"]), differential["gene"])
    assert np.abs(scores["s"][expected["gene"]].to_numpy() - expected["score"]).max() < 1e-10 * expected["score"].max()


@pytest.mark.slow
def test_scores_equal_the_original_programs_on_its_breast_example(paper_data, outside_reference):
    folder = outside_reference / "real" / "netics"
    expected = pd.read_csv(folder / "breast_scores.tsv", sep="\t", index_col=0)
    network, (aberrant, p) = datasets.signalling_network(), datasets.netics_example("breast")
    called = p.index[stats.significant(p)].intersection(network.genes)
    assert set(called) == set(pd.read_csv(folder / "breast_differential.tsv", sep="\t")["gene"])
    scores = diffusion.mediator_scores(network, aberrant[expected.columns], called)
    np.testing.assert_allclose(scores.loc[expected.index], expected, rtol=1e-8)


@pytest.mark.parametrize("restart", [0.001, 0.02, 0.149, 0.15, 0.4, 0.99, 1])
def test_every_score_equals_a_dense_solve_at_any_restart(network, cohort, dense_heat, restart):
    expected = dense_heat(network, cohort[0], restart) * dense_heat(network, cohort[1], restart, backward=True)
    scores = diffusion.mediator_scores(network, *cohort, restart)
    pd.testing.assert_frame_equal(scores, expected, rtol=1e-8, atol=1e-22)


@pytest.mark.parametrize("restart", [0.001, 0.9])
@pytest.mark.parametrize("step", [1, -1, 7])
def test_heat_on_a_long_cycle_is_right_even_where_it_is_tiny(restart, step):
    names = [f"G{i * step % 200:03}" for i in range(200)]
    cycle = Network.from_edges(zip(names, np.roll(names, -1), strict=True), directed=True)
    heat = diffusion.diffuse(cycle, pd.DataFrame({"s": {names[0]: 1.0}}), restart)["s"][names]
    np.testing.assert_allclose(heat, restart * (1 - restart) ** np.arange(200) / (1 - (1 - restart) ** 200), rtol=1e-8)


def test_interchangeable_genes_have_exactly_one_score(network, cohort):
    for restart in (0.001, 0.4):
        members = diffusion.mediator_scores(network, *cohort, restart).filter(like="UNIT", axis=0)
        assert (members.nunique() == 1).all()
        assert (members > 0).all(axis=None)


def test_without_differential_genes_the_score_is_the_forward_heat():
    assert diffusion.mediator_scores(CHAIN, HIT)["s"].tolist() == pytest.approx([0.4, 0.24, 0.144])


@pytest.mark.parametrize(
    "differential",
    [
        {"C"},
        ["C", "C", "elsewhere"],
        pd.Index(["C"]),
        pd.Series({"B": False, "C": True}),
        pd.DataFrame({"s": {"C": 1}}),
    ],
)
def test_differential_genes_may_come_in_any_form(differential):
    assert diffusion.mediator_scores(CHAIN, HIT, differential)["s"].tolist() == pytest.approx([0.0576] * 3)


def test_a_sample_with_nothing_to_diffuse_scores_zero_and_is_named():
    aberrant = pd.DataFrame({"empty": [False, True], "s": [True, True]}, ["A", "elsewhere"])
    with pytest.warns(InputWarning, match="1 of 2 samples .* empty"):
        scores = diffusion.mediator_scores(CHAIN, aberrant, ["C"])
    assert scores.sum().to_dict() == pytest.approx({"empty": 0, "s": 3 * 0.0576})


def test_aliquots_of_one_patient_match_and_normals_do_not():
    aberrant = {
        "mutation": pd.DataFrame({"TCGA-AA-0001-01A-11D": {"A": True}}),
        "copy number": pd.DataFrame({"TCGA-AA-0001-01A-12D": {"A": True}}),
    }
    differential = pd.DataFrame({"TCGA-AA-0001-11A": [True, False], "TCGA-AA-0001-01A-11R": [False, True]}, ["B", "C"])
    for given in (aberrant, aberrant["mutation"]):
        scores = diffusion.mediator_scores(CHAIN, given, differential)
        np.testing.assert_allclose(scores, [[0.0576]] * 3)


@pytest.mark.parametrize(
    ("aberrant", "differential", "restart", "message"),
    [
        (HIT, ["C"], 0, "restart must be"),
        (HIT, ["C"], 1.5, "restart must be"),
        (HIT, ["C"], np.nan, "restart must be"),
        (HIT.rename({"A": "7157"}), ["C"], 0.4, r"no aberrant gene \(7157\) .*\(A, B, C\)"),
        (HIT, ["7157"], 0.4, r"no differential gene \(7157\) .*\(A, B, C\)"),
        (HIT, [], 0.4, "no differential gene"),
        (HIT, pd.DataFrame({"other": {"C": True}}), 0.4, r"no sample .*\(s\).*\(other\)"),
        ({"one": HIT, "two": HIT.add_prefix("x")}, ["C"], 0.4, r"\(s\).*\(xs\)"),
        (HIT * np.nan, ["C"], 0.4, "A in s is nan"),
        (HIT, pd.DataFrame({"s": {"C": 0.03}}), 0.4, "C in s is 0.03"),
        (HIT, pd.Series({"C": 0.03}), 0.4, "p-values"),
        (HIT, "C", 0.4, "a list of genes"),
        (HIT[["s", "s"]], ["C"], 0.4, "twice"),
        (HIT[[]], ["C"], 0.4, "no aberrant gene"),
        (["A"], ["C"], 0.4, "genes x samples"),
    ],
)
def test_bad_input_is_refused_with_its_cause(aberrant, differential, restart, message):
    with pytest.raises(InputError, match=message):
        diffusion.mediator_scores(CHAIN, aberrant, differential, restart)


def test_a_cohort_past_the_limit_is_refused_before_any_work():
    wide = Network.from_edges([("A", "B")], directed=True, genes=map(str, range(60_000)))
    with pytest.raises(InputError, match="over the limit"):
        diffusion.mediator_scores(wide, pd.DataFrame(np.ones((1, 6000), dtype=bool), ["A"]))
