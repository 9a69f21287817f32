"""One cancer as each of the four methods sees it, and the evidence against which their picks are judged."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from omicslib.datasets.icell import Tissue, tissues
from omicslib.datasets.inputs import Cohort, Inputs
from omicslib.datasets.netics import MediatorInputs, mediator_inputs
from omicslib.datasets.sources import annotations, atlas, tcga
from omicslib.errors import InputError

__all__ = ["Cancer", "one_cancer"]

ByGene = TypeVar("ByGene", pd.Series, pd.DataFrame)

_TISSUES = {"BRCA": "breast", "BRCA-GDC": "breast", "COADREAD": "colorectal", "GBM": "glioma"}
_TISSUES |= {"KICH": "renal", "LUAD": "lung", "OV": "ovarian"}


@dataclass(frozen=True)
class Cancer:
    """What each method takes of one cancer, or None, and whether each gene is `essential` to its cell lines."""

    tissue: Tissue | None
    mediators: MediatorInputs | None
    tumours: Cohort | None
    essential: pd.Series | None
    inputs: Inputs

    @property
    def frequency(self) -> pd.Series:
        """The tumours in which each gene is mutated; or, if there are no mutations, in which it has any event."""
        if self.mediators is None:
            return pd.Series(dtype=int)
        kinds = self.mediators.aberrant
        events = kinds["mutation"] if isinstance(kinds, dict) and "mutation" in kinds else self.mediators.events
        return events.sum(axis=1)

    def named(self, values: ByGene, world: str = "") -> ByGene:
        """Values by current symbol. `world` keeps the example's simulations apart, which use the same made-up names."""
        if world and self.inputs.source == "example":
            return values.add_prefix(f"{world}:", axis=0)
        current = annotations.symbols(values.index, self.inputs.data)
        taken = set(values.index)
        renamed = values.rename(index={old: new for old, new in current.items() if new not in taken})
        return renamed[~renamed.index.duplicated()]

    def drivers(self, genes: Collection[str]) -> pd.Series | None:
        """Whether each of `genes` is in the user's list or in IntOGen's; on the example, a planted driver."""
        if self.tissue and self.mediators and self.inputs.source == "example" and not self.inputs.paths("known_genes"):
            planted = {"iCell": (self.tissue.genes, self.tissue.drivers)}
            planted["NetICS"] = self.mediators.network.genes, self.mediators.known
            calls = [self.named(pd.Series(pool.isin(hits), pool), world) for world, (pool, hits) in planted.items()]
            return pd.concat(calls)
        known, index = self.inputs.known_genes(genes), pd.Index(genes)
        return pd.Series(index.isin(known), index) if known else None


def one_cancer(inputs: Inputs, cohort: str = "BRCA") -> Cancer:
    """All that the example or the public data holds of one cancer; or, given a user's files, all that they allow."""
    code, own = str(cohort).upper(), inputs.source == "own"
    if code not in _TISSUES:
        raise InputError(f"there is no cohort named {cohort}; there are {', '.join(tcga.COHORTS)}")
    site, study = _TISSUES[code], code.removesuffix("-GDC")
    if own:
        fuse = any(map(inputs.paths, ("layers", "cancer_genes", "control_genes")))
        diffuse = any(map(inputs.paths, ("network", "aberrations", "copy_number", "differential")))
        correlate = any(map(inputs.paths, ("expression", "clinical")))
    else:
        fuse = inputs.source == "example" or site in atlas.CONTROLS
        diffuse = inputs.source == "example" or study in tcga.MUTATION_COHORTS
        correlate = True
    return Cancer(
        tissue=next(iter(tissues(inputs, site, need="control").values())) if fuse else None,
        mediators=mediator_inputs(inputs, study) if diffuse else None,
        tumours=next(iter(inputs.cohorts(code).values())) if correlate else None,
        # The screens are of the named cohort's cell lines, and a user's cancer may be any other.
        essential=atlas.essential_genes(site) if inputs.source == "paper" else None,
        inputs=inputs,
    )
