"""Which of a job's LightGBM settings change the model, and so concern a rival."""

from collections.abc import Mapping
from typing import Any

BAGGING = ("bagging_fraction", "pos_bagging_fraction", "neg_bagging_fraction", "bagging_freq")
# LightGBM's defaults, for the settings that parameter sets tend to spell out.
DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("lambda_l1", "min_gain_to_split", "max_delta_step", "path_smooth", "bagging_freq"), 0),
    **dict.fromkeys((*BAGGING[:3], "feature_fraction_bynode", "scale_pos_weight", "sigmoid"), 1),
    **dict.fromkeys(("is_unbalance", "extra_trees", "linear_tree", "reg_sqrt", "zero_as_missing"), False),
    **dict.fromkeys(("boost_from_average", "use_missing", "lambdarank_norm"), True),
    **dict.fromkeys(("monotone_constraints", "interaction_constraints"), ""),
    "data_sample_strategy": "bagging",
    "bin_construct_sample_cnt": 200_000,
    "device_type": "cpu",
    "alpha": 0.9,
    "fair_c": 1,
    "tweedie_variance_power": 1.5,
    "poisson_max_delta_step": 0.7,
    "lambdarank_truncation_level": 30,
}
# These choose how LightGBM computes or what it prints, not what it learns.
MECHANICAL = {
    *("force_col_wise", "force_row_wise", "deterministic", "histogram_pool_size", "feature_pre_filter"),
    *("task", "metric_freq", "is_provide_training_metric", "first_metric_only", "eval_at", "tree_learner"),
}


def departures(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that make another model than LightGBM's defaults do."""
    changed = {
        name: value
        for name, value in settings.items()
        if name not in MECHANICAL
        and not name.endswith("_seed")
        and _plain(value) != _plain(DEFAULTS.get(name))
    }
    if "bagging_freq" not in changed or not changed.keys() & BAGGING[:3]:  # LightGBM bags only with both
        return {name: value for name, value in changed.items() if name not in BAGGING}
    return changed


def number(settings: Mapping[str, Any], name: str) -> float:
    return float(settings.get(name, DEFAULTS[name]))


def _plain(value: Any) -> Any:
    """LightGBM gets every value as text, so 1, 1.0 and "1" are the same to it."""
    try:
        return float(str(value))
    except ValueError:
        return str(value).lower().strip("[]")
