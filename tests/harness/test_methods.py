from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.special import expit

from bench.config.job import Job
from bench.config.objectives import TASKS
from bench.config.schema import Tree
from bench.data.store import Part, Prepared
from bench.methods.base import Script, Setup, Unsupported
from bench.methods.catalog import METHODS
from bench.methods.stopwatch import Stopwatch
from bench.trials.scoring import Scorer

ROWS, ROUNDS = 2000, 12
OBJECTIVES = ("binary", "softmax", "ova", "regression", "ranking")
LIBRARIES = ("gbdt", "xgboost", "hessboost", "catboost", "catboost-default", "adagbdt")
REGRESSIONS = ("regression_l1", "quantile", "huber", "fair", "mape", "poisson", "gamma", "tweedie")
SHARES = ("cross_entropy", "cross_entropy_lambda")

COLUMNS = ["a", "it's", 'a "b"\nraise SystemExit', "```", "Zürich"]


def sample(objective, seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 12, (ROWS, 5)).astype(np.float32)
    signal = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 60 + rng.normal(size=ROWS) / 2
    cuts = {"binary": [0.5], "regression": None}.get(objective, [0, 1])
    y = signal if cuts is None else np.digitize(signal, cuts)
    y = np.exp(signal) if objective in REGRESSIONS else expit(2 * signal) if objective in SHARES else y
    ranked = objective in ("ranking", "rank_xendcg")
    return Part(x, y.astype(np.float32), group=np.full(ROWS // 20, 20) if ranked else None)


def learner_of(method, objective, train, params=None, categorical=(), job=None, balance=None, **tree):
    path, defaults = METHODS[method]
    module, name = path.split(":")
    pytest.importorskip(module.rpartition(".")[2].replace("adagbdt", "lightgbm"))
    usual = objective in OBJECTIVES
    task = (
        "multiclass"
        if objective in ("softmax", "ova")
        else objective
        if usual
        else TASKS.get(objective, "regression")
    )
    data = Prepared(
        name="made",
        directory=Path(),
        fingerprint="",
        task=task,
        classes={"binary": 2, "multiclass": 3}.get(task, 0),
        train_rows=ROWS,
        test_rows=ROWS,
        features=5,
        categorical=list(categorical),
        columns=COLUMNS,
        weighted=train.weight is not None,
        has_offset=train.offset is not None,
    )
    settings = Tree(**{"num_leaves": 8, "multiclass": "ova" if objective == "ova" else "softmax"} | tree)
    job = Job(objective=None if usual else objective, **job or {})
    return getattr(import_module(module), name)(
        Setup(data, settings, defaults | (params or {}), 0, 1, job, balance)
    )


def trained(method, objective, train, *arguments, **options):
    learner = learner_of(method, objective, train, *arguments, **options)
    learner.bin(train)
    ticks = []
    learner.grow(ROUNDS, lambda: ticks.append(None))
    assert len(ticks) == ROUNDS
    return learner


def final_scores(learner, x):
    *_, scores = learner.scores(x, range(ROUNDS))
    return scores


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_every_task(method, objective):
    test = sample(objective, 1)
    learner, scorer = trained(method, objective, sample(objective, 0)), Scorer(objective, test)
    scores = final_scores(learner, test.x)
    assert scorer.loss(scores) < 0.95 * scorer.loss(np.zeros_like(scores))


LACKING = {
    "xgboost": {"huber", "fair", "mape", "cross_entropy_lambda", "rank_xendcg"},
    "hessboost": {"huber", "fair", "mape", "cross_entropy_lambda"},
    "catboost": {"fair", "gamma", "cross_entropy_lambda", "rank_xendcg"},
}


@pytest.mark.parametrize("objective", [*REGRESSIONS, *SHARES, "rank_xendcg"])
@pytest.mark.parametrize("method", ["adagbdt", *LACKING])
def test_a_rival_matches_each_objective_or_declines_it(method, objective):
    train, job = sample(objective, 0), {"params": {"alpha": 0.7, "tweedie_variance_power": 1.2}}
    if objective in LACKING.get(method, ()):
        with pytest.raises(Unsupported, match=f"no {objective} objective"):
            learner_of(method, objective, train, job=job)
        return
    scorer = Scorer(objective, train, Job(**job))
    ours, theirs = (
        scorer.loss(final_scores(trained(name, objective, train, job=job, learning_rate=0.5), train.x))
        for name in ("gbdt", method)
    )
    assert ours < 0.9 * scorer.loss(np.zeros(ROWS))
    assert theirs == pytest.approx(ours, rel=0.2)


@pytest.mark.parametrize("method", ["xgboost", "hessboost"])
@pytest.mark.parametrize(
    ("objective", "params"),
    [
        *((objective, {}) for objective in (*OBJECTIVES, "cross_entropy")),
        ("softmax", {"lambda_l1": 2}),
        ("regression", {"interaction_constraints": [[0], [1, 2]], "max_delta_step": 0.3}),
        ("poisson", {"poisson_max_delta_step": 3}),
        ("tweedie", {"tweedie_variance_power": 1.2}),
        ("gamma", {}),
    ],
)
def test_lightgbm_and_its_rivals_predict_the_same(method, objective, params):
    train = sample(objective, 0)
    if objective not in ("softmax", "ova", "binary"):  # which also unties the first round's ranking
        train = replace(train, offset=np.random.default_rng(0).normal(size=ROWS) / 4)
    options = {"job": {"params": params}, "min_sum_hessian_in_leaf": 5, "lambda_l2": 1}
    ours, theirs = (
        final_scores(trained(name, objective, train, **options), train.x) for name in ("gbdt", method)
    )
    if objective == "softmax":  # a constant added to every class changes nothing
        ours, theirs = (scores - scores.mean(axis=1, keepdims=True) for scores in (ours, theirs))
    np.testing.assert_allclose(ours, theirs, atol=1e-4 if objective == "ranking" else 1e-6)


@pytest.mark.parametrize("method", LIBRARIES)
def test_class_weights_reach_every_library(method):
    train, job = sample("binary", 0), {"params": {"scale_pos_weight": 4}}
    options = {"job": job, "balance": np.array([1.0, 4.0]), "learning_rate": 0.5}
    plain, heavy = (trained(method, "binary", train, **o) for o in ({"learning_rate": 0.5}, options))
    shift = np.median(final_scores(heavy, train.x)) - np.median(final_scores(plain, train.x))
    assert shift == pytest.approx(np.log(4), rel=0.25)


@pytest.mark.parametrize("method", LIBRARIES)
def test_a_job_stops_on_the_users_metric_and_predicts_from_the_best_round(method):
    def table(seed):
        rows = sample("binary", seed)
        frame = pd.DataFrame(rows.x, columns=list("abcde"))
        frame["a"] = pd.Categorical(frame["a"].astype(int), range(12))
        return replace(rows, x=frame, offset=np.full(ROWS, 0.5))

    train, valid, job = table(0), table(1), {"metrics": ["auc"], "early_stopping": 3, "validation": 0.5}
    learner = learner_of(method, "binary", train, categorical=[0], job=job, rounds=300, learning_rate=0.5)
    watch = Stopwatch()
    predicted = learner.run_job(Script(train, valid, valid.x, watch))
    assert predicted.rounds_kept + 3 == predicted.rounds_trained < 300
    assert "auc" in str(learner.params).lower()
    assert Scorer("binary", valid).metrics(predicted.scores)["auc"] > 0.85
    assert min(watch.seconds["binning"], watch.seconds["prediction"]) > 0


@pytest.mark.parametrize("method", ["xgboost", "catboost"])
def test_a_rival_names_the_settings_that_it_ran_without(method):
    job = {"params": {"extra_trees": True, "lambda_l1": 0.0, "bagging_fraction": 0.5, "force_row_wise": True}}
    notes = learner_of(method, "binary", sample("binary", 0), job=job).notes
    assert [note.partition(" ran ")[2] for note in notes if " ran " in note] == ["without extra_trees."]


def test_extra_rounds_do_not_change_catboosts_algorithm():
    train = sample("binary", 0)

    def steps(nominal):
        learner = learner_of("catboost-default", "binary", train, rounds=nominal)
        learner.bin(train)
        learner.settle()
        learner.grow(200, lambda: None)
        return learner.model.get_all_params()["leaf_estimation_iterations"]

    assert steps(150) == 1 < steps(200)


@pytest.mark.parametrize("method", LIBRARIES)
@pytest.mark.parametrize("form", ["dense", "categories", "sparse", "weighted"])
def test_scores_by_round_end_where_the_printed_recipe_does(method, form):
    if "catboost" in method and form == "categories":
        pytest.skip("its recipe takes a table with the categories as integers")
    train = sample("binary", 0)
    x = csr_matrix(train.x) if form == "sparse" else train.x
    (x.data if form == "sparse" else x).setflags(write=False)  # as the cache maps them
    weight = 1 + 3 * train.y if form == "weighted" else None
    learner = trained(method, "binary", Part(x, train.y, weight), categorical=[0] * (form == "categories"))
    list(learner.scores(x, range(5)))
    *_, scores = learner.scores(x, range(5, ROUNDS))
    x = x.copy()
    names = {"X": x, "y": train.y, "weight": weight}
    exec(learner.recipe(ROUNDS), names)
    assert names["columns"] == COLUMNS
    predict = {
        "xgboost": lambda model: model.inplace_predict(x, predict_type="margin"),
        "hessboost": lambda model: model.predict(x, output_margin=True),
        "catboost": lambda model: model.predict(x),
    }.get(method.removesuffix("-default"), lambda model: model.predict(x, raw_score=True))
    np.testing.assert_allclose(scores, predict(names["model"]), atol=1e-5)


@pytest.mark.parametrize("objective", ["binary", "softmax"])
def test_scores_from_leaves_are_lightgbms_own_after_every_round(objective, monkeypatch):
    monkeypatch.setattr("bench.methods.lightgbm.TREES_PER_PASS", 7)
    train = sample(objective, 0)
    learner = trained("gbdt", objective, train)
    for rounds in (range(1), range(1, ROUNDS)):
        for index, scores in zip(rounds, learner.scores(train.x, rounds), strict=True):
            expected = learner.booster.predict(train.x, num_iteration=index + 1, raw_score=True)
            np.testing.assert_allclose(scores, expected, rtol=1e-12)


@pytest.mark.parametrize("method", LIBRARIES)
def test_weights_categories_and_missing_values_reach_the_library(method):
    train = sample("binary", 0)
    train.x[::7, 0] = np.nan
    weighted = Part(train.x, train.y, weight=1 + 9 * train.y)
    plain, heavy = (trained(method, "binary", part, categorical=[0]) for part in (train, weighted))
    assert final_scores(heavy, train.x).mean() > final_scores(plain, train.x).mean() + 0.5


def test_catboost_default_grows_symmetric_trees():
    learner = trained("catboost-default", "binary", sample("binary", 0))
    assert learner.model.get_all_params()["grow_policy"] == "SymmetricTree"


def test_rows_used_are_counted_not_assumed():
    train = sample("binary", 0)
    assert trained("gbdt", "binary", train).rows_used() == [ROWS] * ROUNDS
    goss = trained("goss", "binary", train).rows_used()
    assert goss[:10] == [ROWS] * 10  # GOSS waits for 1 / learning rate rounds
    assert 0.25 * ROWS < goss[-1] < 0.4 * ROWS
    bagging = trained("bagging", "softmax", sample("softmax", 0)).rows_used()
    assert len(set(bagging)) > 1
    assert np.mean(bagging) == pytest.approx(0.3 * ROWS, rel=0.05)
    assert trained("xgboost-gradient", "binary", train).rows_used() is None


def test_rows_used_by_adagbdt_are_its_samples():
    train = sample("binary", 0)
    assert trained("adagbdt-full", "binary", train).rows_used() == [ROWS] * ROUNDS
    rows = trained("adagbdt-massart", "binary", train, {"error": 0.05, "confidence": 0.9}).rows_used()
    assert rows[0] == 597
    assert rows[-1] < rows[0]


@pytest.mark.parametrize("method", ["gbdt", "adagbdt"])
def test_a_model_that_finds_no_split_still_has_a_score_for_every_round(method):
    train = sample("binary", 0)
    learner = trained(method, "binary", train, min_sum_hessian_in_leaf=1e9)
    odds = np.log(train.y.mean() / (1 - train.y.mean()))
    np.testing.assert_allclose(final_scores(learner, train.x), odds, atol=1e-5)
    assert len(learner.rows_used()) == ROUNDS


def test_an_override_wins_under_any_alias():
    train = sample("binary", 0)
    for method in ("gbdt", "xgboost"):
        params = trained(method, "binary", train, {"eta": 0.5}).params
        assert (params["learning_rate"], "eta" in params) == (0.5, False)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("xgboost-exact", {"categorical": [0]}),
        ("gbdt", {"params": {"boosting": "dart"}}),
        ("adagbdt", {"job": {"params": {"boosting": "dart"}}}),
        ("xgboost", {"job": {"params": {"sigmoid": 2}}}),
        ("catboost", {"job": {"params": {"monotone_constraints": [1, 0, 0, 0, 0]}}}),
    ],
)
def test_what_cannot_be_measured_is_declined(method, options):
    with pytest.raises(Unsupported):
        trained(method, "binary", sample("binary", 0), **options)
