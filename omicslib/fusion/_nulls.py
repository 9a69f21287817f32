"""What chance alone does to a gene's wiring: shuffles of two groups' labels, and mock cancers."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse, special

from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, a_few

Batch: TypeAlias = pd.Series | tuple[pd.Series, pd.Series] | None

_FEWEST_ARRANGEMENTS = 1000
_LEVEL, _CHANCE = 0.8, 0.99  # the quantile of genes that measures a shuffle's level; that of shuffles which caps it
_ENOUGH = 20  # mock cancers that reach the real distance, after which a gene's p is known well enough
_FIRST_DRAW, _LARGEST_DRAW = 64, 500_000  # mock cancers; and their entries, at a time
_FEWEST_MOCKS, _MOCKS_PER_GENE = 10_000, 40  # so that one gene alone can reach q = 0.025


@dataclass(frozen=True)
class Design:
    """The samples of each group that are used. For both in a row: their batches, and the blocks that hold a shuffle."""

    first: pd.Index
    second: pd.Index
    batches: pd.Series | None
    blocks: np.ndarray
    text: str

    def shuffles(self, count: int, seed: int) -> np.ndarray:
        """Orders of the samples, the true one first. The leading `len(first)` of each make the first group."""
        seats = np.argsort(self.blocks, kind="stable")
        noise = np.random.default_rng(seed).random((count, len(seats)))
        orders = np.tile(np.arange(len(seats)), (count + 1, 1))
        orders[1:, seats] = np.argsort(self.blocks + noise, axis=1)
        return orders


def design(first: pd.Index, second: pd.Index, batch: Batch) -> Design:
    """Samples of one name are a patient's, and only swap with each other. The rest mix within their batch."""
    pairs, parts = first.intersection(second), []
    smaller, larger = sorted([len(first), len(second)])
    if larger >= 2 * smaller and 2 * len(pairs) > smaller:
        # Swaps within these pairs would leave the large group almost as it is, and the test almost without power.
        first, second = (names.drop(pairs) if len(names) == larger else names for names in (first, second))
        parts.append(f"{len(pairs):,} samples of the larger group are left out, as their patients are in the other too")
        pairs = pairs[:0]
    names = first.append(second)
    paired, batches = names.isin(pairs), _batches(first, second, batch)
    blocks = np.zeros(len(names), dtype=int) if batches is None else pd.factorize(batches)[0]
    blocks[paired] = len(names) + pairs.get_indexer(names[paired])
    sizes, of_first = np.bincount(blocks), np.bincount(blocks, np.arange(len(names)) < len(first))
    ways = special.gammaln(sizes + 1) - special.gammaln(of_first + 1) - special.gammaln(sizes - of_first + 1)
    if batches is not None and ways.sum() < np.log(_FEWEST_ARRANGEMENTS):
        raise InputError("the groups cannot be told from `batch`: too few batches hold samples of both")
    free = "among all samples" if batches is None else f"within {batches.nunique():,} batches"
    within = [f"within {len(pairs):,} patients"] * bool(len(pairs)) + [free] * (not paired.all())
    text = "; ".join([f"labels are shuffled {', and otherwise '.join(within)}", *parts])
    return Design(first, second, batches, blocks, text)


def _batches(first: pd.Index, second: pd.Index, batch: Batch) -> pd.Series | None:
    if batch is None:
        return None
    given = batch if isinstance(batch, tuple) else (batch, batch)
    if len(given) != 2 or not all(isinstance(labels, pd.Series) and labels.index.is_unique for labels in given):
        raise InputError("batch must be a Series that names each sample once, or a pair of them, one for each group")
    labels = pd.concat([given[0].reindex(first).astype(object), given[1].reindex(second).astype(object)])
    if (missing := labels.isna()).any():
        raise InputError(f"{missing.sum():,} samples have no `batch`: {a_few(labels.index[missing])}")
    return labels.astype(str).reset_index(drop=True)


def p_values(scores: np.ndarray) -> np.ndarray:
    """Each gene's p, from scores x genes whose first row is of the true labels and the others of shuffles.

    Genes move together, so one unlucky split raises many scores at once. Each row's general level is therefore taken
    off, but no more of it than chance can give. All genes' standardised scores then make one null distribution, which
    reaches far smaller p-values than one gene's shuffles could.
    """
    z = _standard(np.log(np.maximum(scores, 1e-12), dtype=np.float32))
    level = np.quantile(z, _LEVEL, axis=1)
    z = _standard(z - np.minimum(level, np.quantile(level[1:], _CHANCE))[:, None].astype(np.float32))
    null = np.sort(z[1:], axis=None)
    p = (1 + null.size - np.searchsorted(null, z[0])) / (1 + null.size)
    return np.where(scores[0] > 1e-12, p, 1.0)


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-3)


def turnover_p(
    edges: sparse.csr_array, places: np.ndarray, cancer: np.ndarray, control: np.ndarray, rows: np.ndarray, seed: int
) -> np.ndarray:
    """The p-value of each of the `rows` of the uncut `edges`. `cancer` and `control` say which genes are expressed.

    A gene's profile depends on its own partners alone, so each gene draws mock cancers for just those, until enough
    have reached the real one (Besag and Clifford 1991). Small p-values are thus counted, and not read from a curve.
    """
    expressed = np.where(control, cancer[control].mean(), cancer[~control].mean() if not control.all() else 0)
    most = max(_FEWEST_MOCKS, _MOCKS_PER_GENE * len(rows))

    def one_gene(row: int) -> float:
        span = slice(edges.indptr[row], edges.indptr[row + 1])
        partners, rng = edges.indices[span], np.random.default_rng([seed, row])
        if (cancer[partners] == control[partners]).all():
            return 1.0
        own = edges.data[span, None] * places[partners]
        products = own @ own.T
        towards = products @ control[partners]

        def cosines(states: np.ndarray) -> np.ndarray:
            """With the control's profile, but for its length; of the states in which the gene has a partner."""
            states = states[states.any(axis=1)].astype(float)
            return states @ towards / np.sqrt(np.maximum(np.einsum("mp,mp->m", states @ products, states), 1e-30))

        real = cosines(cancer[None, partners])[0]
        real, reached, done, drawn = real + 1e-9 * abs(real), 0, 0, 0
        while drawn < most:
            count = min(max(_FIRST_DRAW, drawn), _LARGEST_DRAW // len(partners) + 1)
            hits = np.flatnonzero((mock := cosines(rng.random((count, len(partners))) < expressed[partners])) <= real)
            if reached + len(hits) >= _ENOUGH:
                return _ENOUGH / (done + hits[_ENOUGH - reached - 1] + 1)
            reached, done, drawn = reached + len(hits), done + len(mock), drawn + count
        return (reached + 1) / (done + 1)

    return np.array(thread_map(one_gene, rows.tolist(), "genes"))
