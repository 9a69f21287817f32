"""From a path to the rows of its table, within the limits on size."""

import bz2
import csv
import gzip
import lzma
import re
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from omicslib.errors import InputError, a_few

MAX_BYTES = 4_000_000_000  # of text, once unpacked
MAX_XML_BYTES = 500_000_000  # XML is parsed some twenty times more slowly than a table
MAX_LINES = 20_000_000
MAX_LINE_LENGTH = 20_000_000
MAX_VALUES = 500_000_000  # genes x samples
MAX_WORDS = 50_000_000  # cells of a table that is held as text, at some 60 bytes each

_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}
_NOT_TABLES = {
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(?i:!doctype html|html|head>|body|error>)": "a web page, not a table",
    rb"version https://git-lfs": "a Git LFS pointer, not the data; fetch it with `git lfs pull`",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel file; save it as .xlsx or CSV",
    rb"RD[AXB][23]\n|X\n\0\0": "an R data file; save the table with write.csv",
    rb"\x89HDF": "an HDF5 file; of those, only expression in a file named .h5ad is read",
    rb"MATLAB \d|%PDF-": "a MATLAB or PDF file; save the table as text",
    rb"(?s).{257}ustar": "a tar archive; unpack it and give one of its files",
}
_QUOTED = re.compile(r'"[^"]*"|\{[^}]*\}')  # networkx ends an edge with a dictionary


def existing(path: str | Path) -> Path:
    if (found := Path(path).expanduser()).is_dir() or not found.exists():
        raise InputError(f"{path}: {'this is a folder; give one file' if found.is_dir() else 'there is no such file'}")
    return found


def check_limit(path: Path, amount: int, limit: int, unit: str) -> None:
    """Refuse a file that is past a limit, before any memory is set aside for it."""
    if amount > limit:
        raise InputError(f"{path}: unpacked, the file is larger than the limit of {limit:,} {unit}")


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """The file's content, unpacked if it is gzip, bzip2, xz or a zip archive of one file."""
    limit = min(limit or MAX_BYTES, psutil.virtual_memory().total // 3)  # reading needs three times the text's size
    try:
        check_limit(path, size := path.stat().st_size, limit, "bytes")
        with path.open("rb") as file:
            stream, content = _unpacked(path, file), BytesIO()
            while content.write(stream.read(1 << 22)):
                # The share unpacked so far foretells the whole; halved, so that an uneven file is not refused.
                check_limit(path, content.tell() * max(size // max(file.tell(), 1) // 2, 1), limit, "bytes")
            return content.getvalue()
    except InputError:
        raise
    except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile):
        raise InputError(f"{path}: the compressed file is truncated or damaged; download it again") from None
    except (OSError, RuntimeError, ValueError) as error:  # zipfile raises the last two for passwords and damage
        raise InputError(f"{path}: the file cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _unpacked(path: Path, file: Any) -> Any:
    if not (magic := file.peek(8)).startswith(b"PK\x03\x04"):
        return next((unpack(file) for start, unpack in _UNPACKERS.items() if magic.startswith(start)), file)
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if "[Content_Types].xml" in names:  # a workbook
        check_limit(path, sum(member.file_size for member in archive.infolist()), MAX_XML_BYTES, "bytes")
        file.seek(0)
        return file
    if len(names) != 1:
        raise InputError(f"{path}: this archive holds {len(names)} files ({a_few(names)}); unpack it, and give one")
    return archive.open(names[0])


def lines_of(path: Path, content: bytes) -> list[str]:
    from bs4 import UnicodeDammit

    if kind := next((kind for start, kind in _NOT_TABLES.items() if re.match(start, content[:1024])), None):
        raise InputError(f"{path}: this is {kind}")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text or "\ufffd" in text[:4096]:
        raise InputError(f"{path}: the file is damaged, or is not text in UTF-8, Windows-1252 or Excel's UTF-16")
    lines = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n", MAX_LINES)
    check_limit(path, len(lines), MAX_LINES, "lines")
    check_limit(path, max(map(len, lines)), MAX_LINE_LENGTH, "characters in a line")
    return lines


def worksheets(path: Path, content: bytes) -> dict[str, list[str]]:
    """The rows of each visible sheet of an Excel workbook, with tabs between their cells."""
    try:
        with warnings.catch_warnings(action="ignore"), pd.ExcelFile(BytesIO(content), engine="openpyxl") as book:
            visible = [sheet.title for sheet in book.book.worksheets if sheet.sheet_state == "visible"]
            sheets = book.parse(visible, header=None, dtype=str, na_filter=False)
    except Exception as error:  # openpyxl passes on whatever its XML and zip parsers raise
        raise InputError(f"{path}: this is not an Excel workbook, or it is truncated or damaged") from error
    cells = {name: sheet.fillna("").map(lambda cell: " ".join(cell.split())) for name, sheet in sheets.items()}
    return {name: list(map("\t".join, sheet.to_numpy())) for name, sheet in cells.items()}


def separator_of(lines: list[str], ragged: bool) -> str:
    """Tabs if most lines have them, or any line of a `ragged` format such as GMT; else what cuts the lines evenly."""
    sample = [line for line in lines[:40] + lines[40 :: len(lines) // 20 + 1] if line.strip()]
    sample = [_QUOTED.sub("q", line).strip(" ") for line in sample if not line.startswith(("#", "```"))]
    body = sample[len(sample) // 2 :] if len(sample) > 3 else sample  # below any titles
    if 2 * sum("\t" in line for line in body) >= len(body) or (ragged and any("\t" in line.strip() for line in lines)):
        return "\t"
    evenness = {"\t": 0}  # a single column
    for separator in ";, ":
        counts = [len(re.findall(r"(?<![,;\s])\s+" if separator == " " else separator, line)) for line in sample]
        cut = Counter(count for count in counts if count)
        if 2 * sum(map(bool, counts[-len(body) :])) > len(body) or (ragged and cut):
            usual, lines_alike = cut.most_common(1)[0]
            evenness[separator] = cut.total() + lines_alike + (0 < counts[0] == usual - 1)  # R's header is short
    return max(evenness, key=evenness.__getitem__)


def tabbed(path: Path, lines: list[str], separator: str) -> Iterator[tuple[int, str]]:
    """The rows, unquoted and with tabs between their cells, each with its line. This empties `lines`."""
    unclosed, total = re.compile(f'(^|{re.escape(separator)}) *"[^"]*(""[^"]*)*$'), len(lines)
    lines.reverse()
    while lines:
        line, number = lines.pop(), total - len(lines)
        if separator != "\t":
            line = " ".join(line.split()) if separator == " " else line.replace("\t", " ")
        if '"' not in line or line.startswith("#"):
            yield number, line.replace(separator, "\t")
            continue
        while line.count('"') % 2 and unclosed.search(line):  # a line break inside a cell
            if not lines or total - len(lines) - number > 50:
                raise InputError(f"{path}: line {number}: a quotation mark is never closed; the file may be truncated")
            line += " " + lines.pop()
        # What follows the last quoted cell, often a thousand numbers, needs no parsing.
        end = (line + separator).index(separator, line.rfind('"'))
        try:
            cells = next(csv.reader([line[:end]], delimiter=separator, skipinitialspace=separator != " "))
        except csv.Error as error:
            raise InputError(f"{path}: line {number}: {error}") from None
        yield number, "\t".join(cell.replace("\t", " ") for cell in cells) + line[end:].replace(separator, "\t")
