"""Programmes against ICA and NMF, on planted and shuffled cohorts, and at scale. CPU time, on one thread.

    python -m tests.benchmarks.bench_programmes [halves] [nmf] [arrays] [places] [planted] [large]

The model of names was fitted to these TCGA cohorts, and a named programme takes precedence in the list. So replication
is counted with that model switched off too.
"""

import sys
import time
from collections import Counter
from unittest import mock

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from omicslib import attractors, datasets, preprocess
from tests.attractors import simulation
from tests.benchmarks.harness import in_fresh_process, show

SIZES = (20, 50, 100)


def cohort(name):
    (found,) = datasets.attractor_cohorts(datasets.Inputs("paper"), name).values()
    return found


def split(whole, seed):
    side = np.random.default_rng(seed).permutation(whole.expression.shape[1]) % 2
    return [preprocess.most_variable(whole.expression.loc[:, side == i], 8000) for i in (0, 1)]


def replicating(pair, samples, method, size=0):
    """The unflagged signatures of two cohorts that are each other's best match, and the CPU time of finding them."""
    found, seconds = {}, 0
    for i, x in enumerate(pair):
        start = time.process_time()
        if method == "programmes":
            rankings = [each.mi for each in attractors.programmes(x, samples).unflagged.attractors.values()]
        else:
            rankings = attractors.rival_signatures(x, method, size)
        seconds += time.process_time() - start
        found[i] = rankings if method == "programmes" else attractors.unflagged_signatures(x, rankings, samples)
    return attractors.compare_methods({method: found}, {0: [], 1: []}, {}).at[method, "returning"], seconds


def race(what, pair, samples, rival="ICA"):
    ours, seconds = replicating(pair, samples, "programmes")
    counts, times = zip(*(replicating(pair, samples, rival, size) for size in SIZES), strict=True)
    with mock.patch("omicslib.attractors.matching.recurring_programmes", dict):
        nameless = replicating(pair, samples, "programmes")[0]
    theirs = "/".join(f"{count:.0f}" for count in counts)
    measured = f"{ours:.0f} ({nameless:.0f} with no names) against {theirs}: {ours / max(*counts, 1):.2f} times"
    show(f"{what}: programmes that replicate, against {rival}", measured, "1.2 times", ours >= 1.2 * max(counts))
    measured = f"{seconds:.1f} s against {times[-1]:.1f} s: {seconds / times[-1]:.2f} times"
    show(f"  time, against {SIZES[-1]} components", measured, "3 times", seconds <= 3 * times[-1])


def halves():
    for name in ("LUAD", "COADREAD", "BRCA", "GBM"):
        whole = cohort(name)
        for seed in (1, 2, 3) if name in ("LUAD", "COADREAD") else (1,):  # the rules were chosen on split 0
            race(f"{name}, split {seed}", split(whole, seed), whole.samples)


def nmf():
    for whole in map(cohort, ("LUAD", "COADREAD")):
        race(f"{whole.name}, split 1", split(whole, 1), whole.samples, "NMF")


def arrays():
    """These panels share so few genes that any two lists of 50 overlap, so there is no race here."""
    for names in (("VDX", "NKI"), ("METABRIC", "METABRIC-validation")):
        pair = [cohort(name).expression for name in names]
        pair = [x.loc[pair[0].index.intersection(pair[1].index)] for x in pair]
        print(" and ".join(names), len(pair[0]), "genes")
        table = attractors.programmes(pair[0], validation=pair[1]).table
        print(table[["name", "flag", "coherence", "preserved", "replicated"]].round(2).to_string())


def places():
    """Where the paper's attractors stand in the list of a whole cohort."""
    for name in ("LUAD", "COADREAD", "GBM", "BRCA", "BRCA-GDC", "OV"):
        whole = cohort(name)
        x = preprocess.most_variable(whole.expression, 8000)
        found, published = attractors.programmes(x, whole.samples), datasets.published_attractors(x.index, "paper")
        likeness = attractors.likeness(found.attractors.values(), published)
        for table in ("mesenchymal", "mitotic", "lymphocyte", *["ER", "HER2"] * name.startswith("BRCA")):
            place, most = likeness[table].idxmax(), {"ER": 25, "HER2": 60}.get(table, 12)
            row, mi = found.table.iloc[place], likeness[table].max()
            measured = f"{place + 1}: {row.name} ({row['name']}), MI {mi:.2f}" if mi else "absent"
            show(f"{name}: place of the {table} attractor", measured, str(most), place < most if mi else None)


def planted():
    """Recall of planted programmes and artefacts, and false programmes in shuffled real cohorts."""
    for samples, noise in ((200, 0.5), (200, 1.0), (60, 0.5)):
        right, extra = Counter(), 0
        for seed in range(10, 20):
            x, annotations, truth = simulation.cohort(seed, samples, 600, noise)
            found = attractors.programmes(x, annotations)
            flags = simulation.flags_by_planted_set(found, truth)
            right.update(name for name, (_, flag) in truth.items() if flags[name] == [flag])
            extra += len(found) - sum(map(bool, flags.values()))
        missed = {name: 10 - right[name] for name in truth if right[name] < 10}
        what = f"10 cohorts of {samples} samples, noise {noise}: sets listed once with the right flag"
        show(what, f"{right.total()} of {10 * len(truth)}; {extra} extra; missed {missed}")
    rng, listed = np.random.default_rng(1), []
    for name in ("GBM", "LUAD"):
        x = preprocess.most_variable(cohort(name).expression, 8000)
        for samples in (15, 30, 60, 150):
            shuffled = pd.DataFrame(rng.permuted(x.to_numpy(), axis=1)[:, :samples], x.index)
            listed.append(len(attractors.programmes(preprocess.filter_genes(shuffled, 1))))
    show("listed in GBM and LUAD with each gene shuffled, 15 to 150 samples", str(listed), "none", not any(listed))


def simulated():
    """20,000 x 1,000: 30 programmes of 20 to 1,000 genes, whose loadings fall off, among noise."""
    rng = np.random.default_rng(0)
    values, sizes = rng.normal(size=(20_000, 1000)), np.geomspace(20, 1000, 30).astype(int)
    for last, size in zip(np.cumsum(sizes), sizes, strict=True):
        values[last - size : last] += np.geomspace(3, 0.7, size)[:, None] * rng.normal(size=1000)
    x = pd.DataFrame(values, copy=False).rename(index="gene_{}".format)
    start = time.process_time()
    with threadpool_limits(1):
        found = attractors.programmes(x)
    modules = np.searchsorted(np.cumsum(sizes), x.index.get_indexer(found.table.index), "right")
    return len(found), len(set(modules) - {len(sizes)}), time.process_time() - start


def large():
    (listed, right, seconds), memory = in_fresh_process(simulated)
    what = f"20,000 x 1,000 simulated: {listed} listed, {right} of 30 planted"
    show(what, f"{seconds:.0f} s; {memory:.2f} GB", "30 s; 1.5 GB", seconds <= 30 and memory <= 1.5)


if __name__ == "__main__":
    with threadpool_limits(1):
        attractors.programmes(simulation.cohort()[0])  # loads the gene table
        for part in sys.argv[1:] or ("halves", "nmf", "arrays", "places", "planted", "large"):
            globals()[part]()
