"""Pickles that predict with LightGBM alone, and that train as adagbdt wherever this package is installed.

A pickle holds its settings in words that LightGBM knows. Loading it imports this package if it is there,
and the hooks then put the original settings back.
"""

import json
import weakref
from collections.abc import Callable
from typing import Any

from lightgbm import Booster, LGBMModel, compat, dask
from lightgbm.basic import _ConfigAliases

from adagbdt_ext import records
from adagbdt_ext.params import DEFAULTS, NAME, for_lightgbm, selects_adagbdt
from adagbdt_ext.wrapping import wrap

State = dict[str, Any]

# These names and values are in users' files.
_REGISTERED, _CLASS, _PARAMS = "_adagbdt_registered", "_adagbdt_class", "_adagbdt_params"
# LightGBM's other name for gbdt, which tells our stand-in from a choice that the user made after loading.
_STAND_IN = "gbrt"
# An estimator hands all its parameters to LightGBM even to predict, except those that name training data.
# One of those carries our settings. It also makes LightGBM refuse a fit, which would otherwise train gbdt.
_CARRIER, _REFUSAL = "train", f" boosting={NAME}"
# A search sends clones to its processes, and sets their boosting type only there.
_clones: weakref.WeakSet[LGBMModel] = weakref.WeakSet()


def install() -> None:
    wrap(Booster, "__getstate__", _booster_state)
    wrap(Booster, "__reduce_ex__", _reduce_booster)
    wrap(Booster, "__setstate__", _load_booster)
    if compat.SKLEARN_INSTALLED:  # or else LightGBM refuses to make an estimator
        _install_for_estimators()


def _install_for_estimators() -> None:
    for owner in (LGBMModel, dask.DaskLGBMClassifier, dask.DaskLGBMRegressor, dask.DaskLGBMRanker):
        wrap(owner, "__getstate__", _estimator_state)
        # Dask's estimators are copied through their state, which leaves out the client.
        owner.__copy__ = _copy if owner is LGBMModel else None
    wrap(LGBMModel, "__reduce_ex__", _reduce_estimator)
    wrap(LGBMModel, "__setstate__", _load_estimator)
    wrap(LGBMModel, "get_params", _get_params)
    if hasattr(LGBMModel, "__sklearn_clone__"):  # since scikit-learn 1.3
        wrap(LGBMModel, "__sklearn_clone__", _clone)


class _RegistersIfInstalled:
    """Pickle has no optional import. A model must also load beside a LightGBM that `register` refuses."""

    def __reduce__(self) -> tuple[Callable[..., None], tuple[str, State]]:
        return exec, ("try:\n import adagbdt_ext\n adagbdt_ext.register()\nexcept Exception:\n pass", {})


def _registering(reduced: tuple[Any, ...]) -> tuple[Any, ...]:
    """Not part of `__getstate__`, which is all that skops reads: its files may not import anything."""
    make, arguments, state, *rest = reduced
    return make, arguments, state | {_REGISTERED: _RegistersIfInstalled()}, *rest


def _estimator_state(stock: Callable[..., State], self: LGBMModel) -> State:
    state = stock(self)
    if not state.get("fitted_"):
        return state
    others = state["_other_params"]
    params = {"boosting_type": state["boosting_type"]} | others
    if not selects_adagbdt(params):
        return state
    ours = {key: params[key] for key in (*_ConfigAliases.get("boosting"), *DEFAULTS) if key in params}
    others = {key: value for key, value in others.items() if key not in ours}
    others[_CARRIER] = json.dumps(ours, separators=(",", ":"), sort_keys=True, default=float) + _REFUSAL
    return state | {"boosting_type": _STAND_IN, "_other_params": others}


def _restore_settings(estimator: LGBMModel) -> None:
    others = estimator._other_params
    if not (isinstance(carried := others.get(_CARRIER), str) and carried.endswith(_REFUSAL)):
        return
    ours = json.loads(carried.removesuffix(_REFUSAL))
    boosting_type = ours.pop("boosting_type")
    if estimator.boosting_type == _STAND_IN:
        estimator.boosting_type = boosting_type
    ours = {key: value for key, value in ours.items() if key not in others}
    estimator._other_params = {key: value for key, value in others.items() if key != _CARRIER} | ours
    estimator.__dict__.update(ours)
    estimator.__dict__.pop(_CARRIER, None)


def _clone(stock: Callable[..., LGBMModel], self: LGBMModel) -> LGBMModel:
    _clones.add(clone := stock(self))
    return clone


def _reduce_estimator(stock: Callable[..., tuple[Any, ...]], self: LGBMModel, protocol: int) -> Any:
    make, arguments, state, *rest = stock(self, protocol)
    kind = type(self)
    if kind.__module__ == "adagbdt_ext.estimators":
        # Made as its parent from LightGBM, which it stays where this package is missing.
        parent = kind.__bases__[-1]
        make, arguments, state = parent, (), state | {_CLASS: kind.__name__}
    may_train_ours = not state.get("fitted_") and (
        self in _clones or selects_adagbdt(state | state["_other_params"])
    )
    needs_us = may_train_ours or _CLASS in state or _CARRIER in state["_other_params"]
    reduced = (make, arguments, state, *rest)
    return _registering(reduced) if needs_us else reduced


def _load_estimator(stock: Callable[..., None], self: LGBMModel, state: State) -> None:
    stock(self, {name: value for name, value in state.items() if name not in (_REGISTERED, _CLASS)})
    if _CLASS in state:
        from adagbdt_ext import estimators  # which imports this module

        self.__class__ = getattr(estimators, state[_CLASS])
    _restore_settings(self)


def _copy(self: LGBMModel) -> LGBMModel:
    """Every prediction copies the estimator a few times, which need not go through the hooks above."""
    copy = object.__new__(type(self))
    copy.__dict__.update(vars(self))
    return copy


def _get_params(stock: Callable[..., State], self: LGBMModel, deep: bool = True) -> State:
    """For an estimator that skops loaded before `register()`."""
    _restore_settings(self)
    return stock(self, deep)


def _booster_state(stock: Callable[..., State], self: Booster) -> State:
    """As an `init_model`, a booster hands its parameters to LightGBM."""
    state = stock(self)
    records.keep(state, records.find(self))
    if selects_adagbdt(params := state["params"]):
        state |= {"params": for_lightgbm(params), _PARAMS: params}
    return state


def _reduce_booster(stock: Callable[..., tuple[Any, ...]], self: Booster, protocol: int) -> Any:
    reduced = stock(self, protocol)
    return _registering(reduced) if _PARAMS in reduced[2] else reduced


def _load_booster(stock: Callable[..., None], self: Booster, state: State) -> None:
    stock(self, state)
    vars(self).pop(_REGISTERED, None)
    if _PARAMS in state:
        self.params = vars(self).pop(_PARAMS)
