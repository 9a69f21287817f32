"""The inputs of the NetICS notebooks: a directed network, and a cohort's tables under that network's names."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from omicslib import diffusion, genome, io, preprocess
from omicslib.base.folders import bundled
from omicslib.cache import cached
from omicslib.datasets.inputs import REFERENCE_FILES, Inputs
from omicslib.datasets.sources import annotations, atlas, networks, tcga
from omicslib.datasets.sources.example import AUTHORS_EXAMPLES, netics_example
from omicslib.diffusion._cohort import as_events
from omicslib.errors import InputError, a_few
from omicslib.io.aberrations import are_variants, read_events, tabulate
from omicslib.network import Network
from omicslib.stats import significant

__all__ = ["Measured", "MediatorInputs", "Omics", "benchmark_cohorts", "mediator_inputs", "omics_tables"]
__all__ += ["passenger_rates", "signalling_pathways", "used_tumours", "yardsticks"]

MIN_BETA_CHANGE = 0.1  # as in stats.methylation_test
# The paper names Wnt and PI3K/AKT among its nine Reactome pathways; the rest are our choice.
SIGNALLING_PATHWAYS = [f"Signaling by {name}" for name in ("EGFR", "ERBB2", "Hedgehog", "Hippo", "NOTCH", "VEGF")]
SIGNALLING_PATHWAYS += ["Signaling by Wnt", "PI3K/AKT activation", "TGF-beta receptor signaling activates SMADs"]
_ASSAYS = {"expression": "normals"} | {name: f"{name}_normals" for name in ("protein", "mirna", "methylation")}
_EXAMPLE = {"network": "network.tsv", "known_genes": "known_genes.txt", "gene_sets": "gene_sets.gmt"}
_EXAMPLE_CALLS = {"aberrations": "aberrations.tsv", "differential": "differential.tsv.gz"}
_EXAMPLE_LAYERS = {name: f"{name}.tsv.gz" for pair in _ASSAYS.items() for name in pair}
_EXAMPLE_LAYERS |= {"aberrations": "mutations.maf", "copy_number": "copy_number.txt.gz"}
_EXAMPLE_LAYERS |= {"mirna_targets": "mirna_targets.tsv"}
_WITH_RNA = {"BRCA": "BRCA-GDC", "KICH": "KICH", "LUAD": "LUAD"}


@dataclass(frozen=True)
class MediatorInputs:
    """One cohort in the network's names: `aberrant` by kind, the `known` genes to find, and `netics`'s `options`."""

    name: str
    network: Network
    aberrant: pd.DataFrame | dict[str, pd.DataFrame]
    differential: pd.DataFrame | list[str] | None
    known: set[str] | None
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def arguments(self) -> tuple[Network, Any, pd.DataFrame | list[str] | None]:
        """The first three arguments of the functions in `diffusion`."""
        return self.network, self.aberrant, self.differential

    @cached_property
    def events(self) -> pd.DataFrame:
        """Bool genes x samples: a mutation, an amplification or a deep deletion."""
        if isinstance(self.aberrant, pd.DataFrame):
            return self.aberrant
        return pd.concat(as_events(self.aberrant).values()).eq(True).groupby(level=0).any().sort_index(axis=1)

    @property
    def times_differential(self) -> pd.Series:
        """For each gene of the network, the samples in which it is differential; with one list for all, 1 or 0."""
        changed = self.differential
        counts = changed.sum(axis=1) if isinstance(changed, pd.DataFrame) else pd.Series(1, list(changed or ()))
        return counts.reindex(self.network.genes, fill_value=0)

    def silent_control(self) -> "MediatorInputs | None":
        """The cohort with its silent mutations for aberrations; None if it has too few of them to analyse."""
        silent, options = self.options.get("silent"), {**self.options, "silent": None}
        if (variants := options.get("variants")) is not None:  # as missense, they control the test of hotspots too
            options["variants"] = variants[variants["effect"] == "silent"].assign(effect="missense")
        with suppress(InputError):
            if silent is not None and silent.index.isin(options.get("panel", silent.index)).any():
                diffusion.usable_samples(self.network, silent, self.differential)
                return replace(self, aberrant=silent, options=options)
        return None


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
        """The genes to mark as known drivers: the user's; else, where downloads are in use, those of IntOGen 2020."""
        if path := _with_example(inputs).path("known_genes"):
            listed = inputs.files.read(path, io.read_gene_list, quiet=True)
        elif _downloads(inputs):
            listed = sorted(annotations.drivers(release=2020))
            inputs.note("Known drivers", f"{len(listed):,} genes of IntOGen 2020, of any cancer")
        else:
            return None
        everywhere = self.network.genes.append([table.index for table in self.events.values()]).unique()
        return sorted(genome.human_genes().translate(listed, everywhere).values())

    @property
    def arguments(self) -> tuple[Network, dict[str, pd.DataFrame], pd.DataFrame | list[str] | None]:
        """The first three arguments of the functions in `diffusion`."""
        return self.network, self.events, self.differential


def mediator_inputs(
    inputs: Inputs, cohort: str = "BRCA", level: float = 0.05, release: str = "authors"
) -> MediatorInputs:
    """The user's cohort, the simulated example, or a public cohort.

    Parameters
    ----------
    inputs
        Its files are `aberrations`, `copy_number`, `differential`, `network`, `panel`, `background` and `known_genes`.
        Without `network`, a user's cohort gets the current one, which is downloaded. It never gets another cohort's
        differential genes.
    cohort
        On the papers' data: a TCGA code, or one of the authors' examples, "breast" and "lung".
    level
        The false discovery rate at which p-values of differential expression are cut.
    release
        The network for a TCGA cohort, as in `signalling_network`. The authors' examples get the authors'.

    Returns
    -------
    The cohort. Call `diffusion.netics(*cohort.arguments, **cohort.options)`.
    """
    built, omics = _ready_calls(inputs, cohort, level, release)
    everyone = pd.Index([sample for table in omics.events.values() for sample in table]).unique()
    text = f"{len(everyone):,} samples are used"
    if len(idle := everyone.difference(diffusion.usable_samples(*omics.arguments))):
        cause = f"with no aberrant or no differential gene in the network ({a_few(idle)})"
        text += f"; the paper's rank sum leaves out {len(idle):,} {cause}"
    inputs.note(omics.name, text)
    options = omics.options | built.fold_change() | {"known": omics.drivers(inputs)}
    aberrant = omics.events if "copy number" in omics.events else omics.events["mutation"]
    return MediatorInputs(omics.name, omics.network, aberrant, omics.differential, omics.known, options)


def _ready_calls(inputs: Inputs, cohort: str, level: float, release: str, **public: Any) -> tuple["Builder", Omics]:
    """A cohort whose aberrations and differential genes need no test. `public` goes to `Builder.add_public`."""
    built = Builder(inputs, "authors" if cohort in AUTHORS_EXAMPLES else release, _EXAMPLE_CALLS)
    name, code, differential = "simulated", "", None
    if own := built.inputs.path("aberrations") or built.inputs.path("copy_number"):
        built.add_own()
        if inputs.source == "example":
            built.options["silent"] = io.read_aberrations(bundled("data/example/netics/mutations.maf"), silent=True)
        else:
            name = own.name.split(".")[0]
    elif cohort in AUTHORS_EXAMPLES:
        name, code, (calls, p) = cohort, AUTHORS_EXAMPLES[cohort], netics_example(cohort)
        changed = p.index[significant(p, level)]
        if inputs.path("network"):  # else the names are taken as they are, since they were made for that network
            calls = calls.groupby(built.names(calls.index, f"{name} aberrations")).any()
            changed = changed.map(built.names(changed, f"{name} differential genes"))
        built.events["mutation"], differential = calls, list(changed.intersection(built.network.genes))
    else:
        name = code = str(cohort).upper()
        built.add_public(code, **public)
    differential = built.differential(level, code) if differential is None else differential
    return built, Omics(name, built.network, built.events, built.known(code), built.options, differential=differential)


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
    name, built = "simulated" if inputs.source == "example" else "own", Builder(inputs, "rebuilt", _EXAMPLE_LAYERS)
    code, inputs = str(cohort).upper() if _is_public(inputs) else "", built.inputs
    if code:
        built.add_public(code, max_mutated, layers=True)
        rna, protein, mirna, methylation = _public_assays(code)
        scale = "counts" if rna and rna.counts else "log"
    else:
        built.add_own(max_mutated)
        rna, protein, mirna, methylation = (_own_assay(built, assay) for assay in _ASSAYS)
        scale = inputs.scale_for(inputs.paths("expression")[0]) if rna else ""
    if rna and inputs.batch:
        if rna_test == "deseq2":
            raise InputError('`batch` corrects logarithms, which DESeq2 does not take: set `rna_test` to "auto"')
        (corrected,) = inputs.cohorts(_WITH_RNA.get(code, "")).values()
        assert corrected.normals is not None
        rna, scale = Measured(built.matched(corrected.expression, corrected.name), corrected.normals), "log"
    targets = _targets(built) if mirna else None
    known = None if code == "KICH" else built.known(code)
    rna = rna and _rna(built, rna, rna_test, scale, f"{code} RNA" if code else "expression")
    protein = protein and _usable(built, protein, f"{code} protein".strip())
    mirna = _mirna(built, mirna, targets) if mirna and targets else None
    methylation = methylation and _promoters(built, methylation)
    differential = None if code and rna else built.differential(level, code)
    assays = rna, protein, mirna, targets, methylation
    return Omics(code or name, built.network, built.events, known, built.options, *assays, differential)


def benchmark_cohorts(inputs: Inputs, cohorts: Sequence[str] | str, max_mutated: int = 1000) -> dict[str, Omics]:
    """By name, as ready calls: TCGA's `cohorts` on the rebuilt network, the authors' examples, or the user's cohort."""
    if not (names := [cohorts] if isinstance(cohorts, str) else list(cohorts)):
        raise InputError("`cohorts` names no cohort")
    names = names if _is_public(inputs) else names[:1]
    found = (_ready_calls(inputs, name, 0.05, "rebuilt", max_mutated=max_mutated, layers=True)[1] for name in names)
    return {omics.name: used_tumours(inputs, omics)[0] for omics in found}


def yardsticks(inputs: Inputs, omics: Omics) -> dict[str, set[str]]:
    """Lists of the network's genes that a good ranking should put first; the cohort's `known` genes come last."""
    lists = {}
    if inputs.data == "paper":  # neither of these is computed from TCGA's mutations
        cited, needed = annotations.literature_genes(), atlas.selective_dependencies()
        for name, genes in {"CancerMine": cited, "Selective dependencies": needed}.items():
            lists[name] = set(annotations.gene_ids().translate(sorted(genes), omics.network.genes).values())
            inputs.note(name, f"{len(lists[name]):,} of its {len(genes):,} genes are in the network")
    lists["Known genes" if inputs.data != "paper" or inputs.path("known_genes") else "IntOGen"] = omics.known or set()
    return {name: genes for name, genes in lists.items() if genes}


def used_tumours(inputs: Inputs, omics: Omics, **changed: Any) -> tuple[Omics, pd.DataFrame]:
    """The cohort, with `changed` fields, cut to the tumours that can diffuse both ways; and each tumour's `fate`."""
    omics = replace(omics, **changed)
    calls = as_events(omics.events)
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


def signalling_pathways(inputs: Inputs, network: Network) -> dict[str, set[str]]:
    """The user's `gene_sets`, nine of Reactome's signalling pathways, or the planted sets, cut to the network."""
    inputs = _with_example(inputs)
    if inputs.path("gene_sets"):
        return inputs.gene_sets(network.genes)
    sets = inputs.gene_sets(network.genes, "reactome") if inputs.data == "paper" else {}
    return {name: sets[name] for name in sorted(SIGNALLING_PATHWAYS) if name in sets}


def passenger_rates(without: str | None = None) -> pd.DataFrame:
    """The embedded model of passengers, fitted again to TCGA's silent mutations; `without` a cohort, to judge that."""
    cohorts = tuple(code for code in tcga.MUTATION_COHORTS if code != str(without).upper())
    if without is not None and cohorts == tcga.MUTATION_COHORTS:
        raise InputError(f"the rates are fitted to {', '.join(cohorts)}, so {without} cannot be left out")
    return cached(_fit)(cohorts)


def _fit(cohorts: tuple[str, ...]) -> pd.DataFrame:
    silent = pd.concat([tcga.mutations(code, 10**6, silent=True).sum(axis=1) for code in cohorts], axis=1).fillna(0)
    silent = silent.groupby(annotations.todays_symbols(silent.index)).sum()
    return diffusion.fit_passenger_rates(silent, cached(tcga.mutation_covariates)())


class Builder:
    """Gathers a cohort's network, its `events` by kind, and the `options` of `diffusion.netics` that they allow."""

    def __init__(self, inputs: Inputs, release: str, example: dict[str, str]) -> None:
        simulated, inputs = inputs.source == "example", _with_example(inputs, **example)
        if not ((own := inputs.path("aberrations") or inputs.path("copy_number")) or _is_public(inputs)):
            raise InputError("NetICS needs your cohort's events: give `aberrations`, such as a MAF, or `copy_number`")
        self.inputs, self.ultramutated = inputs, pd.Index([])
        self.events: dict[str, pd.DataFrame] = {}
        self.options: dict[str, Any] = {}
        self.patients: dict[Any, Any] = {}  # the name of each patient's tumour in the cohort
        if (network := inputs.read("network", io.read_network, directed=True)) is None:
            release = "current" if own else release
            network = networks.signalling_network(release)
            size = f"{len(network.genes):,} genes and {network.n_edges:,} directed edges"
            inputs.note("Network", f"{networks.RELEASES[release]}: {size}")
        self.network = network
        if simulated:  # its genes were all given one rate of passengers
            self.options["background"] = pd.Series(1.0, network.genes)
        if panel := inputs.read("panel", io.read_gene_list):
            self.options["panel"] = sorted(set(self.names(panel).values()))
        if (table := inputs.read("background", io.read_table)) is not None:
            if table.shape[1] != 2 or table.dtypes.iloc[1].kind not in "if":
                raise InputError("`background` needs a header and two columns: the gene and its rate")
            rates = table.iloc[:, 1].set_axis(table.iloc[:, 0].astype(str)).dropna()
            self.options["background"] = rates.groupby(self.names(rates.index)).max()

    def add_own(self, max_mutated: int | None = None) -> None:
        """The user's `aberrations` and `copy_number`, either of which may be absent."""
        for parameter, reader in (("aberrations", read_events), ("copy_number", io.read_copy_number)):
            if path := self.inputs.path(parameter):
                found = self.inputs.read_file(path, reader)
                if are_variants(found):
                    self.add_variants(found, path.name, max_mutated)
                elif "copy number" in self.events:
                    raise InputError("`aberrations` and `copy_number` both hold copy number: give one of them")
                else:
                    self.add("copy number", found, path.name)

    def add_public(self, code: str, max_mutated: int | None = 1000, layers: bool = False) -> None:
        """A public cohort's mutations; with `layers`, in the tumours that have copy number, and with methylation."""
        self.add_variants(tcga.variants(code), f"{code} mutations", max_mutated)
        if code in tcga.MUTATION_COHORTS:  # the embedded rates have seen it
            self.options.setdefault("background", passenger_rates(code))
        if layers and code != "KICH":  # which has neither here
            calls, mutated = tcga.copy_number(code), self.events["mutation"]
            both, changes = mutated.columns.intersection(calls.columns), tcga.methylation_changes(code)
            self.inputs.note(code, f"Of {mutated.shape[1]:,} tumours, the {len(both):,} with GISTIC's calls are kept")
            self.events["mutation"], self.options["silent"] = mutated[both], self.options["silent"][both]
            self.add("copy number", calls[both], f"{code} copy number")
            self.add("methylation", changes.filter(both).abs() >= MIN_BETA_CHANGE, f"{code} methylation (MethylMix)")

    def add_variants(self, variants: pd.DataFrame, what: str, max_mutated: int | None) -> None:
        """The mutations as calls; and as options the silent ones, and each variant's effect and codon."""
        variants.attrs = {}
        about = variants.drop(columns=["gene", "effect", "codon", "site"]).groupby("sample", observed=True).first()
        tumours = self.tumours(variants["sample"].cat.categories, what, about)
        samples = variants["sample"].cat.set_categories(list(tumours)).cat.rename_categories(tumours)
        genes = variants["gene"].map(self.names(variants["gene"].unique(), what))
        variants = variants[["gene", "sample", "effect", "codon", "site"]].assign(gene=genes, sample=samples)
        variants = variants[samples.notna()]
        if (calls := tabulate(variants)).empty:
            raise InputError(f"{what}: it has no aberration that counts")
        if max_mutated is not None:
            ultra = calls.columns.difference(preprocess.without_ultramutators(calls, max_mutated).columns)
            self.inputs.note(what, f"Tumours with over {max_mutated:,} mutated genes, left out: {len(ultra):,}")
            calls, self.ultramutated = calls.drop(columns=ultra), ultra
        self.events["mutation"], silent = calls, tabulate(variants, silent=True)[calls.columns]
        if not silent.empty:
            self.options["silent"] = silent
            self.inputs.note(what, f"{silent.to_numpy().sum():,} silent mutations measure its passengers")
        if (variants["effect"] != "other").any():
            self.options["variants"] = variants[variants["sample"].isin(calls.columns)].astype({"sample": object})

    def add(self, kind: str, table: pd.DataFrame, what: str) -> None:
        """Calls over all genes. Of two rows of a gene, an event in either counts, and copy number is the first's."""
        table.attrs = {}
        table = self.matched(table, what).rename(index=self.names(table.index, what))
        if kind == "copy number" and _downloads(self.inputs):
            self.options["literature"] = annotations.cancermine()
        table = table[~table.index.duplicated()] if kind == "copy number" else table.groupby(level=0).any()
        self.events[kind] = table.drop(columns=self.ultramutated, errors="ignore")

    def tumours(self, samples: Iterable[Any], what: str, about: pd.DataFrame | None = None) -> dict[Any, Any]:
        """One tumour for each patient, with the name that the cohort's first table gave to that patient's."""
        chosen = self.inputs.choose_samples(samples, what, about).query("used_as == 'tumour'")
        own, known = chosen["cohort_name"], list(self.patients.values())
        if chosen.empty:
            raise InputError(f"{what}: none of its samples ({a_few(samples)}) is a tumour; see `sample_type_column`")
        same = own.map(preprocess.match_patients(own, known)).fillna(chosen["patient"].map(self.patients.get))
        if known and same.isna().all():
            raise InputError(f"{what}: none of its samples ({a_few(own)}) has aberrations ({a_few(known)})")
        names = same.where(same.notna(), own)
        self.patients = dict(zip(chosen["patient"], names, strict=True)) | self.patients
        return names.to_dict()

    def matched(self, table: pd.DataFrame, what: str) -> pd.DataFrame:
        """A table's `tumours`, under their names in the cohort."""
        names = self.tumours(table.columns, what)
        return table[list(names)].rename(columns=names)

    def names(self, genes: Iterable[Any], what: str = "") -> dict[Any, Any]:
        """Every gene's name in the network, or else its current symbol. With `what`, the matches are noted."""
        given, onto = list(dict.fromkeys(genes)), self.network.genes
        human = genome.are_human(given) and (genome.share_of_genes(given) > 0.5 or genome.are_ids(given))
        kept = self.inputs.files.settings.get("gene_ids") == "names" or not human
        today = {} if kept else genome.human_genes().symbols(gene for gene in given if gene not in onto)
        first = [today.get(gene, gene) for gene in given]
        translate = annotations.gene_ids(self.inputs.data).translate
        found = self.inputs.translate(first, onto, what) if what else translate(first, onto)
        return {gene: found.get(name, name) for gene, name in zip(given, first, strict=True)}

    def in_network(self, table: pd.DataFrame, what: str) -> pd.DataFrame:
        """The rows of the network's genes, under its names."""
        names = self.inputs.translate(table.index, self.network.genes, what)
        return table.loc[list(names)].rename(index=names)

    def differential(self, level: float, code: str = "") -> pd.DataFrame | list[str] | None:
        """The user's differential genes in the network; or a public cohort's, if it has any."""
        if not (path := self.inputs.path("differential")) and code not in tcga.MUTATION_COHORTS:
            return None
        what = path.name if path else f"{code} differential genes"
        given: Any = self.inputs.read_file(path, io.read_differential) if path else tcga.differential_genes(code, level)
        if not isinstance(given, list) and given.to_numpy().dtype != bool:
            given = significant(given, level)
            self.inputs.note(what, f"Taken as unadjusted p-values, and cut at a false discovery rate of {level:g}")
        if isinstance(given, pd.DataFrame):
            return self.matched(self.in_network(given, what), what)
        if not len(genes := given if isinstance(given, list) else given.index[given]):
            raise InputError(f"{what}: no gene is differential at a false discovery rate of {level:g}")
        return list(self.inputs.translate(genes, self.network.genes, what).values())

    def fold_change(self) -> dict[str, pd.Series]:
        """As an option, the log2 fold changes in the user's `differential`, if DESeq2, limma or edgeR wrote it."""
        if path := self.inputs.path("differential"):
            with suppress(InputError):
                table = self.inputs.files.read(path, io.read_table, quiet=True)
                folds = table.filter(regex=r"(?i)^(avg_)?log2?[._ ]?(fc|fold[._ ]?change)$").select_dtypes("number")
                if not folds.empty:
                    genes = table.iloc[:, 0].astype(str)
                    return {"fold_change": folds.iloc[:, 0].set_axis(genes.map(self.names(genes)))}
        return {}

    def known(self, code: str | None = None) -> set[str] | None:
        """The network's cancer genes to find: the user's, or IntOGen's of 2014 for this cancer if it lists it."""
        listed = code if code in tcga.MUTATION_COHORTS and code != "KICH" else None
        return self.inputs.known_genes(self.network.genes, listed)


def _with_example(inputs: Inputs, **files: str) -> Inputs:
    """On the example data, `inputs` with these simulated files given, so that they are read as a user's would be."""
    paths = {name: bundled("data/example/netics") / file for name, file in (_EXAMPLE | files).items()}
    return inputs.with_files(**paths) if inputs.source == "example" else inputs


def _downloads(inputs: Inputs) -> bool:
    """Whether this run uses the public data anyway."""
    return inputs.data == "paper" or not inputs.path("network")


def _is_public(inputs: Inputs) -> bool:
    """Whether no file describes a cohort of the user's, on the papers' data."""
    neutral = REFERENCE_FILES | {"network", "mirna_targets", "samples", "clinical", "panel", "background"}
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
    normals = tumours if normals is None else normals.rename(columns=names)
    pair = Measured(tumours if normals is tumours else tumours.loc[normals.index], normals)
    return _logged(inputs, pair, parameter, inputs.scale_for(path)) if parameter in ("protein", "mirna") else pair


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
    if targets is None and not _downloads(built.inputs):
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
