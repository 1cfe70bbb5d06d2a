"""A sparse cache entry from LibSVM files, parsed in chunks that are spilled to disk."""

import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from bench.data.columns import Column
from bench.data.features import CHUNK_CELLS, FLOAT32_MAX, merges_in_float32
from bench.data.files import format_of, open_text
from bench.data.outcome import Findings, Shape
from bench.data.spec import DataSpec, Split
from bench.data.splits import Rows, split_and_save
from bench.data.store import MAX_VALUES, RowWriter
from bench.data.targets import read_target
from bench.errors import BenchError

MAX_FEATURES = 5_000_000
CHUNK_LINES = 4096  # also because scikit-learn's time for query ids grows with the square of this


def build_sparse(paths: list[Path], spec: DataSpec, folder: Path, scratch: Path, findings: Findings) -> Shape:
    split = spec.split or Split()
    keys = ("weight", "offset", "query", "drop", "keep", "categorical", "missing")
    named = {key: getattr(spec, key) for key in keys}
    if used := [key for key, value in (named | {"time": split.time, "group": split.group}).items() if value]:
        raise BenchError(f"{paths[0]} is LibSVM, which has no named columns: remove {used[0]!r}.")
    if any(format_of(path, spec) != "libsvm" for path in paths):
        raise BenchError("If one of the data file and the test file is LibSVM, the other must be too.")

    labels, queries, sizes, lengths = [], [], [], []
    features, distinct, wide = 0, np.empty(0), False
    with (scratch / "data").open("wb") as data, (scratch / "indices").open("wb") as indices:
        for path in paths:
            lengths.append(0)
            for x, y, query in _chunks(path, spec):
                data.write(x.data.data)
                indices.write(x.indices.astype(np.int32).data)
                labels.append(y)
                queries.append(query)
                sizes.append(np.diff(x.indptr))
                lengths[-1] += len(y)
                features = max(features, x.shape[1])
                if not wide:
                    distinct = np.union1d(distinct, x.data)
                    wide = merges_in_float32(distinct)
            if not lengths[-1]:
                raise BenchError(f"{path} has no rows.")
            findings.lines.append(f"read: {path.name}, as LibSVM (kept sparse)")
    indptr = np.concatenate([[0], *sizes]).cumsum()
    if not 0 < indptr[-1] <= MAX_VALUES:
        raise BenchError(f"{paths[0]} has {indptr[-1]:,} values; it must have from 1 to {MAX_VALUES:,}.")

    query = np.concatenate(queries)
    if 0 < len(query) < sum(lengths):
        raise BenchError(
            f"Only {len(query):,} of {sum(lengths):,} rows have a qid. Give one to all or to none."
        )
    target = read_target(Column("label", "number", np.concatenate(labels)), spec, len(query) > 0, findings)
    block = np.unique(query, return_inverse=True)[1] if len(query) else None
    parts = split_and_save(Rows(target, lengths, block=block), spec, folder, findings)

    spilled = np.memmap(scratch / "data", np.float64, "r"), np.memmap(scratch / "indices", np.int32, "r")
    whole = csr_matrix((*spilled, indptr.astype(np.int32)), shape=(sum(lengths), features))
    for part, index in parts.items():
        with RowWriter(folder, part) as writer:
            for rows in np.array_split(index, whole.nnz // CHUNK_CELLS + 1):
                writer.write(whole[rows].astype(np.float64 if wide else np.float32))
    train, test = map(len, parts.values())
    return Shape(target.task, len(target.labels), train, test, features, sparse=True, labels=target.labels)


def _chunks(path: Path, spec: DataSpec) -> Iterator[tuple[csr_matrix, np.ndarray, np.ndarray]]:
    from sklearn.datasets import load_svmlight_file  # a second to import

    with open_text(path, spec.encoding) as text:
        for number, lines in enumerate(iter(lambda: "".join(islice(text, CHUNK_LINES)), "")):
            chunk = io.BytesIO(lines.encode())
            try:
                # Indices stay as written, as in LightGBM: a file that counts from 1 gets an empty column 0.
                x, y, query = load_svmlight_file(chunk, zero_based=True, query_id=True)
            except (ValueError, OverflowError) as error:
                line = number * CHUNK_LINES + len(chunk.getvalue()[: chunk.tell()].splitlines())
                raise BenchError(f"{path}, line {line:,}, is not valid LibSVM: {error}") from error
            if x.shape[1] > MAX_FEATURES:
                raise BenchError(
                    f"{path}: the index {x.shape[1] - 1:,} is past the limit of {MAX_FEATURES:,}."
                )
            if (np.abs(x.data) > FLOAT32_MAX).any():
                raise BenchError(f"{path} has a value that is infinite or beyond 3e38.")
            yield x, y, query
