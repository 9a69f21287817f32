"""The report: a page for each run, and an index of the runs in a folder."""

import csv
import hashlib
import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omicslib.base import results
from omicslib.base.catalogue import SCORECARD, shipped
from omicslib.base.folders import bundled
from omicslib.papers import paper_of
from omicslib.runner import pages, record

_OTHER_PARTS = {"0": "Start", "5": "Across the papers", "9": "Across the papers"}
_SOURCES = {"example": "Example data", "paper": "The papers' data", "own": "Your own files"}
_BADGES = {verdict: verdict for verdict in ("reproduced", "differs", "inconclusive", "not testable")}
_BADGES |= {"True": "passed", "False": "failed"}
_MANUAL = [f"{up}docs/{name}.md" for up in ("", "../") for name in ("glossary", "references")]
_PLAIN_ROWS = 100  # what a table's view shows without JavaScript
_ANSWERS = {"exercise", "assignment", "check", "answer"}


@dataclass(frozen=True)
class Entry:
    """A run's folder, with its `run.json` and the `report.json` that its notebook handed in."""

    folder: Path
    run: dict[str, Any]
    report: dict[str, Any]

    @property
    def name(self) -> str:
        return self.run["notebook"]

    @property
    def number(self) -> str:
        return self.name[:2] if self.name[:2].isdecimal() else ""

    @property
    def part(self) -> str:
        return paper.title if (paper := paper_of(self.name)) else _OTHER_PARTS.get(self.number[:1], "Other notebooks")

    @property
    def source(self) -> str:
        if self.name == SCORECARD:  # whichever data it was run with
            return _SOURCES["paper"]
        if self.report.get("simulated"):
            return "Simulated example data"
        return _SOURCES.get(self.report.get("source", ""), "")

    @property
    def time(self) -> tuple[str, str]:
        """When its command started, which formats 1 and 2 do not say, and when it finished."""
        return self.run.get("started", self.run["finished"]), self.run["finished"]

    def outdated(self, entries: Sequence["Entry"]) -> str:
        """Why this run does not belong beside the later ones, if it does not."""
        later = sorted((other for other in entries if other.time > self.time), key=lambda other: other.time)
        newest = {path: sha for other in later for path, sha in record.contents(other.run).items()}
        for path, sha in record.contents(self.run).items():
            if sha is None or newest.get(path, sha) != sha:
                return f"This run read another version of {path.name}: run it again."
        own = any(other.report.get("source") == "own" and other.time[0] > self.time[0] for other in later)
        example = self.report.get("source") == "example" and self.name != SCORECARD
        return "This run was on the example data, not on your files." if own and example else ""

    @property
    def cover(self) -> tuple[str, str] | None:
        """The file and caption of the figure for the index: the second, since a notebook's first shows a toy."""
        for figure in reversed(self.report.get("figures", [])[:2]):
            safe = re.sub(r"[^\w.-]", "_", figure["name"])  # format 1 does not list a figure's files
            file = figure.get("files", {}).get("png") or f"figures/{safe}.png"
            if file in self.run["files"]:
                return file, figure["caption"]
        return None

    @property
    def verdicts(self) -> dict[str, int]:
        """How many claims got each verdict, on the papers' data; how many checks passed, on the example."""
        file, column = ("claims", "verdict") if self.report.get("source") == "paper" else ("checks", "passed")
        header, *rows = _cells_of(path) if (path := self.folder / f"{file}.tsv").is_file() else [[]]
        counts = Counter(row[header.index(column)] for row in rows if column in header)
        return {badge: counts[text] for text, badge in _BADGES.items() if counts[text]}

    @property
    def tables(self) -> dict[str, str]:
        """The title of each of the run's TSV files."""
        titles = {table["file"]: table["title"] for table in self.report.get("tables", [])}
        for figure in self.report.get("figures", []):
            simulated = "Simulated data. " * figure["caption"].startswith("Simulated data.")
            file = figure.get("files", {}).get("data")
            titles.setdefault(file, f"{simulated}The data of the figure {figure['name']}")
        files = [name for name in self.run["files"] if name.endswith(".tsv") and (self.folder / name).is_file()]
        return {name: titles.get(name, name) for name in files}


def entry_at(folder: Path) -> Entry | None:
    run = record.of_run(folder)
    return Entry(folder, run, results.read(folder / "report.json") or {}) if run else None


def build(out: Path, not_run: Mapping[str, str] | None = None) -> Path:
    """Write the pages of all the runs in a folder, and return the index. It says why the `not_run` were left out."""
    entries = _entries(out)
    for entry in entries:
        write_page(entry, entries)
    pages.write(out / "index.html", "index.html", entries=entries, not_run=not_run or {})
    return out / "index.html"


@contextmanager
def replacing(folder: Path) -> Iterator[None]:
    """Keep a report's index true while a run's folder is replaced, even if the command is killed."""
    out = folder.parent
    if is_report := not (out / "sweep.json").exists():  # a sweep marks its points as pending beforehand
        write_glossary(out)
        others = [entry for entry in _entries(out) if entry.folder != folder]
        pages.write(out / "index.html", "index.html", entries=others, not_run={})
    yield
    if is_report and (entry := entry_at(folder)):
        write_page(entry, entries := _entries(out))
        pages.write(out / "index.html", "index.html", entries=entries, not_run={})


def write_glossary(out: Path) -> None:
    """Write the page of terms and references that the notebooks link to."""
    texts = [bundled(f"docs/{name}.md").read_text(encoding="utf-8") for name in ("glossary", "references")]
    pages.write(out / "glossary.html", "glossary.html", body=pages.prose("\n".join(texts)))


def write_page(entry: Entry, entries: Sequence[Entry] = ()) -> None:
    """Write a run's page and the views of its tables, with navigation to `entries`, unless they are there already."""
    path, source = entry.folder / f"{entry.name}.html", entry.folder / f"{entry.name}.ipynb"
    links = {f"{other.name}.ipynb": f"../{other.name}/{other.name}.html" for other in entries}
    links |= dict.fromkeys(_MANUAL, "../glossary.html")
    evidence = _write_evidence(entry) if entry.name == SCORECARD else {}
    links |= {name: f"views/{page}" for name, page in evidence.items()}
    for file, title in entry.tables.items():
        if not (assets := entry.folder.parent / "assets").joinpath("dataTables.min.js").exists():
            shutil.copytree(Path(__file__).parent / "static", assets, copy_function=shutil.copyfile, dirs_exist_ok=True)
            assets.chmod(entry.folder.parent.stat().st_mode)  # not that of a read-only install
        if not (view := entry.folder / pages.view_of(file)).exists():
            header, *rows = _cells_of(entry.folder / file)
            about = {"file": file, "title": title, "plain_rows": _PLAIN_ROWS, "evidence": evidence}
            pages.write(view, "table.html", entry=entry, header=header, rows=rows, **about)
    outdated = entry.outdated(entries)
    menu = [(other.name, other.run["title"]) for other in entries if not other.outdated(entries)]
    contents = hashlib.sha256(repr([menu, outdated, list(links)]).encode()).hexdigest()[:16]
    if source.is_file() and not (path.is_file() and contents.encode() in path.read_bytes()):
        body = pages.render(json.loads(source.read_text(encoding="utf-8")), links, files=True)
        about = {"views": {file: pages.view_of(file) for file in entry.tables}, "outdated": outdated}
        listed = [other for other in entries if other.name in dict(menu)]
        pages.write(path, "notebook.html", entry=entry, entries=listed, body=body, contents=contents, **about)


def _entries(out: Path) -> list[Entry]:
    found = [entry_at(path.parent) for path in sorted(out.glob(f"*/{record.NAME}"))]
    return [entry for entry in found if entry and entry.name == entry.folder.name]


def _write_evidence(scorecard: Entry) -> dict[str, str]:
    """Write a page in `views/` for each notebook whose verdicts the scorecard read, and return their names."""
    folder = scorecard.run["parameters"].get("results")
    found = Path(folder).expanduser().glob("[0-9]*/*.ipynb") if folder else shipped()
    sources = {path.name: path for path in found if paper_of(path.stem)}
    names = {name: f"{path.stem}.paper.html" for name, path in sources.items()}
    for name, source in sources.items():
        if not (page := scorecard.folder / "views" / names[name]).exists():
            book = json.loads(source.read_text(encoding="utf-8"))
            # A student's report has these pages too.
            book["cells"] = [cell for cell in book["cells"] if _ANSWERS.isdisjoint(cell["metadata"].get("tags", []))]
            body = pages.render(book, names | dict.fromkeys(_MANUAL, "../../glossary.html"))
            pages.write(page, "evidence.html", entry=scorecard, name=source.stem, body=body, folder=folder)
    return names


def _cells_of(path: Path) -> list[list[str]]:
    """A TSV file's header and rows, without the apostrophes that keep a spreadsheet from running a cell."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        csv.field_size_limit(1 << 30)  # a cell may list thousands of genes
        rows = list(csv.reader(file, delimiter="\t")) or [[]]
    filled = ((row + [""] * len(rows[0]))[: len(rows[0])] for row in rows)
    return [[re.sub(r"^'(?=\s*[-=+@])", "", cell) if cell[:1] == "'" else cell for cell in row] for row in filled]
