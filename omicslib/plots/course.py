"""The figures of the notebooks that go with no one paper: a cohort's checks, and the methods side by side."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from omicslib.plots.common import COLOURS, GREY, axes, bars, heat_map, name_points, panels

__all__ = ["annotation_links", "component_maps", "correlation_histograms"]
__all__ += ["sample_correlations", "sample_outliers", "sample_scales"]
__all__ += ["list_hits", "list_overlap", "list_survival", "scorecard"]

_ORDER = "Sample, in the file's order"


def correlation_histograms(correlations: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A histogram of each column of correlations between genes."""
    import seaborn as sns

    ax = axes(ax, (5.4, 2.8))
    colours = COLOURS[: correlations.shape[1]][::-1]
    sns.histplot(correlations, bins=80, binrange=(-1, 1), element="step", palette=colours, ax=ax)
    sns.move_legend(ax, "upper left")
    ax.set(xlabel="Pearson correlation of two genes", ylabel="Pairs of genes")
    return ax


def sample_scales(summary: pd.DataFrame) -> Figure:
    """The quartiles, detected genes and any depth of `preprocess.sample_summary`, along the file."""
    figure, panel = panels(1, 2 + ("depth" in summary), size=(7.2, 1.9), sharex=True)
    order = np.arange(1, len(summary) + 1)
    panel[0].vlines(order, summary["lower_quartile"], summary["upper_quartile"], color=COLOURS[5], linewidth=1)
    labels = {"median": "Quartiles of\nlog expression", "detected": "Genes detected", "depth": "Total count"}
    for ax, (column, label) in zip(panel, labels.items(), strict=False):
        ax.plot(order, summary[column], ".", markersize=3)
        ax.set(ylabel=label, yscale="log" if column == "depth" else "linear")
    panel[-1].set_xlabel(_ORDER)
    return figure


def sample_correlations(correlations: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A heat map of the correlations between samples, in the order given."""
    ax = heat_map(correlations, axes(ax, (5.2, 4.3)), "Pearson correlation", (-1, 1))
    ax.set(xlabel=_ORDER, ylabel=_ORDER)
    return ax


def annotation_links(links: pd.DataFrame, shares: pd.Series, ax: Axes | None = None, top: int = 15) -> Axes:
    """A heat map of `preprocess.explained_by` for the `top` annotations. `shares` is by component."""
    explained, p = links["explained"].unstack(), links["p"].unstack()
    best = explained.max(axis=1).nlargest(top).index
    text = explained.loc[best].map("{:.2f}".format) + p.loc[best].map(lambda value: "*" * (value < 1e-4))
    ax = heat_map(explained.loc[best], axes(ax, (5.6, 0.9 + 0.32 * max(len(best), 3))), "Share explained", text=text)
    ax.set_xticklabels([f"{name}\n{shares[name]:.0%}" for name in explained], rotation=0)
    ax.set(xlabel="Principal component, and its share of the variance", ylabel="")
    return ax


def component_maps(components: pd.DataFrame, shares: pd.Series, colours: pd.DataFrame) -> Figure:
    """The samples on their first two principal components, in a panel for each column of `colours`."""
    import seaborn as sns

    figure, panel = panels(colours.shape[1], size=(4.4, 3.5))
    first, second = components.columns[[0, min(1, components.shape[1] - 1)]]
    for ax, (name, values) in zip(panel, colours.items(), strict=True):
        if pd.api.types.is_numeric_dtype(values) and values.nunique() > len(COLOURS):
            points = ax.scatter(components[first], components[second], s=12, c=values.astype(float), plotnonfinite=True)
            figure.colorbar(points, ax=ax, shrink=0.8)
        else:
            common = values.isin(values.value_counts().index[: len(COLOURS) - 1])
            levels = values.astype(str).where(common, "other or unknown")
            palette = dict(zip(sorted(set(levels[common])), COLOURS, strict=False)) | {"other or unknown": GREY}
            look = {"hue": levels, "hue_order": sorted(set(levels)), "palette": palette, "s": 16, "linewidth": 0}
            sns.scatterplot(components, x=first, y=second, ax=ax, **look)
            sns.move_legend(ax, "upper left", bbox_to_anchor=(1, 1), title="", handletextpad=0)
        ax.set(title=str(name), xlabel=f"{first} ({shares[first]:.0%})", ylabel=f"{second} ({shares[second]:.0%})")
    return figure


def sample_outliers(distances: pd.DataFrame) -> Figure:
    """Each sample's distance from the middle and from its nearest neighbour, from `preprocess.sample_distances`."""
    figure, panel = panels(2, size=(4.2, 2.9))
    placed = distances.assign(order=np.arange(1, len(distances) + 1))
    labels = {"distance": "From the median profile", "nearest_distance": "From the nearest sample"}
    for ax, (column, label) in zip(panel, labels.items(), strict=True):
        ax.scatter(placed["order"], placed[column], s=8, c=np.where(placed["outlier"], COLOURS[1], COLOURS[0]))
        ax.set(xlabel=_ORDER, ylabel="Distance (log units, RMS)", title=label, ylim=(0, None))
    name_points(panel[0], placed[placed["outlier"]].nlargest(5, "z")[["order", "distance"]])
    return figure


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
