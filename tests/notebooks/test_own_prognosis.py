"""Notebooks 42 and 43 on a user's files, whose genes are in none of the paper's tables."""

import gzip
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from lifelines.statistics import logrank_test

from omicslib import datasets
from omicslib.report.claims import about

pytestmark = pytest.mark.slow

GENES = pd.Index([f"w{i}" for i in range(160)], name="gene")
REAL, ECHO, BATCH = (list(GENES[start : start + 15]) for start in (0, 50, 100))


@pytest.fixture
def files(tmp_path):
    """Two cohorts. One programme raises the hazard, one only follows the grade, and one follows a batch that is ill."""
    rng = np.random.default_rng(0)
    for name in ("north", "south"):
        patients = pd.Index([f"{name}{i}" for i in range(240)], name="patient")
        real, grade, batch = rng.normal(size=240), rng.integers(1, 4, 240), rng.integers(0, 2, 240)
        values = pd.DataFrame(rng.normal(8, 0.4, (160, 240)), GENES, patients)
        values.loc[REAL] += real
        values.loc[ECHO] += grade + rng.normal(0, 0.7, 240)
        values.loc[BATCH] += 2 * batch
        values.to_csv(tmp_path / f"{name}.csv")
        months = rng.exponential(300 * np.exp(-0.7 * real - 0.9 * grade - 0.6 * batch)).round(2)
        known = {"RFS_MONTHS": months, "RFS_STATUS": 1, "grade": grade, "batch": np.array(["a", "b"])[batch]}
        pd.DataFrame(known, patients).to_csv(tmp_path / f"{name}_patients.csv")
    return {"expression": "north.csv", "clinical": "north_patients.csv"}


def table(folder, name):
    return pd.read_table(folder / f"{name}.tsv")


def test_programmes_are_found_adjusted_for_grade_and_validated_without_the_flagged(files, run_notebook):
    folder = run_notebook("43", **files, validation="south.csv", validation_clinical="south_patients.csv")
    real, echo = sorted(table(folder, "hazards")["metagene"].unique(), key=lambda name: name not in REAL)
    hazards = table(folder, "hazards").set_index(["metagene", "model"])
    assert real in REAL and echo in ECHO
    assert hazards.loc[(echo, "alone"), "p"] < 0.001 and hazards.loc[(echo, "adjusted"), "p"] > 0.05
    assert hazards.loc[(real, "adjusted"), "for"] == "grade"
    results = table(folder, "validation").set_index("metagene")["result"].to_dict()
    assert results == {real: "confirmed", echo: "not taken forward"}
    summary = json.loads((folder / "report.json").read_text())
    caption = next(figure["caption"] for figure in summary["figures"] if figure["name"] == "hazards")
    assert "relapse-free survival" in caption and "grade" in caption and "stage" not in caption
    assert "relapse-free survival" in summary["findings"][0]


def test_signatures_come_from_files_and_adjust_names_the_covariates(files, tmp_path, run_notebook):
    pd.DataFrame({"mine": GENES.isin(REAL) * 0.9 - 0.1}, GENES).to_csv(tmp_path / "weights.tsv", sep="\t")
    (tmp_path / "sets.gmt").write_text("\t".join(["$sparse^$", "", *ECHO[:4], *"ABCDEFG"]) + "\n")
    folder = run_notebook("43", **files, signatures="weights.tsv", gene_sets="sets.gmt", adjust=["grade", "batch"])
    adjusted = table(folder, "hazards").query("model == 'adjusted'").set_index("metagene")
    assert list(adjusted.index) == ["mine", "$sparse^$"] and set(adjusted["for"]) == {"grade, batch"}
    assert adjusted["low"]["mine"] < np.exp(0.7) < adjusted["high"]["mine"]
    assert "$sparse^$ (4 of 11 genes)" in " ".join(json.loads((folder / "report.json").read_text())["cautions"])


def test_an_unused_column_that_predicts_the_outcome_is_a_caution_whose_advice_works(files, tmp_path, run_notebook):
    patients = pd.read_csv(tmp_path / "north_patients.csv").drop(columns="batch")
    patients.rename(columns={"grade": "x7"}).to_csv(tmp_path / "north_patients.csv", index=False)
    (tmp_path / "sets.gmt").write_text("\t".join(["echo", "", *ECHO]) + "\n")
    folder = run_notebook("43", **files, signatures="sets.gmt", random_sets=0)
    cautions = "\n".join(json.loads((folder / "report.json").read_text())["cautions"])
    assert "hold nothing fixed" in cautions and table(folder, "hazards")["p"].max() < 0.001
    (advice,) = shlex.split(re.search("`x7` predicts the outcome.* -p adjust (.*)", cautions)[1])
    folder = run_notebook("43", **files, signatures="sets.gmt", random_sets=0, adjust=advice)
    assert table(folder, "hazards").set_index("model")["p"]["adjusted"] > 0.05


def test_the_gallerys_command_draws_figure_1_from_a_geo_series(tmp_path, run_notebook):
    rng, names = np.random.default_rng(0), [f"GSM{600000 + i}" for i in range(79)]
    published = datasets.published_attractors()
    genes = [*published["mesenchymal"].index[:40], *published["mitotic"].index]
    values = pd.DataFrame(rng.normal(8, 0.5, (len(genes), 79)), range(2315554, 2315554 + len(genes)), names).round(3)
    values.iloc[:40] += rng.normal(size=79).round(3)
    tissues = ["tissue: oral squamous cell carcinoma"] * 57 + ["tissue: normal oral mucosa"] * 22
    head = [
        ["!Series_title", "Simulated"],
        ["!Sample_geo_accession", *names],
        ["!Sample_characteristics_ch1", *tissues],
    ]
    text = "".join("\t".join([row[0], *map(json.dumps, row[1:])]) + "\n" for row in head)
    body = values.rename_axis("ID_REF").to_csv(sep="\t")
    series = f"{text}!series_matrix_table_begin\n{body}!series_matrix_table_end\n"
    (tmp_path / "series_matrix.txt.gz").write_bytes(gzip.compress(series.encode()))
    assigned = [f"NM_{i:06} // {gene} // a protein // 1p36 // {i}" for i, gene in enumerate(genes)]
    pd.DataFrame({"ID": values.index, "gene_assignment": assigned}).to_csv(
        tmp_path / "platform.txt", sep="\t", index=False
    )
    level = values.iloc[:40, :57].mean()
    months = pd.Series(rng.exponential(20 * np.exp(8 - level)).clip(1, 120).round(1), level.index, name="OS_MONTHS")
    months.to_frame().assign(OS_STATUS=(months < 120) * 1).rename_axis("sample").to_csv(
        tmp_path / "survival.tsv", sep="\t"
    )

    words = shlex.split(about("43_attractor_prognosis")["gallery"]["Figure 1"]["command"])
    folder = run_notebook(words[2], **dict(zip(words[4::3], words[5::3], strict=True)))
    high = level > level.mean()
    expected = logrank_test(months[high], months[~high], months[high] < 120, months[~high] < 120).p_value
    ours = table(folder, "subgroups").query("metagene == 'mesenchymal'").iloc[0]
    assert (ours["patients"], ours["p"]) == (57, pytest.approx(expected, rel=1e-3))
    assert (folder / "figures/figure_1.png").exists()


def test_without_outcomes_the_programmes_are_only_scored(files, run_notebook):
    folder = run_notebook("43", expression="north.csv", flagged=True)
    assert table(folder, "levels").shape == (240, 5) and not (folder / "hazards.tsv").exists()


def test_the_users_gistic_file_tells_an_amplicon_from_a_family(files, tmp_path, run_notebook):
    level = pd.read_csv(tmp_path / "north.csv", index_col=0).loc[BATCH].mean()
    calls = pd.DataFrame(2 * np.outer(GENES.isin(BATCH), level > 9), GENES.rename("Gene Symbol"), level.index)
    calls.insert(0, "Cytoband", "3q26")
    calls.insert(0, "Locus ID", range(1000, 1160))
    calls.to_csv(tmp_path / "gistic.txt", sep="\t")
    pd.DataFrame({"chromosome": "chr3", "start": range(1000, 161000, 1000)}, GENES).to_csv(tmp_path / "places.csv")
    folder = run_notebook("42", expression="north.csv", positions="places.csv", copy_number="gistic.txt", window=21)
    strong = table(folder, "localised_attractors").query("strength > 0.4")
    assert len(strong) == 3 and (strong["kind"] == "gain").tolist() == strong["name"].isin(BATCH).tolist()
