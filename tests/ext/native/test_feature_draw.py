import numpy as np
import pytest

from adagbdt_ext import history

from ..support import GROWERS, STOCK, fit, simulate, tree_fields

STUMPS = {"feature_fraction": 0.4, "num_leaves": 2, "learning_rate": 1e-5, "num_threads": 1}


def inclusion(booster, columns):
    return np.array([np.isin(range(columns), offered) for offered in history(booster)["feature_indices"]])


def assert_frequencies(included, chances):
    assert (np.abs(included.mean(axis=0) - chances) < 4 * np.sqrt(0.25 / len(included))).all()


@pytest.mark.parametrize("grower", GROWERS)
@pytest.mark.parametrize("sampler", ["importance", "uniform", "leverage"])
def test_trees_split_only_on_the_offered_features(sampler, grower):
    x, y = simulate(2000, columns=11)
    x[:, 4] = 0  # LightGBM drops a constant column, which shifts its inner numbering
    booster = fit(x, y, GROWERS[grower] | {"feature_fraction": 0.4, "feature_sampling": sampler})
    trees = history(booster)
    assert set(trees["features"]) == {4}
    for offered, tree in zip(trees["feature_indices"], tree_fields(booster), strict=True):
        assert len(set(offered) - {4}) == 4
        assert set(tree["split_feature"]) <= set(offered)


def test_uniform_offers_every_feature_equally_often():
    booster = fit(*simulate(300, columns=10), STUMPS | {"feature_sampling": "uniform"}, rounds=1000)
    assert_frequencies(inclusion(booster, 10), 0.4)


def test_the_default_is_the_draw_of_gbdt():
    x, y = simulate(500, columns=10)
    params = {"feature_fraction": 0.7, "num_leaves": 60, "min_data_in_leaf": 2}
    offered = history(fit(x, y, params))["feature_indices"]
    used = [set(tree["split_feature"]) for tree in tree_fields(fit(x, y, params | STOCK))]
    assert all(theirs <= set(ours) for theirs, ours in zip(used, offered, strict=True))
    assert len(set.union(*used)) == 10


@pytest.mark.parametrize(("remain", "kept"), [(0, 1), (0.5, 3), (0.7, 4)])
def test_the_features_that_gain_most_keep_their_places(remain, kept):
    x, _ = simulate(2000, columns=20)
    params = {"feature_fraction": 0.3, "remain_feature_fraction": remain, "learning_rate": 0.001}
    booster = fit(x, x[:, :4] @ [3, 2.6, 2.2, 1.8], params, rounds=100)
    always = inclusion(booster, 20)[50:].all(axis=0)
    assert np.flatnonzero(always).tolist() == list(range(kept))


def test_each_class_has_its_own_important_features():
    x, _ = simulate(3000, columns=12)
    params = STUMPS | {"objective": "multiclassova", "num_class": 3, "feature_sampling": "importance"}
    booster = fit(x, x[:, :3].argmax(axis=1), params | {"feature_fraction": 0.25}, rounds=60)
    always = inclusion(booster, 12).reshape(60, 3, 12)[30:].all(axis=0)
    np.testing.assert_array_equal(always, np.eye(3, 12))


def test_a_feature_that_is_used_up_loses_its_place():
    x, _ = simulate(2000, columns=8)
    y = 10 * (x[:, 0] > 0) + np.random.default_rng(1).normal(size=len(x))
    params = {"feature_fraction": 0.25, "feature_sampling": "importance", "num_leaves": 4}
    offered = inclusion(fit(x, y, params, rounds=300), 8)[:, 0]
    assert offered[15:30].all()
    assert offered[100:].mean() < 0.4


def test_importance_draws_the_other_features_uniformly():
    booster = fit(*simulate(300, columns=10), STUMPS | {"remain_feature_fraction": 0.25}, rounds=1000)
    assert_frequencies(inclusion(booster, 10)[50:], [1] + [3 / 9] * 9)


def test_leverage_offers_features_in_proportion_to_their_scores():
    # Two strong directions, shared by three and by six columns: each has half of the leverage.
    x, y = simulate(600, columns=11)
    x = x[:, [0] * 3 + [1] * 6] + 0.1 * x[:, 2:]
    params = STUMPS | {"feature_fraction": 4 / 9, "feature_sampling": "leverage"}
    assert_frequencies(inclusion(fit(x, y, params, rounds=1000), 9), [2 / 3] * 3 + [1 / 3] * 6)


def test_feature_fraction_seed_decides_the_draw():
    x, y = simulate(300, columns=10)
    a, again, b = (inclusion(fit(x, y, STUMPS | {"feature_fraction_seed": s}), 10) for s in (1, 1, 2))
    assert (a == again).all()
    assert (a != b).any()


def test_features_that_stand_in_for_each_other_are_taken_in_turn():
    x, _ = simulate(2000, columns=21)
    copies = x[:, :1] + 0.3 * x[:, 1:]
    params = {"feature_fraction": 0.4, "feature_sampling": "importance", "learning_rate": 0.001}
    assert (
        inclusion(fit(copies, x[:, 0], params | {"num_leaves": 2}, rounds=200), 20).mean(axis=0).max() < 0.6
    )
