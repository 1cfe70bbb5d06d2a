"""Test loss against gbdt's under parameter sets drawn from the usual search space, on the real data sets.

Each seed splits the rows anew. A set is behind if its mean excess loss is above 0.5% by two standard errors.
The exit code is 1 if any set is behind or refused. Nothing is timed.
"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm as lgb
import numpy as np
from rich.console import Console

import adagbdt_ext
from bench.data import store
from bench.data.prepare import prepare
from bench.data.spec import DataSpec

DATA: list[dict[str, Any]] = [
    {"card": "flights", "categories": "native"},
    {"card": "beijing_pm25"},
    {"card": "covertype", "name": "covertype-binary", "positive": 1},
    {"card": "airline3m", "categories": "native"},
    {"card": "covertype", "name": "covertype-rare", "positive": 4},
    {"card": "higgs_sample"},
    {"card": "covertype"},
]
OBJECTIVES = {"binary": "binary", "multiclass": "multiclass", "regression": "l2"}
ALLOWED = 0.005
LEAST_SEEDS, MOST_SEEDS = 3, 10


def draw(rng: np.random.Generator) -> dict[str, Any]:
    def scaled(low: float, high: float) -> float:
        return float(f"{math.exp(rng.uniform(math.log(low), math.log(high))):.2g}")

    def often(value: float, otherwise: float, chance: float = 0.7) -> float:
        return value if rng.random() < chance else otherwise

    return {
        "learning_rate": scaled(0.02, 0.3),
        "num_leaves": int(scaled(8, 256)),
        "min_data_in_leaf": int(scaled(5, 2000)),
        "lambda_l1": often(scaled(0.001, 10), 0),
        "lambda_l2": often(scaled(0.001, 100), 0),
        "feature_fraction": often(scaled(0.4, 1), 1),
        "bagging_fraction": often(scaled(0.4, 1), 1),
        "bagging_freq": int(rng.integers(1, 8)),
        "max_depth": often(int(rng.integers(3, 13)), -1, 0.5),
        "path_smooth": often(scaled(1, 100), 0, 0.3),
    }


def held_out_loss(
    params: dict[str, Any], data: lgb.Dataset, x: np.ndarray, y: np.ndarray, rounds: int
) -> float:
    raw = np.asarray(lgb.train(params, data, rounds).predict(x, raw_score=True))
    if params["objective"] == "l2":
        return float(np.sqrt(np.mean((raw - y) ** 2)))
    if raw.ndim == 1:
        raw = np.column_stack([np.zeros_like(raw), raw])
    return float(np.mean(np.logaddexp.reduce(raw, axis=1) - raw[np.arange(len(y)), y.astype(int)]))


def excesses(prepared: store.Prepared, settings: dict[str, Any], rounds: int) -> Iterator[float]:
    """adagbdt's loss over gbdt's, less one, for one seed after another."""
    rows, _ = store.load(prepared)
    classes = prepared.classes if prepared.task == "multiclass" else 1
    shared = settings | {"objective": OBJECTIVES[prepared.task], "num_class": classes, "verbose": -1}
    for seed in range(MOST_SEEDS):
        test, train = np.split(np.random.default_rng(seed).permutation(len(rows.y)), [len(rows.y) // 5])
        data = lgb.Dataset(rows.x[train], rows.y[train], categorical_feature=prepared.categorical)
        ours, stock = (
            held_out_loss(shared | {"boosting": name, "seed": seed}, data, rows.x[test], rows.y[test], rounds)
            for name in ("adagbdt", "gbdt")
        )
        yield ours / stock - 1


def settled(found: Iterator[float]) -> list[float]:
    """Takes more seeds while the mean is above the allowance."""
    values = []
    for value in found:
        values.append(value)
        if len(values) >= LEAST_SEEDS and np.mean(values) <= ALLOWED:
            break
    return values


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=40, help="they take the data sets in turn")
    parser.add_argument("--rows", type=int, default=300_000, help="at most, a fifth of them for testing")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="of the parameter sets")
    options = parser.parse_args()
    adagbdt_ext.register()
    data = [prepare(DataSpec(**entry, rows=options.rows), Path(), Console(quiet=True)) for entry in DATA]
    rng = np.random.default_rng(options.seed)
    behind = 0
    print(
        "data,first_seeds_percent,all_seeds_percent,error_percent,seeds,behind",
        *draw(np.random.default_rng()),
        sep=",",
    )
    for index in range(options.sets):
        prepared, settings = data[index % len(data)], draw(rng)
        values = settled(excesses(prepared, settings, options.rounds))
        mean, error = np.mean(values), np.std(values, ddof=1) / math.sqrt(len(values))
        behind += (short := bool(mean - 2 * error > ALLOWED))
        # Only the first seeds' mean is unbiased, since the others are taken when it is high.
        figures = [f"{100 * figure:.2f}" for figure in (np.mean(values[:LEAST_SEEDS]), mean, error)]
        print(prepared.name, *figures, len(values), short, *settings.values(), sep=",", flush=True)
    return int(behind > 0)


if __name__ == "__main__":
    raise SystemExit(main())
