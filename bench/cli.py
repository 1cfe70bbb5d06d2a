"""The `bench` command. Commands import what they need, so that --help answers at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bench import api
from bench.errors import BenchError

TRIALS_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    help="Compare gradient boosting methods by the time they take for the same job and the same loss.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Out = Annotated[Path | None, Option(metavar="DIR", help="Results folder. Default: results/<name>.")]
Seeds = Annotated[int | None, Option(metavar="N", help="Number of seeds.")]
Fresh = Annotated[bool, Option("--fresh", help="Measure again, even where a record exists.")]
Column = str | None
Many = list[str] | None


@contextmanager
def _command() -> Iterator[None]:
    try:
        yield
    except (BenchError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        typer.echo("\nStopped. Finished trials are saved, and the same command runs the rest.", err=True)
        raise typer.Exit(INTERRUPTED) from None


@app.command()
def run(
    config: Annotated[str, Argument(help="A YAML file, or the name of a packaged config.")],
    out: Out = None,
    seeds: Seeds = None,
    only: Annotated[Many, Option(metavar="DATASET", help="Run only this data set. Repeatable.")] = None,
    fresh: Fresh = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Run the trials of a config and write the report."""
    with _command():
        if api.run(config, out=out, seeds=seeds, only=only or (), fresh=fresh, scheduler=scheduler).failures:
            raise typer.Exit(TRIALS_FAILED)


@app.command()
def compare(
    context: typer.Context,
    file: Annotated[Path, Argument(help="CSV, TSV, Excel, Parquet or LibSVM.")],
    target: Annotated[Column, Option(metavar="COLUMN", help="What to predict. Not for LibSVM.")] = None,
    params: Annotated[
        Path | None, Option(metavar="FILE", help="Your LightGBM parameters, as JSON or YAML: the baseline.")
    ] = None,
    objective: Annotated[str | None, Option(help="In LightGBM's words, such as poisson.")] = None,
    metric: Annotated[str | None, Option(help="To validate on and report, such as auc or l1,rmse.")] = None,
    early_stopping: Annotated[
        int | None, Option(metavar="N", help="Stop after N rounds without a better validation metric.")
    ] = None,
    validation: Annotated[float | None, Option(help="Share of training rows for that. Default: 0.2.")] = None,
    offset: Annotated[Column, Option(metavar="COLUMN", help="Raw scores to start from: init_score.")] = None,
    out: Out = None,
    task: Annotated[str | None, Option(help="binary, multiclass, regression or ranking.")] = None,
    positive: Annotated[str | None, Option(metavar="LABEL", help="This label against the rest.")] = None,
    weight: Annotated[Column, Option(metavar="COLUMN", help="Row weights.")] = None,
    query: Annotated[Column, Option(metavar="COLUMN", help="Query ids, for ranking.")] = None,
    drop: Annotated[Many, Option(metavar="COLUMN", help="Leave out. Repeatable.")] = None,
    keep: Annotated[
        Many, Option(metavar="COLUMN", help="Use as it is, though it looks like an id or has near spellings.")
    ] = None,
    categorical: Annotated[Many, Option(metavar="COLUMN", help="Treat as categories.")] = None,
    categories: Annotated[str | None, Option(help="native, codes or onehot.")] = None,
    time: Annotated[Column, Option(metavar="COLUMN", help="Test on the latest rows.")] = None,
    group: Annotated[Column, Option(metavar="COLUMN", help="Keep each group on one side.")] = None,
    test_file: Annotated[Path | None, Option(help="Test on this file.")] = None,
    test: Annotated[float | None, Option(help="Test size: a share, or a number of rows.")] = None,
    rows: Annotated[int | None, Option(help="Train on at most this many rows.")] = None,
    format: Annotated[str | None, Option(help="csv, xlsx, parquet or libsvm.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    delimiter: Annotated[str | None, Option(help="Field separator.")] = None,
    decimal: Annotated[str | None, Option(help="Decimal mark.")] = None,
    encoding: Annotated[
        str | None, Option(help="Text encoding. Default: UTF-8, or UTF-16 with a byte-order mark.")
    ] = None,
    date_format: Annotated[str | None, Option(help="Such as %d/%m/%Y.")] = None,
    missing: Annotated[Many, Option(metavar="TEXT", help="Marks a missing value. Repeatable.")] = None,
    not_missing: Annotated[Many, Option(metavar="TEXT", help="A real label, such as NA.")] = None,
    no_header: Annotated[bool, Option("--no-header", help="The first line is data.")] = False,
    methods: Annotated[
        Many, Option("--method", help="Compare this with gbdt. Repeatable; see `bench list`.")
    ] = None,
    rounds: Annotated[int | None, Option(help="Boosting rounds. Default: 100.")] = None,
    leaves: Annotated[int | None, Option(help="Leaves per tree. Default: 31.")] = None,
    tune: Annotated[int | None, Option(metavar="N", help="First try N settings per method.")] = None,
    tune_seconds: Annotated[
        float | None, Option(metavar="S", help="First tune each method for S seconds.")
    ] = None,
    measure: Annotated[
        str | None, Option(help="job, target (time to equal loss) or both, the default.")
    ] = None,
    seeds: Seeds = None,
    resplit: Annotated[bool, Option("--resplit", help="Draw other test rows for each seed.")] = False,
    threads: Annotated[int | None, Option(help="Default: every physical core.")] = None,
    fresh: Fresh = False,
) -> None:
    """Find what does your own job soonest, to the same loss."""
    # The parameters above have the names of `api.compare`'s, which drops what is None.
    options = {name: value for name, value in context.params.items() if value != () and value is not False}
    options |= {"header": False} if options.pop("no_header", False) else {}
    with _command():
        if api.compare(options.pop("file"), **options).failures:
            raise typer.Exit(TRIALS_FAILED)


@app.command()
def report(folder: Annotated[Path, Argument(metavar="DIR", help="A results folder.")]) -> None:
    """Rebuild the tables, plots and pages from a folder's records."""
    with _command():
        from bench.pipeline import rebuild_report

        rebuild_report(folder, api.console())


@app.command("list")
def list_all() -> None:
    """List the packaged configs, data sets and methods."""
    with _command():
        from rich.table import Table

        from bench.config.source import packaged_configs, read_yaml
        from bench.data.cards import list_cards
        from bench.methods.catalog import METHODS

        configs = Table("config", "compares", box=None)
        for name, path in packaged_configs().items():
            configs.add_row(name, read_yaml(path)["description"])
        cards = Table("data set", "task", "training rows", "features", "what it is", box=None)
        for card in list_cards():
            cards.add_row(
                card.name, card.task, f"{card.train_rows:,}", f"{card.features:,}", card.description
            )
        api.console().print(configs, "", cards, "", f"Methods: {', '.join(METHODS)}", sep="\n")


@app.command()
def fetch(names: Annotated[list[str], Argument(metavar="DATASET...", help="See `bench list`.")]) -> None:
    """Download data sets ahead of a run."""
    with _command():
        from bench.data import cards

        for name in names:
            cards.fetch(name, api.console())
