"""The one route from a cohort's files, or a public cohort's, to tables under the network's names."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pandas as pd

from omicslib import genome, io, preprocess
from omicslib.base.folders import bundled
from omicslib.datasets.inputs import Inputs
from omicslib.datasets.netics.passengers import passenger_rates
from omicslib.datasets.sources import annotations, networks, somatic, tcga
from omicslib.errors import InputError, a_few
from omicslib.io.aberrations import are_variants, read_events, tabulate
from omicslib.stats import significant

MIN_BETA_CHANGE = 0.1  # as in stats.methylation_test
NO_ABERRATIONS = "NetICS needs your cohort's aberrations: give `aberrations`, such as a MAF file, or `copy_number`"


def with_example(inputs: Inputs, **files: str) -> Inputs:
    """On the example data, `inputs` with these simulated files given, so that they are read as a user's would be."""
    paths = {name: bundled("data/example/netics") / file for name, file in files.items()}
    return inputs.with_files(**paths) if inputs.source == "example" else inputs


def downloads(inputs: Inputs) -> bool:
    """Whether this run uses the public data anyway."""
    return inputs.data == "paper" or not inputs.path("network")


class Builder:
    """Gathers a cohort's `events` by kind, and the `options` with which `diffusion.netics` allows for passengers.

    The network is the user's; else the current one for a user's cohort, and `release` for a public cohort.
    """

    def __init__(self, inputs: Inputs, release: str) -> None:
        self.inputs, self.rows, self.ultramutated = inputs, 0, pd.Index([])
        self.events: dict[str, pd.DataFrame] = {}
        self.options: dict[str, Any] = {}
        self.patients: dict[Any, Any] = {}  # the name of each patient's tumour in the cohort
        if (network := inputs.read("network", io.read_network, directed=True)) is None:
            release = "current" if inputs.path("aberrations") or inputs.path("copy_number") else release
            network = networks.signalling_network(release)
            size = f"{len(network.genes):,} genes and {network.n_edges:,} directed edges"
            inputs.note("Network", f"{networks.RELEASES[release]}: {size}")
        self.network = network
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
                    self.rows = found.attrs["rows"]
                    self.add_variants(found, path.name, max_mutated)
                elif "copy number" in self.events:
                    raise InputError("`aberrations` and `copy_number` both hold copy number: give one of them")
                else:
                    self.add("copy number", found, path.name)

    def add_public(self, code: str, max_mutated: int | None = 1000, layers: bool = False) -> None:
        """A public cohort's mutations; with `layers`, in the tumours that have copy number, and with methylation."""
        self.add_variants(somatic.variants(code), f"{code} mutations", max_mutated)
        if code in somatic.MUTATION_COHORTS:  # the embedded rates have seen it
            self.options.setdefault("background", passenger_rates(code))
        if layers and code != "KICH":  # which has neither here
            calls, mutated = somatic.copy_number(code), self.events["mutation"]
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
        if kind == "copy number" and downloads(self.inputs):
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
        if not (path := self.inputs.path("differential")) and code not in somatic.MUTATION_COHORTS:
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
        listed = code if code in somatic.MUTATION_COHORTS and code != "KICH" else None
        return self.inputs.known_genes(self.network.genes, listed)


def drivers_to_mark(inputs: Inputs, genes: pd.Index, events: dict[str, pd.DataFrame]) -> list[str] | None:
    """The user's known genes; else, where downloads are in use, those of IntOGen 2020."""
    if path := with_example(inputs, known_genes="known_genes.txt").path("known_genes"):
        listed = inputs.files.read(path, io.read_gene_list, quiet=True)
    elif downloads(inputs):
        listed = sorted(annotations.drivers(release=2020))
        inputs.note("Known drivers", f"{len(listed):,} genes of IntOGen 2020, of any cancer")
    else:
        return None
    everywhere = genes.append([table.index for table in events.values()]).unique()
    return sorted(genome.human_genes().translate(listed, everywhere).values())
