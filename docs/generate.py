"""Write the pages that follow from the code and the results: docs/api/, the gallery, and the README's verdicts.

python docs/generate.py
"""

import inspect
import re
import tomllib
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from omicslib.base import catalogue
from omicslib.papers import PAPERS, Paper, paper_of
from omicslib.report import central, read_claims, tally
from omicslib.report.claims import about, address, shown

ROOT = Path(__file__).parent.parent
_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", flags=re.MULTILINE)
_LISTS = ("Parameters", "Attributes", "Raises")
_ROWS, _COLUMNS = 10, 8  # of a table in the gallery


def pages() -> dict[Path, str]:
    """Each generated file, with its content."""
    chosen = tomllib.loads((ROOT / "docs/api/names.toml").read_text(encoding="utf-8"))
    found = {ROOT / f"docs/api/{name}.md": _page(name, tasks) for name, tasks in chosen.items()}
    before, _, after = re.split(r"<!-- /?central claims -->\n", (ROOT / "README.md").read_text(encoding="utf-8"))
    verdicts = _table(tally(central(read_claims())).rename_axis("Central claims").reset_index())
    found[ROOT / "README.md"] = f"{before}<!-- central claims -->\n{verdicts}\n<!-- /central claims -->\n{after}"
    return found | {ROOT / "figures/README.md": "\n\n".join(_gallery()) + "\n"}


def _gallery() -> Iterator[str]:
    yield "# Gallery\n\n<!-- Made from data/claims and the results by docs/generate.py. -->"
    yield (
        "Every figure and table of the four papers, remade from public data. Read it with the paper in hand. "
        "[The scorecard](../notebooks/90_scorecard.ipynb) has the verdicts on what the papers conclude from them."
    )
    yield " · ".join(f"[{paper.title}](#{paper.title.lower().replace(' ', '-')})" for paper in PAPERS)
    for paper in PAPERS:
        yield f"## {paper.title}\n\n[{paper.citation}](../docs/references.md#{_anchor(paper)})."
        own = (path.stem for path in catalogue.shipped() if paper_of(path.stem) == paper)
        books = {name: about(name).get("gallery", {}) for name in own}
        for item in paper.items:
            yield f"### {item}"
            for notebook, items in books.items():
                yield from _item(notebook, items[item]) if item in items else ()


def _anchor(paper: Paper) -> str:
    return re.sub(r"( et al\.)? ", "-", paper.citation).lower()


def _item(notebook: str, item: Mapping[str, Any]) -> Iterator[str]:
    link = f"[Notebook {notebook[:2]}](../notebooks/{address(notebook, item.get('section', ''))})"
    yield f"**{item['title'].rstrip('.')}.** {item['compares']} {link}."
    for name in item.get("shows", []):
        if name.endswith(".tsv"):
            table = pd.read_csv(ROOT / (path := f"data/results/{notebook}/{name}"), sep="\t")
            yield _table(table.iloc[:_ROWS, :_COLUMNS])
            yield f"[The whole table](../{path}) has {len(table):,} rows and {table.shape[1]} columns."
        else:
            yield f"![{item['title']}]({notebook}/{name}.png)"
    if "needs" in item:
        yield f"The paper's own version needs data that we do not have: {item['needs'].rstrip('.')}."
    if "command" in item:
        yield f"With your own copy:\n\n```sh\n{item['command']}\n```"


def _table(table: pd.DataFrame) -> str:
    cells = table.map(lambda value: "" if pd.isna(value) else shown(value).replace("|", "\\|"))
    rows = [[re.sub(r"^Unnamed: \d+$", "", name) for name in table], ["---"] * table.shape[1], *cells.to_numpy()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _page(name: str, tasks: Mapping[str, list[str]]) -> str:
    """A module's chosen names by task, and then a line for each of its others."""
    module = import_module(f"omicslib.{name}")
    parts = [f"# `omicslib.{name}`", "<!-- Made from the docstrings and names.toml by docs/generate.py. -->"]
    parts.append(_markdown(module.__doc__ or ""))
    for task, labels in tasks.items():
        parts += [f"## {task}", *(part for label in labels for part in _entries(label, getattr(module, label)))]
    chosen, helpers = {label for labels in tasks.values() for label in labels}, []
    for label in sorted(set(getattr(module, "__all__", None) or dir(module)) - chosen, key=lambda x: (x.lower(), x)):
        value = getattr(module, label)
        if label[0] != "_" and callable(value) and getattr(value, "__module__", "").startswith("omicslib"):
            helpers.append(_line(label, value))
    if helpers:
        parts += ["## The notebooks' helpers", "`help(name)` has each one's arguments.", "\n".join(helpers)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _line(label: str, value: Any) -> str:
    summary = " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split())
    return f"- `{label}`: {_markdown(summary)}"


def _entries(label: str, value: Any) -> Iterator[str]:
    yield f"### `{label}{_signature(value)}`"
    yield _markdown(inspect.getdoc(value) or "")
    lines = []
    for name, member in vars(value).items() if inspect.isclass(value) else ():
        member = getattr(member, "__func__", member)
        is_member = inspect.isfunction(member) or hasattr(member, "fget") or hasattr(member, "attrname")
        if name[0] != "_" and is_member and member.__doc__:
            lines.append(_line(f".{name}{_signature(member)}", member))
    yield "\n".join(["**Members**\n", *lines] if lines else [])


def _signature(value: Any) -> str:
    """The arguments and their defaults, without the annotations."""
    if not callable(value):
        return ""
    signature = inspect.signature(value)
    plain = [
        each.replace(annotation=each.empty)
        for name, each in signature.parameters.items()
        if name not in ("self", "cls") and name[0] != "_"
    ]
    return str(signature.replace(parameters=plain, return_annotation=signature.empty))


def _markdown(docstring: str) -> str:
    """A numpydoc docstring as Markdown."""
    text = re.sub(
        r":math:`(.+?)`",
        lambda found: f"$`{' '.join(found[1].split())}`$",
        inspect.cleandoc(docstring),
        flags=re.DOTALL,
    )
    text = re.sub(r"^\.\. math::\s*(.+?)(?=\n\n|\Z)", r"```math\n\1\n```", text, flags=re.DOTALL | re.MULTILINE)
    text = re.sub(r"^>>> .*?(?=\n\n|\Z)", r"```pycon\n\g<0>\n```", text, flags=re.DOTALL | re.MULTILINE)
    summary, *sections = _SECTION.split(text)
    parts = [summary.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title in _LISTS or re.match(r"[\w, *]+\n    \S", body):
            items = re.findall(r"^(\S.*)\n?((?:    .*\n?)*)", body, flags=re.MULTILINE)
            parts.append(
                f"**{title}**\n\n" + "\n".join(f"- `{name}`: {' '.join(text.split())}" for name, text in items)
            )
        else:
            parts.append(body.strip() if title == "Examples" else f"**{title}.** {body.strip()}")
    return "\n\n".join(parts)


if __name__ == "__main__":
    for path, content in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(content, encoding="utf-8")
