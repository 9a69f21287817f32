"""Aberration events that need more than reading a file: the rule for ultramutators, and miRNAs with their targets."""

import re

import pandas as pd

from omicslib.errors import InputError, a_few
from omicslib.network import Network

_MIRNA = re.compile(r"((?:[a-z]{3}-)?(?:mir|let)-?\d+[a-z]*)(-\d)?(-[35]p)?\*?")

__all__ = ["mirna_events", "mirna_family", "without_ultramutators"]


def without_ultramutators(mutations: pd.DataFrame, max_mutated: int = 1000) -> pd.DataFrame:
    """The columns of bool genes x samples with at most `max_mutated` mutated genes. It is an error if none has."""
    kept = mutations.loc[:, mutations.sum() <= max_mutated]
    if not kept.shape[1]:
        raise InputError(f"every sample has more than max_mutated = {max_mutated} mutated genes")
    return kept


def mirna_family(name: str) -> str:
    """The name that a miRNA's loci and mature arms share. Expression is listed by the one, and targets by the other."""
    return match[1] if (match := _MIRNA.fullmatch(str(name).lower())) else name


def mirna_events(mirnas: pd.DataFrame, genes: pd.DataFrame, targets: Network) -> pd.DataFrame:
    """miRNAs x shared samples: True where a miRNA and one of its `targets` are both called (NetICS's section 2.2)."""
    edges = targets.edges()
    for what, ours, theirs in (
        ("sample is shared between the miRNAs ({}) and the genes ({})", mirnas.columns, genes.columns),
        ("measured miRNA ({}) is in the table of targets ({})", mirnas.index, edges["source"].unique()),
        ("measured gene ({}) is a target of a miRNA ({})", genes.index, edges["target"].unique()),
    ):
        if not ours.isin(theirs).any():
            raise InputError("no " + what.format(a_few(ours), a_few(theirs)))
    calls = mirnas.loc[mirnas.index.isin(edges["source"]), mirnas.columns.isin(genes.columns)]
    changed = genes.reindex(targets.genes, fill_value=False)[calls.columns].to_numpy(dtype=float)
    return calls & (targets.adjacency[targets.genes.get_indexer(calls.index)] @ changed > 0)
