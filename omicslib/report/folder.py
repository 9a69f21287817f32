"""The folder into which a notebook writes. A finished run's files stay as they are until the next run finishes."""

import json
import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from omicslib.base import results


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
            results.set_aside(path)
            self._record({"figures": []}, self._written)  # so that an interrupted run's files are known to be ours
        return path

    def finish(self, summary: Mapping[str, Any], names: Collection[str]) -> None:
        """Put these files in place of the earlier run's, and write `report.json`."""
        if self._waiting:
            self._clear()
            for name in names:
                results.set_aside(self.path / name)
                _copy(Path(self._waiting.name, name), self.path / name)
        for name in set() if self._waiting else self._written - set(names):
            (self.path / name).unlink(missing_ok=True)
        checksums = {name: results.checksum(self.path / name) for name in sorted(names) if (self.path / name).is_file()}
        self._record({**summary, "checksums": checksums}, names)

    def _is_finished(self) -> bool:
        return bool(results.read(self.path / "report.json", "files", "tables"))

    def _record(self, summary: Mapping[str, Any], names: Collection[str]) -> None:
        content = {"format": results.FORMAT, **summary, "files": sorted([*names, "report.json"])}
        (self.path / "report.json").write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")

    def _clear(self) -> None:
        """Remove what an earlier run in Jupyter or papermill wrote, but keep the files that were edited since."""
        if earlier := results.read(self.path / "report.json", "files"):
            for path in results.edited(self.path, earlier.get("checksums", {})):
                results.set_aside(path)
            for name in earlier["files"]:
                if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                    (self.path / name).unlink(missing_ok=True)
        results.set_aside(self.path / "report.json")


def _copy(source: Path, target: Path) -> None:
    if source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
