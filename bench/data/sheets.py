"""Excel workbooks, read by calamine."""

from datetime import timedelta
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineWorkbook

from bench.data.files import explained
from bench.data.spec import DataSpec
from bench.data.staging import header_row, no_header, stage
from bench.data.table import Piece
from bench.errors import BenchError, near_miss


def read_sheet(path: Path, spec: DataSpec, scratch: Path) -> Piece:
    """The sheet that is asked for, or the only one whose header names the target."""
    with explained(path), path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        if spec.sheet and spec.sheet not in book.sheet_names:
            raise BenchError(f"{path} has no sheet {spec.sheet!r}.{near_miss(spec.sheet, book.sheet_names)}")
        sheets = {
            name: [[_text(cell, spec) for cell in row] for row in _rows(book, name)]
            for name in ([spec.sheet] if spec.sheet else book.sheet_names)
        }
    target = (spec.target or "label") if spec.header else None
    tables = {
        name: rows[at:] for name, rows in sheets.items() if (at := header_row(rows, target)) is not None
    }
    if not tables:
        raise no_header(path, max(sheets.values(), key=len), spec)
    if len(tables) > 1:
        raise BenchError(f"{path} has a table on each of the sheets {list(tables)}. Set 'sheet' to one.")
    columns = zip(*tables.popitem()[1], strict=True)
    return stage(path, [pa.record_batch({str(i): cells for i, cells in enumerate(columns)})], spec, scratch)


def _rows(book: CalamineWorkbook, name: str) -> list[list]:
    return book.get_sheet_by_name(name, load_merged_cells=False).to_python()


def _text(cell: object, spec: DataSpec) -> str:
    """A cell as a CSV file would have it, since any column may mix numbers, dates and text."""
    cell = cell.total_seconds() if isinstance(cell, timedelta) else cell
    return (
        str(cell).removesuffix(".0").replace(".", spec.decimal or ".")
        if isinstance(cell, float)
        else str(cell)
    )
