"""The simulated cards: chunks of rows from a seed, written straight into a cache entry."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from bench.data import cache, hard_sims, higgs_sim, signal_sim, store
from bench.data.cards import Card
from bench.data.outcome import Findings, Shape
from bench.data.spec import DataSpec, Split, Task
from bench.errors import BenchError, near_miss

Chunks = Iterator[tuple[Any, np.ndarray]]

QUERY_ROWS = 100
GRADE_EDGES = (0.8, 1.9, 2.8)  # about 49%, 34%, 14% and 3% of the rows get the grades 0 to 3
FIELDS, HASH_BITS, ZIPF_EXPONENT, CLICKS_PER_CHUNK = 24, 16, 1.25, 2**14
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing: 2^64 over the golden ratio


def ranked_collisions(rows: int, seed: list[int]) -> Chunks:
    """Relevance rises with being signal and with the lepton's momentum, and is blurred."""
    rng = np.random.default_rng([*seed, 1])
    for x, signal in higgs_sim.simulate(rows, seed):
        relevance = 1.5 * signal + np.log(x[:, 0] / 50) + 0.7 * rng.standard_normal(len(x))
        yield x, np.digitize(relevance, GRADE_EDGES)


def clicks(rows: int, seed: list[int]) -> Chunks:
    """One token per field, hashed. The log odds add an effect per column and per pair of fields."""
    # The effects are the same for the training and the test rows, whose seeds differ in their last part.
    effect, affinity = np.random.default_rng([seed[0], 2]).standard_normal((2, 2**HASH_BITS))
    rng = np.random.default_rng(seed)
    for first in range(0, rows, CLICKS_PER_CHUNK):
        tokens = rng.zipf(ZIPF_EXPONENT, (CLICKS_PER_CHUNK, FIELDS)).astype(np.uint64)
        keys = tokens * FIELDS + np.arange(FIELDS, dtype=np.uint64)
        columns = np.right_shift(keys * HASH_FACTOR, 64 - HASH_BITS).astype(np.int32)
        pairs = affinity[columns[:, ::2]] * affinity[columns[:, 1::2]]
        log_odds = -2 + 0.3 * effect[columns].sum(axis=1) + 0.2 * pairs.sum(axis=1)
        clicked = log_odds > rng.logistic(size=CLICKS_PER_CHUNK)
        stored = np.ones(columns.size, np.float32), columns.ravel(), np.arange(0, columns.size + 1, FIELDS)
        x = csr_matrix(stored, shape=(CLICKS_PER_CHUNK, 2**HASH_BITS))
        x.sum_duplicates()
        yield x[: rows - first], clicked[: rows - first]


SIMULATIONS: dict[str, Callable[[int, list[int]], Chunks]] = {
    "higgs-sim": higgs_sim.simulate,
    "ranking-sim": ranked_collisions,
    "clicks-sim": clicks,
    "wide-sim": hard_sims.wide,
    "duplicates-sim": hard_sims.duplicates,
    "categories-sim": hard_sims.categories,
}
CATEGORICAL = {"categories-sim": hard_sims.CATEGORY_COLUMNS}


def _simulation(card: Card, target: str | None) -> tuple[Task, Callable[[int, list[int]], Chunks]]:
    if card.name in SIMULATIONS:
        if target:
            raise BenchError(f"{card.name} is simulated and does not take 'target'.")
        return card.task, SIMULATIONS[card.name]
    if (target := target or "real") not in signal_sim.TARGETS:
        raise BenchError(f"{card.name} has no target {target!r}.{near_miss(target, signal_sim.TARGETS)}")
    return signal_sim.TARGETS[target][0], partial(signal_sim.simulate, target=target)


def build_simulated(card: Card, spec: DataSpec, folder: Path, findings: Findings) -> Shape:
    split, rows = spec.split or Split(), spec.rows or card.train_rows
    keys = ("positive", "top_classes", "weight", "offset", "query", "drop", "categorical", "sparse")
    unusable = [key for key in keys if getattr(spec, key)]
    unusable += [key for key in ("time", "group", "file") if getattr(split, key)]
    if card.name in CATEGORICAL and spec.categories == "onehot":
        unusable.append("categories: onehot")
    if unusable:
        raise BenchError(f"{card.name} is simulated and does not take {unusable[0]!r}.")
    task, simulate = _simulation(card, spec.target)
    if spec.task not in (None, task):
        raise BenchError(f"{card.name} is simulated as {task} and does not take the task {spec.task}.")
    sizes = {"train": rows, "test": split.last or split.test_rows(rows, training_only=True)}
    bytes_per_row = 4 + (8 * FIELDS + 4 if simulate is clicks else 4 * card.features)
    cache.require_space(sum(sizes.values()) * bytes_per_row, f"{rows:,} rows of {card.name}")
    # Each part has a stream of its own, so the test rows are the same whatever the training size.
    for stream, (part, size) in enumerate(sizes.items()):
        with store.RowWriter(folder, part) as writer:
            for x, y in simulate(size, [split.seed, stream]):
                writer.write(x, y=y.astype(np.float32))
        if task == "ranking":
            store.save(folder, part, blocks=np.bincount(np.arange(size) // QUERY_ROWS).astype(np.int32))
    findings.lines.append(f"task: {task}, on simulated rows (seed {split.seed})")
    labels = {"binary": ["0", "1"], "multiclass": ["0", "1", "2"]}.get(task, [])
    sparse = not isinstance(x, np.ndarray)
    categorical = CATEGORICAL.get(card.name, []) if spec.categories == "native" else []
    return Shape(task, len(labels), rows, sizes["test"], card.features, categorical, sparse, labels=labels)
