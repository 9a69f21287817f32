"""Running several notebooks side by side, here or on a Dask cluster, and putting their results in place."""

import json
import logging
import math
import os
import socket
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from omicslib.base import parallel
from omicslib.base.catalogue import Notebook
from omicslib.errors import InputError
from omicslib.runner import kernel, pages, record, site
from omicslib.runner.kernel import Job, Outcome

Finished = Generator[tuple[int, Outcome], None, None]  # each job's index and outcome
Waiting = list[tuple["Run", record.Conditions]]
Results = Generator["Result", None, None]
_BYTES_PER_JOB = 2e9
_CONNECT_SECONDS = 15


@dataclass(frozen=True)
class Run:
    """A notebook, its checked parameters, the folder for its results, and how to call it in a message."""

    notebook: Notebook
    parameters: dict[str, Any]
    folder: Path
    label: str
    figures: str = ""

    @property
    def variables(self) -> dict[str, str]:
        """What the notebook's `Report` is told: the parameters that are not at their defaults, and figure formats."""
        defaults = self.notebook.defaults
        changed = {name: value for name, value in self.parameters.items() if name != "data" and value != defaults[name]}
        return {"OMICSLIB_CHANGED": json.dumps(changed), "OMICSLIB_FIGURES": self.figures}

    @property
    def crashed(self) -> Path:
        """Where the notebook is left if its code fails, with its outputs up to the traceback."""
        return self.folder.with_name(f"{self.folder.name}.failed.ipynb")


class Result(NamedTuple):
    """A run and its outcome; `kept` if the results were there already."""

    run: Run
    outcome: Outcome
    kept: bool = False
    renamed: Sequence[Path] = ()  # the user's edits to the earlier results


@dataclass(frozen=True)
class Limits:
    """How many notebooks run at once, on how many threads each, and for how many seconds. None: choose."""

    jobs: int | None = None
    threads: int | None = None
    timeout: float | None = None

    def divide(self, count: int) -> tuple[int, int]:
        """The jobs and threads for `count` runs. A thread limit in the environment is never exceeded by default."""
        cores = parallel.cores()
        room = int(psutil.virtual_memory().available // _BYTES_PER_JOB)
        jobs = max(1, min(count, self.jobs or min(cores // (self.threads or 1), room)))
        return jobs, self.threads or max(1, min(cores // jobs, parallel.allowed_threads()))


def plan(runs: Sequence[Run], resume: bool = False) -> tuple[list[Result], Waiting]:
    """The runs whose results are current, if `resume`, and the others, each with the conditions to record."""
    library, kept, waiting = record.library_state(), [], []
    for run in runs:
        record.made_by_us(run.folder)  # refuses a folder of the user's now, not after the work
        state = record.Conditions.of(run.notebook, run.parameters, library | {"figures": run.figures})
        if resume and record.is_current(run.folder, state):
            kept.append(Result(run, Outcome(run.folder), kept=True))
        else:
            waiting.append((run, state))
    return kept, waiting


def run_all(waiting: Waiting, out: Path, limits: Limits, cluster: "Cluster | None" = None) -> Results:
    """Yield each run's result as it finishes. Closing the generator stops the kernels that still run."""
    if not waiting:
        return
    (at_once, threads), started = limits.divide(len(waiting)), datetime.now(UTC).isoformat(timespec="microseconds")
    threads = (limits.threads or 1) if cluster else threads  # a worker runs as many jobs at once as it has threads
    with record.scratch(out) as scratch:
        jobs = [
            Job(run.notebook.path, run.parameters, Path.cwd(), scratch, threads, limits.timeout, run.variables)
            for run, _ in waiting
        ]
        with closing(cluster.run(jobs) if cluster else _here(jobs, at_once)) as finished:
            for index, outcome in finished:
                run, state = waiting[index]
                yield Result(run, outcome, renamed=_settle(run, state, outcome, started))


def _settle(run: Run, state: record.Conditions, outcome: Outcome, started: str) -> list[Path]:
    """Put a run that succeeded in place, and return the user's files that had to be renamed."""
    if outcome.folder and outcome.traceback:
        (outcome.folder / run.notebook.path.name).replace(run.crashed)
    if outcome.error or not outcome.folder:
        return []
    facts: dict[str, Any] = {"title": run.notebook.title, "given": list(run.parameters), "started": started}
    facts |= {"finished": datetime.now(UTC).isoformat(timespec="seconds"), "seconds": round(outcome.seconds, 1)}
    facts |= {"cpu_seconds": round(outcome.cpu_seconds, 1), "peak_bytes": outcome.peak_bytes}
    record.write(outcome.folder, state, facts)
    run.crashed.unlink(missing_ok=True)
    with site.replacing(run.folder):
        return record.put_in_place(outcome.folder, run.folder, pages.is_ours)


def _here(jobs: Sequence[Job], at_once: int) -> Finished:
    stop, pool = threading.Event(), ThreadPoolExecutor(at_once)
    try:
        futures = {pool.submit(kernel.execute, job, stop): index for index, job in enumerate(jobs)}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


class Cluster:
    """A connection to a Dask scheduler."""

    def __init__(self, address: str, patience: float = 600) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("--scheduler needs the optional package: pip install distributed") from error
        for name in ("distributed", "distributed.client"):  # they log a lost connection with pages of traceback
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self.client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address} ({error}): start `dask scheduler`") from error
        self.patience = patience

    def close(self) -> None:
        self.client.close()

    def run(self, jobs: Sequence[Job]) -> Finished:
        """Run the jobs. The scheduler gives the job of a worker that dies to another."""
        from distributed import as_completed as in_turn

        library = record.library_state()
        folders = {name: os.environ[name] for name in ("OMICSLIB_DATA", "OMICSLIB_CACHE") if name in os.environ}
        sent = [replace(job, variables=job.variables | folders) for job in jobs]
        futures = {self.client.submit(_on_worker, job, library, pure=False): index for index, job in enumerate(sent)}
        finished, last_seen = in_turn(futures, loop=self.client.loop), math.inf
        while not finished.is_empty():
            if finished.has_ready():
                future = next(finished)
                yield futures[future], _outcome(future)
                last_seen = time.monotonic()
                continue
            time.sleep(0.2)
            with suppress(OSError):  # a lost scheduler cancels the futures, which says more
                if self.client.status == "running" and self.client.nthreads():
                    last_seen = time.monotonic()
            if time.monotonic() - last_seen > self.patience:  # there were workers, whose jobs have probably expired
                advice = "start new ones, and the same command goes on from here"
                raise InputError(f"there has been no worker for {self.patience:g} s (--patience sets it); {advice}")


def _outcome(future: Any) -> Outcome:
    try:
        return future.result()
    except CancelledError as error:
        raise InputError("the scheduler was lost; the same command goes on from here") from error
    except Exception as error:  # whatever befalls a worker, its death included, fails its point alone
        return Outcome(error=" ".join(f"the worker raised {type(error).__name__}: {error}".split()))


def _on_worker(job: Job, library: dict[str, Any]) -> Outcome:
    worker = f"the worker on {socket.gethostname()}"
    for path in (job.cwd, job.notebook, job.scratch):
        if not path.exists():
            return Outcome(error=f"{worker} cannot see {path}: workers must share the files, under the same paths")
    # The run's record names this side's versions, so it is true only if they are the worker's too.
    theirs = record.library_state()
    if other := [name for name, version in library["versions"].items() if theirs["versions"].get(name) != version]:
        return Outcome(error=f"{worker} has another version of {other[0]}: start it from the same environment")
    if theirs != library:
        return Outcome(error=f"{worker} has another copy of omicslib's code: start it from the same environment")
    return kernel.execute(job)
