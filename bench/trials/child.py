"""The first and last steps of a trial's process."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from bench.errors import BenchError
from bench.methods.base import Unsupported
from bench.records.schema import Outcome
from bench.trials.job import run_job
from bench.trials.learners import inspect_learner
from bench.trials.measure import measure

JOBS: dict[str, Callable[..., Any]] = {"job": run_job, "measure": measure, "inspect": inspect_learner}
MAX_REASON = 500


def main(results: Connection, job: str, *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the harness decides what Ctrl-C ends
    threading.Thread(target=_die_with_harness, daemon=True).start()
    gc.freeze()  # else a collection could walk every imported module on the clock
    try:
        results.send(JOBS[job](*arguments))
    except Exception as error:
        results.send(error if job == "inspect" and isinstance(error, BenchError) else _outcome_of(error))


def _outcome_of(error: Exception) -> Outcome:
    if isinstance(error, Unsupported):
        return Outcome(status="skipped", reason=str(error))
    message = str(error).partition("Stack trace:")[0].strip()  # XGBoost appends its native one
    reason = f"{type(error).__name__}: {message}"[:MAX_REASON]
    exhausted = isinstance(error, MemoryError) or "bad_alloc" in message
    return Outcome(status="out_of_memory" if exhausted else "failed", reason=reason)


def _die_with_harness() -> None:
    harness = multiprocessing.parent_process()
    assert harness is not None
    harness.join()
    os._exit(1)
