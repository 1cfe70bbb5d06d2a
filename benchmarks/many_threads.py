"""A simulation of training on more cores than this machine has. It ignores memory bandwidth.

The real code runs on one core, and each task's measured duration is charged to a simulated thread (see
adagbdt_ext/native/support/simulation.h). A whole round counts: the passes over all rows, the growth of the
tree, and whatever runs on one thread alone.
"""

import ctypes
import os
import time
from typing import Any

# LightGBM's own loops cannot be simulated, so they run on one thread and count as serial.
os.environ["OMP_THREAD_LIMIT"] = "1"

import lightgbm as lgb
import numpy as np
import typer

import adagbdt_ext
from adagbdt_ext import _native
from bench.data import higgs_sim

THREADS = (8, 16, 64)
TREES: dict[str, dict[str, Any]] = {
    "31 leaves": {},
    "255 leaves": {"num_leaves": 255, "min_data_in_leaf": 0, "min_sum_hessian_in_leaf": 10},
}


def simulate_threads(active: bool) -> float:
    """Turns the simulation on or off. Returns the seconds that simulated threads have saved so far."""
    saved = ctypes.c_double()
    _native.call("simulate_threads", int(active), ctypes.byref(saved))
    return saved.value


def round_seconds(params: dict[str, Any], data: lgb.Dataset, rounds: int, threads: int) -> tuple[float, str]:
    """The mean time of a round after the first, which also sets up, and the trees."""
    booster = lgb.Booster(params | {"num_threads": threads}, data)
    simulate_threads(threads > 1)
    booster.update()
    start = time.perf_counter() - simulate_threads(threads > 1)
    for _ in range(rounds):
        booster.update()
    seconds = time.perf_counter() - simulate_threads(False) - start
    return seconds / rounds, booster.model_to_string().split("end of trees")[0]


def main(rows: int = 2_000_000, rounds: int = 100) -> None:
    """Print a Markdown table of speed-ups over one real thread."""
    adagbdt_ext.register()
    x, y = map(np.concatenate, zip(*higgs_sim.simulate(rows, [0]), strict=True))
    data = lgb.Dataset(x, y, params={"verbose": -1, "feature_pre_filter": False})
    print(f"A simulation that ignores memory bandwidth: {rows:,} simulated HIGGS rows, {rounds} rounds.\n")
    print("| trees | one thread, ms a round |", " | ".join(f"{count} threads" for count in THREADS), "|")
    print("|---|--:|" + "--:|" * len(THREADS))
    for name, tree in TREES.items():
        params = {"boosting": "adagbdt", "objective": "binary", "verbose": -1, **tree}
        alone, trees = round_seconds(params, data, rounds, 1)
        runs = [round_seconds(params, data, rounds, count) for count in THREADS]
        if any(theirs != trees for _, theirs in runs):
            raise RuntimeError("the model depends on the thread count")
        speed_ups = " | ".join(f"{alone / seconds:.1f}x" for seconds, _ in runs)
        print(f"| {name} | {alone * 1000:.1f} | {speed_ups} |")


if __name__ == "__main__":
    typer.run(main)
