"""Which columns of a matrix are distinct samples: not a second measure, a stray, a repeat or an outlier."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import partial

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.errors import InputError, a_few, counted
from omicslib.preprocess.annotations import type_of
from omicslib.preprocess.matrix import most_variable
from omicslib.preprocess.scale import LARGEST_LOG, as_logarithms, judged
from omicslib.settings import Change, advice

__all__ = ["near_duplicates", "sample_distances", "without_duplicates", "without_stray_columns"]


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
    for labels in [each for each in (measures, *ends) if len(set(map(tuple, each.values()))) <= 50]:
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
        chosen = sets.pop(best := min(wanted or list(sets), key=ranks.__getitem__))
        text = f"Each sample has several columns: {best or 'the plain one'} is read, and not {a_few(sets)}"
        change = Change(f"{text} (`keep_columns` names another)", labels is not measures, {"keep_columns": best})
        return table[list(chosen.values())].rename(columns=partial(_without, best.split())), [change]
    return table, []


def _without(label: list[str], name: str) -> str:
    for word in label:
        name = re.sub(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])[\W_]*", "", name)
    return name.rstrip(" _.-:([")


@np.errstate(invalid="ignore", divide="ignore")  # a constant gene has no correlation
def _vary_alike(table: pd.DataFrame, sets: dict[str, dict[str, str]], listed: Collection[str]) -> bool:
    """Whether two sets of columns are one measurement: a gene is high in the same samples of both."""
    first, second = list(sets.values())[:2]
    stems = [stem for stem in first if stem in second and second[stem] not in listed][:50]
    if len(table) < 20 or len(stems) < 3 or any(type_of(label.lower()) for label in sets):
        return False
    some = table.iloc[:: 1 + len(table) // 2000]
    one, other = (some[[each[stem] for stem in stems]].set_axis(stems, axis=1) for each in (first, second))
    one, other = ((it / (it.sum() if it.max(axis=None) > LARGEST_LOG else 1)).rank(axis=1) for it in (one, other))
    return bool(one.corrwith(other, axis=1).median() > 0.95)


def without_stray_columns(
    table: pd.DataFrame, keep: Collection[str] = (), listed: Collection[str] = ()
) -> tuple[pd.DataFrame, list[Change]]:
    """A matrix on any scale without the columns that are no samples, such as gene lengths, and a caution on them.

    Such a column holds values of another kind or size. Or it ranks the genes quite differently from the rest, and is
    neither named like another column nor `listed` in a sample sheet. The columns in `keep` stay in any case.
    """
    blank = (table.isna() | ((table == 0) & (len(table) >= 10))).all()
    kept = table.loc[:, ~blank]
    text = f"{counted(blank.sum(), 'sample')} with no value left out ({a_few(table.columns[blank])})"
    changes = [Change(text)] if blank.any() else []
    if kept.shape[1] < 3 or len(kept) < 3:
        return kept, changes
    some = kept.iloc[:: 1 + len(kept) // (5000 if kept.shape[1] < 500 else 1000)]  # so many genes are enough
    shapes = Counter(shape := [re.sub(r"\d+", "0", str(name)) for name in some])
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant column has no correlation
        agreement = (ranks := some.rank(pct=True)).corrwith(ranks.median(axis=1)).fillna(0)  # with the typical sample
    usual, patterned = agreement.median(), 2 * len(shapes) <= len(shape)
    least = usual - max(0.35, 10 * (agreement - usual).abs().median())
    alone = np.array([shapes[each] == 1 for each in shape]) & ~some.columns.isin(listed)
    odd = (agreement < least) & (usual > 0.7 and len(some) >= 20) & ~some.columns.isin(keep)
    # Where the names follow no pattern, they say nothing, and only a column that is unrelated to the others goes.
    stray = (_of_another_kind(some) & ~some.columns.isin(keep)) | (odd & alone & (patterned | (agreement < 0.2)))
    names = list(kept.columns[stray])
    if stray.sum() > max(1, len(stray) / 4):
        cause = f"{len(names):,} columns ({a_few(names)}) are unlike the others ({a_few(some.columns[~stray])})"
        raise InputError(f"{cause}: give all in the same units, or name them in `ignore_columns` or `keep_columns`")
    if names:
        text = f"{counted(len(names), 'column')} unlike the samples left out: {a_few(names, 10)}"
        changes.append(Change(f"{text}. If they are samples, give {advice(keep_columns=names)}", True))
    if names := list(kept.columns[odd & ~stray]):
        text = f"{counted(len(names), 'sample')} with the genes in quite another order: {a_few(names, 10)}"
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
    signed = ((table < 0).sum() / present > 0.1) & ((table < 0).any().mean() < 0.5)
    return among_counts | signed | (np.log10(upper / upper.median()).abs() > 2.5)


def nearest_samples(expression: pd.DataFrame) -> pd.DataFrame:
    """Each sample's nearest neighbour over the 2,000 most variable genes, and whether it repeats an earlier sample.

    A sample repeats another if they are less than half as far apart as samples are from their tenth nearest neighbour.
    With few genes, or genes that move together, close pairs also arise by chance; the limit then falls until such a
    pair is expected in one cohort of a hundred. `nearest_distance` is a root mean square, and `distance` a share.
    """
    from scipy.sparse import coo_array, csgraph
    from sklearn.neighbors import NearestNeighbors

    varied = expression.iloc[np.argsort(-expression.var(axis=1).fillna(0).to_numpy(), kind="stable")[:2000]]
    points = varied.sub(varied.mean(axis=1), axis=0).fillna(0).to_numpy(dtype=float).T
    count, k = len(points), min(10, (len(points) - 1) // 2)
    table = pd.DataFrame(np.nan, varied.columns, ["nearest", "nearest_distance", "distance", "repeats"])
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
    table["nearest"], table["nearest_distance"] = table.index[neighbours[:, 0]], distances[:, 0] / np.sqrt(len(varied))
    table["repeats"] = table.index[first].where((first != np.arange(count)) & (len(varied) >= 5))
    return table.assign(distance=distances[:, 0] / max(usual, floor))


def near_duplicates(expression: pd.DataFrame) -> pd.DataFrame:
    """The rows of `nearest_samples` that repeat an earlier sample, with `repeats` and `distance`."""
    return nearest_samples(expression).dropna(subset="repeats")[["repeats", "distance"]].rename_axis("sample")


def without_duplicates(table: pd.DataFrame, scale: str = "auto") -> tuple[pd.DataFrame, list[Change]]:
    """A matrix on any scale with only the first of each group of `near_duplicates`, and a caution if there were any."""
    nearest, changes = repeated_samples(*judged(table, scale, []), [table.columns])
    return table.drop(columns=nearest["repeats"].dropna().index), changes


def repeated_samples(values: pd.DataFrame, kind: str, groups: Iterable[pd.Index]) -> tuple[pd.DataFrame, list[Change]]:
    """`nearest_samples` within each group of columns of a table as `judged` gives it, and a caution on the repeats."""
    nearest = pd.concat(nearest_samples(as_logarithms([(values[group], kind)], False)[0][0]) for group in groups)
    pairs = [f"{sample} repeats {first}" for sample, first in nearest["repeats"].dropna().items()]
    text = f"{counted(len(pairs), 'near-duplicate sample')} left out, so that each counts once: {a_few(pairs)}"
    return nearest, [Change(f"{text} ({advice(duplicates='keep')} keeps them)", True)] if pairs else []


def sample_distances(expression: pd.DataFrame, nearest: pd.DataFrame | None = None) -> pd.DataFrame:
    """How far each sample lies from the others: `outlying`, and `nearest_samples` unless that table is given."""
    nearest = nearest_samples(expression) if nearest is None else nearest
    return outlying(expression).join(nearest.drop(columns="distance")).rename_axis("sample")


def outlying(expression: pd.DataFrame) -> pd.DataFrame:
    """Each sample's root mean square `distance` from the median profile, its robust `z`, and whether both are high."""
    varied = most_variable(expression, 2000)
    distance = np.sqrt((varied.sub(varied.median(axis=1), axis=0) ** 2).mean())
    usual = distance.median()
    z = (distance - usual) / (1.4826 * (distance - usual).abs().median() + 1e-12)
    return pd.DataFrame({"distance": distance, "z": z, "outlier": (z > 5) & (distance > 1.5 * usual)})
