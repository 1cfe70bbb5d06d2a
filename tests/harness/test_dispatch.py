from collections import defaultdict
from pathlib import Path

import pytest

from bench.config.experiment import expand
from bench.data.store import Prepared
from bench.errors import BenchError
from bench.records.folder import Folder
from bench.records.schema import Build, Machine, Outcome
from bench.trials.ledger import Ledger
from bench.trials.machine import is_busy, this_machine
from bench.trials.plan import Plan
from bench.trials.trial import RunnerLost


class FakeRunner:
    def __init__(self, cpu, log, lost=False):
        self.cpu, self.log, self.lost = cpu, log, lost

    def machine(self):
        return Machine(cpu=self.cpu, cores=1, memory_gb=1, system="", python="")

    def inspect(self, learner, search_path, params):
        return Build()

    def run(self, trial):
        if self.lost:
            raise RunnerLost
        assert trial.inputs.machine.cpu == self.cpu
        self.log[trial.inputs.dataset].append(self.cpu)
        return Outcome(status="skipped")

    def stop(self):
        pass


def run_on(*runners, fresh=False):
    plan = Plan(expand({"datasets": ["a", "b"], "methods": ["goss"]}, "test", Path()), runners)
    shape = {"task": "binary", "classes": 2, "train_rows": 1, "test_rows": 1, "features": 1}
    plan.attach(
        [
            dict.fromkeys(range(3), Prepared(name=name, directory=Path(), fingerprint=name, **shape))
            for name in "ab"
        ]
    )
    folder = Folder(Path("out"))
    with folder.locked():
        plan.run(Ledger(folder, plan.manifest(), fresh, lambda *_: None, lambda *_: None))


def test_a_data_set_stays_on_one_kind_of_machine():
    log = defaultdict(list)
    run_on(FakeRunner("old", log), FakeRunner("new", log, lost=True), FakeRunner("new", log))
    assert log == {"a": ["new"] * 6, "b": ["old"] * 6}


def test_trials_are_not_moved_to_another_kind_when_theirs_is_lost():
    log = defaultdict(list)
    with pytest.raises(BenchError, match="were lost"):
        run_on(FakeRunner("old", log), FakeRunner("new", log, lost=True))
    assert log == {"b": ["old"] * 6}


def test_other_work_counts_only_when_it_competes_for_cores(monkeypatch):
    monkeypatch.setattr("psutil.cpu_count", lambda logical=True: 32 if logical else 16)
    assert is_busy(1.0, threads=16)
    assert not is_busy(0.1, threads=16)
    assert not is_busy(1.0, threads=2)


def test_cores_are_physical_ones(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda only_physical_cores=False: 3 if only_physical_cores else 6)
    assert this_machine().cores == 3


class Scripted(FakeRunner):
    """Answers with the given statuses in turn, and is then lost."""

    def __init__(self, *statuses):
        super().__init__("any", None)
        self.statuses, self.ran = list(statuses), 0

    def run(self, trial):
        if self.ran == len(self.statuses):
            raise RunnerLost
        self.ran += 1
        return Outcome(status=self.statuses[self.ran - 1])


def test_a_stopped_fresh_run_resumes_and_the_next_starts_over():
    run_on(Scripted(*["ok"] * 12))
    with pytest.raises(BenchError, match="were lost"):
        run_on(Scripted(*["ok"] * 5), fresh=True)
    for expected in (7, 12):
        run_on(runner := Scripted(*["ok"] * 12), fresh=True)
        assert runner.ran == expected


def test_a_failed_fresh_trial_is_reported_and_spares_the_good_record():
    def first_status():
        folder = Folder(Path("out"))
        return folder.find(folder.manifest().slots[0].key).outcome.status

    run_on(Scripted(*["ok"] * 12))
    run_on(Scripted("crashed", *["ok"] * 11), fresh=True)
    assert first_status() == "crashed"
    run_on(Scripted())
    assert first_status() == "ok"
