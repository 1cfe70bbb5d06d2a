import lightgbm as lgb
import numpy as np
import pytest
from lightgbm.basic import LightGBMError

from adagbdt_ext import history, massart_size

from .support import assert_sampled, fit, simulate, trees_text

CONFLICTS = {
    "data_sample_strategy": "goss",
    "device": "gpu",
    "device_type": "cuda",
}
OUT_OF_RANGE = [
    *(("sample_size", value) for value in (0, -0.1, 1.5, 1000, float("nan"), True, "all", [0.5])),
    *((name, value) for name in ("error", "confidence") for value in (0, 1, "high")),
    ("gain_error", 0),
    ("gain_error", float("inf")),
    ("remain_feature_fraction", 1.1),
    ("row_sampling", "goss"),
    ("feature_sampling", 1),
]


@pytest.mark.parametrize(("name", "value"), [*CONFLICTS.items(), *OUT_OF_RANGE])
def test_a_bad_setting_is_refused_by_name(name, value):
    x, y = simulate(500)
    with pytest.raises(LightGBMError, match=name):
        fit(x, y, {name: value})
    booster = fit(x, y, rounds=1)
    with pytest.raises(ValueError, match=name):
        booster.reset_parameter({name: value})
    booster.update()
    assert trees_text(booster) == trees_text(fit(x, y, rounds=2))


def test_an_option_that_needs_every_row_is_refused_during_training_too():
    x, y = simulate(500)
    booster = fit(x, y, rounds=1)
    with pytest.raises(LightGBMError, match="cegb_penalty_split needs every row"):
        booster.reset_parameter({"cegb_penalty_split": 0.1})
    booster.reset_parameter({"cegb_penalty_split": 0}).update()
    assert trees_text(booster) == trees_text(fit(x, y, rounds=2))


def test_a_near_miss_is_suggested():
    with pytest.raises(ValueError, match="Did you mean 'massart'"):
        fit(*simulate(100), {"sample_size": "masart"})


def test_massart_size_checks_its_arguments():
    with pytest.raises(ValueError, match="accuracy"):
        massart_size(80)


@pytest.mark.parametrize("alias", ["boosting", "boosting_type", "boost"])
def test_aliases_and_values_as_text(alias):
    params = {alias: "AdaGBDT", "sample_size": "0.25", "row_sampling": "uniform", "verbose": -1}
    assert set(history(lgb.train(params, lgb.Dataset(*simulate()), 2))["rows"]) == {1000}


def test_lightgbm_warns_of_nothing_but_a_misspelt_parameter(capsys):
    x, y = simulate()
    lgb.train(
        {"boosting": "adagbdt", "sample_size": 0.5, "sample_sise": 1, "verbose": 0}, lgb.Dataset(x, y), 2
    )
    assert set(capsys.readouterr().out.splitlines()) == {
        "[LightGBM] [Warning] Unknown parameter: sample_sise"
    }


def test_the_callers_parameters_are_not_changed():
    params = {"boosting": "adagbdt", "sample_size": 0.5, "verbose": -1}
    before = dict(params)
    booster = lgb.Booster(params, lgb.Dataset(*simulate(100)))
    assert params == before
    assert before.items() <= booster.params.items()
    assert "force_col_wise" not in booster.params


def test_one_dataset_serves_both_boosting_types():
    x, y = simulate()
    shared, quiet = lgb.Dataset(x, y), {"verbose": -1}
    assert_sampled(lgb.train(quiet | {"boosting": "adagbdt", "sample_size": 0.3}, shared, 2))
    after, alone = (lgb.train(quiet, data, 2) for data in (shared, lgb.Dataset(x, y)))
    np.testing.assert_allclose(after.predict(x), alone.predict(x))
    with pytest.raises(ValueError, match="no sampling history"):
        history(after)


def test_the_boosting_type_cannot_change_during_training():
    x, y = simulate(200)
    for now, then in (("adagbdt", "gbdt"), ("gbdt", "adagbdt")):
        with pytest.raises(LightGBMError, match="Cannot change boosting"):
            fit(x, y, {"boosting": now}, rounds=1).reset_parameter({"boosting": then})
