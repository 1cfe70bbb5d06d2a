"""Keeps the row numbers of subsets in arrays. LightGBM sorts them one Python object at a time, twice."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np
from lightgbm import Dataset

from adagbdt_ext.params import selects_adagbdt
from adagbdt_ext.tables.binning import is_ours


def _in_order(rows: Any) -> Any:
    if isinstance(rows, np.ndarray) and rows.ndim == 1 and rows.dtype.kind in "iu":
        ordered = np.sort(rows) if (rows[1:] < rows[:-1]).any() else rows.copy()
        # LightGBM refuses other numbers in a list, but would wrap them around in an array.
        if len(ordered) and ordered[0] >= 0 and ordered[-1] <= np.iinfo(np.int32).max:
            return ordered
    return sorted(rows)


def subset(
    stock: Callable[..., Dataset], self: Dataset, used_indices: Any, params: dict[str, Any] | None = None
) -> Dataset:
    if not is_ours(self):
        return stock(self, used_indices, params)
    part = stock(self, [], params)
    part.used_indices = _in_order(used_indices)
    return part


def make_folds(stock: Any, **given: Any) -> Any:
    """Runs LightGBM's own `_make_n_folds`, but leaves the sorting to `subset`."""
    if selects_adagbdt(given["params"]):
        stock = FunctionType(stock.__code__, stock.__globals__ | {"sorted": lambda rows: rows})
    return stock(**given)
