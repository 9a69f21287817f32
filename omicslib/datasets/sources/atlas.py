"""iCell's generic networks, and what the Human Protein Atlas (HPA) says of each gene in each tissue."""

from collections.abc import Iterable, Mapping

import pandas as pd

from omicslib.cache import cached
from omicslib.datasets.sources.annotations import symbols
from omicslib.datasets.sources.downloads import fetch, one_of, read_r
from omicslib.network import Network

__all__ = ["CANCERS", "atlas_survival", "tissue_layers"]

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


def tissue_layers(tissue: str, state: str = "cancer") -> dict[str, Network]:
    """The "PPI", "COEX" and "GI" networks among the genes that HPA v15 finds expressed in one of `CANCERS`.

    A gene is expressed in a "cancer" when at least half of the patients stain for it, and in a "control" (breast,
    prostate, lung and colorectal have one) when its cells stain at any level. Genes left without an edge stay.
    """
    return cut_layers(genes=expressed_genes(tissue, state), layers=generic_layers())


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


def expressed_genes(tissue: str, state: str) -> pd.Index:
    """The genes that HPA v15 finds expressed in one state of a tissue."""
    name = one_of(tissue_name(tissue), CONTROLS if state == "control" else CANCERS, f"{state} tissue for")
    stained = cached(_staining)()[one_of(state, ("cancer", "control"), "state")][name].dropna()
    return stained.index[stained.astype(bool)]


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
