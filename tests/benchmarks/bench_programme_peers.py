"""Programmes against WGCNA, ICA and NMF on notebook 41's cohorts. Writes data/example/attractors/peers.tsv.

    python -m tests.benchmarks.bench_programme_peers [programmes] [ICA] [NMF] [WGCNA]

Only the named methods' rows are measured again. For WGCNA, set `WGCNA_PYTHON` to a Python that has PyWGCNA.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from omicslib import attractors, datasets, io, preprocess
from omicslib.base.folders import bundled

COHORTS, GENES, COMPONENTS = ["LUAD", "BRCA", "COADREAD", "GBM", "OV"], 8000, 20


def wgcna(x):
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "expression.npy"), x.to_numpy())
        command = [os.environ["WGCNA_PYTHON"], Path(__file__).with_name("wgcna_peer.py").resolve()]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        result = json.loads(Path(folder, "modules.json").read_text())
    return [pd.Series(-np.arange(len(rows)), x.index[rows]) for rows in result["modules"]], result["seconds"]


def measured(method, x, samples):
    """The method's rankings of genes, and its CPU time."""
    if method == "WGCNA":
        return wgcna(x)
    start = time.process_time()
    if method == "programmes":
        found = [attractor.mi for attractor in attractors.programmes(x, samples).unflagged.attractors.values()]
    else:
        found = attractors.rival_signatures(x, method, COMPONENTS)
    return found, time.process_time() - start


def main(methods):
    inputs, path = datasets.Inputs("paper"), bundled("data/example/attractors") / "peers.tsv"
    cohorts = datasets.attractor_cohorts(inputs, COHORTS)
    matrices = {name: preprocess.most_variable(cohort.expression, GENES) for name, cohort in cohorts.items()}
    genes = {name: x.index for name, x in matrices.items()}
    hallmarks = inputs.gene_sets(set().union(*genes.values()), "hallmarks")
    attractors.programmes(matrices["OV"])  # compiles the kernels
    for method in methods:
        found, seconds = {}, {}
        for name, x in matrices.items():
            found[name], seconds[name] = measured(method, x, cohorts[name].samples)
            print(f"{method} on {name}: {len(found[name])} in {seconds[name]:.0f} s", flush=True)
        row = attractors.compare_methods({method: found}, genes, hallmarks).assign(cpu_seconds=sum(seconds.values()))
        others = pd.read_table(path, index_col=0).drop(method, errors="ignore") if path.exists() else None
        io.write_table(pd.concat([others, row.round(2)]), path)
    print(path.read_text())


if __name__ == "__main__":
    main(sys.argv[1:] or ["programmes", "ICA", "NMF", *["WGCNA"] * ("WGCNA_PYTHON" in os.environ)])
