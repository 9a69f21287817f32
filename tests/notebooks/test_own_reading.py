"""Notebook 01 on files as they came, one corrected line of cohort.yaml, and another notebook with that file."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from omicslib.cli import main
from omicslib.datasets.sources import example


@pytest.mark.slow
def test_a_corrected_line_reaches_a_notebook_that_has_no_use_for_outcomes(run_notebook, tmp_path, monkeypatch):
    table = example.breast_extract()[0].iloc[:400, :90]
    table.to_csv(tmp_path / "x.csv")
    columns = {"days": np.arange(90) * 30, "event": [0, 1, 0] * 30, "plate": ["a", "b"] * 45, "q": [0] * 80 + [1] * 10}
    pd.DataFrame(columns, table.columns.rename("patient")).to_csv(tmp_path / "y.csv")
    folder = run_notebook("01", expression="x.csv", clinical="y.csv")
    roles = pd.read_csv(folder / "reading.tsv", sep="\t", index_col=0)["role"]
    assert roles[["days", "event", "plate", "q"]].tolist() == ["time", "event", "technical", "unclassified"]
    assert "-p exclude_column q=1" in " ".join(json.loads((folder / "report.json").read_text())["cautions"])

    (path := folder / "cohort.yaml").write_text(path.read_text().replace("exclude_column: []", "exclude_column: q"))
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(main, ["run", "30", "-f", str(path), "-p", "resamples", "10"])
    assert done.exit_code == 0, done.stderr
    assert "x 80 tumours" in next(tmp_path.glob("runs/30_*/methods.txt")).read_text()
