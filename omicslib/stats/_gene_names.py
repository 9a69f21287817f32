"""The artefacts that the names of a set's genes show. Each check gives a sentence of evidence, or ""."""

import re

import pandas as pd
from scipy import special

from omicslib import genome
from omicslib.errors import a_few

_CONTROL = re.compile(
    r"AFFX|ERCC[-_.]?\d{5}|ERCC[-_.]\d|SIRV\d|spike|(pos|neg)_[a-h]\b|(negative|positive)[-_. ]?control"
    r"|(\([-+]\))?(E1A_r60|3xSL)|DarkCorner|GE_BrightCorner|ETG\d\d_|DCP_\d|bio[BCD]\b|(control|ctrl)[-_. ]?(probe|\d)"
    r"|__(no_feature|ambiguous|too_low|not_aligned|alignment)|N_(unmapped|multimapping|noFeature|ambiguous)",
    re.IGNORECASE,
)
_STAT1_CONTROL = re.compile(r"AFFX.HUMISGF3A", re.IGNORECASE)  # measures STAT1, so it joins the interferon programme
_UNNAMED = r"LOC\d|FLJ\d|ENSG\d|(RP\d+|CT[A-D])-\d|A[CLP]\d{6}"  # clones and numbered loci, nearly all non-coding
_IMMUNE_SEGMENT = r"IG[HKL][VDJCGAME]|TR[ABGD][VDJC]"  # their pseudogenes are expressed with the lymphocytes


def control_probes(genes: list[str]) -> str:
    """Spike-ins and the controls of an array."""
    first = [str(gene) for gene in genes[:10]]
    controls = [gene for gene in first if _CONTROL.match(gene)]
    counted = controls if 2 * len(controls) > len(first) else [c for c in controls if not _STAT1_CONTROL.match(c)]
    if len(counted) < min(3, len(first) / 2):
        return ""
    return f"{len(controls)} of the first {len(first)} are control probes ({a_few(controls)})."


def places_of(genes: set[str], measured: pd.Index) -> pd.DataFrame:
    """`symbol`, `chromosome`, `start` and `band` of the genes that are known."""
    table = genome.human_genes().table
    entrez = {} if genome.are_row_numbers(measured) else genome.human_genes().entrez(genes)
    # Made-up names such as G1, G2 and G3 happen to be aliases of neighbours on chromosome 6.
    sure = {
        gene: number
        for gene, number in entrez.items()
        if table.at[number, "symbol"] == gene or not re.fullmatch(r"[A-Za-z]{1,2}[-_]?\d+", str(gene))
    }
    return table.loc[list(sure.values()), ["symbol", "chromosome", "start", "band"]].set_axis(list(sure))


def sex_genes(genes: list[str], places: pd.DataFrame) -> str:
    """XIST and the Y chromosome."""
    first = places.reindex(genes[:10])
    linked = first.index[(first["chromosome"] == "Y") | first["symbol"].isin(["XIST", "TSIX"])]
    if len(linked) < min(3, len(first) / 2):
        return ""
    return f"{len(linked)} of the first {len(first)} genes are XIST or on the Y chromosome ({a_few(linked)})."


def one_locus(genes: list[str], places: pd.DataFrame) -> str:
    """Neighbours in the genome."""
    # Several probes of one gene are one locus too, so nothing is made unique here.
    for count, share in ((20, 0.6), (10, 0.6), (5, 0.8)):
        first = genes[:count]
        known = places.reindex(first).dropna(subset=["chromosome", "start"])
        if len(known) < 3:
            continue
        chromosome, start = known["chromosome"].to_numpy(dtype=str), known["start"].to_numpy()
        ahead = start[None, :] - start[:, None]
        near = (chromosome[None, :] == chromosome[:, None]) & (ahead >= 0) & (ahead <= 10e6)
        best = known[near[near.sum(axis=1).argmax()]]
        if len(best) >= max(min(4, len(first)), (share if len(first) > 5 else 0.8) * len(first)):
            where = best["band"].mode().get(0, f"chromosome {best['chromosome'].iloc[0]}")
            return f"{len(best)} of the first {len(first)} genes lie within 10 Mb, at {where}."
        arms = known["band"].dropna().astype(str).str.extract(r"^(\w+?[pq])", expand=False).value_counts()
        if len(arms) and arms.iloc[0] >= max(7, 0.7 * len(first)):
            return f"{arms.iloc[0]} of the first {len(first)} genes lie on the chromosome arm {arms.index[0]}."
    return ""


def codes_for_protein(genes: pd.Index) -> pd.Series:
    """Whether each gene codes for a protein, for those of which that is known."""
    ids, genes = genome.human_genes(), genes[:0] if genome.are_row_numbers(genes) else genes
    entrez = ids.entrez(genes)
    known = ids.table.loc[list(entrez.values())].set_axis(list(entrez))
    coding = known["type"].isin(["protein-coding", "other"]) | known["symbol"].str.match(_IMMUNE_SEGMENT)
    unnamed = [gene for gene in genes if gene not in entrez and re.match(_UNNAMED, str(gene))]
    return coding.reindex([*entrez, *unnamed], fill_value=False)


def non_coding(genes: list[str], coding: pd.Series) -> str:
    """Pseudogenes and non-coding RNAs, beyond their share of `coding`.

    Unspliced RNA, DNA left in the sample and reads that map to several copies of a gene raise these together.
    """
    known = [gene for gene in genes if gene in coding.index]
    others = [gene for gene in known if not coding[gene]]
    if len(others) < max(3, len(genes) / 4) or special.bdtrc(len(others) - 1, len(known), 1 - coding.mean()) >= 0.01:
        return ""
    return (
        f"{len(others)} of the first {len(genes)} genes are pseudogenes or non-coding ({a_few(others)}), "
        f"against {1 - coding.mean():.0%} of the matrix."
    )
