"""Teaches LightGBM's Python package the new boosting type. Other types pass through untouched."""

import ctypes
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import lightgbm
from lightgbm import Booster, Dataset, basic, dask

from adagbdt_ext import _native, finishing, labels, pickling, records, tables
from adagbdt_ext import params as rules
from adagbdt_ext.leverage import install_leverage
from adagbdt_ext.shards import train_together
from adagbdt_ext.wrapping import wrap

_lock = threading.Lock()
_registered = False
_creating_ours = ContextVar("creating_ours", default=False)


def register() -> None:
    """Make `boosting="adagbdt"` available in this process. Calling it again does nothing."""
    global _registered
    with _lock:
        if _registered:
            return
        _native.kernels()  # raises for an unknown LightGBM build before anything is changed
        wrap(basic, "_param_dict_to_str", _spell_params)
        wrap(Booster, "__init__", _create)
        wrap(basic._LIB, "LGBM_BoosterCreate", _create_handle)
        wrap(Booster, "reset_parameter", _reset_parameter)
        wrap(Booster, "model_from_string", _reload)
        wrap(Booster, "__deepcopy__", _copy)
        wrap(dask, "_train", train_together)
        for module in (lightgbm, lightgbm.engine, lightgbm.sklearn):
            wrap(module, "train", finishing.train)
        labels.install()
        pickling.install()
        tables.install()
        _registered = True


def _spell_params(stock: Callable[..., str], data: dict[str, Any] | None) -> str:
    """Datasets and predictors parse `boosting` too, and all of them spell their parameters here."""
    return stock(rules.for_lightgbm(data) if data else data)


def _configure(booster: Booster, options: _native.Options, had_leverage: bool) -> None:
    _native.call("configure", booster._handle, ctypes.byref(options))
    if _uses_leverage(options) and not had_leverage:
        install_leverage(booster)


def _uses_leverage(options: _native.Options) -> bool:
    return rules.FEATURE_SAMPLERS[options.feature_sampling] == "leverage"


def _create_handle(stock: Callable[..., int], *args: Any) -> int:
    """`Booster.__init__` calls LightGBM's C function through this, with the Dataset already binned."""
    if not _creating_ours.get():
        return stock(*args)
    _native.call("create_booster", *args)
    return 0


def _create(
    stock: Callable[..., None],
    self: Booster,
    params: dict[str, Any] | None = None,
    train_set: Dataset | None = None,
    *args: Any,
    **kwargs: Any,
) -> None:
    if not isinstance(train_set, Dataset) or not params or not rules.selects_adagbdt(params):
        stock(self, params, train_set, *args, **kwargs)
        return
    rules.refuse_conflicts(params)
    options = rules.sampler_options(params)
    tables.binning.choose(train_set)
    token = _creating_ours.set(True)
    try:
        stock(self, params, train_set, *args, **kwargs)
    finally:
        _creating_ours.reset(token)
    _configure(self, options, had_leverage=False)


def _reset_parameter(stock: Callable[..., Booster], self: Booster, params: dict[str, Any]) -> Booster:
    training = records.is_training(self)
    if rules.given(params, "boosting") and rules.selects_adagbdt(params) != training:
        raise rules.ParameterError("Cannot change boosting during training")
    if not training:
        return stock(self, params)
    rules.refuse_conflicts(params)
    before, options = rules.sampler_options(self.params), rules.sampler_options({**self.params, **params})
    theirs = rules.without_sampler(params)
    spelled = basic._param_dict_to_str(theirs).encode()
    _native.call("rehearse_reset", self._handle, spelled, ctypes.byref(options), ctypes.byref(before))
    stock(self, theirs)
    _configure(self, options, had_leverage=_uses_leverage(before))
    self.params.update(params)
    return self


def _reload(stock: Callable[..., Booster], self: Booster, model_str: str) -> Booster:
    """A `train` imported before `register()` ends by loading the booster's text, which has no history."""
    kept = records.collect(self) if records.is_training(self) else None
    before = None if kept is None else _first_leaf(self)
    stock(self, model_str)
    records.keep(vars(self), kept if kept and _first_leaf(self) == before else None)
    return self


def _first_leaf(booster: Booster) -> float | None:
    """Tells a booster's own text, which early stopping may have cut short, from another model's."""
    return booster.get_leaf_output(0, 0) if booster.num_trees() else None


def _copy(stock: Callable[..., Booster], self: Booster, *args: Any, **kwargs: Any) -> Booster:
    copy = stock(self, *args, **kwargs)
    records.keep(vars(copy), records.find(self))
    return copy
