"""What NetICS starts from: a directed network, a cohort's aberrations and its differential genes."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from omicslib import io
from omicslib.base.folders import bundled
from omicslib.datasets.inputs import Inputs
from omicslib.datasets.netics.builder import NO_ABERRATIONS, Builder, drivers_to_mark, with_example
from omicslib.datasets.sources.example import AUTHORS_EXAMPLES, netics_example
from omicslib.diffusion import usable_samples
from omicslib.errors import InputError, a_few
from omicslib.network import Network
from omicslib.stats import significant

__all__ = ["MediatorInputs", "mediator_inputs", "signalling_pathways"]

# The paper names Wnt and PI3K/AKT among its nine Reactome pathways; the rest are our choice.
SIGNALLING_PATHWAYS = [f"Signaling by {name}" for name in ("EGFR", "ERBB2", "Hedgehog", "Hippo", "NOTCH", "VEGF")]
SIGNALLING_PATHWAYS += ["Signaling by Wnt", "PI3K/AKT activation", "TGF-beta receptor signaling activates SMADs"]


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
        The keywords of `diffusion.netics` that the files allow, such as the `variants` with their effects and codons.
    rows
        The number of rows in the user's table of variants.
    """

    name: str
    network: Network
    aberrant: pd.DataFrame | dict[str, pd.DataFrame]
    differential: pd.DataFrame | list[str] | None
    known: set[str] | None
    options: dict[str, Any] = field(default_factory=dict)
    rows: int = 0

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
        if (variants := options.get("variants")) is not None:  # as missense, they control the test of hotspots too
            options["variants"] = variants[variants["effect"] == "silent"].assign(effect="missense")
        with suppress(InputError):
            if silent is not None and silent.index.isin(options.get("panel", silent.index)).any():
                usable_samples(self.network, silent, self.differential)
                return replace(self, aberrant=silent, options=options)
        return None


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
    simulated, code = inputs.source == "example", AUTHORS_EXAMPLES.get(cohort, str(cohort).upper())
    files = {"network": "network.tsv", "aberrations": "aberrations.tsv", "differential": "differential.tsv.gz"}
    inputs = with_example(inputs, **files, known_genes="known_genes.txt")
    own = inputs.path("aberrations") or inputs.path("copy_number")
    if not own and (inputs.data != "paper" or {"differential", "expression", "normals"} & set(inputs.files)):
        raise InputError(NO_ABERRATIONS)
    built = Builder(inputs, "authors" if cohort in AUTHORS_EXAMPLES else release)
    network, kinds = built.network, built.events
    if own:
        built.add_own()
        name, code, differential = "simulated" if simulated else own.name.split(".")[0], "", built.differential(level)
        if simulated:
            built.options["silent"] = io.read_aberrations(bundled("data/example/netics/mutations.maf"), silent=True)
    elif cohort in AUTHORS_EXAMPLES:
        name, (calls, p) = cohort, netics_example(cohort)
        changed = p.index[significant(p, level)]
        if inputs.path("network"):  # else the names are taken as they are, since they were made for that network
            calls = calls.groupby(built.names(calls.index, f"{name} aberrations")).any()
            changed = changed.map(built.names(changed, f"{name} differential genes"))
        kinds["mutation"], differential = calls, list(changed.intersection(network.genes))
    else:
        built.add_public(code)
        name, differential = code, built.differential(level, code)
    everyone = pd.Index([sample for table in kinds.values() for sample in table]).unique()
    others = everyone.difference(usable_samples(network, kinds, differential))
    cause = f"; the paper's rank sum leaves out {len(others):,} with no aberrant or no differential gene in the network"
    inputs.note(name, f"{len(everyone):,} samples are used" + (f"{cause} ({a_few(others)})" if len(others) else ""))
    options = built.options | built.fold_change() | {"known": drivers_to_mark(inputs, network.genes, kinds)}
    aberrant = kinds if "copy number" in kinds else kinds["mutation"]
    return MediatorInputs(name, network, aberrant, differential, built.known(code), options, built.rows)


def signalling_pathways(inputs: Inputs, network: Network) -> dict[str, set[str]]:
    """The user's `gene_sets`, nine of Reactome's signalling pathways, or the planted sets, cut to the network."""
    inputs = with_example(inputs, gene_sets="gene_sets.gmt")
    if inputs.path("gene_sets"):
        return inputs.gene_sets(network.genes)
    sets = inputs.gene_sets(network.genes, "reactome") if inputs.data == "paper" else {}
    return {name: sets[name] for name in sorted(SIGNALLING_PATHWAYS) if name in sets}
