"""Follow-up time and outcome, from the columns and codes that clinical tables use for them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import STATUS, TIME, UNIT, key
from omicslib.errors import InputError, a_few, counted, nearest
from omicslib.preprocess.annotations import TRUTH, are_dates, as_days, event_of, stated, words_of
from omicslib.settings import ENDPOINTS, Change, Settings, advice, listed

DAYS = {"d": 1.0, "w": 7.0, "m": 30.4375, "y": 365.25}
LONGEST = 70 * DAYS["y"]  # no cohort is followed for longer
ENOUGH = 10  # patients, for the values to say anything
_JOINED = "overallsurvival"  # LinkedOmics repeats the time and the outcome in this column, as "100,1"
_DIGIT = re.compile(r"[012]([.,]0+)?([eE][+-]?0+)?")
_CODES = "0/1, 1/2 (2 is dead), alive/dead, living/deceased, censored/event, no/yes, false/true, 0:LIVING/1:DECEASED"
_EITHER_WAY = r"ce?ns[or]|cens$|alive|living|survived|^(overall)?survival$"  # under these, 1 may be the event or not


@dataclass
class Outcomes:
    """The search for outcomes in a table of text by patient. Columns go by their positions, since names may repeat."""

    cells: pd.DataFrame
    settings: Settings
    numbers: Callable[[int], np.ndarray]  # reads a column as floats
    error: Callable[..., InputError]  # of a cause and any row; it names the file and the line

    def __post_init__(self) -> None:
        self.names, self.columns = self.cells.columns, [column for _, column in self.cells.items()]
        self.keys = list(map(_key, self.names))
        self.changes: list[Change] = []

    def read(self, units: Sequence[str]) -> tuple[pd.DataFrame, dict[int, tuple[str, str]], list[Change]]:
        """Each patient's `time` in days and `event`; the columns used, and why; and what was done.

        `units` is any second row of the header.
        """
        endpoint, status, times = self._choose()
        event = self._events(status)
        event = event if "event_code" in self.settings else self._checked(endpoint, status, event)
        codes = list(self.columns[status][event == 1].unique())
        plain = all(map(_DIGIT.fullmatch, codes)) and np.isfinite(event).sum() == len(stated(self.columns[status]))
        visits, dated = not times, bool(times) and are_dates(self.columns[times[0]])
        if visits or dated:
            days, times, how = self._from_dates(times, event) if dated else self._from_visits(event)
        else:
            days, how = self._in_days(times[0], units[times[0]] if units else "")
        frame = self._by_patient(pd.DataFrame({"time": days, "event": event}, self.cells.index), visits or dated)
        frame.attrs["endpoint"] = ENDPOINTS.get(endpoint, "survival")
        # Columns that are named for an endpoint follow from it, so that a user who changes it need not change them.
        # So does the code of the event, if it is a word or if other columns have had a say.
        named = visits or (endpoint and STATUS[endpoint].fullmatch(self.keys[status]))
        follow = "#" * bool(named and not {"time_column", "event_column"} & set(self.settings))
        guess = {"endpoint": endpoint, f"{follow}time_column": "" if visits else list(self.names[times])}
        guess |= {f"{follow}event_column": self.names[status], f"{follow or '#' * (not plain)}event_code": codes}
        text = f"Survival is read from {a_few(self.names[times])} and {self.names[status]}. The time is {how}."
        used = dict.fromkeys([*times, *(i for i, name in enumerate(self.names) if name == _JOINED)], ("time", how))
        used[status] = "event", f"{a_few(codes)} is the event, in {frame['event'].sum():,} of {len(frame):,} patients"
        return frame, used, [Change(text, guess=guess), *self.changes]

    def _caution(self, text: str) -> None:
        self.changes.append(Change(text, True))

    def _where(self, test: Callable[[str], object]) -> list[int]:
        """The columns whose keys pass a test."""
        return [i for i, name in enumerate(self.keys) if test(name)]

    def _choose(self) -> tuple[str, int, list[int]]:
        """The endpoint, its column of status, and its column of times or those of dates; none, for days to visits."""
        if (wanted := str(self.settings.get("endpoint", "")).upper()) not in ("", *ENDPOINTS):
            raise self.error(f"`endpoint` is {wanted}; {nearest(wanted, ENDPOINTS)}")
        given_status, given_times = self._given("event_column"), self._given("time_column")
        given = [self.keys[i] for i in given_status + given_times]
        named = [name for name in ENDPOINTS if any(TIME[name].fullmatch(k) or STATUS[name].fullmatch(k) for k in given)]
        if len(mixed := sorted({*named, wanted} - {""})) > 1:
            self._caution(f"the settings name the columns of different endpoints: {a_few(mixed)}")
        # A plain `time` and `event` are whatever the user says that they are.
        for endpoint in [wanted, ""] if wanted else [*named[-1:], "", "OS"] if given else words.ENDPOINT_NAMES:
            for status in given_status[:1] or self._status_column(endpoint):
                times = given_times or self._time_column(endpoint, status)
                if not times and endpoint == "OS" and not (times := self._time_column("", status)):
                    if set(self.keys) & {*words.TO_DEATH, *words.TO_CONTACT}:
                        return "OS", status, []
                    times = self._dates()[1]
                if times and endpoint not in ("", "OS") and not wanted and not given:
                    used = " and ".join(self.names[[times[0], status]])
                    self._caution(f"there is no overall survival, so the outcome is that of {used}")
                if times:
                    return endpoint or wanted, status, times
        cause = f"no columns of {ENDPOINTS.get(wanted, 'survival')} were found among {a_few(self.names, 6)}"
        mend = f"set `time_column` and `event_column`{self._candidates()}"
        raise self.error(f"{cause}; {mend}, or give a table that has no outcomes as `samples`")

    def _given(self, setting: str) -> list[int]:
        """The columns that a setting names."""
        value, names, keys = self.settings.get(setting), list(self.names), list(map(key, self.names))
        wanted = [value] if isinstance(value, str) and key(value) in keys and value else listed(value)
        for name in (name for name in wanted if key(name) not in keys):
            raise self.error(f"`{setting}` is {name}, which is not here; {nearest(name, names)}")
        return [names.index(name) if name in names else keys.index(key(name)) for name in wanted]

    def _status_column(self, endpoint: str) -> list[int]:
        named = self._where(STATUS[endpoint].fullmatch)
        # A bare `OS` is the outcome in Xena's tables, and the time in many others.
        named = [i for i in named if not TIME[endpoint].fullmatch(self.keys[i]) or _holds_codes(self.columns[i])]
        if endpoint == "OS":
            named += [self.keys.index(name) for name in words.VITAL if name in self.keys]
            named.sort(key=lambda i: bool(re.search("followup|^fus?tatus|^eos$", self.keys[i])))  # these are vague
            # The words "dead" and "alive" say what a column is, whatever it is called.
            named = named or [i for i in self._where(lambda k: not words.is_outcome(k)) if {0, 1} <= {*self._deaths(i)}]
        return self._only([i for i in named if not are_dates(self.columns[i])])

    def _time_column(self, endpoint: str, status: int) -> list[int]:
        keys, others = self.keys, ("year", "month", "day", "week", *words.TO_DEATH)
        named = [i for i in self._where(TIME[endpoint].fullmatch) if i != status and keys[i] not in others]
        named = [i for i in named if re.search(rf"time|{UNIT}", keys[i]) or not _holds_codes(self.columns[i])]
        named = [i for i in named if not _is_calendar(self.columns[i])]
        named = [i for i in named if self.names[i] != _JOINED] or named
        # A time to death, or a follow-up beside one, holds for only some of the patients.
        if any(re.search("todeath|death(time|day|month|year)", name) for name in keys):
            named = [i for i in named if not re.search("followup|death", keys[i])]
        named.sort(key=lambda i: (bool(re.search("followup|fu", keys[i])), keys[i] != "time", "day" not in keys[i]))
        return self._only(named)

    def _only(self, columns: list[int]) -> list[int]:
        """The first of the columns, if any, unless another of the same name contradicts it."""
        if columns and len(self.cells[[name := self.names[columns[0]]]].T.drop_duplicates()) > 1:
            raise self.error(f"two columns are called {name!r}, and they differ; remove one")
        return columns[:1]

    def _dates(self, ends: Sequence[int] = ()) -> tuple[list[int], list[int]]:
        """The columns of dates that may be the patients' entry, and those of their death or last contact."""
        dates = {i: words_of(column.name) for i, column in enumerate(self.columns) if are_dates(column)}
        dates = {i: name for i, name in dates.items() if not re.search("birth|dob|relapse|recur|progress", name)}
        ends = ends or [i for i in dates if re.search(r"dea[dt]|died|dod|last|follow|\bfu|cens|\bend", dates[i])]
        starts = [i for i in dates if i not in ends]
        return [i for i in starts if re.search("diagnos|dx", dates[i])] or starts, list(ends)

    def _candidates(self) -> str:
        """The columns whose values could be a time and an outcome, for a message."""
        values = {column.name: set(stated(column)) for column in self.columns if not _is_calendar(column)}
        times = [name for name, own in values.items() if len(own) > 2 and re.fullmatch(r"[\d.,]+", "".join(own))]
        codes = {name: sum(bool(_DIGIT.fullmatch(c)) or event_of(c) >= 0 for c in own) for name, own in values.items()}
        events = [name for name, own in values.items() if len(own) == codes[name] == 2]
        if not times and (dates := self.names.difference(list(values))).size:
            return f" (dates, as in {a_few(dates)}, are written as 2020-01-31, and the date of entry is named first)"
        if len(times) == len(events) == 1:
            return f" (by their values, {advice(time_column=times[0], event_column=events[0])})"
        return f" (by their values, one of {a_few(times, 8)} and one of {a_few(events, 8)})" if times and events else ""

    def _events(self, status: int) -> np.ndarray:
        """1 where the event happened, 0 where it did not, and NaN where that is unknown."""
        column, name = self.columns[status], self.names[status]
        known = column[~column.str.lower().isin(words.MISSING)]
        if codes := listed(code := self.settings.get("event_code")):
            if not (happened := column.map(_code).isin([_code(each) for each in [str(code), *codes]])).any():
                raise self.error(f"`event_code` is {code}, but {name!r} holds {a_few(known.unique(), 6)}")
            return np.where(column.isin(known), happened, np.nan)
        meaning, digits = {}, {cell: float(cell[0]) for cell in known.unique() if _DIGIT.fullmatch(cell)}
        if (spelt := _spelt(name)) and all(cell[0] in spelt for cell in digits):
            meaning, digits = {cell: spelt[cell[0]] for cell in digits}, {}
        for cell in known[~known.isin([*digits, *meaning])].unique():
            meaning[cell] = np.nan if {"T", "N"} <= set(known.str.upper()) else event_of(cell)  # tumour and normal
            if (coded := re.match(r"([01]) ?:", cell)) and ("TUMOR" in cell.upper() or np.isnan(meaning[cell])):
                meaning[cell] = float(coded[1])  # as in cBioPortal's 1:Recurred
            if np.isnan(meaning[cell]):
                cause = f"{cell[:60]!r} in column {name!r} is not a known status; the codes are {_CODES}"
                raise self.error(f"{cause}, or set `event_code`", list(column).index(cell))
        if one_two := 2 in digits.values():
            if 0 in digits.values() or meaning:
                row = list(column.map(digits)).index(2)
                raise self.error(f"column {name!r} mixes 2 with other codes; `event_code` says which is the event", row)
            self.changes.append(Change("The status is coded as in R: 1 is censored, 2 is dead (`event_code` sets it)."))
        return column.map(meaning | {cell: value - one_two for cell, value in digits.items()}).to_numpy(dtype=float)

    def _checked(self, endpoint: str, status: int, event: np.ndarray) -> np.ndarray:
        """The events, held against every other column that says who died."""
        name, counts = self.names[status], stated(self.columns[status]).value_counts()
        confirmed = worded = bool(_spelt(name)) or not all(c in TRUTH or _DIGIT.fullmatch(c) for c in counts.index)
        for i in (i for i in range(len(self.keys)) if i != status and endpoint in ("", "OS", "DSS")):
            both = ~np.isnan((dead := self._deaths(i)) + event)
            differ, other = both & (dead != event), self.names[i]
            living_have_it = endpoint == "OS" or (event[dead != 1] == 0).sum() < 0.1 * (dead != 1).sum()
            if both.sum() >= 3 and differ.sum() >= 0.9 * both.sum() and not worded and living_have_it:
                self._caution(f"in {name}, 1 means alive, as {other} shows (`event_code` sets it)")
                return 1 - event
            if endpoint == "OS" and self.keys[i] not in words.TO_DEATH:
                if differ.sum() > max(2, 0.05 * both.sum()):
                    cause = f"{name} and {other} disagree on {differ.sum():,} patients"
                    raise self.error(f"{cause}: set `event_column` and `event_code`")
                event = np.where(differ, np.nan, event)  # such a patient is left out, by name
            confirmed |= both.sum() >= 3 and differ.sum() <= 0.1 * both.sum()
        if re.search(_EITHER_WAY, self.keys[status]) and not confirmed:
            options = " or ".join(f"{advice(event_code=code)} for {n:,} events" for code, n in counts.items())
            raise self.error(f"in {name}, either code may mean the event, so set `event_code`: {options}")
        return event

    def _deaths(self, column: int) -> np.ndarray:
        """What a column says of who died, if it is one that says so beyond doubt."""
        cells, name = self.columns[column].str.lower(), self.keys[column]
        if name in words.TO_DEATH:
            return np.where(cells.str.match(r"[1-9]"), 1.0, np.nan)
        if name in ("alive", "living", "survived", "dead", "died", "deceased"):
            return np.abs(cells.map(TRUTH).to_numpy(dtype=float) - (name[0] != "d"))
        vital = cells.map({cell: event_of(cell, only_death=True) for cell in cells.unique()}).astype(float)
        of_disease = re.search("dss|specific", name)  # there, a death from another cause counts as alive
        worded = (vital.notna() | cells.isin(words.MISSING)).mean() >= 0.8
        return vital.to_numpy() if worded and not of_disease else np.full(len(vital), np.nan)

    def _in_days(self, column: int, second_row: str) -> tuple[np.ndarray, str]:
        """A column of times in days, and its unit: as set, as named, or else as the longest follow-up suggests."""
        times, name = self.numbers(column), self.names[column]
        if unit := str(self.settings.get("time_unit", "")).lower():
            if not re.fullmatch(UNIT, unit):
                raise self.error(f"`time_unit` is {unit}; it must be days, weeks, months or years")
            return times * DAYS[unit[0]], f"in {unit}"
        named = re.search(rf"^({UNIT})|({UNIT})$", self.keys[column]) or re.fullmatch(UNIT, key(second_row))
        finite = times[np.isfinite(times)]
        longest = np.quantile(finite, 0.98) if len(finite) >= ENOUGH else np.nan  # one slip of the pen does not count
        unit = named[0] if named else "years" if longest <= 30 else "months" if longest <= 365 else "days"
        if longest * DAYS[unit[0]] > LONGEST:
            mend = advice(time_unit="days") if longest <= LONGEST else "another `time_column`"
            raise self.error(f"{name} goes up to {finite.max():g}, which is no follow-up in {unit}: give {mend}")
        if (unit != "days" and not named) or longest * DAYS[unit[0]] < 30:
            mend = f"set `time_unit`, as in {advice(time_unit='months' if unit != 'months' else 'days')}"
            self._caution(f"{name} goes up to {finite.max():g}, and is taken as {unit}. If it is not, {mend}")
        self.changes.append(Change("", guess={f"{'#' * bool(named)}time_unit": unit}))
        return times * DAYS[unit[0]], f"in {unit}" + ("" if named else ", to judge by its values (`time_unit` sets it)")

    def _from_visits(self, event: np.ndarray) -> tuple[np.ndarray, list[int], str]:
        deaths, contacts = (self._where(names.__contains__) for names in (words.TO_DEATH, words.TO_CONTACT))
        if not deaths or not contacts:
            lacking, who = ("days_to_last_follow_up", "the living") if deaths else ("days_to_death", "the dead")
            raise self.error(f"there is no column {lacking}, so {who} have no time; `time_column` names one for all")
        days = self._to_last(event, *([self.numbers(i) for i in columns] for columns in (deaths, contacts)))
        return days, deaths + contacts, "the days to death for the dead, and to the last follow-up for the living"

    def _from_dates(self, columns: list[int], event: np.ndarray) -> tuple[np.ndarray, list[int], str]:
        """The days from the date of entry to that of death or last contact. Of several set, the first is entry."""
        given = "time_column" in self.settings and len(columns) > 1
        starts, ends = (columns[:1], columns[1:]) if given else (self._dates(columns)[0], columns)
        names = list(self.names[starts + ends])
        if len(starts) != 1:
            chosen = [names[0], *self.names[ends]]
            mend = "name it first in `time_column`" + f": {advice(time_column=chosen)}" * bool(starts)
            raise self.error(f"it is unclear from which date to count ({a_few(names)}), so {mend}")
        if len(readings := as_days(pd.Series(self.cells.iloc[:, starts + ends].to_numpy().ravel()))) > 1:
            raise self.error(f"in {a_few(names)}, the day or the month may come first: write dates as 2020-01-31")
        entry, *later = readings[0].to_numpy(dtype=float).reshape(len(event), -1).T
        days = np.fmax.reduce(spans := np.array(later) - entry)
        if (days < 0).mean() > 0.1 or (days > LONGEST).mean() > 0.1:
            raise self.error(f"the days from {names[0]} to {a_few(names[1:])} are no follow-up: set `time_column`")
        dead = np.isin(ends, self._where(re.compile("(?!.*(last|cens)).*(dea[dt]|died|dod)").match))
        days = self._to_last(event, spans[dead], spans[~dead]) if 0 < dead.sum() < len(ends) else days
        return days, starts + ends, f"the days from {names[0]} to {' or '.join(names[1:])}"

    def _to_last(self, event: np.ndarray, deaths: ArrayLike, contacts: ArrayLike) -> np.ndarray:
        """The day of death or of last contact. Whoever has a day of death died, which changes `event`."""
        death, contact = np.fmax.reduce(deaths), np.fmax.reduce(contacts)
        if (died := (doubted := (event == 0) & (death > 0)) & ~(contact > death)).any():
            self._caution(f"taken as dead, since they have a day of death: {a_few(self.cells.index[died])}")
        event[doubted] = np.where(died, 1, np.nan)[doubted]
        return np.asarray(np.where(event == 1, death, contact))

    def _by_patient(self, rows: pd.DataFrame, latest: bool) -> pd.DataFrame:
        """Merge each patient's rows, and leave out those with no outcome. With `latest`, rows are visits."""
        if repeats := rows.index.duplicated().sum():
            self.changes.append(Change(f"Further rows of the same patient, merged: {repeats:,}."))
        kinds, frame = (grouped := rows.groupby("patient", sort=False)).nunique(), grouped.max()
        if (differing := (kinds["event"] > 1) | ((kinds["time"] > 1) & (not latest))).any():
            cause = f"patient {differing.idxmax()} is repeated, with a different time or status; see `patient_column`"
            raise self.error(cause, int(np.flatnonzero(rows.index == differing.idxmax())[-1]))
        timed = frame["time"].between(0, np.inf, inclusive="left")
        if not (usable := timed & frame["event"].notna()).any():
            raise self.error("no patient has both a time of zero or more and a status")
        lost = (~timed).groupby(frame["event"]).agg(["sum", "mean"])
        if len(lost) == 2 and lost["sum"].max() >= 3 and lost["mean"].max() - lost["mean"].min() > 0.5:
            who, others = ("living", "dead") if lost["mean"].idxmax() == 0 else ("dead", "living")
            cause = f"{lost['mean'].max():.0%} of the {who} have no time, so mostly the {others} would be analysed"
            raise self.error(f"{cause}: set `time_column` to one that all have (GDC has the living's in follow_up.tsv)")
        if len(names := frame.index[~usable]):
            self._caution(f"left out {counted(len(names), 'patient')} with no usable time or status: {a_few(names)}")
        return frame[usable].astype({"event": bool})


def _spelt(name: str) -> dict[str, float]:
    """The codes that a heading spells out, as in `Censor (alive=0; dead=1)`, each with 1 if it is the event."""
    pairs = re.findall(r"([a-z]+) ?[=:] ?([012])\b", name.lower())
    pairs = pairs or [pair[::-1] for pair in re.findall(r"\b([012]) ?[=:,-] ?([a-z]+)", name.lower())]
    codes = {code: event_of(word) for word, code in pairs if word not in TRUTH}
    if len(codes) == 1 and not set(codes) - {"0", "1"}:
        codes |= {str(1 - int(code)): 1 - value for code, value in codes.items()}
    return codes if set(codes.values()) == {0, 1} else {}


def _key(name: str) -> str:
    """A heading's key. One that spells out its codes names an outcome, whatever else it says."""
    if not _spelt(name):
        return key(name)
    plain = re.sub(r"cens\w*", "status", key(re.split(r"[(\[]", name)[0]))
    return plain if words.is_outcome(plain) else "vitalstatus" if re.search("(?i)dea[dt]|died|deceas", name) else plain


def _holds_codes(column: pd.Series) -> bool:
    return not any(re.fullmatch(r"[-\d.,]*\d", cell) and not _DIGIT.fullmatch(cell) for cell in column)


def _is_calendar(column: pd.Series) -> bool:
    """Whether a column holds points in time: dates, years, Excel's numbers for days, or such as 20200131."""
    numbers = pd.to_numeric(column, errors="coerce").dropna()
    return are_dates(column) or (len(numbers) >= ENOUGH and (numbers.between(1950, 2050) | (numbers > LONGEST)).all())


def _code(cell: str) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.strip().lower())
