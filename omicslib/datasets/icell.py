"""The inputs of the iCell notebooks: a tissue's networks, two groups of samples, and evidence on their genes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib import io, preprocess
from omicslib.base.folders import bundled
from omicslib.cache import cached
from omicslib.datasets.files import Files, by_name
from omicslib.datasets.inputs import Cohort, Inputs
from omicslib.datasets.sources import atlas, literature_genes, tcga
from omicslib.errors import InputError, a_few, nearest, require_count
from omicslib.fusion.factorisation import Fusion, fuse
from omicslib.fusion.layers import Layers
from omicslib.fusion.two_groups import MIN_GROUP
from omicslib.network import Network
from omicslib.stats.calls import MIN_NORMALS
from omicslib.stats.hazards import MIN_DEATHS

__all__ = ["Evidence", "Groups", "Tissue", "evidence", "tissues", "two_groups"]

SIMULATED = bundled("data/example/icell")
_DEFINING = ("layers", "cancer_genes", "control_genes", "expression", "normals")
_FOLLOWED = {"breast": "BRCA", "lung": "LUAD", "colorectal": "COADREAD"}
_WITH_NORMALS = {"breast": "BRCA-GDC", "lung": "LUAD"}
_COVARIATES = ("sex", "gender", "age", "race", "ethnicity")
_EVIDENCE = {"expression": "tumours.tsv.gz", "normals": "normals.tsv.gz"}  # and their simulated files
_EVIDENCE |= {"clinical": "clinical.tsv", "viability": "viability.tsv"}


@dataclass(frozen=True, eq=False)
class Tissue:
    """A cancer's layers and, if there is one, its control's, both cut from the `generic` layers."""

    name: str
    origin: str  # "simulated", "atlas" or "own"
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


def tissues(inputs: Inputs, names: Sequence[str], expressed_above: float = 1.0, need: str = "any") -> dict[str, Tissue]:
    """By name, the user's cancers, the atlas's `names` or simulated ones. One may `need` a "control", or "several"."""
    given = {name for name in _DEFINING if inputs.paths(name)}
    if need == "control" and inputs.data == "paper" and given == {"expression"}:
        given = set()  # tumours alone cannot make two states: they are a cohort in which to test HPA's genes
    if given:
        found = _own(inputs, expressed_above)
    elif inputs.data == "paper":
        if not (known := dict.fromkeys(map(atlas.tissue_name, [names] if isinstance(names, str) else names))):
            raise InputError(f"no tissue is named; there are {', '.join(atlas.CANCERS)}")
        generic, found = atlas.generic_layers(), []
        for name in known:
            control = atlas.tissue_layers(name, "control") if name in atlas.CONTROLS else None
            found.append(Tissue(name, "atlas", generic, atlas.tissue_layers(name), control, inputs))
    elif inputs.source == "example":
        found = _simulated(inputs, 6 if need == "several" else 1)
    else:
        raise InputError(f'`{min(inputs.files)}` is never mixed with simulated data: give `layers`, or data="paper"')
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


def _simulated(inputs: Inputs, count: int) -> list[Tissue]:
    generic, found = {name: io.read_network(SIMULATED / f"{name}.tsv") for name in ("PPI", "COEX", "GI")}, []
    for number in ["", *range(2, count + 1)]:
        cancer = atlas.cut_layers(generic, io.read_gene_list(SIMULATED / f"cancer{number}_genes.txt"))
        control = None if number else atlas.cut_layers(generic, io.read_gene_list(SIMULATED / "control_genes.txt"))
        found.append(Tissue(f"simulated {number}".strip(), "simulated", generic, cancer, control, inputs))
    return found


def _own(inputs: Inputs, threshold: float) -> list[Tissue]:
    if not isinstance(threshold, Real) or pd.isna(threshold):
        raise InputError(f"expressed_above must be a number, not {threshold!r}")
    if not (generic := _layers(inputs)):
        raise InputError('there are no networks to cut: give `layers`, or data="paper" for the human generic ones')
    genes = _genes(generic)
    cancers, controls = _listed(inputs, "cancer_genes", genes), list(_listed(inputs, "control_genes", genes).values())
    count, given = len(cancers or inputs.paths("expression")), len(controls or inputs.paths("normals"))
    if given and not count:
        raise InputError("a control was given without its cancer: give `cancer_genes` or `expression` too")
    if given not in (0, 1, count):
        raise InputError(f"{given} controls for {count} cancers: give one for all, or one for each")
    if not cancers and inputs.paths("expression"):
        cancers, of_normals = _measured(inputs, genes, threshold)
        controls = controls or of_normals
    elif not controls:
        for path in inputs.paths("normals"):
            controls += _calls(inputs, path, {"normals": inputs.normals_of(path)}, genes, threshold)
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


def _layers(inputs: Inputs) -> dict[str, Network]:
    """The user's layers, all in the naming of the first; else the generic ones, with the papers' data."""
    layers: dict[str, Network] = {}
    for name, path in by_name(inputs.paths("layers")).items():
        layer = inputs.read_file(path, io.read_network)
        renamed = inputs.translate(layer.genes, _genes(layers), path.name) if layers else {}
        layers[name] = Network(pd.Index([renamed.get(gene, gene) for gene in layer.genes]), layer.adjacency)
    return atlas.generic_layers() if not layers and inputs.data == "paper" else layers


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
    corrected = list(inputs.cohorts().values()) if inputs.batch else [None] * len(paths)
    cancers, controls = {}, list[pd.Series]()
    for (name, path), normal_path, cohort in zip(paths.items(), cycle(normal_paths or [None]), corrected):
        tumours, normals = inputs.tumours_and_normals(path, normal_path or "normals")
        calls = _calls(inputs, path, {"tumours": tumours, "normals": normals}, genes, threshold, cohort)
        cancers[name], controls = calls[0], controls + calls[1:]
    return cancers, controls if len(controls) == len(cancers) else []


def _calls(
    inputs: Inputs, path: Path, stored: dict[str, Any], genes: pd.Index, threshold: float, cohort: Cohort | None = None
) -> list[pd.Series]:
    """The same for one or two `stored` matrices, once they share a scale and a depth, and any `cohort`'s batches."""
    first, second = [*stored.values(), None][:2]
    *logs, changes = preprocess.on_one_scale(first, second, inputs.scale_for(path))
    inputs.log.add(path.name, changes)
    is_log = preprocess.scale_of(first, inputs.scale_for(path)) == "log"
    least, calls = threshold if is_log else np.log2(threshold + 1) if threshold > -1 else -np.inf, []
    for kind, logged in zip(stored, (each for each in logs if each is not None), strict=False):
        if cohort and (corrected := cohort.expression if kind == "tumours" else cohort.normals) is not None:
            logged.update(corrected)  # a cohort lacks the constant genes, which here are called too
        above = (2 * (logged > least).sum(axis=1) >= logged.count(axis=1))[logged.notna().any(axis=1)]
        named = inputs.translate(above.index, genes, path.name)
        if not above[list(named)].any():
            raise InputError(f"{path}: no gene is above {threshold:g} in half of the {kind}: lower `expressed_above`")
        summary = f"{above.sum():,} of {len(above):,} genes are above {threshold:g} in at least half of"
        inputs.note(path.name, f"{summary} {logged.shape[1]:,} {kind} (`expressed_above` sets it)")
        calls.append(above[list(named)].rename(named))
    return calls


def _genes(layers: dict[str, Network]) -> pd.Index:
    return pd.Index(sorted(set().union(*(layer.genes for layer in layers.values()))), name="gene")


def _named_files(inputs: Inputs, parameter: str) -> dict[str, Path]:
    """A parameter's files by name, in which lung_genes.txt is "lung"."""
    paths = inputs.paths(parameter)
    return dict(zip(by_name([Path(path.name.replace("_genes.", ".")) for path in paths]), paths, strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """Two groups of samples, as `fusion.compare_groups` takes them. A patient who is in both has one name in both."""

    name: str
    labels: tuple[str, str]
    first: pd.DataFrame
    second: pd.DataFrame
    layers: dict[str, Network]
    batch: tuple[pd.Series, pd.Series] | None = None
    whole: tuple[pd.DataFrame, ...] = ()  # both groups with every measured gene, and not only those that are tested

    def halves(self, seed: int = 0) -> list["Groups"]:
        """The same comparison in two random halves that share no patient, without their batches."""
        first, second = self.first.columns, self.second.columns
        rng, kinds = np.random.default_rng(seed), [first.intersection(second), first.drop(second, errors="ignore")]
        kinds.insert(0, second.drop(first, errors="ignore"))  # in this order, each group's patients are in one run
        patients = [patient for kind in kinds for patient in kind[rng.permutation(len(kind))]]
        halves = patients[::2], patients[1::2]
        parts = [(self.first.loc[:, first.isin(own)], self.second.loc[:, second.isin(own)]) for own in halves]
        return [Groups(self.name, self.labels, one, other, self.layers) for one, other in parts]

    def random_split(self, seed: int = 0) -> "Groups":
        """A negative control: one random half of the larger group against its other half."""
        label, larger = max(zip(self.labels, (self.first, self.second), strict=True), key=lambda pair: pair[1].shape[1])
        drawn = larger.sample(frac=1, axis=1, random_state=seed)
        labels = f"half of {label}", "the other half"
        return Groups(self.name, labels, drawn.iloc[:, ::2], drawn.iloc[:, 1::2], self.layers)

    def __repr__(self) -> str:
        first, second = self.labels
        return f"{first} ({self.first.shape[1]:,} samples) against {second} ({self.second.shape[1]:,})"


def two_groups(inputs: Inputs, groups: str = "", levels: Sequence[Any] = (), genes: int = 0) -> dict[str, Groups]:
    """The comparisons that a notebook makes.

    Parameters
    ----------
    inputs
        The user's `expression`, with `normals` or `samples`, and any `layers`. With the papers' data and no `layers`,
        the generic PPI and GI networks are taken.
    groups
        The annotation that names each tumour's group. Without it a user's tumours are compared with their normals.
    levels
        The two values of `groups` to compare, if it has more, or to set their order.
    genes
        How many of the most variable genes to keep; 0 for all. A gene that is zero in over half of either group is
        never kept, since its correlations there would say nothing.

    Returns
    -------
    A comparison for each of the user's matrices. Without any, basal against luminal A breast tumours, or the `groups`
    of that cohort; the papers' data add tumours against normal tissue in LUAD and BRCA-GDC.
    """
    require_count("genes", genes, 0)
    own, found = bool(inputs.paths("expression")), {}
    if levels and own and not groups:
        raise InputError("`levels` are values of the column `groups`, which was not given")
    columns = {"BRCA": groups}
    if not own and not groups:
        columns = {"BRCA": "pam50"} | ({"LUAD": "", "BRCA-GDC": ""} if inputs.data == "paper" else {})
        levels = levels or ("Basal", "Luminal A")
    for code, column in columns.items():
        for name, cohort in inputs.cohorts(code, per=column, keep=column).items():
            found[name] = _groups(inputs, cohort, _layers(inputs), column, levels, genes)
    return found


def _groups(
    inputs: Inputs, cohort: Cohort, layers: dict[str, Network], groups: str = "", levels: Any = (), genes: int = 0
) -> Groups:
    # A column that says tumour or normal has been used to set the normals apart, and has one level left.
    if cohort.normals is not None and (not groups or _column(cohort.samples, groups, "groups").nunique() == 1):
        labels, parts = ("tumours", "normal tissue"), [cohort.expression, cohort.normals]
        known = [cohort.samples, cohort.normal_samples.combine_first(cohort.samples)]
    elif groups:
        labels, parts, known = _by_level(inputs, cohort, groups, levels)
    else:
        raise InputError(f"{cohort.name} has one group: give `normals`, or `samples` and its column `groups`")
    batch: Any = tuple(_column(rows, inputs.batch, "batch") for rows in known) if inputs.batch else None
    (first, second), cut = _testable(inputs, cohort.name, parts, genes), {}
    for name, layer in layers.items():
        if name != "COEX" or inputs.paths("layers"):  # the generic co-expression gives way to the measured one
            names = inputs.translate(layer.genes, first.index, f"The layer {name}")
            if (shared := layer.subnetwork(names)).n_edges:
                cut[name] = Network(shared.genes.map(names), shared.adjacency).reindex(first.index)
    found = Groups(cohort.name, labels, first, second, cut, batch, tuple(part.dropna() for part in parts))
    paired = first.columns.intersection(second.columns)
    inputs.note(cohort.name, f"Compared: {found}, of which {len(paired):,} are paired")
    return found


def _by_level(inputs: Inputs, cohort: Cohort, groups: str, levels: Any) -> tuple[Any, list[Any], list[Any]]:
    """The two levels, and each one's expression and annotations."""
    values = _column(cohort.samples, groups, "groups").dropna().astype(str).str.removesuffix(".0")  # 1.0 is level 1
    present = sorted(values.unique())
    chosen = [str(level).removesuffix(".0") for level in ([levels] if isinstance(levels, str) else levels)] or present
    if len(set(chosen)) != 2 or len(chosen) != 2:
        raise InputError(f"`levels` must name two of the {len(present):,} values of {groups}: {a_few(present, 10)}")
    if others := len(cohort.samples) - values.isin(chosen).sum():
        inputs.note(cohort.name, f"{others:,} tumours with another {groups}, or none, are left out")
    parts, known = [], []
    for level in chosen:
        if (rows := cohort.samples.loc[values.index[values == level]]).empty:
            raise InputError(f"no sample has {groups} = {level}; {nearest(level, present)}")
        patients = pd.Index(rows.get("patient", rows.index))  # so that a patient's two samples have one name
        parts.append(cohort.expression[rows.index].set_axis(patients, axis=1))
        known.append(rows.set_axis(patients))
    return (chosen[0], chosen[1]), parts, known


def _column(known: pd.DataFrame, name: str, parameter: str) -> pd.Series:
    columns = {str(column).lower(): column for column in known}
    if str(name).lower() not in columns:
        hint = nearest(name, known.columns) if len(columns) > 2 else "give a table of the samples as `samples`"
        raise InputError(f"`{parameter}` is {name}, but the samples have no such annotation; {hint}")
    return known[columns[str(name).lower()]]


def _testable(inputs: Inputs, name: str, parts: list[pd.DataFrame], genes: int) -> list[pd.DataFrame]:
    seen = pd.concat([((part == 0).mean(axis=1) <= 0.5) & part.notna().all(axis=1) for part in parts], axis=1)
    both = pd.concat(parts, axis=1, ignore_index=True)[seen.all(axis=1)]
    if len(both) < 0.2 * len(seen):
        few = f"only {len(both):,} of {len(seen):,} genes are above zero in half of each group"
        raise InputError(f"{name}: {few}. The data is sparse, as single cells are: sum the cells of each sample")
    kept = preprocess.most_variable(both, genes or len(both)).index
    counts = {"zero or missing in over half of a group": len(seen) - len(both), "less variable": len(both) - len(kept)}
    dropped = "".join(f"; {count:,} {why} are left out" for why, count in counts.items() if count)
    inputs.note(name, f"{len(kept):,} genes are tested{dropped}")
    return [part.loc[kept] for part in parts]


@dataclass(frozen=True)
class Evidence:
    """What is known of a tissue's genes, under the tissue's names for them. A part is None where there is none."""

    cohort: Cohort | None = None  # tumours and their outcomes, with at least `stats.MIN_DEATHS` events
    contrast: tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None] | None = None  # for `stats.tumour_anova`
    essential: pd.Series | None = None  # a screen's call for each gene
    atlas_p: pd.Series | None = None  # the Human Protein Atlas's best-cutoff p
    viability: pd.DataFrame | None = None  # a row of wells for each knockdown, and for its control
    groups: Groups | None = None  # a user's tumours and normals, if there are enough to measure rewiring in


def evidence(tissue: Tissue, position: int = 0) -> Evidence:
    """A tissue's patients, normals, screens and knockdowns: the user's files at `position`, or public data."""
    own, public = _inputs_of(tissue, position), tissue.origin == "atlas"
    cohort = paired = contrast = groups = None
    if own.paths("expression"):
        if own.paths("clinical") or own.tumours_and_normals()[0].shape[1] >= MIN_NORMALS:
            cohort = paired = _renamed(tissue, own.cohorts().popitem()[1])
    elif public and tissue.name in _FOLLOWED:
        cohort = _renamed(tissue, own.cohorts(_FOLLOWED[tissue.name]).popitem()[1])
        if code := _WITH_NORMALS.get(tissue.name):
            paired = _renamed(tissue, Cohort(code, tcga.expression(code), None, normals=tcga.normals(code)))
    if paired and paired.normals is not None and paired.normals.shape[1] >= MIN_NORMALS:
        clinical = own.read("clinical", io.read_clinical) if paired is cohort else tcga.clinical(paired.name)
        contrast = paired.expression, paired.normals.dropna(), _covariates(tissue, paired, clinical)
        if tissue.origin == "own" and min(paired.expression.shape[1], paired.normals.shape[1]) >= MIN_GROUP:
            groups = _groups(own, paired, tissue.generic)
    if (viability := own.read("viability", io.read_table)) is not None:
        viability = _wells(tissue, viability, own.paths("viability")[0].name)
    if cohort and cohort.clinical is not None and (events := cohort.clinical["event"].sum()) < MIN_DEATHS:
        own.note(cohort.name, f"Survival is not tested: there are {events} events, and {MIN_DEATHS} are needed")
        cohort = None
    essential = None if tissue.truth is None else tissue.truth["essential"]
    atlas_p = atlas.atlas_survival()[tissue.name].dropna() if public else None
    essential = atlas.essential_genes(tissue.name) if public else essential
    followed = cohort if cohort and cohort.clinical is not None else None
    return Evidence(followed, contrast, essential, atlas_p, viability, groups)


def _inputs_of(tissue: Tissue, position: int) -> Inputs:
    if tissue.origin == "simulated":
        return Inputs().with_files(**{name: SIMULATED / file for name, file in _EVIDENCE.items()})
    inputs, own = tissue.inputs, tissue.inputs.with_files()
    files = {name: inputs.paths(name)[position : position + 1] for name in _EVIDENCE}
    if files["expression"] or not position:
        files |= {name: inputs.paths(name) for name in ("samples", "probes")}
    else:
        own.batch = ""
    own.files = Files(files, inputs.files.settings, inputs.log)
    return own


def _covariates(tissue: Tissue, cohort: Cohort, clinical: pd.DataFrame | None) -> pd.DataFrame | None:
    """Sex, age and race by sample name, from the samples' annotations or their patients' rows."""
    assert cohort.normals is not None
    known = cohort.samples.combine_first(cohort.normal_samples)
    if clinical is not None:
        rows = preprocess.match_patients(cohort.expression.columns.union(cohort.normals.columns), clinical.index)
        known = clinical.loc[list(rows.values())].set_axis(list(rows)).combine_first(known)
    # Without values of their own, the normals would be exactly the samples of unknown sex and age.
    given = known.reindex(cohort.normals.columns).notna().any()
    columns = [column for column in known if str(column).lower() in _COVARIATES and given[column]]
    tissue.inputs.note(cohort.name, f"Covariates in the ANOVA of tumours against normal tissue: {a_few(columns, 5)}")
    return known[columns].infer_objects() if columns else None


def _renamed(tissue: Tissue, cohort: Cohort) -> Cohort:
    """The cohort's genes that the tissue has, under its names for them."""
    names = tissue.inputs.translate(cohort.expression.index, tissue.genes, cohort.name)
    normals = None if cohort.normals is None else cohort.normals.reindex(list(names)).rename(index=names)
    return replace(cohort, expression=cohort.expression.loc[list(names)].rename(index=names), normals=normals)


def _wells(tissue: Tissue, table: pd.DataFrame, what: str) -> pd.DataFrame:
    """Rows are kept as they are, since a gene's wells may be spread over several."""
    text = table.iloc[:, 1:].set_axis(table.iloc[:, 0].astype(str).rename("gene"))
    wells = text.apply(pd.to_numeric, errors="coerce")
    if len(words := text.where(wells.isna().to_numpy()).stack().dropna()) or wells.empty:
        found = f"{words.index[0][0]} has {words.iloc[0]!r}" if len(words) else "there are none"
        raise InputError(f"{what}: after the gene's name come the readings of its wells, as numbers, but {found}")
    return wells.rename(index=tissue.inputs.translate(wells.index, tissue.genes, what))
