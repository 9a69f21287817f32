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
    """The rows that are gained and lost with a distant stretch, and not with their own: the name meant another gene."""
    around = np.rint(ndimage.uniform_filter1d(signs, NEIGHBOURS, axis=0))
    own = ((signs - around) ** 2).sum(axis=1)
    odd, stretches = np.flatnonzero(own > 0.02 * signs.shape[1]), around[::NEIGHBOURS]
    apart = (signs[odd] ** 2).sum(axis=1)[:, None] - 2 * signs[odd] @ stretches.T + (stretches**2).sum(axis=1)
    elsewhere = np.abs(apart.argmin(axis=1) - odd / NEIGHBOURS) > 2
    return np.isin(np.arange(len(signs)), odd[elsewhere & (apart.min(axis=1) < own[odd] / 2)])


def _places(genes: pd.Index) -> pd.DataFrame:
    ids = genome.human_genes()
    found = {} if genome.are_row_numbers(genes) else ids.entrez(genes)
    table = ids.table.loc[list(found.values()), ["chromosome", "start", "band"]].reset_index()
    return table.set_axis(list(found)).reindex(genes)
