"""Numbers and dates as people write them. Where text has two readings, the user is asked."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from bench.errors import BenchError

MAYBE_LABELS = ("NA", "na", "N/A", "n/a", "NULL", "null", "?")  # NA is also North America
MISSING = ("", *MAYBE_LABELS, "NaN", "nan", "NAN", "#N/A", "<NA>", "\\N")
# These can be real labels, so they mean "missing" only among numbers or dates.
NOT_A_VALUE = r"(?i)^(none|nil|null|missing|nat|n\.?/?a\.?|[-.\x{2013}\x{2014}]+|#[a-z/0]+[!?])$"

DECORATION = r"^\p{Sc}\s*|\s*[\p{Sc}%]$|^['+]"  # Sc: any currency sign
MONEY = r"^-?(\pL{0,3}\p{Sc} ?|[A-Z]{3} )-?\d[\d.,' ]*$"  # R$ 12,50 or CHF 5
WORD_AND_NUMBER = r"^\pL{1,4}\.? ?-?\d[\d.,' ]*$"  # Rs. 40, but also the code B12
SPACERS = r" '\x{2019}\x{a0}\x{202f}"
EXTRA_DATE_FORMATS = (
    *("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%b-%y", "%d/%m/%y %H:%M", "%m/%d/%y %H:%M"),
    *("%H:%M:%S", "%H:%M", "%I:%M %p", "%I:%M:%S %p"),
)
LOOKS_LIKE_DATE = r"\d[-/.:]\d|\d[- ][A-Za-z]{3}|[A-Za-z]{3}[-. ]+\d"
MIN_GAP_YEARS = 10
DATES_TRIED = 200  # distinct values on which a format has to work before it is run on all


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def parse_numbers(text: pa.Array, decimal: str) -> np.ndarray:
    """NaN where the text is no number. Thousands separators, currency and percent signs are allowed."""
    for pattern, replacement in (
        (r"\x{2212}", "-"),
        (r"^\((.+)\)$", r"-\1"),  # accounting styles
        (r"^([\d.,]+)-$", r"-\1"),
        (r"^-\p{Sc}", "-"),
        (DECORATION, ""),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    spacer = f"[{',' if decimal == '.' else '.'}{SPACERS}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({spacer}\d{{3}})+)"
    valid = matches(text, rf"(?i)^-?(({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?|inf(inity)?)$")
    plain = pc.replace_substring(pc.replace_substring_regex(text.filter(valid), spacer, ""), ",", ".")
    numbers = np.full(len(text), np.nan)
    numbers[valid] = plain.cast(pa.float64()).to_numpy()
    return numbers


def plain_numbers(text: pa.Array | pa.ChunkedArray, decimal: str) -> np.ndarray | None:
    """The quick way for a column in which every value is a bare number or missing; else None."""
    text = pc.if_else(pc.is_in(text, pa.array(MISSING, text.type)), None, text)
    if decimal == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        text[:100].cast(pa.float64())  # a failing cast is slow, so fail early
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def decimal_mark(cells: pa.Array, delimiter: str, path: Path) -> str | None:
    """The mark that a file's cells point to, or None if each could be written with either."""
    text = pc.utf8_trim_whitespace(cells).unique()
    point, comma = (~np.isnan(parse_numbers(text, mark)) for mark in ".,")
    only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
    if only_comma > only_point and (delimiter != "," or not only_point):
        return ","
    # Semicolons come from the countries that write a thousand as 1.000.
    if not only_point and delimiter == ";" and (unclear := matches(text, r"^-?\d+\.\d{3}$")).any():
        raise BenchError(
            f"{path}: the point in {text[int(unclear.argmax())].as_py()!r} may mark decimals or thousands. "
            "Set 'decimal' to '.' or ','."
        )
    return "." if only_point else None


def parse_dates(text: pa.Array, column: str, date_format: str | None) -> np.ndarray:
    """Seconds since 1970 by the format that reads the most values; NaN for the others."""
    nothing = np.full(len(text), np.nan)
    values = pd.Series(text.to_pandas())
    tried = values.iloc[:: max(len(values) // DATES_TRIED, 1)]
    candidates = tried[tried.str.contains(LOOKS_LIKE_DATE)]
    if date_format and not np.isnan(_seconds(tried, date_format)).all():
        return _in_one_century(_seconds(values, date_format), date_format, column)
    if candidates.empty:
        return nothing
    formats = [form for form in _formats(candidates) if np.isnan(_seconds(tried, form)).mean() <= 0.75]
    readings = [_seconds(values, form) for form in formats]
    best = min(readings, key=lambda reading: np.isnan(reading).sum(), default=nothing)
    for form, reading in zip(formats, readings, strict=True):
        differs = np.abs(reading - best) > 0
        if np.isnan(reading).sum() == np.isnan(best).sum() and differs.any():
            raise BenchError(
                f"Column {column!r}: the date {values[int(differs.argmax())]!r} can be read day first or "
                f"month first. Set 'date_format', for example to {form!r}."
            )
    form = next((form for form, reading in zip(formats, readings, strict=True) if reading is best), "")
    return _in_one_century(best, form, column)


def _in_one_century(seconds: np.ndarray, form: str, column: str) -> np.ndarray:
    """Two-digit years lie on a circle. It is cut where the dates leave a gap, not always at 1969."""
    if "%y" not in form:
        return seconds
    moments = pd.Series(pd.to_datetime(seconds, unit="s"))
    years = np.unique(moments.dt.year.dropna())
    gaps = np.diff(years, prepend=years[-1] - 100)
    *others, widest = np.sort(gaps)
    if widest < 50 and widest < max(2 * others[-1], MIN_GAP_YEARS):
        raise BenchError(
            f"Column {column!r} has two-digit years that could lie in either century. "
            "Write them with four digits."
        )
    earlier = (moments.dt.year >= years[gaps.argmax()]) & (gaps.argmax() > 0)
    return (
        seconds
        - earlier.to_numpy() * (moments - (moments - pd.DateOffset(years=100))).dt.total_seconds().to_numpy()
    )


def _formats(examples: pd.Series) -> list[str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas warns when a value rules out the order it was asked for
        guesses = {guess_datetime_format(v, dayfirst=d) for v in examples[:20] for d in (True, False)}
    # Nobody writes year-day-month, or month.day with dots; dates that start with the year are ISO's.
    usual = sorted(form for form in guesses if form and not re.match(r"%Y.?%d|%m\.%d|%Y-%m-%d", form))
    return ["ISO8601", *usual, *EXTRA_DATE_FORMATS]


def _seconds(values: pd.Series, form: str) -> np.ndarray:
    try:
        moments = pd.to_datetime(values, format=form, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise BenchError(f"{form!r} is not a date format: {error}") from error
    return (moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy(dtype=float)
