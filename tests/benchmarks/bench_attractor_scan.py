"""The genome-wide scan of GBM against plain iteration: speed, memory, and whether the shortcuts keep the answer."""

import time

import numpy as np

from omicslib import attractors, datasets, preprocess
from tests.benchmarks import baselines
from tests.benchmarks.harness import in_fresh_process, show

TIMED, CHECKED = 200, 1000


def timed_scan(x):
    """The scan and its CPU time, once the kernels are compiled."""
    attractors.scan(x.iloc[:50])
    start = time.process_time()
    return attractors.scan(x), time.process_time() - start


def agreeing(x, found, seeds, plain):
    """How many seeds end, by the scan, where the plain iteration's MI (genes x seeds) says."""
    end_of = {gene: attractor for attractor in found for gene in attractor.seeds}
    count = 0
    for gene, mi in zip(x.index[seeds], plain.T, strict=True):
        if np.ptp(np.sort(mi)[-2:]) > 0.5:
            count += gene in found.single
        elif gene in end_of:
            count += np.abs(end_of[gene].mi[x.index].abs() - np.abs(mi)).max() < 1e-3
    return count


def main():
    x = preprocess.filter_genes(datasets.expression("GBM"))
    (found, ours), memory = in_fresh_process(timed_scan, x)
    seeds = np.random.default_rng(0).permutation(len(x))[:CHECKED]
    start = time.process_time()
    plain = baselines.attractors(x.to_numpy(), seeds[:TIMED])
    theirs = (time.process_time() - start) * len(x) / TIMED
    measured = f"{ours:.0f} s against {theirs:.0f} s: {theirs / ours:.1f} times"
    show(f"scan of GBM, {len(x):,} genes, against plain iteration", measured, "15 times", theirs >= 15 * ours)
    show(f"  {found}", f"{memory:.2f} GB", "under 4 GB", memory < 4)
    rest = np.split(seeds[TIMED:], CHECKED // TIMED - 1)
    plain = np.hstack([plain, *(baselines.attractors(x.to_numpy(), part) for part in rest)])
    same = agreeing(x, found, seeds, plain)
    show("  random seeds that end where plain iteration does", f"{same} of {CHECKED}", "99%", same >= 0.99 * CHECKED)

    x = datasets.cafr_ovarian()
    found, seeds = attractors.scan(x), np.arange(len(x))
    same = agreeing(x, found, seeds, baselines.attractors(x.to_numpy(), seeds))
    measured = f"{len(found)} attractors; {same} of {len(x)} seeds agree"
    show("scan of cafr's ovarian example", measured, "all 19", len(found) >= 19 and same == len(x))


if __name__ == "__main__":
    main()
