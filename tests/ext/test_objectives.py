import lightgbm as lgb
import numpy as np
import pytest
from lightgbm.basic import LightGBMError

from adagbdt_ext import history

from .objective_cases import CASES, compare
from .support import (
    GROWERS,
    SAMPLED,
    STOCK,
    assert_sampled,
    assert_scores_match,
    fit,
    mse,
    simulate,
    trees_text,
)


@pytest.mark.parametrize("case", CASES)
def test_held_out_metric_is_within_one_percent_of_gbdt(case):
    # The default rule, with a floor low enough for it to sample a table of this size.
    shortfall, rows_share = compare(case, 30_000, 30, error=0.03, num_leaves=8, num_threads=2)
    assert rows_share < 0.9
    assert shortfall < 0.01


@pytest.mark.parametrize("options", [{}, {"extra_trees": True}, GROWERS["lightgbm"]])
def test_reweighted_hessians_are_not_taken_as_constant(options):
    (x, y), test = simulate(20_000, noise=1), simulate(20_000, seed=1, noise=1)
    params = options | {"num_leaves": 8, "learning_rate": 0.2}
    ours, stock = (fit(x, y, params | side, rounds=80) for side in ({}, STOCK))
    assert_sampled(ours)
    assert mse(ours, *test) < 1.02 * mse(stock, *test)


@pytest.mark.parametrize("grower", GROWERS)
@pytest.mark.parametrize("classes", [1, 3])
def test_a_custom_objective_keeps_its_arrays(classes, grower):
    x, y = simulate()
    target = np.squeeze(np.outer(y, np.arange(1, classes + 1)))
    handed = []

    def objective(scores, _):
        # Float32 in column order reaches LightGBM without a copy.
        pair = [np.asfortranarray(values, np.float32) for values in (scores - target, np.ones_like(target))]
        handed.extend((values, values.copy()) for values in pair)
        return tuple(pair)

    params = GROWERS[grower] | {"objective": objective, "num_class": classes}
    booster = fit(x, np.zeros(len(y)), params, rounds=20)
    assert_sampled(booster)
    assert mse(booster, x, target) < 0.2 * target.var()
    assert all((values == copy).all() for values, copy in handed)


@pytest.mark.parametrize("objective", ["lambdarank", "rank_xendcg"])
def test_ranking_gradients_see_whole_queries(objective):
    """A query's gradients sum to zero only if all of its rows are counted; so then do a tree's."""
    x, y = simulate()
    booster = fit(x, np.digitize(y, [0, 1, 2]), {"objective": objective}, rounds=3, group=[20] * 200)
    assert_sampled(booster)
    assert_scores_match(booster, x)
    leaves = booster.trees_to_dataframe().query("split_feature.isna()")
    pull = leaves["value"] * leaves["weight"]
    assert (pull.groupby(leaves["tree_index"]).sum().abs() < 1e-3 * pull.abs().mean()).all()


def test_quantile_leaves_are_percentiles_of_all_their_rows():
    x, y = simulate()
    booster = fit(
        x, y, {"objective": "quantile", "alpha": 0.8, "learning_rate": 1, "num_leaves": 6}, rounds=1
    )
    assert history(booster)["rows"][0] < len(y) / 2
    predictions = booster.predict(x)
    for value in np.unique(predictions):
        own = y[predictions == value]
        assert np.mean(own < value) == pytest.approx(0.8, abs=2 / len(own))


@pytest.mark.parametrize("objective", ["multiclass", "multiclassova"])
@pytest.mark.parametrize("fraction", [0.5, 0.9])
def test_fractional_class_labels_are_rounded_towards_zero(objective, fraction):
    x, y = simulate(1000)
    whole = np.digitize(y, [-0.5, 1.5])
    shifted = whole + np.where((whole == 0) & (x[:, 5] > 0), -fraction, fraction)
    params = {"objective": objective, "num_class": 3}
    assert trees_text(fit(x, shifted, params, rounds=3)) == trees_text(fit(x, whole, params, rounds=3))


@pytest.mark.parametrize("rounds_before", [0, 2])
@pytest.mark.parametrize("stray", [3, -1, 1e30])
def test_softmax_refuses_a_label_out_of_range_after_set_label(stray, rounds_before):
    x, y = simulate(1000)
    label, params = np.digitize(y, [-0.5, 1.5]), {"objective": "multiclass", "num_class": 3}
    booster = lgb.Booster(SAMPLED | params, lgb.Dataset(x, label))
    for _ in range(rounds_before):
        booster.update()
    booster.train_set.set_label(np.r_[label[:-1], stray])
    with pytest.raises(LightGBMError, match=r"Label must be in \[0, 3\)"):
        booster.update()
    booster.train_set.set_label(label)
    booster.update()
    assert trees_text(booster) == trees_text(fit(x, label, params, rounds=rounds_before + 1))
