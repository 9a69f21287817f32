"""Gene sets in a list or along a ranking, and the false discovery rate."""

from collections.abc import Collection, Iterable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import scipy

from omicslib.errors import InputError, a_few, require_count, require_unique

__all__ = ["Shortlists", "enrichment", "fdr", "gsea", "hit_rates", "overlap_p"]

_GSEA_BATCH = 200  # gseapy keeps a curve over all genes for each set, about 1 MB, so it gets few sets at a time
_STRATA, _LEAST_IN_STRATUM = 100, 20
_COLUMNS = ["tested", "hits", "rate", "others", "of", "fold", "p", "p_depleted", "low", "high"]
_MATCHED = ["like_degree", "fold_matched", "p_matched"]


def fdr(p: Any) -> Any:
    """Benjamini-Hochberg q-values of a Series or a vector. A missing p stays missing, and is not counted as a test."""
    q = np.array(p, dtype=float)
    if ((q < 0) | (q > 1)).any():
        raise InputError("p-values must lie between 0 and 1")
    q[~np.isnan(q)] = scipy.stats.false_discovery_control(q[~np.isnan(q)])
    return pd.Series(q, index=p.index, name="q") if isinstance(p, pd.Series) else q


def overlap_p(overlap: Any, total: Any, first: Any, second: Any) -> np.ndarray:
    """The chance that random sets of sizes `first` and `second`, of `total` genes, share `overlap` or more."""
    cases = np.stack(np.broadcast_arrays(overlap, total, first, second), axis=-1).astype(np.int64)
    # SciPy sums each tail anew, so every distinct case is computed only once.
    distinct, which = np.unique(cases.reshape(-1, 4), axis=0, return_inverse=True)
    p, shared = np.ones(len(distinct)), distinct[:, 0] > 0
    p[shared] = scipy.stats.hypergeom.sf(distinct[shared, 0] - 1, *distinct[shared, 1:].T).clip(0, 1)
    return p[which].reshape(cases.shape[:-1])


def enrichment(
    genes: Iterable[str], gene_sets: Mapping[str, Collection[str]], background: Iterable[str]
) -> pd.DataFrame:
    r"""Test each set for holding more of `genes` than chance would give it, most significant first.

    Only genes in `background` count. With M of those, K in the set, N in `genes` and X in both (`overlap`), `fold` is
    :math:`(X / N) / (K / M)` and `p` is the hypergeometric chance of X or more. `q` is corrected for every set given,
    also those that hold none of `genes`.

    Parameters
    ----------
    genes
        The list to test.
    gene_sets
        The genes of each set, by name.
    background
        Every gene that could have been in the list.

    Returns
    -------
    By set: `size`, `overlap`, `fold`, `p` and `q`.

    Examples
    --------
    >>> enrichment("AB", {"hit": set("AB"), "miss": set("CD")}, background="ABCDE").round(2)
          size  overlap  fold    p    q
    set
    hit      2        2   2.5  0.1  0.2
    miss     2        0   0.0  1.0  1.0
    """
    universe, given = set(background), set(genes)
    query = given & universe
    if given and not query:
        raise InputError(f"none of the genes ({a_few(sorted(given))}) is in the background ({a_few(sorted(universe))})")
    size = np.array([len(universe.intersection(members)) for members in gene_sets.values()], dtype=int)
    overlap = np.array([len(query.intersection(members)) for members in gene_sets.values()], dtype=int)
    if gene_sets and universe and not size.any():
        members = sorted(set().union(*gene_sets.values()))
        raise InputError(f"no gene of the sets ({a_few(members)}) is in the background ({a_few(sorted(universe))})")
    p = overlap_p(overlap, len(universe), size, len(query))
    fold = overlap * len(universe) / np.maximum(size * len(query), 1)
    columns = {"size": size, "overlap": overlap, "fold": fold, "p": p, "q": fdr(p)}
    return pd.DataFrame(columns, index=pd.Index(list(gene_sets), name="set")).sort_values(["p", "set"])


def gsea(
    scores: pd.Series, gene_sets: Mapping[str, Collection[str]], min_size: int = 15, max_size: int = 500, seed: int = 0
) -> pd.DataFrame:
    """Preranked gene set enrichment analysis (GSEA): which sets gather at either end of a ranking, with no cut.

    This is gseapy's `prerank`, with fgsea's multilevel p-values, on one thread. It compares each set with random
    genes, so a set of correlated genes reaches a small p more easily than others do.

    Parameters
    ----------
    scores
        By gene, highest first in the ranking. A gene weighs as much as its score's distance from zero, so give a
        signed statistic or normal scores, not a raw p. Missing scores are left out, and ties are ordered at random.
    gene_sets
        The genes of each set, by name.
    min_size, max_size
        A set is tested if it has this many of the ranked genes.
    seed
        Of the random sets, and of the order of ties.

    Returns
    -------
    By set, most significant first: `size`; the enrichment score `es` and its normalised form `nes`, positive at the top
    of the ranking; `p`, at least 1e-10; `q`, over all sets tested; and the genes of the `leading_edge`. It has no rows
    if no set has the size.

    References
    ----------
    Subramanian et al. 2005; Fang et al. 2023.
    """
    ranked = gsea_ranking(scores, seed)
    known = set(ranked.index)
    sets = {name: sorted(known.intersection(members)) for name, members in sorted(gene_sets.items())}
    names = [name for name, members in sets.items() if min_size <= len(members) <= min(max_size, len(known) - 1)]
    rows = {}
    for start in range(0, len(names), _GSEA_BATCH):
        batch = {name: sets[name] for name in names[start : start + _GSEA_BATCH]}
        for name, found in prerank(ranked, batch, seed).items():
            rows[name] = len(sets[name]), found["es"], found["nes"], found["pval"], ", ".join(found["leading_edge"])
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["size", "es", "nes", "p", "leading_edge"])
    table.insert(4, "q", fdr(table["p"].astype(float)))
    return table.rename_axis("set").sort_values("nes", key=abs, ascending=False).sort_values("p", kind="stable")


def gsea_ranking(scores: pd.Series, seed: int = 0) -> pd.Series:
    """The scores in falling order, with ties parted at random: by name, gene families would gather."""
    scores = scores.dropna().astype(float)
    require_unique(scores.index, "the ranking names these genes")
    if np.isinf(scores).any() or scores.nunique() < 2:
        raise InputError(f"GSEA needs finite scores that differ, but they are {a_few(scores.unique())}")
    ranked = scores.sort_index().sample(frac=1, random_state=seed).sort_values(ascending=False, kind="stable")
    return ranked + np.linspace(1e-9, 0, len(ranked)) * ranked.abs().max()


def prerank(ranked: pd.Series, sets: Mapping[str, Collection[str]], seed: int = 0) -> dict[str, dict[str, Any]]:
    """gseapy's results by set, for a `gsea_ranking`. It sees numbers for names, since it would alter some names."""
    import gseapy

    codes = pd.Series([f"G{place}" for place in range(len(ranked))], ranked.index)
    code_of, gene_of = codes.to_dict(), dict(zip(codes, codes.index, strict=True))
    coded = {str(i): [code_of[gene] for gene in members if gene in code_of] for i, members in enumerate(sets.values())}
    fixed = {"min_size": 1, "max_size": len(ranked), "method": "multilevel", "eps": 1e-10, "threads": 1}
    results = gseapy.prerank(ranked.set_axis(codes), coded, ascending=None, seed=seed, no_plot=True, **fixed).results
    for found in results.values():
        found["leading_edge"] = [str(gene_of[code]) for code in found["lead_genes"].split(";") if code]
    return {name: results[str(i)] for i, name in enumerate(sets)}


def hit_rates(
    lists: Mapping[Any, Iterable[str]],
    calls: pd.Series,
    degree: pd.Series | None = None,
    others: Collection[str] | None = None,
) -> pd.DataFrame:
    """For each list of genes, its `rate` of hits among the tested `calls`, against the `others` (by default all).

    `low` and `high` are Wilson's 95% interval, and `fold`, `p` and `p_depleted` are hypergeometric. With `degree`, the
    genes are sorted into up to 100 strata by it. `like_degree` is then the rate of a random list with as many genes
    from each stratum, `fold_matched` is `rate` over that, and `p_matched` is the exact chance of as many hits.
    """
    require_unique(calls.index, "the calls name these genes")
    if not calls.isin([0, 1]).all():
        raise InputError(f"the calls are {a_few(calls.unique())}; they must be True and False")
    table = calls.astype(bool).rename("hit").to_frame()
    if degree is not None:
        table = table.join(degree.dropna().rename("degree"), how="inner")
    rows = {}
    for name, genes in lists.items():
        pool = table.assign(listed=table.index.isin(list(genes)))
        if others is not None:
            pool = pool[pool["listed"] | pool.index.isin(list(others))]
        if not pool["listed"].any():
            continue
        listed = pool["hit"][pool["listed"]]
        total, marked, tested, hits = len(pool), int(pool["hit"].sum()), len(listed), int(listed.sum())
        rate, rest = hits / tested, (marked - hits) / max(total - tested, 1)
        rows[name] = [tested, hits, rate, rest, total - tested, hits and rate * total / marked]
        rows[name] += overlap_p([hits, tested - hits], total, [marked, total - marked], tested).tolist()
        rows[name] += scipy.stats.binomtest(hits, tested).proportion_ci(method="wilson")
        if degree is not None:
            expected, p = _stratified(pool, hits)
            rows[name] += [expected / tested, hits and hits / expected, p]
    columns = _COLUMNS + _MATCHED * (degree is not None)
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="list", tupleize_cols=False), columns)


def _stratified(pool: pd.DataFrame, hits: int) -> tuple[float, float]:
    """The hits expected, and the chance of at least `hits`: a sum of one hypergeometric draw for each stratum."""
    count = np.clip(len(pool) // _LEAST_IN_STRATUM, 1, _STRATA)
    stratum = (pool["degree"].rank(method="min") - 1) * count // len(pool)
    strata = pool.groupby(stratum).agg(size=("hit", "size"), marked=("hit", "sum"), drawn=("listed", "sum"))
    size, marked, drawn = strata[strata["drawn"] > 0].to_numpy().T
    counts = np.arange(np.minimum(marked, drawn).max() + 1)
    chances = scipy.stats.hypergeom.pmf(counts, size[:, None], marked[:, None], drawn[:, None])
    return float((drawn * marked / size).sum()), float(min(reduce(np.convolve, chances)[hits:].sum(), 1))


class Shortlists:
    """The `top` `genes` of each ranking, ties broken by name, from the `scores` of all that it could have picked."""

    def __init__(self, scores: Mapping[str, pd.Series], top: int) -> None:
        require_count("top", top)
        self.scores, self.top = dict(scores), top
        self.genes = {name: list(s.dropna().sort_index().nlargest(top).index) for name, s in self.scores.items()}

    def table(self) -> pd.DataFrame:
        """The genes by rank, a column for each ranking."""
        columns = {name: pd.Series(genes, range(1, len(genes) + 1), object) for name, genes in self.genes.items()}
        return pd.DataFrame(columns).rename_axis("rank")

    def among(self, genes: Collection[str]) -> "Shortlists":
        """The lists that the rankings give if only `genes` may be picked. Rankings with none of them are dropped."""
        cut = {name: score[score.index.isin(genes)] for name, score in self.scores.items()}
        return Shortlists({name: score for name, score in cut.items() if score.notna().any()}, self.top)

    def overlap(self) -> pd.DataFrame:
        """For every two lists, the genes `shared`, and how many are `expected` by chance among common `candidates`."""
        rows = {}
        for a, first in self.scores.items():
            for b, second in self.scores.items():
                common = set(first.index) & set(second.index)
                ours, theirs = common.intersection(self.genes[a]), common.intersection(self.genes[b])
                rows[a, b] = len(common), len(ours & theirs), len(ours) * len(theirs) / max(len(common), 1)
        index = pd.MultiIndex.from_tuples(rows, names=["first", "second"])
        return pd.DataFrame(list(rows.values()), index, ["candidates", "shared", "expected"])

    def hits(self, calls: pd.Series, degrees: Mapping[str, pd.Series]) -> pd.DataFrame:
        """`hit_rates` of each list among its own candidates, whose rate is `random`, and matched on its `degrees`."""
        rows = []
        for name, score in self.scores.items():
            own = calls[calls.index.isin(score.index)]
            if own.index.isin(self.genes[name]).any():
                rows.append(hit_rates({name: self.genes[name]}, own, degrees.get(name)).assign(random=own.mean()))
        columns = ["tested", "hits", "rate", "random", "p", "like_degree", "p_matched"]
        return (pd.concat(rows) if rows else pd.DataFrame()).reindex(columns=columns)
