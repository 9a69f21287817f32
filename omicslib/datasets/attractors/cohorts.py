"""The attractor paper's gene lists, and its program's example matrices."""

from collections.abc import Iterable

import pandas as pd

from omicslib.datasets.sources.annotations import gene_ids
from omicslib.datasets.sources.downloads import read_r
from omicslib.folders import bundled

__all__ = ["cafr_breast_probes", "cafr_ovarian", "programme_peers", "published_attractors"]

# Affymetrix HG-U133A probe sets of the ER attractor's top genes. Model-labelled: no annotation file is pinned.
_ER_PROBES = {
    "AGR2": "209173_at",
    "CA12": "203963_at 204508_s_at 204509_at 210735_s_at 214164_x_at 215867_x_at",
    "ESR1": "205225_at 211233_x_at 211234_x_at 211235_s_at 211627_x_at 215551_at 215552_s_at 217163_at 217190_x_at",
    "FOXA1": "204667_at",
    "GATA3": "209602_s_at 209603_at 209604_s_at",
    "MLPH": "218211_s_at",
    "TBC1D9": "212956_at 212960_at",
}


def published_attractors(genes: Iterable[str] = (), data: str = "example") -> dict[str, pd.Series]:
    """The gene lists of Cheng et al. (2013), best first, each with the paper's mean MI.

    They are "mesenchymal", "mitotic" and "lymphocyte" (Tables 1 to 3), "8q24.3" and "HER2" (Table 5), and "ER" (Table
    6). "prognostic" is Table 4, with concordance indices; a gene that it lists twice has its first.

    Parameters
    ----------
    genes
        A cohort's genes. A listed gene that has another name among them is given under that name.
    data
        "example" or "paper": whose gene table matches the names.

    Returns
    -------
    Each list by its name.

    Examples
    --------
    >>> published_attractors(["FYB1"])["lymphocyte"].iloc[[0, 24]].to_dict()
    {'PTPRC': 0.782, 'FYB1': 0.625}
    """
    table = pd.read_csv(bundled("data/example/attractors/published.tsv"), sep="\t", comment="#")
    table = table.drop_duplicates(["signature", "gene"]).set_index("gene")
    table = table.rename(index=gene_ids(data).translate(table.index, genes))
    return {name: rows["value"].rename(name) for name, rows in table.groupby("signature", sort=False)}


def cafr_ovarian() -> pd.DataFrame:
    """The example of the authors' R package cafr: 455 genes in 200 ovarian tumours, on a microarray's log2 scale."""
    return _matrix("ov")


def cafr_breast_probes() -> tuple[pd.DataFrame, pd.Series]:
    """cafr's 338 probe sets x 200 breast tumours, and each one's gene. Only those of seven ER genes are named."""
    probes = _matrix("brca.pbs")
    genes = {probe: gene for gene, names in _ER_PROBES.items() for probe in names.split()}
    return probes, pd.Series({probe: genes.get(probe, probe) for probe in probes.index}, name="gene")


def programme_peers() -> pd.DataFrame:
    """`attractors.compare_methods` with WGCNA on five TCGA cohorts, as stored by `bench_programme_peers.py`."""
    return pd.read_table(bundled("data/example/attractors/peers.tsv"), index_col=0)


def _matrix(name: str) -> pd.DataFrame:
    table = read_r(f"cafr/{name}.rda")[name].to_pandas()
    return pd.DataFrame(table.to_numpy(), pd.Index(map(str, table.index), name="gene"), list(map(str, table.columns)))
