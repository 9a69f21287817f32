"""Executing one notebook in a kernel of its own, which never outlives the call."""

import asyncio
import logging
import math
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook

from omicslib.base import results
from omicslib.base.parallel import THREAD_LIMITS
from omicslib.runner.record import WANTED

_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)  # what went wrong is in the Outcome
_START = """
import atexit, gc, sys
sys.modules["debugpy"] = None  # nobody can attach a debugger here, and it is half of the kernel's imports
gc.set_threshold(20_000)  # by default, a fifth of the time of imports and figures goes into searching for garbage
atexit.register(gc.freeze)  # and there is no need to search for it on the way out
from ipykernel.kernelapp import launch_new_instance
launch_new_instance([*sys.argv[1:], "--HistoryManager.enabled=False"])
"""


@dataclass(frozen=True)
class Job:
    """A notebook to execute, from the folder `cwd`, writing into a new folder inside `scratch`."""

    notebook: Path
    parameters: dict[str, Any]
    cwd: Path
    scratch: Path
    threads: int = 1
    timeout: float | None = None
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """What became of a job. `error` is one line, empty on success; `traceback` is there if the code was at fault."""

    folder: Path | None = None
    error: str = ""
    traceback: str = ""
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_bytes: int = 0
    refused: bool = False  # the error is the notebook's own word on its input


def execute(job: Job, stop: threading.Event | None = None) -> Outcome:
    """Run a job to its end, its time limit, or until `stop` is set. Call it outside the main thread."""
    folder = Path(tempfile.mkdtemp(dir=job.scratch)) / job.notebook.stem
    folder.mkdir()
    book = _prepared(job)
    with tempfile.TemporaryDirectory(prefix="omicslib-") as private:
        outcome = asyncio.run(_supervise(book, job, folder, Path(private), stop or threading.Event()))
    if not (results.read(folder / "report.json") or {}).get("as_published"):
        # Remarks on the paper's data would pass for findings about this run's.
        book.cells = [cell for cell in book.cells if "paper" not in cell.metadata.get("tags", [])]
    if (job.scratch / WANTED).exists():
        nbformat.write(book, folder / job.notebook.name)
    else:  # the command has gone, and the kernel may have written since
        shutil.rmtree(job.scratch, ignore_errors=True)
    return outcome


def _prepared(job: Job) -> Any:
    """The notebook without its outputs, and with papermill's cell of parameters in place of any earlier one."""
    book = load_notebook_node(str(job.notebook))
    book.cells = [cell for cell in book.cells if "injected-parameters" not in cell.metadata.tags]
    book.metadata.pop("widgets", None)
    book.metadata.kernelspec = {"display_name": "Python 3", "language": "python", "name": "python3"}
    for cell in book.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    comment = "The parameters of this run, in place of the defaults above"
    return parameterize_notebook(book, job.parameters, comment=comment, language="python") if job.parameters else book


def _environment(job: Job, folder: Path, private: Path) -> dict[str, str]:
    return {
        **os.environ,
        **job.variables,
        **dict.fromkeys(THREAD_LIMITS, str(job.threads)),
        "OMICSLIB_OUT": str(folder),
        "TQDM_DISABLE": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "IPYTHONDIR": str(private),  # the user's start-up scripts stay out of the results
    }


async def _supervise(book: Any, job: Job, folder: Path, private: Path, stop: threading.Event) -> Outcome:
    # With no folders to search, the only kernel is this interpreter's. Sockets in a private folder cannot collide
    # with those of a kernel that starts at the same moment, as ports can; their paths may have about 100 bytes.
    sockets = {"transport": "ipc", "ip": str(private / "k")} if os.name == "posix" and len(bytes(private)) < 90 else {}
    specs, connection = KernelSpecManager(kernel_dirs=[]), str(private / "k.json")
    manager: Any = AsyncKernelManager(kernel_spec_manager=specs, connection_file=connection, log=_SILENT, **sockets)
    manager.kernel_spec.argv = [sys.executable, "-Pc", _START, "-f", "{connection_file}"]
    outputs = {"record_timing": False, "coalesce_streams": True, "store_widget_state": False}
    client = NotebookClient(book, km=manager, log=_SILENT, startup_timeout=300, **outputs)
    start, peak, cpu, error, traceback, succeeded, refused = time.monotonic(), 0, 0.0, "", "", False, False
    with (private / "log").open("wb") as log:
        await manager.start_kernel(cwd=str(job.cwd), env=_environment(job, folder, private), stdout=log, stderr=log)
    child = manager.provisioner.process
    running = asyncio.create_task(_run_cells(client))
    try:
        while not running.done():
            await asyncio.wait([running], timeout=0.05)
            with suppress(psutil.Error):
                process = psutil.Process(child.pid)
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:4])
            unwanted = stop.is_set() or not (job.scratch / WANTED).exists()
            if not error and (unwanted or time.monotonic() - start > (job.timeout or math.inf)):
                error = "interrupted" if unwanted else f"timed out after {job.timeout:g} s"
                await manager.signal_kernel(getattr(signal, "SIGKILL", signal.SIGTERM))
        running.result()
        succeeded = not error
    except CellExecutionError as failure:
        error, refused = " ".join(failure.evalue.split()), failure.ename == "InputError"
        if not refused:
            error, traceback = f"{failure.ename}: {error}", re.sub(r"\x1b\[[\d;]*m", "", failure.traceback)
    except (DeadKernelError, RuntimeError):
        error = error or f"the kernel died (exit code {child.poll()}); it may have run out of memory"
        traceback = "" if child.poll() is None or child.poll() < 0 else (private / "log").read_text(errors="replace")
    finally:
        if client.kc is not None:
            client.kc.stop_channels()
        if manager.has_kernel:
            await manager.shutdown_kernel(now=not succeeded)
    return Outcome(folder, error, traceback, time.monotonic() - start, cpu, peak, refused)


async def _run_cells(client: NotebookClient) -> None:
    await client.async_start_new_kernel_client()  # if this fails inside the next call, nbclient ends in a traceback
    await client.async_execute()
