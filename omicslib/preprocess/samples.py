"""One table of samples: each one's patient, type and annotations, and which of them a cohort uses."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os.path import commonprefix
from typing import Any

import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import key
from omicslib.errors import InputError, a_few, counted, nearest
from omicslib.preprocess import annotations
from omicslib.preprocess.annotations import stated, type_of
from omicslib.preprocess.changes import Change
from omicslib.settings import COLUMN_SETTINGS, advice, listed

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
_TUMOURS = ("tumour", "later tumour")
_SHORT_MARKS = {"t": "tumour", "n": "normal", "nt": "normal", "control": "normal", "ctrl": "normal"}


def choose_samples(
    names: Iterable[Any],
    tables: Sequence[pd.DataFrame] = (),
    default: str = "tumour",
    per: str = "",
    settings: Mapping[str, Any] | None = None,
) -> tuple[pd.DataFrame, list[Change]]:
    """Choose each patient's tumour and normal sample, for expression, mutations or any other kind of data.

    Samples that a table marks as excluded are left out. Of a patient's tumours, the primary one is taken before a
    recurrence or a metastasis, and then the first by name.

    Parameters
    ----------
    names, tables
        As for `annotate`.
    default
        The type of the samples, if none has one.
    per
        An annotation for each of whose levels a patient may have a tumour, such as before and after a treatment.
    settings
        Those of docs/inputs.md.

    Returns
    -------
    The table of `annotate`, with what each sample is `used_as` ("tumour", "normal" or "") and its `cohort_name`; and
    what was done, with a caution for each column that may mean more than was understood.

    Examples
    --------
    >>> choose_samples(["TARGET-20-PAXXXX-04A", "TARGET-20-PAXXXX-09A"])[0]["used_as"].tolist()
    ['', 'tumour']
    """
    settings = settings or {}
    known, read_as, changes = _joined(names, tables, settings)
    left_out = pd.Series(False, known.index)
    for name, marks in annotations.exclusions(known, settings.get("exclude_column")).items():
        read_as[name], left_out = ("exclusion", f"it marks {counted(marks.sum(), 'sample')}"), left_out | marks
        text = f"{counted(marks.sum(), 'sample')} left out, as {name} says: {a_few(marks.index[marks])}"
        changes.append(Change(f"{text} (`exclude_column` sets it)", "exclude_column" not in settings))
    if left_out.all() and len(known):
        raise InputError(f"every sample is marked as excluded; {advice(exclude_column='none')} keeps them")
    per = next((name for name in known if per and key(name) == key(per)), "")
    tumour, normal, split = split_samples(known[~left_out], default, per)
    pairs, pairing = pair_normals(known.loc[list(tumour)], known.loc[list(normal)], settings)
    read_as |= {change.guess["patient_column"]: ("patient", change.text) for change in pairing if change.guess}
    normal |= {sample: tumour[partner] for sample, partner in pairs.items()}
    used = pd.Series(dict.fromkeys(tumour, "tumour") | dict.fromkeys(normal, "normal"), known.index).fillna("")
    excluding = [name for name, (role, _) in read_as.items() if role == "exclusion"]
    changes += [Change("", guess={"exclude_column": excluding}), *split, *pairing]
    known = with_roles(known, read_as, settings)
    # Beside outcomes, a yes or no under a name in words is a treatment or a symptom.
    clinical = [table for table in tables if any(map(words.is_outcome, map(key, table.attrs.get("columns", []))))]
    history = {name for table in clinical for name in table if re.fullmatch(r"\D{6,}", str(name))}
    changes += [Change(text, True) for text in _questions(known, used, settings, history)]
    return known.assign(used_as=used, cohort_name=known.index.map(tumour | normal)), changes


def tumours(frame: pd.DataFrame) -> pd.DataFrame:
    """The tumour columns, one for each patient and named by patient. Names that are not TCGA barcodes are kept.

    This is the rule of `choose_samples`, for a table of anything x samples that has no sheet.

    >>> names = ["TCGA-AA-0001-06A", "TCGA-AA-0001-01A", "TCGA-AA-0002-11A", "mine"]
    >>> tumours(pd.DataFrame([[6, 1, 11, 0]], columns=names)).iloc[0].to_dict()
    {'TCGA-AA-0001': 1, 'mine': 0}
    """
    return _one_for_each_patient(frame, (*_TUMOURS, None))


def normals(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns whose TCGA barcode marks normal tissue, one for each patient and named by patient."""
    return _one_for_each_patient(frame, ("normal",))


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
    does to a column name, as long as that leaves one candidate. If none matches so, one name may hold the other, as
    `star/P1.bam` holds `P1`.

    >>> match_patients(["TCGA-AA-0001", "X12.b", "P9"], onto=["TCGA-AA-0001-01A", "12-B"])
    {'TCGA-AA-0001': 'TCGA-AA-0001-01A', 'X12.b': '12-B'}
    """
    given, targets = list(names), set(onto)
    if found := _same(given, targets):
        return found
    uses = Counter((found := _within(given, targets)).values())
    return {name: target for name, target in found.items() if uses[target] == 1}


def _same(given: list[Any], targets: set[Any]) -> dict[Any, Any]:
    """The counterparts that differ only in spelling. A barcode finds its own sample before another of its patient."""
    spare = sorted(targets.difference(given), key=str, reverse=True)
    loose = {_loose(target): target for target in spare} | {_parse(target): target for target in spare}
    uses = Counter(_loose(name) for name in [*spare, *given] if not _BARCODE.fullmatch(str(name)))
    found = {name: loose.get(_parse(name), loose.get(_loose(name))) for name in given if uses[_loose(name)] <= 2}
    found = {name: name if name in targets else found.get(name) for name in given}
    return {name: target for name, target in found.items() if target is not None}


def _within(given: list[Any], targets: set[Any]) -> dict[Any, Any]:
    """The counterparts whose names stand whole within the given ones, or else hold them."""

    def held(long: Iterable[Any], short: Iterable[Any]) -> dict[Any, Any]:
        # A bare number or word could be any part of a name: a lane, a date, a tissue.
        ids = {_loose(name): name for name in short if re.search(r"[A-Za-z].*\d|\d.*[A-Za-z]|\d{4}", str(name))}
        found = {}
        for name in long if ids else ():
            parts = re.findall(r"[^\W_]+", str(name))[:30]
            runs = {_loose("-".join(parts[i : i + n])) for i in range(len(parts)) for n in range(1, 7)} & ids.keys()
            if runs and all(run in max(runs, key=len) for run in runs):  # one id, and not two different ones
                found[name] = ids[max(runs, key=len)]
        return found

    # What all names begin and end with is no part of an id: a folder, the ending of a file, or a T for tumour.
    texts = list(map(str, given))
    head, tail = (commonprefix(each) for each in (texts, [text[::-1] for text in texts]))  # noqa: RUF071
    start, end = len(re.sub(r"[^\W_]+$", "", head)), len(tail.rstrip("0123456789"))
    cores = {text[start : len(text) - end]: name for text, name in zip(texts, given, strict=True)}
    if len(found := _same(list(cores), targets)) > 1:
        return {cores[core]: target for core, target in found.items()}
    return held(given, targets) or {
        name: target for target, name in held(sorted(targets, key=str)[::-1], given).items()
    }


def match_rows(known: pd.DataFrame, table: pd.DataFrame) -> dict[Any, int]:
    """The position in `table` of the row of each sample of `known`, which is as `annotate` gives it.

    A sample is looked up by its name or its `patient`, in the index or in any column of ids: whichever finds most.
    """
    return _matched(known, table)[0]


def _matched(known: pd.DataFrame, table: pd.DataFrame) -> tuple[dict[Any, int], Any]:
    """`match_rows`, and the column that matched; None for the index."""
    columns = {None: table.index} | {name: column for name, column in table.items() if _are_ids(column)}
    rows = {
        by: {str(name): i for i, name in reversed(list(enumerate(ids))) if pd.notna(name)}
        for by, ids in columns.items()
    }
    sides = [list(map(str, names)) for names in (known.index, known.get("patient", ())) if len(names)]
    best: tuple[dict[Any, int], Any] = {}, None
    for match, names, by in ((match, names, by) for match in (_same, _within) for names in sides for by in rows):
        if len(best[0]) == len(known) or (match is _within and 2 * len(best[0]) >= len(known)):
            break
        pairs = match(list(dict.fromkeys(names)), set(rows[by]))
        found = {
            sample: rows[by][pairs[name]] for sample, name in zip(known.index, names, strict=True) if name in pairs
        }
        best = (found, by) if len(found) > len(best[0]) else best
    return best


def _are_ids(column: pd.Series) -> bool:
    """Whether a column may name samples or patients: it is called so, or holds text that few rows share."""
    named = re.search(r"sample|patient|barcode|id$|accession|title|name", str(column.name), re.IGNORECASE)
    return bool(named) or (column.dtype == object and 4 * column.nunique() >= len(column))


def annotate(names: Iterable[Any], tables: Sequence[pd.DataFrame] = ()) -> pd.DataFrame:
    """What is known of each sample from tables as `io.read_samples` gives them, of which the earlier counts.

    `sample_type` is "tumour", "later tumour" (a recurrence or metastasis), "normal", "other" or missing. A barcode of
    TCGA or TARGET decides it and the `patient`; then the tables do; then names such as P1_T and P1_N. Full TCGA
    barcodes also give the `plate`, unless a table does.
    """
    return with_roles(*_joined(names, tables, {})[:2], {})


def _joined(
    names: Iterable[Any], tables: Sequence[pd.DataFrame], settings: Mapping[str, Any]
) -> tuple[pd.DataFrame, dict[Any, tuple[str, str]], list[Change]]:
    """`annotate`'s table; the role of each column that was used, with the evidence; and what was done."""
    index, read_as, changes = pd.Index(list(names)), {}, []
    known = pd.DataFrame(list(map(_barcode, index)), index, ["patient", "sample_type"], dtype=object)
    sources = {role: "the barcodes" for role in known if known[role].notna().any()}
    guess = {"patient_column": "", "sample_type_column": ""}
    for table in tables:
        found, by = _matched(known, table)
        changes += _coverage(index, found, table)
        if not found:
            continue
        rows, used = table.iloc[list(found.values())].set_axis(list(found)).reindex(index), table.attrs.get("used", {})
        shared = rows.columns.intersection(known.columns)
        for name, column in rows[shared].items():
            chosen = name in used and key(used[name]) == key(settings.get(f"{name}_column", "")) != ""
            given = known[name]
            known[name] = column.where(column.notna(), given) if chosen else given.where(given.notna(), column)
            sources = {role: source for role, source in sources.items() if not (chosen and role == name)}
        known = pd.concat([known, rows.drop(columns=shared)], axis=1)
        for name in [name for name in used if name in rows and name not in sources]:
            sources[name] = f"the column {used[name]}"
            guess |= {f"{name}_column": used[name]} if name in ("patient", "sample_type") else {}
        read_as = table.attrs.get("read_as", {}) | read_as
        if by := by or used.get("sample"):
            read_as.setdefault(by, ("sample name", f"it matches {len(found):,} of the {len(index):,} samples"))
    marked = _marked(list(map(str, index)), settings).set_axis(index)
    for role in marked:
        if key(settings.get(f"{role}_column", "")) != "none" and (known[role].isna() & marked[role].notna()).any():
            known[role] = known[role].where(known[role].notna(), marked[role])
            sources.setdefault(role, "the samples' names")
    known["patient"] = known["patient"].where(known["patient"].notna(), index)
    absent = {"patient": "nothing names the patients, so each sample is its own", "sample_type": "nothing tells"}
    for name, source in (absent | {name: f"read from {source}" for name, source in sources.items()}).items():
        read_as[name] = (name.replace("_", " "), source)
    if sources.get("sample_type") == "the samples' names" and (normal := known["sample_type"] == "normal").any():
        changes.append(Change(f"Normal tissue, by their names: {a_few(index[normal])} (`sample_type_column` sets it)"))
    return with_plates(known, plates(index)), read_as, [*changes, Change("", guess=guess)]


def require_columns(settings: Mapping[str, Any], tables: Sequence[pd.DataFrame]) -> None:
    """Refuse a setting that names a column which no table has."""
    columns = [name for table in tables for name in (*table.attrs.get("columns", []), *table.columns)]
    known = set(map(key, [*columns, "none", "plate", "depth"]))
    for setting in COLUMN_SETTINGS:
        for name in [] if key(settings.get(setting, "none")) in known else listed(settings[setting]):
            if key(name) not in known and key(name.partition("=")[0]) not in known:
                hint = nearest(name, columns) if columns else "give a table of the samples as `samples`"
                raise InputError(f"`{setting}` is {name}, which no table has; {hint}")


def _coverage(names: pd.Index, found: Mapping[Any, int], table: pd.DataFrame) -> list[Change]:
    """Count the samples that a sheet annotates. `attrs["sheet"]` has its name, and whether it must have any."""
    sheet, needed = table.attrs.get("sheet", ("", False))
    if needed and not found:
        raise InputError(f"none of its samples ({a_few(names)}) is in {sheet} ({a_few(table.index)})")
    lacking = names[~names.isin(list(found))]
    text = f"{sheet} has a row for {len(found):,} of the {len(names):,} samples"
    text += f"; nothing in it is known of {a_few(lacking)}" * bool(len(lacking))
    return [Change(text, bool(found and len(lacking)))] if sheet else []


def _marked(names: list[str], settings: Mapping[str, Any]) -> pd.DataFrame:
    """The type that names such as P1_T, N01 and Normal-3 give, and the patient where an id stands before it."""
    codes = dict.fromkeys(map(str.lower, listed(settings.get("normal_code"))), "normal")
    table = pd.DataFrame([_mark(name, codes) for name in names], names, ["patient", "sample_type", "sure"], object)
    kinds = table["sample_type"]
    # Random ids hold a T or an N now and then. These count where most names have one, or beside the same name without.
    usual = 2 * kinds.count() > len(names) and {"tumour", "normal"} <= set(kinds)
    beside = table["patient"].isin(names) & (kinds == "normal")
    # GTEx alone, or organoids alone, are a cohort like any other.
    alone = all(name.upper().startswith("GTEX") for name in names) or 2 * (kinds == "other").sum() > len(names)
    return table.where((table.pop("sure").astype(bool) | usual | beside) & (not alone), axis=0)


def _mark(name: str, codes: Mapping[str, str]) -> tuple[str | None, str | None, bool]:
    """A name's patient, if it gives one; the type that a word in it tells; and whether that is more than a letter."""
    pieces = re.finditer(r"(?i:gtex|non.?tumou?r|normal.?like|cell.?line)|[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    plain = {piece: piece[0].lower() for piece in pieces if not _BARCODE.fullmatch(name)}
    kinds = {at: codes.get(w) or (len(w) > 2 and w not in _SHORT_MARKS and type_of(w)) for at, w in plain.items()}
    sure = {piece: kind for piece, kind in kinds.items() if kind}
    found = sure or {piece: _SHORT_MARKS[word] for piece, word in plain.items() if word in _SHORT_MARKS}
    if not found or (not sure and len(found) > 1):  # T2N0 is a stage
        return None, None, False
    before, after = name[: min(piece.start() for piece in found)], name[max(piece.end() for piece in found) :]
    # Tumor_1 and Normal_1 may only be the first of their kinds, but P1_Tumor and P1_Normal are one patient's.
    patient = before.rstrip("-._ ") + after if re.search(r"\d", before) else None
    return patient, min(found.values(), key=list(words.SAMPLE_KINDS).index), bool(sure)


def split_samples(
    known: pd.DataFrame, default: str = "tumour", per: str = ""
) -> tuple[dict[Any, Any], dict[Any, Any], list[Change]]:
    """The tumours and the normals that `choose_samples` takes from `annotate`'s table, and a count of the others.

    Each maps to its name in the cohort: a barcode becomes its patient, and a normal takes the name of its tumour.
    """
    kinds = known["sample_type"].astype(object)
    # Beside samples that are marked as tumours, and others marked as normal, one with no mark could be either.
    kinds = kinds.where(kinds.notna(), "unknown" if {"normal", "tumour"} <= set(kinds) else default)
    groups = list(zip(known["patient"], known[per].astype(str) if per in known else [""] * len(known), strict=True))
    tumour, normal = (
        known["patient"].iloc[sorted(_first_of_each(known.index, groups, list(kinds), wanted).values())]
        for wanted in (_TUMOURS, ("normal",))
    )
    if tumour.empty and normal.empty:
        raise InputError(f"no sample ({a_few(known.index)}) is a tumour or normal tissue; see `sample_type_column`")
    names = {sample: _parse(sample)[0] if tumour.is_unique else sample for sample in tumour.index}
    of_patient = dict(zip(tumour, names.values(), strict=True)) if normal.is_unique else {}
    untyped = kinds.isin(["other", "unknown"]).sum()
    counts = {
        "normal samples set apart": len(normal),
        "further samples of the same patients left out": len(known) - untyped - len(tumour) - len(normal),
        "samples of another or no type left out": untyped,
    }
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    summary = f"One tumour for each of {tumour.nunique():,} patients" + f" and level of {per}" * (not tumour.is_unique)
    changes = [Change("; ".join([summary, *parts]))] if parts and names else []
    if (unknown := kinds == "unknown").any():
        changes.append(
            Change(f"left out, as nothing says whether they are tumours: {a_few(kinds.index[unknown])}", True)
        )
    own = {sample: _parse(sample)[0] if normal.is_unique else sample for sample in normal.index}
    return names, {sample: of_patient.get(patient, own[sample]) for sample, patient in normal.items()}, changes


def _first_of_each(
    names: Sequence[Any], groups: Sequence[Any], kinds: list[Any], wanted: Sequence[Any]
) -> dict[Any, int]:
    """The position of each patient's sample: a primary tumour before a later one, and then the first by name."""
    best: dict[Any, tuple[bool, str, int]] = {}
    for position, (name, group, kind) in enumerate(zip(names, groups, kinds, strict=True)):
        if kind in wanted:
            candidate = (kind == "later tumour", str(name), position)
            best[group] = min(candidate, best.get(group, candidate))
    return {group: position for group, (_, _, position) in best.items()}


def pair_normals(
    tumour: pd.DataFrame, normal: pd.DataFrame, settings: Mapping[str, Any]
) -> tuple[dict[Any, Any], list[Change]]:
    """Each normal sample's tumour: by `patient`, or else by a column whose values pair them."""

    def by(name: Any) -> dict[Any, Any]:
        ours, theirs = (table[name].dropna() for table in (normal, tumour))
        return ours.map(dict(zip(theirs, theirs.index, strict=True))).dropna().to_dict() if ours.is_unique else {}

    pairs = by("patient")
    for name in () if pairs or "patient_column" in settings else tumour.columns.intersection(normal.columns):
        column = tumour[name].dropna()
        ids = column.is_unique and annotations.kind_of(column) == "" and not annotations.are_dates(column)
        if ids and len(found := by(name)) >= max(3, min(len(tumour), len(normal)) / 2):
            text = f"{name} is taken for the patient, since it pairs {len(found):,} normal samples with a tumour each"
            return found, [Change(f"{text} (`patient_column` sets it)", True, {"patient_column": name})]
    return pairs, [Change(f"{len(pairs):,} of {len(normal):,} normal samples have a tumour")] * bool(pairs)


def _questions(known: pd.DataFrame, used: pd.Series, settings: Mapping[str, Any], history: set[Any]) -> Iterator[str]:
    """Put to the user whatever might have changed the choice of samples, had it been understood."""
    tumour, normal, read_as, flags = known[used == "tumour"], known[used == "normal"], known.attrs["read_as"], []
    untyped = known["sample_type"].isna().all() and "sample_type_column" not in settings
    unnamed = known["patient"].is_unique and "patient_column" not in settings and "barcode" not in read_as["patient"][1]
    # The samples that lost to another of the same patient and type, by nothing but their names.
    groups, excluding = (
        known[["patient", "sample_type"]].astype(str).agg(" ".join, axis=1),
        "exclude_column" in settings,
    )
    spare = known[(used == "") & groups.isin(groups[used == "tumour"])]
    yield from _second_series(list(map(str, tumour.index))) if untyped else ()
    if len({str(name).upper().startswith("GTEX") for name in normal.index}) > 1:
        yield "GTEx's donors and the patients' normal tissue are pooled as one group of normals"
    for name, column in known.drop(columns=["patient", "sample_type"]).items():
        role, kind = read_as.get(name, [""])[0], annotations.kind_of(column)
        if kind in ("batch", "depth") or role not in ("", "biological", "sample type"):
            continue
        counts, theirs, lost = (stated(table[name]).value_counts() for table in (tumour, normal, spare))
        if column.dtype == object and 1 < len(theirs) <= theirs.sum() / 2 and not theirs.index.isin(counts.index).any():
            others = advice(exclude_column=f"{name}={'|'.join(theirs.index[1:])}")
            yield f"kinds of normal tissue in {name} are pooled ({a_few(theirs.index, 6)}); {others} keeps the first"
        elif role == "sample type" or counts.empty:
            continue
        elif untyped and (called := _may_be_normal(name, counts.index)):
            chosen = advice(sample_type_column=name, normal_code=called)
            yield f"samples with {a_few(called)} in {name} count as tumours. If they are normal tissue, give {chosen}"
        elif unnamed and not kind and counts.max() > 1 and _may_be_patients(column):
            yield f"samples that share their {name} count as two patients; {advice(patient_column=name)} joins them"
        elif not excluding and 1 < len(lost.index.union(counts.index)) <= 5 and lost.sum() >= 3:
            if (
                spare[name] != groups[spare.index].map(dict(zip(groups[tumour.index], tumour[name], strict=True)))
            ).all():
                other = advice(exclude_column=f"{name}={counts.index[0]}")
                yield f"a patient's first tumour by name is used, mostly {counts.index[0]}; {other} takes another"
        elif not excluding and not kind:
            few = counts.index.isin([*annotations.TRUTH, "x"]).all() and name not in history
            few = few or re.search("(?i)comment|remark|note", str(name))
            marks = [value for value in counts.index[:10] if re.match(words.LEAVE_OUT, value)]
            marks = marks or list(counts.index[-1:] if few and counts.iloc[-1] <= 0.3 * len(tumour) else [])
            flags += [f"{name}={'|'.join(marks).removesuffix('.0')}"] * bool(marks)
    for flag in flags if len(flags) <= 5 else ():  # a table with more lists the patients' symptoms and treatments
        yield f"the samples with {flag} are analysed. If that excludes them, give {advice(exclude_column=flag)}"


def _second_series(names: list[str]) -> Iterator[str]:
    """Ask about names that come in series, if one is marked like normal tissue or repeats the numbers of the first."""
    series: dict[str, dict[str, str]] = {}
    for name, number in ((name, found[0]) for name in names if (found := re.search(r"\d+", name))):
        series.setdefault(name.replace(number, "#", 1), {})[number] = name
    for pattern, own in list(series.items())[1:] if len(series) <= 4 else ():
        first, theirs = next(iter(series.items()))
        marked = [each for each in (pattern, first) if _mark(each, {})[1] == "normal"]
        if min(len(own), len(theirs)) >= 3 and (marked or 2 * len(own.keys() & theirs) > min(len(own), len(theirs))):
            suspect, other = (first, pattern) if marked == [first] else (pattern, first)
            code = sorted({*annotations.words_of(suspect).split()} - {*annotations.words_of(other).split()})[:1]
            answer = advice(normal_code=code) if code else "a sample sheet"
            yield f"{a_few(series[suspect].values())} count as tumours. If they are normal tissue, give {answer}"


def _may_be_normal(name: Any, values: pd.Index) -> list[str]:
    """The values of a column of classes that may mean normal tissue: by their word, or as the opposite of a tumour."""
    if not 1 < len(values) <= 10 or values.str.contains(words.SUBTYPE).any():
        return []
    if values.isin(list(annotations.TRUTH)).all():  # as under `is_tumor`
        kind = re.fullmatch(r"(is)?(tumou?r|cancer|(normal))(tissue|sample)?", key(name))
        return [value for value in values if kind and annotations.TRUTH[value] == bool(kind[3])]
    called = [value for value in values if type_of(value) == "normal" and not value[0].isdigit()]
    plain = values.str.fullmatch(r"(primary.)?(tumou?r|cancer)(.tissue)?").any()
    return called or [value for value in values if plain and not type_of(value)]


def _may_be_patients(column: pd.Series) -> bool:
    """Whether a column holds numbered labels that a few samples each share, as patients' ids are."""
    text = stated(column)
    shapes = text.str.replace(r"\d+", "0", regex=True)
    if len(text) < 0.9 * len(column) or not 5 <= text.nunique() >= len(text) / 5:
        return False
    if pd.api.types.is_integer_dtype(column):  # a count has gaps, or starts at 0; these number the patients from 1
        return bool(column.min() == 1 and column.max() == column.nunique()) or column.value_counts().nunique() == 1
    return column.dtype == object and shapes.nunique() <= 3 and not annotations.are_dates(column)


def with_roles(
    known: pd.DataFrame, read_as: Mapping[Any, tuple[str, str]], settings: Mapping[str, Any]
) -> pd.DataFrame:
    """The table, with the columns' roles in its `attrs`: those for which they were used, and those of the settings."""
    kind_of = {"time": "outcome", "event": "outcome", "sex": "sex", "technical": "batch"}
    kind_of |= dict.fromkeys(("sample name", "patient", "exclusion"), "identifier")
    lists = {role: set(map(key, listed(settings.get(f"{role}_columns")))) for role in ("technical", "biological")}
    read_as, kinds = dict(read_as), {}
    for name, column in known.items():
        if given := [role for role, names in lists.items() if key(name) in names]:
            # Of two lists that name a column, the user has added it to the one that we would not have guessed.
            guessed = annotations.guessed_kind(column)[0]
            role = max(given, key=lambda role: role != annotations.ROLES.get(guessed))
            read_as.setdefault(name, (role, f"`{role}_columns` says so"))
            kinds[name] = guessed if annotations.ROLES.get(guessed) == role else kind_of.get(role, "biology")
    known.attrs = {"kinds": {name: kind_of.get(role, "biology") for name, (role, _) in read_as.items()} | kinds}
    known.attrs["read_as"] = read_as
    return known


def _barcode(name: Any) -> tuple[Any, str | None]:
    """The patient and the type that a barcode gives. TCGA and TARGET share their codes."""
    if not _BARCODE.fullmatch(str(name)):
        return None, None
    patient, code = _parse(name)
    if code is None or code in (1, 3, 9):
        return patient, "tumour" if code else None
    return patient, "later tumour" if code < 10 or code == 40 else "normal" if code < 20 else "other"


def _parse(name: Any) -> tuple[Any, int | None]:
    """The patient, and the sample type if the name gives one."""
    if match := _BARCODE.fullmatch(str(name)):
        return re.sub(r"[._]", "-", match[1]).upper(), int(match[2]) if match[2] else None
    return name, None


def _loose(name: Any) -> str:
    plain = re.sub(r"^X(?=\d)", "", re.sub(r"[\W_]", "-", str(_parse(name)[0]).strip().upper()))
    # BC-001 is BC001, but a separator between two digits stays: P1-11 is not P11-1.
    return re.sub(r"(?<=[A-Z])-(?=\d)|(?<=\d)-(?=[A-Z])", "", plain)


def _one_for_each_patient(frame: pd.DataFrame, wanted: Sequence[Any]) -> pd.DataFrame:
    names = list(frame.columns)
    kinds = [_barcode(name)[1] for name in names]
    chosen = _first_of_each(names, [_parse(name)[0] for name in names], kinds, wanted)
    return frame.iloc[:, list(chosen.values())].set_axis(pd.Index(list(chosen), name=frame.columns.name), axis=1)
