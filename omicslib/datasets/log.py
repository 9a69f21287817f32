"""The record of what was read, and what was done with it, in a notebook whose cells may run twice."""

from collections.abc import Hashable, Iterable
from typing import Any

from omicslib.preprocess.changes import Change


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
