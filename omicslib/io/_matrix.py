"""Tables of numbers by gene and sample: which row is the header, which columns are samples, and which way is up."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import InputError, a_few
from omicslib.genome import are_row_numbers, genes_are_in_columns, human_genes, share_of_symbols
from omicslib.io import _labels, _numbers
from omicslib.io._sheet import Sheet

BLOCK = 4_000_000  # values that are parsed at once
SMALL = 50_000  # up to here, each cell is looked at
_MISSING = sorted({form(word) for word in words.MISSING for form in (str.lower, str.upper, str.title)} | {"NaN"})
_COUNTERS = re.compile(r"N_(unmapped|multimapping|noFeature|ambiguous)$|__[a-z]")  # STAR's and HTSeq's


def read_matrix(sheet: Sheet, truth: bool = False) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Floats, genes x samples, in which a gene may be repeated; and any columns of text that describe the samples.

    With `truth`, TRUE and FALSE count as numbers.
    """
    if not sheet.rows:
        raise sheet.error("the file describes samples, but holds no values")
    gct = any(re.fullmatch(r"#1\.[23]\s*", row) for row in sheet.comments) and len(sheet.rows) > 1
    annotation = _take_gct_header(sheet) if gct else _take_header(sheet)
    sheet.square(len(sheet.header), pad=False)
    sample, keys = [row.split("\t") for row in sheet.rows[:: len(sheet.rows) // 50 + 1]], sheet.keys
    text = {i for i, cells in enumerate(zip(*sample, strict=True)) if _is_text(cells, truth)}
    label = _label_column(sheet, keys, text, annotation)
    for i, name in enumerate(sheet.header):
        if not name and i not in text and i not in (0, label) and any(sheet.column(i)):
            raise sheet.error(f"column {i + 1} holds values, but has no name")
    if keys[label] in words.GENE and any(keys[i] in words.SAMPLE + words.PATIENT for i in text):
        raise sheet.error("the table has a row for each gene and sample; give it a column for each sample")
    labels = _with_ids(sheet, label, _drop_totals(sheet, label))
    unused = annotation | text | sheet.ignored() | {i for i, name in enumerate(sheet.header) if _describes(name, i)}
    unused = (unused - (kept := sheet.ignored("keep_columns"))) | {label}
    names = [name for i, name in enumerate(sheet.header) if i not in unused]
    orientation = sheet.choice("orientation", "genes", "samples")
    turned = orientation == "samples" if orientation else _samples_are_rows(sheet, keys[label], labels, names)
    unused |= {i for i, name in enumerate(keys) if turned and name in words.OF_PATIENTS} - kept
    if not (columns := [i for i in range(len(keys)) if i not in unused]):
        raise sheet.error(
            f"no column of measurements was found among {a_few(map(repr, sheet.header))}; see `separator`"
        )
    if others := {sheet.header[i]: i for i in sorted(unused - {label}) if sheet.header[i]}:
        sheet.note(f"Columns that hold no measurements, left out: {a_few(others, 5)}.")
    names = [sheet.header[i] for i in columns]

    def place(row: int, column: int) -> str:
        gene, name = (names[column], labels[row]) if turned else (labels[row], names[column])
        return f"{sheet.place(row)}, gene {gene}, sample {name}"

    values = _values(sheet, columns, place, truth)
    for row, column in np.argwhere(np.isinf(values))[:1]:
        raise InputError(
            f"{place(row, column)}: the value is infinite; if it is the log of zero, give the linear values"
        )
    sheet.note("", {"orientation": "samples" if turned else "genes"})
    if not turned:
        return labelled(sheet, values, labels, names), pd.DataFrame()
    sheet.note("The samples are in the rows, so the table was turned (`orientation` sets it).")
    about = pd.DataFrame({name: sheet.column(i) for name, i in others.items()} | {"sample": labels})
    return labelled(sheet, values.T, names, labels), about


def _values(sheet: Sheet, columns: list[int], place: Callable[[int, int], str], truth: bool) -> np.ndarray:
    """pandas parses the numbers. A block that it cannot is looked at cell by cell, to read or to name the odd one."""
    count, width = len(sheet.rows), len(columns)

    def cells(rows: slice) -> tuple[list[str], Callable[[int], str]]:
        found = [row[i] for row in (text.split("\t") for text in sheet.rows[rows]) for i in columns]
        return found, lambda at: place(range(count)[rows][at // width], at % width)

    mark, values = sheet.decimal_mark(*cells(slice(0, count, count * width // 10_000 + 1))), np.empty((count, width))
    for start in range(0, count, step := max(1, BLOCK // width)):
        rows = slice(start, start + step)
        with suppress(ValueError):
            if count * width > SMALL:
                values[rows] = sheet.parse(
                    rows, usecols=columns, dtype=float, decimal=mark, na_values=_MISSING, low_memory=False
                )
                continue
        found, cell_place = cells(rows)
        values[rows] = _numbers.to_numbers(found, mark, cell_place, truth).reshape(-1, width)
    return values


def labelled(sheet: Sheet, values: np.ndarray, genes: list[str], samples: list[str]) -> pd.DataFrame:
    """The frame, without the genes that have no name, and with each sample once."""
    index = pd.Index(_labels.gene_names(genes), name="gene", dtype=object)
    frame = pd.DataFrame(values, index, pd.Index(map(_labels.sample_name, samples), dtype=object), copy=False)
    if wrong := [gene for gene in index[:100] if "." in gene and _numbers.is_number(gene)]:
        raise sheet.error(f"these are numbers, not names of genes: {a_few(wrong)}")
    if "" in frame.columns:
        raise sheet.error(f"sample number {samples.index('') + 1} has no name")
    if "" in index:
        sheet.count(int((index == "").sum()), "Genes with no name, or `?` for one, left out")
        frame = frame[index != ""]
    if frame.empty:
        raise sheet.error("no row has the name of a gene")
    if frame.columns.has_duplicates:
        for name in _labels.repeated(frame.columns):
            if len(frame[name].T.drop_duplicates()) > 1:
                raise sheet.error(f"the sample name {name!r} is repeated, with different values; rename or remove one")
        sheet.count(int(frame.columns.duplicated().sum()), "Exact repeats of a sample, left out")
        frame = frame.loc[:, ~frame.columns.duplicated()]
    return frame


def _with_ids(sheet: Sheet, label: int, names: list[str]) -> list[str]:
    """The genes' symbols, with those that are blank taken from a column of ids, where the row measures anything."""
    blank = [row for row, name in enumerate(_labels.gene_names(names)) if not name and "|" not in names[row]]
    others = [i for i, name in enumerate(sheet.keys) if i != label and name in words.GENE]
    if not blank or not others or sheet.keys[label] not in words.GENE:
        return names
    ids = sheet.column(others[0])
    found = {row: _labels.gene_name(ids[row]) for row in blank if not _numbers.is_missing(ids[row])}
    for row in list(found):
        cells = (cell for i, cell in enumerate(sheet.cells(row)) if i not in others and _numbers.is_number(cell))
        if found[row].startswith(("0", "-")) or not any(re.search("[1-9]", cell) for cell in cells):  # placeholders
            del found[row]
    sheet.count(len(found), f"Rows with no symbol, named after their {sheet.header[others[0]]}")
    symbols = human_genes().symbols(found.values()) if found else {}
    return [symbols.get(found[row], found[row]) if row in found else name for row, name in enumerate(names)]


def _drop_totals(sheet: Sheet, label: int) -> list[str]:
    """Drop the summaries at either end, and the counters of unassigned reads. Returns the other rows' names."""
    labels = sheet.column(label)
    wanted = [not _COUNTERS.match(name) for name in sheet.column(0)]
    for end in (range(len(labels))[:8], range(len(labels))[-8:]):
        summaries = [row for row in end if key(labels[row]) in words.TOTAL]
        for row in end if summaries else ():  # MAX is a gene, but Max beside Mean is not
            wanted[row] &= row not in summaries and labels[row] not in ("Min", "Max", "min", "max", "SD", "sd", "N")
    sheet.keep(wanted, "Rows of totals or of unassigned reads")
    if not sheet.rows:
        raise sheet.error("no row has the name of a gene")
    return [name for name, flag in zip(labels, wanted, strict=True) if flag]


def _take_gct_header(sheet: Sheet) -> set[int]:
    """Of a GCT file, take the header and return the columns that describe the genes."""
    sizes = sheet.cells(0)
    if len(sizes) not in (2, 4) or not all(re.fullmatch(r"\d{1,12}", size) for size in sizes):
        raise sheet.error("a GCT file states its numbers of genes and samples here", 0)
    genes, samples, about_genes, about_samples = [*map(int, sizes), 1, 0][:4]
    del sheet.rows[0], sheet.lines[0]
    sheet.skip_titles()
    sheet.take_header()
    sheet.drop_top(min(about_samples, len(sheet.rows)), "Rows that describe the samples, left out")
    found = (len(sheet.rows), len(sheet.header) - 1 - about_genes)
    if found[0] < max(genes, 1) or found[1] < samples:
        raise sheet.error(
            f"the GCT file states {genes:,} genes and {samples:,} samples, but holds {found[0]:,} and {found[1]:,}; "
            "it is truncated or was edited"
        )
    sheet.header[0] = "gene"
    if about_genes and are_row_numbers(sheet.column(0)) and all(row.count("\t") > about_genes for row in sheet.rows):
        symbols = [share_of_symbols(sheet.column(i)[:500]) for i in range(1, 1 + about_genes)]
        sheet.header[0], sheet.header[1 + int(np.argmax(symbols or [0]))] = "", "gene"
    return {i for i in range(1 + about_genes) if sheet.header[i] != "gene"}


def _take_header(sheet: Sheet) -> set[int]:
    """Take the row of names among the rows above the numbers, and return the columns that a second row rules out."""
    if key(sheet.cells(0)[0]) not in words.LABELS:
        sheet.restore_header()
    sheet.skip_titles()
    top = sheet.top()
    count = 1
    while count < min(len(top) - 1, 5) and _is_heading(top[count], top[-1]):
        count += 1
    ranks = [
        (len(set(cells)) == len(cells) or _labels.look_like_samples(cells), key(cells[0]) in words.LABELS)
        for cells in top[:count]
    ]
    row = ranks.index(max(ranks))
    names, below = top[row], top[row + 1 : count]
    if all(_numbers.is_number(name) or _numbers.is_missing(name) for name in names[1:]) and names[1:]:
        whole = all(name.isdecimal() for name in names[1:]) and not _labels.repeated(names[1:])
        if not (whole and key(names[0]) in words.LABELS) and not (whole and len(top[-1]) == len(names) + 1):
            raise sheet.error("these are numbers, not names of samples; add a header that begins with `gene`", row)
    sheet.take_header(row)
    sheet.drop_top(min(len(below), len(sheet.rows) - 1), "Further header rows, left out")
    measures = [key(cell) for cell in below[0]] if below else []
    chosen = find(measures, words.MEASURES)
    if chosen is None or not _labels.repeated(names):
        return set()
    sheet.note(f"Of each sample's columns, {below[0][chosen]} was read.")
    return {i for i, measure in enumerate(measures) if i and measure != measures[chosen]}


def _is_heading(cells: list[str], data: list[str]) -> bool:
    """Whether a row has words, and no number, where a row of `data` has its numbers."""
    above = [cell for cell, value in zip(cells[1:], data[1:], strict=False) if _numbers.is_number(value)]
    if any(_numbers.is_number(cell) or cell.lower() in _numbers.TRUTH for cell in above):
        return False
    return key(cells[0]) in words.LABELS or (
        len(above) > 1 and not any(map(_numbers.is_missing, above)) and above[0][0].isalpha()
    )


def _is_text(cells: tuple[str, ...], truth: bool) -> bool:
    """Whether a column holds words and no number. Numbers with a slip in each, such as `1.5 x`, are not words."""
    if any(_numbers.is_number(cell) or (truth and cell.strip().lower() in _numbers.TRUTH) for cell in cells):
        return False
    return any(not _numbers.is_missing(cell) and not re.match(r"\s*([<>~]?-?\d+[.,]\d|#[A-Z])", cell) for cell in cells)


def _describes(name: str, position: int) -> bool:
    """Whether a column describes the genes, to judge by its name. R calls unnamed samples V1, V2 and so on."""
    if (plain := key(name)) in ("", "x", "v1"):
        return not name or (position == 0 and plain != "")
    return plain in words.GENE + words.NEUTRAL + words.TOTAL or bool(words.OF_GENES.fullmatch(plain))


def _label_column(sheet: Sheet, keys: list[str], text: set[int], unwanted: set[int]) -> int:
    """The column that names the rows. One that only counts them is passed over, if there is a column of names."""
    names = [i for i in sorted(text - unwanted) if keys[i] in words.LABELS or not words.OF_GENES.fullmatch(keys[i])]
    for i in (keys.index(name) for name in words.GENE + words.SAMPLE + words.PATIENT if name in keys):
        possible = i not in unwanted and (keys[i] in words.GENE or i == 0 or i in text)
        if possible and any(_labels.gene_names(cells := sheet.column(i))) and not (names and are_row_numbers(cells)):
            return i
    first = sheet.column(0)
    if not all(_numbers.is_number(cell) or _numbers.is_missing(cell) for cell in first):
        return 0
    ids = all(map(str.isdecimal, first)) and (keys[0] in words.LABELS or re.search("gene|entrez|probe|id$", keys[0]))
    if ids and not (names and (are_row_numbers(first) or first in (["0"], ["1"]))):
        return 0
    if not names:
        raise sheet.error(
            f"no column names the genes: the first, {sheet.header[0]!r}, holds numbers; if ids, call it `gene`"
        )
    return names[0]


def _samples_are_rows(sheet: Sheet, corner: str, rows: list[str], columns: list[str]) -> bool:
    """Judge by the names on each side, then by the first column's heading, which in Xena is `sample` above genes."""
    if (in_rows := _labels.look_like_samples(rows)) != _labels.look_like_samples(columns):
        return in_rows
    if corner in words.GENE + words.PATIENT:
        return corner in words.PATIENT
    in_rows, in_columns = _labels.look_like_genes(rows), _labels.look_like_genes(columns)
    if in_rows != in_columns and (in_rows or len(rows) <= max(1000, len(columns))):  # a sample may be called KRAS-1
        return in_columns
    if (corner in words.SAMPLE and corner != "sample") or genes_are_in_columns(rows, columns):
        return True
    numbered = [len(set(map(_labels.shape, names))) == 1 for names in (rows, columns)]
    invented = [bool(re.fullmatch(r"(?i)g(ene)?_?\d+", names[0])) for names in (columns or [""], rows)]
    for first, second in (numbered, invented) if corner == "sample" else ():
        if first != second:
            return first
    if corner == "sample" or len(columns) > max(1000, 2 * len(rows)):
        raise sheet.error(
            f"it is unclear whether the rows ({a_few(rows)}) or the columns ({a_few(columns)}) are the genes; "
            'set `orientation` to "genes" or "samples", whichever the rows are'
        )
    return False
