"""Calibration, power, reproducibility and cost of `fusion.rewiring_between`. Name parts to run only those."""

import sys
import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from omicslib import datasets, fusion, stats
from tests.benchmarks.harness import in_fresh_process, show

SHUFFLES = 200  # but in the test of cost


def subtypes():
    cohort = datasets.Inputs().cohorts().popitem()[1]
    return [cohort.expression.loc[:, cohort.samples["pam50"] == name] for name in ("Basal", "Luminal A")]


def simulated(modules, samples, name, rng, loading=0.75):
    """Genes that follow their module's factor, all with mean 0 and variance 1."""
    factors = rng.normal(size=(modules.max() + 1, samples))[modules]
    values = loading * factors + np.sqrt(1 - loading**2) * rng.normal(size=factors.shape)
    return pd.DataFrame(values).add_prefix("g", axis=0).add_prefix(name)


def show_null(what, tables):
    share, calls = [(t["p"] <= 0.05).mean() for t in tables], [int((t["q"] <= 0.05).sum()) for t in tables]
    measured = f"{np.mean(share):.1%} ({min(share):.1%} to {max(share):.1%}); {sum(calls)} calls in {len(calls)} splits"
    show(f"{what}: p ≤ 0.05", measured)


def calibration(splits=10):
    rng, luminal = np.random.default_rng(0), subtypes()[1]
    for sizes in [(15, 15), (50, 50), (200, 200), (30, 300)]:
        tables = []
        for seed in range(splits):
            drawn = luminal[rng.permutation(luminal.columns)[: sum(sizes)]]
            shift = (seed % 2) * rng.normal(0, 2, (len(drawn), 1))
            first, second = drawn.iloc[:, : sizes[0]] + shift, drawn.iloc[:, sizes[0] :]
            tables.append(fusion.rewiring_between(first, second, seed=seed, shuffles=SHUFFLES))
        show_null(f"Luminal A, split {sizes[0]} to {sizes[1]}", tables[::2])
        show_null("  with a shift in each gene's mean", tables[1::2])
    modules = np.arange(600) % 10
    for sizes in [(15, 15), (50, 50), (20, 200)]:
        groups = [
            [simulated(modules, n, name, rng, 0.85) for n, name in zip(sizes, "ab", strict=True)] for _ in range(splits)
        ]
        tables = [fusion.rewiring_between(*pair, shuffles=SHUFFLES) for pair in groups]
        show_null(f"Simulated tight modules, {sizes[0]} to {sizes[1]}", tables)


def levels(splits=20):
    """Differential expression, and GSEA on it, between random parts of one subtype."""
    rng, luminal = np.random.default_rng(0), subtypes()[1]
    for sizes in [(15, 15), (200, 200), (30, 300)]:
        drawn = [luminal[rng.permutation(luminal.columns)[: sum(sizes)]] for _ in range(splits)]
        tables = [fusion.differential_expression(x.iloc[:, : sizes[0]], x.iloc[:, sizes[0] :]) for x in drawn]
        show_null(f"Levels in luminal A, split {sizes[0]} to {sizes[1]}", tables)
        show("  splits with a call", f"{sum((t['q'] <= 0.05).any() for t in tables)} of {splits}")
    sets, counts = datasets.Inputs().gene_sets(luminal.index), []
    for table in tables[:8]:
        edges = stats.gsea(table["t"], sets).query("q <= 0.05")["leading_edge"]
        counts.append((len(edges), sum((table["q"][edge.split(", ")] <= 0.05).sum() >= 3 for edge in edges)))
    show("GSEA of eight such splits: sets at q ≤ 0.05, and the clear ones", str(np.transpose(counts).tolist()))


def power(repeats=4):
    rng, luminal = np.random.default_rng(0), subtypes()[1]
    before = np.arange(600) % 10
    after = np.where(np.arange(600) < 30, (before + 1) % 10, before)
    connected = luminal.index[np.sort(np.corrcoef(luminal), axis=1)[:, -11] >= 0.5]

    def in_simulation(size):
        return simulated(after, size, "a", rng), simulated(before, size, "b", rng), [f"g{i}" for i in range(30)]

    def in_tumours(size):
        """Well-connected genes take each other's values in one group, scaled to their own mean and variance."""
        drawn, planted = luminal[rng.permutation(luminal.columns)], rng.choice(connected, 30, replace=False)
        first, second = drawn.iloc[:, :size].copy(), drawn.iloc[:, size : 2 * size]
        own = first.loc[planted].to_numpy()
        mean, sd = own.mean(axis=1, keepdims=True), own.std(axis=1, keepdims=True)
        first.loc[planted] = np.roll((own - mean) / sd, 1, axis=0) * sd + mean
        return first, second, planted

    for what, plant in {"Simulated": in_simulation, "Luminal A": in_tumours}.items():
        for size in (15, 20, 30, 50, 100, 200):
            found = np.zeros(4)
            for _ in range(repeats):
                first, second, planted = plant(size)
                table = fusion.rewiring_between(first, second, shuffles=SHUFFLES)
                true, called = table.index.isin(planted), table["q"] <= 0.05
                plain = fusion.differential_correlation(first, second).index[:30].isin(planted)
                found += [called[true].sum(), called[~true].sum(), true[:30].sum(), plain.sum()]
            share = found / (30 * repeats)
            measured = f"{share[0]:.0%}; {found[1] / repeats:.1f} others; top 30: {share[2]:.0%}, plain {share[3]:.0%}"
            show(f"{what}, {size} a group: 30 planted genes at q ≤ 0.05", measured)


def halves(repeats=5):
    rng, rows = np.random.default_rng(0), []
    for _ in range(repeats):
        shuffled = [group[rng.permutation(group.columns)] for group in subtypes()]
        parts = [[group.iloc[:, half::2] for group in shuffled] for half in (0, 1)]
        one, other = (fusion.rewiring_between(*part, shuffles=SHUFFLES) for part in parts)
        plain = fusion.agreement(*(fusion.differential_correlation(*part) for part in parts), 200)["shared"]
        quarters = [shuffled[1].iloc[:, quarter::4] for quarter in range(4)]
        nulls = [fusion.rewiring_between(*quarters[half::2], shuffles=SHUFFLES)["score"] for half in (0, 1)]
        null = fusion.agreement(*nulls, 200)["shared"]
        for a, b in [(one, other), (other, one)]:
            calls = a.index[a["q"] <= 0.05]
            shared = fusion.agreement(a["score"], b["score"], 200)["shared"]
            rows.append([shared, plain, null, len(calls), 100 * (b["p"][calls] <= 0.05).mean()])
    names = [
        "top 200 shared",
        "by plain differential correlation",
        "in a random split",
        "calls",
        "% of calls with p ≤ 0.05 in both",
    ]
    for name, values in zip(names, np.transpose(rows), strict=True):
        show(f"Basal and luminal A, halves: {name}", f"{values.mean():.0f} ({values.min():.0f} to {values.max():.0f})")


def genome_wide():
    rng, modules = np.random.default_rng(0), np.arange(20_000) % 80
    first, second = (simulated(modules, 300, name, rng, 0.6) for name in "ab")
    started = time.process_time()
    with threadpool_limits(1):
        calls = (fusion.rewiring_between(first, second)["q"] <= 0.05).sum()
    return time.process_time() - started, calls


def cost():
    (seconds, calls), memory = in_fresh_process(genome_wide)
    show("20,000 genes x 600 samples, 1,000 shuffles, one thread", f"{seconds:.0f} s, {memory:.2f} GB; {calls} calls")


if __name__ == "__main__":
    for part in (calibration, levels, power, halves, cost):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
