"""From samples to patients: TCGA barcodes, sample sheets, and matching the names in two files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from omicslib.errors import InputError, a_few
from omicslib.preprocess.changes import Change

__all__ = [
    "annotate",
    "choose_samples",
    "match_patients",
    "match_rows",
    "normals",
    "plates",
    "split_samples",
    "tumours",
]

_BARCODE = re.compile(
    r"(TCGA[-._]\w\w[-._][A-Z0-9]{4}|TARGET[-._]\d\d[-._][A-Z0-9]{6})(?:[-._](\d\d).*)?", re.IGNORECASE
)
_ALIQUOT = r"(?i)^TCGA[-._]\w\w[-._][A-Z0-9]{4}[-._]\d\d[A-Z][-._]\d\d[A-Z][-._]([A-Z0-9]{4})[-._]\d\d"
_SUFFIX = re.compile(r"(.+?)(?:[-._ ]|(?<=\d))(T|N|NAT|tumou?r|normal)", re.IGNORECASE)
_NORMAL = re.compile(r"(?<![a-z])(normal(?![a-z]|.like)|adjacent|healthy)", re.IGNORECASE)


def tumours(frame: pd.DataFrame) -> pd.DataFrame:
    """The tumour columns, one for each patient and named by patient. Names that are not TCGA barcodes are kept.

    Of a patient's tumours, the primary one is taken before a recurrence or a metastasis, then the first by name.

    Parameters
    ----------
    frame
        Anything x samples.

    Returns
    -------
    Anything x patients.

    Examples
    --------
    >>> names = ["TCGA-AA-0001-06A", "TCGA-AA-0001-01A", "TCGA-AA-0002-11A", "mine"]
    >>> tumours(pd.DataFrame([[6, 1, 11, 0]], columns=names)).iloc[0].to_dict()
    {'TCGA-AA-0001': 1, 'mine': 0}
    """
    return _one_for_each_patient(frame, range(1, 10), untyped=True)


def normals(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns whose TCGA barcode marks normal tissue, one for each patient and named by patient."""
    return _one_for_each_patient(frame, range(10, 20), untyped=False)


def plates(names: Iterable[Any]) -> pd.Series:
    """The plate on which each sample was measured, where its name is a full TCGA barcode; else missing.

    >>> plates(["TCGA-AA-0001-01A-11R-A00Z-07", "TCGA-AA-0002-01"]).tolist()
    ['A00Z', nan]
    """
    index = pd.Index(list(names))
    return pd.Series(index.map(str), index, object, "plate").str.extract(_ALIQUOT, expand=False).str.upper()


def with_plates(known: pd.DataFrame, found: pd.Series) -> pd.DataFrame:
    """The annotations with the plates that barcodes gave, if any did, unless they have a column of plates already."""
    given = any(str(column).lower() == "plate" for column in known)
    return known if given or found.isna().all() else known.assign(plate=found)


def match_patients(names: Iterable[Any], onto: Iterable[Any]) -> dict[Any, Any]:
    """Each name's counterpart in `onto`, where it has one.

    A TCGA barcode stands for its patient. Other names may differ in letter case, in their separators and in what R
    does to a column name, as long as that leaves one candidate.

    Parameters
    ----------
    names, onto
        The sample names of two files.

    Returns
    -------
    The name in `onto` for each of `names` that has one.

    Examples
    --------
    >>> match_patients(["TCGA-AA-0001", "X12.b", "P9"], onto=["TCGA-AA-0001-01A", "12-B"])
    {'TCGA-AA-0001': 'TCGA-AA-0001-01A', 'X12.b': '12-B'}
    """
    given, targets = list(names), set(onto)
    spare = sorted(targets.difference(given), key=str, reverse=True)
    loose = {_loose(target): target for target in spare}
    uses = Counter(_loose(name) for name in [*spare, *given] if not _BARCODE.fullmatch(str(name)))
    found = {name: name if name in targets else loose.get(_loose(name)) for name in given}
    return {
        name: target
        for name, target in found.items()
        if target is not None and (target == name or uses[_loose(name)] <= 2)
    }


def match_rows(known: pd.DataFrame, table: pd.DataFrame) -> dict[Any, int]:
    """The position of each sample's row in `table`.

    A sample is looked up by its name or its `patient`, in the index or in a column of ids: whichever finds most.

    Parameters
    ----------
    known
        The samples, as `annotate` gives them.
    table
        A table by sample or by patient.

    Returns
    -------
    A position for each sample that was found.
    """
    keys = [
        table.index,
        *(
            table[name]
            for name in table
            if re.search(r"sample|patient|barcode|id$|accession|title|name", str(name), re.I)
        ),
    ]
    best: dict[Any, int] = {}
    for names in (known.index, known.get("patient", ())):
        for key in keys if len(names) else ():
            rows = {str(name): row for row, name in reversed(list(enumerate(key))) if pd.notna(name)}
            pairs = match_patients(dict.fromkeys(map(str, names)), rows)
            found = {
                sample: rows[pairs[str(name)]]
                for sample, name in zip(known.index, names, strict=True)
                if str(name) in pairs
            }
            best = found if len(found) > len(best) else best
    return best


def annotate(names: Iterable[Any], tables: Sequence[pd.DataFrame] = ()) -> pd.DataFrame:
    """What is known of each sample, with its `patient` and its `sample_type`.

    Parameters
    ----------
    names
        The samples.
    tables
        Annotations as `io.read_samples` gives them, by sample or by patient. Where two disagree, the earlier counts.

    Returns
    -------
    A row for each sample. `sample_type` is "tumour", "later tumour" (a recurrence or metastasis), "normal", "other" or
    missing. A barcode of TCGA or TARGET decides both columns; then the tables do; then names such as P1_T and P1_N.
    Full TCGA barcodes also give the `plate`, unless a table does.
    """
    index = pd.Index(list(names))
    coded = [_parse(name) if _BARCODE.fullmatch(str(name)) else (None, None) for name in index]
    types = [None if code is None else _type_of(code) for _, code in coded]
    known = pd.DataFrame({"patient": [patient for patient, _ in coded], "sample_type": types}, index, dtype=object)
    for table in tables:
        found = match_rows(known, table)
        rows = table.iloc[list(found.values())].set_axis(list(found)).reindex(index)
        for column in rows if found else ():
            given = known.get(column)
            known[column] = rows[column] if given is None else given.where(given.notna(), rows[column])
    suffixed = [None if _BARCODE.fullmatch(str(name)) else _SUFFIX.fullmatch(str(name)) for name in index]
    # Random ids end in T or N now and then, so these count only where most names have one.
    letters = {match[2][0].upper() for match in suffixed if match and 2 * sum(map(bool, suffixed)) > len(index)}
    for row, (name, match) in enumerate(zip(index, suffixed, strict=True)):
        patient, kind = known.iloc[row, :2]
        if pd.isna(kind) and match and (letters == {"T", "N"} or index.isin([match[1]]).any()):
            kind, patient = "normal" if match[2][0] in "Nn" else "tumour", match[1] if pd.isna(patient) else patient
        elif pd.isna(kind) and _NORMAL.search(str(name)):
            kind = "normal"
        known.iloc[row, :2] = [name if pd.isna(patient) else patient, kind]
    return with_plates(known, plates(index))


def split_samples(
    known: pd.DataFrame, default: str = "tumour", per: str = ""
) -> tuple[dict[Any, Any], dict[Any, Any], list[Change]]:
    """One tumour and one normal sample for each patient.

    Parameters
    ----------
    known
        The samples, as `annotate` gives them.
    default
        The type of the samples, if none has one.
    per
        An annotation for each of whose levels a patient may have a tumour, such as before and after a treatment.

    Returns
    -------
    The chosen tumours, the chosen normals, and the count of what was left out. Each sample maps to its name in the
    cohort: a barcode becomes its patient, and a normal sample takes the name of its patient's tumour.
    """
    kinds = known["sample_type"].astype(object)
    stated = set(kinds.dropna()) - {"other"}
    # Beside samples that are marked as tumours, and others marked as normal, one with no mark could be either.
    kinds = kinds.where(kinds.notna(), "unknown" if "normal" in stated and len(stated) > 1 else default)
    ranked = known.assign(kind=kinds, later=kinds == "later tumour", name=known.index.map(str))
    ranked = ranked.sort_values(["later", "name"], kind="stable")

    def one_each(*wanted: str) -> pd.Series:
        chosen = ranked.loc[ranked["kind"].isin(wanted), ["patient", *ranked.columns.intersection([per])]]
        chosen = chosen.drop_duplicates().iloc[:, 0]
        return chosen.reindex(known.index[known.index.isin(chosen.index)])

    tumour, normal = one_each("tumour", "later tumour"), one_each("normal")
    if tumour.empty and normal.empty:
        raise InputError(f"no sample ({a_few(known.index)}) is a tumour or normal tissue; see `sample_type_column`")
    names = {sample: _parse(sample)[0] if tumour.is_unique else sample for sample in tumour.index}
    of_patient = dict(zip(tumour, names.values(), strict=True))
    counts = {
        "normal samples set apart": len(normal),
        "further samples of the same patients left out": (~kinds.isin(["other", "unknown"])).sum()
        - len(tumour)
        - len(normal),
        "samples of another or no type left out": kinds.isin(["other", "unknown"]).sum(),
    }
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    changes = (
        [
            Change(
                "; ".join(
                    [
                        f"One tumour for each of {tumour.nunique():,} patients"
                        + f" and level of {per}" * (not tumour.is_unique),
                        *parts,
                    ]
                )
            )
        ]
        if parts and names
        else []
    )
    return names, {sample: of_patient.get(patient, _parse(sample)[0]) for sample, patient in normal.items()}, changes


def choose_samples(
    names: Iterable[Any], tables: Sequence[pd.DataFrame] = (), default: str = "tumour", per: str = ""
) -> tuple[pd.DataFrame, list[Change]]:
    """`annotate`'s table, with each sample's `used_as` ("tumour", "normal" or "") and its `cohort_name`."""
    known = annotate(names, tables)
    tumour, normal, changes = split_samples(known, default, per)
    used = dict.fromkeys(tumour, "tumour") | dict.fromkeys(normal, "normal")
    return known.assign(
        used_as=[used.get(name, "") for name in known.index], cohort_name=known.index.map(tumour | normal)
    ), changes


def _type_of(code: int) -> str:
    """The kind of a sample type code, which TCGA and TARGET share."""
    return (
        "tumour"
        if code in (1, 3, 9)
        else "later tumour"
        if code < 10 or code == 40
        else "normal"
        if code < 20
        else "other"
    )


def _parse(name: Any) -> tuple[Any, int | None]:
    """The patient, and the sample type if the name gives one."""
    if match := _BARCODE.fullmatch(str(name)):
        return re.sub(r"[._]", "-", match[1]).upper(), int(match[2]) if match[2] else None
    return name, None


def _loose(name: Any) -> str:
    plain = re.sub(r"^X(?=\d)", "", re.sub(r"[\W_]", "-", str(_parse(name)[0]).strip().upper()))
    # BC-001 is BC001, but a separator between two digits stays: P1-11 is not P11-1.
    return re.sub(r"(?<=[A-Z])-(?=\d)|(?<=\d)-(?=[A-Z])", "", plain)


def _one_for_each_patient(frame: pd.DataFrame, kinds: range, untyped: bool) -> pd.DataFrame:
    chosen: dict[Any, tuple[int, str, int]] = {}
    for position, name in enumerate(frame.columns):
        patient, kind = _parse(name)
        if untyped if kind is None else kind in kinds:
            candidate = (kind or 0, str(name), position)
            chosen[patient] = min(candidate, chosen.get(patient, candidate))
    kept = frame.iloc[:, [position for _, _, position in chosen.values()]]
    return kept.set_axis(pd.Index(list(chosen), name=frame.columns.name), axis=1)
