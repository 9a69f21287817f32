"""Each notebook runs on the example data with its exercises' answers, and finds what was planted there."""

import json

import nbformat
import pandas as pd
import pytest

from omicslib.base import catalogue


@pytest.mark.parametrize("path", catalogue.shipped(), ids=lambda path: path.stem)
def test_a_notebook_and_its_answers_run_without_the_papers_data(path, tmp_path, monkeypatch, run_notebook):
    (tmp_path / "no data").touch()  # a file, so that nothing can be found or saved under it
    monkeypatch.setenv("OMICSLIB_DATA", str(tmp_path / "no data"))
    folder = run_notebook(path.stem)

    outputs = [output for cell in nbformat.read(folder / path.name, 4).cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert list(folder.glob("figures/*.png")) and json.loads((folder / "metrics.json").read_text())
    assert set(pd.read_csv(folder / "claims.tsv", sep="\t")["verdict"]) <= {"not testable"}
    checks = pd.read_csv(folder / "checks.tsv", sep="\t")
    assert len(checks) and checks["check"][~checks["passed"]].tolist() == []

    summary = json.loads((folder / "report.json").read_text())
    assert summary["findings"] and (summary["methods"]["references"] or path.stem == "00_start_here")
    assert [
        figure["name"] for figure in summary["figures"] if not (folder / figure["files"].get("data", "-")).is_file()
    ] == []
    metrics = json.loads((folder / "metrics.json").read_text())
    assert {name.rpartition(".")[2] for name in metrics} - summary["metrics"].keys() == set()
    kept = nbformat.read(folder / path.name, 4).cells
    assert [cell.source for cell in kept if "paper" in cell.metadata.get("tags", [])] == []
