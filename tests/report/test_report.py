import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image

from omicslib import InputError, plots
from omicslib.datasets import Inputs
from omicslib.report import Measured, Report, display, read_claims
from omicslib.report.claims import Criterion, shown

CLAIMS = """
[GBM.edges]
claim = "There are 100 edges"
where = "Table 1"
paper = 100
within_percent = 5
cause = "Fewer samples."

[viability]
claim = "Cells die"
where = "Figure 3"
paper = "36 of 63"
missing = "The measurements are not public."
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "claims").mkdir()
    (tmp_path / "claims/60_toy.toml").write_text(CLAIMS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMICSLIB_OUT", str(tmp_path / "runs/60_toy"))
    monkeypatch.setenv("OMICSLIB_CHANGED", "{}")
    return tmp_path / "runs/60_toy"


def verdicts(inputs, edges):
    report = Report("60_toy", inputs)
    report.claims(of="GBM", edges=edges)
    report.finish()
    return read_claims("runs")


@pytest.mark.parametrize(
    ("edges", "row"),
    [
        (105, ["105", "reproduced", ""]),
        (106, ["106", "differs", "Fewer samples."]),
        (float("nan"), ["", "not testable", "This run did not compute it."]),
    ],
)
def test_the_verdict_follows_from_the_criterion(edges, row):
    table = verdicts(Inputs("paper"), edges)
    assert table[["ours", "verdict", "note"]].to_numpy().tolist() == [
        row,
        ["", "not testable", "The measurements are not public."],
    ]
    assert table.at[0, "criterion"] == "within 5% of 100"


@pytest.mark.parametrize(
    "options", [{}, {"data": "paper", "expression": __file__}, {"data": "paper", "gene_sets": __file__}]
)
def test_other_data_gives_no_verdict_on_the_paper(options):
    assert set(verdicts(Inputs(**options), 100)["verdict"]) == {"not testable"}


def test_a_cause_traced_at_the_defaults_is_not_offered_for_other_parameters(monkeypatch):
    monkeypatch.setenv("OMICSLIB_CHANGED", '{"k": 3}')
    assert verdicts(Inputs("paper"), 0).at[0, "note"] == "Run with k = 3."


@pytest.mark.parametrize(
    ("fields", "hit", "miss"),
    [
        ('data = "partial"', "reproduced", "differs"),
        ('data = "other"', "inconclusive", "inconclusive"),
        ('data = "other"\ngeneral = true', "reproduced", "differs"),
        ('inconclusive = "Six deaths."', "inconclusive", "inconclusive"),
    ],
)
def test_a_hit_and_a_miss_are_decisive_together_or_not_at_all(fields, hit, miss):
    Path("claims/60_toy.toml").write_text(CLAIMS.replace("paper = 100", f"paper = 100\n{fields}"))
    rows = [verdicts(Inputs("paper"), edges).loc[0, ["verdict", "agrees"]].tolist() for edges in (100, 0)]
    assert rows == [[hit, "True"], [miss, "False"]]


def test_a_row_has_the_result_in_words_our_control_and_what_was_set_afterwards():
    fields = 'paper = 100\nresult = "{} edges"\nafter_the_fact = "An outlier is left out."'
    Path("claims/60_toy.toml").write_text(CLAIMS.replace("paper = 100", fields))
    row = verdicts(Inputs("paper"), Measured(98, control="shuffled tumours give 3")).loc[0]
    assert row[["ours", "result", "control"]].tolist() == ["98", "98 edges", "shuffled tumours give 3"]
    assert row["after_the_fact"] == "An outlier is left out."


@pytest.mark.parametrize("of", ["", "GBM"])
def test_an_unknown_claim_is_an_error(of):
    with pytest.raises(InputError, match="no claim named egdes"):
        Report("60_toy", Inputs()).claims(of=of, egdes=1)


def test_a_changed_parameter_fails_no_check(folder, monkeypatch):
    monkeypatch.setenv("OMICSLIB_CHANGED", '{"threshold": 0.95}')
    Report("60_toy", Inputs()).finish(lambda report, found: report.check("found", found, at_least=4), found=3)
    assert pd.read_csv(folder / "checks.tsv", sep="\t").empty


def test_a_run_in_jupyter_leaves_a_finished_run_alone(folder):
    folder.mkdir(parents=True)
    for name in ("run.json", "genes.tsv"):
        (folder / name).write_text("finished")
    Report("60_toy", Inputs()).table("genes", pd.DataFrame({"x": [1]}))
    assert {path.read_text() for path in folder.iterdir()} == {"finished"}
    assert (folder.parent / "live/60_toy/genes.tsv").read_text() == "x\n1\n"


def test_a_second_run_in_jupyter_removes_the_firsts_files_but_not_the_users(folder):
    first = Report("60_toy", Inputs())
    first.figure("old", plots.axes(None), "Nothing.")
    first.table("genes", pd.DataFrame({"x": [1]}))
    first.finish()
    (folder / "genes.tsv").write_text("my edit")
    Report("60_toy", Inputs()).table("interrupted", pd.DataFrame({"x": [1]}))
    second = Report("60_toy", Inputs())
    second.table("genes", pd.DataFrame({"x": [2]}))
    assert (folder / "genes.tsv").read_text() == "my edit" and (folder / "figures/old.png").exists()
    second.finish()
    found = {path.name: path.read_text() for path in folder.glob("[gi]*")}
    assert found == {"genes.tsv": "x\n2\n", "genes.edited.tsv": "my edit"}
    assert not (folder / "figures/old.png").exists()


def test_figures_suit_a_journal_and_keep_a_users_names_as_text(folder, monkeypatch):
    monkeypatch.setenv("OMICSLIB_FIGURES", "svg,pdf")
    report, name = Report("60_toy", Inputs()), "$x^$ <script>"
    figure, (left, right) = plots.panels(2)
    left.bar([name], [1])
    right.semilogy([1, 1000], label=name)
    right.legend(title=name)
    report.figure("two", figure, name, data=pd.Series({name: 1}, name="height"))
    texts = [
        element.text
        for element in ElementTree.parse(folder / "figures/two.svg").iter()
        if element.tag.endswith("}text")
    ]
    assert texts.count(name) == 3 and {"a", "b", "10³"} <= set(texts)
    assert b"/FontFile2" in (folder / "figures/two.pdf").read_bytes()  # TrueType, which editors keep as text
    assert Image.open(folder / "figures/two.png").info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert (folder / "figures/two.tsv").read_text().endswith(f"{name}\t1\n")


def test_the_methods_paragraph_has_inputs_parameters_versions_and_citations(folder):
    report = Report("60_toy", inputs := Inputs(), {"threshold": 0.85, "expression": "", "pd": pd})
    inputs.cohorts()
    report.methods("Random genes were the control (Venet et al. 2011).")
    report.finish()
    text = (folder / "methods.txt").read_text()
    assert all(part in text for part in ["769 tumours", "threshold = 0.85.", f"pandas {pd.__version__}", "e1002240"])


@pytest.mark.parametrize(
    ("kind", "met"),
    [("equals", [2]), ("at_least", [2, 3]), ("at_most", [1, 2]), ("above", [3]), ("below", [1]), ("within", [3])],
)
def test_each_kind_of_bound(kind, met):
    assert [value for value in (1, 2, 3) if Criterion.of({kind: 2, "paper": 5}).met(value)] == met


def test_values_are_printed_to_four_figures():
    assert list(map(shown, [1243, 0.0174812, 23456.7, True, 2e-98])) == ["1243", "0.01748", "23457", "yes", "2e-98"]


def test_checks_metrics_and_left_out_steps_are_handed_in(folder):
    report = Report("60_toy", Inputs(), simulated=True)
    report.check("found", 3, at_least=4)
    report.metrics(of="GBM", edges=pd.Series([7]).sum(), p=float("nan"))
    report.figure("../up", plots.axes(None), "Nothing.")
    assert not report.can("Survival", False, "needs `clinical`")
    report.finish()
    assert pd.read_csv(folder / "checks.tsv", sep="\t")["passed"].tolist() == [False]
    assert json.loads((folder / "metrics.json").read_text()) == {"GBM.edges": 7, "GBM.p": None}
    summary = json.loads((folder / "report.json").read_text())
    assert summary["figures"][0]["caption"] == "Simulated data. Nothing."
    assert summary["skipped"] == [{"step": "Survival", "why": "needs `clinical`"}]
    assert [path.parent.name for path in folder.parent.rglob("*.png")] == ["figures"]


def test_a_users_names_stay_text_on_the_page_and_in_the_table(folder, monkeypatch):
    pages = []
    monkeypatch.setattr(display, "_show", lambda markup, *_: pages.append(markup))
    report = Report("60_toy", Inputs())
    report.table("genes", pd.DataFrame({"<b>": [1, 2]}, index=pd.Index(["=A1+1", "<b>"], name="gene")))
    report.can("<b>", False, "<b>")
    assert [page.count("&lt;b&gt;") for page in pages] == [2, 2]
    assert "\n=A1" not in (folder / "genes.tsv").read_text()


def test_a_folder_without_claims_is_refused(folder):
    shutil.rmtree(folder, ignore_errors=True)
    with pytest.raises(InputError, match=r"claims\.tsv"):
        read_claims("runs")


def test_a_phrase_that_begins_with_a_sign_is_read_back_as_written():
    assert list(verdicts(Inputs("paper"), Measured(200, "+2 edges from it"))["result"]).count("+2 edges from it") == 1
