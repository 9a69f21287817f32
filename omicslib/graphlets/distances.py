"""Distances between genes, and between whole networks, built on orbit counts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from omicslib.errors import InputError, a_few

__all__ = ["correlation_distances", "correlation_matrix", "orbit_distance"]

# The 11 orbits that do not follow from the others (Yaveroğlu et al. 2014), each with the number of orbits that affect
# it (Milenković and Pržulj 2008).
_AFFECTED_BY = pd.Series([1, 2, 2, 3, 4, 3, 3, 4, 3, 4, 4], index=[f"o{i}" for i in (0, 1, 2, *range(4, 12))])


def orbit_distance(counts_a: pd.DataFrame, counts_b: pd.DataFrame) -> pd.Series:
    r"""How differently each gene is wired in two networks: the graphlet degree vector distance, in [0, 1).

    For a gene with counts :math:`a_i` and :math:`b_i` of the 11 non-redundant orbits, this is the weighted mean of
    :math:`|\log(a_i + 1) - \log(b_i + 1)| / \log(\max(a_i, b_i) + 2)`.
    The weight is :math:`1 - \log o_i / \log 73`, where :math:`o_i` orbits affect orbit i.

    Parameters
    ----------
    counts_a, counts_b
        What `orbit_counts` returns for each network.

    Returns
    -------
    The distance of each gene that both tables have, in the order of the first.

    References
    ----------
    Malod-Dognin et al. (2019), Nature Communications 10, 805, equations 15 and 16.

    Examples
    --------
    >>> from omicslib import Network, graphlets
    >>> before = graphlets.orbit_counts(Network.from_edges([("A", "B"), ("C", "D")]))
    >>> after = graphlets.orbit_counts(Network.from_edges([("A", "B"), ("C", "D"), ("D", "E")]))
    >>> orbit_distance(before, after).round(3).to_dict()
    {'A': 0.0, 'B': 0.0, 'C': 0.063, 'D': 0.098}
    """
    genes = counts_a.index[counts_a.index.isin(counts_b.index)]
    if genes.empty:
        raise InputError(f"the two networks share no gene: {a_few(counts_a.index)} against {a_few(counts_b.index)}")
    a, b = (_non_redundant(counts)[counts.index.get_indexer(genes)] for counts in (counts_a, counts_b))
    weights = 1 - np.log(_AFFECTED_BY.to_numpy()) / np.log(73)
    apart = np.abs(np.log1p(a) - np.log1p(b)) / np.log(np.maximum(a, b) + 2)
    return pd.Series((apart * weights).sum(axis=1) / weights.sum(), index=genes, name="distance")


def correlation_matrix(counts: pd.DataFrame) -> pd.DataFrame:
    """A network's signature: Spearman's correlation, over its genes, between the 11 non-redundant `orbit_counts`.

    One more gene, with every count 1, keeps the correlation defined for an orbit that never occurs (Yaveroğlu et al.
    2014). An orbit that is 1 for every gene is still constant, and correlates with no other.
    """
    values = np.vstack([_non_redundant(counts), np.ones(len(_AFFECTED_BY))])
    ranks = pd.DataFrame(values).rank().to_numpy() - (len(values) + 1) / 2
    products = np.einsum("gi,gj->ij", ranks, ranks)
    lengths = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), 1))
    correlations = np.clip(products / np.outer(lengths, lengths), -1, 1)
    np.fill_diagonal(correlations, 1)
    return pd.DataFrame(correlations, index=_AFFECTED_BY.index.rename("orbit"), columns=_AFFECTED_BY.index)


def correlation_distances(matrices: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """GCD-11 between every two networks: the Euclidean distance between their `correlation_matrix`'s upper halves."""
    if not matrices:
        raise InputError("there is no network to compare")
    upper = [matrix.to_numpy()[np.triu_indices(len(matrix), 1)] for matrix in matrices.values()]
    return pd.DataFrame(squareform(pdist(upper)), index=list(matrices), columns=list(matrices))


def _non_redundant(counts: pd.DataFrame) -> np.ndarray:
    if counts.index.has_duplicates:
        raise InputError(f"the orbit counts name these genes twice: {a_few(counts.index[counts.index.duplicated()])}")
    values = counts.reindex(columns=_AFFECTED_BY.index).to_numpy(dtype=float)
    usable = (np.isfinite(values) & (values >= 0)).all(axis=0)
    if not usable.all():
        raise InputError(f"the counts of these orbits are missing or negative: {a_few(_AFFECTED_BY.index[~usable])}")
    return values
