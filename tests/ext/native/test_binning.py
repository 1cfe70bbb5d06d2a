"""A Dataset that we build is LightGBM's, to the byte."""

import hashlib
import json
import os

import lightgbm as lgb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from adagbdt_ext import AdaGBDTRegressor
from adagbdt_ext.tables import binning

from ..awkward_tables import FORMS, columns
from ..support import OLDER_LIGHTGBM, SAMPLED, simulate, validation

SEEDS = int(os.environ.get("ADAGBDT_TEST_SEEDS", 12))
# In the last case an edge falls among neighbouring doubles that count as one value, and changes the bundles.
CASES = [*((form, seed) for form in FORMS for seed in range(SEEDS)), ("polars", 23)]
SETTINGS = {
    "max_bin": [2, 3, 15, 16, 63, 256, 300, 2000],
    "min_data_in_bin": [1, 10, 100],
    "min_data_in_leaf": [0, 1, 300],
    "feature_pre_filter": [False],
    "use_missing": [False],
    "zero_as_missing": [True],
    "enable_bundle": [False],
    "is_enable_sparse": [False],
    "bin_construct_sample_cnt": [100, 1000, 11_000],
    "seed": [3, 4],
}


@pytest.fixture
def built(monkeypatch):
    """For each table that was offered to the native code, whether it built the Dataset."""
    outcomes, build = [], binning.build
    monkeypatch.setattr(binning, "build", lambda *a, **k: outcomes.append(build(*a, **k)) or outcomes[-1])
    return outcomes


@pytest.fixture
def saved(tmp_path):
    def save(dataset):
        dataset.save_binary(path := tmp_path / "dataset.bin")
        content = hashlib.sha256(path.read_bytes()).hexdigest()
        path.unlink()
        return content, dataset.pandas_categorical, dataset.get_params(), dataset.feature_name

    return save


def random_settings(rng, width, categorical, folder):
    params = {name: rng.choice(values).item() for name, values in SETTINGS.items() if rng.random() < 0.3}
    if rng.random() < 0.15:
        params["max_bin_by_feature"] = rng.integers(2, 400, width).tolist()
    if rng.random() < 0.15:
        numeric = [place for place in range(width) if place not in categorical]
        forced = [{"feature": place, "bin_upper_bound": [-0.5, 0, 0.3, 1, 7]} for place in numeric[::2]]
        (folder / "forced.json").write_text(json.dumps(forced))
        params["forcedbins_filename"] = str(folder / "forced.json")
    return params


@pytest.mark.parametrize(("form", "seed"), CASES)
@pytest.mark.filterwarnings("ignore:Overriding the parameters")
def test_same_bytes_as_lightgbm(form, seed, built, saved, tmp_path):
    rng = np.random.default_rng([seed, *form.encode()])
    rows = rng.choice([1, 7, 301, 4097, 4097, 12_001])
    values, categorical = columns(rng, rows)
    table = FORMS[form](rng, values)
    others = table[::3] if form != "arrow" else table.slice(rows // 3)
    params = random_settings(rng, len(values), categorical, tmp_path) | {"verbose": -1}
    named = categorical if form != "pandas" or seed % 2 else "auto"
    some = np.flatnonzero(np.arange(rows) % 3 != 1)

    def datasets(**more):
        train = lgb.Dataset(table, np.zeros(rows), params=params | more, categorical_feature=named)
        valid = train.create_valid(others, np.zeros(others.shape[0]))
        return [saved(dataset) for dataset in (train, valid, train.subset(some[::-1]))]

    # With more threads, LightGBM races over the rows where bundled columns of Arrow or CSC collide.
    expected = datasets(num_threads=1)
    assert built == []
    assert datasets(boosting="adagbdt", num_threads=1 + seed % 3) == expected
    assert built == [True, True]


def one_hot(rng, rows, levels):
    return np.eye(levels, dtype=np.float32)[rng.integers(0, levels, rows)]


@pytest.mark.parametrize(
    ("make", "params"),
    [
        (lambda rng: one_hot(rng, 3000, 300), {"min_data_in_leaf": 1}),
        (lambda rng: rng.normal(size=(2000, 260)) * (rng.random((2000, 260)) < 0.06), {}),
        (
            lambda rng: one_hot(rng, 70_000, 4) * rng.random((70_000, 1)),
            {"max_bin": 20_000, "min_data_in_bin": 1},
        ),
        (lambda rng: rng.normal(size=(210_000, 2)), {}),
    ],
    ids=["one wide bundle", "more bundles than are searched", "four bytes a row", "the default sample"],
)
def test_large_shapes(make, params, built, saved):
    x = make(np.random.default_rng(0))
    stock, ours = (
        saved(lgb.Dataset(x, np.zeros(len(x)), params=params | {"boosting": kind, "verbose": -1}))
        for kind in ("gbdt", "adagbdt")
    )
    assert ours == stock
    assert built == [True]


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix, sparse.csr_array])
@pytest.mark.parametrize("rows", [3000, 21_000])
def test_many_rare_columns(form, rows, built, saved):
    rng = np.random.default_rng(0)
    tokens = rng.zipf(1.25, (rows, 6)) * np.arange(7919, 7931, 2) % 3000
    x = form(sparse.coo_matrix((rng.random(tokens.size), (np.arange(tokens.size) // 6, tokens.ravel()))))
    params = {"verbose": -1, "min_data_in_leaf": 2, "num_threads": 1}
    stock, ours = (
        saved(lgb.Dataset(x, np.zeros(rows), params=params | {"boosting": k})) for k in ("gbdt", "adagbdt")
    )
    assert ours == stock
    assert built == [True]


def test_validation_frames_take_the_training_categories(built, saved):
    train = pd.DataFrame({"kind": pd.Categorical(list("abcd") * 50), "Größe in Zentimetern": np.arange(200)})
    valid = pd.DataFrame(
        {"kind": pd.Categorical(list("edb") * 10, list("edb")), "Größe in Zentimetern": np.arange(30)}
    )
    stock, ours = (
        saved(
            lgb.Dataset(train, np.zeros(200), params={"boosting": kind})
            .construct()
            .create_valid(valid, np.zeros(30))
        )
        for kind in ("gbdt", "adagbdt")
    )
    assert ours == stock
    assert built == [True, True]


WAYS_IN = {
    "train": lambda p, x, y: lgb.train(p, lgb.Dataset(x, y), 1, valid_sets=[lgb.Dataset(x, y)]),
    "Booster": lambda p, x, y: lgb.Booster(p, d := lgb.Dataset(x, y)).add_valid(d.create_valid(x, y), "v"),
    "estimator": lambda p, x, y: lgb.LGBMRegressor(boosting_type=p["boosting"], n_estimators=1).fit(
        x, y, **validation((x[1:], y[1:]))
    ),
    "our estimator": lambda p, x, y: AdaGBDTRegressor(boosting_type=p["boosting"], n_estimators=1).fit(x, y),
    "cv": lambda p, x, y: lgb.cv(p, lgb.Dataset(x, y), 1, stratified=False),
}


@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_the_boosting_type_alone_decides(way, form, built):
    x, y = simulate(500)
    WAYS_IN[way]({"boosting": "gbdt", "verbose": -1}, form(x), y)
    assert built == []
    WAYS_IN[way]({"boosting": "adagbdt", "verbose": -1}, form(x), y)
    assert built == [True] * (1 if way in ("cv", "our estimator") else 2)


@pytest.mark.parametrize(
    ("objective", "options"),
    [
        ("regression", {"stratified": False}),
        ("binary", {}),
        ("lambdarank", {}),
        ("binary", {"folds": [(range(300, 0, -1), {400, 350})]}),
    ],
)
def test_folds_are_lightgbms(objective, options, saved):
    x, y = simulate(600)
    group = [20] * 30 if objective == "lambdarank" else None

    def folds(kind):
        params = {"boosting": kind, "objective": objective, "verbose": -1}
        result = lgb.cv(
            params, lgb.Dataset(x, y > 0, group=group), 1, nfold=3, return_cvbooster=True, **options
        )
        return [part for fold in result["cvbooster"].boosters for part in (fold.train_set, *fold.valid_sets)]

    stock, ours = folds("gbdt"), folds("adagbdt")
    assert list(map(saved, ours)) == list(map(saved, stock))
    assert {type(part.used_indices) for part in stock} == {list}
    assert {type(part.used_indices) for part in ours} == {list if "folds" in options else np.ndarray}


@pytest.mark.parametrize(
    ("form", "params"),
    [
        (
            lambda x: sparse.csr_matrix((x[:, :2].ravel(), np.zeros(600, int), np.arange(301) * 2), (300, 1)),
            {},
        ),
        (lambda x: x.astype(">f8"), {}),
        (lambda x: [x[:100], x[100:]], {}),
        (pd.DataFrame, {"linear_tree": True}),
    ],
)
def test_the_rest_is_left_to_lightgbm(form, params, built, saved):
    x, y = simulate(300)
    stock, ours = (
        saved(lgb.Dataset(form(x), y, params=params | {"boosting": k})) for k in ("gbdt", "adagbdt")
    )
    assert ours == stock
    assert not any(built)


@pytest.mark.parametrize(
    ("table", "params"),
    [
        (np.zeros(5), {}),
        (np.zeros((0, 2)), {}),
        (pd.DataFrame({"text": list("abcde")}), {}),
        (pd.DataFrame({"day": pd.date_range("2020", periods=5)}), {}),
        (np.eye(5), {"max_bin": 1}),
        (np.eye(5), {"max_bin_by_feature": [4, 4]}),
        (np.eye(5), {"categorical_column": "name:absent"}),
        (np.eye(6), {}),
    ],
)
def test_bad_input_gets_lightgbms_error(table, params):
    errors = []
    for kind in ("gbdt", "adagbdt"):
        with pytest.raises((ValueError, TypeError, lgb.basic.LightGBMError)) as caught:
            lgb.Dataset(table, np.zeros(5), params=params | {"boosting": kind}).construct()
        errors.append((caught.type, str(caught.value)))
    assert errors[0] == errors[1]


@pytest.mark.parametrize(
    ("column", "params", "warning"),
    [
        (np.arange(900) % 5 - 1, {}, "negative value"),
        (np.arange(900) % 5 * 1000, {}, "sparse values"),
        (np.arange(900) % 50, {"max_bin": 10}, "more bins than"),
        (np.zeros(900), {}, "no meaningful features"),
        (np.arange(900) % 5, {"bin_construct_sample_cnt": 100}, "too small"),
    ],
)
def test_lightgbms_warnings_are_given(column, params, warning, built, capsys):
    printed = []
    for kind in ("gbdt", "adagbdt"):
        settings = params | {"boosting": kind, "verbose": 0, "num_threads": 1}
        lgb.Dataset(column[:, None], column, categorical_feature=[0], params=settings).construct()
        printed.append(capsys.readouterr().out)
    assert warning in printed[0]
    assert printed[1] == printed[0]
    assert built == [True]


def test_labels_are_copied_out_when_first_read():
    x, y = np.arange(200.0)[:, None], np.arange(200) % 3
    dataset = lgb.Dataset(x, y, params={"boosting": "adagbdt", "verbose": -1})
    lgb.train(dataset.params, dataset, 1)
    assert "label" not in vars(dataset)
    np.testing.assert_array_equal(dataset.label, y.astype(np.float32), strict=True)
    assert dataset.get_label() is dataset.label


def test_a_dataset_that_is_built_again_keeps_its_labels():
    x, y = np.arange(200.0)[:, None], np.arange(200) % 3
    dataset = lgb.Dataset(
        x, y, params={"boosting": "adagbdt", "verbose": -1}, free_raw_data=False
    ).construct()
    lgb.train(dataset.params | {"max_bin": 7}, dataset, 1)
    assert dataset.feature_num_bin(0) <= 7
    np.testing.assert_array_equal(dataset.get_label(), y)


def test_a_row_number_beyond_int32_is_refused():
    whole = lgb.Dataset(*simulate(50), params={"boosting": "adagbdt"})
    with pytest.raises(OverflowError):
        whole.subset(np.array([1, 2**32 + 5])).construct()


def test_an_initial_model_scores_a_frame(built):
    x, y = simulate(500)
    frame = pd.DataFrame(x).assign(kind=pd.Categorical(y > 0))
    first = lgb.train(SAMPLED, lgb.Dataset(frame, y), 3)
    lgb.train(SAMPLED, data := lgb.Dataset(frame, y), 1, init_model=first)
    np.testing.assert_array_equal(data.get_init_score(), first.predict(frame))
    assert built == [True, True]


@pytest.mark.parametrize(
    ("table", "params", "cause"),
    [
        (pa.table({"text": list("abcde")}), {}, "Unsupported Arrow type in column 'text'"),
        (pa.table({"kind": pa.array(list("abcde")).dictionary_encode()}), {}, "column 'kind'"),
        (np.eye(5), {"categorical_column": [1], "mc": [0, 1, 0, 0, 0]}, "monotone .* column 1"),
    ],
)
def test_input_that_makes_lightgbm_abort_gets_an_error(table, params, cause):
    refuses_itself = OLDER_LIGHTGBM and isinstance(table, pa.Table)
    kind, cause = (ValueError, "Arrow table may only") if refuses_itself else (lgb.basic.LightGBMError, cause)
    with pytest.raises(kind, match=cause):
        lgb.Dataset(table, np.zeros(5), params=params | {"boosting": "adagbdt"}).construct()
