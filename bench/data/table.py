"""A table on disk that is read one column at a time, so that memory holds only a column of it."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.data.columns import Column, as_text, interpret, is_text
from bench.data.files import explained
from bench.data.spec import DataSpec
from bench.errors import BenchError, near_miss

MAX_COLUMNS = 10_000


@dataclass(frozen=True)
class Piece:
    """The rows of one file."""

    path: Path  # as the user knows it
    file: pq.ParquetFile
    names: list[str]
    decimal: str | None
    how: str


def folded(name: str) -> str:
    """A column name without what people vary: letter case, and spaces, dashes or underscores."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return "_".join(name.replace("_", " ").replace("-", " ").split())


def no_such_column(path: Path, name: str, role: str, names: Sequence[str]) -> BenchError:
    return BenchError(f"{path} has no column {name!r} ({role}).{near_miss(name, names)}")


def check_names(path: Path, names: list[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise BenchError(
            f"{path} has {len(names):,} columns; the limit is {MAX_COLUMNS:,}. Use LibSVM instead."
        )
    for name, count in Counter(names).items():
        if count > 1:
            raise BenchError(f"{path} has {count} columns called {name!r}. Rename or remove one.")


def read_parquet(path: Path, spec: DataSpec, _scratch: Path) -> Piece:
    with explained(path):
        file = pq.ParquetFile(pa.OSFile(str(path)))
    check_names(path, file.schema_arrow.names)
    return Piece(path, file, file.schema_arrow.names, spec.decimal, "Parquet")


class Table:
    """The data file, followed by the test file if there is one. Columns go by the first file's names."""

    def __init__(self, pieces: list[Piece], spec: DataSpec) -> None:
        self.pieces, self.spec = pieces, spec
        self.names = pieces[0].names
        self.lengths = [piece.file.metadata.num_rows for piece in pieces]
        for piece, length in zip(pieces, self.lengths, strict=True):
            if not length:
                raise BenchError(f"{piece.path} has no rows.")
        marks = {piece.decimal for piece in pieces} - {None}
        if len(marks) > 1:
            raise BenchError(
                f"One of {pieces[0].path} and {pieces[1].path} has decimal commas, the other points."
            )
        self.decimal = marks.pop() if marks else None

    def resolve(self, name: str, role: str) -> str:
        """The file's spelling of a name from the config."""
        return _spelling(self.pieces[0], name, role)

    def column(self, name: str) -> Column:
        return interpret(name, self._cells(name), self.spec, self.decimal)

    def key(self, name: str) -> Column:
        """A column whose values only tell things apart."""
        return as_text(name, self._cells(name), self.spec)

    def refuse_repeated_header(self, target: str) -> None:
        """Files that were joined keep their headers, perhaps with the columns in another order."""
        names = pa.array([name.lower() for name in self.names])
        others = [name for name in self.names if name != target and not name.startswith("Unnamed: ")]
        repeated = np.ones(sum(self.lengths), dtype=bool)
        for name in (target, *others[:1]):  # a class may be called like its column, so another has to agree
            cells = self._cells(name)
            if not is_text(cells.type):
                return
            text = pc.utf8_lower(pc.utf8_trim(cells.cast(pa.large_string()), ' "\ufeff'))
            if not (repeated := repeated & pc.is_in(text, names).to_numpy()).any():
                return
        row, (first, *_) = int(repeated.argmax()), self.lengths
        path, row = (self.pieces[0].path, row) if row < first else (self.pieces[1].path, row - first)
        raise BenchError(f"{path}: data row {row + 1:,} repeats the header. Remove it.")

    def _cells(self, name: str) -> pa.ChunkedArray:
        parts = []
        for piece in self.pieces:
            field = _spelling(piece, name, "the training file has it")
            with explained(piece.path):
                parts.append(piece.file.read([field], use_threads=False).column(field))
        if len({part.type for part in parts}) > 1:
            parts = [self._as_written(part) for part in parts]
        return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)

    def _as_written(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        """Text is the one type that both files' versions of a column can be given."""
        if pa.types.is_nested(cells.type):
            raise BenchError(f"The two files differ in a column of the type {cells.type}. Add it to 'drop'.")
        return cells.cast(pa.large_string())


def _spelling(piece: Piece, name: str, role: str) -> str:
    if name in piece.names:
        return name
    alike = [other for other in piece.names if folded(other) == folded(name)]
    if len(alike) != 1:
        raise no_such_column(piece.path, name, role, piece.names)
    return alike[0]
