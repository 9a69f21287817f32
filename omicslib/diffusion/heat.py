"""Insulated heat diffusion, the mediator score that multiplies two of them, and the sources of a gene's heat."""

from collections.abc import Hashable
from itertools import compress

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
    heat = TwoWayHeat(cohort, restart)
    cohort.warn_of_left_out("score zero")
    samples = aberrant.columns if isinstance(aberrant, pd.DataFrame) else cohort.samples.append(cohort.left_out)
    rows, columns = cohort.network.genes.get_indexer(network.genes), samples.get_indexer(cohort.samples)
    scores = np.zeros((len(samples), len(rows))).T

    def fill(block: slice) -> None:
        scores[:, columns[block]] = tie_and_rank(heat.forward(block) * heat.backward(block))[0][rows]

    thread_map(fill, blocks(len(cohort.samples)))
    return pd.DataFrame(scores, network.genes, samples, copy=False)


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
    table = _sources(cohort, adjacency, cohort.aberrant, genes.get_loc(gene), restart, top)
    places = genes.get_indexer(table["gene"]), cohort.samples.get_indexer(table["sample"])
    found = {
        kind: events(layer, genes, cohort.samples, "aberrations")
        for kind, layer in as_events(by_kind(aberrant)).items()
    }
    has = np.array([found[kind].astype(bool).toarray()[places] for kind in found]).T
    kinds = [", ".join(compress(found, row)) for row in has]
    sides = [table.assign(side="upstream", kind=kinds)]
    if cohort.differential is not None:
        table = _sources(cohort, adjacency.T, cohort.differential, genes.get_loc(gene), restart, top)
        sides.append(table.assign(side="downstream", kind="differential"))
    table = pd.concat([side for side in sides if len(side)] or sides[:1], ignore_index=True)
    order = np.argsort(cohort.samples.get_indexer(table["sample"]), kind="stable")
    return table.iloc[order][["sample", "side", "gene", "kind", "heat", "share", "direct"]].reset_index(drop=True)


def _sources(
    cohort: Cohort, adjacency: sparse.sparray, hits: sparse.csc_array, gene: int, restart: float, top: int | None
) -> pd.DataFrame:
    target = (np.arange(adjacency.shape[0]) == gene).astype(np.float64)
    reach = Solver(adjacency, restart, adjoint=True)(target[:, None])[:, 0]  # what a unit on each gene sends to it
    direct = adjacency @ target > 0
    tables = []
    for position, sample in enumerate(cohort.samples):
        column = min(position, hits.shape[1] - 1)
        sources = hits.indices[hits.indptr[column] : hits.indptr[column + 1]]
        heat = reach[sources] / len(sources)
        share = heat / (heat.sum() or 1)
        best = np.argsort(-share.round(10), kind="stable")[: np.count_nonzero(heat)][:top]
        columns = {"heat": heat[best], "share": share[best], "direct": direct[sources[best]]}
        tables.append(pd.DataFrame({"sample": sample, "gene": cohort.network.genes[sources[best]], **columns}))
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


class TwoWayHeat:
    """A cohort's forward and backward heat, a block of samples at a time."""

    def __init__(self, cohort: Cohort, restart: float) -> None:
        self.cohort = cohort
        self.along = Solver(cohort.network.adjacency, restart)
        self.against = Solver(cohort.network.adjacency.T, restart)
        self._shared: np.ndarray = np.ones((len(cohort.network.genes), 1))  # the backward heat, if all have the same
        if cohort.differential is not None and cohort.differential.shape[1] == 1:
            self._shared = self.against(unit_heat(cohort.differential))

    def forward(self, block: slice) -> np.ndarray:
        return self.along(unit_heat(self.cohort.aberrant[:, block]))

    def backward(self, block: slice) -> np.ndarray:
        if self.cohort.differential is not None and self.cohort.differential.shape[1] > 1:
            return self.against(unit_heat(self.cohort.differential[:, block]))
        return np.broadcast_to(self._shared, (len(self.cohort.network.genes), len(self.cohort.samples[block])))

    def ranks(self) -> np.ndarray:
        """Each sample's mid-ranks of the genes by score, 1 for the highest: genes x samples."""
        ranks = np.empty(self.cohort.aberrant.shape, dtype=np.float32)  # halves of whole numbers: exact

        def rank(block: slice) -> None:
            ranks[:, block] = tie_and_rank(self.forward(block) * self.backward(block))[1]

        thread_map(rank, blocks(len(self.cohort.samples)), "Diffusing")
        return ranks


def unit_heat(amounts: sparse.sparray | np.ndarray) -> np.ndarray:
    """Each column scaled to sum to one."""
    dense = amounts if isinstance(amounts, np.ndarray) else amounts.toarray()
    return dense / dense.sum(axis=0)


def blocks(count: int) -> list[slice]:
    return [slice(start, min(start + BLOCK, count)) for start in range(0, count, BLOCK)]
