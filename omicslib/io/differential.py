"""Differential expression, as a list of genes, their p-values, or a call for each gene and sample."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import a_few
from omicslib.io import _labels, _numbers
from omicslib.io._matrix import read_matrix
from omicslib.io._sheet import Sheet, load
from omicslib.io.aberrations import has_pairs, parse_pairs, tabulate
from omicslib.io.genes import parse_gene_list

__all__ = ["read_differential"]


def read_differential(path: str | Path, **settings: Any) -> list[str] | pd.Series | pd.DataFrame:
    """Whichever the file holds.

    - A list of genes, alone or each with its direction or call: a list.
    - Genes and p-values, in two columns or as DESeq2, limma and edgeR write them: a Series of the raw p-values.
    - Genes x samples of 0 and 1 (or -1, 0 and 1), or pairs of gene and sample: a bool frame.
    - Genes x samples of p-values: a float frame, with 1 where a value is missing.
    """
    return load(path, _parse, settings)


def _parse(sheet: Sheet) -> list[str] | pd.Series | pd.DataFrame:
    if sheet.find_header(_names_results):
        if (column := find(sheet.keys, words.RAW_P)) is None:
            advice = "call their column `pvalue`, or give only the list of differential genes"
            raise sheet.error(f"there are no raw p-values among {a_few(sheet.header, 6)}; {advice}")
        sheet.square(len(sheet.header))
        genes = find(sheet.keys, (*words.GENE, *words.NEUTRAL))
        return _p_values(sheet, int(column == 0) if genes is None else genes, column)
    sheet.skip_titles()
    top = sheet.top()
    width = max(map(len, top[len(top) // 2 :]))
    listed = len(top) == 1 and not any("." in cell and _numbers.is_number(cell) for cell in top[0])
    if width == 1 or listed or (width == 2 and [cells[0] for cells in top[1:3]] == ["1", "2"] and top[0][-1] == "x"):
        return parse_gene_list(sheet)
    seconds = [cells[1] for cells in top if len(cells) > 1]
    for column in range(width) if len(top) > 2 else ():
        calls = {key(cells[column]) for cells in top[1:] if len(cells) > column}
        if calls & {"up", "down", "upregulated", "downregulated"} and not set(map(key, top[0])) & set(words.SAMPLE):
            return _with_directions(sheet, column)
    if width == 2 and any(map(_numbers.is_number, seconds)):
        if key(top[0][-1]) in ("x", "v2"):
            sheet.take_header()
        if sheet.header or (len(top[0]) == 2 and (_numbers.is_number(top[0][1]) or _numbers.is_missing(top[0][1]))):
            sheet.square(2)
            return _p_values(sheet, 0, 1)
    return tabulate(parse_pairs(sheet, signed=True)) if has_pairs(sheet) else _by_sample(sheet)


def _with_directions(sheet: Sheet, column: int) -> list[str]:
    """One list, from genes that are each marked as up, down or unchanged."""
    known = {*words.PRESENT, *words.ABSENT, "upregulated", "downregulated", "none", "no", "na", ""}
    if key([*sheet.cells(0), *[""] * column, ""][column]) not in known:
        sheet.take_header()
    sheet.square(len(sheet.header) or 2)
    calls = list(map(key, sheet.column(column)))
    if unknown := sorted(set(calls) - known):
        raise sheet.error(f"{a_few(unknown)} is not up, down or unchanged", calls.index(unknown[0]))
    sheet.keep([call.startswith(("up", "down")) for call in calls], "Unchanged genes")
    genes = find(sheet.keys, words.GENE)
    names = _labels.gene_names(sheet.column(int(column == 0) if genes is None else genes))
    return list(filter(None, dict.fromkeys(names)))


def _names_results(keys: list[str]) -> bool:
    """Whether this is the header of a table of test results, and not the row of a gene called P."""
    return len(keys) > 1 and not keys[1][:1].isdigit() and find(keys, words.RAW_P + words.NOT_RAW_P) is not None


def _p_values(sheet: Sheet, gene_column: int, column: int) -> pd.Series:
    values, genes = sheet.numbers(column), _labels.gene_names(sheet.column(gene_column))
    if len(wrong := np.flatnonzero((values < 0) | (values > 1))):
        raise sheet.error(f"{values[wrong[0]]:g} is not a p-value: those lie between 0 and 1", wrong[0])
    if any(_numbers.is_number(gene) and not gene.isdecimal() for gene in genes[:100]):
        raise sheet.error("no column names the genes; call one `gene`")
    table = pd.DataFrame({"gene": genes, "p": values})
    usable = table["p"].notna() & (table["gene"] != "")
    sheet.count(int((~usable).sum()), "Rows with no gene or no p-value, left out")
    table = table[usable].drop_duplicates()
    if table.empty:
        raise sheet.error("no gene has a p-value")
    if not sheet.header and table["p"].isin([0, 1]).all():
        raise sheet.error("0 and 1 may be calls or p-values; give a list of genes, or head the column `pvalue`")
    return _one_row_a_gene(sheet, table.set_index("gene"))["p"]


def _by_sample(sheet: Sheet) -> pd.DataFrame:
    frame, _ = read_matrix(sheet, truth=True)
    missing = int(frame.isna().sum().sum())
    sheet.count(missing, "Missing values, taken as not differential")
    if (frame.isin([-1, 0, 1]) | frame.isna()).all(axis=None):
        sheet.warn_of_dates(list(frame.index))
        return (frame.abs() == 1).groupby("gene", sort=False).any()
    if len(wrong := np.argwhere(((frame < 0) | (frame > 1)).to_numpy())):
        row, column = wrong[0]
        place = f"gene {frame.index[row]}, sample {frame.columns[column]}"
        raise sheet.error(f"{place}: {frame.iloc[row, column]:g} is neither a p-value nor a call of 0 or 1")
    if frame.shape[1] == 1:
        raise sheet.error(f"it is unclear whether {frame.columns[0]!r} holds p-values; if so, call it `pvalue`")
    return _one_row_a_gene(sheet, frame).fillna(1.0)


def _one_row_a_gene(sheet: Sheet, p: pd.DataFrame) -> pd.DataFrame:
    """A repeated gene's smallest p-value, corrected for its number of rows (Bonferroni), so that it is still one."""
    sheet.warn_of_dates(list(p.index))
    if twice := _labels.repeated(p.index):
        sheet.warn(f"each repeated gene has its smallest p-value times its rows ({len(twice):,}: {a_few(twice)})")
        grouped = p.groupby("gene", sort=False)
        return (grouped.min() * grouped.count()).clip(upper=1)
    return p
