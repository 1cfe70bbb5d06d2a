"""One entry of a config's `datasets:` list."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

Task = Literal["binary", "multiclass", "regression", "ranking"]

MAX_ROWS = 2**31 - 1  # LightGBM indexes rows with 32-bit integers
DEFAULT_TEST_SHARE, MAX_DEFAULT_TEST_ROWS = 1 / 6, 100_000
FILE_TYPE = re.compile(r"(\.[a-z]+)?(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)
RowCount = Annotated[int, Field(ge=1, le=MAX_ROWS)]


class Strict(BaseModel):
    # YAML reads a column called 2024 as a number.
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Split(Strict):
    """Which rows are held out. With nothing set they are drawn at random, class by class."""

    time: str | None = None
    group: str | None = None
    file: Path | None = None
    last: RowCount | None = None
    test: Annotated[float, Field(gt=0, le=MAX_ROWS)] | None = None  # a share below 1, else a row count
    stratify: bool = True
    seed: Annotated[int, Field(ge=0)] = 0

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        rules = [key for key in ("time", "group", "file", "last") if getattr(self, key) is not None]
        if len(rules) > 1:
            raise ValueError(f"a split takes only one of {' and '.join(rules)}")
        if self.test is not None and (self.file or self.last):
            raise ValueError(f"'{rules[0]}' already fixes the test rows: remove 'test'")
        if self.test is not None and self.test >= 1 and not self.test.is_integer():
            raise ValueError("'test' is a share below 1 or a whole number of rows")
        return self

    def test_rows(self, rows: int, *, training_only: bool = False) -> int:
        """The size of the test set, given all rows or those that train."""
        if self.test is not None and self.test >= 1:
            return int(self.test)
        share = self.test or DEFAULT_TEST_SHARE
        size = max(round(rows * (share / (1 - share) if training_only else share)), 1)
        return size if self.test else min(size, MAX_DEFAULT_TEST_ROWS)


class DataSpec(Strict):
    """A card or a file, and how to turn it into a training and a test set. See docs/data.md."""

    card: str | None = None
    path: Path | None = None
    name: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    stand_in: str | None = None

    target: str | None = None
    task: Task | None = None
    positive: str | None = None
    top_classes: Annotated[int, Field(ge=2)] | None = None
    weight: str | None = None
    offset: str | None = None
    query: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    categories: Literal["codes", "native", "onehot"] | None = None
    sparse: bool = False
    rows: RowCount | None = None
    split: Split | None = None

    format: Literal["csv", "parquet", "xlsx", "libsvm"] | None = None
    sheet: str | None = None
    delimiter: Annotated[str, Field(pattern=r"^[\t -!#-~]$")] | None = None
    decimal: Literal[".", ","] | None = None
    header: bool = True
    encoding: str = "utf-8"
    date_format: str | None = None
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _bare_card_name(cls, value: Any) -> Any:
        return {"card": value} if isinstance(value, str) else value

    @field_validator("drop", "keep", "categorical", "missing", "not_missing", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str | int | float) else value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, value: str) -> str:
        try:
            "".encode(value)
        except LookupError as error:
            raise ValueError(f"there is no encoding {value!r}") from error
        return value

    @field_validator("positive", mode="before")
    @classmethod
    def _yaml_boolean(cls, value: Any) -> Any:
        return str(value).lower() if isinstance(value, bool) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.card is None) == (self.path is None):
            raise ValueError("a data set needs exactly one of 'card' and 'path'")
        if self.stand_in and self.path:
            raise ValueError("'stand_in' replaces a card that cannot be had; it does not go with 'path'")
        if self.positive is not None and self.task not in (None, "binary"):
            raise ValueError(f"'positive' makes the task binary, not {self.task}")
        if self.top_classes and self.task in ("regression", "ranking"):
            raise ValueError(f"'top_classes' picks classes, which {self.task} does not have")
        if self.sparse and self.categories == "native":
            raise ValueError("a sparse matrix has no native categories: choose onehot or codes")
        return self

    @property
    def title(self) -> str:
        """The name in results, unless a stand-in is used."""
        file_name = self.path.name if self.path else ""
        return self.name or self.card or FILE_TYPE.sub("", file_name, count=1) or file_name
