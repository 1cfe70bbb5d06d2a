"""What must work with nothing but LightGBM installed. `make test-wheel` runs it on the wheel."""

import pickle
import re
from pathlib import Path

import lightgbm as lgb
import numpy as np
from scipy import sparse

import adagbdt_ext


def refusal(action):
    try:
        action()
    except (ImportError, lgb.basic.LightGBMError) as error:
        return str(error)
    return "no error"


adagbdt_ext.register()
x = np.random.default_rng(0).normal(size=(20_000, 5))
y = x[:, 0] + x[:, 1] ** 2
params = {"boosting": "adagbdt", "sample_size": 0.2, "verbose": -1}
for table in (x, sparse.csr_matrix(x)):
    data = lgb.Dataset(table, y)
    booster = lgb.train(params, data, 40, valid_sets=[data])
    loaded = pickle.loads(pickle.dumps(booster))
    assert np.mean((booster.predict(table) - y) ** 2) < 0.1 * y.var()
    assert np.array_equal(loaded.predict(table), lgb.Booster(model_str=booster.model_to_string()).predict(x))
    assert adagbdt_ext.history(loaded)["rows"].max() < len(y) / 4

# An exception that is thrown in LightGBM's library and caught in ours.
assert "num_leaves" in refusal(lambda: lgb.train(params | {"num_leaves": 1}, lgb.Dataset(x, y)))
assert "scikit-learn is required" in refusal(adagbdt_ext.AdaGBDTRegressor)
assert "pip install matplotlib" in refusal(lambda: adagbdt_ext.plot_history(booster))

for runtime in ("libgomp", r"libstdc\+\+"):
    copies = set(re.findall(rf"/\S*{runtime}\S*", Path("/proc/self/maps").read_text()))
    assert len(copies) == 1, copies
print(f"adagbdt works beside a bare LightGBM {lgb.__version__}")
