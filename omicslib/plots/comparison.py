"""The methods side by side: their gene lists against the evidence, and the verdicts on their papers."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from omicslib.plots.common import COLOURS, GREY, axes, bars, heat_map

__all__ = ["list_hits", "list_overlap", "list_survival", "scorecard"]

_MARKS = {
    "reproduced": {"marker": "s", "color": COLOURS[0]},
    "differs": {"marker": "X", "color": COLOURS[1]},
    "inconclusive": {"marker": "o", "color": COLOURS[4]},
    "not testable": {"marker": "s", "facecolor": "white", "edgecolor": GREY},
}


def list_overlap(overlap: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The genes that every two lists share, over the number that chance would give."""
    names = list(overlap.index.unique("first"))
    ax = axes(ax, (0.55 * len(names) + 2.2, 0.45 * len(names) + 1.5))
    text = overlap["shared"].astype(str) + overlap["expected"].map("\n({:.1f})".format)
    text = text.where(overlap["candidates"] > 0, "–").unstack().loc[names[1:], names[:-1]]
    shared = overlap["shared"].unstack().loc[names[1:], names[:-1]].rename_axis(index=None, columns=None)
    if len(shared):  # each pair once, and no list against itself
        heat_map(shared.where(np.tri(len(shared)) == 1), ax, "Shared genes", (0, None), text)
    return ax


def list_hits(hits: pd.DataFrame, methods: Collection[str], what: str, ax: Axes | None = None) -> Axes:
    """Each list's share of hits as a bar, with what chance would give. Lists that are not `methods` are grey."""
    ax = bars(hits["rate"], hits.index.isin(methods), ax)
    rows = np.arange(len(hits))
    ax.scatter(hits["random"], rows, marker="|", s=170, color="black", label="random candidates", zorder=3)
    if hits["like_degree"].notna().any():
        look = {"marker": "D", "s": 24, "color": COLOURS[4], "edgecolor": "black", "zorder": 3}
        ax.scatter(hits["like_degree"], rows, label="degree-matched candidates", **look)  # type: ignore[arg-type]
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(xlabel=f"Share of the list that are {what}", xlim=(0, None))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return ax


def list_survival(z: pd.Series, random: pd.Series, methods: Collection[str], ax: Axes | None = None) -> Axes:
    """Each list's mean held-out log-rank z, against the middle 90% of random lists."""
    ax = bars(z, z.index.isin(methods), ax)
    low, high = random.quantile([0.05, 0.95])
    ax.axvspan(low, high, color=COLOURS[4], alpha=0.25, linewidth=0, zorder=0, label="90% of random lists")
    ax.axvline(0, color="black", linewidth=0.7)
    ax.use_sticky_edges = False
    ax.set(xlabel="Mean log-rank z in held-out patients")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1))
    return ax


def scorecard(claims: pd.DataFrame, ax: Axes | None = None, per_row: int = 30) -> Axes:
    """A mark for each claim, by verdict, in rows by notebook and blocks by method."""
    marks, labels, headings, y = [], {}, {}, 0.0
    for method, of_method in claims.groupby("method", sort=False):
        counts = of_method["verdict"].value_counts()
        headings[y] = method, ", ".join(f"{verdict}: {counts.get(verdict, 0)}" for verdict in _MARKS)
        for notebook, rows in of_method.groupby("notebook", sort=False):
            labels[y + 1] = str(notebook).replace("_", " ")
            verdicts = sorted(rows["verdict"], key=list(_MARKS).index)
            marks += [(i % per_row, y + 1 + i // per_row, verdict) for i, verdict in enumerate(verdicts)]
            y = marks[-1][1]
        y += 1.6
    ax, points = axes(ax, (8.2, 0.23 * y + 0.7)), pd.DataFrame(marks, columns=["x", "y", "verdict"])
    for verdict, style in _MARKS.items():
        own = points[points["verdict"] == verdict]
        ax.scatter(own["x"], own["y"], s=85, label=verdict, **style)  # type: ignore[arg-type]
    for height, (method, summary) in headings.items():
        ax.text(-1.1, height, str(method), ha="right", va="center", fontweight="bold", fontsize=10.5)
        ax.text(-0.4, height, summary, va="center")
    ax.set_yticks(list(labels), list(labels.values()))
    ax.set(xlim=(-0.8, per_row - 0.2), ylim=(y - 0.8, -0.8), xticks=[], xlabel="One mark for each claim")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.legend(loc="lower left", bbox_to_anchor=(-0.02, 1), ncols=4, fontsize=9.5)
    return ax
