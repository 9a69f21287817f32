"""Showing figures, tables and remarks in a notebook. Text is always escaped, since it may come from a user's file."""

import base64
import html
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import pandas as pd
from IPython import get_ipython
from IPython.display import display

from omicslib.report import figures
from omicslib.report.claims import shown

VERDICT_COLOURS = {"reproduced": "#00694d", "differs": "#b04a00", "inconclusive": "#6b5b00", "not testable": "#666666"}
# MathJax leaves the first two classes alone, so a `$` in a name starts no equation.
_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'


def picture(png: bytes, alt: str, files: Mapping[str, str] | None = None, **options: Any) -> Any:
    """Show a rendered figure. The report's page links to its `files`. `options` are those of IPython's `display`."""
    if not get_ipython():
        return None
    small, width = figures.preview(png)
    bundle = {"image/png": base64.b64encode(small).decode(), "text/plain": "<Figure>"}
    metadata = {"image/png": {"alt": alt, "width": width}, "omicslib": {"figure": files or {}}}
    return display(bundle, raw=True, metadata=metadata, **options)


def remark(text: str, lead: str = "") -> None:
    """Show a paragraph, after a bold lead-in."""
    bold = f"<b>{html.escape(lead)}</b> " if lead else ""
    _show(f"<p {_PLAIN}>{bold}{html.escape(text)}</p>", f"{lead} {text}".strip())


def table(frame: pd.DataFrame, rows: int | None = None, title: str = "", file: str = "") -> None:
    """Show a table's first rows, with any `verdict` in colour. The report's page links to its `file`."""
    labelled = not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None
    head = frame.iloc[:rows].map(_cell)
    head.columns = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]
    if labelled:
        index = frame.index[:rows].to_frame(index=False).map(_cell)
        head = pd.concat(
            [index.set_axis([name or "" for name in frame.index.names], axis=1), head.reset_index(drop=True)], axis=1
        )
        numeric = [False] * index.shape[1] + numeric

    def line(tag: str, cells: Sequence[Any]) -> str:
        parts = []
        for cell, is_number, name in zip(cells, numeric, head.columns, strict=True):
            colour = VERDICT_COLOURS.get(cell) if name == "verdict" else None
            style = ("text-align:right;white-space:nowrap" if is_number else "text-align:left") + (
                f";color:{colour};font-weight:bold" if colour else ""
            )
            parts.append(f'<{tag} style="{style}">{_linked(cell) if name == "evidence" else html.escape(cell)}</{tag}>')
        return f"<tr>{''.join(parts)}</tr>"

    body = "\n".join(line("td", cells) for cells in head.to_numpy().tolist())
    more = (
        f"The first {len(head):,} of {len(frame):,} rows."
        if len(head) < len(frame)
        else ""
        if len(frame)
        else "No rows."
    )
    heading = f"<p><b>{html.escape(title)}</b></p>" if title else ""
    grid = f"<table><thead>{line('th', list(head.columns))}</thead>\n<tbody>{body}</tbody></table>"
    footer = f"<p><small>{more}</small></p>" if more else ""
    plain = "\n".join(" | ".join(map(str, cells)) for cells in [list(head.columns), *head.to_numpy().tolist()])
    markup = f"<div {_PLAIN}>{heading}{grid}{footer}</div>"
    _show(markup, f"{title}\n{plain}\n{more}".strip(), {"omicslib": {"table": file}} if file else {})


def slider(name: str, values: Sequence[Any], start: Any, on_change: Callable[[Any], None]) -> None:
    """Show a slider over `values`."""
    import ipywidgets

    control = ipywidgets.SelectionSlider(options=list(values), value=start, description=name, continuous_update=False)
    control.observe(lambda change: on_change(change["new"]), names="value")
    display(control)


def is_live() -> bool:
    """Whether a person is at the notebook: front ends accept input from the kernel, and papermill does not."""
    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))


def _cell(value: Any) -> str:
    return "" if pd.api.types.is_scalar(value) and pd.isna(value) else shown(value)


def _linked(text: str) -> str:
    """`30_clique_modules.ipynb#A-heading` as a link to that notebook, and any other text as it is."""
    if not (found := re.fullmatch(r"((\d\d)_\w+\.ipynb)(#.*)?", text)):
        return html.escape(text)
    return f'<a href="{found[1]}{quote(found[3] or "", safe="#:,()")}">Notebook {found[2]}</a>'


def _show(markup: str, plain: str, metadata: Mapping[str, Any] | None = None) -> None:
    if get_ipython():
        display({"text/html": markup, "text/plain": plain}, raw=True, metadata=metadata)
    else:
        print(plain)
