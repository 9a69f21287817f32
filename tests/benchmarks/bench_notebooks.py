"""Each notebook's time and memory on a large, simulated cohort, given as a user's files.

Notebook 00 has an empty cache, and pays for reading the cohort. Each other starts with what that has cached.

`python -m tests.benchmarks.bench_notebooks [NUMBER...] [--genes 2000 --samples 200] [--folder DIR]`
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from omicslib.base import catalogue
from omicslib.base.folders import bundled
from tests.benchmarks.harness import in_fresh_process, show

SECONDS, GIGABYTES = 600, 8
COHORT = {"expression": "tumours.tsv", "samples": "samples.tsv"}
SURVIVAL = COHORT | {"clinical": "clinical.tsv"}
LAYERS = {"layers": "ppi.tsv,coex.tsv,gi.tsv", "cancer_genes": "cancer.txt", "control_genes": "control.txt"}
NETICS = {"aberrations": "exomes.maf", "network": "signalling.tsv", "differential": "differential.txt"}
KNOWN = {"known_genes": "drivers.txt"}
GIVEN = {
    **dict.fromkeys(["00", "01", "31"], SURVIVAL),
    **dict.fromkeys(["10", "11", "12", "13"], LAYERS),
    "14": LAYERS | SURVIVAL | KNOWN,
    "15": LAYERS | KNOWN | {"cancer_genes": "cancer.txt,second_cancer.txt,third_cancer.txt"},
    "16": COHORT | {"groups": "group"},
    **dict.fromkeys(["20", "22"], NETICS | KNOWN),
    "21": NETICS | COHORT | KNOWN | {"differential": "", "normals": "normals.tsv"},
    **dict.fromkeys(["30", "42"], COHORT),
    "40": COHORT | {"validation": "second.tsv"},
    "41": {"expression": "tumours.tsv,second.tsv"},
    "43": SURVIVAL | {"validation": "second.tsv", "validation_clinical": "second_clinical.tsv"},
    "50": SURVIVAL | LAYERS | NETICS | KNOWN,
}


def human_genes(count, rng):
    """Protein-coding genes in the order of the genome, with their rates of passenger mutations."""
    table = pd.read_csv(bundled("data/example/genes.tsv.xz"), sep="\t", dtype={"chromosome": str})
    table = table.dropna(subset=["chromosome", "start"]).drop_duplicates("symbol").set_index("symbol")
    rates = pd.read_csv(bundled("data/models/passenger_rates.tsv.xz"), sep="\t", index_col="gene", comment="#")
    table = table[~table["chromosome"].isin(["Y", "MT"])].assign(rate=rates["rate"], draw=lambda t: rng.random(len(t)))
    chosen = table.assign(other=table["rate"].isna()).sort_values(["other", "draw"]).head(count)
    return chosen.fillna({"rate": 0.05}).sort_values(["chromosome", "start"])


def programmes(count, rng):
    """Genes x programmes loadings. Three are tight enough for cliques at 0.9, and the last is an amplicon."""
    loadings = np.zeros((count, max(8, count // 500)), np.float32)
    for number, members in enumerate(np.array_split(rng.permutation(count)[: count // 4], loadings.shape[1] - 1)):
        loadings[members, number] = rng.uniform(0.5, 1.5, len(members))
        if number < 3:
            loadings[members[:30], number] = rng.uniform(2.6, 6, len(members[:30]))  # r from 0.87 to 0.97
    loadings[count // 2 : count // 2 + 15, -1] = 2
    return loadings


def write_cohort(path, names, means, loadings, rng, shift=0):
    """Log expression with 5% gaps, and the programmes' levels. `shift` is added to the values."""
    levels = rng.standard_normal((loadings.shape[1], len(names)), np.float32)
    noise = rng.standard_normal((len(means), len(names)), np.float32)
    values = np.maximum(means.to_numpy()[:, None] + 0.4 * (loadings @ levels + noise) + shift, 0)
    values[rng.random(values.shape, np.float32) < 0.05] = np.nan
    with path.open("w") as file:  # several times as fast as pandas
        print("gene", *names, sep="\t", file=file)
        for gene, row in zip(means.index, values, strict=True):
            file.write(gene + ("\t%.2f" * len(names) % tuple(row.tolist())).replace("nan", "NA") + "\n")
    return levels


def write_clinical(path, names, risk, rng):
    death, last_seen = rng.exponential(80 * np.exp(-0.4 * risk)), rng.uniform(6, 150, len(names))
    table = {"OS_MONTHS": np.minimum(death, last_seen).round(1) + 0.1, "OS_STATUS": (death < last_seen).astype(int)}
    table |= {"age": rng.integers(35, 85, len(names)), "stage": rng.choice(["I", "II", "III", "IV"], len(names))}
    pd.DataFrame(table, index=pd.Index(names, name="patient")).to_csv(path, sep="\t")


def write_network(path, genes, edges, rng):
    """A network with hubs, in which half of the edges lie within a block of 200 genes."""
    weights = rng.pareto(2.5, len(genes)) + 0.2
    source, far = rng.choice(len(genes), (2, edges), p=weights / weights.sum())
    near = np.minimum(source // 200 * 200 + rng.integers(0, 200, edges), len(genes) - 1)
    pairs = pd.DataFrame({"source": genes[source], "target": genes[np.where(rng.random(edges) < 0.5, near, far)]})
    pairs.query("source != target").drop_duplicates().to_csv(path, sep="\t", index=False)


def write_maf(path, names, genes, drivers, rng):
    """About 100 passengers in an exome, and each driver in 2 to 20% of the tumours, half of them at one codon."""
    owners = np.repeat(names, np.ceil(rng.lognormal(4.3, 0.8, len(names)) * len(genes) / 20_000).astype(int))
    hit = rng.choice(genes.index, len(owners), p=genes["rate"] / genes["rate"].sum())
    classes = {"Missense_Mutation": 0.63, "Silent": 0.26, "Nonsense_Mutation": 0.06, "Frame_Shift_Del": 0.05}
    kinds = rng.choice(list(classes), len(owners), p=list(classes.values()))
    rows = list(zip(hit, owners, kinds, rng.integers(1, 400, len(owners)), strict=True))
    for gene in drivers:
        for name in rng.choice(names, int(len(names) * rng.uniform(0.02, 0.2)), replace=False):
            rows.append((gene, name, "Missense_Mutation", rng.choice([61, rng.integers(1, 400)])))
    maf = pd.DataFrame(rows, columns=["Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification", "codon"])
    place, codon = genes.loc[maf["Hugo_Symbol"]].reset_index(), maf.pop("codon")
    maf["Chromosome"], maf["Start_Position"] = place["chromosome"], place["start"].astype(int) + 3 * codon
    ends = {"Missense_Mutation": "V", "Silent": "=", "Nonsense_Mutation": "*", "Frame_Shift_Del": "fs"}
    maf["HGVSp_Short"] = "p.A" + codon.astype(str) + maf["Variant_Classification"].map(ends)
    maf.to_csv(path, sep="\t", index=False)


def write_files(folder, count, size):
    rng = np.random.default_rng(0)
    genes, loadings = human_genes(count, rng), programmes(count, rng)
    means = pd.Series(rng.uniform(4, 12, count).astype(np.float32), genes.index)
    names, second = [f"T{i:04}" for i in range(size)], [f"V{i:04}" for i in range(size // 3)]
    group, batch = rng.integers(0, 2, size), rng.integers(0, 4, size)
    differs = rng.random(count) < 0.05
    shift = np.float32(0.5) * np.outer(differs, group == 1) + rng.normal(0, 0.05, (count, 4)).astype("f")[:, batch]
    levels = write_cohort(folder / "tumours.tsv", names, means, loadings, rng, shift)
    write_clinical(folder / "clinical.tsv", names, levels[0], rng)
    levels = write_cohort(folder / "second.tsv", second, means, loadings, rng)
    write_clinical(folder / "second_clinical.tsv", second, levels[0], rng)
    normals = [f"N{i:04}" for i in range(max(20, size // 30))]
    write_cohort(folder / "normals.tsv", normals, means, loadings, rng, -1.5 * differs[:, None])
    sheet = {"sample": names, "group": np.array(["A", "B"])[group], "batch": [f"run{each}" for each in batch]}
    pd.DataFrame(sheet).to_csv(folder / "samples.tsv", sep="\t", index=False)

    shuffled = rng.permutation(genes.index)
    for name, per_gene in {"ppi": 15, "coex": count // 400 + 5, "gi": 2}.items():  # about as dense as the paper's
        write_network(folder / f"{name}.tsv", shuffled, per_gene * count, rng)
    write_network(folder / "signalling.tsv", shuffled[: count // 2], 8 * count, rng)
    write_maf(folder / "exomes.maf", names, genes, shuffled[:30], rng)
    expressed = rng.random(count) < 0.65
    lists = {"drivers": shuffled[: count // 40], "differential": genes.index[differs]}
    for name in ("control", "cancer", "second_cancer", "third_cancer"):
        lists[name] = genes.index[expressed ^ (rng.random(count) < 0.08)]
    for name, members in lists.items():
        (folder / f"{name}.txt").write_text("\n".join(members) + "\n")


def measure(notebook, folder):
    command = [sys.executable, "-m", "omicslib", "run", str(notebook.path), "--threads", "1"]
    for name, value in GIVEN[notebook.name[:2]].items():
        command += ["-p", name, value] if value and name in notebook.defaults else []
    with tempfile.TemporaryDirectory(dir=folder) as cache:
        first = folder / "cache"
        if notebook.name.startswith("00"):
            shutil.rmtree(first, ignore_errors=True)
            cache = str(first)
        elif first.is_dir():
            shutil.copytree(first, cache, copy_function=os.link, dirs_exist_ok=True)
        environment = {**os.environ, "OMICSLIB_CACHE": cache}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        return show(notebook.name, done.stderr.strip(), holds=False)
    run = json.loads((folder / "runs" / notebook.name / "run.json").read_text())
    peak = run["peak_bytes"] / 1e9
    cost = f"{run['seconds']:.0f} s ({run['cpu_seconds']:.0f} s of CPU), {peak:.1f} GB"
    return show(notebook.name, cost, f"{SECONDS} s, {GIGABYTES} GB", run["seconds"] <= SECONDS and peak <= GIGABYTES)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", default=sorted(GIVEN))
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--samples", type=int, default=3_000)
    parser.add_argument("--folder", type=Path, help="keep the files and the results here, and reuse the files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)) / f"{options.genes}x{options.samples}"
        if not (folder / "third_cancer.txt").exists():  # the last to be written
            folder.mkdir(parents=True, exist_ok=True)
            in_fresh_process(write_files, folder, options.genes, options.samples)
        print(f"Simulated data: {options.genes:,} genes x {options.samples:,} samples, with 5% gaps")
        for notebook in catalogue.find(options.numbers):
            measure(notebook, folder)


if __name__ == "__main__":
    main()
