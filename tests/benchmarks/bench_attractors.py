"""Mutual information against a bare product, and the scan's growth with the size of a cohort."""

import sys

import numpy as np
import pandas as pd

from omicslib import attractors, datasets, preprocess
from tests.benchmarks.bench_attractor_scan import timed_scan
from tests.benchmarks.harness import in_fresh_process, race, show


def information():
    x = preprocess.filter_genes(datasets.expression("COADREAD"), max_zeros=1)
    metagenes, rng = x.sample(2048, random_state=0), np.random.default_rng(0)
    left, right = rng.random((6 * len(x), x.shape[1]), np.float32), rng.random((x.shape[1], 6 * 2048), np.float32)
    out = np.empty((6144, right.shape[1]), np.float32)

    def bare():
        # In slabs, into one buffer: the whole result is 6 GB, and first touching it would slow the baseline.
        for first in range(0, len(left), len(out)):
            slab = left[first : first + len(out)]
            np.matmul(slab, right, out=out[: len(slab)])

    ours, product = race(lambda: attractors.mutual_information(x, metagenes), bare)
    measured = f"{ours:.1f} s against {product:.1f} s: {ours / product:.2f} times"
    show(
        f"MI of {len(x):,} genes with 2,048 metagenes, against a product", measured, "1.1 times", ours <= 1.1 * product
    )


def simulated_scan(samples):
    """CPU time for 2,000 simulated genes: 20 modules of 50, and 1,000 genes of noise."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2000, samples))
    values[:1000] += np.repeat(rng.normal(size=(20, samples)), 50, axis=0) * np.tile(np.linspace(3, 1, 50), 20)[:, None]
    found, seconds = timed_scan(pd.DataFrame(values))
    return len(found), seconds


def growth():
    ((_, usual), usual_memory), ((count, large), memory) = (in_fresh_process(simulated_scan, n) for n in (500, 5000))
    what = f"scan of 2,000 simulated genes, 500 and 5,000 samples ({count} attractors)"
    show(what, f"{usual:.1f} s and {large:.1f} s: {large / usual:.1f} times", "10 times", large <= 10 * usual)
    show("  peak memory", f"{usual_memory:.2f} GB and {memory:.2f} GB", "10 times", memory <= 10 * usual_memory)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("information", "growth"):
        globals()[part]()
