import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from bench.config.experiment import expand
from bench.config.schema import Tuning
from bench.methods.catalog import ADAGBDT, LIGHTGBM
from bench.records.folder import Folder
from bench.trials import learners
from bench.trials.tuning import tune

pytestmark = pytest.mark.usefixtures("no_plots")


def own(name, **params):
    return {"method": f"own_methods:{name}", "params": params}


def test_targets_are_paired_and_extra_rounds_run_only_when_needed(project):
    slow = {"method": "gbdt", "name": "slow", "tree": {"learning_rate": 0.08}}
    eager = {"method": "gbdt", "name": "eager", "tree": {"learning_rate": 0.2}}
    result = project.run(
        methods=[slow, eager, own("Coin")], seeds=2, tree={"rounds": 10, "feature_fraction": 0.8}
    )
    assert result.exit_code == 0
    runs = {key: record.outcome.measurement for key, record in project.records().items()}
    assert runs["gbdt", 0].target != runs["gbdt", 1].target
    for (_, seed), run in runs.items():
        assert run.target == min(runs["gbdt", seed].losses) * 1.001
        assert run.seconds == sorted(run.seconds)
        if reached := run.rounds_to_target:
            assert run.losses[reached - 1] <= run.target < min(run.losses[: reached - 1])
            assert run.seconds_to_target == run.seconds[reached - 1]
    assert [len(runs[name, 0].losses) for name in ("gbdt", "eager", "Coin")] == [10, 10, 15]
    assert 10 < runs["slow", 0].rounds_to_target == len(runs["slow", 0].losses)
    summary = project.summary()
    assert summary["verdict"]["Coin"] == "never reached"
    assert summary.loc["Coin", ["speedup", "seconds_to_target", "rows_fraction"]].isna().all()
    assert summary["loss_vs_gbdt"]["eager"] < 1 < summary["loss_vs_gbdt"]["slow"]


def test_methods_take_turns_after_the_baseline(project):
    output = project.run(methods=["goss", "bagging", "gbdt"], seeds=2).output
    order = [line.split(", ")[1] for line in output.splitlines() if ", seed " in line]
    assert order == ["gbdt", "goss", "bagging", "gbdt", "bagging", "goss"]


def test_a_bad_trial_is_a_row_and_the_rest_go_on(project):
    (project.root / "needy.py").write_text("import a_library_nobody_has")
    killed = own("Crash", native=False) | {"name": "Killed"}
    methods = [*map(own, ["Crash", "Raise", "Glutton", "Diverge", "Picky"]), killed, "needy:Method", "goss"]
    result = project.run(methods=methods, memory_mb=600, measure="both")
    assert result.exit_code == 1
    summary = project.summary()
    assert summary["status"].to_dict() == {
        "gbdt": "ok",
        "Crash": "crashed",
        "Raise": "failed",
        "Glutton": "out_of_memory",
        "Diverge": "diverged",
        "Picky": "skipped",
        "Killed": "out_of_memory",
        "Method": "skipped",
        "goss": "ok",
    }
    assert summary["reason"]["Method"] == "a_library_nobody_has is not installed"
    for name in ("report.md", "report.html", "summary.csv"):
        text = (project.out / name).read_text()
        assert "weights.bin" in text
        assert str(project.root) not in text


def test_a_skip_is_no_failure(project):
    result = project.run(methods=[own("Picky")])
    assert result.exit_code == 0
    assert "only on Tuesdays" in result.output


def test_only_what_timed_out_runs_again(project):
    project.run()
    (project.root / "hold").touch()
    assert project.run(methods=[own("Gated")], timeout=0.2).exit_code == 1
    assert project.summary()["status"]["Gated"] == "timeout"
    before = project.stamps()
    (project.root / "hold").unlink()
    assert project.run(methods=[own("Gated")]).exit_code == 0
    assert len(project.stamps()) == 2
    assert len(project.stamps().items() & before.items()) == 1


def test_without_a_baseline_there_is_no_target(project):
    result = project.run(methods=[own("Raise") | {"name": "gbdt"}, "goss"])
    assert result.exit_code == 1
    assert project.summary()["verdict"]["goss"] == "no target"


def test_a_changed_input_is_never_answered_from_records(project):
    def new_records(*options, **keys):
        before = project.stamps()
        assert project.run(*options, **{"methods": [own("Coin")]} | keys).exit_code == 0
        return len(project.stamps().items() - before.items())

    assert new_records() == 2
    assert new_records() == 0
    assert new_records("--fresh") == 2
    assert new_records(seeds=2) == 2
    assert new_records(threads=2) == 2
    assert new_records(tree={"rounds": 11}) == 2
    assert new_records(methods=[own("Coin", side="heads")]) == 1
    with (project.root / "own_methods.py").open("a") as file:
        file.write("# another build\n")
    assert new_records() == 1
    (project.out / "records" / f"{Folder(project.out).manifest().slots[1].key}.json").write_text('{"form')
    assert new_records() == 1
    project.write_table(seed=1)
    assert new_records() == 2


def test_a_build_covers_the_environment_and_the_measuring_code(project, monkeypatch):
    def digests():
        return [learners.inspect_learner(path, project.root, []).digest for path in (LIGHTGBM, ADAGBDT)]

    def changed():
        seen.append(digests())
        return [old != new for old, new in zip(*seen[-2:], strict=True)]

    monkeypatch.setattr(sys, "path", sys.path.copy())
    digests()  # importing a library may set variables
    seen = [digests()]
    monkeypatch.setenv("UNRELATED", "1")
    assert changed() == [False, False]
    monkeypatch.setenv("ADAGBDT_KERNELS", "other")
    assert changed() == [False, True]
    monkeypatch.setenv("OMP_SCHEDULE", "guided,3")
    assert changed() == [True, True]
    assert {"measure.py", "scoring.py"} <= {path.name for path in learners.HARNESS_FILES}
    monkeypatch.setattr(learners, "HARNESS_FILES", [project.root / "own_methods.py"])
    assert changed() == [True, True]


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (
            {"method": "goss", "params": {"top_rat": 0.1}},
            "params.top_rat: unknown key. Did you mean 'top_rate'",
        ),
        ({"method": "xgboost", "params": {"subsampel": 0.1}}, "Did you mean 'subsample'"),
        ({"method": "adagbdt", "params": {"sample_size": "masart"}}, "Did you mean 'massart'"),
        ({"method": "gbdt", "params": {"n_jobs": 8}}, "params.n_jobs: the harness sets this"),
        ("own_method:Coin", "no module 'own_method'"),
        ("own_methods:Path", "expected a subclass"),
    ],
)
def test_mistakes_in_methods_stop_the_run_before_anything_is_written(project, method, message):
    result = project.run(methods=[method])
    assert (result.exit_code, project.out.exists()) == (2, False)
    assert message in result.output


def test_files_that_are_not_ours_stay(project):
    project.out.mkdir()
    (project.out / "report.md").write_text("my thesis")
    result = project.run()
    assert (result.exit_code, project.bench("report", project.out).exit_code) == (2, 2)
    assert [path.read_text() for path in project.out.iterdir()] == ["my thesis"]
    (project.out / "report.md").rename(project.out / "thesis.md")
    assert project.run().exit_code == 0
    assert (project.out / "thesis.md").read_text() == "my thesis"


def test_a_name_cannot_lead_out_of_the_results_folder(project):
    assert project.bench("run", project.write_config(name="../../elsewhere")).exit_code == 0
    assert (project.root / "results/elsewhere/report.md").exists()


def test_tuning_gives_equal_budgets_and_never_sees_test_rows(project):
    keys = {"methods": ["gbdt", "xgboost-gradient"], "tuning": {"trials": 4}}
    assert project.run(**keys).exit_code == 0
    stamps = project.stamps()
    records = [Folder(project.out).find(name.removesuffix(".json")) for name in stamps]
    for (method, _), final in project.records().items():
        steps = [r for r in records if r.inputs.method == method and r.inputs.validation]
        assert len({step.inputs.tree["learning_rate"] for step in steps}) == final.inputs.tuning_steps == 4
        best = min(steps, key=lambda step: min(step.outcome.measurement.losses))
        losses = best.outcome.measurement.losses
        assert final.inputs.tree == best.inputs.tree | {"rounds": losses.index(min(losses)) + 1}
        assert final.inputs.params == best.inputs.params
        assert len({step.inputs.params.get("subsample") for step in steps}) == (1 if method == "gbdt" else 4)
        assert final.outcome.measurement.losses[0] != losses[0]
    assert project.run(**keys).exit_code == 0
    assert project.stamps() == stamps


def test_a_budget_in_seconds_buys_a_faster_method_more_settings():
    (case,) = expand({"datasets": ["flights"]}, "test", Path()).cases

    def tried(seconds_each):
        losses = iter(range(100, 0, -1))
        step = {"binning_seconds": 0.2 * seconds_each, "seconds": [0.8 * seconds_each]}
        attempt = lambda _: SimpleNamespace(losses=[next(losses)], **step)  # noqa: E731
        return tune(case.methods[0], (), Tuning(seconds=10), attempt)[1]

    assert [tried(seconds) for seconds in (0.9, 3, 25)] == [11, 3, 1]


def test_the_test_rows_do_not_choose_a_tuned_methods_rounds(project):
    rates = {"method": "gbdt", "name": "rate", "tree": {"learning_rate": [0.01, 0.3]}}
    assert project.run(methods=[rates], tuning={"trials": 1}).exit_code == 0
    _, slow, eager = records = project.records().values()
    assert slow.outcome.measurement.rounds_to_target is None
    assert eager.outcome.measurement.rounds_to_target < eager.inputs.tree["rounds"]
    for record in records:
        run, rounds = record.outcome.measurement, record.inputs.tree["rounds"]
        assert len(run.losses) == rounds and f"num_boost_round={rounds})" in run.recipe


def test_failed_tuning_steps_are_counted_and_swept_settings_stay(project):
    swept = own("Fragile") | {"name": "swept", "tree": {"learning_rate": [0.1]}}
    result = project.run(methods=[own("Fragile"), swept], tuning={"trials": 2})
    assert result.exit_code == 1
    assert list(project.summary()["tuning_steps_failed"]) == [0, 1, 0]
    assert "Failed: Fragile in tuning (ValueError: too delicate)" in (project.out / "report.md").read_text()


def test_catboost_may_grow_as_many_trees_as_the_others(project):
    pytest.importorskip("catboost")
    dataset = {"path": "table.parquet", "target": "shop"}
    assert project.run(datasets=[dataset], methods=["goss", "catboost-default"]).exit_code == 0
    assert [record.inputs.max_rounds for record in project.records().values()] == [10, 15, 15 * 6]


def test_the_report_carries_what_is_known_of_the_data(project, monkeypatch):
    table = project.write_table().drop(columns="signal").rename(columns={"y": "label"})
    table.assign(w=2.0).to_parquet("airline3m.parquet")
    monkeypatch.setenv("BENCH_DATA", str(project.root))
    assert project.run(datasets=[{"card": "airline3m", "drop": "b", "weight": "w"}]).exit_code == 0
    report = (project.out / "report.md").read_text()
    for text in ("gives part of the label away", "not checked against", "Split: rows drawn at random"):
        assert text in report
    assert "columns = ['a', 'c', 'd', 'shop']" in report and "weight=weight" in report


def test_compare_saves_the_config_that_repeats_it(project):
    project.write_table().drop(columns="y").to_csv("sales.2024.csv", index=False)
    options = ["--rounds", 8, "--seeds", 1, "--method", "own_methods:Coin"]
    command = ["compare", "sales.2024.csv", "--target", "signal", *options]
    assert project.bench(*command).exit_code == 0
    project.out = project.root / "results/sales-2024"
    assert project.summary()["loss_name"].to_dict() == {"gbdt": "RMSE", "Coin": "RMSE"}
    stamps, saved = project.stamps(), project.out / "config.yaml"
    assert project.bench("run", saved).exit_code == 0
    assert project.stamps() == stamps
    saved.write_text("edited")
    assert project.bench(*command).exit_code == 0
    assert saved.read_text() == "edited"
    assert (project.out / "config-2.yaml").exists()


def test_simulated_data_says_so_everywhere(project):
    result = project.run(datasets=[{"card": "higgs_sample", "rows": 3000, "stand_in": "higgs-sim"}])
    heading = (project.out / "report.md").read_text().splitlines()[0]
    assert heading == "# test: higgs-sim (simulated) in place of higgs_sample"
    assert "BENCH_DATA" in result.output
    assert pd.read_csv(project.out / "summary.csv")[["dataset", "simulated"]].values.tolist() == [
        ["higgs-sim", True]
    ]


def test_list_names_configs_cards_and_methods(project):
    output = project.bench("list").output
    assert all(word in output for word in ("size-rules", "covertype", "catboost-mvs"))


def test_help_imports_nothing_heavy():
    code = "import sys, bench.cli; print({'numpy', 'pydantic', 'yaml', 'rich.console'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_method_in_the_manual_runs(project):
    manual = (Path(__file__).parents[2] / "docs/configs.md").read_text()
    (project.root / "my_methods.py").write_text(manual.split("```python\n# my_methods.py")[1].split("```")[0])
    assert (
        project.run(
            methods=[{"method": "my_methods:Boosted", "params": {"subsample": 0.5}}], measure="both"
        ).exit_code
        == 0
    )
    assert project.summary()["loss_vs_gbdt"]["Boosted"] == pytest.approx(1, abs=0.15)
