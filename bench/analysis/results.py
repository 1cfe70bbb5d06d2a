"""The records of a folder's latest run, by data set and method."""

from dataclasses import dataclass
from functools import cached_property

from bench.analysis.entry import Entry
from bench.analysis.statistics import FASTER, HIGHER_LOSS, NEVER, verdict
from bench.errors import BenchError
from bench.methods.catalog import ADAGBDT, BASELINE
from bench.records.folder import Folder
from bench.records.schema import Inputs, Manifest, Record

LOSS_MARGIN = 1.01  # a job whose loss is higher than this against gbdt's has not done the same work
DIVERGED = 2  # times the lowest loss seen


@dataclass
class Comparison:
    """All methods on one data set."""

    dataset: str
    entries: list[Entry]
    suite: str = ""

    @property
    def baseline(self) -> Entry:
        return next(entry for entry in self.entries if entry.method == BASELINE)

    @property
    def inputs(self) -> Inputs:
        return next(entry.inputs for entry in self.entries if entry.finished)

    @property
    def tuned(self) -> bool:
        return self.inputs.tuning_steps is not None

    @property
    def measured(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.scored]

    @property
    def has_job(self) -> bool:
        return self.inputs.measure != "target"

    @property
    def has_target(self) -> bool:
        return self.inputs.measure == "target" or bool(self.baseline.runs)

    @cached_property
    def baseline_diverged(self) -> bool:
        """On any seed. A job has no curve, so other methods with the same trees show what was possible."""
        baseline = self.baseline
        if any(record.outcome.status == "diverged" for record in baseline.finished):
            return True
        alike = [e for e in self.measured if baseline.scored and e.inputs.tree == baseline.inputs.tree]
        return any(
            loss > DIVERGED * min(entry.lowest_loss(seed) for entry in alike)
            for seed, loss in baseline.losses().items()
        )

    @cached_property
    def ranking(self) -> list[Entry]:
        """The methods that reached the target, fastest first."""
        return sorted((e for e in self.entries if e.reached), key=lambda entry: entry.time().median)

    @property
    def fastest_peer(self) -> Entry | None:
        return next((entry for entry in self.ranking if entry.inputs.learner != ADAGBDT), None)

    @cached_property
    def job_ranking(self) -> list[Entry]:
        """The methods whose jobs all ended within 1% of the baseline's loss, fastest first."""
        sound = (e for e in self.entries if e.jobs and e.status == "ok" and not self._loses_accuracy(e))
        return sorted(sound, key=lambda entry: entry.job_time().median)

    @property
    def job_peer(self) -> Entry | None:
        return next((entry for entry in self.job_ranking if entry.inputs.learner != ADAGBDT), None)

    @property
    def winner(self) -> Entry | None:
        """The fastest of the sound methods that clearly beat the baseline, else the baseline.

        The job decides, if it ran. Tuning seeks the lowest loss, so among tuned methods that does.
        """
        if self.tuned:
            return min((e for e in self.entries if e.status == "ok"), key=lambda e: e.loss, default=None)
        if not self.has_job:
            return self.target_winner
        faster = (entry for entry in self.job_ranking if self.job_verdict(entry) == FASTER)
        return next(faster, self.baseline if self.baseline.jobs else None)

    @property
    def target_winner(self) -> Entry | None:
        faster = (entry for entry in self.ranking if entry.status == "ok" and self.verdict(entry) == FASTER)
        return next(faster, self.baseline if self.baseline.reached else None)

    def _loses_accuracy(self, entry: Entry) -> bool:
        return entry.loss_ratio(self.baseline) > LOSS_MARGIN

    def job_verdict(self, entry: Entry) -> str:
        if not entry.jobs:
            return ""
        if entry is self.baseline or not self.baseline.jobs:
            return "baseline" if entry is self.baseline else "no baseline"
        return HIGHER_LOSS if self._loses_accuracy(entry) else verdict(entry.job_speedup(self.baseline))

    def verdict(self, entry: Entry) -> str:
        if not entry.runs:
            return ""
        if not entry.times():
            return "no target"
        if entry is self.baseline:
            return "baseline"
        return verdict(entry.speedup(self.baseline)) if entry.reached else NEVER


@dataclass
class Results:
    manifest: Manifest
    comparisons: list[Comparison]
    missing: int  # planned trials with no record

    def suite(self, name: str) -> list[Comparison]:
        """The data sets that count in its means."""
        return [each for each in self.comparisons if each.suite == name and not each.baseline_diverged]

    @property
    def records(self) -> list[Record]:
        return [record for each in self.comparisons for entry in each.entries for record in entry.finished]

    @property
    def failed_steps(self) -> list[Record]:
        return [step for each in self.comparisons for entry in each.entries for step in entry.failed_steps]

    @property
    def failures(self) -> int:
        return sum(record.outcome.failed for record in self.records + self.failed_steps)


def read_results(folder: Folder) -> Results:
    manifest = folder.manifest()
    datasets: dict[str, dict[str, Entry]] = {}
    missing = 0
    for slot in manifest.slots:
        entry = datasets.setdefault(slot.dataset, {}).setdefault(slot.method, Entry(slot.method))
        entry.records[slot.seed] = folder.find(slot.key)
        missing += entry.records[slot.seed] is None
    for step in filter(None, map(folder.find, manifest.failed_steps)):
        datasets[step.inputs.dataset][step.inputs.method].failed_steps.append(step)
    comparisons = [
        Comparison(dataset, list(entries.values()), manifest.suites.get(dataset, ""))
        for dataset, entries in datasets.items()
        if any(entry.finished for entry in entries.values())
    ]
    if not comparisons:
        raise BenchError(f"No trial in {folder.path} has finished. Repeat `bench run` to continue.")
    return Results(manifest, comparisons, missing)
