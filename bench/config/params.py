"""Read a parameter set in LightGBM's words, as a script passes it or an estimator's get_params() lists it."""

from functools import cache
from pathlib import Path
from typing import Any

from bench.config.source import read_yaml
from bench.errors import BenchError, near_miss

ESTIMATOR_ONLY = ("class_weight", "importance_type", "silent")


@cache
def spellings() -> dict[str, str]:
    """The main name of every spelling, in the order in which LightGBM prefers them."""
    from lightgbm.basic import _ConfigAliases  # slow to import, and most configs name no parameter

    names = _ConfigAliases._get_all_param_aliases()
    return {spelling: name for name in names for spelling in (name, *_ConfigAliases.get_sorted(name))}


def sampler_names() -> list[str]:
    from adagbdt_ext.params import (
        DEFAULTS,
    )  # only where the config is read: rivals' trials import this module

    return list(DEFAULTS)


def read_params(source: dict[str, Any] | Path | None, directory: Path, where: str) -> dict[str, Any]:
    """The settings under their main names. None stands for the default, as in LightGBM."""
    if source is None:
        return {}
    given = _read_file(directory / source.expanduser()) if isinstance(source, Path) else source
    names = spellings() | {name: name for name in (*ESTIMATOR_ONLY, *sampler_names())}
    for key in given:
        if key not in names:
            raise BenchError(f"{where}.{key}: LightGBM has no such parameter.{near_miss(str(key), names)}")
    preferred_last = (key for key in reversed(names) if given.get(key) is not None)
    return dict(sorted({names[key]: given[key] for key in preferred_last}.items()))


def _read_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise BenchError(f"The parameter file {path} does not exist.")
    given = read_yaml(path)
    if not isinstance(given, dict):
        raise BenchError(f'{path.name} must hold names and values, such as {{"num_leaves": 63}}.')
    return given


def listed(value: Any) -> list[Any]:
    """LightGBM takes a list, or its items joined by commas."""
    if isinstance(value, str):
        return [item.strip() for item in value.strip("[]() ").split(",") if item.strip()]
    return list(value) if isinstance(value, list | tuple) else [value]


def is_true(value: Any) -> bool:
    return str(value).lower() in ("true", "+", "1")
