"""At the default feature_fraction, trees do without the features that earlier ones did not need."""

import lightgbm as lgb
import numpy as np
import pytest

from adagbdt_ext import history

from ..support import STOCK, fit, mse, simulate, tree_fields, trees_text
from .test_feature_draw import inclusion

DEFAULT = {"sample_size": None, "num_leaves": 15}
ROWS, COLUMNS = 25_000, 40


@pytest.fixture(scope="module")
def table():
    return simulate(ROWS, COLUMNS, noise=2)


def held_out(x, y, params=None, rounds=100):
    """Our booster, and its test loss over gbdt's."""
    train, test = (x[:ROWS], y[:ROWS]), (x[ROWS:], y[ROWS:])
    ours, stock = (fit(*train, DEFAULT | (params or {}) | which, rounds) for which in ({}, STOCK))
    return ours, mse(ours, *test) / mse(stock, *test)


def test_useless_features_are_skipped_and_still_explored():
    booster, excess = held_out(*simulate(2 * ROWS, COLUMNS, noise=2), rounds=48)
    offered = inclusion(booster, COLUMNS)
    assert offered[0].all()
    assert offered[:25, :4].mean() > 0.95
    assert 0.15 < offered[24:, 4:].mean() < 0.6
    assert offered[::8].all()
    assert excess < 1.005
    for features, tree in zip(history(booster)["feature_indices"], tree_fields(booster), strict=True):
        assert set(tree["split_feature"]) <= set(features)


@pytest.mark.parametrize(
    "params",
    [
        {"feature_sampling": "uniform"},
        {"sample_size": 1.0},
        {"feature_fraction_bynode": 0.5},
        {"extra_trees": True},
        {"interaction_constraints": [list(range(COLUMNS))]},
    ],
    ids=lambda params: next(iter(params)),
)
def test_settings_that_keep_every_feature(table, params):
    assert set(history(fit(*table, DEFAULT | params, 20))["features"]) == {COLUMNS}


def test_a_feature_fraction_is_kept_exactly(table):
    assert set(history(fit(*table, DEFAULT | {"feature_fraction": 0.5}, 20))["features"]) == {COLUMNS // 2}


@pytest.mark.parametrize(("rows", "columns"), [(ROWS, 10), (3000, COLUMNS)], ids=["narrow", "short"])
def test_a_small_table_keeps_every_feature(rows, columns):
    assert set(history(fit(*simulate(rows, columns, noise=2), DEFAULT, 30))["features"]) == {columns}


def test_where_all_features_matter_all_are_taken(table):
    x = table[0][:, :20]
    y = x.sum(axis=1) + np.random.default_rng(1).normal(size=ROWS)
    assert set(history(fit(x, y, DEFAULT | {"num_leaves": 31}, 50))["features"]) == {20}


def test_a_weak_pair_is_found_after_it_was_skipped():
    excesses = []
    for seed in range(3):
        x, y = simulate(2 * ROWS, COLUMNS, seed, noise=1)
        y = 2 * y + 0.05 * (x[:, 10] + x[:, 20]) + x[:, 10] * x[:, 20]
        booster, excess = held_out(x, y, rounds=120)
        assert not inclusion(booster, COLUMNS)[:, [10, 20]].all()
        assert (booster.feature_importance()[[10, 20]] > 50).all()
        excesses.append(excess)
    assert np.mean(excesses) < 1.005


def test_a_rare_feature_is_never_skipped(table):
    x, y = table[0].copy(), table[1]
    x[:, 30] = x[:, 30] > 2
    offered = inclusion(fit(x, y, DEFAULT, 30), COLUMNS).all(axis=0)
    assert offered[30]
    assert not offered[31:].any()


def test_each_class_keeps_its_own_features(table):
    x = table[0]
    y = (x[:, :3] + np.random.default_rng(1).gumbel(size=(ROWS, 3))).argmax(axis=1)
    params = DEFAULT | {"objective": "multiclassova", "num_class": 3, "learning_rate": 0.03}
    offered = inclusion(fit(x, y, params, 40), COLUMNS).reshape(40, 3, COLUMNS)[20:].mean(axis=0)
    assert (offered.diagonal() == 1).all()
    assert offered[:, 3:].mean() < 0.5


def test_only_all_features_may_end_training(table):
    # Each column is needed for a few trees in turn, and noise never passes the least gain.
    x = table[0]
    y = (x[:, :12] > 0) @ 0.7 ** np.arange(12) + np.random.default_rng(1).normal(size=ROWS)
    params = DEFAULT | {"num_leaves": 2, "min_gain_to_split": 30}
    booster = fit(x, y, params, 200)
    assert history(booster)["features"].min() < COLUMNS / 2
    assert booster.num_trees() < 200
    rest = lgb.Dataset(x, y, init_score=booster.predict(x))
    assert tree_fields(lgb.train(params | STOCK | {"verbose": -1}, rest, 1))[0]["num_leaves"] == 1


def test_the_choice_does_not_depend_on_threads_or_on_undone_trees(table):
    whole = fit(*table, DEFAULT | {"num_threads": 1}, 24)
    assert history(whole)["features"].min() < COLUMNS
    undone = fit(*table, DEFAULT | {"num_threads": 3}, 24)
    assert trees_text(undone) == trees_text(whole)
    undone.rollback_one_iter().update()
    assert (inclusion(undone, COLUMNS) == inclusion(whole, COLUMNS)).all()
