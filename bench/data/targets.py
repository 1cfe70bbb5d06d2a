"""The task and the labels, from the target column."""

from dataclasses import dataclass

import numpy as np

from bench.data.columns import Column
from bench.data.outcome import Findings
from bench.data.spec import DataSpec, Task
from bench.data.spellings import alike, both
from bench.errors import BenchError, near_miss

MAX_CLASSES = 1000
MAX_INFERRED_CLASSES = 30  # more whole numbers than this are taken for a quantity
ROWS_PER_INFERRED_CLASS = 5
RARE_SHARE = 0.02  # of the rows, which the largest of a column of counts stays under
MAX_RELEVANCE = 30  # LightGBM's default label_gain ends here
CLASSES_SHOWN = 10
MIN_ROWS_ABOVE_TOTAL = 10


@dataclass(frozen=True)
class Target:
    task: Task
    y: np.ndarray  # NaN where it is missing
    labels: list[str]  # of the classes


def read_target(column: Column, spec: DataSpec, has_queries: bool, findings: Findings) -> Target:
    name, known = column.name, ~np.isnan(column.values)
    if column.doubtful:
        raise BenchError(
            f"In the target {name!r}, {column.doubtful[0]!r} may be a class or mark a missing value. "
            "Add it to 'not_missing' to keep those rows, or to 'missing' to leave them out."
        )
    distinct, counts = np.unique(column.values[known], return_counts=True)
    if not len(distinct):
        raise BenchError(f"The target {name!r} has no values.")
    if not known.all():
        findings.notes.append(f"Rows left out because their target is missing: {(~known).sum():,}.")
    if spec.top_classes and spec.top_classes < len(distinct):
        top = np.sort(np.argsort(-counts, kind="stable")[: spec.top_classes])
        findings.notes.append(
            f"Only the {len(top):,} commonest of the {len(distinct):,} classes of {name!r} are used, "
            f"which have {counts[top].sum() / counts.sum():.0%} of the rows."
        )
        distinct, counts, known = distinct[top], counts[top], np.isin(column.values, distinct[top])
    if len(distinct) == 1:
        raise BenchError(f"The target {name!r} has a single class or value, {column.shown(distinct[0])!r}.")
    if column.kind == "date" or np.abs(distinct).max() > np.finfo(np.float32).max:
        raise BenchError(f"The target {name!r} holds dates, or numbers that are infinite or beyond 3e38.")
    _refuse_totals_row(column)
    whole = bool((distinct == np.round(distinct)).all())
    task = "binary" if spec.positive is not None else spec.task
    if spec.top_classes and len(distinct) > 2:
        task = task or "multiclass"
    task = task or ("ranking" if has_queries else _infer(column, distinct, counts, whole, findings))

    if task in ("regression", "ranking"):
        if column.kind == "text":
            words = [column.shown(value) for value in (distinct[0], distinct[-1])]
            raise BenchError(
                f"A {task} target must hold numbers, but {name!r} has {words[0]!r} to {words[1]!r}."
            )
        if task == "ranking" and not has_queries:
            raise BenchError("Ranking needs queries: name the 'query' column, or give LibSVM rows a qid.")
        if task == "ranking" and not (whole and distinct[0] >= 0 and distinct[-1] <= MAX_RELEVANCE):
            raise BenchError(
                f"A ranking target must hold whole numbers from 0 to {MAX_RELEVANCE}; {name!r} does not."
            )
        findings.lines.append(f"task: {task} on {name!r}, from {distinct[0]:g} to {distinct[-1]:g}")
        return Target(task, column.values, [])

    if len(distinct) > MAX_CLASSES or (len(distinct) > CLASSES_SHOWN and np.median(counts) == 1):
        raise BenchError(
            f"The target {name!r} has {len(distinct):,} different values, such as "
            f"{column.shown(distinct[0])!r}, in {counts.sum():,} rows. Classes have to repeat, and the "
            f"limit is {MAX_CLASSES:,} of them."
        )
    labels = [column.shown(value) for value in distinct]
    y = np.searchsorted(distinct, column.values).astype(np.float32)
    if spec.positive is not None:
        chosen = _positive_index(column, labels, spec)
        y = (y == chosen).astype(np.float32)
        labels, counts = (
            ["the rest", labels[chosen]],
            np.array([counts.sum() - counts[chosen], counts[chosen]]),
        )
    if task == "binary" and len(labels) > 2:
        raise BenchError(
            f"The target {name!r} has {len(labels)} classes. "
            "Set 'positive' to one of them, or 'task: multiclass'."
        )
    y[~known] = np.nan
    shares = [f"{label!r} {count / counts.sum():.1%}" for label, count in zip(labels, counts, strict=True)]
    listed = ", ".join(shares[:CLASSES_SHOWN]) + (", ..." if len(shares) > CLASSES_SHOWN else "")
    detail = f"{labels[1]!r} is positive" if task == "binary" else f"{len(labels)} classes"
    findings.lines.append(f"task: {task} on {name!r}, {detail}: {listed}")
    if column.remark:
        findings.notes.append(column.remark)
    return Target(task, y, labels)


def _infer(column: Column, distinct: np.ndarray, counts: np.ndarray, whole: bool, findings: Findings) -> Task:
    if len(counts) == 2:
        return "binary"
    if column.kind == "text":
        return "multiclass"
    if not whole or len(counts) > MAX_INFERRED_CLASSES or counts.mean() < ROWS_PER_INFERRED_CLASS:
        return "regression"
    counted = _look_counted(distinct, counts)
    taken, other = ("counts", "multiclass") if counted else ("classes", "regression")
    findings.notes.append(
        f"The numbers in {column.name!r} were taken for {taken}. If they are not, set 'task: {other}'."
    )
    return "regression" if counted else "multiclass"


def _look_counted(distinct: np.ndarray, rows: np.ndarray) -> bool:
    """Counts thin out: past the commonest, each is rarer than the last. Labels have no reason to."""
    from_nothing = distinct[0] in (0, 1) or (distinct[0] > 0 and len(distinct) > CLASSES_SHOWN)
    if not from_nothing or np.diff(distinct).min() > 1:
        return False
    # Zero is left aside, since many counts have a peak of their own there.
    above_zero = rows[distinct > 0]
    tail = above_zero[above_zero.argmax() :]
    rarest = np.minimum.accumulate(tail)
    falls = (tail - rarest <= 3 * np.sqrt(tail + rarest)).all()  # up to three standard errors
    return bool(falls and rows[-1] <= max(RARE_SHARE * rows.sum(), 3) and rows[-1] <= rows.max() / 5)


def _refuse_totals_row(column: Column) -> None:
    last, others = column.values[-1], column.values[:-1]
    if column.kind != "number" or np.isnan(last) or len(others) < MIN_ROWS_ABOVE_TOTAL:
        return
    if abs(last) > np.nanmax(np.abs(others)) and np.isclose(last, np.nansum(others), rtol=1e-4):
        raise BenchError(f"The last {column.name!r} is the sum of those above it. Remove the row of totals.")


def refuse_variants(column: Column, spec: DataSpec) -> None:
    """Features are unified, but what counts as right and wrong is for the user to say."""
    labels = [] if column.levels is None else column.levels.to_pylist()
    for first, second, *_ in ([labels[at] for at in group] for group in alike(labels) if len(group) > 1):
        if not (spec.task == "multiclass" and len(first) == 1):  # letters, as in handwriting
            raise BenchError(
                f"The target {column.name!r} has both {both(first, second)}. Spell them alike or, if "
                "they are different classes, list it under 'keep'."
            )


def _positive_index(column: Column, labels: list[str], spec: DataSpec) -> int:
    """A card's classes go by number, so that `positive` means the same in every copy of its data."""
    choices = [str(index) for index in range(len(labels))] if spec.card else labels
    wanted = str(spec.positive).casefold()
    # YAML turns an unquoted yes or no into a boolean, and a boolean column is read as 0 and 1.
    synonyms = {"true": ("yes", "on", "1"), "false": ("no", "off", "0")}.get(wanted, ())
    for spelling in (wanted, wanted.removesuffix(".0"), *synonyms):
        if spelling in (lowered := [choice.casefold() for choice in choices]):
            return lowered.index(spelling)
    raise BenchError(
        f"The target {column.name!r} has no class {spec.positive!r}.{near_miss(wanted, choices)}"
    )
