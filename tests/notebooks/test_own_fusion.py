"""Notebooks 10 and 11 on a user's files."""

import json
from functools import partial

import networkx as nx
import pandas as pd
import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path, run_notebook):
    for seed, name in enumerate(["binding", "$coupling^$"]):
        graph = nx.planted_partition_graph(3, 30, 0.5, 0.01, seed=seed)
        (tmp_path / f"{name}.tsv").write_text("".join(f"w{a}\tw{b}\n" for a, b in graph.edges))
    sets = [[f"module {m}", "", *(f"w{30 * m + i}" for i in range(30))] for m in range(3)]
    (tmp_path / "sets.gmt").write_text("".join("\t".join(line) + "\n" for line in sets))

    return partial(run_notebook, layers=["binding.tsv", "$coupling^$.tsv"], iterations=100)


def test_fusion_finds_the_users_gene_sets_and_gives_a_gene_without_edges_no_cluster(run, tmp_path):
    with (tmp_path / "binding.tsv").open("a") as file:
        file.write("lonely\tsilent\n")
    (tmp_path / "on.txt").write_text("\n".join(["lonely", *(f"w{i}" for i in range(90))]))
    folder = run("10", gene_sets="sets.gmt", cancer_genes="on.txt", k=3, top=0.1, core_genes=60)
    clusters, best = (pd.read_table(folder / f"{name}.tsv", index_col=0) for name in ("clusters", "best_pathways"))
    assert clusters.loc["lonely"].isna().all() and clusters["cluster"].equals(clusters["unit cluster"])
    assert [best["set"][clusters["cluster"][f"w{30 * m}"]] for m in range(3)] == [f"module {m}" for m in range(3)]
    assert json.loads((folder / "metrics.json").read_text())["genes"] == 90
    assert pd.read_table(folder / "enrichment.tsv")["iCell"].min() > 95
    assert pd.read_table(folder / "rivals.tsv").notna().all(axis=None)


def test_one_layer_without_gene_sets_is_only_fused(run):
    folder = run("10", layers='["binding.tsv"]', k=3)
    skipped = {step["step"] for step in json.loads((folder / "report.json").read_text())["skipped"]}
    assert {"Enrichment of the clusters", "SNF"} <= skipped
    assert len(pd.read_table(folder / "clusters.tsv")) == 90


def test_stability_of_the_users_layers(run):
    table = pd.read_table(run("11", ks="[3, 9]", starts=3) / "stability.tsv", index_col="k")
    assert table.index.tolist() == [3, 9]
    assert table["even size"].tolist() == [30, 10]
    assert table.notna().all(axis=None)
