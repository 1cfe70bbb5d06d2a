"""What a method has to offer. It trains and predicts; the harness holds the clock and scores."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pprint import pformat
from typing import Any, ClassVar

import numpy as np

from bench.config.job import Job
from bench.config.params import is_true
from bench.config.schema import Tree
from bench.data.store import Part, Prepared
from bench.errors import BenchError, near_miss
from bench.methods.settings import departures
from bench.methods.stopwatch import Stopwatch

ENCODING = """\
# X has these columns in this order, all as numbers: text as its place among the column's sorted
# values, from 0; a date as days since the earliest; "column=value" as 0 or 1; a missing value as NaN.
"""


class Unsupported(Exception):
    """The method cannot do this task. The trial becomes a skip, with this reason."""


def check_names(params: Collection[str], known: Collection[str], reserved: Collection[str]) -> None:
    """Libraries ignore a name that they do not know, and the trial would measure something else."""
    for key in params:
        if key in reserved:
            raise BenchError(f"params.{key}: the harness sets this, so that all are timed and scored alike.")
        if key not in known:
            raise BenchError(f"params.{key}: unknown key.{near_miss(key, known)}")


@dataclass(frozen=True)
class Setup:
    data: Prepared
    tree: Tree
    params: dict[str, Any]  # the method's own, which win over anything mapped from `tree`
    seed: int
    threads: int
    job: Job = field(default_factory=Job)
    # Of negative and positive rows, from scale_pos_weight or is_unbalance. A row per class under "ova".
    balance: np.ndarray | None = None
    name: str = "The method"  # in the report

    @property
    def objective(self) -> str:
        """binary, softmax, ova, regression or ranking; else LightGBM's name, such as poisson."""
        if self.data.task == "multiclass":
            return self.tree.multiclass
        return self.data.task if self.job.objective in (None, "lambdarank") else str(self.job.objective)

    @property
    def rescales_scores(self) -> bool:
        """Whether a raw score means something else than the objective's name says."""
        settings = self.job.params
        if self.objective in ("binary", "ova"):
            return float(str(settings.get("sigmoid", 1))) != 1
        return is_true(settings.get("reg_sqrt"))


@dataclass(frozen=True)
class Script:
    """What a job starts from: rows in memory, `x` being a DataFrame where the columns have names."""

    train: Part
    valid: Part | None
    test_x: Any
    watch: Stopwatch  # time outside its stages counts as training


@dataclass(frozen=True)
class Predicted:
    scores: np.ndarray  # raw, without the offset
    rounds_trained: int
    rounds_kept: int


class Learner(ABC):
    packages: ClassVar[tuple[str, ...]] = ()
    """Imported packages whose version and files identify the build. A new build runs its trials again."""

    environment: ClassVar[tuple[str, ...]] = ("OMP_", "GOMP_", "KMP_")
    """Prefixes of the environment variables that steer the library. They count as part of its build."""

    resumable: ClassVar[bool] = True
    """Whether `grow` may be called again. If not, it is asked for all the allowed rounds at once."""

    takes_offset: ClassVar[bool] = False
    """Whether it trains from `Part.offset`. Its scores leave the offset out."""

    takes_tables: ClassVar[bool] = False
    """Whether `run_job` takes a DataFrame, as users' scripts hold one. If not, it gets what `bin` gets."""

    def __init__(self, setup: Setup) -> None:
        if setup.data.has_offset and not self.takes_offset:
            raise Unsupported("it takes no offset")
        self.setup = setup
        self.notes: list[str] = []  # where the footing is not equal; the report shows them
        self.unread = departures(setup.job.params)  # `resolve` takes out those that it honours
        self.params = self.resolve()
        if setup.rescales_scores and self.unread.keys() & {"sigmoid", "reg_sqrt"}:
            raise Unsupported("only LightGBM has sigmoid and reg_sqrt")
        if constraints := [name for name in self.unread if name.endswith("_constraints")]:
            raise Unsupported(f"it cannot keep {' or '.join(constraints)}")
        if self.unread:
            self.notes.append(f"{type(self).__name__} ran without {', '.join(self.unread)}.")

    @classmethod  # noqa: B027
    def check(cls, params: dict[str, Any]) -> None:
        """Raise `BenchError` for a mistake in a config's `params`. Called before any trial."""

    def resolve(self) -> dict[str, Any]:
        """The parameters as the library gets them. May raise `Unsupported`."""
        return dict(self.setup.params)

    @abstractmethod
    def bin(self, train: Part) -> None:
        """Build the library's training matrix, leaving nothing to be done lazily. Timed as binning."""

    def settle(self) -> float:
        """Called off the clock between `bin` and `grow`. Returns the seconds of binning that `grow` holds."""
        return 0.0

    @abstractmethod
    def grow(self, rounds: int, tick: Callable[[], None]) -> None:
        """Train `rounds` more rounds and call `tick` after each. Timed as training."""

    @abstractmethod
    def scores(self, x: Any, rounds: range) -> Iterator[np.ndarray]:
        """Raw scores of the test rows after each of `rounds`: (rows,), or (rows, classes) for multiclass.

        Rounds count from 0. Each call starts where the last one ended, with the same `x`.
        """

    def run_job(self, script: Script) -> Predicted:
        """The whole job, through the calls that the library's users write."""
        if script.valid or self.setup.job.folds:
            raise Unsupported("validation needs a run_job() of its own")
        rounds = self.setup.tree.rounds
        with script.watch.stage("binning"):
            self.bin(script.train)
        self.grow(rounds, lambda: None)
        with script.watch.stage("prediction"):
            (scores,) = deque(self.scores(script.test_x, range(rounds)), maxlen=1)
        self.notes.append(f"{type(self).__name__} has no run_job(), so it predicts round by round.")
        return Predicted(scores, rounds, rounds)

    def rows_used(self) -> list[float] | None:
        """Rows that the trees of each round were grown on, or None if the library does not tell."""
        return None

    def details(self) -> dict[str, float]:
        """Further figures for the record."""
        return {}

    def recipe(self, rounds: int) -> str:
        """Python that trains the same model."""
        return f"{self._columns()}params = {pformat(self.params, sort_dicts=False)}\nrounds = {rounds}"

    def _columns(self) -> str:
        """Names are the user's text, so they appear only as literals, never in a comment."""
        columns = self.setup.data.columns
        return f"{ENCODING}columns = {pformat(columns, width=90, compact=True)}\n\n" if columns else ""

    def _row_arguments(self, offset: str, weight: str = "weight", query: str = "group=group") -> str:
        """What the training call takes besides X and y."""
        data, by_class = self.setup.data, bool(self.setup.job.class_weight)
        weights = " * ".join(["weight"] * data.weighted + ["class_weight[y]"] * by_class)
        given = {
            f"{weight}={weights}": weights,
            query: data.task == "ranking",
            f"{offset}=offset": data.has_offset,
        }
        return "".join(f", {argument}" for argument, needed in given.items() if needed)

    def _note_replaced(self, settings: Collection[str]) -> None:
        if settings:
            self.notes.append(
                f"{self.setup.name} puts its own settings in place of the job's {', '.join(settings)}."
            )

    def _stops_on(self, library: str, metrics: dict[str, str]) -> str | None:
        """The library's name for the job's first metric. None leaves it to the objective."""
        asked = self.setup.job.metrics if self.setup.job.validation else []
        if asked and asked[0] not in metrics:
            self.notes.append(f"{library} has no {asked[0]}, and validates on its objective's own metric.")
        elif asked[1:]:
            self.notes.append(f"{library} validates on {asked[0]} alone.")
        return metrics.get(asked[0]) if asked else None

    def _python(self, imports: str, training: str) -> str:
        lines = "".join(f"    {key!r}: {value!r},\n" for key, value in self.params.items())
        return f"{imports}\n\n{self._columns()}params = {{\n{lines}}}\n{training}"
