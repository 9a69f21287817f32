"""Result folders: their format, and writing into one without losing a finished run or a user's edits."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Mapping
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from omicslib.errors import InputError

FORMAT = 3


def read(path: Path, *keys: str) -> dict[str, Any] | None:
    """One of our JSON records, known by its format number and these keys; None if the file is anything else."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        return None
    if content["format"] > FORMAT:
        raise InputError(f"{path} has format {content['format']}, from a newer omicslib: upgrade, or use another --out")
    return content if all(key in content for key in keys) else None


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def edited(folder: Path, checksums: Mapping[str, str]) -> list[Path]:
    """Those of a run's files that are no longer as it wrote them."""
    return [path for name, sha in checksums.items() if (path := folder / name).is_file() and checksum(path) != sha]


def spare_name(path: Path, is_taken: Callable[[Path], bool] = Path.exists) -> Path:
    """A name for a user's file that is in a run's way: `genes.edited.tsv` for `genes.tsv`, or `genes.edited-2.tsv`."""
    names = (path.with_stem(f"{path.stem}.edited" + (f"-{i}" if i > 1 else "")) for i in count(1))
    return next(name for name in names if not is_taken(name))


def set_aside(path: Path) -> None:
    """Give a user's file another name, if there is one at this path."""
    if path.exists():
        path.rename(spare_name(path))


def place(name: str) -> Path:
    """`OMICSLIB_OUT`, or else `runs/<name>/`; `live/<name>/` beside it if `omicslib run` has left its results there."""
    path = Path(os.environ.get("OMICSLIB_OUT") or Path("runs", name)).absolute()
    while (path / "run.json").exists():
        path = path.parent / "live" / path.name
    return path


class Folder:
    """Files go straight into `path` while it holds no finished run. After that they wait in a temporary folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._names: dict[str, str] = {}
        self._waiting: TemporaryDirectory[str] | None = None
        self._written: set[str] = set()
        if not self._is_finished():
            self._clear()

    def name(self, name: str, subfolder: str = "") -> str:
        """A file's path within the folder. A name may hold a user's text, which must not steer the path."""
        key = f"{subfolder}/{name}"
        if key not in self._names:
            safe = Path(subfolder, "".join(letter if letter.isalnum() or letter in "._-" else "_" for letter in name))
            while safe.as_posix().lower() in map(str.lower, self._names.values()):  # "a b" and "a_b" are two files
                safe = safe.with_stem(f"{safe.stem}_")
            self._names[key] = safe.as_posix()
        return self._names[key]

    def file(self, name: str) -> Path:
        """Where to write the file that has this path within the folder."""
        if not self._waiting and self._is_finished():
            self._waiting = TemporaryDirectory(prefix="omicslib-")
            for earlier in self._written:  # what the other cells wrote before this report first finished
                _copy(self.path / earlier, Path(self._waiting.name, earlier))
        path = Path(self._waiting.name if self._waiting else self.path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not self._waiting and name not in self._written:
            self._written.add(name)
            set_aside(path)
            self._record({"figures": []}, self._written)  # so that an interrupted run's files are known to be ours
        return path

    def finish(self, summary: Mapping[str, Any], names: Collection[str]) -> None:
        """Put these files in place of the earlier run's, and write `report.json`."""
        if self._waiting:
            self._clear()
            for name in names:
                set_aside(self.path / name)
                _copy(Path(self._waiting.name, name), self.path / name)
        for name in set() if self._waiting else self._written - set(names):
            (self.path / name).unlink(missing_ok=True)
        checksums = {name: checksum(self.path / name) for name in sorted(names) if (self.path / name).is_file()}
        self._record({**summary, "checksums": checksums}, names)

    def _is_finished(self) -> bool:
        return bool(read(self.path / "report.json", "files", "tables"))

    def _record(self, summary: Mapping[str, Any], names: Collection[str]) -> None:
        content = {"format": FORMAT, **summary, "files": sorted([*names, "report.json"])}
        (self.path / "report.json").write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")

    def _clear(self) -> None:
        """Remove what an earlier run in Jupyter or papermill wrote, but keep the files that were edited since."""
        if earlier := read(self.path / "report.json", "files"):
            for path in edited(self.path, earlier.get("checksums", {})):
                set_aside(path)
            for name in earlier["files"]:
                if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                    (self.path / name).unlink(missing_ok=True)
        set_aside(self.path / "report.json")


def _copy(source: Path, target: Path) -> None:
    if source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
