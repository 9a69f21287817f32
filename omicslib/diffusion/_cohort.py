"""A network and a cohort's inputs, checked, matched to each other and put in one order whatever order they came in."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from omicslib.errors import InputError, InputWarning, a_few, require_unique
from omicslib.network import Network
from omicslib.preprocess.samples import match_patients, tumours

__all__ = ["add_regulators", "largest_component"]

Aberrations: TypeAlias = pd.DataFrame | Mapping[str, pd.DataFrame]
Differential: TypeAlias = pd.DataFrame | Iterable[Any] | None

COPY_NUMBER = "copy number"
MAX_CELLS = 300_000_000  # genes x samples; the scores alone take 8 bytes for each


@dataclass(frozen=True)
class Cohort:
    """Genes and samples are sorted by name. The matrices are genes x samples, with a 1 for each event."""

    network: Network
    samples: pd.Index
    aberrant: sparse.csc_array
    differential: sparse.csc_array | None  # one column if a single list serves every sample
    left_out: pd.Index

    def warn_of_left_out(self, consequence: str) -> None:
        if len(self.left_out):
            count, total = len(self.left_out), len(self.left_out) + len(self.samples)
            cause = "no aberrant or no differential gene in the network"
            message = f"{count} of {total} samples have {cause} and {consequence}: {a_few(self.left_out)}"
            warnings.warn(message, InputWarning, stacklevel=3)


def match(network: Network, aberrant: Aberrations, differential: Differential) -> Cohort:
    """Cut the inputs to the network's genes, and to the samples that have something to diffuse both ways."""
    network = in_name_order(network)
    kinds = by_kind(aberrant)
    samples, hits = any_event(kinds, network.genes)
    if len(network.genes) * len(samples) > MAX_CELLS:
        size = f"{len(network.genes):,} genes x {len(samples):,} samples"
        raise InputError(f"{size} is over the limit of {MAX_CELLS:,} scores: split the cohort")
    if not hits.nnz:
        raise _no_gene("aberrant", (gene for rows in kinds.values() for gene in rows.index[rows.any(axis=1)]), network)
    usable = np.diff(hits.indptr) > 0
    changed = None if differential is None else changed_genes(differential, network, samples)
    if changed is not None and isinstance(differential, pd.DataFrame):
        usable &= np.diff(changed.indptr) > 0
        changed = changed[:, usable]
    if not usable.any():
        raise InputError("no sample has both an aberrant gene and a differential gene in the network")
    return Cohort(network, samples[usable], hits[:, usable], changed, samples[~usable])


def by_kind(aberrant: Aberrations) -> dict[str, pd.DataFrame]:
    """The aberrations as a dict of tables. With several, TCGA aliquots are named by patient, so that they match."""
    layers = dict(aberrant) if isinstance(aberrant, Mapping) else {"aberration": aberrant}
    if not layers or not all(isinstance(layer, pd.DataFrame) for layer in layers.values()):
        raise InputError("the aberrations must be a genes x samples table of True and False, or a dict of such tables")
    if len(layers) == 1:
        return layers
    layers = {kind: tumours(layer) for kind, layer in layers.items()}
    for kind, layer in layers.items():
        others = [name for other in layers if other != kind for name in layers[other].columns]
        if not layer.columns.isin(others).any():
            raise InputError(f"no sample with {kind} ({a_few(layer.columns)}) has the other kinds ({a_few(others)})")
    return layers


def as_events(kinds: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The tables as the paper counts them: of GISTIC's calls, only amplifications and deep deletions."""
    return kinds | {kind: checked_calls(kinds[kind]).abs() == 2 for kind in kinds if str(kind).lower() == COPY_NUMBER}


def any_event(kinds: dict[str, pd.DataFrame], genes: pd.Index) -> tuple[pd.Index, sparse.csc_array]:
    """All the samples; and as genes x samples, a 1 where there is an event of any kind."""
    samples = by_name(pd.Index([name for layer in kinds.values() for name in layer.columns]).unique())
    hits = sum(events(layer, genes, samples, "aberrations") for layer in as_events(kinds).values())
    return samples, sparse.csc_array(hits > 0, dtype=np.float64)


def checked_calls(calls: pd.DataFrame) -> pd.DataFrame:
    """GISTIC's calls as small integers. True counts as an amplification, and a missing value as no change."""
    values = calls.to_numpy()
    if values.dtype == bool:
        values = values * np.int8(2)
    elif values.dtype.kind != "i":
        values = calls.apply(pd.to_numeric, errors="coerce").astype(float).fillna(9).mask(calls.isna(), 0).to_numpy()
    if (wrong := (np.abs(values) > 2) | (values != values.round())).any():
        row, column = np.argwhere(wrong)[0]
        place = f"{calls.index[row]} in {calls.columns[column]} is {calls.iat[row, column]}"
        raise InputError(f"copy number must be GISTIC's thresholded calls, from -2 to 2, but {place}")
    return pd.DataFrame(values.astype(np.int8), calls.index, calls.columns)


def in_name_order(network: Network) -> Network:
    if not isinstance(network, Network):
        raise InputError(f"the network must be a Network, not a {type(network).__name__}: see Network.from_edges")
    genes = by_name(network.genes)
    return network if genes.equals(network.genes) else network.reindex(genes)


def largest_component(network: Network) -> Network:
    """The largest connected part, whatever the direction of the edges, with its genes in name order."""
    network = in_name_order(network)
    if not len(network.genes):
        return network
    labels = connected_components(network.adjacency, connection="weak")[1]
    return network.subnetwork(network.genes[labels == labels[np.bincount(labels)[labels].argmax()]])


def add_regulators(network: Network, targets: Network) -> Network:
    """The network with those edges of `targets`, from miRNAs or other regulators, that end at one of its genes."""
    edges = targets.edges()
    inside = edges[edges["target"].isin(network.genes)]
    if inside.empty:
        sides = f"({a_few(edges['target'].unique())}) is in the network ({a_few(network.genes)})"
        raise InputError(f"no target of a miRNA {sides}")
    return network.union(Network.from_edges(inside, directed=True))


def events(frame: pd.DataFrame, genes: pd.Index, samples: pd.Index, what: str) -> sparse.csc_array:
    """A table of True and False, or 1 and 0, as a matrix over these genes and samples."""
    require_unique(frame.columns, f"the {what} name these samples")
    if not (frame.dtypes == np.dtype(bool)).all() and not (valid := frame.isin([0, 1]).to_numpy(dtype=bool)).all():
        row, column = np.argwhere(~valid)[0]
        place = f"{frame.index[row]} in {frame.columns[column]} is {frame.iat[row, column]}"
        raise InputError(f"the {what} must be True or False, but {place}")
    rows, columns = np.nonzero(frame.to_numpy(dtype=bool))
    rows, columns = genes.get_indexer(frame.index)[rows], samples.get_indexer(frame.columns)[columns]
    keep = (rows >= 0) & (columns >= 0)
    entries = (np.ones(keep.sum(), dtype=bool), (rows[keep], columns[keep]))
    return sparse.csc_array(entries, shape=(len(genes), len(samples))).astype(np.float64)


def changed_genes(given: Any, network: Network, samples: pd.Index) -> sparse.csc_array:
    """The differential genes as genes x samples, or as one column if a single list serves every sample."""
    if isinstance(given, pd.Series) and pd.api.types.is_float_dtype(given):
        raise InputError("the differential genes are numbers: turn p-values into calls with stats.significant")
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise InputError("the differential genes must be a list of genes, or a genes x samples table of True and False")
    if isinstance(given, pd.Series) and pd.api.types.is_bool_dtype(given):
        given = given.index[given]
    if not isinstance(given, pd.DataFrame):
        given, samples = pd.DataFrame({0: True}, list(given)), pd.Index([0])
    frame: pd.DataFrame = given
    names = frame.columns
    if not samples.isin(names).all() and names.is_unique:
        by_patient = tumours(frame.loc[:, ~names.isin(samples)])
        found = match_patients(samples.difference(names), by_patient.columns)
        renamed = by_patient[list(found.values())].set_axis(list(found), axis=1)
        frame = pd.concat([frame.loc[:, names.isin(samples)], renamed], axis=1)
    if not frame.columns.isin(samples).any():
        sides = f"the aberrations ({a_few(samples)}) and the differential genes ({a_few(names)})"
        raise InputError(f"no sample is shared between {sides}")
    if not (changed := events(frame, network.genes, samples, "differential genes")).nnz:
        raise _no_gene("differential", frame.index[frame.any(axis=1)], network)
    return changed


def _no_gene(kind: str, names: Iterable[Any], network: Network) -> InputError:
    return InputError(f"no {kind} gene ({a_few(names)}) is in the network ({a_few(network.genes)})")


def by_name(index: pd.Index) -> pd.Index:
    return index[np.argsort(index.to_numpy().astype(str), kind="stable")]
