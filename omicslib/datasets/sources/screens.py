"""Which genes a cancer's cell lines cannot grow without."""

import pandas as pd

from omicslib.cache import cached
from omicslib.datasets.sources.annotations import symbols
from omicslib.datasets.sources.atlas import tissue_name
from omicslib.datasets.sources.downloads import fetch, one_of, read_r

__all__ = ["essential_genes", "selective_dependencies"]

# The iCell paper's cell lines, then the tissues of Project Score.
_LINES = {"breast": "MCF7", "lung": "A549", "colorectal": "HCT.116"}
_ORGANS = {"endometrial": "Endometrium", "glioma": "CNS/Brain", "head and neck": "Head and Neck", "melanoma": "Skin"}
_ORGANS |= {"ovarian": "Ovary", "pancreatic": "Pancreas", "renal": "Kidney", "stomach": "Stomach"}
SCREENED = (*_LINES, "prostate", *_ORGANS)
_RNAI_BELOW = -0.5  # halfway from no effect to that of a typical essential gene


def essential_genes(tissue: str) -> pd.Series:
    """Bool by symbol: whether losing the gene stops the growth of a cancer's cells. data/README.md has the rules."""
    name = one_of(tissue_name(tissue), SCREENED, "screen of cell lines for")
    calls = cached(_rnai)() if name == "prostate" else cached(_crispr)()[name]
    return calls.rename("essential").rename_axis("gene")


@cached
def selective_dependencies() -> set[str]:
    """The genes essential in 5% to half of Project Score's lines, and not among DepMap's common essentials."""
    hits = _hits()
    share = hits.groupby("entrezgene")["model_name"].nunique() / hits["model_name"].nunique()
    common = pd.read_csv(fetch("depmap/Achilles_common_essentials.csv"))["gene"].str.extract(r"\((\d+)\)", expand=False)
    return set(symbols(share.index[(share >= 0.05) & (share < 0.5)].difference(common)).values())


def _hits() -> pd.DataFrame:
    hits = read_r("project-score/projectscoredb.rda")["projectscoredb"]["fitness_scores"]
    return hits[["entrezgene", "model_name", "tissue"]].astype(str)


def _crispr() -> pd.DataFrame:
    hits = _hits()
    hits["gene"] = hits["entrezgene"].map(symbols(hits["entrezgene"].unique()))
    hgnc = pd.read_csv(fetch("hgnc/hgnc_complete_set.txt.gz"), sep="\t", usecols=["symbol", "locus_group"])
    coding = hgnc["symbol"][hgnc["locus_group"] == "protein-coding gene"]
    calls = pd.DataFrame(index=sorted({*coding, *hits["gene"].dropna()}))
    for name in (*_LINES, *_ORGANS):
        rows = hits[hits["model_name"] == _LINES[name]] if name in _LINES else hits[hits["tissue"] == _ORGANS[name]]
        lines = rows.groupby("gene")["model_name"].nunique().reindex(calls.index, fill_value=0)
        calls[name] = 2 * lines >= rows["model_name"].nunique()
    return calls


def _rnai() -> pd.Series:
    rows = read_r("depmap/prostate_rnai_synlet.tib")
    rows = rows[rows["cell_line"] == "pc3_prostate"].dropna(subset="achilles_score")
    ids = rows["entrez"].astype(str)  # a reagent that hits several genes has no single id, and so no symbol
    return rows["achilles_score"].groupby(ids.map(symbols(ids))).mean() < _RNAI_BELOW
