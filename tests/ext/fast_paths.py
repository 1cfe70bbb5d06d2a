import contextlib

import numpy as np

from adagbdt_ext import _native

PATHS = ("gradients", "percentiles", "routed_trees", "metrics", "sparse_columns")


@contextlib.contextmanager
def counting():
    """Yields a dict that afterwards says how often each fast path of native/seam/tally.h was taken."""
    before, after, taken = np.zeros(len(PATHS), np.int64), np.zeros(len(PATHS), np.int64), {}
    _native.call("path_tally", before.ctypes)
    yield taken
    _native.call("path_tally", after.ctypes)
    taken.update(zip(PATHS, after - before, strict=True))
