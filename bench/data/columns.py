"""What one column holds: numbers, dates or text."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bench.data.spec import DataSpec
from bench.data.text_values import (
    MAYBE_LABELS,
    MISSING,
    MONEY,
    NOT_A_VALUE,
    WORD_AND_NUMBER,
    matches,
    parse_dates,
    parse_numbers,
    plain_numbers,
)
from bench.errors import BenchError

# With this share of numbers, or only a few odd words among them, a column was meant to be numbers.
MOSTLY = 0.8
FEW_STRAYS = 3
# Few distinct values, as in 0, 1, 2, 3+, lose nothing as categories.
FEW_VALUES = 10


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "date", "text"]
    values: np.ndarray  # floats, NaN if missing: the number, seconds since 1970, or an index into `levels`
    levels: pa.Array | None = None  # the distinct texts, sorted
    remark: str | None = None  # what the user should know if this is used as categories
    doubtful: tuple[str, ...] = ()  # texts that were taken for missing values, but may be labels

    def shown(self, value: float) -> str:
        return f"{value:.15g}" if self.levels is None else self.levels[int(value)].as_py()


def is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def interpret(name: str, cells: pa.ChunkedArray, spec: DataSpec, decimal: str | None) -> Column:
    """`decimal` is the file's decimal mark, or None if nothing in the file tells."""
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    if is_text(kind):
        cells = cells.cast(pa.large_string())
        numbers = plain_numbers(cells, decimal or ".")
        if numbers is None:
            return _from_text(as_text(name, cells, spec), spec, decimal)
        return Column(name, "number", _without_markers(numbers, spec, decimal))
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        microseconds = cells.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
        return Column(name, "date", microseconds.cast(pa.float64(), safe=False).to_numpy() / 1e6)
    if pa.types.is_temporal(kind):  # a time of day or a duration
        cells = cells.cast(pa.int32() if kind.bit_width == 32 else pa.int64())
    try:
        values = cells.cast(pa.float32() if kind == pa.float32() else pa.float64(), safe=False).to_numpy()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
        raise _unusable(name, cells) from error
    return Column(name, "number", _without_markers(values, spec, decimal))


def as_text(name: str, cells: pa.ChunkedArray, spec: DataSpec) -> Column:
    """Every distinct spelling as a level of its own, which keeps 007 from 7 and long keys apart."""
    try:
        encoded = cells.cast(pa.large_string()).combine_chunks().dictionary_encode()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
        raise _unusable(name, cells) from error
    spellings = pc.utf8_trim_whitespace(pc.replace_substring(encoded.dictionary, "\N{NO-BREAK SPACE}", " "))
    markers = [marker for marker in MISSING + spec.missing if marker not in spec.not_missing]
    is_missing = pc.is_in(spellings, pa.array(markers, spellings.type))
    blanked = spellings.filter(is_missing).to_pylist()
    doubtful = tuple(text for text in blanked if text in MAYBE_LABELS and text not in spec.missing)
    levels = spellings.filter(pc.invert(is_missing)).unique().sort()
    codes = pc.index_in(spellings, levels).take(encoded.indices)
    values = codes.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return Column(name, "text", values, levels, doubtful=doubtful)


def _from_text(text: Column, spec: DataSpec, decimal: str | None) -> Column:
    assert text.levels is not None
    name, levels = text.name, text.levels
    codes = np.nan_to_num(text.values, nan=len(levels)).astype(np.int32)
    counts = np.bincount(codes, minlength=len(levels))[: len(levels)]
    meaningful = ~matches(levels, NOT_A_VALUE)
    if not meaningful.any():
        return text

    kind: Literal["number", "date"] = "number"
    parsed = parse_numbers(levels, decimal or ".")
    if np.isnan(parsed[meaningful]).any() and not spec.decimal:
        other_mark = "." if decimal == "," else ","
        if np.isnan(other := parse_numbers(levels, other_mark)).sum() < np.isnan(parsed).sum():
            parsed, decimal = other, other_mark
    if np.isnan(parsed[meaningful]).any():
        dates = parse_dates(levels, name, spec.date_format)
        if np.isnan(dates).sum() < np.isnan(parsed).sum():
            kind, parsed = "date", dates
    strays = np.isnan(parsed) & meaningful
    if not strays.any():
        if kind == "number":
            _refuse_two_readings(name, levels, parsed, decimal)
            parsed = _without_markers(parsed, spec, decimal)
        return Column(name, kind, np.append(parsed, np.nan)[codes])

    def mostly(pattern: str) -> bool:
        return bool(counts[matches(levels, pattern)].sum() >= MOSTLY * counts[meaningful].sum())

    stray = levels[int(strays.argmax())].as_py()[:60]
    share = 1 - counts[strays].sum() / counts[meaningful].sum()
    units = pc.replace_substring_regex(levels.filter(strays), r"^[-+]?[\d.,]+", "").unique()
    few_strays = min(strays.sum(), len(units)) <= FEW_STRAYS
    meant_as_numbers = (~np.isnan(parsed)).sum() > FEW_VALUES and (share >= MOSTLY or few_strays)
    many, money = strays.sum() > FEW_VALUES, mostly(MONEY)
    if meant_as_numbers or (many and (money or len(units) == 1)):  # one unit: 5 kg, 7.5 kg, ...
        row = int((codes == strays.argmax()).argmax()) + 1
        raise BenchError(
            f"Column {name!r} holds {kind}s, but data row {row:,} has {stray!r}. Correct the value, "
            "add it to 'missing', or list the column under 'categorical' or 'drop'."
        )
    if share > 0 or money or mostly(r"^[-+<>~]?\d") or (many and mostly(WORD_AND_NUMBER)):
        remark = f"Column {name!r} is read as text although it has {kind}s in it, because of {stray!r}."
        return replace(text, remark=remark)
    return text


def _refuse_two_readings(name: str, levels: pa.Array, parsed: np.ndarray, decimal: str | None) -> None:
    if decimal or (np.isnan(other := parse_numbers(levels, ",")) > np.isnan(parsed)).any():
        return
    if (unclear := matches(levels, ",") & (other != parsed)).any():
        raise BenchError(
            f"Column {name!r}: the comma in {levels[int(unclear.argmax())].as_py()!r} may mark decimals or "
            "thousands. Set 'decimal' to ',' or '.'."
        )


def _without_markers(values: np.ndarray, spec: DataSpec, decimal: str | None) -> np.ndarray:
    """Blank the numbers that the user says stand for a missing value, such as -999."""
    if not spec.missing:
        return values
    markers = parse_numbers(pa.array(spec.missing), decimal or ".").astype(values.dtype)
    return np.where(np.isin(values, markers), np.nan, values)


def _unusable(name: str, cells: pa.ChunkedArray) -> BenchError:
    return BenchError(f"Column {name!r} has the type {cells.type}, which trees cannot use. Add it to 'drop'.")
