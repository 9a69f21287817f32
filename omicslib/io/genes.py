"""Files with a row for each gene: lists, sets, positions, the genes of probes, and differential expression."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import InputError, a_few, counted
from omicslib.io._cells import gene_name, heads, is_missing, is_number, look_like_genes, repeated
from omicslib.io._sheet import Sheet, load
from omicslib.io.aberrations import has_pairs, parse_pairs, tabulate
from omicslib.io.expression import read_matrix
from omicslib.io.tables import as_cell, prepared

__all__ = ["read_differential", "read_gene_list", "read_gene_sets", "read_positions", "read_probes", "write_gene_sets"]

_PRIMARY = r"\d{1,2}|[XY]|MT"  # the chromosomes that are no scaffolds
_DIRECTIONS = {"up", "down", "upregulated", "downregulated"}


def read_gene_list(path: str | Path, **settings: Any) -> list[str]:
    """Genes in the file's order, each once: one on a line, all on one line, or a table's column of genes."""
    return load(path, _parse_list, settings)


def read_gene_sets(path: str | Path, **settings: Any) -> dict[str, set[str]]:
    """The genes of each set, from GMT, GMX, or a table with a row for each set and gene."""
    return load(path, _parse_sets, settings, ragged=True)


def read_positions(path: str | Path, **settings: Any) -> pd.DataFrame:
    """By gene, `chromosome` (without "chr"), `start` and any `band`: from BED, GTF, or BioMart's or UCSC's table."""
    return load(path, _parse_positions, settings)


def read_probes(path: str | Path, **settings: Any) -> pd.Series:
    """The gene of each probe that has just one, from a GEO platform's table or from two columns, probe and gene."""
    return load(path, _parse_probes, settings)


def read_differential(path: str | Path, **settings: Any) -> list[str] | pd.Series | pd.DataFrame:
    """Whichever the file holds: a list of genes, a Series of raw p-values, or genes x samples of calls or p-values."""
    return load(path, _parse_differential, settings)


def write_gene_sets(sets: Mapping[str, Iterable[str]], path: str | Path) -> None:
    """Write GMT: for each set its name, "na" for a description, and its genes, sorted unless they are a list."""
    lines = []
    for name, genes in sets.items():
        cells = [str(name), "na", *(map(str, genes) if isinstance(genes, list) else sorted(map(str, genes)))]
        if any(re.search(r"[\t\r\n]", cell) for cell in cells):
            raise InputError(f"{path}: the gene set {name!r} has a tab or line break in a name, which GMT cannot hold")
        lines.append("\t".join(map(as_cell, cells)) + "\n")
    prepared(path).write_text("".join(lines), encoding="utf-8", newline="\n")


def _genes(sheet: Sheet, names: tuple[str, ...] = words.GENE, beside: int = -1) -> list[str]:
    """The column of genes. If neither name nor values show it, it is the first, or the second `beside` another."""
    column = sheet.gene_column(names)
    return sheet.genes(sheet.column(int(beside == 0) if column is None else column))


def _parse_list(sheet: Sheet) -> list[str]:
    if key(sheet.rows[0]).startswith("stableid") and key(sheet.rows[-1]).startswith("genelist"):  # cBioPortal's panel
        cells = sheet.rows[-1].partition(":")[2].split()
    elif sheet.find_header(lambda keys: find(keys, words.GENE) is not None):
        cells = sheet.column(sheet.gene_column() or 0)
    else:
        cells = sheet.cells(0) if len(sheet.rows) == 1 else _unheaded_list(sheet)
    if not (genes := [gene for gene in sheet.genes(cells) if gene and key(gene) not in words.TOTAL + words.GENE]):
        raise sheet.error("the file names no gene")
    return list(dict.fromkeys(genes))


def _unheaded_list(sheet: Sheet) -> list[str]:
    sheet.skip_titles(needed=1)
    rows = sheet.table()
    if len(rows) > 1 and all(cells[0] == str(i) for i, cells in enumerate(rows[1:], 1)) and any(rows[-1][1:]):
        return [cells[1] for cells in rows[1:] if len(cells) > 1]  # R's row numbers
    if any(map(look_like_genes, zip_longest(*(cells[1:] for cells in rows[:100]), fillvalue=""))):
        raise sheet.error("several columns hold genes; give one gene on a line, or call one column `gene`")
    cells = [cells[0] for cells in rows]
    while len(cells) > 1 and heads(cells[0], cells[2:] or cells[1:]) and key(cells[0]) not in words.NEUTRAL:
        sheet.caution(f"{cells.pop(0)!r} is taken as a heading, not a gene")
    return cells[key(cells[0]) in words.NEUTRAL and cells[0] != "X" :]


def _parse_sets(sheet: Sheet) -> dict[str, set[str]]:
    rows, suffixes = sheet.table(), [suffix.lower() for suffix in sheet.path.suffixes]
    if ".gmx" in suffixes:  # GMT, turned
        rows = pd.DataFrame(rows).fillna("").T.to_numpy().tolist()
    elif ".gmt" not in suffixes:
        headed = sheet.find_header(lambda keys: None not in (find(keys, words.SET), find(keys, words.GENE)))
        if headed or all(len(cells) > 1 and cells[1] and not any(cells[2:]) for cells in rows):
            names = sheet.column(find(sheet.keys, words.SET) or 0)
            if not headed and (look_like_genes(names) or not repeated(names)):
                raise sheet.error("it is unclear which column names the sets; add the header `set` and `gene`")
            cells = pd.Series(sheet.column(sheet.gene_column() or 0 if headed else 1)).groupby(names, sort=False)
            rows = [[name, "", *re.split(r"\s*[,;]\s*", ",".join(genes))] for name, genes in cells]
    members = {cell: re.sub(r",[\d.]+$", "", cell) for cells in rows for cell in cells[2:]}  # Enrichr adds weights
    members = dict(zip(members, sheet.genes(list(members.values())), strict=True))
    sets: dict[str, set[str]] = {}
    for name, *cells in rows:
        if (genes := {members[cell] for cell in cells[1:]} - {""}) and not name:
            raise sheet.error(f"the set of {a_few(sorted(genes))} has no name")
        if genes and sets.setdefault(name, genes) != genes:
            raise sheet.error(f"two different sets are called {name!r}; rename one")
    if not sets:
        raise sheet.error("there is no gene set; a line of GMT has a name, a description and then genes, between tabs")
    if empty := [cells[0] for cells in rows if any(cells) and cells[0] not in sets]:
        sheet.caution(f"left out {counted(len(empty), 'line')} with no gene: {a_few(map(repr, empty))}")
    return sets


def _parse_positions(sheet: Sheet) -> pd.DataFrame:
    if not sheet.find_header(lambda keys: None not in (find(keys, words.CHROMOSOME), find(keys, words.START))):
        _name_columns(sheet)
    # UCSC's `name` is the transcript.
    if (gene := sheet.gene_column((*words.SYMBOL, "name2", *words.GENE, *words.NEUTRAL, "attributes"))) is None:
        raise sheet.error("no column names the genes; call one `gene`")
    genes, starts = pd.Series(sheet.column(gene)), sheet.numbers(find(sheet.keys, words.START) or 0)
    if sheet.keys[gene] == "attributes":
        genes = genes.str.extract(r'\b(?:gene_name|gene)[ =]"?([^";]+)', expand=False).fillna("")
    if len(wrong := np.flatnonzero((starts < 0) | (starts > 1e12) | (starts > np.floor(starts)))):
        raise sheet.error(f"{starts[wrong[0]]:g} is not a position in bases", wrong[0])
    names = pd.Series(sheet.column(find(sheet.keys, words.CHROMOSOME) or 0))  # "chr17", or RefSeq's "NC_000017.11"
    names = names.str.replace(r"(?i)^chr(?!_)|\.0$|^NC_00000?(\d\d?)\.\d+$", r"\1", regex=True)
    chromosomes = names.mask(names.map(is_missing), "").replace({"x": "X", "y": "Y", "23": "X", "24": "Y", "M": "MT"})
    frame = pd.DataFrame({"gene": sheet.genes(list(genes)), "chromosome": chromosomes, "start": starts})
    if (band := find(sheet.keys, words.BAND)) is not None:
        given = pd.Series(sheet.column(band))
        frame["band"] = given.mask(given.str.match("[pq]"), frame["chromosome"] + given)  # BioMart gives only "q12"
    if not (usable := (frame["gene"] != "") & (frame["chromosome"] != "") & frame["start"].notna()).any():
        raise sheet.error("no row has a gene, a chromosome and a start")
    sheet.count(int((~usable).sum()), "Rows that lack a gene or a position, left out")
    # A gene gets its lowest start on its first chromosome: X before Y, and those before a scaffold.
    frame = frame[usable].assign(scaffold=~frame["chromosome"].str.fullmatch(_PRIMARY))
    sheet.count(int(frame["gene"].duplicated().sum()), "Further rows of the same gene, left out")
    frame = frame.sort_values(["scaffold", "chromosome", "start"]).drop_duplicates("gene").sort_index()
    return frame.drop(columns="scaffold").astype({"start": np.int64}).set_index("gene")


def _name_columns(sheet: Sheet) -> None:
    """Give a header to GTF or GFF, to BED, or to a bare table of gene, chromosome and start."""
    sheet.keep([not re.match(r"(track|browser)\s", row) or len(sheet.rows) == 1 for row in sheet.rows])
    sheet.skip_titles()
    chromosome, number, cell = rf"((?i:chr)[^\t]*|{_PRIMARY})\t", r"[\d.,]+(\t|$)", r"[^\t]*\t"
    layouts = {
        "chr source type start end score strand phase attributes": rf"({cell}){{2}}[^\t\d]+\w*\t({number}){{2}}.*\t.*",
        "chr start end gene": rf"{chromosome}({number}){{2}}.",
        "gene chr start": rf"(?!{chromosome}){cell}{chromosome}{number}",
    }
    if not (found := [names.split() for names, row in layouts.items() if sheet.rows and re.match(row, sheet.rows[0])]):
        raise sheet.error("this is not BED with names in column 4, nor a table of `gene`, `chromosome` and `start`")
    sheet.header = found[0] + ["other"] * (max(map(len, sheet.top())) - len(found[0]))
    sheet.square()


def _parse_probes(sheet: Sheet) -> pd.Series:
    named = (*words.SYMBOL, "geneassignment", "gene", "entrezgeneid")
    if not sheet.find_header(lambda keys: len(keys) > 1 and find(keys, named) is not None):
        sheet.skip_titles()
        if len(sheet.cells(0)) > 2:
            raise sheet.error(f"none of the columns ({a_few(sheet.cells(0), 6)}) is called `symbol` or `gene`", 0)
        sheet.header = ["probe", "gene"]
        sheet.square()
    column, probe = find(sheet.keys, named) or 0, find(sheet.keys, ("id", "probeid", "probesetid", "probe"))
    cells = pd.Series(sheet.column(column), sheet.column(int(column == 0) if probe is None else probe))
    # Affymetrix joins a probe's genes by ///, and describes each as "accession // symbol // name".
    parts = cells.str.split(r"///|[;,|](?!.*//)", regex=True).explode()
    genes = parts.map(lambda part: gene_name(part.split("//")[:2][-1].strip()))
    genes = genes[~genes.isin(["", "NA"])].groupby(level=0, sort=False).agg(["first", "nunique"])
    sheet.count(int((genes["nunique"] > 1).sum()), "Probes of several genes, left out")
    if not (single := genes["nunique"] == 1).any():
        raise sheet.error("no probe has a gene")
    return genes["first"][single].rename("gene")


def _parse_differential(sheet: Sheet) -> list[str] | pd.Series | pd.DataFrame:
    results = words.RAW_P + words.NOT_RAW_P  # beside a number, P is a gene
    if sheet.find_header(lambda keys: len(keys) > 1 and not keys[1][:1].isdigit() and find(keys, results) is not None):
        if (column := find(sheet.keys, words.RAW_P)) is None:
            advice = "if a column has them, call it `pvalue`, or else give the list of differential genes"
            raise sheet.error(f"there are no raw p-values among {a_few(sheet.header, 6)}; {advice}")
        return _p_values(sheet, column)
    sheet.skip_titles()
    first, *below = top = sheet.top()
    width = max(map(len, top[len(top) // 2 :]))
    one_line = not below and not any("." in cell and is_number(cell) for cell in first)
    if width == 1 or one_line or (width == 2 and [cells[0] for cells in below[:2]] == ["1", "2"] and first[-1] == "x"):
        return _parse_list(sheet)
    marked = [i for cells in below for i, cell in enumerate(cells) if key(cell) in _DIRECTIONS]
    if marked and len(below) > 1 and not set(map(key, first)) & set(words.SAMPLE):
        return _with_directions(sheet, min(marked))
    if width == 2 and any(is_number(cells[-1]) for cells in top):
        if key(first[-1]) in ("x", "v2"):  # R's name for a column that has none
            sheet.take_header()
        if sheet.header or (len(first) == 2 and (is_number(first[1]) or is_missing(first[1]))):
            sheet.square(2)
            return _p_values(sheet, 1)
    return tabulate(parse_pairs(sheet, signed=True)) if has_pairs(sheet) else _by_sample(sheet)


def _with_directions(sheet: Sheet, column: int) -> list[str]:
    """One list, from genes that are each marked as up, down or unchanged."""
    known = {*words.PRESENT, *words.ABSENT, *_DIRECTIONS, "none", "no", "na", ""}
    if key("".join(sheet.cells(0)[column : column + 1])) not in known:
        sheet.take_header()
    sheet.square(max(len(sheet.header) or 2, column + 1))
    if unknown := sorted(set(calls := list(map(key, sheet.column(column)))) - known):
        raise sheet.error(f"{a_few(unknown)} is not up, down or unchanged", calls.index(unknown[0]))
    sheet.keep([call in _DIRECTIONS for call in calls], "Unchanged genes")
    return list(filter(None, dict.fromkeys(_genes(sheet, beside=column))))


def _p_values(sheet: Sheet, column: int) -> pd.Series:
    table = pd.DataFrame({"gene": _genes(sheet, beside=column), "p": sheet.numbers(column)})
    for row in table.index[(table["p"] < 0) | (table["p"] > 1)][:1]:
        raise sheet.error(f"{table['p'][row]:g} is not a p-value: those lie between 0 and 1", row)
    if not (usable := table["p"].notna() & ~table["gene"].map(key).isin(["", *words.TOTAL])).any():
        raise sheet.error("no gene has a p-value")
    sheet.count(int((~usable).sum()), "Rows with no gene or no p-value, left out")
    if not sheet.header and table["p"][usable].isin([0, 1]).all():
        raise sheet.error("0 and 1 may be calls or p-values; give a list of genes, or head the column `pvalue`")
    return _one_row_a_gene(sheet, table[usable].drop_duplicates().set_index("gene"))["p"]


def _by_sample(sheet: Sheet) -> pd.DataFrame:
    frame, _ = read_matrix(sheet, truth=True)
    sheet.count(int(frame.isna().sum().sum()), "Missing values, taken as not differential")
    if (frame.isin([-1, 0, 1]) | frame.isna()).all(axis=None):
        return (frame.abs() == 1).groupby("gene", sort=False).any()
    for row, column in np.argwhere(((frame < 0) | (frame > 1)).to_numpy())[:1]:
        place = f"gene {frame.index[row]}, sample {frame.columns[column]}"
        raise sheet.error(f"{place}: {frame.iloc[row, column]:g} is neither a p-value nor a call of 0 or 1")
    if frame.shape[1] == 1:
        raise sheet.error(f"it is unclear whether {frame.columns[0]!r} holds p-values; if so, call it `pvalue`")
    return _one_row_a_gene(sheet, frame).fillna(1.0)


def _one_row_a_gene(sheet: Sheet, p: pd.DataFrame) -> pd.DataFrame:
    """A repeated gene's smallest p-value, corrected for its number of rows (Bonferroni), so that it is still one."""
    if twice := repeated(p.index):
        sheet.caution(f"each repeated gene has its least p-value times its rows ({len(twice):,}: {a_few(twice)})", True)
    grouped = p.groupby("gene", sort=False)
    return (grouped.min() * grouped.count()).clip(upper=1)
