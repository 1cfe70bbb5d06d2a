"""Reports from records with chosen figures, so that every number can be checked."""

import json
import math
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from bench.analysis.results import read_results
from bench.analysis.statistics import coverage, estimate
from bench.analysis.summary import STAGES, across_datasets, summarise
from bench.methods.catalog import ADAGBDT, LIGHTGBM
from bench.records.folder import Folder, record_key
from bench.records.schema import FORMAT, JobRun, Manifest, Outcome, Record, Slot
from bench.report.build import write_report
from bench.report.styles import styles

FORMAT_1 = Path(__file__).with_name("format_1")
NEVER, TIMEOUT = None, "timeout"


def folder_of(times, tuning_steps=None, format=FORMAT, **measured):
    """`times` maps a data set and a method to its seconds to the target, seed by seed."""
    stored = Folder(FORMAT_1)
    template = stored.find(stored.manifest().slots[0].key)
    folder, slots = Folder(Path("out")), []
    with folder.locked():
        for (dataset, method), by_seed in times.items():
            for seed, seconds in enumerate(by_seed):
                labels = {"dataset": dataset, "method": method, "seed": seed}
                learner = ADAGBDT if method.startswith("ada") else LIGHTGBM
                role = {"target": None if method == "gbdt" else 0.5, "tuning_steps": tuning_steps}
                about = labels | role | {"series": method, "learner": learner}
                inputs = template.inputs.model_copy(update=about)
                figures = {"seconds_to_target": seconds, "rounds_to_target": seconds and 3, "busy": False}
                run = template.outcome.measurement.model_copy(update=figures | measured)
                outcome = template.outcome.model_copy(update={"measurement": run})
                outcome = Outcome(status=TIMEOUT) if seconds == TIMEOUT else outcome
                folder.save(Record(format=format, finished="", inputs=inputs, outcome=outcome))
                slots.append(Slot(**labels, key=record_key(inputs)))
        folder.save_manifest(Manifest(name=dataset, description=dataset, slots=slots))
    return folder


def test_intervals_hold_the_median_as_often_as_they_claim():
    assert (coverage(3), coverage(6)) == (0.75, 1 - 2 / 64)
    assert 0.95 <= coverage(20) < 0.96
    figure = estimate(range(1, 21))
    assert (figure.low, figure.median, figure.high) == (6, 10.5, 15)  # as in tables of the sign test
    assert math.isnan(estimate([4.0]).low)


def test_speedups_are_paired_and_verdicts_careful():
    times = {
        "gbdt": [10, 20, 40],
        "adagbdt": [2, 5, 4],
        "quantized": [5, 10, 20],
        "noisy": [9, 23, 30],
        "slow": [20, 30, 50],
        "lucky": [1, NEVER, NEVER],
        "unlucky": [6, 12, NEVER],
    }
    folder = folder_of({("d", method): seconds for method, seconds in times.items()}, binning_seconds=10)
    rows = summarise(read_results(folder)).set_index("method")
    unclear = "no clear difference"
    assert list(rows["verdict"]) == [
        "baseline",
        "faster",
        "faster",
        unclear,
        "slower",
        "never reached",
        unclear,
    ]
    ours = rows.loc["adagbdt"]
    assert list(ours[["speedup_low", "speedup", "speedup_high"]]) == [4, 5, 10]
    assert (ours["fastest_peer"], ours["speedup_vs_peer"]) == ("quantized", 2.5)
    assert (ours["seconds_to_target_with_binning"], ours["speedup_with_binning"]) == (14, 30 / 14)
    assert math.isnan(rows["speedup"]["lucky"])


@pytest.mark.parametrize(("format", "speedup"), [(FORMAT, 0.23 / 0.07), (1, 2.5)])
def test_a_speedup_is_the_ratio_of_the_times_shown_except_in_the_first_format(format, speedup):
    times = {("d", "gbdt"): [0.15, 0.23, 0.25], ("d", "adagbdt"): [0.07, 0.05, 0.1]}
    row = summarise(read_results(folder_of(times, format=format))).iloc[1]
    assert row["speedup_low"] < row["speedup"] == pytest.approx(speedup)


def job_folder(jobs, suites=()):
    """`jobs` maps a data set and a method to its seconds and its loss, seed by seed."""
    folder = folder_of({key: [1] * len(by_seed) for key, by_seed in jobs.items()})
    manifest = folder.manifest()
    for index, slot in enumerate(manifest.slots):
        record, (seconds, loss) = folder.find(slot.key), jobs[slot.dataset, slot.method][slot.seed]
        stages = {
            f"{stage}_seconds": seconds * share
            for stage, share in zip(STAGES, (0.2, 0.5, 0, 0.3), strict=True)
        }
        figures = {"loss": loss, "metrics": {"auc": 1 - loss}, "asked": ["auc"], "rows_fraction": 1}
        job = JobRun(**dict(record.outcome.measurement) | stages | figures, rounds_trained=4, rounds_kept=4)
        inputs = record.inputs.model_copy(update={"measure": "job"})
        key = folder.save(Record(finished="", inputs=inputs, outcome=Outcome(status="ok", job=job)))
        manifest.slots[index] = slot.model_copy(update={"key": key})
    folder.save_manifest(manifest.model_copy(update={"suites": dict(suites)}))
    return folder


def test_a_report_of_jobs_leads_with_the_wait_and_the_users_metric():
    jobs = {
        "gbdt": [(8, 0.2), (9, 0.2), (10, 0.2)],
        "sloppy": [(1, 0.203)] * 3,
        "quantized": [(6, 0.201)] * 3,
        "adagbdt": [(2, 0.199), (4, 0.2), (3, 0.201)],
    }
    report = write_report(job_folder({("d", method): runs for method, runs in jobs.items()}))
    assert report.conclusions == [
        "On d, adagbdt finished the whole job in 3.00 s against gbdt's 9.00 s, a speed-up of 3.00x (2.25 to "
        "4.00). Its AUC is 0.80000 against gbdt's 0.80000. Its loss differs from gbdt's by +0.00%. "
        "Left out for a loss more than 1% above gbdt's: sloppy (+1.50%, in 1.00 s)."
    ]
    ours = report.summary.iloc[-1]
    assert (ours["job_fastest_peer"], ours["job_speedup_vs_peer"]) == ("quantized", pytest.approx(2))
    assert [ours[f"job_{stage}_seconds"] for stage in STAGES] == pytest.approx([0.6, 1.5, 0, 0.9])
    assert ours["loss_vs_gbdt_high"] == pytest.approx(1 + 4.303 * 0.005 / 3**0.5, abs=1e-5)  # Student's table
    page = Path("out/report.md").read_text()
    assert page.index("plots/whole-job.png") < page.index("| method |")
    assert Path("out/plots/whole-job.pdf").read_bytes().startswith(b"%PDF")


def test_each_suite_has_its_own_mean(no_plots):
    jobs = {(name, "gbdt"): [(8, 0.5)] for name in "abcd"}
    jobs |= {(name, "adagbdt"): [(seconds, 0.5)] for name, seconds in zip("abcd", (1, 4, 2, 8), strict=True)}
    report = write_report(job_folder(jobs, zip("abcd", ["dense", "dense", "sparse", "sparse"], strict=True)))
    assert "2 dense data sets, adagbdt finished the whole job soonest: 4.00x" in report.conclusions[0]
    assert [table.rows[1][3] for table in report.overall] == ["4.00x", "2.00x"]


def test_a_set_on_which_gbdt_diverged_counts_in_no_mean(no_plots):
    jobs = {
        (name, "gbdt"): [(8, 0.5), (8, last)] for name, last in zip("abc", (0.5, 0.99, 1.01), strict=True)
    }
    jobs |= {
        (name, "adagbdt"): [(seconds, 0.5)] * 2 for name, seconds in zip("abc", (4, 1, 0.1), strict=True)
    }
    report = write_report(job_folder(jobs))
    assert list(report.summary["gbdt_diverged"][::2]) == [False, False, True]
    assert "the 2 data sets, adagbdt finished the whole job soonest: 4.00x" in report.conclusions[0]
    assert any(warning.startswith("On c, gbdt ended at more than twice") for warning in report.warnings)


@pytest.mark.parametrize(("last", "diverged"), [(0.6, False), (5, True)])
def test_gbdts_own_curve_shows_that_it_diverged(last, diverged, no_plots):
    report = write_report(folder_of({(name, "gbdt"): [2] for name in "ab"}, losses=[0.6, 0.5, 0.55, last]))
    assert list(report.summary["gbdt_diverged"]) == [diverged] * 2
    assert len(report.overall) == (not diverged)


def test_a_seed_that_timed_out_counts_against_the_method():
    times = {"gbdt": [8, 8, 8], "once": [1, 2, TIMEOUT], "twice": [1, TIMEOUT, TIMEOUT], "all": [TIMEOUT] * 3}
    results = read_results(folder_of({("d", method): seconds for method, seconds in times.items()}))
    rows = summarise(results).set_index("method")
    assert list(rows.loc["once", ["speedup_low", "speedup", "speedup_high"]]) == [0, 4, 8]
    assert list(rows["verdict"]) == ["baseline", "no clear difference", "never reached", ""]
    assert math.isnan(rows["speedup"]["twice"])


def test_a_methods_details_cannot_replace_the_harnesss_figures():
    times = {("d", "gbdt"): [2]}
    honest = summarise(read_results(folder_of(times))).iloc[0]
    row = summarise(read_results(folder_of(times, details={"loss": 0, "auc": 1, "depth": 3}))).iloc[0]
    assert list(row[["loss", "auc"]]) == list(honest[["loss", "auc"]])
    assert list(row[["own_loss", "own_auc", "depth"]]) == [0, 1, 3]


def test_a_tuned_report_leads_with_the_loss(no_plots):
    times = {(dataset, "gbdt"): [2] for dataset in "ab"} | {(dataset, "goss"): [NEVER] for dataset in "ab"}
    folder = folder_of(times, tuning_steps=3, losses=[0.5] * 4)
    for record in (folder.find(slot.key) for slot in folder.manifest().slots if slot.method == "goss"):
        run = record.outcome.measurement.model_copy(update={"losses": [0.4] * 4})
        folder.save(record.model_copy(update={"outcome": Outcome(status="ok", measurement=run)}))
    report = write_report(folder)
    assert "goss had the lowest test loss after tuning: -20.00%" in report.conclusions[0]
    assert report.conclusions[1].startswith("On a, goss had the lowest test loss after tuning: 0.40000")
    assert (report.sections[0].winner, report.sections[0].table.columns[1].title) == ("goss", "log loss")


def test_a_method_that_misses_one_target_gets_no_geometric_mean():
    times = {("a", "gbdt"): [8], ("a", "adagbdt"): [4], ("a", "goss"): [1]}
    times |= {("b", "gbdt"): [8], ("b", "adagbdt"): [1], ("b", "goss"): [NEVER]}
    overall = across_datasets(summarise(read_results(folder_of(times)))).set_index("method")
    assert overall["speedup"]["adagbdt"] == pytest.approx(4)
    assert overall["speedup_vs_peer"]["adagbdt"] == pytest.approx(math.sqrt(1 / 4 * 8))
    assert (math.isnan(overall["speedup"]["goss"]), overall["never"]["goss"]) == (True, 1)


def test_the_report_opens_with_its_conclusion_and_ends_with_the_winner(no_plots):
    times = {("d", "gbdt"): [6, 6, 6], ("d", "adagbdt"): [2, 1.5, 3], ("d", "goss"): [NEVER] * 3}
    write_report(folder_of(times, busy=True))
    paragraphs = Path("out/report.md").read_text().split("\n\n")
    assert paragraphs[1].startswith("On d, adagbdt reached gbdt's test loss in 2.00 s against gbdt's 6.00 s")
    assert "3.00x (2.00 to 4.00)" in paragraphs[1]
    assert "never reached by goss" in paragraphs[1]
    assert "busy" in paragraphs[2]
    assert "lgb.train(params" in paragraphs[-1]


def test_without_a_clear_gain_gbdt_wins():
    results = read_results(folder_of({("d", "gbdt"): [6, 6, 6], ("d", "adagbdt"): [5, 5, 6.1]}))
    assert results.comparisons[0].winner.method == "gbdt"


def test_methods_differ_in_colour_and_marker():
    results = read_results(folder_of({("d", name): [1] for name in ("gbdt", "mine", "xgboost", "yours")}))
    looks = styles(results)[1].values()
    assert len({look.color for look in looks}) == len({look.marker for look in looks}) == 4


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.cells = set(), []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.cells.append(text)


def test_names_stay_text_in_every_output():
    name = r"=1+1 <b>x</b> | $\frac$ _y_ [z](w) 5% & {q} #"
    write_report(folder_of({(name, "gbdt"): [2], (name, name): [1]}))
    rendered = MarkdownIt("commonmark").enable("table").render(Path("out/report.md").read_text())
    for source in (Path("out/report.html").read_text(), rendered):
        page = Page(source)
        assert not page.tags & {"b", "a", "em", "script", "link"}
        assert page.cells.count(name) >= 2  # the heading of the table, and a cell of it
    assert list(pd.read_csv("out/summary.csv")["method"]) == ["gbdt", "'" + name]
    latex = Path("out/summary.tex").read_text()
    assert r"\$\textbackslash{}frac\$ \_y\_ {[}z{]}(w) 5\% \& \{q\} \#" in latex
    assert (
        len({len(re.findall(r"(?<!\\)&", line)) for line in latex.splitlines() if line.endswith(r"\\")}) == 1
    )


def test_stored_records_keep_their_keys():
    stored = Folder(FORMAT_1)
    assert all(record_key(stored.find(slot.key).inputs) == slot.key for slot in stored.manifest().slots)


def test_the_first_format_still_gives_a_whole_report(project):
    shutil.copytree(FORMAT_1, project.out)
    assert project.bench("report", project.out).exit_code == 0
    released = pd.read_csv(FORMAT_1.with_name("format_1_summary.csv"))  # as the first release wrote it
    pd.testing.assert_frame_equal(pd.read_csv(project.out / "summary.csv")[released.columns], released)
    pictures = re.findall(r"\]\((plots/.*?)\)", (project.out / "report.md").read_text())
    assert all((project.out / name).read_bytes().startswith(b"\x89PNG") for name in pictures)
    assert (project.out / "report.html").read_text().count('src="data:image/png') == len(pictures) == 6


def test_a_later_format_is_refused_not_misread(project):
    shutil.copytree(FORMAT_1, project.out)
    manifest = project.out / "records/bench-run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    result = project.bench("report", project.out)
    assert (result.exit_code, "format 99" in result.output) == (2, True)
