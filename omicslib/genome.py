"""Telling when two names mean one gene: symbols old and new, Entrez ids and Ensembl ids."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice
from typing import Any

import pandas as pd

from omicslib.base.folders import bundled

_ENSEMBL = re.compile(r"(ENSG\d+)(\.\d+)?")
_GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d{6}|\d+(_[a-z])?_at$|ILMN_\d|cg\d{8}|hsa-")
_COHORTS = r"(TCGA|TARGET|GTEX|ACH|MB|C3[LN])[-._]\w\w|(GSM|[SED]RR)\d{3}"
_SAMPLE = re.compile(rf"(?i){_COHORTS}|(sample|patient|case|tumou?r)\W?_?\d")


class GeneIds:
    """A table of genes, indexed by Entrez id, with `symbol` and the `|`-joined `ensembl`, `previous` and `aliases`.

    A name is looked up as a symbol, then as an id, a `later` symbol if the table has those, a previous symbol and an
    alias. Letter case and an Ensembl version are ignored. A name that two genes share maps to neither.

    Examples
    --------
    >>> table = {"symbol": "FYB1", "ensembl": "ENSG00000082074", "previous": "FYB", "aliases": "ADAP|SLAP130"}
    >>> ids = GeneIds(pd.DataFrame(table, index=["2533"]))
    >>> ids.translate(["ENSG00000082074.12", "CD2", "NONE"], onto=["FYB", "CD2"])
    {'ENSG00000082074.12': 'FYB', 'CD2': 'CD2'}
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    @cached_property
    def _lookup(self) -> dict[str, str]:
        lookup: dict[str, str] = {}
        for column in filter(self.table.__contains__, ("aliases", "previous", "later", "ensembl", "symbol")):
            names = self.table[column].dropna().str.upper().str.split("|").explode()
            pairs = pd.DataFrame({"name": names.to_numpy(), "entrez": names.index}).drop_duplicates()
            # An Ensembl id that spans two Entrez genes, as read-through transcripts do, goes to the older.
            pairs = pairs.drop_duplicates("name", keep="first" if column in ("ensembl", "symbol") else False)
            lookup.update(zip(pairs["name"], pairs["entrez"], strict=True))
        return lookup | {entrez: entrez for entrez in self.table.index}

    def entrez(self, names: Iterable[Any]) -> dict[Any, str]:
        """The Entrez id of each name that the table knows."""
        found = {name: self._lookup.get(_plain(name)) for name in names}
        return {name: entrez for name, entrez in found.items() if entrez}

    def symbols(self, names: Iterable[Any]) -> dict[Any, str]:
        """The current symbol of each name that the table knows."""
        found = self.entrez(names)
        return dict(zip(found, self.table["symbol"].loc[list(found.values())], strict=True))

    def current(self, names: Iterable[Any]) -> dict[Any, Any]:
        """Every name's current symbol, or the name itself if it has none."""
        given = {name: name for name in names}
        return given | self.symbols(given)

    def places(self, names: Iterable[Any]) -> pd.DataFrame:
        """The table's row, with `entrez`, for each name that it knows. Row numbers and other species have none."""
        given = list(names)
        found = self.entrez(given) if are_human(given) and not are_row_numbers(given) else {}
        return self.table.loc[list(found.values())].reset_index().set_axis(list(found))

    def translate(self, names: Iterable[Any], onto: Iterable[Any]) -> dict[Any, Any]:
        """Each name's counterpart in `onto`, where it has one. No two names get the same counterpart."""
        given, targets = list(dict.fromkeys(names)), set(onto)
        found = {name: name for name in given if name in targets}
        numbered = are_row_numbers(given) or are_row_numbers(targets)  # which are never taken for Entrez ids
        for keys_of in (lambda these: {name: _plain(name) for name in these}, self.entrez)[: 2 - numbered]:
            left = sorted((name for name in given if name not in found), key=str)
            spare = sorted(targets.difference(found.values()), key=str, reverse=True)
            if left and spare:
                free = {key: target for target, key in keys_of(spare).items()}
                found |= {name: free.pop(key) for name, key in keys_of(left).items() if key in free}
        return {name: found[name] for name in given if name in found}


@cache
def human_genes() -> GeneIds:
    """The embedded table of human genes and their places in GRCh38 (org.Hs.eg.db, with HGNC's previous symbols)."""
    table = pd.read_csv(bundled("data/example/genes.tsv.xz"), sep="\t", dtype=str, keep_default_na=False, na_values="")
    return GeneIds(table.set_index("entrez").astype({"start": float, "length": float}))


def are_row_numbers(names: Iterable[Any]) -> bool:
    """Whether names only count the rows. Entrez ids leave gaps: of the numbers up to 1,000, a third name no gene.

    >>> are_row_numbers(["1", "2", "3", "5"]), are_row_numbers(["1", "2", "9", "10"]), are_row_numbers(["TP53"])
    (True, False, False)
    """
    plain = {_plain(name) for name in names}
    if len(plain) < 2 or not all(name.isdecimal() for name in plain):
        return False
    numbers = sorted(map(int, plain))
    if len(numbers) >= 0.8 * (numbers[-1] - numbers[0] + 1) and (numbers[0] <= 1 or len(numbers) >= 20):
        return True
    # Rows that were filtered leave gaps too, but then their numbers are no likelier than any others to be ids.
    low = len(numbers) >= 50 and numbers[-1] < 70_000
    return low and human_genes().table.index.isin(plain).sum() < 0.75 * len(plain)


def are_ids(names: Iterable[Any]) -> bool:
    """Whether most names are Entrez or Ensembl ids, and not row numbers."""
    plain = {_plain(name) for name in names}
    ids = sum(name.isdecimal() or name.startswith("ENSG") for name in plain)
    return ids > len(plain) / 2 and not are_row_numbers(plain)


def are_human(names: Iterable[Any]) -> bool:
    """False if the names are those of another species, whose genes often share their symbols with ours.

    >>> are_human(["TP53", "C1orf35"]), are_human(["Trp53", "Myc"]), are_human(["ENSMUSG00000059552"])
    (True, False, False)
    """
    given = [str(name) for name in names]
    # Mouse and rat symbols have one capital. In any letter case, unnamed genes give the species away.
    other = re.compile(r"[A-Z](?!\d+orf|ene\W?_?\d)\d*[a-z]|ENS[A-Z]{3,4}G\d|FBgn|WBGene")
    written = sum(bool(other.match(name)) for name in given)
    unnamed = sum(bool(re.search(r"(?i)\d{2}rik\d?$|^gm\d{4,}$|^(rgd\d|si:|zgc:)", name)) for name in given)
    return written <= len(given) / 2 and unnamed <= len(given) / 200


def are_probes(names: Iterable[Any]) -> bool:
    """Whether most names are the probe ids of Affymetrix, Illumina or Agilent."""
    found = [bool(re.search(r"_(at|st)$|^ILMN_\d|^A_\d\d_P", str(name))) for name in names]
    return 2 * sum(found) > len(found)


def share_of_symbols(names: Iterable[Any]) -> float:
    """The share of the names that are current symbols of human genes, in any letter case."""
    found = [_plain(name) in _symbols() for name in names]
    return sum(found) / max(len(found), 1)


def share_of_genes(names: Iterable[Any]) -> float:
    """The share of the names that are symbols of human genes, and unlike a sample's name, or Ensembl gene ids."""
    given = [str(name).split("|")[0] for name in names]
    series = Counter(name.rstrip("0123456789") for name in set(given))
    # Samples are often called C2, or CA1 and CA2, and a few genes are too.
    short = {name: re.fullmatch(r"([A-Za-z]{0,2})[-_]?\d*", name) for name in given}
    doubtful = {name for name, stem in short.items() if stem and (len(stem[1]) < 2 or series[stem[1]] > 1)}
    found = [bool(_GENE_ID.match(name)) or (name not in doubtful and name.upper() in _symbols()) for name in given]
    return sum(found) / max(len(found), 1)


def second_names(names: Iterable[Any]) -> dict[Any, Any]:
    """The names that are an old symbol or another spelling of a gene that is among them too; each with that gene."""
    given = [name for name in names if not str(name).isdecimal()]
    symbols = human_genes().symbols(given if are_human(given) else ())
    first: dict[str, Any] = {}
    for name in sorted(symbols, key=lambda name: name != symbols[name]):  # the current symbol, if it is there
        first.setdefault(symbols[name], name)
    return {name: first[symbol] for name, symbol in symbols.items() if first[symbol] != name}


def _plain(name: Any) -> str:
    text = str(name).strip().upper()
    return match[1] if (match := _ENSEMBL.fullmatch(text)) else text


def are_samples(names: Iterable[Any]) -> bool:
    """Whether most names are barcodes or accessions of the public cohorts, or numbered samples."""
    found = [bool(_SAMPLE.match(str(name))) for name in islice(names, 300)]
    return 2 * sum(found) > len(found)


def genes_are_in_columns(rows: Iterable[Any], columns: Iterable[Any]) -> bool:
    """Whether a matrix's labels show that it is samples x genes."""
    down, across = list(islice(rows, 300)), list(islice(columns, 300))
    by_samples = are_samples(down) and not are_samples(across)
    return bool(down and across) and (by_samples or (share_of_genes(across) > 0.5 and share_of_genes(down) < 0.2))


@cache
def _symbols() -> frozenset[str]:
    return frozenset(human_genes().table["symbol"].str.upper())
