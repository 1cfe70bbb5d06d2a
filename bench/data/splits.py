"""Which rows train and which test, and in what order they are stored."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.data import store
from bench.data.outcome import Findings
from bench.data.spec import DataSpec, Split
from bench.data.targets import Target
from bench.errors import BenchError

MAX_QUERY_ROWS = 10_000  # LightGBM's NDCG stops here


@dataclass(frozen=True)
class Rows:
    """Everything known about each row except its features."""

    target: Target
    lengths: list[int]  # rows in the data file and, if there is one, in the test file
    weight: np.ndarray | None = None
    block: np.ndarray | None = None  # the row's query or group
    time: np.ndarray | None = None
    offset: np.ndarray | None = None


def split_and_save(rows: Rows, spec: DataSpec, folder: Path, findings: Findings) -> dict[str, np.ndarray]:
    """Save all but `x` for both parts, and return each part's row numbers in stored order."""
    split, target = spec.split or Split(), rows.target
    usable = np.flatnonzero(~np.isnan(target.y)).astype(np.int32)
    if split.time and rows.time is not None and np.isnan(rows.time[usable]).any():
        raise BenchError(f"The time column {split.time!r} is empty in some rows. Fill or remove them.")
    if rows.block is not None and np.isnan(rows.block[usable]).any():
        raise BenchError(
            f"The column {spec.query or split.group!r} is empty in some rows. Fill or remove them."
        )
    if rows.offset is not None and len(bad := usable[~np.isfinite(rows.offset[usable])]):
        raise BenchError(f"The offset {spec.offset!r} is empty or infinite in data row {bad[0] + 1:,}.")

    rng = np.random.default_rng(split.seed)
    order, block = _arrange(rows, rng.permutation(usable), rng)
    strata = target.y if target.labels and split.stratify and block is None else None
    if split.file or split.last:
        train, test, how = _fixed(rows, order, block, split)
    else:
        train, test, how = _drawn(_stratified(order, strata), block, spec)
    _refuse_unseen_classes(target, train, test, split)
    if spec.rows and spec.rows < len(train):
        train = _capped(_stratified(train, strata), block, spec.rows, latest=bool(split.time))
    elif spec.rows and spec.rows > len(train):
        findings.notes.append(
            f"{spec.rows:,} training rows were asked for, but there are only {len(train):,}."
        )
    if strata is not None:
        # Stratified order repeats the classes in a pattern, which a learner must not get to see.
        train = rng.permutation(train)
        how += ", class by class" if not (split.file or split.last) else ""
    findings.split = how
    findings.lines.append(f"split: {how}")

    parts = {"train": train, "test": test}
    for part, index in parts.items():
        weight = None if rows.weight is None else rows.weight[index]
        blocks = None if block is None else _runs(block[index])
        _check(part, target, index, weight, blocks, findings)
        y = target.y[index].astype(np.float32)
        offset = None if rows.offset is None else rows.offset[index].astype(np.float64)
        store.save(folder, part, y=y, weight=weight, blocks=blocks, offset=offset)
    return parts


def _arrange(rows: Rows, order: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray | None]:
    """Bring shuffled rows into runs that must stay together. Returns the order and each row's run."""
    block = rows.time if rows.block is None else rows.block
    if block is None:
        return order, None
    if rows.block is not None and len(rows.lengths) > 1:  # two files may number their queries alike
        block = 2 * block + np.repeat([0, 1], rows.lengths)
    codes = np.unique(block[order], return_inverse=True)[1]
    if rows.time is None:
        start = rng.random(codes.max() + 1)
    else:
        start = np.full(codes.max() + 1, np.inf)
        np.minimum.at(start, codes, rows.time[order])
    return order[np.lexsort((codes, start[codes]))], block


def _stratified(order: np.ndarray, strata: np.ndarray | None) -> np.ndarray:
    """An order in which every head and tail has the classes in proportion, led by one row of each."""
    if strata is None:
        return order
    classes = strata[order].astype(np.int16)
    counts = np.bincount(classes)
    position = np.empty(len(order), dtype=np.float32)
    spread = [np.where(np.arange(n) == 0, 0, (np.arange(n, dtype=np.float32) + 0.5) / n) for n in counts if n]
    position[np.argsort(classes, kind="stable")] = np.concatenate(spread)
    return order[np.argsort(position, kind="stable")]  # the default sort breaks ties differently on each CPU


def _fixed(
    rows: Rows, order: np.ndarray, block: np.ndarray | None, split: Split
) -> tuple[np.ndarray, np.ndarray, str]:
    first_test_row = sum(rows.lengths) - (split.last or rows.lengths[-1])
    train, test = order[order < first_test_row], order[order >= first_test_row]
    how = f"the last {split.last:,} rows are the test set" if split.last else "a second file is the test set"
    if not len(train) or not len(test):
        raise BenchError(f"Of {len(order):,} rows with a target, none are left for one part if {how}.")
    if block is not None and np.isin(block[test], block[train]).any():
        raise BenchError(f"A query would be cut in two if {how}.")
    return train, test, how


def _drawn(order: np.ndarray, block: np.ndarray | None, spec: DataSpec) -> tuple[np.ndarray, np.ndarray, str]:
    split = spec.split or Split()
    cut = len(order) - split.test_rows(len(order))
    if cut < 1:
        raise BenchError(f"The test set would take all {len(order):,} rows. Make 'test' smaller.")
    how = "rows drawn at random"
    if block is not None:
        key = split.time or split.group or spec.query or "qid"
        if len(runs := _runs(block[order])) < 2:
            raise BenchError(f"The rows cannot be split by {key!r}, which is the same in all of them.")
        cut = store.nearest_boundary(runs, cut)[1]
        how = f"the latest rows by {key!r} are the test set" if split.time else f"at random, by {key!r}"
    return order[:cut], order[cut:], how


def _refuse_unseen_classes(target: Target, train: np.ndarray, test: np.ndarray, split: Split) -> None:
    """A split may strand a rare class. In a second file, or for most rows, the labels do not match."""
    if not target.labels:
        return
    known = np.unique(target.y[train])
    unseen = target.y[test][~np.isin(target.y[test], known)]
    if len(unseen) > (0 if split.file else len(test) / 2):
        new, old = ([target.labels[int(y)] for y in np.unique(ys)[:10]] for ys in (unseen, known))
        raise BenchError(
            f"The test rows have classes that no training row has: {new} against {old}. "
            "Spell them alike, or remove those rows."
        )


def _capped(train: np.ndarray, block: np.ndarray | None, cap: int, latest: bool) -> np.ndarray:
    """At most `cap` rows in whole runs (but one run at least); in time order, the most recent."""
    step = -1 if latest else 1
    train = train[::step]
    if block is not None:
        ends = np.cumsum(_runs(block[train]))
        cap = int(ends[max(int(np.searchsorted(ends, cap, side="right")) - 1, 0)])
    return train[:cap][::step]


def _runs(values: np.ndarray) -> np.ndarray:
    return np.diff(np.flatnonzero(np.r_[True, values[1:] != values[:-1], True])).astype(np.int32)


def _check(
    part: str,
    target: Target,
    index: np.ndarray,
    weight: np.ndarray | None,
    blocks: np.ndarray | None,
    findings: Findings,
) -> None:
    if weight is not None and not (np.isfinite(weight).all() and weight.min() >= 0 and weight.any()):
        raise BenchError("Weights must be present, finite, not negative, and not all zero.")
    if target.task == "ranking" and blocks is not None and blocks.max() > MAX_QUERY_ROWS:
        raise BenchError(f"A query has {blocks.max():,} rows; the limit is {MAX_QUERY_ROWS:,}.")
    if not target.labels:
        return
    counts = np.bincount(target.y[index].astype(np.int16), minlength=len(target.labels))
    if np.count_nonzero(counts) == 1:
        raise BenchError(
            f"The {part} set would hold a single class, {target.labels[counts.argmax()]!r}. "
            "Use more rows or another split."
        )
    if absent := [repr(label) for label, count in zip(target.labels, counts, strict=True) if not count]:
        findings.notes.append(f"Classes with no row in the {part} set: {', '.join(absent[:10])}.")
