"""The user's job: what a parameter set and the keys beside it ask of every method."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import joblib
from pydantic import Field, JsonValue, NonNegativeFloat

from bench.config.objectives import METRICS, OBJECTIVES, TASKS, main_name
from bench.config.params import listed, read_params, sampler_names
from bench.config.schema import JobKeys, Tree, validate
from bench.data.spec import DataSpec, Strict
from bench.errors import BenchError

DEFAULT_VALIDATION = 0.2
# Where a bare `tree` differs from LightGBM. A parameter set means what it means there.
LIGHTGBM_DEFAULTS = {"min_data_in_leaf": 20, "min_sum_hessian_in_leaf": 0.001}
NO_EFFECT = (
    *("num_class", "verbosity", "importance_type", "silent"),
    *(
        "num_machines",
        "machines",
        "machine_list_filename",
        "local_listen_port",
        "time_out",
    ),  # trials are local
)
NO_METRIC = ("", "none", "null", "na", "custom")


class Job(Strict):
    objective: str | None = None  # LightGBM's main name; None for the task's usual one
    params: dict[str, JsonValue] = Field(default={})  # LightGBM's other settings, beyond `Tree`, by main name
    class_weight: Literal["balanced"] | dict[str, NonNegativeFloat] | None = None
    metrics: list[str] = Field(default=[])
    early_stopping: int | None = None
    validation: float | None = None  # the share of the training rows that is scored after each round
    folds: int | None = None


class _Counts(Strict):
    """Settings that the harness acts on itself."""

    seed: int = 0
    num_threads: int = 0
    early_stopping_round: int = 0
    max_depth: int = 0


@dataclass(frozen=True)
class Baseline:
    """A parameter set, taken apart."""

    job: Job
    tree: dict[str, Any]
    sampler: dict[str, Any]  # AdaGBDT's own settings, which only its methods get
    categorical: tuple[str, ...]
    first_seed: int
    threads: int | None

    def data(self, spec: DataSpec, where: str) -> DataSpec:
        """The objective decides how the target is read: under `poisson`, 0, 1 and 2 are not classes."""
        spec = spec.model_copy(update={"categorical": spec.categorical + self.categorical})
        given, objective = spec.task or ("binary" if spec.positive is not None else None), self.job.objective
        if objective is None or (given == "binary" and objective.startswith("cross_entropy")):
            return spec
        task = TASKS.get(objective, "regression")
        if given not in (None, task):
            raise BenchError(f"{where}: the objective {objective} is for {task}, but the task is {given}.")
        return spec.model_copy(update={"task": task})


def baseline(shared: JobKeys, own: JobKeys, directory: Path, where: str) -> Baseline:
    """A data set's keys win over the config's, and either's keys over the same setting in `params`."""
    keys = {name: getattr(own, name) or getattr(shared, name) for name in JobKeys.model_fields}
    params = read_params(shared.params, directory, "params")
    params |= read_params(own.params, directory, f"{where}.params")
    params = {name: value for name, value in params.items() if name not in NO_EFFECT}
    counts = validate(
        _Counts, {key: params.pop(key) for key in _Counts.model_fields if key in params}, "params"
    )

    tree: dict[str, Any] = {} if shared.params is None and own.params is None else dict(LIGHTGBM_DEFAULTS)
    tree |= {key: params.pop(key) for key in Tree.model_fields if key in params}
    tree |= {"rounds": params.pop("num_iterations")} if "num_iterations" in params else {}
    tree |= {"max_depth": counts.max_depth} if counts.max_depth > 0 else {}
    objective, metric = params.pop("objective", None), params.pop("metric", [])
    if objective := keys["objective"] or objective:
        objective = main_name(objective, OBJECTIVES, "objective")
    if TASKS.get(objective) == "multiclass":
        tree["multiclass"] = "ova" if objective == "multiclassova" else "softmax"
    boosting = str(params.pop("boosting", "gbdt")).lower()
    if boosting not in ("gbdt", "gbrt", "adagbdt"):  # which of those is the very thing compared
        params["data_sample_strategy" if boosting == "goss" else "boosting"] = boosting

    metrics, positions = _metrics(keys["metric"] or metric)
    stopping = keys["early_stopping"] or max(counts.early_stopping_round, 0) or None
    if keys["folds"] and keys["validation"]:
        raise BenchError(f"{where}: `folds` validates on each fold in turn. Remove `validation`.")
    categorical = _categorical(params.pop("categorical_feature", []))
    sampler = {name: params.pop(name) for name in (sampler_names() if params else ()) if name in params}
    job = {
        "objective": objective,
        "class_weight": params.pop("class_weight", None),
        "params": params | ({"eval_at": positions} if positions else {}),
        "metrics": metrics,
        "early_stopping": stopping,
        "validation": keys["validation"] or (DEFAULT_VALIDATION if stopping and not keys["folds"] else None),
        "folds": keys["folds"],
    }
    threads = min(counts.num_threads, joblib.cpu_count())  # the set may come from a larger machine
    return Baseline(
        validate(Job, job), tree, sampler, categorical, counts.seed, threads if threads > 0 else None
    )


def _metrics(given: Any) -> tuple[list[str], list[int]]:
    """Their main names, and the positions named as in `ndcg@10`."""
    parts = [str(item).partition("@") for item in listed(given) if str(item).lower() not in NO_METRIC]
    if not all(position.isdecimal() and int(position) for _, at, position in parts if at):
        raise BenchError("metric: a position is a whole number above 0, as in ndcg@10.")
    names = dict.fromkeys(main_name(name, METRICS, "metric") for name, _, _ in parts)
    return list(names), [int(position) for _, at, position in parts if at]


def _categorical(given: Any) -> tuple[str, ...]:
    named = isinstance(given, str) and given.startswith("name:")
    columns = [] if given == "auto" else listed(given.removeprefix("name:") if named else given)
    if not named and any(str(column).isdecimal() for column in columns):
        raise BenchError(
            "params.categorical_feature: name the columns. Their places change when the target and "
            "identifiers are taken out."
        )
    return tuple(map(str, columns))
