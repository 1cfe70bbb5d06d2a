"""Each objective's loss by row, from labels `y` and raw scores `s`.

None is negative, so that their ratios mean something: deviances stand in for the likelihoods that
LightGBM prints, which lack a constant.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, xlogy

from bench.methods.settings import number

Settings = Mapping[str, Any]


class Loss(NamedTuple):
    name: str
    of: Callable[[np.ndarray, np.ndarray, Settings], np.ndarray]


def softplus(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))


def _log_loss(y: np.ndarray, s: np.ndarray, _: Settings) -> np.ndarray:
    return softplus(s) - s * y


def _pinball(y: np.ndarray, s: np.ndarray, settings: Settings) -> np.ndarray:
    return (y - s) * (number(settings, "alpha") - (y < s))


def _huber(y: np.ndarray, s: np.ndarray, settings: Settings) -> np.ndarray:
    error = np.abs(y - s)
    inner = np.minimum(error, number(settings, "alpha"))
    return inner * (error - inner / 2)


def _fair(y: np.ndarray, s: np.ndarray, settings: Settings) -> np.ndarray:
    scale = number(settings, "fair_c")
    error = np.abs(y - s) / scale
    return scale**2 * (error - np.log1p(error))


def _poisson(y: np.ndarray, s: np.ndarray, _: Settings) -> np.ndarray:
    return 2 * (xlogy(y, y) - y * s - y + np.exp(s))


def _gamma(y: np.ndarray, s: np.ndarray, _: Settings) -> np.ndarray:
    return 2 * (s - np.log(y) + y * np.exp(-s) - 1)


def _tweedie(y: np.ndarray, s: np.ndarray, settings: Settings) -> np.ndarray:
    if (power := number(settings, "tweedie_variance_power")) == 1:
        return _poisson(y, s, settings)
    a, b = 1 - power, 2 - power
    return 2 * (y**b / (a * b) - y * np.exp(a * s) / a + np.exp(b * s) / b)


POINTWISE = {
    "binary": Loss("log loss", _log_loss),
    "cross_entropy": Loss("cross-entropy", _log_loss),
    "cross_entropy_lambda": Loss("cross-entropy", _log_loss),
    "regression": Loss("RMSE", lambda y, s, _: (y - s) ** 2),  # the scorer takes the mean's root
    "regression_l1": Loss("MAE", lambda y, s, _: np.abs(y - s)),
    "mape": Loss("MAPE", lambda y, s, _: np.abs(y - s) / np.maximum(np.abs(y), 1)),
    "quantile": Loss("pinball loss", _pinball),
    "huber": Loss("Huber loss", _huber),
    "fair": Loss("Fair loss", _fair),
    "poisson": Loss("Poisson deviance", _poisson),
    "gamma": Loss("gamma deviance", _gamma),
    "tweedie": Loss("Tweedie deviance", _tweedie),
}
# From a raw score to the predicted label, where they differ.
MEANS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    **dict.fromkeys(("poisson", "gamma", "tweedie"), np.exp),
    **dict.fromkeys(("cross_entropy", "cross_entropy_lambda"), expit),
}
