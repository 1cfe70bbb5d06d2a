"""Formats and compression, told from a file's name."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from python_calamine import CalamineError

from bench.data.spec import DataSpec
from bench.errors import BenchError

FORMATS = {
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
    ".svm": "libsvm",
    ".libsvm": "libsvm",
    ".svmlight": "libsvm",
}
UNREADABLE = {".xls", ".ods", ".json", ".jsonl", ".feather", ".npy", ".npz", ".pkl", ".tar", ".tgz"}
DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowInvalid, CalamineError)


def _open_zip(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise BenchError(f"{path} holds {len(names)} files. Unpack it and name the one to read.")
        return archive.open(names[0])


OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
}


def format_of(path: Path, spec: DataSpec) -> str:
    """Any name that says nothing else is taken for delimited text."""
    suffix = (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()
    if suffix in UNREADABLE and not spec.format:
        raise BenchError(f"{path}: {suffix} files cannot be read. Save the table as CSV, Parquet or .xlsx.")
    return spec.format or FORMATS.get(suffix, "csv")


def open_bytes(path: Path) -> IO[bytes]:
    return OPENERS.get(path.suffix.lower(), lambda path: path.open("rb"))(path)


def codec_of(path: Path, encoding: str) -> str:
    """Unless told otherwise: UTF-8, or the UTF-16 that a byte-order mark announces."""
    with open_bytes(path) as file:
        codec = json.detect_encoding(file.read(4)) if encoding == "utf-8" else encoding
    return "utf-8-sig" if codec == "utf-8" else codec  # which has Arrow leave the decoding to Python


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    with explained(path), io.TextIOWrapper(open_bytes(path), codec_of(path, encoding)) as text:
        yield text


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the errors of a damaged or unreadable file into one that names it."""
    try:
        yield
    except UnicodeError as error:
        raise BenchError(
            f"{path} has another encoding. Save it as UTF-8, or set 'encoding' (such as cp1252)."
        ) from error
    except DAMAGED as error:
        raise BenchError(f"Could not read {path}: {error}") from error
