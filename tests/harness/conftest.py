import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from bench.cli import app
from bench.records.folder import Folder


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("BENCH_DATA", raising=False)
    monkeypatch.chdir(tmp_path)


class Project:
    """A user's folder: a table, methods of their own, a config and the results."""

    def __init__(self, root):
        self.root, self.out = root, root / "out"
        shutil.copy(Path(__file__).with_name("own_methods.py"), root)
        self.write_table()

    def write_table(self, seed=0, rows=1800):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(rows, 4)).round(3), columns=list("abcd"))
        table["shop"] = rng.choice(list("pqrstu"), rows)
        signal = (
            table["a"] * table["b"] + table["c"] + table["shop"].isin(["p", "s"]) + rng.normal(size=rows) / 2
        )
        table["y"] = (signal > 0).astype(int)
        table.to_parquet(self.root / "table.parquet")
        return table.assign(signal=signal)

    def write_config(self, **keys):
        dataset = {"path": "table.parquet", "target": "y"}
        config = {
            "datasets": [dataset],
            "methods": ["gbdt"],
            "tree": {"rounds": 10},
            "seeds": 1,
            "threads": 1,
            "measure": "target",
        }
        (self.root / "test.yaml").write_text(yaml.safe_dump(config | keys, sort_keys=False))
        return self.root / "test.yaml"

    def bench(self, *arguments):
        return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)

    def run(self, *options, **keys):
        return self.bench("run", self.write_config(**keys), "--out", self.out, *options)

    def command(self):
        return [sys.executable, "-m", "bench", "run", "test.yaml", "--out", "out"]

    def summary(self):
        return pd.read_csv(self.out / "summary.csv").set_index("method")

    def records(self):
        folder = Folder(self.out)
        return {(slot.method, slot.seed): folder.find(slot.key) for slot in folder.manifest().slots}

    def stamps(self):
        """Changes for a record that is written again."""
        files = (self.out / "records").glob("?" * 24 + ".json")
        return {path.name: path.stat().st_mtime_ns for path in files}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def no_plots(monkeypatch):
    """Drawing takes longer than these tests' trials."""
    monkeypatch.setattr("bench.report.build.draw_plots", lambda results, summary: [])
