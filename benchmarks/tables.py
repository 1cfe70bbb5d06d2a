"""Wall time of binning and prediction for each form of table, adagbdt beside gbdt, on simulated data."""

from collections.abc import Callable
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import typer
from numpy.typing import NDArray
from scipy import sparse
from timing import seconds

import adagbdt_ext

Array = NDArray[Any]
COLUMNS, WIDE_COLUMNS, SPARSE_COLUMNS = 28, 784, 16_384


def frame_with_categories(x: Array) -> pd.DataFrame:
    """Four categorical columns of 10 to 300 levels, four nullable ones, and floats."""
    frame = pd.DataFrame(x.astype(np.float64)).add_prefix("x")
    for place, levels in enumerate((10, 30, 100, 300)):
        codes = (np.abs(x[:, place]) * levels / 3).astype(int) % levels
        frame[f"x{place}"] = pd.Categorical.from_codes(codes, pd.Index([f"level {i}" for i in range(levels)]))
    for name in ("x4", "x5", "x6", "x7"):
        frame[name] = (frame[name] * 100).round().astype("Int64").mask(frame[name] > 1.5)
    return frame


def arrow_table(x: Array) -> pa.Table:
    return pa.table({f"x{place}": column for place, column in enumerate(x.T)})


FORMS: dict[str, Callable[[Array], Any]] = {
    "NumPy float32, by rows": lambda x: x,
    "NumPy float64, by rows": lambda x: x.astype(np.float64),
    "NumPy float32, by columns": np.asfortranarray,
    "NumPy float64, by columns": lambda x: np.asfortranarray(x, np.float64),
    "NumPy int32, by rows": lambda x: (x * 100).astype(np.int32),
    "pandas, categories and nullable": frame_with_categories,
    "Arrow float32": arrow_table,
    "polars float32": lambda x: pl.from_arrow(arrow_table(x)),
}


def simulate(rows: int, columns: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, columns), np.float32)
    return x, np.sin(2 * x[:, :COLUMNS]).sum(axis=1) + x[:, 0] * x[:, 9] + rng.normal(size=rows) > 0


def tokens(rows: int) -> tuple[Any, Array]:
    """Up to 24 ones a row, in columns whose use falls off as in a click log."""
    rng = np.random.default_rng(0)
    columns = (rng.zipf(1.25, (rows, 24)) * 7919 + np.arange(24) * 2731) % SPARSE_COLUMNS
    cells = np.arange(columns.size) // 24, columns.ravel()
    x = sparse.csr_matrix((np.ones(columns.size, np.float32), cells), (rows, SPARSE_COLUMNS))
    return x, x @ rng.normal(size=SPARSE_COLUMNS) > 0


def compare(name: str, rows: int, call: Callable[[str], object]) -> None:
    stock, ours = (1000 * seconds(0.15, call, kind) for kind in ("gbdt", "adagbdt"))
    print(f"| {name} | {rows:,} | {stock:.3f} | {ours:.3f} | {stock / ours:.1f}x |", flush=True)


def heading(subject: str) -> None:
    print(f"\n| {subject} | simulated rows | gbdt ms | adagbdt ms | speed-up |\n|---|--:|--:|--:|--:|")


def time_binning(name: str, table: Any, y: Array, params: dict[str, Any], parts: bool = False) -> None:
    def build(kind: str) -> lgb.Dataset:
        return lgb.Dataset(table, y, params=params | {"boosting": kind}).construct()

    compare(name, len(y), build)
    if parts:
        whole = {kind: build(kind) for kind in ("gbdt", "adagbdt")}
        fold: Any = np.flatnonzero(np.arange(len(y)) % 5)
        compare("validation set of it", len(y), lambda kind: whole[kind].create_valid(table, y).construct())
        compare("fold of it", len(fold), lambda kind: whole[kind].subset(fold).construct())


def time_prediction(name: str, table: Any, y: Array, params: dict[str, Any], sizes: list[int]) -> None:
    """One model on both sides: loaded from its text, it is predicted by LightGBM."""
    most = min(50_000, table.shape[0])
    ours = lgb.train(
        params | {"boosting": "adagbdt", "sample_size": 1.0}, lgb.Dataset(table[:most], y[:most])
    )
    models = {"adagbdt": ours, "gbdt": lgb.Booster(model_str=ours.model_to_string())}

    def time_on(rows: Any) -> None:
        compare(
            name, rows.shape[0], lambda kind: models[kind].predict(rows, num_threads=params["num_threads"])
        )

    for size in sizes:
        time_on(table[:size])


def time_large_models(x: Array, y: Array, params: dict[str, Any], sizes: list[int]) -> None:
    for leaves, rounds in ((255, 100), (1023, 100), (4000, 100), (16_000, 20)):
        # Noisy targets and small leaves let every tree reach its size.
        tree = {
            "objective": "regression",
            "num_leaves": leaves,
            "min_data_in_leaf": 1,
            "num_iterations": rounds,
        }
        time_prediction(
            f"{leaves:,} leaves, {rounds} rounds", x, y + x[:, :5].sum(axis=1), params | tree, sizes
        )
    frame = frame_with_categories(x[: sizes[-1]])
    time_prediction("1,023 leaves, with categories", frame, y, params | {"num_leaves": 1023}, sizes)
    time_prediction("1,000 rounds", x, y, params | {"num_iterations": 1000}, sizes[:3])
    classes = np.digitize(x[:, 0] + x[:, 1], np.linspace(-2, 2, 49))
    many = {"objective": "multiclass", "num_class": 50, "num_iterations": 20, "lambda_l2": 1}
    time_prediction("50 classes, 20 rounds", x, classes, params | many, sizes[:3])


def main(large: int = 1_000_000, threads: int = 2, binning: bool = True, prediction: bool = True) -> None:
    """Print two Markdown tables. Unless a row says otherwise: 28 columns, 100 rounds, 31 leaves."""
    adagbdt_ext.register()
    params = {"objective": "binary", "verbose": -1, "num_threads": threads}
    x, y = simulate(large, COLUMNS)
    wide_floats, wide_y = simulate(large // 20, WIDE_COLUMNS)
    wide = (wide_floats * 80).clip(0, 255).astype(np.uint8)
    wide_name = f"NumPy uint8, {WIDE_COLUMNS} columns"
    csr, csr_y = tokens(large // 10)
    matrices = {f"{form.upper()}, {SPARSE_COLUMNS:,} columns": csr.asformat(form) for form in ("csr", "csc")}
    if binning:
        heading("building a `Dataset`")
        for index, (name, form) in enumerate(FORMS.items()):
            for rows in (1000, large // 20, large):
                time_binning(name, form(x[:rows]), y[:rows], params, parts=index == 0 and rows == large)
        time_binning(wide_name, wide, wide_y, params)
        for name, matrix in matrices.items():
            time_binning(name, matrix, csr_y, params)
    if prediction:
        heading("`predict`")
        sizes = [1, 1000, 10_000, large // 5]
        for name, form in FORMS.items():
            time_prediction(name, form(x[: sizes[-1]]), y, params, sizes)
        for name, table in {wide_name: wide, f"NumPy float32, {WIDE_COLUMNS} columns": wide_floats}.items():
            time_prediction(name, table[:10_000], wide_y[:10_000], params, sizes[:3])
        for name, matrix in matrices.items():
            time_prediction(name, matrix[:10_000], csr_y[:10_000], params, sizes[:3])
        time_large_models(x, y, params, sizes)


if __name__ == "__main__":
    typer.run(main)
