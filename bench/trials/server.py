"""The process that trials are forked from. It imports the libraries once, and never trains.

A fresh interpreter would spend more than a second on imports for every trial. Forking is safe here because
the server has not started OpenMP's threads.
"""

import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing import forkserver, resource_tracker
from multiprocessing.process import BaseProcess
from types import ModuleType
from unittest.mock import patch

CONTEXT = multiprocessing.get_context("forkserver")

# Never adagbdt_ext: a rival's trial must run none of its code.
PRELOADED = [
    *("bench.trials.local", "bench.trials.child"),
    *("bench.methods.lightgbm", "bench.methods.xgboost"),
]

_starting = threading.Lock()


def start_server() -> None:
    """Returns at once, so that the imports overlap with the caller's own work."""
    CONTEXT.set_forkserver_preload(PRELOADED)
    resource_tracker.ensure_running()  # first, because starting it unblocks SIGINT
    # The server inherits the mask, so Ctrl-C cannot break its imports with a traceback.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        with patch.dict(os.environ, PYTHONSAFEPATH="1"):  # else a stray xgboost.py here would be loaded
            forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def start_process(process: BaseProcess) -> None:
    """Hides the caller's script, which multiprocessing would run again in the child, imports and all."""
    with _starting:
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            process.start()
        finally:
            sys.modules["__main__"] = script
