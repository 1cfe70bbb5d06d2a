"""What a reader must know of the results: warnings, facts, notes and the method."""

from typing import Any

import numpy as np

from bench.analysis.results import Comparison, Results
from bench.analysis.statistics import coverage
from bench.methods.catalog import SAMPLE_RATES
from bench.report.text import names

EARLY_BEST = 0.25  # of the rounds
SHORT_SECONDS = 0.05
MAX_SETTING = 60  # characters


def title(results: Results) -> str:
    """Says so whenever the data is not what the config's name suggests."""
    data = [comparison.inputs.data for comparison in results.comparisons]
    marks = [
        d.name + " (simulated)" * d.simulated + (f" in place of {d.stand_in_for}" if d.stand_in_for else "")
        for d in data
        if d.simulated or d.stand_in_for
    ]
    joint = ": " if len(marks) == len(data) else ", including "
    return results.manifest.name + (joint + names(marks) if marks else "")


def warnings(results: Results) -> list[str]:
    records = results.records
    found = [
        note for c in results.comparisons if c.inputs.data.stand_in_for for note in c.inputs.data.notes[:1]
    ]
    if results.missing:
        found.append(f"{results.missing} of {len(results.manifest.slots)} trials have not run yet.")
    if diverged := [each.dataset for each in results.comparisons if each.baseline_diverged]:
        found.append(
            f"On {names(diverged)}, gbdt ended at more than twice the lowest loss seen, as it does when it "
            "diverges. Ratios to it say little there, and count in no mean across data sets."
        )
    if busy := sum(record.outcome.busy for record in records):
        found.append(
            f"The machine was busy with other work during {busy} of {len(records)} trials, so their times "
            "may be too long. Repeat the run with --fresh when it is quiet."
        )
    if any(record.inputs.threads > record.inputs.machine.cores for record in records):
        found.append("Some trials used more threads than the machine has cores.")
    entries = [entry for comparison in results.comparisons for entry in comparison.measured]
    if idle := [e.method for e in entries if e.usage(lambda run: run.threads_used) < e.inputs.threads]:
        found.append(f"Fewer threads worked than were asked for in {names(idle)}: see threads_used.")
    waits = {
        c.dataset: c.baseline.time() if c.has_target else c.baseline.job_time() for c in results.comparisons
    }
    if short := [dataset for dataset, wait in waits.items() if wait.median < SHORT_SECONDS]:
        found.append(f"On {names(short)}, gbdt takes only milliseconds: start-up costs decide the times.")
    if steps := results.failed_steps:
        affected = names(step.inputs.method for step in steps)
        found.append(f"Tuning steps that failed: {len(steps)}. That left fewer settings for {affected}.")
    problems: dict[tuple[str, str], list[str]] = {}
    for record in records + steps:
        if record.outcome.status != "ok":
            problems.setdefault((record.outcome.status, record.outcome.reason), []).append(
                record.inputs.method + " in tuning" * (record.inputs.validation is not None)
            )
    found += [
        f"{status.replace('_', ' ').capitalize()}: {names(methods)} ({reason})."
        for (status, reason), methods in problems.items()
    ]
    return list(dict.fromkeys(found))


def facts(comparison: Comparison) -> str:
    inputs, data = comparison.inputs, comparison.inputs.data
    task = f"{data.classes} classes" if data.task == "multiclass" else data.task
    job = dict(inputs.job)
    shared = {"objective": job.pop("objective", None)} | inputs.tree | job.pop("params", {}) | job
    settings = ", ".join(
        f"{key} {_setting(value)}"
        for key, value in shared.items()
        if value is not None and (key != "multiclass" or data.task == "multiclass")
    )
    return (
        f"{'Simulated data' if data.simulated else 'Data'}: {data.train_rows:,} training and "
        f"{data.test_rows:,} test rows, {data.features:,} features, {task}. "
        f"Settings of gbdt: {settings}. Threads: {inputs.threads}. Seeds: {len(comparison.baseline.records)}."
        + (f" Split: {data.split}." if data.split else "")
        + (f" Source: {data.credit}." if data.credit else "")
    )


def _setting(value: Any) -> str:
    text = (
        " ".join(map(str, value))
        if isinstance(value, list)
        else f"{value:.4g}"
        if isinstance(value, float)
        else str(value)
    )
    return text if len(text) <= MAX_SETTING else f"{text[:MAX_SETTING]}..."


def notes(comparison: Comparison) -> list[str]:
    data, baseline = comparison.inputs.data, comparison.baseline
    found = data.notes[bool(data.stand_in_for) :]  # a stand-in's first note is among the warnings
    if peer := comparison.job_peer:
        found.append(f"The fastest peer on the whole job, within 1% of gbdt's loss, is {peer.method}.")
    if peer := comparison.fastest_peer:
        found.append(f"The fastest peer{' to equal loss' * comparison.has_job} is {peer.method}.")
    best_round = baseline.median(lambda run: float(np.argmin(run.losses)) + 1)
    if (
        baseline.runs
        and "early_stopping" not in comparison.inputs.job
        and best_round < EARLY_BEST * baseline.rounds
    ):
        found.append(
            f"The test loss of gbdt was lowest at round {best_round:.0f} of {baseline.rounds}, so the target "
            "comes early. Smaller trees or a lower learning rate would make a more telling comparison."
        )
    for entry in comparison.measured:
        found += [note for run in (*entry.jobs.values(), *entry.runs.values()) for note in run.notes]
        if (steps := entry.inputs.tuning_steps) is not None:
            tree, params = entry.inputs.tree, entry.inputs.params
            rates = "".join(f", {name} {params[name]:.3g}" for name in SAMPLE_RATES if name in params)
            found.append(
                f"Tuned {entry.method}, best of {steps} settings: {tree['rounds']} rounds, learning rate "
                f"{tree['learning_rate']:.3g}, {tree['num_leaves']} leaves, hessian "
                f"{tree['min_sum_hessian_in_leaf']:.3g}, L2 {tree['lambda_l2']:.3g}{rates}."
            )
    return list(dict.fromkeys(found))


def how_measured(results: Results) -> list[str]:
    seeds = min(len(comparison.baseline.records) for comparison in results.comparisons)
    manifest, lines = results.manifest, []
    if any(comparison.has_job for comparison in results.comparisons):
        lines.append(
            "The whole job is timed as a script runs it, in a fresh process: from the table in memory "
            "through binning, training, validation and early stopping to the raw scores of the test rows, "
            "which give its loss and metrics. A job whose loss is more than 1% above gbdt's cannot win."
        )
    if any(comparison.has_target for comparison in results.comparisons):
        lines.append(
            "Time to equal loss ends at gbdt's lowest test loss plus 0.1%, seed by seed. That clock covers "
            "creating the booster and its updates. Binning is timed apart, and scoring is off the clock. "
            "Unless a layout is forced, creating a stock LightGBM booster includes its test of two histogram "
            "layouts, which AdaGBDT skips on dense data."
        )
    paired = results.comparisons[0].baseline.median_of_ratios
    speedups = (
        "speed-ups are medians over seeds" if paired else "are medians over seeds, and speed-ups their ratios"
    )
    lines += [
        f"Times {'and ' * paired}{speedups}. With {seeds} seeds, the interval in brackets holds the "
        f"true median {coverage(seeds):.0%} of the time. A method is faster or slower only if its whole "
        "interval is more than 5% away from gbdt."
        if seeds > 1
        else "A data set with one seed has no intervals: its verdicts rest on single timings.",
        "Losses are means over seeds, with Student's interval for their ratio to gbdt's. "
        + ("Each seed has a split of its own. " if manifest.resplit else "All seeds share one split. ")
        + "A peer is any method other than AdaGBDT's. Peak memory is that of the whole process, training "
        "data included. Rows used are counted, not assumed. They are unknown for XGBoost's and CatBoost's "
        "samplers, which do not expose them.",
    ]
    if count := manifest.tuning_trials:
        tried = f"{count} settings"
        if manifest.tuning_seconds:
            tried = f"the settings that it could bin and train in {manifest.tuning_seconds:g} s"
        lines.append(
            f"Each method tried {tried} on a validation split. Its best, with the best number of "
            "rounds, was then trained on all training rows and scored on the test rows. The lowest "
            "test loss wins: tuning did not seek speed."
        )
    machines: dict[str, list[str]] = {}
    for comparison in results.comparisons:
        m = comparison.inputs.machine
        text = f"{m.cpu}, {m.cores} cores, {m.memory_gb} GB, {m.system}, Python {m.python}"
        machines.setdefault(text, []).append(comparison.dataset)
    lines += [
        f"Machine{f' for {names(datasets)}' if len(machines) > 1 else ''}: {text}."
        for text, datasets in machines.items()
    ]
    versions = {f"{k} {v}".strip() for r in results.records for k, v in r.inputs.build.versions.items()}
    return [*lines, f"Libraries: {', '.join(sorted(versions))}."]
