"""Time and peak memory of a whole job on simulated sparse rows of 30 values, as rows and columns grow."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import lightgbm as lgb
import numpy as np
from scipy import sparse

import adagbdt_ext

SHAPES = [(100_000, 100_000), (1_000_000, 100_000), (1_000_000, 1_000_000)]
VALUES = 30


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def job(rows: int, columns: int) -> str:
    """A column's chance of a value falls as one over its number, as that of a word does."""
    adagbdt_ext.register()
    before, rng = peak_megabytes(), np.random.default_rng(0)
    places = (columns ** rng.random((rows, VALUES), dtype=np.float32)).astype(np.int32) % columns
    starts = np.arange(0, places.size + 1, VALUES)
    x = sparse.csr_matrix((np.ones(places.size, np.float32), places.ravel(), starts), (rows, columns))
    x.sum_duplicates()
    signal = x @ rng.normal(size=columns).astype(np.float32)
    params = {"objective": "binary", "boosting": "adagbdt", "num_leaves": 63, "verbose": -1}
    start = time.perf_counter()
    lgb.train(params, lgb.Dataset(x, signal > np.median(signal))).predict(x[: rows // 5])
    return f"| {rows:,} | {columns:,} | {time.perf_counter() - start:.1f} | {peak_megabytes()} | {before} |"


if __name__ == "__main__":
    print("| simulated rows | columns | seconds | peak MB | of which imports |\n|--:|--:|--:|--:|--:|")
    for shape in SHAPES:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            print(fresh.submit(job, *shape).result(), flush=True)
