"""The screens for modules: the artefact flags' hits, false alarms and speed, and false cliques in shuffled tumours.

python -m tests.benchmarks.bench_flags [flags] [speed] [chance]
"""

import sys
import time

import numpy as np
import pandas as pd

from omicslib import InputError, cliques, datasets, genome, preprocess, stats
from tests.benchmarks.harness import show

GENES, COHORTS = 20, 100
PROGRAMMES = ["normal", "skewed", "two peaks", "a fifth of the samples"]
ARTEFACTS = ["batch", "depth", "file order", "filled-in values", "outlying samples", "sex"]


def simulated(rng, count):
    """A set of each kind. Its genes have their own loadings and noise."""
    batch, sex, depth = rng.integers(4, size=count), rng.random(count) < 0.5, rng.normal(size=count)
    place = rng.permutation(count)
    levels = {
        "normal": rng.normal(size=count),
        "skewed": rng.gamma(4, 0.5, count),
        "two peaks": 3.0 * (rng.random(count) < 0.7) + 0.3 * rng.normal(size=count),
        "a fifth of the samples": 3.0 * (rng.permutation(count) < count / 5),
        "batch": rng.permutation([0, 0.5, 1, 2.5])[batch] + 0.4 * rng.normal(size=count),
        "depth": depth + 0.4 * rng.normal(size=count),
        "file order": 2.0 * (np.arange(count) < rng.uniform(0.2, 0.8) * count) + 0.4 * rng.normal(size=count),
        "filled-in values": rng.normal(size=count),
        "outlying samples": 6.0 * (place < rng.integers(1, 4)),
        "sex": 2.0 * sex + 0.4 * rng.normal(size=count),
    }
    blocks = {}
    for name, level in levels.items():
        loading, noise = rng.uniform(0.6, 1.2, (GENES, 1)), rng.uniform(0.3, 0.7, (GENES, 1))
        blocks[name] = loading * level + noise * rng.normal(size=(GENES, count))
    filled = rng.permutation(count) < rng.uniform(0.25, 0.7) * count
    blocks["filled-in values"][:, filled] = rng.uniform(-3, 3) + 0.03 * rng.normal(size=(GENES, filled.sum()))
    sets = {name: [f"{name} {i}" for i in range(GENES)] for name in blocks}
    expression = pd.DataFrame(8 + np.vstack(list(blocks.values())), np.concatenate(list(sets.values())))
    return expression, sets, pd.DataFrame({"plate": batch, "sex": sex, "reads": 1e7 * 2**depth})


def flags():
    rng = np.random.default_rng(0)
    for count in (30, 60, 200):
        runs = []
        for _ in range(COHORTS):
            expression, sets, samples = simulated(rng, count)
            runs.append(stats.artefact_flags(expression, sets, samples=samples)["flag"])
        flags = pd.DataFrame(runs)
        for name in PROGRAMMES:
            share = (flags[name] != "").mean()
            show(f"{count} samples: programme flagged, {name}", f"{share:.0%}", "at most 5%", share <= 0.05)
        for name in ARTEFACTS:
            show(f"{count} samples: artefact found and named, {name}", f"{(flags[name] == name).mean():.0%}")


def speed():
    rng = np.random.default_rng(0)
    genes = genome.human_genes().table["symbol"].drop_duplicates().sample(20_000, random_state=0)
    expression = pd.DataFrame(rng.normal(8, 1, (20_000, 1000)), genes.to_numpy())
    samples = pd.DataFrame(rng.integers(5, size=(1000, 20))).add_prefix("column_")
    sets = {str(i): list(genes[50 * i : 50 * i + 50]) for i in range(60)}
    stats.artefact_flags(expression.head(100), {"warm": sets["0"]})
    start = time.process_time()
    stats.artefact_flags(expression, sets, samples=samples)
    show("60 sets, 20,000 genes x 1,000 samples, 20 annotations", f"{time.process_time() - start:.2f} s of CPU")


def chance():
    """Real tumours, with each gene shuffled by itself: every clique is false."""
    rng, runs = np.random.default_rng(0), []
    for name in ("LUAD", "COADREAD"):
        tumours = datasets.expression(name)
        for count, threshold in [(8, 0.95), (12, 0.9), (20, 0.9), (20, 0.8), (30, 0.9), (30, 0.75)] * 15:
            some = preprocess.filter_genes(
                tumours.sample(count, axis=1, random_state=rng).sample(4000, random_state=rng)
            )
            shuffled = pd.DataFrame(rng.permuted(some.to_numpy(), axis=1), some.index)
            network = cliques.coexpression_network(shuffled, threshold)
            try:
                reported = bool(cliques.unflagged_modules(shuffled, network)[0].cliques)
            except InputError:
                reported = False
            runs.append((count, threshold, bool(cliques.find_modules(network).cliques), reported))
    table = pd.DataFrame(runs, columns=["samples", "threshold", "present", "reported"])
    for (count, threshold), rows in table.groupby(["samples", "threshold"]):
        found = f"{rows['present'].sum()} have a clique, and {rows['reported'].sum()} report one"
        show(f"{len(rows)} cohorts of {count} samples at {threshold}", found)
    show("All", f"{table['reported'].mean():.1%} report a clique", "at most 5%", table["reported"].mean() <= 0.05)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["flags", "speed", "chance"]:
        globals()[part]()
