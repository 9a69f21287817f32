"""What would spoil an analysis: columns that are no samples, repeated and outlying samples, depth and batches."""

import re
from collections import Counter
from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import key
from omicslib.errors import InputError, a_few, counted
from omicslib.preprocess.annotations import are_dates, as_days, kind_of, roles, type_of
from omicslib.preprocess.changes import Change
from omicslib.preprocess.cohort import Cohort
from omicslib.preprocess.matrix import most_variable
from omicslib.preprocess.scale import LARGEST_LOG, as_logarithms, on_one_scale
from omicslib.settings import advice

__all__ = [
    "ORDER",
    "concerns",
    "explained_by",
    "near_duplicates",
    "nearest_samples",
    "principal_components",
    "sample_distances",
    "sample_summary",
    "without_duplicates",
    "without_stray_columns",
]

ORDER = "order in the file"


def one_column_each(
    table: pd.DataFrame, keep: Collection[str], by_values: bool, listed: Collection[str]
) -> tuple[pd.DataFrame, list[Change]]:
    """One column for each sample, where it has several, such as `S1_count` and `S1_FPKM`: those that `keep` names.

    Words for measures propose the sets of columns. With `by_values`, so does any first or last word, if the sets vary
    alike and no sheet has them `listed`. Unless told, amounts come before confidences, and counts before all.
    """
    parts = {name: re.findall(r"(?i)\bp.val\w*|[^\W_]+", str(name)) for name in table}
    measures = {name: [word for word in each if words.MEASURE.fullmatch(word.lower())] for name, each in parts.items()}
    ends = [{name: each[end] for name, each in parts.items()} for end in (slice(-1, None), slice(1)) if by_values]
    for labels in [measures, *ends]:
        sets: dict[str, dict[str, str]] = {}
        for name, label in labels.items():
            sets.setdefault(" ".join(label), {})[_without(label, name).lower()] = name
        largest = max(sets.values(), key=len)
        sets = {label: each for label, each in sets.items() if 2 * len(each.keys() & largest) > len(largest) > 1}
        wanted = [label for label, each in sets.items() if label in keep or set(each.values()) & set(keep)]
        if len(sets) < 2 or len(wanted) > 1 or (labels is not measures and not _vary_alike(table, sets, listed)):
            continue
        whole = {label: (table[list(each.values())].iloc[:200] % 1 == 0).all(axis=None) for label, each in sets.items()}
        ranks = {k: (bool(words.NO_AMOUNT.search(k.lower())), "lfq" not in k.lower(), not whole[k]) for k in sets}
        chosen = sets.pop(label := min(wanted or sets, key=ranks.__getitem__))
        text = f"Each sample has several columns: {label or 'the plain one'} is read, and not {a_few(sets)}"
        change = Change(f"{text} (`keep_columns` names another)", labels is not measures, {"keep_columns": label})
        return table[list(chosen.values())].rename(columns=partial(_without, label.split())), [change]
    return table, []


def _without(label: list[str], name: str) -> str:
    for word in label:
        name = re.sub(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])[\W_]*", "", name)
    return name.rstrip(" _.-:([")


def _vary_alike(table: pd.DataFrame, sets: dict[str, dict[str, str]], listed: Collection[str]) -> bool:
    """Whether two sets of columns are one measurement: a gene is high in the same samples of both."""
    first, second = list(sets.values())[:2]
    stems = [stem for stem in first if stem in second and second[stem] not in listed][:50]
    if len(table) < 20 or len(stems) < 3 or any(type_of(label.lower()) for label in sets):
        return False
    some = table.iloc[:: 1 + len(table) // 2000]
    one, other = (some[[each[stem] for stem in stems]].set_axis(stems, axis=1) for each in (first, second))
    one, other = (
        (part / (part.sum() if part.max(axis=None) > LARGEST_LOG else 1)).rank(axis=1) for part in (one, other)
    )
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant gene has no correlation
        return bool(one.corrwith(other, axis=1).median() > 0.95)


def without_stray_columns(
    table: pd.DataFrame, keep: Collection[str] = (), listed: Collection[str] = ()
) -> tuple[pd.DataFrame, list[Change]]:
    """A matrix on any scale without the columns that are no samples, such as gene lengths, and a caution on them.

    Such a column holds values of another kind or size. Or it ranks the genes quite differently from the rest, and is
    neither named like another column nor `listed` in a sample sheet. The columns in `keep` stay in any case.
    """
    blank = ~(table.fillna(0) != 0).any() if len(table) >= 10 else table.isna().all()
    kept = table.loc[:, ~blank]
    changes = []
    if blank.any():
        names = a_few(table.columns[blank])
        changes.append(Change(f"{counted(blank.sum(), 'sample')} with no value left out ({names})"))
    if kept.shape[1] < 3 or len(kept) < 3:
        return kept, changes
    some = kept.iloc[:: 1 + len(kept) // 5000]
    shapes = Counter(shape := [re.sub(r"\d+", "0", str(name)) for name in some])
    agreement, patterned = _agreement(some), 2 * len(shapes) <= len(shape)
    alone = np.array([shapes[each] == 1 for each in shape]) & ~some.columns.isin(listed)
    odd = agreement.notna() & ~some.columns.isin(keep)
    # Where the names follow no pattern, they say nothing, and only a column that is unrelated to the others goes.
    stray = (_of_another_kind(some) & ~some.columns.isin(keep)) | (odd & alone & (patterned | (agreement < 0.2)))
    names = list(kept.columns[stray])
    if stray.sum() > max(1, len(stray) / 4):
        raise InputError(
            f"{stray.sum():,} columns ({a_few(names)}) hold values unlike those of the others "
            f"({a_few(kept.columns[~stray])}): give all in the same units, or name them in `ignore_columns`, or in "
            "`keep_columns` if they are samples"
        )
    if names:
        text = f"{counted(len(names), 'column')} unlike the samples left out: {a_few(names, 10)}"
        changes.append(Change(f"{text}. If they are samples, give {advice(keep_columns=names)}", True))
    if names := list(kept.columns[odd & ~stray]):
        text = (
            f"{counted(len(names), 'sample')} with the genes in quite another order than the rest: {a_few(names, 10)}"
        )
        changes.append(Change(f"{text}. To leave them out, give {advice(ignore_columns=names)}", True))
    return kept.loc[:, ~stray], changes


def _of_another_kind(table: pd.DataFrame) -> pd.Series:
    large, present = table.abs() > LARGEST_LOG, table.count().clip(lower=1)
    upper = table.abs().where(table != 0).quantile(0.75)
    if (large.sum() <= np.maximum(0.02 * present, len(table) >= 12)).mean() > 0.5 and upper.median() < 30:
        # Among logarithms, every sample has much the same middle and spread.
        middle, spread = table.median(), table.std().median()
        slack = max(10 * (middle - middle.median()).abs().median(), 3 * spread, 1) if len(table) >= 10 else np.inf
        narrow = (table.std() < 0.1 * spread) & (len(table) >= 20)
        unlike = ((middle - middle.median()).abs() > slack) | narrow
        return unlike | ((large.sum() > np.maximum(0.1 * present, 1)) & (upper > 3 * upper.median()))
    fractions = (table % 1 > 0).sum() / (table.abs() > 0).sum().clip(lower=1)
    among_counts = (fractions > 0.5) & (fractions.median() == 0) & ~large.any() & (upper.median() > LARGEST_LOG)
    return (
        among_counts
        | (np.log10(upper / upper.median()).abs() > 2.5)
        | ((table < 0).sum() / present > 0.1) & ((table < 0).any().mean() < 0.5)
    )


def _agreement(table: pd.DataFrame) -> pd.Series:
    """The rank correlation with the typical sample, of the columns in which it is far lower than usual; else NaN."""
    ranks = table.rank(pct=True)
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant column has no correlation
        agreement = ranks.corrwith(ranks.median(axis=1)).fillna(0)
    usual = agreement.median()
    spread = (agreement - usual).abs().median()
    return agreement.where((agreement < min(usual - 0.35, usual - 10 * spread)) & (usual > 0.7) & (len(table) >= 20))


def nearest_samples(expression: pd.DataFrame) -> pd.DataFrame:
    """Each sample's nearest neighbour over the 2,000 most variable genes, and whether it repeats an earlier sample.

    A sample repeats another if they are less than half as far apart as samples are from their tenth nearest neighbour.
    With few genes, or genes that move together, close pairs also arise by chance; the limit then falls until such a
    pair is expected in one cohort of a hundred.

    `nearest_distance` is a root mean square, and `distance` is its share of the usual one.
    """
    from scipy.sparse import coo_array, csgraph
    from sklearn.neighbors import NearestNeighbors

    varied = expression.iloc[np.argsort(-expression.var(axis=1).fillna(0).to_numpy(), kind="stable")[:2000]]
    points = varied.sub(varied.mean(axis=1), axis=0).fillna(0).to_numpy(dtype=float).T
    count, k = len(points), min(10, (len(points) - 1) // 2)
    table = pd.DataFrame(
        np.nan, expression.columns.rename("sample"), ["nearest", "nearest_distance", "distance", "repeats"]
    )
    if k < 1:
        return table
    distances, neighbours = NearestNeighbors(n_neighbors=2 * k, algorithm="brute").fit(points).kneighbors()
    usual, floor = np.median(distances[:, k - 1]), 1e-6 * np.sqrt((points**2).sum(axis=1).mean()) + 1e-300
    # In d dimensions, doubling the number of neighbours widens their circle by 2 ** (1 / d).
    widening = np.median(distances[:, -1]) / max(usual, floor)
    limit = min(0.5, (0.01 / (count * k)) ** max(np.log2(max(widening, 1)), 2 / points.shape[1]))
    close = distances <= np.maximum(limit * np.minimum(distances[:, [k - 1]], usual), floor)
    pairs = coo_array((np.ones(close.sum()), (close.nonzero()[0], neighbours[close])), shape=(count, count))
    groups = csgraph.connected_components(pairs, directed=False)[1]
    first = np.unique(groups, return_index=True)[1][groups]
    return table.assign(
        nearest=expression.columns[neighbours[:, 0]],
        nearest_distance=distances[:, 0] / np.sqrt(points.shape[1]),
        distance=distances[:, 0] / max(usual, floor),
        repeats=expression.columns[first].where((first != np.arange(count)) & (points.shape[1] >= 5)),
    )


def near_duplicates(expression: pd.DataFrame) -> pd.DataFrame:
    """The rows of `nearest_samples` that repeat an earlier sample, with `repeats` and `distance`."""
    return nearest_samples(expression).dropna(subset="repeats")[["repeats", "distance"]]


def without_duplicates(table: pd.DataFrame, scale: str = "auto") -> tuple[pd.DataFrame, list[Change]]:
    """A matrix on any scale with only the first of each group of `near_duplicates`, and a caution if there were any."""
    repeats = near_duplicates(on_one_scale(table, scale=scale)[0])["repeats"]
    return table.drop(columns=repeats.index), _as_repeats(repeats)


def distinct_samples(
    known: pd.DataFrame, values: tuple[pd.DataFrame, str], per: str, duplicates: str
) -> tuple[pd.DataFrame, pd.DataFrame | None, list[Change]]:
    """The rows of `choose_samples` that repeat no other of their level of `per`; the search for them; and a caution."""
    if duplicates not in ("drop", "keep"):
        raise InputError(f'`duplicates` is {duplicates}; it must be "drop" or "keep"')
    if duplicates == "keep" or known.empty:
        return known, None, []
    levels = next((column.astype(str) for name, column in known.items() if per and key(name) == key(per)), None)
    parts = [known.index] if levels is None else known.groupby(levels).groups.values()
    nearest = pd.concat(nearest_samples(as_logarithms([(values[0][part], values[1])], False)[0][0]) for part in parts)
    repeats, names = nearest["repeats"].dropna(), known["cohort_name"]
    nearest = nearest.drop(repeats.index).rename(index=names).assign(nearest=lambda table: table["nearest"].map(names))
    return known.drop(repeats.index), nearest, [Change("", guess={"duplicates": "drop"}), *_as_repeats(repeats)]


def _as_repeats(repeats: pd.Series) -> list[Change]:
    pairs = a_few(f"{sample} repeats {first}" for sample, first in repeats.items())
    text = f"{counted(len(repeats), 'near-duplicate sample')} left out, so that each counts once: {pairs}"
    return [Change(f"{text} ({advice(duplicates='keep')} keeps them)", True)] if len(repeats) else []


def principal_components(expression: pd.DataFrame, count: int = 5) -> tuple[pd.DataFrame, pd.Series]:
    """Samples x the main axes along which they differ in the 2,000 most variable genes, and each axis' share."""
    from sklearn.utils.extmath import randomized_svd

    values = most_variable(expression, 2000).to_numpy(dtype=float)
    centred = (values - values.mean(axis=1, keepdims=True)).T
    left, lengths, _ = randomized_svd(centred, min(count, min(centred.shape) - 1), n_iter=7, random_state=0)
    names = [f"PC{i + 1}" for i in range(len(lengths))]
    return pd.DataFrame(left * lengths, expression.columns, names), pd.Series(lengths**2 / (centred**2).sum(), names)


def explained_by(levels: pd.DataFrame, annotations: pd.DataFrame) -> pd.DataFrame:
    """By annotation, or the file's order, and column of `levels`: the adjusted R² (`explained`), and `p` (F test).

    `levels` is samples x anything numeric, in the file's order. An annotation with many numbers or dates counts by its
    ranks; ids, which few samples share, are passed over.
    """
    from scipy.stats import f

    count = len(levels)
    runs = pd.Series(np.arange(count) * min(10, max(2, count // 10)) // count, levels.index).astype(str)
    rows: list[tuple[str, str, float, float]] = []
    tested = [item for item in annotations.reindex(levels.index).items() if kind_of(item[1]) != "identifier"]
    for name, values in [*tested, (ORDER, runs)]:
        values = values.dropna()
        if values.dtype == object and values.nunique() > len(values) / 3 and are_dates(values):
            values = as_days(values)[0].dropna()
        numbered = kind_of(values) == "batch" and values.nunique() <= len(values) / 3  # plates, not amounts
        if pd.api.types.is_numeric_dtype(values) and values.nunique() > 10 and not numbered:
            design = np.column_stack([np.ones(len(values)), values.rank()])
        elif 1 < values.nunique() <= len(values) / 3:
            design = pd.get_dummies(values.astype(str), dtype=float).to_numpy()
        else:
            continue
        y, used = levels.loc[values.index].to_numpy(), design.shape[1]
        left = ((y - design @ np.linalg.lstsq(design, y)[0]) ** 2).sum(axis=0) / (len(y) - used) + 1e-300
        total = y.var(axis=0, ddof=1) + 1e-300
        statistic = (total * (len(y) - 1) - left * (len(y) - used)) / (used - 1) / left
        p = f.sf(statistic, used - 1, len(y) - used)
        rows += zip([name] * len(p), levels.columns, (1 - left / total).clip(0), p, strict=True)
    return pd.DataFrame(rows, columns=["annotation", "component", "explained", "p"]).set_index(
        ["annotation", "component"]
    )


def sample_summary(cohort: Cohort) -> pd.DataFrame:
    """By sample: the quartiles of its values, the genes `detected` (those that are not zero), and any `depth`."""
    matrix = cohort.expression
    quartiles = (
        matrix[(matrix != 0).mean(axis=1) >= 0.5 * (matrix != 0).mean(axis=1).max()].quantile([0.25, 0.5, 0.75]).T
    )
    summary = quartiles.set_axis(["lower_quartile", "median", "upper_quartile"], axis=1).assign(
        detected=(matrix != 0).sum()
    )
    return summary.join(cohort.samples.filter(["depth"]).select_dtypes("number")).rename_axis("sample")


def sample_distances(expression: pd.DataFrame, nearest: pd.DataFrame | None = None) -> pd.DataFrame:
    """How far each sample lies from the others, with the table of `nearest_samples`, which is made if not given.

    `distance` is the root mean square difference from the medians of the 2,000 most variable genes, and `z` the robust
    standard deviations by which that is above the usual. An `outlier` has z above 5 and 1.5 times the usual distance.
    """
    nearest = nearest_samples(expression) if nearest is None else nearest
    return _outlying(expression).join(nearest.drop(columns="distance")).rename_axis("sample")


def _outlying(expression: pd.DataFrame) -> pd.DataFrame:
    varied = most_variable(expression, 2000)
    distance = np.sqrt((varied.sub(varied.median(axis=1), axis=0) ** 2).mean())
    usual = distance.median()
    z = (distance - usual) / (1.4826 * (distance - usual).abs().median() + 1e-12)
    return pd.DataFrame({"distance": distance, "z": z, "outlier": (z > 5) & (distance > 1.5 * usual)})


def concerns(cohort: Cohort) -> list[str]:
    """A sentence for each sign that something other than biology may shape a cohort; none if it looks sound.

    Every annotation, and the file's order, is held against the first five principal components. Unless it is known to
    be biological, it is a concern if it explains 30% of one, at p < 0.0001, and that one holds 3% of the variance.
    """
    if min(cohort.expression.shape) < 10:
        return []
    (scores, shares), role = principal_components(cohort.expression), roles(cohort.samples)
    tested = cohort.samples.loc[:, (role != "outcome").to_numpy()]
    links = explained_by(scores.loc[:, shares >= 0.03], tested).query("explained >= 0.3 and p < 1e-4")["explained"]
    # If the file is sorted by an annotation, it is that annotation which has to be judged.
    best = links.drop(ORDER, level=0, errors="ignore").groupby(level=1).max()
    links = links[[name != ORDER or share > 1.25 * best.get(pc, 0) for (name, pc), share in links.items()]]
    found, unknown = [], {}
    for (name, component), explained in links.groupby(level=0, sort=False).head(1).items():
        share = f"{name} explains {explained:.0%} of {component}, which holds {shares[component]:.0%} of the variance"
        if name == ORDER:
            found.append(f"The {share}. The file may be sorted by subtype, or may join batches for `batch` to correct.")
        elif kind_of(tested[name]) == "depth":
            found.append(f"{share}. Normalising did not remove that, so look at the shallowest samples.")
        elif role[name] == "technical":
            found.append(f"{share}. If that is biology, name it in `biological_columns`; else set `batch` to {name}.")
        elif role[name] == "unclassified":
            unknown[name] = share
    if unknown:
        names = list(unknown)
        found.append(
            f"{'; '.join(unknown.values())}. Nothing says what kind of annotation that is: give "
            f"{advice(biological_columns=names)} for biology, or {advice(technical_columns=names)} for how "
            "the samples were handled, which `batch` can then correct for."
        )
    if (outlier := _outlying(cohort.expression)["outlier"]).any():
        names = list(outlier.index[outlier])
        found.append(f"It has {counted(len(names), 'sample')} far from all the others ({a_few(names)}).")
    return found
