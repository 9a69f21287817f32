"""The command line. Each command imports what it needs, so that `--help` and a mistyped name answer at once."""

import signal
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, nullcontext, suppress
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from omicslib.base import catalogue
from omicslib.base.catalogue import Notebook
from omicslib.base.folders import bundled, data_folder
from omicslib.errors import InputError
from omicslib.runner import parameters

if TYPE_CHECKING:
    from omicslib.runner.batch import Results

Pairs = tuple[tuple[str, str], ...]
Names = tuple[str, ...]
FOLDER = click.Path(file_okay=False, path_type=Path)


class _Commands(click.Group):
    """Ends bad input in one line, and treats a request to terminate like Ctrl-C, so that kernels are cleaned up."""

    def invoke(self, ctx: click.Context) -> Any:
        with suppress(ValueError):  # only the main thread has signals
            earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
            ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, earlier))
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            click.echo("Interrupted. What had finished is kept.", err=True)
            ctx.exit(130)


def _options(*options: Callable[..., Any]) -> Callable[..., Any]:
    """Several options as one decorator."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def _beside_png(context: click.Context, option: click.Option, text: str) -> str:
    """The further formats of figures. The pages always need PNG."""
    formats = {name.strip(" .").lower() for name in text.split(",")} - {"png", ""}
    if unknown := formats - {"svg", "pdf"}:
        raise InputError(f"figures can be png, svg, pdf, not {min(unknown)}")
    return ",".join(sorted(formats))


_parameter_options = _options(
    click.option("--data", type=click.Choice(parameters.DATA), help="The embedded example (default), or the papers'."),
    click.option("-p", "--parameter", "given", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a parameter."),
    click.option("-f", "--parameters-file", "files", multiple=True, metavar="FILE", help="Take them from a YAML file."),
    click.option("--figures", default="png", callback=_beside_png, metavar="png,svg,pdf", help="Formats of figures."),
)
_limit_options = _options(
    click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help="Notebooks at once; they divide the cores."),
    click.option("--threads", type=click.IntRange(1), metavar="N", help="Threads for each, in place of its share."),
    click.option("--timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="Time limit for each."),
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="omicslib")
def main() -> None:
    """Run the notebooks on iCell, NetICS, clique modules and attractor metagenes."""
    # jsonschema, which checks notebooks, spends two seconds importing this optional parser that they have no use for.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


@main.command()
@click.argument("numbers", nargs=-1)
@_parameter_options
@click.option("--out", type=FOLDER, default="runs", show_default=True, help="Where the results go.")
@_limit_options
def run(numbers: Names, data: str | None, given: Pairs, files: Names, figures: str, out: Path, **limits: Any) -> None:
    """Run notebooks and write a report.

    NUMBERS are numbers such as 30, names, or paths to .ipynb files. With none, every notebook runs; or, if you give
    files of your own, every notebook that they allow.
    """
    found, typed = catalogue.find(numbers), _given(given, data)
    parameters.check_names(found, typed)
    texts = parameters.overlaid(parameters.from_files(files, found), typed)
    own = parameters.files_among(found, texts)
    not_run = {} if numbers else {book.name: why for book in found if (why := parameters.why_not(book, texts, own))}
    chosen = [book for book in found if book.name not in not_run]

    from omicslib.runner import batch, pages, site

    runs = [batch.Run(book, parameters.typed(book, texts), out / book.name, book.name, figures) for book in chosen]
    pages.check_folder(out)
    _, waiting = batch.plan(runs)
    _say_whose(chosen, numbers, own)
    results = batch.run_all(waiting, out, batch.Limits(**limits))
    done = _follow(_but_not_allowed(results, not_run) if own and not numbers else results)
    for name, why in sorted(not_run.items()):
        click.echo(f"{name:<28} not run: {why}")
    if any(done):
        click.echo(f"Report: {site.build(out, not_run).resolve()}")
    if not chosen:
        raise InputError("no notebook can run on these files alone; one that you name runs them with the example data")
    sys.exit(0 if all(done) else 1)


@main.command()
@click.argument("number")
@click.option("-g", "--grid", "axes", nargs=2, multiple=True, metavar="NAME V1,V2", help="A parameter to sweep.")
@_parameter_options
@click.option("--out", type=FOLDER, help="Where the results go.  [default: runs/sweep_NOTEBOOK]")
@click.option("--scheduler", metavar="ADDRESS", help="Run the points on this Dask scheduler's workers.")
@click.option("--patience", type=click.FloatRange(0), default=600, help="Seconds to wait once no worker is left: 600.")
@click.option("--force", is_flag=True, help="Also run the points whose results are current.")
@_limit_options
def sweep(number: str, axes: Pairs, data: str | None, given: Pairs, files: Names, **options: Any) -> None:
    """Run a notebook at every point of a grid.

    NUMBER is a notebook, or a YAML file that names a notebook and a grid. Running the same command again keeps the
    points that have finished.
    """
    from omicslib.runner import batch, sweep

    scheduler, limits = options["scheduler"], batch.Limits(options["jobs"], options["threads"], options["timeout"])
    if scheduler and limits.jobs:
        raise InputError("--jobs and --scheduler exclude each other: on a cluster, each worker thread runs one point")
    grid = sweep.define(number, parameters.once_each(axes), _given(given, data), files)
    out, books = options["out"] or sweep.default_folder(grid), [grid.notebook]
    _say_whose(books, [number], parameters.files_among(books, parameters.from_files(files, books)))
    with closing(batch.Cluster(scheduler, options["patience"])) if scheduler else nullcontext() as cluster:
        if cluster and not cluster.client.nthreads():
            click.echo(f"Waiting for workers: start them with `dask worker {scheduler}`.")
        done = _follow(sweep.run(grid, out, limits, options["force"], cluster, options["figures"]))
    click.echo(f"Summary: {(out / 'summary.tsv').resolve()}\nPlots: {(out / 'index.html').resolve()}")
    sys.exit(0 if all(done) else 1)


@main.command()
@click.argument("numbers", nargs=-1)
@click.option("--force", is_flag=True, help="Also run the notebooks whose results are current.")
@_limit_options
def reproduce(numbers: Names, force: bool, **limits: Any) -> None:
    """Run on the papers' data and refresh a checkout's results.

    Each notebook is published to notebooks/, figures/ and data/results/ as it finishes. After an interruption, the
    same command goes on where it stopped.
    """
    from omicslib.runner import batch, publish, site

    chosen = catalogue.find(numbers)
    out = publish.root_of(chosen) / "runs" / "paper"
    done = _follow(publish.reproduce(chosen, out, batch.Limits(**limits), force))
    if any(done):
        click.echo(f"Report: {site.build(out)}")
    sys.exit(0 if all(done) else 1)


@main.command("list")
@click.argument("numbers", nargs=-1)
def list_notebooks(numbers: Names) -> None:
    """Show the notebooks and their parameters."""
    chosen = catalogue.find(numbers)
    _say_whose(chosen, numbers)
    for notebook in chosen:
        click.echo(f"{click.style(notebook.name, bold=True)}  {notebook.title}")
        for name, default in notebook.defaults.items():
            click.echo(f"    {f'{name} = {default!r}':<34}  {notebook.comments[name]}".rstrip())
        click.echo()


@main.command()
@click.argument("sets", nargs=-1)
def fetch(sets: Names) -> None:
    """Download the papers' data.

    SETS are names from data/README.md, such as netics; with none, all that the notebooks use. They go to the
    folder that OMICSLIB_DATA names, or else to your cache folder. A file that is intact is not downloaded again.
    """
    from omicslib import datasets

    datasets.fetch_sets(sets)
    click.echo(f"{', '.join(sets) or 'All that the notebooks use'}: complete in {data_folder()}")


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--student", is_flag=True, help="With stubs in place of the solutions, and no answers or outputs.")
def init(folder: Path, student: bool) -> None:
    """Copy the notebooks, grids and manual into DIR, to edit.

    Commands typed in DIR then use these copies.
    """
    from omicslib.runner import publish

    publish.copy(folder, student)
    click.echo(f"The notebooks are in {folder.resolve()}. There, try `omicslib run 00` or `jupyter lab`.")


def _given(pairs: Pairs, data: str | None) -> dict[str, str]:
    return parameters.once_each([*pairs, ("data", data)] if data else pairs)


def _say_whose(chosen: Sequence[Notebook], asked: Sequence[str], files: Collection[str] = ()) -> None:
    """Say so when a number stands for a copy in this folder, or for a notebook that takes none of the user's files."""
    folders = {notebook.path.parent for notebook in chosen} - {bundled("notebooks").resolve()}
    if folders and not any(name.endswith(".ipynb") for name in asked):
        click.echo(f"Using the notebooks in {min(folders)}")
    for notebook in chosen:
        if files and notebook.defaults.keys().isdisjoint(files):
            needs = f"; it needs {', and '.join(notebook.needs)}" if notebook.needs else ""
            click.echo(f"{notebook.name} takes none of your files, so its results are not about them{needs}.")


def _but_not_allowed(results: "Results", not_run: dict[str, str]) -> "Results":
    """Move to `not_run` the refusals that are no fault of the input, since other notebooks accepted all of it."""
    accepted, refusals = set(), []
    with closing(results):
        for result in results:
            if result.outcome.refused:
                refusals.append(result)
            else:
                accepted |= set() if result.outcome.error else set(result.run.parameters)
                yield result
    not_run |= {each.run.label: each.outcome.error for each in refusals if accepted.issuperset(each.run.parameters)}
    yield from (result for result in refusals if result.run.label not in not_run)


def _follow(results: "Results") -> list[bool]:
    """Print a line for each result as it comes, and return which succeeded."""
    done = []
    with closing(results):
        for run, outcome, kept, renamed in results:
            done.append(not outcome.error)
            cost = f"{outcome.seconds:6.1f} s {outcome.cpu_seconds:6.1f} s of CPU {outcome.peak_bytes / 1e9:5.2f} GB"
            if outcome.error:
                where = f" (traceback in {run.crashed})" if outcome.traceback else ""
                click.echo(f"Error: {run.label}: {outcome.error}{where}", err=True)
            else:
                click.echo(f"{run.label:<28} kept" if kept else f"{run.label:<28} done {cost}")
            for path in renamed:
                click.echo(f"  Your version of a result is kept as {path}")
    return done
