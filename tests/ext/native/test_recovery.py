"""Training goes on after a round that found no split, or that failed."""

import lightgbm as lgb
import numpy as np
import pytest
from lightgbm.basic import LightGBMError

from ..support import SAMPLED, assert_scores_match, fit, simulate


def test_useless_features_in_one_round_do_not_end_training():
    x, y = simulate(columns=20)
    params = {"feature_fraction": 0.2, "feature_sampling": "uniform", "min_gain_to_split": 100}
    assert 15 < fit(x, y, params, rounds=60).num_trees() < 60


def test_trees_of_one_feature_try_them_all():
    x, y = simulate()
    assert (fit(x, y, {"feature_fraction": 0.1}, rounds=60).feature_importance() > 0).all()


def test_a_failure_in_a_later_class_leaves_whole_rounds():
    x, y = simulate()
    targets = np.column_stack([y, -y, x[:, 0]])
    params = SAMPLED | {"objective": "custom", "num_class": 3}
    booster = lgb.Booster(params, lgb.Dataset(x, np.zeros(len(y))))

    def update(fault):
        booster.update(fobj=lambda scores, _: (scores - targets + [0, 0, fault], np.ones_like(scores)))

    update(0)
    with pytest.raises(LightGBMError, match="not finite"):
        update(np.nan)
    assert booster.num_trees() == 3
    update(0)
    assert_scores_match(booster, x)


@pytest.mark.parametrize("objective", ["regression", "poisson"])
def test_a_failed_first_round_takes_its_initial_score_back(objective):
    x, y = simulate()
    y = np.r_[1000, 1000, y[2:] + 10]
    data = lgb.Dataset(x, y, weight=np.r_[1e38, 1e38, 1e38, np.ones(len(y) - 3)], free_raw_data=False)
    booster = lgb.Booster(SAMPLED | {"objective": objective}, data)
    booster.add_valid(lgb.Dataset(x, y, reference=data), "same")
    with pytest.raises(LightGBMError, match="not finite"):
        booster.update()
    data.set_weight(np.full(len(y), 2.0))
    booster.update()
    assert_scores_match(booster, x)
    assert booster.predict(x).mean() == pytest.approx(y.mean(), rel=0.02)
    mean_score = booster.eval_valid(lambda scores, _: ("mean", scores.mean(), False))[-1][2]
    assert mean_score == pytest.approx(booster.predict(x).mean())
