"""Notebooks 14 to 16 from the command line, on a user's files alone."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.slow

GENES = [f"{team}{i}" for team in ("Wnt", "Myo", "Cyp") for i in range(20)]


@pytest.fixture
def run(tmp_path, run_notebook):
    """Three teams of genes, and one gene with five partners in each of the first two."""
    rng = np.random.default_rng(0)
    for name in ("binding", "coex"):
        edges = [(a, b) for a, b in combinations(GENES, 2) if a[:3] == b[:3] and rng.random() < 0.4]
        edges += [("Mover", gene) for gene in GENES[:5] + GENES[20:25]]
        pd.DataFrame(edges, columns=["source", "target"]).to_csv(tmp_path / f"{name}.csv", index=False)

    def notebook(number, **parameters):
        folder = run_notebook(number, layers=["binding.csv", "coex.csv"], k=3, iterations=20, **parameters)
        return lambda name: pd.read_csv(folder / f"{name}.tsv", sep="\t", index_col=0)

    return notebook


def test_two_matrices_show_the_gene_that_changes_teams(run, tmp_path):
    rng, genes = np.random.default_rng(1), [*GENES, "Mover"]
    for name, count, silent in (("sick", 30, GENES[:5]), ("well", 4, GENES[20:25])):
        table = pd.DataFrame(rng.uniform(50, 500, (61, count)), genes, [f"{name}-{i}" for i in range(count)])
        table.loc[silent] = 2.0
        table.to_csv(tmp_path / f"{name}.csv")
    outcome = {"patient": [f"sick-{i}" for i in range(30)], "time": rng.integers(9, 900, 30), "event": [0, 1] * 15}
    pd.DataFrame(outcome).to_csv(tmp_path / "outcome.csv", index=False)
    (tmp_path / "wells.csv").write_text("gene,a,b,c\nluc,98,100,102\nMover,39,40,41\n")
    files = {"expression": "sick.csv", "normals": "well.csv", "clinical": "outcome.csv", "viability": "wells.csv"}
    read = run(
        "14",
        **files,
        viability_control="luc",
        expressed_above=10,
        starts=3,
        compared_starts=1,
        copies=1,
        random_genes=10,
    )
    assert read("rewiring_sick").iloc[0][["gained", "lost"]].tolist() == [10, 10]
    assert read("rewiring_sick").index[0] == "Mover"
    assert read("knockdowns").loc["Mover", "percent"] == 40
    assert {"cohort, corrected", "differential"} <= set(read("validation")["test"])


def test_three_gene_lists_show_the_teams_that_never_change(run, tmp_path):
    for i in range(3):
        silent = GENES[3 * i : 3 * i + 3]  # of the first team only, which tips Mover toward the second
        (tmp_path / f"type{i}.txt").write_text("\n".join(gene for gene in [*GENES, "Mover"] if gene not in silent))
    ranking = run("15", cancer_genes=[f"type{i}.txt" for i in range(3)], starts=3, gene="Mover")("ranking")
    assert len(ranking) == 61 - 9
    assert ranking["partner_score"].idxmax() == "Mover"
    assert (ranking.loc[GENES[20:], "partner_score"] == 0).all()


@pytest.fixture
def two_matrices(tmp_path):
    """Counts in which every gene is expressed in both groups, and Mover follows Myo in one and Wnt in the other."""
    rng, tables = np.random.default_rng(2), []
    for name, team in (("sick", 1), ("well", 0)):
        logs = 0.6 * rng.normal(size=(3, 50))[[*np.repeat(range(3), 20), team]] + rng.normal(0, 0.3, (61, 50))
        table = pd.DataFrame(rng.poisson(500 * np.exp(logs)), [*GENES, "Mover"]).add_prefix(name)
        table.to_csv(tmp_path / f"{name}.csv")
        tables.append(table)
    return tables


def test_notebook_14_leads_with_the_rewiring_that_on_or_off_calls_cannot_see(run, two_matrices):
    read = run("14", expression="sick.csv", normals="well.csv", starts=2, compared_starts=1, copies=0)
    assert (read("rewiring_sick")["score"] == 0).all()
    assert read("measured_rewiring_sick").index[0] == read("shortlists").iloc[0, 0] == "Mover"


def test_notebook_16_compares_two_levels_of_a_column_within_batches(run_notebook, tmp_path, two_matrices):
    both = pd.concat(two_matrices, axis=1)
    both.to_csv(tmp_path / "both.csv")
    sheet = {"sample": both.columns, "arm": ["treated"] * 50 + ["placebo"] * 50, "plate": ["x", "y"] * 50}
    pd.DataFrame(sheet).to_csv(tmp_path / "sheet.csv", index=False)
    folder = run_notebook("16", expression="both.csv", samples="sheet.csv", groups="arm", batch="plate", shuffles=200)
    best = pd.read_csv(folder / "rewiring.tsv", sep="\t", index_col=0).iloc[0]
    assert best.name == "Mover" and best["q"] <= 0.05 and "Wnt" in best["joins"] and "Myo" in best["leaves"]
    assert "within 2 batches" in (folder / "methods.txt").read_text()


def test_notebook_16_names_the_genes_and_the_set_that_differ_where_nothing_is_rewired(run_notebook, tmp_path):
    rng, genes = np.random.default_rng(3), [f"g{i}" for i in range(200)]
    logs = pd.DataFrame(8 + rng.normal(size=(10, 40)).repeat(20, axis=0) + rng.normal(size=(200, 40)), genes)
    logs.iloc[:20, 20:] += 3
    logs.add_prefix("s").to_csv(tmp_path / "logs.csv")
    sheet = pd.DataFrame({"sample": logs.add_prefix("s").columns, "lineage": ["B"] * 20 + ["T"] * 20})
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    sets = ["\t".join([f"team {i}", "", *genes[20 * i : 20 * i + 20]]) for i in range(10)]
    (tmp_path / "teams.gmt").write_text("\n".join(sets))
    files = {"expression": "logs.csv", "samples": "sheet.csv", "gene_sets": "teams.gmt"}
    folder = run_notebook("16", **files, groups="lineage", shuffles=200)
    table, found = (pd.read_table(folder / f"{name}.tsv", index_col=0) for name in ("differential", "gsea_level"))
    assert set(table.index[:20]) == set(genes[:20])
    assert list(found.index[found["clear"]]) == ["team 0"]  # the other teams move together, and fool GSEA's own q
    findings = " ".join(json.loads((folder / "report.json").read_text())["findings"])
    assert f"higher in T: {table.index[0]}," in findings and "team 0" in findings
