"""Tables with a header, such as those of patients and of samples. `preprocess` knows what their columns mean."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import InputError, a_few, nearest
from omicslib.genome import are_row_numbers, are_samples
from omicslib.io._cells import is_missing, is_number, sample_name, split, to_numbers
from omicslib.io._sheet import Sheet, load
from omicslib.preprocess import annotations, outcomes
from omicslib.settings import SETTINGS, listed

__all__ = ["read_clinical", "read_samples", "read_table", "write_table"]

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]")
_CODE = re.compile(r"0\d+")
_BLANK = r"|NA|N/A|#N/A|NaN|nan|--|\[(Not \w+|Unknown|Discrepancy)\]"  # in a column of text, "none" and "-" are answers


def read_clinical(path: str | Path, **settings: Any) -> pd.DataFrame:
    """Outcomes, from plain tables and the exports of cBioPortal, GDC, Firehose, Xena, LinkedOmics and GEO.

    Patients with no usable time or status are left out, with an `InputWarning`.

    Returns
    -------
    A row for each patient: `time` in days, `event` (True for a death), and the file's other columns. Where the file has
    them under a known name, also `age` (years), `sex`, `stage` and `grade` (1 to 4), `er` (nullable bool) and `nodes`.
    `attrs["endpoint"]` says what the event is.
    """
    return load(path, lambda sheet: _outcome_table(sheet, _as_text(sheet)), settings)


def read_annotated_clinical(path: str | Path, **settings: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`read_clinical` and `read_samples` of one file, which is parsed once."""

    def parse(sheet: Sheet) -> tuple[pd.DataFrame, pd.DataFrame]:
        cells = _as_text(sheet)
        if key(sheet.settings.get("patient_column", "")) not in sheet.keys:  # it is meant for the sample sheet
            sheet.settings = {name: value for name, value in sheet.settings.items() if name != "patient_column"}
        samples, outcome = sample_table(sheet, cells), _outcome_table(sheet, cells)
        samples.attrs["read_as"] |= outcome.attrs["read_as"]
        return outcome, samples

    return load(path, parse, settings)


def read_samples(path: str | Path, **settings: Any) -> pd.DataFrame:
    """Annotations, from a sample sheet, a GEO series matrix or any table with a row for each sample or patient.

    Returns
    -------
    By sample, or else by patient: the file's columns and the covariates of `read_clinical`; `patient` if it names
    them; and `sample_type` ("tumour", "later tumour", "normal" or "other") if it tells them apart.
    """
    return load(path, lambda sheet: sample_table(sheet, _as_text(sheet)), settings)


def as_samples(about: pd.DataFrame, path: Path, settings: Mapping[str, Any]) -> pd.DataFrame:
    """`read_samples` of the columns of text, by sample, that another kind of file has."""
    cells = about.fillna("").astype(str).rename_axis("sample_id").reset_index(allow_duplicates=True)
    return sample_table(Sheet(path, {name: settings[name] for name in settings.keys() & SETTINGS}), cells)


def sample_table(sheet: Sheet, cells: pd.DataFrame) -> pd.DataFrame:
    """`read_samples` of a table of text. `attrs["used"]` names the column that each derived one was read from."""
    unwanted = set(map(key, listed(sheet.settings.get("ignore_columns"))))
    cells = cells.loc[:, [key(name) not in unwanted for name in cells]]
    wanted = key(sheet.settings.get("patient_column", ""))
    patient = find(list(map(key, cells.columns)), [wanted or "none"])
    if patient is None and wanted != "none":
        patient = _patient_column(cells)
    label = next((i for i in (_label_column(cells, words.SAMPLE), patient) if i is not None), 0)
    cells = cells[[key(name) not in ("", *words.TOTAL) for name in cells.iloc[:, label]]]  # rows of units or totals
    table = _typed(sheet, cells.set_axis(_ids(cells, label).rename("sample")), strict=False)
    table = table.rename(columns={"sample_type": "sample_type_as_given"}).drop(columns="patient", errors="ignore")
    try:
        types, by_type, changes = annotations.sample_types(cells, sheet.settings)
    except InputError as error:
        raise sheet.error(str(error)) from None
    sheet.changes += changes
    table, used, _ = annotations.with_covariates(_one_spelling(sheet, table))
    read_as = {name: (role, f"its values are those of `{role}`") for role, name in used.items()}
    if patient is not None:
        table["patient"] = _ids(cells, patient).map(lambda name: None if is_missing(name) else name)
        used["patient"], count = cells.columns[patient], table["patient"].nunique()
        read_as[used["patient"]] = ("patient", f"it names {count:,} patients in {len(table):,} rows")
    if types is not None:
        table["sample_type"], used["sample_type"] = types.to_numpy(), by_type
        meanings = types.groupby(cells.loc[:, [by_type]].iloc[:, 0]).first().dropna()
        evidence = a_few((f"{value} is {kind}" for value, kind in meanings.items()), 6)
        read_as["sample_type_as_given" if by_type == "sample_type" else by_type] = ("sample type", evidence)
    table = table.drop(columns=["time", "event"], errors="ignore")
    table.attrs = {"columns": list(cells.columns), "used": used | {"sample": cells.columns[label]}, "read_as": read_as}
    return table


def described_samples(sheet: Sheet) -> pd.DataFrame:
    """A column for each `name: value` that a series matrix gives, wherever among its lines a sample has it."""
    lines = [split(row) for row in sheet.comments if row[0] == "!"]
    samples = next((cells[1:] for cells in lines if key(cells[0]) == "samplegeoaccession"), [])
    fields: dict[str, dict[int, str]] = {"sample": dict(enumerate(samples))}
    for label, *cells in lines:
        line = label.lower().removeprefix("!sample_")
        for i, cell in enumerate(cells[: len(samples)]):
            name, colon, value = (line, ":", cell) if line in ("title", "source_name_ch1") else cell.partition(":")
            if colon and (name == line or line.startswith("characteristics")):
                fields.setdefault(name.strip(), {})[i] = value.strip()
    return pd.DataFrame(fields, dtype=object).fillna("")


def _outcome_table(sheet: Sheet, cells: pd.DataFrame) -> pd.DataFrame:
    if (wanted := sheet.settings.get("patient_column", "none")) not in ("", "none"):
        if (label := find(sheet.keys, [key(wanted)])) is None:
            raise sheet.error(f"`patient_column` is {wanted}, which is not here; {nearest(wanted, sheet.header)}")
    elif (label := _label_column(cells, words.PATIENT + words.SAMPLE + words.NEUTRAL)) is None:
        raise sheet.error(f"none of the columns ({a_few(sheet.header, 5)}) names the patients; set `patient_column`")
    units = list(cells.iloc[0]) if not cells.iloc[0, label] else []  # a row below the header
    headings = (words.LABELS | set(words.TOTAL)) - {"", "x", "v1"}
    named = [not (is_missing(i) or key(i) in headings or i.startswith("CDE_ID:")) for i in cells.iloc[:, label]]
    sheet.keep(named, "Rows that name no patient")
    cells = cells[named].set_axis(_ids(cells[named], label).rename("patient"))
    outcome, used, changes = outcomes.Outcomes(cells, sheet.settings, sheet.numbers, sheet.error).read(units)
    others = [i for i, name in enumerate(sheet.header) if i not in {label, *used, *sheet.ignored()} and (i or name)]
    table = _one_spelling(sheet, _typed(sheet, cells.iloc[:, others], strict=False))
    table = annotations.by_patient(table.rename(columns={"time": "time_as_given", "event": "event_as_given"}))
    table, _, more = annotations.with_covariates(pd.concat([outcome, table.loc[outcome.index]], axis=1))
    sheet.changes += changes + more
    sheet.second_best = outcome.attrs["endpoint"] not in ("survival", "overall survival")
    table.attrs = outcome.attrs | {"read_as": {cells.columns[i]: role for i, role in used.items()}}
    return table


def _one_spelling(sheet: Sheet, table: pd.DataFrame) -> pd.DataFrame:
    """Classes that differ only in letter case or spacing, such as "Run A" and "run a", under their first spelling."""
    for name, column in list(table.items()):
        if pd.api.types.infer_dtype(column) == "string":
            plain = column.str.casefold().str.replace(r"\s+", " ", regex=True)
            if plain.nunique() < column.nunique() and 2 * plain.nunique() <= column.count() + 1:  # classes, not ids
                table[name] = column.groupby(plain).transform("first")
                others = column[column.notna() & (column != table[name])].unique()
                sheet.note(f"In {name}, letter case and spacing do not make a new class ({a_few(others)})")
    return table


def _as_text(sheet: Sheet) -> pd.DataFrame:
    """The table as text, with a row for each patient or sample. Firehose and GEO have a column for each."""

    def has_outcomes(names: Iterable[str]) -> bool:  # two names of such columns, and not just values that they hold
        chosen = {key(sheet.settings.get(name) or "none") for name in ("time_column", "event_column")} - {"none"}
        keys = set(map(key, names)) - {"dead", "deceased", "diseasefree"}
        return sum(name in chosen or words.is_outcome(name) for name in keys) >= 2

    if (cells := described_samples(sheet)).empty:
        if not sheet.rows:
            raise sheet.error("this series matrix has no line !Sample_geo_accession")
        sheet.skip_titles()
        turned = not has_outcomes(sheet.cells(0)) and has_outcomes(row.split("\t", 1)[0] for row in sheet.rows[:5000])
        row = 0 if turned else next((row for row, top in enumerate(sheet.top()) if has_outcomes(top)), None)
        if row is not None or not sheet.find_header(has_outcomes):
            sheet.take_header(row or 0)
        if not turned:
            return sheet.frame()
        cells = sheet.frame().set_axis(range(len(sheet.header)), axis=1).set_index(0).T.set_axis(sheet.header[1:])
        cells = cells.rename_axis(index=sheet.header[0], columns=None).reset_index(allow_duplicates=True)
    sheet.header, sheet.rows = list(cells.columns), list(map("\t".join, cells.to_numpy()))
    sheet.lines, sheet.unit = list(range(2, len(cells) + 2)), "column"
    return cells


def _ids(cells: pd.DataFrame, column: int) -> pd.Index:
    """A column of ids. A spreadsheet may have added `.0`, and GDC repeats a case for each sample that was pooled."""
    names = cells.iloc[:, column].str.replace(r"^(\d+)\.0$|^(.+?)(?:, \2)+$", r"\1\2", regex=True)
    return pd.Index(list(map(sample_name, names)), dtype=object)


def _label_column(cells: pd.DataFrame, names: Iterable[str]) -> int | None:
    """The ids: under one of the `names`, or else the first column that tells the rows apart."""
    if (known := _id_column(cells, names)) is not None:
        return known
    for i, (name, column) in enumerate(cells.items()):
        proposed = (key(name).endswith("id") or not any(map(is_number, column))) and not words.is_outcome(key(name))
        if proposed and (column.is_unique or are_samples(column)) and not annotations.are_dates(column):
            return i
    return None


def _patient_column(cells: pd.DataFrame) -> int | None:
    """The column with a portal's name for the patient, or else with such a word in its name and ids for values."""
    if (known := _id_column(cells, words.PATIENT)) is not None:
        return known
    for i, (name, column) in enumerate(cells.items()):
        plain, text = annotations.words_of(name), annotations.stated(column)
        proposed = re.search(r"\b(patient|participant|subject|donor|case|individual)\b", plain)
        ids = re.search(r"\b(id|no|number|code)$", plain) or text.str.contains(r"[a-z].*\d").all()
        if proposed and ids and 4 * text.nunique() > len(column) and not annotations.are_dates(column):
            return i
    return None


def _id_column(cells: pd.DataFrame, names: Iterable[str]) -> int | None:
    """The first column of these names that holds ids. TCGA's `patient_id` is only the barcode's last part."""
    keys = list(map(key, cells.columns))
    known = [keys.index(name) for name in names if name in keys]
    known.sort(key=lambda i: keys[i] not in words.PATIENT or not cells.iloc[-1, i].upper().startswith("TCGA"))
    row_names = not keys[0] and cells.iloc[:, 0].is_unique and not cells.iloc[:, 0].str.isdecimal().all()  # R's
    for i in known:
        values = list(annotations.stated(cells.iloc[:, i]))
        counter = are_row_numbers(values) and len(set(values)) == len(values) and (row_names or not keys[i])
        # A column `case` may say who is one, and a column `sample` whether it is a tumour.
        others = set(values) - {"case", *annotations.TRUTH}
        classes = all(value.replace(" ", "").isalpha() and annotations.type_of(value) for value in others)
        if values and not counter and not (classes and (keys[i] == "case" or len(set(values)) < len(values) / 2)):
            return i
    return None


def read_table(path: str | Path, **settings: Any) -> pd.DataFrame:
    """A table under its own column names. Columns of numbers, and of TRUE and FALSE, get their types."""
    return load(path, _parse, settings)


def _parse(sheet: Sheet) -> pd.DataFrame:
    sheet.skip_titles()
    first, second = [*sheet.top()[:2], []][:2]
    if len(first) < len(second) == sheet.rows[0].count("\t") + 1 and not any(map(is_number, second)):
        sheet.drop_top(1)  # names of groups of columns
    sheet.restore_header()
    sheet.take_header()
    return _typed(sheet, sheet.frame())


def _typed(sheet: Sheet, cells: pd.DataFrame, strict: bool = True) -> pd.DataFrame:
    """Columns of text under distinct names, each as its type. Unless `strict`, ambiguous commas leave one as text."""
    given = [[cell for cell in column.unique() if not is_missing(cell)] for _, column in cells.items()]
    # A leading zero shows a number to be a code, such as 007.
    numeric = [i for i, some in enumerate(given) if some and all(is_number(x) and not _CODE.fullmatch(x) for x in some)]
    # The columns settle their decimal marks together, so that 0,5 in one explains 1,234 in another.
    places, values = [i for i in numeric for _ in given[i][:2000]], [x for i in numeric for x in given[i][:2000]]
    mark, place = ".", [f"{sheet.path}: column {name!r}" for name in cells]
    try:
        if "," in "".join(values) or sheet.separator == ";" or "decimal" in sheet.settings:
            mark = sheet.decimal_mark(values, lambda at: place[places[at]])
    except InputError as error:
        if strict:
            raise
        numeric = [i for i in numeric if "," not in "".join(given[i])]
        sheet.caution(f"numbers with commas are kept as text: {str(error).split(': ', 1)[1]}", routine=True)
    columns: dict[str, Any] = {}
    for i, (name, column) in enumerate(cells.items()):
        if i in numeric:
            numbers = to_numbers(list(column), lambda _: str(sheet.path), mark)
            whole = all(value.lstrip("+-").isdecimal() for value in given[i]) and (np.abs(numbers) < 2**53).all()
            column = pd.Series(numbers.astype(np.int64) if whole else numbers, cells.index)
        elif set(column.str.lower()) <= {"true", "false"}:
            column = column.str.lower() == "true"
        else:
            column = column.mask(column.str.fullmatch(_BLANK))
        if name or given[i]:  # an empty column with no name is dropped
            columns[f"{name} (column {i + 1})" if name in columns else name or f"column {i + 1}"] = column
    return pd.DataFrame(columns, index=cells.index)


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
            frame[column] = frame[column].astype(object).map(as_cell, na_action="ignore")
    frame.columns = pd.Index([as_cell(name) for name in names])
    frame.to_csv(prepared(path), sep="\t", index=False, float_format="%.6g", lineterminator="\n")


def as_cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def prepared(path: str | Path) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(path)
