"""Expand a config into cases: a data set, its settings and the methods that compete on it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, get_origin

from bench.config.job import Job, baseline
from bench.config.params import spellings
from bench.config.schema import ConfigFile, DatasetEntry, MethodEntry, Tree, Tuning, validate
from bench.config.source import read_yaml
from bench.config.sweeps import check_trial_count, label, sweep
from bench.data.spec import DataSpec
from bench.errors import BenchError, near_miss
from bench.methods.catalog import ADAGBDT, BASELINE, look_up

_DATASET_LISTS = {"methods", "seeds", "metric"} | {
    key for key, field in DataSpec.model_fields.items() if get_origin(field.annotation) is tuple
}
CLASS_WEIGHTS = ("is_unbalance", "scale_pos_weight")


@dataclass(frozen=True)
class Method:
    name: str  # shared by the steps of a sweep
    choice: dict[str, Any]  # this step of the sweep
    learner: str  # import path
    params: dict[str, Any]
    tree: Tree

    @property
    def label(self) -> str:
        return label(self.name, self.choice)


@dataclass(frozen=True)
class Case:
    data: DataSpec
    choice: dict[str, Any]
    threads: int | None
    seeds: list[int]
    methods: list[Method]  # the baseline first
    job: Job
    suite: str | None  # data sets of one suite share a geometric mean

    def trial_count(self, tuning: Tuning | None) -> int:
        return len(self.methods) * (len(self.seeds) + (tuning.steps if tuning else 0))


@dataclass(frozen=True)
class Experiment:
    name: str
    directory: Path  # where relative paths start
    config: ConfigFile
    cases: list[Case]

    @property
    def search_path(self) -> Path:
        """Where users' own methods are looked for."""
        return self.directory / self.config.method_path

    @property
    def trial_count(self) -> int:
        return sum(case.trial_count(self.config.tuning) for case in self.cases)


def load_experiment(path: Path, seeds: int | None = None, only: Sequence[str] = ()) -> Experiment:
    return expand(read_yaml(path), path.stem, path.parent, seeds, only)


def expand(
    raw: Any, name: str, directory: Path, seeds: int | None = None, only: Sequence[str] = ()
) -> Experiment:
    """`seeds` overrides every seed list; `only` keeps the data sets of those names or cards."""
    config = validate(ConfigFile, raw)
    forced = None if seeds is None else validate(ConfigFile, {**raw, "seeds": seeds}).seeds
    cases, trials = [], 0
    for case in _cases(config, directory, forced):
        trials += case.trial_count(config.tuning)
        check_trial_count(trials)
        cases.append(case)
    return Experiment(config.name or name, directory, config, _named(cases, only) if only else cases)


def _named(cases: list[Case], names: Sequence[str]) -> list[Case]:
    """A name wins over a card, or a data set could not be chosen without those that share its card."""
    titles = dict.fromkeys(case.data.title for case in cases)
    cards = {name for name in names if name not in titles}
    if unknown := sorted(cards.difference(case.data.card for case in cases)):
        raise BenchError(f"--only: the config has no data set {unknown[0]!r}.{near_miss(unknown[0], titles)}")
    return [case for case in cases if case.data.title in names or case.data.card in cards]


def require_distinct(labels: Iterable[str], what: str) -> None:
    for text, count in Counter(labels).items():
        if count > 1:
            raise BenchError(f"Two {what} are both called {text!r}. Give one a `name`, or remove it.")


def _cases(config: ConfigFile, directory: Path, seeds: list[int] | None) -> Iterator[Case]:
    for index, raw in enumerate(config.datasets):
        where = f"datasets[{index}]"
        for data_choice in _data_sweep(raw, where) if isinstance(raw, dict) else [{}]:
            entry = validate(DatasetEntry, raw | data_choice if data_choice else raw, where)
            start = baseline(config, entry, directory, where)
            _check_track(config, start.job, where)
            settings = start.tree | config.tree | entry.tree
            tree_key = (
                f"{where}.tree" if entry.tree else "params" if start.tree and not config.tree else "tree"
            )
            methods_key = f"{where}.methods" if entry.methods else "methods"
            for tree_choice, threads in product(sweep(settings, tree_key), config.threads):
                tree = validate(Tree, settings | tree_choice, tree_key)
                methods = _methods(entry.methods or config.methods, tree, methods_key)
                yield Case(
                    data=start.data(entry.spec(), where),
                    choice=data_choice | tree_choice | ({"threads": threads} if config.threads[1:] else {}),
                    threads=threads or start.threads,
                    seeds=[(start.first_seed + n) % 2**31 for n in seeds or entry.seeds or config.seeds],
                    methods=[_with_sampler(method, start.sampler) for method in methods],
                    job=_with_class_weights(start.job, methods[0]),
                    suite=entry.suite,
                )


def _check_track(config: ConfigFile, job: Job, where: str) -> None:
    if job.folds and (config.tuning or config.measure != "job"):
        raise BenchError(f"{where}: `folds` goes only with `measure: job`, and not with `tuning`.")
    if job.validation and config.measure == "target":
        raise BenchError(
            f"{where}: validation and early stopping belong to the job. Remove `measure: target`."
        )


def _with_sampler(method: Method, settings: dict[str, Any]) -> Method:
    return replace(method, params=settings | method.params) if method.learner == ADAGBDT else method


def _with_class_weights(job: Job, baseline: Method) -> Job:
    """The baseline's class weights define the loss, so every method gets them."""
    own = {spellings().get(key): value for key, value in baseline.params.items()}
    return job.model_copy(update={"params": job.params | {k: own[k] for k in CLASS_WEIGHTS if k in own}})


def _data_sweep(raw: dict[str, Any], where: str) -> list[dict[str, Any]]:
    """A list inside `split` stands for a list of splits."""
    split = raw.get("split")
    if isinstance(split, dict) and any(choices := sweep(split, f"{where}.split")):
        raw = raw | {"split": [split | choice for choice in choices]}
    return sweep(raw, where, _DATASET_LISTS)


def _methods(entries: list[Any], tree: Tree, where: str) -> list[Method]:
    methods: list[Method] = []
    for index, raw in enumerate(entries):
        for method in _variants(raw, tree, f"{where}[{index}]"):
            methods.append(method)
            check_trial_count(len(methods))
    require_distinct((method.label for method in methods), "methods")
    if all(method.label != BASELINE for method in methods):
        methods += _variants(BASELINE, tree, where)
    return sorted(methods, key=lambda method: method.label != BASELINE)


def _variants(raw: Any, tree: Tree, where: str) -> Iterator[Method]:
    entry = validate(MethodEntry, raw, where)
    learner, defaults = look_up(entry.method, where)
    for key in entry.params:
        if key in Tree.model_fields:
            raise BenchError(f"{where}.params.{key}: this is a tree setting. Put it under `tree`.")
    choices = product(sweep(entry.params, f"{where}.params"), sweep(entry.tree, f"{where}.tree"))
    for params_choice, tree_choice in choices:
        yield Method(
            name=entry.name or entry.method.rpartition(":")[2],
            choice=params_choice | tree_choice,
            learner=learner,
            params=defaults | entry.params | params_choice,
            tree=validate(Tree, tree.model_dump() | entry.tree | tree_choice, f"{where}.tree"),
        )
