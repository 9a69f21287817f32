"""The cancer and control networks that an iCell notebook works on: simulated, from HPA, or cut from a user's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib import io, preprocess
from omicslib.cache import cached
from omicslib.datasets.files import by_name
from omicslib.datasets.inputs import Inputs
from omicslib.datasets.sources import atlas, literature_genes
from omicslib.errors import InputError
from omicslib.folders import bundled
from omicslib.fusion.factorisation import Fusion, fuse
from omicslib.fusion.layers import Layers
from omicslib.network import Network

__all__ = ["Tissue", "tissues"]

SIMULATED = bundled("data/example/icell")
_DEFINING = ("layers", "cancer_genes", "control_genes", "expression", "normals")


@dataclass(frozen=True, eq=False, repr=False)
class Tissue:
    """A cancer's layers and, if there is one, its control's, both cut from the `generic` layers.

    Its `origin` is "simulated", "atlas" or "own".
    """

    name: str
    origin: str
    generic: dict[str, Network]
    cancer: dict[str, Network]
    control: dict[str, Network] | None
    inputs: Inputs

    @property
    def states(self) -> dict[str, dict[str, Network]]:
        """The layers of "cancer" and, if there is one, of "control"."""
        return {"cancer": self.cancer} | ({"control": self.control} if self.control else {})

    @cached_property
    def genes(self) -> pd.Index:
        """Every gene of the generic layers, expressed or not."""
        return _genes(self.generic)

    @cached_property
    def tested(self) -> pd.Index:
        """Those of `genes` that were measured in every state. HPA tested some in cancers only: they look activated."""
        return self.genes.intersection(atlas.measured_genes(self.name)) if self.origin == "atlas" else self.genes

    def expressed(self, state: str = "cancer") -> pd.Index:
        """The genes of one state."""
        return next(iter(self.states[state].values())).genes

    def fuse(self, layers: Layers, k: int = 50, iterations: int = 1000, **start: Any) -> Fusion:
        """A cached fit of some of its layers: as published, but `normalised` for a user's own networks."""
        fit = cached(fuse)(layers, k, iterations, **start)
        return fit.normalised() if self.origin == "own" else fit

    def gene_sets(self, collection: str = "reactome") -> dict[str, set[str]]:
        """The user's sets, else the planted ones or the public `collection`, cut to `genes`. It may be empty."""
        if self.origin == "simulated" and not self.inputs.paths("gene_sets"):
            return io.read_gene_sets(SIMULATED / "gene_sets.gmt")
        return self.inputs.gene_sets(self.genes, collection)

    def collections(self, *public: str) -> dict[str, dict[str, set[str]]]:
        """The `public` collections of gene sets by name, or the one that stands in for them. None is empty."""
        names = public if self.inputs.data == "paper" and not self.inputs.paths("gene_sets") else ()
        found = {name: self.gene_sets(name) for name in names} or {"gene sets": self.gene_sets()}
        return {name: sets for name, sets in found.items() if sets}

    @cached_property
    def drivers(self) -> set[str] | None:
        """The user's `known_genes`, else the planted drivers or IntOGen's of all cancers, if there are any."""
        if self.origin == "simulated" and not self.inputs.paths("known_genes"):
            return set(io.read_gene_list(SIMULATED / "drivers.txt"))
        return self.inputs.known_genes(self.genes)

    @cached_property
    def cited(self) -> pd.Series | None:
        """For an atlas tissue, whether CancerMine gives each gene a role in cancer."""
        return self.genes.to_series().isin(literature_genes()) if self.origin == "atlas" else None

    @cached_property
    def truth(self) -> pd.DataFrame | None:
        """By gene, its `module` and what else was planted in the simulated tissue; None for any other."""
        return pd.read_csv(SIMULATED / "truth.tsv", sep="\t", index_col=0) if self.origin == "simulated" else None

    def __str__(self) -> str:
        own = "your networks" if self.name == "own" else self.name
        return {"simulated": "the simulated cancer", "atlas": f"{self.name} cancer", "own": own}[self.origin]

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(self.expressed(state)):,} genes in {state}" for state in self.states)
        return f"Tissue({self.name}: {sizes})"


def tissues(
    inputs: Inputs, names: Sequence[str] | str, expressed_above: float = 1.0, need: str = "any"
) -> dict[str, Tissue]:
    """By name, a tissue for each of the user's cancers; else the atlas's `names`, or the simulated one.

    The user's `layers`, or with `data="paper"` the generic ones, are cut to the genes in `cancer_genes` and
    `control_genes`, or to those above `expressed_above` in half of the samples; docs/icell.md gives the rules.
    `need="control"` refuses a cancer without one. `need="several"` refuses a single cancer, and simulates six.
    """
    given = {name for name in _DEFINING if inputs.paths(name)}
    if need == "control" and inputs.data == "paper" and given == {"expression"}:
        given = set()  # tumours alone cannot make two states: they are a cohort in which to test HPA's genes
    if given:
        found = _own(inputs, expressed_above)
    elif inputs.data == "paper":
        found = _from_atlas(inputs, [names] if isinstance(names, str) else names)
    elif inputs.source == "example":
        found = _simulated(inputs, 6 if need == "several" else 1)
    else:
        raise InputError(
            f'`{next(iter(inputs.files))}` is never mixed with simulated data: give `layers` too, or data="paper"'
        )
    for tissue in found:
        if need == "control" and tissue.control is None:
            remedy = "give `control_genes` or `normals`" if given else f"{', '.join(atlas.CONTROLS)} have one"
            raise InputError(f"{tissue.name} has no control to be compared with: {remedy}")
        for state, layers in tissue.states.items():
            edges = ", ".join(f"{layer.n_edges:,} {name}" for name, layer in layers.items())
            count = f"{len(tissue.expressed(state)):,} of the layers' {len(tissue.genes):,} genes"
            if not any(layer.n_edges for layer in layers.values()):
                raise InputError(f"{tissue.name}, {state}: {count} are expressed, and no edge joins two of them")
            inputs.note(f"{tissue.name}, {state}", f"{count}; edges: {edges}")
    if need == "several" and len(found) < 2:
        raise InputError("at least two cancers are needed: name more, or give several `cancer_genes` files")
    return {tissue.name: tissue for tissue in found}


def _from_atlas(inputs: Inputs, names: Sequence[str]) -> list[Tissue]:
    if not names:
        raise InputError(f"no tissue is named; there are {', '.join(atlas.CANCERS)}")
    known, generic, found = dict.fromkeys(map(atlas.tissue_name, names)), atlas.generic_layers(), []
    for name in known:
        cancer = atlas.cut_layers(generic, atlas.expressed_genes(name, "cancer"))
        control = atlas.cut_layers(generic, atlas.expressed_genes(name, "control")) if name in atlas.CONTROLS else None
        found.append(Tissue(name, "atlas", generic, cancer, control, inputs))
    return found


def _simulated(inputs: Inputs, count: int) -> list[Tissue]:
    generic = {name: io.read_network(SIMULATED / f"{name}.tsv") for name in ("PPI", "COEX", "GI")}

    def cut(state: str) -> dict[str, Network]:
        return atlas.cut_layers(generic, io.read_gene_list(SIMULATED / f"{state}_genes.txt"))

    further = [
        Tissue(f"simulated {i}", "simulated", generic, cut(f"cancer{i}"), None, inputs) for i in range(2, count + 1)
    ]
    return [Tissue("simulated", "simulated", generic, cut("cancer"), cut("control"), inputs), *further]


def _own(inputs: Inputs, threshold: float) -> list[Tissue]:
    if not isinstance(threshold, Real) or pd.isna(threshold):
        raise InputError(f"expressed_above must be a number, not {threshold!r}")
    generic = _own_layers(inputs)
    genes = _genes(generic)
    cancers, controls = _listed(inputs, "cancer_genes", genes), list(_listed(inputs, "control_genes", genes).values())
    if not cancers and inputs.paths("expression"):
        cancers, of_normals = _measured(inputs, genes, threshold)
        controls = controls or of_normals
    elif not controls:
        controls = [_measured_control(inputs, path, genes, threshold) for path in inputs.paths("normals")]
    _require_one_or_each(len(controls), len(cancers))
    found = []
    for i, (name, cancer) in enumerate((cancers or {"own": pd.Series(True, genes)}).items()):
        states = [cancer, controls[i % len(controls)]] if controls else [cancer]
        # A gene that one matrix lacks was not measured there, which is not the same as silenced.
        calls = pd.concat(states, axis=1, join="inner", ignore_index=True)
        if len(calls) < len(genes):
            inputs.note(name, f"{len(genes) - len(calls):,} of the layers' genes were not measured, and are left out")
        measured = atlas.cut_layers(generic, calls.index)
        layers = [atlas.cut_layers(measured, calls.index[calls[column]]) for column in calls]
        found.append(Tissue(name, "own", measured, layers[0], layers[1] if controls else None, inputs))
    return found


def _own_layers(inputs: Inputs) -> dict[str, Network]:
    """The layers, all in the naming of the first."""
    if not inputs.paths("layers"):
        if inputs.data != "paper":
            raise InputError('there are no networks to cut: give `layers`, or data="paper" for the human generic ones')
        return atlas.generic_layers()
    layers: dict[str, Network] = {}
    for name, path in by_name(inputs.paths("layers")).items():
        layer = inputs.read_file(path, io.read_network)
        if layers:
            renamed = inputs.translate(layer.genes, _genes(layers), path.name)
            layer = Network(layer.genes.map(lambda gene, renamed=renamed: renamed.get(gene, gene)), layer.adjacency)
        layers[name] = layer
    return layers


def _listed(inputs: Inputs, parameter: str, genes: pd.Index) -> dict[str, pd.Series]:
    """For each list, whether each gene of the layers is in it."""
    states = {}
    for name, path in _named_files(inputs, parameter).items():
        listed = inputs.translate(inputs.read_file(path, io.read_gene_list), genes, path.name)
        states[name] = pd.Series(genes.isin(list(listed.values())), genes)
    return states


def _measured(inputs: Inputs, genes: pd.Index, threshold: float) -> tuple[dict[str, pd.Series], list[pd.Series]]:
    """Whether each measured gene of the layers is expressed: in each file's tumours, and in their normals if any."""
    paths, normal_paths = _named_files(inputs, "expression"), inputs.paths("normals")
    _require_one_or_each(len(normal_paths), len(paths))
    corrected = list(inputs.cohorts().values()) if inputs.batch else []
    cancers, controls = {}, []
    for i, (name, path) in enumerate(paths.items()):
        normal_path = normal_paths[i % len(normal_paths)] if normal_paths else None
        stored, normals = inputs.tumours_and_normals(path, normal_path or "normals")
        tumours, normals, least = _logged(inputs, path, stored, normals, threshold)
        if corrected:  # a cohort lacks the constant genes, which here are called too
            tumours.update(corrected[i].expression)
            if normals is not None and (their_normals := corrected[i].normals) is not None:
                normals.update(their_normals)
        cancers[name] = _calls(inputs, path, "tumours", tumours, least, threshold, genes)
        if normals is not None:
            controls.append(_calls(inputs, normal_path or path, "normal samples", normals, least, threshold, genes))
    return cancers, controls if len(controls) == len(cancers) else []


def _measured_control(inputs: Inputs, path: Path, genes: pd.Index, threshold: float) -> pd.Series:
    """The same for normal tissue whose cancer is given as a list."""
    stored = inputs.normals_of(path)
    normals, _, least = _logged(inputs, path, stored, None, threshold)
    return _calls(inputs, path, "normal samples", normals, least, threshold, genes)


def _logged(
    inputs: Inputs, path: Path, first: pd.DataFrame, second: pd.DataFrame | None, threshold: float
) -> tuple[pd.DataFrame, pd.DataFrame | None, float]:
    """Two matrices on one log scale, allowing for depth, and the threshold on it, which is in the first one's units."""
    one, other, changes = preprocess.on_one_scale(first, second, inputs.scale)
    inputs.log.add(path.name, changes)
    if preprocess.scale_of(first, inputs.scale) == "log":
        return one, other, threshold
    return one, other, np.log2(threshold + 1) if threshold > -1 else -np.inf


def _calls(
    inputs: Inputs, path: Path, kind: str, logged: pd.DataFrame, least: float, threshold: float, genes: pd.Index
) -> pd.Series:
    logged = logged.dropna(how="all")
    above = 2 * (logged > least).sum(axis=1) >= logged.count(axis=1)
    named = inputs.translate(logged.index, genes, path.name)
    if not above[list(named)].any():
        raise InputError(f"{path}: no gene is above {threshold:g} in half of the {kind}: lower `expressed_above`")
    summary = f"{above.sum():,} of {len(above):,} genes are above {threshold:g} in at least half of"
    inputs.note(path.name, f"{summary} {logged.shape[1]:,} {kind} (`expressed_above` sets it)")
    return above[list(named)].rename(named)


def _require_one_or_each(controls: int, cancers: int) -> None:
    if controls and not cancers:
        raise InputError("a control was given without its cancer: give `cancer_genes` or `expression` too")
    if controls not in (0, 1, cancers):
        raise InputError(f"{controls} controls for {cancers} cancers: give one for all, or one for each")


def _genes(layers: dict[str, Network]) -> pd.Index:
    return pd.Index(sorted(set().union(*(layer.genes for layer in layers.values()))), name="gene")


def _named_files(inputs: Inputs, parameter: str) -> dict[str, Path]:
    """A parameter's files by name, in which lung_genes.txt is "lung"."""
    paths = inputs.paths(parameter)
    return dict(zip(by_name([Path(path.name.replace("_genes.", ".")) for path in paths]), paths, strict=True))
