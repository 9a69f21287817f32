"""Figures of attractors and programmes: their genes, their place in the genome, and the course of the disease."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from omicslib.attractors import main_model
from omicslib.plots.common import COLOURS, DOTTED, GREY, axes, bars, heat_map, kaplan_meier, name_points, panels

__all__ = ["attractor_basins", "attractor_paths", "convergence", "mi_by_round", "top_gene_panels", "top_genes"]
__all__ += ["annotation_map", "gene_maps", "level_histograms"]
__all__ += ["beside_published", "method_comparison", "mitosis_and_er", "shared_by_method"]
__all__ += ["along_chromosome", "dosage", "genome_profile", "kinds_of_attractor"]
__all__ += ["beside_random", "hazard_forest", "levels_by_class", "survival_curves"]

# A logarithmic axis's ticks in each decade, by the ratio of its ends.
_TICKS = {3: (1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9), 8: (1, 1.5, 2, 3, 5, 7), 100: (1, 2, 5), np.inf: (1,)}
_ABOVE: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 5}  # a legend over its panel


def attractor_paths(genes: pd.DataFrame, paths: Mapping[str, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """Genes as points, and the metagene of each seed as it moves round by round. Both have two columns, x and y."""
    ax = axes(ax, (4.6, 4.2))
    ax.scatter(genes.iloc[:, 0], genes.iloc[:, 1], s=18, color=GREY, label="Gene")
    for (seed, path), colour in zip(paths.items(), COLOURS, strict=False):
        points = path.to_numpy()
        ax.plot(*points.T, ".-", color=colour, linewidth=1)
        ax.annotate(f"seed {seed}", points[0], (-8, -13), textcoords="offset points", ha="right", size=8, color=colour)
    ends = np.array([path.iloc[-1] for path in paths.values()])
    ax.scatter(ends[:, 0], ends[:, 1], s=150, marker="*", color="black", zorder=3, label="Attractor")
    ax.set(xlabel=genes.columns[0], ylabel=genes.columns[1], aspect="equal")
    ax.legend(loc="upper right")
    return ax


def top_gene_panels(mi: Mapping[str, pd.Series], marked: Mapping[str, Collection[str]], top: int = 20) -> Figure:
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
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, fontsize=7.5, handletextpad=0)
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
    ax = bars(mi.head(top), mi.index[:top].isin(marked) | (not len(marked)), axes(ax, (4.2, 0.17 * top + 0.8)))
    ax.tick_params("y", labelsize=8)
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
    short = both.loc[(both["ours"] - both["paper"]).nsmallest(3).index].sort_values("ours")
    tie = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "relpos": (0, 0.5)}
    for place, (gene, point) in enumerate(short.iterrows()):  # in the corner, which has no points
        ax.annotate(str(gene), tuple(point), (0.72, 0.06 + 0.09 * place), "data", "axes fraction", tie, size=8)
    return ax


def shared_by_method(tables: Mapping[str, pd.DataFrame], cohorts: int, ax: Axes | None = None) -> Axes:
    """A point for each group in each method's `Matches.table`, in colour if it spans `cohorts` cohorts."""
    ax = axes(ax, (6.4, 3.1))
    groups = pd.concat(tables.values(), keys=range(len(tables)), names=["row", "group"]).reset_index()
    groups["y"] = groups["row"] - 0.09 * groups.groupby(["row", "shared"]).cumcount().clip(upper=6)  # ties pile up
    for wide, own in groups.groupby(groups["cohorts"] >= cohorts):
        label = f"Group in {cohorts} cohorts or more" if wide else "Group in fewer"
        ax.scatter(own["shared"], own["y"], s=22, color=COLOURS[1] if wide else GREY, label=label)
        ax.legend(**_ABOVE)
    ax.set_yticks(range(len(tables)), list(tables))
    ax.set(xlabel="Top genes that all members of a group share", ylim=(len(tables) - 0.5, -0.8))
    return ax


def level_histograms(levels: pd.DataFrame, flags: Mapping[str, str] | None = None, columns: int = 5) -> Figure:
    """A histogram of each programme's level (programmes x samples); grey where it has one of the `flags`."""
    figure, used = _grid(len(levels), columns, (1.9, 1.45))
    for (name, level), ax in zip(levels.iterrows(), used, strict=True):
        flag = "" if flags is None else flags.get(str(name), "")
        ax.hist(level, bins=25, color=GREY if flag else COLOURS[0])
        ax.set_title(f"{name}\n({flag})" if flag else str(name), size=8.5)
        ax.tick_params(labelsize=7.5)
    figure.supxlabel("Level of the metagene (log scale)", size=9.5)
    figure.supylabel("Tumours", size=9.5)
    return figure


def gene_maps(expression: pd.DataFrame, genes: Mapping[str, list[str]], levels: pd.DataFrame) -> Figure:
    """A heat map of each programme's genes, with the tumours in the order of its level."""
    figure, used = _grid(len(genes), 3, (3.2, 0.125 * max(map(len, genes.values()), default=1) + 0.5))
    for (name, own), ax in zip(genes.items(), used, strict=True):
        values = expression.loc[own, levels.loc[name].sort_values(kind="stable").index]
        scores = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
        # Not `heat_map`, which draws the whole figure again for each panel.
        image = ax.imshow(scores, "RdBu_r", vmin=-3, vmax=3, aspect="auto", interpolation="nearest")
        ax.set(title=name, xticks=[])
        ax.set_yticks(range(len(own)), own, size=7, parse_math=False)
    figure.supxlabel("Tumours, from the lowest level of the programme to the highest", size=9.5)
    figure.colorbar(image, ax=used, label="Expression (z-score)", fraction=0.015, pad=0.01)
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
    figure, (left, right) = panels(2, size=(3.9, 0.35 * len(table) + 1.3), sharey=True)
    left.barh(table.index, table["signatures"], color=GREY, label="Listed")
    left.barh(table.index, table["returning"], color=COLOURS[0], label="Return in another cohort")
    right.barh(table.index, table["sets_recovered"], color=COLOURS[2])
    left.legend(**_ABOVE)
    left.set(xlabel="Signatures per cohort", yinverted=True)
    right.set(xlabel="Gene sets recovered per cohort")
    return figure


def _grid(count: int, columns: int, size: tuple[float, float], **options: Any) -> tuple[Figure, list[Axes]]:
    """Just `count` panels, in a figure wide enough for its labels."""
    figure, every = panels(min(count, columns), -(-count // columns), size, **options)
    figure.set_size_inches(max(figure.get_figwidth(), 5), figure.get_figheight() + 0.3)
    for spare in every[count:]:
        spare.remove()
    return figure, every[:count]


def genome_profile(profile: pd.DataFrame, table: pd.DataFrame, ax: Axes | None = None, named: int = 6) -> Axes:
    """The `profile` of `Amplicons` in genome order, with the first attractors of its `table` `named`."""
    ax, order = axes(ax, (9, 2.6)), pd.Series(range(len(profile)), profile.index)
    codes, chromosomes = pd.factorize(profile["chromosome"])
    alternating = np.where(codes % 2, COLOURS[5], COLOURS[0])
    ax.scatter(order, profile["strength"], s=2, linewidths=0, rasterized=True, color=alternating)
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
    ax.legend(**_ABOVE)
    return ax


def kinds_of_attractor(table: pd.DataFrame, ax: Axes | None = None, named: int = 10) -> Axes:
    """Localised attractors by their `strength`, and by the `r` and `kind` of `attractors.against_copy_number`."""
    ax, colours = axes(ax), {"gain": COLOURS[1], "loss": COLOURS[0], "other": GREY}
    known = table[table["kind"].isin(colours)].dropna(subset="r")
    for kind, own in known.groupby("kind"):
        ax.scatter(own["strength"], own["r"], s=12, color=colours[str(kind)], label=kind)
        ax.legend(**_ABOVE)
    ax.set(xlabel="Strength (fifth MI)", ylabel="Correlation with copy number", xmargin=0.1, ymargin=0.1)
    name_points(ax, known.head(named).set_index("name")[["strength", "r"]])
    return ax


def dosage(tumours: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A metagene's `level` against `copy_number`, a row for each tumour: boxes for calls, and points for log ratios."""
    ax, (copies, level) = axes(ax), tumours[["copy_number", "level"]].dropna().to_numpy(float).T
    if calls := np.allclose(copies * 60, np.round(copies * 60)):  # means of up to five whole numbers
        _boxes(ax, level, copies.round().astype(int), COLOURS[5])
    else:
        ax.scatter(copies, level, s=7, linewidths=0, alpha=0.6)
    ax.set(xlabel="Copy-number call (tumours)" if calls else "Copy number (log2 ratio)", ylabel="Metagene level")
    return ax


def _boxes(ax: Axes, level: np.ndarray, classes: np.ndarray, colour: str) -> None:
    """A box for each class, labelled with its number of tumours."""
    groups = {f"{each:g}\n({sum(classes == each)})": level[classes == each] for each in np.unique(classes)}
    look = {"boxprops": {"facecolor": colour}, "medianprops": {"color": "black"}, "flierprops": {"markersize": 2}}
    ax.boxplot(list(groups.values()), tick_labels=list(groups), widths=0.7, patch_artist=True, **look)  # type: ignore[arg-type]


def levels_by_class(tumours: pd.DataFrame) -> Figure:
    """Boxes of the tumours' `level` in each `class`, with a panel for each `cohort`, `by` and `metagene`."""
    groups = list(tumours.groupby(["cohort", "by", "metagene"], sort=False))
    figure, grid = _grid(len(groups), 4, (2.4, 2.6))
    for ((cohort, by, metagene), rows), ax in zip(groups, grid, strict=True):
        _boxes(ax, rows["level"].to_numpy(), rows["class"].to_numpy(), COLOURS[5 if by == "stage" else 4])
        ax.set(title=cohort, xlabel=f"{by.capitalize()} (tumours)", ylabel=f"{metagene.capitalize()} level")
    return figure


def survival_curves(splits: Mapping[str, tuple[pd.Series, pd.DataFrame]]) -> Figure:
    """A Kaplan-Meier panel for each title in `splits`, from who has a high level and the clinical table."""
    figure, grid = _grid(len(splits), 3, (3.5, 3.0))
    for (title, (high, clinical)), ax in zip(splits.items(), grid, strict=True):
        kaplan_meier(high, clinical, ax=ax).set_title(title)
    return figure


def hazard_forest(table: pd.DataFrame, label: str = "Hazard ratio per standard deviation") -> Figure:
    """Each `hazard_ratio`, from `low` to `high`. The levels of the index are the panel, if any, row and colour."""
    table = pd.concat({"": table}) if table.index.nlevels == 2 else table
    titles, rows, models = (table.index.unique(level) for level in range(3))
    size = (2.6 + 2.6 / min(len(titles), 4), 0.8 + len(rows) * max(0.14 + 0.09 * len(models), 0.4))
    figure, grid = _grid(len(titles), 4, size, sharex=True, sharey=True)
    keys = {}
    for (title, shown), ax in zip(table.groupby(level=0, sort=False), grid, strict=True):
        for model, own in shown[["hazard_ratio", "low", "high"]].clip(0.02, 50).groupby(level=2):
            place = models.get_loc(model)
            y = rows.get_indexer(own.index.get_level_values(1)) + (place - (len(models) - 1) / 2) * 0.75 / len(models)
            ax.hlines(y, own["low"], own["high"], colors=COLOURS[place], linewidth=1.2)
            keys[model] = ax.scatter(own["hazard_ratio"], y, s=14, color=COLOURS[place], zorder=3)
        for i, row in enumerate(rows):
            ax.axhspan(i - 0.5, i + 0.5, color="white" if i % 2 else "#F2F2F2", zorder=0)
            if row not in shown.index.unique(1):
                ax.text(0.98, i, "not tested", transform=ax.get_yaxis_transform(), ha="right", va="center", size=7)
        ax.axvline(1, color=GREY, linewidth=0.8)
        ax.set(title=title, xscale="log", ylim=(len(rows) - 0.5, -0.5), yticks=range(len(rows)), yticklabels=rows)
    low, high = grid[0].get_xlim()
    steps = next(steps for span, steps in _TICKS.items() if high / low < span)
    grid[0].xaxis.set(major_locator=LogLocator(subs=steps), major_formatter="{x:g}", minor_formatter=NullFormatter())
    figure.legend([keys[model] for model in models], models, loc="outside upper center", ncols=len(keys))
    figure.supxlabel(label, size="medium")
    return figure


def beside_random(table: pd.DataFrame, named: int = 8) -> Figure:
    """From `attractors.prognostic_value`: how often random signatures are significant, and each real one's two p."""
    figure, (left, right) = panels(2, size=(4.4, 3.6))
    for (model, hits), colour in zip((100 * table["random_hits"]).groupby("model", sort=False), COLOURS, strict=False):
        left.bar(name := str(model).replace(" ", "\n"), hits.mean(), color=colour)
        left.vlines(name, hits.min(), hits.max(), color="black")
    left.axhline(5, **DOTTED)
    left.set(xlabel="Model", ylabel="Random signatures\nwith p < 0.05 (%)")
    points = -np.log10(main_model(table)[["p", "random_p"]].dropna().clip(lower=1e-300))
    right.scatter(points["p"], points["random_p"], s=14, color=COLOURS[int("adjusted" in table.index.unique("model"))])
    for line in (right.axhline, right.axvline):
        line(-np.log10(0.05), **DOTTED)
    right.set(xlabel="Against no effect, −log10 p", ylabel="Against random genes, −log10 p", xmargin=0.25, ymargin=0.25)
    name_points(right, points.head(named))
    return figure
