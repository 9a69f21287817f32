"""A run's folder: it only ever holds whole results, nothing of the user's in it is deleted, and its `run.json` says
what went in and what came out, so that it can be cited, and kept while it is still current."""

import functools
import hashlib
import json
import os
import platform
import re
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import Any, Self

import psutil

from omicslib.base.catalogue import SCORECARD, Notebook
from omicslib.base.folders import bundled
from omicslib.base.results import FORMAT, checksum, edited, read, spare_name
from omicslib.errors import InputError
from omicslib.runner.parameters import as_file, texts_in

NAME = "run.json"
WANTED = "wanted"  # a file in the scratch folder; jobs on other machines stop when it goes

_PACKAGE = Path(__file__).parent.parent


@dataclass(frozen=True)
class Conditions:
    """All that a run's results depend on. Checksums wait until asked for, so that a huge file can be refused unread."""

    facts: dict[str, Any]
    stamps: dict[str, tuple[Path, tuple[int, ...]]]

    @classmethod
    def of(cls, notebook: Notebook, parameters: Mapping[str, Any], library: Mapping[str, Any]) -> Self:
        """`library` is `library_state()`, which many runs share."""
        values = json.loads(json.dumps({**notebook.defaults, **parameters}, default=repr))
        files = {text: path.resolve() for text in texts_in(values) if (path := as_file(text))}
        if notebook.name == SCORECARD:
            claims = sorted(bundled("data/results").glob("*/claims.tsv"))
            files |= {f"data/results/{path.parent.name}/claims.tsv": path for path in claims}
        facts = {"notebook": notebook.name, "notebook_sha256": source_checksum(notebook.path), "parameters": values}
        return cls({**facts, **library}, {name: (path, _stamp(path)) for name, path in files.items()})

    def inputs(self) -> dict[str, str | None]:
        """Each input's checksum. None if it has changed since, for then nobody knows which content was read."""
        return {
            name: _checksum_once(path, stamp) if _stamp(path) == stamp else None
            for name, (path, stamp) in self.stamps.items()
        }


def library_state() -> dict[str, Any]:
    """A checksum of the library's code and embedded data, and the versions of Python and the dependencies."""
    data = [path for part in ("example", "claims", "models") for path in bundled(f"data/{part}").rglob("*")]
    files = [*_PACKAGE.rglob("*.py"), bundled("data/manifest.tsv"), *data]
    sums = sorted(f"{path.name} {checksum(path)}" for path in files if path.is_file())
    versions = {"python": platform.python_version(), "omicslib": version("omicslib")}
    for name in sorted({re.split(r"[^\w.-]", line)[0] for line in requires("omicslib") or [] if "extra" not in line}):
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return {"library_sha256": hashlib.sha256(json.dumps(sums).encode()).hexdigest(), "versions": versions}


def source_checksum(path: Path) -> str:
    """A checksum of a notebook's prose, code and tags, whatever its outputs."""
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    written = [cell for cell in cells if "injected-parameters" not in cell["metadata"].get("tags", [])]
    parts = [[cell["cell_type"], "".join(cell["source"]), cell["metadata"].get("tags", [])] for cell in written]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def write(folder: Path, conditions: Conditions, facts: Mapping[str, Any]) -> None:
    """Record a finished run, with a checksum of every file in its folder."""
    files = {path.relative_to(folder).as_posix(): checksum(path) for path in files_in(folder)}
    content = {"format": FORMAT, **conditions.facts, "inputs": conditions.inputs(), **facts, "files": files}
    content["listed_inputs"] = (read(folder / "report.json") or {}).get("listed_inputs", {})
    (folder / NAME).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def of_run(folder: Path) -> dict[str, Any] | None:
    return read(folder / NAME, "notebook", "parameters", "files")


def contents(run: Mapping[str, Any]) -> dict[Path, str | None]:
    """The checksum of each file that a run read; None for one that changed meanwhile."""
    files = run.get("listed_inputs", {}) | run["inputs"]
    return {Path(name).expanduser().resolve(): sha for name, sha in files.items()}


def is_current(folder: Path, conditions: Conditions) -> bool:
    """Whether a folder holds a whole, unaltered run that was made under these conditions."""
    past = of_run(folder)
    if past is None or any(past.get(key) != value for key, value in conditions.facts.items()):
        return False
    if past["inputs"] != conditions.inputs() or None in past["inputs"].values():
        return False
    for name, sha in past.get("listed_inputs", {}).items():  # such as the files of a GDC sample sheet
        if not (stamp := _stamp(Path(name))) or _checksum_once(Path(name), stamp) != sha:
            return False
    return all((folder / name).is_file() and checksum(folder / name) == sha for name, sha in past["files"].items())


@contextmanager
def scratch(out: Path) -> Iterator[Path]:
    """A hidden folder inside `out` to build results in, so that putting one in place is a rename."""
    prefix = f".omicslib-partial-{hashlib.sha256(socket.gethostname().encode()).hexdigest()[:8]}-"
    try:
        out.mkdir(parents=True, exist_ok=True)
        for stale in out.glob(f"{prefix}*-*"):  # left by a command that was killed outright
            if not psutil.pid_exists(int(stale.name.removeprefix(prefix).split("-")[0])):
                shutil.rmtree(stale, ignore_errors=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{prefix}{os.getpid()}-", dir=out)).resolve()
    except OSError as error:
        raise InputError(f"cannot write to {out} ({error.strerror}): give another --out") from error
    try:
        (folder / WANTED).touch()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def made_by_us(folder: Path) -> set[Path]:
    """The files of an earlier run that are still as it wrote them. A folder that is someone else's is refused."""
    past, report = of_run(folder), read(folder / "report.json", "figures") or {}
    if not past and not report:  # a report alone is from a run in Jupyter or plain papermill
        if folder.is_file() or files_in(folder):
            raise InputError(f"{folder} exists and is not a finished run of omicslib: move it, or give another --out")
        return set()
    written = [*(past["files"] if past else ()), *report.get("files", []), "report.json", NAME]
    checksums = past["files"] if past else report.get("checksums", {})
    return {folder / name for name in written} - set(edited(folder, checksums))


def put_in_place(built: Path, target: Path, is_our_page: Callable[[Path], bool]) -> list[Path]:
    """Replace an earlier run, keeping the user's files. Returns the `.edited` names of their edited results."""
    ours, past, renamed = made_by_us(target), of_run(target) or {"files": {}}, []
    for path in files_in(target):
        name, is_html = path.relative_to(target), path.suffix == ".html" and ".edited" not in path.name
        is_page = is_html and path.is_file() and (path.parent.name == "views" or path.stem == past.get("notebook"))
        if path in ours or (is_page and is_our_page(path)):
            continue
        kept = built / name
        if kept.exists() or is_page or name.as_posix() in past["files"]:
            kept = spare_name(kept, lambda new: new.exists() or (target / new.relative_to(built)).exists())
            renamed.append(target / kept.relative_to(built))
        kept.parent.mkdir(parents=True, exist_ok=True)
        try:  # A second name for the same file, so that it is in one of the two folders whenever this is interrupted.
            os.link(path, kept, follow_symlinks=False)
        except (OSError, NotImplementedError):
            shutil.copy2(path, kept, follow_symlinks=False)
    earlier = built.with_name(f"{built.name}.earlier")
    try:
        with suppress(FileNotFoundError):
            target.rename(earlier)
        built.rename(target)
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
    shutil.rmtree(earlier, ignore_errors=True)
    return renamed


def replace_file(path: Path, content: str | bytes) -> None:
    """Write a file so that a reader meets the old content or the new, never a part."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() or path.is_symlink())


def _stamp(path: Path) -> tuple[int, ...]:
    with suppress(OSError):
        return (status := path.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns
    return ()


@functools.cache
def _checksum_once(path: Path, stamp: tuple[int, ...]) -> str:
    """A sweep's points share their inputs."""
    return checksum(path)
