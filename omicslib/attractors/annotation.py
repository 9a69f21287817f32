"""What a programme is: the known programmes and gene sets that it resembles, and the annotations that it follows."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy

from omicslib.attractors.iteration import Attractor
from omicslib.base.folders import bundled
from omicslib.genome import human_genes
from omicslib.stats.enrichment_tests import enrichment, fdr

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
    """By list of genes, the `set` in which it is most enriched among `background`, with `stats.enrichment`'s columns.

    `label` is that set's name if it holds five of the genes at q < 0.001, and otherwise "".
    """
    tested = programmes if gene_sets else {}
    best = [enrichment(genes, gene_sets, background).reset_index().iloc[0] for genes in tested.values()]
    columns = ["set", "size", "overlap", "fold", "p", "q"]
    table = pd.DataFrame(best, columns=columns).set_axis(list(tested)).reindex(list(programmes))
    sure = (table["q"] < NAMING_Q) & (table["overlap"] >= NAMING_GENES)
    return table.assign(label=np.where(sure, table["set"], "")).rename_axis("programme")


def against_annotations(levels: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """Spearman's `rho`, `p` and `q` of each `programme`'s level with each `annotation`, as in WGCNA's traits.

    Text of at most 12 values gives a yes or no for each value that five samples have. Other text is passed over.
    """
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
