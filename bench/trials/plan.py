"""Turn cases into jobs: which trials run, in what order, and on what kind of machine."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from typing import Any

from bench.config.experiment import Case, Experiment, Method, require_distinct
from bench.config.fit import fitted
from bench.config.sweeps import label
from bench.data.store import Prepared
from bench.errors import BenchError
from bench.methods.catalog import ONE_TREE_FOR_ALL_CLASSES
from bench.records.schema import Build, DataInfo, Inputs, Machine, Manifest, Measurement, Slot
from bench.trials.dispatch import Job, dispatch
from bench.trials.ledger import Ledger
from bench.trials.trial import Params, Runner, RunnerLost, Trial


@dataclass(frozen=True)
class Platform:
    """A kind of machine with its library builds. Times are compared only within one."""

    machine: Machine
    builds: dict[str, Build]  # by learner


@dataclass
class Contest:
    """The trials of one case."""

    experiment: Experiment
    case: Case
    splits: dict[int, Prepared]  # by seed
    platform: Platform
    baselines: dict[int, Measurement | None] = field(default_factory=dict)  # by seed
    tuned: dict[str, tuple[Method, int]] = field(default_factory=dict)  # by label

    def __post_init__(self) -> None:
        job = self.case.job
        if self.experiment.config.tuning:  # which chooses the rounds itself
            job = job.model_copy(update={"early_stopping": None, "validation": None})
        self.user_job = fitted(job, self.data)

    @property
    def data(self) -> Prepared:
        return self.splits[self.case.seeds[0]]

    @property
    def label(self) -> str:
        return label(self.data.name, self.case.choice)

    def jobs(self, kind: int, ledger: Ledger) -> Iterator[Job]:
        """The baseline opens each seed, since it sets the target. The others take turns to go next."""
        methods = self.case.methods if self.experiment.config.tuning else []
        tuning = [Job(kind, partial(self._tune, ledger, method)) for method in methods]
        yield from tuning
        baseline, *others = self.case.methods
        for turn, seed in enumerate(self.case.seeds):
            first = Job(kind, partial(self._time, ledger, baseline, seed), tuning)
            yield first
            shift = turn * max(len(others) // len(self.case.seeds), 1) % max(len(others), 1)
            for method in others[shift:] + others[:shift]:
                yield Job(kind, partial(self._time, ledger, method, seed), [first])

    def _time(self, ledger: Ledger, method: Method, seed: int, runner: Runner) -> None:
        method, steps = self.tuned.get(method.label, (method, None))
        baseline = self.baselines.get(seed)
        target, nominal = (baseline.target, baseline.rounds) if baseline else (None, None)
        rounds = nominal or method.tree.rounds
        # A tuned method stops where validation said: growing on to the target would choose on test rows.
        allowed = rounds if target is None or steps is not None else self._allowed_rounds(method, rounds)
        role = {"max_rounds": allowed, "rounds": nominal, "target": target, "tuning_steps": steps}
        trial = self._trial(method, seed, measure=self.experiment.config.measure, **role)
        self.baselines.setdefault(seed, ledger.outcome(trial, runner).measurement)

    def _allowed_rounds(self, method: Method, nominal: int) -> int:
        extra = self.experiment.config.extra_rounds
        rounds = nominal + math.floor(nominal * extra)
        if extra and self.data.task == "multiclass" and method.learner in ONE_TREE_FOR_ALL_CLASSES:
            return rounds * self.data.classes  # as many trees as the others may grow
        return rounds

    def _tune(self, ledger: Ledger, method: Method, runner: Runner) -> None:
        from bench.trials.tuning import tune  # Optuna is slow to import

        tuning, seed = self.experiment.config.tuning, self.case.seeds[0]
        assert tuning is not None

        def attempt(step: Method) -> Measurement | None:
            trial = self._trial(step, seed, max_rounds=step.tree.rounds, validation=tuning.validation)
            return ledger.outcome(trial, runner).measurement

        swept = self.case.choice | method.choice
        self.tuned[method.label] = tune(method, swept, tuning, attempt)

    def _trial(self, method: Method, seed: int, **role: Any) -> Trial:
        data = self.splits[seed]
        inputs = Inputs(
            dataset=self.label,
            method=method.label,
            series=method.name,
            choice=method.choice,
            data=DataInfo(**data.model_dump(include=set(DataInfo.model_fields))),
            learner=method.learner,
            params=method.params,
            tree=method.tree.model_dump(),
            job=self.user_job.model_dump(exclude_defaults=True),
            seed=seed,
            threads=self.case.threads or self.platform.machine.cores,
            machine=self.platform.machine,
            build=self.platform.builds[method.learner],
            **role,
        )
        config = self.experiment.config
        return Trial(inputs, data, self.experiment.search_path, config.timeout, config.memory_mb)


class Plan:
    def __init__(self, experiment: Experiment, runners: Sequence[Runner]) -> None:
        """Needs no data, so that a misspelt parameter is found before any is read."""
        self.experiment = experiment
        by_runner = _survey(experiment, runners)
        platforms = {repr(platform): platform for platform in by_runner.values()}
        self.platforms = [platforms[key] for key in sorted(platforms)]  # a resumed run assigns them alike
        self.kinds = {runner: self.platforms.index(platform) for runner, platform in by_runner.items()}
        self.contests: list[Contest] = []

    def attach(self, data: Sequence[dict[int, Prepared]]) -> None:
        """`data` has one entry per case: its rows, by seed."""
        parts = zip(self.experiment.cases, data, cycle(self.platforms))
        self.contests = [Contest(self.experiment, *part) for part in parts]
        require_distinct((contest.label for contest in self.contests), "data sets")

    def manifest(self) -> Manifest:
        config = self.experiment.config
        return Manifest(
            name=self.experiment.name,
            description=config.description,
            tuning_trials=config.tuning.steps if config.tuning else None,
            tuning_seconds=config.tuning.seconds if config.tuning else None,
            resplit=config.resplit,
            suites={contest.label: contest.case.suite for contest in self.contests if contest.case.suite},
            slots=[
                Slot(dataset=contest.label, method=method.label, seed=seed)
                for contest in self.contests
                for method in contest.case.methods
                for seed in contest.case.seeds
            ],
        )

    def run(self, ledger: Ledger) -> None:
        jobs = [
            job
            for contest in self.contests
            for job in contest.jobs(self.platforms.index(contest.platform), ledger)
        ]
        dispatch(jobs, self.kinds)
        ledger.finish()


def _survey(experiment: Experiment, runners: Sequence[Runner]) -> dict[Runner, Platform]:
    params: dict[str, Params] = {}
    for case in experiment.cases:
        for method in case.methods:
            params.setdefault(method.learner, []).append((method.name, method.params))
    platforms = {}
    for runner in runners:
        try:
            builds = {name: runner.inspect(name, experiment.search_path, own) for name, own in params.items()}
            platforms[runner] = Platform(runner.machine(), builds)
        except RunnerLost:
            continue
    if not platforms:
        raise BenchError("No worker of the cluster can be reached.")
    return platforms
