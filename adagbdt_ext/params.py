"""The sampler's parameters: defaults, validation, and the LightGBM settings that conflict with them."""

import difflib
import math
from collections.abc import Callable, Mapping
from typing import Any

from lightgbm.basic import LightGBMError, _ConfigAliases

from adagbdt_ext._native import Options, define_structs

NAME = "adagbdt"
DEFAULTS: dict[str, Any] = {
    "sample_size": "gain",
    "row_sampling": "gradient",
    "error": 0.01,
    "confidence": 0.95,
    "gain_error": 0.5,
    "feature_sampling": None,  # auto, unless remain_feature_fraction is given
    "remain_feature_fraction": None,
}
_REMAIN_FEATURE_FRACTION = 0.5
# In the order of the enums in native/sampling/options.h. A fixed fraction follows the named size rules.
SIZE_RULES = ("gain", "massart", "hoeffding", "watanabe")
ROW_SAMPLERS = ("gradient", "uniform")
FEATURE_SAMPLERS = ("importance", "uniform", "leverage", "auto")


class ParameterError(LightGBMError, ValueError):
    """A value out of range or a conflict: caught as LightGBM's own errors are, and as scikit-learn's."""


def given(params: Mapping[str, Any], name: str) -> tuple[str, Any] | None:
    """The spelling and value that LightGBM would take for one of its parameters."""
    spellings = (name, *_ConfigAliases.get_sorted(name))
    return next(((key, params[key]) for key in spellings if params.get(key) is not None), None)


def _word(value: Any) -> str:
    return str(value).strip().lower()


def selects_adagbdt(params: Mapping[str, Any]) -> bool:
    boosting = given(params, "boosting")
    return boosting is not None and _word(boosting[1]) == NAME


def for_lightgbm(params: Mapping[str, Any]) -> dict[str, Any]:
    """The same settings in words that LightGBM's parser knows."""
    ours = [key for key in _ConfigAliases.get("boosting") if _word(params.get(key)) == NAME]
    if not ours:
        return dict(params)
    return without_sampler(params) | dict.fromkeys(ours, "gbdt")


def without_sampler(params: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in params.items() if key not in DEFAULTS}


def _as_float(value: Any) -> float:
    """NaN, which fails every range check, for what is not a number."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        return math.nan


def number(name: str, value: Any, allowed: Callable[[float], bool], expected: str) -> float:
    if not allowed(result := _as_float(value)):
        raise ParameterError(f"adagbdt: {name} must be {expected}, not {value!r}.{_hint(value)}")
    return result


def _hint(value: Any) -> str:
    close = difflib.get_close_matches(_word(value), {*SIZE_RULES, *ROW_SAMPLERS, *FEATURE_SAMPLERS}, 1)
    return f" Did you mean {close[0]!r}?" if close and close[0] != _word(value) else ""


def _choice(name: str, value: Any, choices: tuple[str, ...]) -> int:
    if _word(value) not in choices:
        raise ParameterError(
            f"adagbdt: {name} must be one of {', '.join(choices)}, not {value!r}.{_hint(value)}"
        )
    return choices.index(_word(value))


def sampler_options(params: Mapping[str, Any]) -> Options:
    """Validate the sampler's own parameters. None stands for the default, as in LightGBM."""
    values = {key: default if params.get(key) is None else params[key] for key, default in DEFAULTS.items()}
    if values["feature_sampling"] is None:
        values["feature_sampling"] = "auto" if values["remain_feature_fraction"] is None else "importance"
    if values["remain_feature_fraction"] is None:
        values["remain_feature_fraction"] = _REMAIN_FEATURE_FRACTION
    define_structs()
    options = Options(
        row_sampling=_choice("row_sampling", values["row_sampling"], ROW_SAMPLERS),
        feature_sampling=_choice("feature_sampling", values["feature_sampling"], FEATURE_SAMPLERS),
    )
    ranges: dict[str, tuple[Callable[[float], bool], str]] = {
        "error": (lambda x: 0 < x < 1, "above 0 and below 1"),
        "confidence": (lambda x: 0 < x < 1, "above 0 and below 1"),
        "gain_error": (lambda x: 0 < x < math.inf, "above 0"),
        "remain_feature_fraction": (lambda x: 0 <= x <= 1, "from 0 to 1"),
    }
    for name, (allowed, expected) in ranges.items():
        setattr(options, name, number(name, values[name], allowed, f"a number {expected}"))
    size = values["sample_size"]
    if _word(size) in SIZE_RULES:
        options.size_rule = SIZE_RULES.index(_word(size))
    else:
        expected = f"one of {', '.join(SIZE_RULES)}, or a fraction of the rows above 0 and at most 1"
        options.size_rule = len(SIZE_RULES)
        options.fraction = number("sample_size", size, lambda x: 0 < x <= 1, expected)
    return options


_CONFLICTS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "data_sample_strategy": (
        lambda value: _word(value) == "goss",
        "adagbdt draws rows by their gradients itself. Remove it; sample_size sets how many rows a tree gets",
    ),
    "device_type": (lambda value: _word(value) != "cpu", "adagbdt runs on the CPU. Use 'cpu', or gbdt"),
}


def refuse_conflicts(params: Mapping[str, Any]) -> None:
    for name, (conflicts, reason) in _CONFLICTS.items():
        if (setting := given(params, name)) and conflicts(setting[1]):
            spelling = setting[0] if setting[0] == name else f"{setting[0]} ({name})"
            raise ParameterError(f"{spelling}={setting[1]!r} conflicts with boosting='adagbdt': {reason}.")
