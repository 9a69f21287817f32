"""The two groups of samples whose co-expression is compared, and the networks to fuse with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from omicslib import io, preprocess
from omicslib.datasets.files import by_name
from omicslib.datasets.inputs import Cohort, Inputs
from omicslib.datasets.sources import atlas
from omicslib.errors import InputError, a_few, nearest, require_count
from omicslib.network import Network

__all__ = ["Groups", "two_groups"]

_SUBTYPES = ("pam50", ("Basal", "Luminal A"))
_MAX_ZEROS = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """Two groups of samples, as `fusion.compare_groups` takes them. A patient who is in both has one name in both.

    `first` and `second` hold the genes whose rewiring is tested, and `whole` the same samples with every measured gene.
    """

    name: str
    labels: tuple[str, str]
    first: pd.DataFrame
    second: pd.DataFrame
    layers: dict[str, Network]
    batch: tuple[pd.Series, pd.Series] | None = None
    whole: tuple[pd.DataFrame, ...] = ()

    def halves(self, seed: int = 0) -> list["Groups"]:
        """The same comparison in two random halves that share no patient, without their batches."""
        first, second = self.first.columns, self.second.columns
        rng, kinds = np.random.default_rng(seed), [first.intersection(second), first.drop(second, errors="ignore")]
        kinds.insert(0, second.drop(first, errors="ignore"))  # in this order, each group's patients are in one run
        patients = [patient for kind in kinds for patient in kind[rng.permutation(len(kind))]]
        return [
            replace(
                self,
                first=self.first.loc[:, first.isin(patients[half::2])],
                second=self.second.loc[:, second.isin(patients[half::2])],
                batch=None,
                whole=(),
            )
            for half in (0, 1)
        ]

    def random_split(self, seed: int = 0) -> "Groups":
        """A negative control: one random half of the larger group against its other half."""
        label, larger = max(zip(self.labels, (self.first, self.second), strict=True), key=lambda pair: pair[1].shape[1])
        drawn = larger.sample(frac=1, axis=1, random_state=seed)
        labels = f"half of {label}", "the other half"
        return Groups(self.name, labels, drawn.iloc[:, ::2], drawn.iloc[:, 1::2], self.layers)

    def __str__(self) -> str:
        first, second = self.labels
        return f"{first} ({self.first.shape[1]:,} samples) against {second} ({self.second.shape[1]:,})"

    def __repr__(self) -> str:
        return f"Groups({self.name}: {self}, {len(self.first):,} genes)"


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
        columns = {"BRCA": _SUBTYPES[0]} | ({"LUAD": "", "BRCA-GDC": ""} if inputs.data == "paper" else {})
        levels = levels or _SUBTYPES[1]
    for code, column in columns.items():
        for name, cohort in inputs.cohorts(code, per=column, keep=column).items():
            found[name] = groups_of(inputs, cohort, column, levels, genes)
    return found


def groups_of(
    inputs: Inputs,
    cohort: Cohort,
    groups: str = "",
    levels: Sequence[Any] = (),
    genes: int = 0,
    layers: dict[str, Network] | None = None,
) -> Groups:
    """One cohort's comparison, with these `layers` if given, and else with those of `inputs`."""
    # A column that says tumour or normal has been used to set the normals apart, and has one level left.
    if cohort.normals is not None and (not groups or _column(cohort.samples, groups, "groups").nunique() == 1):
        labels, parts = ("tumours", "normal tissue"), [cohort.expression, cohort.normals]
        known = [cohort.samples, cohort.normal_samples.combine_first(cohort.samples)]
    elif groups:
        labels, parts, known = _by_level(inputs, cohort, groups, levels)
    else:
        raise InputError(f"{cohort.name} has one group: give `normals`, or `samples` and its column `groups`")
    batch = None
    if inputs.batch:
        batch = _column(known[0], inputs.batch, "batch"), _column(known[1], inputs.batch, "batch")
    first, second = _measured(inputs, cohort.name, parts, genes)
    whole = tuple(part.dropna() for part in parts)
    found = Groups(cohort.name, labels, first, second, _layers(inputs, first.index, layers), batch, whole)
    paired = first.columns.intersection(second.columns)
    inputs.note(cohort.name, f"Compared: {found}, of which {len(paired):,} are paired")
    return found


def _by_level(
    inputs: Inputs, cohort: Cohort, groups: str, levels: Sequence[Any]
) -> tuple[tuple[str, str], list[pd.DataFrame], list[pd.DataFrame]]:
    values = _column(cohort.samples, groups, "groups").dropna().map(_text)
    present = sorted(values.unique())
    chosen = [_text(level) for level in ([levels] if isinstance(levels, str) else levels)] or present
    if len(set(chosen)) != 2 or len(chosen) != 2:
        raise InputError(f"`levels` must name two of the {len(present):,} values of {groups}: {a_few(present, 10)}")
    for level in chosen:
        if level not in present:
            raise InputError(f"no sample has {groups} = {level}; {nearest(level, present)}")
    if others := len(cohort.samples) - values.isin(chosen).sum():
        inputs.note(cohort.name, f"{others:,} tumours with another {groups}, or none, are left out")
    parts, known = [], []
    for level in chosen:
        rows = cohort.samples.loc[values.index[values == level]]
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


def _text(level: Any) -> str:
    return f"{level:g}" if isinstance(level, float) else str(level)


def _measured(inputs: Inputs, name: str, parts: list[pd.DataFrame], genes: int) -> list[pd.DataFrame]:
    seen = pd.concat([((part == 0).mean(axis=1) <= _MAX_ZEROS) & part.notna().all(axis=1) for part in parts], axis=1)
    both = pd.concat(parts, axis=1, ignore_index=True)[seen.all(axis=1)]
    if len(both) < 0.2 * len(seen):
        raise InputError(
            f"{name}: only {len(both):,} of {len(seen):,} genes are above zero in half of each group. "
            "The data is sparse, as single cells are: sum the cells of each sample"
        )
    kept = preprocess.most_variable(both, genes or len(both)).index
    counts = {"zero or missing in over half of a group": len(seen) - len(both), "less variable": len(both) - len(kept)}
    dropped = "".join(f"; {count:,} {why} are left out" for why, count in counts.items() if count)
    inputs.note(name, f"{len(kept):,} genes are tested{dropped}")
    return [part.loc[kept] for part in parts]


def _layers(inputs: Inputs, genes: pd.Index, given: dict[str, Network] | None) -> dict[str, Network]:
    """The layers, cut to the genes and in their naming. The generic co-expression gives way to the measured one."""
    if given is None:
        given = {
            name: inputs.read_file(path, io.read_network) for name, path in by_name(inputs.paths("layers")).items()
        }
        if not given and inputs.data == "paper":
            given = atlas.generic_layers()
    layers = {}
    for name, layer in given.items():
        if name != "COEX" or inputs.paths("layers"):
            names = inputs.translate(layer.genes, genes, f"The layer {name}")
            cut = layer.subnetwork(names)
            layers[name] = Network(cut.genes.map(names), cut.adjacency).reindex(genes)
    return {name: layer for name, layer in layers.items() if layer.n_edges}
