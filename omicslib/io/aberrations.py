"""Which genes are aberrant in which samples: tables of variants, copy-number calls and 0/1 matrices."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib import genome
from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.errors import a_few
from omicslib.io import _cells, _files
from omicslib.io._cells import TRUTH, gene_name, heads, is_missing, is_number, look_like_genes, sample_name, tidy
from omicslib.io._sheet import Sheet, listed_files, load
from omicslib.io.expression import read_matrix
from omicslib.settings import advice, listed

__all__ = ["read_aberrations", "read_copy_number", "read_variants"]

EFFECTS = list(words.EFFECTS)  # the most severe first
SAMPLED = 2000  # rows by which a column is judged


def read_variants(path: str | Path, **settings: Any) -> pd.DataFrame:
    """The somatic variants that passed their filters, and that change a protein or are synonymous.

    Each has its `gene`; its `sample`, whose categories are all that were sequenced; its `effect` (nonsense, frameshift,
    splice, missense, inframe, promoter for TERT's, other, or silent); and where known its `codon` and `site`.
    """
    return read_events(path, **settings | {"calls": "counts"})


def read_aberrations(path: str | Path, silent: bool = False, **settings: Any) -> pd.DataFrame:
    """Which genes are aberrant in which samples, as bool genes x samples, both sorted.

    Reads pairs of gene and sample; tables of variants, such as a MAF, in which those count that are somatic, pass the
    filters and change the protein; GISTIC's calls, of which the deep ones count; and matrices of 0 and 1 or of counts.
    Every sample is kept, and the genes that are aberrant in one. With `silent`, the synonymous variants count instead.
    """
    events = read_events(path, **settings)
    calls = tabulate(events if are_variants(events) else _as_variants(events.abs() == 2), silent)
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
    # Each of GDC's MAFs names its tumour; the sample sheet also has the normal, in either order.
    if mafs := [load(path, lambda maf: maf.rows, {}) for path in listed_files(sheet, ".maf").values()]:
        sheet.note(f"Joined {len(mafs):,} MAF files.")
        sheet.rows = [*mafs[0][:1], *(row for rows in mafs for row in rows if row != mafs[0][0])]
        sheet.header, sheet.lines, sheet.unit = [], list(range(1, len(sheet.rows) + 1)), "joined row"
    if has_pairs(sheet):
        return parse_pairs(sheet, copies)
    if find(list(map(key, sheet.cells(0))), words.OF_SEGMENTS) is not None:
        raise sheet.error("these are segments, not calls by gene; give the all_thresholded.by_genes.txt of GISTIC")
    calls, copies = _calls(sheet, read_matrix(sheet, truth=True)[0], copies)
    return calls[~calls.index.duplicated()] if copies else _finished(sheet, _as_variants(calls > 0), list(calls))


def _as_variants(calls: pd.DataFrame) -> pd.DataFrame:
    """A table of variants for a matrix of True and False."""
    rows, columns = np.nonzero(calls.to_numpy())
    samples = pd.Categorical(calls.columns[columns], sorted(calls.columns))
    return pd.DataFrame({"gene": calls.index[rows], "sample": samples, "effect": "other", "codon": np.nan, "site": ""})


def _calls(sheet: Sheet, values: pd.DataFrame, copies: bool) -> tuple[pd.DataFrame, bool]:
    """Whole numbers for genes x samples; and whether they are copy number, of which 2 and -2 count."""
    sheet.count(int(values.isna().to_numpy().sum()), "Missing calls, taken as no aberration")
    calls = values.fillna(0).replace(-1.5, -2).to_numpy(dtype=float)  # MSK-IMPACT's deletion of part of a gene
    given, top = sheet.choice("calls", "gistic", "counts"), np.abs(calls).max()
    named = {"cytoband", "locusid"} & set(sheet.keys) or re.search(r"(?i)gistic|thresholded|data_cna", sheet.path.name)
    copies = copies or given == "gistic" or (not given and bool(calls.min() < 0 or (named and top == 2)))
    for row, column in np.argwhere((calls != calls.round()) | (np.abs(calls) > 2 if copies else calls < 0))[:1]:
        place = f"gene {values.index[row]}, sample {values.columns[column]}: {calls[row, column]:g}"
        raise sheet.error(f"{place} is not a call; give 0 and 1 for mutations, or GISTIC's -2 to 2 for copy number")
    if not given and calls.size > 3 and calls.min() >= 0 and (calls > 1).mean() >= 0.5:
        raise sheet.error(f"the values run to {top:g} and few are 0, so they are not calls, in which 0 is no change")
    if not (copies or given) and top == 2:
        raise sheet.error("0, 1 and 2 may be counts of mutations (`-p calls counts`) or GISTIC's (`-p calls gistic`)")
    if copies and top == 1 and given != "gistic":  # GDC's focal scores have one level each way
        sheet.caution("there is no 2 or -2, so 1 is taken as an amplification and -1 as a deletion (see `calls`)")
        calls = 2 * calls
    ones = "GISTIC's shallow changes (1 and -1), which do not count" if copies else "Counts above 1, taken as one event"
    sheet.count(int((np.abs(calls) == 1 if copies else calls > 1).sum()), ones)
    return pd.DataFrame(calls.clip(max=2).astype(np.int8), values.index.rename("gene"), values.columns), copies


def has_pairs(sheet: Sheet) -> bool:
    """Whether each row names a gene and a sample. If so, the header is taken, where there is one."""
    genes = re.compile("|".join([*words.GENE, ".*symbol", *map(key, listed(sheet.settings.get("gene_column")))]))
    samples = {*words.OF_A_VARIANT, key(sheet.settings.get("sample_column", "sample"))}
    paired = sheet.find_header(lambda keys: bool(samples & set(keys)) and any(map(genes.fullmatch, keys)))
    if not (paired or sheet.find_header(lambda keys: find(keys, words.EFFECT) is not None)):
        sheet.skip_titles()
        classed = [any(_effect(cell) in (*EFFECTS[:5], "silent") for cell in cells[:200]) for cells in sheet.top()]
        if any(classed) and not classed[0]:  # a header of other words, above classes of variants
            sheet.take_header()
    values = [cell for cells in sheet.top()[:10] for cell in cells[1:10] if not is_missing(cell)]
    return bool(sheet.header or (values and not any(is_number(cell, truth=True) for cell in values)))


def parse_pairs(sheet: Sheet, copies: bool = False, signed: bool = False) -> pd.DataFrame:
    """The variants, or the copy number, of a table that `has_pairs`. If `signed`, -1 is an event as 1 is."""
    table = _Columns(sheet, sheet.keys or _unheaded_keys(sheet))
    rows = pd.DataFrame({"gene": table.genes, "sample": table.samples, "effect": table.effects(copies)})
    # As in a MAF, a variant belongs to its first gene; but a fusion to both. Without a class, a cell may list many.
    small = (rows["effect"] != "other") & bool(table.classes)
    rows["gene"] = rows["gene"].mask(small, rows["gene"].str.replace(";[^:]*", "", regex=True)).str.replace("::", ";")
    kept, failed = table.passes(rows["effect"])
    if not (named := rows["gene"] != "").any():
        raise sheet.error("no row has the name of a gene")
    sheet.count(int((~named).sum()), "Rows that name no gene, left out")
    if (values := table.numbers(copies)) is not None:
        values = np.abs(values) if signed else values
        deepest = rows.assign(value=values)[named & kept].sort_values("value", key=abs, na_position="first")
        wide = deepest.groupby(["gene", "sample"])["value"].last().unstack(fill_value=0).rename_axis(columns=None)
        calls, copies = _calls(sheet, wide.loc[rows["gene"][named & kept].unique()], copies)
        if copies and not signed:
            return calls
        kept &= values > 0
    elif copies:
        raise sheet.error("no column holds calls of copy number; mutations are given as `aberrations`")
    about = {sheet.header[i]: table.read(i) for i in table.named(f"^({'|'.join(words.PATIENT + words.SAMPLE_TYPE)})$")}
    rows = rows.assign(codon=table.codons(), site=table.sites(), **about)[named & kept].query("effect != 'noncoding'")
    sheet.account(range(len(table.keys)) if table.classes else table.used)  # a MAF has a hundred more
    others = [name for line in sheet.comments if key(line).startswith("sequencedsamples") for name in line.split()[1:]]
    return _finished(sheet, rows, [*set(table.samples[~failed]), *map(sample_name, others)], len(sheet.rows))


def _finished(sheet: Sheet, rows: pd.DataFrame, samples: list[str], size: int = 0) -> pd.DataFrame:
    """Each variant once, under one name for each gene."""
    rows = rows.assign(gene=rows["gene"].str.split(";")).explode("gene", ignore_index=True)
    genes = sheet.genes(list(rows["gene"].unique()))
    if genome.are_row_numbers(genes) and len(genes) > 3 and not sheet.choice("gene_ids", "entrez", "names"):
        raise sheet.error(f"its genes ({a_few(genes)}) look like row numbers; if they are ids, `-p gene_ids entrez`")
    if merged := genome.second_names(genes):
        sheet.note(f"Merged as one gene: {a_few(f'{old} with {new}' for old, new in merged.items())}.")
        rows["gene"] = rows["gene"].map(merged).fillna(rows["gene"])
    _files.check_limit(sheet.path, len(genes) * len(set(samples)), _files.MAX_VALUES, "values")
    rows = rows.sort_values("effect", key=lambda kinds: kinds.map(EFFECTS.index), kind="stable")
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

    def __init__(self, sheet: Sheet, keys: list[str]) -> None:
        self.sheet, self.keys, self.used, self.classes = sheet, keys, set[int](), list[int]()
        given = {i: [x for x in set(cells) if not is_missing(x)] for i, cells in enumerate(sheet.some(SAMPLED))}
        self.values = {i: sorted(map(tidy, cells)) for i, cells in given.items() if i not in sheet.ignored()}
        self.genes, self.samples = self._genes(), self._samples()
        # The columns of protein changes, such as p.V600E; or V600E, if the heading speaks of the protein.
        mark = {i: "" if re.search("^aa|amino|protein|hgvsp", keys[i]) else "p." for i in self.values}
        found = {i: [x for x in self.values[i] if mark[i] in x and words.CHANGE.search(x)] for i in self.values}
        self.changes = [i for i in found if 2 * len(found[i]) > len(self.values[i])]

    def named(self, pattern: str) -> list[int]:
        """The columns that are still free and whose names match."""
        return [i for i in self.values if i not in self.used and re.search(pattern, self.keys[i])]

    def read(self, i: int, meaning: Any = str) -> pd.Series:
        """The `meaning` of each cell of a column, which is worked out once for each distinct cell."""
        self.used.add(i)
        codes, cells = pd.factorize(np.array([row.split("\t", i + 1)[i] for row in self.sheet.rows], dtype=object))
        return pd.Series(pd.Series([meaning(tidy(cell)) for cell in cells]).to_numpy()[codes])

    def column(self, name: str, setting: str) -> int:
        if key(name) not in self.keys:
            raise self.sheet.error(f"`{setting}` names {name!r}, but the columns are {a_few(self.sheet.header, 12)}")
        return self.keys.index(key(name))

    def ends(self, what: str, names: tuple[str, ...], test: Any) -> list[int]:
        """The columns that may hold the genes or the samples: as set, or by name, or else by what they hold."""
        if given := listed(self.sheet.settings.get(f"{what}_column")):
            return [self.column(name, f"{what}_column") for name in given]
        free = self.named("^(?!.*(norm|control))")
        titled = [i for name in dict.fromkeys(names) for i in free if self.keys[i] == name]
        if found := [i for i in titled if self.values[i]]:
            return found
        valued = [i for i in free if test(self.values[i])]
        if not (found := valued or [i for i in free if self.values[i] and re.search(words.LIKE_A[what], self.keys[i])]):
            empty = "".join(f" ({self.sheet.header[i]} is blank or unknown)" for i in titled)
            raise self.sheet.error(f"no column names the {what}{empty}; if one does, `-p {what}_column NAME`")
        say = self.sheet.note if valued else self.sheet.caution
        say(f"the column {self.sheet.header[found[0]]!r} is taken for the {what} (`{what}_column`)")
        return found

    def _samples(self) -> pd.Series:
        column = self.ends("sample", words.OF_A_VARIANT, genome.are_samples)[0]
        told = self.sheet.settings.get("sample_column")
        samples = self.read(column, lambda cell: "" if is_missing(cell) and not told else sample_name(cell))
        if (blank := samples == "").any():
            raise self.sheet.error("the row names no sample: its cell is blank or unknown", int(blank.argmax()))
        if len(samples) >= 100 and samples.nunique() == 1 and not told:
            cause = f"all {len(samples):,} rows count as one tumour, since every row's sample is {samples[0]!r}"
            self.sheet.caution(f"{cause}. If that is a placeholder, fill in the names, or set `sample_column`")
        return samples

    def _genes(self) -> pd.Series:
        """Symbols; an id stands in for one that is absent or unknown. Several are joined by `;`, partners by `::`."""
        names = (*words.SYMBOL, *(name for name in self.keys if name.endswith("symbol")), *words.GENE)
        valued = [i for i, cells in self.values.items() if genome.share_of_genes(cells) > 0.5]
        first, *others = self.ends("gene", names, lambda cells: genome.share_of_genes(cells) > 0.5)
        genes, header, stems = self.read(first, _genes_in), self.sheet.header, list(map(_cells.shape, self.keys))
        told = self.sheet.settings.get("gene_column")
        partners = others if told else [i for i in valued if i != first and stems[i] == stems[first]]
        for i in () if partners or told or not header else dict.fromkeys(others + valued):
            ours, theirs = (ids.map(genome.human_genes().symbols(ids.unique())) for ids in (genes, self.read(i)))
            differ = (ours != theirs)[ours.notna() & theirs.notna()]
            if i in others and not differ.mean() > 0.2:  # for 1-Mar or MLL4, say, if the two columns agree elsewhere
                genes.update(theirs[ours.isna() & ~genes.str.contains(";|::")])
            elif i in valued and differ.sum() > 0.3 * len(genes):
                both = advice(gene_column=[header[first], header[i]])
                self.sheet.caution(f"the genes in {header[i]} do not count. If they are partners in fusions, {both}")
        self.used = {first, *others}
        for i in partners:  # such as Site2_Hugo_Symbol, beside Site1_Hugo_Symbol
            self.sheet.note(f"The genes in {header[i]} count too, as partners in fusions (`gene_column` sets it).")
            genes = (genes + "::" + self.read(i, _genes_in)).str.replace(r"^(.+)::\1$", r"\1", regex=True)
        return genes.str.strip(":")

    def effects(self, copies: bool) -> pd.Series:
        """Each row's class, from the first column that gives it one: ANNOVAR has splicing in a second."""
        own = {key(name): kind.lower() for name, kind in _assignments(self.sheet, "variant_classes")}
        if wrong := set(own.values()) - set(EFFECTS):
            raise self.sheet.error(f"`variant_classes` has {a_few(wrong)}; the classes are {', '.join(EFFECTS)}")
        effect = partial(_effect, own=own)
        kinds = {i: list(map(effect, self.values[i][:100])) for i in self.named("") if self.values[i] and not copies}
        titled = [i for name in words.EFFECT for i in kinds if self.keys[i] == name]
        known = dict.fromkeys(titled + [i for i in kinds if 2 * kinds[i].count(None) < len(kinds[i])])
        vague = {None, "other", "noncoding"}  # such as SNV, which says nothing of the protein
        self.classes = [i for i in known if set(kinds[i]) - vague or "exonic" in self.values[i]] or titled[:1]
        self.classes.sort(key=lambda i: "exonic" in self.values[i])
        effects = pd.Series("" if self.classes else "other", range(len(self.sheet.rows)), dtype=object)
        for i in self.classes:
            effects = effects.mask(effects == "", self.read(i, effect))
            for row in effects.index[effects.isna()][:1]:
                cell = self.read(i)[row][:60]
                example = f"{advice(variant_classes=f'{cell}=missense')}, with one of {', '.join(EFFECTS)}"
                raise self.sheet.error(f"{cell!r} is not a known class of variant; say which, as in {example}", row)
        for i in self.changes[:1] if (effects == "other").any() else ():  # p.G12G is silent, whatever its type
            effects = self.read(i, _effect_of_change).fillna(effects).where(effects == "other", effects)
        effects = effects.replace("", "noncoding")
        # The one common driver outside the exons is kept, and other genes' flanks are not.
        tert = self.genes.str.match("(TERT|7015|ENSG00000164362)($|[.;])") & (effects == "noncoding")
        for i in self.classes if tert.any() else ():
            effects[tert & self.read(i, lambda cell: bool(words.UPSTREAM.match(key(cell))))] = "promoter"
        self.sheet.count(int((effects == "noncoding").sum()), "Variants that are non-coding or of no class, left out")
        return effects

    def codons(self) -> pd.Series | float:
        """From the protein change, or else from a column of positions such as VEP's 175/393."""
        found = [self.read(i, lambda x: (match := words.CHANGE.search(x)) and match["codon"]) for i in self.changes[:2]]
        found += [self.read(i).str.extract(r"^(\d+)")[0] for i in self.named("^((protein|aa)pos(ition|start)?|codon)$")]
        return pd.concat(found, axis=1).astype(float).bfill(axis=1).iloc[:, 0] if found else np.nan

    def sites(self) -> pd.Series | str:
        chromosome, start = find(self.keys, words.CHROMOSOME), find(self.keys, (*words.START, "chromosomestart"))
        if chromosome is None or start is None:
            places = self.named("^location$")  # as VEP has it
            return self.read(places[0], partial(re.sub, r"^chr|-.*|^[^:]*$", "")) if places else ""
        # A spreadsheet may have grouped the digits, or rounded them away.
        starts = self.read(start, partial(re.compile(r"^.*[^\d,. ].*|\.0$|[,. ]").sub, ""))
        return (self.read(chromosome, lambda cell: cell.removeprefix("chr") + ":") + starts).where(starts != "", "")

    def numbers(self, copies: bool) -> np.ndarray | None:
        """The calls of a table that lists genes with no event too, or lists copy number."""
        for i in self.named("^(?!strand)"):
            cells = set(self.values[i])
            if not self.classes and set(map(key, cells)) <= set(words.COPIES) and set(map(key, cells)) - {"del"}:
                return self.read(i, lambda cell: words.COPIES.get(key(cell), np.nan)).to_numpy(dtype=float)
            gistic = not self.classes and cells <= {"-2", "-1", "0", "1", "2"} and cells & {"-2", "-1", "2" * copies}
            if gistic or (self.keys[i] in words.CALL and not set(map(key, cells)) <= set(words.PRESENT)):
                self.used.add(i)
                return self.sheet.numbers(i, truth=True)
        return None

    def says(self, names: str, pattern: str) -> pd.Series:
        """The rows in which a column with one of these names begins with `pattern`."""
        found = (self.read(i).str.match(pattern, case=False) for i in self.values if re.fullmatch(names, self.keys[i]))
        return sum(found, pd.Series(0, self.genes.index)) > 0

    def passes(self, effects: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The rows that no column rules out; and those whose whole sample failed, so that it was not sequenced."""
        wanted = [(self.column(name, "keep_rows"), key(cell)) for name, cell in _assignments(self.sheet, "keep_rows")]
        verdicts = {i: self.read(i, lambda cell, i=i: (i, key(cell)) in wanted) for i, _ in wanted}
        kept, failed, others = pd.Series(True, effects.index), pd.Series(False, effects.index), self.named("")
        # The order is that of GDC's MAF format 1.0.0: the sample's flags, validation, and then the variant's flags.
        for i in self.named("^(gdc)?filters?$"):
            flags = self.read(i, lambda cell: "" if is_missing(cell) else words.NO_FAILURE.sub("", cell))
            failed |= (spoilt := flags.str.contains(words.FAILED_SAMPLE))
            excused = self.says("(gdc)?validationstatus|gdcvalidsomatic", "valid|true")
            if self.keys[i] == "gdcfilter":
                excused |= self.says("mc3overlap|hotspot", "t|y") | ~flags.str.contains(words.GDC_FAILURE)
                excused |= (flags == "NonExonic") & effects.isin(["splice", "promoter"])
                spoilt |= flags.str.contains("multiallelic")
            elif "gdcfilter" in self.keys:  # GDC sets the caller's panel of normals aside for its own
                flags = flags.str.replace("panel_of_normals", "")
            verdicts[i] = ~spoilt & (excused | ~flags.str.contains(r"\w"))
        for i, verdict in (verdicts | {i: self._verdict(i) for i in others if i not in verdicts}).items():
            if verdict is not None and not verdict.all():
                kept, cells = kept & verdict, a_few(self.read(i)[~verdict].unique())
                self.sheet.count(int((~verdict).sum()), f"Rows that {self.sheet.header[i]} rules out ({cells})")
        return kept, failed

    def _verdict(self, i: int) -> pd.Series | None:
        """Which rows a column of words lets count; None if it has no say."""
        name, given, known = self.keys[i], set(map(key, self.values[i])), {*words.PRESENT, *words.ABSENT}
        if name in words.RULED_OUT:
            return self.read(i, lambda cell: not re.search(words.RULED_OUT[name], key(cell)))
        plain = len(given) <= 8 and given & {"wt", "wildtype", "germline", "somatic", "fail", "failed"}
        flag = given & {"0", "false", "no"} and set(map(str.lower, self.values[i])) <= {"0", "1", "2", *TRUTH}
        partly = given & known and len(given) <= 5 and not given <= set(words.PRESENT)
        counting, judged = words.PRESENT + words.APPROVED, 1 < len(given) <= 5 and given & set(words.APPROVED) - known
        doubtful = judged or (not self.classes and (partly or (flag and name not in words.CALL)))
        if words.HARMLESS_TO_VARIANTS.fullmatch(name) or not (plain or doubtful):
            return None
        cells, title = self.read(i, key), self.sheet.header[i]
        if len(given) > 1 and cells.groupby(self.samples).nunique().sum() == self.samples.nunique() < len(cells) - 20:
            return None  # it is the same in all of a sample's rows, so it describes the sample, as ER status does
        if plain or given <= known:
            return ~cells.isin(words.ABSENT) & (bool(self.classes) | ~self.read(i, is_missing))
        likely = next((x for x in self.values[i] if TRUTH.get(key(x), key(x)) in (*counting, "1")), "VALUE")
        choices = f"if so, {advice(keep_rows=f'{title}={likely}')}; if not, {advice(ignore_columns=title)}"
        raise self.sheet.error(f"the column {title!r} may say which rows count: {choices}")


def _assignments(sheet: Sheet, setting: str) -> list[tuple[str, str]]:
    """The pairs of a setting such as "status=MUT, seen=1"."""
    items = [item.rpartition("=") for item in listed(sheet.settings.get(setting))]
    if not all(name for name, _, _ in items):
        raise sheet.error(f"`{setting}` must be NAME=VALUE, or several between commas")
    return [(name.strip(), value.strip()) for name, _, value in items]


def _effect(cell: str, own: dict[str, str] | None = None) -> str | None:
    """The most severe of the classes in a cell; "" if it is empty, and None if it is not understood."""
    terms = map(key, re.split(r"[;,&|+]", cell))
    found = [next((name for name, kind in words.EFFECTS.items() if kind.match(term)), None) for term in terms]
    if (given := (own or {}).get(key(cell), "")) or (is_missing(cell) and key(cell) != "unknown"):
        return given
    known = [name for name in EFFECTS if name in found]
    return None if not known or (None in found and known[0] == "noncoding") else known[0]


def _effect_of_change(cell: str) -> str | None:
    """The class that a protein change shows, such as p.Gly12= or R213*."""
    if not (change := words.CHANGE.search(cell)):
        return None
    kinds = {"splice": "splice", "frameshift": "fs", "inframe": "del|ins|dup", "nonsense": r"^(\*|X|Ter)$"}
    kinds["silent"] = f"^(=|%3D|{re.escape(change['old'])})$"
    return next((name for name, sign in kinds.items() if re.search(sign, change["new"])), "missense")


def _genes_in(cell: str) -> str:
    """ANNOVAR lists a gene again for each of its effects, with details in brackets. A--B and A::B are fusions."""
    names = map(gene_name, re.split(r"[;,]\s*", re.sub(r"(?<=\S)\(.*?\)", "", re.sub(r"\b--\b", "::", cell))))
    return ";".join(dict.fromkeys(name for name in names if name not in ("", "0", "NONE")))


def _unheaded_keys(sheet: Sheet) -> list[str]:
    """The gene is first, as NetICS has it, unless the names in the two columns show the opposite."""
    if len(sheet.cells(0)) > 2:
        raise sheet.error("a list with more than two columns needs a header with `gene` and `sample`", 0)
    sheet.square(2)
    first, second = columns = sheet.column(0), sheet.column(1)
    clues = [  # for samples in the first column, and for genes
        (genome.are_samples(first), genome.are_samples(second)),
        (key(first[0]) in words.OF_A_VARIANT or key(second[0]) in words.GENE, key(first[0]) in words.GENE),
        (look_like_genes(second), look_like_genes(first)),
    ]
    if any(key(cells[0]) in words.LABELS or heads(cells[0], cells[1:1000]) for cells in columns):
        sheet.take_header()
    return ["sample", "gene"] if next((a for a, b in clues if a != b), False) else ["gene", "sample"]
