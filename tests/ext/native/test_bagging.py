"""The bag is the tree's population: it is gbdt's own bag, and the sample is drawn within it."""

import lightgbm as lgb
import numpy as np
import pytest
from lightgbm.basic import LightGBMError

from adagbdt_ext import history

from ..support import GROWERS, SAMPLED, STOCK, assert_scores_match, fit, simulate, tree_fields, trees_text

HALF = {"bagging_fraction": 0.6, "bagging_freq": 1}
BAGS = {
    "each_round": HALF,
    "every_third_round": {"subsample": 0.3, "subsample_freq": 3},
    "by_class": {
        "objective": "binary",
        "pos_bagging_fraction": 0.9,
        "neg_bagging_fraction": 0.2,
        "bagging_freq": 2,
    },
    "classes_ignored": HALF | {"pos_bagging_fraction": 0.1},
    "percentiles": HALF | {"objective": "quantile", "alpha": 0.7},
    "three_classes": HALF | {"objective": "multiclass", "num_class": 3},
}
SMALL = {"num_leaves": 6, "min_data_in_leaf": 0, "min_sum_hessian_in_leaf": 20}


def table(params, rows=5003):
    x, y = simulate(rows)
    return x, {"binary": y > 1, "multiclass": np.digitize(y, [0, 2])}.get(params.get("objective"), y)


def bag_sizes(booster):
    return [tree["internal_count"][0] for tree in tree_fields(booster)]


@pytest.mark.parametrize("grower", GROWERS)
@pytest.mark.parametrize("bag", BAGS)
def test_on_the_whole_bag_the_model_is_gbdts(bag, grower):
    params = BAGS[bag] | SMALL | GROWERS[grower] | {"sample_size": 1.0}
    x, y = table(params)
    ours, stock = (fit(x, y, params | side, rounds=5) for side in ({}, STOCK))
    assert set(history(ours)["grower"]) == {grower}
    assert history(ours)["rows"].tolist() == bag_sizes(ours) == bag_sizes(stock)
    # Thresholds in a gap of the bag are tied, and may part a few rows outside it.
    assert np.mean(np.abs(ours.predict(x) - stock.predict(x)) < 1e-4) > 0.98
    assert_scores_match(ours, x)


@pytest.mark.parametrize("grower", GROWERS)
@pytest.mark.parametrize("rows", ["gradient", "uniform"])
@pytest.mark.parametrize("bag", BAGS)
def test_the_sample_is_a_share_of_the_bag(bag, rows, grower):
    params = BAGS[bag] | GROWERS[grower] | {"row_sampling": rows, "num_leaves": 100}
    x, y = table(params)
    ours, stock = (fit(x, y, params | side, rounds=4) for side in ({}, STOCK))
    assert bag_sizes(ours) == bag_sizes(stock)
    assert history(ours)["rows"].sum() == pytest.approx(0.3 * sum(bag_sizes(stock)), rel=0.08)
    assert_scores_match(ours, x)


def test_rows_outside_the_bag_have_no_say():
    x, y = simulate()
    y[x[:, 0] > 0] = 0
    params = {
        "objective": "binary",
        "neg_bagging_fraction": 1e-9,
        "bagging_freq": 1,
        "boost_from_average": False,
    }
    booster = fit(x, y > 0, params | {"min_gain_to_split": 1}, rounds=1)
    assert booster.feature_importance().sum() == 0


def test_whole_queries_are_drawn():
    x, y = simulate(3000)
    params = HALF | {"objective": "lambdarank", "bagging_by_query": True}
    sizes = np.tile([5, 70, 25, 200], 10)
    ours, stock = (fit(x, np.digitize(y, [0, 2]), params | side, 6, group=sizes) for side in ({}, STOCK))
    assert bag_sizes(ours) == bag_sizes(stock)
    assert len(set(bag_sizes(ours))) > 3
    assert_scores_match(ours, x)
    with pytest.raises(LightGBMError, match="bagging_by_query needs queries"):
        fit(x, y, HALF | {"bagging_by_query": True})


@pytest.mark.parametrize("idle", [{"subsample": 0.8}, {"subsample_freq": 1}, {"bagging_by_query": True}])
def test_what_gbdt_ignores_changes_nothing(idle):
    x, y = simulate()
    assert trees_text(fit(x, y, idle)) == trees_text(fit(x, y))


def test_bagging_may_change_during_training():
    x, y = simulate()
    schedule = lgb.reset_parameter(
        bagging_fraction=[0.8, 0.7, 0.7, 0.6, 0.9, 1], learning_rate=lambda i: 1 / (i + 5)
    )
    params = SAMPLED | {"bagging_freq": 1}
    ours, stock = (
        lgb.train(params | side, lgb.Dataset(x, y), 6, callbacks=[schedule], keep_training_booster=True)
        for side in ({}, STOCK)
    )
    # Back at 1, gbdt keeps its last bag by mistake.
    assert bag_sizes(ours) == [*bag_sizes(stock)[:-1], len(y)]
    assert_scores_match(ours, x)


def test_linear_trees_take_the_whole_bag():
    x, y = simulate()
    params = HALF | {"linear_tree": True, "sample_size": "gain"}
    ours, stock = (fit(x, y, params | side) for side in ({}, STOCK))
    np.testing.assert_allclose(ours.predict(x), stock.predict(x), atol=1e-5)


def test_an_empty_bag_grows_nothing():
    x, y = simulate(100)
    booster = fit(x, y, {"bagging_fraction": 0.01, "bagging_freq": 1}, rounds=20)
    np.testing.assert_allclose(booster.predict(x), y.mean(), atol=1e-6)
