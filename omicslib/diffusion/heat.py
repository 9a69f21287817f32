"""Insulated heat diffusion, the mediator score that multiplies two of them, and the sources of a gene's heat."""

from collections.abc import Hashable
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib.base.parallel import thread_map
from omicslib.diffusion._cohort import Aberrations, Cohort, Differential, as_events, by_kind, events, match
from omicslib.diffusion._solver import BLOCK, Solver, tie_and_rank
from omicslib.errors import InputError, a_few, require_count
from omicslib.network import Network

__all__ = ["diffuse", "explain", "mediator_scores", "usable_samples"]


def diffuse(network: Network, heat: pd.DataFrame, restart: float = 0.4, backward: bool = False) -> pd.DataFrame:
    r"""Spread each column of `heat` along the edges, or with `backward` against them, until it settles.

    Solves :math:`x = \beta s + (1 - \beta) W^T x`, where `W` is the adjacency matrix with rows scaled to sum to one
    and :math:`\beta` is `restart` (Dimitrakopoulos et al. 2018, section 2.2). Heat that reaches a gene with no
    outgoing edge goes no further. Genes that the network lacks are ignored.

    Parameters
    ----------
    network
        A directed network.
    heat
        Genes x samples. Genes that it lacks start cold.
    restart
        The share of the heat that a gene holds back at each step, from 0.001 to 1.
    backward
        Whether heat flows against the edges.

    Returns
    -------
    The settled heat, as the network's genes x samples.

    Examples
    --------
    >>> chain = Network.from_edges([("A", "B"), ("B", "C")], directed=True)
    >>> diffuse(chain, pd.DataFrame({"s": {"A": 1.0}}))["s"].round(3).tolist()
    [0.4, 0.24, 0.144]
    """
    if not heat.index.isin(network.genes).any():
        raise InputError(f"no gene with heat ({a_few(heat.index)}) is in the network ({a_few(network.genes)})")
    sources = heat.groupby(level=0).sum(min_count=1).reindex(network.genes, fill_value=0).to_numpy(dtype=np.float64)
    if not (np.isfinite(sources) & (sources >= 0)).all():
        raise InputError("heat must be finite and not negative")
    solver = Solver(network.adjacency.T if backward else network.adjacency, restart)
    settled = thread_map(lambda block: solver(sources[:, block]), blocks(heat.shape[1]))
    return pd.DataFrame(np.hstack([sources[:, :0], *settled]), network.genes, heat.columns)


def mediator_scores(
    network: Network, aberrant: Aberrations, differential: Differential = None, restart: float = 0.4
) -> pd.DataFrame:
    """How well each gene links a sample's aberrations to its expression changes: genes x samples.

    One unit of heat, shared equally among the sample's aberrant genes, diffuses along the edges. Another, shared
    among its differential genes, diffuses against them. The score is the product of the two.

    Parameters
    ----------
    network, aberrant, differential, restart
        As for `netics`. Of GISTIC's calls, only -2 and 2 count. TCGA aliquots and patients match by patient.

    Returns
    -------
    The network's genes x samples. A sample with nothing to diffuse scores zero throughout, with a warning. Scores
    that agree to ten digits are returned exactly equal.

    References
    ----------
    Dimitrakopoulos et al. (2018), Bioinformatics 34, 2441, section 2.2.

    Examples
    --------
    >>> chain = Network.from_edges([("A", "B"), ("B", "C")], directed=True)
    >>> mediator_scores(chain, pd.DataFrame({"tumour": {"A": True}}), ["C"])["tumour"].round(4).tolist()
    [0.0576, 0.0576, 0.0576]
    """
    cohort = match(network, aberrant, differential)
    scores = pd.DataFrame(two_way_heat(cohort, restart), cohort.network.genes, cohort.samples, copy=False)
    cohort.warn_of_left_out("score zero")
    samples = aberrant.columns if isinstance(aberrant, pd.DataFrame) else cohort.samples.append(cohort.left_out)
    return scores.reindex(index=network.genes, columns=samples, fill_value=0.0)


def usable_samples(network: Network, aberrant: Aberrations, differential: Differential = None) -> pd.Index:
    """The samples that have an aberrant gene and a differential gene in the network: those of the paper's rank sum."""
    return match(network, aberrant, differential).samples


def explain(
    network: Network,
    aberrant: Aberrations,
    differential: Differential,
    gene: Hashable,
    restart: float = 0.4,
    top: int | None = 5,
) -> pd.DataFrame:
    """Split the heat that reaches `gene` among its sources, sample by sample.

    Diffusion is linear, so the split is exact. The mediator can be among its own sources.

    Parameters
    ----------
    network, aberrant, differential, restart
        As for `netics`.
    gene
        A gene of the network.
    top
        How many sources each side of each sample keeps; all with None.

    Returns
    -------
    A row has the `sample`; the `side`, "upstream" for an aberration and "downstream" for a differential gene; that
    `gene`; the `kind` of event, from the keys of `aberrant` if it is a dict; the `heat` that it sends and its `share`
    of that side's; and whether an edge joins the two (`direct`).

    Examples
    --------
    >>> chain = Network.from_edges([("A", "B"), ("B", "M"), ("M", "X")], directed=True)
    >>> hit = {"mutation": pd.DataFrame({"s": {"A": True}}), "methylation": pd.DataFrame({"s": {"B": True}})}
    >>> explain(chain, hit, ["X"], "M")
      sample        side gene          kind   heat  share  direct
    0      s    upstream    B   methylation  0.120  0.625    True
    1      s    upstream    A      mutation  0.072  0.375   False
    2      s  downstream    X  differential  0.240  1.000    True
    """
    cohort = match(network, aberrant, differential)
    genes, adjacency = cohort.network.genes, cohort.network.adjacency
    if gene not in genes:
        raise InputError(f"{gene} is not in the network ({a_few(genes)})")
    if top is not None:
        require_count("top", top, 1, 1_000_000)
    target, tables = (genes == gene).astype(np.float64), []
    sides: Any = {"upstream": (adjacency, cohort.aberrant), "downstream": (adjacency.T, cohort.differential)}
    for side, (edges, hits) in sides.items():
        reach = Solver(edges, restart, adjoint=True)(target[:, None])[:, 0]  # what a unit on each gene sends to it
        direct = edges @ target > 0
        for position, sample in enumerate(cohort.samples if hits is not None else ()):
            column = min(position, hits.shape[1] - 1)
            sources = hits.indices[hits.indptr[column] : hits.indptr[column + 1]]
            heat = reach[sources] / len(sources)
            share = heat / (heat.sum() or 1)
            best = np.argsort(-share.round(10), kind="stable")[: np.count_nonzero(heat)][:top]
            names = {"sample": sample, "side": side, "gene": genes[sources[best]], "kind": ""}
            amounts = {"heat": heat[best], "share": share[best], "direct": direct[sources[best]]}
            tables.append(pd.DataFrame(names | amounts))
    table = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    rows, columns = genes.get_indexer(table["gene"]), cohort.samples.get_indexer(table["sample"])
    kinds = as_events(by_kind(aberrant))
    has = [events(layer, genes, cohort.samples, "aberrations").toarray()[rows, columns] for layer in kinds.values()]
    own_kinds = [", ".join(compress(kinds, row)) for row in np.transpose(has)]
    table["kind"] = np.where(table["side"] == "upstream", own_kinds, "differential").tolist()
    return table.iloc[np.argsort(columns, kind="stable")].reset_index(drop=True)


def two_way_heat(cohort: Cohort, restart: float, ranked: bool = False) -> np.ndarray:
    """Genes x samples: forward times backward heat; or if `ranked`, each sample's mid-ranks by it, 1 the highest."""
    along, against = Solver(cohort.network.adjacency, restart), Solver(cohort.network.adjacency.T, restart)
    changed = cohort.differential
    shared = mean_backward_heat(cohort, restart)[:, None]
    result = np.empty(cohort.aberrant.shape, np.float32 if ranked else np.float64)  # a mid-rank is exact in float32

    def fill(block: slice) -> None:
        backward = shared if changed is None or changed.shape[1] == 1 else against(unit_heat(changed[:, block]))
        result[:, block] = tie_and_rank(along(unit_heat(cohort.aberrant[:, block])) * backward)[ranked]

    thread_map(fill, blocks(len(cohort.samples)), "Diffusing")
    return result


def mean_backward_heat(cohort: Cohort, restart: float) -> np.ndarray:
    """The mean over the samples, which is one diffusion because diffusion is linear; 1 without differential genes."""
    if (changed := cohort.differential) is None:
        return np.ones(len(cohort.network.genes))
    pooled = changed @ (1 / changed.sum(axis=0))
    return Solver(cohort.network.adjacency.T, restart)(unit_heat(pooled[:, None]))[:, 0]


def unit_heat(amounts: sparse.sparray | np.ndarray) -> np.ndarray:
    """Each column scaled to sum to one."""
    dense = amounts if isinstance(amounts, np.ndarray) else amounts.toarray()
    return dense / dense.sum(axis=0)


def blocks(count: int) -> list[slice]:
    return [slice(start, min(start + BLOCK, count)) for start in range(0, count, BLOCK)]
