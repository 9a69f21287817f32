"""Matrices by gene and sample: which row is the header, which columns are samples, and which way is up."""

import csv
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from io import StringIO
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import InputError, a_few
from omicslib.genome import are_row_numbers, are_samples, human_genes
from omicslib.io import _cells, _files
from omicslib.io._cells import gene_names, is_missing, is_number, look_like_genes, repeated
from omicslib.io._sheet import Sheet, listed_files, load
from omicslib.io.tables import described_samples, sample_table
from omicslib.settings import advice

__all__ = ["read_annotated_expression", "read_expression"]

BLOCK = 4_000_000  # values that are parsed at once
SMALL = 50_000  # up to here, each cell is looked at
_MISSING = sorted({form(word) for word in words.MISSING for form in (str.lower, str.upper, str.title)} | {"NaN"})
_AS_IT_IS = {"header": None, "quoting": csv.QUOTE_NONE, "keep_default_na": False, "low_memory": False}
_NO_SAMPLES = {*words.GENE, *words.NEUTRAL, *words.TOTAL} - {"", "x", "v1"}  # R calls unnamed samples V1, V2 and so on
_COUNTERS = re.compile(r"N_(unmapped|multimapping|noFeature|ambiguous)\b|__[a-z]")  # STAR's and HTSeq's


def read_expression(path: str | Path, **settings: Any) -> pd.DataFrame:
    """Floats as stored, genes x samples, with NaN where a value is missing.

    Reads text tables of any usual dialect with genes or samples in the rows, the exports of cBioPortal, Firehose, Xena
    and LinkedOmics, a GDC sample sheet beside its files of counts, GEO series matrices, GCT, `.xlsx` and `.h5ad`.
    The rows of a repeated gene are averaged, with an `InputWarning`.

    Parameters
    ----------
    path
        The file.
    **settings
        Any of the settings in docs/inputs.md.

    Returns
    -------
    Genes x samples.
    """
    return read_annotated_expression(path, **settings)[0]


def read_annotated_expression(path: str | Path, **settings: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As `read_expression`, with what the file says of its samples in the form of `read_samples`."""
    if Path(path).suffix.lower() == ".h5ad":
        sheet = Sheet(_files.existing(path), settings)
        return sheet.hand_over(_finished(sheet, *_read_anndata(sheet)))
    return load(path, _parse, settings)


def _parse(sheet: Sheet) -> tuple[pd.DataFrame, pd.DataFrame]:
    keys = {key(cell) for cell in sheet.cells(0)[:20]} if sheet.rows else set()
    if files := listed_files(sheet, "star_gene_counts", "htseq.counts"):
        return _finished(sheet, _joined_counts(sheet, files), sheet.frame())
    if {"geneid", "unstranded"} <= keys or ".htseq.counts" in sheet.path.name:
        return _finished(sheet, _joined_counts(sheet, {sheet.path.name.split(".")[0]: sheet.path}), pd.DataFrame())
    if keys & {"variantclassification", "pvalue", "padj", "adjpval", "numreads", "estcounts"}:
        raise sheet.error("this is a table of mutations, of test results or of one sample, not of genes by samples")
    frame, about = read_matrix(sheet)
    return _finished(sheet, frame, described_samples(sheet) if about.empty else about)


def _finished(sheet: Sheet, frame: pd.DataFrame, about: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The matrix with one row for a gene, and its samples' annotations."""
    if not any(np.isfinite(row).any() for row in frame.to_numpy()):
        raise sheet.error("every value is missing")
    if dates := _cells.excel_dates(list(frame.index)):  # two genes may have become one date
        copy = frame.groupby("gene").cumcount().where(frame.index.isin(dates), 0)
        frame.index = pd.Index([f"{gene} ({n + 1})" if n else gene for gene, n in copy.items()], name="gene")
    if twice := repeated(frame.index):
        sheet.caution(f"each repeated gene is the mean of its rows ({len(twice):,}: {a_few(twice)})", routine=True)
        copies = frame[frame.index.isin(twice)]
        # A copy that was never measured, as a gene's second one on Y is, holds one value throughout.
        varies = copies.max(axis=1) > copies.min(axis=1)
        means = copies[(varies | ~varies.groupby("gene").transform("any")).to_numpy()].groupby("gene").mean()
        frame = frame.take(np.flatnonzero(~frame.index.duplicated()))
        frame.loc[means.index] = means
    return frame, about if about.empty else sample_table(sheet, about)


def _one_sample(sheet: Sheet) -> pd.Series:
    """The counts in one of GDC's files: STAR's unstranded ones, or HTSeq's."""
    if not sheet.find_header(lambda keys: {"geneid", "unstranded"} <= set(keys)):
        sheet.square(2, pad=False)
    sheet.keep([not row.startswith(("N_", "__", "ENSGR")) and "_PAR_Y\t" not in row for row in sheet.rows])
    genes, counts = find(sheet.keys, words.GENE) or 0, find(sheet.keys, ["unstranded"]) or 1
    return pd.Series(sheet.numbers(counts), sheet.column(genes))


def _joined_counts(sheet: Sheet, files: dict[str, Path]) -> pd.DataFrame:
    columns: list[pd.Series] = []
    for path in files.values():
        columns.append(column := load(path, _one_sample, {"decimal": "."}))
        _files.check_limit(sheet.path, len(column) * len(files), _files.MAX_VALUES, "values")
        if not column.index.equals(columns[0].index):
            raise InputError(f"{path}: its genes differ from the other files': it is truncated or of another release")
        column.index = columns[0].index  # one copy of the names
    sheet.note("Read the counts, without the rows of unassigned reads and the PAR_Y copies.")
    return _labelled(sheet, np.column_stack(columns), list(column.index), list(files))


def _read_anndata(sheet: Sheet) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`X`, turned to genes x samples, and `obs`."""
    try:
        from anndata import read_h5ad
    except ImportError:
        raise sheet.error("reading .h5ad needs the optional package: pip install anndata") from None
    try:
        with warnings.catch_warnings(action="ignore"):  # about older versions of the format
            stored = read_h5ad(sheet.path, backed="r")
            _files.check_limit(sheet.path, stored.n_obs * stored.n_vars, _files.MAX_VALUES, "values")
            values = np.asarray(x.to_memory().toarray() if hasattr(x := stored.X, "to_memory") else x, dtype=float)
            stored.file.close()
    except InputError:
        raise
    except Exception as error:  # h5py and anndata raise many kinds for a damaged file
        raise sheet.error("this is not an AnnData file with an X, or it is truncated or damaged") from error
    samples, genes = ([str(name).strip() for name in names] for names in (stored.obs_names, stored.var_names))
    for sample, gene in np.argwhere(np.isinf(values))[:1]:
        raise sheet.error(f"gene {genes[gene]}, sample {samples[sample]}: the value is infinite")
    about = stored.obs.astype(str).rename(columns=lambda name: f"{name} (obs)" if key(name) in words.SAMPLE else name)
    return _labelled(sheet, values.T, genes, samples), about.assign(sample=samples).reset_index(drop=True)


def read_matrix(sheet: Sheet, truth: bool = False) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Floats, genes x samples, with a gene's repeats; and any text about the samples. With `truth`, TRUE is 1."""
    if not sheet.rows:
        raise sheet.error("the file describes samples, but holds no values")
    gct = any(re.fullmatch(r"#1\.[23]\s*", row) for row in sheet.comments) and len(sheet.rows) > 1
    annotation = _take_gct_header(sheet) if gct else _take_header(sheet)
    sheet.square(pad=False)
    keys, text = sheet.keys, {i for i, cells in enumerate(sheet.some(50)) if _is_text(cells, truth)}
    label = _label_column(sheet, keys, text)
    for i, name in enumerate(sheet.header):
        if not name and i not in text and i not in (0, label) and any(sheet.column(i)):
            raise sheet.error(f"column {i + 1} holds values, but has no name")
    if keys[label] in words.GENE and any(keys[i] in words.SAMPLE + words.PATIENT for i in text):
        raise sheet.error("the table has a row for each gene and sample; give it a column for each sample")
    labels = _with_ids(sheet, label, _drop_totals(sheet, label))
    described = {i for i, name in enumerate(keys) if name in _NO_SAMPLES or words.OF_GENES.fullmatch(name)}
    described |= {i for i, name in enumerate(sheet.header) if not name or (i == 0 and keys[0] in ("x", "v1"))}
    unused = ((annotation | text | described | sheet.ignored()) - (kept := sheet.ignored("keep_columns"))) | {label}
    names = [name for i, name in enumerate(sheet.header) if i not in unused]
    turned = _samples_are_rows(sheet, keys[label], labels, names)
    unused |= {i for i, name in enumerate(keys) if turned and name in words.OF_PATIENTS} - kept
    if not (columns := [i for i in range(len(keys)) if i not in unused]):
        raise sheet.error(f"no column of measurements was found among {a_few(sheet.header)}; see `separator`")
    if others := {sheet.header[i]: i for i in sorted(unused - {label}) if sheet.header[i]}:
        sheet.note(f"Columns that hold no measurements, left out: {a_few(others, 5)}.")
    names = [sheet.header[i] for i in columns]

    def place(row: int, column: int) -> str:
        gene, name = (names[column], labels[row]) if turned else (labels[row], names[column])
        return f"{sheet.place(row)}, gene {gene}, sample {name}"

    values = _values(sheet, columns, place, truth)
    for row, column in np.argwhere(np.isinf(values))[:1]:
        raise InputError(f"{place(row, column)}: the value is infinite; if it is log(0), give the linear values")
    sheet.note("", {"orientation": "samples" if turned else "genes"})
    if not turned:
        front = [i for i in unused - {label} if i < columns[len(columns) // 2]]  # the annotations before the samples
        among = {sheet.header[i] for i in columns if front and min(front) < i < max(front)}
        return _only_samples(sheet, _labelled(sheet, values, labels, names), among), pd.DataFrame()
    sheet.note("The samples are in the rows, so the table was turned (`orientation` sets it).")
    about = pd.DataFrame({name: sheet.column(i) for name, i in others.items()} | {"sample": labels})
    return _labelled(sheet, values.T, names, labels), about


def _only_samples(sheet: Sheet, frame: pd.DataFrame, among: set[str]) -> pd.DataFrame:
    """Without the columns that describe genes: whole numbers under a word, the more so `among` the annotations."""
    some, kept = frame.iloc[:: len(frame) // 200 + 1], {sheet.header[i] for i in sheet.ignored("keep_columns")}
    whole, varied = (some.fillna(0) % 1 == 0).all(), some.nunique() > max(1, len(some) / 10)
    for name in [name for name in some.columns[whole & some.any()] if name not in kept and not re.search(r"\d", name)]:
        ids = human_genes().entrez(some.index) if some[name].nunique() > max(1, len(some) / 2) else {}
        are_ids = 2 * sum(ids.get(gene) == f"{value:.0f}" for gene, value in some[name].items()) > len(some)
        unlike = whole.drop(name).mean() < 0.25 or (not varied[name] and varied.drop(name).mean() > 0.75)
        if are_ids or (unlike and (name in among or len(some) >= 20)):
            sheet.caution(
                f"{name} is left out, as it seems to describe the genes ({advice(keep_columns=name)} keeps it)"
            )
            frame = frame.drop(columns=name)
        elif name in among:
            sheet.caution(
                f"{name} is read as a sample, but stands among annotations; see {advice(ignore_columns=name)}"
            )
    return frame


def _values(sheet: Sheet, columns: list[int], place: Callable[[int, int], str], truth: bool) -> np.ndarray:
    """pandas parses the numbers. A block that it cannot is looked at cell by cell, to read or to name the odd one."""
    count, width = len(sheet.rows), len(columns)

    def cells(rows: slice) -> tuple[list[str], Callable[[int], str]]:
        found = [row[i] for row in (text.split("\t") for text in sheet.rows[rows]) for i in columns]
        return found, lambda at: place(range(count)[rows][at // width], at % width)

    mark, values = sheet.decimal_mark(*cells(slice(0, count, count * width // 10_000 + 1))), np.empty((count, width))
    options = _AS_IT_IS | {"usecols": columns, "dtype": float, "decimal": mark, "na_values": _MISSING}
    for rows in (slice(start, start + BLOCK // width + 1) for start in range(0, count, BLOCK // width + 1)):
        with suppress(ValueError):
            if count * width > SMALL:
                values[rows] = pd.read_table(StringIO("\n".join(sheet.rows[rows])), **options)
                continue
        values[rows] = _cells.to_numbers(*cells(rows), mark, truth).reshape(-1, width)
    return values


def _labelled(sheet: Sheet, values: np.ndarray, genes: list[str], samples: list[str]) -> pd.DataFrame:
    """The frame, without the genes that have no name, and with each sample once."""
    index = pd.Index(sheet.genes(genes), name="gene", dtype=object)
    frame = pd.DataFrame(values, index, pd.Index(map(_cells.sample_name, samples), dtype=object), copy=False)
    if "" in frame.columns:
        raise sheet.error(f"sample number {samples.index('') + 1} has no name")
    sheet.count(unnamed := int((index == "").sum()), "Genes with no name, or `?` for one, left out")
    if unnamed == len(index):
        raise sheet.error("no row has the name of a gene")
    for name in repeated(frame.columns):
        if len(frame[name].T.drop_duplicates()) > 1:
            raise sheet.error(f"the sample name {name!r} is repeated, with different values; rename or remove one")
    sheet.count(again := int(frame.columns.duplicated().sum()), "Exact repeats of a sample, left out")
    return frame.loc[index != "", ~frame.columns.duplicated()] if unnamed or again else frame


def _with_ids(sheet: Sheet, label: int, names: list[str]) -> list[str]:
    """The genes' symbols, with those that are blank taken from a column of ids, where the row measures anything."""
    others = [i for i, name in enumerate(sheet.keys) if i != label and name in words.GENE]
    blank = [row for row, name in enumerate(gene_names(names)) if not name and "|" not in names[row]]
    found = {}
    for row in blank if others and sheet.keys[label] in words.GENE else ():
        cells = sheet.rows[row].split("\t")
        measured = any(re.search("[1-9]", cell) and is_number(cell) for i, cell in enumerate(cells) if i not in others)
        if measured and not is_missing(name := cells[others[0]].strip()) and name[0] not in "0-":  # no placeholder
            found[row] = _cells.gene_name(name)
    sheet.count(len(found), "Rows with no symbol, named after their ids")
    symbols = human_genes().current(found.values()) if found else {}
    return [symbols[found[row]] if row in found else name for row, name in enumerate(names)]


def _drop_totals(sheet: Sheet, label: int) -> list[str]:
    """Drop the summaries at either end, and the counters of unassigned reads. Returns the other rows' names."""
    labels, wanted = sheet.column(label), [not _COUNTERS.match(row) for row in sheet.rows]
    for end in (range(len(labels))[:8], range(len(labels))[-8:]):
        summaries = [row for row in end if key(labels[row]) in words.TOTAL]
        for row in end if summaries else ():  # MAX is a gene, but Max beside Mean is not
            wanted[row] &= row not in summaries and labels[row] not in ("Min", "Max", "min", "max", "SD", "sd", "N")
    sheet.keep(wanted, "Rows of totals or of unassigned reads")
    return list(compress(labels, wanted))


def _take_gct_header(sheet: Sheet) -> set[int]:
    """Of a GCT file, take the header and return the columns that describe the genes."""
    sizes = sheet.cells(0)
    if len(sizes) not in (2, 4) or not all(re.fullmatch(r"\d{1,12}", size) for size in sizes):
        raise sheet.error("a GCT file states its numbers of genes and samples here", 0)
    genes, samples, about_genes, about_samples = [*map(int, sizes), 1, 0][:4]
    del sheet.rows[0], sheet.lines[0]
    sheet.skip_titles()
    sheet.take_header(square=False)
    sheet.drop_top(min(about_samples, len(sheet.rows)), "Rows that describe the samples, left out")
    rows, columns = len(sheet.rows), len(sheet.header) - 1 - about_genes
    if rows < max(genes, 1) or columns < samples:
        stated = f"the GCT file states {genes:,} genes and {samples:,} samples"
        raise sheet.error(f"{stated}, but holds {rows:,} and {columns:,}; it is truncated or was edited")
    sheet.header[0] = "gene"
    return set(range(1 + about_genes))


def _take_header(sheet: Sheet) -> set[int]:
    """Take the row of names among the rows above the numbers, and return the columns that a second row rules out."""
    if key(sheet.cells(0)[0]) not in words.LABELS:
        sheet.restore_header()
    sheet.skip_titles()
    top, count = sheet.top(), 1
    while count < min(len(top) - 1, 5) and _is_heading(top[count], top[-1]):
        count += 1
    ranks = [(not repeated(cells) or are_samples(cells), key(cells[0]) in words.LABELS) for cells in top[:count]]
    row = ranks.index(max(ranks))
    names, below = top[row], top[row + 1 : count]
    if all(is_number(name) or is_missing(name) for name in names[1:]) and names[1:]:
        whole = all(name.isdecimal() for name in names[1:]) and not repeated(names[1:])
        if not (whole and (key(names[0]) in words.LABELS or len(top[-1]) == len(names) + 1)):
            raise sheet.error("these are numbers, not names of samples; add a header that begins with `gene`", row)
    sheet.take_header(row, square=False)
    sheet.drop_top(min(len(below), len(sheet.rows) - 1), "Further header rows, left out")
    measures = [key(cell) for cell in below[0]] if below else []
    if (chosen := find(measures, words.MEASURES)) is None or not repeated(names):
        return set()
    sheet.note(f"Of each sample's columns, {below[0][chosen]} was read.")
    return {i for i, measure in enumerate(measures) if i and measure != measures[chosen]}


def _is_heading(cells: list[str], data: list[str]) -> bool:
    """Whether a row has words, and no number, where a row of `data` has its numbers."""
    above = [cell for cell, value in zip(cells[1:], data[1:], strict=False) if is_number(value)]
    worded = len(above) > 1 and not any(map(is_missing, above)) and above[0][0].isalpha()
    return (worded or key(cells[0]) in words.LABELS) and not any(is_number(cell, truth=True) for cell in above)


def _is_text(cells: tuple[str, ...], truth: bool) -> bool:
    """Whether a column holds words and no number. Numbers with a slip in each, such as `1.5 x`, are not words."""
    worded = (not is_missing(cell) and not re.match(r"\s*([<>~]?-?\d+[.,]\d|#[A-Z])", cell) for cell in cells)
    return not any(is_number(cell, truth) for cell in cells) and any(worded)


def _label_column(sheet: Sheet, keys: list[str], text: set[int]) -> int:
    """The column that names the rows: by its heading, else by its genes, else the first. A counter is passed over."""
    titled = [keys.index(name) for name in words.GENE + words.SAMPLE + words.PATIENT if name in keys]
    titled = [i for i in titled if keys[i] in words.GENE or i == 0 or i in text]
    valued = [best] if text - {0} and (best := sheet.gene_column(())) is not None else []
    first, names = sheet.column(0), valued + [i for i in sorted(text) if not words.OF_GENES.fullmatch(keys[i])]
    ids = all(map(str.isdecimal, first)) and (keys[0] in words.LABELS or re.search("gene|entrez|probe|id$", keys[0]))
    leading = ids or not all(is_number(cell) or is_missing(cell) for cell in first)
    for i in titled + valued + [0] * bool(leading) + names:
        if any(gene_names(cells := sheet.column(i))) and not (names and (are_row_numbers(cells) or cells == ["1"])):
            return i
    raise sheet.error(f"no column names the genes; if the first, {sheet.header[0]!r}, holds their ids, call it `gene`")


def _samples_are_rows(sheet: Sheet, corner: str, rows: list[str], columns: list[str]) -> bool:
    """The first clue that speaks for one side only decides. In Xena, the heading `sample` stands above genes."""
    chosen, short = sheet.choice("orientation", "genes", "samples"), len(rows) <= max(1000, len(columns))
    numbered = [len(set(map(_cells.shape, names))) == 1 for names in (rows, columns)]
    invented = [bool(re.fullmatch(r"(?i)g(ene)?_?\d+", names[0])) for names in (columns or [""], rows)]
    clues = [  # for samples in the rows, and for genes
        (chosen == "samples", chosen == "genes"),
        (are_samples(rows), are_samples(columns)),
        (corner in words.PATIENT, corner in words.GENE),
        (short and look_like_genes(columns), look_like_genes(rows)),  # a few samples may be called after genes
        *([numbered, invented] if corner == "sample" else [(corner in words.SAMPLE, False)]),
    ]
    turned = next((samples for samples, genes in clues if samples != genes), None)
    if turned is None and (corner == "sample" or len(columns) > max(1000, 2 * len(rows))):
        doubt = f"it is unclear whether the rows ({a_few(rows)}) or the columns ({a_few(columns)}) are the genes"
        raise sheet.error(f'{doubt}; set `orientation` to "genes" or "samples", whichever the rows are')
    return bool(turned)
