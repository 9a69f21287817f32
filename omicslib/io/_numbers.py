"""Numbers as people write them: which mark is the decimal one, and which words mean that a value is missing."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from omicslib.base.vocabulary import MISSING
from omicslib.errors import InputError

TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_SPACED = re.compile(r"[+-]?\d{1,3}([ '’\xa0\u202f]\d{3})+([.,]\d+)?")
_WITH = {
    mark: re.compile(
        rf"(?ia)[+-]?(((\d+|[1-9]\d{{0,2}}([{other}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|inf(inity)?)"
    )
    for mark, other in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return any(pattern.fullmatch(_plain(cell)) for pattern in _WITH.values())


def decimal_mark(cells: Sequence[str], separator: str, place: Callable[[int], str]) -> str:
    """The decimal mark that fits all of the cells. `place(i)` begins a message about cell `i`."""
    marks = pd.Series(
        ["".join(mark for mark in ".," if _WITH[mark].fullmatch(_plain(cell))) for cell in cells], dtype=object
    )
    proof = marks[marks.isin([".", ","])].drop_duplicates()  # cells that can be read with one mark only
    points, commas = ([i for i in marks.index[marks == ".,"] if mark in cells[i]] for mark in ".,")  # such as 1,234
    hundreds = sum(cell.isdecimal() and 2 <= len(cell) <= 3 for cell in cells)  # which would stand beside a count
    if len(proof) == 2 or (points and commas and proof.empty):
        first, second = proof.index if len(proof) == 2 else sorted((points[0], commas[0]))
        raise InputError(f"{place(second)}: {cells[second]!r} and {cells[first]!r} use different decimal marks")
    if len(proof):  # 8,068 among 7.4 and 10.25 may be a slip, unless the table is one of large numbers
        mark, grouped = proof.iloc[0], commas if proof.iloc[0] == "." else points
        doubt = [] if hundreds or any(re.search(r"\d{3}[.,]\d", cell) for cell in cells) else grouped
    elif commas:  # spreadsheets write semicolons where the comma is the decimal mark
        mark, doubt = (",", []) if separator == ";" else (".", commas * (min(len(commas), hundreds) < 10))
    else:
        many = min(len(points), hundreds) >= max(20, len(cells) / 10)
        mark, doubt = ".", points * bool(hundreds and (separator == ";" or many))
    if doubt:
        cause = 'may have a decimal mark or a thousands separator; set `decimal` to "." or ","'
        raise InputError(f"{place(doubt[0])}: {cells[doubt[0]]!r} {cause}")
    return mark


def to_numbers(cells: Sequence[str], mark: str, place: Callable[[int], str], truth: bool = False) -> np.ndarray:
    """Floats, with NaN for what is missing. With `truth`, TRUE and yes are 1, FALSE and no are 0."""
    codes, distinct = pd.factorize(np.array(cells, dtype=object))
    text = pd.Series([TRUTH.get(cell.lower(), cell) if truth else cell for cell in map(_plain, distinct)], dtype=object)
    fits = text.map(_WITH[mark].fullmatch).astype(bool)
    for i in text.index[~fits & ~text.map(is_missing).astype(bool)][:1]:
        cause = (
            "has another decimal mark than the rest (`decimal` sets it)" if is_number(text[i]) else "is not a number"
        )
        raise InputError(f"{place(int(np.argmax(codes == i)))}: {distinct[i].strip()[:60]!r} {cause}")
    plain = text.where(fits, "nan").str.replace("," if mark == "." else ".", "").str.replace(",", ".")
    return plain.to_numpy(dtype=float)[codes]


def _plain(cell: str) -> str:
    cell = cell.strip().replace("−", "-")
    return re.sub(r"[^\d.,+-]", "", cell) if _SPACED.fullmatch(cell) else cell
