"""Tells the native code where a table's cells lie, without copying them."""

import ctypes
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from lightgbm import basic
from numpy.typing import NDArray
from scipy import sparse

from adagbdt_ext import releases

Categories = list[list[Any]]

# In the order of the enums in native/kernels/binning.h.
_TYPES = {np.dtype(letter): index for index, letter in enumerate("fdbhilBHIL")}
_TYPES[np.dtype(bool)] = _TYPES[np.dtype(np.uint8)]
_NO_NULLS, _NEGATIVE, _SET_BYTES = range(3)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Part(ctypes.Structure):
    """Mirrors TablePart in native/seam/table_source.h."""

    _fields_: ClassVar = [
        ("data", ctypes.c_void_p),
        *((name, ctypes.c_int64) for name in ("row_stride", "column_stride")),
        *((name, ctypes.c_int32) for name in ("type", "nulls")),
        ("mask", ctypes.c_void_p),
        ("columns", ctypes.c_int64),
        ("places", ctypes.c_void_p),
    ]


class _Source(ctypes.Structure):
    """Mirrors TableSource in native/seam/table_source.h."""

    _fields_: ClassVar = [
        *((name, ctypes.c_int32) for name in ("rows", "columns", "rounded", "part_count")),
        *((name, ctypes.c_void_p) for name in ("parts", "stream", "sparse")),
    ]


class _Sparse(ctypes.Structure):
    """Mirrors native/tables/sparse_table.h."""

    _fields_: ClassVar = [
        *((name, ctypes.c_int32) for name in ("rows", "columns", "doubles", "from_csc")),
        *((name, ctypes.c_void_p) for name in ("starts", "indices", "values")),
    ]


@dataclass(slots=True)
class Table:
    source: _Source
    owners: list[Any]  # of the memory that `source` points to


def describe(data: Any, categories: Categories | None) -> Table | None:
    """None for a table that is left to LightGBM. A DataFrame's codes are made to refer to `categories`."""
    if isinstance(data, np.ndarray):
        return _describe_array(data) if _has_cells(data) else None
    if isinstance(data, basic.pd_DataFrame):
        return _describe_frame(data, categories) if _has_cells(data) else None
    if sparse.issparse(data):
        return _describe_sparse(data) if _has_cells(data) else None
    table = releases.arrow_table(data)
    return _describe_arrow(table) if table is not None and _has_cells(table) else None


def _describe_arrow(table: Any) -> Table:
    """It can be read once."""
    capsule = table.__arrow_c_stream__()
    return Table(_Source(*table.shape, stream=_capsule_pointer(capsule, b"arrow_array_stream")), [capsule])


def categorical_columns(frame: Any) -> dict[int, Any]:
    """A DataFrame's `Categorical` arrays by their places, in order."""
    blocks = (block for block in frame._mgr.blocks if isinstance(block.dtype, basic.pd_CategoricalDtype))
    return dict(sorted((int(block.mgr_locs.as_array[0]), block.values) for block in blocks))


def _has_cells(data: Any) -> bool:
    shape = data.shape
    return len(shape) == 2 and 0 < shape[0] <= basic._MAX_INT32 and 0 < shape[1] <= basic._MAX_INT32


def _part(values: NDArray[Any], owners: list[Any], nulls: int = _NO_NULLS) -> _Part | None:
    if values.dtype == np.float16:
        values = values.astype(np.float32)
    if (kind := _TYPES.get(values.dtype)) is None or not values.flags.aligned:
        return None
    owners.append(values)
    return _Part(values.ctypes.data, *values.strides, kind, nulls, None, values.shape[1])


def _describe_array(array: NDArray[Any]) -> Table | None:
    owners: list[Any] = []
    if (part := _part(array, owners)) is None:
        return None
    return Table(_Source(*array.shape, array.dtype != np.float64, 1, ctypes.addressof(part)), [part, owners])


def _describe_sparse(matrix: Any) -> Table | None:
    """A CSC matrix is copied into rows."""
    if matrix.format not in ("csr", "csc") or matrix.dtype not in (np.float32, np.float64):
        return None
    if len(matrix.indices) != len(matrix.data) or (
        matrix.format == "csc" and not matrix.has_canonical_format
    ):
        return None
    rows = matrix.tocsr()
    arrays = [
        np.ascontiguousarray(array, dtype)
        for array, dtype in ((rows.indptr, np.int64), (rows.indices, np.int32), (rows.data, rows.dtype))
    ]
    # LightGBM turns a csc_array, unlike a csc_matrix, into CSR itself.
    flags = rows.dtype == np.float64, isinstance(matrix, sparse.csc_matrix)
    table = _Sparse(*rows.shape, *flags, *(array.ctypes.data for array in arrays))
    return Table(_Source(*rows.shape, sparse=ctypes.addressof(table)), [table, arrays])


def _codes(frame: Any, categories: Categories | None) -> dict[int, NDArray[Any]] | None:
    columns = categorical_columns(frame)
    if columns and not frame.columns.is_unique:
        return None
    if categories is None:
        return {place: column.codes for place, column in columns.items()}
    if len(categories) != len(columns):
        return None
    return {
        place: (column if column.categories.tolist() == list(known) else column.set_categories(known)).codes
        for (place, column), known in zip(columns.items(), categories, strict=True)
    }


def _describe_frame(frame: Any, categories: Categories | None) -> Table | None:
    """Goes by pandas' blocks: asking for each column of a wide frame takes longer than predicting it."""
    from pandas.arrays import BooleanArray, FloatingArray, IntegerArray

    if (codes := _codes(frame, categories)) is None:
        return None
    blocks = frame._mgr.blocks
    parts = (_Part * len(blocks))()
    owners: list[Any] = [parts]
    for index, block in enumerate(blocks):
        values, places = block.values, np.ascontiguousarray(block.mgr_locs.as_array, dtype=np.int64)
        part = None
        if isinstance(values, np.ndarray):
            part = _part(values.T, owners)
        elif isinstance(values, BooleanArray | FloatingArray | IntegerArray):
            nullable: Any = values
            owners.append(mask := np.ascontiguousarray(nullable._mask))
            if part := _part(nullable._data[:, None], owners, _SET_BYTES):
                part.mask = mask.ctypes.data
        elif places[0] in codes:
            part = _part(codes[places[0]][:, None], owners, _NEGATIVE)
        if part is None:
            return None
        owners.append(places)
        part.places = places.ctypes.data
        parts[index] = part
    return Table(_Source(*frame.shape, False, len(parts), ctypes.addressof(parts)), owners)
