"""From rows of text to a Parquet file from which single columns can be read."""

from collections.abc import Iterable
from functools import reduce
from itertools import chain, count
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.data.spec import DataSpec
from bench.data.table import Piece, check_names, folded, no_such_column
from bench.data.text_values import decimal_mark
from bench.errors import BenchError

TITLE_ROWS = 50
SAMPLED_CELLS = 2**17  # from which the decimal mark is told


def header_row(rows: list[list[str]], target: str | None) -> int | None:
    """The first full row that names the target. With no header, the first that is not empty."""
    if target is None and _full(rows):
        return next(at for at, row in enumerate(rows) if "".join(row).strip())
    return next((at for at in _full(rows) if folded(target or "") in map(folded, rows[at])), None)


def _full(rows: list[list[str]]) -> list[int]:
    """A title has fewer cells filled than the rows of its table."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:TITLE_ROWS]]
    return [at for at, cells in enumerate(filled) if cells > max(*filled, 2) / 2]


def no_header(path: Path, rows: list[list[str]], spec: DataSpec) -> BenchError:
    if not "".join(chain(*rows)).strip():
        return BenchError(f"{path} is empty.")
    if not (full := _full(rows)):
        return BenchError(f"{path} seems to have only one column. Set 'delimiter', or 'format: libsvm'.")
    error = no_such_column(path, spec.target or "label", "target", [cell.strip() for cell in rows[full[0]]])
    return BenchError(f"{error} If it has no header, set 'header: false': columns are then column1, ...")


def stage(
    path: Path, batches: Iterable[pa.RecordBatch], spec: DataSpec, scratch: Path, delimiter: str | None = None
) -> Piece:
    """`batches` start at the header. A worksheet has no delimiter, and its numbers need no decimal mark."""
    first = next(batches := iter(batches))
    names = _names([cells[0].as_py().strip() if spec.header else "" for cells in first.columns], spec)
    check_names(path, names)
    first = first[1 if spec.header else 0 :]
    sample = pa.concat_arrays(first[: SAMPLED_CELLS // len(names)].columns)
    decimal = spec.decimal or (decimal_mark(sample, delimiter, path) if delimiter else None)
    staged, schema = scratch / "staged.parquet", first.rename_columns(names).schema
    with pq.ParquetWriter(
        staged, schema, compression=None, use_dictionary=False, write_statistics=False
    ) as out:
        for batch in chain([first], batches):
            filled = reduce(pc.or_, (pc.not_equal(cells, "") for cells in batch.columns))
            out.write_batch((batch.filter(filled) if filled.false_count else batch).rename_columns(names))
    how = f"text separated by {delimiter!r}" if delimiter else "a worksheet"
    how += ", with decimal commas" * (decimal == ",")
    return Piece(path, pq.ParquetFile(pa.OSFile(str(staged))), names, decimal, how)


def _names(header: list[str], spec: DataSpec) -> list[str]:
    if spec.header and not header[0]:
        # pandas and R leave the heading of their row numbers blank. This is what pandas calls it on reading.
        names = chain(["Unnamed: 0"], (f"Unnamed: 0.{number}" for number in count(1)))
        header[0] = next(name for name in names if name not in header)
    return [name or f"column{number}" for number, name in enumerate(header, start=1)]
