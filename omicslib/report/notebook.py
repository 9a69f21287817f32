"""The object through which a notebook shows and saves its results."""

import inspect
import json
import math
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import update_display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicslib import io
from omicslib.base.results import Folder, place
from omicslib.datasets.files import Journal
from omicslib.datasets.inputs import Inputs
from omicslib.errors import InputError, a_few, counted
from omicslib.report import claims as ledger
from omicslib.report import display, methods
from omicslib.report.methods import Parameters

Data: TypeAlias = pd.DataFrame | pd.Series | str | None

_SOURCES = {"example": "the embedded example data", "paper": "the papers' public data", "own": "your own files"}


class Report:
    """Shows a notebook's results, and writes them to `runs/<name>/` or to the folder that the runner names.

    What a cell hands in replaces what it handed in before, and the files of an earlier run stay until `finish`.

    Parameters
    ----------
    name
        The notebook's name, without `.ipynb`.
    inputs
        What the notebook reads.
    namespace
        The notebook's `globals()`, from which the values of the `parameters` cell are taken.
    simulated
        Whether this notebook's example data is simulated, which every figure and table then shows.

    Attributes
    ----------
    judging
        Whether this run is on the papers' data alone, and so can judge a paper's claims.
    checking
        Whether this run is on the example data with the default parameters, and so can check what was planted.
    parameters
        The values of the `parameters` cell, by name.
    """

    def __init__(
        self, name: str, inputs: Inputs, namespace: Mapping[str, Any] | None = None, simulated: bool = False
    ) -> None:
        self.name, self.inputs, self.parameters = name, inputs, Parameters(name, namespace or {})
        self.simulated = simulated and inputs.source == "example"
        self.judging = inputs.source == "paper" and not inputs.files
        self._formats = os.environ.get("OMICSLIB_FIGURES", "").replace(",", " ").split()
        self.folder, self._claims, self._handed = place(name), ledger.declared(name), Journal()
        earlier = (namespace or {}).get("report")
        if isinstance(earlier, Report) and (earlier.folder, earlier._first) == (self.folder, self.parameters):
            # The set-up cell has run again. The cells below it need not, so what they handed in still counts.
            self._handed.cells = earlier._handed.cells | self._handed.cells
            inputs.log.cells = earlier.inputs.log.cells | inputs.log.cells
            inputs.log.files |= earlier.inputs.log.files
            self._folder: Folder = earlier._folder
        else:
            self._folder = Folder(self.folder)
        self._first: dict[str, Any] = dict(self.parameters)
        self._read_with: dict[str, Any] | None = None
        self._shown: set[Any] = set()
        self._source = "the embedded, simulated example data" if self.simulated else _SOURCES[inputs.source]
        display.apply_style()
        if shell := get_ipython():  # it tells this report, and no earlier one, when a cell starts and ends
            for event, hook in (("pre_run_cell", self._before_cell), ("post_run_cell", self._after_cell)):
                hooks = shell.events.callbacks[event]
                hooks[:] = [each for each in hooks if not isinstance(getattr(each, "__self__", None), Report)] + [hook]
        print(f"These outputs were made from {self._source}. To remake them: {self.parameters.command(inputs.data)}")
        for wrong, right in self.parameters.misspelt.items():
            self.caution(f"`{wrong}` is no parameter of this notebook, and has no effect. Did you mean `{right}`?")

    @classmethod
    def start(cls, name: str, namespace: Mapping[str, Any], simulated: bool = False, **reading: Any) -> Self:
        """A notebook's report, with `inputs` made from those of its parameters that are files or settings.

        The arguments are the class's. Any others are for `Inputs`, in place of the parameters' values.
        """
        read_with = Parameters(name, namespace).for_inputs()
        report = cls(name, Inputs(**read_with | reading), namespace, simulated)
        report._read_with = read_with
        return report

    @property
    def checking(self) -> bool:
        on_example = self.inputs.source == "example" and not self.inputs.files
        return on_example and set(self.parameters.changed or ()) <= {"seed"}

    def path(self, name: str) -> Path:
        """Where to write a result file of another kind, such as GraphML."""
        return self._file(self._folder.name(name))

    def show_inputs(self) -> None:
        """Show the cautions and notes that this cell has raised so far. The end of a cell does this by itself."""
        cautions = [text for text in self.inputs.log.fresh("caution") if text not in self._shown]
        notes = [note for note in self.inputs.log.fresh("note") if note not in self._shown]
        self._shown.update(cautions, notes)
        for text in cautions:
            display.remark(text, "Caution.")
        if notes:
            display.table(pd.DataFrame(notes, columns=["input", "what was read, and what was done with it"]))

    def figure(
        self,
        name: str,
        drawing: Figure | Axes,
        caption: str,
        simulated: bool | None = None,
        data: Data = None,
        letters: bool = True,
    ) -> None:
        """Save a figure, or that of an Axes, under `figures/`, and show it with `caption`, which is its alt text too.

        `data` is the numbers that it shows, which are saved beside it, or the name of a `table` that holds them. Give
        `simulated` where it differs from the rest of the notebook. `letters` marks several panels a, b, c.
        """
        simulated = self.simulated if simulated is None else simulated
        rendered = display.render(drawing, self._formats, letters, simulated)
        files = {kind: self._folder.name(f"{name}.{kind}", "figures") for kind in rendered}
        for kind, content in rendered.items():
            self._file(files[kind]).write_bytes(content)
        if isinstance(data, str):
            files["data"] = self._folder.name(f"{data}.tsv")
        elif data is not None:
            files["data"] = self._folder.name(f"{name}.tsv", "figures")
            io.write_table(data, self._file(files["data"]))
        label = "Simulated data. " if simulated else ""
        self._handed.put("figure", name, {"name": name, "caption": label + caption, "files": files})
        display.picture(rendered["png"], label + caption, files, display_id=name if display.is_live() else None)
        display.remark(caption, label.strip())

    def explore(
        self,
        name: str,
        draw: Callable[[Any], Figure | Axes],
        caption: str,
        start: Any = None,
        simulated: bool | None = None,
        data: Data = None,
        **parameter: Sequence[Any],
    ) -> None:
        """The figure `draw(start)`, whose numbers are `data`. In a live kernel a slider over `parameter` redraws it."""
        ((label, values),) = parameter.items()
        start = values[0] if start is None else start
        self.figure(name, draw(start), caption, simulated, data)

        def redraw(value: Any) -> None:
            try:
                png = display.render(draw(value), (), True, self.simulated if simulated is None else simulated)["png"]
                display.picture(png, caption, {}, display_id=name, update=True)
            except InputError as error:
                update_display({"text/plain": str(error)}, raw=True, display_id=name)

        if display.is_live():
            display.slider(label, sorted({*values, start}), start, redraw)
        else:
            display.remark(f"In JupyterLab, a slider here moves `{label}` from {min(values)} to {max(values)}.")

    def table(
        self,
        name: str,
        frame: pd.DataFrame | pd.Series,
        show: int = 10,
        title: str = "",
        columns: Sequence[str] | None = None,
        simulated: bool | None = None,
        shareable: bool = True,
    ) -> None:
        """Save a whole table as TSV. Show its first `show` rows under `title`, with only these `columns` if given.

        A table that is not `shareable`, since its source restricts reuse, stays out of the committed results.
        """
        frame = frame.to_frame() if isinstance(frame, pd.Series) else frame
        label = "Simulated data. " if (self.simulated if simulated is None else simulated) else ""
        title = label + (title or name.replace("_", " ").capitalize())
        io.write_table(frame, path := self.path(f"{name}.tsv"))
        self._handed.put("table", name, {"name": name, "file": path.name, "title": title, "rows": len(frame)})
        if not shareable:
            self._handed.put("private", path.name)
        if show:
            display.table(frame if columns is None else frame[list(columns)], show, title, path.name)

    def finding(self, text: str) -> None:
        """Record a sentence that was computed from this run. The findings open its page, and its card in the index."""
        self._handed.put("finding", text)

    def caution(self, text: str) -> None:
        """Show a reason to doubt this run's result, and repeat it among the findings."""
        self.inputs.log.caution(text)
        self.show_inputs()

    def methods(self, text: str) -> None:
        """Add sentences on the analysis to the Methods paragraph. Cite works by their labels in docs/references.md."""
        self._handed.put("methods", text)

    def metrics(self, of: str = "", **values: Any) -> None:
        """Record scalars for a sweep's summary, each named `of.name` if `of` is given."""
        for name, value in values.items():
            value = value.item() if isinstance(value, np.generic) else value
            if isinstance(value, float):
                value = float(f"{value:.6g}") if math.isfinite(value) else None
            self._handed.put("metric", f"{of}.{name}" if of else name, value)

    def explain_metrics(self, **meanings: str) -> None:
        """Say what each metric means, for a sweep's page."""
        for name, meaning in meanings.items():
            self._handed.put("meaning", name, meaning)

    def claims(self, of: str = "", **values: Any) -> None:
        """Record our values, plain or `Measured`, for the claims `name`, or `of.name`. An unknown name is an error."""
        for name, value in values.items():
            self._handed.put("claim", ledger.key_of(self._claims, of, name), value)

    def check(self, what: str, ours: Any, **bound: Any) -> None:
        """If `checking`, hold a value to what was planted or is well known; `bound` is such as `at_least=5`."""
        if self.checking:
            self._handed.put("check", what, ledger.check(what, ours, bound))

    def can(self, step: str, possible: Any, why_not: str) -> bool:
        """Whether a step can be done. If not, the notebook says that it was left out, and why."""
        if not possible:
            self._handed.put("skipped", step, {"step": step, "why": why_not})
            display.remark(f"{step}: {why_not.rstrip('.')}.", "Left out.")
        return bool(possible)

    def finish(self, judge: Callable[..., None] | None = None, /, **computed: Any) -> None:
        """Call `judge(report, **computed)`; then replace the earlier run's files, and show this run's summary.

        `judge` is a function of `omicslib.claims`. Its other arguments are the notebook's parameters of the same names.
        """
        self.show_inputs()
        self._begin("finish")
        self._check_parameters()
        if judge:
            wanted = inspect.signature(judge).parameters
            judge(self, **{name: value for name, value in self.parameters.items() if name in wanted} | computed)
        self.show_inputs()
        handed, source = self._handed.all, _SOURCES["own" if self.inputs.files else self.inputs.source]
        no_verdict = "" if self.judging else f"This run used {source}; verdicts need the papers' data alone."
        ours, changed = handed("claim"), self.parameters.changed
        rows = [ledger.judged(claim, ours.get(key), no_verdict, changed) for key, claim in self._claims.items()]
        if findings := list(handed("finding")):
            display.remark(" ".join(findings), "Findings, on simulated data." if self.simulated else "Findings.")
        self._judge(pd.DataFrame(rows, columns=ledger.COLUMNS), no_verdict)
        self.path("metrics.json").write_text(json.dumps(handed("metric"), indent=1) + "\n", encoding="utf-8")
        used = "the authors' own files" if self.inputs.source == "own" else self._source
        paragraph = methods.compose(used, list(handed("methods")), self.inputs, self.parameters)
        self.path("methods.txt").write_text(methods.as_text(paragraph), encoding="utf-8")
        summary = {
            "source": self.inputs.source,
            "simulated": self.simulated,
            "as_published": self.judging and not changed,
            "findings": findings,
            "cautions": self.inputs.log.cautions,
            "methods": paragraph,
            "figures": list(handed("figure").values()),
            "tables": list(handed("table").values()),
            "private": list(handed("private")),
            "metrics": ledger.about(self.name).get("metrics", {}) | handed("meaning"),
            "notes": [{"input": what, "text": text} for what, text in self.inputs.notes],
            "listed_inputs": self.inputs.log.files,
            "skipped": list(handed("skipped").values()),
        }
        self._folder.finish(summary, handed("file"))
        if handed("skipped"):
            display.remark("; ".join(handed("skipped")) + ".", "Left out:")
        # The runner builds its results in a hidden folder, and moves them into the report afterwards.
        where = f"the run's folder, {self.name}" if "OMICSLIB_CHANGED" in os.environ else self.folder
        saved = f"{counted(len(handed('table')), 'table')}, {counted(len(handed('figure')), 'figure')}"
        display.remark(f"{saved} and methods.txt are in {where}", "Saved:")

    def _judge(self, verdicts: pd.DataFrame, no_verdict: str) -> None:
        """Save and show the verdicts and the checks."""
        self.table("claims", verdicts, 0, "The paper's claims", simulated=False)
        if self.judging and len(verdicts):
            tally = ", ".join(f"{verdict}: {(verdicts['verdict'] == verdict).sum()}" for verdict in ledger.VERDICTS)
            display.remark(f"{tally}. claims.tsv has each one's criterion, and the cause of each miss.", "Claims.")
            if len(central := ledger.for_readers(verdicts[verdicts["weight"] == "central"])):
                display.table(central, None, "The paper's central claims", "claims.tsv")
        elif len(verdicts):
            display.remark(no_verdict, "No verdict on the paper.")
        checks = pd.DataFrame(self._handed.all("check").values(), columns=["check", "ours", "criterion", "passed"])
        if len(checks):
            truth = "was planted in the simulated data" if self.simulated else "is planted in, or known of, the example"
            display.remark(f"{checks['passed'].sum()} of {len(checks)} agree with what {truth}.", "Checks:")
        self.table("checks", checks, len(checks), "Checks against what is known of the example", simulated=False)

    def _before_cell(self, cell: Any) -> None:
        self._shown.clear()
        self._begin(cell.cell_id or cell.raw_cell)  # JupyterLab sends an id, which outlasts an edit

    def _after_cell(self, result: Any) -> None:
        self.show_inputs()
        if self._read_with is not None:
            self.parameters.refresh()
            self._handed.put("parameters", None, dict(self.parameters))

    def _begin(self, cell: Hashable) -> None:
        self._handed.begin(cell)
        self.inputs.log.begin(cell)

    def _check_parameters(self) -> None:
        """Refuse to describe inputs that were never read, and name the results that are older than a parameter."""
        if self._read_with is None:
            return
        self.parameters.refresh()
        if unread := _differing(self._read_with, self.parameters.for_inputs()):
            raise InputError(f"{a_few(unread)} changed after the set-up cell ran: run that cell and all below it again")
        stale: dict[str, list[Hashable]] = {}
        for entries in self._handed.cells.values():
            for parameter in _differing(entries.get(("parameters", None), self.parameters), self.parameters):
                stale.setdefault(parameter, []).extend(name for kind, name in entries if kind in ("table", "figure"))
        for parameter in filter(stale.get, stale):
            made = f"These were made before `{parameter}` changed: {a_few(dict.fromkeys(stale[parameter]), 20)}"
            self.inputs.log.caution(f"{made}. Run all cells to bring them up to date.")

    def _file(self, name: str) -> Path:
        self._handed.put("file", name)
        return self._folder.file(name)


def _differing(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    return [name for name in {**first, **second} if first.get(name) != second.get(name)]
