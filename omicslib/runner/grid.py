"""What a sweep covers: a notebook, the values to try, and the parameters that stay fixed."""

import hashlib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from omicslib.base import catalogue
from omicslib.base.folders import bundled
from omicslib.errors import InputError
from omicslib.runner import parameters

MOST_POINTS = 10_000


@dataclass(frozen=True)
class Grid:
    """The checked and typed values of each axis, the fixed ones, and the `metric` and `rule` to choose by."""

    notebook: catalogue.Notebook
    axes: dict[str, list[Any]]
    fixed: dict[str, Any]
    choose: dict[str, str]

    def points(self) -> dict[str, dict[str, Any]]:
        """Every combination of the axes' values, by the name of its folder."""
        points = [dict(zip(self.axes, values, strict=True)) for values in product(*self.axes.values())]
        names = [_folder_name(point) for point in points]
        if len({name.casefold() for name in names}) < len(names):  # one folder, on macOS and Windows
            names = [_folder_name(point, hashed=True) for point in points]
        return dict(zip(names, points, strict=True))

    def parameters(self, point: Mapping[str, Any]) -> dict[str, Any]:
        """What the notebook is given at a point."""
        declared = {name: value for name, value in point.items() if name in self.notebook.defaults}
        return parameters.with_settings(self.notebook, self.fixed | declared, point)


def define(target: str, axes: Mapping[str, str], fixed: Mapping[str, str], files: Sequence[Path] = ()) -> Grid:
    """The grid for a notebook's number or a YAML file. `axes` and `fixed` replace what it and parameter `files` say."""
    is_file = target.lower().endswith((".yaml", ".yml"))
    file: dict[str, Any] = _read(target) if is_file else {"notebook": target, "grid": {}}
    own = file.get("parameters", {})
    if both := (axes.keys() & fixed.keys()) | (file["grid"].keys() & own.keys()):
        raise InputError(f"{min(both)} is both swept and fixed: keep one")
    swept = {name: values for name, values in {**file["grid"], **axes}.items() if name not in fixed}
    (notebook,) = catalogue.find([file["notebook"]])
    parameters.check_names([notebook], [*swept, *own, *fixed])
    if not swept:
        raise InputError("there is nothing to sweep: give -g NAME V1,V2, or a YAML file with a grid")
    values = {name: _axis(notebook, name, texts) for name, texts in swept.items()}
    if (count := math.prod(map(len, values.values()))) > MOST_POINTS:
        raise InputError(f"the grid has {count:,} points, and the limit is {MOST_POINTS:,}")
    given = parameters.overlaid(parameters.overlaid({}, own), parameters.from_files(files, [notebook]))
    given = parameters.overlaid(given, fixed)
    given = {name: text for name, text in given.items() if not {name, name.rpartition(".")[2]} & swept.keys()}
    return Grid(notebook, values, parameters.typed(notebook, given), file.get("choose") or _ready_rule(notebook, swept))


def _read(name: str) -> dict[str, Any]:
    path = parameters.as_file(name)
    if path is None and Path(name).parent == Path("grids"):  # the ready grids, outside a checkout
        path = parameters.as_file(str(bundled(name)))
    if path is None:
        raise InputError(f"{name}: no such file")
    content = parameters.load(path.read_bytes(), name)
    if isinstance(content, dict) and (unknown := content.keys() - {"notebook", "grid", "parameters", "choose"}):
        raise InputError(f"{name}: {min(unknown)!r} is not one of notebook, grid, parameters and choose")
    match {"parameters": {}, "choose": {"metric": "", "rule": ""}} | (content if isinstance(content, dict) else {}):
        case {"notebook": str(), "grid": dict(), "parameters": dict(), "choose": {"metric": str(), "rule": str()}}:
            return content
    raise InputError(
        f"{name}: expected `notebook: NUMBER`, `grid: {{NAME: [V1, V2]}}` and, if any, `parameters: {{NAME: VALUE}}` "
        "and `choose: {metric: NAME, rule: TEXT}`"
    )


def _ready_rule(notebook: catalogue.Notebook, axes: Mapping[str, Any]) -> dict[str, str]:
    """The rule of the ready grid that sweeps one of these parameters of this notebook, if there is one."""
    for ready in map(_read, sorted(map(str, bundled("grids").glob("*.yaml")))):
        if notebook.name.startswith(f"{ready['notebook']}_") and ready["grid"].keys() & axes.keys():
            return ready.get("choose", {})
    return {}


def _axis(notebook: catalogue.Notebook, name: str, texts: parameters.Text) -> list[Any]:
    if isinstance(texts, str):
        takes_list = isinstance(notebook.defaults.get(name), list | tuple)
        texts = parameters.split(
            f"[{texts}]" if takes_list and texts.startswith("[") and "[" not in texts[1:] else texts
        )
    if not isinstance(texts, list) or not texts:
        raise InputError(f"{name} needs a list of values to try, such as V1,V2")
    values = [parameters.typed(notebook, {name: text}).get(name, text) for text in texts]  # a setting stays text
    return list({repr(value): value for value in values}.values())


def _folder_name(point: Mapping[str, Any], hashed: bool = False) -> str:
    """`k=50,seed=1`. Where that is no safe name for a folder, what is safe of it and a checksum."""
    whole = ",".join(f"{name}={parameters.as_text(point[name])}" for name in sorted(point))
    safe = re.sub(r"[^A-Za-z0-9_=,.+-]+", "_", whole)[:100].rstrip(".")
    plain = safe == whole and whole.count("=") == len(point) and not hashed
    return whole if plain else f"{safe}-{hashlib.sha256(repr(sorted(point.items())).encode()).hexdigest()[:8]}"
