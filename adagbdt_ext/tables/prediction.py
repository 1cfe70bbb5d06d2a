"""`Booster.predict` for boosters that were trained with adagbdt."""

import ctypes
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np
from lightgbm import Booster, Dataset, LGBMModel, basic
from numpy.typing import NDArray
from scipy import sparse

from adagbdt_ext import _native, records
from adagbdt_ext.params import selects_adagbdt
from adagbdt_ext.tables.binning import is_ours
from adagbdt_ext.tables.layout import Table, describe

# In the order of the enum in native/seam/prediction_api.cpp.
WAYS = ("declined", "walked", "routed", "explained")
_FEWEST_SPARSE_ROWS = 256  # fewer would not be routed, and LightGBM walks sparse rows well
_READ_BY_PREDICT = (
    "num_threads",
    "verbosity",
    "predict_disable_shape_check",
    "pred_early_stop",
    "pred_early_stop_freq",
    "pred_early_stop_margin",
)
_refitted: ContextVar[Booster | None] = ContextVar("refitted", default=None)


def predict(
    stock: Callable[..., Any],
    self: Booster,
    data: Any,
    start_iteration: int = 0,
    num_iteration: int | None = None,
    raw_score: bool = False,
    pred_leaf: bool = False,
    pred_contrib: bool = False,
    data_has_header: bool = False,
    validate_features: bool = False,
    **params: Any,
) -> Any:
    if (
        not (pred_contrib and pred_leaf)
        and not (sparse.issparse(data) and (pred_contrib or data.shape[0] < _FEWEST_SPARSE_ROWS))
        and _is_ours(self, params)
        and not (validate_features and _names_differ(self, data))
        and (table := describe(data, self.pandas_categorical))
    ):
        iterations = num_iteration
        if iterations is None:
            iterations = self.best_iteration if start_iteration <= 0 else -1
        output = basic._C_API_PREDICT_RAW_SCORE if raw_score else basic._C_API_PREDICT_NORMAL
        output = basic._C_API_PREDICT_LEAF_INDEX if pred_leaf else output
        output = basic._C_API_PREDICT_CONTRIB if pred_contrib else output
        spelled = basic._param_dict_to_str(params) if params else ""
        way, result = run(self._handle, table, spelled, start_iteration, iterations, output)
        if way != "declined":
            return result
    options = (raw_score, pred_leaf, pred_contrib, data_has_header, validate_features)
    return stock(self, data, start_iteration, num_iteration, *options, **params)


def score_initial_model(
    stock: Callable[..., Dataset], self: Dataset, predictor: Any, data: Any, used_indices: Any
) -> Dataset:
    """Training from an `init_model` starts by predicting the whole training set."""
    whole = predictor is not None and used_indices is None and is_ours(self)
    if whole and (scores := _by_all_trees(predictor, data, basic._C_API_PREDICT_RAW_SCORE)) is not None:
        return self.set_init_score(scores.ravel(order="F"))
    return stock(self, predictor=predictor, data=data, used_indices=used_indices)


def refit(stock: Callable[..., Booster], self: Booster, *args: Any, **kwargs: Any) -> Booster:
    token = _refitted.set(self if _is_ours(self, {}) else None)
    try:
        return stock(self, *args, **kwargs)
    finally:
        _refitted.reset(token)


def leaves_for_refit(stock: Callable[..., Any], self: Any, *args: Any, **kwargs: Any) -> Any:
    """`refit` asks its own predictor, not `Booster.predict`, for the leaves of all rows."""
    if (
        (booster := _refitted.get()) is not None
        and kwargs.get("pred_leaf")
        and not (kwargs["validate_features"] and _names_differ(booster, kwargs["data"]))
        and (leaves := _by_all_trees(self, kwargs["data"], basic._C_API_PREDICT_LEAF_INDEX)) is not None
    ):
        return leaves
    return stock(self, *args, **kwargs)


def estimator_params(stock: Callable[..., dict[str, Any]], self: LGBMModel, stage: str) -> dict[str, Any]:
    """Collecting all of an estimator's parameters takes longer than predicting a few thousand rows."""
    if stage != "predict" or not _is_ours(self.booster_, {}):
        return stock(self, stage)
    spellings = basic._ConfigAliases.get(*_READ_BY_PREDICT)
    return {name: value for name, value in (vars(self) | self._other_params).items() if name in spellings}


def _by_all_trees(predictor: Any, data: Any, output: int) -> NDArray[Any] | None:
    if (table := describe(data, predictor.pandas_categorical)) is None:
        return None
    way, result = run(predictor._handle, table, predictor.pred_parameter, 0, -1, output)
    return None if way == "declined" else result


def _is_ours(booster: Booster, params: dict[str, Any]) -> bool:
    return records._ATTRIBUTE in vars(booster) or selects_adagbdt(params) or selects_adagbdt(booster.params)


def _names_differ(booster: Booster, data: Any) -> bool:
    return isinstance(data, basic.pd_DataFrame) and list(map(str, data.columns)) != booster.feature_name()


def run(
    handle: ctypes.c_void_p, table: Table, params: str, start: int, iterations: int, output: int
) -> tuple[str, NDArray[Any]]:
    """The way that was taken, and unless that is "declined", the predictions in LightGBM's shape."""
    span = ctypes.c_int(start), ctypes.c_int(iterations)
    count, way = ctypes.c_int64(), ctypes.c_int()
    basic._safe_call(basic._LIB.LGBM_BoosterCalcNumPredict(handle, 1, output, *span, ctypes.byref(count)))
    rows, width, leaves = table.source.rows, count.value, output == basic._C_API_PREDICT_LEAF_INDEX
    result = np.empty((rows, width) if leaves or width > 1 else rows, np.int32 if leaves else np.float64)
    if width > 0:
        source, out = ctypes.byref(table.source), ctypes.c_void_p(result.ctypes.data)
        _native.call("predict", handle, source, params.encode(), *span, output, width, out, ctypes.byref(way))
    return WAYS[way.value], result
