"""A user's files by parameter, the settings with which they are read, and the log of what was done."""

import contextvars
import copy
import inspect
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from omicslib.base.results import checksum
from omicslib.errors import InputError
from omicslib.io._sheet import LISTENER, Sheet
from omicslib.network import Network
from omicslib.settings import SETTINGS, Change, Settings

Result = TypeVar("Result")
LARGEST_KEPT = 200_000_000  # bytes. A larger file is parsed again when asked for again, to spare the memory


class Journal:
    """Named entries of several kinds, kept by the cell that made them. A cell that runs again starts afresh."""

    def __init__(self) -> None:
        self.cell: Hashable = None
        self.cells: dict[Hashable, dict[tuple[str, Hashable], Any]] = {None: {}}  # in the order of their first runs

    def begin(self, cell: Hashable) -> None:
        self.cell, self.cells[cell] = cell, {}

    def put(self, kind: str, name: Hashable, value: Any = None) -> None:
        self.cells[self.cell][kind, name] = value

    def all(self, kind: str) -> dict[Any, Any]:
        return {name: value for entries in self.cells.values() for (of, name), value in entries.items() if of == kind}

    def fresh(self, kind: str) -> list[Any]:
        """The names that the running cell has put, and that no cell above it has."""
        above = list(self.cells.values())[: list(self.cells).index(self.cell)]
        return [key[1] for key in self.cells[self.cell] if key[0] == kind and not any(key in cell for cell in above)]


class Log(Journal):
    """A run's `notes`, each with the input that it concerns, and the `cautions` that a reader should see first."""

    def __init__(self) -> None:
        super().__init__()
        self.files: dict[str, str] = {}  # the checksums of those that a user's file led to, as a sample sheet does

    @property
    def notes(self) -> list[tuple[str, str]]:
        return list(self.all("note"))

    @property
    def cautions(self) -> list[str]:
        return list(self.all("caution"))

    def note(self, what: str, text: str) -> None:
        self.put("note", (what, text))

    def caution(self, text: str) -> None:
        self.put("caution", text)

    def add(self, what: str, changes: Iterable[Change]) -> None:
        for change in (each for each in changes if each.text):  # one without text only carries a guess
            self.note(what, change.text)
            if change.caution:
                self.caution(f"{what}: {change.text}" + "." * (not change.text.endswith(".")))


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

    def record(self, path: Path, changes: list[Change]) -> None:
        """Log what was done with a file, and keep what was guessed."""
        for change in changes:
            self.guesses.setdefault(path, {}).update(change.guess or {})
        self.log.add(path.name, changes)

    def read(self, path: Path, reader: Callable[..., Result], quiet: bool = False, **options: Any) -> Result:
        """Read a file with its settings, and unless `quiet`, log what the reader did. It is parsed only once."""
        if "settings" in inspect.signature(reader).parameters:
            options = {name: value for name, value in self.settings_for(path).items() if name in SETTINGS} | options
        stat = path.stat()
        if (call := (path, stat.st_mtime_ns, stat.st_size, reader, repr(options))) not in self._parsed:
            sheets: list[Sheet] = []
            context = contextvars.copy_context()  # so that the listener ends with this call
            context.run(LISTENER.set, sheets.append)
            result = context.run(reader, path, **options)
            size = Change(f"Read {_size(result[0] if isinstance(result, tuple) else result)}")
            # The checksums of the further files that it read, as a sample sheet leads to.
            listed = {str(Path(name).resolve()): checksum(Path(name)) for sheet in sheets for name in sheet.files}
            self._parsed[call] = result, [size, *(change for sheet in sheets for change in sheet.changes)], listed
        small = stat.st_size <= LARGEST_KEPT
        result, changes, listed = copy.deepcopy(self._parsed[call]) if small else self._parsed.pop(call)
        self.log.files |= listed
        self.record(path, [] if quiet else changes)
        return result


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
