"""The one pass of a user's matrix through `io` and then `preprocess`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from omicslib import genome, io, preprocess
from omicslib.base.vocabulary import key
from omicslib.errors import InputError, a_few, nearest
from omicslib.io.tables import read_annotated_clinical
from omicslib.preprocess import quality, scale
from omicslib.preprocess.annotations import column_called
from omicslib.preprocess.samples import pair_normals
from omicslib.settings import COLUMN_SETTINGS, listed

if TYPE_CHECKING:
    from omicslib.datasets.inputs import Inputs


class Samples(NamedTuple):
    """A file's samples of one type, under their names in the cohort."""

    stored: pd.DataFrame  # genes x samples
    values: pd.DataFrame  # the same and their `kind`, as `scale.judged` gives them
    kind: str
    known: pd.DataFrame
    nearest: pd.DataFrame | None


class OwnCohort:
    """The file at `path`, read with the user's `samples` and these `clinical` tables. `per` is as for `cohorts`."""

    def __init__(self, inputs: "Inputs", path: Path, clinical: Sequence[Path] = (), per: str = "") -> None:
        self.inputs, self.files, self.log, self.path, self.per = inputs, inputs.files, inputs.log, path, per
        paths, self.scale = [*inputs.paths("samples"), *clinical], inputs.scale_for(path)
        self.sheets = {each: self.files.read(each, io.read_samples, quiet=each in clinical) for each in paths}

    def cohort(self, name: str, other: Path | None, outcomes: Path | None, batch: str, keep: str) -> preprocess.Cohort:
        """The cohort, with any `other` file of normal tissue and any table of `outcomes`."""
        path, clinical = self.path, None
        if outcomes:
            clinical, self.sheets[outcomes] = self.files.read(outcomes, read_annotated_clinical)
        tumours, normals = self.tumours_and_normals(other)
        with _about(path):
            strict = other not in (None, path) and self.scale != "log"  # one file is likely to have one unit
            logged, changes = scale.as_logarithms([part[1:3] for part in (tumours, normals) if part], strict)
        self.log.add(path.name, changes)
        if len(genes := logged[0].index) >= 100 and (share := genome.share_of_symbols(genes)) < 0.2:
            cause = f"{path.name}: only {share:.0%} of its names ({a_few(genes)}) are human gene symbols"
            self.log.caution(f"{cause}, so gene sets and signatures will not match. `probes` maps them to genes.")
        theirs, known = (logged[1], normals.known) if normals else (None, None)
        cohort, changes = preprocess.make_cohort(name, logged[0], theirs, tumours.known, clinical, batch, known, keep)
        self.log.add(name, changes)
        for text in preprocess.concerns(cohort):
            self.log.caution(f"{name}: {text}")
        return replace(cohort, nearest=tumours.nearest)

    def tumours_and_normals(self, other: Path | None) -> tuple[Samples, Samples | None]:
        """The tumours, and the normals of the `other` file or else of the same, with their genes named alike."""
        tumours, normals = self.samples(self.path, "tumour")
        if other and other != self.path:
            stored, values, kind, known, _ = self.samples(other, "normal")[1]
            genes = self.inputs.translate(stored.index, tumours.stored.index, other.name)
            pairs, changes = pair_normals(tumours.known, known, self.files.settings_for(*self.sheets, self.path))
            self.files.record(self.path, changes)
            stored, values = (table.loc[list(genes)].rename(index=genes, columns=pairs) for table in (stored, values))
            normals = Samples(stored, values, kind, known.rename(index=pairs), None)
        elif other and normals.stored.empty:
            raise InputError(f"{self.path}: none of its samples is normal tissue; see `sample_type_column`")
        return tumours, None if normals.stored.empty else normals

    def choose(self, names: Iterable[Any], path: Path, default: str, *own: pd.DataFrame) -> pd.DataFrame:
        """`preprocess.choose_samples` for the samples of a file, whose `own` annotations count last."""
        # With one matrix, the sheets and the settings can only be meant for it.
        alone = self.files.get("expression", [path]) == [path]
        for sheet in self.inputs.paths("samples"):
            self.sheets[sheet].attrs["sheet"] = sheet.name, alone and not {"validation", "normals"} & set(self.files)
        tables, settings = [*self.sheets.values(), *own], self.files.settings_for(*self.sheets, path)
        columns = [name for table in tables for name in (*table.columns, *table.attrs.get("columns", []))]
        keys = set(map(key, [*columns, "none", "plate", "depth"]))
        # cohort.yaml gives roles to the columns of a clinical table, which a notebook may not take.
        lacking = "clinical" not in self.files and any(name.startswith("clinical.") for name in self.files.settings)
        checked = [name for name in COLUMN_SETTINGS if alone and not (lacking and name.endswith("columns"))]
        with _about(path):
            for setting in (name for name in checked if key(settings.get(name, "none")) not in keys):
                for name in (it for it in listed(settings[setting]) if not {key(it), key(it.split("=")[0])} & keys):
                    hint = nearest(name, columns) if columns else "give a table of the samples as `samples`"
                    raise InputError(f"`{setting}` is {name}, which no table has; {hint}")
            table, changes = preprocess.choose_samples(names, tables, default, self.per, settings)
        self.files.record(path, changes)
        return table

    def samples(self, path: Path, default: str) -> tuple[Samples, Samples]:
        """A matrix's tumours and normals: one of each for a patient, under symbols, without strays and duplicates."""
        table, own = self.files.read(path, io.read_annotated_expression)
        settings, parts = self.files.settings_for(*self.sheets, path), []
        keep, duplicates = listed(settings.get("keep_columns")), settings.get("duplicates", "drop")
        named = [name for sheet in (*self.sheets.values(), own) for name in sheet.index]
        with _about(path):
            if duplicates not in ("drop", "keep"):
                raise InputError(f'`duplicates` is {duplicates}; it must be "drop" or "keep"')
            table, changes = quality.one_column_each(table, keep, duplicates == "drop" and not self.per, named)
            table, more = preprocess.without_stray_columns(table, keep, named)
            known, stored = self.choose(table.columns, path, default, own), self._named_genes(path, table)
            if default not in set(known["used_as"]):
                raise InputError(f"none of its samples ({a_few(table)}) is {default} tissue; see `sample_type_column`")
            values, kind = scale.judged(stored, self.scale, changes := changes + more)
            known, per = known.assign(depth=values.sum()) if kind == "counts" else known, column_called(known, self.per)
            for rows in (known[known["used_as"] == used] for used in ("tumour", "normal")):
                names, near = rows["cohort_name"], None
                if duplicates == "drop" and len(rows):
                    groups = rows.groupby(rows[per].astype(str)).groups.values() if per else [rows.index]
                    near, more = quality.repeated_samples(values, kind, groups)
                    names, changes = names.drop(near["repeats"].dropna().index), changes + more
                    near = near.assign(nearest=near["nearest"].map(rows["cohort_name"])).rename(index=names)
                first, second = (each[names.index].rename(columns=names) for each in (stored, values))
                rows = rows.loc[names.index].drop(columns=["used_as", "cohort_name"]).rename(index=names)
                parts.append(Samples(first, second, kind, rows, near))
        self.files.record(path, changes)
        return parts[0], parts[1]

    def _named_genes(self, path: Path, table: pd.DataFrame) -> pd.DataFrame:
        maps = [self.files.read(file, io.read_probes) for file in self.inputs.paths("probes")]
        genes = max(maps, key=lambda each: table.index.isin(each.index).sum(), default=None)
        if genes is not None and ((known := table.index.isin(genes.index)).any() or genome.are_probes(table.index)):
            table = preprocess.probes_to_genes(table, genes)
            mapped = f"{known.sum():,} probes were averaged into {len(table):,} genes"
            self.log.note(path.name, f"{mapped}; {(~known).sum():,} probes have no one gene, and are left out")
        return self.inputs.with_symbols(table, path.name)


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Name the file in the errors of steps that do not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if path.name in str(error) else f"{path}: {error}") from error
