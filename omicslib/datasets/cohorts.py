"""The loader of the co-expression notebooks: cohorts without the genes that are often zero, with genes named alike."""

from collections.abc import Sequence
from dataclasses import replace

from omicslib import preprocess
from omicslib.datasets.inputs import Cohort, Inputs
from omicslib.datasets.sources import breast
from omicslib.datasets.sources.annotations import gene_ids
from omicslib.errors import InputError, a_few

__all__ = ["attractor_cohorts", "filtered_cohort", "outcome_cohorts", "second_cohort"]

GBM_OUTLIER = "TCGA-14-0871"  # the clique notebooks' default `leave_out`, which says nothing about a user's cohort
_METABRIC = {"METABRIC": "discovery", "METABRIC-VALIDATION": "validation", "METABRIC-AMPLICONS": "amplicons"}


def attractor_cohorts(inputs: Inputs, names: Sequence[str] | str, max_zeros: float = 0.1) -> dict[str, Cohort]:
    """The user's cohorts, the example, or TCGA's, METABRIC's and `breast_array`'s: filtered, and genes named alike."""
    names = [names] if isinstance(names, str) else list(names)
    public = inputs.data == "paper" and not inputs.paths("expression")
    tcga = [name for name in names if not (public and name.upper() in (*_METABRIC, *breast.BREAST_ARRAYS))]
    loaded = inputs.cohorts(tcga) if tcga or not names else {}
    cohorts = {name: filtered_cohort(inputs, cohort, (), max_zeros) for name, cohort in loaded.items()}
    if public:
        cohorts = {name: replace(c, expression=breast.current_symbols(c.expression)) for name, c in cohorts.items()}
        every = (cohorts[name.upper()] if name in tcga else _breast_series(inputs, name) for name in names)
        return {cohort.name: cohort for cohort in every}
    seen: set[str] = set()
    for name, cohort in cohorts.items():
        known = gene_ids(inputs.data).translate(cohort.expression.index, seen) if seen else {}
        if renamed := sum(old != new for old, new in known.items()):
            inputs.note(name, f"{renamed:,} genes take the name that an earlier cohort gives them")
        cohorts[name] = replace(cohort, expression=cohort.expression.rename(index=known))
        seen.update(cohorts[name].expression.index)
    return cohorts


def outcome_cohorts(inputs: Inputs, names: Sequence[str] | str, max_zeros: float = 0.1) -> dict[str, Cohort]:
    """`attractor_cohorts`, with every annotation among the covariates of the clinical table."""
    return {name: _annotated(cohort) for name, cohort in attractor_cohorts(inputs, names, max_zeros).items()}


def filtered_cohort(inputs: Inputs, cohort: Cohort, leave_out: Sequence[str] = (), max_zeros: float = 0.1) -> Cohort:
    """A cohort without its normals, the samples or patients in `leave_out`, and then the genes that are often zero."""
    dropped = list(preprocess.match_patients(cohort.expression.columns, leave_out))
    kept = preprocess.filter_genes(cohort.expression.drop(columns=dropped), max_zeros)
    often_zero = f"zero in over {100 * max_zeros:g}% of the tumours (`max_zeros`)"
    if len(kept) < 2:
        raise InputError(f"{cohort.name}: all but {len(kept)} of the genes are constant, or {often_zero}")
    if dropped:
        inputs.note(cohort.name, f"Left out by `leave_out`: {a_few(dropped, 10)}")
    elif set(leave_out) - {GBM_OUTLIER} and inputs.source == "own":
        inputs.log.caution(f"{cohort.name}: `leave_out` ({a_few(leave_out)}) names none of its samples.")
    lost = len(cohort.expression) - len(kept)
    reason = f"; {lost:,} genes are constant, or {often_zero}" if lost else ""
    inputs.note(cohort.name, f"{len(kept):,} genes x {kept.shape[1]:,} tumours are used{reason}")
    clinical = None if cohort.clinical is None else cohort.clinical.drop(index=dropped, errors="ignore")
    known = cohort.samples.drop(index=dropped, errors="ignore")
    return replace(cohort, expression=kept, clinical=clinical, samples=known, normals=None)


def second_cohort(inputs: Inputs, first: Cohort) -> Cohort | None:
    """The file `validation`, with any `validation_clinical` and genes named as in `first`; or the rest of METABRIC."""
    if inputs.path("validation"):
        (second,) = inputs.cohorts(expression="validation", clinical="validation_clinical").values()
    elif inputs.source == "paper" and first.name.upper() == "METABRIC":
        second = _breast_series(inputs, "METABRIC-validation")
    else:
        return None
    if shared := second.expression.columns.isin(first.expression.columns).sum():
        cause = f"{shared:,} samples of the validation cohort have the name of one in the first cohort"
        inputs.log.caution(f"{cause}. If they are the same patients, the validation is not independent.")
    name = f"{second.name} (validation)" if second.name == first.name else second.name
    expression = second.expression.rename(index=inputs.translate(second.expression.index, first.expression.index, name))
    return _annotated(replace(second, name=name, expression=expression[~expression.index.duplicated()]))


def _breast_series(inputs: Inputs, name: str) -> Cohort:
    if inputs.paths("clinical"):
        raise InputError(f"{name} has its own outcomes: give `expression` with `clinical`, or name TCGA's `cohorts`")
    asked = str(inputs.files.settings.get("endpoint") or "recommended").upper()
    if name.upper() in _METABRIC:
        code = {"RECOMMENDED": "DSS", "PFI": "RFS", "DFI": "RFS"}.get(asked, asked)
        expression, clinical = breast.metabric(_METABRIC[name.upper()]), breast.metabric_clinical(code)
    else:
        expression, clinical = breast.breast_array(name.upper())
    cohort, changes = preprocess.make_cohort(name, expression, clinical=clinical, batch=inputs.batch)
    inputs.log.add(name, changes)
    return cohort


def _annotated(cohort: Cohort) -> Cohort:
    """The cohort with the columns of `samples` in its clinical table too."""
    if cohort.clinical is None:
        return cohort
    extra = cohort.samples.columns.difference([*cohort.clinical.columns, "patient"], sort=False)
    clinical = cohort.clinical.join(cohort.samples[extra])
    clinical.attrs = cohort.clinical.attrs
    return replace(cohort, clinical=clinical)
