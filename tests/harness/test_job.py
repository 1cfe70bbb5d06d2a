"""The user's own job, through `bench compare` and the Python calls."""

import json
import os
import subprocess
import sys

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from sklearn.metrics import mean_poisson_deviance

import bench
from bench.config.experiment import load_experiment
from bench.data.frames import as_table
from bench.data.prepare import prepare
from bench.data.store import holdout, load

pytestmark = pytest.mark.usefixtures("no_plots")

QUICK = {"seeds": 1, "threads": 1, "out": "out"}


@pytest.fixture
def claims(project):
    table, rng = project.write_table(), np.random.default_rng(0)
    exposure = rng.normal(size=len(table)) / 2
    counts = rng.poisson(np.exp(table.pop("signal") / 3 + exposure))
    return table.assign(y=counts, log_exposure=exposure)


def test_gbdts_job_is_the_users_own_script(project, claims):
    params = {"objective": "poisson", "n_estimators": 500, "eta": 0.3, "subsample": 0.8, "subsample_freq": 1}
    (project.root / "prod.json").write_text(json.dumps(params | {"random_state": 7}))
    claims.to_csv("claims.csv", index=False)
    options = "--params prod.json --metric l1 --early-stopping 5 --offset log_exposure --seeds 1 --threads 1"
    assert (
        project.bench("compare", "claims.csv", "--target", "y", "--out", "out", *options.split()).exit_code
        == 0
    )

    data = prepare(
        load_experiment(project.out / "config.yaml").cases[0].data, project.root, Console(quiet=True)
    )
    rows, test = load(data)
    train, valid = (
        lgb.Dataset(as_table(data, part), part.y, init_score=part.offset) for part in holdout(rows, 0.2)
    )
    params |= {"metric": "l1", "early_stopping": 5, "seed": 7, "verbose": -1, "num_threads": 1}
    model = lgb.train(params, train, valid_sets=[valid])
    means = np.exp(model.predict(as_table(data, test), raw_score=True) + test.offset)

    summary = project.summary()
    gbdt = summary.loc["gbdt"]
    assert (gbdt["loss_name"], gbdt["metric_name"], gbdt["job_rounds"]) == (
        "Poisson deviance",
        "l1",
        model.best_iteration,
    )
    assert gbdt["loss"] == pytest.approx(mean_poisson_deviance(test.y, means))
    assert gbdt["metric"] == pytest.approx(np.abs(means - test.y).mean())
    assert set(summary["status"]) == {"ok"}
    assert summary["loss_vs_gbdt"].between(0.8, 1.25).all()
    stages = summary.filter(regex="job_.+_seconds")
    assert (stages > 0).all(axis=None)
    np.testing.assert_allclose(stages.sum(axis=1), summary["job_seconds"], rtol=1e-6)
    np.testing.assert_allclose(
        summary["job_speedup"], gbdt["job_seconds"] / summary["job_seconds"], rtol=1e-6
    )
    # The way to the target is as long as gbdt's job was, and not the 500 rounds that it never used.
    assert {record.outcome.measurement.rounds for record in project.records().values()} == {
        model.best_iteration + 5
    }
    for method in ("goss", "quantized"):
        note = f"{method} puts its own settings in place of the job's bagging_fraction"
        assert note in (project.out / "report.md").read_text()


def test_a_dataframe_gives_a_summary_and_a_report_to_show(project, claims):
    result = bench.compare(
        claims,
        "y",
        params={"n_estimators": np.int64(8)},
        offset=claims["log_exposure"],
        methods=["adagbdt"],
        **QUICK,
    )
    assert list(result.summary["method"]) == ["gbdt", "adagbdt"]
    assert result.summary[["job_seconds", "job_speedup", "r2"]].notna().all(axis=None)
    assert result._repr_html_().startswith("<iframe") and "whole job" in result._repr_html_()
    again = bench.run(result.folder / "config.yaml", out="out")
    pd.testing.assert_frame_equal(again.summary, result.summary)


@pytest.mark.parametrize(
    "weights", [{"scale_pos_weight": 3}, {"is_unbalance": True}, {"class_weight": {1: 3}}]
)
def test_the_loss_follows_the_class_weights(project, weights):
    """Unweighted, the loss would be lowest in the first rounds, and set a target that says nothing."""
    table = project.write_table()
    table["y"] = (table.pop("signal") > 1.5).astype(int)
    params = weights | {"num_leaves": 4, "num_iterations": 40}
    summary = bench.compare(table, "y", params=params, methods=["xgboost"], **QUICK).summary
    assert set(summary["loss_name"]) == {"class-weighted log loss"}
    assert summary["rounds_to_target"][0] > 30
    assert summary["loss_vs_gbdt"][1] == pytest.approx(1, abs=0.1)


def test_what_has_no_loss_by_round_still_has_a_job(project):
    result = project.run(params={"boosting": "dart"}, methods=["adagbdt"], measure="both")
    assert result.exit_code == 0
    assert project.summary()["status"].to_dict() == {"gbdt": "ok", "adagbdt": "skipped"}
    assert project.summary()["job_seconds"]["gbdt"] > 0


def test_cross_validation_over_repeated_splits(project):
    params = {"monotone_constraints": {"c": 1}}
    assert project.run(params=params, folds=3, measure="job", seeds=2, resplit=True).exit_code == 0
    first, second = project.records().values()
    assert first.inputs.data.fingerprint != second.inputs.data.fingerprint
    assert first.outcome.job.resolved_params["monotone_constraints"] == [0, 0, 1, 0, 0]
    assert (first.outcome.job.prediction_seconds, first.outcome.job.rows_fraction) == (
        0,
        pytest.approx(1, abs=0.01),
    )
    row = project.summary().loc["gbdt"]
    assert row["loss_low"] < row["loss"] < row["loss_high"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "gamma"}, "gamma needs a target with values above 0"),
        ({"metric": "multi_error"}, "does not fit a regression task"),
        ({"metric": "auc"}, "auc needs a target with values from 0 to 1"),
        ({"params": {"monotone_constraints": [1]}}, "has 6 features, but monotone_constraints lists 1"),
        ({"params": {"objective": len}}, "cannot be a setting"),
        ({"round": 3}, "round: unknown option. Did you mean 'rounds'"),
        ({"time": "a", "resplit": True}, "are fixed"),
    ],
)
def test_a_job_that_cannot_be_done_is_refused_before_any_trial(project, claims, options, message):
    with pytest.raises(bench.BenchError, match=message):
        bench.compare(claims, "y", methods=["gbdt"], **QUICK, **options)
    assert not project.out.exists()


SCRIPT = """
import adagbdt_ext, bench, bench.report.build
adagbdt_ext.register()
bench.report.build.draw_plots = lambda *_: []
print("the script starts")
data = {"card": "higgs-sim", "rows": 40_000}
methods = ["own_methods:Witness", {"method": "xgboost", "tree": {"rounds": 100}}]
config = {"datasets": [data], "tree": {"rounds": 2}, "methods": methods, "threads": 2, "measure": "job"}
bench.run(config, seeds=1, out="out")
"""


def test_rivals_get_their_threads_and_none_of_our_code_in_a_script_without_a_main_guard(project):
    (project.root / "script.py").write_text(SCRIPT)
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, "script.py"], env=environment, text=True)
    assert output.count("the script starts") == 1
    summary = project.summary()
    assert (summary["extension"]["Witness"], summary["threads_used"]["xgboost"]) == (0, 2)
