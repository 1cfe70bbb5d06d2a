"""Sparse columns grow the trees that dense ones do, and that gbdt does."""

import lightgbm as lgb
import numpy as np
import pytest
from scipy import sparse

from adagbdt_ext import history

from ..fast_paths import counting
from ..support import STOCK, assert_sampled, assert_scores_match, fit, simulate, tree_fields, trees_text

ROWS, RARE = 5003, 330
BASE = {"min_data_in_leaf": 8, "num_leaves": 24, "min_data_per_group": 10, "cat_smooth": 2}
DENSE = {"enable_bundle": False}  # LightGBM then stores every column densely, and we borrow them
CATEGORY = {"categorical_feature": [4]}


def mixed_table(rows=ROWS, seed=0):
    """Four dense columns, then rare ones: a category, with holes, signed, one-hot, and 330 positive ones."""
    x, y = simulate(rows, 4, seed)
    rng = np.random.default_rng(seed + 1)

    def rarely(values, share):
        return np.where(rng.random(values.shape) < share, values, 0)

    category = rarely(rng.integers(1, 9, rows), 0.2)
    holes = rarely(np.where(rng.random(rows) < 0.3, np.nan, rng.random(rows)), 0.2)
    signed = rarely(rng.normal(size=(rows, 3)), 0.15)
    level = np.minimum(rng.geometric(0.4, rows), 8) - 1
    positive = rarely(rng.exponential(size=(rows, RARE)), 0.27 / np.arange(1, RARE + 1) ** 0.28)
    y = (
        y / 2
        + 2 * np.sin(category)
        + 3 * np.nan_to_num(holes, nan=-1)
        + signed.sum(axis=1)
        + np.cos(2 * level)
    )
    y += positive[:, ::30] @ np.linspace(1, 3, RARE // 30)
    return np.column_stack([x, category, holes, signed, np.eye(8)[level], positive]), y


X, Y = mixed_table()
COLUMNS = X.shape[1]
CASES = {
    "plain": {},
    "binary": {"objective": "binary"},
    "zero_as_missing": {"zero_as_missing": True},
    "no_missing": {"use_missing": False},
    "four_bit_bins": {"max_bin": 7},
    "two_byte_bins": {"max_bin": 700, "min_data_in_bin": 1},
    "l2_and_least_gain": {"lambda_l2": 20, "min_gain_to_split": 150},
    "l1_and_bounds": {"lambda_l1": 5, "max_delta_step": 3, "path_smooth": 4},
    "monotone": {"monotone_constraints": [1] * 4 + [0] + [1] * (COLUMNS - 5)},
    "interactions": {"interaction_constraints": [list(range(0, COLUMNS, 2)), list(range(1, COLUMNS, 2))]},
    "bagging": {"bagging_fraction": 0.6, "bagging_freq": 1},
    "feature_fraction": {"feature_fraction": 0.5, "feature_sampling": "uniform"},
}
SAMPLED_CASES = CASES | {
    "importance": {"feature_fraction": 0.5, "feature_sampling": "importance"},
    "extra_trees": {"extra_trees": True},
    "step_guard": {"objective": "binary", "learning_rate": 2},
    "over_256_leaves": {"num_leaves": 300, "min_data_in_leaf": 1},
}


def train(params, table=sparse.csr_matrix, rounds=3):
    y = Y > 3 if params.get("objective") == "binary" else Y
    with counting() as taken:
        booster = fit(table(X), y, BASE | params, rounds, **CATEGORY)
    on_sparse_columns = params.get("boosting") != "gbdt" and table is sparse.csr_matrix
    assert taken["sparse_columns"] > RARE if on_sparse_columns else taken["sparse_columns"] == 0
    return booster


@pytest.mark.parametrize("case", CASES)
def test_every_row_gives_the_trees_of_gbdt(case):
    ours = train(CASES[case] | {"sample_size": 1.0}, rounds=2)
    stock = train(CASES[case] | STOCK | {"feature_sampling": None, "force_col_wise": True}, rounds=2)
    assert set(history(ours)["grower"]) == {"fast"}
    assert ours.feature_importance()[17:].sum() > 5
    np.testing.assert_allclose(ours.predict(X), stock.predict(X), atol=1e-4)


@pytest.mark.parametrize("case", SAMPLED_CASES)
def test_a_sample_gives_the_trees_of_dense_columns(case):
    params = {"feature_sampling": "uniform"} | SAMPLED_CASES[case]  # only dense columns are ever skipped
    ours = train(params)
    assert_sampled(ours)
    assert_scores_match(ours, X)
    assert trees_text(ours) == trees_text(train(params | DENSE, np.asarray))


def test_the_thread_count_changes_nothing():
    params = {"feature_fraction": 0.7, "num_leaves": 60}
    assert len({trees_text(train(params | {"num_threads": threads})) for threads in (1, 2, 5)}) == 1


@pytest.mark.parametrize("params", [{}, {"histogram_pool_size": 1e-6}, {"force_row_wise": True}])
def test_all_rows_and_validation_rows_reach_their_leaves(params):
    held_x, held_y = mixed_table(2100, seed=5)
    booster = train(params, rounds=1)
    booster.add_valid(booster.train_set.create_valid(sparse.csr_matrix(held_x), held_y), "held")
    booster.update()
    assert booster.eval_valid()[0][2] == pytest.approx(np.mean((booster.predict(held_x) - held_y) ** 2))
    leaves = booster.predict(X, pred_leaf=True)
    for index, tree in enumerate(tree_fields(booster)):
        np.testing.assert_array_equal(tree["leaf_count"], np.bincount(leaves[:, index]))


def test_thousands_of_bundled_features():
    level = np.random.default_rng(0).permutation(9000) % 2250
    x = sparse.csr_matrix((np.ones(9000), level, np.arange(9001)))
    params = {"min_data_in_leaf": 2, "num_leaves": 12}
    with counting() as taken:
        ours, stock = (fit(x, np.tan(level), params | own, 2) for own in ({"sample_size": 1.0}, STOCK))
    assert taken["sparse_columns"] == 2250
    np.testing.assert_allclose(ours.predict(x), stock.predict(x), atol=1e-4)


@pytest.mark.parametrize(
    "given", [{}, {"force_row_wise": True, "hist_pool_size": 64}, {"force_col_wise": True}]
)
def test_the_model_states_the_users_own_settings(given):
    def stated(booster):
        lines = booster.model_to_string().splitlines()
        return [line for line in lines if line.startswith(("[force_", "[histogram_pool_size"))]

    assert stated(train(given, rounds=1)) == stated(train(given | STOCK, rounds=1))


def test_both_kinds_of_histogram_cannot_be_forced():
    with pytest.raises(lgb.basic.LightGBMError, match="force_col_wise and force_row_wise"):
        train({"force_col_wise": True, "force_row_wise": True})
