"""A notebook as a person uses it: in one kernel, with cells run twice, edited, and out of order."""

import json

import pytest
from IPython.core.interactiveshell import InteractiveShell

from omicslib.report import display

SETUP = """
import pandas as pd
from omicslib.report import Report
report = Report.start("30_clique_modules", globals())
"""
ANALYSIS = """
genes = int(100 * threshold)
report.table(f"at_{genes}", pd.DataFrame({"genes": [genes]}))
report.caution(f"{genes} genes are few.")
report.inputs.note("Genes", f"{genes} were kept")
"""
CLOSING = "report.finish(lambda report, threshold: report.finding(f'The threshold is {threshold}.'))"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a cell under its id, as JupyterLab does, and gives what it showed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    shown, shell = [], InteractiveShell.instance()
    monkeypatch.setattr(display, "_show", lambda markup, plain, *_: shown.append(plain))

    def cell(name, source):
        shown.clear()
        shell.run_cell(source, store_history=True, cell_id=name).raise_error()
        return list(shown)

    yield cell
    shell.events.callbacks.clear()
    InteractiveShell.clear_instance()


def run_all(run, parameters='data = "example"\nthreshold = 0.9'):
    return [run(*cell) for cell in enumerate([parameters, SETUP, ANALYSIS, CLOSING])]


def saved(tmp_path):
    return {path.name: path.read_text() for path in tmp_path.glob("runs/*/*.*")}


def test_a_cell_shows_the_same_each_time_and_the_closing_call_names_the_folder(run, tmp_path):
    first = run_all(run)
    assert any("90 genes are few" in text for text in first[2]) and any("90 were kept" in text for text in first[2])
    assert run(2, ANALYSIS) == first[2]
    assert run(3, CLOSING) == first[3]
    assert str(tmp_path / "runs/30_clique_modules") in first[3][-1]


def test_the_set_up_cell_and_then_the_closing_call_lose_nothing(run, tmp_path):
    run_all(run)
    before = saved(tmp_path)
    run(1, SETUP)
    run(3, CLOSING)
    assert saved(tmp_path) == before and "at_90.tsv" in before


def test_running_on_with_another_threshold_leaves_nothing_of_the_first(run, tmp_path):
    run_all(run)
    run(0, 'data = "example"\nthreshold = 0.5')
    run(2, ANALYSIS)
    run(3, CLOSING)
    files = saved(tmp_path)
    summary = json.loads(files["report.json"])
    assert (summary["findings"], summary["cautions"]) == (["The threshold is 0.5."], ["50 genes are few."])
    assert "at_90.tsv" not in files and "threshold = 0.5" in files["methods.txt"]


def test_a_result_that_is_older_than_a_parameter_is_named(run):
    run_all(run)
    run(0, 'data = "example"\nthreshold = 0.5')
    assert "before `threshold` changed: at_90" in run(3, CLOSING)[0]


def test_a_file_that_was_named_and_never_read_stops_the_closing_call(run):
    run_all(run)
    run(0, 'data = "example"\nthreshold = 0.9\nexpression = "mine.tsv"')
    with pytest.raises(ValueError, match="expression changed after the set-up"):
        run(3, CLOSING)


def test_a_second_run_takes_no_variable_of_the_first_for_a_parameter(run, tmp_path, capsys):
    run_all(run, 'data = "example"\nthreshold = 0.9\nduplicates = "keep"')
    assert "duplicates = keep" in saved(tmp_path)["methods.txt"]
    run("test", 'assert report.inputs.files.settings["duplicates"] == "keep"')
    run_all(run, 'data = "example"\nthreshold = 0.8')
    assert "Parameters  threshold = 0.8.\n" in saved(tmp_path)["methods.txt"]
    assert capsys.readouterr().out.endswith("omicslib run 30 --data example -p threshold 0.8\n")


def test_a_misspelt_parameter_is_pointed_out(run):
    assert "Did you mean `threshold`?" in run_all(run, 'data = "example"\nthreshold = 0.9\ntreshold = 0.5')[1][0]
