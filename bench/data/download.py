"""Checked downloads into the cache. pooch verifies and retries; a retry continues where the cut came."""

from functools import partial
from pathlib import Path

import pooch
import requests
from rich.console import Console

from bench.data import cache
from bench.errors import BenchError

CONNECT_SECONDS = 4  # short, so that a machine with no network gets to the stand-in quickly
SILENCE_SECONDS = 20
RETRIES = 5
CHUNK_BYTES = 2**18
CAUSES = {
    requests.exceptions.ChunkedEncodingError: "the connection was cut",
    requests.exceptions.SSLError: "the secure connection could not be verified",
}


class Unavailable(BenchError):
    """A card's data is not here and could not be downloaded."""


def download(name: str, url: str, checksum: str, console: Console) -> Path:
    """The cached file, fetched if need be. Only a complete file with the right checksum is kept."""

    def fetch(folder: Path, scratch: Path) -> None:
        source = pooch.Pooch(folder, "", {name: checksum}, {name: url}, retry_if_failed=RETRIES)
        try:
            source.fetch(name, downloader=partial(_attempt, scratch / "received", console.is_terminal))
        except requests.RequestException as error:
            raise _failed(url, error) from error
        except ValueError as error:
            raise Unavailable(
                f"The download of {url} was discarded: its checksum is not {checksum}."
            ) from error

    return cache.entry("downloads", cache.key_of(name, checksum), fetch) / name


def _attempt(received: Path, show_progress: bool, url: str, destination: str, _source: pooch.Pooch) -> None:
    began = received.exists()
    with received.open("ab") as file:

        def on_answer(response: requests.Response, **_: object) -> None:
            nonlocal began
            if response.status_code == requests.codes.ok:  # the whole file, whatever was asked for
                began = True
                file.truncate(0)

        get = pooch.HTTPDownloader(
            progressbar=show_progress,
            chunk_size=CHUNK_BYTES,
            timeout=(CONNECT_SECONDS, SILENCE_SECONDS),
            headers={"Range": f"bytes={file.tell()}-"} if file.tell() else {},
            hooks={"response": on_answer},
        )
        try:
            get(url, file, None)
        except requests.RequestException as error:
            if began:
                raise
            raise _failed(url, error) from error  # not retried, so that the stand-in need not wait
    received.replace(destination)


def _failed(url: str, error: requests.RequestException) -> Unavailable:
    cause = CAUSES.get(type(error), "the server could not be reached or stopped answering")
    cause = cause if error.response is None else f"the server answered {error.response.status_code}"
    return Unavailable(f"The download of {url} failed: {cause}.")
