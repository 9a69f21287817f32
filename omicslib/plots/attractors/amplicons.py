"""Figures of localised attractors: their place in the genome."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicslib.plots.common import COLOURS, GREY, axes, name_points

__all__ = ["along_chromosome", "dosage", "genome_profile", "kinds_of_attractor"]


def genome_profile(profile: pd.DataFrame, table: pd.DataFrame, ax: Axes | None = None, named: int = 6) -> Axes:
    """The `profile` of `Amplicons` in genome order, with the first attractors of its `table` `named`."""
    ax, order = axes(ax, (9, 2.6)), pd.Series(range(len(profile)), profile.index)
    codes, chromosomes = pd.factorize(profile["chromosome"])
    ax.scatter(
        order,
        profile["strength"],
        s=2,
        linewidths=0,
        rasterized=True,
        color=np.where(codes % 2, COLOURS[5], COLOURS[0]),
    )
    wide = np.bincount(codes) > len(profile) / 70
    ax.set_xticks(order.groupby(codes).mean()[wide], chromosomes[wide], fontsize=7.5)
    ax.set(xlabel="Genes in order, by chromosome", ylabel="Strength (fifth MI)", ylim=(0, 1.05), xmargin=0.01)
    best = table.head(named).set_index("name")
    ax.scatter(order[best.index], best["strength"], s=10, color=COLOURS[1])
    name_points(ax, pd.DataFrame({"x": order[best.index], "y": best["strength"]}))
    return ax


def along_chromosome(mi: Mapping[str, pd.Series], starts: pd.Series, ax: Axes | None = None) -> Axes:
    """One localised attractor's MI in several cohorts, for its 55 best genes in the order of their `starts`."""
    ax, table = axes(ax, (9, 3)), pd.DataFrame(dict(mi))
    table = table.loc[starts.reindex(table.max(axis=1).nlargest(55).index).sort_values(kind="stable").index]
    for cohort, values in table.reset_index(drop=True).items():
        ax.plot(values.dropna(), marker="o", markersize=3, linewidth=0.8, label=cohort)
    ax.set_xticks(range(len(table)), table.index, rotation=90, fontsize=7)
    ax.set(xlabel="Genes in order along the chromosome", ylabel="MI with the metagene", xmargin=0.01)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5)
    return ax


def kinds_of_attractor(table: pd.DataFrame, ax: Axes | None = None, named: int = 10) -> Axes:
    """Localised attractors by their `strength`, and by the `r` and `kind` of `attractors.against_copy_number`."""
    import seaborn as sns

    ax, known = axes(ax), table.dropna(subset="r")
    colours = {"gain": COLOURS[1], "loss": COLOURS[0], "other": GREY}
    ax.set(xlabel="Strength (fifth MI)", ylabel="Correlation with copy number", xmargin=0.1, ymargin=0.1)
    if len(known := known[known["kind"].isin(colours)]):
        sns.scatterplot(known, x="strength", y="r", hue="kind", hue_order=list(colours), palette=colours, s=16, ax=ax)
        sns.move_legend(ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=3, title=None)
        name_points(ax, known.head(named).set_index("name")[["strength", "r"]])
    return ax


def dosage(tumours: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A metagene's `level` against `copy_number`, a row for each tumour: boxes for calls, and points for log ratios."""
    import seaborn as sns

    ax, tumours = axes(ax), tumours.dropna()
    if (tumours["copy_number"] * 60).round(6).mod(1).eq(0).all():  # means of up to five whole numbers
        calls = tumours["copy_number"].round().astype(int)
        sns.boxplot(x=calls.array, y=tumours["level"].array, color=COLOURS[5], fliersize=2, ax=ax)
        ax.set(xlabel="Copy-number call")
    else:
        sns.scatterplot(x=tumours["copy_number"].array, y=tumours["level"].array, s=7, linewidth=0, alpha=0.6, ax=ax)
        ax.set(xlabel="Copy number (log2 ratio)")
    ax.set(ylabel="Metagene level")
    return ax
