"""One table of samples: each one's patient, type and annotations, and which of them a cohort uses."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os.path import commonprefix
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import key
from omicslib.errors import InputError, a_few, counted
from omicslib.preprocess import annotations
from omicslib.preprocess.annotations import TRUTH, stated, type_of, words_of
from omicslib.settings import Change, Settings, advice, listed, tally

__all__ = ["annotate", "choose_samples", "match_patients", "match_rows", "normals", "split_samples", "tumours"]

Pairs: TypeAlias = dict[Any, Any]  # each name's counterpart
Tables: TypeAlias = Sequence[pd.DataFrame]  # as `io.read_samples` gives them; the earlier counts

_BARCODE = re.compile(r"(?i)(TCGA[-._]\w\w[-._][A-Z0-9]{4}|TARGET[-._]\d\d[-._][A-Z0-9]{6})(?:[-._](\d\d).*)?")
_TUMOURS = ("tumour", "later tumour")
# The codes for a sample's type, which TCGA and TARGET share. Any other is a cell line, a control or the like.
_CODES = {code: "tumour" if code in (1, 3, 9) else "later tumour" for code in (*range(1, 10), 40)}
_CODES |= dict.fromkeys(range(10, 20), "normal")
_SHORT_MARKS = {"t": "tumour", "n": "normal", "nt": "normal", "control": "normal", "ctrl": "normal"}


def choose_samples(
    names: Iterable[Any], tables: Tables = (), default: str = "tumour", per: str = "", settings: Settings | None = None
) -> tuple[pd.DataFrame, list[Change]]:
    """`annotate`'s table, with what each sample is `used_as` and its `cohort_name`; and the questions for the user."""
    known, changes = _joined(names, tables, settings := settings or {})
    read_as, excluded = known.attrs["read_as"], annotations.exclusions(known, settings.get("exclude_column"))
    for name, marked in excluded.items():
        read_as[name] = "exclusion", f"it marks {counted(len(marked), 'sample')}"
        text = f"{counted(len(marked), 'sample')} left out, as {name} says: {a_few(marked)} (`exclude_column` sets it)"
        changes.append(Change(text, "exclude_column" not in settings))
    if (kept := known.drop(index=[*itertools.chain(*excluded.values())])).empty and excluded:
        raise InputError(f"every sample is marked as excluded; {advice(exclude_column='none')} keeps them")
    tumour, normal, split = split_samples(kept, default, annotations.column_called(known, per))
    pairs, pairing = pair_normals(known.loc[list(tumour)], known.loc[list(normal)], settings)
    read_as |= {change.guess["patient_column"]: ("patient", change.text) for change in pairing if change.guess}
    normal |= {sample: tumour[partner] for sample, partner in pairs.items()}
    used = pd.Series(dict.fromkeys(tumour, "tumour") | dict.fromkeys(normal, "normal"), known.index).fillna("")
    changes += [Change("", guess={"exclude_column": list(excluded)}), *split, *pairing]
    changes += [Change(text, True) for text in _questions(known, used, tables, settings)]
    return known.assign(used_as=used, cohort_name=known.index.map(tumour | normal)), changes


def annotate(names: Iterable[Any], tables: Tables = ()) -> pd.DataFrame:
    """Each sample's patient, `sample_type` and annotations: from a barcode, else the tables, else a name like P1_T."""
    return _joined(names, tables, {})[0]


def _joined(names: Iterable[Any], tables: Tables, settings: Settings) -> tuple[pd.DataFrame, list[Change]]:
    """`annotate`'s table, whose `attrs["read_as"]` has each used column's role and evidence; and what was done."""
    index, read_as, changes = pd.Index(list(names)), dict[Any, tuple[str, str]](), []
    barcodes = [_parse(name) if _BARCODE.fullmatch(str(name)) else (None, None) for name in index]
    known = pd.DataFrame(barcodes, index, ["patient", "sample_type"], dtype=object)
    sources = {role: "the barcodes" for role in known if known[role].notna().any()}
    guess = {"patient_column": "", "sample_type_column": ""}
    for table in tables:
        found, by = _matched(known, table)
        # `attrs["sheet"]` has the name of a sample sheet, and whether it must annotate any sample.
        (sheet, needed), lacking = table.attrs.get("sheet", ("", False)), index[~index.isin(list(found))]
        if needed and not found:
            raise InputError(f"none of its samples ({a_few(index)}) is in {sheet} ({a_few(table.index)})")
        text = f"{sheet} has a row for {len(found):,} of the {len(index):,} samples"
        text += f"; nothing in it is known of {a_few(lacking)}" * bool(len(lacking))
        changes += [Change(text, bool(found and len(lacking)))] if sheet else []
        if not found:
            continue
        rows, used = table.iloc[list(found.values())].set_axis(list(found)).reindex(index), table.attrs.get("used", {})
        for name in (shared := rows.columns.intersection(known.columns)):
            first, second = known[name], rows[name]
            if name in used and key(used[name]) == key(settings.get(f"{name}_column", "")) != "":
                first, second = second, first  # a setting comes even before a barcode
                sources.pop(name, None)
            known[name] = first.where(first.notna(), second)
        known, read_as = pd.concat([known, rows.drop(columns=shared)], axis=1), table.attrs.get("read_as", {}) | read_as
        fresh = {name: column for name, column in used.items() if name in rows and name not in sources}
        sources |= {name: f"the column {column}" for name, column in fresh.items()}
        guess |= {f"{name}_column": column for name, column in fresh.items() if f"{name}_column" in guess}
        if by := by or used.get("sample"):
            read_as.setdefault(by, ("sample name", f"it matches {len(found):,} of the {len(index):,} samples"))
    for role, marks in _marked(list(map(str, index)), settings).set_axis(index).items():
        if key(settings.get(f"{role}_column", "")) != "none" and (known[role].isna() & marks.notna()).any():
            known[role] = known[role].where(known[role].notna(), marks)
            sources.setdefault(role, "the samples' names")
    if sources.get("sample_type") == "the samples' names" and (normal := known["sample_type"] == "normal").any():
        changes.append(Change(f"Normal tissue, by their names: {a_few(index[normal])} (`sample_type_column` sets it)"))
    known["patient"] = known["patient"].where(known["patient"].notna(), index)
    evidence = {"patient": "nothing names the patients, so each sample is its own", "sample_type": "nothing tells"}
    evidence |= {name: f"read from {source}" for name, source in sources.items()}
    read_as |= {name: (name.replace("_", " "), text) for name, text in evidence.items()}
    known = annotations.with_plates(known, annotations.plates(index))
    known.attrs = {"read_as": read_as | annotations.set_roles(known, settings)}
    return known, [*changes, Change("", guess=guess)]


def split_samples(known: pd.DataFrame, default: str = "tumour", per: str = "") -> tuple[Pairs, Pairs, list[Change]]:
    """The cohort's name for each patient's tumour (one for each level of `per`) and normal sample; and the others."""
    kinds = known["sample_type"].astype(object)
    # Beside samples that are marked as tumours, and others marked as normal, one with no mark could be either.
    kinds = kinds.where(kinds.notna(), "unknown" if {"normal", "tumour"} <= set(kinds) else default)
    groups = list(zip(known["patient"], known[per].astype(str) if per in known else [""] * len(known), strict=True))
    chosen = (_first_of_each(known.index, groups, list(kinds), wanted) for wanted in (_TUMOURS, ["normal"]))
    tumour, normal = (known["patient"].iloc[sorted(each.values())] for each in chosen)
    if tumour.empty and normal.empty:
        raise InputError(f"no sample ({a_few(known.index)}) is a tumour or normal tissue; see `sample_type_column`")
    names, own = ({s: _parse(s)[0] if each.is_unique else s for s in each.index} for each in (tumour, normal))
    of_patient = dict(zip(tumour, names.values(), strict=True)) if normal.is_unique else {}
    untyped, unknown = kinds.isin(["other", "unknown"]).sum(), kinds.index[kinds == "unknown"]
    others = tally(
        (len(normal), "normal samples set apart"),
        (len(known) - untyped - len(tumour) - len(normal), "further samples of the same patients left out"),
        (untyped, "samples of another or no type left out"),
    )
    summary = f"One tumour for each of {tumour.nunique():,} patients" + f" and level of {per}" * (not tumour.is_unique)
    changes = [Change(summary + others)] if others and names else []
    if len(unknown):
        changes.append(Change(f"left out, as nothing says whether they are tumours: {a_few(unknown)}", True))
    return names, {sample: of_patient.get(patient, own[sample]) for sample, patient in normal.items()}, changes


def _first_of_each(names: Sequence[Any], groups: Sequence[Any], kinds: list[Any], wanted: Sequence[Any]) -> Pairs:
    """The position of each patient's sample: a primary tumour before a later one, and then the first by name."""
    rows = [i for i, kind in enumerate(kinds) if kind in wanted]
    best_last = sorted(rows, key=lambda i: (kinds[i] == "later tumour", str(names[i]), i), reverse=True)
    return {groups[i]: i for i in rows + best_last}  # in the order in which the patients first appear


def pair_normals(tumour: pd.DataFrame, normal: pd.DataFrame, settings: Settings) -> tuple[Pairs, list[Change]]:
    """Each normal sample's tumour: by `patient`, or else by a column whose values pair them."""

    def by(name: Any) -> Pairs:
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


def tumours(frame: pd.DataFrame) -> pd.DataFrame:
    """The tumour columns, one for each patient and named by patient. Names that are not TCGA barcodes are kept."""
    return _one_for_each_patient(frame, (*_TUMOURS, None))


def normals(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns whose TCGA barcode marks normal tissue, one for each patient and named by patient."""
    return _one_for_each_patient(frame, ["normal"])


def _one_for_each_patient(frame: pd.DataFrame, wanted: Sequence[Any]) -> pd.DataFrame:
    patients, kinds = ([_parse(name)[part] for name in frame] for part in (0, 1))
    chosen = _first_of_each(frame.columns, patients, kinds, wanted)
    return frame.iloc[:, list(chosen.values())].set_axis(pd.Index(list(chosen), name=frame.columns.name), axis=1)


def _parse(name: Any) -> tuple[Any, str | None]:
    """A barcode's patient and any type; or another name as it is, with no type."""
    if match := _BARCODE.fullmatch(str(name)):
        return re.sub(r"[._]", "-", match[1]).upper(), _CODES.get(int(match[2]), "other") if match[2] else None
    return name, None


def _marked(names: list[str], settings: Settings) -> pd.DataFrame:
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


def match_patients(names: Iterable[Any], onto: Iterable[Any]) -> Pairs:
    """Each name's one counterpart in `onto`: by patient, by spelling, or else as `star/P1.bam` holds `P1`."""
    given, targets = list(names), set(onto)
    if found := _same(given, targets):
        return found
    uses = Counter((found := _within(given, targets)).values())
    return {name: target for name, target in found.items() if uses[target] == 1}


def match_rows(known: pd.DataFrame, table: pd.DataFrame) -> dict[Any, int]:
    """Each sample's position in `table`, by its name or `patient`, in whichever column of ids finds most."""
    return _matched(known, table)[0]


def _matched(known: pd.DataFrame, table: pd.DataFrame) -> tuple[dict[Any, int], Any]:
    """`match_rows`, and the column that matched; None for the index."""
    columns = {None: table.index}
    for name, column in table.items():  # a column of ids is called so, or holds text that few rows share
        named = re.search(r"(?i)sample|patient|barcode|id$|accession|title|name", str(name))
        columns |= {name: column} if named or (column.dtype == object and 4 * column.nunique() >= len(column)) else {}
    sides = [list(map(str, names)) for names in (known.index, known.get("patient", ())) if len(names)]
    best: tuple[dict[Any, int], Any] = {}, None
    for match, names, by in itertools.product((_same, _within), sides, columns):
        if len(best[0]) == len(known) or (match is _within and 2 * len(best[0]) >= len(known)):
            break
        rows = {str(name): i for i, name in reversed(list(enumerate(columns[by]))) if pd.notna(name)}
        pairs = match(list(dict.fromkeys(names)), set(rows))
        found = {sample: rows[pairs[name]] for sample, name in zip(known.index, names, strict=True) if name in pairs}
        best = (found, by) if len(found) > len(best[0]) else best
    return best


def _same(given: list[Any], targets: set[Any]) -> Pairs:
    """The counterparts that differ only in spelling. A barcode finds its own type of sample before any other."""
    spare = sorted(targets.difference(given), key=str, reverse=True)
    loose = {_loose(target): target for target in spare} | {_parse(target): target for target in spare}
    uses = Counter(_loose(name) for name in [*spare, *given] if not _BARCODE.fullmatch(str(name)))
    found = {name: loose.get(_parse(name), loose.get(_loose(name))) for name in given if uses[_loose(name)] <= 2}
    found = {name: name if name in targets else found.get(name) for name in given}
    return {name: target for name, target in found.items() if target is not None}


def _within(given: list[Any], targets: set[Any]) -> Pairs:
    """The counterparts whose names stand whole within the given ones, or else hold them."""
    # What all names begin and end with is no part of an id: a folder, the ending of a file, or a T for tumour.
    texts = list(map(str, given))
    head, tail = (commonprefix(each) for each in (texts, [text[::-1] for text in texts]))  # noqa: RUF071
    start, end = len(re.sub(r"[^\W_]+$", "", head)), len(tail.rstrip("0123456789"))
    cores = {text[start : len(text) - end]: name for text, name in zip(texts, given, strict=True)}
    if len(found := _same(list(cores), targets)) > 1:
        return {cores[core]: target for core, target in found.items()}
    return _held(given, targets) or {name: it for it, name in _held(sorted(targets, key=str)[::-1], given).items()}


def _held(long: Iterable[Any], short: Iterable[Any]) -> Pairs:
    # A bare number or word could be any part of a name: a lane, a date, a tissue.
    ids, found = {_loose(name): name for name in short if re.search(r"[A-Za-z].*\d|\d.*[A-Za-z]|\d{4}", str(name))}, {}
    for name in long if ids else ():
        parts = re.findall(r"[^\W_]+", str(name))[:30]
        runs = {_loose("-".join(parts[i : i + n])) for i in range(len(parts)) for n in range(1, 7)} & ids.keys()
        if runs and all(run in max(runs, key=len) for run in runs):  # one id, and not two different ones
            found[name] = ids[max(runs, key=len)]
    return found


def _loose(name: Any) -> str:
    plain = re.sub(r"^X(?=\d)", "", re.sub(r"[\W_]", "-", str(_parse(name)[0]).strip().upper()))
    # BC-001 is BC001, but a separator between two digits stays: P1-11 is not P11-1.
    return re.sub(r"(?<=[A-Z])-(?=\d)|(?<=\d)-(?=[A-Z])", "", plain)


def _questions(known: pd.DataFrame, used: pd.Series, tables: Tables, settings: Settings) -> Iterator[str]:
    """Whatever might have changed the choice of samples, had it been understood."""
    tumour, normal, read_as, flags = known[used == "tumour"], known[used == "normal"], known.attrs["read_as"], []
    named_by, typed_by = read_as["patient"][1], read_as["sample_type"][1]
    # Advice to exclude more samples repeats what excludes some already, since a setting replaces the guess.
    before = listed(settings.get("exclude_column")) or [name for name in read_as if read_as[name][0] == "exclusion"]
    untyped = normal.empty and "sample_type_column" not in settings and not re.search("barcode|column", typed_by)
    unnamed = known["patient"].is_unique and "patient_column" not in settings and "barcode" not in named_by
    # The samples that lost to another of the same patient and type, by nothing but their names.
    groups = known["patient"].astype(str) + " " + known["sample_type"].astype(str)
    spare = known[(used == "") & groups.isin(groups[used == "tumour"])]
    # Beside outcomes, a yes or no under a name in words is a treatment or a symptom.
    clinical = [table for table in tables if any(map(words.is_outcome, map(key, table.attrs.get("columns", []))))]
    history = {name for table in clinical for name in table if re.fullmatch(r"\D{6,}", str(name))}
    yield from _second_series(list(map(str, tumour.index))) if untyped else ()
    if len({str(name).upper().startswith("GTEX") for name in normal.index}) > 1:
        yield "GTEx's donors and the patients' normal tissue are pooled as one group of normals"
    for name, column in known.drop(columns=["patient", "sample_type"]).items():
        role, kind = read_as.get(name, [""])[0], annotations.kind_of(column)
        if kind in ("batch", "depth") or role not in ("", "biological", "sample type"):
            continue
        counts, theirs, lost = (stated(table[name]).value_counts() for table in (tumour, normal, spare))
        if column.dtype == object and 1 < len(theirs) <= theirs.sum() / 2 and not theirs.index.isin(counts.index).any():
            others = advice(exclude_column=[*before, f"{name}={'|'.join(theirs.index[1:]).replace(',', '')}"])
            yield f"kinds of normal tissue in {name} are pooled ({a_few(theirs.index, 6)}); {others} keeps the first"
        elif role == "sample type" or counts.empty:
            continue
        elif untyped and (called := _may_be_normal(name, counts.index)):
            chosen = advice(sample_type_column=name, normal_code=called)
            yield f"samples with {a_few(called)} in {name} count as tumours. If they are normal tissue, give {chosen}"
        elif unnamed and not kind and _may_be_patients(column, counts, theirs):
            yield f"samples that share their {name} count as two patients; {advice(patient_column=name)} joins them"
        elif "exclude_column" not in settings and 1 < len(lost.index.union(counts.index)) <= 5 and lost.sum() >= 3:
            if (spare[name] != groups[spare.index].map(tumour[name].groupby(groups).first())).all():
                other = advice(exclude_column=[*before, f"{name}={counts.index[0].replace(',', '')}"])
                yield f"a patient's first tumour by name is used, mostly {counts.index[0]}; {other} takes another"
        elif "exclude_column" not in settings and not kind:
            flags += _may_exclude(name, counts, len(tumour), name in history)
    if 0 < len(flags) <= 5:  # a table with more lists the patients' symptoms and treatments
        answers = " or ".join(advice(exclude_column=[*before, flag]) for flag in flags)
        yield f"the samples with {a_few(flags, 5)} are analysed. If that marks them as excluded, give {answers}"


def _may_exclude(name: Any, counts: pd.Series, size: int, history: bool) -> list[str]:
    """`name=value`, if a few samples have a word for exclusion, the rarer answer to a yes or no, or a remark."""
    marks = [value for value in counts.index[:10] if re.match(words.LEAVE_OUT, value)]
    answers = counts.index.isin([*TRUTH, "x"]).all() or (len(counts) > 1 and re.match(words.KEEP, counts.index[0]))
    remarks = 2 * counts.sum() < size and counts.index.str.match("[a-z]").all()
    # Beside "ok", any other word is a verdict. So may be that of a `status` whose values are no outcomes.
    refused = list(counts.index.difference(words.APPROVED)) if counts.index.isin(words.APPROVED).any() else []
    about = re.search("(?i)comment|remark|note", str(name)) or words.is_outcome(key(name))
    if not marks and (about or ((answers or remarks) and not history)):
        marks = list(counts.index[0 if 2 * counts.iloc[0] < size else 1 :][:10])
    marks = refused[:10] or marks
    few = marks and (refused or counts[marks].sum() <= 0.3 * size or re.match(words.LEAVE_OUT, marks[0]))
    return [f"{name}={'|'.join(marks).removesuffix('.0').replace(',', '')}"] if few else []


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
            code = sorted({*words_of(suspect).split()} - {*words_of(other).split()})[:1]
            answer = f", or for normal tissue {advice(normal_code=code)}" * bool(code)
            yield f"{a_few(series[suspect].values())} count as new patients' tumours. If not, give `samples`{answer}"


def _may_be_normal(name: Any, values: pd.Index) -> list[str]:
    """The values of a column of classes that may mean normal tissue: by their word, or as the opposite of a tumour."""
    if not 1 < len(values) <= 10 or values.str.contains(words.SUBTYPE).any():
        return []
    if values.isin(list(TRUTH)).all():  # as under `is_tumor`
        kind = re.fullmatch(r"(is)?(tumou?r|cancer|(normal))(tissue|sample)?", key(name))
        return [value for value in values if kind and TRUTH[value] == bool(kind[3])]
    called = [value for value in values if type_of(value) == "normal" and not value[0].isdigit()]
    plain = values.str.fullmatch(r"(primary.)?(tumou?r|cancer)(.tissue)?").any()
    return called or [value for value in values if plain and (not type_of(value) or re.search(r"^not?\b|free", value))]


def _may_be_patients(column: pd.Series, in_tumours: pd.Series, in_normals: pd.Series) -> bool:
    """Whether a column may name patients: it holds numbered labels that a few samples share, or any that two do."""
    if len(text := stated(column)) < 0.9 * len(column) or not 5 <= text.nunique() >= len(text) / 5 or text.is_unique:
        return False
    if pd.api.types.is_numeric_dtype(column) and (column.dropna() % 1 == 0).all():
        numbers, times = np.unique(column.dropna().astype(np.int64), return_counts=True)
        steps = np.diff(numbers) // np.gcd.reduce(np.diff(numbers))
        if len(in_normals) >= 8 and in_normals.index.isin(in_tumours.index).all() and in_tumours.mean() < 1.25:
            return True  # every normal sample has the number of a tumour, although few tumours share theirs
        # A measurement is more often one step from another than equal to it. Ids leave no gap, or repeat despite gaps.
        no_gap = steps.max() == 1 and (np.array_equal(numbers[:2], [1, 2]) or len(numbers) >= max(20, len(text) / 2))
        return bool(no_gap or np.ptp(times) == 0 or (times.max() <= 3 and (times > 1).sum() >= 3 + 2 * sum(steps == 1)))
    alike = text.str.replace(r"\d+", "0", regex=True).nunique() <= 3 or text.value_counts().max() == 2
    return column.dtype == object and alike and not annotations.are_dates(column)
