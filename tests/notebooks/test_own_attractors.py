"""Notebooks 40 and 41 on a user's files, whose genes are in none of the paper's tables."""

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.slow

MODULE = [f"w{i}" for i in range(12)]


@pytest.fixture
def run(tmp_path, run_notebook):
    rng = np.random.default_rng(0)
    genes, patients = pd.Index([f"w{i}" for i in range(40)], name="gene"), [f"case{i}" for i in range(90)]
    for name in ("south", "north"):
        signal, values = rng.normal(size=90), rng.normal(8, 0.4, (40, 90))
        values[:12] += signal
        pd.DataFrame(values, genes, patients).to_csv(tmp_path / f"{name}.csv")
    (tmp_path / "sets.gmt").write_text("\t".join(["$mine^$", "", *MODULE]) + "\n")

    def run(number, table, **parameters):
        return pd.read_table(run_notebook(number, **{"expression": "north.csv", **parameters}) / f"{table}.tsv")

    return run


def test_programmes_are_named_flagged_validated_and_exported_without_a_scan(run, tmp_path):
    matrix, plate = pd.read_csv(tmp_path / "north.csv", index_col=0), np.arange(90) % 2
    matrix.iloc[20:32] += 3 * plate
    matrix.to_csv(tmp_path / "plates.csv")
    pd.DataFrame({"sample": matrix.columns, "plate": plate}).to_csv(tmp_path / "samples.csv", index=False)
    files = {"expression": "plates.csv", "samples": "samples.csv", "validation": "south.csv", "gene_sets": "sets.gmt"}
    (row,) = run("40", "programmes", **files, scan="false").to_dict("records")
    (folder,) = tmp_path.glob("runs/40_*")
    assert row["label"] == "$mine^$" and row["replicated"]
    assert pd.read_table(folder / "flagged.tsv")[["flag", "replicated"]].to_numpy().tolist() == [["batch", False]]
    weights = pd.read_table(folder / "weights.tsv", index_col=0)
    (name,) = weights.columns
    assert len(weights) == 40 and set(weights[name].nlargest(12).index) == set(MODULE)
    ((title, _, *members),) = (line.split("\t") for line in (folder / "programmes.gmt").read_text().splitlines())
    assert (title, set(members)) == (name, set(MODULE))
    assert pd.read_table(folder / "levels.tsv", index_col=0).shape == (90, 2)
    assert not (folder / "attractors.tsv").exists()
    assert "sought from each" not in (folder / "methods.txt").read_text()


def test_a_cohort_of_noise_gets_an_empty_list_and_says_so(run, tmp_path):
    pd.read_csv(tmp_path / "north.csv", index_col=0).drop(MODULE).to_csv(tmp_path / "noise.csv")
    assert run("40", "programmes", expression="noise.csv").empty
    assert "no programme" in next(tmp_path.glob("runs/40_*/report.json")).read_text()
    assert run("41", "groups", expression="noise.csv").empty


def test_two_cohorts_agree_on_the_module(run):
    groups = run("41", "groups", expression='["north.csv", "south.csv"]', top=12, least_shared=6, strongest=3)
    assert set(groups["genes"][0].split()) == set(MODULE)
