import lightgbm as lgb
import numpy as np
import pytest
from joblib.externals.loky import get_reusable_executor
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from adagbdt_ext import AdaGBDTClassifier, AdaGBDTRanker, AdaGBDTRegressor, history
from adagbdt_ext.params import DEFAULTS

from .support import assert_sampled, simulate

PARENTS = {
    AdaGBDTClassifier: lgb.LGBMClassifier,
    AdaGBDTRegressor: lgb.LGBMRegressor,
    AdaGBDTRanker: lgb.LGBMRanker,
}
QUICK = {"n_estimators": 10, "n_jobs": 1, "verbose": -1}


@pytest.mark.parametrize("kind", PARENTS)
def test_parameters_are_lightgbms_and_the_samplers(kind):
    assert kind().get_params() == PARENTS[kind](boosting_type="adagbdt").get_params() | DEFAULTS
    model = clone(kind(sample_size=0.5, num_leaves=7, max_bin=63).set_params(error=0.1))
    assert {
        "sample_size": 0.5,
        "num_leaves": 7,
        "max_bin": 63,
        "error": 0.1,
    }.items() <= model.get_params().items()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [AdaGBDTClassifier, AdaGBDTRegressor])
def test_passes_the_checks_that_lightgbms_own_pass(kind):
    def passed(model):
        return {r["check_name"] for r in check_estimator(model, on_fail=None) if r["status"] == "passed"}

    settings = QUICK | {"learning_rate": 0.3, "min_child_samples": 5}
    expected = passed(PARENTS[kind](**settings))
    assert len(expected) > 30
    assert expected - passed(kind(sample_size=0.7, **settings)) == set()


@pytest.mark.parametrize("kind", PARENTS)
def test_gives_the_model_of_lightgbms_estimator(kind):
    x, y = simulate()
    label = np.digitize(y, [0, 1.5])
    extra = {"group": [20] * 200} if kind is AdaGBDTRanker else {}
    ours, parent = (
        make(boosting_type="adagbdt", sample_size=0.3, **QUICK).fit(x, label, **extra)
        for make in (kind, PARENTS[kind])
    )
    assert_sampled(ours)
    np.testing.assert_array_equal(ours.predict(x, raw_score=True), parent.predict(x, raw_score=True))


def test_grid_search_in_two_processes():
    x, y = simulate()
    grid = {"boosting_type": ["adagbdt"], "sample_size": [0.02, 0.5], "row_sampling": ["uniform"]}
    try:
        # LightGBM's own goes first, as gbdt, while the workers have not yet registered.
        for model in (lgb.LGBMRegressor(**QUICK), AdaGBDTRegressor(**QUICK)):
            search = GridSearchCV(model, grid, cv=2, n_jobs=2, error_score="raise").fit(x, y)
            assert search.best_params_["sample_size"] == 0.5
            assert set(history(search.best_estimator_)["rows"]) == {2000}
    finally:
        get_reusable_executor().shutdown()


def test_it_can_be_switched_to_gbdt(capsys):
    x, y = simulate()
    ours, stock = (
        k(boosting_type="gbdt", n_estimators=3, verbose=0) for k in (AdaGBDTRegressor, lgb.LGBMRegressor)
    )
    np.testing.assert_allclose(ours.fit(x, y).predict(x), stock.fit(x, y).predict(x))
    assert "Unknown parameter" not in capsys.readouterr().out
