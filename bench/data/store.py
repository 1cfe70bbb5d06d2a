"""The form in which prepared data lies in the cache, and how trials map it."""

import json
import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from bench.data.spec import Task
from bench.errors import BenchError

CSR_ARRAYS = ("data", "indices", "indptr")
MAX_VALUES = 2**31 - 1  # of a sparse matrix, whose positions are 32-bit integers


class Prepared(BaseModel):
    """Describes a cache entry. Small enough to pass to a trial."""

    model_config = ConfigDict(frozen=True)

    name: str
    directory: Path
    fingerprint: str
    task: Task
    classes: int
    train_rows: int
    test_rows: int
    features: int
    categorical: list[int] = []
    sparse: bool = False
    columns: list[str] = []  # the features' names, where the source has any
    weighted: bool = False
    has_offset: bool = False
    labels: list[str] = []  # what the source calls the classes 0..K-1
    split: str = ""
    simulated: bool = False
    stand_in_for: str | None = None
    credit: str = ""
    notes: list[str] = []


@dataclass(frozen=True)
class Part:
    """Training or test rows. The arrays are read-only."""

    x: Any  # (rows, features): a C-order float array or a CSR matrix
    y: np.ndarray  # classes as 0..K-1
    weight: np.ndarray | None = None
    group: np.ndarray | None = None  # rows per query
    blocks: np.ndarray | None = None  # lengths of the runs (query, group, moment) that no split may cut
    offset: np.ndarray | None = None  # a raw score to start from: LightGBM's init_score


def save(directory: Path, part: str, **arrays: np.ndarray | None) -> None:
    for name, array in arrays.items():
        if array is not None:
            np.save(directory / f"{part}.{name}.npy", array)


class RowWriter(ExitStack):
    """Writes a part from consecutive chunks of rows, so that it is never in memory as a whole."""

    def __init__(self, directory: Path, part: str) -> None:
        super().__init__()
        self.directory, self.part = directory, part
        self.files: dict[str, IO[bytes]] = {}
        self.lengths: Counter[str] = Counter()

    def write(self, x: Any, **arrays: np.ndarray) -> None:
        """`x` is an array or a CSR matrix."""
        if isinstance(x, np.ndarray):
            arrays["x"] = x
        elif self.lengths["data"] + x.nnz > MAX_VALUES:
            raise BenchError(f"The {self.part} set passes the limit of {MAX_VALUES:,} stored values.")
        else:
            indptr = x.indptr[1 if self.files else 0 :].astype(np.int32) + self.lengths["data"]
            arrays |= {"data": x.data, "indices": x.indices.astype(np.int32), "indptr": indptr}
        for name, chunk in arrays.items():
            self._append(name, chunk)

    def _append(self, name: str, chunk: np.ndarray) -> None:
        if name not in self.files:
            self.files[name] = self.enter_context((self.directory / f"{self.part}.{name}.npy").open("wb"))
        self.lengths[name] += len(chunk)
        file, shape = self.files[name], (self.lengths[name], *chunk.shape[1:])
        # NumPy pads its header so that the first dimension can grow in place.
        file.seek(0)
        header = {"descr": chunk.dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.seek(0, os.SEEK_END)
        file.write(np.ascontiguousarray(chunk).data)


def save_levels(directory: Path, levels: list[list[str]]) -> None:
    """As an array, since arrays are what is sent to a cluster's workers."""
    np.save(directory / "levels.npy", json.dumps(levels).encode())


def load_levels(prepared: Prepared) -> list[list[str]]:
    """What the codes of each categorical feature stand for."""
    return json.loads(np.load(prepared.directory / "levels.npy").item())


def load(prepared: Prepared) -> tuple[Part, Part]:
    """The training and the test part, memory-mapped."""
    if not prepared.directory.is_dir():
        raise BenchError(f"The cache entry {prepared.directory} is gone. Run the command again.")
    return _load_part(prepared, "train"), _load_part(prepared, "test")


def holdout(train: Part, fraction: float) -> tuple[Part, Part]:
    """Split off about `fraction` of the rows for validation, as views.

    Training rows are stored shuffled, or by time, group or query, so their tail is a fair sample.
    """
    rows = len(train.y)
    if rows < 2 or (train.blocks is not None and len(train.blocks) < 2):
        raise BenchError("The training data has too few rows, groups or queries for a validation split.")
    cut = min(max(round(rows * (1 - fraction)), 1), rows - 1)
    blocks = 0
    if train.blocks is not None:
        blocks, cut = nearest_boundary(train.blocks, cut)
    return _view(train, slice(0, cut), slice(0, blocks)), _view(train, slice(cut, rows), slice(blocks, None))


def nearest_boundary(blocks: np.ndarray, row: int) -> tuple[int, int]:
    """The inner boundary between blocks that is closest to `row`: (blocks before it, rows before it)."""
    ends = np.cumsum(blocks[:-1])
    index = int(np.abs(ends - row).argmin())
    return index + 1, int(ends[index])


def _load_part(prepared: Prepared, part: str) -> Part:
    files = prepared.directory.glob(f"{part}.*.npy")
    arrays = {file.name.split(".")[1]: np.asarray(np.load(file, mmap_mode="r")) for file in files}
    if prepared.sparse:
        data, indices, indptr = (arrays.pop(name) for name in CSR_ARRAYS)
        arrays["x"] = _csr(data, indices, indptr, prepared.features)
    return Part(**arrays, group=arrays["blocks"] if prepared.task == "ranking" else None)


def _csr(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, features: int) -> Any:
    from scipy.sparse import csr_matrix

    return csr_matrix((data, indices, indptr), shape=(len(indptr) - 1, features), copy=False)


def _view(part: Part, rows: slice, blocks: slice) -> Part:
    if isinstance(part.x, np.ndarray):
        x = part.x[rows]
    else:
        indptr = part.x.indptr[rows.start : rows.stop + 1]
        stored = slice(indptr[0], indptr[-1])
        x = _csr(part.x.data[stored], part.x.indices[stored], indptr - indptr[0], part.x.shape[1])
    return Part(
        x=x,
        y=part.y[rows],
        weight=None if part.weight is None else part.weight[rows],
        group=None if part.group is None else part.group[blocks],
        blocks=None if part.blocks is None else part.blocks[blocks],
        offset=None if part.offset is None else part.offset[rows],
    )
