"""Training time with narrower kernels than the CPU runs, and while other processes keep its cores busy.

The data sets and trees are those of configs/speed.yaml. Both sides of a ratio take turns, so that a machine
whose speed drifts favours neither.
"""

import multiprocessing
import os
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import lightgbm as lgb
import typer
from rich.console import Console

import adagbdt_ext
from bench.config.experiment import load_experiment
from bench.data import store
from bench.data.prepare import prepare

CONFIG = Path(__file__).parents[1] / "configs" / "speed.yaml"
SPAWN = multiprocessing.get_context("spawn")


def use_kernels(name: str) -> None:
    os.environ["ADAGBDT_KERNELS"] = name
    adagbdt_ext.register()


@cache
def job(index: int) -> tuple[str, dict[str, Any], lgb.Dataset, int]:
    case = load_experiment(CONFIG).cases[index]
    data, tree = prepare(case.data, CONFIG.parent, Console(quiet=True)), case.methods[0].tree
    params = tree.model_dump(exclude={"rounds", "multiclass"}, exclude_none=True) | {
        "objective": data.task,
        "num_class": data.classes if data.task == "multiclass" else 1,
        "boosting": "adagbdt",
        "num_threads": case.threads,
        "verbose": -1,
    }
    rows, _ = store.load(data)
    name = data.name + " (simulated)" * data.simulated
    return name, params, lgb.Dataset(rows.x, rows.y, params=params).construct(), tree.rounds


def seconds(index: int, boosting: str = "adagbdt", rounds: int | None = None) -> float:
    _, params, data, all_rounds = job(index)
    start = time.perf_counter()
    lgb.train(params | {"boosting": boosting}, data, rounds or all_rounds, keep_training_booster=True)
    return time.perf_counter() - start


def spin() -> None:
    while multiprocessing.parent_process().is_alive():  # type: ignore[union-attr]
        pass


def main(kernels: str = "portable", turns: int = 3, busy_rounds: int = 3) -> None:
    """Print two Markdown tables: medians over the turns, then single runs."""
    use_kernels("")
    cases = range(len(load_experiment(CONFIG).cases))
    print(f"| data set | widest kernels, s | {kernels}, s | ratio |\n|---|--:|--:|--:|")
    with ProcessPoolExecutor(1, SPAWN, use_kernels, (kernels,)) as other:
        for index in cases:
            pairs = [(seconds(index), other.submit(seconds, index).result()) for _ in range(turns)]
            wide, narrow = map(statistics.median, zip(*pairs, strict=True))
            print(f"| {job(index)[0]} | {wide:.2f} | {narrow:.2f} | {narrow / wide:.2f} |", flush=True)

    print(f"\n| {busy_rounds} rounds, all cores busy | gbdt, s | adagbdt, s |\n|---|--:|--:|")
    for _ in os.sched_getaffinity(0):
        SPAWN.Process(target=spin, daemon=True).start()
    for index in cases:
        stock, ours = (seconds(index, boosting, busy_rounds) for boosting in ("gbdt", "adagbdt"))
        print(f"| {job(index)[0]} | {stock:.2f} | {ours:.2f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
