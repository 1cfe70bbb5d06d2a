"""Each of LightGBM's options is honoured on a sample, takes every row, or is refused by name."""

import json
from itertools import product

import lightgbm as lgb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from lightgbm.basic import LightGBMError
from scipy import sparse

from adagbdt_ext import history

from .support import (
    GROWERS,
    SAMPLED,
    STOCK,
    add_awkward_columns,
    assert_sampled,
    assert_scores_match,
    fit,
    mse,
    simulate,
    tree_fields,
    trees_text,
)

DIRECTIONS = [1, 1, 0, -1, 0, 0]  # column 1 is not monotone in truth, so its constraint binds
SHAPING = [
    {"lambda_l1": 200},
    {"lambda_l2": 500},
    {"max_delta_step": 0.5},
    {"path_smooth": 300},
    {"max_depth": 2},
    {"min_gain_to_split": 300},
    {"min_data_in_leaf": 1000},
    {"min_sum_hessian_in_leaf": 1000},
    {"extra_trees": True},
    {"feature_fraction_bynode": 0.67},
    {"feature_contri": [0.3, 1, 1, 1, 1, 1]},
    {"monotone_constraints": DIRECTIONS},
    {"monotone_constraints": DIRECTIONS, "monotone_penalty": 3},
    {"interaction_constraints": [[0], [1, 2, 3]]},
    {"cegb_penalty_feature_coupled": [0, 0, 1e6, 0, 0, 0]},
    {"cegb_penalty_feature_coupled": [0, 0, 1, 0, 0, 0], "cegb_tradeoff": 1e6},
    {"use_quantized_grad": True, "quant_train_renew_leaf": True, "num_grad_quant_bins": 16},
    {"reg_sqrt": True},
    {"boost_from_average": False},
    {"max_bin_by_feature": [3, 255, 255, 255, 255, 255]},
]


@pytest.mark.parametrize("options", SHAPING, ids="+".join)
def test_an_option_acts_as_under_gbdt(options):
    x, y = simulate(10_000)
    ours = fit(x, y, options, rounds=20)
    assert_sampled(ours)
    assert set(history(ours)["grower"]) == {
        "lightgbm" if "cegb_penalty_feature_coupled" in options else "fast"
    }
    assert_scores_match(ours, x)
    assert trees_text(ours) != trees_text(fit(x, y, rounds=20))
    # Where nodes draw features or thresholds, the seed alone moves the loss by several percent.
    seeds = range(6 if options.keys() & {"feature_fraction_bynode", "extra_trees"} else 1)
    mine, theirs = (
        np.mean([mse(fit(x, y, options | side | {"seed": seed}, 20), x, y) for seed in seeds])
        for side in ({}, STOCK)
    )
    assert mine == pytest.approx(theirs, rel=0.1)


# With every row the other two methods' trees are LightGBM's own, and break the constraints on this table.
@pytest.mark.parametrize(
    ("method", "size"), [*product(["basic", "intermediate", "advanced"], [0.05, 0.3]), ("basic", 1.0)]
)
def test_monotone_constraints_hold_after_leaves_are_corrected(method, size):
    x, y = simulate(noise=2)
    x[::9, 1] = np.nan
    params = {"monotone_constraints": DIRECTIONS, "monotone_constraints_method": method, "sample_size": size}
    booster = fit(x, y, params | {"num_leaves": 60, "min_data_in_leaf": 5}, rounds=15)
    for column in np.flatnonzero(DIRECTIONS):
        grid = np.repeat(x[:100], 60, axis=0)
        grid[:, column] = np.tile(np.linspace(-3, 3, 60), 100)
        steps = np.diff(booster.predict(grid).reshape(100, 60)) * DIRECTIONS[column]
        assert steps.min() >= -1e-12
        assert steps.max() > 0


@pytest.mark.parametrize("extra", [{}, {"feature_fraction": 0.7, "feature_fraction_bynode": 0.7}])
def test_interaction_constraints_hold(extra):
    groups = [{0, 1}, {2, 3}]

    def paths(node, above):
        if "split_feature" not in node:
            return [above]
        below = above | {node["split_feature"]}
        return paths(node["left_child"], below) + paths(node["right_child"], below)

    booster = fit(*simulate(), extra | {"interaction_constraints": [sorted(group) for group in groups]}, 20)
    found = [p for tree in booster.dump_model()["tree_info"] for p in paths(tree["tree_structure"], set())]
    assert all(any(path <= group for group in groups) for path in found)
    assert set().union(*found) == {0, 1, 2, 3}


@pytest.mark.parametrize("grower", GROWERS)
def test_depth_and_step_limits_hold(grower):
    x, y = simulate()
    params = GROWERS[grower] | {"boost_from_average": False}
    assert fit(x, y, params | {"max_depth": 3}).trees_to_dataframe()["node_depth"].max() == 4
    capped = fit(x, y, params | {"max_delta_step": 0.5})
    assert set(history(capped)["grower"]) == {grower}
    steps = [np.abs(tree["leaf_value"]).max() for tree in tree_fields(capped)]
    assert max(steps) == pytest.approx(0.1 * 0.5)


@pytest.mark.parametrize("grower", GROWERS)
def test_min_gain_to_split_refers_to_the_real_rows(grower):
    booster = fit(*simulate(noise=2), GROWERS[grower] | {"min_gain_to_split": 60, "sample_size": 0.1})
    assert_sampled(booster)
    assert min(tree["split_gain"].min() for tree in tree_fields(booster)) >= 60


@pytest.fixture(
    params=["linear_tree", "forcedsplits_filename", "cegb_penalty_split", "cegb_penalty_feature_lazy"]
)
def needs_every_row(request, tmp_path):
    forced = tmp_path / "forced.json"
    forced.write_text(json.dumps({"feature": 5, "threshold": 0.5}))
    values = {
        "linear_tree": True,
        "forcedsplits_filename": str(forced),
        "cegb_penalty_split": 0.01,
        "cegb_penalty_feature_lazy": [0.05] * 6,
    }
    return {request.param: values[request.param]}


def test_some_options_take_every_row(needs_every_row):
    x, y = simulate()
    rule = {"sample_size": "gain", "error": 0.1, "gain_error": 10}
    ours, stock = (fit(x, y, needs_every_row | side) for side in (rule, STOCK))
    assert set(history(ours)["rows"]) == {len(y)}
    np.testing.assert_allclose(ours.predict(x), stock.predict(x), atol=1e-5)
    if "linear_tree" in needs_every_row:
        assert set(history(ours)["grower"]) == {"lightgbm"}
        np.testing.assert_allclose(ours.refit(x, -y).predict(x), stock.refit(x, -y).predict(x), atol=1e-5)


def test_they_refuse_a_size_that_they_cannot_honour(needs_every_row):
    with pytest.raises(LightGBMError, match=f"{next(iter(needs_every_row))} needs every row"):
        fit(*simulate(), needs_every_row)


def as_file(x, y, folder):
    np.savetxt(folder / "table.csv", np.column_stack([y, x]), delimiter=",")
    return lgb.Dataset(folder / "table.csv", params={"precise_float_parser": True})


def as_binary(x, y, folder):
    lgb.Dataset(x, y, params={"verbose": -1}).save_binary(folder / "table.bin")
    return lgb.Dataset(folder / "table.bin")


FORMS = {
    "csr": lambda x, y, _: lgb.Dataset(sparse.csr_matrix(x), y),
    "csc": lambda x, y, _: lgb.Dataset(sparse.csc_matrix(x), y),
    "pandas": lambda x, y, _: lgb.Dataset(pd.DataFrame(x), pd.Series(y)),
    "arrow": lambda x, y, _: lgb.Dataset(
        pa.table({f"c{i}": c for i, c in enumerate(x.T)}), pa.chunked_array([y])
    ),
    "chunks": lambda x, y, _: lgb.Dataset([x[:700], x[700:]], y),
    "subset": lambda x, y, _: lgb.Dataset(x, y).subset(list(range(len(y)))),
    "added_features": lambda x, y, _: (
        lgb.Dataset(x[:, :8], y).construct().add_features_from(lgb.Dataset(x[:, 8:]).construct())
    ),
    "text_file": as_file,
    "binary_file": as_binary,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_input_gives_the_same_model(form, tmp_path):
    x, y = add_awkward_columns(*simulate(2000))
    booster = lgb.train(SAMPLED, FORMS[form](x, y, tmp_path), 10)
    assert_sampled(booster)
    np.testing.assert_allclose(booster.predict(x), fit(x, y).predict(x), atol=1e-6)


def test_pandas_categories():
    x, y = simulate()
    colour = np.random.default_rng(0).choice(["red", "green", "blue", None], len(y))
    frame = pd.DataFrame(x).add_prefix("x").assign(colour=pd.Categorical(colour))
    booster = fit(frame, y + 4 * (colour == "green"))
    assert_sampled(booster)
    assert_scores_match(booster, frame)
    assert booster.feature_importance("gain").argmax() == 6


def test_init_scores_are_the_starting_point():
    x, y = simulate()
    offset = np.arange(len(y)) % 7 * 10.0
    booster = fit(x, y + offset, rounds=30, init_score=offset)
    assert_sampled(booster)
    assert mse(booster, x, y) < 0.15 * y.var()


@pytest.mark.parametrize("fraction", [0.01, 0.1, 0.4, 0.6, 0.9, 1.0])
def test_one_code_path_serves_every_rate_on_wide_data(fraction):
    x, y = simulate(2000, columns=150)
    booster = fit(x, y, {"sample_size": fraction, "max_bin": 31}, rounds=3)
    assert set(history(booster)["grower"]) == {"fast"}
    assert history(booster)["rows"].mean() == pytest.approx(2000 * fraction, rel=0.05, abs=10)
    assert_scores_match(booster, x)
