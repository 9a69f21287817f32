"""A notebook's choice between the example data, the papers' data and a user's files."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from omicslib import cache, genome, io, preprocess
from omicslib.datasets.files import Files, Log, Result, by_name
from omicslib.datasets.own_cohort import OwnCohort
from omicslib.datasets.sources import annotations, example, tcga
from omicslib.errors import InputError, a_few, nearest
from omicslib.io.tables import as_samples
from omicslib.papers import PAPERS
from omicslib.preprocess import Cohort
from omicslib.preprocess.annotations import with_plates
from omicslib.settings import SETTINGS, Settings, is_setting

__all__ = ["Cohort", "Inputs"]

# These describe genes, not patients, so they can go with any cohort.
REFERENCE_FILES = {"gene_sets", "known_genes", "positions", "signatures", "probes"}
FILES = ["expression", "normals", "clinical", "samples", *sorted(REFERENCE_FILES)]
EXAMPLE_COHORT = "BRCA extract"
LARGE = 20_000_000  # bytes. The cache keeps what is made of a larger matrix, so that one notebook reads it for all
_SHAPING = {"expression", "normals", "clinical", "samples", "probes", "validation"}  # these bear on how one is read


class Inputs:
    """Chooses what a notebook works on. `io` reads it, `preprocess` prepares it, and `log` says what they did.

    Parameters
    ----------
    data
        "example" or "paper".
    scale
        What `expression` and `normals` hold: "auto", "log", "counts", "linear" or "normalised".
    batch
        The annotation to correct expression for, if any.
    extra
        File parameters of your own, by name.
    **given
        The notebook's file parameters, empty where the user gave none, and any of the readers' settings. A name that
        is neither is an error.

    Attributes
    ----------
    source
        "own" once any file describes a cohort, and no example cohort is loaded after that; otherwise `data`.
    files
        The files that were given, by parameter.
    log
        The `notes` and `cautions` about them.
    """

    def __init__(
        self, data: str = "example", scale: str = "auto", batch: str = "", extra: Settings | None = None, **given: Any
    ) -> None:
        if data not in ("example", "paper"):
            raise InputError(f'data is "{data}"; it must be "example" or "paper"')
        known = [*FILES, *(name for paper in PAPERS for name in paper.files), *(extra or ())]
        for name in given:
            if not (name in known or (is_setting(name) and name.rpartition(".")[0] in ("", *known))):
                raise InputError(f"there is no input or setting named {name}; {nearest(name, [*known, *SETTINGS])}")
        paths = {name: value for name, value in given.items() if name in known} | dict(extra or {})
        self.data, self.scale, self.batch, self.log = data, scale, batch, Log()
        self.files = Files(paths, {name: value for name, value in given.items() if name not in known}, self.log)
        self.source = "own" if set(self.files) - REFERENCE_FILES else data

    @property
    def notes(self) -> list[tuple[str, str]]:
        """What was read, dropped and matched, each with the input that it concerns."""
        return self.log.notes

    def note(self, what: str, text: str) -> None:
        """Record something that the user should know about an input."""
        self.log.note(what, text)

    def with_files(self, **embedded: Path) -> "Inputs":
        """Inputs that write to the same log, and read these embedded files where the user gave none."""
        filled = Inputs(self.data, self.scale, self.batch)
        filled.log, filled.files = self.log, Files({**embedded, **self.files}, self.files.settings, self.log)
        return filled

    def paths(self, name: str) -> list[Path]:
        """The files given for a parameter."""
        return self.files.get(name, [])

    def path(self, name: str) -> Path | None:
        """The one file given for a parameter, if any."""
        if len(self.paths(name)) > 1:
            raise InputError(f"`{name}` takes one file here, not {len(self.paths(name))}")
        return next(iter(self.paths(name)), None)

    def read(self, name: str, reader: Callable[..., Result], **options: Any) -> Result | None:
        """Read a parameter's file, if one was given."""
        path = self.path(name)
        return self.read_file(path, reader, **options) if path else None

    def read_file(self, path: Path, reader: Callable[..., Result], **options: Any) -> Result:
        """Read a file with the user's settings, and note its size and what the reader changed or dropped."""
        return self.files.read(path, reader, **options)

    def cohorts(
        self,
        names: Sequence[str] | str = (),
        expression: str = "expression",
        clinical: str = "clinical",
        per: str = "",
        keep: str = "",
    ) -> dict[str, Cohort]:
        """The cohorts to analyse.

        Parameters
        ----------
        names
            The TCGA cohorts to load on the papers' data. Their outcome is the setting `endpoint`, or else the one that
            TCGA's clinical resource recommends.
        expression, clinical
            The parameters that hold the user's files.
        per
            An annotation for each of whose levels a patient may have a tumour, such as before and after a treatment.
        keep
            An annotation whose groups keep their differences when `batch` is corrected for.

        Returns
        -------
        A cohort for each of the user's matrices; else the named ones on the papers' data; else the example.
        """
        if matrices := self.paths(expression):
            how = expression, clinical, per, keep
            return self._kept(Inputs._own_cohorts, how, matrices + self.paths("normals"), self.paths(clinical))
        if self.source == "own" and self.data != "paper":
            raise InputError(f"`{next(iter(self.files))}` is never mixed with the example data: give `expression` too")
        named = [code.upper() for code in ([names] if isinstance(names, str) else names)]
        if not (codes := named if self.data == "paper" else [EXAMPLE_COHORT]):
            raise InputError(f"no cohort is named; there are {', '.join(tcga.COHORTS)}")
        tables = self._one_for_each(clinical, len(codes))
        return {code: self._public(code, path, keep) for code, path in zip(codes, tables, strict=True)}

    def tumours_and_normals(
        self, tumours: str | Path = "expression", normals: str | Path = "normals"
    ) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """A user's matrices with their values as stored, for a step that needs counts or the file's own units.

        Each is genes x samples, one for a patient, with no stray column or near-duplicate. A normal sample has the name
        of its patient's tumour. Without a file of normals, they are those in the file of tumours, or else None.
        """
        first, second = (self.path(name) if isinstance(name, str) else name for name in (tumours, normals))
        if first is None:
            raise InputError(f"`{tumours}` is needed here")
        return self._kept(Inputs._stored, (first, second), [first, second or first])

    def normals_of(self, path: Path) -> pd.DataFrame:
        """The same for a file of normal tissue alone."""
        return OwnCohort(self, path, self.paths("clinical")).samples(path, "normal")[1].stored

    def choose_samples(self, names: Iterable[Any], what: str, about: pd.DataFrame | None = None) -> pd.DataFrame:
        """`preprocess.choose_samples` for the file called `what`, whose own text by sample, if any, is `about`."""
        path = self._called(what)
        own = [] if about is None or about.empty else [as_samples(about, path, self.files.settings_for(path))]
        return OwnCohort(self, path, self.paths("clinical")).choose(names, path, "tumour", *own)

    def scale_for(self, path: Path) -> str:
        """What a matrix is said to hold: by a setting such as `protein.scale`, else by `scale` if that concerns it."""
        other = any(path in paths for paths in self.files.values()) and path not in self.paths("expression")
        plain = "auto" if other and path not in self.paths("normals") else self.scale
        return str(self.files.settings_for(path).get("scale", plain))

    def with_symbols(self, table: pd.DataFrame, what: str) -> pd.DataFrame:
        """A table by gene under symbols. Rows of one gene are merged: numbers by their mean, and calls by any."""
        ids, calls = self.files.settings_for(self._called(what)).get("gene_ids", ""), (table.dtypes == "bool").all()
        if ids not in ("", "entrez", "names"):
            raise InputError(f'`gene_ids` is {ids}; it must be "entrez" or "names"')
        if not ids and genome.are_row_numbers(table.index):
            cause = f"{what}: its genes are called {a_few(table.index)}, which look like row numbers"
            raise InputError(f'{cause}: give a file with the genes\' names, or set `gene_ids` to "entrez" or "names"')
        if ids == "entrez" or (not ids and genome.are_ids(table.index)):
            if renamed := annotations.symbols(table.index, self.data):
                self.note(what, f"{len(renamed):,} gene ids were mapped to {len(set(renamed.values())):,} symbols")
            if renamed and (lost := [gene for gene in table.index if gene not in renamed]):
                self.note(what, f"{len(lost):,} ids have no symbol in the gene table, and stay ids ({a_few(lost)})")
        elif renamed := genome.second_names(table.index) if calls else {}:
            self.note(what, f"Merged as one gene: {a_few(f'{old} with {new}' for old, new in renamed.items())}")
        genes = table.groupby(pd.Index([renamed.get(name, name) for name in table.index], name="gene"), sort=False)
        return table if not renamed else genes.any() if calls else genes.mean()

    def translate(self, names: Iterable[Any], onto: Iterable[Any], what: str) -> dict[Any, Any]:
        """Each gene's name in `onto`, matched directly or through the gene table. It is an error if none has one."""
        given, ours = list(dict.fromkeys(names)), list(onto)
        if not (found := annotations.gene_ids(self.data).translate(given, ours)):
            hint = "; `probes` maps probe ids to genes" if genome.are_probes(ours) or genome.are_probes(given) else ""
            raise InputError(f"{what}: none of its genes ({a_few(given)}) is among those in use ({a_few(ours)}){hint}")
        renamed = sum(name != target for name, target in found.items())
        others = f", {renamed:,} of them under another name or id" if renamed else ""
        self.note(what, f"{len(found):,} of its {len(given):,} genes are among the {len(ours):,} analysed{others}")
        if 2 * renamed > len(found) and genome.are_human(given) != genome.are_human(ours):
            pairs = a_few(f"{name} as {target}" for name, target in found.items())
            self.log.caution(f"{what}: genes of two species are matched by symbol ({pairs}), missing many orthologues.")
        return found

    def gene_sets(self, genes: Iterable[str], collection: str = "reactome") -> dict[str, set[str]]:
        """The user's sets, else the public `collection`, or the embedded GO sets; cut to `genes`, and in their naming.

        Sets with none of `genes` are dropped. Public sets that have none at all, as for another species, give `{}`.
        """
        own = self.read("gene_sets", io.read_gene_sets)
        sets = own or (annotations.gene_sets(collection) if self.data == "paper" else example.go_processes())
        what = "gene_sets" if own else f"Gene sets ({collection if self.data == 'paper' else 'GO'})"
        found = self._reference(sorted(set().union(*sets.values())), genes, what, bool(own))
        cut = {name: {found[gene] for gene in members if gene in found} for name, members in sets.items()}
        return {name: members for name, members in cut.items() if members}

    def known_genes(self, genes: Iterable[str], cancer: str | None = None) -> set[str] | None:
        """Those of `genes` in the user's list; else, with the papers' data, in IntOGen 2014; else None."""
        if own := self.read("known_genes", io.read_gene_list):
            return set(self.translate(own, genes, "known_genes").values())
        if self.data != "paper":
            return None
        what = f"IntOGen drivers ({cancer or 'all cancers'})"
        return set(self._reference(sorted(annotations.drivers(cancer)), genes, what, False).values()) or None

    def positions(self, genes: Iterable[str]) -> pd.DataFrame:
        """`chromosome`, `start` and `band` of those `genes` that have a position, from the user's file or the table."""
        wanted = list(genes)
        if (own := self.read("positions", io.read_positions)) is not None:
            table = own.loc[list(found := self.translate(own.index, wanted, "positions"))].rename(index=found)
        else:
            table = annotations.gene_ids(self.data).places(wanted)
            if not genome.are_human(wanted):
                self.log.caution(f"The genes ({a_few(wanted)}) are not human, so have no positions: give `positions`.")
        table = table.reindex(columns=["chromosome", "start", "band"]).dropna(subset=["chromosome", "start"])
        self.note("Gene positions", f"{len(table):,} of {len(wanted):,} genes have one")
        return table.astype({"start": int, "band": object}).fillna({"band": ""}).rename_axis("gene")

    def _reference(self, names: list[str], genes: Iterable[str], what: str, own: bool) -> dict[str, str]:
        """As `translate`, but public annotations that miss every gene are no fault of the user's files."""
        try:
            return self.translate(names, genes, what)
        except InputError:
            if own:
                raise
        self.note(what, "None of its genes is among those analysed")
        return {}

    def _called(self, name: str) -> Path:
        return next((path for paths in self.files.values() for path in paths if path.name == name), Path(name))

    def _kept(self, step: Callable[..., Result], how: Any, matrices: list[Path], tables: Sequence[Path] = ()) -> Result:
        """`step(self, *how)`, which reads these files. The cache keeps it if the `matrices` are large."""
        if min(path.stat().st_size for path in matrices) < LARGE:
            return step(self, *how)
        read = {*matrices, *tables}
        files = {name: paths for name, paths in sorted(self.files.items()) if name in _SHAPING or read & set(paths)}
        names, options = str([files, how]), (self.data, self.scale, self.batch)
        found, logged, guesses = cache.cached(_afresh)(step, how, files, names, self.files.settings, options)
        self.log.cells[self.log.cell] |= logged
        for path, guess in guesses.items():
            self.files.guesses.setdefault(path, {}).update(guess)
        return found

    def _stored(self, tumours: Path, normals: Path | None) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        found, normal = OwnCohort(self, tumours, self.paths("clinical")).tumours_and_normals(normals)
        return found.stored, normal and normal.stored

    def _own_cohorts(self, expression: str, clinical: str, per: str, keep: str) -> dict[str, Cohort]:
        matrices, main = by_name(self.paths(expression)), expression == "expression"
        # A second cohort has neither the first one's normals nor its batches.
        normals, tables = (self._one_for_each(name, len(matrices)) for name in ("normals" if main else "", clinical))
        return {
            name: OwnCohort(self, path, (), per).cohort(name, normals[i], tables[i], self.batch if main else "", keep)
            for i, (name, path) in enumerate(matrices.items())
        }

    def _one_for_each(self, name: str, count: int) -> Sequence[Path | None]:
        if len(paths := self.paths(name)) not in (0, 1, count):
            hint = "give one for all, or one for each; further annotations go in `samples`"
            raise InputError(f"{len(paths)} {name} files for {count} cohorts: {hint}")
        return [paths[i % len(paths)] if paths else None for i in range(count)]

    def _public(self, code: str, own_clinical: Path | None, keep: str) -> Cohort:
        normals, endpoint = None, self.files.settings.get("endpoint", "recommended")
        if code == EXAMPLE_COHORT:
            tumours, clinical = example.breast_extract()
            if str(endpoint).upper() not in ("OS", "RECOMMENDED"):
                raise InputError(f"`endpoint` is {endpoint}, but the example cohort has only OS")
        else:
            tumours, normals = tcga.expression(code), tcga.normals(code) if code in tcga.WITH_NORMALS else None
            clinical = self.read_file(own_clinical, io.read_clinical) if own_clinical else tcga.clinical(code, endpoint)
        known = pd.DataFrame(index=tumours.columns)
        if self.paths("samples"):
            known = OwnCohort(self, Path(code)).choose(known.index, Path(code), "tumour").query("used_as == 'tumour'")
            known, tumours = known.drop(columns=["used_as", "cohort_name"]), tumours[known.index]
        if code != EXAMPLE_COHORT:
            known = with_plates(known, tcga.plates(code))
        if code in tcga.COUNTED:
            known["depth"] = tcga.counts(code).sum()
        cohort, changes = preprocess.make_cohort(code, tumours, normals, known, clinical, self.batch, keep=keep)
        self.log.add(code, changes)
        return cohort


def _afresh(step: Callable[..., Any], how: Any, files: Settings, names: str, settings: Settings, options: Any) -> Any:
    """A step's result, with the log and the guesses. The cache keys `files` by content, so it needs their `names`."""
    inputs = Inputs(*options)
    inputs.files = Files(files, settings, inputs.log)
    return step(inputs, *how), inputs.log.cells[None], inputs.files.guesses
