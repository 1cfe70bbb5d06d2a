"""Lay the panels out as a few figures: PNG for the pages, and PDF for a paper."""

import io
import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from bench.analysis.results import Results
from bench.report import panels
from bench.report.panels import Panel, short
from bench.report.styles import styles

CAPTIONS = {
    "whole-job": "The whole job by stage, from the table in memory to the test predictions: the median seed.",
    "time-to-target": "Time to gbdt's test loss: the median over seeds, with its interval.",
    "loss-against-time": "Test loss against training time, for each method's median seed. The thin line is "
    "the target, and a marker shows where a method reached it or stopped.",
    "rows-per-round": "Rows that the trees were grown on, where the library exposes them.",
    "loss-against-sample-size": "Test loss after the nominal rounds against the rows used. Lower is better.",
    "sweep": "Test loss and training time after the nominal rounds, along each method's sweep.",
    "growth": "Training time and peak memory against the number of training rows.",
}
MAX_DATASETS = 20
MAX_LEGEND_INCHES = 100
THEME: Any = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3 fonts
    "hatch.linewidth": 0.6,
    "font.size": 9,
    "figure.constrained_layout.h_pad": 0.08,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#E6E6E6",
    "lines.linewidth": 1.4,
    "lines.markersize": 6,
    "legend.frameon": False,
}

Drawing = tuple[str, Callable[[Axes], None]]  # a panel's title, and what fills it


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    png: bytes
    pdf: bytes
    wide: bool  # has two panels side by side


def draw_plots(results: Results, summary: pd.DataFrame) -> list[Plot]:
    by_series, by_method = styles(results)
    datasets = [
        Panel(each, summary[summary["dataset"] == each.dataset].set_index("method"), by_series, by_method)
        for each in results.comparisons
        if each.measured
    ]
    if not datasets:
        return []
    shown = datasets[:MAX_DATASETS]
    cut = f" Only the first {MAX_DATASETS} data sets are drawn." if len(shown) < len(datasets) else ""

    jobs = [panel for panel in shown if any(entry.jobs for entry in panel.comparison.entries)]
    curves = [panel for panel in shown if panel.comparison.has_target and panel.curves()]

    def each(draw: Callable[..., None], among: list[Panel]) -> list[Drawing]:
        return [(_title(panel), partial(draw, panel=panel)) for panel in among]

    drawings = {
        "whole-job": each(panels.whole_job, jobs),
        "time-to-target": each(panels.time_to_target, curves),
        "loss-against-time": each(panels.loss_against_time, curves),
        "rows-per-round": each(panels.rows_per_round, curves),
        "loss-against-sample-size": each(panels.loss_against_sample_size, curves),
        "sweep": list(_sweeps(shown)),
        "growth": list(_growth(datasets))[: 2 * MAX_DATASETS],
    }
    bars = max(len(panel.comparison.entries) for panel in shown)
    heights = dict.fromkeys(("whole-job", "time-to-target"), 0.9 + 0.22 * min(bars, 100))
    with mpl.rc_context(THEME), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        return [
            Plot(name, CAPTIONS[name] + cut, *_files(_figure(parts, heights.get(name, 3.0))), len(parts) > 1)
            for name, parts in drawings.items()
            if parts
        ]


def _title(panel: Panel, name: str = "") -> str:
    """A plot gets copied out of its report, so it says by itself when the data is simulated."""
    title = short(name or panel.comparison.dataset)
    return f"{title}, simulated" if panel.comparison.inputs.data.simulated else title


def _sweeps(datasets: list[Panel]) -> Iterator[Drawing]:
    for panel in datasets:
        if any(map(panels.swept_key, panel.comparison.measured)):
            for seconds in (False, True):
                yield _title(panel), partial(panels.sweep, panel=panel, seconds=seconds)


def _growth(datasets: list[Panel]) -> Iterator[Drawing]:
    """For data sets that appear at several sizes and are otherwise alike."""
    families: dict[tuple[str, str], list[Panel]] = {}
    for panel in datasets:
        inputs = panel.comparison.inputs
        likeness = repr((inputs.data.features, inputs.tree, inputs.threads))
        families.setdefault((inputs.data.name, likeness), []).append(panel)

    def draw(axes: Axes, family: list[Panel], column: str, label: str) -> None:
        for method, rows in pd.concat(panel.figures for panel in family).groupby(level=0, sort=False):
            if style := family[0].by_method.get(str(method)):
                panels.line(axes, rows["train_rows"], rows[column], str(method), style)
        panels.log_axis(axes, "x")
        panels.log_axis(axes, "y")
        axes.set(xlabel="training rows", ylabel=label)

    for (name, _), family in families.items():
        if len({panel.comparison.inputs.data.train_rows for panel in family}) > 1:
            title = _title(family[0], name)
            yield title, partial(draw, family=family, column="train_seconds", label="training time (s)")
            yield title, partial(draw, family=family, column="peak_mb", label="peak memory (MB)")


def _figure(drawings: list[Drawing], panel_height: float) -> Figure:
    columns = min(len(drawings), 2)
    rows = math.ceil(len(drawings) / columns)
    width = 6.4 if columns == 1 else 10.0
    figure = Figure(dpi=110, layout="constrained")
    legend: dict[str, Any] = {}
    for index, (title, draw) in enumerate(drawings, 1):
        axes = figure.add_subplot(rows, columns, index, title=title)
        draw(axes)
        handles, labels = axes.get_legend_handles_labels()
        legend |= zip(labels, handles, strict=True)
    figure.set_size_inches(width, rows * panel_height)
    if legend:
        # The figure grows by the legend's measured height, so the panels keep theirs.
        across = max(int(width / (0.7 + 0.075 * max(map(len, legend)))), 1)
        box = figure.legend(
            legend.values(), legend, loc="outside lower center", ncols=across, handlelength=3.4
        )
        height = box.get_window_extent(FigureCanvasAgg(figure).get_renderer()).height / figure.dpi
        figure.set_figheight(rows * panel_height + min(height + 0.1, MAX_LEGEND_INCHES))
    return figure


def _files(figure: Figure) -> tuple[bytes, bytes]:
    png, pdf = _png(figure), io.BytesIO()
    figure.set_layout_engine("none")  # laying out is most of the drawing time, and is done
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return png, pdf.getvalue()


def _png(figure: Figure) -> bytes:
    """A palette makes the file a third of the size, which matters for reports kept in git."""
    canvas = FigureCanvasAgg(figure)
    pixels, size = canvas.print_to_buffer()
    file = io.BytesIO()
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image.quantize(128, Image.Quantize.MAXCOVERAGE).save(file, "png")
    return file.getvalue()
