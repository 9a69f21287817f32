"""The look of a figure, finishing it for a journal, and rendering it."""

import io
import itertools
import re
import string
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatterSciNotation
from PIL import Image

DPI = 300
_NO_DATES: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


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


def render(figure: Figure, formats: Sequence[str], letters: bool = True, simulated: bool = False) -> dict[str, bytes]:
    """A figure as a PNG and in each other format. This closes the figure."""
    if letters:
        _letter_panels(figure)
    if simulated:
        figure.text(1, 0, "Simulated data", ha="right", va="top", fontsize=8, style="italic", color="#555555")
    _plain_powers(figure)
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


def preview(png: bytes) -> tuple[bytes, int]:
    """A small copy of a rendered figure to keep in the notebook, and the width at which to show it."""
    half = Image.open(io.BytesIO(png)).convert("RGB").reduce(2)
    palette = half.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)  # a third of the size
    palette.save(small := io.BytesIO(), "png")
    return small.getvalue(), round(half.width * 0.8)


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
            place = (ax.yaxis.label if labelled else "axes fraction", ax.title)
            if not ax.get_title():
                place = (place[0], "axes fraction")
            ax.annotate(name, (0, 1), (0, 1), xycoords=place, textcoords="offset points", weight="bold", size=12)


class _Powers(LogFormatterSciNotation):
    """A logarithmic axis's labels as plain text, which needs no typesetting and stays editable."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        label = re.sub(r"\$|\\mathdefault", "", super().__call__(x, pos)).replace(r"\times", "×")
        label = re.sub(r"\^\{(.*?)\}", lambda power: power[1].replace("−", "-").translate(_SUPERSCRIPTS), label)
        return label.strip("{}")


def _plain_powers(figure: Figure) -> None:
    for axis in (axis for ax in figure.findobj(plt.Axes) for axis in (ax.xaxis, ax.yaxis)):
        for ticker in (axis.major, axis.minor):
            if type(ticker.formatter) is LogFormatterSciNotation:
                ticker.formatter.__class__ = _Powers  # keeps its base and thresholds
