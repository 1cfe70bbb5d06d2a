"""LightGBM's objectives and metrics: their spellings, and the tasks that they fit."""

from bench.data.spec import Task
from bench.errors import BenchError, near_miss

_L1 = "l1 regression_l1 mean_absolute_error mae"
_L2 = "l2 regression regression_l2 mean_squared_error mse"
_RMSE = "rmse l2_root root_mean_squared_error"
_SOFTMAX = "multiclass softmax"
_OVA = "multiclassova multiclass_ova ova ovr"
_XENDCG = "rank_xendcg xendcg xe_ndcg xe_ndcg_mart xendcg_mart"
_BOTH = {
    **dict.fromkeys(("quantile", "huber", "fair", "poisson", "gamma", "tweedie"), ""),
    "mape": "mean_absolute_percentage_error",
    "cross_entropy": "xentropy",
    "cross_entropy_lambda": "xentlambda",
}


def _by_spelling(names: dict[str, str]) -> dict[str, str]:
    return {spelling: name for name, aliases in names.items() for spelling in (name, *aliases.split())}


OBJECTIVES = _by_spelling(
    {"regression": f"{_L2} {_RMSE}", "regression_l1": _L1, "binary": "", "lambdarank": ""}
    | {"multiclass": _SOFTMAX, "multiclassova": _OVA, "rank_xendcg": _XENDCG}
    | _BOTH
)
METRICS = _by_spelling(
    {"l1": _L1, "l2": _L2, "rmse": _RMSE, "binary_logloss": "binary", "kullback_leibler": "kldiv"}
    | {"multi_logloss": f"{_SOFTMAX} {_OVA}", "ndcg": f"lambdarank {_XENDCG}"}
    | {"map": "mean_average_precision"}
    | dict.fromkeys(("r2", "gamma_deviance", "auc", "average_precision", "binary_error"), "")
    | dict.fromkeys(("multi_error", "auc_mu"), "")
    | _BOTH
)
TASKS: dict[str, Task] = {  # any other objective is a regression
    "binary": "binary",
    "multiclass": "multiclass",
    "multiclassova": "multiclass",
    "lambdarank": "ranking",
    "rank_xendcg": "ranking",
}
MULTICLASS_METRICS = ("multi_logloss", "multi_error", "auc_mu")
BINARY_METRICS = ("binary_logloss", "binary_error", "auc", "average_precision")
RANKING_METRICS = ("ndcg", "map")


def main_name(spelling: object, names: dict[str, str], where: str) -> str:
    word = str(spelling).strip().lower()
    if word not in names:
        raise BenchError(f"{where}: LightGBM has no {spelling!r} built in.{near_miss(word, names)}")
    return names[word]
