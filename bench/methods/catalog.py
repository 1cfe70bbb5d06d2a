"""The built-in methods. Imports no library, so that a config can be checked without them."""

import re
from typing import Any

from bench.errors import BenchError, near_miss

BASELINE = "gbdt"

LIGHTGBM = "bench.methods.lightgbm:LightGBM"
ADAGBDT = "bench.methods.adagbdt:AdaGBDT"
XGBOOST = "bench.methods.xgboost:XGBoost"
HESSBOOST = "bench.methods.hessboost:Hessboost"
CATBOOST = "bench.methods.catboost:CatBoost"
CATBOOST_DEFAULT = "bench.methods.catboost:CatBoostDefault"
ONE_TREE_FOR_ALL_CLASSES = {CATBOOST, CATBOOST_DEFAULT}

SAMPLE_RATE = 0.3  # what GOSS keeps by default, so that the fixed-rate samplers all see as many rows
# The ranges that tuning tries for a method that has the parameter. GOSS's two may add up to 1 at most.
SAMPLE_RATES = {
    "top_rate": (0.05, 0.5),
    "other_rate": (0.05, 0.5),
    "bagging_fraction": (0.1, 1.0),
    "subsample": (0.1, 1.0),
}

METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    BASELINE: (LIGHTGBM, {}),
    "col-wise": (LIGHTGBM, {"force_col_wise": True, "force_row_wise": False}),
    "row-wise": (LIGHTGBM, {"force_col_wise": False, "force_row_wise": True}),
    "quantized": (LIGHTGBM, {"use_quantized_grad": True, "num_grad_quant_bins": 4}),
    "quantized-16": (
        LIGHTGBM,
        {"use_quantized_grad": True, "num_grad_quant_bins": 16, "quant_train_renew_leaf": True},
    ),
    "goss": (LIGHTGBM, {"data_sample_strategy": "goss", "top_rate": 0.2, "other_rate": 0.1}),
    "bagging": (LIGHTGBM, {"bagging_fraction": SAMPLE_RATE, "bagging_freq": 1}),
    "xgboost": (XGBOOST, {}),
    "xgboost-gradient": (XGBOOST, {"sampling_method": "gradient_based", "subsample": SAMPLE_RATE}),
    "xgboost-exact": (XGBOOST, {"tree_method": "exact"}),
    "hessboost": (HESSBOOST, {}),
    "catboost": (CATBOOST, {"bootstrap_type": "No"}),
    "catboost-mvs": (CATBOOST, {"bootstrap_type": "MVS", "subsample": SAMPLE_RATE}),
    "catboost-default": (CATBOOST_DEFAULT, {}),
    "adagbdt": (ADAGBDT, {}),
    "adagbdt-massart": (
        ADAGBDT,
        {"sample_size": "massart", "row_sampling": "uniform", "feature_sampling": "importance"},
    ),
    "adagbdt-rows": (ADAGBDT, {"feature_sampling": "uniform"}),
    "adagbdt-full": (ADAGBDT, {"sample_size": 1.0}),
}


def look_up(method: str, where: str) -> tuple[str, dict[str, Any]]:
    """The import path of a method's learner, and the parameters that make it that method."""
    if method in METHODS:
        return METHODS[method]
    if re.fullmatch(r"\w+(\.\w+)*:\w+", method):
        return method, {}
    raise BenchError(
        f"{where}: unknown method {method!r}.{near_miss(method, METHODS)} "
        "A method of your own is written as module:Class."
    )
