"""Gene sets along a ranking."""

import textwrap
from collections.abc import Collection, Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.text import Text

from omicslib.plots.common import COLOURS
from omicslib.stats.enrichment_tests import gsea_ranking, prerank

__all__ = ["gsea"]


def gsea(
    scores: pd.Series, gene_sets: Mapping[str, Collection[str]], table: pd.DataFrame, name: str = "", seed: int = 0
) -> Figure:
    """gseapy's running-sum plot of one set of `table = stats.gsea(scores, gene_sets)`: `name`, or else the first."""
    from gseapy.plot import GSEAPlot

    name, ranked = name or table.index[0], gsea_ranking(scores, seed)
    curve, row = prerank(ranked, {name: gene_sets[name]}, seed)[name], table.loc[name]
    figure, blank = plt.subplots(figsize=(5.4, 4.2), layout="none")
    with plt.rc_context():  # gseapy changes the fonts of all later figures
        numbers = curve["hits"], curve["RES"], row["nes"], row["p"], row["q"], ranked.to_numpy()
        GSEAPlot("", *numbers, color=COLOURS[0], ax=blank).add_axes()
    blank.remove()
    for ax in figure.axes:
        ax.tick_params(labelsize=8)
    for text in figure.findobj(Text):
        text.set(fontsize=8.5, fontweight="normal")
    figure.suptitle(textwrap.fill(str(name).replace("_", " "), 60), fontsize=10, parse_math=False)
    return figure
