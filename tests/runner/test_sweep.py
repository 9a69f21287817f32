import json
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from bs4 import BeautifulSoup
from filelock import FileLock

from omicslib.runner import record, sweep


def test_a_point_fails_alone_and_only_what_failed_or_changed_is_redone(desk, monkeypatch, tmp_path):
    def thresholds_run():
        Path("started").unlink(missing_ok=True)
        assert desk.type("sweep 7 -g threshold 0.8,1.5 -p expression mine.csv -p seed 4 --out out").exit_code == 1
        return sorted(threshold for _, threshold in desk.started())

    (tmp_path / "library").mkdir()
    monkeypatch.setattr(record, "_PACKAGE", tmp_path / "library")
    Path("mine.csv").write_text("one")
    assert thresholds_run() == [0.8, 1.5]
    fixed, cause = {"expression": "mine.csv", "seed": "4"}, "threshold is 1.5, and no correlation is above 1"
    expected = [
        {
            "threshold": "0.8",
            **fixed,
            "status": "ok",
            "double": "1.6",
            "metric.seed": "5",
            "cause": "",
            "folder": "threshold=0.8",
        },
        {
            "threshold": "1.5",
            **fixed,
            "status": "failed",
            "double": "",
            "metric.seed": "",
            "cause": cause,
            "folder": "",
        },
    ]
    assert desk.summary() == expected
    assert not Path("out/threshold=1.5").exists()

    Path("mine.csv").touch()
    assert thresholds_run() == [1.5]
    assert desk.summary() == expected
    for change in (
        lambda: Path("mine.csv").write_text("two"),
        lambda: desk.notebook("07_tiny", prose="# Edited"),
        lambda: (tmp_path / "library" / "module.py").write_text("edited = True"),
        lambda: Path("out/threshold=0.8/metrics.json").write_text("{"),
    ):
        change()
        assert thresholds_run() == [0.8, 1.5]


@pytest.mark.slow
def test_the_summary_grows_as_points_finish_and_survives_ctrl_c(desk):
    command = desk.start("sweep 7 -g mode ok,wait,die --jobs 1 --out out")
    desk.wait_until(lambda: len(desk.started()) == 2 and desk.summary()[0]["status"] == "ok")
    command.send_signal(signal.SIGINT)
    assert command.wait(timeout=120) == 130
    assert [row["status"] for row in desk.summary()] == ["ok", "pending", "pending"]
    assert [path.name for path in Path("out").iterdir() if path.is_dir()] == ["mode=ok"]
    assert not desk.kernels_alive()

    Path("go").touch()
    desk.type("sweep 7 -g mode ok,wait,die --out out")
    assert [row["status"] for row in desk.summary()] == ["ok", "ok", "failed"]
    assert len(desk.started()) == 4


def test_a_users_text_stays_text_in_the_summary_and_on_the_page(desk):
    desk.type("sweep 7 -g expression =A1+1,<b> -g threshold 0.5,0.6 --out out")
    assert {row["expression"] for row in desk.summary()} == {"'=A1+1", "<b>"}
    page = Path("out/index.html").read_text()
    assert "<b>" not in page
    assert 'aria-label="double against expression' in page


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("summary.tsv", "mine", "was not written by omicslib"),
        ("sweep.json", '{"format": 1, "notebook": "40_other", "grid": {}}', "holds a sweep of 40_other"),
    ],
)
def test_another_summary_is_not_overwritten(desk, name, content, message):
    Path("out").mkdir()
    Path("out", name).write_text(content)
    assert message in desk.type("sweep 7 -g seed 1 --out out").stderr
    assert desk.contents("out") == {name: content.encode()}


@pytest.mark.parametrize(
    ("second", "difference"),
    [
        ("-g seed 1 -p expression b.csv", "with expression = 'a.csv'"),
        ("-g seed 1", "with expression = 'a.csv'"),
        ("-g seed 1 -p expression a.csv --data paper --force", "with data = 'example'"),
        ("-g threshold 0.5 -p expression a.csv", "over seed"),
    ],
)
def test_a_sweep_of_another_cohort_or_with_other_parameters_never_replaces_the_first(desk, second, difference):
    desk.type("sweep 7 -g seed 1 -p expression a.csv")
    first = desk.contents("runs/sweep_07_tiny")
    assert f"holds a sweep {difference}" in desk.type(f"sweep 7 {second} --out runs/sweep_07_tiny").stderr
    for _ in range(2):
        assert "runs/sweep_07_tiny-2/summary.tsv" in desk.type(f"sweep 7 {second}").stdout
    assert desk.contents("runs/sweep_07_tiny") == first


def test_a_default_that_is_spelt_out_or_a_further_axis_is_the_same_sweep(desk):
    desk.type("sweep 7 -g seed 1 --out out")
    assert "kept" in desk.type("sweep 7 -g seed 1,2 -p threshold 0.9 --data example --out out").stdout
    assert desk.type("sweep 7 -g seed 1,2 -g threshold 0.5,0.9 --out out").exit_code == 0


@pytest.mark.parametrize("file", ["mine.csv", "listed.csv", "notebooks/07_tiny.ipynb"])
def test_a_sweep_stops_when_an_input_changes_half_way(desk, file):
    code = f"""\
import hashlib, json, os, pathlib, time
while seed > 1 and "ok" not in pathlib.Path("out/summary.tsv").read_text():
    time.sleep(0.01)
if seed == 2:
    path = pathlib.Path({file!r})
    path.write_text(path.read_text().replace("tiny " + "notebook", "edit"))
listed = {{"listed.csv": hashlib.sha256(pathlib.Path("listed.csv").read_bytes()).hexdigest()}}
pathlib.Path(os.environ["OMICSLIB_OUT"], "report.json").write_text(json.dumps({{"format": 3, "listed_inputs": listed}}))
"""
    desk.notebook("07_tiny", code=code)
    for name in ("mine.csv", "listed.csv"):
        Path(name).write_text("tiny notebook")
    result = desk.type("sweep 7 -g seed 1,2,3 -p expression mine.csv --jobs 1 --out out")
    assert result.exit_code == 1 and f"{file} changed during the sweep" in result.stderr
    assert [row["status"] for row in desk.summary()] == ["ok", "pending", "pending"]


def test_the_page_leads_with_the_metric_to_choose_by_and_shows_each_points_cautions(desk):
    code = """\
from omicslib import datasets, report
r = report.Report("07_tiny", datasets.Inputs())
r.metrics(double=2 * threshold, fixed=5)
r.metrics("BRCA", fit=1 - threshold)
r.explain_metrics(double="Twice it.")
r.caution("Few tumours.")
if threshold > 0.55:
    r.caution("No edges.")
r.finish()"""
    desk.notebook("07_tiny", code=code)
    Path("g.yaml").write_text(
        "{notebook: 7, grid: {threshold: [0.5, 0.6]}, choose: {metric: fit, rule: Take the best.}}"
    )
    desk.type("sweep g.yaml --out out")

    index = BeautifulSoup(Path("out/index.html").read_text(), "html.parser")
    assert index.section.p.text == "Choose by fit. Take the best."
    assert [caption.text for caption in index.select("figcaption")] == ["BRCA.fit", "double"]
    assert [cell.text for cell in index.select("thead th")] == ["threshold", "status", "BRCA.fit", "double"]
    assert [caution.text for caution in index.select(".caution")] == [
        "At every point. Few tumours.",
        "At threshold=0.6. No edges.",
    ]
    assert (index.dt.text, index.dd.text) == ("double", "Twice it.")
    point = BeautifulSoup(Path("out/threshold=0.5/07_tiny.html").read_text(), "html.parser")
    assert "threshold = 0.5  # at most 1" in point.select_one(".code").text


def test_two_sweeps_do_not_share_a_folder(desk):
    Path("out").mkdir()
    with FileLock("out/.sweep.lock"):
        assert "another sweep is writing" in desk.type("sweep 7 -g seed 1 --out out").stderr


def test_a_chart_has_a_line_for_each_setting_of_the_other_parameters():
    axes = {"k": [30, 10], "seed": [0, 1]}
    values = {(30, 0): 4, (10, 0): 0, (30, 1): 2, (10, 1): None}
    points = [
        sweep.Point(f"{k},{s}", {"k": k, "seed": s}, "ok", metrics={"m": m, "gene": "TP53"})
        for (k, s), m in values.items()
    ]
    (chart,) = sweep.charts("k", axes, points, ["m", "gene"])
    assert chart["lines"] == {"seed = 0": [(1, 1, "30,0: 4"), (0, 0, "10,0: 0")], "seed = 1": [(1, 0.5, "30,1: 2")]}


@pytest.mark.parametrize(
    "values", [[0, 1e-12], [-7, 3.3], [0.85, 0.9, 0.95], [1e-300, 0.5], [1000001, 1000009], [2, 2]]
)
def test_every_value_lies_where_the_ticks_say(values):
    ticks, places = sweep.scale(values)
    marks = [(place, float(label)) for place, label in ticks]
    for value, place in zip(values, places, strict=True):
        assert 0 <= place <= 1
        assert all((value - mark) * (place - at) >= 0 for at, mark in marks)


def test_ticks_are_round_and_a_wide_span_is_logarithmic():
    assert [label for _, label in sweep.scale([12, 30, 38])[0]] == ["10", "20", "30", "40"]
    assert sweep.scale([1e-4, 0.01, 1])[1] == [0, 0.5, 1]


@pytest.mark.slow
def test_dask_workers_run_the_points_until_the_last_is_killed(desk):
    pytest.importorskip("distributed")
    quiet = {"module": "dask", "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    desk.start(f"scheduler {local} --port 0 --scheduler-file scheduler.json", **quiet)
    desk.wait_until(lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}"))
    address = json.loads(Path("scheduler.json").read_text())["address"]
    workers = [desk.start(f"worker {address} {local} --nthreads 1 --no-nanny", cwd="..", **quiet) for _ in range(2)]

    typed = f"sweep 7 -g threshold 0.4,0.6,1.5 -p mode wait --scheduler {address}"
    command = desk.start(f"{typed} --out out")
    desk.wait_until(lambda: _waiting_under(workers[0], desk))
    workers[0].kill()
    Path("go").touch()
    assert command.wait(timeout=300) == 1
    desk.wait_until(lambda: not desk.kernels_alive())
    assert [(row["status"], row["double"]) for row in desk.summary()] == [("ok", "0.8"), ("ok", "1.2"), ("failed", "")]
    assert not list(Path("out").glob(".omicslib-partial*"))

    Path("go").unlink()
    command = desk.start(f"{typed} --out stopped")
    desk.wait_until(lambda: _waiting_under(workers[1], desk))
    command.send_signal(signal.SIGINT)
    assert command.wait(timeout=120) == 130
    desk.wait_until(lambda: not desk.kernels_alive())
    assert not [path for path in Path("stopped").iterdir() if path.is_dir()]

    command = desk.start(f"{typed} --out expired --patience 1", stderr=subprocess.PIPE, text=True)
    desk.wait_until(lambda: _waiting_under(workers[1], desk))
    workers[1].kill()
    assert "there has been no worker for 1 s" in command.communicate(timeout=120)[1]


def _waiting_under(worker, desk):
    """The kernels of a worker that are in the middle of a point."""
    children = {child.pid for child in psutil.Process(worker.pid).children()} & set(desk.kernels_alive())
    return [pid for pid, threshold in desk.started() if pid in children and threshold <= 1]
