"""Handing the notebooks on: to a checkout, with their results on the papers' data, and to a user's folder, to edit."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

import nbformat
from PIL import Image, UnidentifiedImageError

from omicslib.base import results
from omicslib.base.catalogue import SCORECARD, Notebook, shipped
from omicslib.base.folders import bundled, cache_folder, data_folder
from omicslib.errors import InputError
from omicslib.runner import batch, course, record
from omicslib.runner.kernel import Outcome
from omicslib.runner.parameters import typed

_LINK = r"\[([^][]+)\]\(([\w./-]+\.\w+)((?:#[^)\s]*)?)\)"  # its text, a file of the repository, and an anchor
_TRANSIENT = ("papermill", "execution", "widgets")  # metadata that a run leaves


def copy(folder: Path, student: bool = False) -> None:
    """Copy the shipped notebooks, grids and manual into a folder, unless a file there would be overwritten."""
    targets = {path: folder / path.name for path in shipped()}
    for path in [*bundled("grids").glob("*.yaml"), *bundled("docs").rglob("*.md"), bundled("data/README.md")]:
        if not (student and path.name == "teaching.md"):
            targets[path] = folder / path.relative_to(bundled(""))
    if taken := [target for target in targets.values() if target.exists()]:
        raise InputError(f"{taken[0]} exists already and may hold your edits: give another folder")
    for source, target in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        text = source.read_text(encoding="utf-8")
        if student and source.suffix == ".ipynb":
            text = nbformat.writes(course.student_edition(nbformat.reads(text, as_version=4))) + "\n"
        target.write_text(re.sub(_LINK, partial(_relinked, source, targets), text), encoding="utf-8")


def _relinked(source: Path, targets: Mapping[Path, Path], link: re.Match[str]) -> str:
    """A Markdown link, led from one copy to the other. One to a file that is not copied becomes plain text."""
    copied = targets.get(Path(os.path.normpath(source.parent / link[2])))
    path = copied and Path(os.path.relpath(copied, targets[source].parent)).as_posix()
    return f"[{link[1]}]({path}{link[3]})" if path else link[1]


def root_of(notebooks: Sequence[Notebook]) -> Path:
    """The checkout that the notebooks belong to."""
    folder, *others = {notebook.path.parent for notebook in notebooks}
    if others or folder.name != "notebooks" or folder.parent.name == "_bundled":
        raise InputError("reproduce refreshes a checkout's notebooks/; elsewhere, use `omicslib run --data paper`")
    return folder.parent


def reproduce(notebooks: Sequence[Notebook], out: Path, limits: batch.Limits, force: bool = False) -> batch.Results:
    """Run on the papers' data, publish each notebook as it finishes, and the scorecard once all the others are."""
    runs = [batch.Run(book, typed(book, {"data": "paper"}), out / book.name, book.name) for book in notebooks]
    complete = True
    for scorecard in (False, True):
        stage = [run for run in runs if (run.label == SCORECARD) == scorecard]
        if not complete:
            unmade = Outcome(error="not run, since it sums up a notebook that failed")
            yield from (batch.Result(run, unmade) for run in stage)
            return
        kept, waiting = batch.plan(stage, resume=not force)
        with closing(batch.run_all(waiting, out, limits)) as finished:
            for result in chain(kept, finished):
                error = result.outcome.error or _publish(result.run.notebook, result.run.folder)
                complete = complete and not error
                yield result._replace(outcome=replace(result.outcome, error=error))


def _publish(notebook: Notebook, run: Path) -> str:
    """Refresh `notebooks/NAME.ipynb`, `figures/NAME/` and `data/results/NAME/` from a run, or say why not."""
    root, past = root_of([notebook]), record.of_run(run)
    if past is None or past["notebook_sha256"] != record.source_checksum(notebook.path):
        return "the notebook was edited while it ran, and is left as it is: reproduce it again"
    private = (results.read(run / "report.json") or {}).get("private", [])
    public = past["files"].keys() - {*private, notebook.path.name, "report.json", "methods.txt"}
    # A figure's data stays in the run: it may be a part of public data that is not ours to pass on.
    figures = {Path(name).name: run / name for name in public if name.startswith("figures/") and name.endswith(".png")}
    _mirror(figures, root / "figures" / notebook.name)
    _mirror({name: run / name for name in public if "/" not in name}, root / "data" / "results" / notebook.name)
    record.replace_file(notebook.path, _cleaned(notebook.path, run, private))
    return ""


def _mirror(files: Mapping[str, Path], folder: Path) -> None:
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        record.replace_file(folder / name, _compact(source) if source.suffix == ".png" else source.read_bytes())
    for path in folder.glob("*"):
        if path.name not in files and path.suffix in (".png", ".tsv", ".gmt", ".graphml", ".json", ".yaml"):
            path.unlink()


def _compact(png: Path) -> bytes:
    """A figure with a palette of 256 colours, which makes its file a third of the size."""
    with suppress(UnidentifiedImageError), Image.open(png) as image:
        palette = image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        palette.save(small := BytesIO(), "png", dpi=image.info.get("dpi"))
        return small.getvalue()
    return png.read_bytes()


def _cleaned(source: Path, run: Path, private: Collection[str]) -> str:
    """An executed notebook, without anything that differs from one run to the next, or that shows a private table."""
    book, root = nbformat.read(run / source.name, as_version=4), source.parent.parent
    own = _lasting(nbformat.read(source, as_version=4).metadata)
    book.metadata = own | {"kernelspec": book.metadata.kernelspec, "language_info": {"name": "python"}}
    book.cells = [cell for cell in book.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    course.mark(book)
    count = 0
    for cell in book.cells:
        cell.metadata = _lasting(cell.metadata)
        if cell.get("execution_count"):
            cell.execution_count = count = count + 1
        for output in cell.get("outputs", []):
            if "execution_count" in output:
                output.execution_count = count
            if (file := output.get("metadata", {}).get("omicslib", {}).get("table")) in private:
                output.update(metadata={}, data={"text/plain": f"{file} is not ours to pass on: a run shows it here."})
            texts = output.get("data", {})
            texts.pop("application/vnd.jupyter.widget-view+json", None)
            texts.update({kind: _portable(text, root) for kind, text in texts.items() if kind.startswith("text/")})
            if "text" in output:
                output.text = _portable(output.text, root)
    return nbformat.writes(book) + "\n"


def _lasting(metadata: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in metadata.items() if value != [] and key not in _TRANSIENT}


def _portable(text: str, root: Path) -> str:
    """Text without this machine's folders, memory addresses, or the random ids of pandas' styled tables."""
    text = re.sub(re.escape(str(root)) + r"\S*?/\.omicslib-partial-[^/]+/[^/]+/", "runs/", text)
    names = {data_folder(): "$OMICSLIB_DATA", cache_folder(): "$OMICSLIB_CACHE", root: ".", bundled(""): "."}
    for folder, name in names.items():
        text = text.replace(f"{folder}/", f"{name}/")
    return re.sub(r"\bT_[0-9a-f]{5}(?![0-9a-zA-Z])", "T_table", re.sub(r" at 0x[0-9a-fA-F]+(?=>)", "", text))
