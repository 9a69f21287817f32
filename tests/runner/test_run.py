import hashlib
import json
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from omicslib.runner import batch, record


def read(path):
    return json.loads(Path(path).read_text())


@pytest.mark.slow
def test_a_run_gets_typed_parameters_in_the_users_folder_and_records_them(desk, monkeypatch):
    spec = desk.folder / "jupyter" / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["another-python"], "display_name": "Other", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(desk.folder / "jupyter"))
    Path("mine.csv").write_bytes(b"gene,a\n")
    awkward = '"; print(1) # \\n {x} <b>é\n$HOME'
    before = Path("notebooks/07_tiny.ipynb").read_bytes()

    result = desk.type("run 7 -p flag false -p threshold -0.5 -p layers mine.csv --threads 3 -p expression", awkward)

    assert result.exit_code == 0
    assert str(desk.folder / "runs" / "index.html") in result.stdout
    given = {"data": "example", "threshold": -0.5, "expression": awkward, "layers": ["mine.csv"], "flag": False}
    assert read("runs/07_tiny/seen.json") == {
        **given,
        "python": sys.executable,
        "cwd": str(desk.folder),
        "threads": "3",
    }
    run = read("runs/07_tiny/run.json")
    assert run["format"] == 3
    assert run["parameters"] == {**given, "mode": "ok", "seed": 0}
    assert run["inputs"] == {"mine.csv": hashlib.sha256(b"gene,a\n").hexdigest()}
    assert (run["versions"]["omicslib"], run["versions"]["numpy"]) == (version("omicslib"), version("numpy"))
    assert Path("notebooks/07_tiny.ipynb").read_bytes() == before
    assert sorted(path.name for path in Path("runs").iterdir()) == ["07_tiny", "glossary.html", "index.html"]
    assert not any("<b>é" in path.read_text() for path in Path("runs").rglob("*.html"))


@pytest.mark.slow
def test_a_failure_ends_in_one_line_and_leaves_earlier_results_untouched(desk):
    desk.type("run 7")
    before = desk.contents("runs")
    for options, message in [
        ("-p threshold 2", "threshold is 2.0, and no correlation is above 1"),
        ("-p mode die", "the kernel died (exit code -9); it may have run out of memory"),
        ("-p mode wait --timeout 2", "timed out after 2 s"),
    ]:
        result = desk.type(f"run 7 {options}")
        assert (result.exit_code, result.stderr) == (1, f"Error: 07_tiny: {message}\n")
        assert desk.contents("runs") == before
    assert not desk.kernels_alive()


@pytest.mark.slow
def test_a_fault_in_the_code_leaves_its_traceback_until_a_run_succeeds(desk):
    result = desk.type("run 7 -p mode bug")
    assert "ZeroDivisionError: division by zero (traceback in runs/07_tiny.failed.ipynb)" in result.stderr
    assert read("runs/07_tiny.failed.ipynb")["cells"][-1]["outputs"][0]["ename"] == "ZeroDivisionError"
    desk.type("run 7")
    assert not Path("runs/07_tiny.failed.ipynb").exists()


@pytest.mark.parametrize("theirs", ["out/07_tiny/thesis.txt", "out/07_tiny/run.json", "out/07_tiny", "out/index.html"])
def test_what_omicslib_did_not_make_is_never_replaced(desk, theirs):
    Path(theirs).parent.mkdir(parents=True)
    Path(theirs).write_text("{}")
    before = desk.contents("out")
    result = desk.type("run 7 --out out")
    assert result.exit_code == 1
    assert "another --out" in result.stderr
    assert desk.contents("out") == before


def test_an_input_is_not_read_through_before_the_notebook_can_refuse_it(desk, monkeypatch):
    Path("huge.csv").touch()
    monkeypatch.setattr(record, "_checksum_once", lambda *_: pytest.fail("the input was read"))
    assert "no correlation is above 1" in desk.type("run 7 -p expression huge.csv -p threshold 2").stderr


def test_an_input_that_changes_during_the_run_gets_no_checksum(desk):
    Path("mine.csv").touch()
    desk.notebook("07_tiny", code="open(expression, 'w').write('new')")
    desk.type("run 7 -p expression mine.csv")
    assert read("runs/07_tiny/run.json")["inputs"] == {"mine.csv": None}


def test_results_in_a_newer_format_are_left_alone(desk):
    Path("runs/07_tiny").mkdir(parents=True)
    Path("runs/07_tiny/run.json").write_text('{"format": 99}')
    assert "from a newer omicslib" in desk.type("run 7").stderr


def test_a_parameter_goes_to_the_notebooks_that_declare_it_and_one_fails_alone(desk):
    desk.notebook("08_other", code="assert 'threshold' not in globals() and seed == 3", parameters="seed = 0")
    result = desk.type("run -p threshold 2 -p seed 3")
    assert result.exit_code == 1
    assert sorted(path.name for path in Path("runs").iterdir()) == ["08_other", "glossary.html", "index.html"]


@pytest.mark.slow
def test_notebooks_run_side_by_side(desk):
    desk.notebook("08_other", code="open('go', 'w').close()", parameters="")
    assert desk.type("run 7 8 -p mode wait --jobs 2 --timeout 180").exit_code == 0


@pytest.mark.parametrize(
    ("limits", "count", "variable", "expected"),
    [
        ({}, 18, "", (8, 1)),
        ({}, 1, "", (1, 8)),
        ({"jobs": 3}, 18, "", (3, 2)),
        ({"jobs": 16}, 18, "", (16, 1)),
        ({"threads": 4}, 18, "", (2, 4)),
        ({"jobs": 1}, 18, "2", (1, 2)),
    ],
)
def test_jobs_divide_the_cores(monkeypatch, limits, count, variable, expected):
    monkeypatch.setattr(batch.parallel, "cores", lambda: 8)
    monkeypatch.setattr(batch, "_BYTES_PER_JOB", 1)
    for name in batch.parallel.THREAD_LIMITS:
        monkeypatch.setenv(name, variable)
    assert batch.Limits(**limits).divide(count) == expected


@pytest.mark.slow
def test_an_interruption_leaves_no_result_and_no_kernel(desk):
    command = desk.start("run 7 -p mode wait", stderr=subprocess.PIPE, text=True)
    desk.wait_until(desk.started)
    command.send_signal(signal.SIGTERM)  # the sweep's test sends Ctrl-C
    assert command.communicate(timeout=120)[1] == "Interrupted. What had finished is kept.\n"
    assert command.returncode == 130
    assert desk.contents("runs") == {}
    assert not desk.kernels_alive()


@pytest.mark.slow
def test_after_the_command_is_killed_its_kernel_ends_and_the_next_run_tidies_up(desk):
    command = desk.start("run 7 -p mode wait")
    desk.wait_until(desk.started)
    command.kill()
    command.wait()
    desk.wait_until(lambda: not desk.kernels_alive())
    desk.type("run 7")
    assert sorted(path.name for path in Path("runs").iterdir()) == ["07_tiny", "glossary.html", "index.html"]
