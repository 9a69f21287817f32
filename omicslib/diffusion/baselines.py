"""NetICS beside the methods that its paper compares it with, and beside itself with parts left out or damaged."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib.diffusion._cohort import Aberrations, Cohort, Differential, any_event, by_kind, in_name_order, match
from omicslib.diffusion._solver import Solver, tie_and_rank
from omicslib.diffusion.drivers import degree_prior, recurrence
from omicslib.diffusion.heat import blocks, two_way_heat, unit_heat
from omicslib.diffusion.mediators import netics, prioritise
from omicslib.errors import InputError, InputWarning, a_few, require_count
from omicslib.network import Network
from omicslib.stats.enrichment_tests import enrichment

__all__ = ["ablation", "compare_inputs", "compare_rankings", "partial_auc", "pathway_scores", "stability"]
__all__ += ["perturb", "shuffle_genes"]

Stages = Mapping[str, tuple[Aberrations, Differential]]


def compare_rankings(
    network: Network,
    aberrant: Aberrations,
    differential: Differential = None,
    restart: float = 0.4,
    bootstraps: int = 10,
    redraws: int = 0,
    seed: int = 0,
) -> pd.DataFrame:
    """Rank the genes by NetICS and by the baselines of its section 3.1, on the cohort and on shared bootstraps of it.

    The result has each gene's mid-rank, 1 for the best, by (`method`, `bootstrap`); bootstrap 0 is the cohort itself.
    NetICS is the sum of ranks; with `redraws`, "NetICS, corrected" is the `score` of `netics`. Pool1dir is one forward
    diffusion of the aberration frequencies, as in HotNet2. Pool2dir is the lesser of that and a backward diffusion of
    the differential frequencies, as in TieDIE. The two frequencies use no network, and Degree no data.

    The arguments are those of `netics`, and the number of `bootstraps`, at most 1,000. Every method and restart sees
    the same ones for one `seed`. Without differential genes, the two methods that need them are left out.
    """
    require_count("bootstraps", bootstraps, 0, 1000)
    require_count("redraws", redraws, 0, 10_000)
    require_count("seed", seed, 0, 2**63)
    cohort = match(network, aberrant, differential)
    adjacency, count = cohort.network.adjacency, len(cohort.samples)
    resampled = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), size=bootstraps)
    weights = np.column_stack([np.ones(count), *resampled])
    cohort.warn_of_left_out("are left out")

    def pooled(edges: Any, frequency: np.ndarray) -> np.ndarray:
        solver = Solver(edges, restart)
        return np.hstack([solver(unit_heat(frequency[:, block])) for block in blocks(weights.shape[1])])

    scores = {"NetICS": -(two_way_heat(cohort, restart, ranked=True) @ weights)}
    if redraws:
        cohorts = [(aberrant, differential), *(_resample(cohort, aberrant, times) for times in resampled)]
        tables = (prioritise(cohort.network, *given, restart, seed, redraws) for given in cohorts)
        scores["NetICS, corrected"] = np.column_stack([table["score"][cohort.network.genes] for table in tables])
    hit = cohort.aberrant @ weights
    scores["Pool1dir"] = pooled(adjacency, hit)
    scores["Aberration frequency"] = hit
    if cohort.differential is not None:
        one_list = cohort.differential.shape[1] == 1
        changed = cohort.differential @ (weights.sum(axis=0, keepdims=True) if one_list else weights)
        scores["Pool2dir"] = np.minimum(scores["Pool1dir"], pooled(adjacency.T, changed))
        scores["Differential frequency"] = changed
    scores["Degree"] = np.tile(cohort.network.degree().to_numpy()[:, None], weights.shape[1])
    ranks = {name: pd.DataFrame(tie_and_rank(values)[1], cohort.network.genes) for name, values in scores.items()}
    return pd.concat(ranks, axis=1, names=["method", "bootstrap"])


def _resample(cohort: Cohort, aberrant: Aberrations, times: np.ndarray) -> tuple[Aberrations, Differential]:
    """The cohort with each sample as many `times` as it was drawn, under a number of its own."""
    drawn, genes = np.repeat(np.arange(len(times)), times), cohort.network.genes
    names = pd.Series(cohort.samples[drawn])
    measured = {kind: (layer, names[names.isin(layer.columns)]) for kind, layer in by_kind(aberrant).items()}
    kinds = {kind: layer[own].set_axis(own.index, axis=1) for kind, (layer, own) in measured.items() if len(own)}
    if cohort.differential is None:
        return kinds, None
    changed = cohort.differential.toarray() > 0
    return kinds, list(genes[changed[:, 0]]) if changed.shape[1] == 1 else pd.DataFrame(changed[:, drawn], genes)


def partial_auc(ranks: pd.DataFrame, known: Iterable[Any], n: int = 50) -> pd.Series:
    r"""For each column of `ranks`, in which low is good, the area under the ROC curve up to the n-th false positive.

    :math:`AUC_n = \sum_{i \le n} T_i / (nT)`, where :math:`T_i` of the `T` `known` genes among the rows outrank the
    i-th best other gene (section 2.3). Ties count as they would on average over every way of breaking them.

    >>> partial_auc(pd.DataFrame({"method": {"A": 1, "x": 2, "B": 3, "y": 4}}), {"A", "B"}, n=2).tolist()
    [0.75]
    """
    known = sorted(known, key=str)
    positive = ranks.index.isin(known)
    if not positive.any():
        raise InputError(f"no known gene ({a_few(known)}) is among those ranked ({a_few(ranks.index)})")
    require_count("n, the number of false positives,", n, 1, int((~positive).sum()))
    if ranks.isna().any(axis=None):
        raise InputError("the ranks have missing values")
    # A known gene behind a others counts in n - a of the n terms; `credit` is the running total of that.
    credit = np.append(0, np.maximum(n - np.arange(len(ranks) + 1), 0).cumsum())
    areas = []
    for column in ranks.to_numpy().T:
        others = np.sort(column[~positive])
        least, most = (np.searchsorted(others, column[positive], side) for side in ("left", "right"))
        areas.append(np.mean((credit[most + 1] - credit[least]) / (most + 1 - least)) / n)
    return pd.Series(areas, ranks.columns, name="auc")


def stability(ranks: pd.DataFrame) -> pd.DataFrame:
    """Pairs of bootstraps x methods: the Spearman correlations in the table of `compare_rankings`, where defined."""
    resampled = ranks.drop(columns=0, level="bootstrap")
    count = len(resampled.columns.unique("bootstrap"))
    if count < 2:
        raise InputError(f"stability needs at least 2 bootstraps, not {count}")
    methods = [method for method in ranks.columns.unique("method") if (resampled[method].std() > 0).all()]
    return pd.DataFrame({method: np.corrcoef(resampled[method].T)[np.triu_indices(count, 1)] for method in methods})


def pathway_scores(ranks: pd.DataFrame, gene_sets: Mapping[str, Collection[str]], top: int = 100) -> pd.DataFrame:
    """Sets x rankings: -log10 q of the hypergeometric test of each column's `top` lowest ranks, against all rows."""
    require_count("top", top, 1, len(ranks))
    # Ties are broken by a fixed shuffle, since names that sort together are often one family.
    shuffled = ranks.sort_index().sample(frac=1, random_state=0)
    q = {name: enrichment(shuffled[name].nsmallest(top).index, gene_sets, ranks.index)["q"] for name in ranks}
    return np.log10(1 / pd.DataFrame(q).sort_index().clip(lower=1e-300))


def ablation(
    network: Network,
    aberrant: Aberrations,
    differential: Differential = None,
    restart: float = 0.4,
    seed: int = 0,
    redraws: int = 64,
    **options: Any,
) -> pd.DataFrame:
    """Genes x rankings, 1 for the best, with one more part of `netics` in each. The arguments are its own.

    Degree uses no data, Frequency counts tumours, and Gene-level test is `recurrence`. With degree prior orders by the
    weighted `p_driver`, and uses no edge but to count it. With shuffled network is the `score` on `shuffle_genes`: the
    control for With forward heat, the real one. With backward heat adds the differential genes, if there are any.
    """
    shuffled = prioritise(shuffle_genes(network, seed), aberrant, None, restart, seed, redraws, **options)
    stages = {"forward": (aberrant, None)} | ({} if differential is None else {"both": (aberrant, differential)})
    real = compare_inputs(network, stages, restart, seed, redraws, **options)
    test = recurrence(aberrant, **options)["score"].reindex(network.genes, fill_value=0)
    scores = {
        "Degree": network.degree(),
        "Frequency": pd.Series(any_event(by_kind(aberrant), network.genes)[1].sum(axis=1), network.genes),
        "Gene-level test": test,
        "With degree prior": test + np.log10(degree_prior(network.degree(), pd.Series(1, network.genes))),
        "With shuffled network": shuffled["score"],
        "With forward heat": real["forward"]["score"],
        "With backward heat": real["both"]["score"] if "both" in real else None,
        "Rank sum, forward": -real["forward"]["rank_sum"],
        "Rank sum, both ways": -real["both"]["rank_sum"] if "both" in real else None,
    }
    table = pd.DataFrame({name: score.reindex(network.genes) for name, score in scores.items() if score is not None})
    return table.rank(ascending=False, na_option="bottom")


def compare_inputs(
    network: Network, stages: Stages, restart: float = 0.4, seed: int = 0, redraws: int = 64, **options: Any
) -> dict[str, pd.DataFrame]:
    """`netics` for each named stage, a pair of aberrations and differential genes; with no warning of idle tumours."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\d+ of \d+ samples have no aberrant", InputWarning)
        return {name: netics(network, *given, restart, seed, redraws, **options) for name, given in stages.items()}


def shuffle_genes(network: Network, seed: int = 0) -> Network:
    """A degree-matched control: the same edges, with the names shuffled within runs of 20 genes in order of degree."""
    network, rng = in_name_order(network), np.random.default_rng(seed)
    by_degree = np.lexsort((rng.random(len(network.genes)), -network.degree().to_numpy()))
    names = np.empty(len(by_degree), dtype=int)
    for start in range(0, len(names), 20):
        names[by_degree[start : start + 20]] = rng.permutation(by_degree[start : start + 20])
    return in_name_order(Network(network.genes[names], network.adjacency, network.directed))


def perturb(network: Network, change: str, fraction: float, seed: int = 0) -> Network:
    """The network after a `change` to a random `fraction` of its edges: "delete", "reverse", or "add" as many."""
    if change not in ("delete", "add", "reverse"):
        raise InputError(f"change must be 'delete', 'add' or 'reverse', not {change!r}")
    if not isinstance(fraction, int | float | np.number) or not 0 <= fraction <= 1:
        raise InputError(f"the fraction of edges to {change} must be from 0 to 1, not {fraction!r}")
    network, rng = in_name_order(network), np.random.default_rng(seed)
    genes, entries = len(network.genes), network.adjacency.tocoo()
    edges = entries.row.astype(np.int64) * genes + entries.col
    count = round(float(fraction) * len(edges))
    if change == "add":
        taken = np.union1d(edges, np.arange(genes) * (genes + 1))
        if count > genes**2 - len(taken):
            raise InputError(f"the network has no room for {count:,} more edges")
        free = rng.choice(genes**2 - len(taken), count, replace=False)  # numbered among the absent edges
        edges = np.append(edges, free + np.searchsorted(taken - np.arange(len(taken)), free, side="right"))
    else:
        chosen, kept = np.split(rng.permutation(edges), [count])
        edges = kept if change == "delete" else np.append(kept, chosen % genes * genes + chosen // genes)
    adjacency = sparse.coo_array((np.ones(len(edges)), divmod(edges, genes)), shape=(genes, genes))
    return Network(network.genes, adjacency, directed=True)
