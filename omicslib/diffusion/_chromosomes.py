"""Where the rows of a table of copy number lie in the human genome, and which of those places break easily."""

import numpy as np
import pandas as pd
from scipy import ndimage

from omicslib import genome

GIANT = 500_000  # bases
NEIGHBOURS = 21  # genes


def in_genome_order(calls: pd.DataFrame) -> pd.DataFrame:
    """The rows as they are, unless they are human genes that are plainly not in order.

    Then they are sorted, without those whose place is unknown or wrong: a row out of place looks like a focal event.
    """
    places = _places(calls.index).dropna(subset="start")
    jumps = (places["chromosome"] != places["chromosome"].shift()).sum()
    if len(places) < len(calls) / 2 or jumps <= places["chromosome"].nunique() + len(places) / 10:
        return calls
    calls = calls.loc[places.sort_values(["chromosome", "start", "entrez"]).index]
    return calls[~_misplaced(np.sign(calls.to_numpy(dtype=np.float32)))]


def in_giants(genes: pd.Index) -> np.ndarray:
    """Whether each gene is as long as those of the fragile sites, such as FHIT and MACROD2, or starts inside one.

    The genes are in genome order, and one with no known place goes with the gene before it.
    """
    every = genome.human_genes().table.dropna(subset="start").sort_values(["chromosome", "start"])
    ends = (every["start"] + every["length"]).where(every["length"] > GIANT, 0)
    inside = every.index[every["start"] < ends.groupby(every["chromosome"]).cummax()]
    places = _places(genes)
    return (places["entrez"].isin(inside).astype(float).where(places["start"].notna()).ffill() == 1).to_numpy()


def arms(genes: pd.Index) -> pd.Series | None:
    """The chromosome arm of each gene, for genes in genome order. None unless most are human genes."""
    arm = _places(genes)["band"].astype("string").str.extract(r"^(\w+?[pq])", expand=False).fillna("")
    # A gene that is unknown, or that an old name puts elsewhere, takes the arm of the genes before it.
    known = arm[arm != ""]
    agreed = known[(known == known.shift(1, fill_value="")) & (known == known.shift(-1, fill_value=""))]
    return agreed.reindex(genes).ffill().bfill().astype(str) if len(agreed) >= len(genes) / 2 else None


def _misplaced(signs: np.ndarray) -> np.ndarray:
    """The rows that are gained and lost with another stretch, and not with their own, as when a name has moved."""
    from sklearn.metrics import pairwise_distances_argmin_min

    around = np.rint(ndimage.uniform_filter1d(signs, NEIGHBOURS, axis=0))
    own = ((signs - around) ** 2).sum(axis=1)
    odd = own > 0.02 * signs.shape[1]
    # Only rows that agree with their surroundings are compared with, so a stray twin cannot displace a focal gene.
    others = np.flatnonzero(~odd)[::5]
    if not (odd.any() and len(others)):
        return np.zeros_like(odd)
    nearest, distance = pairwise_distances_argmin_min(signs[odd], signs[others], metric="sqeuclidean")
    odd[odd] = (np.abs(others[nearest] - np.flatnonzero(odd)) > NEIGHBOURS // 2) & (distance < own[odd] / 2)
    return odd


def _places(genes: pd.Index) -> pd.DataFrame:
    ids = genome.human_genes()
    found = {} if genome.are_row_numbers(genes) else ids.entrez(genes)
    table = ids.table.loc[list(found.values()), ["chromosome", "start", "band"]].reset_index()
    return table.set_axis(list(found)).reindex(genes)
