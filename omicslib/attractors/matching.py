"""Telling which signature is which: across cohorts, against known programmes and gene sets, and by annotations.

A signature is a Series of scores by gene, such as an attractor's `mi`, so that other methods' can be matched too.
"""

import math
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from omicslib.attractors.iteration import Attractor, complete_rows
from omicslib.base.folders import bundled
from omicslib.errors import InputError, InputWarning, a_few, require_count
from omicslib.genome import human_genes
from omicslib.preprocess.matrix import as_expression
from omicslib.stats.enrichment_tests import enrichment, fdr

__all__ = ["Matches", "chance_of_sharing", "consensus", "match", "score"]
__all__ += ["against_annotations", "best_sets", "likeness", "overlaps", "recurring_programmes"]

MAX_SIGNATURES = 5000


@dataclass(frozen=True, eq=False)
class Matches:
    """A `table` of groups of signatures; and as `members`, by group and cohort, each one's place in its sequence."""

    table: pd.DataFrame
    members: dict[int, dict[str, int]]


def match(signatures: Mapping[str, Sequence[Attractor | pd.Series]], top: int = 50, least: int = 10) -> Matches:
    """Group the cohorts' signatures, at most 5,000 in all, by their `top` genes. Those in most cohorts come first.

    The two groups whose members share most top genes, on average over the pairs, are merged, unless both have a member
    from one cohort; merging stops when that average is below `least`. Unmatched signatures are not listed.
    """
    require_count("top", top)
    require_count("least", least)
    if least > top:
        raise InputError(f"signatures of {top} top genes cannot share {least}")
    scores = {name: [s.mi if isinstance(s, Attractor) else s for s in each] for name, each in signatures.items()}
    owners = [(name, place) for name, each in scores.items() for place in range(len(each))]
    if len(owners) > MAX_SIGNATURES:
        raise InputError(f"there are {len(owners):,} signatures; the limit is {MAX_SIGNATURES:,}: keep the strongest")
    tops = [list(scores[name][place].nlargest(top).index) for name, place in owners]
    covered = {name: set().union(*(score.index for score in each)) for name, each in scores.items()}

    rows = []
    for group in _merged(tops, [name for name, _ in owners], least):
        members = dict(owners[i] for i in sorted(group))
        shared = [gene for gene in tops[min(group)] if all(gene in tops[i] for i in group)]
        common = len(set.intersection(*(covered[name] for name in members)))
        sizes = [len(scores[name]) for name in members], [len(covered[name]) for name in members]
        # The group's cohorts were chosen by the search too.
        p = min(chance_of_sharing(len(shared), *sizes, common, top) * math.comb(len(scores), len(members)), 1.0)
        rows.append((len(members), len(shared), p, " ".join(map(str, shared)), members))
    rows.sort(key=lambda row: (-row[0], -row[1], row[3]))
    table = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="group"), ["cohorts", "shared", "p", "genes", "of"])
    return Matches(table.drop(columns="of").astype({"cohorts": int, "shared": int, "p": float}), table["of"].to_dict())


def _merged(tops: Sequence[Sequence[str]], cohorts: Sequence[str], least: int) -> list[list[int]]:
    """Average linkage on the number of shared genes; minus infinity marks the pairs that may not merge."""
    sets = [set(genes) for genes in tops]
    overlap = np.array([[len(a & b) for b in sets] for a in sets], float).reshape(len(sets), len(sets))
    codes = pd.factorize(pd.Index(cohorts))[0]
    overlap[codes[:, None] == codes] = -np.inf
    groups = [[i] for i in range(len(sets))]
    while overlap.size and overlap.max() >= least:
        a, b = np.unravel_index(overlap.argmax(), overlap.shape)
        mean = (overlap[a] * len(groups[a]) + overlap[b] * len(groups[b])) / (len(groups[a]) + len(groups[b]))
        overlap[a], overlap[:, a], overlap[b], overlap[:, b] = mean, mean, -np.inf, -np.inf
        groups[a], groups[b] = groups[a] + groups[b], []
    return [group for group in groups if len(group) > 1]


def chance_of_sharing(shared: int, lists: Sequence[int], genes: Sequence[int], common: int, top: int = 50) -> float:
    """A bound on the chance that random lists, one picked from each cohort, have `shared` genes in common.

    Each cohort has so many `lists`, each of `top` among its `genes`, and `common` genes are in all cohorts. The bound
    is the expected number of ways to pick the lists and the shared genes, so it holds for any rule of matching.

    >>> f"{chance_of_sharing(2, lists=[35] * 6, genes=[11395] * 6, common=11395):.0e}"
    '5e-12'
    """
    require_count("shared", shared, 0)
    if len(lists) != len(genes) or not len(genes) or not shared <= common <= min(genes) or shared > top:
        raise InputError(f"lists of {top} from {list(genes)} genes, {common} of them common, cannot share {shared}")
    picks = (int(count) * math.comb(min(top, size), shared) for count, size in zip(lists, genes, strict=True))
    ways = math.comb(common, shared) * math.prod(picks)
    every = math.prod(math.comb(size, shared) for size in genes)
    return 1.0 if ways >= every else max(ways / every, 1e-300)


def consensus(mi: Mapping[str, pd.Series], least: int = 3, best: int | None = None) -> pd.Series:
    """Genes by their mean MI over the cohorts, if at `least` so many measured them, or over their `best` so many."""
    require_count("least", least)
    if not mi:
        raise InputError("a consensus needs at least one cohort's MI")
    table = pd.DataFrame(dict(mi)).sort_index()
    table = table[table.count(axis=1) >= min(least, len(mi))]
    if table.empty:
        sides = "; ".join(f"{name} has {a_few(values.index)}" for name, values in mi.items())
        raise InputError(f"no gene is measured in {min(least, len(mi))} cohorts: {sides}")
    if best is not None:
        require_count("best", best)
        table = table.where(table.rank(axis=1, ascending=False, method="first") <= best)
    return table.mean(axis=1).sort_values(ascending=False, kind="stable").rename("mi").rename_axis("gene")


def score(
    expression: pd.DataFrame, signature: Attractor | pd.Series | Iterable[str], threshold: float = 0.5
) -> pd.Series:
    """A consensus metagene's level in each sample: the plain mean of its genes, as in the paper's Figure 5.

    Parameters
    ----------
    expression
        Genes x samples on a log scale.
    signature
        An attractor, MI by gene, or a list of genes.
    threshold
        The MI above which a gene belongs to the metagene. Every gene of a list does.

    Returns
    -------
    The level by sample. Genes that the cohort lacks are left out, with a warning if they are over half;
    `.attrs["genes"]` names the rest.

    Examples
    --------
    >>> score(pd.DataFrame({"s": {"A": 2, "B": 4, "C": 9}}), pd.Series({"A": 0.8, "B": 0.6, "C": 0.3})).to_dict()
    {'s': 3.0}
    """
    signature = signature.mi if isinstance(signature, Attractor) else signature
    if isinstance(signature, pd.Series) and pd.api.types.is_float_dtype(signature):
        if not (signature > threshold).any():
            raise InputError(f"no gene of the signature has an MI above {threshold}")
        signature = signature.index[signature > threshold]
    wanted = list(dict.fromkeys([signature] if isinstance(signature, str) else signature))
    rows = complete_rows(as_expression(expression), wanted)
    if len(rows) < len(wanted) / 2:
        absent = a_few(gene for gene in wanted if gene not in rows.index)
        message = f"the cohort has only {len(rows)} of the signature's {len(wanted)} genes; it lacks {absent}"
        warnings.warn(message, InputWarning, stacklevel=2)
    level = pd.Series(rows.to_numpy().mean(axis=0), rows.columns, name="metagene")
    level.attrs["genes"] = list(rows.index)
    return level


GeneSets = Mapping[str, Collection[str]]
NAMING_Q, NAMING_GENES = 1e-3, 5
MAX_LEVELS, LEAST_SAMPLES = 12, 5


def recurring_programmes() -> dict[str, list[str]]:
    """The programmes that recur in TCGA's cohorts, commonest first: under model-labelled names, their ranked genes."""
    table = pd.read_csv(bundled("data/models/programmes.tsv"), sep="\t", comment="#", index_col=0)
    return table["genes"].str.split().to_dict()


def known_names(members: Sequence[Sequence[str]], measured: Iterable[str]) -> list[str]:
    """For each list of genes, best first, the name of the recurring programme that it matches, if any."""
    model = recurring_programmes()
    own = human_genes().translate([gene for genes in model.values() for gene in genes], measured)
    known = {name: {own[gene] for gene in genes if gene in own} for name, genes in model.items()}
    best: dict[str, tuple[float, int]] = {}
    for place, genes in enumerate(members):
        leading = set(genes[:30])
        shared = {name: len(leading & theirs) for name, theirs in known.items()}
        # Its first 30 genes and the measured ones of the model must share three, and a third of the shorter list.
        enough = (name for name in known if shared[name] >= max(3, min(len(leading), len(known[name])) / 3))
        closeness, name = max(((shared[n] ** 2 / (len(leading) * len(known[n])), n) for n in enough), default=(0, ""))
        if closeness > best.get(name, (0, 0))[0]:  # a name goes only to the list that is closest to it
            best[name] = closeness, place
    names = {place: name for name, (_, place) in best.items()}
    return [names.get(place, "") for place in range(len(members))]


def overlaps(found: Iterable[Attractor], signatures: Mapping[str, Iterable[str]], top: int = 50) -> pd.DataFrame:
    """Attractors, by their place from 0, x signatures: how many of each one's `top` genes are in each list."""
    sets = {name: set(genes.index if isinstance(genes, pd.Series) else genes) for name, genes in signatures.items()}
    counts = [[len(genes.intersection(attractor.top(top))) for genes in sets.values()] for attractor in found]
    return pd.DataFrame(counts, columns=list(sets), dtype=int)


def likeness(found: Iterable[Attractor], signatures: Mapping[str, pd.Series], top: int = 20) -> pd.DataFrame:
    """Attractors, by their place from 0, x rankings of genes: each one's mean MI with a ranking's first `top` measured.

    It is 0 unless three of the ranking's genes are among the attractor's own first `top`. Neither test does alone:
    fibroblasts rise with the lymphocytes, and two genes on the fringe of a programme have its genes for neighbours.
    """

    def alike(attractor: Attractor, ranking: pd.Series) -> float:
        shared = ranking.index.isin(attractor.top(top)).sum()
        return attractor.mi.reindex(ranking.index).dropna().head(top).mean() if shared >= 3 else 0

    means = [[alike(attractor, ranking) for ranking in signatures.values()] for attractor in found]
    return pd.DataFrame(means, columns=list(signatures), dtype=float)


def best_sets(programmes: GeneSets, gene_sets: GeneSets, background: Collection[str]) -> pd.DataFrame:
    """By list, its most enriched `set` and `stats.enrichment`'s row. With five genes at q < 0.001 it is the `label`."""
    tested = programmes if gene_sets else {}
    best = [enrichment(genes, gene_sets, background).reset_index().iloc[0] for genes in tested.values()]
    columns = ["set", "size", "overlap", "fold", "p", "q"]
    table = pd.DataFrame(best, columns=columns).set_axis(list(tested)).reindex(list(programmes))
    sure = (table["q"] < NAMING_Q) & (table["overlap"] >= NAMING_GENES)
    return table.assign(label=np.where(sure, table["set"], "")).rename_axis("programme")


def against_annotations(levels: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """Spearman's `rho`, `p` and `q` of each `programme` with each `annotation`: a number, or one of a few classes."""
    traits = {}
    for name, column in samples[~samples.index.duplicated()].reindex(levels.columns).items():
        known = column.dropna()
        if pd.api.types.is_numeric_dtype(known):
            traits[str(name)] = known.astype(float)
        elif known.nunique() <= MAX_LEVELS:
            counts = known.astype(str).value_counts().sort_index()
            for value in counts.index[counts >= LEAST_SAMPLES][int(len(counts) == 2) :]:  # of two values, one tells all
                traits[f"{name}: {value}"] = (known.astype(str) == value).astype(float)
    rows = [
        (programme, name, len(trait), *scipy.stats.spearmanr(level[trait.index], trait))
        for programme, level in levels.iterrows()
        for name, trait in traits.items()
        if len(trait) >= 2 * LEAST_SAMPLES and trait.nunique() > 1 and level[trait.index].nunique() > 1
    ]
    table = pd.DataFrame(rows, columns=["programme", "annotation", "samples", "rho", "p"])
    return table.assign(q=fdr(table["p"]))
