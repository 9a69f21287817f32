"""Cohorts whose right answer is known, for the tests and the benchmark."""

import numpy as np
import pandas as pd

from omicslib import datasets, diffusion

SIX = ["BLCA", "BRCA", "LIHC", "LUAD", "LUSC", "UCEC"]
PASSENGERS = ["TTN", "RYR2", "OBSCN", "SYNE1", "DMD", "GNB1"]


def random_hits(genes, samples, each, rng, weights=None):
    hits = np.zeros((len(genes), samples), dtype=bool)
    for column in hits.T:
        column[rng.choice(len(genes), each, replace=False, p=weights)] = True
    return pd.DataFrame(hits, genes)


def as_calls(variants):
    """Genes x samples: whether there is a variant that changes the protein."""
    changing = variants[variants["effect"] != "silent"]
    (rows, genes), (columns, samples) = (pd.factorize(changing[name], sort=True) for name in ("gene", "sample"))
    hit = np.zeros((len(genes), len(samples)), dtype=bool)
    hit[rows, columns] = True
    return pd.DataFrame(hit, list(genes), list(samples))


def ordinary_genes(network, count, rng):
    """Genes with about ten edges in, and ten out."""
    edges = network.edges()
    ordinary = edges["source"].value_counts().between(8, 12) & edges["target"].value_counts().between(8, 12)
    return rng.choice(ordinary.index[ordinary].sort_values(), count, replace=False)


def with_mediator(network, mediator, aberrant, rng):
    """The cohort with one more event in each sample, in a gene that acts on the mediator."""
    upstream = network.edges().query("target == @mediator")["source"]
    planted = aberrant.reindex(aberrant.index.union(upstream), fill_value=False)
    for sample in planted:
        planted.loc[rng.choice(upstream), sample] = True
    return planted


def rotated(calls, rng):
    turned = [np.roll(genome, rng.integers(len(genome))) for genome in calls.to_numpy().T]
    return pd.DataFrame(np.transpose(turned), calls.index, calls.columns)


def with_shuffled_arms(calls, rng):
    """Each tumour's chromosome arms dealt out anew, telomere to telomere and centromere to centromere.

    Whole arms and their ends are gained and lost as often as before, but no gene can be a target. To fit its new place,
    an arm loses a stretch of genes or repeats one gene, at a random point.
    """
    codes, arms = pd.Series(calls.attrs["bands"].split("|")).str.extract(r"^(\w+?[pq])", expand=False).factorize()
    codes = np.maximum.accumulate(codes)  # beside a centromere, the file mixes the genes of the two arms
    rows = [np.flatnonzero(codes == code)[:: 1 if arm.endswith("p") else -1] for code, arm in enumerate(arms)]
    rows, dealt = [arm for arm in rows if len(arm) >= 50], np.zeros(calls.shape, dtype=np.int8)
    for old, new in zip(calls.to_numpy().T, dealt.T, strict=True):
        for place, number in zip(rows, rng.permutation(len(rows)), strict=True):
            arm, steps = old[rows[number]], np.arange(len(place))
            cut = rng.integers(min(len(arm), len(place)))
            new[place] = arm[np.where(steps < cut, steps, np.maximum(cut, steps + len(arm) - len(place)))]
    return pd.DataFrame(dealt, calls.index, calls.columns)


def calls(result):
    return list(result.index[result["q"] <= 0.05])


def tcga(cohort):
    """A cohort on the current network, with passenger rates that were fitted without it."""
    return datasets.mediator_inputs(datasets.Inputs("paper"), cohort, release="current")


def driver_auc(scores, cohort):
    """Partial AUC at 50 for IntOGen 2020's drivers of that cancer, for each column of scores."""
    known = datasets.todays_symbols(datasets.drivers(cohort, 2020)).values()
    return diffusion.partial_auc(-scores.fillna(scores.min() - 1), known)
