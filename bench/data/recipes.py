"""From a card's published files to one table, in Parquet or LibSVM."""

import gzip
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from bench.data.cards import Card
from bench.data.delimited import BLOCK_BYTES
from bench.data.files import open_bytes

LATE_MINUTES = 15
SCHEDULE = [
    "month",
    "day",
    "dow",
    "sched_dep_time",
    "sched_arr_time",
    "carrier",
    "origin",
    "dest",
    "distance",
]
PLANE = ["plane_year", "seats", "engines"]
WEATHER = ["temp", "dewp", "humid", "wind_dir", "wind_speed", "wind_gust", "precip", "pressure", "visib"]


def flights(paths: list[Path], scratch: Path) -> Path:
    """The schedule, the plane, and the last weather report from before the scheduled hour."""
    trips, planes, weather = (pd.read_csv(path) for path in paths)
    trips = trips.dropna(subset="arr_delay")  # cancelled or diverted
    trips["dow"] = pd.to_datetime(trips[["year", "month", "day"]]).dt.day_of_week
    trips["label"] = (trips["arr_delay"] >= LATE_MINUTES).astype("int8")
    # A report is filed under the hour in which it was made, which may be after the flight has left.
    weather["known_at"] = pd.to_datetime(weather["time_hour"]) + pd.Timedelta(hours=1)
    trips["known_at"] = pd.to_datetime(trips["time_hour"])
    trips = trips.merge(weather[["origin", "known_at", *WEATHER]], how="left", on=["origin", "known_at"])
    planes = planes.rename(columns={"year": "plane_year"})
    trips = trips.merge(planes[["tailnum", *PLANE]], how="left", on="tailnum")
    table = trips.astype(dict.fromkeys(PLANE + WEATHER, "float32"))[[*SCHEDULE, *PLANE, *WEATHER, "label"]]
    table.to_parquet(scratch / "flights.parquet", index=False)
    return scratch / "flights.parquet"


def fashion_mnist(paths: list[Path], scratch: Path) -> Path:
    """`paths`: training images, test images, training labels, test labels, in the IDX format."""

    def contents(files: list[Path], header_bytes: int) -> np.ndarray:
        return np.frombuffer(
            b"".join(gzip.decompress(f.read_bytes())[header_bytes:] for f in files), np.uint8
        )

    labels = contents(paths[2:], header_bytes=8)
    pixels = pd.DataFrame(contents(paths[:2], header_bytes=16).reshape(len(labels), -1)).add_prefix("p")
    pixels.assign(label=labels).to_parquet(scratch / "fashion_mnist.parquet", index=False)
    return scratch / "fashion_mnist.parquet"


def news20(paths: list[Path], scratch: Path) -> Path:
    """Tf-idf of the messages without their headers, which name the group. Training messages come first."""
    from sklearn.datasets import dump_svmlight_file
    from sklearn.feature_extraction.text import TfidfVectorizer

    messages = []
    with tarfile.open(paths[0]) as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                part, group, number = member.name.split("/")[-3:]
                body = file.read().decode("latin-1").partition("\n\n")[2]
                messages.append((part.endswith("test"), group, number, body))
    is_test, groups, _, bodies = zip(*sorted(messages), strict=True)
    words = TfidfVectorizer(min_df=3, dtype=np.float32).fit(bodies[: is_test.count(False)])
    labels = np.unique(groups, return_inverse=True)[1]
    dump_svmlight_file(words.transform(bodies), labels, str(scratch / "news20.svm"))
    return scratch / "news20.svm"


def numbers(card: Card, path: Path, scratch: Path) -> Path:
    """Nothing but numbers between commas, as the file's checksum guarantees."""
    names = card.columns or [f"column{number + 1}" for number in range(card.features + 1)]
    schema, table = pa.schema((name, pa.float64()) for name in names), scratch / "numbers.parquet"
    options = csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES)
    with open_bytes(path) as file, pq.ParquetWriter(table, schema, use_dictionary=False) as out:
        for batch in csv.open_csv(file, options, convert_options=csv.ConvertOptions(column_types=schema)):
            out.write_batch(batch)
    return table


RECIPES = {"flights": flights, "fashion_mnist": fashion_mnist, "news20": news20}


def convert(card: Card, paths: list[Path], folder: Path, scratch: Path) -> None:
    """Put the card's table into `folder`."""
    table = RECIPES[card.recipe](paths, scratch) if card.recipe else numbers(card, paths[0], scratch)
    table.rename(folder / f"{card.name}{table.suffix}")
