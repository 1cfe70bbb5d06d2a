"""Checked downloads into the cache. A retry continues where the cut came."""

import time
from pathlib import Path

import requests
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from bench.data import cache
from bench.errors import BenchError

CONNECT_SECONDS = 4  # short, so that a machine with no network gets to the stand-in quickly
SILENCE_SECONDS = 20
RETRIES = 5
PAUSE_SECONDS = 1  # more before each retry
CHUNK_BYTES = 2**18
CAUSES = {
    requests.exceptions.ChunkedEncodingError: "the connection was cut",
    requests.exceptions.SSLError: "the secure connection could not be verified",
}


class Unavailable(BenchError):
    """A card's data is not here and could not be downloaded."""


def download(name: str, url: str, checksum: str, console: Console) -> Path:
    """The cached file, fetched if need be. Only a complete file with the right checksum is kept."""

    def fetch(folder: Path, _scratch: Path) -> None:
        path = folder / name
        for attempt in range(1 + RETRIES):
            time.sleep(attempt * PAUSE_SECONDS)
            try:
                _receive(url, path, console)
            except requests.RequestException as error:
                failure = _failed(url, error)
                if not path.exists():  # never answered: not retried, so that the stand-in need not wait
                    break
            else:
                if cache.digest(path, checksum.partition(":")[0]) == checksum:
                    return
                failure = Unavailable(f"The download of {url} was discarded: its checksum is not {checksum}.")
                path.write_bytes(b"")
        raise failure

    return cache.entry("downloads", cache.key_of(name, checksum), fetch) / name


def _receive(url: str, path: Path, console: Console) -> None:
    """Adds to what an earlier attempt left at `path`."""
    size = path.stat().st_size if path.exists() else 0
    headers = {"Range": f"bytes={size}-"} if size else {}
    with requests.get(
        url, headers=headers, stream=True, timeout=(CONNECT_SECONDS, SILENCE_SECONDS)
    ) as answer:
        answer.raise_for_status()
        whole = answer.status_code == requests.codes.ok  # whatever was asked for
        columns = *Progress.get_default_columns(), DownloadColumn()
        progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        task = progress.add_task("Downloading", total=int(answer.headers.get("Content-Length", 0)) or None)
        with path.open("wb" if whole else "ab") as file, progress:
            for chunk in answer.iter_content(CHUNK_BYTES):
                progress.advance(task, file.write(chunk))


def _failed(url: str, error: requests.RequestException) -> Unavailable:
    cause = CAUSES.get(type(error), "the server could not be reached or stopped answering")
    cause = cause if error.response is None else f"the server answered {error.response.status_code}"
    return Unavailable(f"The download of {url} failed: {cause}.")
