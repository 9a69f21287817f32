"""The samples that rewiring is measured in, and the evidence that rewired genes are held against."""

import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, datasets, stats

GENES = [f"g{i}" for i in range(60)]
SAMPLES = [f"s{i}" for i in range(60)]


@pytest.fixture
def given(tmp_path):
    """Counts of genes that do not differ, where the last 20 samples are sequenced four times as deep."""
    rng = np.random.default_rng(0)
    means = rng.uniform(200, 2000, (60, 1)) * rng.lognormal(0, 0.3, (60, 60)) * np.repeat([1, 4], [40, 20])
    pd.DataFrame(rng.poisson(means), pd.Index(GENES, name="gene"), SAMPLES).to_csv(tmp_path / "counts.csv")
    pd.DataFrame({"source": GENES[1:], "target": GENES[:-1]}).to_csv(tmp_path / "chain.csv", index=False)
    (tmp_path / "wells.csv").write_text("gene,w1,w2\ncontrol,10,11\nG1,5,6\n")
    (tmp_path / "word.csv").write_text("gene,w1,w2\ncontrol,10,11\ng1,5,spilt\n")

    def inputs(columns, deaths=0, batch="", **files):
        pd.DataFrame({"sample": SAMPLES} | columns).to_csv(tmp_path / "sheet.csv", index=False)
        if deaths:
            outcome = {"patient": SAMPLES[:40], "time": range(100, 140), "event": (np.arange(40) < deaths).astype(int)}
            pd.DataFrame(outcome).to_csv(tmp_path / "outcome.csv", index=False)
            files["clinical"] = "outcome.csv"
        files |= {"expression": "counts.csv", "samples": "sheet.csv", "layers": "chain.csv"}
        return datasets.Inputs(batch=batch, **{name: tmp_path / file for name, file in files.items()})

    return inputs


TYPES = {"sample_type": ["Primary Tumor"] * 40 + ["Solid Tissue Normal"] * 20}


def evidence(inputs):
    return datasets.evidence(datasets.tissues(inputs, [], need="control")["counts"])


def test_normals_are_known_by_the_sheet_and_depth_makes_no_gene_differential(given):
    found = evidence(given(TYPES))
    assert [table.shape[1] for table in found.contrast[:2]] == [40, 20]
    assert (stats.tumour_anova(*found.contrast)["q"] <= 0.05).sum() <= 1
    assert str(found.groups) == "tumours (40 samples) against normal tissue (20)"


def test_survival_is_left_out_below_the_least_number_of_deaths(given):
    few = given(TYPES, deaths=3)
    assert evidence(few).cohort is None
    assert any("there are 3 events" in text for _, text in few.notes)
    assert evidence(given(TYPES, deaths=stats.MIN_DEATHS)).cohort.expression.shape[1] == 40


def test_wells_get_the_layers_names_and_a_word_among_them_is_named(given):
    assert list(evidence(given(TYPES, viability="wells.csv")).viability.index) == ["control", "g1"]
    with pytest.raises(InputError, match="g1 has 'spilt'"):
        evidence(given(TYPES, viability="word.csv"))


def test_two_samples_of_a_patient_are_paired_across_the_groups(given):
    columns = {
        "patient": [f"p{i // 2}" for i in range(60)],
        "visit": ["before", "after"] * 30,
        "plate": list("xxyy") * 15,
    }
    pair = datasets.two_groups(given(columns, batch="plate"), "visit", ["before", "after"])["counts"]
    assert list(pair.first) == list(pair.second) == [f"p{i}" for i in range(30)]
    assert pair.batch[0][pair.first.columns].tolist() == list("xy") * 15
    one, other = pair.halves()
    assert list(one.first) == list(one.second) and sorted([*one.first, *other.first]) == sorted(pair.first)
    assert pair.layers["chain"].n_edges == 59


def test_a_column_of_sample_types_can_be_named_as_the_groups(given):
    assert datasets.two_groups(given(TYPES), "sample_type")["counts"].second.shape[1] == 20


def test_samples_of_other_levels_are_counted(given):
    inputs = given({"arm": [1, 2, 3] * 20})
    assert datasets.two_groups(inputs, "arm", [3, 1])["counts"].labels == ("3", "1")
    assert ("counts", "20 tumours with another arm, or none, are left out") in inputs.notes


@pytest.mark.parametrize(
    ("groups", "levels", "cause"),
    [
        ("", [], "has one group"),
        ("arms", [], "did you mean arm"),
        ("arm", [], "two of the 3 values of arm: a, b, c"),
        ("arm", ["a", "z"], "no sample has arm = z"),
        ("", ["a", "b"], "`groups`, which was not given"),
    ],
)
def test_groups_that_cannot_be_made_name_the_remedy(given, groups, levels, cause):
    with pytest.raises(InputError, match=cause):
        datasets.two_groups(given({"arm": list("abc") * 20}), groups, levels)


@pytest.mark.slow
def test_breast_cancer_has_normal_tissue_and_the_recommended_endpoint(paper_data, monkeypatch):
    monkeypatch.setattr("omicslib.datasets.sources.atlas.essential_genes", lambda tissue: None)  # slow to parse
    found = datasets.evidence(datasets.tissues(datasets.Inputs("paper"), ["breast"])["breast"])
    assert found.cohort.endpoint.startswith("progression")
    fold = stats.tumour_anova(*found.contrast)["log2_fold"]
    assert fold["MKI67"] > 2 and fold["CAV1"] < -2  # proliferation rises, and fat and stroma fall


def test_correcting_batches_keeps_the_true_difference_between_the_groups(tmp_path):
    rng, treated, late = np.random.default_rng(0), np.repeat([1, 0], 30), np.repeat([1, 0, 1, 0], [26, 4, 4, 26])
    values = pd.DataFrame(rng.normal(8, 0.5, (400, 60)) + rng.normal(0, 1, (400, 1)) * late, columns=SAMPLES)
    values += rng.normal(0, 1, (400, 1))
    values.iloc[:40] += 2 * treated
    values.add_prefix("g", axis=0).rename_axis("gene").to_csv(tmp_path / "logs.csv")
    pd.DataFrame({"sample": SAMPLES, "arm": treated, "run": late}).to_csv(tmp_path / "sheet.csv", index=False)
    inputs = datasets.Inputs(batch="run", expression=tmp_path / "logs.csv", samples=tmp_path / "sheet.csv")
    pair = datasets.two_groups(inputs, "arm", [1, 0])["logs"]
    difference = (pair.first.mean(axis=1) - pair.second.mean(axis=1))[[f"g{i}" for i in range(400)]]
    assert difference[:40].mean() == pytest.approx(2, abs=0.15)
    assert difference[40:].std() < 0.3  # the batches alone would give 0.73
