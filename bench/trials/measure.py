"""Time to equal loss: train round by round, in the process made for it. See docs/measuring.md."""

import math
import time

import numpy as np

from bench.methods.base import Learner
from bench.methods.catalog import BASELINE
from bench.records.schema import Measurement, Outcome
from bench.trials.machine import Meter
from bench.trials.scoring import Scorer
from bench.trials.start import Start, page_in
from bench.trials.trial import Trial

TARGET_SLACK = 0.001
EXTRA_STEP = 0.1  # of the nominal rounds: long enough that caches emptied by scoring do not show
MOST_BINNING = (
    0.99  # of a first round that holds the binning, which is timed apart and so may come out longer
)


class _Curve:
    """Time and loss by round. The clock runs only inside `grow`."""

    def __init__(self, learner: Learner, scorer: Scorer) -> None:
        self.learner, self.scorer = learner, scorer
        self.seconds: list[float] = []
        self.losses: list[float] = []

    def grow(self, rounds: int, binning_seconds: float = 0.0) -> None:
        ticks: list[float] = []
        start = time.perf_counter()
        self.learner.grow(rounds, lambda: ticks.append(time.perf_counter()))
        if len(ticks) != rounds:
            raise RuntimeError(f"the method was asked for {rounds} rounds and trained {len(ticks)}")
        earlier = self.seconds[-1] if self.seconds else 0.0
        start += min(binning_seconds, MOST_BINNING * (ticks[0] - start))
        self.seconds += [earlier + tick - start for tick in ticks]

    def score(self, until: int) -> np.ndarray:
        """Extends the losses to `until` rounds, and returns the last scores."""
        rounds = range(len(self.losses), until)
        for _, scores in zip(rounds, self.learner.scores(self.scorer.test.x, rounds), strict=True):
            self.losses.append(self.scorer.loss(scores))
        return scores

    def rounds_to(self, target: float | None) -> int | None:
        reached = (n for n, loss in enumerate(self.losses, 1) if target is not None and loss <= target)
        return next(reached, None)


def measure(trial: Trial, rounds: int | None = None) -> Outcome:
    """`rounds` replaces the nominal rounds: early stopping has shown how many the baseline needs."""
    start = Start(trial, rounds)
    inputs, learner, tree = trial.inputs, start.learner, start.learner.setup.tree
    max_rounds = inputs.max_rounds if inputs.target is not None else tree.rounds
    page_in(start.train)

    curve, meter, clock = _Curve(learner, start.scorer), Meter(inputs.threads), time.perf_counter()
    learner.bin(start.train)
    binning_seconds = time.perf_counter() - clock
    binning_in_grow = learner.settle()
    curve.grow(tree.rounds if learner.resumable else max_rounds, binning_in_grow)
    usage = meter.read()  # before scoring has touched anything

    scores = curve.score(tree.rounds)
    if not np.isfinite(curve.losses).all():
        first = int(np.argmin(np.isfinite(curve.losses))) + 1
        return Outcome(status="diverged", reason=f"the loss is not finite after round {first}")
    metrics = start.scorer.metrics(scores) | start.asked(scores)
    target = min(curve.losses) * (1 + TARGET_SLACK) if inputs.method == BASELINE else inputs.target
    while len(curve.losses) < max_rounds and curve.rounds_to(target) is None:
        until = min(len(curve.losses) + math.ceil(tree.rounds * EXTRA_STEP), max_rounds)
        if learner.resumable:
            curve.grow(until - len(curve.losses))
        curve.score(until)

    reached, scored, rows = curve.rounds_to(target), len(curve.losses), learner.rows_used()
    tuned = inputs.tuning_steps is not None  # then validation rows chose the rounds, and test rows must not
    measurement = Measurement(
        loss_name=curve.scorer.loss_name,
        losses=curve.losses,
        seconds=curve.seconds[:scored],
        rows=None if rows is None else rows[:scored],
        metrics=metrics,
        rounds=rounds,
        binning_seconds=binning_seconds + binning_in_grow,
        target=target,
        seconds_to_target=curve.seconds[reached - 1] if reached else None,
        rounds_to_target=reached,
        resolved_params=learner.params,
        recipe=learner.recipe(reached if reached and not tuned else tree.rounds),
        details=learner.details(),
        notes=learner.notes,
        **usage,
    )
    return Outcome(status="ok", measurement=measurement)
