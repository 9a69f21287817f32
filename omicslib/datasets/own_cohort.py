"""The one pass of a user's files through `io` and then `preprocess`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from omicslib import genome, io, preprocess
from omicslib.datasets import naming
from omicslib.datasets.files import Files
from omicslib.errors import InputError, a_few
from omicslib.io.tables import read_annotated_clinical
from omicslib.preprocess import quality, samples, scale
from omicslib.settings import listed


class Samples(NamedTuple):
    """A file's samples of one type, under their names in the cohort."""

    stored: pd.DataFrame  # genes x samples
    values: pd.DataFrame  # the same and their `kind`, as `scale.judged` gives them
    kind: str
    known: pd.DataFrame
    nearest: pd.DataFrame | None


@dataclass(frozen=True)
class OwnCohort:
    """How to read one cohort: its tables of annotations by file, and `per` as for `Inputs.cohorts`."""

    files: Files
    data: str
    scale: str
    sheets: dict[Path, pd.DataFrame]
    per: str = ""

    def cohort(self, name: str, paths: Sequence[Any], batch: str, keep: str) -> preprocess.Cohort:
        """The cohort of the files of tumours, normals and outcomes, of which the last two may be None."""
        (path, normals_path, clinical_path), clinical, log = paths, None, self.files.log
        if clinical_path:
            clinical, self.sheets[clinical_path] = self.files.read(clinical_path, read_annotated_clinical)
        tumours, normals = self.tumours_and_normals(path, normals_path)
        with _about(path):
            strict = normals_path not in (None, path) and self.scale != "log"  # one file is likely to have one unit
            logged, changes = scale.as_logarithms([part[1:3] for part in (tumours, normals) if part], strict)
        log.add(path.name, changes)
        if len(genes := logged[0].index) >= 100 and (share := genome.share_of_symbols(genes)) < 0.2:
            log.caution(
                f"{path.name}: only {share:.0%} of its names ({a_few(genes)}) are human gene symbols, so "
                "gene sets, positions and published signatures will not match. `probes` maps them to genes."
            )
        theirs, known = (logged[1], normals.known) if normals else (None, None)
        cohort, changes = preprocess.make_cohort(name, logged[0], theirs, tumours.known, clinical, batch, known, keep)
        log.add(name, changes)
        for text in preprocess.concerns(cohort):
            log.caution(f"{name}: {text}")
        return replace(cohort, nearest=tumours.nearest)

    def tumours_and_normals(self, path: Path, other: Path | None) -> tuple[Samples, Samples | None]:
        """The tumours of one file, and the normals of the other or else of the same, with their genes named alike."""
        tumours, normals = self.samples(path, "tumour")
        if other and other != path:
            stored, values, kind, known, _ = self.samples(other, "normal")[1]
            genes = naming.translate(stored.index, tumours.stored.index, self.data, self.files.log, other.name)
            pairs, changes = samples.pair_normals(tumours.known, known, self._settings(path))
            self.files.record(path, changes)
            stored, values = (table.loc[list(genes)].rename(index=genes, columns=pairs) for table in (stored, values))
            normals = Samples(stored, values, kind, known.rename(index=pairs), None)
        elif other and normals.stored.empty:
            raise InputError(f"{path}: none of its samples is normal tissue; see `sample_type_column`")
        return tumours, None if normals.stored.empty else normals

    def choose(self, names: Iterable[Any], path: Path, default: str, *own: pd.DataFrame) -> pd.DataFrame:
        """`preprocess.choose_samples` for the samples of a file, whose `own` annotations count last."""
        # With one matrix, the sheets and the settings can only be meant for it.
        alone = self.files.get("expression", [path]) == [path]
        for sheet in set(self.sheets) & set(self.files.get("samples", [])):
            self.sheets[sheet].attrs["sheet"] = sheet.name, alone and not {"validation", "normals"} & set(self.files)
        tables, settings = [*self.sheets.values(), *own], self._settings(path)
        with _about(path):
            samples.require_columns(settings if alone else {}, tables)
            table, changes = preprocess.choose_samples(names, tables, default, self.per, settings)
        self.files.record(path, changes)
        return table

    def samples(self, path: Path, default: str) -> tuple[Samples, Samples]:
        """A matrix's tumours and normals: one of each for a patient, under symbols, without strays and duplicates."""
        (table, own), settings = self.files.read(path, io.read_annotated_expression), self._settings(path)
        keep, duplicates = listed(settings.get("keep_columns")), settings.get("duplicates", "drop")
        named = [name for sheet in (*self.sheets.values(), own) for name in sheet.index]
        with _about(path):
            table, changes = quality.one_column_each(table, keep, duplicates == "drop" and not self.per, named)
            table, more = preprocess.without_stray_columns(table, keep, named)
            known, stored = self.choose(table.columns, path, default, own), self._named_genes(path, table)
            if default not in set(known["used_as"]):
                raise InputError(f"none of its samples ({a_few(table)}) is {default} tissue; see `sample_type_column`")
            (values, kind), parts = scale.judged(stored, self.scale, changes := changes + more), []
            known = known.assign(depth=values.sum()) if kind == "counts" else known
            for rows in (known[known["used_as"] == used] for used in ("tumour", "normal")):
                rows, nearest, more = quality.distinct_samples(rows, (values, kind), self.per, duplicates)
                names, changes = rows["cohort_name"], changes + more
                first, second = (each[names.index].rename(columns=names) for each in (stored, values))
                rows = rows.drop(columns=["used_as", "cohort_name"]).rename(index=names)
                parts.append(Samples(first, second, kind, rows, nearest))
        self.files.record(path, changes)
        return parts[0], parts[1]

    def _settings(self, path: Path) -> dict[str, Any]:
        return {name: value for each in (*self.sheets, path) for name, value in self.files.settings_for(each).items()}

    def _named_genes(self, path: Path, table: pd.DataFrame) -> pd.DataFrame:
        maps = [self.files.read(file, io.read_probes) for file in self.files.get("probes", [])]
        genes = max(maps, key=lambda each: table.index.isin(each.index).sum(), default=None)
        if genes is not None and ((known := table.index.isin(genes.index)).any() or genome.are_probes(table.index)):
            table = preprocess.probes_to_genes(table, genes)
            mapped = f"{known.sum():,} probes were averaged into {len(table):,} genes"
            self.files.log.note(path.name, f"{mapped}; {(~known).sum():,} probes have no one gene, and are left out")
        ids = self.files.settings_for(path).get("gene_ids", "")
        return naming.with_symbols(table, self.data, self.files.log, path.name, ids)


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Name the file in the errors of steps that do not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if path.name in str(error) else f"{path}: {error}") from error
