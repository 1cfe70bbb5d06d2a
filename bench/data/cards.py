"""The public data sets described in datasets/, and how to get hold of their files."""

import os
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal

import yaml
from rich.console import Console

from bench.data.cache import digest
from bench.data.download import Unavailable, download
from bench.data.spec import Split, Strict, Task
from bench.errors import BenchError, near_miss
from bench.resources import packaged

COPY_SUFFIXES = (".parquet", ".svm.gz")


class PublishedFile(Strict):
    name: str
    url: str | None = None
    checksum: str | None = None


class Card(Strict):
    name: str
    description: str
    task: Task
    train_rows: int
    features: int
    credit: str
    licence: str | None = None  # stated only where it was confirmed
    split: Split = Split()
    simulated: bool = False
    notes: tuple[str, ...] = ()  # what a reader of its results must know; every report shows them

    files: tuple[PublishedFile, ...] = ()
    package: str | None = None  # the installed distribution that holds the files
    recipe: Literal["flights", "fashion_mnist", "news20"] | None = None  # else one CSV file with no header
    columns: tuple[str, ...] = ()  # of that CSV file
    target: str = "label"

    @property
    def attribution(self) -> str:
        return f"{self.credit}; {self.licence}" if self.licence else self.credit

    @property
    def how_to_supply(self) -> str:
        own = f"{self.name}.parquet (target column 'label') or {self.name}.svm.gz"
        published = " and ".join(file.name for file in self.files)
        choices = f"{published}, or {own}" if published else own
        return f"To supply {self.name}, set BENCH_DATA to a folder that holds {choices}."


@dataclass(frozen=True)
class Located:
    paths: list[Path]
    published: bool  # the card's own files, rather than somebody's converted copy


def list_cards() -> list[Card]:
    files = sorted(packaged("datasets").glob("*.yaml"), key=lambda file: file.stem)
    return [Card(name=file.stem, **yaml.safe_load(file.read_bytes())) for file in files]


def find_card(name: str) -> Card:
    cards = {card.name: card for card in list_cards()}
    if name not in cards:
        hint = " For a file, write 'path: FILE'." if "." in name or "/" in name else near_miss(name, cards)
        raise BenchError(f"There is no data set card {name!r}.{hint}")
    return cards[name]


def fetch(name: str, console: Console) -> None:
    """Make sure that a card's files are on this machine, and say where."""
    card = find_card(name)
    if card.simulated:
        console.print(f"{name} is simulated: there is nothing to fetch.", markup=False)
        return
    for path in locate(card, console).paths:
        console.print(f"{name}: {path}", markup=False, emoji=False, soft_wrap=True)


def locate(card: Card, console: Console) -> Located:
    """Look in BENCH_DATA, then in the card's package, then in the cache, then at the publisher's."""
    if (folder := os.environ.get("BENCH_DATA")) and (found := _local_copy(card, Path(folder).expanduser())):
        return found
    if card.package:
        package = distribution(card.package)
        return Located([Path(str(package.locate_file(file.name))) for file in card.files], published=True)
    try:
        paths = [download(f.name, f.url, f.checksum, console) for f in card.files if f.url and f.checksum]
    except Unavailable as error:
        raise Unavailable(f"{error} {card.how_to_supply}") from error
    if not paths:
        raise Unavailable(f"{card.name} has no download. {card.how_to_supply}")
    return Located(paths, published=True)


def _local_copy(card: Card, folder: Path) -> Located | None:
    if not folder.is_dir():
        raise BenchError(f"BENCH_DATA names {folder}, which is not a folder.")
    paths = [folder / file.name for file in card.files]
    if paths and all(path.is_file() for path in paths):
        for path, file in zip(paths, card.files, strict=True):
            if file.checksum and digest(path, file.checksum.partition(":")[0]) != file.checksum:
                raise BenchError(
                    f"{path} is not the published file: its checksum differs. Replace or remove it."
                )
        return Located(paths, published=True)
    copies = (folder / f"{card.name}{suffix}" for suffix in COPY_SUFFIXES)
    return next((Located([copy], published=False) for copy in copies if copy.is_file()), None)
