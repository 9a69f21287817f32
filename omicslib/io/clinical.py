"""Tables of patients and of samples. `preprocess` knows what their columns mean."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import InputError, a_few, nearest
from omicslib.genome import are_row_numbers
from omicslib.io import _labels, _numbers
from omicslib.io._sheet import Sheet, load, split
from omicslib.io.tables import typed
from omicslib.preprocess import annotations, outcomes
from omicslib.settings import SETTINGS, listed

__all__ = ["read_clinical", "read_samples"]


def read_clinical(path: str | Path, **settings: Any) -> pd.DataFrame:
    """Outcomes, from plain tables and the exports of cBioPortal, GDC, Firehose, Xena, LinkedOmics and GEO.

    Patients with no usable time or status are left out, with an `InputWarning`.

    Returns
    -------
    A row for each patient: `time` in days, `event` (True for a death), and the file's other columns. Where the file has
    them under a known name, also `age` (years), `sex`, `stage` and `grade` (1 to 4), `er` (nullable bool) and `nodes`.
    `attrs["endpoint"]` says what the event is.
    """
    return load(path, lambda sheet: _outcome_table(sheet, _cells(sheet)), settings)


def read_annotated_clinical(path: str | Path, **settings: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`read_clinical` and `read_samples` of one file, which is parsed once."""

    def parse(sheet: Sheet) -> tuple[pd.DataFrame, pd.DataFrame]:
        cells = _cells(sheet)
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
    return load(path, lambda sheet: sample_table(sheet, _cells(sheet)), settings)


def as_samples(about: pd.DataFrame, path: Path, settings: Mapping[str, Any]) -> pd.DataFrame:
    """`read_samples` of the columns of text, by sample, that another kind of file has."""
    cells = about.fillna("").astype(str).rename_axis("sample_id").reset_index(allow_duplicates=True)
    return sample_table(Sheet(path, [], "", {name: settings[name] for name in settings.keys() & SETTINGS}), cells)


def sample_table(sheet: Sheet, cells: pd.DataFrame) -> pd.DataFrame:
    """`read_samples` of a table of text. `attrs["used"]` names the column that each derived one was read from."""
    unwanted = set(map(key, listed(sheet.settings.get("ignore_columns"))))
    cells = cells.loc[:, [key(name) not in unwanted for name in cells]]
    wanted = key(sheet.settings.get("patient_column", ""))
    patient = find(list(map(key, cells.columns)), [wanted or "none"])
    if patient is None and wanted != "none":
        patient = _patient_column(cells)
    label = next((i for i in (_id_column(cells, words.SAMPLE), _first_unique(cells), patient) if i is not None), 0)
    cells = cells[[key(name) not in ("", *words.TOTAL) for name in cells.iloc[:, label]]]  # rows of units or totals
    table = typed(sheet, cells.set_axis(_ids(cells, label).rename("sample")), strict=False)
    table = table.rename(columns={"sample_type": "sample_type_as_given"}).drop(columns="patient", errors="ignore")
    try:
        types, by_type, changes = annotations.sample_types(cells, sheet.settings)
    except InputError as error:
        raise sheet.error(str(error)) from None
    sheet.changes += changes
    table, used, _ = annotations.with_covariates(_one_spelling(sheet, table))
    read_as = {name: (role, f"its values are those of `{role}`") for role, name in used.items()}
    if patient is not None:
        table["patient"] = _ids(cells, patient).map(lambda name: None if _numbers.is_missing(name) else name)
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
    lines = [
        (cells[0].lower().removeprefix("!sample_"), cells[1:])
        for cells in map(split, sheet.comments)
        if cells[0][:1] == "!"
    ]
    samples = dict(lines).get("geo_accession", [])
    fields: dict[str, dict[int, str]] = {"sample": dict(enumerate(samples))}
    for line, cells in lines:
        for i, cell in enumerate(cells[: len(samples)]):
            name, colon, value = cell.partition(":")
            if line.startswith("characteristics") and colon:
                fields.setdefault(name.strip(), {})[i] = value.strip()
            elif line in ("title", "source_name_ch1"):
                fields.setdefault(line, {})[i] = cell
    return pd.DataFrame(fields, dtype=object).fillna("")


def _outcome_table(sheet: Sheet, cells: pd.DataFrame) -> pd.DataFrame:
    if (wanted := sheet.settings.get("patient_column", "none")) not in ("", "none"):
        if (label := find(sheet.keys, [key(wanted)])) is None:
            raise sheet.error(f"`patient_column` is {wanted}, which is not here; {nearest(wanted, sheet.header)}")
    elif (label := _label_column(cells)) is None:
        raise sheet.error(f"none of the columns ({a_few(sheet.header, 5)}) names the patients; set `patient_column`")
    units = list(cells.iloc[0]) if not cells.iloc[0, label] else []  # a row below the header
    headings = (words.LABELS | set(words.TOTAL)) - {"", "x", "v1"}
    named = [
        not (_numbers.is_missing(i) or key(i) in headings or i.startswith("CDE_ID:")) for i in cells.iloc[:, label]
    ]
    sheet.keep(named, "Rows that name no patient")
    if not sheet.rows:
        raise sheet.error("no row names a patient")
    cells = cells[named].set_axis(_ids(cells[named], label).rename("patient"))
    outcome, used, changes = outcomes.outcomes(cells, sheet.settings, units, sheet.numbers, sheet.error)
    others = [i for i, name in enumerate(sheet.header) if i not in {label, *used, *sheet.ignored()} and (i or name)]
    table = _one_spelling(sheet, typed(sheet, cells.iloc[:, others], strict=False))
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


def _cells(sheet: Sheet) -> pd.DataFrame:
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
        sheet.square(len(sheet.header))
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
    return pd.Index(list(map(_labels.sample_name, names)), dtype=object)


def _label_column(cells: pd.DataFrame) -> int | None:
    """The column that names the rows of a clinical table."""
    named = _id_column(cells, words.PATIENT + words.SAMPLE + words.NEUTRAL)
    return _first_unique(cells) if named is None else named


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
        classes = all(value in ("case", *annotations.TRUTH) or _is_type(value) for value in set(values))
        if values and not counter and not (classes and (keys[i] == "case" or len(set(values)) < len(values) / 2)):
            return i
    return None


def _is_type(value: str) -> bool:
    return value.replace(" ", "").isalpha() and bool(annotations.type_of(value))


def _first_unique(cells: pd.DataFrame) -> int | None:
    """Under any other name, the ids are the first column that tells the rows apart."""
    for i, (name, column) in enumerate(cells.items()):
        named = key(name).endswith("id") or not any(map(_numbers.is_number, column))
        unique = column.is_unique or _labels.look_like_samples(list(column))
        if named and unique and not words.is_outcome(key(name)) and not annotations.are_dates(column):
            return i
    return None
