"""Columns as a learner sees them, gathered into a row-major matrix on disk."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from bench.data import store
from bench.data.columns import Column
from bench.data.outcome import Findings
from bench.data.table import MAX_COLUMNS, folded
from bench.errors import BenchError

CHUNK_CELLS = 2**22
FLOAT32_MAX = float(np.finfo(np.float32).max)
SECONDS_PER_DAY = 86_400

IDENTIFIER_NAME = re.compile(
    r"(^|_)(id|uuid|guid)$|^id_|^(key|index|idx|row|unnamed:_0(\.\d+)?|index_level_0)$"
)
FEW_ROWS = 20  # too few to tell an identifier by its values
MANY_ENTITIES = 100  # an id with more values than this names individuals rather than kinds
MAX_CATEGORIES = 10_000  # unless the column is listed under `categorical`


def identifier_reason(column: Column) -> str | None:
    """Why the column names rows rather than describing them, if it does.

    Trees use such a column to look up the target: by position when the file is sorted, or by an entity
    whose rows fall on both sides of the split.
    """
    named = IDENTIFIER_NAME.search(folded(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column.name)))
    values = column.values[~np.isnan(column.values)]
    if column.kind == "date" or not len(values) or (values[:1000] != np.round(values[:1000])).any():
        return None
    rows = len(values)
    if not named and column.kind == "number":
        steps = np.diff(values)
        if rows >= FEW_ROWS and ((steps > 0).all() or (steps < 0).all()):
            return "it counts up or down the rows"
        if not rows / 2 <= np.ptp(values) <= 2 * rows:
            return None
    distinct = len(np.unique(values))
    if named:
        telling = distinct > MANY_ENTITIES or distinct >= rows / 2  # half, if two files each count from 0
    elif column.kind == "text":
        telling = rows >= FEW_ROWS and distinct > min(rows / 2, max(rows / 10, MANY_ENTITIES), MAX_CATEGORIES)
    else:
        telling = rows >= FEW_ROWS and distinct == rows
    return f"it has {distinct:,} different values in {rows:,} rows" if telling else None


def merges_in_float32(distinct: np.ndarray) -> bool:
    """Whether any of these sorted, distinct values would become equal."""
    rounded = distinct.astype(np.float32)
    return bool((rounded[1:] == rounded[:-1]).any())


@dataclass(frozen=True)
class _Spilled:
    offset: int
    dtype: np.dtype
    onehot: int  # the number of indicator columns, or 0 to use the values themselves


class Matrix:
    """Takes one column at a time and spills it to disk in stored row order, then writes rows in chunks."""

    def __init__(self, parts: dict[str, np.ndarray], scratch: Path, findings: Findings) -> None:
        self.parts, self.findings = parts, findings
        self.order = np.concatenate(list(parts.values()))
        self.spill = scratch / "columns"
        self.spill.touch()
        self.columns: list[_Spilled] = []
        self.names: list[str] = []
        self.categorical: list[int] = []
        self.levels: list[list[str]] = []  # of the categorical features
        self.dtype: type = np.float32

    @property
    def width(self) -> int:
        return len(self.names)

    def add(self, column: Column, categories: str) -> None:
        levels = 0 if column.levels is None else len(column.levels)
        onehot = levels if categories == "onehot" else 0
        if self.width + onehot > MAX_COLUMNS:
            raise BenchError(
                f"One-hot coding {column.name!r} passes the limit of {MAX_COLUMNS:,} columns. "
                "Drop it, or set 'categories: native'."
            )
        if levels and categories == "native":
            self.categorical.append(self.width)
            self.levels.append([column.shown(level) for level in range(levels)])
        values = self._narrowed(self._finite(_in_days(column))[self.order])
        with self.spill.open("ab") as file:
            self.columns.append(_Spilled(file.tell(), values.dtype, onehot))
            file.write(values.data)
        self.names += [f"{column.name}={column.shown(level)}" for level in range(onehot)] or [column.name]

    def save(self, folder: Path, sparse: bool) -> None:
        store.save_levels(folder, self.levels)
        start, step = 0, max(CHUNK_CELLS // (len(self.columns) if sparse else self.width), 1)
        for part, index in self.parts.items():
            stop = start + len(index)
            with store.RowWriter(folder, part) as writer:
                for first in range(start, stop, step):
                    writer.write(self._coded(self._read(first, min(step, stop - first)), sparse))
            start = stop

    def _finite(self, column: Column) -> np.ndarray:
        """XGBoost refuses infinities; the largest float sorts the same."""
        if not (np.abs(column.values) > FLOAT32_MAX).any():
            return column.values
        self.findings.notes.append(f"Infinite or huge values in {column.name!r} were capped at ±3.4e38.")
        return column.values.clip(-FLOAT32_MAX, FLOAT32_MAX)

    def _narrowed(self, values: np.ndarray) -> np.ndarray:
        narrow = values.astype(np.float32, copy=False)
        if narrow is values or np.array_equal(narrow, values, equal_nan=True):
            return narrow
        if self.dtype is np.float32 and merges_in_float32(np.unique(values)):
            self.dtype = np.float64
        return values

    def _read(self, first: int, rows: int) -> np.ndarray:
        chunk: np.ndarray = np.empty((len(self.columns), rows), dtype=self.dtype)
        with self.spill.open("rb") as file:
            for values, column in zip(chunk, self.columns, strict=True):
                file.seek(column.offset + first * column.dtype.itemsize)
                values[:] = np.frombuffer(file.read(rows * column.dtype.itemsize), column.dtype)
        return chunk.T

    def _coded(self, values: np.ndarray, sparse: bool) -> Any:
        """The rows with their one-hot columns spread out."""
        widths = np.array([column.onehot for column in self.columns])
        if not (sparse or widths.any()):
            return values
        onehot, starts = widths > 0, np.r_[0, np.maximum(widths, 1).cumsum()[:-1]]
        stored = np.where(onehot, ~np.isnan(values), values != 0)
        indices = (starts + np.where(onehot & stored, values, 0).astype(np.int32))[stored]
        indptr = np.r_[0, stored.sum(axis=1).cumsum()]
        x = csr_matrix((np.where(onehot, 1, values)[stored], indices, indptr), (len(values), self.width))
        return x if sparse else x.toarray()


def _in_days(column: Column) -> Column:
    """Dates count from the earliest, which leaves float32 the digits to tell them apart."""
    if column.kind != "date":
        return column
    return replace(column, values=(column.values - np.nanmin(column.values)) / SECONDS_PER_DAY)
