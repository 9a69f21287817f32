"""Notebooks 21 and 22, from the command line, on a user's small files."""

import json

import numpy as np
import pandas as pd
import pytest

GENES, PATIENTS = [f"g{i}" for i in range(300)], [f"TCGA-AB-{i:04}" for i in range(60)]
UPSTREAM, DOWNSTREAM, MEDIATOR = GENES[:6], GENES[6:12], "<b>$x^$"


@pytest.fixture
def run(tmp_path, run_notebook):
    """60 tumours have mutations, and 35 of them have counts, at four times the depth of the normals."""
    rng = np.random.default_rng(0)
    edges = [*rng.choice(GENES[12:], (1200, 2)), *zip(GENES, np.roll(GENES, 13), strict=True)]
    edges += [(gene, MEDIATOR) for gene in UPSTREAM] + [(MEDIATOR, gene) for gene in DOWNSTREAM]
    pd.DataFrame(edges, columns=["source", "target"]).to_csv(tmp_path / "network.csv", index=False)
    pools = (UPSTREAM, UPSTREAM, GENES, GENES, GENES)
    hits = [(rng.choice(genes), f"{patient}-01A-11D") for patient in PATIENTS for genes in pools]
    pd.DataFrame(hits, columns=["gene", "sample"]).to_csv(tmp_path / "aberrations.csv", index=False)
    barcodes = [f"{patient}-01A-12R" for patient in PATIENTS[:35]] + [f"{patient}-11A-12R" for patient in PATIENTS[:12]]
    mean = np.exp(rng.normal(6, 1, (300, 1))) * np.repeat([4, 1], [35, 12])
    mean[6:12, :35] *= 10
    counts = pd.DataFrame(rng.negative_binomial(30, 30 / (30 + mean)), pd.Index(GENES, name="gene"), barcodes)
    counts.to_csv(tmp_path / "expression.csv")
    calls = pd.DataFrame(rng.choice([0, 1, -1, 2], (300, 60), p=[0.9, 0.045, 0.045, 0.01]), counts.index, PATIENTS)
    calls.to_csv(tmp_path / "copy_number.csv")
    (tmp_path / "differential.csv").write_text("\n".join(DOWNSTREAM))
    (tmp_path / "known_genes.csv").write_text(f"gene\n{MEDIATOR}\n")

    def run(number, *names, **parameters):
        folder = run_notebook(number, **{name: f"{name}.csv" for name in ("network", *names)}, **parameters)
        assert not any("SIM0" in table.read_text() for table in folder.glob("*.tsv"))
        tables = {path.stem: pd.read_csv(path, sep="\t", index_col=0) for path in folder.glob("*.tsv")}
        return tables, json.loads((folder / "report.json").read_text())

    return run


def test_a_users_layers_are_used_every_tumour_is_counted_and_every_gene_is_saved(run):
    tables, summary = run("21", "aberrations", "expression")
    assert tables["layers"].index.tolist() == ["mutation alone", "with RNA"]
    assert tables["tumours"]["fate"].value_counts().to_dict() == {"used": 35, "no expression": 25}
    assert summary["findings"][0].startswith("In the 35 tumours") and "25 with no expression" in summary["cautions"][0]
    assert tables["events_per_tumour"].loc["differential", "median"] == 6  # and none from the depth
    assert set(tables["mediators"].index) == {*GENES, MEDIATOR}
    assert tables["mediators"].query("q <= 0.05 and role == 'mediator'").index.tolist() == [MEDIATOR]
    assert {"Protein", "Methylation", "miRNA"} <= {step["step"] for step in summary["skipped"]}


def test_copy_number_alone_is_enough_and_noise_gives_no_call(run):
    tables, _ = run("21", "copy_number")
    assert tables["layers"]["genes with q ≤ 0.05"].to_dict() == {"copy number alone": 0}


def test_methods_are_compared_on_a_users_known_genes(run):
    tables, _ = run("22", "aberrations", "differential", "known_genes", restarts=[0.4], fractions=[0.5])
    assert tables["auc"].iloc[0]["NetICS"] > 0.8 > tables["auc"].iloc[0]["Aberration frequency"]
    parts = tables["parts"].iloc[0]
    assert parts["With forward heat"] > 0.8 > max(parts["Gene-level test"], parts["With shuffled network"])


def test_without_known_genes_the_methods_are_still_compared_for_stability(run):
    tables, summary = run("22", "aberrations", restarts=[0.4], fractions=[0.5])
    assert "auc" not in tables and tables["stability"]["Degree"].tolist() == [1]
    assert summary["findings"]
