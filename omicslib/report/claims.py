"""A paper's claims, their criteria, and the verdicts that follow from what a run computed.

A notebook's claims are written down in `data/claims/<notebook>.toml`; docs/claims.md gives the format.
"""

import numbers
import operator
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base.folders import bundled
from omicslib.errors import InputError, nearest

COLUMNS = ["claim", "where", "paper", "ours", "criterion", "verdict", "note", "weight", "data"]
COLUMNS += ["agrees", "result", "control", "after_the_fact"]
VERDICTS = ["reproduced", "differs", "inconclusive", "not testable"]

_BOUNDS: dict[str, Callable[[Any, Any], Any]] = {
    "equals": operator.eq,
    "at_least": operator.ge,
    "at_most": operator.le,
    "above": operator.gt,
    "below": operator.lt,
}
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
    """A value as the claims table prints it.

    >>> shown(1243), shown(0.0174812), shown(True), shown(2e-98)
    ('1243', '0.01748', 'yes', '2e-98')
    """
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{value:.0f}" if 1e4 <= abs(float(value)) < 1e9 else f"{value:z.4g}"
    return str(value)


def declared(notebook: str) -> dict[str, dict[str, Any]]:
    """A notebook's claims by key."""
    return dict(_flatten({key: table for key, table in _read(notebook).items() if key != "gallery"}))


def gallery_items(notebook: str) -> dict[str, dict[str, Any]]:
    """The paper's figures and tables that a notebook remakes, by their numbers."""
    return _read(notebook).get("gallery", {})


def _read(notebook: str) -> dict[str, Any]:
    """The file may lie in `data/claims` or `claims` under the current folder."""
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
        if isinstance(table.get("claim"), str):
            yield prefix + key, _checked(prefix + key, table)
        else:
            yield from _flatten(table, f"{prefix}{key}.")


def _checked(key: str, claim: dict[str, Any]) -> dict[str, Any]:
    for name, value in claim.items():
        if name not in _FIELDS:
            raise InputError(f"the claim [{key}] has the unknown field {name}; {nearest(name, _FIELDS)}")
        if name in _CHOICES and value not in _CHOICES[name]:
            raise InputError(f"the claim [{key}] has {name} = {value!r}; it must be {' or '.join(_CHOICES[name])}")
    return claim


def key_of(claims: Mapping[str, Any], of: str, name: str) -> str:
    """The key under which a value is recorded. Not every cohort has every claim, so it is enough that one has."""
    known = {key.rpartition(".")[2] if of else key for key in claims if not of or "." in key}
    if name not in known and f"{of}.{name}" not in claims:
        raise InputError(f"there is no claim named {name}; {nearest(name, sorted(known))}")
    return f"{of}.{name}" if of else name


def check(what: str, ours: Any, bound: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `checks.tsv`."""
    if unknown := bound.keys() - {*_KINDS, "paper", "measure"}:
        raise InputError(f"a check has no bound named {min(unknown)}; {nearest(min(unknown), _KINDS)}")
    criterion = Criterion.of(bound)
    return {"check": what, "ours": shown(ours), "criterion": str(criterion), "passed": criterion.met(ours)}


def doubt(claim: Mapping[str, Any]) -> str:
    """Why a claim's test is not decisive, or "" if it is. This never looks at the result."""
    if claim.get("data") == "other" and not claim.get("general") and "inconclusive" not in claim:
        return "The claim is about the paper's own data, and this test used other data."
    return claim.get("inconclusive", "")


def judged(claim: Mapping[str, Any], ours: Any, no_verdict: str, changed: Mapping[str, Any] | None) -> dict[str, str]:
    """A row of `claims.tsv`.

    `no_verdict` is the reason why this run's data cannot judge the paper. `changed` holds the parameters that are not
    at their defaults, or is None if that is not known.
    """
    row = dict.fromkeys(COLUMNS, "") | {name: claim.get(name, choices[0]) for name, choices in _CHOICES.items()}
    row |= {name: shown(claim.get(name, "")) for name in ("claim", "where", "paper", "after_the_fact")}
    if "missing" in claim:
        return row | {"verdict": "not testable", "note": claim["missing"]}
    criterion, ours = Criterion.of(claim), ours if isinstance(ours, Measured) else Measured(ours)
    row["criterion"] = str(criterion)
    if no_verdict or pd.isna(ours.value):
        return row | {"verdict": "not testable", "note": no_verdict or "This run did not compute it."}

    agrees, notes = criterion.met(ours.value), [doubt(claim)]
    if changed:  # a cause that was traced at the defaults is not offered for other parameters
        notes.append(f"Run with {', '.join(f'{name} = {value}' for name, value in changed.items())}.")
    elif not agrees and "cause" in claim:
        notes.append(("At the default parameters: " if changed is None else "") + claim["cause"])
    phrase = claim.get("result", "{}").replace("{}", shown(ours.value)).format(ours.value)
    return row | {
        "ours": shown(ours.value),
        "verdict": "inconclusive" if doubt(claim) else "reproduced" if agrees else "differs",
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
