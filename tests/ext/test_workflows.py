import copy
import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import lightgbm as lgb
import numpy as np
import optuna
import psutil
import pytest

from adagbdt_ext import history

from .support import (
    GROWERS,
    SAMPLED,
    STOCK,
    assert_sampled,
    assert_scores_match,
    fit,
    labels_for,
    mse,
    simulate,
    tree_fields,
    trees_text,
)

each_grower = pytest.mark.parametrize("grower", GROWERS)
GAIN_RULE = {"sample_size": "gain", "error": 0.1, "gain_error": 50, "num_leaves": 8}


def test_early_stopping_and_callbacks():
    (x, y), held_out = simulate(noise=2), simulate(seed=1, noise=2)
    train, log = lgb.Dataset(x, y), {}
    callbacks = [lgb.early_stopping(5, verbose=False), lgb.record_evaluation(log)]
    booster = lgb.train(SAMPLED, train, 500, valid_sets=[train.create_valid(*held_out)], callbacks=callbacks)
    assert_sampled(booster)
    losses = log["valid_0"]["l2"]
    assert booster.best_iteration == np.argmin(losses) + 1 == len(losses) - 5
    assert mse(booster, *held_out) == pytest.approx(min(losses))
    assert len(history(booster)["rows"]) == len(losses)


def test_cv():
    x, y = simulate()
    schedule = [lgb.reset_parameter(sample_size=[0.1, 0.2, 0.3])]
    params = SAMPLED | {"objective": "binary", "row_sampling": "uniform"}
    result = lgb.cv(params, lgb.Dataset(x, y > 0), 3, nfold=4, callbacks=schedule, return_cvbooster=True)
    assert (np.diff(result["valid binary_logloss-mean"]) < 0).all()
    for booster in pickle.loads(pickle.dumps(result["cvbooster"])).boosters:
        assert history(booster)["rows"].tolist() == [300, 600, 900]


@pytest.mark.parametrize("first_type", ["gbdt", "adagbdt"])
def test_init_model(first_type, tmp_path):
    x, y = simulate()
    first = fit(x, y, {"boosting": first_type}, rounds=5).save_model(tmp_path / "model.txt")
    for start in (first, tmp_path / "model.txt"):
        booster = lgb.train(SAMPLED, lgb.Dataset(x, y), 5, init_model=start, keep_training_booster=True)
        assert_sampled(booster)
        assert_scores_match(booster, x)
        assert history(booster)["iteration"].tolist() == [5, 6, 7, 8, 9]
        assert mse(booster, x, y) < 0.8 * mse(first, x, y)


@each_grower
def test_the_sample_may_grow_and_shrink(grower):
    x, y = simulate()
    sizes = [0.05, 0.9, 0.1, 1.0, 0.02, 0.6]
    params = SAMPLED | GROWERS[grower] | {"row_sampling": "uniform"}
    schedule = lgb.reset_parameter(sample_size=sizes, learning_rate=lambda i: 0.3 / (i + 1))
    booster = lgb.train(params, lgb.Dataset(x, y), 6, callbacks=[schedule], keep_training_booster=True)
    assert history(booster)["rows"].tolist() == [size * len(y) for size in sizes]
    assert_scores_match(booster, x)


@each_grower
@pytest.mark.parametrize(
    "change",
    [
        {"num_leaves": 4, "min_data_in_leaf": 25},
        {"objective": "regression_l1"},
        {"objective": "binary"},
        {"lambda_l2": 100},
        {"extra_trees": True},
        {"path_smooth": 50},
        {"feature_fraction": 0.5, "feature_sampling": "leverage"},
        {"feature_fraction_bynode": 0.3},
    ],
    ids="+".join,
)
def test_reset_parameter(change, grower):
    x, y = simulate()
    changed, unchanged = (fit(x, y > 0, GROWERS[grower], rounds=2) for _ in range(2))
    changed.reset_parameter(change)
    for booster in (changed, unchanged) * 3:
        booster.update()
    assert_sampled(changed)
    assert_scores_match(changed, x)
    assert trees_text(changed) != trees_text(unchanged)


@pytest.mark.parametrize("options", [{}, {"extra_trees": True}, GROWERS["lightgbm"]])
def test_trees_may_get_more_leaves_during_training(options):
    x, y = simulate(8000)
    booster = fit(x, y, options | {"min_data_in_leaf": 2}, rounds=2)
    booster.reset_parameter({"num_leaves": 400}).update()
    assert tree_fields(booster)[-1]["num_leaves"] > 256
    assert_scores_match(booster, x)


@pytest.mark.parametrize("objective", ["regression", "multiclass"])
@pytest.mark.parametrize("sampler", ["uniform", "importance"])
def test_rollback_forgets_the_iteration(objective, sampler):
    x, y = simulate()
    label, params = labels_for(objective, y)
    params |= GAIN_RULE | {
        "feature_fraction": 0.5,
        "feature_sampling": sampler,
        "feature_fraction_bynode": 0.7,
    }
    booster, straight = (fit(x, label, params, rounds=5) for _ in range(2))
    assert_sampled(booster)
    booster.rollback_one_iter().rollback_one_iter()
    assert history(booster)["iteration"].max() == 2
    assert_scores_match(booster, x)
    booster.update()
    booster.update()
    np.testing.assert_allclose(booster.predict(x), straight.predict(x), atol=1e-6)


@each_grower
def test_new_training_data_and_new_labels(grower):
    (x, y), (more_x, more_y) = simulate(1000), simulate(6000, seed=1)
    booster = fit(x, y > 0, GROWERS[grower] | {"objective": "binary"}, rounds=2)
    more = lgb.Dataset(more_x, more_y > 0, reference=booster.train_set)
    booster.update(more)
    more.set_weight(np.linspace(1, 2, 6000)).set_label(more_y > 1)
    booster.update()
    assert history(booster)["total_rows"].tolist() == [1000, 1000, 6000, 6000]
    assert_scores_match(booster, more_x)


@pytest.mark.parametrize("objective", ["regression", "binary", "multiclass"])
def test_refit_is_lightgbms(objective, tmp_path):
    (x, y), (new_x, new_y) = simulate(), simulate(seed=1)
    (label, params), (new_label, _) = labels_for(objective, y), labels_for(objective, new_y + 1)
    ours = fit(x, label, params)
    ours.save_model(tmp_path / "model")
    plain = lgb.Booster(model_file=tmp_path / "model")
    mine, theirs = (booster.refit(new_x, new_label, decay_rate=0.5).predict(x) for booster in (ours, plain))
    np.testing.assert_allclose(mine, theirs, atol=1e-5)
    assert np.abs(mine - ours.predict(x)).max() > 0.01


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))])
@pytest.mark.parametrize("in_training", [False, True])
def test_copies_keep_predictions_and_history(in_training, clone):
    x, y = simulate()
    booster = lgb.train(SAMPLED, lgb.Dataset(x, y), 3, keep_training_booster=in_training)
    twin = clone(booster)
    np.testing.assert_array_equal(twin.predict(x), booster.predict(x))
    np.testing.assert_array_equal(history(twin)["rows"], history(booster)["rows"])


def test_another_model_loaded_over_it_has_no_history():
    x, y = simulate(500)
    booster = fit(x, y)
    booster.model_from_string(fit(x, -y, rounds=2).model_to_string())
    with pytest.raises(ValueError, match="no sampling history"):
        history(booster)


def test_history_outlives_the_dataset():
    booster = fit(*simulate()).free_dataset()
    gc.collect()
    assert_sampled(booster)


def test_inspection_and_editing():
    x, y = simulate()
    booster = fit(x, y)
    predictions = booster.predict(x)
    assert booster.lower_bound() <= predictions.min() < predictions.max() <= booster.upper_bound()
    assert set(np.argsort(booster.feature_importance("gain"))[-4:]) == {0, 1, 2, 3}
    assert booster.feature_importance("gain").sum() == pytest.approx(history(booster)["gain"].sum(), rel=1e-4)
    assert booster.get_split_value_histogram(0)[0].sum() == booster.feature_importance()[0]
    np.testing.assert_allclose(booster.shuffle_models().predict(x), predictions, atol=1e-12)
    assert booster.set_leaf_output(0, 0, 9.0).get_leaf_output(0, 0) == 9


def test_optuna_search_with_pruning():
    train = lgb.Dataset(*simulate())
    valid = train.create_valid(*simulate(seed=1))

    def objective(trial):
        def report(env):
            assert_sampled(env.model)
            trial.report(env.evaluation_result_list[0][2], env.iteration)
            if trial.should_prune():
                raise optuna.TrialPruned

        params = SAMPLED | {
            "learning_rate": trial.suggest_float("learning_rate", 0.01, 0.5, log=True),
            "sample_size": trial.suggest_float("sample_size", 0.1, 0.6),
        }
        return lgb.train(params, train, 10, valid_sets=[valid], callbacks=[report]).best_score["valid_0"][
            "l2"
        ]

    pruner = optuna.pruners.MedianPruner(n_startup_trials=2)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0), pruner=pruner)
    study.optimize(objective, n_trials=10)
    assert {trial.state.name for trial in study.trials} == {"COMPLETE", "PRUNED"}


def test_boosters_train_at_once_in_threads():
    def train(seed):
        x, y = simulate(seed=seed)
        params = [{}, GAIN_RULE, {"objective": "binary"}, {"boosting": "gbdt", "force_col_wise": True}]
        return trees_text(fit(x, y > 0, params[seed % 4] | {"num_threads": 1}, rounds=20))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(train, range(8))) == list(map(train, range(8)))


def test_a_thousand_fits_leak_no_memory():
    x, y = simulate(3000)
    data = lgb.Dataset(x, y > 0, params={"max_bin": 63})
    kinds = [{"objective": "binary"}, GROWERS["lightgbm"], {"feature_fraction": 0.5}]

    def memory_after(fits):
        for index in range(fits):
            lgb.train(SAMPLED | kinds[index % 3] | {"num_leaves": 4, "num_threads": 1}, data, 1)
        gc.collect()
        return psutil.Process().memory_info().rss

    before = memory_after(100)
    assert memory_after(1000) - before < 2 << 20  # a byte per row and fit would be 3 MB


def test_new_training_data_is_packed_afresh():
    (x, y), (other_x, other_y) = simulate(), simulate(seed=1)
    boosters = [fit(x, y, {"num_leaves": 5} | side, rounds=1) for side in ({"sample_size": 1.0}, STOCK)]
    for booster in boosters:
        booster.update(lgb.Dataset(other_x, other_y, reference=booster.train_set))
    np.testing.assert_allclose(*(booster.predict(x) for booster in boosters), atol=1e-5)


@each_grower
def test_each_stage_is_timed(grower):
    trees = history(fit(*simulate(), GROWERS[grower]))
    for stage in ("draw", "pack", "grow", "route", "value", "score"):
        assert (trees[f"{stage}_seconds"] > 0).all()
