"""Models leave the process that trained them: as pickles, through MLflow and as ONNX."""

import copy
import pickle
from pathlib import Path

import cloudpickle
import joblib
import lightgbm as lgb
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from adagbdt_ext import AdaGBDTClassifier, AdaGBDTRanker, AdaGBDTRegressor, history

from .support import OLDER_LIGHTGBM, SAMPLED, assert_sampled, fit, run_python, simulate

QUICK = {"sample_size": 0.3, "n_estimators": 4, "n_jobs": 1, "verbose": -1}
X, Y = simulate(1000)
GRADE = np.digitize(Y, [0, 1.5])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A folder with the same models in three formats."""
    models = [
        lgb.LGBMClassifier(boosting_type="adagbdt", **QUICK).fit(X, GRADE),
        lgb.LGBMRegressor(boosting="adagbdt", **QUICK).fit(X, GRADE),
        lgb.LGBMRegressor(**QUICK).set_params(boosting_type="adagbdt", verbose=0).fit(X, GRADE),
        AdaGBDTClassifier(**QUICK).fit(X, GRADE),
        make_pipeline(StandardScaler(), lgb.LGBMRegressor(boosting_type="adagbdt", **QUICK)).fit(X, GRADE),
        GridSearchCV(AdaGBDTRegressor(**QUICK), {"num_leaves": [4]}, cv=2, error_score="raise").fit(X, GRADE),
    ]
    folder = tmp_path_factory.mktemp("saved")
    contents = X, GRADE, [(model, model.predict(X)) for model in models]
    joblib.dump(contents, folder / "joblib")
    (folder / "pickle").write_bytes(pickle.dumps(contents))
    (folder / "cloudpickle").write_bytes(cloudpickle.dumps(contents))
    booster = fit(X, Y).save_model(folder / "model.txt")
    (folder / "booster").write_bytes(pickle.dumps((booster, booster.predict(X))))
    return folder


def test_with_lightgbm_alone_models_predict_and_never_fit_as_gbdt(saved):
    code = """
        import pickle, sys
        sys.modules["adagbdt_ext"] = None  # any import of it now fails
        import joblib, lightgbm as lgb, pytest, sklearn
        for name in ("pickle", "cloudpickle", "joblib"):
            x, y, pairs = joblib.load(name)
            for model, expected in pairs:
                assert (model.predict(x) == expected).all()
        booster, expected = joblib.load("booster")
        for model in (booster, lgb.Booster(model_file="model.txt")):
            assert (model.predict(x) == expected).all()
        print("predicted")
        for model, _ in pairs:
            for again in (sklearn.clone(model), model):
                with pytest.raises(lgb.basic.LightGBMError, match="Unknown boosting type adagbdt"):
                    again.fit(x, y)
        pairs[0][0].set_params(boosting_type="gbdt", train=None).fit(x, y)
        assert lgb.train({"verbose": -1}, lgb.Dataset(x, y), 2, init_model=booster).num_trees() == 12
    """
    assert run_python(code, saved).startswith("predicted")  # and with no warning before that


@pytest.mark.skipif(not OLDER_LIGHTGBM, reason="needs the two releases of `make test-releases`")
def test_pickles_pass_to_another_release_of_lightgbm_and_back(saved):
    code = """
        import joblib, lightgbm as lgb, sklearn
        x, y, pairs = joblib.load("pickle")
        pairs.append(joblib.load("booster"))
        assert all((model.predict(x) == expected).all() for model, expected in pairs)
        models = [sklearn.clone(model).fit(x, y) for model, _ in pairs[:4]]
        models.append(lgb.train(pairs[-1][0].params, lgb.Dataset(x, y), init_model=pairs[-1][0]))
        joblib.dump([(model, model.predict(x)) for model in models], "returned")
        print(lgb.__version__)
    """
    if run_python(code, saved, PYTHONPATH="").split()[-1] == lgb.__version__:
        pytest.skip("only one release is installed")
    for model, expected in joblib.load(saved / "returned"):
        np.testing.assert_array_equal(model.predict(X), expected)
        assert_sampled(model)


def test_where_the_package_is_installed_estimators_fit_again_without_register(saved):
    code = """
        import joblib, sklearn
        x, y, pairs = joblib.load("pickle")
        for model, expected in pairs:
            assert (sklearn.clone(model).fit(x, y).predict(x) == expected).all()
            assert (model.fit(x, y).predict(x) == expected).all()
        print(type(pairs[3][0]).__name__)
    """
    assert run_python(code, saved).split()[-1] == "AdaGBDTClassifier"


def test_a_pickled_booster_is_continued_without_register(saved):
    code = """
        import pickle, lightgbm as lgb, numpy as np
        booster, _ = pickle.load(open("booster", "rb"))
        x = np.random.default_rng(0).normal(size=(500, 6))
        more = lgb.train(booster.params | {"num_iterations": 2}, lgb.Dataset(x, x[:, 0]), init_model=booster)
        import adagbdt_ext
        print(*adagbdt_ext.history(more)["iteration"])
    """
    assert run_python(code, saved).split() == ["10", "11"]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
@pytest.mark.parametrize("kind", [lgb.LGBMRegressor, AdaGBDTRegressor])
def test_a_copy_has_the_same_class_and_parameters(kind, duplicate):
    model = kind(boosting_type="adagbdt", error=np.float32(0.25), **QUICK).fit(X, Y)
    before, other = dict(vars(model)), duplicate(model)
    assert type(other) is kind
    assert other.get_params() == model.get_params()
    assert vars(other).keys() == before.keys() and vars(model) == before
    assert_sampled(other)


@pytest.mark.parametrize("name", ["booster", "lgbm_classifier", "adagbdt_regressor"])
def test_pickles_of_version_0_1_load_with_their_history(name):
    """Each holds a model of two trees on half of 400 simulated rows, and some of its predictions."""
    model, x, expected = pickle.loads((Path(__file__).parent / "pickles_0_1" / f"{name}.pickle").read_bytes())
    for loaded in (model, pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(loaded.predict(x, raw_score=True), expected)
        assert history(loaded)["rows"].tolist() == [200, 200]
        assert history(loaded)["feature_indices"][1].tolist() == [0, 1, 2, 3]
    if name != "booster":
        assert history(clone(model).fit(X, Y > 0))["rows"].tolist() == [500, 500]


@pytest.mark.filterwarnings("ignore")
def test_mlflow_saves_in_its_default_format_what_lightgbm_alone_loads(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    flavour = pytest.importorskip("mlflow.lightgbm")
    model = lgb.LGBMClassifier(boosting_type="adagbdt", **QUICK).fit(X, GRADE)
    ours = AdaGBDTClassifier(**QUICK).fit(X, GRADE)
    options = {"pip_requirements": ["lightgbm"]}  # MLflow would start a process to infer them
    flavour.save_model(model, tmp_path / "default", **options)
    flavour.save_model(model.booster_, tmp_path / "booster", **options)
    flavour.save_model(ours, tmp_path / "pickled", serialization_format="cloudpickle", **options)
    trusted = ["adagbdt_ext.estimators.AdaGBDTClassifier"]
    flavour.save_model(ours, tmp_path / "ours", skops_trusted_types=trusted, **options)
    for name in ("default", "ours"):
        loaded = flavour.load_model(str(tmp_path / name))
        assert loaded.boosting_type == "adagbdt"
        assert_sampled(loaded)
    joblib.dump((X, GRADE, model.predict_proba(X)), tmp_path / "rows")
    code = """
        import sys
        sys.modules["adagbdt_ext"] = None
        import joblib, lightgbm, pytest
        from mlflow.lightgbm import load_model
        x, y, expected = joblib.load("rows")
        model = load_model("default")
        pickled, booster = load_model("pickled"), load_model("booster")
        for predict in (model.predict_proba, pickled.predict_proba, booster.predict):
            assert (predict(x) == expected).all()
        with pytest.raises(lightgbm.basic.LightGBMError, match="Unknown boosting type adagbdt"):
            model.fit(x, y)
        del sys.modules["adagbdt_ext"]
        import adagbdt_ext
        adagbdt_ext.register()
        print((model.fit(x, y).predict_proba(x) == expected).all())
    """
    assert run_python(code, tmp_path).split()[-1] == "True"


@pytest.mark.parametrize("kind", [lgb.LGBMClassifier, AdaGBDTClassifier, AdaGBDTRegressor, AdaGBDTRanker])
def test_onnx_export(kind):
    onnxmltools, runtime = map(pytest.importorskip, ("onnxmltools", "onnxruntime"))
    from onnxmltools.convert.common.data_types import FloatTensorType

    x = X.astype(np.float32)
    extra = {"group": [20] * 50} if kind is AdaGBDTRanker else {}
    model = kind(boosting_type="adagbdt", **QUICK).fit(x, GRADE, **extra)
    inputs = [("x", FloatTensorType([None, x.shape[1]]))]
    exported = onnxmltools.convert_lightgbm(model, initial_types=inputs, zipmap=False)
    session = runtime.InferenceSession(exported.SerializeToString(), providers=["CPUExecutionProvider"])
    np.testing.assert_allclose(
        session.run(None, {"x": x})[-1].squeeze(), model.booster_.predict(x), atol=1e-5
    )


@pytest.mark.filterwarnings("ignore")
def test_optunas_tuner_runs_all_its_stages():
    tuning = pytest.importorskip("optuna_integration.lightgbm")
    train = lgb.Dataset(X[:700], Y[:700])
    params = SAMPLED | {"objective": "regression", "metric": "l2", "num_threads": 1}
    valid = [train.create_valid(X[700:], Y[700:])]
    tuner = tuning.LightGBMTuner(params, train, 3, valid_sets=valid, show_progress_bar=False, optuna_seed=0)
    tuner.run()
    assert {trial.state.name for trial in tuner.study.trials} == {"COMPLETE"}
    assert any("bagging_fraction" in trial.params for trial in tuner.study.trials)
    assert len(history(tuner.get_best_booster())["rows"]) == 3


def test_a_search_that_never_chose_adagbdt_is_pickled_as_lightgbm_would():
    search = GridSearchCV(lgb.LGBMRegressor(n_estimators=2, verbose=-1), {"num_leaves": [3]}, cv=2)
    assert b"adagbdt" not in pickle.dumps(search.fit(*simulate(100)))
