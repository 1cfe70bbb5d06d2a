"""LightGBM's Dask estimators on two worker processes, on loopback."""

import pickle
import socket

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
from lightgbm.basic import LightGBMError
from sklearn.metrics import log_loss, ndcg_score, roc_auc_score

import adagbdt_ext
from adagbdt_ext import history

from .support import (
    OLDER_LIGHTGBM,
    assert_sampled,
    labels_for,
    mse,
    simulate,
    tree_fields,
    trees_text,
    validation,
)

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")

ROWS = 30_000
BASE = {"n_estimators": 30, "num_leaves": 8, "learning_rate": 0.2, "verbose": -1, "time_out": 1}
OURS = {"boosting_type": "adagbdt", "error": 0.03}  # a floor low enough to sample a table of this size
pytestmark = pytest.mark.filterwarnings("ignore:Parameter n_jobs will be ignored")
both_learners = pytest.mark.parametrize("learner", ["data", "voting"])


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=str(tmp_path_factory.mktemp("dask")),
    )
    with cluster, distributed.Client(cluster) as client:
        client.run(adagbdt_ext.register)
        yield client


def shard(client, values, first):
    """The first rows on one worker, the rest on the other."""
    parts = [
        da.from_delayed(client.scatter(part, workers=[worker], hash=False), part.shape, part.dtype)
        for part, worker in zip(np.split(values, [first]), sorted(client.nthreads()), strict=True)
    ]
    return da.concatenate(parts)


def fit_both(client, kind, x, y, first, params, **extra):
    data = shard(client, x, first), shard(client, y, first)
    ours, stock = (kind(**BASE | params | side).fit(*data, **extra) for side in (OURS, {}))
    assert_sampled(ours)
    assert set(history(ours)["total_rows"]) == {len(y)}  # so both workers took part
    return ours.to_local(), stock.to_local()


@both_learners
@pytest.mark.parametrize("first", [ROWS // 2, ROWS // 50])
def test_even_and_uneven_shards(client, learner, first):
    (x, y), test = simulate(ROWS, noise=1.5), simulate(ROWS, seed=1, noise=1.5)
    ours, stock = fit_both(client, lgb.DaskLGBMRegressor, x, y, first, {"tree_learner": learner})
    assert mse(ours, *test) < 1.01 * mse(stock, *test)
    leaves = ours.predict(x, pred_leaf=True)
    for index, tree in enumerate(tree_fields(ours.booster_)):
        np.testing.assert_array_equal(tree["leaf_count"], np.bincount(leaves[:, index]))


@both_learners
def test_a_shard_with_a_single_class(client, learner):
    (x, y), (test_x, test_y) = simulate(ROWS, noise=1.5), simulate(ROWS, seed=1, noise=1.5)
    label = (y > 0.5).astype(int)
    order = np.argsort((label == 1) | (np.arange(ROWS) > ROWS // 3), kind="stable")
    models = fit_both(client, lgb.DaskLGBMClassifier, x[order], label[order], 4000, {"tree_learner": learner})
    assert not label[order][:4000].any()
    ours, stock = (log_loss(test_y > 0.5, model.predict_proba(test_x)) for model in models)
    assert ours < 1.01 * stock


@pytest.mark.parametrize("edges", [[0.5], [-0.5, 1.5]], ids=["binary", "multiclass"])
def test_workers_number_the_classes_alike(client, edges):
    """Distributed gbdt mislabels this shard or hangs on it, so gbdt on one machine is the yardstick."""
    (x, y), (test_x, test_y) = simulate(ROWS, noise=1.5), simulate(ROWS, seed=1, noise=1.5)
    names = np.array(["a", "b", "c"])
    label, test_label = (names[np.digitize(values, edges)] for values in (y, test_y))
    order = np.argsort((label != "b") | (np.arange(ROWS) > ROWS // 3), kind="stable")
    assert set(label[order][:2000]) == {"b"}
    data = shard(client, x[order], 2000), shard(client, label[order], 2000)
    ours = lgb.DaskLGBMClassifier(**BASE | OURS).fit(*data).to_local()
    assert_sampled(ours)
    stock = lgb.LGBMClassifier(**BASE).fit(x, label)
    assert list(ours.classes_) == list(stock.classes_)
    mine, theirs = (log_loss(test_label, model.predict_proba(test_x)) for model in (ours, stock))
    assert mine < 1.01 * theirs


@pytest.mark.filterwarnings("ignore:A column-vector y")
@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("dtype", ["int64", "bool", "str", "category"])
def test_labels_in_a_data_frame(client, dtype, as_frame):
    dd = pytest.importorskip("dask.dataframe")
    x, y = simulate()
    frame = dd.from_pandas(pd.DataFrame(x).add_prefix("x").assign(y=pd.Series(y > 0).astype(dtype)), 4)
    features, label = frame.drop(columns="y"), frame[["y"] if as_frame else "y"]
    model = lgb.DaskLGBMClassifier(**BASE | OURS, sample_size=0.3)
    model.fit(features, label)
    assert_sampled(model)
    assert model.n_classes_ == 2
    assert log_loss(y > 0, model.booster_.predict(x)) < 0.4


def test_ranker(client):
    (x, y), (test_x, test_y) = simulate(ROWS, noise=1.5), simulate(ROWS, seed=1, noise=1.5)
    grade, test_grade = (np.digitize(values, [0, 1, 2]) for values in (y, test_y))
    group = shard(client, np.full(ROWS // 20, 20), 500)
    models = fit_both(client, lgb.DaskLGBMRanker, x, grade, 500 * 20, {}, group=group)
    ours, stock = (ndcg_score(test_grade.reshape(-1, 20), m.predict(test_x).reshape(-1, 20)) for m in models)
    assert ours > 0.99 * stock


def test_prediction_on_the_cluster_and_pickling(client):
    x, y = simulate()
    features = shard(client, x, 1000)
    model = lgb.DaskLGBMRegressor(**BASE | OURS, sample_size=0.3).fit(features, shard(client, y, 1000))
    loaded = pickle.loads(pickle.dumps(model))
    assert_sampled(loaded)
    np.testing.assert_array_equal(loaded.predict(features).compute(), model.booster_.predict(x))


def evaluated_on_one_machine(model, x, y, metrics, **fields):
    """LightGBM's own metrics of the model's scores."""
    data = lgb.Dataset(x, y, init_score=model.booster_.predict(x, raw_score=True), **fields)
    params = {"objective": model.objective_, "num_class": model.booster_.num_model_per_iteration()}
    results = lgb.Booster(params | {"metric": metrics, "verbose": -1}, data).eval_train()
    return {result[1]: pytest.approx(result[2], rel=1e-6) for result in results}


@pytest.mark.parametrize(
    ("kind", "edges", "metrics"),
    [
        (lgb.DaskLGBMRegressor, None, ["l2", "rmse", "gamma_deviance", *([] if OLDER_LIGHTGBM else ["r2"])]),
        (lgb.DaskLGBMClassifier, [0.5], ["binary_logloss", "auc", "average_precision"]),
        (lgb.DaskLGBMClassifier, [-0.5, 1.5], ["multi_logloss", "auc_mu"]),
        (lgb.DaskLGBMRanker, [0, 1, 2], ["ndcg", "map"]),
    ],
)
def test_workers_stop_early_together_on_the_metric_of_all_shards(client, kind, edges, metrics):
    (x, y), (test_x, test_y) = simulate(2000, noise=2), simulate(1000, seed=1, noise=2)
    y, test_y = (np.digitize(values, edges) if edges else values + 20 for values in (y, test_y))
    weight = np.r_[np.ones(100), np.linspace(0.5, 3, 900)]
    fields, extra = {"weight": weight}, {"eval_sample_weight": [shard(client, weight, 100)]}
    if kind is lgb.DaskLGBMRanker:
        fields["group"] = np.full(50, 20)
        extra["group"] = shard(client, np.full(100, 20), 50)
        extra["eval_group"] = [shard(client, fields["group"], 5)]
    model = kind(**BASE | OURS | {"n_estimators": 200, "learning_rate": 0.5}, first_metric_only=True).fit(
        *(shard(client, values, 1000) for values in (x, y)),
        **validation((shard(client, test_x, 100), shard(client, test_y, 100))),
        eval_metric=metrics,
        callbacks=[lgb.early_stopping(3, verbose=False)],
        **extra,
    )
    assert 0 < model.best_iteration_ < 100
    assert model.best_score_["valid_0"] == evaluated_on_one_machine(model, test_x, test_y, metrics, **fields)


def test_early_stopping_by_a_function_when_a_worker_has_no_validation_rows(client):
    (x, y), tests = simulate(2000, noise=2), [simulate(500, seed=seed, noise=2) for seed in (1, 2)]
    names = np.array(["no", "yes"])
    model = lgb.DaskLGBMClassifier(**BASE | OURS | {"n_estimators": 200}, early_stopping_round=3).fit(
        *(shard(client, values, 1000) for values in (x, names[(y > 0) * 1])),
        **validation(
            (da.from_array(tests[0][0]), da.from_array(names[(tests[0][1] > 0) * 1])),
            (da.from_array(tests[1][0], (250, -1)), da.from_array(names[(tests[1][1] > 0) * 1], 250)),
        ),
        eval_metric=lambda label, chance: ("own", roc_auc_score(label, chance), True),
    )
    assert 0 < model.best_iteration_ < 100
    for index, (test_x, test_y) in enumerate(tests):
        chance = model.booster_.predict(test_x)
        expected = {"binary_logloss": log_loss(test_y > 0, chance), "own": roc_auc_score(test_y > 0, chance)}
        assert model.best_score_[f"valid_{index}"] == pytest.approx(expected)


def on_each_worker(client, params, x, y, first, **dataset):
    """Every worker's own booster, or its error. The Dask estimators hand back only one."""
    workers = sorted(client.nthreads())
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [free.getsockname()[1] for free in (one, other)]
    params = params | {
        "machines": [f"127.0.0.1:{port}" for port in ports],
        "num_threads": 1,
        "pre_partition": True,
    }

    def train(x, y, port):
        booster = lgb.Booster(params | {"local_listen_port": port}, lgb.Dataset(x, y, **dataset))
        try:
            for _ in range(6):
                booster.update()
            return booster
        except LightGBMError as error:
            return str(error)
        finally:
            booster.free_network()

    shards = zip(np.split(x, [first]), np.split(y, [first]), ports, workers, strict=True)
    futures = [client.submit(train, *job, workers=[worker], pure=False) for *job, worker in shards]
    return [future.result(timeout=60) for future in futures]


@both_learners
@pytest.mark.parametrize(
    ("objective", "options", "first"),
    [
        ("binary", {"sample_size": "massart", "row_sampling": "uniform", "feature_fraction": 0.5}, 900),
        ("multiclass", {"gain_error": 1, "feature_fraction": 0.5, "feature_sampling": "leverage"}, 900),
        ("regression_l1", {"sample_size": 0.3}, 900),
        ("regression", {"sample_size": 0.3, "monotone_constraints": [1, 1, 0, 0, 0, 0]}, 900),
        ("quantile", {"sample_size": 0.3, "bagging_fraction": 0.6, "bagging_freq": 2}, 900),
        ("binary", {"sample_size": 0.3, "neg_bagging_fraction": 0.5, "bagging_freq": 1}, 60),
        ("regression", {"sample_size": 0.02}, 60),  # often none of this worker's rows is drawn
    ],
)
def test_workers_agree_on_every_tree(client, learner, objective, options, first):
    x, y = simulate(6000)
    label, params = labels_for(objective, y)
    one, other = on_each_worker(
        client, BASE | OURS | params | options | {"tree_learner": learner}, x, label, first
    )
    assert_sampled(one)
    # On all rows, LightGBM's voting learner stores the root's value on its own shard. No prediction reads it.
    np.testing.assert_equal(
        *([tree | {"internal_value": 0} for tree in tree_fields(b)] for b in (one, other))
    )
    for field in ("rows", "bound", "accuracy", "feature_indices"):
        np.testing.assert_equal(list(history(one)[field]), list(history(other)[field]))


def test_a_bag_has_the_size_of_gbdts(client):
    params = BASE | {"tree_learner": "data", "bagging_fraction": 0.6, "bagging_freq": 2}
    ours, stock = (
        tree_fields(on_each_worker(client, params | side, *simulate(6000), 900)[0])
        for side in (OURS | {"sample_size": 0.3}, {})
    )
    assert [tree["internal_count"][0] for tree in ours] == [tree["internal_count"][0] for tree in stock]


def test_workers_agree_on_the_steps_of_a_rare_event_that_one_of_them_holds(client):
    x, _ = simulate(6000)
    label = (x[:, 0] > 2) & (np.arange(len(x)) < 900)
    params = BASE | OURS | {"tree_learner": "data", "objective": "binary", "sample_size": 0.3}
    one, other = on_each_worker(client, params | {"learning_rate": 1}, x, label, 900)
    assert trees_text(one) == trees_text(other)
    assert log_loss(label, one.predict(x)) < 0.7 * log_loss(label, np.full(len(x), label.mean()))


def test_a_fault_on_one_worker_stops_both(client):
    x, y = simulate()
    y[:5] = 1e38  # overflows the gradient sums on the first worker alone
    params = BASE | OURS | {"tree_learner": "data", "boost_from_average": False}
    assert all("not finite" in error for error in on_each_worker(client, params, x, y, 1000))


def test_feature_parallel_is_refused_by_name(client):
    x, y = (shard(client, values, 1000) for values in simulate())
    with pytest.raises(LightGBMError, match="feature parallel"):
        lgb.DaskLGBMRegressor(**BASE | OURS, tree_learner="feature").fit(x, y)
