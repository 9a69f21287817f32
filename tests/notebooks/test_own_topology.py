"""Notebooks 12 and 13 on a user's files."""

import json
from functools import partial

import networkx as nx
import pandas as pd
import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path, run_notebook):
    for seed, name in enumerate(["binding", "coupling"]):
        graph = nx.planted_partition_graph(3, 40, 0.3, 0.01, seed=seed)
        (tmp_path / f"{name}.tsv").write_text("".join(f"w{a}\tw{b}\n" for a, b in graph.edges))
    sets = [[f"$module_{m}^$", "", *(f"w{40 * m + i}" for i in range(40))] for m in range(3)]
    (tmp_path / "sets.gmt").write_text("".join("\t".join(line) + "\n" for line in sets))

    return partial(run_notebook, layers=["binding.tsv", "coupling.tsv"], k=3, top=0.1)


def test_topology_of_layers_without_a_control(run):
    folder = run("12", replicates=19, core_genes=100)
    networks = pd.read_table(folder / "networks.tsv", index_col=0)
    assert networks.index.tolist() == [f"{kind}, cancer" for kind in ("iCell", "binding", "coupling", "union")]
    assert networks.loc["iCell, cancer", "genes"] == 100
    assert "100 best-connected genes" in (folder / "methods.txt").read_text()
    assert pd.read_table(folder / "model_fits.tsv").notna().all(axis=None)
    assert len(json.loads((folder / "report.json").read_text())["skipped"]) == 1


def test_map_names_the_users_gene_sets(run):
    folder = run("13", gene_sets="sets.gmt", layouts=2, shuffles=20)
    assert set(pd.read_table(folder / "domains_sets.tsv")["name"]) == {f"$module_{m}^$" for m in range(3)}


def test_map_without_gene_sets_is_only_drawn(run):
    folder = run("13", layouts=1)
    assert (folder / "figures/layout.png").is_file()
    assert not (folder / "permutations.tsv").exists()
