"""The hardware, and what this process and others take of it."""

import math
import platform
import re
import resource
import sys
import time
from pathlib import Path
from typing import Any

import joblib
import psutil

from bench.records.schema import Machine

MB = 2**20
BUSY_CORES = 0.25
SHORTEST_WINDOW = 0.5  # seconds; the kernel counts CPU time in steps too coarse for less
IDLE_SHARE = 0.02  # of the busiest thread's time


def this_machine() -> Machine:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return Machine(
        cpu=model[1] if model else platform.machine(),
        cores=joblib.cpu_count(only_physical_cores=True),  # within the affinity and a container's quota
        memory_gb=round(psutil.virtual_memory().total / 2**30),
        system=f"{platform.system()} {platform.machine()}",
        python=platform.python_version(),
    )


def peak_mb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / MB


class Meter:
    """What this process and others have taken of the machine since it was made."""

    def __init__(self, threads: int) -> None:
        self._threads, self._start_mb, self._by_thread = threads, peak_mb(), _cpu_seconds_by_thread()
        self._wall, self._own, self._others = time.perf_counter(), time.process_time(), _others_cpu_seconds()

    def read(self) -> dict[str, Any]:
        """Fields of a record. Time stolen by a hypervisor counts as others'."""
        wall = time.perf_counter() - self._wall
        others = max(_others_cpu_seconds() - self._others, 0) / max(wall, SHORTEST_WINDOW)
        return {
            "start_mb": self._start_mb,
            "peak_mb": peak_mb(),
            "other_cores": others,
            "busy": is_busy(others, self._threads),
            "threads_used": self._working_threads(wall),
        }

    def _working_threads(self, wall: float) -> int | None:
        own = time.process_time() - self._own
        if own < SHORTEST_WINDOW:
            return None
        spent = [now - self._by_thread.get(thread, 0) for thread, now in _cpu_seconds_by_thread().items()]
        alive = sum(seconds > IDLE_SHARE * max(spent) for seconds in spent)
        return max(alive, math.ceil(own / wall - 0.1))  # threads that have ended show only in the total


def _cpu_seconds_by_thread() -> dict[int, float]:
    return {thread.id: thread.user_time + thread.system_time for thread in psutil.Process().threads()}


def is_busy(other_cores: float, threads: int) -> bool:
    """Half of the idle cores may be taken without harm. A hyperthread is not a core of its own."""
    return other_cores > BUSY_CORES + max((psutil.cpu_count(logical=False) or 1) - threads, 0) / 2


def _others_cpu_seconds() -> float:
    times = psutil.cpu_times()
    working = sum(getattr(times, kind, 0) for kind in ("user", "nice", "system", "irq", "softirq", "steal"))
    return working - time.process_time()
