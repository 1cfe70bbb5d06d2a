"""Whether a job fits its data, found out before any trial runs."""

import numpy as np

from bench.config.job import Job
from bench.config.objectives import BINARY_METRICS, MULTICLASS_METRICS, RANKING_METRICS
from bench.config.params import listed
from bench.data.store import Prepared, load
from bench.errors import BenchError, near_miss

BY_FEATURE = ("monotone_constraints", "feature_contri", "max_bin_by_feature")
_COUNTS, _SHARES = (0.0, np.inf, "no negative value"), (0.0, 1.0, "values from 0 to 1")
_POSITIVE = (float(np.finfo(np.float32).tiny), np.inf, "values above 0")
LABEL_RANGES = {  # by objective or metric
    **dict.fromkeys(("poisson", "tweedie"), _COUNTS),
    **dict.fromkeys(("gamma", "gamma_deviance"), _POSITIVE),
    **dict.fromkeys(("cross_entropy", "cross_entropy_lambda", "kullback_leibler"), _SHARES),
}


def fitted(job: Job, data: Prepared) -> Job:
    """The job, with columns and classes by their places. Raises if it cannot be done on this data."""
    for metric in job.metrics:
        if (metric in MULTICLASS_METRICS) != (data.task == "multiclass") or (
            metric in RANKING_METRICS and data.task != "ranking"
        ):
            raise BenchError(f"{data.name}: the metric {metric} does not fit a {data.task} task.")
    _check_labels(job, data)
    params = dict(job.params)
    if isinstance(by_name := params.get("monotone_constraints"), dict):
        _require(by_name, data.columns, f"{data.name}: monotone_constraints names no feature")
        params["monotone_constraints"] = [by_name.get(column, 0) for column in data.columns]
    for name in BY_FEATURE:
        if (count := len(listed(params.get(name, [])))) not in (0, data.features):
            raise BenchError(f"{data.name} has {data.features} features, but {name} lists {count}.")
    weights = job.class_weight
    if weights and data.task not in ("binary", "multiclass"):
        raise BenchError(f"{data.name}: class_weight needs classes, but the task is {data.task}.")
    if isinstance(weights, dict):
        labels = data.labels or [str(index) for index in range(data.classes)]
        _require(weights, labels, f"{data.name}: class_weight names no class")
        weights = {str(index): weights.get(label, 1.0) for index, label in enumerate(labels)}
    return job.model_copy(update={"params": params, "class_weight": weights})


def _check_labels(job: Job, data: Prepared) -> None:
    for name in filter(None, (job.objective, *job.metrics)):
        binary = name in BINARY_METRICS and data.task == "regression"
        if limits := _SHARES if binary else LABEL_RANGES.get(name):
            labels = np.concatenate([part.y for part in load(data)])
            if labels.min() < limits[0] or labels.max() > limits[1]:
                raise BenchError(
                    f"{data.name}: {name} needs a target with {limits[2]}, "
                    f"but this one runs from {labels.min():g} to {labels.max():g}."
                )


def _require(names: dict, known: list[str], problem: str) -> None:
    for name in names:
        if name not in known:
            raise BenchError(f"{problem} with {name!r}.{near_miss(name, known)}")
