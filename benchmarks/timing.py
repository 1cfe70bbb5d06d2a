"""The clock of the scripts that time single calls."""

import statistics
import time
from collections.abc import Callable


def seconds(budget: float, call: Callable[..., object], *arguments: object) -> float:
    """The median of as many runs as fit in `budget` seconds, and of one at least."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        call(*arguments)
        times.append(time.perf_counter() - start)
    return statistics.median(times)
