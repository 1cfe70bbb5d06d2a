"""Random tables of awkward values, in every form that the fast paths read."""

from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from scipy import sparse

NEAR_ZERO = float(np.float32(1e-35))
EXTREMES = [np.inf, -np.inf, 1e300, -1e300, 3e38, 1e-36, -1e-36, NEAR_ZERO, -NEAR_ZERO, 2e-35, 5e-324, -0.0]
INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]


def _mixed(rng, rows, values, filler, share):
    return np.where(rng.random(rows) < share, filler, values)


NUMBERS = [
    lambda rng, rows: rng.normal(size=rows),
    lambda rng, rows: -rng.exponential(size=rows).round(rng.integers(3)) - rng.integers(2),
    lambda rng, rows: rng.integers(rng.integers(-3, 3), rng.choice([4, 14, 300, 5000]), rows) * 1.0,
    lambda rng, rows: 1.7e9 + rng.random(rows) * rng.choice([1, 1e3, 1e7]),  # closer than floats tell apart
    lambda rng, rows: (
        rng.choice([-1, 1]) * (1 + rng.integers(0, 40, rows) * 2.0**-52)
    ),  # neighbouring doubles
    lambda rng, rows: _mixed(rng, rows, rng.normal(size=rows), rng.choice(EXTREMES, rows), 0.4),
    lambda rng, rows: _mixed(rng, rows, rng.normal(size=rows), 0, rng.choice([0.5, 0.8, 0.97, 0.999])),
    lambda rng, rows: _mixed(rng, rows, rng.integers(-1, 9, rows), rng.choice([7, np.nan]), 0.85),
    lambda rng, rows: np.full(rows, rng.choice([0, 2, np.nan])),
]
CATEGORIES = [
    lambda rng, rows: rng.integers(rng.integers(2), rng.choice([3, 12, 60, 900]), rows) * 1.0,
    lambda rng, rows: np.minimum(rng.zipf(rng.choice([1.2, 3]), rows), 2000) * 1.0,
    lambda rng, rows: rng.choice([-3, -0.5, 0, 1, 1.5, 2, 40, 300_000, np.inf], rows),
]


def columns(rng, rows):
    """Columns of doubles, and the places of the categorical ones. Some columns exclude each other."""
    kinds = rng.random(rng.integers(1, 12)) < 0.25
    values = [rng.choice(CATEGORIES if kind else NUMBERS)(rng, rows) for kind in kinds]
    values = [_mixed(rng, rows, column, np.nan, rng.choice([0, 0, 0.1])) for column in values]
    if rng.random() < 0.6:
        level = rng.integers(0, rng.choice([3, 8, 30]), rows)
        for index in range(min(level.max() + 1, rng.integers(2, 14))):
            filled = (level == index) | (rng.random(rows) < rng.choice([0, 0, 2e-4]))
            values.append(np.where(filled, rng.choice([1, 2]) ** rng.normal(size=rows), 0))
    return values, np.flatnonzero(kinds).tolist()


def _cast(values, dtype):
    if dtype in INTEGERS:  # large enough for float32 to round
        values = np.nan_to_num(values, posinf=0).clip(-2e9, 2e9).astype(np.int64)
    with np.errstate(over="ignore"):
        return values.astype(dtype)


def _typed(rng, column):
    """The column in a random type, and where it is missing."""
    dtype = rng.choice(["float64", "float64", "float32", rng.choice([*INTEGERS, "bool"])])
    return _cast(column, dtype), np.isnan(column)


def as_array(rng, values):
    dtype = rng.choice(["float64", "float64", "float32", rng.choice([*INTEGERS, "bool", "float16"])])
    array = _cast(np.column_stack(values), dtype)
    layouts = [array, np.asfortranarray(array), array.repeat(2, axis=1)[:, ::2], array[::-1].copy()[::-1]]
    return layouts[rng.integers(len(layouts))]


def as_pandas(rng, values):
    def convert(column):
        typed, missing = _typed(rng, column)
        if (form := rng.integers(4)) == 0:
            nullable = pd.array(typed)
            nullable[missing] = pd.NA
            return nullable
        if form == 1 and len(np.unique(column)) < 1000:
            return pd.Categorical(column, ordered=rng.random() < 0.2)
        return typed

    return pd.DataFrame({f"c{place}": convert(column) for place, column in enumerate(values)})


def as_arrow(rng, values):
    def convert(column):
        typed, missing = _typed(rng, column)
        whole = pa.array(typed, mask=missing if rng.random() < 0.7 else None)
        cuts = [0, *sorted(rng.integers(0, len(column), rng.integers(3))), len(column)]
        return pa.chunked_array([whole[start:end] for start, end in pairwise(cuts)])

    return pa.table({f"c{place}": convert(column) for place, column in enumerate(values)})


def as_polars(rng, values):
    return pl.from_arrow(as_arrow(rng, values), rechunk=False)


def as_csc(rng, values):
    """With some zeros stored."""
    array = _cast(np.column_stack(values), rng.choice(["float32", "float64"]))
    stored = (array != 0) | (rng.random(array.shape) < 0.02)
    return sparse.csc_matrix((array[stored], np.nonzero(stored)), array.shape)


def as_csr(rng, values):
    """Half of them with each row's columns out of order."""
    matrix = as_csc(rng, values).tocsr()
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.argsort(rows + rng.random(len(rows)) * rng.choice([0, 0.5]), kind="stable")
    return sparse.csr_matrix((matrix.data[order], matrix.indices[order], matrix.indptr), matrix.shape)


FORMS = {
    "csr": as_csr,
    "csc": as_csc,
    "array": as_array,
    "pandas": as_pandas,
    "arrow": as_arrow,
    "polars": as_polars,
}
