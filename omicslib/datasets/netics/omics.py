"""One cohort's tables of every kind that NetICS takes, before any of them is turned into calls."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from omicslib import io, preprocess
from omicslib.datasets.inputs import REFERENCE_FILES, Inputs
from omicslib.datasets.netics.builder import NO_ABERRATIONS, Builder, downloads, drivers_to_mark, with_example
from omicslib.datasets.netics.mediators import mediator_inputs
from omicslib.datasets.sources import annotations, example, networks, screens, tcga
from omicslib.errors import InputError, a_few
from omicslib.network import Network

__all__ = ["Measured", "Omics", "benchmark_cohorts", "omics_tables", "used_tumours", "yardsticks"]

_ASSAYS = {"expression": "normals"} | {name: f"{name}_normals" for name in ("protein", "mirna", "methylation")}
_EXAMPLE = {name: f"{name}.tsv.gz" for pair in _ASSAYS.items() for name in pair} | {
    "network": "network.tsv",
    "aberrations": "mutations.maf",
    "copy_number": "copy_number.txt.gz",
    "mirna_targets": "mirna_targets.tsv",
    "known_genes": "known_genes.txt",
}
_WITH_RNA = {"BRCA": "BRCA-GDC", "KICH": "KICH", "LUAD": "LUAD"}


@dataclass(frozen=True)
class Measured:
    """One assay's `tumours` and `normals`, rows x samples: raw `counts`, logarithms on one scale, or beta values."""

    tumours: pd.DataFrame
    normals: pd.DataFrame
    counts: bool = False

    def changes(self) -> pd.DataFrame:
        """Each tumour's level less the normals' mean. Counts are first divided by size factors, and logged."""
        tumours, normals = self.tumours, self.normals
        if self.counts:
            both = preprocess.normalise_counts(pd.concat([tumours, normals], axis=1, ignore_index=True))
            tumours, normals = both.iloc[:, : tumours.shape[1]], both.iloc[:, tumours.shape[1] :]
        return tumours.sub(normals.mean(axis=1), axis=0).set_axis(self.tumours.columns, axis=1)


@dataclass(frozen=True)
class Omics:
    """A cohort's tables. Genes have the network's names, and tumours those of the aberrations.

    `events` are the aberrations that need no test, by kind; `known` and `options` are as in `MediatorInputs`. `rna`,
    `protein`, `mirna` and `methylation` still need a test, and are None where the cohort lacks them. `targets` has an
    edge from each miRNA to each of its targets. `differential` is ready calls: one list, or genes x tumours.
    """

    name: str
    network: Network
    events: dict[str, pd.DataFrame]
    known: set[str] | None
    options: dict[str, Any] = field(default_factory=dict)
    rna: Measured | None = None
    protein: Measured | None = None
    mirna: Measured | None = None
    targets: Network | None = None
    methylation: Measured | None = None
    differential: pd.DataFrame | list[str] | None = None

    def drivers(self, inputs: Inputs) -> list[str] | None:
        """The genes to mark as known drivers in a result: the user's, or those of any cancer in the public lists."""
        return drivers_to_mark(inputs, self.network.genes, self.events)

    @property
    def arguments(self) -> tuple[Network, dict[str, pd.DataFrame], pd.DataFrame | list[str] | None]:
        """The first three arguments of the functions in `diffusion`."""
        return self.network, self.events, self.differential


def omics_tables(
    inputs: Inputs, cohort: str = "LUAD", rna_test: str = "auto", max_mutated: int = 1000, level: float = 0.05
) -> Omics:
    """The user's tables, the simulated example's, or a TCGA cohort's on the `rebuilt_network`. They are never mixed.

    BRCA, KICH and LUAD have RNA for each tumour, and only LUAD has miRNA. BLCA, LIHC, LUSC and UCEC have one list of
    differential genes, cut at the false discovery rate `level`. `rna_test` "deseq2" keeps `expression` as counts,
    "gaussian" logs it, and "auto" keeps counts unless `batch` is set. Tumours with more than `max_mutated` mutated
    genes are left out.
    """
    if rna_test not in ("auto", "deseq2", "gaussian"):
        raise InputError(f'rna_test is "{rna_test}"; it must be "auto", "deseq2" or "gaussian"')
    name = "simulated" if inputs.source == "example" else "own"
    code, inputs = str(cohort).upper() if _is_public(inputs) else "", with_example(inputs, **_EXAMPLE)
    if not (code or inputs.path("aberrations") or inputs.path("copy_number")):
        raise InputError(NO_ABERRATIONS)
    built = Builder(inputs, "rebuilt")
    if code:
        built.add_public(code, max_mutated, layers=True)
        rna, protein, mirna, methylation = _public_assays(code)
        scale = "counts" if rna and rna.counts else "log"
    else:
        built.add_own(max_mutated)
        rna, protein, mirna, methylation = (_own_assay(built, assay) for assay in _ASSAYS)
        scale = inputs.scale_for(inputs.paths("expression")[0]) if rna else ""
        protein = protein and _logged(inputs, protein, "protein", inputs.scale_for(inputs.paths("protein")[0]))
        mirna = mirna and _logged(inputs, mirna, "mirna", inputs.scale_for(inputs.paths("mirna")[0]))
    if rna and inputs.batch:
        if rna_test == "deseq2":
            raise InputError('`batch` corrects logarithms, which DESeq2 does not take: set `rna_test` to "auto"')
        (corrected,) = inputs.cohorts(_WITH_RNA.get(code, "")).values()
        assert corrected.normals is not None
        rna, scale = Measured(built.matched(corrected.expression, corrected.name), corrected.normals), "log"
    targets = _targets(built) if mirna else None
    return Omics(
        code or name,
        built.network,
        built.events,
        None if code == "KICH" else built.known(code),
        built.options,
        rna=rna and _rna(built, rna, rna_test, scale, f"{code} RNA" if code else "expression"),
        protein=protein and _usable(built, protein, f"{code} protein".strip()),
        mirna=_mirna(built, mirna, targets) if mirna and targets else None,
        targets=targets,
        methylation=methylation and _promoters(built, methylation),
        differential=None if code and rna else built.differential(level, code),
    )


def benchmark_cohorts(inputs: Inputs, cohorts: Sequence[str] | str, max_mutated: int = 1000) -> dict[str, Omics]:
    """By name, TCGA's `cohorts` or the authors' examples as ready calls; or else the user's one cohort.

    A TCGA cohort has mutations, copy number and methylation, one list of differential genes, and the rebuilt network.
    """
    if not (names := [cohorts] if isinstance(cohorts, str) else list(cohorts)):
        raise InputError("`cohorts` names no cohort")
    found = {}
    for name in names if _is_public(inputs) else names[:1]:
        if _is_public(inputs) and name not in example.AUTHORS_EXAMPLES:
            code, built = str(name).upper(), Builder(inputs, "rebuilt")
            built.add_public(code, max_mutated, layers=True)
            omics = Omics(code, built.network, built.events, built.known(code), built.options)
            differential = built.differential(0.05, code)
        else:
            study = mediator_inputs(inputs, name)
            events = study.aberrant if isinstance(study.aberrant, dict) else {"mutation": study.aberrant}
            options = {key: value for key, value in study.options.items() if key not in ("known", "fold_change")}
            omics, differential = Omics(study.name, study.network, events, study.known, options), study.differential
        found[omics.name] = used_tumours(inputs, omics, differential=differential)[0]
    return found


def yardsticks(inputs: Inputs, omics: Omics) -> dict[str, set[str]]:
    """Lists of the network's genes that a good ranking should put first; the cohort's `known` genes come last."""
    lists = {}
    if inputs.data == "paper":  # neither of these is computed from TCGA's mutations
        public = {
            "CancerMine": annotations.literature_genes(),
            "Selective dependencies": screens.selective_dependencies(),
        }
        for name, genes in public.items():
            lists[name] = set(annotations.gene_ids().translate(sorted(genes), omics.network.genes).values())
            inputs.note(name, f"{len(lists[name]):,} of its {len(genes):,} genes are in the network")
    lists["Known genes" if inputs.data != "paper" or inputs.path("known_genes") else "IntOGen"] = omics.known or set()
    return {name: genes for name, genes in lists.items() if genes}


def used_tumours(inputs: Inputs, omics: Omics, **changed: Any) -> tuple[Omics, pd.DataFrame]:
    """The cohort, with `changed` fields replaced, cut to the tumours that have something to diffuse both ways.

    The table has each tumour's number of network genes of each kind of event, and its `fate`: "used", or why not.
    """
    omics = replace(omics, **changed)
    calls = {kind: table.abs() == 2 if kind == "copy number" else table for kind, table in omics.events.items()}
    if isinstance(omics.differential, pd.DataFrame):
        calls["differential"] = omics.differential
    counts = pd.DataFrame({kind: table[table.index.isin(omics.network.genes)].sum() for kind, table in calls.items()})
    tables, changes = list(omics.events), counts.get("differential", pd.Series(1, counts.index))
    # miRNA and methylation alone do not make a tumour part of the cohort: it may be an ultramutator.
    called = counts.filter(["mutation", "copy number"]).notna().any(axis=1) | counts[tables[0]].notna()
    reasons = {
        "no mutation or copy-number calls": ~called,
        "no expression": changes.isna(),
        "no aberrant gene in the network": counts[tables].sum(axis=1) == 0,
        "no differential gene in the network": changes == 0,
    }
    fate = pd.Series(np.select(list(reasons.values()), list(reasons), "used"), counts.index)
    used = fate.index[fate == "used"]
    causes = [f"{count:,} with {reason}" for reason, count in fate[fate != "used"].value_counts().items()]
    text = f"{len(used):,} of {len(fate):,} tumours are used" + "; left out: " * bool(causes) + ", ".join(causes)
    if used.empty:
        raise InputError(f"{omics.name}: {text}")
    inputs.note(omics.name, text)
    if len(used) < 0.8 * called.sum():
        inputs.log.caution(f"{omics.name}: {text}.")

    def cut(table: Any) -> Any:
        return table.loc[:, table.columns.isin(used)] if isinstance(table, pd.DataFrame) else table

    kept = {kind: cut(table) for kind, table in omics.events.items() if table.columns.isin(used).any()}
    options = {name: cut(value) if name == "silent" else value for name, value in omics.options.items()}
    omics = replace(omics, events=kept, options=options, differential=cut(omics.differential))
    return omics, counts.astype("Int64").assign(fate=fate).rename_axis("tumour")


def _is_public(inputs: Inputs) -> bool:
    """Whether no file describes a cohort of the user's, on the papers' data."""
    neutral = REFERENCE_FILES | {"network", "mirna_targets", "samples", "panel", "background"}
    return inputs.data == "paper" and set(inputs.files) <= neutral


def _public_assays(code: str) -> list[Measured | None]:
    """Those of `_ASSAYS` that are public for each tumour. Without normal tissue, protein's normals are the tumours."""
    if code == "LUAD":
        rna = Measured(tcga.expression(code), tcga.normals(code))
    elif code in _WITH_RNA:
        rna = Measured(tcga.counts(_WITH_RNA[code]), tcga.counts(_WITH_RNA[code], normal=True), counts=True)
    else:
        return [None] * len(_ASSAYS)
    protein = None if code == "KICH" else Measured(levels := tcga.protein(code), levels)
    return [rna, protein, Measured(tcga.mirna(code), tcga.mirna(code, normal=True)) if code == "LUAD" else None, None]


def _own_assay(built: Builder, parameter: str) -> Measured | None:
    """A table of tumours, and normals from their own file or from among its samples, with the values as stored."""
    inputs, controls = built.inputs, _ASSAYS[parameter]
    if (path := inputs.path(parameter)) is None:
        if inputs.path(controls):
            inputs.note(controls, f"Not used without `{parameter}`")
        return None
    tumours, normals = inputs.tumours_and_normals(parameter, controls)
    if normals is None and parameter != "protein":
        inputs.log.caution(f"{path.name} is not used: its tumours cannot be tested without `{controls}`.")
        return None
    names = built.tumours(tumours.columns, path.name)
    tumours = tumours[list(names)].rename(columns=names)
    if normals is None:
        return Measured(tumours, tumours)
    return Measured(tumours.loc[normals.index], normals.rename(columns=names))


def _rna(built: Builder, rna: Measured, test: str, scale: str, what: str) -> Measured:
    kinds = {preprocess.scale_of(table, scale) for table in (rna.tumours, rna.normals)}
    if test == "deseq2" and "log" in kinds:
        raise InputError(f"{what}: DESeq2 needs read counts, but these values are logarithms")
    if len(kinds) == 1 and (test == "deseq2" or (test == "auto" and kinds == {"counts"})):
        built.inputs.note(what, "Taken as read counts, for DESeq2's model and its size factors (`rna_test` sets this)")
        return _usable(built, replace(rna, counts=True), what)
    return _usable(built, _logged(built.inputs, rna, what, scale), what)


def _logged(inputs: Inputs, pair: Measured, what: str, scale: str) -> Measured:
    alone = pair.normals is pair.tumours
    try:
        tumours, normals, changes = preprocess.on_one_scale(pair.tumours, None if alone else pair.normals, scale)
    except InputError as error:
        raise InputError(f"{what}: {error}") from error
    inputs.log.add(what, changes)
    return Measured(tumours, tumours if normals is None else normals)


def _usable(built: Builder, pair: Measured, what: str, genes: bool = True) -> Measured:
    """The rows that the test can model. Many zeros make a log value far from normal, but are no trouble for counts."""
    tumours, given = (built.in_network(table, what) if genes else table for table in (pair.tumours, pair.normals))
    values = given.replace(0, 1e-9) if (given < 0).any(axis=None) else given  # centred, so 0 is an ordinary value
    usable = preprocess.filter_genes(values.round(), 1) if pair.counts else preprocess.filter_genes(values, 0.1)
    normals = given.loc[usable.index]
    if pair.counts:
        normals = normals.dropna()[lambda table: tumours.loc[table.index].notna().all(axis=1)]
    controls = "no normals" if given.equals(tumours) else f"{normals.shape[1]:,} normals"
    cause = "constant or with gaps" if pair.counts else "constant, or zero or missing in over 10% of the reference"
    if normals.empty:
        raise InputError(f"{what}: every row is {cause}")
    sizes = f"{len(normals):,} rows, {tumours.shape[1]:,} tumours and {controls}"
    built.inputs.note(what, f"{sizes}; {len(given) - len(normals):,} rows left out as {cause}")
    return Measured(tumours.loc[normals.index], normals, pair.counts)


def _targets(built: Builder) -> Network | None:
    targets = built.inputs.read("mirna_targets", io.read_network, directed=True)
    if targets is None and not downloads(built.inputs):
        built.inputs.log.caution('`mirna` is not used without `mirna_targets`, or data = "paper".')
        return None
    edges = (targets or networks.mirna_targets()).edges()
    families = {name: preprocess.mirna_family(name) for name in edges["source"].unique()}
    names = built.inputs.translate(edges["target"].unique(), built.network.genes, "miRNA targets")
    edges = edges.assign(source=edges["source"].map(families), target=edges["target"].map(names))
    return Network.from_edges(edges.dropna(), directed=True)


def _mirna(built: Builder, pair: Measured, targets: Network) -> Measured:
    """A family's level is that of its most abundant member in each sample."""
    tumours, normals = (table.groupby(preprocess.mirna_family).max() for table in (pair.tumours, pair.normals))
    regulators = targets.edges()["source"].unique()
    if not (known := tumours.index.isin(regulators)).any():
        raise InputError(f"mirna: none of its miRNAs ({a_few(tumours.index)}) has targets ({a_few(regulators)})")
    built.inputs.note("miRNA", f"{known.sum():,} of {len(known):,} families have a target in the network")
    return _usable(built, Measured(tumours[known], normals[known]), "miRNA", genes=False)


def _promoters(built: Builder, pair: Measured) -> Measured:
    """Rows named GENE or GENE:site, labelled by gene."""
    genes = pair.tumours.index.astype(str).str.split(":").str[0]
    labels = genes.map(built.inputs.translate(genes.unique(), built.network.genes, "methylation"))
    tumours, normals = (table.set_axis(labels)[labels.notna()] for table in (pair.tumours, pair.normals))
    matched = f"{tumours.columns.isin(normals.columns).sum():,} of {tumours.shape[1]:,} tumours"
    built.inputs.note("methylation", f"{len(tumours):,} sites; {matched} have a matched normal")
    return Measured(tumours, normals)
