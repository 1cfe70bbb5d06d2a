"""The figures of one method on one data set."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, median

from bench.analysis.statistics import Estimate, estimate, median_of
from bench.records.schema import Inputs, JobRun, Measurement, Record, Run

NOT_RUN = "not_run"


@dataclass
class Entry:
    """One method on one data set, over all seeds."""

    method: str
    records: dict[int, Record | None] = field(default_factory=dict)
    failed_steps: list[Record] = field(default_factory=list)  # of its tuning

    @cached_property
    def finished(self) -> list[Record]:
        return [record for record in self.records.values() if record]

    @cached_property
    def runs(self) -> dict[int, Measurement]:
        return {r.inputs.seed: r.outcome.measurement for r in self.finished if r.outcome.measurement}

    @cached_property
    def jobs(self) -> dict[int, JobRun]:
        return {r.inputs.seed: r.outcome.job for r in self.finished if r.outcome.job}

    @property
    def scored(self) -> list[Run]:
        """Where the loss and the metrics come from: the job, which is what a user would get, if it ran."""
        return [*self.jobs.values()] or [*self.runs.values()]

    @property
    def inputs(self) -> Inputs:
        return self.finished[0].inputs

    @property
    def rounds(self) -> int:
        return self.inputs.tree["rounds"]

    def nominal(self, run: Measurement) -> int:
        return run.rounds or self.rounds

    @property
    def status(self) -> str:
        """ok only if every seed is."""
        problems = [record.outcome.status for record in self.finished if record.outcome.status != "ok"]
        return problems[0] if problems else NOT_RUN if None in self.records.values() else "ok"

    @property
    def reason(self) -> str:
        return next((record.outcome.reason for record in self.finished if record.outcome.reason), "")

    def times(self, binning: bool = False) -> dict[int, float]:
        """Seconds to the target by seed: infinite where it was never reached, as after a crash or timeout."""
        lost = [r.inputs.seed for r in self.finished if r.outcome.failed and r.inputs.target is not None]
        return dict.fromkeys(lost, math.inf) | {
            seed: (run.seconds_to_target or math.inf) + binning * run.binning_seconds
            for seed, run in self.runs.items()
            if run.target is not None
        }

    def time(self, binning: bool = False) -> Estimate:
        return estimate(list(self.times(binning).values()))

    @property
    def reached(self) -> bool:
        """In most seeds."""
        return math.isfinite(self.time().median)

    def speedup(self, other: "Entry | None", binning: bool = False) -> Estimate:
        """The other's time to the target over this one's."""
        if other is None or not self.reached:
            return Estimate()
        return self._ratio(other.times(binning), self.times(binning))

    def job_times(self) -> dict[int, float]:
        lost = [r.inputs.seed for r in self.finished if r.outcome.failed and self.jobs]
        return dict.fromkeys(lost, math.inf) | {seed: job.seconds for seed, job in self.jobs.items()}

    def job_time(self) -> Estimate:
        return estimate(list(self.job_times().values()))

    def job_speedup(self, other: "Entry | None") -> Estimate:
        if other is None or not math.isfinite(self.job_time().median + other.job_time().median):
            return Estimate()
        return self._ratio(other.job_times(), self.job_times())

    def job_stage(self, stage: str) -> float:
        """Seconds in the job with the median time, so that the stages add up to that."""
        ordered = sorted(self.job_times().items(), key=lambda item: item[1])
        middle = [seed for seed, _ in ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]]
        if not middle or not all(seed in self.jobs for seed in middle):
            return math.nan
        return fmean(getattr(self.jobs[seed], f"{stage}_seconds") for seed in middle)

    @property
    def median_of_ratios(self) -> bool:
        """How speed-ups were defined for format 1, whose records keep their figures."""
        return all(record.format == 1 for record in self.finished)

    def _ratio(self, theirs: dict[int, float], ours: dict[int, float]) -> Estimate:
        """The ratio of the two times that a report shows, with an interval from the ratios seed by seed."""
        pairs = [(theirs[seed], ours[seed]) for seed in ours if seed in theirs]
        paired = estimate([1.0 if a == b else a / b for a, b in pairs])
        if self.median_of_ratios or not pairs:
            return paired
        shown = median(theirs.values()) / median(ours.values())
        return Estimate(shown, min(paired.low, shown), max(paired.high, shown))

    def losses(self) -> dict[int, float]:
        """After the job, or else the nominal rounds, by seed."""
        by_job = {seed: job.loss for seed, job in self.jobs.items()}
        return by_job or {seed: run.losses[self.nominal(run) - 1] for seed, run in self.runs.items()}

    def lowest_loss(self, seed: int) -> float:
        """In the job or at any round."""
        curve = self.runs[seed].losses if seed in self.runs else []
        return min([*curve, self.losses().get(seed, math.inf)])

    @property
    def loss(self) -> float:
        return fmean(self.losses().values()) if self.scored else math.nan

    @property
    def train_seconds(self) -> float:
        """For the nominal rounds."""
        if not self.runs:
            return self.job_stage("training")
        return self.median(lambda run: run.seconds[self.nominal(run) - 1])

    def loss_ratios(self, other: "Entry") -> list[float]:
        ours, theirs = self.losses(), other.losses()
        return [ours[seed] / theirs[seed] for seed in ours if theirs.get(seed)]

    def loss_ratio(self, other: "Entry") -> float:
        return fmean(self.loss_ratios(other) or [math.nan])

    @property
    def metric_name(self) -> str:
        """The first that the user asked for."""
        return next((name for job in self.jobs.values() for name in job.asked), "")

    @property
    def metric(self) -> float:
        name = self.metric_name
        return fmean(job.metrics[name] for job in self.jobs.values()) if name else math.nan

    def usage(self, figure: Callable[[Run], float | None]) -> float:
        """The median of a figure that both kinds of run have. A job's memory includes its DataFrame."""
        runs: list[Run] = [*self.runs.values()] or [*self.jobs.values()]
        return median_of(map(figure, runs))

    def median(self, figure: Callable[[Measurement], float | None]) -> float:
        return median_of(map(figure, self.runs.values()))

    def typical_run(self) -> Measurement:
        """The seed with the median time to the target."""
        ordered = sorted(self.runs.values(), key=lambda run: run.seconds_to_target or math.inf)
        return ordered[len(ordered) // 2]
