"""Medians with distribution-free intervals, and what may be said from them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median, stdev

from scipy.special import stdtrit

CONFIDENCE = 0.95
CLEAR_MARGIN = 1.05  # timings drift by a few percent from one minute to the next

FASTER, SLOWER, UNCLEAR = "faster", "slower", "no clear difference"
NEVER, HIGHER_LOSS = "never reached", "higher loss"


@dataclass(frozen=True)
class Estimate:
    median: float = math.nan
    low: float = math.nan
    high: float = math.nan


def estimate(values: Sequence[float]) -> Estimate:
    """Uses only the order of the values, so a run that never arrived can take part as 0 or infinity."""
    if len(values) < 2:
        return Estimate(*values)
    ordered, trimmed = sorted(values), _trimmed(len(values))
    return Estimate(median(ordered), ordered[trimmed], ordered[-1 - trimmed])


def median_of(values: Iterable[float | None]) -> float:
    """Of those that exist, and NaN if none does."""
    return median([value for value in values if value is not None] or [math.nan])


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Student's, for the mean."""
    if len(values) < 2:
        return math.nan, math.nan
    reach = stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2) * stdev(values) / math.sqrt(len(values))
    return fmean(values) - reach, fmean(values) + reach


def coverage(count: int) -> float:
    """How often the interval from `count` values holds the true median."""
    return _coverage(count, _trimmed(count))


def verdict(speedup: Estimate) -> str:
    """A difference is clear if the whole interval is beyond the margin. One value stands for itself."""
    low, high = (speedup.median,) * 2 if math.isnan(speedup.low) else (speedup.low, speedup.high)
    return FASTER if low > CLEAR_MARGIN else SLOWER if high < 1 / CLEAR_MARGIN else UNCLEAR


def _trimmed(count: int) -> int:
    """Values that can be dropped at each end while the rest still span the median with 95% confidence."""
    trimmed = 0
    while _coverage(count, trimmed + 1) >= CONFIDENCE:
        trimmed += 1
    return trimmed


def _coverage(count: int, trimmed: int) -> float:
    return 1 - 2 * sum(math.comb(count, below) for below in range(trimmed + 1)) / 2**count
