"""A running notebook's parameters: the names in its `parameters` cell, whatever else the kernel has seen."""

import ast
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from omicslib.base import catalogue
from omicslib.settings import SETTINGS


class Parameters(dict[str, Any]):
    """The values of a notebook's parameters, read from its `globals()`.

    `defaults` are those of the project's notebook of this name, if there is one. `misspelt` maps each name that the
    user added, and that is nearly a parameter's or a setting's, to that name.
    """

    def __init__(self, notebook: str, namespace: Mapping[str, Any]) -> None:
        shipped = [path for path in catalogue.shipped() if path.stem == notebook]
        self.notebook, self._namespace = notebook, namespace
        self.defaults = catalogue.describe(shipped[0]).defaults if shipped else {}
        # A script has no cells, so there every public name that holds a plain value is taken for a parameter.
        names = _in_parameters_cell(namespace.get("_ih", [])) or [name for name in namespace if name[:1].islower()]
        known = [*self.defaults, *SETTINGS]
        added = [name for name in names if self.defaults and name not in known]
        self.misspelt = {name: near for name in added for near in get_close_matches(name, known, 1, 0.85)}
        self._names = [name for name in dict.fromkeys([*self.defaults, *names]) if name not in self.misspelt]
        self.refresh()

    def refresh(self) -> None:
        """Take up the values as they are now."""
        values = {name: self._namespace[name] for name in self._names if name in self._namespace}
        self.update({name: _copied(value) for name, value in values.items() if _is_plain(value)})

    @property
    def changed(self) -> dict[str, Any] | None:
        """Those that are not at their defaults, but for `data`; None if the defaults are not known."""
        if told := os.environ.get("OMICSLIB_CHANGED"):  # by the runner, which has read the notebook that it runs
            return json.loads(told)
        if not self.defaults:
            return None
        defaults = dict.fromkeys(SETTINGS, "") | self.defaults
        return {name: value for name, value in self.items() if name != "data" and value != defaults.get(name, value)}

    def stated(self) -> dict[str, Any]:
        """Those that are not empty."""
        return {name: value for name, value in self.items() if value not in ("", [], {}, None)}

    def command(self, data: str) -> str:
        """The command that makes the same run."""
        words = ["omicslib", "run", self.notebook.split("_")[0], "--data", data]
        for name, value in (self.stated() if self.changed is None else self.changed).items():
            if name != "data":
                words += ["-p", name, json.dumps(value) if isinstance(value, list | dict) else str(value)]
        return shlex.join(words)


def _in_parameters_cell(history: list[str]) -> list[str]:
    """The names in the last cell that set `data`, and in the cell that papermill put after it."""
    names: list[str] = []
    injected: list[str] = []
    for source in history:
        if re.match(r"# (The p|P)arameters\b", source) and names:
            injected = list(_assigned(source))
        elif "data" in _assigned(source):
            names, injected = list(_assigned(source)), []
    return names + injected


def _assigned(source: str) -> Iterator[str]:
    with suppress(SyntaxError):
        for statement in ast.parse(source).body:
            if isinstance(statement, ast.Assign):
                yield from (target.id for target in statement.targets if isinstance(target, ast.Name))


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float | os.PathLike)


def _copied(value: Any) -> Any:
    return json.loads(json.dumps(value, default=os.fspath))
