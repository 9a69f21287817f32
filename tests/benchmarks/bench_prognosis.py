"""Calibration and power of the prognosis tests, and the cost of `stats.concordance`.

    python -m tests.benchmarks.bench_prognosis

Real expression is given to the wrong patients, who keep their outcomes and covariates. Then outcomes are simulated on
real expression: one that depends on the grade alone, and one with a known hazard ratio. Last, a simulated signature
only echoes a covariate that has a class with no event.
"""

import time

import numpy as np
import pandas as pd

from omicslib import attractors, datasets, stats
from tests.benchmarks.harness import show

HALLMARKS = ["HYPOXIA", "GLYCOLYSIS", "ESTROGEN_RESPONSE_EARLY", "P53_PATHWAY", "APOPTOSIS", "NOTCH_SIGNALING"]


def shuffled(cohort, shuffles, rng):
    published, hallmarks = (
        datasets.published_attractors(cohort.expression.index, "paper"),
        datasets.gene_sets("hallmarks"),
    )
    sets = {name: list(published[name].index[published[name] > 0.5]) for name in ("mesenchymal", "mitotic")}
    sets |= {name: hallmarks[key] for name in HALLMARKS for key in hallmarks if key.upper().endswith(name)}
    clinical, patients, tables = attractors.followed_for(cohort.clinical, 15), cohort.expression.columns, {}
    held, start = stats.adjustment(clinical), time.process_time()
    for i in range(shuffles):
        dealt = cohort.expression.set_axis(rng.permutation(patients), axis=1)
        tables[i] = attractors.prognostic_value(dealt, sets, clinical, held, sets["mitotic"], 199, i)
    table = pd.concat(tables, names=["shuffle"])
    print(f"{cohort.name}: {len(sets)} signatures, {(time.process_time() - start) / shuffles:.1f} s a shuffle")
    hits = (table[["p", "ph_p", "random_p"]] <= 0.05).groupby("model").mean()
    any_call = (table["q"] <= 0.05).groupby(["model", "shuffle"]).any().groupby("model").sum()
    print(hits.assign(tests=table.groupby("model").size(), shuffles_with_a_discovery=any_call).round(3))


def single_genes(cohort, rng):
    """Each gene has a shuffle of its own, so these tests are independent, as those of the signatures are not."""
    x = cohort.expression
    genes = x.loc[x.std(axis=1).nlargest(8000).index].sample(1500, random_state=1)
    dealt = pd.DataFrame(rng.permuted(genes.to_numpy(), axis=1), genes.index, genes.columns)
    table = attractors.adjusted_hazards(dealt.T, attractors.followed_for(cohort.clinical, 15))
    print(f"{cohort.name}: 1,500 shuffled genes", (table["p"] <= 0.05).groupby("model").mean().round(3).to_dict())


def simulated(cohort, runs, rng):
    level = cohort.expression.loc[["CCNB1", "CDK1", "AURKA", "MCM10"]].mean().rename("mitotic")
    grade = cohort.clinical["grade"].dropna()
    for label, log_hazard in {"grade alone": 0.7 * grade, "ratio 1.5": np.log(1.5) * level / level.std()}.items():
        tables = []
        for _ in range(runs):
            patients = rng.choice(grade.index, 300, replace=False)
            days = rng.exponential(np.exp(-log_hazard[patients]))
            end = np.quantile(days, 1 / 3)  # 100 events
            clinical = pd.DataFrame({"time": days.clip(max=end), "event": days <= end, "grade": grade[patients]})
            tables.append(attractors.adjusted_hazards(level.to_frame(), clinical))
        print(label, (pd.concat(tables)["p"] < 0.05).groupby("model").mean().to_dict())


def echoes(runs, rng):
    cases = {"a subtype with no event": (["A", "B", "C"], [0, 1, 1]), "events at one grade": ([1, 2, 3], [0, 0, 1])}
    for label, (classes, hazards) in cases.items():
        passed = []
        for which in rng.integers(0, 3, (runs, 300)):
            risk = np.array(hazards)[which]
            days, end = rng.exponential(1 / np.maximum(risk, 1e-12)), rng.uniform(0, 1, 300)
            clinical = pd.DataFrame({"time": days.clip(max=end), "event": days < end, "x": np.array(classes)[which]})
            echo = pd.DataFrame({"echo": risk + rng.normal(0, 0.2, 300)})
            passed.append(attractors.adjusted_hazards(echo, clinical, "x").loc[("echo", "adjusted"), "p"] < 0.05)
        show(f"An echo of {label}: adjusted p < 0.05, of {runs}", f"{np.mean(passed):.1%}", "about 5%")


def concordance_cost(rng):
    seconds = []
    for patients in (30, 300, 3000):  # the first only compiles
        expression = pd.DataFrame(rng.normal(size=(2000, patients)))
        clinical = pd.DataFrame({"time": rng.exponential(size=patients), "event": rng.random(patients) < 0.4})
        start = time.process_time()
        stats.concordance(expression, clinical)
        seconds.append(time.process_time() - start)
    times = seconds[2] / seconds[1]
    show(
        "Concordance of 2,000 genes, 3,000 patients against 300",
        f"{times:.0f}x; {seconds[2]:.2f} s",
        "25x",
        times <= 25,
    )


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    concordance_cost(generator)
    cohorts = datasets.outcome_cohorts(datasets.Inputs("paper"), ["METABRIC", "LUAD"])
    for each in cohorts.values():
        shuffled(each, 200, generator)  # the signatures correlate, so fewer would not tell the tests' level
    single_genes(cohorts["LUAD"], np.random.default_rng(5))
    simulated(cohorts["METABRIC"], 100, generator)
    echoes(200, generator)
