"""The stored format. Every release reads what earlier ones wrote, so a new field needs a default.

These models share nothing with the config's or the data layer's, which are free to change.
"""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

FORMAT = 2  # 2 added the job, and made a speed-up the ratio of the two times shown

Status = Literal["ok", "skipped", "failed", "diverged", "crashed", "timeout", "out_of_memory"]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="strings")


class Machine(Stored):
    """A kind of machine. Holds nothing that identifies one."""

    cpu: str
    cores: int
    memory_gb: int
    system: str
    python: str


class Build(Stored):
    versions: dict[str, str] = {}
    digest: str = ""  # of the libraries' files, the measuring code and the variables that steer them


class DataInfo(Stored):
    name: str
    fingerprint: str
    task: str
    classes: int
    train_rows: int
    test_rows: int
    features: int
    simulated: bool = False
    stand_in_for: str | None = None
    credit: str = ""
    split: str = ""
    notes: list[str] = []


class Inputs(Stored):
    """All that decides a trial's result. Its hash is the record's key."""

    dataset: str  # the case's label
    method: str  # the method's label
    series: str  # that label without the step of a sweep
    choice: dict[str, Any] = {}  # the step
    data: DataInfo
    learner: str
    params: dict[str, Any]
    tree: dict[str, Any]
    seed: int
    threads: int
    max_rounds: int
    target: float | None = None  # the loss to reach; None for the baseline, which sets it
    validation: float | None = None  # set on a tuning step, which never sees test rows
    tuning_steps: int | None = None  # set on a tuned trial: the steps that its settings were chosen from
    job: dict[str, Any] = {}  # the objective, metrics and other settings that all methods share
    rounds: int | None = None  # the nominal rounds on the way to the target, where early stopping set them
    measure: Literal["both", "job", "target"] = "target"
    machine: Machine
    build: Build


class Run(Stored):
    """What both kinds of measurement hold."""

    loss_name: str
    metrics: dict[str, float]  # after the job, or after the nominal rounds
    binning_seconds: float
    peak_mb: float  # of the whole process
    start_mb: float  # libraries and training data, before binning
    other_cores: float  # CPU that other processes took meanwhile
    busy: bool
    threads_used: int | None = None  # that really worked; None if the run was too short to tell
    resolved_params: dict[str, Any]
    recipe: str
    details: dict[str, float] = {}
    notes: list[str] = []


class Measurement(Run):
    """Training round by round, towards the target."""

    losses: list[float]  # by round
    seconds: list[float]  # training time by round, cumulative
    rows: list[float] | None  # by round; None where the library does not tell
    rounds: int | None = None  # the nominal rounds, where early stopping set them and not `tree`
    target: float | None
    seconds_to_target: float | None
    rounds_to_target: int | None


class JobRun(Run):
    """The job as a script runs it, from the table in memory to the test predictions."""

    loss: float
    training_seconds: float
    validation_seconds: float
    prediction_seconds: float
    rounds_trained: int
    rounds_kept: int  # fewer after early stopping
    rows_fraction: float | None  # of the rows that it trained on, per tree
    asked: list[str] = []  # the user's own among the metrics

    @property
    def seconds(self) -> float:
        return (
            self.binning_seconds + self.training_seconds + self.validation_seconds + self.prediction_seconds
        )


class Outcome(Stored):
    status: Status
    reason: str = ""
    measurement: Measurement | None = None
    job: JobRun | None = None

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "skipped")

    @property
    def busy(self) -> bool:
        return any(run.busy for run in (self.job, self.measurement) if run)


class Record(Stored):
    format: int = FORMAT
    finished: str  # UTC, ISO 8601
    inputs: Inputs
    outcome: Outcome


class Slot(Stored):
    """A planned trial, and the key of its record once it has one."""

    dataset: str
    method: str
    seed: int
    key: str | None = None


class Manifest(Stored):
    """The latest run into a folder. Other records there stay, for runs that ask for them again."""

    format: int = FORMAT
    name: str
    description: str = ""
    tuning_trials: int | None = None
    tuning_seconds: float | None = None
    resplit: bool = False  # every seed had a split of its own
    suites: dict[str, str] = {}  # by data set
    slots: list[Slot]
    failed_steps: list[str] = []  # keys of tuning steps, which have no slots
    remeasured: list[str] = []  # keys that a --fresh run has measured so far; emptied when it ends
