"""CancerMine: drivers, oncogenes and tumour suppressors that were mined from the literature (Lever et al. 2019)."""

import pandas as pd

from omicslib.datasets.sources.downloads import fetch
from omicslib.datasets.sources.renamed import todays_symbols

__all__ = ["cancermine", "literature_genes"]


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
