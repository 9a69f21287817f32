"""Putting the genes of a user's files under common names, with a note of what matched."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from omicslib import genome
from omicslib.datasets.log import Log
from omicslib.datasets.sources import annotations
from omicslib.errors import InputError, a_few


def with_symbols(table: pd.DataFrame, data: str, log: Log, what: str, ids: str = "") -> pd.DataFrame:
    """A table by gene, with symbols in place of Entrez or Ensembl ids. `ids` is the setting `gene_ids`.

    Rows of one gene are merged: numbers by their mean, and calls by any. Its names may be ids, or symbols old and new.
    """
    if ids not in ("", "entrez", "names"):
        raise InputError(f'`gene_ids` is {ids}; it must be "entrez" or "names"')
    if not ids and genome.are_row_numbers(table.index):
        raise InputError(
            f"{what}: its genes are called {a_few(table.index)}, which look like row numbers: give a file with the "
            'genes\' names, or set `gene_ids` to "entrez" or "names"'
        )
    if ids == "entrez" or (not ids and genome.are_ids(table.index)):
        renamed = annotations.symbols(table.index, data)
        unknown = [gene for gene in table.index if gene not in renamed]
        if renamed:
            log.note(what, f"{len(renamed):,} gene ids were mapped to {len(set(renamed.values())):,} symbols")
        if renamed and unknown:
            log.note(what, f"{len(unknown):,} ids have no symbol in the gene table, and stay ids ({a_few(unknown)})")
    elif renamed := genome.second_names(table.index) if (table.dtypes == "bool").all() else {}:
        log.note(what, f"Merged as one gene: {a_few(f'{old} with {new}' for old, new in renamed.items())}")
    if not renamed:
        return table
    genes = table.groupby(pd.Index([renamed.get(name, name) for name in table.index], name="gene"), sort=False)
    return genes.any() if (table.dtypes == "bool").all() else genes.mean()


def translate(names: Iterable[Any], onto: Iterable[Any], data: str, log: Log, what: str) -> dict[Any, Any]:
    """Each gene's name in `onto`, matched directly or through the gene table. It is an error if none has one."""
    given, targets = list(dict.fromkeys(names)), list(onto)
    found = annotations.gene_ids(data).translate(given, targets)
    if not found:
        hint = "; `probes` maps probe ids to genes" if genome.are_probes(targets) or genome.are_probes(given) else ""
        raise InputError(f"{what}: none of its genes ({a_few(given)}) is among those analysed ({a_few(targets)}){hint}")
    renamed = sum(name != target for name, target in found.items())
    others = f", {renamed:,} of them under another name or id" if renamed else ""
    log.note(what, f"{len(found):,} of its {len(given):,} genes are among the {len(targets):,} analysed{others}")
    if 2 * renamed > len(found) and genome.are_human(given) != genome.are_human(targets):
        pairs = a_few(f"{name} as {target}" for name, target in found.items())
        log.caution(f"{what}: genes of two species are matched by symbol ({pairs}), which misses many orthologues.")
    return found


def positions(genes: Iterable[str], own: pd.DataFrame | None, data: str, log: Log) -> pd.DataFrame:
    """`chromosome`, `start` and `band` of the genes that have a position, in the user's table or the human genome."""
    wanted = list(genes)
    if own is not None:
        found = translate(own.index, wanted, data, log, "positions")
        table = own.loc[list(found)].rename(index=found)
    else:
        table = annotations.gene_ids(data).places(wanted)
        if not genome.are_human(wanted):
            log.caution(f"The genes ({a_few(wanted)}) are not human, so they have no positions: give `positions`.")
    table = table.reindex(columns=["chromosome", "start", "band"]).dropna(subset=["chromosome", "start"])
    log.note("Gene positions", f"{len(table):,} of {len(wanted):,} genes have one")
    return table.astype({"start": int, "band": object}).fillna({"band": ""}).rename_axis("gene")
