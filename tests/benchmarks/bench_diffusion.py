"""NetICS: speed, scale, and the tests' calibration and power. Needs the papers' data.

Name the parts to run, or none for all: speed, scale, thousand, tumours, planted.
"""

import sys
import time

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib import Network, datasets, diffusion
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
    rates = datasets.passenger_rates()["rate"]
    aberrant = pd.DataFrame(rng.random((len(rates), 1000)) < 200 * rates.to_numpy()[:, None] / rates.sum(), rates.index)
    differential, start = list(rng.choice(network.genes, 3000, replace=False)), time.process_time()
    diffusion.netics(network, aberrant, differential)
    whole, start = time.process_time() - start, time.process_time()
    diffusion.prioritise(network, aberrant, differential)
    return whole, time.process_time() - start


def thousand():
    (whole, tests), memory = in_fresh_process(thousand_tumours)
    show("netics, 1,000 simulated exomes on the current network", f"{whole:.1f} s of CPU, {memory:.1f} GB")
    show("  prioritise alone", f"{tests:.1f} s")


def tumours():
    rows, rng = {}, np.random.default_rng(1)
    for cohort in [*controls.SIX, "KICH"]:
        study = controls.tcga(cohort)
        network, control = study.network, study.silent_control()
        result = diffusion.prioritise(*study.arguments, redraws=0, **study.options)
        scores = pd.DataFrame({"default": result["score"], "gene test": -result["p_driver"]})
        rows[cohort] = controls.driver_auc(scores.assign(frequency=result["observed"], degree=result["degree"]), cohort)
        panel = random_hits(pd.Index(rng.choice(network.genes, 30, replace=False)), study.aberrant.shape[1], 2, rng)
        nulls = {"silent": diffusion.prioritise(*control.arguments, redraws=0, **control.options)}
        nulls["panel"] = diffusion.prioritise(network, panel, redraws=0)
        if cohort != "KICH":
            turned = {"copy number": controls.rotated(datasets.copy_number(cohort), rng)}
            nulls["rotated"] = diffusion.prioritise(network, turned, redraws=0)
            dealt = controls.with_shuffled_arms(datasets.copy_number(cohort), np.random.default_rng(0))
            nulls["arms"] = diffusion.prioritise(network, {"copy number": dealt}, redraws=0)
        rows[cohort] = {**rows[cohort], **{name: len(calls(null)) for name, null in nulls.items()}}
        rows[cohort] |= {role: (result["role"][calls(result)] == role).sum() for role in ("driver", "mediator")}
        rows[cohort]["first passenger"] = result.index.isin(controls.PASSENGERS).argmax() + 1
    table = pd.DataFrame(rows).T
    table.loc["mean of six"] = table.loc[controls.SIX].mean()
    print(table.round(3).to_string())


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
    parts = {part.__name__: part for part in (speed, scale, thousand, tumours, planted)}
    for name in sys.argv[1:] or parts:
        parts[name]()
