"""Simulated binary tables of the shapes that are hard to speed up: wide, repetitive, and rich in categories.

What a table's training and test rows share is drawn from the first part of the seed alone.
"""

from collections.abc import Iterator

import numpy as np

Chunks = Iterator[tuple[np.ndarray, np.ndarray]]

ROWS_PER_CHUNK = 2**12
WIDE_COLUMNS, USEFUL_COLUMNS, PAIRS = 500, 50, 10
RECORDS, KINDS, COUNTERS = 100_000, 60, 20
CATEGORIES, CATEGORY_COLUMNS, NUMBERS = 5000, [0, 1], 6


def wide(rows: int, seed: list[int]) -> Chunks:
    """The k-th useful column is a slope, a step or a bend of strength 1 / sqrt(k). Some also act in pairs."""
    shared, rng = np.random.default_rng([seed[0], 2]), np.random.default_rng(seed)
    useful = shared.choice(WIDE_COLUMNS, USEFUL_COLUMNS, replace=False)
    strength = shared.choice([-1, 1], USEFUL_COLUMNS) / np.sqrt(np.arange(1, USEFUL_COLUMNS + 1))
    corner = shared.uniform(-1, 1, USEFUL_COLUMNS)
    left, right = shared.choice(useful, (2, PAIRS), replace=False)
    for first in range(0, rows, ROWS_PER_CHUNK):
        x = rng.standard_normal((ROWS_PER_CHUNK, WIDE_COLUMNS), dtype=np.float32)
        past = x[:, useful] - corner
        effects = np.choose(np.arange(USEFUL_COLUMNS) % 3, [x[:, useful], np.sign(past), np.abs(past) - 1])
        label = (
            rng.logistic((effects * strength).sum(axis=1) + 0.3 * (x[:, left] * x[:, right]).sum(axis=1)) > 0
        )
        yield x[: rows - first], label[: rows - first]


def duplicates(rows: int, seed: list[int]) -> Chunks:
    """Rows repeat records by Zipf's law. The kind of a record sets its label and its usual counts."""
    shared, rng = np.random.default_rng([seed[0], 2]), np.random.default_rng(seed)
    kind = shared.choice(KINDS, RECORDS, p=_zipf(KINDS, 1.5))
    centre = shared.normal(shared.normal(1, 1.5, COUNTERS), 1, (KINDS, COUNTERS))
    spread = shared.uniform(0, 1.5, (KINDS, COUNTERS))
    records = np.exp(shared.normal(centre[kind], spread[kind])).round().astype(np.float32)
    chances = _zipf(RECORDS, 1)
    for first in range(0, rows, ROWS_PER_CHUNK):
        drawn = rng.choice(RECORDS, ROWS_PER_CHUNK, p=chances)[: rows - first]
        yield records[drawn], kind[drawn] % 2


def categories(rows: int, seed: list[int]) -> Chunks:
    """The log odds add an effect per category, a product per pair, and a function of the numbers."""
    effect, affinity = np.random.default_rng([seed[0], 2]).standard_normal((2, 2, CATEGORIES))
    rng = np.random.default_rng(seed)
    for first in range(0, rows, ROWS_PER_CHUNK):
        a, b = rng.integers(CATEGORIES, size=(2, ROWS_PER_CHUNK))
        x = rng.standard_normal((NUMBERS, ROWS_PER_CHUNK))
        by_category = 0.7 * effect[0, a] + 0.5 * effect[1, b] + 0.3 * affinity[0, a] * affinity[1, b]
        label = (
            rng.logistic(by_category + (x[0] + np.sin(2 * x[1]) + x[2] * x[3]) / 2 + x[2:4].sum(axis=0) / 4)
            > 0
        )
        yield np.column_stack([a, b, *x]).astype(np.float32)[: rows - first], label[: rows - first]


def _zipf(count: int, exponent: float) -> np.ndarray:
    shares = np.arange(1.0, count + 1) ** -exponent
    return shares / shares.sum()
