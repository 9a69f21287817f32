"""One cohort's tables of every kind that NetICS takes, before any of them is turned into calls."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from omicslib import io, preprocess
from omicslib.datasets.inputs import REFERENCE_FILES, Inputs
from omicslib.datasets.netics import aberrations, mediators, paper_cohorts
from omicslib.datasets.sources import networks, tcga
from omicslib.errors import InputError, a_few
from omicslib.network import Network
from omicslib.preprocess import events, matrix, samples

__all__ = ["Measured", "Omics", "omics_tables", "used_tumours"]

_PAIRS = ("methylation", "methylation_normals", "mirna", "mirna_normals", "protein", "protein_normals")
_EXAMPLE = {name: f"{name}.tsv.gz" for name in ("expression", "normals", *_PAIRS)} | {
    "network": "network.tsv",
    "aberrations": "mutations.maf",
    "copy_number": "copy_number.txt.gz",
    "mirna_targets": "mirna_targets.tsv",
}
_WITH_RNA = {"BRCA": "BRCA-GDC", "KICH": "KICH", "LUAD": "LUAD"}


@dataclass(frozen=True)
class Measured:
    """One assay of tumours and of normal tissue.

    Attributes
    ----------
    tumours, normals
        Rows x samples, over the same rows.
    counts
        Whether they are raw read counts. If not, they are logarithms on one scale, or beta values.
    """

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

    Attributes
    ----------
    name, network
        What to call the cohort, and the network of its genes.
    events
        The aberrations that need no test, by kind and over all genes, as `diffusion.netics` takes them.
    known
        Cancer genes in the network: the user's, IntOGen's, or the planted ones.
    options
        What `diffusion.netics` should know about passengers, as keyword arguments.
    rna, protein, mirna, methylation
        The assays that still need a test, cut to the network; None where the cohort lacks one. Without normal tissue,
        the protein's `normals` are the tumours again.
    targets
        An edge from each miRNA to each of its targets.
    differential
        Ready calls: one list for all tumours, or genes x tumours.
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
        genes = self.network.genes.append([table.index for table in self.events.values()]).unique()
        return mediators.drivers_to_mark(inputs, genes)

    @property
    def arguments(self) -> tuple[Network, dict[str, pd.DataFrame], pd.DataFrame | list[str] | None]:
        """The first three arguments of the functions in `diffusion`."""
        return self.network, self.events, self.differential


def omics_tables(
    inputs: Inputs, cohort: str = "LUAD", rna_test: str = "auto", max_mutated: int = 1000, level: float = 0.05
) -> Omics:
    """The user's tables, the simulated example's, or those of a TCGA cohort.

    Parameters
    ----------
    inputs
        The notebook's inputs. A user's files are never completed with another cohort's.
    cohort
        BRCA, KICH and LUAD have RNA for each tumour, and only LUAD has miRNA. BLCA, LIHC, LUSC and UCEC have one list
        of differential genes. All but KICH have copy number and methylation. They get the `rebuilt_network`.
    rna_test
        "deseq2" keeps `expression` as counts; "gaussian" logs it, after dividing counts by size factors; "auto" keeps
        counts as they are, unless `batch` is set.
    max_mutated
        Tumours with more mutated genes are left out.
    level
        The false discovery rate at which ready p-values are cut.

    Returns
    -------
    The tables. Tumours and normals of an assay are on one scale, or are refused.
    """
    if rna_test not in ("auto", "deseq2", "gaussian"):
        raise InputError(f'rna_test is "{rna_test}"; it must be "auto", "deseq2" or "gaussian"')
    if asks_for_public_cohorts(inputs):
        return _public(inputs, str(cohort).upper(), rna_test, max_mutated, level)
    inputs = mediators.with_example(inputs, **_EXAMPLE)
    if not (inputs.path("aberrations") or inputs.path("copy_number")):
        raise InputError("NetICS needs your cohort's aberrations: give `aberrations` (mutations) or `copy_number`")
    network = mediators.directed_network(inputs)
    called, options = aberrations.own_events(inputs, network, max_mutated)
    patients = pd.Index([name for table in called.values() for name in table]).unique()
    rna = _own(inputs, "expression", "normals", patients)
    protein = _own(inputs, "protein", "protein_normals", patients)
    mirna = _own(inputs, "mirna", "mirna_normals", patients)
    methylation = _own(inputs, "methylation", "methylation_normals", patients)
    targets = _targets(inputs, network) if mirna else None
    if rna and inputs.batch:
        rna = _without_batches(inputs, "", patients, rna_test)
    if protein:
        protein = _varying(inputs, _cut(inputs, _logged(inputs, protein, "protein"), network, "protein"), "protein")
    return Omics(
        name="simulated" if inputs.source == "example" else "own",
        network=network,
        events=called,
        known=mediators.known_genes(inputs, network, None),
        options=options,
        rna=rna and _rna(inputs, rna, network, rna_test, "log" if inputs.batch else inputs.scale, "expression"),
        protein=protein,
        mirna=_mirna(inputs, _logged(inputs, mirna, "mirna"), targets) if mirna and targets else None,
        targets=targets,
        methylation=methylation and _promoters(inputs, methylation, network, patients),
        differential=mediators.own_differential(inputs, network, patients, level),
    )


def used_tumours(inputs: Inputs, omics: Omics, **changed: Any) -> tuple[Omics, pd.DataFrame]:
    """Cut a cohort to the tumours that have something to diffuse both ways, and count the others in a note.

    Parameters
    ----------
    inputs
        Where the note goes. Losing over a fifth of the tumours with aberrations is also a caution.
    omics
        The cohort.
    **changed
        Fields of `omics` to replace first, such as the `differential` calls made from its RNA.

    Returns
    -------
    The cohort; and a row for every tumour in any of its tables, with its number of network genes of each kind of
    event (missing if not measured), and its `fate`: "used", or why it is not.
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


def asks_for_public_cohorts(inputs: Inputs) -> bool:
    """Whether no file describes a cohort of the user's, on the papers' data."""
    neutral = REFERENCE_FILES | {"network", "mirna_targets", "samples", "panel", "background"}
    return inputs.data == "paper" and set(inputs.files) <= neutral


def _public(inputs: Inputs, code: str, rna_test: str, max_mutated: int, level: float) -> Omics:
    network = paper_cohorts.paper_network(inputs)
    called, options = paper_cohorts.public_layers(inputs, code, network, max_mutated)
    known = None if code == "KICH" else mediators.known_genes(inputs, network, code)
    omics = Omics(code, network, called, known, options)
    if code not in _WITH_RNA:
        return replace(omics, differential=paper_cohorts.public_differential(inputs, code, network, level))
    source, scale = _WITH_RNA[code], "log"
    if inputs.batch:
        rna = _without_batches(inputs, source, called["mutation"].columns, rna_test)
    elif code == "LUAD":
        rna = Measured(tcga.expression(source), tcga.normals(source))
    else:
        rna, scale = Measured(tcga.counts(source), tcga.counts(source, normal=True)), "counts"
    omics = replace(omics, rna=_rna(inputs, rna, network, rna_test, scale, f"{code} RNA"))
    if code != "KICH":
        levels, what = tcga.protein(code), f"{code} protein"
        omics = replace(omics, protein=_varying(inputs, _cut(inputs, Measured(levels, levels), network, what), what))
    if code == "LUAD" and (targets := _targets(inputs, network)):
        mirnas = Measured(tcga.mirna(code), tcga.mirna(code, normal=True))
        omics = replace(omics, mirna=_mirna(inputs, mirnas, targets), targets=targets)
    return omics


def _own(inputs: Inputs, parameter: str, controls: str, patients: pd.Index) -> Measured | None:
    """A table of tumours, and normals from their own file or from among its samples, with the values as stored."""
    if (path := inputs.path(parameter)) is None:
        if inputs.path(controls):
            inputs.note(controls, f"Not used without `{parameter}`")
        return None
    tumours, normals = inputs.tumours_and_normals(parameter, controls)
    if normals is None and parameter != "protein":
        inputs.log.caution(f"{path.name} is not used: its tumours cannot be tested without `{controls}`.")
        return None
    tumours = aberrations.named_as(tumours, patients, path.name)
    return Measured(tumours, tumours) if normals is None else Measured(tumours.loc[normals.index], normals)


def _without_batches(inputs: Inputs, code: str, patients: pd.Index, rna_test: str) -> Measured:
    if rna_test == "deseq2":
        raise InputError('`batch` corrects logarithms, which DESeq2 does not take: set `rna_test` to "auto"')
    (cohort,) = inputs.cohorts(code).values()
    assert cohort.normals is not None
    return Measured(aberrations.named_as(cohort.expression, patients, cohort.name), cohort.normals)


def _rna(inputs: Inputs, rna: Measured, network: Network, test: str, scale: str, what: str) -> Measured:
    kinds = {preprocess.scale_of(table, scale) for table in (rna.tumours, rna.normals)}
    if test == "deseq2" and "log" in kinds:
        raise InputError(f"{what}: DESeq2 needs read counts, but these values are logarithms")
    if len(kinds) == 1 and (test == "deseq2" or (test == "auto" and kinds == {"counts"})):
        inputs.note(what, "Taken as read counts, for DESeq2's model and its size factors (`rna_test` sets this)")
        rna = Measured(rna.tumours, rna.normals, counts=True)
    else:
        rna = _logged(inputs, rna, what, scale)
    return _varying(inputs, _cut(inputs, rna, network, what), what)


def _logged(inputs: Inputs, pair: Measured, what: str, scale: str = "auto") -> Measured:
    alone = pair.normals is pair.tumours
    try:
        tumours, normals, changes = preprocess.on_one_scale(pair.tumours, None if alone else pair.normals, scale)
    except InputError as error:
        raise InputError(f"{what}: {error}") from error
    inputs.log.add(what, changes)
    return Measured(tumours, tumours if normals is None else normals)


def _cut(inputs: Inputs, pair: Measured, network: Network, what: str) -> Measured:
    names = mediators.in_network(inputs, pair.tumours.index, network, what)
    tumours, normals = (table.loc[list(names)].rename(index=names) for table in (pair.tumours, pair.normals))
    return Measured(tumours, normals, pair.counts)


def _varying(inputs: Inputs, pair: Measured, what: str) -> Measured:
    """Rows that the test can model. Many zeros make a log value far from normal, but are no trouble for counts."""
    centred = (pair.normals < 0).any(axis=None)  # then a zero is an ordinary value
    values = pair.normals.replace(0, 1e-9) if centred else pair.normals
    usable = matrix.filter_genes(values.round(), 1) if pair.counts else matrix.filter_genes(values, 0.1)
    normals = pair.normals.loc[usable.index]
    if pair.counts:
        normals = normals.dropna()[lambda table: pair.tumours.loc[table.index].notna().all(axis=1)]
    controls = "no normals" if pair.normals.equals(pair.tumours) else f"{normals.shape[1]:,} normals"
    cause = "constant or with gaps" if pair.counts else "constant, or zero or missing in over 10% of the reference"
    sizes = f"{len(normals):,} rows, {pair.tumours.shape[1]:,} tumours and {controls}"
    inputs.note(what, f"{sizes}; {len(pair.normals) - len(normals):,} rows left out as {cause}")
    if normals.empty:
        raise InputError(f"{what}: every row is {cause}")
    return Measured(pair.tumours.loc[normals.index], normals, pair.counts)


def _targets(inputs: Inputs, network: Network) -> Network | None:
    targets = inputs.read("mirna_targets", io.read_network, directed=True)
    if targets is None and inputs.data != "paper" and inputs.path("network"):
        inputs.log.caution('`mirna` is not used without `mirna_targets`, or data = "paper".')
        return None
    edges = (targets or networks.mirna_targets()).edges()
    families = {name: events.mirna_family(name) for name in edges["source"].unique()}
    names = mediators.in_network(inputs, edges["target"].unique(), network, "miRNA targets")
    edges = edges.assign(source=edges["source"].map(families), target=edges["target"].map(names))
    return Network.from_edges(edges.dropna(), directed=True)


def _mirna(inputs: Inputs, pair: Measured, targets: Network) -> Measured:
    """A family's level is that of its most abundant member in each sample."""
    tumours, normals = (table.groupby(events.mirna_family).max() for table in (pair.tumours, pair.normals))
    regulators = targets.edges()["source"].unique()
    if not (known := tumours.index.isin(regulators)).any():
        raise InputError(f"mirna: none of its miRNAs ({a_few(tumours.index)}) has targets ({a_few(regulators)})")
    inputs.note("miRNA", f"{known.sum():,} of {len(known):,} families have a target in the network")
    return _varying(inputs, Measured(tumours[known], normals[known]), "miRNA")


def _promoters(inputs: Inputs, pair: Measured, network: Network, patients: pd.Index) -> Measured:
    """Rows named GENE or GENE:site, labelled by gene."""
    genes = pair.tumours.index.astype(str).str.split(":").str[0]
    labels = genes.map(mediators.in_network(inputs, genes.unique(), network, "methylation"))
    normals = pair.normals.rename(columns=samples.match_patients(pair.normals.columns, patients))
    tumours, normals = (table.set_axis(labels)[labels.notna()] for table in (pair.tumours, normals))
    matched = tumours.columns.isin(normals.columns).sum()
    inputs.note(
        "methylation", f"{len(tumours):,} sites; {matched:,} of {tumours.shape[1]:,} tumours have a matched normal"
    )
    return Measured(tumours, normals)
