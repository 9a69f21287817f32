"""The clique method: speed against plain NumPy, memory, refusals, and the survival test's false alarms.

    python -m tests.benchmarks.bench_cliques [FOLDER...]

Each folder holds a network (`edges.tsv`) and cytoHubba's export for it (`scores.tsv`), to compare the hub scores with.
"""

import sys
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from omicslib import InputError, Network, cliques, datasets, preprocess
from tests.benchmarks.harness import in_fresh_process, race, show


def cohort(name):
    return preprocess.filter_genes(datasets.expression(name).drop(columns="TCGA-14-0871", errors="ignore"))


def large_network():
    """Simulated: 60,000 genes x 1,000 samples in float64, with 100 modules of 20 genes."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60_000, 1000))
    values[::30] += 5 * np.repeat(rng.normal(size=(100, 1000)), 20, axis=0)
    return cliques.coexpression_network(pd.DataFrame(values, copy=False)).n_edges


def timed(function, *arguments):
    start = time.process_time()
    try:
        result = function(*arguments)
    except InputError as error:
        result = error
    return result, time.process_time() - start


def network_speed(expression):
    single = expression.to_numpy(dtype=np.float32)
    ours, product = race(lambda: cliques.coexpression_network(expression), lambda: single @ single.T)
    measured = f"{ours / product:.2f} ({ours:.2f} s, {product:.2f} s)"
    show("COADREAD network / one float32 product", measured, "at most 1", ours <= product)
    edges, peak = in_fresh_process(large_network)
    measured = f"{peak:.2f} GB; {edges:,} of 19,000 planted edges"
    show("Peak memory, 60,000 x 1,000 (simulated), the input included", measured, "under 2 GB", peak < 2)


def search_speed(cohorts):
    cliques.find_modules(Network.from_networkx(nx.complete_graph(3)))  # compiles
    for name, expression in cohorts.items():
        modules, seconds = timed(cliques.find_modules, cliques.coexpression_network(expression, 0.85))
        finished = not isinstance(modules, InputError)
        measured = f"{len(modules.cliques):,} cliques, {seconds:.2f} s" if finished else "refused"
        show(f"Exact search, {name} at 0.85", measured, "finishes", finished)
    dense = {f"COADREAD at {t}": cliques.coexpression_network(cohorts["COADREAD"], t) for t in (0.82, 0.8, 0.5)}
    dense["complete 25-partite graph"] = Network.from_networkx(nx.complete_multipartite_graph(*[3] * 25))
    for name, network in dense.items():
        result, seconds = timed(cliques.find_modules, network)
        show(f"Refusal, {name}", f"{seconds:.2f} s", "within seconds", isinstance(result, InputError) and seconds < 10)


def survival(expression, clinical):
    key = sorted(cliques.find_modules(cliques.coexpression_network(expression)).gene_sets()["key genes"])
    genes = expression.loc[key]
    share = (cliques.repeated_splits(genes, clinical, 4000, shuffle=True)["p"] < 0.05).mean()
    show("Shuffled survival, GBM: splits with p < 0.05, of 4,000", f"{share:.1%}", "about 5%", 0.035 < share < 0.065)
    rng, p = np.random.default_rng(0), []
    for seed in range(200):
        shuffled = clinical.set_axis(rng.permutation(clinical.index))
        p.append(cliques.survival_controls(genes, key, shuffled, draws=19, splits=3, seed=seed).p.iloc[0])
    share = np.mean(np.array(p) <= 0.05)
    show("Shuffled survival, GBM: survival_controls' p <= 0.05, of 200", f"{share:.1%}", "about 5%", share < 0.085)


def cytohubba(folder):
    network = Network.from_edges(pd.read_csv(folder / "edges.tsv", sep="\t"))
    ours, again = (cliques.hub_scores(network, seed=seed).round(9) for seed in (0, 1))
    theirs = pd.read_csv(folder / "scores.tsv", sep="\t", index_col=0).loc[ours.index]
    gap = (ours - theirs).drop(columns=["BottleNeck", "EPC"]).abs().to_numpy().max()
    show(f"{folder.name}: largest difference from cytoHubba in ten scores", f"{gap:.1e}", "under 1e-5", gap < 1e-5)
    for score in ("BottleNeck", "EPC"):
        with_theirs, with_ours = (ours[score].corr(other[score], method="spearman") for other in (theirs, again))
        show(
            f"{folder.name}: {score}, Spearman with cytoHubba (with another seed)",
            f"{with_theirs:.2f} ({with_ours:.2f})",
        )


def main():
    cohorts = {name: cohort(name) for name in ("BRCA", "COADREAD", "GBM")}
    network_speed(cohorts["COADREAD"])
    search_speed(cohorts)
    clinical = datasets.clinical("GBM")
    survival(cohorts["GBM"], clinical[clinical.index.isin(cohorts["GBM"].columns)])
    for folder in sys.argv[1:]:
        cytohubba(Path(folder))


if __name__ == "__main__":
    main()
