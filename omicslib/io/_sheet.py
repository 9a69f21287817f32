"""Opening a text file or worksheet, and the steps from its rows to a table that every reader shares."""

import re
import sys
import textwrap
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import InputError, InputWarning, a_few, nearest
from omicslib.genome import share_of_genes, share_of_symbols
from omicslib.io import _files
from omicslib.io._cells import decimal_mark, excel_dates, gene_names, is_number, split, tidy, to_numbers
from omicslib.settings import SETTINGS, Change, Settings, advice, listed

T = TypeVar("T")
TOP = 50  # the header is among this many rows
_COMMENT = re.compile(r"#(?!\d|N/A|NAME\?|REF!|VALUE!|\t)")
_REMARKS = re.compile(r"(?i)(?<![a-z])(notes?|read.?me|legend|about)(?![a-z])")  # in the name of a worksheet

# While `datasets` reads a file, this takes the sheet that was read, so that its notes go to the run's log.
LISTENER: ContextVar[Callable[["Sheet"], None] | None] = ContextVar("listener", default=None)


class Sheet:
    """Rows that are not blank, each one string with tabs between its cells, so that a large table stays small."""

    def __init__(self, path: Path, settings: Settings, rows: Iterable = (), separator: str = "") -> None:
        for name in settings.keys() - SETTINGS.keys():
            raise InputError(f"there is no setting named {name}; {nearest(name, SETTINGS)}")
        self.path, self.separator, self.settings = path, separator, settings
        self.rows: list[str] = []
        self.lines: list[int] = []  # each row's line in the file
        self.comments: list[str] = []  # the `#` lines at the top, and GEO's `!` lines
        self.header: list[str] = []
        self.unit = "line"  # what `lines` counts; "column" once a table has been turned
        self.files: list[str] = []  # the further files that this one led to
        self.changes: list[Change] = []
        self.alerts: list[str] = []  # what is a warning in Python, where no table of inputs shows the notes
        self.second_best = False  # another sheet of the same workbook is read in preference
        for line, row in rows:
            if row.strip() and not row.startswith("```"):
                (self.rows if self.rows or row[0] != "#" else self.comments).append(row)
                self.lines += [line] * bool(self.rows)
        # Below a title, the first run of `#` lines is the comments still. A title has at most two cells, and far fewer.
        start = next((i for i, row in enumerate(self.rows[:10]) if _COMMENT.match(row)), 0)
        end = next((i for i in range(start, len(self.rows)) if self.rows[i][0] != "#"), 0)
        if 0 < start < end and max(len(self.cells(i)) for i in range(start)) <= min(2, len(self.cells(end)) / 2):
            self.comments += self.rows[start:end]
            self.drop_top(end)
        self.keep([not _COMMENT.match(row) for row in self.rows], "Lines within the table that begin with #")
        while self.rows and all(row[0] == "\t" for row in self.rows):  # an empty column on the left
            self.rows = [row[1:] for row in self.rows]

    def note(self, text: str, guess: Mapping[str, Any] | None = None) -> None:
        """Record a step that was taken, for the table of inputs, and any settings that would take the same one."""
        self.changes.append(Change(text, guess=guess))

    def caution(self, text: str, routine: bool = False) -> None:
        """Record something to read before the results. A report shows a `routine` one only as a note."""
        self.changes.append(Change(text, caution=not routine))
        self.alerts.append(text)

    def hand_over(self, result: T) -> T:
        """Give the notes to the run's log. Without one, cautions are warnings, and the others go in `attrs`."""
        if listener := LISTENER.get():
            listener(self)
            return result
        alerts = [change.text for change in self.changes if change.caution or change.text in self.alerts]
        for text in alerts:
            warnings.warn(f"{self.path}: {text}", InputWarning, stacklevel=4)
        notes = [change.text for change in self.changes if change.text not in ("", *alerts)]
        getattr(result[0] if isinstance(result, tuple) else result, "attrs", {})["notes"] = notes
        return result

    def choice(self, setting: str, *allowed: str) -> str:
        """A setting that takes one of a few values; "" if it is not set."""
        if (value := str(self.settings.get(setting, "")).lower()) not in ("", *allowed):
            raise self.error(f"`{setting}` is {value!r}; it must be {' or '.join(map(repr, allowed))}")
        return value

    def ignored(self, setting: str = "ignore_columns") -> set[int]:
        """The columns that `ignore_columns`, or another such setting, names."""
        names = listed(self.settings.get(setting))
        loose = {key(name) for name in names if name not in self.header}  # P1-11 is not P11-1
        return {i for i, name in enumerate(self.header) if name in names or (name and key(name) in loose)}

    def account(self, used: Iterable[int]) -> None:
        """Name the columns that were not used."""
        if others := [name for i, name in enumerate(self.header) if name and i not in {*used, *self.ignored()}]:
            self.note(f"Columns that were not used: {a_few(others, 12)}.")

    def error(self, cause: str, row: int | None = None) -> InputError:
        return InputError(f"{self.place(row)}: {cause}")

    def place(self, row: int | None) -> str:
        """The file, and the line of a row, for a message."""
        return str(self.path) if row is None else f"{self.path}: {self.unit} {self.lines[row]}"

    def count(self, number: int, what: str) -> None:
        """Note how many things were left out or changed, if any were."""
        if number:
            self.note(f"{what}: {number:,}.")

    @property
    def keys(self) -> list[str]:
        return [key(name) for name in self.header]

    def cells(self, row: int) -> list[str]:
        return split(self.rows[row])

    def top(self) -> list[list[str]]:
        """The cells of the first rows; of fewer, if they are very long."""
        return [split(row) for row in self.rows[: TOP if max(map(len, self.rows[:TOP]), default=0) < 5000 else 12]]

    def some(self, count: int) -> list[tuple[str, ...]]:
        """Each column's cells in about `count` rows from all over a squared table."""
        return list(zip(*(row.split("\t") for row in self.rows[:: len(self.rows) // count + 1]), strict=True))

    def keep(self, wanted: Sequence[bool] | np.ndarray, others: str = "") -> None:
        """Keep the rows that are marked, and count the `others` in a note."""
        if others and len(wanted) and not any(wanted):
            raise self.error(f"no row is left without these: {others}")
        self.count(len(wanted) - int(sum(wanted)) if others else 0, f"{others}, left out")
        self.rows = [row for row, flag in zip(self.rows, wanted, strict=True) if flag]
        self.lines = [line for line, flag in zip(self.lines, wanted, strict=True) if flag]

    def drop_top(self, count: int, what: str = "Lines above the table, left out") -> None:
        if count:
            self.note(f"{what}: {count} ({textwrap.shorten(self.rows[0][:200], 40, placeholder=' ...')!r}).")
            del self.rows[:count], self.lines[:count]

    def find_header(self, known: Callable[[list[str]], bool]) -> bool:
        """Take as the header the first row, or else the last comment, whose keys are `known`. False if none is."""
        comment = split(self.comments[-1].lstrip("#\t ")) if self.comments else []
        if rows := [row for row, cells in enumerate(self.top()) if known(list(map(key, cells)))]:
            self.take_header(rows[0])
        elif len(comment) >= len(self.cells(0)) and known(list(map(key, comment))):
            self.header = comment
            self.square()
        return bool(self.header)

    def restore_header(self) -> None:
        """Make the last comment a row again if it heads rows of numbers, as in the files of STRING and NCBI."""
        first, comment = self.cells(0), self.comments[-1].lstrip("# ") if self.comments else ""
        if len(split(comment)) == len(first) > 1 and any(map(is_number, first)):
            self.rows, self.lines = [comment, *self.rows], [self.lines[0] - 1, *self.lines]

    def skip_titles(self, needed: int | None = None) -> None:
        """Drop the top rows that have under `needed` cells, or far fewer than the rest, or fewer and a blank below."""
        top = self.top()
        filled = [sum(map(bool, cells)) for cells in top]
        usual = max(Counter(filled[len(top) // 2 if len(top) > 3 else 0 :]).items(), key=lambda item: item[::-1])[0]
        gap = next((row for row in range(1, len(top)) if self.lines[row] > self.lines[row - 1] + 1), 0)
        # Where spaces separate the cells, each word of a title is one.
        unlike = gap and (filled[gap] not in filled[:gap] if self.separator == " " else max(filled[:gap]) < filled[gap])
        set_off = unlike and gap <= 10 and not any(map(is_number, top[gap]))
        for row in range(gap if set_off else 0, len(top)):
            enough = filled[row] >= min(needed or usual, usual if usual <= 2 else usual - max(1, usual // 4))
            row_names = usual == 2 and (self.rows[row] == "x" or (len(top[row]) == 2 and not top[row][0]))  # as in R
            if (enough or row_names) and not (usual > 1 and top[row][0].endswith(":")):
                self.drop_top(row)
                return

    def take_header(self, row: int = 0, square: bool = True) -> None:
        """Make this row the header, drop those above, and give those below its width."""
        self.drop_top(row)
        written, _ = self.rows.pop(0), self.lines.pop(0)
        self.header, top = split(written), self.top()
        # R's write.table gives the column of row names no heading at all.
        longer = [cells for i, cells in enumerate(top) if self.rows[i].count("\t") == written.count("\t") + 1]
        if 2 * len(longer) > len(top) and any(len(cells) > len(self.header) for cells in longer):
            named = self.keys[0] in words.GENE + words.PATIENT + words.SAMPLE
            if not named or all(cells[0].isdecimal() or cells[:1] == cells[1:2] for cells in longer):
                self.header.insert(0, "")
        if not self.rows:
            raise self.error("there is a header, but no row below it")
        self.keep([row != written for row in self.rows], "Repeats of the header")  # files that were joined end to end
        if square:
            self.square()

    def square(self, width: int = 0, pad: bool = True) -> None:
        """Give every row `width` cells, or the header's. With `pad`, it may lack the empty cells at its end."""
        width, short = width or len(self.header), 0
        _files.check_limit(self.path, len(self.rows) * (width - 1), _files.MAX_VALUES, "values")
        for i, row in enumerate(self.rows):
            if (found := row.count("\t") + 1) == width:
                continue
            cells, short = row.split("\t"), short + (found < width)
            if found < width and i == len(self.rows) - 1 and short == 1:
                raise self.error(f"the last row is short ({found} of {width} cells), so the file looks truncated", i)
            if width == 1 and self.separator == " ":  # the spaces are within the names
                cells = [" ".join(cells)]
            if "".join(cells[width:]).strip() or (found < width and (not pad or self.separator == " ")):
                raise self.error(f"the row has {len(split(row))} cells, but the table has {width} columns", i)
            self.rows[i] = "\t".join(cells[:width] + [""] * (width - found))
        self.count(short, "Short rows, whose last cells were taken as empty")

    def column(self, position: int) -> list[str]:
        """The cells of one column of a squared table."""
        return [sys.intern(tidy(row.split("\t", position + 1)[position])) for row in self.rows]

    def table(self) -> list[list[str]]:
        """The cells of every row, unless there are too many to hold as text."""
        _files.check_limit(self.path, sum(row.count("\t") + 1 for row in self.rows), _files.MAX_WORDS, "cells of text")
        return [[sys.intern(tidy(cell)) for cell in row.split("\t")] for row in self.rows]

    def frame(self) -> pd.DataFrame:
        """A squared table as text, under the header's names."""
        return pd.DataFrame(self.table(), columns=self.header, dtype=object)

    def decimal_mark(self, cells: Sequence[str], place: Callable[[int], str]) -> str:
        return self.choice("decimal", ".", ",") or decimal_mark(cells, self.separator, place)

    def numbers(self, position: int, truth: bool = False) -> np.ndarray:
        """One column as floats."""
        cells, name = self.column(position), repr(self.header[position]) if self.header else position + 1
        mark = self.decimal_mark(cells[:20_000], place := lambda row: f"{self.place(row)}, column {name}")
        return to_numbers(cells, place, mark, truth)

    def genes(self, cells: Sequence[str]) -> list[str]:
        """The `gene_names` of cells. Measurements are refused, and names that Excel has made dates are a caution."""
        names = list(dict.fromkeys(genes := gene_names(cells)))
        if wrong := [name for name in names[:200] if re.fullmatch(r"-?\d*[.,]\d+", name)]:
            raise self.error(f"these are measurements or other numbers, not genes: {a_few(wrong)}")
        if dates := excel_dates(names):
            self.caution(f"Excel has turned gene symbols into dates ({a_few(dates)}), and 1-Mar may be MARC1 or MARCH1")
        return genes

    def gene_column(self, names: Iterable[str] = words.GENE) -> int | None:
        """The column of genes: the first with one of the `names`, or else one that holds symbols or ids."""
        if (named := find(self.keys, names)) is not None:
            return named
        some = self.some(50)
        likely = [i for i, cells in enumerate(some) if len(set(cells)) * share_of_genes(set(cells)) > len(cells) / 2]
        return max(likely, key=lambda i: (i == 0, share_of_symbols(some[i])), default=None)


def load(path: str | Path, parse: Callable[[Sheet], T], settings: Mapping[str, Any], ragged: bool = False) -> T:
    """What `parse` makes of the file's table. Of a workbook, it gets the one sheet that it can read."""
    content = _files.read_bytes(path := _files.existing(path))
    if content.startswith(b"PK\x03\x04"):
        return _from_workbook(path, _files.worksheets(path, content), parse, settings)
    lines = _files.lines_of(path, content)
    del content
    described = _cut_geo_lines(path, lines)
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(given := settings.get("separator", ""), given)
    if stated := re.fullmatch(r'"?sep=([^"])"?\s*', lines[0]):  # Excel's first line
        separator, lines[0] = separator or stated[1], ""
    if len(separator) > 1 or separator in ('"', "\n"):
        raise InputError(f'{path}: `separator` is {given!r}; it must be "tab", "space" or one character')
    if not separator or not any(separator in line for line in lines[:200]):  # it was set for another of the files
        separator = _files.separator_of(lines, ragged)
    sheet = Sheet(path, settings, _files.tabbed(path, lines, separator), separator)
    sheet.comments += [row for _, row in _files.tabbed(path, described[:], _files.separator_of(described, True))]
    if not sheet.rows and not described:
        raise sheet.error("the file is empty, or holds only comments")
    sheet.note("", {"#separator": {"\t": "tab", " ": "space"}.get(separator, separator)})
    return sheet.hand_over(parse(sheet))


def _cut_geo_lines(path: Path, lines: list[str]) -> list[str]:
    """Blank all but the table of a GEO series matrix or platform, and return the lines that describe its samples."""
    if not any(re.match(r'"?[!^](series|sample|platform|annotation)(_|\b)', line, re.IGNORECASE) for line in lines[:5]):
        return []
    marked = {i: line.lstrip('"').lower() for i, line in enumerate(lines) if line.startswith(("!", '"!', "^"))}
    if not any(re.match(r"!\w+_table_end", line) for line in marked.values()):
        raise InputError(f"{path}: the line !series_matrix_table_end is missing, so the file looks truncated")
    described = [lines[i] for i, line in marked.items() if line.startswith("!sample_")]
    lines[:] = ["" if i in marked else line for i, line in enumerate(lines)]
    return described


def _from_workbook(path: Path, book: dict[str, list[str]], parse: Callable[[Sheet], T], settings: Mapping) -> T:
    """Every sheet is tried. Prose, notes and the like only lose to another sheet that can be read."""
    names = [settings["sheet"]] if settings.get("sheet") in book else sorted(book, key=lambda name: -len(book[name]))
    sheets = {name: sheet for name in names if (sheet := Sheet(path, settings, enumerate(book[name], 1))).rows}
    prose = {name for name in sheets if np.mean([" " in row and "\t" not in row.rstrip() for row in book[name]]) > 0.5}
    results, errors = {}, []
    for name in [name for name in sheets if name not in prose] or sheets:
        try:
            results[name] = parse(sheets[name])
        except InputError as error:
            errors.append(InputError(f"{error} (sheet {name!r})"))
    if not results:
        raise errors[0] if errors else InputError(f"{path}: the workbook is empty")
    faults = {name: (bool(_REMARKS.search(name)), sheets[name].second_best) for name in results}
    name, *others = (name for name in results if faults[name] == min(faults.values()))
    if others:
        choices = a_few(map(repr, [name, *others]))
        raise InputError(f"{path}: several sheets could be meant ({choices}); `sheet` names one: {advice(sheet=name)}")
    sheets[name].note("", {"sheet": name})
    if len(sheets.keys() - prose) > 1:
        sheets[name].caution(f"read the sheet {name!r}; the others do not hold this kind of table")
    return sheets[name].hand_over(results[name])


def listed_files(sheet: Sheet, *endings: str) -> dict[str, Path]:
    """If this is GDC's sample sheet: each sample's file, of the first kind listed. Only their rows are kept."""
    keys = [key(cell) for cell in sheet.cells(0)[:30]] if sheet.rows else []
    if None in (found := [find(keys, names) for names in (["filename"], ["fileid"], words.SAMPLE)]):
        return {}
    sheet.take_header()
    rows = sheet.frame().iloc[:, found].set_axis(["file", "folder", "sample"], axis=1)
    if not (ending := next((end for end in endings if any(end in cell for cell in rows["file"])), "")):
        raise sheet.error(f"this sample sheet lists no file with {' or '.join(endings)} in its name")
    roots, paths = [sheet.path.parent, *sorted(sheet.path.parent.glob("gdc_download*"))], {}
    for row, file, folder, _ in (wanted := rows[rows["file"].str.contains(ending, regex=False)]).itertuples():
        places = (root / between / Path(file).name for root in roots for between in (Path(folder).name, ""))
        if path := next(filter(Path.is_file, places), None):
            paths[row] = path
        # The portal's sheet describes one download. A listing from GDC's API may describe a whole project.
        elif "sampleid" in keys or (row == wanted.index[-1] and not paths):
            raise sheet.error(f"{file} is not there; put the sample sheet beside the folders of the download", row)
    if absent := len(wanted) - len(paths):
        sheet.caution(f"{absent:,} of the {len(wanted):,} files that it lists are not beside it, and are left out")
    first = rows.loc[list(paths)].sort_values("file", kind="stable").drop_duplicates("sample").sort_index()
    sheet.keep(rows.index.isin(first.index))
    sheet.count(len(paths) - len(first), "Further files of the same sample, left out (the first by name is read)")
    sheet.files += [str(paths[row]) for row in first.index]
    return {sample: paths[row] for row, sample in first["sample"].items()}
