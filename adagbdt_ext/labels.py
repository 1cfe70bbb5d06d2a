"""Numbers a classifier's labels in one pass. LightGBM has scikit-learn sort them three times.

LightGBM's classifier still checks and numbers the classes, but is shown only a few labels of each. The
labels of all rows take their place again where it hands over to `LGBMModel.fit`.
"""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier, LGBMModel, compat
from numpy.typing import NDArray

from adagbdt_ext.params import selects_adagbdt
from adagbdt_ext.wrapping import wrap

_LEAST_ROWS = 10_000
_COPIES = 3  # of each class: scikit-learn warns if most labels are distinct
_hidden: ContextVar[tuple[LGBMModel, NDArray[np.intp]] | None] = ContextVar("hidden_labels", default=None)


def install() -> None:
    if not compat.PANDAS_INSTALLED:
        return
    if hasattr(LGBMClassifier.fit, "__wrapped__"):  # by MLflow's autolog, say, which must see all the labels
        return
    wrap(LGBMClassifier, "fit", _fit_classifier)
    wrap(LGBMModel, "fit", _fit_model)


def _fit_classifier(stock: Callable[..., Any], self: LGBMClassifier, *args: Any, **kwargs: Any) -> Any:
    import pandas as pd

    if not selects_adagbdt({"boosting_type": self.boosting_type} | self._other_params):
        return stock(self, *args, **kwargs)
    given = inspect.signature(stock).bind(self, *args, **kwargs).arguments
    y, sets = given["y"], given.get("eval_set") or []
    # LightGBM knows the training rows among the validation sets by the identity of their labels.
    validates_on_them = any(
        part is y for pair in ([sets] if isinstance(sets, tuple) else sets) for part in pair
    )
    if not isinstance(y, np.ndarray | pd.Series) or y.ndim != 1 or len(y) < _LEAST_ROWS or validates_on_them:
        return stock(**given)
    if isinstance(y.dtype, np.dtype) and not y.dtype.isnative:  # pandas refuses another byte order
        return stock(**given)
    codes, classes = pd.factorize(y)
    if _COPIES * len(classes) > len(y) or codes.min() < 0:  # not classes, or missing: for LightGBM to refuse
        return stock(**given)
    few = classes.repeat(_COPIES)
    token = _hidden.set((self, codes))
    del codes  # twice the size of the labels, and not needed during training
    try:
        return stock(**given | {"y": pd.Series(few, dtype=y.dtype) if isinstance(y, pd.Series) else few})
    finally:
        _hidden.reset(token)


def _fit_model(stock: Callable[..., Any], self: LGBMModel, X: Any, y: Any, *args: Any, **kwargs: Any) -> Any:
    if (hidden := _hidden.get()) and hidden[0] is self:
        y = y[::_COPIES].astype(np.float32).take(hidden[1])
        _hidden.set(None)
        del hidden
    return stock(self, X, y, *args, **kwargs)
