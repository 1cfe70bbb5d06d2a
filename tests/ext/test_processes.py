"""What must hold in a fresh process: one that never registered, or that runs other kernels."""

import pickle
import signal
import subprocess
import sys
from pathlib import Path

import lightgbm as lgb
import numpy as np
import pytest
from lightgbm.basic import LightGBMError

from adagbdt_ext import _native

from .support import SAMPLED, add_awkward_columns, assert_sampled, fit, labels_for, run_python, simulate


def save(path, value):
    path.write_bytes(pickle.dumps(value))


def test_an_estimator_of_another_type_pickles_without_a_trace():
    model = lgb.LGBMRegressor(boosting_type="adagbdt", n_estimators=2, verbose=-1).fit(*simulate(200))
    model = pickle.loads(pickle.dumps(model)).set_params(boosting_type="gbdt").fit(*simulate(200))
    assert b"adagbdt" not in pickle.dumps(model)


def test_registering_changes_no_other_boosting_type(tmp_path):
    code = """
        import lightgbm as lgb, numpy as np, adagbdt_ext
        x = np.random.default_rng(0).normal(size=(500, 4))
        base = {"verbose": -1, "force_col_wise": True, "bagging_fraction": 0.5, "bagging_freq": 1}
        def models():
            return [
                lgb.train(base | {"boosting": kind}, lgb.Dataset(x, x[:, 0]), 3).model_to_string()
                for kind in ("gbdt", "dart", "rf")
            ]
        before = models()
        fresh = adagbdt_ext.AdaGBDTRegressor(n_estimators=2, verbose=-1).fit(x, x[:, 0])
        hook = lgb.Booster.__init__
        adagbdt_ext.register()
        print(models() == before, lgb.Booster.__init__ is hook, len(adagbdt_ext.history(fresh)["rows"]))
    """
    assert run_python(code, tmp_path).split() == ["True", "True", "2"]


def test_the_library_needs_only_what_lightgbm_needs(tmp_path):
    code = f"""
        import importlib.metadata, runpy, sys
        for name in importlib.metadata.packages_distributions():
            if name not in ("adagbdt_ext", "lightgbm", "narwhals", "numpy", "scipy"):
                sys.modules.setdefault(name, None)  # any import of it now fails
        runpy.run_path({str(Path(__file__).with_name("bare_use.py"))!r})
    """
    assert f"bare LightGBM {lgb.__version__}" in run_python(code, tmp_path)


def test_an_unknown_lightgbm_build_is_refused(tmp_path):
    code = """
        import lightgbm as lgb, pathlib, adagbdt_ext
        other = pathlib.Path("lib_lightgbm.so")
        other.write_bytes(pathlib.Path(lgb.basic._LIB._name).read_bytes() + b"another build")
        lgb.basic._LIB._name, stock = str(other), lgb.Booster.__init__
        try:
            adagbdt_ext.register()
        except lgb.basic.LightGBMError as error:
            print(lgb.Booster.__init__ is stock, "libadagbdt" in open("/proc/self/maps").read(), error)
    """
    printed = run_python(code, tmp_path)
    assert printed.startswith("True False adagbdt runs only inside the official LightGBM")
    assert "pip install" in printed


@pytest.mark.parametrize("kernels", ["portable", "avx2", "avx512bw"])
def test_every_kernel_set_trains_the_same_models(kernels, tmp_path):
    order = ["portable", "avx2", "avx512bw", "avx512"]
    if order.index(kernels) >= order.index(_native.kernels()):
        pytest.skip(f"the default here is {_native.kernels()}")
    x, y = add_awkward_columns(*simulate(9001))
    mixes = [
        ("regression", {"num_leaves": 60, "row_sampling": "uniform"}),
        ("binary", {"max_bin": 1000}),
        ("multiclass", {"sample_size": "gain", "error": 0.025, "gain_error": 50}),
    ]
    jobs = [
        (label, SAMPLED | params | extra) for name, extra in mixes for label, params in [labels_for(name, y)]
    ]
    save(tmp_path / "jobs", (x, jobs))
    code = """
        import pickle, lightgbm as lgb, adagbdt_ext
        adagbdt_ext.register()
        x, jobs = pickle.load(open("jobs", "rb"))
        models = [lgb.train(params, lgb.Dataset(x, y, categorical_feature=[6]), 4) for y, params in jobs]
        pickle.dump(models, open("models", "wb"))
        print(adagbdt_ext._native.kernels())
    """
    assert run_python(code, tmp_path, ADAGBDT_KERNELS=kernels).strip() == kernels
    for theirs, (label, params) in zip(pickle.loads((tmp_path / "models").read_bytes()), jobs, strict=True):
        assert_sampled(theirs)
        ours = fit(x, label, params, rounds=4, categorical_feature=[6])
        np.testing.assert_allclose(theirs.predict(x), ours.predict(x), atol=1e-5)


def test_an_unknown_kernel_set_is_refused(tmp_path):
    with pytest.raises(AssertionError, match=f"{LightGBMError.__name__}: ADAGBDT_KERNELS is 'neon9'"):
        run_python("import adagbdt_ext; adagbdt_ext.register()", tmp_path, ADAGBDT_KERNELS="neon9")


def test_ctrl_c_stops_a_long_fit(tmp_path):
    code = f"""if True:
        import signal, lightgbm as lgb, numpy as np, adagbdt_ext
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a test runner may have it ignored
        adagbdt_ext.register()
        x = np.random.default_rng(0).normal(size=(20_000, 6))
        started = lambda env: env.iteration == 2 and print("training", flush=True)
        lgb.train({SAMPLED}, lgb.Dataset(x[:, 1:], x[:, 0]), 10**9, callbacks=[started])
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as process:
        try:
            assert process.stdout.readline() == "training\n"
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
