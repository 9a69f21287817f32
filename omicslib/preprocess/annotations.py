"""What a column of annotations means. Its name proposes a role, and its values must bear that out."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import key
from omicslib.errors import InputError, a_few, counted
from omicslib.settings import Change, Settings, advice, listed

__all__ = ["kind_of", "plates", "reading", "roles"]

ROLES = {"batch": "technical", "depth": "technical", "sex": "biological", "biology": "biological", "": "unclassified"}
# The kind of a column that was used, or named in a setting, for one of these roles. Any other role is biology.
_KIND_OF_ROLE = {"time": "outcome", "event": "outcome", "sex": "sex", "technical": "batch"}
_KIND_OF_ROLE |= dict.fromkeys(("sample name", "patient", "exclusion"), "identifier")
# The first that matches decides, so "tumour site" and "depth of invasion" are biology, and "tissue source site" is not.
_WORDS = [
    ("sex", r"sex|gender|(fe)?male"),
    ("batch", r"\w*batch\w*|plates?|plateid|lanes?|flow ?cell\w*|sentrix\w*|source site|(scan|hyb\w*|run) ?date"),
    (
        "biology",
        r"\w*subtypes?|pam ?50|claudin|cms|er|pr|pgr|her|erbb|esr|o?estrogen|progesterone|receptor|ihc|grade|stage"
        r"|histolog\w*|(tumou?r|cancer|tissue|cell|sample) (type|site|size|class)|purity|basal|lum(inal|a|b)|tnbc|msi"
        r"|idh|hpv|ebv|muta\w*|metasta\w*|relapse|recurrence|death|birth|response|invasion|breslow|anatomic\w*"
        r"|primary site|age|smok\w*|nodes?|diagnosis",
    ),
    (
        "depth",
        r"depth|reads?|lib(rary)? ?size|(size|scale|scaling|norm) ?factors?|(total|n|num) ?(counts?|umis?|features?)"
        r"|umis?|coverage|(genes )?detected|n ?genes|mapped|mapping|(percent|pct) present",
    ),
    (
        "batch",
        r"runs?|runid|chips?|slides?|arrays?|scan\w*|hyb\w*|dates?|cent(re|er)s?|sites?|tss|hospitals?|institut\w*"
        r"|labs?|laboratory|platforms?|gpl|gse|series|study|data ?set|cohort|instrument|machine|sequenc\w*|kits?|lots?"
        r"|protocol|prep\w*|library|pool|extraction|process\w*|operator|technician|rin|rna (quality|integrity)|dv"
        r"|degradation|ffpe|preservation|storage|ischa?emi\w*",
    ),
    # These are biology only when they stand alone: "tissue embedding" and "storage condition" are not.
    (
        "biology",
        r"^(tissue|disease|normal|treatment|condition|phenotype|genotype|biopsy|primary|colon|rect(um|al)|liver|lung"
        r"|brain|bone|left|right)( (type|group|status|state|site))?$",
    ),
]
_DATE = r"\d{1,4}([-./ ])(\d\d?|[A-Za-z]{3})\1\d{1,4}([ Tt][\d:.]+[Zz]?)?"
_ALIQUOT = r"(?i)^TCGA[-._]\w\w[-._][A-Z0-9]{4}[-._]\d\d[A-Z][-._]\d\d[A-Z][-._]([A-Z0-9]{4})[-._]\d\d"
_DATE_FORMS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%Y", "%d-%b-%y")
TRUTH = dict.fromkeys(("1", "1.0", "true", "yes", "y"), 1.0) | dict.fromkeys(("0", "0.0", "false", "no", "n"), 0.0)


def kind_of(column: pd.Series) -> str:
    """One of "sex", "batch", "depth", "biology", "identifier" and "outcome", or "" if nothing tells."""
    role, guessed = column.attrs.get("read_as", {}).get(column.name, [""])[0], guessed_kind(column)[0]
    return guessed if role in ("", ROLES.get(guessed)) else _KIND_OF_ROLE.get(role, "biology")


def roles(samples: pd.DataFrame) -> pd.Series:
    """Each annotation's role in a cohort: "technical", "biological", "identifier", "outcome" or "unclassified"."""
    return pd.Series({name: kind_of(column) for name, column in samples.items()}, dtype=object).replace(ROLES)


def set_roles(known: pd.DataFrame, settings: Settings) -> dict[Any, tuple[str, str]]:
    """The role and its evidence, for each column that `technical_columns` or `biological_columns` names."""
    found = {}
    for role, name in ((role, name) for role in ("technical", "biological") for name in known):
        named = key(name) in map(key, listed(settings.get(f"{role}_columns")))
        # Of two lists that name a column, the user has added it to the one that we would not have guessed.
        if named and (name not in found or ROLES.get(guessed_kind(known[name])[0]) == "technical"):
            found[name] = role, f"`{role}_columns` says so"
    return found


def reading(samples: pd.DataFrame) -> pd.DataFrame:
    """By column of a cohort's `samples` and clinical table: its `role`, the `evidence` for it, and some `values`."""
    rows = {name: (role, guessed_kind(samples[name])[1]) for name, role in roles(samples).items()}
    read_as = samples.attrs.get("read_as", {})
    table = pd.DataFrame.from_dict(read_as | rows | read_as, orient="index", columns=["role", "evidence"])
    table["values"] = [a_few(samples[name].dropna().unique()) if name in samples else "" for name in table.index]
    return table.rename_axis("column")


def guessed_kind(column: pd.Series) -> tuple[str, str]:
    """`kind_of` without the settings, and the evidence for it."""
    if words.is_outcome(key(column.name)) and (
        not len(values := stated(column).unique())
        or any(re.search(r"\d", it) or event_of(it) >= 0 or key(it) in words.PRESENT + words.ABSENT for it in values)
    ):
        return "outcome", "its name is that of a follow-up time or an outcome"
    kinds = [_kind(value)[0] for value in column.dropna().unique()[:20]]
    commonest = max(kinds, key=kinds.count, default="")
    (named, word), valued = _kind(column.name), commonest if 2 * kinds.count(commonest) > len(kinds) else ""
    # A "site" is a hospital, unless its values are such as colon and rectum; a "tissue" may be FFPE or frozen.
    if valued and (not named or word in ("site", "sites", "tissue", "condition", "cohort", "study", "data set")):
        return valued, "the words among its values"
    if named == "biology" and not valued and key(column.name) in words.SAMPLE_TYPE + words.TISSUE:
        return "", "its name is that of a type of sample, but its values are unknown"  # one of them may be normal
    return named, f'its name has "{word}"' if named else "neither its name nor its values tell"


def event_of(cell: str, only_death: bool = False) -> float:
    """1 for a word that means death or another event, 0 for one that means none, and else NaN."""
    if not only_death and cell.lower() in words.EVENT + words.NO_EVENT:
        return float(cell.lower() in words.EVENT)
    return 1.0 if words.DEAD.fullmatch(cell.lower()) else 0.0 if words.ALIVE.fullmatch(cell.lower()) else np.nan


def words_of(text: object) -> str:
    """The words of a name, in lower case and between spaces."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", str(text))
    return " ".join(re.findall(r"[a-z]+|50", parted.lower()))


def _kind(text: object) -> tuple[str, str]:
    plain = words_of(text)
    return next(((kind, at[0]) for kind, pattern in _WORDS if (at := re.search(rf"\b({pattern})\b", plain))), ("", ""))


def column_called(known: pd.DataFrame, name: str) -> Any:
    """The column of this name, or else of the same but for case and punctuation; "" if there is none."""
    return name if name in known else next((column for column in known if key(column) == key(name) != ""), "")


def plates(names: Iterable[Any]) -> pd.Series:
    """The plate on which each sample was measured, where its name is a full TCGA barcode; else missing."""
    index = pd.Index(list(names))
    return pd.Series(index.map(str), index, object, "plate").str.extract(_ALIQUOT, expand=False).str.upper()


def with_plates(known: pd.DataFrame, found: pd.Series) -> pd.DataFrame:
    """The annotations with the plates that barcodes gave, if any did, unless they have a column of plates already."""
    return known if column_called(known, "plate") or found.isna().all() else known.assign(plate=found)


def stated(column: pd.Series) -> pd.Series:
    """The cells that hold something, as text in lower case."""
    text = column.dropna().astype(str).str.lower()
    return text[~text.isin(words.MISSING)]


def are_dates(column: pd.Series) -> bool:
    text = stated(column.iloc[:500])
    return not text.empty and text.str.fullmatch(_DATE).mean() >= 0.8


def as_days(cells: pd.Series) -> list[pd.Series]:
    """Dates as numbers of days: once for each different reading, day or month first, that fits the most cells."""
    text = cells.astype(str).str.replace(r"[ T]\d+:[\d:.]+Z?$", "", regex=True).str.replace(r"[./ ]", "-", regex=True)
    parsed = [pd.to_datetime(text, format=form, errors="coerce") for form in _DATE_FORMS]
    best = [(dates - pd.Timestamp(0)).dt.days for dates in parsed if dates.count() == max(map(pd.Series.count, parsed))]
    return [days for i, days in enumerate(best) if not any(days.equals(other) for other in best[:i])]


def type_of(value: str) -> str:
    """What a value in lower case says that a sample is: "tumour", "later tumour", "normal", "other", or ""."""
    return next((kind for kind, pattern in words.SAMPLE_KINDS.items() if pattern.search(value.replace("_", " "))), "")


def sample_types(cells: pd.DataFrame, settings: Settings) -> tuple[pd.Series | None, str, list[Change]]:
    """Each row's type, from a table of text, or None if no column tells; the column that does; and any caution."""
    chosen = key(settings.get("sample_type_column", ""))
    codes = [code.lower() for code in listed(settings.get("normal_code"))]
    if chosen == "none":
        return None, "", []
    # How strongly a name proposes the role: 3 if a setting gives it, and 0 if only the values can speak.
    claims = [3 * (k == chosen != "") or 2 * (k in words.SAMPLE_TYPE) or k in words.TISSUE for k in map(key, cells)]
    found = []
    for claim, (name, column) in sorted(zip(claims, cells.items(), strict=True), key=lambda pair: -pair[0]):
        if any((kinds := _types_in(column, claim, codes)).values()):
            found.append(((claim < 3, "normal" not in kinds.values()), column, column.str.lower().map(kinds)))
        if claim == 3 and codes and not set(codes) & set(kinds):
            raise InputError(f"`normal_code` is {', '.join(codes)}, but {name} holds {a_few(kinds, 6)}")
        needed = claim == 3 or (claim == 2 and len(kinds) == 2 and all(len(value) <= 2 for value in kinds))
        if needed and not (kinds and (all(kinds.values()) or {"normal", "tumour"} & set(kinds.values()))):
            cause = f"it is unclear which of {a_few(kinds, 6)} in {name} is normal tissue"
            raise InputError(f"{cause}: set `normal_code` to it, or else give {advice(sample_type_column='none')}")
    if not found:
        return None, "", []
    _, column, types = min(found, key=lambda each: each[0])
    # Beside a word for a tumour, an unknown one may mean either. Beside "normal" alone, it names the cancer.
    changes = [_unknown_types(column, types)] if "" in set(types) and types.str.contains("tumour").any() else []
    types = types.astype(object).mask(types == "", "other" if changes else "tumour")
    for _, _, theirs in found:  # GDC tells tumour from normal in one column, and primary from later in another
        types = types.mask((types == "tumour") & (theirs == "later tumour"), "later tumour")
    return types, str(column.name), changes


def _types_in(column: pd.Series, claim: int, codes: list[str]) -> dict[str, str]:
    """The type of each value, "" where it is unknown; none unless the values bear out that the column holds types."""
    text = stated(column)
    if text.nunique() > 50 or (claim < 2 and text.str.contains(words.SUBTYPE).any()):
        return {}
    coded = claim > 1 and (text.str.len() > 1).any()  # as TCGA's 01 and 11 are; a bare 1 or 2 may mean either
    kinds = {value: type_of(value) if coded or not value[:1].isdigit() else "" for value in text.unique()}
    known = set(kinds.values()) - {""}
    letters = all(len(value) == 1 for value in kinds) and set(kinds) != {"t", "n"}  # which could mean anything
    telling = len(known) > 1 and known != {"normal", "other"} and 2 * (text.map(kinds) != "").sum() >= len(column)
    telling = telling and not letters and ("normal" in known or all(kinds.values()))
    if set(codes) & set(kinds) and (claim or telling):  # what else is called normal is then of no use as either
        rest = {"": "tumour", "normal": "other"}
        return {value: "normal" if value in codes else rest.get(kind, kind) for value, kind in kinds.items()}
    return kinds if claim > 1 or telling or (claim and "normal" in known and len(kinds) > 1) else {}


def _unknown_types(column: pd.Series, types: pd.Series) -> Change:
    """Put to the user the values that are no known word, in a column whose other values are."""
    name, unknown, normal = column.name, column[types == ""].unique(), list(column[types == "normal"].unique())
    as_tumours = {"sample_type_column": name, "normal_code": normal} if normal else {"sample_type_column": "none"}
    as_normals = advice(sample_type_column=name, normal_code=[*normal, *unknown])
    text = f"it is unclear whether {a_few(unknown, 6)} in {name} means a tumour. If so, give {advice(**as_tumours)}; "
    text += f"if normal tissue, {as_normals}"
    if (types == "").sum() > types.isin(["tumour", "later tumour"]).sum():
        raise InputError(text)
    return Change(f"{counted((types == '').sum(), 'sample')} left out, since {text}", True)


def exclusions(known: pd.DataFrame, setting: Any) -> dict[Any, pd.Index]:
    """The samples that each column marks for leaving out. `setting` is `exclude_column`: `name` or `name=this|that`."""
    chosen, found = {key(name): values for name, _, values in (item.partition("=") for item in listed(setting))}, {}
    for name, column in known.items():
        text, marks = stated(column), None
        if values := chosen.get(key(name)):
            marks = text.str.replace(r",|\.0$", "", regex=True).isin(values.lower().replace(",", "").split("|"))
            if not marks.any():
                raise InputError(f"`exclude_column` is {name}={values}, but no sample has that value")
        elif key(name) in chosen or (not chosen and words.EXCLUSION.fullmatch(words_of(name))):
            if (marks := _marks(column, bool(chosen))) is None and chosen:
                cause = f"it is unclear which of {a_few(text.unique(), 6)} in {name} marks a sample to leave out"
                raise InputError(f"{cause}: name it, as in {advice(exclude_column=f'{name}={text.unique()[-1]}')}")
        elif not chosen and set(text) <= {"included", "excluded"}:
            marks = text == "excluded"
        if marks is not None and (marks.any() or key(name) in chosen):
            found[name] = text.index[marks]
    return found


def _marks(column: pd.Series, chosen: bool) -> pd.Series | None:
    """Which cells of a column about exclusion say so; None if its values do not settle that."""
    text, name = stated(column), words_of(column.name)
    to_leave, to_keep = (re.search(pattern, name) for pattern in (words.LEAVE_OUT, words.KEEP))
    if text.isin(list(TRUTH)).all():
        return None if not (to_leave or to_keep or chosen) else text.map(TRUTH) == bool(to_leave or not to_keep)
    if (worded := text.str.match(words.LEAVE_OUT)).any():
        return worded
    reasons = (to_leave or chosen) and not pd.api.types.is_numeric_dtype(column)
    marks = ~(text.str.match(words.KEEP) | (text.map(TRUTH) == 0))  # a reason, beside blanks or "no"
    return marks if reasons and 2 * marks.sum() <= len(column) else None


def by_patient(table: pd.DataFrame) -> pd.DataFrame:
    """Each patient's first value in each column. Rows on the primary disease, and on a tumour, come first."""
    if not table.index.has_duplicates:
        return table
    later = np.zeros(len(table), dtype=bool)
    for name, column in table.astype(str).items():
        if key(name) == "diagnosisisprimarydisease":
            later |= (column.str.lower() != "true").to_numpy()
        elif key(name) in words.SAMPLE_TYPE + words.TISSUE:
            later |= (column.str.lower().map(type_of) == "normal").to_numpy()
    return table[~later | ~table.index.isin(table.index[~later])].groupby(level=0, sort=False).first()


def with_covariates(table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str], list[Change]]:
    """A table with its covariates under our names and codes (or as `<name>_as_given`); their columns; and notes."""
    result, sources, changes = table.copy(), {}, []
    for covariate in words.COVARIATES:
        source, values = _covariate(table, covariate)
        if covariate in table and list(table[covariate].dropna()) != list(values.dropna()):
            result.insert(result.shape[1], f"{covariate}_as_given", table[covariate], allow_duplicates=True)
        if source:
            given = table[source].reset_index(drop=True)
            unread = given[stated(given[values.isna().to_numpy()]).index]
            text = f"`{covariate}` is read from {source}"
            if len(unread):
                text += f"; not understood: {len(unread):,} ({a_few(unread.unique())})"
            if source != covariate or len(unread):
                changes.append(Change(f"{text}.", len(unread) > max(2, given.count() / 3)))
            result[covariate], sources[covariate] = values, source
        elif covariate in table:
            del result[covariate]
            changes.append(Change(f"No value of `{covariate}` is understood, so it is kept as `{covariate}_as_given`."))
    return result, sources, changes


def _covariate(table: pd.DataFrame, covariate: str) -> tuple[str, pd.Series]:
    """A covariate's column, or "", and its values: found by a portal's name, a word of a name, or the values."""
    read, word, telling = _COVARIATES[covariate]
    keys = {name: key(name) for name in table}
    named = {name: read(table[name]) for wanted in words.COVARIATES[covariate] for name in keys if keys[name] == wanted}
    for name, values in named.items():
        if 2 * values.count() > max(map(pd.Series.count, named.values())):
            return name, values
    for name in sorted(keys, key=lambda name: len(keys[name])):
        if re.search(rf"\b({words.NO_COVARIATE})\b", plain := words_of(name)) or not table[name].count():
            continue
        if re.search(rf"\b({word})\b", plain) or (telling and re.match(telling, str(table[name].dropna().iloc[0]))):
            values = read(table[name])
            likely = covariate != "age" or (values.nunique() > 5 and values.max() <= 120)
            if likely and values.nunique() > 1 and values.count() >= 0.7 * len(stated(table[name])):
                return name, values
    return "", pd.Series(dtype=float)


def _years(column: pd.Series) -> pd.Series:
    values = pd.to_numeric(column, errors="coerce").abs() if "birth" in (name := key(column.name)) else _count(column)
    days = "days" in name or (values > 150).sum() > values.count() / 2  # as GDC gives them
    return values / (12 if "month" in name else 365.25 if days else 1)


def _count(column: pd.Series) -> pd.Series:
    return pd.to_numeric(column, errors="coerce").astype(float).where(lambda values: values >= 0)


def _level(column: pd.Series) -> pd.Series:
    """1 to 4, from `Stage IIIA`, `G2`, `3` or `Poorly differentiated`."""
    text = column.astype(str).str.lower()
    numbers = text.str.extract(r"^(?:stage|grade|g)?[ _]*(iv|i{1,3}|[1-4])(?:[a-c]\d?|\.0)?(?: ?[=:(].*)?$")[0]
    levels = {"well": 1, "moderate": 2, "poorly": 3, "low grade": 1, "high grade": 3}
    levels |= {"intermediate": 2} if text.str.match("poorly|low grade").any() else {}
    worded = text.str.extract(f"^({'|'.join(levels)})")[0].map(levels).astype(float)
    return numbers.map(lambda it: {"i": 1, "ii": 2, "iii": 3, "iv": 4}.get(it, it)).astype(float).fillna(worded)


def _sex(column: pd.Series) -> pd.Series:
    codes = dict.fromkeys(("female", "f", "woman"), "female") | dict.fromkeys(("male", "m", "man"), "male")
    return column.astype(str).str.lower().map(codes)


def _positive(column: pd.Series) -> pd.Series:
    text = column.astype(str).str.lower()
    yes = text.str.fullmatch(r"(er.?)?(pos\w*|\+)|p|1|1\.0|true|yes")  # by its beginning: METABRIC writes "Positve"
    no = text.str.fullmatch(r"(er.?)?(neg\w*|-)|n|0|0\.0|false|no")
    return yes.astype("boolean").where((yes | no) & ~text.isin(["2", "2.0"]).any())  # beside 2, 1 may mean either


# How each is read, the word in a name that proposes it, and the values that propose it under any name.
_COVARIATES: dict[str, tuple[Callable[[pd.Series], pd.Series], str, str]] = {
    "age": (_years, "age", ""),
    "sex": (_sex, "sex|gender", r"(?i)(fe)?male$|[fm]$"),
    "stage": (_level, "stage", r"(?i)stage"),
    "grade": (_level, "grade", r"(?i)grade"),
    "er": (_positive, "er|o?estrogen", r"(?i)er.?(pos|neg|[-+]$)"),
    "nodes": (_count, "nodes?", ""),
    "size": (lambda it: it if it.name == "size" else _count(it), "tumou?r (size|diameter)|size (of tumou?r|[cm]m)", ""),
}
