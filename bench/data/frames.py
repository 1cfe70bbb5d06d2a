"""DataFrames in and out: a user's frame as a data set entry, and prepared rows as a script holds them."""

import hashlib
import re
from typing import Any

import numpy as np
import pandas as pd

from bench.data import store
from bench.errors import BenchError

ROLES = ("target", "weight", "offset", "query")
REFUSED_IN_NAMES = re.compile(r'[\s",:<\[\]{}]')  # by LightGBM or XGBoost


def frame_entry(frame: pd.DataFrame, **keys: Any) -> dict[str, Any]:
    """The entry of a config's `datasets:` for a frame, which is copied into the cache as Parquet.

    `keys` are the entry's other keys. Those in ROLES take a column's label, or one value per row.
    """
    # Trials import this module, and their memory is measured.
    import pyarrow as pa
    import pyarrow.parquet as pq

    from bench.data import cache

    entry = {key: value for key, value in keys.items() if value is not None}
    columns = [(str(label), values) for label, values in frame.items()]
    for role in (role for role in ROLES if role in entry):
        given = entry[role]
        if isinstance(given, tuple) or not pd.api.types.is_list_like(given):
            entry[role] = str(given)
        elif isinstance(given, pd.Series) and given.name in frame and given.equals(frame[given.name]):
            entry[role] = str(given.name)  # or the column would stay among the features
        else:
            entry[role] = f"({role})"
            columns.append((entry[role], _per_row(given, frame, role)))

    listed = entry.get("categorical", [])
    categorical = list(listed) if pd.api.types.is_list_like(listed) else [listed]
    arrays = []
    for name, values in columns:
        if isinstance(values.dtype, pd.SparseDtype):
            values = pd.Series(np.asarray(values))
        elif isinstance(values.dtype, pd.PeriodDtype):
            values = values.dt.to_timestamp()
        elif isinstance(values.dtype, pd.CategoricalDtype):
            if not values.cat.ordered:
                categorical.append(name)
            elif name != entry.get("target", "label"):  # LightGBM takes ordered categories for numbers
                values = values.cat.codes.where(values.notna())
        if isinstance(values.dtype, pd.CategoricalDtype):
            values = values.cat.rename_categories(str)
        try:
            arrays.append(pa.array(values))
        except (pa.ArrowException, OverflowError):  # objects of several types
            arrays.append(pa.array(values.astype("string")))

    file = pa.BufferOutputStream()
    pq.write_table(pa.table(arrays, [name for name, _ in columns]), file)
    content = file.getvalue()
    copy = "DataFrame.parquet"
    key = cache.key_of(hashlib.sha256(content).hexdigest())
    folder = cache.entry("frames", key, lambda folder, _: (folder / copy).write_bytes(content))
    return entry | {"path": str(folder / copy)} | ({"categorical": categorical} if categorical else {})


def _per_row(values: Any, frame: pd.DataFrame, role: str) -> pd.Series:
    if np.shape(values) != (len(frame),):
        raise BenchError(f"The {role} has the shape {np.shape(values)}, but there are {len(frame):,} rows.")
    if isinstance(values, pd.Series) and not values.index.equals(frame.index):
        raise BenchError(f"The {role} has another index than the frame. Align it, or pass an array.")
    return pd.Series(values)


def as_table(prepared: store.Prepared, part: store.Part) -> Any:
    """A copy of the features in memory: a DataFrame if they have names, else an array or a CSR matrix.

    Every part has the same categories, in the order of the stored codes.
    """
    if prepared.sparse or not prepared.columns:
        return part.x.copy()
    names = [REFUSED_IN_NAMES.sub("_", name) for name in prepared.columns]
    if len(set(names)) < len(names):
        names = [f"{name}_{index}" for index, name in enumerate(names)]
    table = pd.DataFrame(part.x, columns=names, copy=True)
    for index, levels in zip(prepared.categorical, store.load_levels(prepared), strict=True):
        codes = np.nan_to_num(part.x[:, index], nan=-1).astype(np.int32)
        table[names[index]] = pd.Categorical.from_codes(codes, pd.Index(levels))
    return table
