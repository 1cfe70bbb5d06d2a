"""Write every output of a folder from its records alone."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass

import jinja2
import pandas as pd

from bench.analysis.results import Comparison, Results, read_results
from bench.analysis.summary import across_datasets, summarise
from bench.records.folder import Folder
from bench.report import conclusions, prose, tables, text
from bench.report.plots import CAPTIONS, draw_plots
from bench.report.tables import Table

PAGES = {"report.html": text.plain, "report.md": text.markdown, "summary.tex": text.latex}
TO_THE_TARGET = "for as many rounds as it took to reach the target"


@dataclass(frozen=True)
class Section:
    table: Table
    beside: Table | None  # where both the job and the time to the target were measured
    facts: str
    notes: list[str]
    winner: str  # empty if there is none
    recipe: str
    rounds_chosen: str  # how the recipe came by its rounds


@dataclass(frozen=True)
class Report:
    title: str
    description: str
    conclusions: list[str]
    warnings: list[str]
    overall: list[Table]
    sections: list[Section]
    how_measured: list[str]
    failures: int
    summary: pd.DataFrame

    @property
    def tables(self) -> list[Table]:
        return [
            table for each in self.sections for table in (each.table, each.beside) if table
        ] + self.overall


class _Verbatim(str):
    """Text that a template shows as it is."""


def write_report(folder: Folder) -> Report:
    results = read_results(folder)
    summary = summarise(results)
    report, plots = _compose(results, summary), draw_plots(results, summary)
    folder.write("summary.csv", summary.map(text.spreadsheet).to_csv(index=False, float_format="%.8g"))
    for plot in plots:
        folder.write(f"plots/{plot.name}.png", plot.png)
        folder.write(f"plots/{plot.name}.pdf", plot.pdf)
    for name in CAPTIONS.keys() - {plot.name for plot in plots}:
        for kind in ("png", "pdf"):  # from a run of another config
            (folder.path / "plots" / f"{name}.{kind}").unlink(missing_ok=True)
    for name in PAGES:
        folder.write(name, _template(name).render(report=report, plots=plots))
    return report


def _compose(results: Results, summary: pd.DataFrame) -> Report:
    counted = summary[~summary["gbdt_diverged"]]
    suites = {str(name): across_datasets(rows) for name, rows in counted.groupby("suite", sort=False)}
    return Report(
        title=prose.title(results),
        description=results.manifest.description,
        conclusions=conclusions.conclusions(results, suites),
        warnings=prose.warnings(results),
        overall=[table for name, means in suites.items() for table in _overall(results.suite(name), means)],
        sections=[_section(comparison, summary) for comparison in results.comparisons],
        how_measured=prose.how_measured(results),
        failures=results.failures,
        summary=summary,
    )


def _overall(suite: list[Comparison], means: pd.DataFrame) -> Iterator[Table]:
    sets = f"{suite[0].suite} data sets".strip()
    if suite[1:] and any(comparison.has_job for comparison in suite):
        yield tables.overall_job_table(sets, means)
    if suite[1:] and any(comparison.has_target for comparison in suite):
        yield tables.overall_target_table(sets, means)


def _section(comparison: Comparison, summary: pd.DataFrame) -> Section:
    name, winner, tuned = comparison.dataset, comparison.winner, comparison.tuned
    figures = summary[summary["dataset"] == name]
    beside = None
    if comparison.has_job and not (tuned and comparison.has_target):
        table = tables.job_table(name, figures)
        if comparison.has_target:
            beside = tables.target_table(f"{name}: time to equal loss", figures, False, with_loss=False)
    else:
        table = tables.target_table(name, figures, loss_first=tuned, with_loss=True)
        if comparison.has_job:
            beside = tables.job_table(f"{name}: the whole job", figures)
    run = None if winner is None else winner.scored[0] if winner.jobs else winner.typical_run()
    chosen = "with the rounds that its job kept" if comparison.has_job else TO_THE_TARGET
    return Section(
        table=table,
        beside=beside,
        facts=prose.facts(comparison),
        notes=prose.notes(comparison),
        winner=winner.method if winner else "",
        recipe=_Verbatim(run.recipe if run else ""),
        rounds_chosen="as tuned" if tuned else chosen,
    )


def _template(name: str) -> jinja2.Template:
    """Every value is escaped for the page's format, unless it is marked as verbatim."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bench.report"),
        autoescape=name.endswith(".html"),
        finalize=lambda value: value if isinstance(value, _Verbatim) else PAGES[name](value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["base64"] = lambda content: _Verbatim(b64encode(content).decode())
    return environment.get_template(f"{name}.jinja")
