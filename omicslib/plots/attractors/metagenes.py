"""Figures of attractors and programmes: their genes, their levels, and their return in other cohorts."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from omicslib.plots.common import COLOURS, GREY, axes, heat_map, name_points, panels

__all__ = [
    "annotation_map",
    "attractor_basins",
    "attractor_paths",
    "beside_published",
    "convergence",
    "gene_maps",
    "level_histograms",
    "method_comparison",
    "mi_by_round",
    "mitosis_and_er",
    "rankings",
    "shared_by_method",
    "top_genes",
]


def attractor_paths(genes: pd.DataFrame, paths: Mapping[str, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """Genes as points, and the metagene of each seed as it moves round by round. Both have two columns, x and y."""
    ax = axes(ax, (4.6, 4.2))
    ax.scatter(*genes.to_numpy().T, s=18, color=GREY, label="Gene")
    for (seed, path), colour in zip(paths.items(), COLOURS, strict=False):
        points = path.to_numpy()
        ax.plot(*points.T, ".-", color=colour, linewidth=1)
        ax.annotate(f"seed {seed}", points[0], (-2, -13), textcoords="offset points", ha="right", size=8, color=colour)
    ends = np.array([path.iloc[-1] for path in paths.values()])
    ax.scatter(*ends.T, s=150, marker="*", color="black", zorder=3, label="Attractor")
    ax.set(xlabel=genes.columns[0], ylabel=genes.columns[1], aspect="equal")
    ax.legend(loc="upper right")
    return ax


def rankings(mi: Mapping[str, pd.Series], marked: Mapping[str, Collection[str]], top: int = 20) -> Figure:
    """A panel of `top_genes` for each ranking, under its name."""
    figure, used = panels(len(mi), size=(2.9, 0.16 * top + 0.9))
    for (name, values), ax in zip(mi.items(), used, strict=True):
        top_genes(values.sort_values(ascending=False), marked[name], ax, top).set_title(name[0].upper() + name[1:])
    return figure


def mitosis_and_er(scores: pd.DataFrame) -> Figure:
    """The paper's Figure 5: for each cohort (the first level of the index), `mitotic` against `ER`, by `status`."""
    colours = {"ER-positive": COLOURS[0], "ER-negative": COLOURS[1], "Unknown": GREY}
    cohorts = scores.groupby(level=0, sort=False)
    figure, used = _grid(len(cohorts), 2, (3.7, 3.0))
    for (name, own), ax in zip(cohorts, used, strict=True):
        for status, these in own.groupby("status"):
            ax.scatter(these["mitotic"], these["ER"], s=7, color=colours[str(status)], label=f"{status} ({len(these)})")
        ax.set(xlabel="Mitotic metagene (log2)", ylabel="ER metagene (log2)", title=str(name))
        ax.legend(loc="lower left", fontsize=7.5, handletextpad=0, borderaxespad=0)
    return figure


def mi_by_round(trajectory: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A small `attractors.trajectory` as a grid of numbers."""
    ax = heat_map(trajectory, axes(ax, (5.2, 3.0)), text="z.2f")
    ax.set(xlabel="Round", ylabel="Gene", title="MI with the metagene")
    return ax


def convergence(distances: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """How far each seed's path is from an attractor, round by round."""
    ax = axes(ax)
    for seed, distance in distances.items():
        ax.semilogy(distance.clip(lower=1e-7), marker=".", label=seed)
    ax.set(xlabel="Round", ylabel="Largest difference in MI from the attractor")
    ax.legend(title="Seed", loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def top_genes(mi: pd.Series, marked: Collection[str] = (), ax: Axes | None = None, top: int = 20) -> Axes:
    """Bars for the first genes of a ranking; if any are `marked`, the others are grey."""
    ax, best = axes(ax, (4.2, 0.17 * top + 0.8)), mi.head(top)[::-1]
    ax.barh(range(len(best)), best, color=[COLOURS[0] if g in marked or not len(marked) else GREY for g in best.index])
    ax.set_yticks(range(len(best)), best.index, fontsize=8)
    ax.set(xlabel="MI with the metagene", xlim=(0, 1), ymargin=0.01)
    return ax


def attractor_basins(table: pd.DataFrame, ax: Axes | None = None, named: int = 8) -> Axes:
    """Strength against the number of seeds, from `Scan.table`, with the strongest named."""
    ax = axes(ax, (6.2, 4.2))
    ax.scatter(table["seeds"], table["strength"], s=14, color=np.where(table.index <= named, COLOURS[0], GREY))
    ax.set(xscale="log", xlabel="Seeds that reach the attractor", ylabel="Strength (tenth highest MI)", ylim=(0, 1))
    ax.set_xlim(0.8, 3 * max(table["seeds"], default=1))
    name_points(ax, table.head(named).set_index("name")[["seeds", "strength"]])
    return ax


def beside_published(ours: pd.Series, published: pd.Series, ax: Axes | None = None) -> Axes:
    """Our MI against the paper's for the genes of one of its tables; the three that fall furthest short are named."""
    ax, both = axes(ax), pd.DataFrame({"paper": published, "ours": ours}).dropna()
    ax.axline((0, 0), slope=1, color=GREY, linewidth=0.7)
    ax.scatter(both["paper"], both["ours"], s=12, color=COLOURS[0])
    ax.set(xlabel="The paper's mean MI", ylabel="Our mean MI", xlim=(0.3, 1), ylim=(min([0, *both["ours"]]), 1))
    short = both.loc[(both["ours"] - both["paper"]).nsmallest(3).index]
    ax.scatter(short["paper"], short["ours"], s=12, color=COLOURS[1])
    tie = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "relpos": (0, 0.5)}
    for place, (gene, point) in enumerate(short.sort_values("ours").iterrows()):  # in the corner, which has no points
        ax.annotate(str(gene), tuple(point), (0.72, 0.06 + 0.09 * place), "data", "axes fraction", tie, size=8)
    return ax


def shared_by_method(tables: Mapping[str, pd.DataFrame], cohorts: int, ax: Axes | None = None) -> Axes:
    """A point for each group in each method's `Matches.table`, in colour if it spans `cohorts` cohorts."""
    ax = axes(ax, (6.4, 3.1))
    for row, table in enumerate(tables.values()):
        everywhere, offset = table["cohorts"] >= cohorts, 0.09 * table.groupby("shared").cumcount().clip(upper=6)
        ax.scatter(table["shared"], row - offset, s=22, color=np.where(everywhere, COLOURS[1], GREY))
    ax.scatter([], [], s=22, color=COLOURS[1], label=f"Group in {cohorts} cohorts or more")
    ax.scatter([], [], s=22, color=GREY, label="Group in fewer")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    ax.set_yticks(range(len(tables)), list(tables))
    ax.set(xlabel="Top genes that all members of a group share", ylim=(len(tables) - 0.5, -0.8))
    return ax


def level_histograms(levels: pd.DataFrame, flags: Mapping[str, str] | None = None, columns: int = 5) -> Figure:
    """A histogram of each programme's level (programmes x samples); grey where it has one of the `flags`."""
    import seaborn as sns

    figure, used = _grid(len(levels), columns, (1.9, 1.45))
    for (name, level), ax in zip(levels.iterrows(), used, strict=True):
        flag = dict(flags if flags is not None else {}).get(str(name), "")
        sns.histplot(x=level.to_numpy(), bins=25, color=GREY if flag else COLOURS[0], linewidth=0, alpha=1, ax=ax)
        ax.set_title(f"{name}\n({flag})" if flag else str(name), size=8.5)
        ax.set(ylabel="")
        ax.tick_params(labelsize=7.5)
        ax.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    figure.supxlabel("Level of the metagene (log scale)", size=9.5)
    figure.supylabel("Tumours", size=9.5)
    return figure


def gene_maps(expression: pd.DataFrame, genes: Mapping[str, list[str]], levels: pd.DataFrame) -> Figure:
    """A heat map of each programme's genes, with the tumours in the order of its level."""
    figure, used = _grid(len(genes), 3, (3.2, 0.125 * max(map(len, genes.values()), default=1) + 0.5))
    for (name, own), ax in zip(genes.items(), used, strict=True):
        values = expression.loc[own, levels.loc[name].sort_values(kind="stable").index]
        scores = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
        heat_map(scores, ax, limits=(-3, 3), xticklabels=False).tick_params(labelsize=7)
        ax.set_title(str(name), size=9.5)
    figure.supxlabel("Tumours, from the lowest level of the programme to the highest", size=9.5)
    figure.colorbar(used[0].collections[0], ax=used, label="Expression (z-score)", fraction=0.015, pad=0.01)
    return figure


def annotation_map(table: pd.DataFrame, ax: Axes | None = None, most: int = 25) -> Axes:
    """A heat map of programmes against annotations, with the correlation written where q is below 0.05."""
    kept = table.groupby("annotation", sort=False)["q"].min()
    order = {"index": table["programme"].unique(), "columns": kept.index[kept.rank(method="first") <= most]}
    rho, q = (table.pivot(index="programme", columns="annotation", values=v).reindex(**order) for v in ("rho", "q"))
    ax = axes(ax, (0.5 * rho.shape[1] + 3, 0.26 * len(rho) + 1.7))
    heat_map(rho, ax, "Spearman correlation", (-1, 1), rho.map("{:.2f}".format).where(q < 0.05, ""))
    ax.set_xticks(ax.get_xticks(), rho.columns, rotation=45, ha="right", rotation_mode="anchor")
    ax.set(xlabel="", ylabel="Programme")
    return ax


def method_comparison(table: pd.DataFrame) -> Figure:
    """Bars of each method's signatures, of those that return in another cohort, and of the gene sets recovered."""
    import seaborn as sns

    figure, (left, right) = panels(2, size=(3.9, 0.35 * len(table) + 1.3), sharey=True)
    methods = list(table.index)
    sns.barplot(x=table["signatures"].to_numpy(), y=methods, color=GREY, label="Listed", ax=left)
    sns.barplot(x=table["returning"].to_numpy(), y=methods, color=COLOURS[0], label="Return in another cohort", ax=left)
    sns.barplot(x=table["sets_recovered"].to_numpy(), y=methods, color=COLOURS[2], ax=right)
    left.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    left.set(xlabel="Signatures per cohort")
    right.set(xlabel="Gene sets recovered per cohort")
    return figure


def _grid(count: int, columns: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    """Just `count` panels, in a figure wide enough for its labels."""
    figure, every = panels(min(count, columns), -(-count // columns), size)
    figure.set_size_inches(max(figure.get_figwidth(), 5), figure.get_figheight() + 0.3)
    for spare in every[count:]:
        spare.remove()
    return figure, every[:count]
