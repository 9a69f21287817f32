"""The cohorts, copy number and signatures that the amplicon and prognosis notebooks read."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from omicslib import attractors, io, preprocess
from omicslib.datasets.cohorts import attractor_cohorts
from omicslib.datasets.inputs import Cohort, Inputs
from omicslib.datasets.sources import somatic
from omicslib.datasets.sources.breast import (
    BREAST_ARRAYS,
    breast_array,
    current_symbols,
    metabric,
    metabric_clinical,
    metabric_copy_number,
)
from omicslib.datasets.sources.downloads import FILES
from omicslib.errors import InputError

__all__ = ["measured_copy_number", "outcome_cohorts", "own_signatures", "validation_cohort"]

_METABRIC = {"METABRIC": "discovery", "METABRIC-VALIDATION": "validation", "METABRIC-AMPLICONS": "amplicons"}


def outcome_cohorts(inputs: Inputs, names: Sequence[str] | str, max_zeros: float = 0.1) -> dict[str, Cohort]:
    """`attractor_cohorts`, with the breast series beside TCGA's, and every annotation among the covariates.

    Parameters
    ----------
    inputs
        The notebook's inputs.
    names
        The cohorts to load on the papers' data: TCGA's; "METABRIC", "METABRIC-validation" and "METABRIC-amplicons",
        which are the parts of `metabric`; and those of `breast_array`. All get today's gene symbols.
    max_zeros
        The share of tumours in which a gene may be zero.

    Returns
    -------
    The cohorts by name, in the order given.
    """
    names = [names] if isinstance(names, str) else list(names)
    if inputs.data != "paper" or inputs.paths("expression") or not names:
        return {name: _annotated(cohort) for name, cohort in attractor_cohorts(inputs, names, max_zeros).items()}
    cohorts = {}
    for name in names:
        if name.upper() in (*_METABRIC, *BREAST_ARRAYS):
            cohorts[name] = _breast_series(inputs, name)
        else:
            ((code, cohort),) = attractor_cohorts(inputs, name, max_zeros).items()
            cohorts[code] = _annotated(dataclasses.replace(cohort, expression=current_symbols(cohort.expression)))
    return cohorts


def validation_cohort(inputs: Inputs, first: Cohort) -> Cohort | None:
    """The cohort in which to test again what was found in `first`, with its genes named as there.

    Parameters
    ----------
    inputs
        The notebook's inputs.
    first
        The cohort of discovery.

    Returns
    -------
    The files `validation` and `validation_clinical`; else, for METABRIC's discovery set, its other patients; else None.
    """
    if bool(inputs.path("validation")) != bool(inputs.path("validation_clinical")):
        raise InputError("a second cohort needs both its expression, `validation`, and `validation_clinical`")
    if inputs.path("validation"):
        (second,) = inputs.cohorts(expression="validation", clinical="validation_clinical").values()
    elif inputs.source == "paper" and first.name.upper() == "METABRIC":
        second = _breast_series(inputs, "METABRIC-validation")
    else:
        return None
    names = inputs.translate(second.expression.index, first.expression.index, second.name)
    if shared := second.expression.columns.isin(first.expression.columns).sum():
        inputs.log.caution(
            f"{shared:,} samples of the validation cohort have the name of one in the first cohort. If they are the "
            "same patients, the validation is not independent."
        )
    name = f"{second.name} (validation)" if second.name == first.name else second.name
    expression = second.expression.rename(index=names)
    return _annotated(dataclasses.replace(second, name=name, expression=expression[~expression.index.duplicated()]))


def own_signatures(inputs: Inputs, genes: Iterable[str]) -> dict[str, pd.Series]:
    """The user's `signatures` and `gene_sets`.

    Parameters
    ----------
    inputs
        The notebook's inputs. `signatures` may be gene sets, such as notebook 40's `programmes.gmt`, or a table of MI
        with genes in rows and a column for each programme, such as its `weights.tsv`.
    genes
        The cohort's genes, whose names the signatures take.

    Returns
    -------
    By signature, the weights of its genes, those that the cohort lacks included.
    """
    found: dict[str, pd.Series] = {}
    for parameter in ("signatures", "gene_sets"):
        for path in inputs.paths(parameter):
            weights = _read_signatures(inputs, path, tables=parameter == "signatures")
            named = sorted({gene for each in weights.values() for gene in each.index})
            names = inputs.translate(named, genes, path.name) if named else {}
            for name, each in weights.items():
                found[f"{name} ({path.name})" if name in found else name] = each.rename(names).groupby(level=0).max()
    return found


def _read_signatures(inputs: Inputs, path: Path, tables: bool) -> Mapping[str, pd.Series]:
    if tables and not {".gmt", ".gmx"} & {suffix.lower() for suffix in path.suffixes}:
        table = inputs.read_file(path, io.read_table)
        mi = table.set_index(table.iloc[:, 0].astype(str)).iloc[:, 1:]
        if all(map(pd.api.types.is_numeric_dtype, mi.dtypes)):
            if (mi.abs() > 1.001).any(axis=None):
                raise InputError(f"{path}: a table of `signatures` holds each gene's MI, from -1 to 1; or give a GMT")
            return attractors.top_weights(mi.astype(float))
    return {name: pd.Series(1.0, sorted(genes)) for name, genes in inputs.read_file(path, io.read_gene_sets).items()}


def measured_copy_number(inputs: Inputs, cohorts: Mapping[str, Cohort]) -> dict[str, pd.DataFrame]:
    """The copy number of those cohorts that have it.

    Parameters
    ----------
    inputs
        The notebook's inputs. The file `copy_number` is the first cohort's: genes x samples, as GISTIC's calls or log2
        ratios. Without it, the public cohorts have GISTIC's calls, and METABRIC its log2 ratios.
    cohorts
        From `outcome_cohorts`.

    Returns
    -------
    By cohort, genes x tumours under the names that its expression has.
    """
    tables = {}
    if inputs.data == "paper" and not inputs.paths("expression"):
        for name in cohorts:
            if (code := name.upper().split("-")[0]) == "METABRIC" and "VALIDATION" not in name.upper():
                tables[name] = metabric_copy_number()
            elif any(path.startswith(f"tcga-gistic/{code}_") for path in FILES):
                tables[name] = somatic.copy_number(code)
    if (own := inputs.read("copy_number", io.read_expression)) is not None:
        first = next(iter(cohorts))
        tables[first] = own if own.columns.isin(cohorts[first].expression.columns).any() else preprocess.tumours(own)
    for name, table in tables.items():
        expression = cohorts[name].expression
        names = inputs.translate(table.index, expression.index, f"{name}, copy number")
        tables[name] = pd.DataFrame(table.loc[list(names)].to_numpy(), list(names.values()), table.columns)
        shared = expression.columns.isin(table.columns).sum()
        inputs.note(name, f"{shared:,} of {expression.shape[1]:,} tumours have copy number")
    return tables


def _breast_series(inputs: Inputs, name: str) -> Cohort:
    if inputs.paths("clinical"):
        raise InputError(f"{name} has its own outcomes: give `expression` with `clinical`, or name TCGA's `cohorts`")
    asked = str(inputs.files.settings.get("endpoint") or "recommended").upper()
    if name.upper() in _METABRIC:
        code = {"RECOMMENDED": "DSS", "PFI": "RFS", "DFI": "RFS"}.get(asked, asked)
        expression, clinical = metabric(_METABRIC[name.upper()]), metabric_clinical(code)
    else:
        expression, clinical = breast_array(name.upper())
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
    return dataclasses.replace(cohort, clinical=clinical)
