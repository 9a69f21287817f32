"""A paper's claims (docs/claims.md), the verdicts that follow from a run, and the scorecard that gathers them."""

import numbers
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import eq, ge, gt, le, lt
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from omicslib.base.folders import bundled
from omicslib.errors import InputError, nearest
from omicslib.papers import PAPERS, paper_of

COLUMNS = ["claim", "where", "paper", "ours", "criterion", "verdict", "note", "weight", "data"]
COLUMNS += ["agrees", "result", "control", "after_the_fact"]
VERDICTS = ["reproduced", "differs", "inconclusive", "not testable"]

_BOUNDS = {"equals": eq, "at_least": ge, "at_most": le, "above": gt, "below": lt}
_KINDS = [*_BOUNDS, "within", "within_percent"]
_CHOICES = {"weight": ("supporting", "central", "control"), "data": ("same", "partial", "other")}  # the default first
_FIELDS = [*_KINDS, *_CHOICES, "claim", "where", "paper", "measure", "cause", "note", "missing"]
_FIELDS += ["general", "inconclusive", "after_the_fact", "result", "section"]


@dataclass(frozen=True)
class Measured:
    """Our `value` for a claim, with the `result` as a phrase in the paper's units, and what our `control` shows."""

    value: Any
    result: str = ""
    control: str = ""


@dataclass(frozen=True)
class Criterion:
    """What counts as agreement. Its wording and its test come from the same fields, so they cannot disagree.

    >>> criterion = Criterion.of({"paper": 200, "measure": "edges", "within_percent": 5})
    >>> str(criterion), criterion.met(210), criterion.met(211)
    ('edges: within 5% of 200', True, False)
    """

    kind: str
    bound: Any
    paper: Any = None
    measure: str = ""

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Criterion":
        kinds = [kind for kind in _KINDS if kind in fields]
        if len(kinds) != 1:
            raise InputError(f"a criterion needs exactly one of {', '.join(_KINDS)}; found {dict(fields)}")
        return cls(kinds[0], fields[kinds[0]], fields.get("paper"), fields.get("measure", ""))

    def met(self, ours: Any) -> bool:
        if self.kind in _BOUNDS:
            return bool(_BOUNDS[self.kind](ours, self.bound))
        allowed = self.bound if self.kind == "within" else abs(self.paper) * self.bound / 100
        return bool(abs(ours - self.paper) <= allowed * (1 + 1e-9))  # so that 0.1 + 0.2 is within 0.2 of 0.1

    def __str__(self) -> str:
        if self.kind in _BOUNDS:
            rule = f"{self.kind.replace('_', ' ')} {shown(self.bound)}"
        else:
            rule = f"within {shown(self.bound)}{'%' * (self.kind == 'within_percent')} of {shown(self.paper)}"
        return f"{self.measure}: {rule}" if self.measure else rule


def shown(value: Any) -> str:
    """A value as the claims table prints it: 1243, 0.01748, 2e-98 or yes."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{value:.0f}" if 1e4 <= abs(float(value)) < 1e9 else f"{value:z.4g}"
    return str(value)


def declared(notebook: str) -> dict[str, dict[str, Any]]:
    """A notebook's claims by key."""
    return dict(_flatten({key: table for key, table in about(notebook).items() if key not in ("gallery", "metrics")}))


def about(notebook: str) -> dict[str, Any]:
    """A notebook's claims, its items of the `gallery`, and what its `metrics` mean. The current folder's file leads."""
    places = [Path("data/claims"), Path("claims"), bundled("data/claims")]
    path = next((file for place in places if (file := place / f"{notebook}.toml").is_file()), None)
    try:
        return tomllib.loads(path.read_text(encoding="utf-8")) if path else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from error


def _flatten(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    for key, table in tables.items():
        if not isinstance(table, dict):
            raise InputError(f"the claim [{prefix[:-1]}] has no `claim` text")
        if not isinstance(table.get("claim"), str):
            yield from _flatten(table, f"{prefix}{key}.")
            continue
        for name, value in table.items():
            if name not in _FIELDS:
                raise InputError(f"the claim [{prefix}{key}] has the unknown field {name}; {nearest(name, _FIELDS)}")
            if value not in (choices := _CHOICES.get(name, [value])):
                raise InputError(f"the claim [{prefix}{key}] has {name} = {value!r}; it must be {' or '.join(choices)}")
        yield prefix + key, table


def check(what: str, ours: Any, bound: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `checks.tsv`."""
    if unknown := bound.keys() - {*_KINDS, "paper", "measure"}:
        raise InputError(f"a check has no bound named {min(unknown)}; {nearest(min(unknown), _KINDS)}")
    criterion = Criterion.of(bound)
    return {"check": what, "ours": shown(ours), "criterion": str(criterion), "passed": criterion.met(ours)}


def key_of(claims: Mapping[str, Any], of: str, name: str) -> str:
    """The key under which a value is recorded. Not every cohort has every claim, so it is enough that one has."""
    known = {key.rpartition(".")[2] if of else key for key in claims if not of or "." in key}
    if name not in known and f"{of}.{name}" not in claims:
        raise InputError(f"there is no claim named {name}; {nearest(name, sorted(known))}")
    return f"{of}.{name}" if of else name


def judged(claim: Mapping[str, Any], ours: Any, no_verdict: str, changed: Mapping[str, Any] | None) -> dict[str, str]:
    """A row of `claims.tsv`. `no_verdict` is why this run's data cannot judge the paper; `changed` holds the
    parameters that are not at their defaults, or is None if that is not known."""
    row = dict.fromkeys(COLUMNS, "") | {name: claim.get(name, choices[0]) for name, choices in _CHOICES.items()}
    row |= {name: shown(claim.get(name, "")) for name in ("claim", "where", "paper", "after_the_fact")}
    if "missing" in claim:
        return row | {"verdict": "not testable", "note": claim["missing"]}
    criterion, ours = Criterion.of(claim), ours if isinstance(ours, Measured) else Measured(ours)
    row["criterion"] = str(criterion)
    if no_verdict or pd.isna(ours.value):
        return row | {"verdict": "not testable", "note": no_verdict or "This run did not compute it."}

    doubt = claim.get("inconclusive", "")  # why the test is not decisive, which never depends on its result
    if not doubt and claim.get("data") == "other" and not claim.get("general"):
        doubt = "The claim is about the paper's own data, and this test used other data."
    agrees, notes = criterion.met(ours.value), [doubt]
    if changed:  # a cause that was traced at the defaults is not offered for other parameters
        notes.append(f"Run with {', '.join(f'{name} = {value}' for name, value in changed.items())}.")
    elif not agrees and "cause" in claim:
        notes.append(("At the default parameters: " if changed is None else "") + claim["cause"])
    phrase = claim.get("result", "{}").replace("{}", shown(ours.value)).format(ours.value)
    return row | {
        "ours": shown(ours.value),
        "verdict": "inconclusive" if doubt else "reproduced" if agrees else "differs",
        "note": " ".join(filter(None, [*notes, claim.get("note", "")])),
        "agrees": str(agrees),
        "result": ours.result or phrase,
        "control": ours.control,
    }


def for_readers(claims: pd.DataFrame) -> pd.DataFrame:
    """Rows of `claims.tsv` under plain headings. Meeting the paper's number and surviving our control stand apart."""
    met = claims["agrees"].map({"True": " (meets our criterion)", "False": " (misses our criterion)"}).fillna("")
    result = claims["result"].where(claims["result"] != "", claims["ours"])  # formats 1 and 2 have no phrase
    shown = claims.assign(result=result + met.where(claims["verdict"] == "inconclusive", ""))
    headings = {"claim": "The paper says", "verdict": "verdict", "paper": "Its number", "result": "We get"}
    headings |= {"control": "Our control", "after_the_fact": "Set after seeing data", "evidence": "evidence"}
    shown = shown.filter(headings).rename(columns=headings).reset_index(drop=True)
    return shown.loc[:, (shown != "").any()]


def read_claims(folder: str | Path = "") -> pd.DataFrame:
    """Every `<notebook>/claims.tsv` in a run's `--out` folder, of any format; by default the project's own.

    Each row gains its `method`, its `notebook`, and as `evidence` the heading in it where the test is made.
    """
    root = Path(folder).expanduser() if folder else bundled("data/results")
    tables = []
    for path in sorted(root.glob("[!.]*/claims.tsv")):
        try:
            table = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
        except ValueError as error:
            raise InputError(f"{path}: not a claims table ({str(error).strip()})") from error
        if list(table.columns) in (COLUMNS[:7], COLUMNS[:9]):  # formats 1 and 2
            table = table.reindex(columns=COLUMNS, fill_value="")
        if list(table.columns) != COLUMNS or not table["verdict"].isin(VERDICTS).all():
            raise InputError(f"{path}: not a claims table, whose columns are {', '.join(COLUMNS)}")
        name, table = path.parent.name, table.replace(r"^'(?=\s*[-=+@])", "", regex=True)  # a guard for spreadsheets
        sections = {claim["claim"]: claim.get("section", "") for claim in declared(name).values()}
        table["evidence"] = [address(name, sections.get(claim, "")) for claim in table["claim"]]
        tables.append(table.assign(method=paper.title if (paper := paper_of(name)) else name, notebook=name))
    if not any(len(table) for table in tables):
        raise InputError(f"{root}: no folder in it has claims in a claims.tsv; give the `--out` folder of a run")
    return pd.concat(tables, ignore_index=True)[["method", "notebook", *COLUMNS, "evidence"]]


def address(notebook: str, section: str) -> str:
    """A link to a heading in a notebook, as Jupyter writes it."""
    return f"{notebook}.ipynb#{quote(section.replace(' ', '-'), safe=':,')}".removesuffix("#")


def tally(claims: pd.DataFrame, by: str = "method") -> pd.DataFrame:
    """The number of claims with each verdict, for each method or notebook."""
    counts = pd.crosstab(claims[by], claims["verdict"])
    return counts.reindex(index=claims[by].unique(), columns=VERDICTS, fill_value=0).rename_axis(columns=None)


def central(claims: pd.DataFrame) -> pd.DataFrame:
    """The papers' main conclusions, each with its verdict, the paper's number, ours, and the notebook that tests it."""
    own = claims[claims["weight"] == "central"]
    columns = ["method", "claim", "verdict", "paper", "ours", "data", "notebook"]
    return own[[*columns, "agrees", "result", "control", "after_the_fact", "evidence"]].reset_index(drop=True)


def coverage(claims: pd.DataFrame) -> pd.DataFrame:
    """For each figure and table in the papers' main texts, the number of `claims` that cite it and are `tested`."""
    rows = []
    for paper in PAPERS:
        own = claims[claims["method"] == paper.title]
        cited = own["where"].map(_cited)
        for item in paper.items:
            verdicts = own["verdict"][[item in items for items in cited]]
            rows.append((paper.title, item, len(verdicts), (verdicts != "not testable").sum()))
    return pd.DataFrame(rows, columns=["method", "item", "claims", "tested"])


def _cited(where: str) -> set[str]:
    """The main text's figures and tables that a `where` names.

    >>> sorted(_cited("Figure 2a, b; Tables 1 to 3 and 5; Supplementary Figure 4"))
    ['Figure 2', 'Table 1', 'Table 2', 'Table 3', 'Table 5']
    """
    items = set()
    for kind, listed in re.findall(r"(?<!Supplementary )(Figure|Table)s? (\d(?:\d|[a-d]\b|, | to | and )*)", where):
        for first, last in re.findall(r"(\d+)(?: to (\d+))?", listed):
            items |= {f"{kind} {i}" for i in range(int(first), int(last or first) + 1)}
    return items
