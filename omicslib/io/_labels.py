"""The names of genes and samples in the files that people have."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from omicslib.base.vocabulary import UNNAMED

_BARCODE = re.compile(r"(?i)TCGA([-._ ])\w\w\1\w{4}(\1[0-9A-Z]+)*")
_SAMPLE = re.compile(r"(?i)(TCGA|TARGET|GTEX|C3[LN]|ACH|MB)[-.]\w\w|(GSM|[SED]RR)\d{4}|(sample|patient|tumou?r)\W?_?\d")
_GENE = re.compile(
    r"ENS[A-Z]*[GT]\d{11}|hsa-|ILMN_\d|cg\d{8}|\d+_(\w_)?at$|(ZNF|RP[LS]|KRT|LINC|TMEM|CCDC|CXCL|MMP)\d+[A-Z]?$"
    r"|(SLC|COL)\d+A\d+$|C\d+orf\d+$|HLA-[A-G]|(TP53|ESR1|ERBB2|EGFR|KRAS|MYC|PTEN|BRCA[12]|PIK3CA|GAPDH|ACTB|A1BG)\b"
)
_WITH_ID = re.compile(r"(.*?)(\|\d+|\|chr\w+| \(\d+\))|(\d+)\.0")
_ENSEMBL = r"ENS[A-Z]*G\d{11}(?:\.\d+)?"
_JOINED = re.compile(rf"{_ENSEMBL}[_|:; -]+\(?(?!PAR_Y)([A-Za-z][^|()]*)\)?|(.+?)[_|:; -]+\(?{_ENSEMBL}\)?")
_MONTH = "(jan|feb|m[aä]r|mrz|apr|sep|o[ck]t|nov|de[cz])t?"
_DATE = re.compile(
    rf"(?i)\d\d?[-./ ]+{_MONTH}([-./ ]\d+)?|{_MONTH}[-./ ]\d\d|\d{{4}}-\d\d-\d\d( [0:]+)?|\d\d?[./]\d\d?[./]\d{{2,4}}"
)


def tidy(cell: str) -> str:
    """A cell without padding, or the apostrophe that keeps a spreadsheet from running it; accents in one form."""
    cell = cell.strip()
    if cell.startswith("'") and cell[1:].lstrip().startswith(("=", "+", "-", "@")):
        cell = cell[1:].lstrip()
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell.strip("\u200b\ufeff").replace("\xa0", " "))


def sample_name(name: str) -> str:
    """A TCGA barcode with dashes and capitals, which R and Firehose take away; any other name as it is."""
    return re.sub(r"[._ ]", "-", name).upper() if _BARCODE.fullmatch(name) else name


def gene_name(name: str) -> str:
    """The symbol of `TP53|7157` and `ENSG00000141510_TP53`, the id of `7157.0`; "" for a placeholder such as `?`."""
    if "ENS" in name and (match := _JOINED.fullmatch(name)):
        symbol = match[1] or match[2]
        return re.findall(_ENSEMBL, name)[0] if symbol in (*UNNAMED, "NA") else symbol
    if match := _WITH_ID.fullmatch(name):
        name = match[3] or match[1]
    return "" if name in UNNAMED else name


def gene_names(names: Sequence[str]) -> list[str]:
    """`gene_name` of a column that has a row for each gene. One `NA` is a name; several are R's missing value."""
    several = names.count("NA") > 1
    return ["" if several and name == "NA" else gene_name(name) for name in names]


def excel_dates(genes: Sequence[str]) -> list[str]:
    """The names that Excel has made of symbols such as MARCH1 and SEPT2: dates, or their serial numbers."""
    digits = [gene for gene in genes if gene.isdecimal()]
    serials = 2 * len(digits) <= len(genes) and all(len(gene) == 5 and "36" < gene < "5" for gene in digits)
    return [gene for gene in genes if (serials and gene.isdecimal()) or _DATE.fullmatch(gene)]


def look_like_samples(names: Sequence[str]) -> bool:
    """Whether most are barcodes or accessions of the public cohorts, or numbered samples."""
    return 2 * sum(bool(_SAMPLE.match(name)) for name in names[:200]) > len(names[:200])


def look_like_genes(names: Sequence[str]) -> bool:
    """Whether well-known symbols, large gene families or ids of genes and probes are among them."""
    return sum(bool(_GENE.match(name)) for name in names) >= max(1, len(names) // 200)


def shape(name: str) -> str:
    """What `S1` and `S20` have in common."""
    return re.sub(r"\d+", "0", name)


def heads(cell: str, column: Sequence[str]) -> bool:
    """Whether `cell` is the heading of a column of genes, to judge by its look: a word above symbols or numbers."""
    if (
        not column
        or shape(cell).upper() in {shape(name).upper() for name in column}
        or re.search(r"\d+orf|^hsa-", cell)
    ):
        return False
    if all(name.isdecimal() for name in column):
        return not cell.isdecimal()
    known = _GENE.match(cell.upper()) or _BARCODE.fullmatch(cell)
    return not known and bool(re.search(r"[a-z]{3}", cell)) and sum(n == n.upper() for n in column) >= 0.9 * len(column)


def repeated(names: Iterable[str]) -> list[str]:
    """The names that occur more than once."""
    return [name for name, count in Counter(names).items() if count > 1]
