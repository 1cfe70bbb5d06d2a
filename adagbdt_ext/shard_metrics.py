"""Validation metrics over the shards of all Dask workers.

LightGBM has each worker evaluate its own shard. One of them then stops early alone, and the rest fail.
"""

import ctypes
import functools
import json
import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from lightgbm import Booster, Dataset
from lightgbm.callback import CallbackEnv
from lightgbm.sklearn import _EvalFunctionWrapper
from numpy.typing import NDArray

from adagbdt_ext import _native
from adagbdt_ext.releases import evaluation

# These cannot be had from the shards' values, so the workers exchange their rows' scores.
_NEED_ALL_ROWS = ("auc", "average_precision", "auc_mu", "r2")


def _gather(booster: Booster, own: bytes) -> list[bytes]:
    """What each worker passed, in the same order for all."""

    def exchange(block: NDArray[Any]) -> NDArray[Any]:
        blocks = np.empty((booster.params["num_machines"], len(block)), block.dtype)
        _native.call("gather", block.ctypes, ctypes.c_int64(block.nbytes), blocks.ctypes)
        return blocks

    sizes = exchange(np.array([len(own)])).ravel()
    blocks = exchange(np.frombuffer(own.ljust(max(1, sizes.max())), np.uint8))
    return [block[:size].tobytes() for block, size in zip(blocks, sizes, strict=True)]


def _share(metric: str, data: Dataset) -> float:
    """The shard's weight in the mean that a metric is."""
    weights = None if data.get_weight() is None else np.asarray(data.get_weight(), np.float64)
    if metric.startswith(("ndcg@", "map@")):
        sizes = np.asarray(data.get_group())
        if weights is None:
            return len(sizes)
        return float((np.add.reduceat(weights, sizes.cumsum() - sizes) / sizes).sum())
    if weights is None or metric == "cross_entropy_lambda":
        return data.num_data()
    return float(weights.sum())


def _combine(metric: str, values: list[float], shares: list[float]) -> float:
    if metric == "gamma_deviance":
        return sum(values)
    power = 2 if metric == "rmse" else 1
    total = sum(value**power * share for value, share in zip(values, shares, strict=True) if share)
    return (total / sum(shares)) ** (1 / power) if sum(shares) else math.nan


class _AllRows:
    """A validation set's rows from all workers, each of which must ask for the same things in turn."""

    def __init__(self, booster: Booster, name: str) -> None:
        self.booster = booster
        self.index = booster.name_valid_sets.index(name) if name in booster.name_valid_sets else None

    def _joined(self, read: Callable[[Dataset], Any], dtype: type) -> NDArray[Any]:
        own = None if self.index is None else read(self.booster.valid_sets[self.index])
        parts = _gather(self.booster, b"" if own is None else np.asarray(own, dtype).tobytes())
        return np.frombuffer(bytearray().join(parts), dtype)

    @functools.cached_property
    def fields(self) -> SimpleNamespace:
        """Stands in for the `Dataset` of all rows."""

        def weights_of(data: Dataset) -> Any:  # LightGBM drops a shard's weights if all are 1
            return np.ones(data.num_data()) if (own := data.get_weight()) is None else own

        labels, weights = (self._joined(read, np.float32) for read in (Dataset.get_label, weights_of))
        groups = self._joined(Dataset.get_group, np.int32)
        return SimpleNamespace(
            get_label=lambda: labels,
            get_weight=lambda: None if (weights == 1).all() else weights,
            get_group=lambda: groups if len(groups) else None,
        )

    def _by_row(self, read: Callable[[Dataset], NDArray[Any]]) -> NDArray[np.float64]:
        rows = len(self.fields.get_label())
        table = self._joined(read, np.float64).reshape(rows, -1)
        return table[:, 0] if table.shape[1] == 1 else np.asfortranarray(table)

    def _own_scores(self, data: Dataset) -> NDArray[np.float64]:
        scores = np.empty((self.booster.num_model_per_iteration(), data.num_data()))
        _native.call("validation_scores", self.booster._handle, self.index, scores.ctypes)
        return scores.T

    def built_in(self, metric: str) -> float:
        scores, labels = self._by_row(self._own_scores), self.fields.get_label()
        weights, value = self.fields.get_weight(), ctypes.c_double()
        rows = len(labels), labels.ctypes, None if weights is None else weights.ctypes, scores.ctypes
        _native.call("evaluate", self.booster._handle, metric.encode(), *rows, ctypes.byref(value))
        return value.value

    def custom(self, function: Callable[..., Any]) -> list[Any]:
        predict = self.booster._Booster__inner_predict  # type: ignore[attr-defined]
        predictions = self._by_row(lambda _: predict(data_idx=(self.index or 0) + 1))
        results = _EvalFunctionWrapper(function)(predictions, self.fields)  # type: ignore[arg-type]
        return results if isinstance(results, list) else [results]


class EvaluateTogether:
    """A callback that gives the later ones the same results on every worker, with or without a shard."""

    def __init__(self, names: list[str], functions: list[Callable[..., Any]]) -> None:
        self.order = -math.inf
        self.names, self.functions = names, functions
        self.all_rows: dict[str, _AllRows] = {}

    def __call__(self, env: CallbackEnv) -> None:
        booster, results = env.model, env.evaluation_result_list
        assert isinstance(booster, Booster) and results is not None
        if env.iteration == env.begin_iteration:
            self.all_rows = {name: _AllRows(booster, name) for name in self.names}
        sets = dict(zip(booster.name_valid_sets, booster.valid_sets, strict=True))
        own = [
            (name, metric, maximize, value, _share(metric, sets[name]))
            for name, metric, value, maximize, *_ in results
        ]
        shards: dict[str, dict[tuple[str, bool], list[list[float]]]] = {name: {} for name in self.names}
        for text in _gather(booster, json.dumps(own).encode()):
            for name, metric, maximize, *value_and_share in json.loads(text):
                shards[name].setdefault((metric, maximize), []).append(value_and_share)
        results.clear()
        for name, rows in self.all_rows.items():
            for (metric, maximize), parts in shards[name].items():
                values, shares = map(list, zip(*parts, strict=True))
                value = (
                    rows.built_in(metric) if metric in _NEED_ALL_ROWS else _combine(metric, values, shares)
                )
                results.append(evaluation(name, metric, value, maximize))
            results.extend(evaluation(name, *found) for f in self.functions for found in rows.custom(f))
