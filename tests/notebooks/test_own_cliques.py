"""The clique notebooks on a user's small files."""

import json
import subprocess
import sys
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, io

pytestmark = pytest.mark.slow

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
MODULE = ["<b>$x_$", "=A1+1", "m2", "m3", "m4"]
SPIKES = [f"ERCC-{i:05}" for i in range(7)]


@pytest.fixture
def omicslib(tmp_path):
    rng = np.random.default_rng(0)
    signal, patients = rng.normal(size=40), [f"case {i}" for i in range(40)]
    values = np.vstack([signal + 0.15 * rng.normal(size=(5, 40)), rng.normal(size=(20, 40))]) + 8
    table = pd.DataFrame(values, pd.Index(MODULE + [f"n{i}" for i in range(20)], name="gene"), patients)
    table.loc["flat"], table.loc["gone"] = 3.0, np.nan
    table.to_csv(tmp_path / "mine.csv")
    spikes = 8 + rng.normal(size=40) + 0.1 * rng.normal(size=(7, 40))
    pd.concat([table, pd.DataFrame(spikes, SPIKES, patients)]).rename_axis("gene").to_csv(tmp_path / "spiked.csv")
    table.iloc[:25, :3].to_csv(tmp_path / "tiny.csv")
    pd.DataFrame(rng.normal(8, 1, (300, 100)) + rng.normal(size=100)).rename(index="g{}".format).add_prefix("s").to_csv(
        tmp_path / "dense.csv"
    )
    outcome = {"patient": patients, "time": np.ceil(rng.exponential(900 * np.exp(-signal))), "event": 1}
    pd.DataFrame(outcome).to_csv(tmp_path / "clinical.csv", index=False)
    io.write_gene_sets({"mine": MODULE} | {f"other {i}": [f"n{i}"] for i in range(9)}, tmp_path / "sets.gmt")

    def run(line):
        command = [sys.executable, "-m", "omicslib", *line.split(), "--out", "out"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.fixture
def execute(omicslib, tmp_path, monkeypatch):
    """Run a notebook's cells in this process, which saves starting a kernel."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMICSLIB_OUT", "out")

    def run(number, **parameters):
        namespace = {}
        for cell in json.loads(next(NOTEBOOKS.glob(f"{number}_*.ipynb")).read_text())["cells"]:
            if cell["cell_type"] == "code" and "check" not in cell["metadata"].get("tags", []):
                exec("".join(cell["source"]), namespace)
                namespace |= parameters
        return namespace

    with mpl.rc_context():
        yield run


def skipped(folder):
    return {step["step"]: step["why"] for step in json.loads((folder / "report.json").read_text())["skipped"]}


def test_a_sweep_finds_the_module_says_when_there_is_none_and_refuses_an_impossible_threshold(omicslib, tmp_path):
    done = omicslib("sweep 30 -g threshold 0.8,0.9999,1.5 -p expression mine.csv")
    summary = pd.read_csv(tmp_path / "out" / "summary.tsv", sep="\t", index_col="threshold")
    assert summary["edges"].dropna().to_dict() == {0.8: 10, 0.9999: 0}
    assert summary["stability"].dropna().to_dict() == {0.8: 1}
    assert "threshold is 1.5" in done.stdout + done.stderr and "Traceback" not in done.stderr
    found, empty = sorted((path.parent for path in tmp_path.rglob("modules.gmt")), key=lambda path: len(skipped(path)))
    assert io.read_gene_sets(found / "modules.gmt")["mine maximal"] == set(MODULE)
    assert io.read_network(found / "network_mine.graphml").n_edges == 10
    assert "0.9999 leaves no clique" in skipped(empty)["Maximal modules"]
    page = next(found.glob("*.ipynb")).read_text()
    assert "1 constant genes left out" in page


def test_validation_uses_the_users_survival_and_gene_sets(omicslib, tmp_path):
    files = "-p expression mine.csv -p clinical clinical.csv -p gene_sets sets.gmt"
    done = omicslib(f"run 31 {files} -p splits 20 -p draws 19 -p resamples 5")
    assert done.returncode == 0, done.stderr
    folder = tmp_path / "out" / "31_clique_validation"
    assert json.loads((folder / "metrics.json").read_text())["p_shuffled"] == 0.05
    best = pd.read_csv(folder / "enrichment.tsv", sep="\t").iloc[0]
    assert (best["set"], best["q"]) == ("mine", pytest.approx(10 * best["p"], rel=1e-4))
    assert "Immune score" in skipped(folder)


def test_a_table_of_three_samples_gives_no_module(execute):
    with pytest.raises(InputError, match="with 3 samples, chance reaches"):
        execute("30", expression="tiny.csv", threshold=0.8)


def test_a_threshold_whose_cliques_explode_is_refused_by_name(execute):
    with pytest.raises(InputError, match=r"at threshold 0\.45 .* more than 250,000 cliques.* `-p threshold 0"):
        execute("31", expression="dense.csv", threshold=0.45)


def test_validation_says_when_there_is_no_clique(execute, tmp_path):
    execute("31", expression="mine.csv", threshold=0.9999)
    assert "leaves no clique" in skipped(tmp_path / "out")["Validation of mine"]


def test_a_module_of_spike_ins_is_flagged_and_the_next_best_is_given(execute, tmp_path):
    execute("30", expression="spiked.csv", resamples=3)
    sets, summary = (
        io.read_gene_sets(tmp_path / "out/modules.gmt"),
        json.loads((tmp_path / "out/report.json").read_text()),
    )
    assert (sets["spiked maximal"], sets["spiked unflagged maximal"]) == (set(SPIKES), set(MODULE))
    assert any("control probes" in caution for caution in summary["cautions"])
    assert "ERCC" not in " ".join(summary["findings"])


@pytest.mark.parametrize(("keep", "expected"), [(False, MODULE), (True, SPIKES)])
def test_a_flagged_module_is_validated_only_if_asked_for(execute, keep, expected):
    assert execute("31", expression="spiked.csv", keep_flagged=keep, resamples=3)["key"]["spiked"] == sorted(expected)
