"""Our SHAP values are LightGBM's, up to rounding."""

import re

import lightgbm as lgb
import numpy as np
import pytest
from scipy import sparse

from adagbdt_ext import AdaGBDTClassifier

from ..awkward_tables import FORMS, columns
from ..support import GREEDY, OLDER_LIGHTGBM, fit, labels_for, simulate


def assert_as_lightgbm(booster, table, **options):
    expected = lgb.Booster(model_str=booster.model_to_string()).predict(table, pred_contrib=True, **options)
    found = booster.predict(table, pred_contrib=True, boosting="adagbdt", num_threads=2, **options)
    assert (type(found), np.shape(found)) == (type(expected), np.shape(expected))
    if sparse.issparse(found):
        found, expected = found.toarray(), expected.toarray()
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("missing", [{}, {"zero_as_missing": True}])
def test_awkward_tables(form, missing, ways):
    rng = np.random.default_rng([len(missing), *form.encode()])
    values, categorical = columns(rng, 600)
    table = FORMS[form](rng, [*values, rng.normal(size=600)])
    params = GREEDY | missing | {"num_leaves": 40}
    declared = "auto" if form == "pandas" else categorical
    booster = fit(table, rng.normal(size=600), params, 3, categorical_feature=declared)
    for rows in (table[:1], table[5:16], table[:333]):
        assert_as_lightgbm(booster, rows)
    left_to_lightgbm = sparse.issparse(table) or (form == "polars" and OLDER_LIGHTGBM)
    assert ways == ([] if left_to_lightgbm else ["explained"] * 3)


@pytest.mark.parametrize(("start", "count"), [(0, None), (1, 2), (9, 1)])
def test_classes_and_iteration_ranges(start, count, ways):
    x, y = simulate(1500)
    booster = fit(x, *labels_for("multiclass", y), rounds=4)
    assert_as_lightgbm(booster, x[:150], start_iteration=start, num_iteration=count, raw_score=True)
    assert ways == ["explained"]


@pytest.mark.parametrize("settings", [{"min_gain_to_split": 1e9}, {"num_leaves": 2}, {"num_leaves": 700}])
def test_any_size_of_tree(settings, ways):
    x, y = simulate(3000)
    assert_as_lightgbm(fit(x, y, GREEDY | settings, 2), x[:70])
    assert ways == ["explained"]


def test_a_path_through_hundreds_of_columns_adds_up_to_the_score(ways):
    """LightGBM's own recursion loses its digits on such a path, so it cannot be the reference."""
    x = np.eye(300)
    booster = fit(x, 1.02 ** np.arange(300), GREEDY | {"num_leaves": 300, "min_data_in_bin": 1}, 1)
    assert booster.trees_to_dataframe()["node_depth"].max() > 200
    contributions = booster.predict(x[::30], pred_contrib=True, boosting="adagbdt")
    assert ways == ["explained"]
    np.testing.assert_allclose(contributions.sum(axis=1), booster.predict(x[::30]), rtol=1e-10)


def test_an_estimator_takes_the_fast_path(ways):
    x, y = simulate(1500)
    model = AdaGBDTClassifier(n_estimators=3, verbose=-1).fit(x, y > 0)
    contributions = model.predict(x, pred_contrib=True)
    assert ways == ["explained"]
    np.testing.assert_allclose(contributions.sum(axis=1), model.predict(x, raw_score=True), atol=1e-12)


def test_a_model_without_counts_and_a_random_forest_are_left_to_lightgbm(ways):
    x, y = simulate(1500)
    text = re.sub(r"(tree_sizes|leaf_count)=.*\n", "", fit(x, y, rounds=2).model_to_string())
    assert_as_lightgbm(lgb.Booster(model_str=text), x[:9])
    assert_as_lightgbm(fit(x, y, GREEDY | {"boosting": "rf", "feature_fraction": 0.5}), x[:9])
    assert ways == ["declined"] * 2
