"""iCell's generic networks, and what the Human Protein Atlas (HPA) and knockout screens say of a gene in a tissue."""

from collections.abc import Iterable, Mapping

import pandas as pd

from omicslib.cache import cached
from omicslib.datasets.sources.annotations import symbols
from omicslib.datasets.sources.downloads import fetch, one_of, read_r
from omicslib.network import Network

__all__ = ["CANCERS", "atlas_survival", "essential_genes", "selective_dependencies", "tissue_layers"]

CANCERS = (
    "breast", "prostate", "lung", "colorectal", "carcinoid", "cervical", "endometrial", "glioma", "head and neck",
    "liver", "lymphoma", "melanoma", "ovarian", "pancreatic", "renal", "skin", "stomach", "testis", "thyroid",
    "urothelial",
)  # fmt: skip
CONTROLS = {
    "breast": ("breast", "glandular cells"),
    "prostate": ("prostate", "glandular cells"),
    "lung": ("lung", "pneumocytes"),
    "colorectal": ("colon", "glandular cells"),
}
# The iCell paper's cell lines, then the tissues of Project Score.
_LINES = {"breast": "MCF7", "lung": "A549", "colorectal": "HCT.116"}
_ORGANS = {"endometrial": "Endometrium", "glioma": "CNS/Brain", "head and neck": "Head and Neck", "melanoma": "Skin"}
_ORGANS |= {"ovarian": "Ovary", "pancreatic": "Pancreas", "renal": "Kidney", "stomach": "Stomach"}
SCREENED = (*_LINES, "prostate", *_ORGANS)
_RNAI_BELOW = -0.5  # halfway from no effect to that of a typical essential gene


def tissue_layers(tissue: str, state: str = "cancer") -> dict[str, Network]:
    """The "PPI", "COEX" and "GI" networks among the genes that HPA v15 finds expressed in one of `CANCERS`.

    A gene is expressed in a "cancer" when at least half of the patients stain for it, and in a "control" (breast,
    prostate, lung and colorectal have one) when its cells stain at any level. Genes left without an edge stay.
    """
    state = one_of(state, ("cancer", "control"), "state")
    name = one_of(tissue_name(tissue), CONTROLS if state == "control" else CANCERS, f"{state} tissue for")
    stained = cached(_staining)()[state][name].dropna()
    return cut_layers(generic_layers(), stained.index[stained.astype(bool)])


def cut_layers(layers: Mapping[str, Network], genes: Iterable[str]) -> dict[str, Network]:
    """Each layer over the same genes: those of `genes` that any layer has, in order of name."""
    kept = sorted(set(genes) & set().union(*(layer.genes for layer in layers.values())))
    return {name: layer.reindex(kept) for name, layer in layers.items()}


@cached
def generic_layers() -> dict[str, Network]:
    """The networks of Malod-Dognin et al. (2019) before they are cut to a tissue: IID, COXPRESdb and BioGRID's."""
    layers = {}
    for name in ("PPI", "COEX", "GI"):
        ids = pd.read_csv(fetch(f"icell/HSA_Generic_{name}.edgelist"), sep=" ", header=None, dtype=str)
        named = symbols(ids.stack().unique())
        layers[name] = Network.from_edges(pd.DataFrame({end: ids[end].map(named).fillna(ids[end]) for end in ids}))
    return layers


def measured_genes(tissue: str) -> pd.Index:
    """The genes for which HPA v15 has a result in a cancer and, if it has one, in its control."""
    name = tissue_name(tissue)
    return cached(_staining)()["control" if name in CONTROLS else "cancer"][name].dropna().index


def atlas_survival() -> pd.DataFrame:
    """Genes x cancers: HPA v18's log-rank p (Uhlén et al. 2017), the least over the cutoffs and not corrected."""
    table = read_r("hpa-v18/hpaCancer.rda")["hpaCancer"]
    p = table.filter(like="prognostic").min(axis=1)
    cancer = table["Cancer"].astype(str).str.removesuffix(" cancer").rename("cancer")
    return p.groupby([_symbols(table), cancer]).min().unstack().dropna(axis=1, how="all")


def tissue_name(tissue: str) -> str:
    """The name in `CANCERS`, whatever the letter case, and with or without the word "cancer"."""
    return one_of(str(tissue).strip().lower().replace("_", " ").removesuffix(" cancer"), CANCERS, "tissue named")


def _staining() -> dict[str, pd.DataFrame]:
    """For each state, genes x tissues: is the gene expressed? A control has no value for a gene never tested in it."""
    rows = read_r("hpa-v15/hpaCancer.rda")["hpaCancer"]
    rows = rows[rows["Level"] != "Not detected"].assign(gene=_symbols)
    patients = rows.groupby(["gene", "Gene", "Tumor"], observed=True)
    half = (2 * patients["Count.patients"].sum() >= patients["Total.patients"].first()).astype(bool)
    cancer = half.groupby(["gene", "Tumor"], observed=True).any().unstack(fill_value=False)

    rows = read_r("hpa-v15/hpaNormalTissue.rda")["hpaNormalTissue"]
    control = pd.DataFrame(index=cancer.index)
    for name, (organ, cells) in CONTROLS.items():
        tested = rows[(rows["Tissue"] == organ) & (rows["Cell.type"] == cells)]
        control[name] = (tested["Level"] != "Not detected").groupby(_symbols(tested)).any().astype("boolean")
    return {"cancer": cancer.rename(columns=lambda name: name.removesuffix(" cancer")), "control": control}


def _symbols(rows: pd.DataFrame) -> pd.Series:
    """By HGNC's Ensembl id, else HPA's own name. NCBI's Ensembl ids would move a few genes that overlap others."""
    hgnc = pd.read_csv(fetch("hgnc/hgnc_complete_set.txt.gz"), sep="\t", usecols=["symbol", "ensembl_gene_id"])
    named = hgnc.dropna().drop_duplicates("ensembl_gene_id").set_index("ensembl_gene_id")["symbol"]
    return rows["Gene"].astype(str).map(named).fillna(rows["Gene.name"].astype(str)).rename("gene")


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
