"""How figures, tables and remarks look in a notebook. Text is always escaped, since it may come from a user's file."""

import base64
import html
import io
import itertools
import re
import string
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatterSciNotation
from PIL import Image

from omicslib.report.claims import shown

DPI = 300
_NO_DATES: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
VERDICT_COLOURS = {"reproduced": "#00694d", "differs": "#b04a00", "inconclusive": "#6b5b00", "not testable": "#666666"}
# MathJax leaves the first two classes alone, so a `$` in a name starts no equation.
_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'


def apply_style() -> None:
    """Set matplotlib's defaults: Okabe and Ito's colour-blind-safe cycle, plain axes, and legible, editable type."""
    okabe_ito = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442"]
    mpl.rc("axes", prop_cycle=cycler(color=okabe_ito), titlesize=10.5, axisbelow=True)
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("figure", figsize=(5.4, 3.6), dpi=110, facecolor="white")
    mpl.rc("figure.constrained_layout", use=True)
    mpl.rc("font", size=9.5)
    mpl.rc("legend", frameon=False, fontsize=8.5)
    mpl.rc("savefig", facecolor="white")
    mpl.rc("text", parse_math=False)  # a `$` in a user's name is text, not the start of an equation
    mpl.rc("svg", fonttype="none", hashsalt="omicslib")
    mpl.rc("pdf", fonttype=42)


def render(drawing: Figure | Axes, formats: Sequence[str], letters: bool, simulated: bool) -> dict[str, bytes]:
    """A figure as a PNG and in each other format. This closes the figure."""
    figure = cast(Figure, drawing.get_figure(root=True))
    if letters:
        _letter_panels(figure)
    if simulated:
        figure.text(1, 0, "Simulated data", ha="right", va="top", fontsize=8, style="italic", color="#555555")
    for axis in (axis for ax in figure.findobj(Axes) for axis in (ax.xaxis, ax.yaxis)):
        for ticker in (axis.major, axis.minor):
            if type(ticker.formatter) is LogFormatterSciNotation:
                ticker.formatter.__class__ = _Powers  # keeps its base and thresholds
    files = {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # a name in another script shows as boxes
        for kind in dict.fromkeys(["png", *formats]):
            options: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}} if kind == "png" else {}
            buffer = io.BytesIO()
            figure.savefig(buffer, format=kind, dpi=DPI, bbox_inches="tight", metadata=_NO_DATES[kind], **options)
            files[kind] = buffer.getvalue()
            figure.set_layout_engine("none")  # every format gets the layout of the first
    plt.close(figure)
    return files


def picture(png: bytes, alt: str, files: Mapping[str, str], **options: Any) -> None:
    """Show a small copy of a rendered figure. The report's page links to its `files`. `options` are for `display`."""
    if get_ipython():
        half = Image.open(io.BytesIO(png)).convert("RGB").reduce(2)
        palette = half.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)  # a third of the size
        palette.save(small := io.BytesIO(), "png")
        bundle = {"image/png": base64.b64encode(small.getvalue()).decode(), "text/plain": "<Figure>"}
        metadata = {"image/png": {"alt": alt, "width": round(half.width * 0.8)}, "omicslib": {"figure": files}}
        display(bundle, raw=True, metadata=metadata, **options)


def remark(text: str, lead: str = "") -> None:
    """Show a paragraph, after a bold lead-in."""
    bold = f"<b>{html.escape(lead)}</b> " if lead else ""
    _show(f"<p {_PLAIN}>{bold}{html.escape(text)}</p>", f"{lead} {text}".strip())


def table(frame: pd.DataFrame, rows: int | None = None, title: str = "", file: str = "") -> None:
    """Show a table's first rows, with any `verdict` in colour. The report's page links to its `file`."""
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    parts, numeric = [frame.iloc[:rows]], list(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None:
        parts.insert(0, frame.index[:rows].to_frame())
        header = [str(name or "") for name in frame.index.names] + header
        numeric = [False] * frame.index.nlevels + numeric
    texts = np.hstack([part.map(_cell).to_numpy(object) for part in parts]).tolist()

    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(_tagged(tag, *each) for each in zip(cells, header, numeric, strict=True))}</tr>"

    more = f"The first {len(texts):,} of {len(frame):,} rows." * (len(texts) < len(frame)) if texts else "No rows."
    heading = f"<p><b>{html.escape(title)}</b></p>" if title else ""
    body = "\n".join(line("td", cells) for cells in texts)
    grid = f"<table><thead>{line('th', header)}</thead>\n<tbody>{body}</tbody></table>"
    footer = f"<p><small>{more}</small></p>" if more else ""
    plain = "\n".join([title, *map(" | ".join, [header, *texts]), more]).strip()
    _show(f"<div {_PLAIN}>{heading}{grid}{footer}</div>", plain, {"omicslib": {"table": file}} if file else {})


def slider(name: str, values: Sequence[Any], start: Any, on_change: Callable[[Any], None]) -> None:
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


def _tagged(tag: str, text: str, column: str, numeric: bool) -> str:
    """A table's cell. Evidence such as `30_clique_modules.ipynb#A-heading` becomes a link to that notebook."""
    style, content = "text-align:right;white-space:nowrap" if numeric else "text-align:left", html.escape(text)
    if column == "verdict" and text in VERDICT_COLOURS:
        style += f";color:{VERDICT_COLOURS[text]};font-weight:bold"
    if column == "evidence" and re.fullmatch(r"\d\d_\w+\.ipynb(#.*)?", text):
        content = f'<a href="{content}">Notebook {text[:2]}</a>'
    return f'<{tag} style="{style}">{content}</{tag}>'


def _show(markup: str, plain: str, metadata: Mapping[str, Any] | None = None) -> None:
    if get_ipython():
        display({"text/html": markup, "text/plain": plain}, raw=True, metadata=metadata)
    else:
        print(plain)


def _letter_panels(figure: Figure) -> None:
    panels: dict[Any, Any] = {}
    for ax in figure.axes:
        if ax.get_subplotspec() and ax.get_label() != "<colorbar>" and ax.get_visible() and ax.has_data():
            panels.setdefault(ax.get_subplotspec(), ax)  # twin axes are one panel
    if len(panels) > 1:
        names = itertools.chain(string.ascii_lowercase, map("".join, itertools.product("abcd", string.ascii_lowercase)))
        for name, ax in zip(names, panels.values(), strict=False):
            # At the panel's left edge, and level with the top of its title, so that it meets neither labels nor title.
            labelled = ax.axison and ax.get_ylabel() and ax.yaxis.label.get_visible()
            place = (ax.yaxis.label if labelled else "axes fraction", ax.title if ax.get_title() else "axes fraction")
            ax.annotate(name, (0, 1), (0, 1), xycoords=place, textcoords="offset points", weight="bold", size=12)


class _Powers(LogFormatterSciNotation):
    """A logarithmic axis's labels as plain text, which needs no typesetting and stays editable."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        label = re.sub(r"\$|\\mathdefault", "", super().__call__(x, pos)).replace(r"\times", "×")
        label = re.sub(r"\^\{(.*?)\}", lambda power: power[1].replace("−", "-").translate(_SUPERSCRIPTS), label)
        return label.strip("{}")
