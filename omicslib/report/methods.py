"""What a run says of itself: its parameters, the command that remakes it, and its Methods paragraph."""

import json
import os
import platform
import re
import shlex
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from importlib.metadata import version
from typing import Any

from omicslib.base import catalogue
from omicslib.base.folders import bundled
from omicslib.datasets.inputs import FILES, Inputs
from omicslib.errors import InputError
from omicslib.papers import PAPERS
from omicslib.settings import SETTINGS, is_setting

_PUBLIC_CHOICES = ("cohort", "cohorts", "tissue", "tissues", "cancer", "cancers")
_REFERENCE = re.compile(r'^- <a id="[\w-]+"></a>\*\*(.+?)\.\*\* (.+?)$(?!\n  )', re.M | re.S)  # its label and its text
_LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "pandas": "pandas", "numba": "Numba"}


class Parameters(dict[str, Any]):
    """A notebook's parameters from its `globals()`, with the shipped `defaults` and any names that seem `misspelt`."""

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
        plain = {name: value for name, value in values.items() if _is_plain(value)}
        self.update(json.loads(json.dumps(plain, default=os.fspath)))  # a copy, which a cell cannot change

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

    def for_inputs(self) -> dict[str, Any]:
        """Those that say what is read, and how."""
        known = {"data", "scale", "batch", *FILES, *(name for paper in PAPERS for name in paper.files)}
        if not isinstance(settings := self.get("settings") or {}, Mapping):
            raise InputError(f'`settings` must map names to values, as in {{"separator": ";"}}; it is {settings!r}')
        return {name: value for name, value in self.items() if name in known or is_setting(name)} | dict(settings)

    def command(self, data: str) -> str:
        """The command that makes the same run."""
        words = ["omicslib", "run", self.notebook.split("_")[0], "--data", data]
        for name, value in (self.stated() if self.changed is None else self.changed).items():
            if name != "data":
                words += ["-p", name, json.dumps(value) if isinstance(value, list | dict) else str(value)]
        return shlex.join(words)


def compose(source: str, analysis: Sequence[str], inputs: Inputs, parameters: Parameters) -> dict[str, Any]:
    """The paragraph's `text`, the `details` that go in a table below it, and the `references` that the two cite."""
    software = ", ".join(f"{label} {version(name)}" for name, label in _LIBRARIES.items())
    closing = f"It was run with omicslib {version('omicslib')} on Python {platform.python_version()} ({software})."
    text = " ".join([f"The analysis used {source}.", *analysis, closing])
    # The hints about settings, which stand in brackets, are for the notebook's user and not for a paper's reader.
    details = [[what, re.sub(r" \([^()]*`[^()]*\)", "", note)] for what, note in inputs.notes]
    # The files are named in the notes, and the choice of public cohorts means nothing on other data.
    unsaid = ["data", *inputs.files, *(_PUBLIC_CHOICES if inputs.source != "paper" else ())]
    if stated := [f"{name} = {value}" for name, value in parameters.stated().items() if name not in unsaid]:
        details.append(["Parameters", ", ".join(stated) + "."])
    bare = re.sub(r"[()]", "", " ".join([text, *(note for _, note in details)]))  # "Venet et al. (2011)" cites it too
    entries = _REFERENCE.findall(bundled("docs/references.md").read_text(encoding="utf-8"))
    cited = [f"{label}. {' '.join(entry.replace('*', '').split())}" for label, entry in entries if label in bare]
    return {"text": text, "details": details, "references": cited}


def as_text(methods: Mapping[str, Any]) -> str:
    width = max((len(what) for what, _ in methods["details"]), default=0)
    table = "\n".join(f"{what:{width}}  {text}" for what, text in methods["details"])
    return "\n\n".join(filter(None, [methods["text"], table, *methods["references"]])) + "\n"


def _in_parameters_cell(history: list[str]) -> list[str]:
    """The names in the last cell that set `data`, and in the cell that papermill put after it."""
    names: list[str] = []
    injected: list[str] = []
    for source in history:
        assigned = re.findall(r"^(\w+) *=(?!=)", source, re.MULTILINE)
        if re.match(r"# (The p|P)arameters\b", source) and names:
            injected = assigned
        elif "data" in assigned:
            names, injected = assigned, []
    return names + injected


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float | os.PathLike)
