"""Our predictions are LightGBM's, to the bit."""

import copy
import os
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import lightgbm as lgb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from adagbdt_ext import AdaGBDTClassifier

from ..awkward_tables import EXTREMES, FORMS, columns
from ..support import GREEDY, OLDER_LIGHTGBM, SAMPLED, fit, labels_for, simulate, tree_fields

SEEDS = int(os.environ.get("ADAGBDT_TEST_SEEDS", 5))
OUTPUTS = [{}, {"raw_score": True}, {"pred_leaf": True}]


def assert_as_lightgbm(booster, table, **options):
    """A booster from a model's text is predicted by LightGBM."""
    stock = lgb.Booster(model_str=booster.model_to_string(num_iteration=-1))
    stock.best_iteration = booster.best_iteration
    expected = stock.predict(table, **options)
    found = booster.predict(table, boosting="adagbdt", num_threads=2, **options)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(found.view(np.int32), expected.view(np.int32))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(SEEDS))
def test_awkward_tables(form, seed, ways):
    rng = np.random.default_rng([seed, *form.encode()])
    values, categorical = columns(rng, 2500)
    table = FORMS[form](rng, [*values, rng.normal(size=2500)])
    objective = ["regression", "binary", "multiclass", "poisson", "multiclassova"][seed % 5]
    y, params = labels_for(objective, rng.normal(size=2500))
    params |= GREEDY | {
        "num_leaves": rng.choice([2, 31, 100]),
        "max_bin": rng.choice([15, 255, 1000]),
        "zero_as_missing": rng.random() < 0.3,
        "use_missing": rng.random() < 0.8,
    }
    booster = fit(table, y, params, 4, categorical_feature="auto" if form == "pandas" else categorical)
    for options in OUTPUTS:
        assert_as_lightgbm(booster, table, **options)
        assert_as_lightgbm(booster, table[5:16], **options)
    expected = ["routed"] if sparse.issparse(table) else ["routed", "walked"]
    assert ways == ([] if form == "polars" and OLDER_LIGHTGBM else expected * 3)


@pytest.mark.parametrize("missing", [{}, {"zero_as_missing": True}, {"use_missing": False}])
@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        np.float32,
        sparse.csr_matrix,
        sparse.csc_matrix,
        lambda x: pa.table(dict(zip("abc", x.T, strict=True))),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_values_at_and_beside_thresholds(missing, form, ways):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=3000), rng.integers(-2, 3, 3000), rng.integers(0, 9, 3000)])
    x[::7, 0] = np.nan
    params = GREEDY | missing | {"max_bin": 2000, "min_data_in_bin": 1, "num_leaves": 120}
    booster = fit(x, rng.normal(size=3000), params, 15, categorical_feature=[2])
    edges = {t for tree in tree_fields(booster) for t in tree["threshold"][tree["split_feature"] == 0]}
    assert len(edges) > 255
    pool = np.array([*edges, *[*EXTREMES, np.nan, -0.5, -1, 0, 1, 2.5, 8, 9, 2**31, 2**32 + 1] * 20])
    pool = np.concatenate([pool, np.nextafter(pool, np.inf), np.nextafter(pool, -np.inf)])
    probes = np.column_stack([rng.permutation(pool) for _ in range(3)])
    assert_as_lightgbm(booster, form(probes), pred_leaf=True)
    assert_as_lightgbm(booster, form(probes[:100]), pred_leaf=True)
    assert ways == (["routed"] if sparse.issparse(form(x)) else ["routed", "walked"])


@pytest.mark.parametrize("leaves", [256, 257, 768, 769, 9000])
def test_any_number_of_leaves(leaves, ways):
    x, y = simulate(20_000, 4)
    x[:, 3], x[::9, 0] = np.arange(20_000) % 30, np.nan
    booster = fit(x, y, GREEDY | {"num_leaves": leaves, "max_bin": 31}, 1, categorical_feature=[3])
    assert tree_fields(booster)[0]["num_leaves"] == leaves
    for options in OUTPUTS:
        assert_as_lightgbm(booster, x, **options)
    assert ways == ["routed"] * 3


@pytest.mark.parametrize("counts", [(), (-5, 0, 2**31 - 1), (2**31 - 1, 1)])
def test_the_counts_that_guide_a_large_tree_cannot_change_its_answers(counts, ways):
    x, y = simulate(6000, 4)
    text = fit(x, y, GREEDY | {"num_leaves": 2000}, 1).model_to_string()
    line = f"internal_count={' '.join(map(str, np.resize(counts, 1999)))}\n" if counts else ""
    text = re.sub(r"tree_sizes=.*\n", "", re.sub(r"internal_count=.*\n", line, text))
    assert_as_lightgbm(lgb.Booster(model_str=text), x, pred_leaf=True)
    assert ways == ["routed"]


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("hole", [0, np.nan])
def test_sparse_columns_with_one_threshold_or_none(form, hole, ways):
    rng = np.random.default_rng(0)
    x = (rng.random((2000, 40)) < 0.2) * np.resize([1.0, -1.0], 40)
    x[::5, :3] = hole
    booster = fit(x, np.nan_to_num(x[:, :9]).sum(axis=1), GREEDY)
    assert 0 < np.count_nonzero(booster.feature_importance()) < 40
    probes = x * rng.choice([*EXTREMES, np.nan, 1, -1], x.shape).clip(-1e300, 1e300)
    assert_as_lightgbm(booster, form(probes), pred_leaf=True)
    assert ways == ["routed"]


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_large_integers_are_rounded_in_arrays_only(form, ways):
    x = 2**30 + np.arange(3000)[:, None]  # floats are 128 apart here, so some values tie with thresholds
    booster = fit(x, np.sin(x[:, 0] / 99), GREEDY)
    for rows in (x, x[64::128], x[65::128]):
        assert_as_lightgbm(booster, form(rows))
    assert ways == ["routed", "walked", "walked"]


@pytest.mark.parametrize("spacing", [1, 7])
def test_more_categories_than_a_byte_holds(spacing, ways):
    rng = np.random.default_rng(0)
    x = rng.integers(0, [1200, 490], (8000, 2)) * spacing
    booster = fit(
        x, np.sin(x).sum(axis=1), GREEDY | {"max_cat_threshold": 200}, 5, categorical_feature=[0, 1]
    )
    root = booster.dump_model()["tree_info"][0]["tree_structure"]
    assert len(set(re.findall(r"\d+", root["threshold"]))) > 150
    assert_as_lightgbm(booster, x + 3 * spacing, pred_leaf=True)
    assert ways == ["routed"]


def test_one_column_with_several_kinds_of_missing_value(ways):
    x, y = simulate(2000)
    holes = np.where(x > 1, np.nan, x.round(1))
    booster = fit(x, y, rounds=2)
    for params in ({}, {"zero_as_missing": True}):
        booster = lgb.train(SAMPLED | params, lgb.Dataset(holes, y), 2, init_model=booster)
    assert_as_lightgbm(booster, holes)
    assert ways[-1] == "routed"


@pytest.mark.parametrize(("start", "count"), [(0, None), (2, None), (0, 0), (1, 2), (-3, 99), (4, 5), (9, 1)])
def test_iteration_ranges_with_many_classes(start, count, ways):
    x, y = simulate(1500)
    params = {"objective": "multiclass", "num_class": 19}
    booster = fit(x, y.argsort().argsort() % 19, GREEDY | params, 5)
    booster.best_iteration = 3
    for options in OUTPUTS[: 2 if start > 5 else 3]:
        assert_as_lightgbm(booster, x, start_iteration=start, num_iteration=count, **options)
    assert set(ways) == {"routed"}


def test_a_tree_without_splits(ways):
    x, y = simulate(1500)
    booster = fit(x, y, {"min_gain_to_split": 1e9})
    for options in OUTPUTS:
        assert_as_lightgbm(booster, x, **options)
    assert ways == ["routed"] * 3


def test_a_frame_with_other_categories(ways):
    rng = np.random.default_rng(0)
    kinds = rng.choice(list("abcdef"), 2000)
    booster = fit(
        pd.DataFrame({"kind": pd.Categorical(kinds)}), np.isin(kinds, list("ad")) + rng.random(2000)
    )
    other = pd.Categorical(rng.choice(list("zdcay"), 2000), list("acdzy")).remove_categories("y")
    assert_as_lightgbm(booster, pd.DataFrame({"kind": other}), validate_features=True)
    assert ways == ["routed"]


EDITS = {
    "leaf": lambda booster: booster.set_leaf_output(0, 1, 5.0),
    "update": lambda booster: booster.update(),
    "rollback": lambda booster: booster.rollback_one_iter(),
    "shuffle": lambda booster: booster.shuffle_models(),
    "reload": lambda booster: booster.model_from_string(booster.model_to_string(num_iteration=2)),
    "behind Python's back": lambda booster: lgb.basic._LIB.LGBM_BoosterRollbackOneIter(booster._handle),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_shows_at_once(edit, ways):
    x, y = simulate(2000)
    booster = fit(x, y)
    before = booster.predict(x, num_iteration=20, num_threads=2)
    EDITS[edit](booster)
    assert (booster.predict(x, num_threads=2) != before).any()
    assert_as_lightgbm(booster, x)
    assert ways == ["routed"] * 3


def test_predicting_while_another_thread_trains(ways):
    x, y = simulate(2000)
    booster = fit(x, y, rounds=2)
    expected = booster.predict(x, num_threads=1)
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(lambda: [booster.update() for _ in range(40)])
        while not training.done():
            np.testing.assert_array_equal(booster.predict(x, num_iteration=2, num_threads=1), expected)
    assert len(training.result()) == 40
    assert set(ways) == {"routed"}


def test_who_takes_the_fast_path(ways):
    x, y = simulate(2000)
    trained = lgb.train(SAMPLED, lgb.Dataset(x, y), 3)
    estimators = [
        AdaGBDTClassifier(n_estimators=3),
        lgb.LGBMClassifier(boosting_type="adagbdt", n_estimators=3),
    ]
    ours = [trained, *(estimator.fit(x, y > 0) for estimator in estimators)]
    for model in [*ours, *map(copy.deepcopy, ours), *pickle.loads(pickle.dumps(ours))]:
        model.predict(x, num_threads=2)
    assert ways == ["routed"] * 9
    fit(x, y, GREEDY).predict(x)
    lgb.Booster(model_str=trained.model_to_string()).predict(x)
    assert len(ways) == 9


@pytest.mark.parametrize("objective", ["binary", "multiclass"])
def test_initial_scores_from_a_model(objective, ways):
    x, y = simulate(1500)
    labels, params = labels_for(objective, y)
    first, scores = fit(x, labels, GREEDY | params, 3), []
    for kind in (GREEDY, {}):
        lgb.train(SAMPLED | params | kind, data := lgb.Dataset(x, labels), 1, init_model=first)
        scores.append(data.get_init_score())
    np.testing.assert_array_equal(*scores)
    assert ways == ["routed"]


@pytest.mark.parametrize("objective", ["binary", "multiclass"])
def test_refit_finds_its_leaves_on_the_fast_path(objective, ways, tmp_path):
    x, y = simulate(1500)
    frame, (labels, params) = pd.DataFrame(x).add_prefix("x"), labels_for(objective, y)
    ours = fit(frame, labels, params, 3)
    ours.save_model(tmp_path / "model")
    stock = lgb.Booster(model_file=tmp_path / "model")  # 4.6.0 reads no parameters from a string
    refitted = [model.refit(frame, labels[::-1], decay_rate=0) for model in (ours, stock)]
    assert ways == ["routed"]
    np.testing.assert_allclose(*(model.predict(frame) for model in refitted), atol=1e-5)
    with pytest.raises(lgb.basic.LightGBMError, match="Expected 'x0'"):
        ours.refit(frame.add_prefix("other"), labels, validate_features=True)


def test_an_estimator_passes_on_its_settings_for_prediction(ways):
    x, y = simulate(1500)
    stopping = {"pred_early_stop": True, "pred_early_stop_freq": 1, "pred_early_stop_margin": 0.5}
    model = AdaGBDTClassifier(n_estimators=9, nthread=1, verbose=-1).fit(x, y > 0)
    whole = model.predict_proba(x)[:, 1]
    stopped = model.set_params(**stopping).predict_proba(x)[:, 1]
    np.testing.assert_array_equal(stopped, model.booster_.predict(x, **stopping))
    assert (stopped != whole).any()
    assert ways == ["routed", "declined", "declined"]


def test_the_rest_is_left_to_lightgbm(ways):
    x, y = simulate(1500)
    booster = fit(x, y > 0, {"objective": "binary"})
    assert_as_lightgbm(booster, x, pred_early_stop=True, pred_early_stop_freq=1, pred_early_stop_margin=0.5)
    assert_as_lightgbm(booster, x[:, :4], predict_disable_shape_check=True)
    assert_as_lightgbm(booster, sparse.csr_matrix(x[:9]))
    assert_as_lightgbm(booster, x.tolist())
    assert_as_lightgbm(fit(x, y, GREEDY | {"linear_tree": True}), x)
    assert_as_lightgbm(fit(x, y, GREEDY | {"boosting": "rf", "feature_fraction": 0.5}), x)
    assert set(ways) == {"declined"}


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (np.zeros(2), {}),
        (np.zeros((4, 3)), {}),
        (np.zeros((4, 2)), {"num_threads": "many"}),
        (pd.DataFrame({"a": [1], "b": ["text"]}), {}),
        (pd.DataFrame({"a": [1], "b": pd.Categorical([1])}), {}),
        (pd.DataFrame({"b": [1], "a": [1]}), {"validate_features": True}),
        (pd.DataFrame({"a": [], "b": []}), {}),
        (pa.table({"a": [1]}), {}),
    ],
)
def test_bad_input_gets_lightgbms_error(table, options):
    x, y = simulate(300)
    errors = []
    for params in (GREEDY, {}):
        booster = fit(pd.DataFrame(x[:, :2], columns=["a", "b"]), y, params, 1)
        with pytest.raises((ValueError, lgb.basic.LightGBMError)) as caught:
            booster.predict(table, **options)
        errors.append((caught.type, str(caught.value)))
    assert errors[0] == errors[1]
