"""Expression matrices, as tables, GDC downloads or AnnData files."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import InputError, a_few
from omicslib.io import _files, _gdc, _labels
from omicslib.io._matrix import labelled, read_matrix
from omicslib.io._sheet import Sheet, load
from omicslib.io.clinical import described_samples, sample_table

__all__ = ["read_annotated_expression", "read_expression"]

_COUNTS_ONLY = "Read the counts, without the rows of unassigned reads and the PAR_Y copies."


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
        sheet = Sheet(_files.existing(path), [], "", settings)
        return sheet.hand_over(_finished(sheet, *_read_anndata(sheet)))
    return load(path, _parse, settings)


def _parse(sheet: Sheet) -> tuple[pd.DataFrame, pd.DataFrame]:
    keys = {key(cell) for cell in sheet.cells(0)[:20]} if sheet.rows else set()
    if _gdc.is_sample_sheet(sheet):
        return _finished(sheet, _read_gdc_download(sheet), sheet.frame())
    if {"geneid", "unstranded"} <= keys or ".htseq.counts" in sheet.path.name:
        return _finished(sheet, _one_sample(sheet).to_frame(sheet.path.name.split(".")[0]), pd.DataFrame())
    if keys & {"variantclassification", "pvalue", "padj", "adjpval"}:
        raise sheet.error("this is a table of mutations or of test results, not of expression by gene and sample")
    frame, about = read_matrix(sheet)
    return _finished(sheet, frame, described_samples(sheet) if about.empty else about)


def _finished(sheet: Sheet, frame: pd.DataFrame, about: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The matrix with one row for a gene, and its samples' annotations."""
    if not any(np.isfinite(row).any() for row in frame.to_numpy()):
        raise sheet.error("every value is missing")
    genes = pd.Series(frame.index)
    if dates := sheet.warn_of_dates(list(genes)):
        copy = genes.groupby(genes).cumcount() + 1
        frame.index = pd.Index(
            genes.mask(genes.isin(dates) & (copy > 1), genes + " (" + copy.astype(str) + ")"), name="gene"
        )
    if twice := _labels.repeated(frame.index):
        sheet.warn(f"each repeated gene is the mean of its rows ({len(twice):,}: {a_few(twice)})")
        copies = frame[frame.index.isin(twice)]
        # A copy that was never measured, as a gene's second one on Y is, holds one value throughout.
        varies = copies.max(axis=1) > copies.min(axis=1)
        means = copies[(varies | ~varies.groupby("gene").transform("any")).to_numpy()].groupby("gene").mean()
        frame = frame.take(np.flatnonzero(~frame.index.duplicated()))
        frame.loc[means.index] = means
    return frame, about if about.empty else sample_table(sheet, about)


def _one_sample(sheet: Sheet) -> pd.Series:
    """The counts in one of GDC's files: STAR's unstranded ones, or HTSeq's."""
    if not sheet.find_header(lambda keys: {"geneid", "unstranded"} <= set(keys)) and len(sheet.cells(0)) != 2:
        raise sheet.error("this is not a file of counts from STAR or HTSeq")
    sheet.square(len(sheet.header) or 2, pad=False)
    sheet.keep([not row.startswith(("N_", "__", "ENSGR")) and "_PAR_Y\t" not in row for row in sheet.rows])
    sheet.note(_COUNTS_ONLY)
    genes, counts = find(sheet.keys, words.GENE) or 0, find(sheet.keys, ["unstranded"]) or 1
    if not sheet.rows:
        raise sheet.error("no row has the name of a gene")
    table = sheet.parse(usecols=[genes, counts], dtype={genes: str}, low_memory=False)
    values = table[counts].to_numpy(dtype=float) if table[counts].dtype != object else sheet.numbers(counts)
    return pd.Series(values, pd.Index(table[genes].str.strip(), name="gene", dtype=object))


def _read_gdc_download(sheet: Sheet) -> pd.DataFrame:
    files, genes = _gdc.listed_files(sheet, "star_gene_counts", "htseq.counts"), pd.Index([])
    counts: list[np.ndarray] = []
    for path in files.values():
        column = load(path, _one_sample, {})
        _files.check_limit(sheet.path, len(column) * len(files), _files.MAX_VALUES, "values")
        if counts and not column.index.equals(genes):
            raise InputError(f"{path}: its genes differ from the other files': it is truncated or of another release")
        genes = column.index
        counts.append(column.to_numpy())
    sheet.note(_COUNTS_ONLY)
    return labelled(sheet, np.column_stack(counts), list(genes), list(files))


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
    return labelled(sheet, values.T, genes, samples), about.assign(sample=samples).reset_index(drop=True)
