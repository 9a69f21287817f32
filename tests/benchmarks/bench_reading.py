"""Reading an expression matrix: against `pandas.read_csv`, at ten times the size, and past the limit."""

import gzip
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from omicslib import InputError, io
from tests.benchmarks.harness import in_fresh_process, race, show

GENES, SAMPLES = 20_000, 1_000


def write_matrix(path, genes, separator="\t", mark=".", quote="", samples=SAMPLES):
    """Four decimals, as the portals give them, and 0.1% missing. A block of 500 rows repeats under new names."""
    rng = np.random.default_rng(0)
    values = rng.normal(8, 3, (500, samples)).round(4)
    values[rng.random(values.shape) < 0.001] = np.nan
    rows = pd.DataFrame(values).to_csv(sep=separator, decimal=mark, header=False, index=False, na_rep="NA")
    rows = rows.splitlines()
    with path.open("w") as file:
        file.write(separator.join(f"{quote}{name}{quote}" for name in ["gene", *(f"S{i}" for i in range(samples))]))
        file.writelines(f"\n{quote}G{i}{quote}{separator}{rows[i % len(rows)]}" for i in range(genes))


def seconds_to_read(path):
    start = time.process_time()
    io.read_expression(path)
    return time.process_time() - start


def against_pandas(path, name, separator, mark=".", quote="", samples=SAMPLES):
    write_matrix(path, GENES, separator, mark, quote, samples)
    ours, theirs = race(
        lambda: io.read_expression(path),
        lambda: pd.read_csv(path, sep=separator, decimal=mark, index_col=0),
        repeats=2,
    )
    measured = f"{ours:.1f} s / {theirs:.1f} s = {ours / theirs:.2f}"
    show(f"20,000 x {samples:,}, {name}: time over pandas.read_csv's", measured, "at most 2", ours <= 2 * theirs)


def ten_times_the_size(path):
    runs = []
    for genes in (GENES, 10 * GENES):
        write_matrix(path, genes)
        runs.append(in_fresh_process(seconds_to_read, path))
    (small, small_memory), (large, large_memory) = runs
    measured = f"{large:.1f} s / {small:.1f} s = {large / small:.1f}"
    show(
        "200,000 x 1,000: CPU time over that of 20,000 x 1,000", measured, "about 10 (at most 13)", large <= 13 * small
    )
    measured = f"{large_memory:.1f} GB / {small_memory:.2f} GB = {large_memory / small_memory:.1f}"
    show("200,000 x 1,000: peak memory over the same", measured, "at most 13", large_memory <= 13 * small_memory)


def past_the_limit(path):
    path.write_bytes(gzip.compress(b"0.5\t" * 2_500_000) * 2000)
    start = time.perf_counter()
    try:
        io.read_expression(path)
    except InputError:
        seconds = time.perf_counter() - start
        show("A gzip file of 20 GB: time to its refusal", f"{seconds:.2f} s", "at most 2 s", seconds <= 2)


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.txt"
        against_pandas(path, "tabs", "\t", samples=3_000)
        against_pandas(path, "R's write.csv2 (quotes, decimal commas)", ";", ",", '"')
        ten_times_the_size(path)
        past_the_limit(path)


if __name__ == "__main__":
    main()
