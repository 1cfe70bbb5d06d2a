"""CSV and its relatives, read by Arrow. Every cell stays text until `columns` has seen its whole column."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, takewhile
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from bench.data.files import codec_of, explained, open_bytes, open_text
from bench.data.spec import DataSpec
from bench.data.staging import TITLE_ROWS, header_row, no_header, stage
from bench.data.table import Piece
from bench.errors import BenchError

DELIMITERS = "\t;|,"
HEAD_CHARACTERS = 2**20
BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN = 2**22, 2**12


def read_delimited(path: Path, spec: DataSpec, scratch: Path) -> Piece:
    with open_text(path, spec.encoding) as text:
        head = text.read(HEAD_CHARACTERS)
    tops = {mark: _top_rows(head, mark) for mark in spec.delimiter or DELIMITERS}
    marks = sorted(tops, key=lambda mark: _regularity(tops[mark]), reverse=True)
    for mark in marks:
        rows, target = tops[mark], re.sub(f'["{re.escape(mark)}]', " ", spec.target or "label")
        if (at := header_row(rows, target if spec.header else None)) is not None:
            skip = at + "".join(chain(*rows[:at])).count("\f")
            return stage(path, _batches(path, spec, head, mark, skip, len(rows[at])), spec, scratch, mark)
    raise no_header(path, tops[marks[0]], spec)


def _escapes(head: str, mark: str) -> bool:
    """Whether a quote within quotes has a backslash before it, as Spark and MySQL write it."""
    return bool(re.search(rf'\\"([^"\n{re.escape(mark)}]|"[\n{re.escape(mark)}])', head))


def _top_rows(head: str, mark: str) -> list[list[str]]:
    """Arrow takes no title above a table, so the header is sought here, with what is quoted masked."""
    head = re.sub(r"\\(.)", "  ", head) if _escapes(head, mark) else head
    quoted = rf'(?<![^\n{re.escape(mark)}])("[^"]*")+'
    head = re.sub(quoted, lambda cell: cell[0].replace(mark, " ").replace("\n", "\f"), head)
    return [line.split(mark) for line in head.replace('"', " ").rstrip("\n").split("\n")[:TITLE_ROWS]]


def _regularity(rows: list[list[str]]) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count / len(rows), width) for width, count in widths.items()), default=(0, 0))


def _batches(
    path: Path, spec: DataSpec, head: str, mark: str, skip: int, width: int
) -> Iterator[pa.RecordBatch]:
    uneven: list[csv.InvalidRow] = []

    def set_aside(row: csv.InvalidRow) -> str:
        uneven.extend([row] if row.text.strip(f' \t"\x1a{mark}') else [])
        return "skip"

    names, block = [str(index) for index in range(width)], max(BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN * width)
    read = csv.ReadOptions(use_threads=False, block_size=block, skip_rows=skip, column_names=names)
    parse = csv.ParseOptions(delimiter=mark, newlines_in_values=True, invalid_row_handler=set_aside)
    parse.escape_char = _escapes(head, mark) and "\\"
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    with explained(path), open_bytes(path) as file:
        read.encoding = codec_of(path, spec.encoding)
        try:
            for batch in takewhile(lambda _: not uneven, csv.open_csv(file, read, parse, as_text)):
                yield batch
        except pa.ArrowInvalid as error:
            raise BenchError(f"Could not read {path}. Is a quote left open? ({error})") from error
    for row in uneven:
        raise BenchError(
            f"{path}: row {row.number:,} has {row.actual_columns} fields where {width} were expected: "
            f"{row.text[:80]!r}. Correct or remove it."
        )
    # Arrow lets a quote in the last column run to the end of the file, taking the remaining rows with it.
    first, *rest = "".join(batch.columns[-1][-1:].to_pylist()).strip().splitlines() or [""]
    if rest and all(line.count(mark) >= width - 1 for line in rest if line.strip()):
        raise BenchError(f"{path}: the quote before {first[:60]!r} is never closed.")
