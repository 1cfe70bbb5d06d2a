"""Split the time of a script into stages, without changing what it calls."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

Stage = Literal["binning", "training", "validation", "prediction"]


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: defaultdict[Stage | None, float] = defaultdict(float)
        self._stage: Stage | None = None
        self._since = time.perf_counter()

    @contextmanager
    def stage(self, stage: Stage | None) -> Iterator[None]:
        """The innermost stage gets the time. None is off the clock."""
        outer = self._switch(stage)
        try:
            yield
        finally:
            self._switch(outer)

    @contextmanager
    def calls(self, owner: Any, method: str, stage: Stage) -> Iterator[None]:
        """Counts as `stage` every call of a library's method, which its own training loop makes."""
        original = getattr(owner, method)
        setattr(owner, method, self.stage(stage)(original))
        try:
            yield
        finally:
            setattr(owner, method, original)

    def _switch(self, stage: Stage | None) -> Stage | None:
        now, previous = time.perf_counter(), self._stage
        self.seconds[previous] += now - self._since
        self._stage, self._since = stage, now
        return previous
