"""`train` hands its trees over without their text, and must give what the text would."""

import lightgbm as lgb
import numpy as np
import pytest

from adagbdt_ext import history

from .support import GROWERS, SAMPLED, add_awkward_columns, fit, labels_for, simulate


@pytest.mark.parametrize(
    ("objective", "options"),
    [
        ("regression", {"learning_rate": 0.123456789}),
        ("multiclass", {"learning_rate": 1, "early_stopping_round": 2}),
        ("binary", GROWERS["lightgbm"]),
        ("regression", {"min_gain_to_split": 1e30}),
        ("regression", {"linear_tree": True, "sample_size": 1.0}),
    ],
)
@pytest.mark.parametrize("continued", [False, True])
def test_the_finished_booster_equals_its_saved_copy(objective, options, continued, monkeypatch):
    x, y = add_awkward_columns(*simulate(1500))
    label, params = labels_for(objective, y)
    params = SAMPLED | params | options
    first = fit(x, label, params | {"early_stopping_round": 0}, rounds=2) if continued else None

    def train(keep):
        data = lgb.Dataset(x[:1000], label[:1000], categorical_feature=[6])
        valid = [data.create_valid(x[1000:], label[1000:])]
        return lgb.train(params, data, 8, valid, init_model=first, keep_training_booster=keep)

    kept, loaded = train(True), []
    load = lgb.Booster.model_from_string
    monkeypatch.setattr(
        lgb.Booster, "model_from_string", lambda b, text: loaded.append(text) or load(b, text)
    )
    finished = train(False)
    assert "leaf_value" not in loaded[0]
    copy = lgb.Booster(model_str=kept.model_to_string())
    assert finished.model_to_string() == copy.model_to_string()
    assert finished.dump_model() == copy.dump_model()
    assert finished.current_iteration() == copy.current_iteration()
    assert (finished.best_iteration, finished.best_score) == (kept.best_iteration, kept.best_score)
    for kind in ("raw_score", "pred_leaf", *([] if "linear_tree" in options else ["pred_contrib"])):
        both = (model.predict(x[:50], **{kind: True}) for model in (finished, copy))
        np.testing.assert_allclose(*both, rtol=0, atol=1e-12 if kind == "pred_contrib" else 0)
    np.testing.assert_array_equal(history(finished)["rows"], history(kept)["rows"])
    assert not hasattr(finished, "train_set")
