"""An executed notebook's cells as HTML that needs no script and no network: equations become MathML."""

import ast
import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup
from latex2mathml.converter import convert
from markupsafe import Markup
from nbconvert.filters.ansi import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from omicslib.runner import pages

_FOLDED = {"setup": "Set-up", "closing": "Saving the results", "exercise": "Solution"}


@dataclass
class Body:
    """A notebook's HTML, and the anchor and text of each of its sections."""

    html: Markup
    sections: list[tuple[str, str]]


def render(book: dict[str, Any], links: Mapping[str, str] | None = None, files: bool = False) -> Body:
    """Render a notebook's JSON. `links` gives the address that a link to a file of the repository should lead to.

    With `files` it is a run's own page, which has its title already, and the files that its outputs name beside it.
    """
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
    for table in soup.select("table"):
        head, *rows = [list(row.select("th, td")) for row in table.select("tr")] or [[]]
        if head and all(len(row) == len(head) for row in rows):  # pandas merges cells for a nested index
            cells = [[Markup(cell.decode_contents()) if cell.find() else cell.text for cell in row] for row in rows]
            fitted.append(pages.table([cell.text for cell in head], cells))
            table.replace_with("\0")
    return "".join(text + str(table) for text, table in zip(str(soup).split("\0"), [*fitted, ""], strict=False))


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
        links = _links({"Search and sort all rows": view_of(file), f"Download {escape(file)}": file}) if file else ""
        return _with_tables(html, markdown.renderer) + links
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
