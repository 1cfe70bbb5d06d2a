"""The config that `bench compare` stands for."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from bench.config.schema import ConfigFile
from bench.data.spec import DataSpec
from bench.errors import BenchError, near_miss

METHODS = ["gbdt", "quantized", "goss", "bagging", "xgboost", "adagbdt"]

# Mild enough for a few hundred rows or a rare class, and quick on millions.
TREE = {"rounds": 100, "num_leaves": 31, "learning_rate": 0.1, "min_sum_hessian_in_leaf": 1, "lambda_l2": 1}

# Options whose config key has another name or place.
SPLIT = {"time": "time", "group": "group", "test_file": "file", "test": "test"}
SIZES = {"rounds": "rounds", "leaves": "num_leaves"}
TUNING = {"tune": "trials", "tune_seconds": "seconds"}
DATA_KEYS = DataSpec.model_fields.keys() - {"card", "stand_in"}
RUN_KEYS = ConfigFile.model_fields.keys() - {"datasets", "name", "tree", "tuning"}


def compare_config(options: dict[str, Any]) -> dict[str, Any]:
    """`options` holds `path` and the command's options. Those left unset are dropped."""
    from bench.data.files import format_of  # slow to import

    options = plain_values({key: value for key, value in options.items() if value is not None})
    known = [*SPLIT, *SIZES, *TUNING, *sorted(DATA_KEYS), *sorted(RUN_KEYS)]
    for key in options:
        if key not in known:
            raise BenchError(f"{key}: unknown option.{near_miss(key, known)}")

    def renamed(keys: dict[str, str]) -> dict[str, Any]:
        return {keys[option]: value for option, value in options.items() if option in keys}

    dataset = {key: value for key, value in options.items() if key in DATA_KEYS}
    dataset |= {"split": split} if (split := renamed(SPLIT)) else {}
    spec = DataSpec(path=dataset["path"], name=dataset.get("name"))
    sparse = (
        options.get("sparse") or (options.get("format") or format_of(Path(dataset["path"]), spec)) == "libsvm"
    )
    config = {
        "name": spec.title,
        "datasets": [dataset],
        # A parameter set is the whole baseline: what it leaves out is at LightGBM's defaults.
        "tree": ({} if "params" in options else TREE) | renamed(SIZES),
        "methods": METHODS + ["col-wise"] * bool(sparse),  # there, LightGBM's layout test is slow
    }
    config |= {"tuning": tuning} if (tuning := renamed(TUNING)) else {}
    # The config is saved among the results, away from the user's own methods.
    if any(":" in str(method) for method in options.get("methods", ())):
        config["method_path"] = str(Path.cwd())
    return config | {key: value for key, value in options.items() if key in RUN_KEYS}


def config_file(config: dict[str, Any], folder: Path) -> tuple[str, str]:
    """A file name and the YAML for it. A config that differs is kept: it may have been edited."""
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    names = (f"config-{number}.yaml" if number > 1 else "config.yaml" for number in count(1))
    free = (n for n in names if not (folder / n).exists() or (folder / n).read_bytes() == text.encode())
    return next(free), text


def plain_values(value: Any) -> Any:
    """In the types that YAML has. Paths become absolute, since the config is saved elsewhere."""
    if isinstance(value, Path):
        return str(value.expanduser().absolute())
    if isinstance(value, Mapping):
        return {str(plain_values(key)): plain_values(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | range):
        return [plain_values(item) for item in value]
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return plain_values(value.tolist())
    if not isinstance(value, str | int | float | None):
        raise BenchError(f"{value!r} cannot be a setting: trials run in other processes, from plain values.")
    return value
