"""Simulated tables on which sampling could fall behind gbdt, at the default size rule."""

import lightgbm as lgb
import numpy as np
import pytest

from adagbdt_ext import history

from .support import GROWERS, assert_sampled

# The wide margin lowers the floor of the sample, so that tables this small are sampled.
DEFAULT_RULE = {"boosting": "adagbdt", "error": 0.05}


def loss_of(booster, x, y):
    raw = booster.predict(x, raw_score=True)
    if booster.params["objective"] == "binary":
        return np.mean(np.logaddexp(0, raw) - y * raw)
    return np.mean((raw - y) ** 2)


def compare(make, params, rounds, seeds=1, ours=DEFAULT_RULE, theirs=None):
    """Our mean test loss over the other side's, and our last booster. `make` gives training and test rows."""
    losses = np.zeros(2)
    for seed in range(seeds):
        train, test = make(np.random.default_rng(seed))
        data = lgb.Dataset(*train)
        shared = {"objective": "l2", "verbose": -1, "seed": seed, "num_threads": 1} | params
        boosters = [lgb.train(shared | side, data, rounds) for side in (ours, theirs or {})]
        losses += [loss_of(booster, *test) for booster in boosters]
    return losses[0] / losses[1], boosters[0]


def twice(rows):
    return lambda rng: (rows(rng), rows(rng))


@pytest.mark.parametrize("grower", GROWERS)
def test_a_rare_event_with_a_clean_rule_is_learnt_at_once(grower):
    def rows(rng):
        x = rng.integers(0, 12, (40_000, 3))
        return x, rng.random(len(x)) < np.where((x[:, 0] == 3) & (x[:, 1] == 0), 0.995, 2e-4)

    ratio, booster = compare(twice(rows), {"objective": "binary"} | GROWERS[grower], 5)
    assert ratio < 1.02
    assert booster.predict([[3, 0, 5]])[0] > 0.98


def test_a_large_leaf_minimum_does_not_stall_a_rare_class():
    def rows(rng):
        x = rng.normal(size=(60_000, 4))
        return x, rng.logistic(size=len(x)) + 4 * (x[:, 0] + np.abs(x[:, 1])) > 14

    params = {"objective": "binary", "min_data_in_leaf": 1500, "lambda_l2": 1, "num_leaves": 8}
    ratio, booster = compare(twice(rows), params, 80)
    assert_sampled(booster)
    assert ratio < 1.02
    # As under gbdt, a leaf with much of the hessian may hold far fewer rows than the minimum.
    assert booster.trees_to_dataframe()["count"].min() < 300


def test_small_groups_with_patterns_of_their_own_are_fitted():
    def rows(rng, count, share):
        x = rng.normal(size=(count, 6))
        group = np.where(rng.random(count) < share, rng.integers(0, 3, count), -1)
        x[:, 3:] = group[:, None] == np.arange(3)
        own = 3 * x[np.arange(count), group]
        return x, np.where(group >= 0, own, np.sin(x[:, 0]) + x[:, 1] / 2) + rng.normal(size=count)

    params = {"learning_rate": 0.2, "max_bin": 63}
    ratio, booster = compare(lambda rng: (rows(rng, 60_000, 0.008), rows(rng, 3000, 1)), params, 25, seeds=5)
    assert_sampled(booster)
    assert ratio < 1.03


@pytest.mark.parametrize("sampler", [None, "importance"])
def test_two_weak_features_meet_beside_a_strong_one(sampler):
    def rows(rng):
        x = rng.uniform(-1, 1, (10_000, 5))
        return x, 8 * x[:, 2] + 3 * (x[:, 0] + 0.3) * x[:, 4] + rng.normal(size=len(x))

    ours = DEFAULT_RULE | {"feature_sampling": sampler}
    ratio, booster = compare(twice(rows), {"feature_fraction": 0.4, "num_leaves": 8}, 400, 4, ours)
    assert ratio < 1.02
    assert any({0, 4} == set(offered) for offered in history(booster)["feature_indices"][100:])


def test_importance_beats_uniform_draws_where_few_features_matter():
    def rows(rng):
        x = rng.normal(size=(4000, 60))
        return x, x[:, 10:14].sum(axis=1) + rng.normal(size=len(x))

    ours = DEFAULT_RULE | {"feature_sampling": "importance"}
    assert compare(twice(rows), {"feature_fraction": 0.15}, 50, ours=ours, theirs=DEFAULT_RULE)[0] < 0.85
