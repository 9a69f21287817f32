"""What a cell holds: a number as people write it, a missing value, or the name of a gene or a sample."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from omicslib.base.vocabulary import MISSING, UNNAMED
from omicslib.errors import InputError
from omicslib.genome import share_of_genes

TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_SPACED = re.compile(r"[+-]?\d{1,3}([ '’\xa0\u202f]\d{3})+([.,]\d+)?")
_NUMBER = r"(?ia)[+-]?(((\d+|[1-9]\d{0,2}([%s]\d{3})+)([%s]\d*)?|[%s]\d+)(e[+-]?\d+)?|inf(inity)?)"
_WITH = {mark: re.compile(_NUMBER % (other, mark, mark)) for mark, other in (".,", ",.")}  # by decimal mark
_BARCODE = re.compile(r"(?i)TCGA([-._ ])\w\w\1\w{4}(\1[0-9A-Z]+)*")
_WITH_ID = re.compile(r"(.*?)(\|\d+|\|chr\w+| \(\d+\))|(\d+)\.0")
_ENSEMBL = r"ENS[A-Z]*G\d{11}(?:\.\d+)?"
_JOINED = re.compile(rf"{_ENSEMBL}[_|:; -]+\(?(?!PAR_Y)([A-Za-z][^|()]*)\)?|(.+?)[_|:; -]+\(?{_ENSEMBL}\)?")
_MONTH = "(jan|feb|m[aä]r|mrz|apr|sep|o[ck]t|nov|de[cz])t?"
_DATE = re.compile(
    rf"(?i)\d\d?[-./ ]+{_MONTH}([-./ ]\d+)?|{_MONTH}[-./ ]\d\d|\d{{4}}-\d\d-\d\d( [0:]+)?|\d\d?[./]\d\d?[./]\d{{2,4}}"
)


def is_missing(cell: str) -> bool:
    return cell.strip().strip("_").lower() in MISSING  # programs mark their placeholders, as in __UNKNOWN__


def is_number(cell: str, truth: bool = False) -> bool:
    """Whether the cell is a number with either decimal mark or, with `truth`, a word such as TRUE."""
    return any(pattern.fullmatch(_plain(cell, truth)) for pattern in _WITH.values())


def decimal_mark(cells: Sequence[str], separator: str, place: Callable[[int], str]) -> str:
    """The decimal mark that fits all of the cells. `place(i)` begins a message about cell `i`."""
    fitting = ["".join(mark for mark in ".," if _WITH[mark].fullmatch(_plain(cell))) for cell in cells]
    marks = pd.Series(fitting, dtype=object)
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


def to_numbers(cells: Sequence[str], place: Callable[[int], str], mark: str, truth: bool = False) -> np.ndarray:
    """Floats, with NaN for what is missing. With `truth`, TRUE and yes are 1, FALSE and no are 0."""
    codes, distinct = pd.factorize(np.array(cells, dtype=object))
    text = pd.Series([_plain(cell, truth) for cell in distinct], dtype=object)
    fits = text.map(_WITH[mark].fullmatch).astype(bool)
    for i in text.index[~fits & ~text.map(is_missing).astype(bool)][:1]:
        cause = "has another decimal mark (`decimal` sets it)" if is_number(text[i]) else "is not a number"
        raise InputError(f"{place(int(np.argmax(codes == i)))}: {distinct[i].strip()[:60]!r} {cause}")
    plain = text.where(fits, "nan").str.replace("," if mark == "." else ".", "").str.replace(",", ".")
    return plain.to_numpy(dtype=float)[codes]


def _plain(cell: str, truth: bool = False) -> str:
    cell = TRUTH.get(cell.strip().lower() if truth else "", cell.strip().replace("−", "-"))
    return re.sub(r"[^\d.,+-]", "", cell) if _SPACED.fullmatch(cell) else cell


def tidy(cell: str) -> str:
    """A cell without padding, or the apostrophe that keeps a spreadsheet from running it; accents in one form."""
    cell = cell.strip()
    if cell.startswith("'") and cell[1:].lstrip().startswith(("=", "+", "-", "@")):
        cell = cell[1:].lstrip()
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell.strip("\u200b\ufeff").replace("\xa0", " "))


def split(row: str) -> list[str]:
    """A row's cells, up to the last that holds something."""
    return [tidy(cell) for cell in row.rstrip().split("\t")]


def sample_name(name: str) -> str:
    """A TCGA barcode with dashes and capitals, which R and Firehose take away; any other name as it is."""
    return re.sub(r"[._ ]", "-", name).upper() if _BARCODE.fullmatch(name) else name


def gene_name(name: str) -> str:
    """The symbol of `TP53|7157` and `ENSG00000141510_TP53`, the id of `7157.0`; "" for a placeholder such as `?`."""
    if "ENS" in name and (match := _JOINED.fullmatch(name)):
        symbol = match[1] or match[2]
        return re.findall(_ENSEMBL, name)[0] if symbol in (*UNNAMED, "NA") else symbol
    if match := _WITH_ID.fullmatch(name):
        name = match[3] or match[1]
    return "" if name in UNNAMED else name


def gene_names(names: Sequence[str]) -> list[str]:
    """`gene_name` of a column that has a row for each gene. One `NA` is a name; several are R's missing value."""
    several = names.count("NA") > 1
    return ["" if several and name == "NA" else gene_name(name) for name in names]


def excel_dates(genes: Sequence[str]) -> list[str]:
    """The names that Excel has made of symbols such as MARCH1 and SEPT2: dates, or their serial numbers."""
    digits = [gene for gene in genes if gene.isdecimal()]
    serials = 2 * len(digits) <= len(genes) and all(len(gene) == 5 and "36" < gene < "5" for gene in digits)
    return [gene for gene in genes if (serials and gene.isdecimal()) or _DATE.fullmatch(gene)]


def look_like_genes(names: Sequence[str]) -> bool:
    """Whether a good part are symbols or ids of genes. Many of a genome's rows have neither."""
    return share_of_genes(map(gene_name, names[:: len(names) // 300 + 1])) > 0.2


def shape(name: str) -> str:
    """What `S1` and `S20` have in common."""
    return re.sub(r"\d+", "0", name)


def heads(cell: str, column: Sequence[str]) -> bool:
    """Whether `cell` is the heading of a column of genes, to judge by its look: a word above symbols or numbers."""
    if not column or shape(cell).upper() in {shape(name).upper() for name in column} or _BARCODE.fullmatch(cell):
        return False
    if all(name.isdecimal() for name in column):
        return not cell.isdecimal()
    worded = re.search(r"(?<!\d)[a-z]{3}|[A-Z]{3}_[A-Z]{3}", cell) and not look_like_genes([cell])
    return bool(worded) and sum(name == name.upper() for name in column) >= 0.9 * len(column)


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
