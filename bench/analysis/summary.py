"""One row of figures per data set and method, and geometric means across data sets."""

import math
from statistics import fmean, geometric_mean
from typing import Any

import pandas as pd

from bench.analysis.entry import Entry
from bench.analysis.results import Comparison, Results
from bench.analysis.statistics import NEVER, Estimate, mean_interval, median_of
from bench.records.schema import Measurement, Run

RATIOS = (
    *("speedup", "speedup_with_binning", "speedup_vs_peer", "job_speedup", "job_speedup_vs_peer"),
    *("loss_vs_gbdt", "memory_vs_gbdt"),
)
STAGES = ("binning", "training", "validation", "prediction")
METRICS = ("auc", "accuracy", "macro_f1", "r2", "mae", "ndcg")


def summarise(results: Results) -> pd.DataFrame:
    """The contents of summary.csv. A figure that does not exist is NaN."""
    rows = [_row(comparison, entry) for comparison in results.comparisons for entry in comparison.entries]
    return pd.DataFrame(rows).replace(math.inf, math.nan)


def across_datasets(summary: pd.DataFrame) -> pd.DataFrame:
    """A method with a gap on any of its data sets gets no mean: dropping its bad days would flatter it."""
    rows = [
        {
            "method": method,
            "datasets": len(group),
            "never": int((group["verdict"] == NEVER).sum()),
            "lowest_speedup_vs_peer": group["speedup_vs_peer"].min(skipna=False),
            "lowest_job_speedup_vs_peer": group["job_speedup_vs_peer"].min(skipna=False),
            "highest_loss_vs_gbdt": group["loss_vs_gbdt"].max(skipna=False),
            **{name: geometric_mean(group[name]) if (group[name] > 0).all() else math.nan for name in RATIOS},
        }
        for method, group in summary.groupby("method", sort=False)
    ]
    return pd.DataFrame(rows)


def _row(comparison: Comparison, entry: Entry) -> dict[str, Any]:
    baseline, peer, data = comparison.baseline, comparison.fastest_peer, comparison.inputs.data
    runs, jobs, scored = list(entry.runs.values()), list(entry.jobs.values()), entry.scored

    def rows_fraction(run: Measurement) -> float | None:
        return None if run.rows is None else fmean(run.rows[: entry.nominal(run)]) / data.train_rows

    def peak(run: Run) -> float:
        return run.peak_mb

    row = {
        "dataset": comparison.dataset,
        "method": entry.method,
        "status": entry.status,
        "verdict": comparison.verdict(entry),
        **_job(comparison, entry),
        "loss_name": scored[0].loss_name if scored else "",
        **_interval("loss", Estimate(entry.loss, *mean_interval(list(entry.losses().values())))),
        **_interval(
            "loss_vs_gbdt", Estimate(entry.loss_ratio(baseline), *mean_interval(entry.loss_ratios(baseline)))
        ),
        "lowest_loss": fmean(min(run.losses[: entry.nominal(run)]) for run in runs) if runs else math.nan,
        "rows_fraction": median_of(job.rows_fraction for job in jobs)
        if jobs
        else entry.median(rows_fraction),
        "binning_seconds": entry.usage(lambda run: run.binning_seconds),
        "train_seconds": entry.train_seconds,
        **_interval("seconds_to_target", entry.time()),
        "seconds_to_target_with_binning": entry.time(binning=True).median,
        "rounds_to_target": entry.median(lambda run: run.rounds_to_target or math.inf),
        **_interval("speedup", entry.speedup(baseline)),
        "speedup_with_binning": entry.speedup(baseline, binning=True).median,
        "fastest_peer": peer.method if peer else "",
        **_interval("speedup_vs_peer", entry.speedup(peer)),
        "peak_mb": entry.usage(peak),
        "memory_vs_gbdt": entry.usage(peak) / baseline.usage(peak),
        "added_mb": entry.usage(lambda run: run.peak_mb - run.start_mb),
        "seeds": len(entry.records),
        "seeds_ok": len(scored),
        "seeds_reached": sum(run.rounds_to_target is not None for run in runs),
        "seeds_busy": sum(record.outcome.busy for record in entry.finished),
        "tuning_steps_failed": len(entry.failed_steps),
        "rounds": entry.rounds if entry.finished else math.nan,
        "threads": comparison.inputs.threads,
        "threads_used": entry.usage(lambda run: run.threads_used),
        "suite": comparison.suite,
        "gbdt_diverged": comparison.baseline_diverged,
        "train_rows": data.train_rows,
        "simulated": data.simulated,
        "reason": entry.reason,
        **_means([run.metrics for run in scored]),
    }
    # What a method says of itself never passes for a figure of the harness.
    details = _means([run.details for run in scored])
    return row | {f"own_{name}" if name in (*row, *METRICS) else name: mean for name, mean in details.items()}


def _job(comparison: Comparison, entry: Entry) -> dict[str, Any]:
    peer = comparison.job_peer
    return {
        "job_verdict": comparison.job_verdict(entry),
        **_interval("job_seconds", entry.job_time()),
        **_interval("job_speedup", entry.job_speedup(comparison.baseline)),
        **{f"job_{stage}_seconds": entry.job_stage(stage) for stage in STAGES},
        "job_rounds": median_of(job.rounds_kept for job in entry.jobs.values()),
        "job_fastest_peer": peer.method if peer else "",
        "job_speedup_vs_peer": entry.job_speedup(peer).median,
        "metric_name": entry.metric_name,
        "metric": entry.metric,
    }


def _means(by_seed: list[dict[str, float]]) -> dict[str, float]:
    return {str(name): mean for name, mean in pd.DataFrame(by_seed).mean().items()}


def _interval(name: str, figure: Estimate) -> dict[str, float]:
    return {name: figure.median, f"{name}_low": figure.low, f"{name}_high": figure.high}
