import json
from pathlib import Path

import nbformat
import pytest

from omicslib.runner import record, site

SCORECARD = "from pathlib import Path\nprint(Path('data/results/07_tiny/metrics.json').read_text())"


def published(desk):
    return {folder: desk.contents(folder) for folder in ("notebooks", "figures", "data")}


@pytest.mark.slow
def test_reproduce_publishes_the_same_files_every_time_and_resumes(desk):
    desk.notebook("90_scorecard", code=SCORECARD)
    Path("figures/07_tiny").mkdir(parents=True)
    Path("figures/07_tiny/no_longer_drawn.png").touch()

    assert desk.type("reproduce --jobs 2").exit_code == 0

    first = published(desk)
    assert list(desk.contents("figures/07_tiny")) == ["paper.png"]
    assert sorted(desk.contents("data/results/07_tiny")) == ["metrics.json", "seen.json"]
    book = nbformat.read("notebooks/07_tiny.ipynb", as_version=4)
    nbformat.validate(book)
    assert [cell.metadata for cell in book.cells] == [{}, {"tags": ["parameters"]}, {}]
    assert [cell.execution_count for cell in book.cells[1:]] == [1, 2]
    assert book.cells[2].outputs[0].text == "runs/07_tiny/seen.json\n"
    assert sorted(book.metadata) == ["kernelspec", "language_info"]
    assert json.loads(nbformat.read("notebooks/90_scorecard.ipynb", 4).cells[2].outputs[0].text)["double"] == 1.8

    assert desk.type("reproduce").stdout.count("kept") == 2
    assert len(desk.started()) == 1
    assert desk.type("reproduce 7 --force").exit_code == 0
    assert len(desk.started()) == 2
    assert published(desk) == first


def test_a_notebook_edited_while_it_runs_is_not_overwritten_nor_summed_up(desk):
    edit = "import pathlib\np = pathlib.Path('notebooks/07_tiny.ipynb')\n"
    edit += "p.write_text(p.read_text().replace('tiny n', 'N'))"
    desk.notebook("07_tiny", code=edit)
    desk.notebook("90_scorecard")
    result = desk.type("reproduce")
    assert result.exit_code == 1
    assert "07_tiny: the notebook was edited while it ran" in result.stderr
    assert "90_scorecard: not run" in result.stderr
    assert "# A Notebook" in Path("notebooks/07_tiny.ipynb").read_text()


def test_the_scorecard_is_stale_once_a_published_claim_changes(desk, monkeypatch):
    monkeypatch.setattr(record, "bundled", desk.folder.joinpath)
    monkeypatch.setattr(site, "shipped", list)
    desk.notebook("90_scorecard")
    claims = Path("data/results/07_tiny/claims.tsv")
    claims.parent.mkdir(parents=True)
    for verdict in ("differs", "differs", "reproduced"):
        claims.write_text(verdict)
        desk.type("reproduce 90")
    assert len(desk.started()) == 2


@pytest.mark.slow
def test_publishing_keeps_the_metadata_and_leaves_out_a_private_table(desk):
    code = """\
import pandas as pd
from omicslib import datasets, report
r = report.Report("07_tiny", datasets.Inputs())
r.table("patients", pd.DataFrame({"patient": ["MB-" + "0001"]}), shareable=False)
r.table("genes", pd.DataFrame({"gene": ["TP53"]}))
r.finish()"""
    desk.notebook("07_tiny", code=code, needs=["expression"])
    book = nbformat.read("notebooks/07_tiny.ipynb", 4)
    book.cells[2].metadata = metadata = {"jupyter": {"source_hidden": True}, "nbgrader": {"grade_id": "a"}}
    nbformat.write(book, "notebooks/07_tiny.ipynb")
    Path("data/results/07_tiny").mkdir(parents=True)
    Path("data/results/07_tiny/patients.tsv").write_text("MB-0001, as published before")

    assert desk.type("reproduce").exit_code == 0

    book = nbformat.read("notebooks/07_tiny.ipynb", 4)
    assert (book.metadata.omicslib, book.cells[2].metadata) == ({"needs": ["expression"]}, metadata)
    everything = b"".join(filter(None, (file for folder in published(desk).values() for file in folder.values())))
    assert b"MB-0001" not in everything and b"TP53" in Path("data/results/07_tiny/genes.tsv").read_bytes()
    assert "MB-0001" in Path("runs/paper/07_tiny/patients.tsv").read_text()
