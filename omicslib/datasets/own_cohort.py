"""The way of a user's expression files through `io` and then `preprocess`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from omicslib import genome, io, preprocess
from omicslib.datasets import naming
from omicslib.datasets.files import Files
from omicslib.errors import InputError, a_few, nearest
from omicslib.preprocess.changes import Change
from omicslib.vocabulary import key


@dataclass(frozen=True)
class Samples:
    """A file's samples of one type: genes x samples as stored, and what is known of each sample."""

    values: pd.DataFrame
    annotations: pd.DataFrame


@dataclass(frozen=True)
class OwnCohort:
    """How to read one cohort's matrices.

    `sheets` are the files that may annotate its samples. `per` is an annotation for each of whose levels a patient may
    have a tumour.
    """

    files: Files
    data: str
    scale: str
    sheets: Sequence[Path]
    per: str = ""

    def cohort(
        self, name: str, path: Path, normals_path: Path | None, clinical_path: Path | None, batch: str, keep: str
    ) -> preprocess.Cohort:
        """The cohort, ready for the methods."""
        log, (tumours, normals) = self.files.log, self.tumours_and_normals(path, normals_path)
        with _about(path):
            logged, logged_normals, changes = preprocess.on_one_scale(
                tumours.values, normals and normals.values, self.scale
            )
        log.add(path.name, changes)
        if len(logged) >= 100 and (share := genome.share_of_symbols(logged.index)) < 0.2:
            log.caution(
                f"{path.name}: only {share:.0%} of its names ({a_few(logged.index)}) are human gene symbols, so "
                "gene sets, positions and published signatures will not match. `probes` maps them to genes."
            )
        clinical = self.files.read(clinical_path, io.read_clinical) if clinical_path else None
        cohort, changes = preprocess.make_cohort(
            name, logged, logged_normals, tumours.annotations, clinical, batch, normals and normals.annotations, keep
        )
        log.add(name, changes)
        for text in preprocess.concerns(cohort):
            log.caution(f"{name}: {text}")
        return cohort

    def tumours_and_normals(self, path: Path, normals_path: Path | None) -> tuple[Samples, Samples | None]:
        """The tumours of one file, and the normals of the other or else of the same, with their genes named alike."""
        tumours, normals = self.samples(path, "tumour")
        if tumours.values.shape[1] == 0:
            raise InputError(
                f"{path}: none of its samples ({a_few(normals.values.columns)}) is a tumour; see `sample_type_column`"
            )
        if normals_path and normals_path != path:
            normals = self.samples(normals_path, "normal")[1]
            renamed = naming.translate(
                normals.values.index, tumours.values.index, self.data, self.files.log, normals_path.name
            )
            of_patient = dict(zip(tumours.annotations["patient"], tumours.annotations.index, strict=True))
            paired = {name: of_patient.get(patient, name) for name, patient in normals.annotations["patient"].items()}
            values = normals.values.loc[list(renamed)].rename(index=renamed, columns=paired)
            normals = Samples(values, normals.annotations.rename(index=paired))
        if normals_path and normals.values.shape[1] == 0:
            raise InputError(f"{normals_path}: none of its samples is normal tissue; see `sample_type_column`")
        return tumours, normals if normals.values.shape[1] else None

    def samples(self, path: Path, default: str) -> tuple[Samples, Samples]:
        """A matrix's tumours and normals: one of each for a patient, under symbols, without strays and duplicates."""
        (table, own), settings = self.files.read(path, io.read_annotated_expression), self.files.settings_for(path)
        given = self.files.get("samples", [])  # the others are clinical tables, which are noted when read as such
        sheets = {
            sheet: self.files.read(sheet, io.read_samples, quiet=sheet not in given)
            for sheet in self.sheets
            if sheet != path
        }
        tables = [*sheets.values(), own]
        with _about(path):
            _check_settings(settings, [name for each in tables for name in each.attrs.get("columns", [])])
            table, changes = preprocess.without_stray_columns(table)
            known = preprocess.annotate(table.columns, tables)
            for sheet in filter(given.__contains__, sheets):
                self._check_sheet(path, known, sheet, sheets[sheet])
            per = next((str(name) for name in known if self.per and key(name) == key(self.per)), "")
            *chosen, split = preprocess.split_samples(known, default, per)
            self.files.log.add(path.name, changes + split)
            if preprocess.scale_of(table, self.scale) == "counts":
                known["depth"] = table.sum()
            table, parts = self._named_genes(path, table), []
            for names in chosen:
                part, levels = table[list(names)], known.loc[list(names), per or "patient"].astype(str) * bool(per)
                for level in levels.unique() if settings.get("duplicates") != "keep" else ():
                    kept, changes = preprocess.without_duplicates(part[levels.index[levels == level]], self.scale)
                    part = part.drop(columns=levels.index[levels == level].difference(kept.columns))
                    self.files.log.add(path.name, changes)
                parts.append(Samples(part.rename(columns=names), known.loc[part.columns].rename(index=names)))
        return parts[0], parts[1]

    def _check_sheet(self, path: Path, known: pd.DataFrame, sheet: Path, table: pd.DataFrame) -> None:
        """Count the samples that a sheet annotates. It may have none only if it can be meant for another matrix."""
        found = preprocess.match_rows(known, table)
        alone = len(self.files.get("expression", [])) == 1 and not {"validation", "normals"} & set(self.files)
        if alone and not found:
            raise InputError(f"none of its samples ({a_few(known.index)}) is in {sheet.name} ({a_few(table.index)})")
        lacking = known.index[~known.index.isin(list(found))]
        text = f"Has a row for {len(found):,} of the {len(known):,} samples of {path.name}"
        text += f"; nothing in it is known of {a_few(lacking)}" * bool(len(lacking))
        self.files.log.add(sheet.name, [Change(text, bool(found and len(lacking)))])

    def _named_genes(self, path: Path, table: pd.DataFrame) -> pd.DataFrame:
        maps = [self.files.read(file, io.read_probes) for file in self.files.get("probes", [])]
        genes = max(maps, key=lambda each: table.index.isin(each.index).sum(), default=None)
        if genes is not None and ((known := table.index.isin(genes.index)).any() or genome.are_probes(table.index)):
            table = preprocess.probes_to_genes(table, genes)
            mapped = f"{known.sum():,} probes were averaged into {len(table):,} genes"
            self.files.log.note(path.name, f"{mapped}; {(~known).sum():,} probes have no one gene, and are left out")
        ids = self.files.settings_for(path).get("gene_ids", "")
        return naming.with_symbols(table, self.data, self.files.log, path.name, ids)


def _check_settings(settings: dict[str, str], columns: list[str]) -> None:
    if settings.get("duplicates", "drop") not in ("drop", "keep"):
        raise InputError(f'`duplicates` is {settings["duplicates"]}; it must be "drop" or "keep"')
    for name in ("patient_column", "sample_type_column"):
        if key(settings.get(name, "none")) not in ("none", *map(key, columns)):
            raise InputError(f"`{name}` is {settings[name]}, which no table has; {nearest(settings[name], columns)}")


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Name the file in the errors of steps that do not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if path.name in str(error) else f"{path}: {error}") from error
