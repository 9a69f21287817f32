"""Lists and sets of genes, their positions, and the genes of probes."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import a_few, counted
from omicslib.io import _labels, _numbers
from omicslib.io._sheet import Sheet, load, split

__all__ = ["read_gene_list", "read_gene_sets", "read_positions", "read_probes"]

_PRIMARY = r"\d{1,2}|[XY]|MT"


def read_gene_list(path: str | Path, **settings: Any) -> list[str]:
    """Genes in the file's order, each once: one on a line, all on one line, or a table's column of genes."""
    return load(path, parse_gene_list, settings)


def read_gene_sets(path: str | Path, **settings: Any) -> dict[str, set[str]]:
    """The genes of each set, from GMT, GMX, or a table with a row for each set and gene."""
    return load(path, _parse_sets, settings, ragged=True)


def read_positions(path: str | Path, **settings: Any) -> pd.DataFrame:
    """By gene, `chromosome` (without "chr"), `start` and any `band`: from BED, GTF, or BioMart's or UCSC's table.

    A gene with several rows gets its lowest start on its first chromosome: X before Y, and those before a scaffold.
    """
    return load(path, _parse_positions, settings)


def read_probes(path: str | Path, **settings: Any) -> pd.Series:
    """The gene of each probe that has just one, from a GEO platform's table or from two columns, probe and gene."""
    return load(path, _parse_probes, settings)


def parse_gene_list(sheet: Sheet) -> list[str]:
    """The genes of a sheet that lists them."""
    if key(sheet.rows[0]).startswith("stableid") and key(sheet.rows[-1]).startswith("genelist"):  # cBioPortal's panel
        cells = sheet.rows[-1].partition(":")[2].split()
    elif sheet.find_header(lambda keys: find(keys, words.GENE) is not None):
        if len(sheet.header) == 1 and key(sheet.rows[0]) in words.GENE:  # that was a title, "Gene list"
            sheet.take_header()
        if len(sheet.header) == 1 and sheet.separator == " ":
            sheet.rows = [row.replace("\t", " ") for row in sheet.rows]
        sheet.square(len(sheet.header))
        cells = sheet.column(find(sheet.keys, words.GENE) or 0)
    elif len(sheet.rows) == 1:
        cells = sheet.cells(0)
    else:
        cells = _unheaded_list(sheet)
    genes = [gene for gene in dict.fromkeys(_labels.gene_names(cells)) if gene and key(gene) not in words.TOTAL]
    if not genes:
        raise sheet.error("the file names no gene")
    if wrong := [gene for gene in genes if _numbers.is_number(gene) and not gene.isdecimal()]:
        raise sheet.error(f"these are numbers, not genes: {a_few(wrong)}; call the column of genes `gene`")
    sheet.warn_of_dates(genes)
    return genes


def _unheaded_list(sheet: Sheet) -> list[str]:
    sheet.check_words()
    sheet.skip_titles(needed=1)
    rows = [split(row) for row in sheet.rows]
    if len(rows) > 1 and all(cells[0] == str(i) for i, cells in enumerate(rows[1:], 1)) and len(rows[-1]) > 1:
        return [cells[1] for cells in rows[1:] if len(cells) > 1]  # R's row numbers
    if sum(_labels.look_like_genes(cells[1:]) for cells in rows[:100]):
        raise sheet.error("several columns hold genes; give one gene on a line, or call one column `gene`")
    cells = [cells[0] for cells in rows]
    while len(cells) > 1 and _labels.heads(cells[0], cells[2:] or cells[1:]) and key(cells[0]) not in words.NEUTRAL:
        sheet.caution(f"{cells.pop(0)!r} is taken as a heading, not a gene")
    if key(cells[0]) in words.NEUTRAL and cells[0] != "X":
        del cells[0]
    return cells


def _parse_sets(sheet: Sheet) -> dict[str, set[str]]:
    sheet.check_words()
    suffixes = [suffix.lower() for suffix in sheet.path.suffixes]
    if ".gmx" in suffixes:  # GMT, turned
        sheet.square(max(row.count("\t") for row in sheet.rows) + 1)
        rows = [list(cells) for cells in zip(*(map(_labels.tidy, row.split("\t")) for row in sheet.rows), strict=True)]
    elif ".gmt" in suffixes:
        rows = [split(row) for row in sheet.rows]
    elif sheet.find_header(lambda keys: None not in (find(keys, words.SET), find(keys, words.GENE))):
        sheet.square(len(sheet.header))
        names, genes = (sheet.column(i or 0) for i in (find(sheet.keys, words.SET), find(sheet.keys, words.GENE)))
        rows = _gather(names, genes)
    elif all(len(split(row)) == 2 for row in sheet.rows):
        names, genes = sheet.column(0), sheet.column(1)
        if _labels.look_like_genes(names) or not _labels.repeated(names):
            raise sheet.error("it is unclear which column names the sets; add the header `set` and `gene`")
        rows = _gather(names, genes)
    else:
        rows = [split(row) for row in sheet.rows]
    return _sets(sheet, rows)


def _gather(names: list[str], genes: list[str]) -> list[list[str]]:
    """Rows as GMT has them. A cell may list several genes."""
    rows: dict[str, list[str]] = {}
    for name, cell in zip(names, genes, strict=True):
        rows.setdefault(name, [name, ""]).extend(gene.strip() for gene in re.split(r"[,;]", cell))
    return list(rows.values())


def _sets(sheet: Sheet, rows: list[list[str]]) -> dict[str, set[str]]:
    sets: dict[str, set[str]] = {}
    empty = []
    for name, *cells in filter(any, rows):
        genes = {_labels.gene_name(re.sub(r",[\d.]+$", "", cell)) for cell in cells[1:]} - {""}  # Enrichr adds weights
        if not genes:
            empty.append(name)
        elif not name:
            raise sheet.error(f"the set of {a_few(sorted(genes))} has no name")
        elif wrong := [gene for gene in genes if "." in gene and _numbers.is_number(gene)]:
            raise sheet.error(f"the set {name!r} holds numbers, not genes: {a_few(sorted(wrong))}")
        elif sets.setdefault(name, genes) != genes:
            raise sheet.error(f"two different sets are called {name!r}; rename one")
    if not sets:
        raise sheet.error("there is no gene set; a line of GMT has a name, a description and then genes, between tabs")
    if empty:
        sheet.caution(f"left out {counted(len(empty), 'line')} with no gene: {a_few(map(repr, empty))}")
    sheet.warn_of_dates(sorted(set().union(*sets.values())))
    return sets


def _parse_positions(sheet: Sheet) -> pd.DataFrame:
    band = None
    if sheet.find_header(lambda keys: None not in (find(keys, words.CHROMOSOME), find(keys, words.START))):
        sheet.square(len(sheet.header))
        named = (*words.SYMBOL, "name2", *words.GENE, *words.NEUTRAL)  # UCSC's `name` is the transcript
        chromosome, start, band = (find(sheet.keys, names) for names in (words.CHROMOSOME, words.START, words.BAND))
        if (gene := find(sheet.keys, named)) is None:
            raise sheet.error("no column names the genes; call one `gene`")
        genes = sheet.column(gene)
    else:
        genes, chromosome, start = _unheaded_positions(sheet)
    starts = sheet.numbers(start or 0)
    if len(wrong := np.flatnonzero((starts < 0) | (starts > 1e12) | (starts > np.floor(starts)))):
        raise sheet.error(f"{starts[wrong[0]]:g} is not a position in bases", wrong[0])
    chromosomes = [_chromosome(name) for name in sheet.column(chromosome or 0)]
    frame = pd.DataFrame({"gene": _labels.gene_names(genes), "chromosome": chromosomes, "start": starts})
    if band is not None:
        given = pd.Series(sheet.column(band))
        frame["band"] = given.mask(given.str.match("[pq]"), frame["chromosome"] + given)  # BioMart gives only "q12"
    usable = (frame["gene"] != "") & (frame["chromosome"] != "") & frame["start"].notna()
    if not usable.any():
        raise sheet.error("no row has a gene, a chromosome and a start")
    sheet.count(int((~usable).sum()), "Rows that lack a gene or a position, left out")
    frame = frame[usable].assign(scaffold=~frame["chromosome"].str.fullmatch(_PRIMARY))
    sheet.count(int(frame["gene"].duplicated().sum()), "Further rows of the same gene, left out")
    frame = frame.sort_values(["scaffold", "chromosome", "start"]).drop_duplicates("gene").sort_index()
    sheet.warn_of_dates(list(frame["gene"]))
    return frame.drop(columns="scaffold").astype({"start": np.int64}).set_index("gene")


def _unheaded_positions(sheet: Sheet) -> tuple[list[str], int, int]:
    """The genes, and the columns of the chromosome and the start."""
    sheet.keep([not re.match(r"(track|browser)\s", row) for row in sheet.rows])
    if sheet.rows:
        sheet.skip_titles()
        cells = sheet.cells(0)
        numeric = [*map(_numbers.is_number, cells), False, False, False, False]
        sheet.square(max(map(len, sheet.top())))
        if len(cells) == 9 and numeric[3] and numeric[4] and not numeric[2]:  # GTF or GFF
            names = [re.search(r'\b(?:gene_name|gene)[ =]"?([^";]+)|$', text) for text in sheet.column(8)]
            return [(name and name[1]) or "" for name in names], 0, 3
        if len(cells) > 3 and numeric[1] and numeric[2] and _is_chromosome(cells[0]):  # BED
            return sheet.column(3), 0, 1
        if numeric[2] and _is_chromosome(cells[1]) and not _is_chromosome(cells[0]):
            return sheet.column(0), 1, 2
    raise sheet.error("this is not BED with names in column 4, nor a table of `gene`, `chromosome` and `start`")


def _is_chromosome(name: str) -> bool:
    return name.lower().startswith("chr") or bool(re.fullmatch(_PRIMARY, name))


def _chromosome(name: str) -> str:
    name = re.sub(r"(?i)^chr(?!_)|\.0$", "", re.sub(r"^NC_00000?(\d\d?)\.\d+$", r"\1", name))  # or RefSeq's accession
    return "" if _numbers.is_missing(name) else {"x": "X", "y": "Y", "23": "X", "24": "Y", "M": "MT"}.get(name, name)


def _parse_probes(sheet: Sheet) -> pd.Series:
    named = (*words.SYMBOL, "geneassignment", "gene", "entrezgeneid")
    if not sheet.find_header(lambda keys: len(keys) > 1 and find(keys, named) is not None):
        sheet.skip_titles()
        if len(sheet.cells(0)) > 2:
            raise sheet.error(f"none of the columns ({a_few(sheet.cells(0), 6)}) is called `symbol` or `gene`", 0)
    sheet.square(len(sheet.header) or 2)
    column = find(sheet.keys, named) if sheet.header else 1
    probe = find(sheet.keys, ("id", "probeid", "probesetid", "probe"))
    probe = int(column == 0) if probe is None else probe
    # Affymetrix joins a probe's genes by ///, and describes each as "accession // symbol // name".
    cells = (re.split(r"///|[;,|](?!.*//)", cell) for cell in sheet.column(column or 0))
    parts = [[part.split("//")[:2][-1].strip() for part in cell] for cell in cells]
    genes = pd.Series([set(map(_labels.gene_name, names)) - {"", "NA"} for names in parts], sheet.column(probe))
    genes = genes.explode().dropna().groupby(level=0, sort=False).unique()
    sheet.count(int((genes.map(len) > 1).sum()), "Probes of several genes, left out")
    if not (genes.map(len) == 1).any():
        raise sheet.error("no probe has a gene")
    return genes[genes.map(len) == 1].map(min).rename("gene")
