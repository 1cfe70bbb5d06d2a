"""Whole boosters. tests/native/test_grower.cpp shows that samples of this size have their nodes shared."""

import lightgbm as lgb
import numpy as np
import pytest

from ..support import GROWERS, add_awkward_columns, assert_sampled, fit, labels_for, simulate, trees_text

CASES = {
    "gradient": ("binary", {}),
    "uniform": ("regression", {"row_sampling": "uniform", "num_leaves": 200}),
    "gain_rule": ("multiclass", {"sample_size": "gain", "error": 0.05, "gain_error": 50}),
    "in_place": ("regression", {"sample_size": 0.7}),
    "picked": ("binary", {"sample_size": 0.08}),
    "bagged": ("regression", {"bagging_fraction": 0.7, "bagging_freq": 1, "max_bin": 1000}),
    "features": ("regression_l1", {"feature_fraction": 0.5, "feature_sampling": "leverage"}),
    "lightgbm_grower": ("regression", GROWERS["lightgbm"] | {"stochastic_rounding": False}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_same_model_at_any_thread_count(case):
    objective, options = CASES[case]
    x, y = add_awkward_columns(*simulate(60_000))
    label, params = labels_for(objective, y)
    params |= options | {"deterministic": True, "bin_construct_sample_cnt": 3000}
    boosters = [fit(x, label, params | {"num_threads": n}, 3, categorical_feature=[6]) for n in (1, 2, 8)]
    assert_sampled(boosters[0])
    assert len(set(map(trees_text, boosters))) == 1


def test_new_training_data_is_not_read_through_the_old_panels():
    x, y = simulate()
    order = np.random.default_rng(0).permutation(len(y))
    predictions = []
    for rows in (slice(None), order):
        booster = fit(x, y, {"sample_size": 1.0}, rounds=1)
        booster.update(lgb.Dataset(x[rows], y[rows], reference=booster.train_set))
        predictions.append(booster.predict(x))
    np.testing.assert_allclose(*predictions, atol=1e-6)


@pytest.mark.parametrize("name", ["seed", "bagging_seed"])
def test_another_seed_draws_other_rows(name):
    x, y = simulate()
    first, again, other = (trees_text(fit(x, y, {name: seed}, rounds=2)) for seed in (1, 1, 2))
    assert first == again != other
