"""NetICS: speed, scale, and the tests' calibration and power. Needs the papers' data.

Name the parts to run, or none for all: speed, scale, thousand, drivers, tumours, loci, planted.
"""

import sys
import time

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib import Network, datasets, diffusion
from omicslib.diffusion.passengers import embedded_rates
from tests.benchmarks import baselines
from tests.benchmarks.harness import in_fresh_process, race, show
from tests.diffusion import controls
from tests.diffusion.controls import calls, random_hits


def speed():
    breast = datasets.mediator_inputs(datasets.Inputs("paper"), "breast")
    network, aberrant, differential = breast.arguments
    aberrant = aberrant[diffusion.usable_samples(*breast.arguments)]
    inverses = []

    def dense():
        inverses[:] = (baselines.diffusion_matrix(a, 0.4) for a in (network.adjacency, network.adjacency.T))

    scores = diffusion.mediator_scores(network, aberrant, differential)
    (theirs,), (ours,) = (
        race(dense, repeats=1),
        race(lambda: diffusion.mediator_scores(network, aberrant, differential)),
    )
    ratio = f"{ours:.2f} s against {theirs:.1f} s: {theirs / ours:.0f} times"
    show("mediator_scores, breast example, against two dense inverses", ratio)

    hits, changed = aberrant.reindex(network.genes, fill_value=False), network.genes.isin(differential)
    expected = inverses[0] @ (hits / hits.sum()).to_numpy() * (inverses[1] @ changed / changed.sum())[:, None]
    error = np.abs(scores.to_numpy() / expected - 1).max()
    show("  largest relative difference of any score", f"{error:.1e}")

    (slow,) = race(lambda: diffusion.mediator_scores(network, aberrant, differential, restart=0.001), repeats=1)
    show("  at a restart of 0.001", f"{slow:.2f} s: {theirs / slow:.0f} times")


def large():
    rng, count = np.random.default_rng(0), 60_000
    pull = np.arange(1, count + 1) ** -0.5
    ends = rng.choice(count, (2, 2_020_000), p=rng.permutation(pull / pull.sum()))
    genes = pd.Index([f"G{i:05}" for i in range(count)])
    network = Network(genes, sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count)), True)
    aberrant, differential = random_hits(genes, 1000, 100, rng), random_hits(genes, 1000, 5000, rng)
    start = time.perf_counter()
    diffusion.mediator_scores(network, aberrant, differential)
    return network.n_edges, time.perf_counter() - start


def scale():
    (edges, seconds), memory = in_fresh_process(large)
    show(f"mediator_scores, 60,000 genes, {edges:,} edges, 1,000 samples", f"{seconds:.0f} s, {memory:.1f} GB")


def thousand_tumours():
    network, rng = datasets.signalling_network("current"), np.random.default_rng(0)
    hit = embedded_rates().dropna(subset="length").sample(250_000, weights="rate", replace=True, random_state=rng)
    effects = rng.choice(["missense", "silent", "nonsense", "frameshift"], len(hit), p=[0.65, 0.25, 0.06, 0.04])
    variants = pd.DataFrame({"gene": hit.index, "sample": rng.integers(1000, size=len(hit)), "effect": effects})
    variants["codon"] = rng.integers(1, hit["length"].to_numpy(dtype=int) + 1)
    aberrant, differential = controls.as_calls(variants), list(rng.choice(network.genes, 3000, replace=False))
    start = time.process_time()
    diffusion.netics(network, aberrant, differential, variants=variants)
    whole, start = time.process_time() - start, time.process_time()
    diffusion.prioritise(network, aberrant, differential, variants=variants)
    return whole, time.process_time() - start


def thousand():
    (whole, tests), memory = in_fresh_process(thousand_tumours)
    show("netics, 1,000 simulated exomes on the current network", f"{whole:.1f} s of CPU, {memory:.1f} GB")
    show("  prioritise alone", f"{tests:.1f} s")


def drivers():
    table = pd.DataFrame({cohort: controls.against_mutsig(cohort) for cohort in datasets.MC3_COHORTS}).T
    silent = {cohort: controls.silent_calls(cohort) for cohort in table.index}
    table["silent"] = [len(genes) for genes in silent.values()]
    table.loc["all"] = total = table.sum()
    print(table.to_string(), "\nCalls from silent variants:", {name: genes for name, genes in silent.items() if genes})
    for name in ("ours", "unweighted"):
        known = total[f"{name} known"]
        show(name, f"{known / total['MutSig2CV known']:.2f} times MutSig2CV; {known / total[name]:.0%} in IntOGen")


def tumours():
    rows, rng = {}, np.random.default_rng(1)
    known = datasets.todays_symbols(datasets.drivers(release=2020)).values()
    for cohort in [*controls.SIX, "KICH", "COAD"]:
        study = controls.tcga(cohort)
        result = diffusion.prioritise(*study.arguments, redraws=0, **study.options).query("q <= 0.05")
        called = result.query("role == 'driver'").index
        panel = random_hits(
            pd.Index(rng.choice(study.network.genes, 30, replace=False)), study.aberrant.shape[1], 2, rng
        )
        rows[cohort] = {
            "drivers": len(called),
            "known": called.isin(known).sum(),
            "mediators": len(result) - len(called),
        }
        rows[cohort]["silent"] = len(controls.silent_calls(cohort))
        rows[cohort]["random panel"] = len(calls(diffusion.prioritise(study.network, panel, redraws=0)))
    print(pd.DataFrame(rows).T.to_string())


def loci():
    network, rows = datasets.signalling_network("current"), {}
    for cohort, targets in controls.TARGETS.items():
        copies, targets = datasets.copy_number(cohort), set(targets.split())
        found = controls.loci(network, copies, literature=datasets.cancermine())
        at_peaks = {*found.index, *", ".join(found["peers"]).split(", ")}
        rows[cohort] = {"loci": len(found), "targets": len(targets), "at a peak": len(targets & at_peaks)}
        rows[cohort]["named"] = len(targets & set(found.index))
        for control in (controls.rotated, controls.with_shuffled_arms):
            null = diffusion.recurrence({"copy number": control(copies, np.random.default_rng(0))})
            rows[cohort][control.__name__] = len(calls(null))
    table = pd.DataFrame(rows).T
    print(table.to_string(), table.sum().to_dict())


def planted():
    rng, lung = np.random.default_rng(1), controls.tcga("LUAD")
    for release in ("authors", "current"):
        network = datasets.signalling_network(release)
        hits = random_hits(network.genes, 100, 30, rng)
        hits.loc["TP53", :59] = True
        show(f"{release}: calls with TP53 in 60% of noise", str(calls(diffusion.prioritise(network, hits, redraws=0))))
        among = {"30 random mutations": lambda genes=network.genes: random_hits(genes, 60, 30, rng)}
        if release == "current":
            among["real lung mutations"] = lambda: lung.aberrant.sample(60, axis=1, random_state=rng)
        for name, cohort in among.items():
            first = called = 0
            for gene in controls.ordinary_genes(network, 20, rng):
                result = diffusion.prioritise(network, controls.with_mediator(network, gene, cohort(), rng), redraws=0)
                first, called = first + (gene in result.index[: len(result) // 100]), called + (gene in calls(result))
            show(f"  20 mediators planted among {name}", f"{first} in the first 1%, {called} called")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, scale, thousand, drivers, tumours, loci, planted)}
    for name in sys.argv[1:] or parts:
        parts[name]()
