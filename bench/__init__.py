"""A benchmark harness for gradient boosting: config -> data -> trials -> records -> analysis -> report."""

from bench.api import Result, compare, run
from bench.errors import BenchError

__all__ = ["BenchError", "Result", "compare", "run"]
