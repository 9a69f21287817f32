"""Telling co-expression that reflects the measurement, or the genome, from a programme of the tumour."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import stats

from omicslib import preprocess
from omicslib.errors import InputError, a_few
from omicslib.preprocess.annotation_kinds import kind_of
from omicslib.stats import _gene_names

__all__ = ["artefact_flags"]

LEADING = 20  # a set is judged by its first genes
EXPLAINED = 0.4  # the share of a level's variance that a technical cause must explain
SURE = 1e-4  # and the p-value that it must reach, as a cohort has hundreds of sets
MIN_SAMPLES = 12


def artefact_flags(
    expression: pd.DataFrame,
    gene_sets: Mapping[str, Iterable[str]],
    levels: pd.DataFrame | None = None,
    samples: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Flag the sets of co-expressed genes that have a duller explanation than a programme of the tumour.

    Parameters
    ----------
    expression
        Genes x samples on a log scale, with all the genes that were measured and the samples in the file's order.
    gene_sets
        The genes of each set, best first. The first 20 that the matrix has are examined.
    levels
        Sets x samples: how high each set is in each sample. By default, the mean of its genes.
    samples
        Annotations by sample. The words of a column's name, or else of its values, tell whether it is technical
        (batch, plate, scan date, hospital, library size, RIN and the like), sex, or biological.

    Returns
    -------
    By set: `flag`, the first of these that applies or else "", and `evidence`, a sentence for each that applies.

    - "control probes": 3 of the first 10 genes are spike-ins or an array's controls.
    - "sex": 3 of the first 10 are XIST or on the Y chromosome, or annotated sex explains 40% of the level's variance.
    - "filled-in values": in a tenth of the samples or more, the genes vary under 0.3 times as much as their noise in
      the others.
    - "outlying samples": at most 5% of the samples (or 3) hold half of the level's variance, and without them the
      genes' correlation halves; or they hold 80% of it.
    - "batch", "depth": a technical annotation explains 40% of the variance at p < 0.0001. Depth is also measured from
      the matrix, as the shift that most genes share and as the number of genes detected; these must explain 64%.
    - "file order": a stretch of the file, or the neighbouring samples, explain 40%, and no biological annotation does
      nearly as well.
    - "one locus": most of the first genes lie within 10 Mb, or on one chromosome arm.
    - "non-coding": a quarter or more of the first genes are pseudogenes or non-coding RNAs, and that is more than the
      matrix's share at p < 0.01.

    Notes
    -----
    A flag is a reason to look, not a proof. One locus may be an amplicon that drives the tumour, and a few outlying
    samples may be a rare subtype. If the file is sorted by subtype, give the subtype in `samples`, or its programme is
    flagged for following the order. Sex, locus and "non-coding" need human symbols, Entrez ids or Ensembl ids. With
    fewer than 12 samples only the genes' names are examined.

    Examples
    --------
    >>> noise = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 30)), ["RPS4Y1", "DDX3Y", "KDM5D"])
    >>> artefact_flags(noise, {"first": noise.index})["flag"].tolist()
    ['sex']
    """
    expression = preprocess.as_expression(expression)
    expression = expression[~expression.index.duplicated()]
    members = {name: _measured(name, genes, expression) for name, genes in gene_sets.items()}
    levels = _levels(expression, members, levels)
    annotations = _annotations(samples, expression.columns)
    depths = _measured_depths(expression) if members else {}
    places = _gene_names.places_of({gene for genes in members.values() for gene in genes[:LEADING]}, expression.index)
    coding = _gene_names.codes_for_protein(expression.index) if members else pd.Series()
    rows = {}
    for name, genes in members.items():
        leading, level = genes[:LEADING], levels.loc[name].to_numpy(dtype=float)
        found = {"control probes": _gene_names.control_probes(leading), "sex": _gene_names.sex_genes(leading, places)}
        if len(level) >= MIN_SAMPLES and np.ptp(level) > 0:
            values = _complete(expression.loc[leading])
            found["sex"] = found["sex"] or _follows(level, annotations["sex"])
            found["filled-in values"] = _filled_in(values)
            found["outlying samples"] = _outlying(values, level, expression.columns)
            found["batch"] = _follows(level, annotations["batch"])
            found["depth"] = _follows(level, annotations["depth"]) or _follows_depth(level, depths)
            found["file order"] = _follows_order(level, annotations["biology"])
        found["one locus"] = _gene_names.one_locus(leading, places)
        found["non-coding"] = _gene_names.non_coding(leading, coding)
        flags = [flag for flag, evidence in found.items() if evidence]
        rows[name] = (flags[0] if flags else "", " ".join(found[flag] for flag in flags))
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows)), ["flag", "evidence"], dtype=str)


def _measured(name: str, genes: Iterable[str], expression: pd.DataFrame) -> list[str]:
    ordered = sorted(genes) if isinstance(genes, set | frozenset) else list(dict.fromkeys(genes))
    if not (found := [gene for gene in ordered if gene in expression.index]):
        raise InputError(f"the matrix has none of the genes of {name} ({a_few(ordered)})")
    return found


def _levels(expression: pd.DataFrame, members: dict[str, list[str]], given: pd.DataFrame | None) -> pd.DataFrame:
    if given is None:
        means = [_complete(expression.loc[genes]).mean(axis=0) for genes in members.values()]
        return pd.DataFrame(means, list(members), expression.columns)
    absent = [*(name for name in members if name not in given.index), *expression.columns.difference(given.columns)]
    if absent:
        raise InputError(f"`levels` must be sets x samples, but it lacks {a_few(absent)}")
    given = given.loc[list(members)] if given.columns.equals(expression.columns) else given[expression.columns]
    return pd.DataFrame(_complete(given), given.index, given.columns)


def _complete(rows: pd.DataFrame) -> np.ndarray:
    values = rows.to_numpy(dtype=float)
    return np.where(np.isnan(values), rows.median(axis=1).fillna(0).to_numpy(dtype=float)[:, None], values)


def _annotations(samples: pd.DataFrame | None, names: pd.Index) -> dict[str, list[pd.Series]]:
    """The columns of each kind, in the order of the matrix."""
    kinds: dict[str, list[pd.Series]] = {"sex": [], "batch": [], "depth": [], "biology": [], "": []}
    if samples is None or samples.empty:
        return kinds
    if not samples.index.isin(names).any():
        raise InputError(f"`samples` has {a_few(samples.index)} in its rows, and the matrix has {a_few(names)}")
    for _, column in samples[~samples.index.duplicated()].reindex(names).items():
        kinds[kind_of(column)].append(column)
    return kinds


# What their values show


def _filled_in(values: np.ndarray) -> str:
    values = values[np.ptp(values, axis=1) > 0]
    count = values.shape[1]
    least = max(6, count // 10)
    if len(values) < 2:
        return ""
    scaled = values / values.std(axis=1, keepdims=True)
    # A gene's commonest value is the middle of the narrowest range that holds `least` samples.
    ordered = np.sort(scaled, axis=1)
    narrowest = (ordered[:, least - 1 :] - ordered[:, : count - least + 1]).argmin(axis=1)
    away = scaled - ordered[np.arange(len(scaled)), narrowest + least // 2][:, None]
    near = _lower_group(np.log(np.median(np.abs(away), axis=0) + 0.02))
    low = _lower_group(scaled.mean(axis=0))  # if few samples were filled in, they can still stand apart in level
    groups = [group for group in (near, ~near, low, ~low) if least <= group.sum() <= count - 5]
    return next(filter(None, (_constant_in(scaled, group) for group in groups)), "")


def _constant_in(scaled: np.ndarray, quiet: np.ndarray) -> str:
    away, count = scaled - np.median(scaled[:, quiet], axis=1, keepdims=True), len(quiet)
    # The noise of the other samples is what their shared pattern leaves. Two peaks of equal width are no fault.
    others = away[:, ~quiet] - away[:, ~quiet].mean(axis=1, keepdims=True)
    left, lengths, right = np.linalg.svd(others, full_matrices=False)
    noise = (others - lengths[0] * np.outer(left[:, 0], right[0])).std(axis=1, ddof=2)
    ratio = np.median(away[:, quiet].std(axis=1) / (noise + 1e-12))
    # Genes that are switched off rest on the floor of the assay too, but they leave it by degrees and not all at once.
    on_floor = np.median((away[:, ~quiet] < -0.1).mean(axis=1)) < 0.02
    abrupt = (np.abs(away[:, ~quiet]) < 0.2).mean() < 0.07 and (np.abs(away[:, quiet]) < 0.2).mean() > 0.98
    if ratio >= 0.3 or (on_floor and not abrupt):
        return ""
    return f"The genes are almost constant in {quiet.sum()} of {count} samples ({ratio:.0%} of their noise elsewhere)."


def _lower_group(values: np.ndarray) -> np.ndarray:
    """The lower of the two groups that leave the least variance within them."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * (len(values) - below))
    return values <= ordered[between.argmax()]


def _outlying(values: np.ndarray, level: np.ndarray, names: pd.Index) -> str:
    away = np.abs(level - np.median(level))
    farthest = np.argsort(-away, kind="stable")[: max(3, len(level) // 20)]
    usual = np.delete(level, farthest).std()
    far = farthest[away[farthest] > 5 * usual]
    if not len(far):
        return ""
    share = 1 - np.delete(level, far).var() * (len(level) - len(far)) / (level.var() * len(level))
    before, after = _mean_correlation(values), _mean_correlation(np.delete(values, far, axis=1))
    if share < 0.8 and not (share >= 0.5 and after < before / 2):
        return ""
    return (
        f"{share:.0%} of the variance comes from {len(far)} of {len(level)} samples ({a_few(names[far])}); "
        f"without them the genes' mean correlation is {after:.2f}, and with them {before:.2f}."
    )


def _mean_correlation(values: np.ndarray) -> float:
    values = values[np.ptp(values, axis=1) > 0]
    return float(np.corrcoef(values)[np.triu_indices(len(values), 1)].mean()) if len(values) > 1 else 0.0


# What their level follows


def _explained(level: np.ndarray, column: pd.Series) -> float:
    """The adjusted share of the level's variance that an annotation explains, or 0 if chance could do as well."""
    known = column.notna().to_numpy()
    level, column = level[known], column[known]
    if len(level) < MIN_SAMPLES or column.nunique() < 2 or np.ptp(level) == 0:
        return 0.0
    fits = []
    if column.nunique() <= len(level) / 3:
        groups = pd.factorize(column)[0]
        means = np.bincount(groups, level) / np.bincount(groups)
        fits.append((means[groups].var() / level.var(), groups.max()))
    if (numbers := _as_numbers(column)) is not None:
        fits.append((stats.spearmanr(level, numbers).statistic ** 2, 1))
        runs = np.unique((stats.rankdata(numbers, "min") - 1) * 10 // len(level), return_inverse=True)[1]
        fits.append(((np.bincount(runs, level) / np.bincount(runs))[runs].var() / level.var(), max(runs.max(), 1)))
    return max((_adjusted(share, used, len(level)) for share, used in fits), default=0.0)


def _as_numbers(column: pd.Series) -> np.ndarray | None:
    """Numbers or dates with more than two values, as numbers."""
    text = column.astype(str)
    numbers = pd.to_numeric(text, errors="coerce")
    if numbers.isna().any() and text.str.match(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{2,4}").all():
        dates = pd.to_datetime(text, errors="coerce", format="mixed", utc=True)
        numbers = (dates - dates.min()).dt.total_seconds()
    return numbers.to_numpy(dtype=float) if numbers.notna().all() and numbers.nunique() > 2 else None


def _adjusted(share: float, used: int, count: int, tries: int = 1) -> float:
    left = count - used - 1
    p = stats.f.sf(share / used / (max(1 - share, 1e-12) / left), used, left)
    return 1 - (1 - share) * (count - 1) / left if p * tries < SURE else 0.0


def _follows(level: np.ndarray, columns: list[pd.Series]) -> str:
    share, name = max(((_explained(level, column), str(column.name)) for column in columns), default=(0.0, ""))
    return f"The annotation {name} explains {share:.0%} of the variance." if share >= EXPLAINED else ""


def _measured_depths(expression: pd.DataFrame) -> dict[str, np.ndarray]:
    """What the matrix itself shows of each sample's depth or brightness."""
    if len(expression) < 100:
        return {}
    values = _complete(expression.iloc[:: 1 + len(expression) // 5000])
    centred = values - values.mean(axis=1, keepdims=True)
    shift, depths = np.median(centred, axis=0), {}
    # A large programme moves the median a little too. Depth moves nearly every gene, and the same way.
    if np.ptp(shift) > 0:
        correlation = centred @ (shift - shift.mean()) / (len(shift) * shift.std() * centred.std(axis=1) + 1e-12)
        if np.quantile(correlation, 0.1) > 0 and np.median(correlation) > 0.15:
            depths["the shift that most genes share"] = shift
    undetected = values == 0
    if values.min() == 0 and undetected.any(axis=1).mean() > 0.1:
        depths["the number of genes detected"] = (~undetected).sum(axis=0)
    return depths


def _follows_depth(level: np.ndarray, depths: dict[str, np.ndarray]) -> str:
    for name, depth in depths.items():
        if np.ptp(depth) > 0:
            correlation = stats.spearmanr(level, depth).statistic
            if _adjusted(correlation**2, 1, len(level)) >= 0.64:
                return f"The level follows {name} (Spearman {correlation:.2f})."
    return ""


def _follows_order(level: np.ndarray, biology: list[pd.Series]) -> str:
    count = len(level)
    ordered = np.sort(level)
    clipped = level.clip(ordered[2], ordered[-3])  # two extreme neighbours are no stretch
    if np.ptp(clipped) == 0:
        return ""
    centred = (clipped - clipped.mean()) / clipped.std()
    # The stretch of the file that differs most from the rest finds a step, or one batch among others.
    cuts = np.unique(np.linspace(0, count, 501).round().astype(int))
    sums = np.concatenate([[0], np.cumsum(centred)])[cuts]
    size = cuts[None, :] - cuts[:, None]
    usable = (size >= 5) & (size <= count - 5)
    shares = usable * (sums[None, :] - sums[:, None]) ** 2 / np.maximum(size * (count - size), 1)
    first, last = np.unravel_index(shares.argmax(), shares.shape)
    stretch = _adjusted(shares.max(), 1, count, tries=count)
    # The likeness of neighbours finds drift, and many small batches. Next-door samples may be one patient's.
    alike = np.mean([centred[lag:] @ centred[:-lag] / (count - lag) for lag in (2, 3)])
    alike *= stats.norm.sf(alike * np.sqrt(2 * count)) < SURE
    share = max(stretch, alike)
    if share < EXPLAINED or any(_explained(level, column) >= 0.75 * share for column in biology):
        return ""
    if stretch >= alike - 0.1:
        where = f"Samples {cuts[first] + 1} to {cuts[last]} of the file's {count}"
        return f"{where} differ from the rest, which explains {stretch:.0%} of the variance."
    return f"Samples that are near each other in the file have like levels (autocorrelation {alike:.2f})."
