"""The whole wait: time a job as a script runs it, in the process made for it. See docs/measuring.md."""

import math
from dataclasses import replace
from statistics import fmean

from bench.data.frames import as_table
from bench.data.store import Part
from bench.methods.base import Script
from bench.methods.stopwatch import Stopwatch
from bench.records.schema import JobRun, Outcome
from bench.trials.machine import Meter
from bench.trials.start import Start, page_in
from bench.trials.trial import Trial


def run_job(trial: Trial) -> Outcome:
    start = Start(trial)
    learner, watch = start.learner, Stopwatch()

    def in_memory(rows: Part) -> Part:
        page_in(rows)
        return (
            replace(rows, x=as_table(trial.data, rows))
            if learner.takes_tables and trial.data.columns
            else rows
        )

    valid = in_memory(start.valid) if start.valid else None
    script = Script(in_memory(start.train), valid, in_memory(start.test).x, watch)
    meter = Meter(trial.inputs.threads)
    with watch.stage("training"):
        predicted = learner.run_job(script)
    usage = meter.read()

    if not math.isfinite(loss := start.scorer.loss(predicted.scores)):
        return Outcome(status="diverged", reason="the loss of its predictions is not finite")
    asked, rows = start.asked(predicted.scores), learner.rows_used()
    folds = learner.setup.job.folds
    trained_on = len(start.train.y) * ((folds - 1) / folds if folds else 1)
    run = JobRun(
        loss_name=start.scorer.loss_name,
        loss=loss,
        metrics=start.scorer.metrics(predicted.scores) | asked,
        asked=list(asked),
        binning_seconds=watch.seconds["binning"],
        training_seconds=watch.seconds["training"],
        validation_seconds=watch.seconds["validation"],
        prediction_seconds=watch.seconds["prediction"],
        rounds_trained=predicted.rounds_trained,
        rounds_kept=predicted.rounds_kept,
        rows_fraction=fmean(rows) / trained_on if rows else None,
        resolved_params=learner.params,
        recipe=learner.recipe(predicted.rounds_kept),
        details=learner.details(),
        notes=learner.notes,
        **usage,
    )
    return Outcome(status="ok", job=run)
