"""What predicts a gene's rate of passenger mutations."""

import pandas as pd

from omicslib.datasets.sources.downloads import fetch, read_r
from omicslib.datasets.sources.renamed import todays_symbols

__all__ = ["mutation_covariates"]


def mutation_covariates() -> pd.DataFrame:
    """By today's gene symbol: the longest protein's `length`, and dNdScv's 20 summaries of chromatin, `PC1` to `PC20`.

    Returns
    -------
    Genes x 21 columns. A gene can lack its length, or the summaries.

    References
    ----------
    Martincorena et al. (2017), Cell 171, 1029.
    """
    chromatin = read_r("mutation-rates/covariates_hg19.rda")["covs"].rename(index=str, columns=str)
    chromatin = chromatin.rename(index=_without_isoform)
    lengths = pd.read_csv(fetch("mutation-rates/prot_len.txt.gz"), sep="\t", index_col=0)["aa.length"]
    lengths = lengths.groupby(todays_symbols(lengths.index)).max().rename("length")
    return pd.concat([lengths, chromatin.groupby(todays_symbols(chromatin.index)).mean()], axis=1).rename_axis("gene")


def _without_isoform(name: str) -> str:
    return str(name).split(".p")[0]  # dNdScv lists CDKN2A as CDKN2A.p14arf and CDKN2A.p16INK4a
