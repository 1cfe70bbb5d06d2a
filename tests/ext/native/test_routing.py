"""All rows pass through each tree by vector code. LightGBM's own `predict` says where they belong."""

import numpy as np
import pytest
from scipy import sparse

from adagbdt_ext import history

from ..support import (
    GROWERS,
    add_awkward_columns,
    assert_sampled,
    assert_scores_match,
    fit,
    simulate,
    tree_fields,
)

SMALL_LEAVES = {"min_data_in_leaf": 1, "sample_size": 0.6}
CASES = {
    "plain": {},
    "zero_as_missing": {"zero_as_missing": True},
    "no_missing": {"use_missing": False},
    "four_bit_bins": {"max_bin": 15},
    "two_byte_bins": {"max_bin": 1023},
    "unbundled": {"enable_bundle": False},
    "row_wise": {"force_row_wise": True},
    "over_256_leaves": SMALL_LEAVES | {"num_leaves": 300},
    "over_1024_leaves": SMALL_LEAVES | {"num_leaves": 1200},
}


def assert_leaves_hold_all_rows(booster, x):
    leaves = booster.predict(x, pred_leaf=True)
    for index, tree in enumerate(tree_fields(booster)):
        np.testing.assert_array_equal(tree["leaf_count"], np.bincount(leaves[:, index]))


@pytest.mark.parametrize("grower", GROWERS)
@pytest.mark.parametrize("case", CASES)
def test_scores_counts_and_values_come_from_all_rows(case, grower):
    x, y = add_awkward_columns(*simulate(5003))
    booster = fit(x, y, GROWERS[grower] | CASES[case] | {"cat_l2": 0}, rounds=2, categorical_feature=[6])
    assert_sampled(booster)
    assert set(history(booster)["grower"]) == {grower}
    assert_scores_match(booster, x)
    assert_leaves_hold_all_rows(booster, x)
    second, leaf = tree_fields(booster)[1], booster.predict(x, pred_leaf=True)[:, 1]
    mean_residuals = np.bincount(leaf, y - booster.predict(x, num_iteration=1)) / np.bincount(leaf)
    np.testing.assert_allclose(second["leaf_value"], 0.1 * mean_residuals, atol=1e-5)
    assert second["num_leaves"] > 0.86 * CASES[case].get("num_leaves", 20)


def test_very_sparse_data():
    x = sparse.random_array((3000, 400), density=0.03, format="csr", rng=0)
    y = x @ np.random.default_rng(0).normal(size=400)
    booster = fit(sparse.csr_matrix(x), y, {"min_data_in_leaf": 5}, rounds=3)
    assert_sampled(booster)
    assert set(history(booster)["grower"]) == {"fast"}
    assert_scores_match(booster, x.toarray())
    assert_leaves_hold_all_rows(booster, x.toarray())


def test_a_thousand_categories():
    x, y = simulate(8000)
    x[:, 5] = np.random.default_rng(1).integers(0, 1000, len(y))
    params = {"cat_smooth": 1, "min_data_per_group": 5, "max_cat_threshold": 300, "min_data_in_bin": 1}
    booster = fit(x, y + 3 * np.sin(x[:, 5]), params, rounds=3, categorical_feature=[5])
    assert booster.feature_importance()[5] > 0
    assert_scores_match(booster, x)


@pytest.mark.parametrize("grower", GROWERS)
def test_leaf_minimums_refer_to_the_real_rows(grower):
    x, y = simulate(8000)
    uneven = np.random.default_rng(0).uniform(0.1, 1, len(y))
    params = GROWERS[grower] | {"sample_size": 0.1, "num_leaves": 200}
    limits = ("min_data_in_leaf", "leaf_count", None), ("min_sum_hessian_in_leaf", "leaf_weight", uneven)
    for limit, field, weight in limits:
        booster = fit(x, y, params | {limit: 150}, rounds=5, weight=weight)
        assert_sampled(booster)
        assert_scores_match(booster, x)
        assert 150 <= min(tree[field].min() for tree in tree_fields(booster)) < 200


@pytest.mark.parametrize("grower", GROWERS)
@pytest.mark.parametrize("objective", ["binary", "regression", "regression_l1"])
def test_shap_base_value_is_the_mean_training_prediction(objective, grower):
    x, y = simulate(1500)
    booster = fit(x, y > 2 if objective == "binary" else y, GROWERS[grower] | {"objective": objective})
    assert_sampled(booster)
    contributions, scores = booster.predict(x[:20], pred_contrib=True), booster.predict(x, raw_score=True)
    np.testing.assert_allclose(contributions[:, -1], scores.mean(), atol=1e-9)
    np.testing.assert_allclose(contributions.sum(axis=1), scores[:20], atol=1e-9)


@pytest.mark.parametrize("max_bin", [255, 600])
def test_unused_columns_change_no_sampled_tree(max_bin):
    """A sample of over 64 columns is partitioned from another layout."""
    x, y = simulate(columns=70)
    params = {"max_bin": max_bin, "row_sampling": "uniform"}
    narrow = fit(x[:, :4], y, params, rounds=4)
    wide = fit(x, y, params | {"feature_contri": [1] * 4 + [0] * 66}, rounds=4)
    np.testing.assert_allclose(wide.predict(x), narrow.predict(x[:, :4]), atol=1e-9)


def test_both_growers_use_the_weights_of_mape():
    x, y = simulate(2000)
    weight = np.random.default_rng(0).random(len(y)) + 0.1
    params = {"objective": "mape", "sample_size": 1.0, "num_leaves": 4}
    fast, stock = (fit(x, y + 5, params | grower, rounds=1, weight=weight) for grower in GROWERS.values())
    np.testing.assert_allclose(stock.feature_importance("gain"), fast.feature_importance("gain"), rtol=1e-3)
