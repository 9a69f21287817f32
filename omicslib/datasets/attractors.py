"""What the attractor notebooks read: the paper's lists, cafr's examples, signatures, covariates and copy number."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from omicslib import attractors, io, preprocess, stats
from omicslib.base.folders import bundled
from omicslib.datasets.cohorts import second_cohort
from omicslib.datasets.inputs import Cohort, Inputs
from omicslib.datasets.sources import tcga
from omicslib.datasets.sources.annotations import gene_ids
from omicslib.datasets.sources.breast import metabric_copy_number, named_probes
from omicslib.datasets.sources.downloads import FILES, read_r
from omicslib.errors import InputError, a_few, counted

__all__ = ["cafr_breast_probes", "cafr_ovarian", "covariates", "measured_copy_number", "own_signatures"]
__all__ += ["programme_peers", "published_attractors", "validation_cohort"]


def published_attractors(genes: Iterable[str] = (), data: str = "example") -> dict[str, pd.Series]:
    """The gene lists of Cheng et al. (2013), best first, with the paper's mean MI, and under the names in `genes`.

    They are "mesenchymal", "mitotic" and "lymphocyte" (Tables 1 to 3), "8q24.3" and "HER2" (Table 5), and "ER" (Table
    6). "prognostic" is Table 4, with concordance indices; a gene that it lists twice has its first.
    """
    table = pd.read_csv(bundled("data/example/attractors/published.tsv"), sep="\t", comment="#")
    table = table.drop_duplicates(["signature", "gene"]).set_index("gene")
    table = table.rename(index=gene_ids(data).translate(table.index, genes))
    return {name: rows["value"].rename(name) for name, rows in table.groupby("signature", sort=False)}


def cafr_ovarian() -> pd.DataFrame:
    """The example of the authors' R package cafr: 455 genes in 200 ovarian tumours, on a microarray's log2 scale."""
    return _matrix("ov")


def cafr_breast_probes() -> tuple[pd.DataFrame, pd.Series]:
    """cafr's 338 probe sets x 200 breast tumours, and each one's gene. Only those of seven ER genes are named."""
    probes, genes = _matrix("brca.pbs"), named_probes("ER")
    return probes, pd.Series({probe: genes.get(probe, probe) for probe in probes.index}, name="gene")


def programme_peers() -> pd.DataFrame:
    """`attractors.compare_methods` with WGCNA on five TCGA cohorts, as stored by `bench_programme_peers.py`."""
    return pd.read_table(bundled("data/example/attractors/peers.tsv"), index_col=0)


def _matrix(name: str) -> pd.DataFrame:
    table = read_r(f"cafr/{name}.rda")[name].to_pandas()
    return pd.DataFrame(table.to_numpy(), pd.Index(map(str, table.index), name="gene"), list(map(str, table.columns)))


def validation_cohort(inputs: Inputs, first: Cohort) -> Cohort | None:
    """The files `validation` and `validation_clinical`, with genes named as in `first`; or the rest of METABRIC."""
    if bool(inputs.path("validation")) != bool(inputs.path("validation_clinical")):
        raise InputError("a second cohort needs both its expression, `validation`, and `validation_clinical`")
    return second_cohort(inputs, first)


def covariates(
    inputs: Inputs, cohorts: Mapping[str, Cohort], outcomes: Mapping[str, pd.DataFrame], adjust: Sequence[str] | str
) -> dict[str, stats.Adjustment]:
    """Each cohort's `stats.adjustment` for the notebook's `adjust`, noting what may still confound its models."""
    wanted, held = [name for name in ([adjust] if isinstance(adjust, str) else adjust) if name], {}
    for c, outcome in outcomes.items():
        first = c == next(iter(cohorts))  # which must have every column that is named; the others use what they have
        names = None if wanted == ["auto"] else [name for name in wanted if first or name in outcome]
        held[c] = chosen = stats.adjustment(outcome, names)
        lost = len(outcome) - len(chosen.terms)
        lacking = f"; left out for lack of one: {counted(lost, 'patient')}" if lost else ""
        reasons = [f"Not for {name}, because {reason}" for name, reason in chosen.left_out.items()]
        inputs.note(c, ". ".join([f"Adjusted for {a_few(chosen.used, 30)}{lacking}", *reasons, *chosen.notes]))
        if not first:
            continue
        roles = preprocess.roles(cohorts[c].samples)
        known = outcome.drop(columns=roles.index[roles.isin(["identifier", "outcome"])], errors="ignore")
        if not chosen.used:
            inputs.log.caution(f"{c}: the models hold nothing fixed, so a signature may only echo stage or grade.")
        for name, p in stats.unused_predictors(known.assign(**outcome[["time", "event"]]), chosen).items():
            advice = f"If it was known at diagnosis, add it: -p adjust {shlex.quote(json.dumps([*chosen.used, name]))}"
            inputs.log.caution(f"{c}: `{name}` predicts the outcome (p = {p:.1g}) and is not adjusted for. {advice}")
        if dropped := [name for name in chosen.left_out if names or outcome[name].nunique() > 1]:
            inputs.log.caution(f"{c}: the models could not be adjusted for {a_few(dropped, 9)}; the notes say why.")
    return held


def own_signatures(inputs: Inputs, genes: Iterable[str]) -> dict[str, pd.Series]:
    """The genes' weights in the user's `gene_sets` and `signatures` (a GMT or a table of MI), named as in `genes`."""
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
    """Genes x tumours for each cohort that has copy number: the first from the file `copy_number`, or public ones."""
    tables = {}
    if inputs.data == "paper" and not inputs.paths("expression"):
        for name in cohorts:
            if (code := name.upper().split("-")[0]) == "METABRIC" and "VALIDATION" not in name.upper():
                tables[name] = metabric_copy_number()
            elif any(path.startswith(f"tcga-gistic/{code}_") for path in FILES):
                tables[name] = tcga.copy_number(code)
    if (own := inputs.read("copy_number", io.read_expression)) is not None:
        first, chosen = next(iter(cohorts.values())), inputs.choose_samples(own.columns, "copy_number")
        chosen = chosen[chosen["used_as"] == "tumour"]
        tumour_of = {patient: name for name, patient in first.samples.get("patient", {}).items()}
        named = chosen["patient"].map(tumour_of).fillna(chosen["cohort_name"])
        tables[first.name] = own[chosen.index].rename(columns=named)
    for name, table in tables.items():
        expression = cohorts[name].expression
        names = inputs.translate(table.index, expression.index, f"{name}, copy number")
        tables[name] = pd.DataFrame(table.loc[list(names)].to_numpy(), list(names.values()), table.columns)
        shared = expression.columns.isin(table.columns).sum()
        inputs.note(name, f"{shared:,} of {expression.shape[1]:,} tumours have copy number")
    return tables
