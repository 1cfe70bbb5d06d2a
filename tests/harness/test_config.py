import json
import re
from pathlib import Path

import lightgbm as lgb
import pytest
import yaml

from bench.config.experiment import expand, load_experiment
from bench.config.schema import Tree
from bench.config.source import find_config, packaged_configs
from bench.data.cards import list_cards
from bench.errors import BenchError
from bench.methods.catalog import ADAGBDT, METHODS
from bench.methods.settings import departures
from bench.trials.local import LocalRunner
from bench.trials.plan import Plan


def cases(text, **options):
    Path("config.yaml").write_text(text)
    return load_experiment(Path("config.yaml"), **options).cases


@pytest.mark.parametrize("name", packaged_configs())
def test_packaged_config_is_valid(name):
    experiment = load_experiment(find_config(name))
    Plan(experiment, [LocalRunner()])  # checks the parameters against the libraries
    assert experiment.config.description
    used = {card for case in experiment.cases for card in (case.data.card, case.data.stand_in) if card}
    assert used <= {card.name for card in list_cards()}


def test_every_config_in_the_manual_is_valid():
    manual = (Path(__file__).parents[2] / "docs/configs.md").read_text()
    blocks = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert blocks
    for block in blocks:
        assert expand({"datasets": ["flights"]} | yaml.safe_load(block), "manual", Path()).cases
    assert all(f"`{name}`" in manual for name in packaged_configs())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: [flights]\nseed: 3", "seed: unknown key. Did you mean 'seeds'?"),
        (
            "datasets: [flights]\ntree: {num_leafs: 3}",
            "tree.num_leafs: unknown key. Did you mean 'num_leaves'?",
        ),
        (
            "datasets: [{card: flights, split: {tim: a}}]",
            "datasets[0].split.tim: unknown key. Did you mean 'time'",
        ),
        ("datasets: [flights]\ntuning: {trails: 3}", "tuning.trails: unknown key. Did you mean 'trials'?"),
        (
            "datasets: [flights]\nmethods: [xgbost]",
            "methods[0]: unknown method 'xgbost'. Did you mean 'xgboost'?",
        ),
        ("datasets: [flights]\ntree: {num_leaves: [8, 1]}", "tree.num_leaves: Input should be greater"),
        ("datasets: [flights]\ntree: {learning_rate: .inf}", "tree.learning_rate: Input should be a finite"),
        ("datasets: [flights]\ntree: {rounds: []}", "tree.rounds: an empty list"),
        ("datasets: [flights]\nmethods: [goss, goss]", "both called 'goss'"),
        ("datasets: [flights]\nmethods: [{method: goss, params: {max_bin: 7}}]", "Put it under `tree`"),
        ("datasets: [flights]\nseeds: [1, 1]", "listed twice"),
        ("datasets: [flights]\nseeds: 2\nseeds: 3", "Line 3 of the config: 'seeds' is given twice"),
        ("datasets: [flights", "not valid YAML"),
        ("datasets: !!python/name:os.getcwd", "not valid YAML"),
        ("", "The config: expected keys and values"),
        ("methods: [gbdt]", "datasets: Field required"),
        (
            "datasets: [flights]\nparams: {num_leafs: 3}",
            "params.num_leafs: LightGBM has no such parameter. Did",
        ),
        ("datasets: [flights]\nparams: {max_leaves: 1}", "params.num_leaves: Input should be greater"),
        ("datasets: [flights]\nparams: nowhere.json", "nowhere.json does not exist"),
        ("datasets: [flights]\nparams: {cat_feature: [0, 2]}", "name the columns"),
        ("datasets: [flights]\nobjective: poison", "Did you mean 'poisson'?"),
        ("datasets: [flights]\nmetric: acu", "Did you mean 'auc'?"),
        ("datasets: [{card: flights, task: binary, objective: gamma}]", "but the task is binary"),
        ("datasets: [flights]\nfolds: 3", "`folds` goes only with `measure: job`"),
        ("datasets: [flights]\nearly_stopping: 3\nmeasure: target", "belong to the job"),
    ],
)
def test_mistake_is_named(text, message):
    with pytest.raises(BenchError, match=re.escape(message)):
        cases(text)


@pytest.mark.parametrize(
    "text",
    [
        "# " + "x" * 200_000,
        "datasets: " + "[" * 5000 + "]" * 5000,
        "datasets: &a [*a]",
        "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)),
        f"datasets: [flights]\nseeds: 100\ntree:\n  rounds: {list(range(1, 60))}",
        f"datasets: [flights]\ntree:\n  rounds: &a {list(range(2, 999))}\n  num_leaves: *a\n  max_bin: *a",
    ],
    ids=["size", "depth", "cycle", "aliases", "trials", "sweep"],
)
def test_limits(text):
    with pytest.raises(BenchError, match="the limit"):
        cases(text)


def test_sweeps_make_cases_and_methods():
    found = cases("""
        datasets: [{card: flights, rows: [10, 20], drop: [a, b], tree: {rounds: 7}}]
        tree: {rounds: 5, num_leaves: 9}
        threads: [1, 2]
        methods:
          - {method: adagbdt-massart, name: m, params: {error: [1e-2, 0.1]}, tree: {max_bin: 15}}
          - {method: goss, params: {monotone_constraints: [[1, 0]]}}
    """)
    assert [case.choice for case in found] == [{"rows": r, "threads": t} for r in (10, 20) for t in (1, 2)]
    assert found[0].data.drop == ("a", "b")
    gbdt, first, second, goss = found[0].methods
    assert (gbdt.label, first.label, second.label) == ("gbdt", "m (error=0.01)", "m (error=0.1)")
    assert first.params == METHODS["adagbdt-massart"][1] | {"error": 0.01}
    assert (first.tree.rounds, first.tree.num_leaves, first.tree.max_bin, gbdt.tree.max_bin) == (
        7,
        9,
        15,
        255,
    )
    assert goss.params["monotone_constraints"] == [1, 0]


def test_a_parameter_set_means_what_it_means_to_lightgbm():
    estimator = lgb.LGBMRegressor(objective="mae", n_estimators=7, random_state=40, n_jobs=1, reg_alpha=2)
    extra = {
        "min_data_in_leaf": 5,
        "metrics": "mse,l1",
        "n_iter_no_change": 4,
        "monotone_constraints": [1, 0],
    }
    Path("prod.json").write_text(json.dumps(estimator.get_params() | extra, indent="\t"))
    (case,) = cases("datasets: [flights]\nparams: prod.json\ntree: {num_leaves: 9}\nmethods: [goss]")
    assert (case.data.task, case.seeds, case.threads) == ("regression", [40, 41, 42], 1)
    assert (case.job.objective, case.job.metrics, case.job.early_stopping) == (
        "regression_l1",
        ["l2", "l1"],
        4,
    )
    assert departures(case.job.params) == {"lambda_l1": 2, "monotone_constraints": [1, 0]}
    for method in case.methods:  # the main name wins over the estimator's min_child_samples
        assert method.tree == Tree(rounds=7, num_leaves=9, min_data_in_leaf=5, min_sum_hessian_in_leaf=0.001)


def test_keys_win_over_parameters_and_a_data_set_over_the_config():
    first, second = cases("""
        params: {objective: ovr, metric: multi_error, eta: 0.5}
        datasets: [higgs, {card: flights, objective: xendcg, metric: ndcg@3, params: {shrinkage_rate: 0.2}}]
    """)
    assert (first.job.metrics, first.methods[0].tree.multiclass) == (["multi_error"], "ova")
    assert (second.data.task, second.job.metrics, second.job.params) == (
        "ranking",
        ["ndcg"],
        {"eval_at": [3]},
    )
    assert [case.methods[0].tree.learning_rate for case in (first, second)] == [0.5, 0.2]


def test_only_adagbdt_gets_its_own_settings_from_a_parameter_set():
    (case,) = cases("datasets: [flights]\nparams: {boosting: adagbdt, gain_error: 0.1}")
    assert [case.job.params, *(method.params for method in case.methods)] == [{}, {}, {"gain_error": 0.1}]


def test_the_baselines_class_weights_are_everyones():
    (case,) = cases("datasets: [flights]\nmethods: [{method: gbdt, params: {scale_pos_weight: 3}}, goss]")
    assert case.job.params == {"scale_pos_weight": 3}


def test_the_jobs_are_ten_dense_and_three_sparse():
    assert [case.suite for case in load_experiment(find_config("jobs")).cases] == ["dense"] * 10 + [
        "sparse"
    ] * 3


@pytest.mark.parametrize("name", packaged_configs())
def test_a_sweep_of_our_sampler_shows_what_the_kernels_gain_alone(name):
    for case in load_experiment(find_config(name)).cases:
        swept = any(method.choice and method.learner == ADAGBDT for method in case.methods)
        assert not swept or "adagbdt-full" in [method.label for method in case.methods]


def test_a_list_inside_a_split_is_a_sweep():
    found = cases("datasets: [{card: flights, split: {seed: [0, 1], test: 0.3}}]")
    assert [(case.data.split.seed, case.data.split.test) for case in found] == [(0, 0.3), (1, 0.3)]
    assert found[0].choice != found[1].choice


def test_only_takes_a_name_or_else_a_card():
    text = "datasets: [{card: flights, name: a}, {card: flights, name: b}, higgs, {card: higgs, name: c}]"
    assert [case.data.title for case in cases(text, only=["flights"])] == ["a", "b"]
    assert [case.data.title for case in cases(text, only=["higgs", "b"])] == ["b", "higgs"]


@pytest.mark.parametrize("name", ["quick", "higgs-full"])
def test_the_fastest_peer_is_sought_among_the_quantized_too(name):
    (case,) = load_experiment(find_config(name)).cases
    assert {"quantized", "quantized-16"} <= {method.name for method in case.methods}


def test_data_set_and_command_line_overrides():
    text = "datasets: [flights, {card: higgs-sim, seeds: [7], methods: [goss]}]\nseeds: 2"
    flights, higgs = cases(text)
    assert (flights.seeds, higgs.seeds) == ([0, 1], [7])
    assert [method.label for method in higgs.methods] == ["gbdt", "goss"]
    (only,) = cases(text, seeds=3, only=["higgs-sim"])
    assert (only.data.card, only.seeds) == ("higgs-sim", [0, 1, 2])
    with pytest.raises(BenchError, match="Did you mean 'flights'"):
        cases(text, only=["flight"])
