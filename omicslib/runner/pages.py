"""Writing HTML pages from their templates, never over a user's edit, and fitting their tables to each screen."""

import functools
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from omicslib.base import results
from omicslib.errors import InputError
from omicslib.runner import record
from omicslib.runner.parameters import as_text

_GENERATOR = b'<meta name="generator" content="omicslib">'
_SEAL = re.compile(rb"<!-- ([0-9a-f]{64}) -->\n\Z")

# The least width of a table's box on each screen, in ems of its text. style.css holds to these.
_ROOM = {"phone": 27, "tablet": 47, "desktop": 68}
_PADDING = 1.2  # ems on a cell's two sides
_LONG_WORD = 24  # letters; a longer one is a list or a path, and may break after its punctuation
_PROSE = 40  # ems; a column with a longer cell holds sentences
_LETTERS = dict.fromkeys("ABCDGHKNOQRUVX", 0.85) | dict.fromkeys("MWmw%", 1.1) | dict.fromkeys(" ,.:-()fijlrtI", 0.5)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+|inf)(e[-+]?\d+)?|", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """A column's name, and the widths in ems at which it can be read, and at which no cell needs a second line."""

    name: str
    numeric: bool
    prose: bool
    least: float
    most: float


def write(path: Path, template: str, **values: Any) -> None:
    """Write a page, sealed with its checksum. One that was edited since it was written is set aside."""
    html = _templates().get_template(template).render(**values).encode(errors="replace")
    if path.is_file() and not is_ours(path):
        results.set_aside(path)
    path.parent.mkdir(exist_ok=True)
    record.replace_file(path, html + f"<!-- {hashlib.sha256(html).hexdigest()} -->\n".encode())


def is_ours(path: Path) -> bool:
    """Whether a page is as we wrote it. Those of format 1 have no seal, and are known by their generator."""
    content = path.read_bytes()
    if b'<meta name="sealed"' not in content:
        return _GENERATOR in content
    seal = _SEAL.search(content[-80:])
    return bool(seal and hashlib.sha256(content[: -len(seal[0])]).hexdigest().encode() == seal[1])


def check_folder(out: Path, sweep: bool = False) -> None:
    """Refuse a folder that has someone else's page where ours would go, or a sweep's where a report's would."""
    for path in (out / "index.html", out / "glossary.html"):
        if path.exists() and _GENERATOR not in path.read_bytes():
            raise InputError(f"{path} was not written by omicslib and would be overwritten: give another --out")
    if (out / "index.html").exists() and sweep != (b"<title>Sweep of " in (out / "index.html").read_bytes()):
        held = "a report" if sweep else "a sweep"
        raise InputError(f"{out} holds {held}, whose index.html would be lost: give another --out")


def table(header: Sequence[str], rows: Sequence[Sequence[Any]], shown: int | None = None) -> Markup:
    """A table whose columns fit all the rows, with the first `shown` of them. A cell is text unless it is Markup."""
    columns = [_column(name, cells) for name, *cells in zip(header, *rows, strict=True)]
    screens = {screen: _fitted(columns, room) for screen, room in _ROOM.items()}
    return Markup(_templates().get_template("grid.html").render(columns=columns, screens=screens, rows=rows[:shown]))


def _column(name: str, cells: Sequence[Any]) -> Column:
    texts = {cell.striptags() if isinstance(cell, Markup) else str(cell) for cell in cells}
    longest = sorted(texts, key=len)[-20:]
    words = {*sorted({word for text in texts for word in text.split()}, key=len)[-200:], *name.split()}
    word = max((_ems(piece) for word in words for piece in _pieces(word)), default=0)
    whole = max(map(_ems, longest), default=0)
    least = max(word, min(whole, 7), min(whole / 6, 16)) + _PADDING  # a paragraph should not become a tower
    return Column(name, all(map(_NUMBER.fullmatch, texts)), whole > _PROSE, least, max(least, whole + _PADDING))


def _fitted(columns: Sequence[Column], room: float) -> list[list[float]]:
    """The columns' widths, in percent of the box: the first column's, and then those of each further screenful.

    Scrolling stops only between screenfuls, so no number is cut at the edge, where 2.46e-06 would read as 2.46.
    Empty where each row is better shown as a block of its own, with its cells one after another.
    """
    least, most = sum(column.least for column in columns), sum(column.most for column in columns)
    if least <= room:
        share = min(1, (room - least) / (most - least or 1))
        widths = [100 * (column.least + share * (column.most - column.least)) / room for column in columns]
        return [widths[:1], widths[1:]]
    left, names = room - columns[0].least, [column.name for column in columns]
    to_verdict = columns[: names.index("verdict") + 1] if "verdict" in names else columns[:1]
    if sum(column.least for column in to_verdict) > room or any(column.least > left for column in columns[1:]):
        return []
    if room == _ROOM["phone"] and any(column.prose for column in columns):
        return []
    screenfuls: list[list[float]] = [[]]
    for column in columns[1:]:
        if sum(screenfuls[-1]) + column.least > left:
            screenfuls.append([])
        screenfuls[-1].append(column.least)
    filled = [[100 * width / sum(widths) * left / room for width in widths] for widths in screenfuls]
    return [[100 * columns[0].least / room], *filled]


def _ems(text: str) -> float:
    """The width of bold text in DejaVu Sans, about the widest of the fonts that a browser may choose."""
    return sum(_LETTERS.get(letter, 0.72) for letter in text)


def _pieces(word: str) -> list[str]:
    return re.split(r"(?<=[_/;,=])(?!\d)", word) if len(word) > _LONG_WORD else [word]


def _wrapped(cell: Any) -> Markup:
    """A cell that wraps only between words, which a browser would also do inside 1e-05 and TCGA-A1-0002."""
    if isinstance(cell, Markup):
        return cell
    return Markup(" ").join(Markup("<wbr>").join(map(_unbroken, _pieces(word))) for word in str(cell).split(" "))


def _unbroken(piece: str) -> str:
    return Markup("<span>{}</span>").format(piece) if re.search(r".[^\w.,]\S", piece) else piece


@functools.cache
def _templates() -> Environment:
    environment = Environment(loader=PackageLoader("omicslib.runner"), autoescape=True, undefined=StrictUndefined)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters |= {"as_text": as_text, "wrapped": _wrapped}
    environment.globals["table"] = table
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
