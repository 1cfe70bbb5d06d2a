"""What each plot shows for one data set."""

import math
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from bench.analysis.entry import Entry
from bench.analysis.results import Comparison
from bench.analysis.summary import STAGES
from bench.config.sweeps import label
from bench.report.styles import STAGE_LOOKS, Style
from bench.report.tables import metric_title
from bench.report.text import change, number, plain

MAX_LABEL = 44
MAX_CURVES = 13
REFERENCES = ("gbdt", "adagbdt-full")  # in a sweep: no gain, and the gain that is not sampling's


@dataclass(frozen=True)
class Panel:
    comparison: Comparison
    figures: pd.DataFrame  # its summary rows, indexed by method
    by_series: dict[str, Style]
    by_method: dict[str, Style]

    def curve(self, axes: Axes, entry: Entry, x: Any, y: Any, marks: Any) -> None:
        style = asdict(self.by_method[entry.method])
        axes.plot(x, y, label=short(entry.method), markevery=marks, **style)

    def curves(self) -> list[Entry]:
        """Every method, or the middle step of each sweep where that would be too many to tell apart."""
        entries = [entry for entry in self.comparison.measured if entry.runs]
        if len(entries) <= MAX_CURVES:
            return entries
        sweeps = [list(steps) for _, steps in groupby(entries, lambda entry: entry.inputs.series)]
        return [steps[(len(steps) - 1) // 2] for steps in sweeps]

    def lines(self) -> dict[str, tuple[list[Entry], Style]]:
        """The steps of a numeric sweep, joined. Any other method is a line of one point."""
        lines: dict[str, tuple[list[Entry], Style]] = {}
        for entry in self.comparison.measured:
            rest = {key: value for key, value in entry.inputs.choice.items() if key != swept_key(entry)}
            style = self.by_method[entry.method] if rest else self.by_series[entry.inputs.series]
            lines.setdefault(label(entry.inputs.series, rest), ([], style))[0].append(entry)
        return lines

    def loss_change(self, entries: list[Entry]) -> list[float]:
        return [100 * (self.figures["loss_vs_gbdt"][entry.method] - 1) for entry in entries]


def whole_job(axes: Axes, panel: Panel) -> None:
    comparison, figures = panel.comparison, panel.figures.sort_values("job_seconds")
    ends = np.zeros(len(figures))
    for stage in STAGES:
        if (seconds := figures[f"job_{stage}_seconds"].fillna(0).to_numpy()).any():
            axes.barh(
                range(len(figures)), seconds, 0.7, ends, label=stage, edgecolor="white", **STAGE_LOOKS[stage]
            )
            ends = ends + seconds
    for place, (_, row) in enumerate(figures.iterrows()):
        quality = f"{metric_title(row['metric_name'])} {row['metric']:#.4g}" if row["metric_name"] else ""
        if not quality and row["job_verdict"] != "baseline" and change(row["loss_vs_gbdt"]):
            quality = f"loss {change(row['loss_vs_gbdt'])}"
        text = (
            f"{number(ends[place])} s, {quality}".rstrip(", ")
            if ends[place]
            else row["status"].replace("_", " ")
        )
        axes.annotate(text, (ends[place], place), xytext=(4, 0), textcoords="offset points", va="center")
    axes.set_yticks(range(len(figures)), [short(str(method)) for method in figures.index])
    xlabel = (
        "seconds for cross-validation" if comparison.inputs.job.get("folds") else "seconds for the whole job"
    )
    axes.set(xlabel=xlabel, xlim=(0, 1.6 * ends.max() or 1), ylim=(len(figures) - 0.4, -0.6))
    axes.grid(visible=False, axis="y")


def loss_against_time(axes: Axes, panel: Panel) -> None:
    for entry in panel.curves():
        run = entry.typical_run()
        panel.curve(axes, entry, run.seconds, run.losses, marks=[(run.rounds_to_target or 0) - 1])
    baseline = panel.comparison.baseline
    if baseline.runs and (target := baseline.typical_run().target):
        axes.axhline(target, color="#777777", linewidth=0.7, zorder=0)
        # The first rounds would squeeze the part where the methods differ into a line.
        losses = baseline.typical_run().losses
        lowest = min(min(entry.typical_run().losses) for entry in panel.curves())
        top = max(losses[int(np.argmin(losses)) // 8], target * 1.01)
        axes.set_ylim(lowest - 0.05 * (top - lowest), top)
    axes.set(xlabel="training time (s)", ylabel=f"test {run.loss_name}", xlim=(0, None))


def time_to_target(axes: Axes, panel: Panel) -> None:
    comparison = panel.comparison
    entries = comparison.ranking + [entry for entry in comparison.entries if not entry.reached]
    longest = 0.0
    for place, entry in enumerate(entries):
        time, end = entry.time(), 0.0
        text = comparison.verdict(entry) or ("not measured" if entry.jobs else entry.status.replace("_", " "))
        if entry.reached:
            end = time.high if math.isfinite(time.high) else time.median
            axes.barh(place, time.median, height=0.7, color=panel.by_method[entry.method].color)
            axes.plot([time.low, end], [place, place], color="#444444", marker="|", markersize=5)
            text = f"{number(time.median)} s"
        axes.annotate(text, (end, place), xytext=(4, 0), textcoords="offset points", va="center")
        longest = max(longest, end)
    axes.set_yticks(range(len(entries)), [short(entry.method) for entry in entries])
    axes.set(xlabel="seconds to gbdt's loss", xlim=(0, 1.25 * longest or 1), ylim=(len(entries) - 0.4, -0.6))
    axes.grid(visible=False, axis="y")


def rows_per_round(axes: Axes, panel: Panel) -> None:
    entries = panel.curves()
    for turn, entry in enumerate(entries):
        if rows := entry.typical_run().rows:
            share = 100 * np.array(rows) / entry.inputs.data.train_rows
            step = max(len(rows) // 3, 1)
            offset = turn * step // len(entries)  # so that lines on top of each other show
            panel.curve(axes, entry, np.arange(len(rows)) + 1, share, marks=(offset, step))
    axes.set(xlabel="round", ylabel="rows used (%)", ylim=(-3, 105))


def loss_against_sample_size(axes: Axes, panel: Panel) -> None:
    for name, (entries, style) in panel.lines().items():
        shares = [100 * panel.figures["rows_fraction"][entry.method] for entry in entries]
        line(axes, shares, panel.loss_change(entries), name, style)
    axes.set_xlim(min(0.7 * axes.dataLim.x0, 10), 130)
    log_axis(axes, "x")
    axes.set(xlabel="rows used (%, mean over rounds)", ylabel="test loss against gbdt (%)")


def swept_key(entry: Entry) -> str | None:
    """The first setting that a method's sweep varies by number."""
    return next((key for key, value in entry.inputs.choice.items() if type(value) in (int, float)), None)


def sweep(axes: Axes, panel: Panel, seconds: bool) -> None:
    keys: dict[str, None] = {}
    for name, (entries, style) in panel.lines().items():
        if key := swept_key(entries[0]):
            keys[key] = None
            steps = [entry.inputs.choice[key] for entry in entries]
            times = [panel.figures["train_seconds"][entry.method] for entry in entries]
            line(axes, steps, times if seconds else panel.loss_change(entries), name, style)
    if axes.dataLim.x1 > 20 * axes.dataLim.x0 > 0:
        log_axis(axes, "x")
    for entry in (entry for entry in panel.comparison.measured if entry.method in REFERENCES):
        level = entry.train_seconds if seconds else panel.loss_change([entry])[0]
        style = panel.by_method[entry.method]
        axes.axhline(
            level, color=style.color, linestyle=style.linestyle, linewidth=0.9, label=entry.method, zorder=1
        )
    axes.set_xlabel(short(" or ".join(map(str, keys))))
    axes.set_ylabel("training time (s)" if seconds else "test loss against gbdt (%)")
    if seconds:
        axes.set_ylim(bottom=0)


def line(axes: Axes, x: Any, y: Any, name: str, style: Style) -> None:
    points = sorted(point for point in zip(x, y, strict=True) if np.isfinite(point).all())
    if points:
        axes.plot(*zip(*points, strict=True), label=short(name), **asdict(style))


def log_axis(axes: Axes, which: str) -> None:
    if not axes.lines:
        return
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5)))
    axis.set_major_formatter(lambda value, _: f"{value / 1e6:g}M" if value >= 1e6 else f"{value:,g}")
    axis.set_minor_formatter(NullFormatter())


def short(name: str) -> str:
    text = plain(name)
    return text if len(text) <= MAX_LABEL else f"{text[: MAX_LABEL // 2 - 2]}...{text[-MAX_LABEL // 2 :]}"
