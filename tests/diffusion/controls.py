"""Cohorts whose right answer is known, for the tests and the benchmark."""

from functools import cache

import numpy as np
import pandas as pd

from omicslib import datasets, diffusion

SIX = ["BLCA", "BRCA", "LIHC", "LUAD", "LUSC", "UCEC"]
# Well-known targets of copy number (model-labelled). No list that names a locus was used to write them down.
TARGETS = {
    "ESCA": "CCND1 EGFR ERBB2 MYC GATA6 CCNE1 KRAS CDKN2A SMAD4",
    "LUAD": "TERT MYC CDKN2A EGFR KRAS MDM2 CDK4 CCND1",
    "GBM": "EGFR CDK4 MDM2 MDM4 PDGFRA CDKN2A PTEN NF1 RB1",
    "LGG": "CDKN2A EGFR CDK4 PDGFRA MDM4 MYC",
    "PRAD": "PTEN RB1 CHD1 TP53 CDKN1B NKX3-1 MYC",
    "BRCA": "ERBB2 CCND1 MYC FGFR1 MDM2 IGF1R PTEN RB1 MAP2K4",
    # These six were held aside while the rules were chosen.
    "BLCA": "CDKN2A RB1 E2F3 CCND1 MDM2 PPARG ERBB2 CCNE1 EGFR",
    "COADREAD": "ERBB2 MYC SMAD4 PTEN APC IGF2",
    "LIHC": "CCND1 MYC TERT VEGFA CDKN2A RB1 PTEN",
    "LUSC": "SOX2 FGFR1 CCND1 EGFR CDKN2A PTEN PDGFRA",
    "OV": "CCNE1 MYC MECOM KRAS PTEN RB1 NF1",
    "UCEC": "MYC ERBB2 CCNE1 PTEN MECOM",
}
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


@cache
def tcga(cohort):
    """A cohort on the current network, with passenger rates that were fitted without it."""
    return datasets.mediator_inputs(datasets.Inputs("paper"), cohort, release="current")


def against_mutsig(cohort):
    """Our calls, with and without the prior, and MutSig2CV's; and how many of each are in IntOGen 2020."""
    study, known = tcga(cohort), set(datasets.todays_symbols(datasets.drivers(release=2020)).values())
    result = diffusion.prioritise(*study.arguments, redraws=0, **study.options)
    q = {"ours": result["q"], "unweighted": result["q_unweighted"], "MutSig2CV": datasets.mutsig(cohort)["q"]}
    found = {name: set(datasets.todays_symbols(values.index[values <= 0.05]).values()) for name, values in q.items()}
    return {name: len(genes) for name, genes in found.items()} | {
        f"{name} known": len(genes & known) for name, genes in found.items()
    }


def silent_calls(cohort):
    control = tcga(cohort).silent_control()
    return calls(diffusion.prioritise(*control.arguments, redraws=0, **control.options))


def loci(network, copies, **options):
    result = diffusion.prioritise(network, {"copy number": copies}, redraws=0, **options)
    return result.query("q <= 0.05 and role == 'driver'")


def driver_auc(scores, cohort):
    """Partial AUC at 50 for IntOGen 2020's drivers of that cancer, for each column of scores."""
    known = datasets.todays_symbols(datasets.drivers(cohort, 2020)).values()
    return diffusion.partial_auc(-scores.fillna(scores.min() - 1), known)
