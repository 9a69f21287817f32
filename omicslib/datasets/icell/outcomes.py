"""What a tissue's rewired genes can be checked against: patients, normal tissue, screens and knockdowns."""

from dataclasses import dataclass, replace

import pandas as pd

from omicslib import io, preprocess
from omicslib.datasets.files import Files
from omicslib.datasets.icell.conditions import SIMULATED, Tissue
from omicslib.datasets.icell.groups import Groups, groups_of
from omicslib.datasets.inputs import Cohort, Inputs
from omicslib.datasets.sources import atlas, screens, tcga
from omicslib.errors import InputError
from omicslib.fusion.two_groups import MIN_GROUP
from omicslib.stats.survival import MIN_DEATHS
from omicslib.stats.tumour_tests import MIN_NORMALS

__all__ = ["Evidence", "evidence"]

Contrast = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None]

_FOLLOWED = {"breast": "BRCA", "lung": "LUAD", "colorectal": "COADREAD"}
_WITH_NORMALS = {"breast": "BRCA-GDC", "lung": "LUAD"}
_COVARIATES = ("sex", "gender", "age", "race", "ethnicity")
_SIMULATED_FILES = {
    "expression": "tumours.tsv.gz",
    "normals": "normals.tsv.gz",
    "clinical": "clinical.tsv",
    "viability": "viability.tsv",
}


@dataclass(frozen=True)
class Evidence:
    """What is known of a tissue's genes, under the tissue's names for them. A part is None where there is none."""

    cohort: Cohort | None = None  # tumours and their outcomes, with at least `stats.MIN_DEATHS` events
    contrast: Contrast | None = None  # the arguments of `stats.tumour_anova`
    essential: pd.Series | None = None  # a screen's call for each gene
    atlas_p: pd.Series | None = None  # the Human Protein Atlas's best-cutoff p
    viability: pd.DataFrame | None = None  # a row of wells for each knockdown, and for its control
    groups: Groups | None = None  # a user's tumours and normals, if there are enough to measure rewiring in


def evidence(tissue: Tissue, position: int = 0) -> Evidence:
    """Gather the patients, normal tissue, screens and knockdowns that go with a tissue.

    A user's files go with the tissues in order, and `position` is this one's place. An atlas tissue takes public data
    where the user gave none.
    """
    own, public = _inputs_of(tissue, position), tissue.origin == "atlas"
    cohort = paired = groups = None
    if own.paths("expression"):
        if own.paths("clinical") or own.tumours_and_normals()[0].shape[1] >= MIN_NORMALS:
            cohort = paired = _named_cohort(tissue, own.cohorts().popitem()[1])
    elif public and tissue.name in _FOLLOWED:
        cohort = _named_cohort(tissue, own.cohorts(_FOLLOWED[tissue.name]).popitem()[1])
        if code := _WITH_NORMALS.get(tissue.name):
            tumours, normals = (_named_as(tissue, read(code), code) for read in (tcga.expression, tcga.normals))
            paired = Cohort(code, tumours, None, normals=normals)
    contrast = None
    if paired and paired.normals is not None and paired.normals.shape[1] >= MIN_NORMALS:
        clinical = own.read("clinical", io.read_clinical) if paired is cohort else tcga.clinical(paired.name)
        contrast = paired.expression, paired.normals.dropna(), _covariates(tissue, paired, clinical)
        if tissue.origin == "own" and min(paired.expression.shape[1], paired.normals.shape[1]) >= MIN_GROUP:
            groups = groups_of(own, paired, layers=tissue.generic)
    if (viability := own.read("viability", io.read_table)) is not None:
        viability = _wells(tissue, viability, own.paths("viability")[0].name)
    essential = None if tissue.truth is None else tissue.truth["essential"]
    atlas_p = atlas.atlas_survival()[tissue.name].dropna() if public else None
    essential = screens.essential_genes(tissue.name) if public else essential
    return Evidence(_followed(tissue, cohort), contrast, essential, atlas_p, viability, groups)


def _inputs_of(tissue: Tissue, position: int) -> Inputs:
    if tissue.origin == "simulated":
        return Inputs().with_files(**{name: SIMULATED / file for name, file in _SIMULATED_FILES.items()})
    inputs, own = tissue.inputs, tissue.inputs.with_files()
    files = {name: inputs.paths(name)[position : position + 1] for name in _SIMULATED_FILES}
    if files["expression"] or not position:
        files |= {name: inputs.paths(name) for name in ("samples", "probes")}
    else:
        own.batch = ""
    own.files = Files(files, inputs.files.settings, inputs.log)
    return own


def _named_cohort(tissue: Tissue, cohort: Cohort) -> Cohort:
    normals = None if cohort.normals is None else _named_as(tissue, cohort.normals, cohort.name)
    return replace(cohort, expression=_named_as(tissue, cohort.expression, cohort.name), normals=normals)


def _followed(tissue: Tissue, cohort: Cohort | None) -> Cohort | None:
    if cohort is None or cohort.clinical is None:
        return None
    if (events := cohort.clinical["event"].sum()) < MIN_DEATHS:
        tissue.inputs.note(
            cohort.name, f"Survival is not tested: there are {events} events, and {MIN_DEATHS} are needed"
        )
        return None
    return cohort


def _covariates(tissue: Tissue, cohort: Cohort, clinical: pd.DataFrame | None) -> pd.DataFrame | None:
    """Sex, age and race by sample name, from the samples' annotations or their patients' rows."""
    assert cohort.normals is not None
    known = cohort.samples.combine_first(cohort.normal_samples)
    if clinical is not None:
        rows = preprocess.match_patients(cohort.expression.columns.union(cohort.normals.columns), clinical.index)
        known = clinical.loc[list(rows.values())].set_axis(list(rows)).combine_first(known)
    # Without values of their own, the normals would be exactly the samples of unknown sex and age.
    given = known.reindex(cohort.normals.columns).notna().any()
    columns = [column for column in known if str(column).lower() in _COVARIATES and given[column]]
    used = ", ".join(map(str, columns)) or "nothing else"
    tissue.inputs.note(
        f"{cohort.name} against normal tissue", f"Besides the disease state, the ANOVA allows for {used}"
    )
    return known[columns].infer_objects() if columns else None


def _named_as(tissue: Tissue, table: pd.DataFrame, what: str) -> pd.DataFrame:
    names = tissue.inputs.translate(table.index, tissue.genes, what)
    return table.loc[list(names)].rename(index=names)


def _wells(tissue: Tissue, table: pd.DataFrame, what: str) -> pd.DataFrame:
    """Rows are kept as they are, since a gene's wells may be spread over several."""
    wells = (
        table.iloc[:, 1:].apply(pd.to_numeric, errors="coerce").set_axis(table.iloc[:, 0].astype(str).rename("gene"))
    )
    words = wells.isna().to_numpy() & table.iloc[:, 1:].notna().to_numpy()
    if wells.empty or words.any():
        row, column = divmod(int(words.argmax()), words.shape[1]) if words.size else (0, 0)
        found = f"{wells.index[row]} has {table.iloc[row, column + 1]!r}" if words.size else "there are none"
        raise InputError(f"{what}: after the gene's name come the readings of its wells, as numbers, but {found}")
    return wells.rename(index=tissue.inputs.translate(wells.index, tissue.genes, what))
