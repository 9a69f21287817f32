"""Results are never overwritten, served stale or lost, and folders of earlier formats still open whole."""

import json
import re
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from omicslib.report import read_claims, tally
from omicslib.runner import record

HANDS_IN = """\
from omicslib import datasets, report
r = report.Report("tiny", datasets.Inputs(expression=expression))
r.finding(f"Found in {open(expression).read() if expression else 'the example'}.")
r.finish()"""


def page(path):
    return BeautifulSoup(Path(path).read_text(encoding="utf-8"), "html.parser")


def test_a_rerun_keeps_edited_results_and_moves_the_users_files(desk):
    desk.type("run 7")
    Path("runs/07_tiny/seen.json").write_text("my edit")
    Path("runs/07_tiny/figures/paper.png").write_text("my own, under the name of a later result")
    with Path("runs/07_tiny/07_tiny.html").open("a") as file:
        file.write("my remark")
    (large := Path("runs/07_tiny/reads.bam")).write_text("large")
    inode = large.stat().st_ino

    said = desk.type("run 7 --data paper").stdout

    assert Path("runs/07_tiny/seen.edited.json").read_text() == "my edit" and "seen.edited.json" in said
    assert Path("runs/07_tiny/figures/paper.edited.png").read_text().startswith("my own")
    assert Path("runs/07_tiny/07_tiny.edited.html").read_text().endswith("my remark")
    assert json.loads(Path("runs/07_tiny/seen.json").read_text())["data"] == "paper"
    assert large.stat().st_ino == inode and not Path("runs/07_tiny/figures/example.png").exists()


@pytest.mark.parametrize("commands", [("run 7", "sweep 7 -g seed 1"), ("sweep 7 -g seed 1", "run 7")])
def test_a_sweep_and_a_report_do_not_replace_each_others_index(desk, commands):
    desk.type(f"{commands[0]} --out out")
    before = desk.contents("out")
    assert "index.html would be lost" in desk.type(f"{commands[1]} --out out").stderr
    assert desk.contents("out") == before


def test_a_point_is_redone_when_a_file_of_its_sample_sheet_changes(desk):
    shutil.copytree(Path(__file__).parents[1] / "io/inputs/reported/expression/gdc-with-normals", "gdc")
    code = "from omicslib import datasets, report\ni = datasets.Inputs(expression=expression)\ni.cohorts()\n"
    desk.notebook("07_tiny", code=code + "report.Report('07_tiny', i).finish()")
    sweep = "sweep 7 -g seed 1 -p expression gdc/gdc_sample_sheet.tsv"
    desk.type(sweep)
    assert "kept" in desk.type(sweep).stdout
    counts = next(Path("gdc/id0").iterdir())
    counts.write_text(counts.read_text().replace("237", "238"))
    assert "done" in desk.type(sweep).stdout


@pytest.mark.parametrize("edition", ["", "--student"])
def test_the_links_of_copied_notebooks_and_pages_lead_somewhere(desk, edition):
    desk.type(f"init course {edition}")
    links = {
        path.parent / link
        for path in Path("course").rglob("*.*")
        for link in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", path.read_text())
    }
    assert Path("course/docs/glossary.md") in links and [link for link in links if not link.is_file()] == []


def cards():
    return [finding.text for finding in page("runs/index.html").select(".cards .finding")]


def test_the_index_sets_apart_results_from_another_version_of_a_file(desk):
    for name in ("07_tiny", "08_other"):
        desk.notebook(name, code=HANDS_IN)
    Path("mine.csv").write_text("old")
    desk.type("run -p expression mine.csv")
    assert cards() == ["Found in old."] * 2

    Path("mine.csv").write_text("new")
    desk.type("run 8 -p expression ./mine.csv")
    assert cards() == ["Found in new."]
    assert "07_tiny: This run read another version of mine.csv" in page("runs/index.html").text
    assert "another version" in page("runs/07_tiny/07_tiny.html").select_one(".caution").text

    desk.type("run 7 -p expression mine.csv")
    assert cards() == ["Found in new."] * 2


def test_earlier_results_on_the_example_are_no_part_of_a_users_report(desk):
    for name in ("07_tiny", "08_other"):
        desk.notebook(name, code=HANDS_IN)
    Path("mine.csv").write_text("mine")
    desk.type("run")
    desk.type("run 8 -p expression mine.csv")
    assert cards() == ["Found in mine."]
    desk.type("run 7")
    assert cards() == ["Found in the example.", "Found in mine."]


def test_whenever_the_command_is_killed_the_index_describes_no_folder_that_was_replaced(desk, monkeypatch):
    for name in ("07_tiny", "08_other"):
        desk.notebook(name, code=HANDS_IN)
    Path("mine.csv").write_text("mine")
    desk.type("run --jobs 1")
    put_in_place, seen = record.put_in_place, []

    def watched(*arguments):
        renamed = put_in_place(*arguments)
        seen.append(cards())
        return renamed

    monkeypatch.setattr(record, "put_in_place", watched)
    desk.type("run --jobs 1 -p expression mine.csv")
    assert seen == [["Found in the example."], ["Found in mine."]]


@pytest.mark.parametrize("format", ["format_1", "format_2"])
def test_a_report_of_an_earlier_format_opens_whole_and_takes_further_runs(desk, format):
    shutil.unpack_archive(Path(__file__).parent / format / "report.tar.xz", "runs")
    folder, name = Path("runs/30_clique_modules"), "30_clique_modules.html"
    before, covers = desk.contents(folder), len(page("runs/index.html").select(".cards img"))
    claims = len((folder / "claims.tsv").read_text().splitlines()) - 1
    assert tally(read_claims("runs")).loc["Clique modules", "not testable"] == claims

    assert desk.type("run 7").exit_code == 0

    after = desk.contents(folder)
    assert [file for file in before if after[file] != before[file]] == [name]
    assert len(page("runs/index.html").select(".cards img")) == covers > 0
    old, new = BeautifulSoup(before[name], "html.parser"), page(folder / name)
    for part in ("main img", "main td", ".code", ".findings p"):
        assert [(each.text, each.get("src")) for each in new.select(part)] == [
            (each.text, each.get("src")) for each in old.select(part)
        ]
    assert len(page(folder / "views/claims.html").select("tbody tr")) == claims


@pytest.mark.parametrize("format", ["format_1", "format_2"])
def test_a_sweep_of_an_earlier_format_opens_and_goes_on(desk, format):
    shutil.unpack_archive(Path(__file__).parent / format / "sweep.tar.xz", "out")
    before = desk.contents("out/threshold=0.5")
    assert desk.type("sweep 7 -g threshold 0.6,0.7 --out out").exit_code == 0
    assert [row["double"] for row in desk.summary()] == ["1.2", "1.4"]
    assert desk.contents("out/threshold=0.5") == before and not list(Path("out").rglob("*.edited*"))
