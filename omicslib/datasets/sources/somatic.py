"""Somatic mutations and copy number of public cohorts, and what predicts a gene's passengers."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from omicslib import io, preprocess
from omicslib.cache import cached
from omicslib.datasets.sources.annotations import todays_symbols
from omicslib.datasets.sources.downloads import FILES, fetch, one_of, read_r
from omicslib.io.aberrations import tabulate

__all__ = ["MC3_COHORTS", "MUTATION_COHORTS", "copy_number", "mutation_covariates", "mutations", "mutsig"]
__all__ += ["silent_mutations", "variants"]

MUTATION_COHORTS = ("BLCA", "BRCA", "KICH", "LIHC", "LUAD", "LUSC", "UCEC")
MC3_COHORTS = ("ACC", "CHOL", "DLBC", "LGG", "PCPG", "PRAD", "THYM", "UCS")
VARIANT_FILES = {Path(path).stem: path for path in FILES if path.endswith(".RDs")}
VARIANT_FILES["IMPACT"] = "hard-cohorts/impact_bladder.txt"


def mutation_covariates() -> pd.DataFrame:
    """By symbol: the longest protein's `length`, and dNdScv's `PC1` to `PC20` of chromatin (Martincorena 2017)."""
    chromatin = read_r("mutation-rates/covariates_hg19.rda")["covs"].rename(index=str, columns=str)
    chromatin.index = chromatin.index.str.split(".p", regex=False).str[0]  # CDKN2A.p14arf and CDKN2A.p16INK4a
    lengths = pd.read_csv(fetch("mutation-rates/prot_len.txt.gz"), sep="\t", index_col=0)["aa.length"]
    lengths = lengths.groupby(todays_symbols(lengths.index)).max().rename("length")
    return pd.concat([lengths, chromatin.groupby(todays_symbols(chromatin.index)).mean()], axis=1).rename_axis("gene")


@cached
def variants(cohort: str) -> pd.DataFrame:
    """`io.read_variants` of `MUTATION_COHORTS` and "COAD" (Firehose), `MC3_COHORTS`, or the bladder panel "IMPACT"."""
    if not (file := VARIANT_FILES[one_of(cohort, VARIANT_FILES, "mutations of")]).endswith(".RDs"):
        return io.read_variants(fetch(file))
    parts = vars(read_r(file))
    # Written out as a MAF, a maftools object goes through the same filters as a user's file.
    with TemporaryDirectory() as folder:
        pd.concat([parts["data"], parts["maf.silent"]]).to_csv(maf := Path(folder, "maf"), sep="\t", index=False)
        return io.read_variants(maf)


def mutations(cohort: str, max_mutated: int = 1000, silent: bool = False) -> pd.DataFrame:
    """Bool genes x patients: the protein-changing `variants`, in tumours with at most `max_mutated` mutated genes.

    With `silent`, the synonymous ones of the same tumours: passengers, and so a negative control.
    """
    found = variants(cohort)
    kept = preprocess.without_ultramutators(preprocess.tumours(tabulate(found)), max_mutated)
    if not silent:
        return kept
    synonymous = preprocess.tumours(tabulate(found, silent=True))[kept.columns]
    return synonymous[synonymous.any(axis=1)]


def silent_mutations(cohort: str) -> pd.Series:
    """Each gene's number of synonymous mutations in the whole cohort, which measures its rate of passengers."""
    return variants(cohort).query("effect == 'silent'")["gene"].value_counts().sort_index()


def mutsig(cohort: str) -> pd.DataFrame:
    """MutSig2CV's `p` and `q` by gene for one of `MC3_COHORTS`, as Bailey et al. (2018) published them."""
    table = pd.read_csv(fetch(f"mutsig/{one_of(cohort, MC3_COHORTS, 'MutSig2CV of')}.txt"), sep="\t", index_col=0)
    return table[["pvalue", "qvalue"]].set_axis(["p", "q"], axis=1)


@cached
def copy_number(cohort: str) -> pd.DataFrame:
    """Firehose's GISTIC calls, genes x patients in genome order: -2 is a deep deletion, and 2 an amplification.

    `attrs["bands"]` has each row's cytoband, in one `|`-joined text.
    """
    files = {Path(path).name.split("_")[0]: path for path in FILES if "all_thresholded" in path}
    table = pd.read_csv(fetch(files[one_of(cohort, files, "copy number of")]), sep="\t", index_col=0)
    calls = preprocess.tumours(table.iloc[:, 2:].astype("int8").rename_axis("gene"))
    calls.attrs["bands"] = "|".join(table["Cytoband"])  # one text, since pandas copies attrs at every step
    return calls
