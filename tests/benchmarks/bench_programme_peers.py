"""Programmes against WGCNA, ICA and NMF on notebook 41's cohorts. Writes data/example/attractors/peers.tsv.

    python -m tests.benchmarks.bench_programme_peers [programmes] [ICA] [NMF] [WGCNA]

Only the named methods' rows are measured again, each at its best size and through the same flags.
For WGCNA, set `WGCNA_PYTHON` to a Python that has PyWGCNA.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from omicslib import attractors, cache, datasets, io, preprocess
from omicslib.base.folders import bundled

COHORTS, GENES, SIZES = ["LUAD", "BRCA", "COADREAD", "GBM", "OV"], 8000, (20, 50, 100)


def wgcna(x):
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "expression.npy"), x.to_numpy())
        command = [os.environ["WGCNA_PYTHON"], Path(__file__).with_name("wgcna_peer.py").resolve()]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        result = json.loads(Path(folder, "modules.json").read_text())
    return [pd.Series(-np.arange(len(rows)), x.index[rows]) for rows in result["modules"]]


def unflagged(method, size, x, samples):
    if method == "programmes":
        return [attractor.mi for attractor in attractors.programmes(x, samples).unflagged.attractors.values()]
    found = wgcna(x) if method == "WGCNA" else cache.cached(attractors.rival_signatures)(x, method, size)
    return attractors.unflagged_signatures(x, found, samples)


def main(methods):
    inputs, path = datasets.Inputs("paper"), bundled("data/example/attractors") / "peers.tsv"
    cohorts = datasets.attractor_cohorts(inputs, COHORTS)
    matrices = {name: preprocess.most_variable(cohort.expression, GENES) for name, cohort in cohorts.items()}
    genes = {name: x.index for name, x in matrices.items()}
    hallmarks = inputs.gene_sets(set().union(*genes.values()), "hallmarks")
    for method in methods:
        sizes = SIZES if method in attractors.FACTORISATIONS else [0]
        found = {s: {c: unflagged(method, s, x, cohorts[c].samples) for c, x in matrices.items()} for s in sizes}
        best = attractors.compare_methods(found, genes, hallmarks).nlargest(1, "returning")
        row = best.assign(note=f"{best.index[0]} components" if best.index[0] else "").rename(lambda _, m=method: m)
        others = pd.read_table(path, index_col=0).drop(method, errors="ignore") if path.exists() else None
        io.write_table(pd.concat([others, row.round(2)]), path)
    print(path.read_text())


if __name__ == "__main__":
    main(sys.argv[1:] or ["programmes", "ICA", "NMF", *["WGCNA"] * ("WGCNA_PYTHON" in os.environ)])
