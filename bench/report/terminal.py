"""Progress while trials run, and the report's short form afterwards."""

from pathlib import Path
from textwrap import fill

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from bench.records.schema import Inputs, Record
from bench.report.build import Report
from bench.report.text import number, plain

HEADING_WIDTH = 8  # narrow enough for the tables to fit 80 columns
LONGEST_UNBROKEN = 20


class TrialProgress(Progress):
    def __init__(self, console: Console, total: int | None) -> None:
        columns = BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn()
        name = TextColumn("{task.description}", markup=False)
        # Drawing takes CPU from the trial, so it is rare.
        super().__init__(*columns, name, console=console, refresh_per_second=1, transient=True)
        self._task = self.add_task("", total=total)
        self.reused = 0

    def started(self, inputs: Inputs) -> None:
        self.update(self._task, description=_name(inputs))

    def finished_trial(self, record: Record, reused: bool) -> None:
        self.advance(self._task)
        self.reused += reused
        outcome = record.outcome
        if outcome.status == "ok":
            if reused or self.console.is_terminal:  # a log gets a line per trial in place of the bar
                return
            said = "done"
            if job := outcome.job:
                said = f"the whole job in {number(job.seconds)} s, loss {job.loss:.5g}"
            elif run := outcome.measurement:
                said = f"{len(run.losses)} rounds in {number(run.seconds[-1])} s, loss {run.losses[-1]:.5g}"
        else:
            said = f"{outcome.status}: {outcome.reason}"
        style = "dim" if outcome.status == "ok" else "yellow"
        self.console.print(Text(f"{_name(record.inputs)}: {plain(said)}", style), soft_wrap=True)


def show_report(console: Console, report: Report, folder: Path) -> None:
    console.print(Text(f"\n{plain(report.title)}", "bold"))
    for table in (full.brief() for full in report.tables):
        title = Text(f"\n{plain(table.title)}", "bold")
        shown = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, padding=0)
        for column, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
            longest_word = max(len(word) for word in " ".join([column.title, *cells]).split())
            shown.add_column(
                fill(column.title, HEADING_WIDTH),
                justify="right" if column.numeric else "left",
                min_width=min(longest_word, LONGEST_UNBROKEN),
                overflow="fold",
            )
        for row in table.rows:
            shown.add_row(*(Text(plain(cell)) for cell in row))
        console.print(shown)
    console.print()
    for conclusion in report.conclusions:
        console.print(Text(plain(conclusion)))
    for warning in report.warnings:
        console.print(Text(plain(warning), "yellow"))
    console.print(Text(f"\nReport: {folder / 'report.html'}", "bold"), soft_wrap=True)


def _name(inputs: Inputs) -> str:
    step = "tuning" if inputs.validation else f"seed {inputs.seed}"
    return plain(f"{inputs.dataset}, {inputs.method}, {step}")
