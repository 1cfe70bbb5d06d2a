"""Our gradients, leaf percentiles and metrics against LightGBM's own."""

import lightgbm as lgb
import numpy as np
import pytest

from ..fast_paths import counting
from ..support import SAMPLED, STOCK, fit, labels_for, simulate

ROWS = 9003
RNG = np.random.default_rng(0)
X, Y = simulate(ROWS)
WEIGHTS = {
    "unweighted": None,
    "weighted": RNG.choice([0, 0.25, 1, 3.5], ROWS) * RNG.uniform(0.5, 1.5, ROWS),
}
GROUPS = [1, 2, 15, 16, 17, 33, 384, 385, 650, *[100] * 75]
SCORES = {
    "spread": RNG.normal(size=ROWS),
    "tied": RNG.integers(-3, 4, ROWS) / 2,
    "equal": np.zeros(ROWS),
    "clustered": RNG.normal(size=ROWS) * 10.0 ** RNG.integers(-9, 1, ROWS),
}
both_weights = pytest.mark.parametrize("weights", WEIGHTS)


def task(objective):
    if "rank" in objective:
        return np.digitize(Y, [1, 2, 3, 5]), {"objective": objective}, {"group": GROUPS}
    label, params = labels_for(objective, Y)
    return (1 / (1 + np.exp(-Y)) if objective == "cross_entropy" else label), params, {}


def start(scores, params):
    return np.column_stack([np.roll(scores, k) for k in range(params.get("num_class", 1))]).squeeze()


def refitted(side, model, label, params, **fields):
    """Each leaf's gradient over its hessian, by one side's objective. The penalty shows their scale too."""
    params = SAMPLED | side | params | {"lambda_l2": 1}
    model = lgb.Booster(model_str=model.model_to_string())
    model.params = params
    return model.refit(X, label, decay_rate=0, **fields).predict(X, raw_score=True)


@both_weights
@pytest.mark.parametrize(
    ("objective", "options"),
    [
        *((name, {}) for name in ("regression_l1", "gamma", "cross_entropy", "multiclass", "lambdarank")),
        ("mape", {}),
        ("huber", {"alpha": 2}),
        ("fair", {"fair_c": 0.5}),
        ("rank_xendcg", {}),
        ("regression", {"reg_sqrt": True}),
        ("quantile", {"alpha": 0.3}),
        ("poisson", {"poisson_max_delta_step": 0.4}),
        ("tweedie", {"tweedie_variance_power": 1.2}),
        ("binary", {"sigmoid": 2, "scale_pos_weight": 3}),
        ("multiclassova", {"is_unbalance": True}),
        ("lambdarank", {"lambdarank_norm": False, "sigmoid": 2, "lambdarank_truncation_level": 500}),
        ("lambdarank", {"label_gain": [0, 1, 1, 9, 10], "lambdarank_truncation_level": 3}),
    ],
)
def test_gradients(objective, options, weights):
    label, params, fields = task(objective)
    params |= options
    model = fit(X, label, STOCK | params | {"num_leaves": 200, "min_data_in_leaf": 2}, rounds=1, **fields)
    cases = [SCORES[name] for name in ("spread", "tied", "equal")]
    if objective == "lambdarank":  # some queries are too wide for floats
        cases.append(SCORES["spread"] * 15)
    for scores in cases:
        fields |= {"weight": WEIGHTS[weights], "init_score": start(scores, params)}
        with counting() as taken:
            ours, stock = (refitted(side, model, label, params, **fields) for side in ({}, STOCK))
        assert taken["gradients"] == 1
        # LightGBM reads lambdarank's sigmoid from a table.
        np.testing.assert_allclose(
            ours, stock, atol=(3e-4 if objective == "lambdarank" else 1e-5) * abs(stock).max()
        )


@pytest.mark.parametrize("objective", ["lambdarank", "rank_xendcg"])
def test_ranking_follows_lightgbm_from_round_to_round(objective):
    """Position biases and random numbers carry over. With one split to choose, both sides make it."""
    label, params, fields = task(objective)
    params |= {"sample_size": 1.0, "learning_rate": 0.5}
    fields["position"] = np.digitize(X[:, 3], [-1, 0, 1])
    x = (X[:, :1] > 0) * 1.0
    ours, stock = (fit(x, label, params | side, rounds=4, **fields).predict(x) for side in ({}, STOCK))
    np.testing.assert_allclose(ours, stock, rtol=1e-3)


@both_weights
@pytest.mark.parametrize("objective", ["regression_l1", "quantile", "mape"])
def test_the_first_score_is_lightgbms(objective, weights):
    params = {"objective": objective, "min_gain_to_split": 1e30}
    ours, stock = (fit(X, 9 * Y, params | side, rounds=1, weight=WEIGHTS[weights]) for side in ({}, STOCK))
    assert ours.get_leaf_output(0, 0) == pytest.approx(stock.get_leaf_output(0, 0), rel=1e-6)


def lightgbms_percentile(residuals, weight, params):
    """What LightGBM starts from, if these are the labels."""
    data = lgb.Dataset(np.zeros((len(residuals), 1)), residuals, weight=weight)
    return lgb.train(params | {"verbose": -1, "num_threads": 1}, data, 1).get_leaf_output(0, 0)


@both_weights
@pytest.mark.parametrize(
    "label", [Y, np.round(Y), 1e6 + np.round(Y), Y**9], ids=["real", "tied", "far", "wild"]
)
@pytest.mark.parametrize(
    "params",
    [
        {"objective": "regression_l1"},
        {"objective": "mape"},
        *({"objective": "quantile", "alpha": a} for a in (0.9, 1e-4)),
    ],
    ids=["l1", "mape", "0.9", "0.0001"],
)
def test_leaf_percentiles(params, label, weights):
    weight = WEIGHTS[weights]
    settings = params | {"learning_rate": 1, "num_leaves": 5, "min_data_in_leaf": 1}
    offset = np.round(np.median(label) + X[:, 5])
    # The residuals are handed to LightGBM as labels below, and must keep their order in single precision.
    label = ((label - offset).astype(np.float32) + offset).astype(np.float32)
    with counting() as taken:
        booster = fit(X, label, settings, rounds=1, weight=weight, init_score=offset)
    leaves = booster.predict(X, pred_leaf=True).ravel()
    assert taken["percentiles"] == (leaves.max() > 0)
    if params["objective"] == "mape":
        weight = (1 if weight is None else weight.astype(np.float32)) * (1 / np.maximum(1, abs(label)))
        params = {"objective": "regression_l1"}
    for leaf in np.unique(leaves) if leaves.max() else []:
        own = leaves == leaf
        expected = lightgbms_percentile(
            (label - offset)[own], None if weight is None else weight[own], params
        )
        assert booster.get_leaf_output(0, int(leaf)) == pytest.approx(expected, rel=1e-5, abs=1e-6)


@both_weights
@pytest.mark.parametrize("objective", ["quantile", "regression", "gamma", "lambdarank", "rank_xendcg"])
def test_models_do_not_depend_on_the_thread_count(objective, weights):
    label, params, fields = task(objective)
    fields |= {"weight": WEIGHTS[weights], "position": np.arange(ROWS) % 7 if fields else None}
    one, three = (fit(X, label, params | {"num_threads": n}, rounds=3, **fields) for n in (1, 3))
    np.testing.assert_array_equal(one.predict(X), three.predict(X))


def evaluated(side, label, params, scores, **fields):
    """The metrics of exactly these scores: the round that lets us take over learns nothing."""
    data = lgb.Dataset(X, label, init_score=scores, **fields)
    booster = lgb.Booster(SAMPLED | side | params | {"min_gain_to_split": 1e30}, data)
    booster.add_valid(data.create_valid(X, label, init_score=scores, **fields), "valid")
    booster.update(fobj=(lambda p, _: (0 * p, 0 * p + 1)) if params["objective"] == "none" else None)
    return {result[:2]: result[2] for result in booster.eval_train() + booster.eval_valid()}


REGRESSION = ["l1", "l2", "rmse", "quantile", "huber", "mape", "poisson", "tweedie"]
BINARY = ["auc", "average_precision", "binary_logloss", "binary_error", "cross_entropy"]


@pytest.mark.parametrize(
    ("scores", "weights"), list(zip(SCORES, [*WEIGHTS, *reversed(WEIGHTS)], strict=True))
)
@pytest.mark.parametrize(
    ("objective", "metrics", "options"),
    [
        ("regression", REGRESSION, {"alpha": 0.7}),
        ("gamma", [*REGRESSION, "gamma", "gamma_deviance"], {"tweedie_variance_power": 1.3}),
        ("binary", [*BINARY, "l2"], {"sigmoid": 20}),
        ("binary", BINARY, {"objective": "none"}),
        ("cross_entropy", ["cross_entropy"], {}),
        ("multiclass", ["multi_logloss", "multi_error"], {}),
        ("multiclassova", ["multi_logloss", "multi_error"], {"multi_error_top_k": 2}),
        ("lambdarank", ["ndcg", "map"], {"eval_at": [1, 10, 400]}),
    ],
)
def test_metrics(objective, metrics, options, scores, weights):
    label, params, fields = task(objective)
    params |= options | {"metric": metrics}
    fields["weight"] = None if WEIGHTS[weights] is None else WEIGHTS[weights] + 0.01
    with counting() as taken:
        ours, stock = (
            evaluated(s, label, params, start(SCORES[scores], params), **fields) for s in ({}, STOCK)
        )
    assert taken["metrics"] == 2 * len(metrics)
    assert ours == pytest.approx(stock, rel=1e-9)


@pytest.mark.parametrize("share", [0.001, 0.99])
def test_curves_of_a_rare_class_agree_at_any_thread_count(share):
    label, params = np.quantile(Y, 1 - share) < Y, {"objective": "binary", "metric": BINARY}
    scores = np.round(Y + SCORES["spread"], 2)
    one, three, stock = (
        evaluated(s, label, params, scores) for s in ({"num_threads": 1}, {"num_threads": 3}, STOCK)
    )
    assert one == three == pytest.approx(stock, rel=1e-9)


@pytest.mark.parametrize(
    ("params", "scores"),
    [
        ({"objective": "regression", "reg_sqrt": True, "metric": "l2"}, SCORES["spread"]),
        ({"objective": "regression", "metric": "auc"}, SCORES["spread"]),  # every label is positive
        ({"objective": "regression", "metric": "gamma_deviance"}, SCORES["spread"]),  # negative means
    ],
)
def test_what_the_kernels_do_not_cover_is_left_to_lightgbm(params, scores):
    with counting() as taken:
        ours, stock = (evaluated(side, np.exp(Y), params, scores) for side in ({}, STOCK))
    assert taken["metrics"] == 0
    assert ours == pytest.approx(stock, nan_ok=True)


def test_metrics_follow_a_new_objective_and_new_training_rows():
    label, params = Y > 0, {"objective": "regression", "metric": "l2"}
    booster = fit(X, label, params, rounds=1)
    booster.reset_parameter({"objective": "binary"})
    booster.update(booster.train_set.create_valid(X[:5000], label[:5000]))
    with counting() as taken:
        (result,) = booster.eval_train()
    assert taken["metrics"] == 1
    assert result[2] == pytest.approx(np.mean((booster.predict(X[:5000]) - label[:5000]) ** 2))
