"""Any table with a header; and writing tables for spreadsheets, networks for Cytoscape and gene sets for GSEA."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.errors import InputError
from omicslib.io import _numbers
from omicslib.io._sheet import Sheet, load
from omicslib.network import Network

__all__ = ["read_table", "write_gene_sets", "write_network", "write_table"]

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]")
_BLANK = r"|NA|N/A|#N/A|NaN|nan|--|\[(Not \w+|Unknown|Discrepancy)\]"  # in a column of text, "none" and "-" are answers


def read_table(path: str | Path, **settings: Any) -> pd.DataFrame:
    """A table under its own column names, with the rows numbered.

    A column of numbers becomes integers or floats, one of TRUE and FALSE becomes bool, and any other stays text.

    Parameters
    ----------
    path
        The file.
    **settings
        Any of the settings in docs/inputs.md.

    Returns
    -------
    The table.
    """
    return load(path, _parse, settings)


def _parse(sheet: Sheet) -> pd.DataFrame:
    sheet.skip_titles()
    first, second = [*sheet.top()[:2], []][:2]
    if len(first) < len(second) == sheet.rows[0].count("\t") + 1 and not any(map(_numbers.is_number, second)):
        sheet.drop_top(1)  # names of groups of columns
    sheet.restore_header()
    sheet.take_header()
    sheet.square(len(sheet.header))
    return typed(sheet, sheet.frame())


def typed(sheet: Sheet, cells: pd.DataFrame, strict: bool = True) -> pd.DataFrame:
    """Columns of text under distinct names, each as the type that fits it. An empty column with no name is dropped.

    Unless `strict`, columns whose commas are ambiguous stay text, and do not stop the rest from being read.
    """
    given = [[cell for cell in column.unique() if not _numbers.is_missing(cell)] for _, column in cells.items()]
    numeric = [i for i, values in enumerate(given) if values and all(map(_is_quantity, values))]
    # The columns settle their decimal marks together, so that 0,5 in one explains 1,234 in another.
    marked, mark = [(i, value) for i in numeric for value in given[i][:2000]], "."
    try:
        if any("," in value for _, value in marked) or sheet.separator == ";" or "decimal" in sheet.settings:
            values = [value for _, value in marked]
            mark = sheet.decimal_mark(values, lambda at: f"{sheet.path}: column {cells.columns[marked[at][0]]!r}")
    except InputError as error:
        if strict:
            raise
        numeric = [i for i in numeric if not any("," in value for value in given[i])]
        sheet.warn(f"numbers with commas are kept as text: {str(error).removeprefix(f'{sheet.path}: ')}")
    columns: dict[str, Any] = {}
    for i, (name, column) in enumerate(cells.items()):
        if i in numeric:
            numbers = _numbers.to_numbers(list(column), mark, lambda _, name=name: f"{sheet.path}: column {name!r}")  # type: ignore[misc]
            whole = all(value.lstrip("+-").isdecimal() for value in given[i]) and (np.abs(numbers) < 2**53).all()
            column = pd.Series(numbers.astype(np.int64) if whole else numbers, cells.index)
        elif set(column.str.lower()) <= {"true", "false"}:
            column = column.str.lower() == "true"
        else:
            column = column.mask(column.str.fullmatch(_BLANK))
        if name or given[i]:
            columns[f"{name} (column {i + 1})" if name in columns else name or f"column {i + 1}"] = column
    return pd.DataFrame(columns, index=cells.index)


def _is_quantity(cell: str) -> bool:
    """A number, unless a leading zero shows it to be a code, such as 007."""
    return _numbers.is_number(cell) and not (len(cell) > 1 and cell[0] == "0" and cell.isdecimal())


def write_table(frame: pd.DataFrame | pd.Series, path: str | Path) -> None:
    """Write a TSV file, with floats to six significant digits and the index unless it only counts the rows.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which the readers take off again.

    Parameters
    ----------
    frame
        The table.
    path
        The file, whose folder is made if need be.
    """
    frame = pd.DataFrame(frame)
    if not (isinstance(frame.index, pd.RangeIndex) and frame.index.name is None):
        frame = frame.reset_index(allow_duplicates=True)
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else name for name in frame.columns]
    frame = frame.set_axis(range(len(names)), axis=1)
    for column, dtype in frame.dtypes.items():
        if not pd.api.types.is_numeric_dtype(dtype):
            frame[column] = frame[column].astype(object).map(_cell, na_action="ignore")
    frame.columns = pd.Index([_cell(name) for name in names])
    frame.to_csv(_prepared(path), sep="\t", index=False, float_format="%.6g", lineterminator="\n")


def write_network(network: Network, path: str | Path) -> None:
    """Write GraphML, which Cytoscape, Gephi and `read_network` open. Genes that have no edge are kept."""
    import networkx as nx

    graph = network.to_networkx()
    nx.set_node_attributes(graph, {gene: str(gene) for gene in graph}, "name")  # the label that Cytoscape shows
    nx.write_graphml(graph, _prepared(path))


def write_gene_sets(sets: Mapping[str, Iterable[str]], path: str | Path) -> None:
    """Write GMT: for each set its name, "na" for a description, and its genes, sorted unless they are a list."""
    lines = []
    for name, genes in sets.items():
        cells = [str(name), "na", *(map(str, genes) if isinstance(genes, list) else sorted(map(str, genes)))]
        if any(re.search(r"[\t\r\n]", cell) for cell in cells):
            raise InputError(f"{path}: the gene set {name!r} has a tab or line break in a name, which GMT cannot hold")
        lines.append("\t".join(map(_cell, cells)) + "\n")
    _prepared(path).write_text("".join(lines), encoding="utf-8", newline="\n")


def _cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _prepared(path: str | Path) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(path)
