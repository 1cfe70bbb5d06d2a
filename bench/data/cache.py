"""The cache folder: content hashes, and entries that appear whole or not at all."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from bench.errors import BenchError

# Hashes of large files are remembered, or every run on HIGGS would start by reading 2.8 GB.
REMEMBER_FROM_BYTES = 64 * 2**20
# File systems round timestamps, so a file this fresh could change again without its stamp changing.
SETTLED_SECONDS = 3


def cache_dir() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "adagbdt"
    return Path(os.environ.get("BENCH_CACHE") or default).expanduser().resolve()


def require_space(size: int, what: str) -> None:
    if size > (free := shutil.disk_usage(cache_dir()).free):
        raise BenchError(
            f"{what} need {size / 1e9:,.1f} GB, but {cache_dir()} has {free / 1e9:,.1f} GB free."
        )


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def stamp(path: Path) -> tuple[int, ...]:
    """Changes with every write: unlike the modification time, the change time cannot be set back."""
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def digest(path: Path, algorithm: str = "sha256") -> str:
    """The file's checksum, as `algorithm:hex`."""

    def compute() -> str:
        try:
            with path.open("rb") as file:
                return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"
        except OSError as error:
            raise BenchError(f"Could not read {path}: {error.strerror}.") from error

    status = path.stat()
    if status.st_size < REMEMBER_FROM_BYTES or time.time() - status.st_ctime < SETTLED_SECONDS:
        return compute()
    key = key_of(str(path.resolve()), stamp(path), algorithm)
    folder = entry("hashes", key, lambda folder, _: (folder / "hash").write_text(compute()))
    return (folder / "hash").read_text()


def entry(kind: str, key: str, build: Callable[[Path, Path], object]) -> Path:
    """The folder of an entry, first calling `build(folder, scratch)` if no run has completed it yet."""
    final = cache_dir() / kind / key
    try:
        if not final.is_dir():
            final.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(final.with_name(f"{key}.lock")):
                if not final.is_dir():  # unless the run that held the lock has made it
                    _build(final, build)
    except OSError as error:
        raise BenchError(f"Could not write to the cache: {error}. BENCH_CACHE sets its folder.") from error
    return final


def _build(final: Path, build: Callable[[Path, Path], object]) -> None:
    scratch = final.with_name(f"{final.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed run left behind
    folder = scratch / "entry"
    folder.mkdir(parents=True)
    try:
        build(folder, scratch)
        for path in folder.iterdir():
            # Without this, a power cut could leave the rename on disk but not the contents.
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        folder.rename(final)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
