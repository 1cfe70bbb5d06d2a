"""LightGBM's parameter list, item by item: what changes gbdt's model changes ours."""

import re
from pathlib import Path

import numpy as np
import pytest
from lightgbm.basic import _ConfigAliases

from adagbdt_ext.params import DEFAULTS

from .support import STOCK, add_awkward_columns, assert_sampled, fit, labels_for, simulate, trees_text

QUANTIZED = {"use_quantized_grad": True}
RANKING = {"objective": "lambdarank"}
# The parameter, a value that is not its default, and the settings that it needs to have any effect.
# test_options.py has the ones whose effect is also measured.
CHANGES = [
    ("num_iterations", 2, {}),
    ("learning_rate", 0.3, {}),
    ("num_leaves", 5, {}),
    ("feature_fraction", 0.3, {}),
    ("bagging_freq", 2, {"bagging_fraction": 0.5, "bagging_freq": 1}),
    ("bagging_by_query", True, RANKING | {"bagging_fraction": 0.5, "bagging_freq": 1}),
    ("extra_seed", 9, {"extra_trees": True}),
    ("linear_lambda", 100, {"linear_tree": True, "sample_size": 1.0}),
    ("min_data_per_group", 600, {}),
    ("max_cat_threshold", 2, {}),
    ("cat_l2", 500, {}),
    ("cat_smooth", 150, {}),
    ("max_cat_to_onehot", 64, {}),
    ("monotone_constraints_method", "advanced", {"monotone_constraints": [1, 1] + [0] * 21}),
    ("num_grad_quant_bins", 16, QUANTIZED),
    ("stochastic_rounding", False, QUANTIZED),
    ("max_bin", 20, {}),
    ("min_data_in_bin", 100, {}),
    ("bin_construct_sample_cnt", 500, {}),
    ("data_random_seed", 9, {"bin_construct_sample_cnt": 500}),
    ("use_missing", False, {}),
    ("zero_as_missing", True, {}),
    ("is_unbalance", True, {"objective": "binary"}),
    ("scale_pos_weight", 3, {"objective": "binary"}),
    ("sigmoid", 3, {"objective": "binary"}),
    ("alpha", 0.3, {"objective": "huber"}),
    ("alpha", 0.3, {"objective": "quantile"}),
    ("fair_c", 3, {"objective": "fair"}),
    ("poisson_max_delta_step", 0.2, {"objective": "poisson"}),
    ("tweedie_variance_power", 1.1, {"objective": "tweedie"}),
    ("objective_seed", 9, {"objective": "rank_xendcg"}),
    ("lambdarank_truncation_level", 3, RANKING),
    ("lambdarank_norm", False, RANKING),
    ("label_gain", [0, 1, 20], RANKING),
    ("lambdarank_position_bias_regularization", 50, RANKING),
]
# These choose how the work is stored or shared out, or belong to what is not in use.
SAME_MODEL = {
    "force_col_wise": True,
    "force_row_wise": True,
    "deterministic": True,
    "histogram_pool_size": 1000,
    "is_enable_sparse": False,
    "feature_pre_filter": False,
    "bagging_freq": 1,
    "bagging_fraction": 0.5,
    "tree_learner": "data",
    "top_rate": 0.5,
    "drop_rate": 0.9,
    "gpu_use_dp": True,
}


def train(params):
    x, y = add_awkward_columns(*simulate())
    objective, dataset = params.get("objective", "regression"), {"categorical_feature": [6]}
    if "rank" in objective:
        y = np.digitize(y, [0, 2])
        dataset |= {"group": [20] * 200, "position": np.arange(len(y), dtype=np.int32) % 20}
    return fit(x, labels_for(objective, y)[0], params, rounds=4, **dataset)


@pytest.mark.parametrize(("name", "value", "needs"), CHANGES, ids=[change[0] for change in CHANGES])
def test_a_parameter_takes_effect(name, value, needs):
    for side in (STOCK, {}):
        assert trees_text(train(needs | side | {name: value})) != trees_text(train(needs | side))


@pytest.mark.parametrize("name", SAME_MODEL)
def test_a_parameter_leaves_the_model_alone(name):
    booster = train({name: SAME_MODEL[name]})
    assert_sampled(booster)
    assert trees_text(booster) == trees_text(train({}))


def test_the_manual_lists_every_parameter_and_the_true_defaults():
    page = (Path(__file__).parents[2] / "docs" / "parameters.md").read_text()
    assert {*_ConfigAliases._get_all_param_aliases(), *DEFAULTS} - set(re.findall(r"`(\w+)", page)) == set()
    stated = dict(re.findall(r'^\| `(\w+)` \|.*\| `?"?([\w.]+)"?`? \|$', page, re.MULTILINE))
    assert {name: stated[name] for name in DEFAULTS} == {name: str(value) for name, value in DEFAULTS.items()}
