"""Opening a file of any accepted kind, and handing its table to a reader."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from omicslib.errors import InputError, a_few
from omicslib.io import _files
from omicslib.io._sheet import Sheet
from omicslib.settings import advice

T = TypeVar("T")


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
