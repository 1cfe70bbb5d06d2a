"""The tables of a report, as text. The terminal, Markdown, HTML and LaTeX all show these cells."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bench.analysis.statistics import Estimate
from bench.analysis.summary import STAGES
from bench.report.text import change, number, ratio, ratio_with_interval

METRICS = {"auc": "AUC", "macro_f1": "macro F1", "r2": "R2", "ndcg": "NDCG@10"}


@dataclass(frozen=True)
class Column:
    title: str
    cell: Callable[[Any], str]
    numeric: bool = True
    brief: bool = True  # also shown where space is short


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    figures: pd.DataFrame

    @property
    def rows(self) -> list[list[str]]:
        return [[column.cell(row) for column in self.columns] for row in self.figures.itertuples()]

    def brief(self) -> "Table":
        return Table(self.title, [column for column in self.columns if column.brief], self.figures)


METHOD = Column("method", lambda row: row.method, numeric=False)
LOSS_VS_GBDT = Column("loss vs gbdt", lambda row: change(row.loss_vs_gbdt))


def job_table(title: str, figures: pd.DataFrame) -> Table:
    asked = max(figures["metric_name"])
    stages = [stage for stage in STAGES if figures[f"job_{stage}_seconds"].gt(0).any()]
    columns = [
        METHOD,
        Column("result", lambda row: _trouble(row) or row.job_verdict, numeric=False),
        Column("whole job (s)", lambda row: number(row.job_seconds)),
        Column("speed-up", lambda row: _speedup(row, "job_")),
        Column("vs fastest peer", lambda row: ratio(row.job_speedup_vs_peer), brief=not asked),
        *([Column(metric_title(asked), _digits("metric", "#.5g"))] if asked else []),
        *_loss_columns(figures, usual_metrics=not asked),
        *(Column(f"{stage} (s)", _seconds(f"job_{stage}_seconds"), brief=False) for stage in stages),
        Column("rounds kept", _digits("job_rounds", ",.0f"), brief=False),
    ]
    return Table(title, columns, figures)


def metric_title(name: str) -> str:
    return METRICS.get(name, name)


def _loss_columns(figures: pd.DataFrame, usual_metrics: bool = True) -> list[Column]:
    metrics = [name for name in METRICS if usual_metrics and name in figures and figures[name].notna().any()]
    varies = (figures["loss_vs_gbdt_high"] > figures["loss_vs_gbdt_low"]).any()
    return [
        Column(max(figures["loss_name"]) or "loss", _digits("loss", "#.5g"), brief=False),
        LOSS_VS_GBDT,
        *([Column("its 95% interval", _loss_interval, brief=False)] if varies else []),
        *(Column(METRICS[name], _digits(name, ".4f"), brief=False) for name in metrics),
    ]


def target_table(title: str, figures: pd.DataFrame, loss_first: bool, with_loss: bool) -> Table:
    speed = [
        Column("result", _result, numeric=False),
        Column("to target (s)", lambda row: number(row.seconds_to_target)),
        Column("speed-up", _speedup),
        Column("with binning", lambda row: ratio(row.speedup_with_binning), brief=False),
        Column("vs fastest peer", lambda row: ratio(row.speedup_vs_peer)),
    ]
    loss = _loss_columns(figures) if with_loss else []
    columns = [
        METHOD,
        *(loss + speed if loss_first else speed + loss),
        Column("rows used", _rows_used),
        Column("all rounds (s)", lambda row: number(row.train_seconds), brief=False),
        Column("peak MB", _memory, brief=False),
    ]
    return Table(title, columns, figures)


def overall_job_table(sets: str, overall: pd.DataFrame) -> Table:
    speed = [Column("speed-up", lambda row: ratio(row.job_speedup))]
    return Table(f"Whole jobs across {sets} (geometric means)", _overall_columns(speed, "job_"), overall)


def overall_target_table(sets: str, overall: pd.DataFrame) -> Table:
    speed = [
        Column("never reached", lambda row: f"on {row.never}" if row.never else ""),
        Column("speed-up", lambda row: ratio(row.speedup)),
        Column("with binning", lambda row: ratio(row.speedup_with_binning), brief=False),
    ]
    memory = Column("memory vs gbdt", lambda row: ratio(row.memory_vs_gbdt))
    return Table(f"Across {sets} (geometric means)", [*_overall_columns(speed), memory], overall)


def _overall_columns(speed: list[Column], prefix: str = "") -> list[Column]:
    return [
        METHOD,
        Column("data sets", lambda row: str(row.datasets)),
        *speed,
        Column("vs fastest peer", lambda row: ratio(getattr(row, f"{prefix}speedup_vs_peer"))),
        Column("at worst", lambda row: ratio(getattr(row, f"lowest_{prefix}speedup_vs_peer"))),
        LOSS_VS_GBDT,
        Column("at worst", lambda row: change(row.highest_loss_vs_gbdt)),
    ]


def _trouble(row: Any) -> str:
    if row.status == "ok":
        return ""
    return row.status.replace("_", " ") + (f" ({row.seeds_ok} of {row.seeds} ran)" * bool(row.seeds_ok))


def _result(row: Any) -> str:
    if trouble := _trouble(row):
        return trouble
    if 0 < row.seeds_reached < row.seeds:
        return f"reached in {row.seeds_reached} of {row.seeds} seeds"
    return row.verdict


def _speedup(row: Any, prefix: str = "") -> str:
    figure = Estimate(*(getattr(row, f"{prefix}speedup{end}") for end in ("", "_low", "_high")))
    return (
        ratio(figure.median)
        if getattr(row, f"{prefix}verdict") == "baseline"
        else ratio_with_interval(figure)
    )


def _loss_interval(row: Any) -> str:
    low, high = row.loss_vs_gbdt_low, row.loss_vs_gbdt_high
    return f"{change(low)} to {change(high)}" if high > low else ""


def _seconds(name: str) -> Callable[[Any], str]:
    return lambda row: number(getattr(row, name))


def _rows_used(row: Any) -> str:
    if math.isnan(row.rows_fraction):
        return "unknown" if row.seeds_ok else ""
    return f"{row.rows_fraction:.{2 if row.rows_fraction < 0.01 else 1}%}"


def _memory(row: Any) -> str:
    return number(row.peak_mb) + (f" ({ratio(row.memory_vs_gbdt)})" if row.memory_vs_gbdt > 0 else "")


def _digits(name: str, style: str) -> Callable[[Any], str]:
    return lambda row: "" if math.isnan(value := getattr(row, name)) else format(value, style)
