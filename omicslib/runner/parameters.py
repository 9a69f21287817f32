"""Turning what was typed on the command line, or written in a file, into a notebook's parameters."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from omicslib.base.catalogue import Notebook, describe, shipped
from omicslib.errors import InputError, nearest
from omicslib.settings import SETTINGS, is_setting

DATA = ("example", "paper")
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}

Text = str | list[Any] | dict[str, Any]  # as typed; lists and mappings hold more of it


class _Loader(yaml.BaseLoader):
    """Leaves each value as text, so that `no`, `1e-3` and `007` are typed by the default and not by YAML."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        null = ("null", "Null", "NULL", "~", "")  # an entry that is one of these, without quotes, was not given
        node.value = [(key, value) for key, value in node.value if value.value not in null or value.style]
        return super().construct_mapping(node, deep)


def once_each(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Names and values as a dict. A name with two different values is refused, since one would be lost."""
    given: dict[str, Any] = {}
    for name, value in pairs:
        if given.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice, as {given[name]!r} and {value!r}; write a list as a,b")
    return given


def from_files(paths: Iterable[str], notebooks: Sequence[Notebook]) -> dict[str, Text]:
    """The entries of papermill's parameter files. These serve many notebooks, so any shipped one may know a name."""
    given: dict[str, Text] = {}
    for path in paths:
        if not isinstance(content := load(Path(path).expanduser().read_bytes(), path), dict):
            raise InputError(f"{path}: expected a line `NAME: VALUE` for each parameter")
        settings = content["settings"] if isinstance(content.get("settings"), dict) else {}
        check_names([*notebooks, *map(describe, shipped())], [*content, *settings], f"{path}: ")
        given = overlaid(given, content)
    return given


def overlaid(under: Mapping[str, Text], over: Mapping[str, Text]) -> dict[str, Text]:
    """The second parameters in place of the first, with each setting under its own name.

    >>> overlaid({"clinical.sheet": "A", "decimal": ",", "k": "5"}, {"k": "6", "settings": "{sheet: B}"})
    {'decimal': ',', 'sheet': 'B', 'k': '6'}
    """
    over = dict(over)
    settings = load(text, "settings") if isinstance(text := over.get("settings"), str) else text
    if isinstance(settings, dict) and all(map(is_setting, settings)):
        del over["settings"]
        over = settings | {name: value for name, value in over.items() if value or name not in settings}
    return {name: value for name, value in under.items() if name.rpartition(".")[2] not in over} | over


def check_names(notebooks: Sequence[Notebook], names: Iterable[str], where: str = "") -> None:
    """Refuse a name that none of the notebooks declares, and suggest the nearest."""
    known = list(dict.fromkeys(name for notebook in notebooks for name in notebook.defaults))
    for name in names:
        if name not in known and not ("settings" in known and is_setting(name)):
            who = f"{notebooks[0].name} has no" if len(notebooks) == 1 else "none of the notebooks has a"
            hint = nearest(name, [*known, *(SETTINGS if "settings" in known else ())])
            raise InputError(f"{where}{who} parameter {name!r}; {hint}")


def typed(notebook: Notebook, given: Mapping[str, Text]) -> dict[str, Any]:
    """Those of the given parameters that the notebook declares, each as the type of its default."""
    values = {}
    for name, text in given.items():
        if name in notebook.defaults:
            default = notebook.defaults[name]
            # One file's list may go to a notebook that takes several cohorts, and to one that takes one.
            alone = isinstance(default, str) and isinstance(text, list) and len(text) < 2
            values[name] = convert(name, next(iter(text), "") if alone else text, default)
    if values.get("data", DATA[0]) not in DATA:
        raise InputError(f"data is 'example' or 'paper', not {values['data']!r}; give a file as expression, say")
    return with_settings(notebook, values, given)


def with_settings(notebook: Notebook, values: dict[str, Any], given: Mapping[str, Text]) -> dict[str, Any]:
    """Typed parameters, with those of the given settings that are no parameters of their own added to `settings`."""
    settings = {name: text for name, text in given.items() if name not in notebook.defaults and is_setting(name)}
    if settings and "settings" in notebook.defaults:
        return values | {"settings": {**notebook.defaults["settings"], **values.get("settings", {}), **settings}}
    return values


def why_not(notebook: Notebook, given: Mapping[str, Text], files: set[str]) -> str:
    """Why a notebook cannot analyse the user's `files`, or "" if it can or there are none."""
    present = {name for name, value in given.items() if value} | {f"--data {given.get('data')}"}
    if files and (lacks := [need for need in notebook.needs if present.isdisjoint(need.split(" or "))]):
        return f"needs {', and '.join(lacks)}"
    if files and files.isdisjoint(notebook.defaults):
        return "takes none of these files"
    several = [name for name in sorted(files) if isinstance(given[name], list) and len(given[name]) > 1]
    return next((f"takes one file as {name}" for name in several if isinstance(notebook.defaults.get(name), str)), "")


def files_among(notebooks: Sequence[Notebook], given: Mapping[str, Text]) -> set[str]:
    """The parameters that hold a user's files. Gene sets and their like do not count beside the papers' cohorts."""
    needs = [need for notebook in (*notebooks, *map(describe, shipped())) for need in notebook.needs]
    needed = {name for need in needs for name in need.split(" or ")}
    files = {name for name, text in given.items() if text and (name in needed or any(map(as_file, texts_in(text))))}
    return files if files & needed or given.get("data") != "paper" else set()


def convert(name: str, text: Text, default: Any) -> Any:
    """Text as the type of a default. A list's items follow the default's first item, and are text if it is empty."""
    if isinstance(default, list | tuple):
        items = split(text) if isinstance(text, str) else text
        if isinstance(items, list):
            like = next((item for item in default if isinstance(item, float)), default[0] if default else "")
            return [convert(name, item, like) for item in items]
    elif isinstance(default, dict):
        entries = load(text, name) if isinstance(text, str) else text
        if isinstance(entries, dict):
            like = next(iter(default.values()), None)
            return {key: convert(name, entry, default.get(key, like)) for key, entry in entries.items()}
    elif default is None:
        return _untyped(text)
    elif isinstance(text, str):
        with suppress(KeyError, ValueError):
            return _scalar(text, type(default))
    kinds = {bool: "true or false", int: "a whole number", float: "a number", str: "one value", dict: "{name: value}"}
    raise InputError(f"{name} takes {kinds.get(type(default), 'a list')}, not {text!r}")


def split(text: str) -> list[str]:
    """The items of `a,b` or `[a, b]`. Commas in quotes, in brackets or in the name of a file that exists stay.

    >>> split("-1,2"), split("['a, b', c]"), split("[1, 2],[3]"), split("[]")
    (['-1', '2'], ['a, b', 'c'], ['[1, 2]', '[3]'], [])
    """
    if as_file(text):
        return [text]
    with suppress(ValueError):  # as a notebook prints a list in the command that remakes it, with escapes
        if isinstance(items := json.loads(text), list) and all(isinstance(item, str) for item in items):
            return items
    items = _items(text)
    if len(items) == 1 and text.strip().startswith("[") and text.strip().endswith("]"):
        return _items(text.strip()[1:-1])
    return items


def load(text: str | bytes, where: str) -> Any:
    """YAML with every value left as text."""
    try:
        return yaml.load(text, Loader=_Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{where}: not valid YAML ({' '.join(str(error).split())})") from error


def as_file(text: str) -> Path | None:
    """The file that some text names, if there is one."""
    with suppress(OSError, RuntimeError, ValueError):  # too long for a name, an unknown ~user, a null byte
        if (path := Path(text).expanduser()).is_file():
            return path
    return None


def as_text(value: Any) -> str:
    """A value as it would be typed."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_text, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def texts_in(value: Any) -> Iterator[str]:
    """The strings in a value, however deep in its lists and mappings."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Iterable):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(item)


def _items(text: str) -> list[str]:
    items, depth = [""], 0
    for piece in re.findall(r"""(?<!\w)(?:"[^"]*"|'[^']*')|.""", text, flags=re.DOTALL):
        depth += (piece in ("[", "{")) - (piece in ("]", "}"))
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    return [re.sub(r"""^(["'])(.*)\1$""", r"\2", item.strip()) for item in items if item.strip()]


def _scalar(text: str, kind: type) -> Any:
    if kind is str:
        return text
    if kind is bool:
        return _FLAGS[text.strip().lower()]
    with suppress(ValueError, OverflowError):
        return kind(int(text))
    number = float(text)
    if not math.isfinite(number) or kind(number) != number:
        raise ValueError(text)
    return kind(number)


def _untyped(text: Text) -> Any:
    """A default of None says nothing of the type, so the text's own form decides."""
    if isinstance(text, dict):
        return {key: _untyped(entry) for key, entry in text.items()}
    if isinstance(text, list) or text.startswith("["):
        return [_untyped(item) for item in (text if isinstance(text, list) else split(text))]
    for kind in (int, float, bool):
        with suppress(KeyError, ValueError):
            return _scalar(text, kind)
    return None if text.lower() in ("none", "null") else text
