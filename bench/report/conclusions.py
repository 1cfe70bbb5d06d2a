"""The sentences that open a report: who won, and by how much."""

from collections.abc import Iterator

import pandas as pd

from bench.analysis.entry import Entry
from bench.analysis.results import LOSS_MARGIN, Comparison, Results
from bench.analysis.statistics import CLEAR_MARGIN, FASTER, HIGHER_LOSS, NEVER, verdict
from bench.report.tables import metric_title
from bench.report.text import change, names, number, ratio, ratio_with_interval

SAME_LOSS = 1.001


def conclusions(results: Results, suites: dict[str, pd.DataFrame]) -> list[str]:
    """`suites` holds the geometric means of each suite of data sets."""
    sentences = [text for name, means in suites.items() for text in _openings(results.suite(name), means)]
    for comparison in results.comparisons:
        if comparison.tuned:
            sentences.append(_tuned_conclusion(comparison))
            continue
        if comparison.has_job:
            sentences.append(_job_conclusion(comparison))
        if comparison.has_target:
            sentences.append(_target_conclusion(comparison))
    return sentences


def _openings(suite: list[Comparison], means: pd.DataFrame) -> Iterator[str]:
    if not suite[1:]:
        return
    sets, everywhere = (
        " ".join(f"{len(suite)} {suite[0].suite} data sets".split()),
        means[means["datasets"] == len(suite)],
    )
    if suite[0].tuned:
        for _, best in everywhere.dropna(subset="loss_vs_gbdt").nsmallest(1, "loss_vs_gbdt").iterrows():
            yield (
                f"Across the {sets}, {best['method']} had the lowest test loss after tuning: "
                f"{change(best['loss_vs_gbdt'])} against gbdt's (geometric mean)."
            )
        return
    yardsticks = {
        "job_speedup": ("finished the whole job", everywhere[everywhere["loss_vs_gbdt"] <= LOSS_MARGIN]),
        "speedup": ("reached gbdt's test loss", everywhere),
    }
    for figure, (feat, rivals) in yardsticks.items():
        for _, best in rivals.dropna(subset=figure).nlargest(1, figure).iterrows():
            if best[figure] <= CLEAR_MARGIN:
                yield f"No method {feat} clearly sooner than gbdt across all {sets}."
                continue
            yield (
                f"Across the {sets}, {best['method']} {feat} soonest: {ratio(best[figure])} as fast as gbdt "
                f"and {ratio(best[f'{figure}_vs_peer'])} as fast as each set's fastest peer "
                f"(geometric means). At worst its loss differs by {change(best['highest_loss_vs_gbdt'])}."
            )


def _job_conclusion(comparison: Comparison) -> str:
    winner, baseline = comparison.winner, comparison.baseline
    if winner is None:
        return f"On {comparison.dataset}, gbdt did not finish the job, so there is nothing to compare with."
    seconds, metric = number(baseline.job_time().median), metric_title(baseline.metric_name)
    if winner is baseline:
        text = f"On {comparison.dataset}, no method did the whole job clearly sooner than gbdt: {seconds} s"
        text += f", with {metric} {baseline.metric:#.5g}." if metric else "."
    else:
        text = (
            f"On {comparison.dataset}, {winner.method} finished the whole job in "
            f"{number(winner.job_time().median)} s against gbdt's {seconds} s, a speed-up of "
            f"{ratio_with_interval(winner.job_speedup(baseline))}."
        )
        if metric:
            text += f" Its {metric} is {winner.metric:#.5g} against gbdt's {baseline.metric:#.5g}."
        text += (
            f" Its loss differs from gbdt's by {change(winner.loss_ratio(baseline)) or 'an undefined share'}."
        )
        others = [entry for entry in comparison.job_ranking if entry is not winner]
        if close := [entry.method for entry in others if verdict(winner.job_speedup(entry)) != FASTER]:
            text += f" There is no clear difference between it and {names(close)}."
    if worse := [entry for entry in comparison.entries if comparison.job_verdict(entry) == HIGHER_LOSS]:
        losses = (
            f"{e.method} ({change(e.loss_ratio(baseline))}, in {number(e.job_time().median)} s)"
            for e in worse
        )
        text += f" Left out for a loss more than 1% above gbdt's: {names(losses)}."
    return text


def _target_conclusion(comparison: Comparison) -> str:
    winner, baseline = comparison.target_winner, comparison.baseline
    opening = f"On {comparison.dataset}" + ", counting training alone" * comparison.has_job
    if winner is None:
        return f"On {comparison.dataset}, gbdt gave no result, so there is no target to compare with."
    seconds = number(baseline.time().median)
    if winner is baseline:
        text = f"{opening}, no method reached gbdt's loss clearly sooner than its {seconds} s."
    else:
        speedup = "a median speed-up, seed by seed," if winner.median_of_ratios else "a speed-up"
        text = (
            f"{opening}, {winner.method} reached gbdt's test loss in "
            f"{number(winner.time().median)} s against gbdt's {seconds} s, {speedup} of "
            f"{ratio_with_interval(winner.speedup(baseline))}, or "
            f"{ratio(winner.speedup(baseline, binning=True).median)} with binning."
        )
        if not comparison.has_job:
            difference = change(winner.loss_ratio(baseline)) or "an undefined share"
            text += f" After all rounds its loss differs from gbdt's by {difference}."
        others = [entry for entry in comparison.ranking if entry is not winner]
        if close := [entry.method for entry in others if verdict(winner.speedup(entry)) != FASTER]:
            text += f" There is no clear difference between it and {names(close)}."
    if never := [entry for entry in comparison.entries if comparison.verdict(entry) == NEVER]:
        always = all(run.rounds_to_target is None for e in never for run in e.runs.values())
        how = "never reached" if always else "missed, in half the seeds or more,"
        text += f" That loss was {how} by {names(entry.method for entry in never)}."
    return text


def _tuned_conclusion(comparison: Comparison) -> str:
    def result(entry: Entry) -> str:
        return f"{entry.loss:#.5g} in {number(entry.train_seconds)} s"

    winner, baseline = comparison.winner, comparison.baseline
    if winner is None:
        return f"On {comparison.dataset}, no tuned method finished with every seed."
    text = f"On {comparison.dataset}, {winner.method} had the lowest test loss after tuning: {result(winner)}"
    text += f", against gbdt's {result(baseline)}." if baseline.scored and baseline is not winner else "."
    close = [e for e in comparison.measured if e is not winner and e.loss <= winner.loss * SAME_LOSS]
    if close:
        text += f" Within 0.1% of that loss: {names(f'{e.method} ({result(e)})' for e in close)}."
    return text
