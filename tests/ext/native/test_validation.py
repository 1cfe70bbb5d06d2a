"""Validation sets are routed by our kernels too."""

import lightgbm as lgb
import numpy as np
import pytest

from ..fast_paths import counting
from ..support import SAMPLED, add_awkward_columns, labels_for, simulate


@pytest.mark.parametrize(
    ("objective", "extra"),
    [
        ("regression", {"num_leaves": 300, "min_data_in_leaf": 1}),
        ("binary", {"max_bin": 1000}),
        ("multiclass", {"zero_as_missing": True}),
        ("regression", {"linear_tree": True, "sample_size": 1.0}),
    ],
)
def test_validation_scores_equal_predictions_also_after_a_rollback(objective, extra):
    x, y = add_awkward_columns(*simulate(6000))
    label, params = labels_for(objective, y)
    params = SAMPLED | params | extra
    train = lgb.Dataset(x[:3500], label[:3500], categorical_feature=[6], params=params)
    booster = lgb.Booster(params, train)
    booster.update()
    booster.add_valid(train.create_valid(x[3500:], label[3500:]), "added late")
    with counting() as taken:
        for _ in range(4):
            booster.update()
        booster.rollback_one_iter()
    assert taken["routed_trees"] == (0 if "linear_tree" in extra else 5 * booster.num_model_per_iteration())
    seen = []
    booster.eval_valid(lambda scores, _: seen.append(scores.copy()) or ("seen", 0.0, False))
    np.testing.assert_allclose(seen[0], booster.predict(x[3500:]), atol=1e-5)
