"""What is known about genes: their ids and positions, gene sets, signatures and cancer drivers."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from omicslib import genome, io
from omicslib.cache import cached
from omicslib.datasets.sources.downloads import fetch, one_of, read_r

__all__ = ["cancermine", "cin70", "drivers", "gene_ids", "gene_sets", "invasiveness_signature", "literature_genes"]
__all__ += ["perturbation_sets", "symbols", "todays_symbols"]

CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y"]


@functools.cache
def gene_ids(data: str = "paper") -> genome.GeneIds:
    """Ids, `chromosome`, `start` and `band`: HGNC, NCBI and GRCh37 for "paper"; org.Hs.eg.db and GRCh38 otherwise."""
    if data != "paper":
        return genome.human_genes()
    table = cached(_public_gene_table)(fetch("genes/Homo_sapiens.gene_info.gz"), fetch("hgnc/hgnc_complete_set.txt.gz"))
    # These are of 2018, so the symbols given since then, such as all the histones', come from the embedded table.
    return genome.GeneIds(table.assign(later=genome.human_genes().table["symbol"]))


def _public_gene_table(gene_info: Path, hgnc_file: Path) -> pd.DataFrame:
    ncbi = pd.read_csv(gene_info, sep="\t", dtype=str, keep_default_na=False, na_values="-").set_index("GeneID")
    hgnc = pd.read_csv(hgnc_file, sep="\t", dtype=str).dropna(subset="entrez_id")
    hgnc = hgnc.drop_duplicates("entrez_id").set_index("entrez_id").reindex(ncbi.index)
    linked = ncbi["dbXrefs"].fillna("").str.findall(r"ENSG\d+").str.join("|")
    table = hgnc["symbol"].fillna(ncbi["Symbol"]).to_frame()
    table["ensembl"] = (hgnc["ensembl_gene_id"].fillna("") + "|" + linked).str.strip("|")
    table["previous"] = (hgnc["prev_symbol"].fillna("") + "|" + ncbi["Symbol"]).str.strip("|")
    table = table.assign(aliases=ncbi["Synonyms"], band=ncbi["map_location"]).replace("", None)
    # A symbol that NCBI gives to two records belongs to the one that HGNC approves.
    table = table.iloc[hgnc["symbol"].isna().argsort(kind="stable")].drop_duplicates("symbol")

    places = read_r("genes/grch37.rda")["grch37"].astype({"chr": str, "ensgene": str, "symbol": str})
    places = places[places["chr"].isin(CHROMOSOMES)].rename(columns={"chr": "chromosome"})
    places = places.sort_values("biotype", key=lambda kind: kind != "protein_coding", kind="stable")
    found = pd.DataFrame(index=table.index, columns=["chromosome", "start"])
    keys = {"ensgene": table["ensembl"].str[:15], "symbol": table["symbol"], "entrez": table.index.astype(int)}
    for column, key in keys.items():
        rows = places.dropna(subset=column).drop_duplicates(column).set_index(column)[found.columns].astype(object)
        found = found.where(found.notna(), rows.reindex(key).set_axis(table.index))
    return table.join(found.astype({"start": float})).rename_axis("entrez")


def symbols(ids: Iterable[Any], data: str = "paper") -> dict[Any, str]:
    """The current symbol of each Entrez id, Ensembl id or old symbol that the table of `gene_ids(data)` knows."""
    return gene_ids(data).symbols(ids)


def gene_sets(collection: str) -> dict[str, set[str]]:
    """A public collection by symbol: "reactome", "kegg" or "go" as of 2016, or MSigDB 7.0's "hallmarks".

    "go" is the biological processes to which genes are directly annotated, with experimental evidence.
    """
    collection = one_of(collection, ("reactome", "kegg", "go", "hallmarks"), "collection named")
    if collection == "kegg":
        sets = io.read_gene_sets(fetch("kegg-2016/enrichr.KEGG_2016.gmt"))
        return {name.split(" Homo sapiens")[0]: genes for name, genes in sets.items()}
    if collection == "hallmarks":
        return io.read_gene_sets(fetch("msigdb-7.0/h.all.v7.0.symbols.gmt"))
    return pathways_or_terms("biological_process" if collection == "go" else "reactome")


def pathways_or_terms(source: str) -> dict[str, set[str]]:
    """The pathways of "reactome" or "pid", or the terms of one of GO's three domains, as of 2016 and by symbol."""
    if source in ("reactome", "pid"):
        table = pd.read_csv(fetch("reactome-2016/pathways.tsv"), sep="\t", dtype=str)
        members = table[table["source"] == source].set_index("name")["genes"]
    else:
        table = pd.read_csv(fetch("go-2016/GO_annotations-9606-direct-expev.tsv"), sep="\t", dtype=str)
        members = table[table["go_domain"] == source].set_index("go_name")["gene_ids"]
    named = members.str.split("|").explode().map(gene_ids().table["symbol"]).dropna()
    return named.groupby(level=0).agg(set).to_dict()


def drivers(cancer: str | None = None, release: int = 2014) -> set[str]:
    """IntOGen's drivers of 2014 or 2020 (Martínez-Jiménez et al. 2020), of all cancers or of one by its TCGA code."""
    if one_of(release, (2014, 2020), "IntOGen release") == 2020:
        table = pd.read_csv(fetch("intogen-2020/Compendium_Cancer_Genes.tsv"), sep="\t")[["SYMBOL", "CANCER_TYPE"]]
    else:
        name = "Drivers_type_role" if cancer is None else "Mutational_drivers_per_tumor_type"
        table = pd.read_csv(fetch(f"intogen-2014/{name}.tsv"), sep="\t", comment="#")
    if cancer is None:
        return set(table.iloc[:, 0])
    code = {"BRCA-GDC": "BRCA", "LIHC": "HC", "COADREAD": "COREAD", "KICH": "RCH"}.get(cancer.upper(), cancer)
    return set(table.iloc[:, 0][table.iloc[:, 1] == one_of(code, table.iloc[:, 1], f"drivers of {release} for")])


def todays_symbols(names: Iterable[str]) -> dict[str, str]:
    """Each name's current symbol, or the name itself if it has none. Two names can have the same."""
    return genome.human_genes().current(names)


def cancermine() -> pd.DataFrame:
    """How many papers call each gene a `driver`, an `oncogene` or a `suppressor`, in any cancer."""
    rows = pd.read_csv(fetch("cancermine/cancermine_collated.tsv"), sep="\t")
    genes = rows["gene_normalized"].map(todays_symbols(rows["gene_normalized"])).rename("gene")
    roles = rows["role"].str.lower().str.removeprefix("tumor_").rename(None)
    return rows.groupby([genes, roles])["citation_count"].sum().unstack(fill_value=0)


def literature_genes(citations: int = 5) -> set[str]:
    """The genes to which CancerMine gives one role in at least this many papers."""
    papers = cancermine().max(axis=1)
    return set(papers.index[papers >= citations])


def cin70() -> list[str]:
    """The 70 genes whose expression best follows a tumour's aneuploidy (Carter et al. 2006), in today's symbols."""
    return [str(gene) for gene in read_r("signatures/cin70.rda")["cin70"]["Gene"]]


def perturbation_sets() -> dict[str, set[str]]:
    """MSigDB 6.1's chemical and genetic perturbations: gene sets from published experiments, by symbol."""
    return io.read_gene_sets(fetch("signatures/c2.cgp.v6.1.symbols.gmt"))


def invasiveness_signature() -> list[str]:
    """The 64 genes that rise with COL11A1 in invasive tumours (Kim et al. 2010), as MSigDB 6.1 lists them."""
    return sorted(perturbation_sets()["ANASTASSIOU_MULTICANCER_INVASIVENESS_SIGNATURE"])
