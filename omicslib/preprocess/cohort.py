"""From tumours, and what is known of them, to a cohort that the methods can take; and its checks."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from omicslib import cache
from omicslib.base.vocabulary import COVARIATES
from omicslib.errors import InputError, a_few, counted, nearest
from omicslib.preprocess import matrix, quality, samples
from omicslib.preprocess.annotations import are_dates, as_days, column_called, kind_of, roles
from omicslib.preprocess.scale import floor_of
from omicslib.settings import Change, advice, tally

__all__ = ["ORDER", "Cohort", "concerns", "explained_by", "make_cohort", "principal_components", "sample_summary"]

ORDER = "order in the file"


@dataclass(frozen=True)
class Cohort:
    """A group of tumours, one for each patient.

    Attributes
    ----------
    name
        The TCGA code, or the name of the user's file.
    expression
        Genes x tumours on a log scale, allowing for depth and any `batch`, with no gap and no constant gene.
    clinical
        `time`, `event` and covariates of the tumours that have an outcome; None if none has.
    samples
        Every annotation by tumour, with or without an outcome. `depth` is the total of a sample's counts.
        `preprocess.reading(samples)` gives each column's role.
    normals
        Normal tissue with the same genes and on the same scale, or None. A sample that comes from the patient of a
        tumour has that tumour's name.
    normal_samples
        The annotations of the normals.
    nearest
        Each tumour's nearest neighbour, for `sample_distances`, if the search for near-duplicates has found it.
    """

    name: str
    expression: pd.DataFrame
    clinical: pd.DataFrame | None
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    normals: pd.DataFrame | None = None
    normal_samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    nearest: pd.DataFrame | None = None

    @property
    def endpoint(self) -> str:
        """What `time` and `event` measure, such as "overall survival"."""
        return "survival" if self.clinical is None else self.clinical.attrs.get("endpoint", "survival")


def make_cohort(
    name: str,
    tumours: pd.DataFrame,
    normals: pd.DataFrame | None = None,
    annotations: pd.DataFrame | None = None,
    clinical: pd.DataFrame | None = None,
    batch: str = "",
    normal_annotations: pd.DataFrame | None = None,
    keep: str = "",
) -> tuple[Cohort, list[Change]]:
    """Drop the unusable genes, fill the gaps, match the outcomes and correct for a `batch`; and say what was done."""
    expression, change = _usable(name, tumours)
    known = pd.DataFrame(index=expression.columns) if annotations is None else annotations.reindex(expression.columns)
    read_as, changes = dict(known.attrs.get("read_as", {})), [change]
    if clinical is not None:
        clinical, change = _matched(name, known, clinical)
        for column in known.columns.intersection(list(COVARIATES)):  # cBioPortal keeps some in its table of samples
            clinical[column] = clinical[column].fillna(known[column]) if column in clinical else known[column]
        known = known.combine_first(clinical.drop(columns=["time", "event"])).reindex(expression.columns)
        changes.append(change)
    if normals is not None:
        normals = _imputed(normals.reindex(expression.index)).reindex(expression.index)
    if normal_annotations is None:
        normal_annotations = pd.DataFrame(index=[] if normals is None else normals.columns)
    if batch:
        labels = _column(known, batch, "batch")
        groups = _column(known, keep, "keep").astype(str) if keep else pd.Series("tumours", known.index)
        expression, normals = _corrected(expression, normals, labels, normal_annotations, groups)
        read_as[labels.name] = "technical", "`batch` says so"
        changes.append(Change(f"Corrected for the {labels.nunique():,} batches of {labels.name} (Johnson et al. 2007)"))
    known.attrs = {"read_as": read_as}
    return Cohort(name, expression, clinical, known.rename_axis("sample"), normals, normal_annotations), changes


def _usable(name: str, expression: pd.DataFrame) -> tuple[pd.DataFrame, Change]:
    measured = expression.dropna(how="all", axis=1)
    if measured.shape[1] < 3:
        raise InputError(f"{name}: {measured.shape[1]} tumour samples have values; at least 3 are needed")
    sparse = measured.isna().mean(axis=1) > 0.5
    varying = measured[~sparse & (measured.max(axis=1) > measured.min(axis=1))]
    if len(varying) < 2:
        raise InputError(f"{name}: {len(varying)} genes vary between the samples; at least 2 are needed")
    changed = tally(
        (expression.shape[1] - measured.shape[1], "samples with no value left out"),
        (sparse.sum(), "genes missing in over half of the samples left out"),
        (len(measured) - len(varying) - sparse.sum(), "constant genes left out"),
        (varying.isna().to_numpy().sum(), "missing values imputed from the 10 nearest genes"),
    )
    return _imputed(varying), Change(f"{len(varying):,} genes x {varying.shape[1]:,} tumours{changed}")


def _imputed(table: pd.DataFrame) -> pd.DataFrame:
    """`impute`. The cache keeps what takes over a second, so that each notebook does not pay for it again."""
    slow = table.isna().any(axis=1).sum() * table.size > 1e10
    return (cache.cached(matrix.impute) if slow else matrix.impute)(table)


def _matched(name: str, known: pd.DataFrame, clinical: pd.DataFrame) -> tuple[pd.DataFrame, Change]:
    if not (found := samples.match_rows(known, clinical)):
        cause = f"no sample of the expression matrix ({a_few(known.index)}) is in the clinical table"
        raise InputError(f"{name}: {cause} ({a_few(clinical.index)}); `patient_column` names the column to match by")
    matched = clinical.iloc[list(found.values())].set_axis(pd.Index(list(found), name="patient"))
    endpoint = clinical.attrs.get("endpoint", "survival")
    events = f"{matched['event'].sum():,} " + ("deaths" if endpoint in ("survival", "overall survival") else "events")
    text = f"{len(found):,} of {len(known):,} tumours have {endpoint.removeprefix('overall ')} data, with {events}"
    text += tally((len(clinical) - len(set(found.values())), "clinical rows have no tumour here"))
    return matched, Change(text, len(found) < len(known) / 2)


def _column(known: pd.DataFrame, name: str, parameter: str) -> pd.Series:
    if not (column := column_called(known, name)):
        hint = nearest(name, known.columns) if known.shape[1] else "give a table of the samples as `samples`"
        raise InputError(f"`{parameter}` is {name}, but the samples have no such annotation; {hint}")
    return known[column]


def _corrected(
    tumours: pd.DataFrame, normals: pd.DataFrame | None, labels: pd.Series, theirs: pd.DataFrame, groups: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The tumours and any normals, corrected together. A normal with no batch in `theirs` has that of its tumour."""
    both = tumours
    if normals is not None:
        own = theirs.get(labels.name, labels).reindex(normals.columns).astype(object)
        labels = pd.concat([labels, own.where(own.notna(), labels).add_suffix(" (normal)")])
        both = tumours.join(normals.add_suffix(" (normal)"))
    done, floor = matrix.correct_batches(both, labels, groups.reindex(both.columns).fillna("normals")), floor_of(both)
    # A zero means that nothing was seen. Shifted, it would slip past the filter of genes that are often zero.
    if not (both < floor).any(axis=None):
        done = done.mask(both == floor, floor).clip(lower=floor or None)
    rest = None if normals is None else done.drop(columns=tumours.columns).set_axis(normals.columns, axis=1)
    return done[tumours.columns], rest


def principal_components(expression: pd.DataFrame, count: int = 5) -> tuple[pd.DataFrame, pd.Series]:
    """Samples x the main axes along which they differ in the 2,000 most variable genes, and each axis' share."""
    from sklearn.utils.extmath import randomized_svd

    values = matrix.most_variable(expression, 2000).to_numpy(dtype=float)
    centred = (values - values.mean(axis=1, keepdims=True)).T
    left, lengths, _ = randomized_svd(centred, min(count, min(centred.shape) - 1), n_iter=7, random_state=0)
    names = [f"PC{i + 1}" for i in range(len(lengths))]
    return pd.DataFrame(left * lengths, expression.columns, names), pd.Series(lengths**2 / (centred**2).sum(), names)


def explained_by(levels: pd.DataFrame, annotations: pd.DataFrame) -> pd.DataFrame:
    """By annotation, or the file's order, and column of `levels`: the adjusted R² (`explained`), and `p` (F test)."""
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
    return pd.DataFrame(rows, columns=[*(index := ["annotation", "component"]), "explained", "p"]).set_index(index)


def sample_summary(cohort: Cohort) -> pd.DataFrame:
    """By sample: the quartiles of its values, the genes `detected` (those that are not zero), and any `depth`."""
    seen = cohort.expression != 0
    quartiles = cohort.expression[seen.sum(axis=1) >= seen.sum(axis=1).max() / 2].quantile([0.25, 0.5, 0.75]).T
    summary = quartiles.set_axis(["lower_quartile", "median", "upper_quartile"], axis=1).assign(detected=seen.sum())
    return summary.join(cohort.samples.filter(["depth"]).select_dtypes("number")).rename_axis("sample")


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
        biology, handling = (advice(**{f"{role}_columns": [*unknown]}) for role in ("biological", "technical"))
        mend = f"give {biology} for biology, {handling} for handling, or `sample_type_column` if it marks normal tissue"
        found.append(f"{'; '.join(unknown.values())}. Nothing says what that is: {mend}.")
    if len(names := quality.outlying(cohort.expression).query("outlier").index):
        found.append(f"It has {counted(len(names), 'sample')} far from all the others ({a_few(names)}).")
    return found
