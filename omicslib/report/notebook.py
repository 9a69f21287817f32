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
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicslib import io
from omicslib.base import results
from omicslib.datasets.inputs import FILES, Inputs
from omicslib.datasets.log import Journal
from omicslib.errors import InputError, a_few, counted
from omicslib.papers import PAPERS
from omicslib.report import claims as ledger
from omicslib.report import display, figures, methods
from omicslib.report.folder import Folder
from omicslib.report.parameters import Parameters
from omicslib.settings import is_setting

Data: TypeAlias = pd.DataFrame | pd.Series | str | None

_SOURCES = {"example": "the embedded example data", "paper": "the papers' public data", "own": "your own files"}
_RESULTS = ("table", "figure")
_PUBLIC_CHOICES = ("cohort", "cohorts", "tissue", "tissues", "cancer", "cancers")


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
        self._formats = results.figure_formats(os.environ.get("OMICSLIB_FIGURES", ""))
        self._folder, self._claims, self._handed = Folder(name), ledger.declared(name), Journal()
        self.folder = self._folder.path
        self._read_with: dict[str, Any] | None = None
        self._shown: set[Any] = set()
        self._source = "the embedded, simulated example data" if self.simulated else _SOURCES[inputs.source]
        figures.apply_style()
        self._follow_cells()
        print(f"These outputs were made from {self._source}. To remake them: {self.parameters.command(inputs.data)}")
        for wrong, right in self.parameters.misspelt.items():
            self.caution(f"`{wrong}` is no parameter of this notebook, and has no effect. Did you mean `{right}`?")

    @classmethod
    def start(cls, name: str, namespace: Mapping[str, Any], simulated: bool = False, **reading: Any) -> Self:
        """A notebook's report, with `inputs` made from those of its parameters that are files or settings.

        Parameters
        ----------
        name, namespace, simulated
            As for the class.
        **reading
            Arguments of `Inputs` that take the place of the parameters' values.
        """
        read_with = _for_inputs(Parameters(name, namespace))
        report = cls(name, Inputs(**read_with | reading), namespace, simulated)
        report._read_with = read_with
        return report

    @property
    def checking(self) -> bool:
        return self.inputs.source == "example" and not self.inputs.files and set(self._changed or ()) <= {"seed"}

    def path(self, name: str) -> Path:
        """Where to write a result file of another kind, such as GraphML."""
        return self._file(self._folder.name(name))

    def show_inputs(self) -> None:
        """Show the cautions and notes that this cell has raised so far. The end of a cell does this by itself."""
        cautions, notes = (
            [entry for entry in self.inputs.log.fresh(kind) if entry not in self._shown] for kind in ("caution", "note")
        )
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
        """Save and show a figure.

        Parameters
        ----------
        name
            The name of its files, under `figures/`.
        drawing
            The figure, or one of its Axes.
        caption
            What to see in it. This is the alt text too.
        simulated
            Whether it shows simulated data, if that differs from the rest of the notebook.
        data
            The numbers that it shows, which are saved beside it; or the name of a `table` that holds them.
        letters
            Whether to mark several panels a, b, c.
        """
        self._picture(name, drawing, caption, simulated, data, letters)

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
        live = display.is_live()
        handle = self._picture(name, draw(start), caption, simulated, data, live=live)

        def redraw(value: Any) -> None:
            try:
                png = self._render(draw(value), (), True, simulated)["png"]
            except InputError as error:
                handle.update({"text/plain": str(error)}, raw=True)
            else:
                display.picture(png, caption, display_id=handle.display_id, update=True)

        if live:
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
        title = self._labelled(title or name.replace("_", " ").capitalize(), simulated)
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
        ours = handed("claim")
        rows = [ledger.judged(claim, ours.get(key), no_verdict, self._changed) for key, claim in self._claims.items()]
        verdicts = pd.DataFrame(rows, columns=ledger.COLUMNS)
        checks = pd.DataFrame(list(handed("check").values()), columns=["check", "ours", "criterion", "passed"])
        self.table("claims", verdicts, 0, "The paper's claims", simulated=False)
        self.table("checks", checks, 0, "Checks against what is known of the example", simulated=False)
        self.path("metrics.json").write_text(json.dumps(handed("metric"), indent=1) + "\n", encoding="utf-8")
        paragraph = self._methods()
        self.path("methods.txt").write_text(methods.as_text(paragraph), encoding="utf-8")
        summary = {
            "source": self.inputs.source,
            "simulated": self.simulated,
            "as_published": self.judging and not self._changed,
            "findings": list(handed("finding")),
            "cautions": self.inputs.log.cautions,
            "methods": paragraph,
            "figures": list(handed("figure").values()),
            "tables": list(handed("table").values()),
            "private": list(handed("private")),
            "metrics": handed("meaning"),
            "notes": [{"input": what, "text": text} for what, text in self.inputs.notes],
            "listed_inputs": self.inputs.log.files,
            "skipped": list(handed("skipped").values()),
        }
        self._folder.finish(summary, handed("file"))
        self._show_summary(summary, verdicts, checks, no_verdict)

    def _show_summary(
        self, summary: Mapping[str, Any], verdicts: pd.DataFrame, checks: pd.DataFrame, no_verdict: str
    ) -> None:
        if summary["findings"]:
            lead = "Findings, on simulated data." if self.simulated else "Findings."
            display.remark(" ".join(summary["findings"]), lead)
        if self.judging and len(verdicts):
            tally = ", ".join(f"{verdict}: {(verdicts['verdict'] == verdict).sum()}" for verdict in ledger.VERDICTS)
            display.remark(f"{tally}. claims.tsv has each one's criterion, and the cause of each miss.", "Claims.")
            if len(central := ledger.for_readers(verdicts[verdicts["weight"] == "central"])):
                display.table(central, None, "The paper's central claims", "claims.tsv")
        elif len(verdicts):
            display.remark(no_verdict, "No verdict on the paper.")
        if len(checks):
            truth = "was planted in the simulated data" if self.simulated else "is planted in, or known of, the example"
            display.remark(f"{checks['passed'].sum()} of {len(checks)} agree with what {truth}.", "Checks:")
            display.table(checks, None, "Checks against what is known of the example", "checks.tsv")
        if summary["skipped"]:
            display.remark("; ".join(row["step"] for row in summary["skipped"]) + ".", "Left out:")
        # The runner builds its results in a hidden folder, and moves them into the report afterwards.
        place = f"the run's folder, {self.name}" if "OMICSLIB_CHANGED" in os.environ else self.folder
        saved = f"{counted(len(summary['tables']), 'table')}, {counted(len(summary['figures']), 'figure')}"
        display.remark(f"{saved} and methods.txt are in {place}", "Saved:")

    def _methods(self) -> dict[str, Any]:
        source = "the authors' own files" if self.inputs.source == "own" else self._source
        # The files are named in the notes, and the choice of public cohorts means nothing on other data.
        unsaid = ["data", *self.inputs.files, *(_PUBLIC_CHOICES if self.inputs.source != "paper" else ())]
        stated = {name: value for name, value in self.parameters.stated().items() if name not in unsaid}
        return methods.compose(source, list(self._handed.all("methods")), self.inputs.notes, stated)

    @property
    def _changed(self) -> dict[str, Any] | None:
        return self.parameters.changed

    def _follow_cells(self) -> None:
        """Have the kernel tell this report, and no earlier one, when a cell starts and ends."""
        if shell := get_ipython():
            for event, hook in (("pre_run_cell", self._before_cell), ("post_run_cell", self._after_cell)):
                for earlier in list(shell.events.callbacks[event]):
                    if isinstance(getattr(earlier, "__self__", None), Report):
                        shell.events.unregister(event, earlier)
                shell.events.register(event, hook)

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
        if unread := _differing(self._read_with, _for_inputs(self.parameters)):
            raise InputError(f"{a_few(unread)} changed after the set-up cell ran: run that cell and all below it again")
        stale: dict[str, list[str]] = {}
        for entries in self._handed.cells.values():
            for parameter in _differing(entries.get(("parameters", None), self.parameters), self.parameters):
                stale.setdefault(parameter, []).extend(str(name) for kind, name in entries if kind in _RESULTS)
        for parameter, names in stale.items():
            if names:
                made = f"These were made before `{parameter}` changed: {a_few(dict.fromkeys(names), 20)}"
                self.inputs.log.caution(f"{made}. Run all cells to bring them up to date.")

    def _file(self, name: str) -> Path:
        self._handed.put("file", name)
        return self._folder.file(name)

    def _labelled(self, text: str, simulated: bool | None) -> str:
        return f"Simulated data. {text}" if (self.simulated if simulated is None else simulated) else text

    def _picture(
        self,
        name: str,
        drawing: Figure | Axes,
        caption: str,
        simulated: bool | None,
        data: Data,
        letters: bool = True,
        live: bool = False,
    ) -> Any:
        rendered, files = self._render(drawing, self._formats, letters, simulated), {}
        for kind, content in rendered.items():
            files[kind] = self._folder.name(f"{name}.{kind}", "figures")
            self._file(files[kind]).write_bytes(content)
        if data is not None:
            is_table = isinstance(data, str)
            files["data"] = (
                self._folder.name(f"{data}.tsv") if is_table else self._folder.name(f"{name}.tsv", "figures")
            )
            if not is_table:
                io.write_table(data, self._file(files["data"]))
        labelled = self._labelled(caption, simulated)
        self._handed.put("figure", name, {"name": name, "caption": labelled, "files": files})
        handle = display.picture(rendered["png"], labelled, files, **{"display_id": True} if live else {})
        display.remark(caption, self._labelled("", simulated).strip())
        return handle

    def _render(
        self, drawing: Figure | Axes, formats: Sequence[str], letters: bool, simulated: bool | None
    ) -> dict[str, bytes]:
        figure = drawing.get_figure(root=True)
        assert figure is not None
        return figures.render(figure, formats, letters, self.simulated if simulated is None else simulated)


def _for_inputs(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that say what is read, and how."""
    known = {"data", "scale", "batch", *FILES, *(name for paper in PAPERS for name in paper.files)}
    if not isinstance(settings := parameters.get("settings") or {}, Mapping):
        raise InputError(f'`settings` must map names to values, as in {{"separator": ";"}}; it is {settings!r}')
    return {name: value for name, value in parameters.items() if name in known or is_setting(name)} | dict(settings)


def _differing(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    return [name for name in {**first, **second} if first.get(name) != second.get(name)]
