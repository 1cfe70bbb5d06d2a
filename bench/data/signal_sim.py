"""Simulated labels for every family of objectives, and hard cases for a sampler, from one smooth signal."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from bench.data.spec import Task

FEATURES, ROWS_PER_CHUNK = 20, 2**14

TARGETS: dict[str, tuple[Task, Callable[[Generator, np.ndarray], np.ndarray]]] = {
    "real": ("regression", lambda rng, s: rng.normal(s)),
    "amount": ("regression", lambda rng, s: rng.gamma(4, np.exp(s / 2) / 2)),
    "count": ("regression", lambda rng, s: rng.poisson(np.exp(s / 2))),
    "claims": ("regression", lambda rng, s: rng.gamma(rng.poisson(np.exp(s / 2)))),
    "share": ("regression", lambda rng, s: rng.binomial(4, expit(s)) / 4),
    "event": ("binary", lambda rng, s: rng.logistic(s) > 1.5),
    "grade": ("multiclass", lambda rng, s: np.digitize(rng.normal(s), [0, 1.5])),
    "sparse_counts": ("regression", lambda rng, s: rng.poisson(np.exp(s - 3))),
    "noise_free": ("regression", lambda _, s: s),
    "heavy_tails": ("regression", lambda rng, s: rng.lognormal(s / 2, 0.5)),
    "rare_event": ("binary", lambda rng, s: rng.logistic(1.5 * s) > 9.7),  # one row in a thousand
    "separable": ("binary", lambda rng, s: rng.normal(s, 0.02) > 0),
}


def simulate(rows: int, seed: list[int], target: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(seed)
    for first in range(0, rows, ROWS_PER_CHUNK):
        x = rng.standard_normal((ROWS_PER_CHUNK, FEATURES), dtype=np.float32)
        # Columns 2 and 3 also act alone: trees find a bare product by luck, which would swamp the result.
        signal = x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3] / 2 + x[:, 2:10].sum(axis=1) / 4
        yield x[: rows - first], TARGETS[target][1](rng, signal)[: rows - first]
