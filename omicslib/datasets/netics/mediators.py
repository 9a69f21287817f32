"""What NetICS starts from: a directed network, a cohort's aberrations and its differential genes."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from omicslib import io
from omicslib.datasets.inputs import Inputs
from omicslib.datasets.netics.aberrations import (
    named_as,
    one_tumour_each,
    own_events,
    public_events,
)
from omicslib.datasets.sources import annotations, tcga
from omicslib.datasets.sources.annotations import todays_symbols
from omicslib.datasets.sources.downloads import fetch
from omicslib.datasets.sources.networks import signalling_network
from omicslib.diffusion import usable_samples
from omicslib.errors import InputError, a_few
from omicslib.folders import bundled
from omicslib.network import Network
from omicslib.stats.calls import significant

__all__ = [
    "MediatorInputs",
    "mediator_inputs",
    "netics_example",
    "planted_mediators",
    "signalling_pathways",
]

AUTHORS_EXAMPLES = ("breast", "lung")
# The paper names Wnt and PI3K/AKT among its nine Reactome pathways; the rest are our choice.
SIGNALLING_PATHWAYS = (
    "PI3K/AKT activation",
    "Signaling by EGFR",
    "Signaling by ERBB2",
    "Signaling by Hedgehog",
    "Signaling by Hippo",
    "Signaling by NOTCH",
    "Signaling by VEGF",
    "Signaling by Wnt",
    "TGF-beta receptor signaling activates SMADs",
)


@dataclass(frozen=True)
class MediatorInputs:
    """One cohort, in the network's gene names.

    Attributes
    ----------
    name, network, differential
        The cohort's name, the directed network, and the differential genes if there are any.
    aberrant
        Bool genes x samples, over all genes; with copy number, a dict of tables by kind.
    known
        The network's cancer genes to find: the user's, IntOGen's of 2014, or the planted ones.
    options
        Those of `silent`, `background`, `panel`, `known` and `fold_change` that there are, for `diffusion.netics`.
    """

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
        layers = [calls.abs() == 2 if kind == "copy number" else calls for kind, calls in self.aberrant.items()]
        samples = layers[0].columns.union(layers[-1].columns)
        return pd.concat([layer.reindex(columns=samples, fill_value=False) for layer in layers]).groupby(level=0).any()

    @property
    def times_differential(self) -> pd.Series:
        """For each gene of the network, the samples in which it is differential; with one list for all, 1 or 0."""
        changed = self.differential
        counts = changed.sum(axis=1) if isinstance(changed, pd.DataFrame) else pd.Series(1, list(changed or ()))
        return counts.reindex(self.network.genes, fill_value=0)

    def silent_control(self) -> "MediatorInputs | None":
        """The cohort with its silent mutations for aberrations; None if it has too few of them to analyse."""
        silent, options = self.options.get("silent"), {**self.options, "silent": None}
        with suppress(InputError):
            if silent is not None and silent.index.isin(options.get("panel", silent.index)).any():
                usable_samples(self.network, silent, self.differential)
                return replace(self, aberrant=silent, options=options)
        return None


def netics_example(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """An example that NetICS's authors publish with their program.

    Parameters
    ----------
    name
        "breast" or "lung".

    Returns
    -------
    The aberrations as bool genes x samples, and one RNA p-value for each gene in the whole cohort.
    """
    if name not in AUTHORS_EXAMPLES:
        raise InputError(f"NetICS's authors publish the examples {' and '.join(AUTHORS_EXAMPLES)}, not {name}")
    pairs = pd.read_csv(fetch(f"netics/mutation_data_{name}.txt"), sep="\t", names=["gene", "sample"])
    p = pd.read_csv(fetch(f"netics/RNA_diff_expr_{name}.txt"), sep="\t", names=["gene", "p"], index_col=0)["p"]
    return pairs.value_counts().unstack(fill_value=0).rename_axis(columns=None) > 0, p.dropna()


def planted_mediators() -> pd.DataFrame:
    """The truth of the simulated example, by gene: its `role`, and the `kind` of event that drives its mediator."""
    return pd.read_csv(bundled("data/example/netics/planted.tsv"), sep="\t", index_col=0)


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
    simulated, cancer, exact = inputs.source == "example", None, False
    inputs = with_example(
        inputs, network="network.tsv", aberrations="aberrations.tsv", differential="differential.tsv.gz"
    )
    if path := inputs.path("aberrations") or inputs.path("copy_number"):
        name, network = "simulated" if simulated else path.name.split(".")[0], directed_network(inputs)
        kinds, options = own_events(inputs, network)
        patients = pd.Index([sample for table in kinds.values() for sample in table]).unique()
        differential = own_differential(inputs, network, patients, level)
        options |= _fold_change(inputs, network)
        if simulated:
            options["silent"] = io.read_aberrations(bundled("data/example/netics/mutations.maf"), silent=True)
    elif inputs.data != "paper" or any(map(inputs.path, ("differential", "normals"))) or inputs.paths("expression"):
        raise InputError("NetICS needs your cohort's aberrations, such as a MAF file: give `aberrations`")
    else:
        if cohort in AUTHORS_EXAMPLES:
            name, cancer, network = cohort, {"breast": "BRCA", "lung": "LUAD"}[cohort], directed_network(inputs)
            # The authors' examples were made for their network, so their names are taken as they are.
            (calls, p), exact = netics_example(cohort), not inputs.path("network")
            calls = calls.rename(index=in_network(inputs, calls.index, network, f"{name} aberrations", exact))
            kinds, options, genes = {"mutation": calls}, {}, list(p.index[significant(p, level)])
        else:
            name, network = (cancer := str(cohort).upper()), directed_network(inputs, release)
            (kinds, options), genes = public_events(inputs, network, name), tcga.differential_genes(name, level)
        differential = list(in_network(inputs, genes, network, f"{name} differential genes", exact).values())
    aberrant = kinds if "copy number" in kinds else kinds["mutation"]
    _count_samples(inputs, name, network, kinds, differential)
    everywhere = network.genes.append([table.index for table in kinds.values()]).unique()
    options["known"] = drivers_to_mark(inputs, everywhere)
    return MediatorInputs(name, network, aberrant, differential, known_genes(inputs, network, cancer), options)


def signalling_pathways(inputs: Inputs, network: Network) -> dict[str, set[str]]:
    """The gene sets in which mediators are expected to gather.

    Parameters
    ----------
    inputs, network
        The sets are cut to the network's genes.

    Returns
    -------
    The user's `gene_sets`, nine of Reactome's signalling pathways, or the planted sets; {} if there are none.
    """
    inputs = with_example(inputs, gene_sets="gene_sets.gmt")
    if inputs.path("gene_sets"):
        return inputs.gene_sets(network.genes)
    sets = inputs.gene_sets(network.genes, "reactome") if inputs.data == "paper" else {}
    return {name: sets[name] for name in SIGNALLING_PATHWAYS if name in sets}


def with_example(inputs: Inputs, **files: str) -> Inputs:
    """On the example data, `inputs` with these simulated files given, so that they are read as a user's would be."""
    folder = bundled("data/example/netics")
    return (
        inputs.with_files(**{name: folder / file for name, file in files.items()})
        if inputs.source == "example"
        else inputs
    )


def directed_network(inputs: Inputs, release: str = "authors") -> Network:
    """The user's network; else the current one for a user's cohort, and `release` for a public cohort."""
    if (own := inputs.read("network", io.read_network, directed=True)) is not None:
        return own
    release = "current" if inputs.path("aberrations") or inputs.path("copy_number") else release
    if release == "authors" and inputs.data != "paper":
        raise InputError("NetICS needs your cohort's aberrations, such as a MAF file: give `aberrations`")
    network = signalling_network(release)
    whose = "That of NetICS's authors" if release == "authors" else "The edges of Reactome FI 2021 and SIGNOR"
    inputs.note("Network", f"{whose}: {len(network.genes):,} genes and {network.n_edges:,} directed edges")
    return network


def known_genes(inputs: Inputs, network: Network, cancer: str | None) -> set[str] | None:
    listed = None if cancer == "KICH" else cancer  # IntOGen 2014 has no list of its own for it
    return with_example(inputs, known_genes="known_genes.txt").known_genes(network.genes, listed)


def in_network(inputs: Inputs, genes: Any, network: Network, what: str, exact: bool = False) -> dict[Any, Any]:
    """Each gene's name in the network, where it has one."""
    if not exact:
        return inputs.translate(genes, network.genes, what)
    found = {gene: gene for gene in genes if gene in network.genes}
    inputs.note(what, f"{len(found):,} of its {len(genes):,} genes are in the network")
    return found


def own_differential(
    inputs: Inputs, network: Network, patients: pd.Index, level: float
) -> pd.DataFrame | list[str] | None:
    if (path := inputs.path("differential")) is None:
        return None
    given = inputs.read_file(path, io.read_differential)
    if not isinstance(given, list) and given.to_numpy().dtype != bool:
        if ((given < 0) | (given > 1)).any(axis=None):
            raise InputError(f"{path}: its values are neither p-values nor True and False")
        given = significant(given, level)
        inputs.note(path.name, f"Taken as unadjusted p-values, and cut at a false discovery rate of {level:g}")
    if isinstance(given, pd.DataFrame):
        names = in_network(inputs, given.index, network, path.name)
        return named_as(
            one_tumour_each(inputs, given.loc[list(names)].rename(index=names), path.name), patients, path.name
        )
    genes = given if isinstance(given, list) else given.index[given]
    if not len(genes):
        raise InputError(f"{path}: no gene is differential at a false discovery rate of {level:g}")
    return list(in_network(inputs, genes, network, path.name).values())


def _fold_change(inputs: Inputs, network: Network) -> dict[str, pd.Series]:
    """The log2 fold changes in the user's `differential`, if it is a table of DESeq2, limma or edgeR."""
    if path := inputs.path("differential"):
        with suppress(InputError):
            table = inputs.files.read(path, io.read_table, quiet=True)
            folds = table.filter(regex=r"(?i)^(avg_)?log2?[._ ]?(fc|fold[._ ]?change)$").select_dtypes("number")
            if not folds.empty:
                fold = folds.iloc[:, 0].set_axis(table.iloc[:, 0].astype(str))
                names = annotations.gene_ids(inputs.data).translate(fold.index, network.genes)
                return {"fold_change": fold.rename(index=names)}
    return {}


def drivers_to_mark(inputs: Inputs, genes: pd.Index) -> list[str] | None:
    """The user's known genes; else, where downloads are in use, those of IntOGen 2020."""
    if path := with_example(inputs, known_genes="known_genes.txt").path("known_genes"):
        listed = inputs.files.read(path, io.read_gene_list, quiet=True)
    elif inputs.data == "paper" or not inputs.path("network"):
        listed = sorted(set(todays_symbols(annotations.drivers(release=2020)).values()))
        inputs.note("Known drivers", f"{len(listed):,} genes of IntOGen 2020, of any cancer")
    else:
        return None
    return sorted(annotations.gene_ids(inputs.data).translate(listed, genes).values())


def _count_samples(inputs: Inputs, name: str, network: Network, kinds: dict[str, pd.DataFrame], changed: Any) -> None:
    everyone = pd.Index([sample for table in kinds.values() for sample in table]).unique()
    others = everyone.difference(usable_samples(network, kinds, changed))
    cause = f"; the paper's rank sum leaves out {len(others):,} with no aberrant or no differential gene in the network"
    inputs.note(name, f"{len(everyone):,} samples are used" + (f"{cause} ({a_few(others)})" if len(others) else ""))
