"""Choose a method's settings on a validation split. All get the same budget and the same range of trees."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
import optuna

from bench.config.experiment import Method
from bench.config.schema import DEFAULT_TUNING_STEPS, Tuning
from bench.methods.catalog import SAMPLE_RATES
from bench.records.schema import Measurement

SPACE = {
    "learning_rate": (0.02, 0.5),
    "num_leaves": (7, 511),
    "min_sum_hessian_in_leaf": (0.1, 100.0),
    "lambda_l2": (0.01, 100.0),
}


def tune(
    start: Method, fixed: Collection[str], budget: Tuning, attempt: Callable[[Method], Measurement | None]
) -> tuple[Method, int]:
    """The best settings, with the round at which their loss was lowest, and how many attempts worked.

    The search is seeded, so a repeated run proposes the same settings and finds their records. Their
    recorded times count against a budget in seconds, so it also stops at the same step.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    at_random = max((budget.trials or DEFAULT_TUNING_STEPS) // 3, 1)
    sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=at_random)
    study = optuna.create_study(sampler=sampler)
    ranges = SPACE | {name: limits for name, limits in SAMPLE_RATES.items() if name in start.params}
    space = {name: _log_uniform(*limits) for name, limits in ranges.items() if name not in fixed}
    best, best_loss, worked = start, math.inf, 0
    seconds_left = budget.seconds or math.inf
    for step in range(budget.steps):
        proposal = study.ask(space) if step else None  # the config's own settings go first
        method = _with(start, proposal.params if proposal else {})
        measurement = attempt(method)
        if measurement:
            seconds_left -= measurement.binning_seconds + measurement.seconds[-1]
        elif budget.seconds:  # a failure has no time, and must not be free
            seconds_left -= budget.seconds / DEFAULT_TUNING_STEPS
        if seconds_left < 0 and step:  # it ended too late to count
            break
        loss = min(measurement.losses) if measurement else math.inf
        if proposal:
            study.tell(proposal, loss)
        worked += measurement is not None
        if measurement and loss < best_loss:
            best = _with(method, {"rounds": int(np.argmin(measurement.losses)) + 1})
            best_loss = loss
        if seconds_left <= 0:
            break
    return best, worked


def _with(method: Method, settings: dict[str, Any]) -> Method:
    rates = {name: value for name, value in settings.items() if name in SAMPLE_RATES}
    tree = {name: value for name, value in settings.items() if name not in rates}
    return replace(method, params=method.params | rates, tree=method.tree.model_copy(update=tree))


def _log_uniform(low: float, high: float) -> optuna.distributions.BaseDistribution:
    if isinstance(low, int):
        return optuna.distributions.IntDistribution(low, int(high), log=True)
    return optuna.distributions.FloatDistribution(low, high, log=True)
