"""What building a cache entry found out, kept beside its arrays."""

from dataclasses import dataclass, field

from bench.data.spec import Task


@dataclass
class Findings:
    lines: list[str] = field(default_factory=list)  # what was understood, for the terminal
    notes: list[str] = field(default_factory=list)  # what may surprise, for the report as well
    split: str = ""  # how the test rows were chosen


@dataclass(frozen=True)
class Shape:
    task: Task
    classes: int
    train_rows: int
    test_rows: int
    features: int
    categorical: list[int] = field(default_factory=list)
    sparse: bool = False
    columns: list[str] = field(default_factory=list)
    weighted: bool = False
    has_offset: bool = False
    labels: list[str] = field(default_factory=list)
