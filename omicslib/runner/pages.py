"""HTML that needs no script and no network: a notebook's cells, tables that fit each screen, and sealed pages."""

import ast
import functools
import hashlib
import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup
from nbconvert.filters.ansi import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from omicslib.base import results
from omicslib.errors import InputError
from omicslib.runner import record
from omicslib.runner.parameters import as_text

_FOLDED = {"setup": "Set-up", "closing": "Saving the results", "exercise": "Solution"}
_GENERATOR = b'<meta name="generator" content="omicslib">'
_SEAL = re.compile(rb"<!-- ([0-9a-f]{64}) -->\n\Z")

# The least width of a table's box on each screen, in ems of its text. style.css holds to these.
_ROOM = {"phone": 27, "tablet": 47, "desktop": 68}
_PADDING = 1.2  # ems on a cell's two sides
_LONG_WORD = 24  # letters; a longer one is a list or a path, and may break after its punctuation
_PROSE = 40  # ems; a column with a longer cell holds sentences
_LETTERS = dict.fromkeys("ABCDGHKNOQRUVX", 0.85) | dict.fromkeys("MWmw%", 1.1) | dict.fromkeys(" ,.:-()fijlrtI", 0.5)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+|inf)(e[-+]?\d+)?|", re.IGNORECASE)


class Column(NamedTuple):
    """A column's name, and the widths in ems at which it can be read, and at which no cell needs a second line."""

    name: str
    numeric: bool
    prose: bool
    least: float
    most: float


def write(path: Path, template: str, **values: Any) -> None:
    """Write a page, sealed with its checksum. One that was edited since it was written is set aside."""
    html = _TEMPLATES.get_template(template).render(**values).encode(errors="replace")
    if path.is_file() and not is_ours(path):
        results.set_aside(path)
    path.parent.mkdir(exist_ok=True)
    record.replace_file(path, html + f"<!-- {hashlib.sha256(html).hexdigest()} -->\n".encode())


def is_ours(path: Path) -> bool:
    """Whether a page is as we wrote it. Those of format 1 have no seal, and are known by their generator."""
    content = path.read_bytes()
    if b'<meta name="sealed"' not in content:
        return _GENERATOR in content
    seal = _SEAL.search(content[-80:])
    return bool(seal and hashlib.sha256(content[: -len(seal[0])]).hexdigest().encode() == seal[1])


def check_folder(out: Path, sweep: bool = False) -> None:
    """Refuse a folder that has someone else's page where ours would go, or a sweep's where a report's would."""
    for path in (out / "index.html", out / "glossary.html"):
        if path.exists() and _GENERATOR not in path.read_bytes():
            raise InputError(f"{path} was not written by omicslib and would be overwritten: give another --out")
    if (out / "index.html").exists() and sweep != (b"<title>Sweep of " in (out / "index.html").read_bytes()):
        held = "a report" if sweep else "a sweep"
        raise InputError(f"{out} holds {held}, whose index.html would be lost: give another --out")


def table(header: Sequence[str], rows: Sequence[Sequence[Any]], shown: int | None = None) -> Markup:
    """A table whose columns fit all the rows, with the first `shown` of them. A cell is text unless it is Markup."""
    columns = [_column(name, cells) for name, *cells in zip(header, *rows, strict=True)]
    screens = {screen: _fitted(columns, room) for screen, room in _ROOM.items()}
    widths = {screen: list(chain(*groups)) for screen, groups in screens.items() if groups}
    starts = {screen: set(accumulate(map(len, groups))) for screen, groups in screens.items()}
    layout = {"columns": columns, "screens": screens, "widths": widths, "starts": starts}
    return Markup(_TEMPLATES.get_template("grid.html").render(rows=rows[:shown], **layout))


def _column(name: str, cells: Sequence[Any]) -> Column:
    texts = {cell.striptags() if isinstance(cell, Markup) else str(cell) for cell in cells}
    longest = sorted(texts, key=len)[-20:]
    words = {*sorted({word for text in texts for word in text.split()}, key=len)[-200:], *name.split()}
    word = max((_ems(piece) for word in words for piece in _pieces(word)), default=0)
    whole = max(map(_ems, longest), default=0)
    least = max(word, min(whole, 7), min(whole / 6, 16)) + _PADDING  # a paragraph should not become a tower
    return Column(name, all(map(_NUMBER.fullmatch, texts)), whole > _PROSE, least, max(least, whole + _PADDING))


def _fitted(columns: Sequence[Column], room: float) -> list[list[float]]:
    """The columns' widths, in percent of the box: the first column's, and then those of each further screenful.

    Scrolling stops only between screenfuls, so no number is cut at the edge, where 2.46e-06 would read as 2.46.
    Empty where each row is better shown as a block of its own, with its cells one after another.
    """
    least, most = sum(column.least for column in columns), sum(column.most for column in columns)
    if least <= room:
        share = min(1, (room - least) / (most - least or 1))
        widths = [100 * (column.least + share * (column.most - column.least)) / room for column in columns]
        return [widths[:1], widths[1:]]
    left, names = room - columns[0].least, [column.name for column in columns]
    to_verdict = columns[: names.index("verdict") + 1] if "verdict" in names else columns[:1]
    if sum(column.least for column in to_verdict) > room or any(column.least > left for column in columns[1:]):
        return []
    if room == _ROOM["phone"] and any(column.prose for column in columns):
        return []
    screenfuls: list[list[float]] = [[]]
    for column in columns[1:]:
        if sum(screenfuls[-1]) + column.least > left:
            screenfuls.append([])
        screenfuls[-1].append(column.least)
    filled = [[100 * width / sum(widths) * left / room for width in widths] for widths in screenfuls]
    return [[100 * columns[0].least / room], *filled]


def _ems(text: str) -> float:
    """The width of bold text in DejaVu Sans, about the widest of the fonts that a browser may choose."""
    return sum(_LETTERS.get(letter, 0.72) for letter in text)


def _pieces(word: str) -> list[str]:
    return re.split(r"(?<=[_/;,=])(?!\d)", word) if len(word) > _LONG_WORD else [word]


def _wrapped(cell: Any) -> Markup:
    """A cell that wraps only between words, which a browser would also do inside 1e-05 and TCGA-A1-0002."""
    if isinstance(cell, Markup):
        return cell
    return Markup(" ").join(Markup("<wbr>").join(map(_unbroken, _pieces(word))) for word in str(cell).split(" "))


def _unbroken(piece: str) -> str:
    return Markup("<span>{}</span>").format(piece) if re.search(r".[^\w.,]\S", piece) else piece


_TEMPLATES = Environment(loader=PackageLoader("omicslib.runner"), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.trim_blocks = _TEMPLATES.lstrip_blocks = True
_TEMPLATES.filters |= {"as_text": as_text, "wrapped": _wrapped}
_TEMPLATES.globals["table"] = table
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}


class Body(NamedTuple):
    """A notebook's HTML, and the anchor and text of each of its sections."""

    html: Markup
    sections: list[tuple[str, str]]


def render(book: dict[str, Any], links: Mapping[str, str] | None = None, files: bool = False) -> Body:
    """A notebook's HTML, with `links` to the repository's files redirected. With `files` it is a run's own page."""
    renderer, parts = _Renderer(links or {}, without_title=files), []
    markdown = MarkdownWithMath(renderer)
    tagged = {tag: "".join(cell["source"]) for cell in book["cells"] for tag in cell["metadata"].get("tags", [])}
    for cell in book["cells"]:
        source, tags = "".join(cell["source"]), cell["metadata"].get("tags", [])
        if cell["cell_type"] == "markdown":
            parts.append(f'<div class="prose">{_with_tables(markdown.render(source), renderer)}</div>')
        elif cell["cell_type"] == "code" and source.strip() and "injected-parameters" not in tags:
            source = _as_run(source, tagged.get("injected-parameters", "")) if "parameters" in tags else source
            code = renderer.block_code(source, "python")
            if folded := [_FOLDED[tag] for tag in tags if tag in _FOLDED]:
                code = f"<details><summary>{folded[0]}</summary>{code}</details>"
            outputs = filter(None, (_output(output, markdown, files) for output in cell["outputs"]))
            parts += [f'<div class="code">{code}</div>', *(f'<div class="output">{html}</div>' for html in outputs)]
    return Body(Markup("\n".join(parts)), renderer.sections)


@functools.cache
def prose(markdown: str) -> Body:
    return render({"cells": [{"cell_type": "markdown", "source": markdown, "metadata": {}}]})


def view_of(file: str) -> str:
    """Where the searchable view of a run's table lies, from the run's folder."""
    return f"views/{file.removesuffix('.tsv').replace('/', '--')}.html"


def _as_run(defaults: str, injected: str) -> str:
    """The cell of parameters with this run's values in place of the defaults."""
    given = {name: ast.get_source_segment(injected, value) or "" for name, value in _assignments(injected).items()}
    lines = defaults.encode().split(b"\n")
    for name, old in reversed(_assignments(defaults).items()):
        if name in given and old.end_lineno:
            start, end = lines[old.lineno - 1][: old.col_offset], lines[old.end_lineno - 1][old.end_col_offset :]
            lines[old.lineno - 1 : old.end_lineno] = [start + given[name].encode() + end]
    return b"\n".join(lines).decode()


def _assignments(code: str) -> dict[str, ast.expr]:
    return {ast.unparse(line.targets[0]): line.value for line in ast.parse(code).body if isinstance(line, ast.Assign)}


def _links(files: Mapping[str, str]) -> str:
    links = [f'<a {"download " * name.endswith(".tsv")}href="{quote(name)}">{text}</a>' for text, name in files.items()]
    return f'<p class="links">{" ".join(links)}</p>'


def _with_tables(html: str, renderer: Any) -> str:
    """HTML with its tables fitted to the screen, and with their links leading to the report's pages."""
    if "<table" not in html:
        return html
    soup, fitted = BeautifulSoup(html, "html.parser"), []
    for link in soup.select("a[href]"):
        link["href"] = renderer.address(link["href"]) or link["href"]
    for element in soup.select("table"):
        head, *rows = [list(row.select("th, td")) for row in element.select("tr")] or [[]]
        if head and all(len(row) == len(head) for row in rows):  # pandas merges cells for a nested index
            cells = [[Markup(cell.decode_contents()) if cell.find() else cell.text for cell in row] for row in rows]
            fitted.append(table([cell.text for cell in head], cells))
            element.replace_with("\0")
    return "".join(text + str(each) for text, each in zip(str(soup).split("\0"), [*fitted, ""], strict=False))


def _output(output: dict[str, Any], markdown: MarkdownWithMath, with_files: bool) -> str:
    data = {kind: "".join(content) for kind, content in output.get("data", {}).items() if "json" not in kind}
    ours = output.get("metadata", {}).get("omicslib", {}) if with_files else {}
    if kind := next((kind for kind in ("image/png", "image/jpeg") if kind in data), None):
        about, files = output.get("metadata", {}).get(kind, {}), ours.get("figure", {})
        alt, width = escape(about.get("alt", "A figure")), f' width="{int(about["width"])}"' if "width" in about else ""
        image = f'<img alt="{alt}"{width} src="data:{kind};base64,{"".join(data[kind].split())}">'
        if "png" not in files:
            return image
        names = {"png": "Full size", "svg": "SVG", "pdf": "PDF", "data": "Its data"}
        links = {names[each]: view_of(file) if each == "data" else file for each, file in files.items()}
        return f'<a class="figure" href="{quote(files["png"])}">{image}</a>{_links(links)}'
    if html := data.get("text/html") or data.get("image/svg+xml"):
        file = ours.get("table")
        below = _links({"Search and sort all rows": view_of(file), f"Download {escape(file)}": file}) if file else ""
        return _with_tables(html, markdown.renderer) + below
    if text := data.get("text/markdown") or data.get("text/latex"):
        return markdown.render(text)
    if "application/vnd.jupyter.widget-view+json" in output.get("data", {}):
        return ""
    text = "".join(output.get("text", "")) or data.get("text/plain", "")
    return f"<pre>{escape(strip_ansi(text))}</pre>" if text.strip() else ""


class _Renderer(IPythonRenderer):
    def __init__(self, links: Mapping[str, str], without_title: bool) -> None:
        super().__init__(escape=False, allow_harmful_protocols=False, exclude_anchor_links=True)
        self.links, self.without_title = links, without_title
        self.sections: list[tuple[str, str]] = []

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        if level == 1 and self.without_title:  # the page has it above the findings
            self.without_title = False
            return ""
        plain = Markup(text).striptags()
        anchor = plain.replace(" ", "-")  # as Jupyter makes them, so that a link works in both
        while anchor in dict(self.sections):
            anchor += "-"
        if level == 2:
            self.sections.append((anchor, plain))
        return f'<h{level} id="{escape(anchor)}">{text}</h{level}>\n'

    def address(self, url: str) -> str | None:
        """Where a link leads in the report; None for a file of the repository that has no page there."""
        parts = urlsplit(url)
        if parts.scheme or not parts.path:
            return url
        page = self.links.get(unquote(parts.path))
        return page and quote(page) + f"#{parts.fragment}".rstrip("#")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if address := self.address(url):
            return super().link(text, address, title)
        return f'<span class="elsewhere" title="{escape(unquote(url))}, in the repository">{text}</span>'

    def block_math(self, body: str) -> str:
        return f'<span class="equation">{_mathml(body, "block")}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")


def _mathml(latex: str, display: str) -> str:
    known = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", latex)
    try:
        mathml = convert(known, display=display)
    except Exception:  # its errors share no base class, and a slip in one equation should not cost the report
        return f'<code class="untypeset">{escape(latex)}</code>'
    return mathml.replace("<mo>&#x02016;", '<mo stretchy="false">&#x02016;')  # or a norm's two bars differ in height
