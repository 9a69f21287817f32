"""Notebook 20, from the command line, on a user's small files."""

import json

import numpy as np
import pandas as pd
import pytest

from omicslib import datasets

pytestmark = pytest.mark.slow
GENES, PATIENTS = [f"g{i}" for i in range(80)], [f"TCGA-AB-{i:04}" for i in range(80)]
UPSTREAM, DOWNSTREAM, MEDIATOR = GENES[:6], GENES[6:12], "<b>$x$"


@pytest.fixture
def run(tmp_path, run_notebook):
    rng = np.random.default_rng(0)
    edges = [*rng.choice(GENES[12:], (400, 2)), *zip(GENES, np.roll(GENES, 13), strict=True)]
    edges += [(gene, MEDIATOR) for gene in UPSTREAM] + [(MEDIATOR, gene) for gene in DOWNSTREAM]
    pd.DataFrame(edges, columns=["source", "target"]).to_csv(tmp_path / "network.csv", index=False)
    hits = [(rng.choice(genes), f"{patient}-01A-11D") for patient in PATIENTS for genes in (UPSTREAM, GENES, GENES)]
    pd.DataFrame(hits, columns=["gene", "sample"]).to_csv(tmp_path / "aberrations.csv", index=False)
    copies = pd.DataFrame(0, pd.Index(GENES, name="gene"), [f"{patient}-01A-12D" for patient in PATIENTS])
    copies.iloc[40:46, :14], copies.iloc[60:63, 20] = 2, -1
    copies.to_csv(tmp_path / "copy_number.csv")
    # Without rates, a made-up gene might be as long as TTN, and its mutations would prove little.
    pd.Series(1.0, pd.Index(GENES, name="gene"), name="rate").to_csv(tmp_path / "background.csv")

    def run(number, *names):
        folder = run_notebook(number, **{name: f"{name}.csv" for name in ("network", "aberrations", *names)})
        assert not any("SIM0" in table.read_text() for table in folder.glob("*.tsv"))
        return folder, {step["step"] for step in json.loads((folder / "report.json").read_text())["skipped"]}

    return run


def test_a_mediator_is_found_without_differential_genes_and_an_amplicon_is_one_finding(run):
    folder, skipped = run("20", "copy_number", "background")
    found = pd.read_csv(folder / "findings.tsv", sep="\t", index_col=0)
    assert found.query("role == 'mediator' and q <= 0.05").index[0] == MEDIATOR
    assert set(found.loc[MEDIATOR, "sources"].split(", ")) <= set(UPSTREAM)
    (amplicon,) = found[found.index.isin(GENES[40:46])].itertuples()
    assert (amplicon.kind, amplicon.observed) == ("amplification", 14)
    assert {"Pathways", "The negative control"} <= skipped


def test_a_maf_alone_gives_ten_reasoned_genes_and_a_negative_control(tmp_path, run_notebook, paper_data):
    variants = datasets.variants("UCS").query("effect in ['missense', 'nonsense', 'silent']")
    variants = variants.assign(change="p.A" + variants["codon"].fillna(1).astype(int).astype(str) + "V")
    header = ["Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification", "HGVSp_Short"]
    variants[["gene", "sample", "effect", "change"]].to_csv(
        tmp_path / "uterus.maf", sep="\t", index=False, header=header
    )
    folder = run_notebook("20", aberrations="uterus.maf")
    ten = pd.read_csv(folder / "findings.tsv", sep="\t", index_col=0).head(10)
    assert {"TP53", "FBXW7", "PPP2R1A", "PIK3CA", "PTEN", "KRAS"} <= set(ten.index[ten["known_driver"]])
    assert ten["reason"].str.match("Mutated in|Downstream of").all()
    assert "variants are at codon 12" in ten.loc["KRAS", "reason"]
    assert json.loads((folder / "metrics.json").read_text())["silent_calls"] <= 5
