"""Simulated tables, and the steps and checks that the extension's tests share."""

import os
import subprocess
import sys
import textwrap

import lightgbm as lgb
import numpy as np

from adagbdt_ext import history

# The default rule takes every row of a table this small, so the tests name a size.
SAMPLED = {"boosting": "adagbdt", "sample_size": 0.3, "verbose": -1, "num_threads": 2, "seed": 1}
STOCK = {"boosting": "gbdt", "sample_size": None}
# Grown by LightGBM on every row, so that trees split on noise too.
GREEDY = {
    "boosting": "gbdt",
    "sample_size": None,
    "num_threads": 1,
    "min_data_in_leaf": 1,
    "min_data_per_group": 1,
    "cat_smooth": 0,
}
# The options that send a sample to each grower.
GROWERS = {"fast": {}, "lightgbm": {"histogram_pool_size": 1e-6}}
# Before 4.7, LightGBM has no `eval_X`, no metric r2, and reads only pyarrow's tables through Arrow.
OLDER_LIGHTGBM = lgb.__version__ == "4.6.0"


def simulate(rows=4000, columns=6, seed=0, noise=0.5):
    """Only the first four columns matter. The target rises with column 0 and falls with column 3."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    return x, 1.5 * x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] ** 2 / 2 - x[:, 3] + rng.normal(0, noise, rows)


def labels_for(objective, y):
    """The label that suits an objective, and the parameters that it needs."""
    params = {"objective": objective}
    if objective in ("multiclass", "multiclassova"):
        return np.digitize(y, [-0.5, 1.5]), params | {"num_class": 3}
    if objective in ("binary", "cross_entropy"):
        return (y > 0.5).astype(int), params
    return (np.exp(y / 4) if objective in ("poisson", "gamma", "tweedie") else y), params


def add_awkward_columns(x, y, seed=0):
    """Appends columns in each of LightGBM's storage forms, all of which matter. The first is categorical."""
    rng = np.random.default_rng(seed)
    rows = len(y)
    category, level = rng.integers(0, 40, rows), rng.integers(0, 12, rows)
    holes = np.where(rng.random(rows) < 0.25, np.nan, rng.normal(size=rows))
    rare = rng.normal(size=(rows, 3)) * (rng.random((rows, 3)) < 0.15)
    y = y + np.sin(category) + np.cos(level) + np.nan_to_num(holes, nan=1.5) + rare.sum(axis=1)
    category = np.where(rng.random(rows) < 0.05, np.nan, category)
    return np.column_stack([x, category, holes, rare, np.eye(12)[level]]), y


def fit(x, y, params=None, rounds=10, **dataset):
    """A booster that is still in training."""
    data = lgb.Dataset(x, y, free_raw_data=False, **dataset)
    return lgb.train(SAMPLED | (params or {}), data, rounds, keep_training_booster=True)


def assert_sampled(model):
    trees = history(model)
    assert len(trees["rows"]) > 0
    assert np.mean(trees["rows"] < 0.9 * trees["total_rows"]) > 0.5


def training_scores(booster):
    """The running predictions that the next gradients come from."""
    seen = []
    booster.eval_train(lambda scores, _: seen.append(scores.copy()) or ("seen", 0.0, False))
    return seen[0]


def assert_scores_match(booster, x):
    predictions = booster.predict(x)
    assert np.isfinite(predictions).all()
    scale = np.abs(predictions).max()
    np.testing.assert_allclose(training_scores(booster), predictions, rtol=1e-9, atol=1e-9 * scale)


def trees_text(booster):
    return booster.model_to_string().split("end of trees")[0]


def tree_fields(booster):
    """Each tree's lines of the model file, as arrays of numbers."""
    return [
        {
            name: np.array(values.split(), dtype=float)
            for name, values in (line.split("=") for line in text.strip().splitlines()[1:])
        }
        for text in trees_text(booster).split("Tree=")[1:]
    ]


def validation(*pairs):
    """An estimator's arguments for these pairs of table and labels."""
    if OLDER_LIGHTGBM:
        return {"eval_set": list(pairs)}
    return dict(zip(("eval_X", "eval_y"), zip(*pairs, strict=True), strict=True))


def mse(model, x, y):
    return np.mean((model.predict(x) - y) ** 2)


def run_python(code, folder, **environment):
    """Runs code in a fresh process and returns what it printed."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
