"""Which genes are aberrant in which samples: tables of variants, copy-number calls and 0/1 matrices."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib import genome
from omicslib import vocabulary as words
from omicslib.errors import a_few
from omicslib.io import _files, _gdc, _labels, _numbers
from omicslib.io._load import load
from omicslib.io._matrix import read_matrix
from omicslib.io._sheet import Sheet
from omicslib.vocabulary import find, key

__all__ = ["read_aberrations", "read_copy_number", "read_variants"]

EFFECTS = list(words.EFFECTS)  # the most severe first
SAMPLED = 2000  # rows by which a column is judged


def read_variants(path: str | Path, **settings: Any) -> pd.DataFrame:
    """The somatic variants that passed their filters, and that change a protein or are synonymous.

    Reads MAF, the tables of VEP, SnpEff, ANNOVAR, ICGC and Xena, a GDC sample sheet beside its MAFs, pairs of gene and
    sample, and matrices of 0 and 1. Two names of one gene are merged, and so are a variant's rows for its transcripts.

    Returns
    -------
    A row for each variant: `gene`; `sample`, whose categories are all the samples that were sequenced; `effect`
    (nonsense, frameshift, splice, missense, inframe, promoter for TERT's, other if the file does not say, or silent);
    and where known the `codon` and the `site`, such as "17:7577120". Columns of patients and sample types follow.
    """
    return read_events(path, **settings | {"calls": "counts"})


def read_aberrations(path: str | Path, silent: bool = False, **settings: Any) -> pd.DataFrame:
    """Which genes are aberrant in which samples, from the files of `read_variants` or of `read_copy_number`.

    Of copy number, only amplifications and deep deletions count. With `silent`, the synonymous variants count instead.

    Returns
    -------
    Bool, genes x samples, both sorted. Every sample is kept, and the genes that are aberrant in one at least.
    """
    events = read_events(path, **settings)
    calls = tabulate(events if are_variants(events) else _listed(events.abs() == 2), silent)
    calls.attrs = events.attrs
    return calls


def read_copy_number(path: str | Path, **settings: Any) -> pd.DataFrame:
    """GISTIC's calls from -2 to 2, genes x samples, in the file's order. A call that is missing or not listed is 0."""
    return load(path, lambda sheet: _parse(sheet, copies=True), settings)


def read_events(path: str | Path, **settings: Any) -> pd.DataFrame:
    """Whichever the file holds, variants or copy number; `are_variants` tells which."""
    return load(path, _parse, settings)


def are_variants(events: pd.DataFrame) -> bool:
    return events.index.name != "gene"


def tabulate(variants: pd.DataFrame, silent: bool = False) -> pd.DataFrame:
    """Bool genes x samples, from the variants that are not synonymous or, with `silent`, from those that are."""
    chosen = variants[(variants["effect"] == "silent") == silent]
    (rows, genes), samples = pd.factorize(chosen["gene"], sort=True), chosen["sample"].cat
    values = np.zeros((len(genes), len(samples.categories)), dtype=bool)
    values[rows, samples.codes] = True
    return pd.DataFrame(values, genes.rename("gene"), samples.categories)


def _parse(sheet: Sheet, copies: bool = False) -> pd.DataFrame:
    if any(re.match(r"##fileformat=VCF|#CHROM\tPOS\tID", line) for line in sheet.comments):
        raise sheet.error("this is a VCF, which has no column of gene names; convert it to a MAF, as vcf2maf does")
    if _gdc.is_sample_sheet(sheet):  # each MAF names its tumour; the sheet also has the normal, in either order
        mafs = [load(path, lambda maf: maf.rows, {}) for path in _gdc.listed_files(sheet, ".maf").values()]
        sheet.note(f"Joined {len(mafs):,} MAF files.")
        sheet.rows = [*mafs[0][:1], *(row for rows in mafs for row in rows if row != mafs[0][0])]
        sheet.header, sheet.lines, sheet.unit = [], list(range(1, len(sheet.rows) + 1)), "joined row"
    if has_pairs(sheet):
        return parse_pairs(sheet, copies)
    if find(list(map(key, sheet.cells(0))), words.OF_SEGMENTS) is not None:
        raise sheet.error("these are segments, not calls by gene; give the all_thresholded.by_genes.txt of GISTIC")
    calls, copies = _calls(sheet, read_matrix(sheet, truth=True)[0], copies)
    if copies:
        return calls[~calls.index.duplicated()]
    return _finished(sheet, _listed(calls > 0), list(calls.columns))


def _listed(calls: pd.DataFrame) -> pd.DataFrame:
    """A table of variants for a matrix of True and False."""
    rows, columns = np.nonzero(calls.to_numpy())
    samples = pd.Categorical(calls.columns[columns], sorted(calls.columns))
    return pd.DataFrame({"gene": calls.index[rows], "sample": samples, "effect": "other", "codon": np.nan, "site": ""})


def _calls(sheet: Sheet, values: pd.DataFrame, copies: bool) -> tuple[pd.DataFrame, bool]:
    """Whole numbers for genes x samples; and whether they are copy number, of which 2 and -2 count."""
    sheet.count(int(values.isna().to_numpy().sum()), "Missing calls, taken as no aberration")
    calls = np.nan_to_num(values.to_numpy(dtype=float))
    calls[calls == -1.5] = -2  # MSK-IMPACT's deletion of part of a gene
    given, top = sheet.choice("calls", "gistic", "counts"), np.abs(calls).max()
    named = {"cytoband", "locusid"} & set(sheet.keys) or re.search(r"(?i)gistic|thresholded|data_cna", sheet.path.name)
    copies = copies or given == "gistic" or (not given and bool(calls.min() < 0 or (named and top == 2)))
    wrong = (calls != calls.round()) | (np.abs(calls) > 2 if copies else calls < 0)
    for row, column in np.argwhere(wrong)[:1]:
        place = f"gene {values.index[row]}, sample {values.columns[column]}: {calls[row, column]:g}"
        raise sheet.error(f"{place} is not a call; give 0 and 1 for mutations, or GISTIC's -2 to 2 for copy number")
    if not given and top > 1 and calls.size > 3 and (calls > 1).mean() >= 0.5:
        raise sheet.error(f"the values run to {top:g} and few are 0, so they are not calls, in which 0 is no change")
    if not (copies or given) and top == 2:
        choices = "counts of mutations (`-p calls counts`), or GISTIC's calls, where 1 is no event (`-p calls gistic`)"
        raise sheet.error(f"0, 1 and 2 may be {choices}")
    if copies and top == 1 and not given:  # GDC's focal scores have one level each way
        sheet.caution("there is no 2 or -2, so 1 is taken as an amplification and -1 as a deletion (`calls`)")
        calls *= 2
    elif copies:
        sheet.count(int((np.abs(calls) == 1).sum()), "GISTIC's shallow changes (1 and -1), which do not count")
    elif top > 1:
        sheet.note("The values are taken as counts of mutations: any above 0 is an aberration.")
    return pd.DataFrame(calls.clip(max=2).astype(np.int8), values.index.rename("gene"), values.columns), copies


def has_pairs(sheet: Sheet) -> bool:
    """Whether each row names a gene and a sample. If so, the header is taken, where there is one."""
    genes = (*words.GENE, key(sheet.settings.get("gene_column", "gene")))
    samples = (*words.OF_A_VARIANT, key(sheet.settings.get("sample_column", "sample")))
    if sheet.find_header(lambda keys: None not in (find(keys, genes), find(keys, samples))):
        return True
    if sheet.find_header(lambda keys: find(keys, words.EFFECT) is not None):
        return True
    sheet.skip_titles()
    top = sheet.top()[:10]
    values = [cell for cells in top for cell in cells[1:10] if not _numbers.is_missing(cell)]
    if (
        len(top[0]) > 2
        and any(_effect(cell) in EFFECTS[:5] for cells in top[1:] for cell in cells)
        and not any(_effect(cell) in EFFECTS[:-1] for cell in top[0])
        and len(set(top[0]) & set(top[-1])) < 2
    ):
        sheet.take_header()
        return True
    return bool(values) and not any(_numbers.is_number(cell) or cell.lower() in _numbers.TRUTH for cell in values)


def parse_pairs(sheet: Sheet, copies: bool = False, signed: bool = False) -> pd.DataFrame:
    """The variants, or the copy number, of a table that `has_pairs`. If `signed`, -1 is an event as 1 is."""
    if not sheet.header and len(sheet.cells(0)) > 2:
        raise sheet.error("a list with more than two columns needs a header with `gene` and `sample`", 0)
    sheet.square(len(sheet.header) or 2)
    table = _Columns(sheet)
    rows = pd.DataFrame({"gene": table.genes, "sample": table.samples, "effect": table.effects(copies)})
    if not (named := rows["gene"] != "").any():
        raise sheet.error("no row has the name of a gene")
    sheet.count(int((~named).sum()), "Rows that name no gene, left out")
    kept, failed = table.passes(rows["effect"])
    if (values := table.numbers(copies)) is not None:
        values = np.abs(values) if signed else values
        deepest = (
            rows.assign(value=values)[named & kept]
            .sort_values("value", key=abs)
            .drop_duplicates(["gene", "sample"], keep="last")
        )
        wide = deepest.set_index(["gene", "sample"])["value"].unstack(fill_value=0).rename_axis(columns=None)
        calls, copies = _calls(sheet, wide.loc[rows["gene"][named & kept].unique()], copies)
        if copies:
            return calls
        kept &= values > 0
    elif copies:
        raise sheet.error("no column holds calls of copy number; mutations are given as `aberrations`")
    about = {sheet.header[i]: table.read(i) for i in table.named(f"^({'|'.join(words.PATIENT + words.SAMPLE_TYPE)})$")}
    rows = rows.assign(codon=table.codons(), site=table.sites(), **about)[
        named & kept & (rows["effect"] != "noncoding")
    ]
    sheet.account(table.used, re.compile(".*") if table.classes else words.HARMLESS_TO_VARIANTS)
    listed = [name for line in sheet.comments if key(line).startswith("sequencedsamples") for name in line.split()[1:]]
    return _finished(sheet, rows, [*set(table.samples[~failed]), *map(_labels.sample_name, listed)], len(sheet.rows))


def _finished(sheet: Sheet, rows: pd.DataFrame, samples: list[str], size: int = 0) -> pd.DataFrame:
    """Each variant once, under one name for each gene."""
    rows = rows.assign(gene=rows["gene"].str.split(";")).explode("gene") if len(rows) else rows
    genes = rows["gene"].unique()
    if genome.are_row_numbers(genes) and len(genes) > 3 and not sheet.choice("gene_ids", "entrez", "names"):
        raise sheet.error(f"its genes ({a_few(genes)}) look like row numbers; if they are ids, `-p gene_ids entrez`")
    if merged := genome.second_names(genes):
        sheet.note(f"Merged as one gene: {a_few(f'{old} with {new}' for old, new in merged.items())}.")
        rows["gene"] = rows["gene"].map(merged).fillna(rows["gene"])
    sheet.warn_of_dates(list(genes))
    _files.check_limit(sheet.path, len(genes) * len(set(samples)), _files.MAX_VALUES, "values")
    rows = rows.reset_index(drop=True).sort_values("effect", key=lambda kinds: kinds.map(EFFECTS.index), kind="stable")
    again = rows.duplicated(["gene", "sample", "site"]) & (rows["site"] != "")
    sheet.count(int(again.sum()), "Further rows of one variant, of which the most severe is kept")
    rows = rows[~again].sort_index(ignore_index=True)
    sheet.count(silent := int((rows["effect"] == "silent").sum()), "Silent variants, which do not count")
    if len(rows) == silent:
        sheet.caution("no row counts, so the table has no gene")
    rows["sample"] = pd.Categorical(rows["sample"], sorted(set(samples)))
    rows.attrs = {"rows": size, "size": f"{size or len(rows):,} rows, of which {len(rows) - silent:,} count"}
    return rows


class _Columns:
    """The columns of a table with a row for each variant. Their names propose a role, and their values decide."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.used, self.classes = sheet, set[int](), list[int]()
        self.keys = sheet.keys or _unheaded_keys(sheet)
        some = zip(*(row.split("\t") for row in sheet.rows[:: len(sheet.rows) // SAMPLED + 1]), strict=True)
        given = {i: [cell for cell in set(cells) if not _numbers.is_missing(cell)] for i, cells in enumerate(some)}
        self.values = {i: sorted(map(_labels.tidy, cells)) for i, cells in given.items() if i not in sheet.ignored()}

    def named(self, pattern: str) -> list[int]:
        """The columns that are still free and whose names match."""
        return [i for i in self.values if i not in self.used and re.search(pattern, self.keys[i])]

    def read(self, i: int, meaning: Any = str) -> pd.Series:
        """The `meaning` of each cell of a column, which is worked out once for each distinct cell."""
        self.used.add(i)
        codes, cells = pd.factorize(np.array([row.split("\t", i + 1)[i] for row in self.sheet.rows], dtype=object))
        return pd.Series(pd.Series([meaning(_labels.tidy(cell)) for cell in cells]).to_numpy()[codes])

    def column(self, name: str, setting: str) -> int:
        if key(name) not in self.keys:
            raise self.sheet.error(f"`{setting}` names {name!r}, but the columns are {a_few(self.sheet.header, 12)}")
        return self.keys.index(key(name))

    def ends(self, what: str, names: tuple[str, ...], like: str, test: Any) -> list[int]:
        """The columns that may hold the genes or the samples: as set, or by name, or else by what they hold."""
        if name := self.sheet.settings.get(f"{what}_column"):
            return [self.column(name, f"{what}_column")]
        free = [i for i, values in self.values.items() if values and i not in self.used]
        found = [i for name in names for i in free if self.keys[i] == name]
        found = found or [i for i in free if test(self.values[i]) and not re.search("norm|control", self.keys[i])]
        found = found or [i for i in self.named(like) if i in free and not re.search("norm|control", self.keys[i])]
        if not found:
            columns = a_few(self.sheet.header, 12)
            raise self.sheet.error(f"no column names the {what} ({columns}); if one does, `-p {what}_column NAME`")
        return found

    @cached_property
    def genes(self) -> pd.Series:
        """Symbols; an id stands in for one that is absent or unknown. Several are joined by `;`."""
        columns = self.ends("gene", words.GENE, "gene|symbol", lambda names: genome.share_of_genes(names) > 0.5)
        genes = self.read(columns[0], _genes_in)
        for i in columns[1:]:
            unknown = set(genes).difference(genome.human_genes().entrez(genes.unique()))  # such as 1-Mar, or MLL4
            if (lost := genes.isin(unknown) & ~genes.str.contains(";")).any():
                ids = self.read(i, _genes_in)[lost]
                genes.update(ids.map(genome.human_genes().symbols(ids.unique())))
        return genes

    @cached_property
    def samples(self) -> pd.Series:
        columns = self.ends("sample", words.OF_A_VARIANT, words.LIKE_A_SAMPLE, _labels.look_like_samples)
        if (blank := (samples := self.read(columns[0], _labels.sample_name)) == "").any():
            raise self.sheet.error("the row names no sample", int(blank.argmax()))
        return samples

    def effects(self, copies: bool) -> pd.Series:
        """Each row's class, from the first column that gives it one: ANNOVAR has splicing in a second."""
        own = {key(name): kind.lower() for name, kind in _assignments(self.sheet, "variant_classes")}
        if wrong := set(own.values()) - set(EFFECTS):
            raise self.sheet.error(f"`variant_classes` has {a_few(wrong)}; the classes are {', '.join(EFFECTS)}")

        def effect(cell: str) -> str | None:
            return own.get(key(cell)) or _effect(cell)

        free = [i for i in self.named("") if self.values[i] and not copies]
        kinds = {i: [effect(cell) for cell in self.values[i][:100]] for i in free}
        titled = [i for name in words.EFFECT for i in free if self.keys[i] == name]
        telling = [
            i
            for i in dict.fromkeys(titled + free)
            if set(kinds[i]) - {None, "other", "noncoding"}
            or {"exonic", "intronic", "intergenic"} & set(self.values[i])
        ]
        self.classes = [i for i in telling if i in titled or kinds[i].count(None) < 0.5 * len(kinds[i])] or titled[:1]
        effects = pd.Series("" if self.classes else "other", range(len(self.sheet.rows)), dtype=object)
        for i in self.classes:
            if (effects == "").any():
                effects = effects.mask(effects == "", self.read(i, effect))
            for row in effects.index[effects.isna()][:1]:
                cell = self.read(i)[row][:60]
                advice = f'`-p variant_classes "{cell}=missense"`, with one of {", ".join(EFFECTS)}'
                raise self.sheet.error(f"{cell!r} is not a known class of variant; say which, as in {advice}", row)
        for i in self.changes()[:1] if (effects == "other").any() else ():  # p.G12G is silent, whatever its type
            effects = self.read(i, _effect_of_change).fillna(effects).where(effects == "other", effects)
        # The one recurrent driver outside the exons is kept, and other genes' flanks are not.
        tert = self.genes.str.match("(TERT|7015|ENSG00000164362)($|[.])") & effects.isin(["", "noncoding"])
        for i in self.classes if tert.any() else ():
            effects[tert & self.read(i, lambda cell: bool(words.UPSTREAM.match(key(cell))))] = "promoter"
        if (rest := effects.isin(["", "noncoding"])).any():
            self.sheet.count(int(rest.sum()), "Variants outside the coding sequence, or of no class, left out")
        return effects.replace("", "noncoding")

    def changes(self) -> list[int]:
        """The columns of protein changes, such as p.V600E."""
        found = []
        for i, cells in self.values.items():
            titled = re.search("^aa|amino|protein|hgvsp", self.keys[i])
            if 2 * sum(bool((titled or "p." in cell) and words.CHANGE.search(cell)) for cell in cells) > len(cells):
                found.append(i)
        return found

    def codons(self) -> pd.Series:
        codons = pd.Series(np.nan, range(len(self.sheet.rows)))
        numbered = [i for i in self.values if re.fullmatch(r"(protein|aa)pos(ition|start)?|codon", self.keys[i])]
        for columns, pattern in ((self.changes()[:2], words.CHANGE), (numbered, re.compile(r"^(?P<codon>\d+)"))):
            for i in columns:
                codons = codons.fillna(self.read(i).str.extract(pattern)["codon"].astype(float))
        return codons

    def sites(self) -> pd.Series | str:
        chromosome, start = find(self.keys, words.CHROMOSOME), find(self.keys, (*words.START, "chromosomestart"))
        if chromosome is None or start is None:
            places = self.named("^(location|locus)$")  # as VEP has it
            sites = self.read(places[0]) if places else pd.Series("", range(len(self.sheet.rows)))
        else:
            sites = self.read(chromosome) + ":" + self.read(start)
        return sites.str.extract(r"(?i)^(?:chr)?(\w+:\d+)", expand=False).fillna("")

    def numbers(self, copies: bool) -> np.ndarray | None:
        """The calls of a table that lists genes with no event too, or lists copy number."""
        for i in self.named(""):
            cells = self.values[i]
            if cells and (copies or self.keys[i] in words.CALL) and set(map(key, cells)) <= set(words.COPIES):
                return self.read(i, lambda cell: words.COPIES.get(key(cell), np.nan)).to_numpy(dtype=float)
            if self.keys[i] in words.CALL and not set(map(key, cells)) <= set(words.PRESENT):
                self.used.add(i)
                return self.sheet.numbers(i, truth=True)
        return None

    def says(self, pattern: str, test: str) -> pd.Series:
        """The rows in which a column of this name matches `test`, without regard to case."""
        found = [
            self.read(i).str.contains(test, case=False) for i in self.values if re.fullmatch(pattern, self.keys[i])
        ]
        return pd.Series(np.any([np.zeros(len(self.sheet.rows), dtype=bool), *found], axis=0))

    def passes(self, effects: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The rows that no column rules out; and those whose whole sample failed, so that it was not sequenced.

        The order is GDC's (MAF format 1.0.0): the sample's flags, then validation, and then the variant's own flags.
        """
        wanted: dict[int, set[str]] = {}
        for name, value in _assignments(self.sheet, "keep_rows"):
            wanted.setdefault(self.column(name, "keep_rows"), set()).add(key(value))
        verdicts = {i: self.read(i, key).isin(values) for i, values in wanted.items()}
        failed = pd.Series(False, effects.index)
        for i in self.named("^(gdc)?filters?$"):
            flags = self.read(i, lambda cell: "" if _numbers.is_missing(cell) else cell)
            flags = flags.str.replace(words.NO_FAILURE, "", regex=True)
            failed |= (spoilt := flags.str.contains(words.FAILED_SAMPLE))
            excused = self.says("(gdc)?validationstatus|gdcvalidsomatic", "^(?:valid|true)")
            if self.keys[i] == "gdcfilter":
                excused |= self.says("mc3overlap|hotspot", "^[ty]") | ~flags.str.contains(words.GDC_FAILURE)
                excused |= (flags == "NonExonic") & (effects == "splice")
                spoilt |= flags.str.contains("multiallelic")
            elif "gdcfilter" in self.keys:  # GDC sets the caller's panel of normals aside for its own
                flags = flags.str.replace("panel_of_normals", "")
            verdicts[i] = ~spoilt & (excused | ~flags.str.contains(r"\w"))
        for i in self.named(""):
            if (verdict := self._verdict(i)) is not None:
                verdicts[i] = verdict
        for i, verdict in verdicts.items():
            what = f"Rows that {self.sheet.header[i]} rules out"
            if not verdict.all():
                self.sheet.count(int((~verdict).sum()), f"{what} ({a_few(self.read(i)[~verdict].unique())})")
        kept = pd.Series(np.all([np.ones(len(effects), dtype=bool), *verdicts.values()], axis=0))
        return kept, failed & ~kept

    def _verdict(self, i: int) -> pd.Series | None:
        """Which rows a column of words lets count; None if it has no say."""
        name, given = self.keys[i], set(map(key, self.values[i]))
        if name in words.RULED_OUT:
            return self.read(i, lambda cell: not re.search(words.RULED_OUT[name], key(cell)))
        absent = given & set(words.ABSENT)
        plain = len(given) <= 8 and given & {"wt", "wildtype", "germline", "somatic", "fail", "failed"}
        flag = bool(given & {"0", "false", "no"}) and given <= {"0", "1", "2", *_numbers.TRUTH}
        partly = bool(given & {*words.PRESENT, *words.ABSENT}) and len(given) <= 5 and not given <= set(words.PRESENT)
        doubtful = plain or (not self.classes and (flag or partly))
        if words.HARMLESS_TO_VARIANTS.fullmatch(name) or not doubtful or (flag and name in words.CALL):
            return None
        cells = self.read(i, key)
        # What is the same in all of a sample's rows describes the sample, as its ER status does.
        if (
            len(given) > 1
            and len(cells) >= 20 + self.samples.nunique()
            and cells.groupby(self.samples).nunique().max() == 1
        ):
            return None
        if plain or (absent and given <= {*words.PRESENT, *words.ABSENT}):
            return ~cells.isin(words.ABSENT) & (bool(self.classes) | ~self.read(i, _numbers.is_missing))
        title = self.sheet.header[i]
        likely = next((cell for cell in self.values[i] if key(cell) in (*words.PRESENT, "1", "true", "yes")), "VALUE")
        raise self.sheet.error(
            f'the column {title!r} may say which rows count: if so, `-p keep_rows "{title}={likely}"`; '
            f'if not, `-p ignore_columns "{title}"`'
        )


def _assignments(sheet: Sheet, setting: str) -> list[tuple[str, str]]:
    """The pairs of a setting such as "status=MUT, seen=1"."""
    given = sheet.settings.get(setting) or []
    items = [item.rpartition("=") for item in (given.split(",") if isinstance(given, str) else given)]
    if not all(name for name, _, _ in items):
        raise sheet.error(f"`{setting}` is {given!r}; it must be NAME=VALUE, or several between commas")
    return [(name.strip(), value.strip()) for name, _, value in items]


def _effect(cell: str) -> str | None:
    """The most severe of the classes in a cell; "" if it is empty, and None if it is not understood."""
    terms = [key(term) for term in re.split(r"[;,&|+]", cell)]
    found = [next((name for name, kind in words.EFFECTS.items() if kind.match(term)), None) for term in terms]
    if _numbers.is_missing(cell) and key(cell) != "unknown":
        return ""
    known = [name for name in EFFECTS if name in found]
    return None if not known or (None in found and known[0] == "noncoding") else known[0]


def _effect_of_change(cell: str) -> str | None:
    """The class that a protein change shows.

    >>> [_effect_of_change(cell) for cell in ("p.V600E", "p.Gly12=", "R213*", "p.K267fs*9", "p.E746_A750del", "")]
    ['missense', 'silent', 'nonsense', 'frameshift', 'inframe', None]
    """
    if not (change := words.CHANGE.search(cell)):
        return None
    kinds = {"splice": "splice", "frameshift": "fs", "inframe": "del|ins|dup", "nonsense": r"^(\*|X|Ter)$"}
    kinds["silent"] = f"^(=|%3D|{re.escape(change['old'])})$"
    return next((name for name, sign in kinds.items() if re.search(sign, change["new"])), "missense")


def _genes_in(cell: str) -> str:
    """ANNOVAR lists a gene again for each of its effects, with details in brackets."""
    names = map(_labels.gene_name, re.split(r"[;,]\s*", re.sub(r"(?<=\S)\(.*?\)", "", cell)))
    return ";".join(dict.fromkeys(name for name in names if name not in ("", "0", "NONE")))


def _unheaded_keys(sheet: Sheet) -> list[str]:
    """The gene is first, as NetICS has it, unless the names in the two columns show the opposite."""
    first, second = sheet.column(0), sheet.column(1)
    named = key(first[0]) in words.LABELS or key(second[0]) in words.LABELS
    swapped = key(first[0]) in words.OF_A_VARIANT or key(second[0]) in words.GENE
    if named or any(_labels.heads(column[0], column[1:1000]) for column in (first, second)):
        sheet.take_header()
    if _labels.look_like_samples(first) != _labels.look_like_samples(second):
        swapped = _labels.look_like_samples(first)
    elif not named:
        swapped = _labels.look_like_genes(second[:1000]) and not _labels.look_like_genes(first[:1000])
    return ["sample", "gene"] if swapped else ["gene", "sample"]
