"""Builds the Datasets of a script that chose adagbdt. They are ordinary ones, byte for byte LightGBM's."""

import ctypes
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from lightgbm import Dataset, basic

from adagbdt_ext import _native
from adagbdt_ext.params import selects_adagbdt
from adagbdt_ext.tables.layout import Categories, Table, categorical_columns, describe

# Those that were handed to `Booster(params, dataset)`, which does not pass its parameters on.
_chosen: weakref.WeakSet[Dataset] = weakref.WeakSet()


def is_ours(dataset: Dataset) -> bool:
    return any(link in _chosen or selects_adagbdt(link.params or {}) for link in dataset.get_ref_chain())


def choose(dataset: Dataset) -> None:
    _chosen.add(dataset)


class _FrameAsArray(np.ndarray):
    """An empty stand-in, which carries a DataFrame past LightGBM's conversion and on to `from_array`."""

    frame: Any
    table: Table
    categories: Categories | None


class LabelWhenRead:
    """Stands for `Dataset.label` where `lazy_init` has dropped it."""

    def __get__(self, dataset: Dataset | None, owner: type) -> Any:
        return self if dataset is None else vars(dataset).setdefault("label", dataset.get_field("label"))


def lazy_init(stock: Callable[..., Dataset], self: Dataset, **given: Any) -> Dataset:
    if not is_ours(self):
        return stock(self, **given)
    stock(self, **_with_stand_in(self, given))
    # LightGBM has just copied the labels back out. Training never reads that copy, but building again would.
    if self.free_raw_data and self._handle is not None:
        del self.label
    return self


def _with_stand_in(dataset: Dataset, given: dict[str, Any]) -> dict[str, Any]:
    """Does for a DataFrame what `basic._data_from_pandas` does, but for copying it."""
    frame, reference = given["data"], given["reference"]
    # An initial model predicts from the converted frame.
    if not isinstance(frame, basic.pd_DataFrame) or given["predictor"] is not None:
        return given
    if reference is not None and reference._handle is None:  # its categories are not known yet
        return given
    categories = (dataset if reference is None else reference).pandas_categorical
    if (table := describe(frame, categories)) is None:
        return given
    stand_in = _FrameAsArray((0, 0))
    stand_in.frame, stand_in.table, stand_in.categories = frame, table, categories
    columns, names = categorical_columns(frame), frame.columns.tolist()
    if given["feature_name"] == "auto":
        given["feature_name"] = [str(name) for name in names]
    if given["categorical_feature"] == "auto" and reference is None:
        given["categorical_feature"] = [names[at] for at, column in columns.items() if not column.ordered]
    if categories is None:
        stand_in.categories = [column.categories.tolist() for column in columns.values()]
    return given | {"data": stand_in}


def from_array(stock: Callable[..., Dataset], self: Dataset, *args: Any, **kwargs: Any) -> Dataset:
    mat, params_str, ref_dataset = _arguments(*args, **kwargs)
    if not isinstance(mat, _FrameAsArray):
        return from_table(stock, self, *args, **kwargs)
    self.pandas_categorical = mat.categories
    if build(self, mat.table, params_str, ref_dataset):
        return self
    mat = basic._data_from_pandas(mat.frame, "auto", "auto", mat.categories)[0]
    return stock(self, mat=mat, params_str=params_str, ref_dataset=ref_dataset)


def from_table(stock: Callable[..., Dataset], self: Dataset, *args: Any, **kwargs: Any) -> Dataset:
    data, params_str, ref_dataset = _arguments(*args, **kwargs)
    if is_ours(self) and build(self, describe(data, None), params_str, ref_dataset):
        return self
    return stock(self, *args, **kwargs)


def _arguments(*args: Any, **kwargs: Any) -> tuple[Any, ...]:
    """The table, `params_str` and `ref_dataset`, which one release passes by name and another by place."""
    return *args, *kwargs.values()


def feature_names(stock: Callable[..., list[str]], self: Dataset) -> list[str]:
    """Every construction ends here, where LightGBM makes a Python buffer of 255 bytes for each column."""
    if self._handle is None or not is_ours(self):
        return stock(self)
    count, width, needed = self.num_feature(), 0, ctypes.c_size_t(16)
    while width < needed.value:
        width = needed.value
        names = np.zeros(count, f"S{width}")
        addresses = names.ctypes.data + width * np.arange(count, dtype=np.uintp)
        sizes = ctypes.byref(ctypes.c_int()), ctypes.c_size_t(width), ctypes.byref(needed)
        basic._safe_call(
            basic._LIB.LGBM_DatasetGetFeatureNames(self._handle, count, *sizes, addresses.ctypes)
        )
    return [name.decode() for name in names.tolist()]


def build(
    dataset: Dataset, table: Table | None, params_str: str, ref_dataset: ctypes.c_void_p | None
) -> bool:
    """False if the table or the settings are left to LightGBM."""
    if table is None:
        return False
    handle = ctypes.c_void_p()
    _native.call(
        "bin_table", ctypes.byref(table.source), params_str.encode(), ref_dataset, ctypes.byref(handle)
    )
    if handle:
        dataset._handle = handle
    return bool(handle)
