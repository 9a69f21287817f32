"""`fusion.fuse` on the lung cancer layers against the plain NumPy version, and at ten times their size."""

import os
import platform
import tempfile
import time
from unittest import mock

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_info

from omicslib import Network, datasets, fusion
from tests.benchmarks import baselines
from tests.benchmarks.harness import in_fresh_process, show

K, ROUNDS = 50, 200
# Holds numba, OpenBLAS and NumPy's own loops to AVX2, so that neither side uses AVX-512.
HASWELL = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def enlarged(layers, times):
    """Copies of every gene and edge. An edge's copies join its genes' copies in a random rotation, which links all."""
    rng, larger = np.random.default_rng(0), {}
    for name, layer in layers.items():
        edges, n, copy = sparse.triu(layer.adjacency).tocoo(), len(layer.genes), np.arange(times)[:, None]
        rows = (edges.row + n * copy).ravel()
        columns = (edges.col + n * ((copy + rng.integers(times, size=edges.nnz)) % times)).ravel()
        adjacency = sparse.coo_array((np.ones(len(rows)), (rows, columns)), shape=(n * times,) * 2)
        larger[name] = Network(pd.RangeIndex(n * times), adjacency)
    return larger


def whole_fit(layers, cut):
    """Seconds for the start and 1,000 rounds, and for cutting the iCell."""
    fusion.fuse([Network.from_edges([("A", "B"), ("B", "C")])], k=1, iterations=1)  # loads the kernels
    began = time.process_time()
    fused = fusion.fuse(layers, K, 1000)
    fitted = time.process_time()
    if cut:
        fused.network()
    return fitted - began, time.process_time() - fitted


def size(layers):
    return f"{len(layers['PPI'].genes):,} genes, {sum(layer.n_edges for layer in layers.values()):,} edges"


def against_plain(layers, start):
    """Each side's best CPU time of three turns, the largest difference in G, and the kernels that ran."""
    from omicslib.fusion._kernels import LANES

    matrices, plain_start = [layer.adjacency for layer in layers.values()], np.ascontiguousarray(start)
    fusion.fuse(layers, K, 1, start)  # compiles the kernels
    times = []
    for _ in range(3):
        began = time.process_time()
        plain = baselines.fusion(matrices, plain_start, ROUNDS)
        between = time.process_time()
        ours = fusion.fuse(layers, K, ROUNDS, start).G.to_numpy()
        times.append((between - began, time.process_time() - between))
    blas = {library.get("architecture", "?") for library in threadpool_info() if library["user_api"] == "blas"}
    return *np.min(times, axis=0), np.abs(ours - plain).max() / plain.max(), f"{LANES} lanes; BLAS for {min(blas)}"


def compare(layers):
    start = fusion.fuse(layers, K, 1).G
    with tempfile.TemporaryDirectory() as folder:
        builds = {"for this processor": {}}
        if platform.machine().lower() in ("x86_64", "amd64"):
            builds["without AVX-512"] = HASWELL | {"NUMBA_CACHE_DIR": folder}
        for build, variables in builds.items():
            with mock.patch.dict(os.environ, variables):
                (plain, ours, gap, kernels), _ = in_fresh_process(against_plain, layers, start)
            measured = f"{plain / ours:.1f} times ({ours:.2f} s against {plain:.2f} s)"
            show(f"fuse against plain NumPy, {build} ({kernels})", measured, "4 times", plain / ours >= 4)
            show("  largest difference in G, over the largest entry", f"{gap:.1e}", "1e-3", gap <= 1e-3)


def main():
    layers = datasets.tissue_layers("lung", "cancer")
    print(f"{ROUNDS} rounds on {size(layers)}")
    compare(layers)
    (fit, cut), memory = in_fresh_process(whole_fit, layers, True)
    show("the start and 1,000 rounds; cutting the iCell", f"{fit:.1f} s; {cut:.1f} s")
    show("  peak memory of the process", f"{memory:.2f} GB", "under 1 GB", memory < 1)
    larger = enlarged(layers, 10)
    (slower, _), memory = in_fresh_process(whole_fit, larger, False)
    show(f"the start and 1,000 rounds, {size(larger)}", f"{slower:.0f} s ({slower / fit:.0f} times), {memory:.2f} GB")


if __name__ == "__main__":
    main()
