"""A user's files by parameter, and the settings with which they are read."""

import copy
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from omicslib.base.results import checksum
from omicslib.datasets.log import Log
from omicslib.errors import InputError
from omicslib.io._sheet import LISTENER, Sheet
from omicslib.network import Network
from omicslib.preprocess.changes import Change
from omicslib.settings import SETTINGS, Settings

Result = TypeVar("Result")
LARGEST_KEPT = 200_000_000  # bytes. A larger file is parsed again when asked for again, to spare the memory


class Files(dict[str, list[Path]]):
    """The files given for each parameter. A parameter that was left empty is absent."""

    def __init__(self, given: Settings, settings: Settings, log: Log) -> None:
        super().__init__({name: _existing(name, value) for name, value in given.items() if value})
        self.settings, self.log = {name: value for name, value in settings.items() if value not in ("", None, [])}, log
        self.guesses: dict[Path, dict[str, Any]] = {}  # by file, the settings that would read it in the same way
        self._parsed: dict[Any, tuple[Any, list[Change], dict[str, str]]] = {}

    def settings_for(self, *paths: Path) -> dict[str, Any]:
        """The settings for all files, and over them those for the parameters that name these files."""
        prefixes = ["", *(name for path in paths for name in self if path in self[name])]
        split = [(*name.rpartition(".")[::2], value) for name, value in self.settings.items()]
        return {name: value for wanted in prefixes for prefix, name, value in split if prefix == wanted}

    def record(self, path: Path, changes: Iterable[Change]) -> None:
        """Log what was done with a file, and keep what was guessed."""
        for change in changes:
            self.guesses.setdefault(path, {}).update(change.guess or {})
            self.log.add(path.name, [change])

    def read(self, path: Path, reader: Callable[..., Result], quiet: bool = False, **options: Any) -> Result:
        """Read a file with its settings, and unless `quiet`, log what the reader did. It is parsed only once."""
        if "settings" in inspect.signature(reader).parameters:
            options = {name: value for name, value in self.settings_for(path).items() if name in SETTINGS} | options
        stat = path.stat()
        if (call := (path, stat.st_mtime_ns, stat.st_size, reader, repr(options))) not in self._parsed:
            self._parsed[call] = _parse(path, reader, options)
        small = stat.st_size <= LARGEST_KEPT
        result, changes, listed = copy.deepcopy(self._parsed[call]) if small else self._parsed.pop(call)
        self.log.files |= listed
        self.record(path, [] if quiet else changes)
        return result


def _parse(path: Path, reader: Callable[..., Any], options: dict[str, Any]) -> tuple[Any, list[Change], dict[str, str]]:
    """What a reader returns, what it did, and the checksums of the further files that it read."""
    sheets: list[Sheet] = []
    token = LISTENER.set(sheets.append)
    try:
        result = reader(path, **options)
    finally:
        LISTENER.reset(token)
    size = Change(f"Read {_size(result[0] if isinstance(result, tuple) else result)}")
    listed = {str(Path(name).resolve()): checksum(Path(name)) for sheet in sheets for name in sheet.files}
    return result, [size, *(change for sheet in sheets for change in sheet.changes)], listed


def by_name(paths: list[Path]) -> dict[str, Path]:
    """Files by their names without endings, numbered if two have the same."""
    names = [path.name.split(".")[0] or path.name for path in paths]
    numbered = names if len(set(names)) == len(names) else [f"{name} {i}" for i, name in enumerate(names, 1)]
    return dict(zip(numbered, paths, strict=True))


def _existing(name: str, value: Any) -> list[Path]:
    paths = [Path(str(item)).expanduser() for item in (value if isinstance(value, list | tuple) else [value])]
    for path in (path for path in paths if not path.is_file()):
        raise InputError(f"{path}: {'a folder, not a file' if path.is_dir() else 'no such file'} (given as `{name}`)")
    return paths


def _size(result: Any) -> str:
    if stated := getattr(result, "attrs", {}).get("size"):
        return str(stated)
    if isinstance(result, pd.DataFrame):
        return f"{result.shape[0]:,} rows x {result.shape[1]:,} columns"
    if isinstance(result, Network):
        return f"{len(result.genes):,} genes and {result.n_edges:,} edges"
    return f"{len(result):,} {'sets' if isinstance(result, dict) else 'genes'}" if hasattr(result, "__len__") else "it"
