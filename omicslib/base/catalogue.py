"""Finding notebooks, and reading what each declares: its parameters, and the files that it needs."""

import ast
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from omicslib.base.folders import bundled
from omicslib.errors import InputError, require_unique

SCORECARD = "90_scorecard"  # the one notebook that reads the published results of the others
_NUMBERED = "[0-9][0-9]_*.ipynb"


@dataclass(frozen=True)
class Notebook:
    """A notebook's file, its first heading, and its parameters' defaults and comments.

    `needs` is the list of that name under `omicslib` in the notebook's metadata: what it must be given to analyse a
    user's cohort. Each item is a parameter, or a choice such as "layers or --data paper".
    """

    path: Path
    title: str
    defaults: dict[str, Any]
    comments: dict[str, str]
    needs: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.path.stem


def shipped() -> list[Path]:
    """The files of the project's own notebooks, in order."""
    return sorted(bundled("notebooks").glob("[0-9]*.ipynb"))


def available() -> list[Path]:
    """The numbered notebooks with parameters in `./notebooks`, or else in this folder, or else the shipped ones."""
    in_folder = sorted(Path.cwd().glob(f"notebooks/{_NUMBERED}"))
    here = [path for path in sorted(Path.cwd().glob(_NUMBERED)) if not _is_output(path)]
    found = [[path for path in paths if b'"parameters"' in path.read_bytes()] for paths in (in_folder, here)]
    return found[0] or found[1] or shipped()


def find(wanted: Sequence[str]) -> list[Notebook]:
    """The notebooks with these numbers, names or paths, each once; all of them if none is asked for."""
    own = available()
    paths = dict.fromkeys(_locate(name, own) for name in wanted) if wanted else own
    notebooks = [describe(path) for path in paths]
    require_unique((book.name for book in notebooks), "notebooks would share a folder, since a name comes")
    return notebooks


def describe(path: Path) -> Notebook:
    """Read a notebook's title and its one `parameters` cell, which may only assign literals."""
    try:
        book = json.loads(path.read_text(encoding="utf-8"))
        cells, needs = book["cells"], book["metadata"].get("omicslib", {}).get("needs", [])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: cannot be read as a notebook ({error})") from error
    tagged = ["".join(cell["source"]) for cell in cells if "parameters" in cell["metadata"].get("tags", [])]
    if len(tagged) != 1:
        raise InputError(f"{path}: a notebook needs one cell tagged 'parameters', and this has {len(tagged)}")
    prose = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    heading = re.search(r"^# (.+)", prose, flags=re.MULTILINE)
    defaults, comments, lines = {}, {}, tagged[0].encode().splitlines()
    try:
        for statement in ast.parse(tagged[0]).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value, end_lineno=int(line), end_col_offset=end):
                    defaults[name] = ast.literal_eval(value)
                    comments[name] = lines[line - 1][end:].decode().strip(" #")
                case _:
                    raise ValueError(f"line {statement.lineno}")
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path}: the parameters cell may only assign literals to names ({error})") from error
    return Notebook(path, heading[1] if heading else path.stem, defaults, comments, needs)


def _is_output(path: Path) -> bool:
    """Whether plain papermill wrote this, as `30_mine.ipynb`, say. It must not stand in for notebook 30."""
    return b'"papermill": {' in path.read_bytes() and not (bundled("notebooks") / path.name).exists()


def _locate(name: str, own: list[Path]) -> Path:
    if name.endswith(".ipynb") and Path(name).expanduser().is_file():
        return Path(name).expanduser().resolve()
    for paths in (own, shipped()):
        found = [path for path in paths if name in (path.stem, path.name) or path.stem.startswith(f"{name:0>2}_")]
        if len(found) > 1:
            raise InputError(f"{name} could be {' or '.join(path.stem for path in found)}: give the whole name")
        if found:
            return found[0].resolve()
    hint = [f"did you mean {near}?" for near in get_close_matches(name, [path.stem for path in own], n=1)]
    raise InputError(f"there is no notebook {name!r}; {hint[0] if hint else 'see `omicslib list`'}")
