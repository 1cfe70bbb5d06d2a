"""Run trials on this machine, each in a process of its own."""

import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import psutil

from bench.errors import BenchError
from bench.methods.catalog import BASELINE
from bench.records.schema import Build, Machine, Outcome
from bench.trials.machine import MB, this_machine
from bench.trials.server import CONTEXT, start_process, start_server
from bench.trials.trial import Params, RunnerLost, Trial

POLL_SECONDS = 0.1


class LocalRunner:
    def __init__(self) -> None:
        start_server()
        self._stopped = threading.Event()

    def machine(self) -> Machine:
        return this_machine()

    def inspect(self, learner: str, search_path: Path, params: Params) -> Build:
        answer = self._isolated(("inspect", learner, search_path, params))
        if isinstance(answer, BenchError):
            raise answer
        # A library that is missing or broken shows in the rows of its trials.
        return answer if isinstance(answer, Build) else Build()

    def run(self, trial: Trial) -> Outcome:
        """The job and the way to the target each get a fresh process, so that neither warms the other."""
        measure, start = trial.inputs.measure, time.monotonic()

        def isolated(*job: Any) -> Outcome:
            return self._isolated(job, trial.timeout, trial.memory_mb, start)

        if measure == "target":
            return isolated("measure", trial)
        first = isolated("job", trial)
        if measure == "job" or first.job is None:
            return first
        stopped_early = trial.inputs.job.get("early_stopping") and trial.inputs.method == BASELINE
        second = isolated(
            "measure", trial, first.job.rounds_trained if stopped_early else trial.inputs.rounds
        )
        if second.status == "skipped":
            notes = [*first.job.notes, f"{trial.inputs.method} has no time to the target: {second.reason}."]
            return first.model_copy(update={"job": first.job.model_copy(update={"notes": notes})})
        return second if second.failed else second.model_copy(update={"job": first.job})

    def stop(self) -> None:
        self._stopped.set()

    def _isolated(
        self, job: tuple, timeout: float | None = None, memory_mb: float | None = None, start: float = 0.0
    ) -> Any:
        receiver, sender = CONTEXT.Pipe(duplex=False)
        process = CONTEXT.Process(target=_enter, args=(sender, *job))
        with receiver:
            with sender:
                start_process(process)
            try:
                return self._watch(process, receiver, timeout, memory_mb, start)
            finally:
                process.kill()
                process.join()

    def _watch(
        self,
        process: BaseProcess,
        receiver: Connection,
        timeout: float | None,
        memory_mb: float | None,
        start: float,
    ) -> Any:
        while not receiver.poll(POLL_SECONDS):
            if self._stopped.is_set():
                raise RunnerLost
            if timeout and time.monotonic() - start > timeout:
                return Outcome(status="timeout", reason=f"still running after {timeout:g} s")
            with suppress(psutil.NoSuchProcess):
                if memory_mb and psutil.Process(process.pid).memory_info().rss > memory_mb * MB:
                    return Outcome(status="out_of_memory", reason=f"grew past {memory_mb:g} MB")
        try:
            return receiver.recv()
        except (EOFError, OSError):
            process.join()
            return _outcome_of_exit(process.exitcode or 0)


def _enter(*arguments: Any) -> None:
    from bench.trials import child  # already loaded in the server; the harness itself never needs it

    child.main(*arguments)


def _outcome_of_exit(code: int) -> Outcome:
    if code == -signal.SIGKILL:
        return Outcome(status="out_of_memory", reason="killed by SIGKILL, as happens when memory runs out")
    reason = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"
    return Outcome(status="crashed", reason=reason)
