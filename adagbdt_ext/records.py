"""What each tree of a booster was grown on."""

import ctypes
from typing import Any

import numpy as np
from lightgbm import Booster, LGBMModel
from numpy.typing import NDArray

from adagbdt_ext import _native

History = dict[str, NDArray[Any]]
STAGES = ("draw", "pack", "grow", "route", "value", "score")

# Plain arrays under this attribute, so that a pickled booster loads where only LightGBM is installed.
_ATTRIBUTE = "_adagbdt_history"


def history(model: Booster | LGBMModel) -> History:
    """One array per field, with an entry for each tree grown: `pandas.DataFrame(history(booster))`.

    iteration, class_index: which tree. rows, total_rows: the rows that it was grown on, and all rows.
    bound: the rows that the size rule named (the floor, under "gain"). accuracy: the p behind that bound.
    features, feature_indices: how many and which columns it was offered. gain: its gain on all rows.
    grower: "fast" or "lightgbm". draw_seconds and the like: the time of each stage in STAGES.
    """
    booster = model.booster_ if isinstance(model, LGBMModel) else model
    if not isinstance(booster, Booster):
        raise TypeError(f"history() takes a Booster or a fitted estimator, not {type(model).__name__}.")
    if (found := find(booster)) is None:
        raise ValueError(
            "This booster has no sampling history: it was not trained with boosting='adagbdt', or it was "
            "loaded from a model file, which holds only the trees."
        )
    result = {name: values.copy() for name, values in found.items()}
    masks = result.pop("feature_masks")
    for stage in STAGES:  # pickles of release 0.1 have no times
        result.setdefault(f"{stage}_seconds", np.full(len(masks), np.nan))
    indices = {
        mask: np.flatnonzero(np.unpackbits(np.frombuffer(mask, np.uint8), bitorder="little")).astype(np.int32)
        for mask in set(masks)
    }
    return result | {"feature_indices": np.fromiter(map(indices.get, masks), dtype=object, count=len(masks))}


def _size(booster: Booster) -> int:
    size = ctypes.c_int(-1)
    if getattr(booster, "_handle", None):
        _native.call("history_size", booster._handle, ctypes.byref(size))
    return size.value


def is_training(booster: Booster) -> bool:
    """Whether our learner is installed in the booster."""
    return _size(booster) >= 0


def find(booster: Booster) -> History | None:
    return collect(booster) if is_training(booster) else vars(booster).get(_ATTRIBUTE)


def keep(attributes: dict[str, Any], found: History | None) -> None:
    attributes.pop(_ATTRIBUTE, None)
    if found is not None:
        attributes[_ATTRIBUTE] = found


def collect(booster: Booster) -> History:
    entries = (_native.Record * _size(booster))()
    masks = np.empty(len(entries), dtype=object)
    mask, size = ctypes.c_void_p(), (booster.num_feature() + 7) // 8
    copies: dict[int | None, bytes] = {}  # by address: trees that were offered the same features share one
    for tree, entry in enumerate(entries):
        _native.call("history_entry", booster._handle, tree, ctypes.byref(entry), ctypes.byref(mask))
        masks[tree] = copies.setdefault(mask.value, ctypes.string_at(mask, size))
    table = np.frombuffer(bytes(entries), dtype=np.dtype(_native.Record))
    result = {name: table[name].copy() for name, *_ in _native.Record._fields_}
    result["grower"] = np.where(result.pop("fast"), "fast", "lightgbm")
    return result | {"feature_masks": masks}
