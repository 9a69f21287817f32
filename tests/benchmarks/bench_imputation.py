"""Imputation, against one product of the matrix with its transpose, and scikit-learn's values."""

import time

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer

from omicslib import preprocess
from tests.benchmarks.harness import show


def with_gaps(genes, samples):
    """Genes of different levels that follow 20 programmes, with 5% of the values missing."""
    rng = np.random.default_rng(0)
    values = rng.normal(0, 0.2, (genes, 20)) @ rng.normal(size=(20, samples)) + rng.normal(0, 0.5, (genes, samples))
    values += rng.normal(8, 3, (genes, 1))
    return values, pd.DataFrame(values).mask(rng.random(values.shape) < 0.05)


def cpu(function):
    start = time.process_time()
    return function(), time.process_time() - start


def main():
    values, table = with_gaps(8000, 300)
    product = min(cpu(lambda: values @ values.T)[1] for _ in range(3))
    ours = min(cpu(lambda: preprocess.impute(table))[1] for _ in range(2))
    measured = f"{ours:.2f} s / {product:.2f} s = {ours / product:.1f}"
    show("Imputing 8,000 x 300 with 5% gaps: CPU time over x @ x.T", measured, "at most 8", ours <= 8 * product)
    table = table.iloc[:2000]
    found, ours = cpu(lambda: preprocess.impute(table))
    expected, theirs = cpu(lambda: KNNImputer(n_neighbors=10).fit_transform(table))
    difference = np.abs(found.to_numpy() - expected).max()
    measured = f"{difference:.0e}, in {ours:.2f} s for its {theirs:.1f} s"
    show("2,000 x 300: largest difference from KNNImputer", measured, "under 1e-9", difference < 1e-9)


if __name__ == "__main__":
    main()
