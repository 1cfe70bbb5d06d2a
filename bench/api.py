"""`bench.run` and `bench.compare`, which the commands call too. They import what they need when called."""

import html
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bench.errors import BenchError

if TYPE_CHECKING:
    from pandas import DataFrame
    from rich.console import Console

    from bench.config.experiment import Experiment
    from bench.records.folder import Folder

AnyPath = str | PathLike[str]


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A finished run. As the last value of a notebook's cell, it shows its report."""

    summary: "DataFrame"  # the rows of summary.csv
    conclusions: list[str]
    failures: int  # trials that failed, diverged, crashed, timed out or ran out of memory
    folder: Path
    html: str  # the report

    def __repr__(self) -> str:
        return "\n".join([*self.conclusions, f"Report: {self.folder / 'report.html'}"])

    def _repr_html_(self) -> str:
        """A frame keeps the report's styles and the notebook's apart."""
        look = "width: 100%; height: 48rem; border: 1px solid #ddd; resize: vertical"
        return (
            f'<iframe title="bench report" sandbox style="{look}" srcdoc="{html.escape(self.html)}"></iframe>'
        )


def run(
    config: AnyPath | Mapping[str, Any],
    *,
    out: AnyPath | None = None,
    seeds: int | None = None,
    only: str | Sequence[str] = (),
    fresh: bool = False,
    scheduler: str | None = None,
) -> Result:
    """Run a config: a YAML file, a packaged config's name, or its keys as a mapping. See docs/configs.md."""
    from bench.config.compare import plain_values
    from bench.config.experiment import expand, load_experiment
    from bench.config.source import find_config

    only = [only] if isinstance(only, str) else only
    if isinstance(config, Mapping):
        experiment = expand(plain_values(config), "run", Path.cwd(), seeds, only)
    else:
        experiment = load_experiment(find_config(str(config)), seeds, only)
    return _run(experiment, out, fresh, scheduler)


def compare(
    data: "DataFrame | AnyPath",
    target: Any = None,
    *,
    params: Mapping[str, Any] | AnyPath | None = None,
    metric: str | Sequence[str] | None = None,
    early_stopping: int | None = None,
    offset: Any = None,
    out: AnyPath | None = None,
    fresh: bool = False,
    **options: Any,
) -> Result:
    """Run your own job with each method, on a DataFrame or a file.

    `params` holds LightGBM's parameters, or names a JSON or YAML file of them. `options` are the other
    options of `bench compare`, such as `weight`, `rounds`, `seeds` and `methods`. With a DataFrame,
    `target`, `offset`, `weight` and `query` each take a column's label or one value per row.
    """
    from bench.config.compare import compare_config, config_file
    from bench.config.experiment import expand

    options |= {"target": target, "offset": offset, "metric": metric, "early_stopping": early_stopping}
    options |= {"params": params} | _source(data, options)
    for key in ("params", "test_file"):
        if isinstance(options.get(key), str | PathLike):
            options[key] = Path(options[key])
    config = compare_config(options)

    def save_config(folder: "Folder") -> None:
        name, text = config_file(config, folder.path)
        folder.write(name, text)
        console().print(f"The config that repeats this run: {folder.path / name}", soft_wrap=True)

    return _run(expand(config, config["name"], Path.cwd()), out, fresh, before_trials=save_config)


def console() -> "Console":
    from rich.console import Console

    # Logs and notebooks get plain lines: a live bar would need widgets there.
    lines: dict[str, Any] = {} if sys.stdout.isatty() else {"width": 120, "force_terminal": False}
    return Console(highlight=False, markup=False, emoji=False, force_jupyter=False, **lines)


def _source(data: Any, options: dict[str, Any]) -> dict[str, Any]:
    if isinstance(data, str | PathLike):
        return {"path": Path(data)}
    from pandas import DataFrame

    from bench.data.frames import ROLES, frame_entry

    if not isinstance(data, DataFrame):
        raise BenchError(f"The data must be a pandas DataFrame or a path, not {type(data).__name__}.")
    return frame_entry(data, **{key: options.get(key) for key in (*ROLES, "categorical")})


def _run(
    experiment: "Experiment",
    out: AnyPath | None,
    fresh: bool,
    scheduler: str | None = None,
    before_trials: Callable[["Folder"], None] | None = None,
) -> Result:
    from bench.trials.server import start_server

    if not scheduler:
        start_server()  # first, so that its imports overlap with those below
    from bench.pipeline import run_experiment
    from bench.records.folder import Folder, default_folder

    folder = Folder(Path(out) if out else default_folder(experiment.name))
    report = run_experiment(experiment, folder, console(), fresh, scheduler, before_trials)
    page = (folder.path / "report.html").read_text(encoding="utf-8")
    return Result(report.summary, report.conclusions, report.failures, folder.path.absolute(), page)
