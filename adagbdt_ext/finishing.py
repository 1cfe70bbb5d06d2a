"""The end of `lightgbm.train`, without writing every tree as text and parsing it again."""

import ctypes
from collections.abc import Callable
from typing import Any

from lightgbm import Booster
from lightgbm.basic import _LIB, _safe_call

from adagbdt_ext import _native, records
from adagbdt_ext.params import selects_adagbdt


def train(stock: Callable[..., Booster], params: dict[str, Any], *args: Any, **kwargs: Any) -> Booster:
    """Wraps `lightgbm.train`."""
    # The seventh of `args` would be keep_training_booster.
    keeps_training = len(args) >= 7 or kwargs.get("keep_training_booster")
    if keeps_training or not isinstance(params, dict) or not selects_adagbdt(params):
        return stock(params, *args, **kwargs)
    booster = stock(params, *args, **kwargs | {"keep_training_booster": True})
    _keep_only_the_model(booster)
    return booster.free_dataset()


def _keep_only_the_model(booster: Booster) -> None:
    history, rounds = records.find(booster), booster.current_iteration()
    # LightGBM takes every line for a part of the header until one starts a tree.
    without_trees = booster.model_to_string(start_iteration=rounds).replace("\nend of trees", "\nTree=", 1)
    trained, booster._handle = booster._handle, ctypes.c_void_p()
    try:
        booster.model_from_string(without_trees)
        kept = booster.best_iteration if booster.best_iteration > 0 else rounds
        _native.call("move_trees", trained, booster._handle, kept)
    finally:
        _safe_call(_LIB.LGBM_BoosterFree(trained))
    records.keep(vars(booster), history)
