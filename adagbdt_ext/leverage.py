"""Leverage scores of the features, from a sample of their bins."""

import numpy as np
from lightgbm import Booster
from numpy.typing import NDArray

from adagbdt_ext import _native

_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 4096, 64, 1 << 24
_CELLS_AT_ONCE = 1 << 20


def leverage_scores(columns: NDArray[np.float32]) -> NDArray[np.float64]:
    """The mean squared loading of each row of `columns` (features, rows) on the top singular vectors.

    At full rank all scores are equal, so only directions that are stronger than average count.
    `columns` is overwritten: a copy would be most of the memory that training on wide data takes.
    """
    standard = columns
    standard -= standard.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("ij,ij->i", standard, standard) / standard.shape[1])
    standard /= np.where(spread > 0, spread, 1)[:, None]
    tall = standard.shape[0] > standard.shape[1]
    strengths, vectors = np.linalg.eigh(standard.T @ standard if tall else standard @ standard.T)
    if strengths[-1] <= 0:
        return np.zeros(len(columns))
    real = strengths > 1e-5 * strengths[-1]
    top = strengths >= min(strengths[real].mean(), strengths[-1])
    if not tall:
        return np.mean(np.square(vectors[:, top], dtype=np.float64), axis=1)
    directions = vectors[:, top] / np.sqrt(strengths[top])
    parts = np.array_split(standard, 1 + standard.size // _CELLS_AT_ONCE)
    return np.concatenate([np.mean(np.square(part @ directions, dtype=np.float64), axis=1) for part in parts])


def install_leverage(booster: Booster) -> None:
    width = booster.num_feature()
    rows = min(booster.train_set.num_data(), _MOST_ROWS, max(_LEAST_ROWS, _MOST_CELLS // width))
    bins = np.zeros((width, rows), dtype=np.float32)
    _native.call("sample_bins", booster._handle, rows, bins.ctypes)
    _native.call("set_leverage", booster._handle, leverage_scores(bins).ctypes)
