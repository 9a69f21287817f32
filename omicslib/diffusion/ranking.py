"""NetICS for a cohort: drivers and mediators by their evidence, with the paper's sum of ranks beside them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from omicslib.base.parallel import thread_map
from omicslib.diffusion._cohort import Aberrations, Differential, match
from omicslib.diffusion.heat import TwoWayHeat
from omicslib.diffusion.mediators import prioritise
from omicslib.errors import require_count
from omicslib.network import Network

__all__ = ["netics"]


def netics(
    network: Network,
    aberrant: Aberrations,
    differential: Differential = None,
    restart: float = 0.4,
    seed: int = 0,
    redraws: int = 64,
    background: pd.Series | pd.DataFrame | None = None,
    *,
    silent: pd.DataFrame | pd.Series | None = None,
    panel: Iterable[Any] | None = None,
    known: Iterable[Any] | None = None,
    fold_change: pd.Series | None = None,
    variants: pd.DataFrame | None = None,
    literature: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Rank a cohort's genes as drivers, or as mediators on which several drivers converge.

    A driver has more, or other, events than passengers would give it (see `recurrence`). Each such gene is a source of
    heat, with a bounded weight. A mediator gets more heat, from all its sources but the largest, than it would if the
    weights were dealt at random to degree-matched genes.

    Parameters
    ----------
    network
        A directed network, under the same gene names as the other inputs.
    aberrant
        Bool genes x samples of mutations, over all genes and not only the network's; or a dict of tables by kind. The
        kind "copy number" is GISTIC's calls from -2 to 2, in genome order. "methylation" and "miRNA" are bool, with a
        row for everything that was measured. Any other kind is taken for mutations.
    differential
        Bool genes x samples, or one list of genes for every sample. With None, only the forward heat is used.
    restart
        The share of the heat that a gene holds back at each step, from 0.001 to 1.
    seed, redraws
        The seed and the number of the permutations behind `z`; `p` needs none. With `redraws=0` the result is only the
        paper's ranking: the network's genes by `rank_sum`, with `median_rank`, `robust_rank` and `degree`.
    background
        Each gene's relative rate of passengers, such as its length, in place of the embedded rates of human genes; or
        the table of `datasets.passenger_rates`. A gene that it lacks may have the rate of any human gene.
    silent
        The cohort's synonymous mutations, as bool genes x samples or as counts by gene. They refine the rates.
    panel
        The genes that were sequenced. Without it, a panel is recognised by the many genes that have no mutation.
    known, fold_change
        Known drivers, and each gene's log2 fold change. They are shown in the table, and change no result.
    variants
        The table of `io.read_variants`, for the tests of truncating variants and hotspots. Its silent rows serve as
        `silent`; the others count only where `aberrant` has the call.
    literature
        The table of `datasets.cancermine`. It helps to name a locus, and to tell a one-gene peak from a germline one.

    Returns
    -------
    A row for each gene of the network or of `aberrant`, highest `score` first.

    - `score`: -log10 of twice the lesser of `p_driver`, with the prior below, and `p_mediator`; plus `heat`.
    - `p`: the test that the gene is a driver or a mediator. `p_count`, `p_truncating` and `p_hotspot` make `p_driver`.
    - `q`: the false discovery rate, with a prior that favours genes of high degree; `q_unweighted` is without it.
      Loci and mediators have Bonferroni's correction, and no prior.
    - `role`: "driver" or "mediator", whichever has the lower p; "" if `p` is above 0.05.
    - `group`: the gene that leads the finding to which this one belongs: the peak of its amplicon, a better mediator
      with the same sources, or the one driver whose neighbour it is. A gene that leads has its own name.
    - `kind`, `observed`, `expected`: the gene's most telling kind of event, and the tumours that have it.
    - `detail`, `peers`: what its variants show, or why its locus has its name; and the other genes at that peak.
    - `sources`: the upstream genes that send it most heat.
    - `heat`: from 0 to 1, the gene's place by the product of the heat that arrives from sources and the backward heat.
    - `z`: by how many standard deviations the arriving heat exceeds that of permuted weights.
    - `degree`, `known_driver`, `log2_fold_change`: the last two are missing unless given.
    - `rank_sum`, the paper's statistic, `median_rank` and `robust_rank`: three ways to combine the samples' ranks by
      `mediator_scores`. Low is good, and all three favour hubs. They are missing for genes outside the network.

    `attrs["notes"]` says what was assumed. `attrs["left_out"]` lists the samples with nothing to diffuse, which the
    three rank statistics leave out, with a warning. The order of genes, edges and samples has no effect, except that
    the rows of copy number are taken for the genome's order.

    Notes
    -----
    The differential genes are taken as given. The limits are 300 million genes x samples and 10,000 redraws.

    References
    ----------
    Dimitrakopoulos et al. (2018), Bioinformatics 34, 2441. Robust rank aggregation: Kolde et al. (2012),
    Bioinformatics 28, 573.

    Examples
    --------
    >>> funnel = Network.from_edges([("A", "M"), ("B", "M"), ("M", "X"), ("M", "Y")], directed=True)
    >>> aberrant = pd.DataFrame({"one": {"A": True, "B": False}, "two": {"A": False, "B": True}})
    >>> netics(funnel, aberrant, ["X", "Y"], redraws=0)["rank_sum"].to_dict()
    {'M': 2.0, 'A': 7.0, 'B': 7.0, 'X': 7.0, 'Y': 7.0}
    """
    require_count("redraws", redraws, 0, 10_000)
    if isinstance(differential, Iterator):  # it is read twice
        differential = list(differential)
    cohort = match(network, aberrant, differential)
    if redraws:
        options: dict[str, Any] = {"silent": silent, "panel": panel, "known": known, "fold_change": fold_change}
        options |= {"variants": variants, "literature": literature}
        table = prioritise(network, aberrant, differential, restart, seed, redraws, background, **options)
    ranks = TwoWayHeat(cohort, restart).ranks()
    cohort.warn_of_left_out("are left out of the rank sum")
    papers = pd.DataFrame({"rank_sum": ranks.sum(axis=1, dtype=np.float64)}, cohort.network.genes)
    papers["median_rank"], papers["robust_rank"] = np.median(ranks, axis=1).astype(np.float64), _robust_rank(ranks)
    if redraws:
        return table.assign(**papers)
    papers = papers.assign(degree=cohort.network.degree()).sort_values("rank_sum", kind="stable")
    papers.attrs["left_out"] = list(cohort.left_out)
    return papers


def _robust_rank(ranks: np.ndarray) -> np.ndarray:
    """The least, over k, of the chance that the k-th best of uniform ranks is as good as the gene's k-th best."""
    genes, samples = ranks.shape
    k = np.arange(1, samples + 1)

    def least(rows: np.ndarray) -> np.ndarray:
        share = np.sort(rows).astype(np.float64) / genes
        # A binomial tail lies between its first term and Chernoff's bound, so only a few k can be the least.
        powers = special.xlogy(k, share) + special.xlog1py(samples - k, -share)
        first = powers - special.betaln(k, samples + 1 - k) - np.log(k)
        bound = powers - special.xlogy(k, k / samples) - special.xlog1py(samples - k, -k / samples)
        row, column = np.nonzero(first <= np.where(share < k / samples, bound, 0).min(axis=1, keepdims=True) + 1e-9)
        chances = np.ones(share.shape)
        chances[row, column] = special.betainc(k[column], samples + 1 - k[column], share[row, column])
        return chances.min(axis=1)

    return np.concatenate(thread_map(least, np.array_split(ranks, genes // 1000 + 1)))
