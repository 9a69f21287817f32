"""One run for each point of a grid, with a summary that is kept up to date as points finish."""

import hashlib
import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout
from matplotlib.ticker import MaxNLocator

from omicslib import io
from omicslib.base import catalogue, results
from omicslib.base.folders import bundled
from omicslib.errors import InputError
from omicslib.runner import batch, pages, parameters, record, site
from omicslib.runner.batch import Cluster, Limits, Result, Run
from omicslib.runner.parameters import as_text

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


@dataclass(frozen=True)
class Point:
    """A row of a sweep's summary, with the point's `report.json`."""

    name: str
    parameters: dict[str, Any]
    status: str = "pending"
    error: str = ""
    metrics: dict[str, Any] = field(default_factory=dict)
    source: str = ""
    report: dict[str, Any] = field(default_factory=dict)


def define(target: str, axes: Mapping[str, str], fixed: Mapping[str, str], files: Sequence[str] = ()) -> Grid:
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
    optional = "`parameters: {NAME: VALUE}` and `choose: {metric: NAME, rule: TEXT}`"
    raise InputError(f"{name}: expected `notebook: NUMBER`, `grid: {{NAME: [V1, V2]}}` and, if any, {optional}")


def _ready_rule(notebook: catalogue.Notebook, axes: Mapping[str, Any]) -> dict[str, str]:
    """The rule of the ready grid that sweeps one of these parameters of this notebook, if there is one."""
    for ready in map(_read, sorted(map(str, bundled("grids").glob("*.yaml")))):
        if notebook.name.startswith(f"{ready['notebook']}_") and ready["grid"].keys() & axes.keys():
            return ready.get("choose", {})
    return {}


def _axis(notebook: catalogue.Notebook, name: str, texts: parameters.Text) -> list[Any]:
    if isinstance(texts, str):
        one_list = isinstance(notebook.defaults.get(name), list | tuple) and texts.rfind("[") == 0  # such as [a,b]
        texts = parameters.split(f"[{texts}]" if one_list else texts)
    if not isinstance(texts, list) or not texts:
        raise InputError(f"{name} needs a list of values to try, such as V1,V2")
    values = [parameters.typed(notebook, {name: text}).get(name, text) for text in texts]  # a setting stays text
    return list({repr(value): value for value in values}.values())


def _folder_name(point: Mapping[str, Any], hashed: bool = False) -> str:
    """`k=50,seed=1`. Where that is no safe name for a folder, what is safe of it and a checksum."""
    whole = ",".join(f"{name}={as_text(point[name])}" for name in sorted(point))
    safe = re.sub(r"[^A-Za-z0-9_=,.+-]+", "_", whole)[:100].rstrip(".")
    plain = safe == whole and whole.count("=") == len(point) and not hashed
    return whole if plain else f"{safe}-{hashlib.sha256(repr(sorted(point.items())).encode()).hexdigest()[:8]}"


def default_folder(grid: Grid) -> Path:
    """`runs/sweep_NOTEBOOK`, with a number after it where that holds another sweep."""
    folders = (Path("runs", f"sweep_{grid.notebook.name}" + f"-{i}" * (i > 1)) for i in count(1))
    return next(folder for folder in folders if not _other_sweep(grid, folder))


def run(grid: Grid, out: Path, limits: Limits, force: bool, cluster: Cluster | None, figures: str) -> batch.Results:
    """Yield each point's result as it finishes. Points whose results are current are kept, unless `force`."""
    runs = [Run(grid.notebook, grid.parameters(at), out / name, name, figures) for name, at in grid.points().items()]
    with _take(grid, out):
        kept, waiting = batch.plan(runs, resume=not force)
        about = {"format": results.FORMAT, "notebook": grid.notebook.name, "grid": grid.axes, "parameters": grid.fixed}
        record.replace_file(out / "sweep.json", json.dumps(about, indent=2) + "\n")
        points = {name: Point(name, grid.fixed | at) for name, at in grid.points().items()}
        seen: dict[Path, str | None] = {}
        points |= {result.run.label: _point(points[result.run.label], result, seen) for result in kept}
        site.write_glossary(out)
        _summarise(grid, list(points.values()), out)
        yield from kept
        with closing(batch.run_all(waiting, out, limits, cluster)) as finished:
            try:
                for number, result in enumerate(finished):
                    points[result.run.label] = _point(points[result.run.label], result, seen)
                    if number % (1 + len(points) // 200) == 0:  # a large grid's page takes longer than a point
                        _summarise(grid, list(points.values()), out)
                    yield result
            finally:
                _summarise(grid, list(points.values()), out)


def _take(grid: Grid, out: Path) -> Any:
    """A lock on the folder. One that holds anything which this sweep would overwrite is refused."""
    pages.check_folder(out, sweep=True)
    if other := _other_sweep(grid, out):
        raise InputError(f"{out} holds a sweep {other}, which would be lost: give another --out")
    for path in (out / "sweep.json", out / "summary.tsv"):
        if path.exists() and not results.read(out / "sweep.json", "notebook", "grid"):
            raise InputError(f"{path} was not written by omicslib and would be overwritten: give another --out")
    out.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(out / ".sweep.lock").acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"another sweep is writing to {out}: wait for it, or give another --out") from error


def _other_sweep(grid: Grid, out: Path) -> str:
    """How the sweep in a folder differs from this one in more than the values to try, if it does."""
    if not (earlier := results.read(out / "sweep.json", "notebook", "grid")):
        return ""
    if earlier["notebook"] != grid.notebook.name:
        return f"of {earlier['notebook']}"
    if dropped := earlier["grid"].keys() - grid.axes.keys():
        return f"over {min(dropped)}"
    then, now = json.loads(json.dumps([grid.notebook.defaults | each for each in (earlier["parameters"], grid.fixed)]))
    others = [name for name in now if name not in grid.axes and then[name] != now[name]]
    return f"with {others[0]} = {then[others[0]]!r}" if others else ""


def _point(point: Point, result: Result, seen: dict[Path, str | None]) -> Point:
    """A point as it finished. `seen` has the checksums of the files that the others read, which it must share."""
    if result.outcome.error or not (entry := site.entry_at(result.run.folder)):
        return Point(point.name, point.parameters, "failed", result.outcome.error)
    site.write_page(entry)
    read, notebook = record.contents(entry.run), result.run.notebook.path
    changed = [path for path, sha in read.items() if sha is None or seen.setdefault(path, sha) != sha]
    if not result.kept and record.source_checksum(notebook) != entry.run["notebook_sha256"]:
        changed.append(notebook)
    if changed:
        raise InputError(f"{changed[0]} changed during the sweep, so it stops: the same command redoes its points")
    path = entry.folder / "metrics.json"
    metrics = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    return Point(point.name, point.parameters, "ok", "", metrics, entry.source, entry.report)


def _summarise(grid: Grid, points: Sequence[Point], out: Path) -> None:
    names = [*grid.axes, *grid.fixed]
    metrics = list(dict.fromkeys(name for point in points for name in point.metrics))
    taken = {*names, "status", "cause", "folder"}
    columns = [*names, "status", *(f"metric.{name}" if name in taken else name for name in metrics), "cause", "folder"]
    rows = []
    for point in points:
        given, folder = [as_text(point.parameters[name]) for name in names], point.name * (point.status == "ok")
        rows.append([*given, point.status, *map(point.metrics.get, metrics), point.error, folder])
    io.write_table(pd.DataFrame(rows, columns=columns, dtype=object), partial := out / ".summary.partial")
    partial.replace(out / "summary.tsv")
    finished = [point for point in points if point.status == "ok"]
    chosen = [name for name in metrics if grid.choose.get("metric") in (name, name.rpartition(".")[2])]
    same = [name for name in metrics if len({repr(point.metrics.get(name)) for point in finished}) == 1 < len(finished)]
    steady = {name: finished[0].metrics.get(name) for name in same if name not in chosen}
    others = [name for name in metrics if name not in steady and name not in chosen]
    meanings = {name: text for point in finished for name, text in point.report.get("metrics", {}).items()}
    cautions: dict[str, list[Point]] = {}
    for point in finished:
        for text in point.report.get("cautions", []):
            cautions.setdefault(text, []).append(point)
    about = {"chosen": chosen, "others": others, "steady": steady, "meanings": meanings, "cautions": cautions}
    pages.write(out / "index.html", "sweep.html", grid=grid, points=points, charts=charts, **about)


def charts(axis: str, axes: Collection[str], points: Sequence[Point], metrics: Sequence[str]) -> list[dict[str, Any]]:
    """Each numeric metric against a parameter, with a line of (x, y, description) for each setting of the others.

    The page is redrawn after every point and may hold a hundred plots. Matplotlib would take seconds each time from the
    cores that run the points, so the template draws them as SVG from these coordinates, which run from 0 to 1.
    """
    points = [point for point in points if point.status != "failed"]  # an impossible value must not stretch the axis
    values = list({repr(point.parameters[axis]): point.parameters[axis] for point in points}.values())
    if ordered := bool(values) and all(_is_number(value) and not isinstance(value, bool) for value in values):
        x_ticks, xs = scale(values)
    else:
        xs = [(index + 0.5) / len(values) for index in range(len(values))]
        x_ticks = list(zip(xs, map(as_text, values), strict=True))
    place, found = dict(zip(map(repr, values), xs, strict=True)), []
    rest = [name for name in axes if name != axis]
    settings = {each.name: ", ".join(f"{name} = {as_text(each.parameters[name])}" for name in rest) for each in points}
    for metric in metrics:
        if measured := [point for point in points if _is_number(point.metrics.get(metric))]:
            y_ticks, ys = scale([point.metrics[metric] for point in measured])
            lines: dict[str, list[tuple[float, float, str]]] = {setting: [] for setting in settings.values()}
            for point, y in zip(measured, ys, strict=True):
                dot = (place[repr(point.parameters[axis])], y, f"{point.name}: {point.metrics[metric]:.6g}")
                lines[settings[point.name]].append(dot)
            found.append({"metric": metric, "x_ticks": x_ticks, "y_ticks": y_ticks, "lines": lines, "ordered": ordered})
    return found


def scale(values: Sequence[float]) -> tuple[list[tuple[float, str]], list[float]]:
    """Round ticks that enclose the values, and the values' places. A span of three decades gets a log scale."""
    logarithmic = min(values) > 0 and max(values) > 1000 * min(values)
    spots = [math.log10(value) if logarithmic else value for value in values]
    low, high = min(spots), max(spots)
    if math.isclose(low, high, rel_tol=1e-6, abs_tol=1e-300):
        return [(0.5, f"{values[0]:.6g}")], [0.5] * len(values)
    whole = logarithmic or all(isinstance(value, int) for value in values)
    marks = list(map(float, MaxNLocator(4, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)))
    places = [round((spot - marks[0]) / (marks[-1] - marks[0]), 3) for spot in marks + spots]
    labels = [f"1e{mark:z.0f}" if logarithmic else f"{mark:z.7g}" for mark in marks]
    return list(zip(places, labels, strict=False)), places[len(marks) :]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
