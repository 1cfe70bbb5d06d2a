import contextlib

import numpy as np

from adagbdt_ext import _native


@contextlib.contextmanager
def counting():
    """Yields a dict that afterwards says how often each fast path of native/seam/tally.h was taken."""
    before, after, taken = np.zeros(4, np.int64), np.zeros(4, np.int64), {}
    _native.call("scoring_tally", before.ctypes)
    yield taken
    _native.call("scoring_tally", after.ctypes)
    taken.update(zip(("gradients", "percentiles", "routed_trees", "metrics"), after - before, strict=True))
