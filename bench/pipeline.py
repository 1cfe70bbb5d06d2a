"""config -> data -> trials -> records -> analysis -> report"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from rich.console import Console

from bench.config.experiment import Case, Experiment
from bench.data.cards import find_card
from bench.data.download import Unavailable
from bench.data.prepare import prepare
from bench.data.spec import DataSpec, Split
from bench.data.store import Prepared
from bench.errors import BenchError
from bench.records.folder import Folder
from bench.report.build import Report, write_report
from bench.report.terminal import TrialProgress, show_report
from bench.trials.cluster import cluster_runners
from bench.trials.ledger import Ledger
from bench.trials.local import LocalRunner
from bench.trials.plan import Plan
from bench.trials.trial import Runner


def run_experiment(
    experiment: Experiment,
    folder: Folder,
    console: Console,
    fresh: bool = False,
    scheduler: str | None = None,
    before_trials: Callable[[Folder], None] | None = None,
) -> Report:
    folder.check_ours()
    with _runners(scheduler) as runners:
        plan = Plan(experiment, runners)
        plan.attach(_prepare_all(experiment, console))
        with folder.locked():
            if before_trials:
                before_trials(folder)
            timed = experiment.config.tuning and experiment.config.tuning.seconds  # so the count is open
            with TrialProgress(console, None if timed else experiment.trial_count) as progress:
                plan.run(Ledger(folder, plan.manifest(), fresh, progress.started, progress.finished_trial))
            if progress.reused:
                console.print(f"{progress.reused} trials were answered from records; --fresh repeats them.")
            return _publish(folder, console)


def rebuild_report(path: Path, console: Console) -> Report:
    folder = Folder(path)
    folder.manifest()  # refuses a folder without records before the lock leaves a file in it
    with folder.locked():
        return _publish(folder, console)


def _publish(folder: Folder, console: Console) -> Report:
    report = write_report(folder)
    show_report(console, report, folder.path)
    return report


def _runners(scheduler: str | None) -> AbstractContextManager[Sequence[Runner]]:
    return cluster_runners(scheduler) if scheduler else nullcontext([LocalRunner()])


def _prepare_all(experiment: Experiment, console: Console) -> list[dict[int, Prepared]]:
    by_case = [_splits(case, experiment.config.resplit) for case in experiment.cases]
    specs = dict.fromkeys(spec for by_seed in by_case for spec in by_seed.values())
    try:
        prepared = {spec: prepare(spec, experiment.directory, console) for spec in specs}
    except Unavailable as error:
        raise BenchError(
            f"{error}" + " Or name the other data sets with --only." * (len(by_case) > 1)
        ) from None
    return [{seed: prepared[spec] for seed, spec in by_seed.items()} for by_seed in by_case]


def _splits(case: Case, resplit: bool) -> dict[int, DataSpec]:
    spec, split = case.data, case.data.split or Split()
    if not resplit:
        return dict.fromkeys(case.seeds, spec)
    card = find_card(spec.card) if spec.card else None
    rule = (
        card.split
        if card and not (split.time or split.group or split.file or split.last or split.test)
        else split
    )
    if (rule.time or rule.file or rule.last) and not (card and card.simulated):
        raise BenchError(f"resplit: the test rows of {spec.title} are fixed. Give it a `split` with `test`.")
    splits = {seed: split.model_copy(update={"seed": split.seed + seed}) for seed in case.seeds}
    return {seed: spec.model_copy(update={"split": own}) for seed, own in splits.items()}
