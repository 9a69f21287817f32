"""Figures of metagenes against the course of the disease."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from omicslib.attractors import main_model
from omicslib.plots.common import COLOURS, GREY, kaplan_meier, name_points, panels

__all__ = ["beside_random", "hazard_forest", "levels_by_class", "survival_curves"]

# A logarithmic axis's ticks in each decade, by the ratio of its ends.
_TICKS = {3: (1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9), 8: (1, 1.5, 2, 3, 5, 7), 100: (1, 2, 5), np.inf: (1,)}


def _grid(count: int, size: tuple[float, float], across: int = 3) -> tuple[Figure, list[Axes]]:
    figure, grid = panels(min(count, across), -(-count // across), size)
    for ax in grid[count:]:
        ax.remove()
    return figure, grid[:count]


def levels_by_class(tumours: pd.DataFrame) -> Figure:
    """Boxes of the tumours' `level` in each `class`, with a panel for each `cohort`, `by` and `metagene`."""
    import seaborn as sns

    groups = list(tumours.groupby(["cohort", "by", "metagene"], sort=False))
    figure, grid = _grid(len(groups), (2.4, 2.6), across=4)
    for ((cohort, by, metagene), rows), ax in zip(groups, grid, strict=True):
        counts = rows["class"].value_counts().sort_index()
        labels = {value: f"{value:g}\n({count})" for value, count in counts.items()}
        order, colour = list(labels.values()), COLOURS[5 if by == "stage" else 4]
        sns.boxplot(x=rows["class"].map(labels).array, y=rows["level"].array, order=order, color=colour, ax=ax)
        ax.set(title=cohort, xlabel=f"{by.capitalize()} (tumours)", ylabel=f"{metagene.capitalize()} level")
        for line in ax.lines:
            line.set_markersize(2)
    return figure


def survival_curves(splits: Mapping[str, tuple[pd.Series, pd.DataFrame]]) -> Figure:
    """A Kaplan-Meier panel for each title in `splits`, from who has a high level and the clinical table."""
    figure, grid = _grid(len(splits), (3.5, 3.1))
    for (title, (high, clinical)), ax in zip(splits.items(), grid, strict=True):
        kaplan_meier(high, clinical, ax=ax).set_title(title)
    return figure


def hazard_forest(table: pd.DataFrame, label: str = "Hazard ratio per standard deviation") -> Figure:
    """Each `hazard_ratio`, from `low` to `high`.

    The index's last level gives the colours, the one before it the rows, and one before those the panels.
    """
    table = pd.concat({"": table}) if table.index.nlevels == 2 else table
    titles, rows, models = (table.index.unique(level) for level in range(3))
    across = min(len(titles), 4)
    size = (2.6 + 2.6 / across, 1.1 + len(rows) * max(0.14 + 0.09 * len(models), 0.4))
    figure, grid = panels(across, -(-len(titles) // across), size, sharex=True, sharey=True)
    for ax in grid[len(titles) :]:
        ax.remove()
    for title, ax in zip(titles, grid, strict=False):
        shown = table[table.index.get_level_values(0) == title].droplevel(0)
        shade = models.get_indexer(shown.index.get_level_values(1))
        y = rows.get_indexer(shown.index.get_level_values(0)) + (shade - (len(models) - 1) / 2) * 0.75 / len(models)
        colours = [COLOURS[i] for i in shade]
        ax.hlines(y, shown["low"].clip(0.02, 50), shown["high"].clip(0.02, 50), colors=colours, linewidth=1.2)
        ax.scatter(shown["hazard_ratio"].clip(0.02, 50), y, s=14, color=colours, zorder=3)
        for i, row in enumerate(rows):
            ax.axhspan(i - 0.5, i + 0.5, color="white" if i % 2 else "#F2F2F2", zorder=0)
            if row not in shown.index.unique(0):
                ax.text(0.98, i, "not tested", transform=ax.get_yaxis_transform(), ha="right", va="center", size=7)
        ax.axvline(1, color=GREY, linewidth=0.8)
        ax.set(title=title, xscale="log", ylim=(len(rows) - 0.5, -0.5))
    grid[0].set_yticks(range(len(rows)), rows)
    low, high = grid[0].get_xlim()
    steps = next(steps for span, steps in _TICKS.items() if high / low < span)
    grid[0].xaxis.set(major_locator=LogLocator(subs=steps), minor_formatter=NullFormatter())
    grid[0].xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    keys = [Line2D([], [], color=COLOURS[i], marker="o", markersize=4, label=model) for i, model in enumerate(models)]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
    figure.supxlabel(label, size="medium")
    return figure


def beside_random(table: pd.DataFrame, named: int = 8) -> Figure:
    """From `attractors.prognostic_value`: how often random signatures are significant, and each real one's two p."""
    import seaborn as sns

    figure, (left, right) = panels(2, size=(4.4, 3.6))
    hits = (
        (100 * table["random_hits"]).reset_index().replace({"model": {"beyond proliferation": "beyond\nproliferation"}})
    )
    colours = COLOURS[: hits["model"].nunique()]
    sns.barplot(hits, x="model", y="random_hits", hue="model", palette=colours, errorbar=("pi", 100), ax=left)
    left.axhline(5, color="black", linewidth=0.8, linestyle=":")
    left.set(xlabel="Model", ylabel="Random signatures\nwith p < 0.05 (%)")
    points = -np.log10(main_model(table)[["p", "random_p"]].dropna().clip(lower=1e-300))
    right.scatter(points["p"], points["random_p"], s=14, color=COLOURS[int("adjusted" in set(hits["model"]))])
    for line in (right.axhline, right.axvline):
        line(-np.log10(0.05), color="black", linewidth=0.8, linestyle=":")
    right.set(xlabel="Against no effect, −log10 p", ylabel="Against random genes, −log10 p", xmargin=0.25, ymargin=0.25)
    name_points(right, points.head(named))
    return figure
