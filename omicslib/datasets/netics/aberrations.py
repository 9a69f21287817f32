"""A cohort's mutations and copy number over all genes, with what `diffusion.netics` needs to allow for passengers."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from omicslib import io
from omicslib.datasets.inputs import Inputs
from omicslib.datasets.netics.passengers import passenger_rates
from omicslib.datasets.sources import annotations, somatic
from omicslib.datasets.sources.annotations import todays_symbols
from omicslib.errors import InputError, a_few
from omicslib.network import Network
from omicslib.preprocess import events, samples

Events = tuple[dict[str, pd.DataFrame], dict[str, Any]]  # the tables by kind, and the options of `diffusion.netics`


def own_events(inputs: Inputs, network: Network, max_mutated: int | None = None) -> Events:
    """The user's `aberrations` and `copy_number`, either of which may be absent, and their `panel` and `background`."""
    kinds: dict[str, pd.DataFrame] = {}
    options = _own_options(inputs, network)
    copies = inputs.path("copy_number")
    if path := inputs.path("aberrations"):
        mutated = inputs.read_file(path, io.read_aberrations)
        silent = inputs.files.read(path, io.read_aberrations, quiet=True, silent=True)
        if silent.empty and not copies and _is_gistic(inputs, path):
            copies = path
        else:
            kinds["mutation"] = over_all_genes(inputs, mutated, network, path.name)
        if not silent.empty:
            options["silent"] = samples.tumours(_merged(silent, _names(inputs, silent.index, network)))
            inputs.note(path.name, f"{options['silent'].to_numpy().sum():,} silent mutations measure its passengers")
    if copies:
        calls = over_all_genes(inputs, inputs.read_file(copies, io.read_copy_number), network, copies.name)
        kinds["copy number"] = named_as(calls, kinds["mutation"].columns, copies.name) if kinds else calls
    if max_mutated is not None and path and "mutation" in kinds:
        ultra = kinds["mutation"].columns.difference(
            events.without_ultramutators(kinds["mutation"], max_mutated).columns
        )
        inputs.note(path.name, f"{len(ultra):,} tumours with over {max_mutated:,} mutated genes left out")
        kinds = {kind: table.drop(columns=ultra, errors="ignore") for kind, table in kinds.items()}
        if "silent" in options:
            options["silent"] = options["silent"].drop(columns=ultra)
    return kinds, options


def public_events(inputs: Inputs, network: Network, cohort: str, max_mutated: int = 1000) -> Events:
    """A TCGA cohort's mutations, with passenger rates that were fitted without it."""
    mutated = over_all_genes(inputs, public_mutations(inputs, cohort, max_mutated), network, f"{cohort} aberrations")
    silent = somatic.mutations(cohort, max_mutated, silent=True)
    options = {"silent": _merged(silent, _names(inputs, silent.index, network)), "background": passenger_rates(cohort)}
    return {"mutation": mutated}, options | _own_options(inputs, network)


def public_mutations(inputs: Inputs, cohort: str, max_mutated: int = 1000) -> pd.DataFrame:
    kept, everyone = somatic.mutations(cohort, max_mutated), somatic.mutations(cohort, 10**6).shape[1]
    others = f"{everyone - kept.shape[1]} with over {max_mutated:,} mutated genes left out"
    inputs.note(f"{cohort} aberrations", f"Non-silent mutations of {kept.shape[1]:,} tumours; {others}")
    return kept


def over_all_genes(inputs: Inputs, table: pd.DataFrame, network: Network, what: str) -> pd.DataFrame:
    """Calls with one row for each gene, under the network's name if it has one, and one tumour for each patient."""
    if table.empty:
        raise InputError(f"{what}: it has no aberration that counts")
    return one_tumour_each(inputs, _merged(table, _names(inputs, table.index, network, what)), what)


def one_tumour_each(inputs: Inputs, table: pd.DataFrame, what: str) -> pd.DataFrame:
    kept = samples.tumours(table)
    if others := table.shape[1] - kept.shape[1]:
        inputs.note(what, f"One tumour for each of {kept.shape[1]:,} patients; {others:,} other samples left out")
    return kept


def named_as(table: pd.DataFrame, patients: pd.Index, what: str) -> pd.DataFrame:
    """The table with its samples named as in the aberrations. Others stay, under their own names."""
    found = samples.match_patients(table.columns, patients)
    if not found:
        raise InputError(f"{what}: none of its samples ({a_few(table.columns)}) has aberrations ({a_few(patients)})")
    return table.rename(columns=found)


def _names(inputs: Inputs, genes: pd.Index, network: Network, what: str = "") -> dict[Any, Any]:
    """Each name's gene, as the network calls it. With `what`, the log says how many it has, and none is an error."""
    public = not inputs.path("network")  # its download has brought HGNC's record of renamed genes too
    today = todays_symbols(genes) if public else {}
    first = {gene: gene if gene in network.genes else today.get(gene, gene) for gene in genes}
    found = annotations.gene_ids(inputs.data).translate(first.values(), network.genes)
    if what and not found:
        raise InputError(f"{what}: none of its genes ({a_few(genes)}) is in the network ({a_few(network.genes)})")
    if what:
        inputs.note(
            what, f"{len(found):,} of its {len(genes):,} genes are in the network; the rest can only be drivers"
        )
    names = {gene: found.get(name, name) for gene, name in first.items()}
    if what and (twice := pd.Series(names).loc[lambda name: name.duplicated()]).size:
        inputs.note(what, f"{twice.nunique():,} genes had two names, which were merged ({a_few(twice.unique())})")
    return names


def _merged(table: pd.DataFrame, names: dict[Any, Any]) -> pd.DataFrame:
    """One row for each gene: a mutation under either name counts, and copy number is the first row's."""
    table = table.rename(index=names)
    if (table.dtypes == "bool").all():
        return table.groupby(level=0).any() if table.index.has_duplicates else table
    return table[~table.index.duplicated()]


def _is_gistic(inputs: Inputs, path: Path) -> bool:
    with suppress(InputError):
        return not inputs.files.read(path, io.read_copy_number, quiet=True).isin([0, 1]).all(axis=None)
    return False


def _own_options(inputs: Inputs, network: Network) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if panel := inputs.read("panel", io.read_gene_list):
        options["panel"] = sorted(set(_names(inputs, pd.Index(panel), network).values()))
    if (table := inputs.read("background", io.read_table)) is not None:
        if table.shape[1] != 2 or table.dtypes.iloc[1].kind not in "if":
            raise InputError(f"{inputs.path('background')}: it needs a header and two columns: the gene and its rate")
        rates = table.iloc[:, 1].set_axis(table.iloc[:, 0].astype(str)).dropna()
        options["background"] = rates.groupby(_names(inputs, rates.index.unique(), network)).max()
    return options
