"""From a matrix of tumours, and what is known of its samples, to a cohort that the methods can take."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from omicslib.base.vocabulary import COVARIATES
from omicslib.errors import InputError, a_few, nearest
from omicslib.preprocess import matrix, samples
from omicslib.preprocess.changes import Change
from omicslib.preprocess.scale import floor_of

__all__ = ["Cohort", "make_cohort"]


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
        `preprocess.nearest_samples` of the tumours as they were read, if they were searched for near-duplicates.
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
    """Drop the unusable genes, fill the gaps, match the outcomes and correct for a batch; and say what was done.

    The matrices are genes x samples on one log scale. `batch` and `keep` name columns of the annotations or of
    `clinical`: the batches, and any groups whose differences are to stay.
    """
    expression, changes = _usable(name, tumours)
    known = pd.DataFrame(index=expression.columns) if annotations is None else annotations.reindex(expression.columns)
    attrs = dict(known.attrs)
    if clinical is not None:
        clinical, change = _matched(name, known, clinical)
        for column in known.columns.intersection(list(COVARIATES)):  # cBioPortal keeps some in its table of samples
            clinical[column] = clinical[column].fillna(known[column]) if column in clinical else known[column]
        known = known.combine_first(clinical.drop(columns=["time", "event"])).reindex(expression.columns)
        changes.append(change)
        known.attrs = attrs
    if normals is not None:
        normals = normals.reindex(expression.index)
        normals = matrix.impute(normals).reindex(expression.index) if normals.isna().any(axis=None) else normals
    if batch:
        labels = _column(known, batch, "batch")
        known.attrs["kinds"] = attrs.get("kinds", {}) | {labels.name: "batch"}
        known.attrs["read_as"] = attrs.get("read_as", {}) | {labels.name: ("technical", "`batch` says so")}
        groups = _column(known, keep, "keep").astype(str) if keep else pd.Series("tumours", known.index)
        if normals is None:
            expression = _corrected(expression, labels, groups)
        else:
            expression, normals = _corrected_together(expression, normals, labels, normal_annotations, groups)
        changes.append(Change(f"Corrected for the {labels.nunique():,} batches of {labels.name} (Johnson et al. 2007)"))
    if normal_annotations is None:
        normal_annotations = pd.DataFrame(index=[] if normals is None else normals.columns)
    return Cohort(name, expression, clinical, known.rename_axis("sample"), normals, normal_annotations), changes


def _usable(name: str, expression: pd.DataFrame) -> tuple[pd.DataFrame, list[Change]]:
    measured = expression.dropna(how="all", axis=1)
    if measured.shape[1] < 3:
        raise InputError(f"{name}: {measured.shape[1]} tumour samples have values; at least 3 are needed")
    sparse = measured.isna().mean(axis=1) > 0.5
    varying = measured[~sparse & (measured.max(axis=1) > measured.min(axis=1))]
    if len(varying) < 2:
        raise InputError(f"{name}: {len(varying)} genes vary between the samples; at least 2 are needed")
    counts = {
        "samples with no value left out": expression.shape[1] - measured.shape[1],
        "genes missing in over half of the samples left out": sparse.sum(),
        "constant genes left out": len(measured) - len(varying) - sparse.sum(),
        "missing values imputed from the 10 nearest genes": varying.isna().to_numpy().sum(),
    }
    parts = [f"{count:,} {change}" for change, count in counts.items() if count]
    size = f"{len(varying):,} genes x {varying.shape[1]:,} tumours"
    return matrix.impute(varying), [Change("; ".join([size, *parts]))]


def _matched(name: str, known: pd.DataFrame, clinical: pd.DataFrame) -> tuple[pd.DataFrame, Change]:
    found = samples.match_rows(known, clinical)
    if not found:
        raise InputError(
            f"{name}: no sample of the expression matrix ({a_few(known.index)}) is in the clinical table "
            f"({a_few(clinical.index)}); `patient_column` names the column to match by"
        )
    matched = clinical.iloc[list(found.values())].set_axis(pd.Index(list(found), name="patient"))
    endpoint = clinical.attrs.get("endpoint", "survival")
    events = f"{matched['event'].sum():,} " + ("deaths" if endpoint in ("survival", "overall survival") else "events")
    text = (
        f"{len(found):,} of {len(known):,} tumours have {endpoint.removeprefix('overall ')} data, with {events}; "
        f"{len(clinical) - len(found):,} clinical rows have no tumour here"
    )
    return matched, Change(text, len(found) < len(known) / 2)


def _column(known: pd.DataFrame, name: str, parameter: str) -> pd.Series:
    columns = {str(column).lower(): column for column in known}
    if name.lower() not in columns:
        hint = nearest(name, known.columns) if columns else "give a table of the samples as `samples`"
        raise InputError(f"`{parameter}` is {name}, but the samples have no such annotation; {hint}")
    return known[name if name in known else columns[name.lower()]]


def _corrected(expression: pd.DataFrame, labels: pd.Series, keep: pd.Series) -> pd.DataFrame:
    # A zero means that nothing was seen. Shifted, it would slip past the filter of genes that are often zero.
    corrected, floor = matrix.correct_batches(expression, labels, keep), floor_of(expression)
    if (expression < floor).any(axis=None):
        return corrected
    return corrected.mask(expression == floor, floor).clip(lower=floor if floor else None)


def _corrected_together(
    tumours: pd.DataFrame, normals: pd.DataFrame, labels: pd.Series, known: pd.DataFrame | None, groups: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    # A normal sample with no batch of its own has that of its patient's tumour.
    own = labels.reindex(normals.columns)
    if known is not None and labels.name in known:
        own = known[labels.name].reindex(normals.columns).astype(object).where(lambda given: given.notna(), own)
    names = [*tumours.columns, *(f"{name} (normal)" for name in normals.columns)]
    kinds = pd.Series(np.repeat(["tumours", "normals"], [tumours.shape[1], normals.shape[1]]), names)
    together = pd.concat([tumours, normals], axis=1).set_axis(names, axis=1)
    both = _corrected(together, pd.Series([*labels, *own], names), groups.reindex(names).fillna(kinds))
    return both.loc[:, kinds == "tumours"], both.loc[:, kinds == "normals"].set_axis(normals.columns, axis=1)
