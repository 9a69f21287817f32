"""Opening a text file or worksheet, and the steps from its rows to a table that every reader shares."""

import re
import sys
import textwrap
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from io import StringIO
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import InputError, InputWarning, a_few, nearest
from omicslib.io import _files, _labels, _numbers
from omicslib.preprocess.changes import Change
from omicslib.settings import SETTINGS, advice, listed

T = TypeVar("T")
TOP = 50  # the header is among this many rows
_NOT_COMMENT = re.compile(r"#(\d|N/A|NAME\?|REF!|VALUE!|\t)")

# While `datasets` reads a file, this takes the sheet that was read, so that its notes go to the run's log.
LISTENER: ContextVar[Callable[["Sheet"], None] | None] = ContextVar("listener", default=None)


class Sheet:
    """Rows that are not blank, each one string with tabs between its cells, so that a large table stays small."""

    def __init__(
        self, path: Path, rows: Iterable[tuple[int, str]], separator: str, settings: Mapping[str, Any]
    ) -> None:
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
        self.alerts: list[str] = []
        self.second_best = False  # another sheet of the same workbook is read in preference
        remarks = 0
        for line, row in rows:
            if not row or row.isspace() or row.startswith("```"):
                continue
            if row[0] != "#" or (self.rows and _NOT_COMMENT.match(row)):
                self.rows.append(row)
                self.lines.append(line)
            elif self.rows:
                remarks += 1
            else:
                self.comments.append(row)
        self.count(remarks, "Lines within the table that begin with #, left out")
        while self.rows and all(row[0] == "\t" for row in self.rows):  # an empty column on the left
            self.rows = [row[1:] for row in self.rows]

    def note(self, text: str, guess: Mapping[str, Any] | None = None) -> None:
        """Record a step that was taken, for the table of inputs, and any settings that would take the same one."""
        self.changes.append(Change(text, guess=guess))

    def caution(self, text: str) -> None:
        """Record something that the user should read before the results."""
        self.changes.append(Change(text, caution=True))

    def warn(self, text: str) -> None:
        """A note that is routine in a report, but a warning in Python, where no table of inputs shows it."""
        self.note(text)
        self.alerts.append(text)

    def hand_over(self, result: T) -> T:
        """Give the notes to the run's log. Without one, cautions are warnings, and the others go in `attrs`."""
        if listener := LISTENER.get():
            listener(self)
            return result
        notes = []
        for text, caution, _ in self.changes:
            if caution or text in self.alerts:
                warnings.warn(f"{self.path}: {text}", InputWarning, stacklevel=4)
            elif text:
                notes.append(text)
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

    def account(self, used: Iterable[int | None], harmless: re.Pattern[str]) -> None:
        """Name the columns that were neither used nor are known to be harmless."""
        known = {*used, *self.ignored()}
        if others := [
            name for i, name in enumerate(self.header) if i not in known and not harmless.fullmatch(key(name))
        ]:
            self.note(f"Columns that were not used: {a_few(others, 12)}.")

    def error(self, cause: str, row: int | None = None) -> InputError:
        """An error that names the file, and the line of `row`."""
        return InputError(f"{self.path if row is None else self.place(row)}: {cause}")

    def place(self, row: int) -> str:
        """The file and the line, for a message."""
        return f"{self.path}: {self.unit} {self.lines[row]}"

    def count(self, number: int, what: str) -> None:
        """Note how many things were left out or changed, if any were."""
        if number:
            self.note(f"{what}: {number:,}.")

    @property
    def keys(self) -> list[str]:
        """The header's names without case, spaces or punctuation."""
        return [key(name) for name in self.header]

    def cells(self, row: int) -> list[str]:
        """A row's cells, up to the last that holds something."""
        return split(self.rows[row])

    def top(self) -> list[list[str]]:
        """The cells of the first rows; of fewer, if they are very long."""
        return [split(row) for row in self.rows[: TOP if max(map(len, self.rows[:TOP]), default=0) < 5000 else 12]]

    def keep(self, wanted: Sequence[bool] | np.ndarray, others: str = "") -> None:
        """Keep the rows that are marked, and count the `others` in a note."""
        self.count(len(wanted) - int(sum(wanted)) if others else 0, f"{others}, left out")
        self.rows = [row for row, flag in zip(self.rows, wanted, strict=True) if flag]
        self.lines = [line for line, flag in zip(self.lines, wanted, strict=True) if flag]

    def drop_top(self, count: int, what: str = "Lines above the table, left out") -> None:
        """Drop the first rows, with a note."""
        if count:
            self.note(f"{what}: {count} ({textwrap.shorten(self.rows[0][:200], 40, placeholder=' ...')!r}).")
            del self.rows[:count], self.lines[:count]

    def find_header(self, known: Callable[[list[str]], bool]) -> bool:
        """Take as the header the first row, or else the last comment, whose keys are `known`. False if none is."""
        for row, cells in enumerate(self.top()):
            if known([key(cell) for cell in cells]):
                self.take_header(row)
                return True
        cells = split(self.comments[-1].lstrip("#\t ")) if self.comments else []
        if len(cells) >= len(self.cells(0)) and known([key(cell) for cell in cells]):
            self.header = cells
        return bool(self.header)

    def restore_header(self) -> None:
        """Make the last comment a row again if it heads rows of numbers, as in the files of STRING and NCBI."""
        first, comment = self.cells(0), self.comments[-1].lstrip("# ") if self.comments else ""
        if len(split(comment)) == len(first) > 1 and any(map(_numbers.is_number, first)):
            self.rows.insert(0, comment)
            self.lines.insert(0, self.lines[0] - 1)

    def skip_titles(self, needed: int | None = None) -> None:
        """Drop the rows at the top that are much shorter than the table's, or shorter and set off by a blank line.

        A row with the `needed` number of cells is long enough, however many the others have.
        """
        top = self.top()
        filled = [sum(map(bool, cells)) for cells in top]
        usual = max(Counter(filled[len(top) // 2 if len(top) > 3 else 0 :]).items(), key=lambda item: item[::-1])[0]
        gap = next((row for row in range(1, len(top)) if self.lines[row] > self.lines[row - 1] + 1), 0)
        # Where spaces separate the cells, each word of a title is one.
        unlike = gap and (filled[gap] not in filled[:gap] if self.separator == " " else max(filled[:gap]) < filled[gap])
        set_off = unlike and gap <= 10 and not any(map(_numbers.is_number, top[gap]))
        for row in range(gap if set_off else 0, len(top)):
            cells = top[row]
            enough = filled[row] >= min(needed or usual, usual if usual <= 2 else usual - max(1, usual // 4))
            unnamed_first = len(cells) == usual == 2 and not cells[0]
            r_header = usual == 2 and self.rows[row].count("\t") == 0 and cells[0] == "x"
            if (enough or unnamed_first or r_header) and not (usual > 1 and cells[0].endswith(":")):
                self.drop_top(row)
                return

    def take_header(self, row: int = 0) -> None:
        """Make this row the header, and drop those above."""
        self.drop_top(row)
        written = self.rows.pop(0)
        self.lines.pop(0)
        self.header = split(written)
        # R's write.table gives the column of row names no heading at all.
        top = self.top()
        longer = [
            cells for cells, row in zip(top, self.rows, strict=False) if row.count("\t") == written.count("\t") + 1
        ]
        if 2 * len(longer) > len(top) and any(len(cells) > len(self.header) for cells in longer):
            named = find(self.keys[:1], words.GENE + words.PATIENT + words.SAMPLE) is not None
            if not named or all(cells[0].isdecimal() or cells[:1] == cells[1:2] for cells in longer if cells):
                self.header.insert(0, "")
        again = [row != written for row in self.rows]  # files that were joined end to end
        self.keep(again, "Repeats of the header")
        if not self.rows:
            raise self.error("there is a header, but no row below it")

    def square(self, width: int, pad: bool = True) -> None:
        """Give every row `width` cells. With `pad`, a row may lack the empty cells at its end, as editors leave it."""
        _files.check_limit(self.path, len(self.rows) * (width - 1), _files.MAX_VALUES, "values")
        short = []
        for i, row in enumerate(self.rows):
            found = row.count("\t") + 1
            if found > width:
                self.rows[i], *beyond = row.rsplit("\t", found - width)
                if "".join(beyond).strip():
                    raise self.error(f"the row has {len(split(row))} cells, but the table has {width} columns", i)
            elif found < width:
                short.append((i, found))
                self.rows[i] += "\t" * (width - found)
        if short and self.separator != "sheet":  # a worksheet never stores the empty cells that end a row
            at, found = short[0]
            if at == len(self.rows) - 1:
                raise self.error(f"the last row is short ({found} of {width} cells), so the file looks truncated", at)
            if not pad or self.separator == " ":
                raise self.error(f"the row has {found} cells, but the table has {width} columns", at)
            self.count(len(short), "Short rows, whose last cells were taken as empty")

    def column(self, position: int) -> list[str]:
        """The cells of one column of a squared table."""
        return [sys.intern(_labels.tidy(row.split("\t", position + 1)[position])) for row in self.rows]

    def parse(self, rows: slice = slice(None), **options: Any) -> pd.DataFrame:
        """Rows of a squared table, as pandas reads them, under the columns' positions."""
        text = StringIO("\n".join(["", *self.rows[rows], ""]))  # pandas takes a first U+FEFF for a byte-order mark
        plain = {"header": None, "skiprows": 1, "quoting": 3, "skip_blank_lines": False, "keep_default_na": False}
        return pd.read_csv(text, sep="\t", names=range(self.rows[0].count("\t") + 1), **plain, **options)

    def frame(self) -> pd.DataFrame:
        """All cells of a squared table, as text under the header's names."""
        self.check_words()
        return self.parse(dtype=str, na_filter=False).map(_labels.tidy).set_axis(self.header, axis=1)

    def check_words(self) -> None:
        """Refuse a table that is too large to be split into all of its cells."""
        _files.check_limit(self.path, sum(row.count("\t") + 1 for row in self.rows), _files.MAX_WORDS, "cells of text")

    def decimal_mark(self, cells: Sequence[str], place: Callable[[int], str]) -> str:
        return self.choice("decimal", ".", ",") or _numbers.decimal_mark(cells, self.separator, place)

    def numbers(self, position: int, truth: bool = False) -> np.ndarray:
        """One column as floats."""
        cells, name = self.column(position), repr(self.header[position]) if self.header else position + 1

        def place(row: int) -> str:
            return f"{self.place(row)}, column {name}"

        return _numbers.to_numbers(cells, self.decimal_mark(cells[:20_000], place), place, truth)

    def warn_of_dates(self, genes: Sequence[str]) -> set[str]:
        """The gene names that Excel has turned into dates, which the user is warned of."""
        dates = _labels.excel_dates(genes)
        if dates:
            self.caution(
                f"Excel has turned gene symbols into dates ({a_few(dict.fromkeys(dates))}); they are not restored, "
                "since 1-Mar may be MARC1 or MARCH1"
            )
        return set(dates)


def split(row: str) -> list[str]:
    """A row's cells, up to the last that holds something."""
    return [_labels.tidy(cell) for cell in row.rstrip().split("\t")]


def load(path: str | Path, parse: Callable[[Sheet], T], settings: Mapping[str, Any], ragged: bool = False) -> T:
    """What `parse` makes of the file's table. Of a workbook, it gets the one sheet that it can read."""
    content = _files.read_bytes(path := _files.existing(path))
    if content.startswith(b"PK\x03\x04"):
        return _from_workbook(path, content, parse, settings)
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
    sheet = Sheet(path, _files.tabbed(path, lines, separator), separator, settings)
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
    for i in marked:
        lines[i] = ""
    return described


def _from_workbook(path: Path, content: bytes, parse: Callable[[Sheet], T], settings: Mapping[str, Any]) -> T:
    found = _files.worksheets(path, content).items()
    sheets = {name: sheet for name, rows in found if (sheet := Sheet(path, enumerate(rows, 1), "sheet", settings)).rows}
    if (chosen := settings.get("sheet")) in sheets:
        sheets = {chosen: sheets[chosen]}
    sheets = {name: sheet for name, sheet in sheets.items() if not _is_prose(sheet)} or sheets
    results, errors = {}, []
    for name, sheet in sorted(sheets.items(), key=lambda item: -len(item[1].rows)):
        try:
            results[name] = parse(sheet)
        except InputError as error:
            errors.append(InputError(f"{error} (sheet {name!r})"))
    # A sheet's name only decides between sheets that can all be read.
    remarks = {name for name in results if re.search(r"(?i)(?<![a-z])(notes?|read.?me|legend|about)(?![a-z])", name)}
    for worse in (remarks, {name for name in results if sheets[name].second_best}):
        results = {name: result for name, result in results.items() if name not in worse} or results
    if len(results) > 1:
        first = advice(sheet=next(iter(results)))
        raise InputError(
            f"{path}: several sheets could be meant ({a_few(map(repr, results))}); `sheet` names one: {first}"
        )
    if not results:
        raise errors[0] if errors else InputError(f"{path}: the workbook is empty")
    ((name, result),) = results.items()
    sheets[name].note("", {"sheet": name})
    if len(sheets) > 1:
        sheets[name].caution(f"read the sheet {name!r}; the others do not hold this kind of table")
    return sheets[name].hand_over(result)


def _is_prose(sheet: Sheet) -> bool:
    one_column = all("\t" not in row.rstrip() for row in sheet.rows)
    return one_column and 2 * sum(" " in row for row in sheet.rows) > len(sheet.rows)
