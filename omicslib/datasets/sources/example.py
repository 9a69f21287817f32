"""The embedded example data, which the scripts in `data/build` make, and the examples of NetICS's authors."""

import lzma

import pandas as pd

from omicslib.base.folders import bundled
from omicslib.datasets.sources.downloads import fetch, one_of

__all__ = ["netics_example", "planted_mediators"]

AUTHORS_EXAMPLES = {"breast": "BRCA", "lung": "LUAD"}


def breast_extract() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Expression of 1,500 genes in 769 TCGA breast tumours, as log2(x + 1), and the patients' clinical table."""
    expression = pd.read_csv(bundled("data/example/breast_expression.tsv.gz"), sep="\t", index_col=0)
    clinical = pd.read_csv(bundled("data/example/breast_clinical.tsv"), sep="\t", index_col=0)
    clinical = clinical.astype({"time": float, "event": bool})
    clinical.attrs["endpoint"] = "overall survival"
    return expression, clinical


def go_processes() -> dict[str, set[str]]:
    """GO biological processes of 15 to 300 genes, over the whole genome."""
    with lzma.open(bundled("data/example/go.gmt.xz"), "rt", encoding="utf-8") as lines:
        return {name: set(genes) for name, _, *genes in (line.rstrip("\n").split("\t") for line in lines)}


def netics_example(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """The "breast" or "lung" example of NetICS's authors: bool genes x samples, and each gene's RNA p-value."""
    name = one_of(name, AUTHORS_EXAMPLES, "example of NetICS's authors named")
    pairs = pd.read_csv(fetch(f"netics/mutation_data_{name}.txt"), sep="\t", names=["gene", "sample"])
    p = pd.read_csv(fetch(f"netics/RNA_diff_expr_{name}.txt"), sep="\t", names=["gene", "p"], index_col=0)["p"]
    return pairs.value_counts().unstack(fill_value=0).rename_axis(columns=None) > 0, p.dropna()


def planted_mediators() -> pd.DataFrame:
    """The truth of the simulated example, by gene: its `role`, and the `kind` of event that drives its mediator."""
    return pd.read_csv(bundled("data/example/netics/planted.tsv"), sep="\t", index_col=0)
