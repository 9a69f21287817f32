"""A folder with a space in its name, a tiny notebook that can misbehave on request, and ways to type commands there."""

import csv
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import nbformat
import psutil
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from omicslib import InputError
from omicslib.cli import main
from omicslib.runner import kernel

PARAMETERS = """\
data = "example"  # which data
threshold = 0.9  # at most 1
expression = ""
layers = []
flag = True
mode = "ok"
seed = 0"""

# It notes each start in `started`, and writes a result before it misbehaves, so that a half-written run would show.
CODE = """\
import json, os, sys, time
from pathlib import Path
from omicslib import InputError
out = Path(os.environ["OMICSLIB_OUT"])
(out / "figures").mkdir()
(out / "figures" / f"{data}.png").write_bytes(b"picture")
(out / "metrics.json").write_text(json.dumps({"double": 2 * threshold, "seed": seed + 1}))
seen = dict(data=data, threshold=threshold, expression=expression, layers=layers, flag=flag, python=sys.executable,
            cwd=os.getcwd(), threads=os.environ["OPENBLAS_NUM_THREADS"])
(out / "seen.json").write_text(json.dumps(seen))
with open("started", "a") as log:
    print(os.getpid(), threshold, file=log)
if threshold > 1:
    raise InputError(f"threshold is {threshold}, and no correlation is above 1")
if mode == "bug":
    1 / 0
if mode == "die":
    os.kill(os.getpid(), 9)
while mode == "wait" and not Path("go").exists():
    time.sleep(0.05)
print(out / "seen.json")
object()"""


class Desk:
    """A user's folder."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def notebook(self, name, code=CODE, parameters=PARAMETERS, prose="# A tiny notebook", needs=None):
        tagged = new_code_cell(parameters, metadata={"tags": ["parameters"]})
        book = new_notebook(cells=[new_markdown_cell(prose), tagged, new_code_cell(code)])
        book.metadata.update({"omicslib": {"needs": needs}} if needs else {})
        nbformat.write(book, self.folder / "notebooks" / f"{name}.ipynb")

    def type(self, command, *more):
        """Run a command in this process."""
        return CliRunner().invoke(main, [*shlex.split(command), *more], catch_exceptions=False)

    def start(self, command, module="omicslib", **options):
        """Start a command in a process of its own."""
        # A shell's `&` makes its commands ignore Ctrl-C, and their children would inherit that.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        self.processes.append(subprocess.Popen([sys.executable, "-m", module, *shlex.split(command)], **options))
        return self.processes[-1]

    def started(self):
        """The process id and the threshold of every kernel that has reached the notebook's code."""
        log = self.folder / "started"
        return [(int(pid), float(x)) for pid, x in map(str.split, log.read_text().splitlines())] if log.exists() else []

    def kernels_alive(self):
        alive = []
        for pid, _ in self.started():
            with suppress(psutil.NoSuchProcess):
                alive += [pid] * (psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
        return alive

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 180
        while not condition():
            assert time.monotonic() < deadline, "waited for three minutes"
            time.sleep(0.1)

    @staticmethod
    def contents(folder):
        return {
            path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
            for path in Path(folder).rglob("*")
        }

    @staticmethod
    def summary(out="out"):
        with Path(out, "summary.tsv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t"))


ONE_AT_A_TIME = threading.Lock()


async def without_a_kernel(book, job, folder, private, stop):
    """Runs a notebook's cells in this process, which saves the two seconds that a kernel takes to start.

    The cells get no outputs.
    """
    namespace = {}
    with ONE_AT_A_TIME, mock.patch.dict(os.environ, kernel._environment(job, folder, private), MPLBACKEND="Agg"):
        for count, cell in enumerate([cell for cell in book.cells if cell.cell_type == "code"], 1):
            try:
                exec(cell.source, namespace)
            except InputError as error:
                return kernel.Outcome(folder, str(error), refused=True)
            cell.execution_count = count
    return kernel.Outcome(folder)


@pytest.fixture
def desk(request, tmp_path, monkeypatch):
    """Notebooks get real kernels in the tests that are marked as slow."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(kernel, "_supervise", without_a_kernel)
    desk = Desk(tmp_path.resolve() / "my study {1}")
    (desk.folder / "notebooks").mkdir(parents=True)
    desk.notebook("07_tiny")
    monkeypatch.chdir(desk.folder)
    yield desk
    for process in desk.processes:
        process.kill()
        process.communicate()
