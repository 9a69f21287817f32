"""Figures that check a cohort: its samples' scales, their likeness, and what their main patterns follow."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicslib.plots.common import COLOURS, GREY, axes, heat_map, name_points, panels

__all__ = ["annotation_links", "component_maps", "correlation_histograms"]
__all__ += ["sample_correlations", "sample_outliers", "sample_scales"]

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
