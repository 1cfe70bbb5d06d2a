"""The keys of a config. See docs/configs.md."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from bench.data.spec import DataSpec, Strict
from bench.errors import BenchError, near_miss

MAX_SEEDS = 100
MAX_THREADS = 1024
DEFAULT_TUNING_STEPS, MAX_TIMED_STEPS = 20, 200


def _seed_list(value: Any) -> Any:
    if isinstance(value, int):
        if not 1 <= value <= MAX_SEEDS:
            raise ValueError(f"give a count from 1 to {MAX_SEEDS}, or a list of seeds")
        return list(range(value))
    if isinstance(value, list) and len(set(map(str, value))) < len(value):
        raise ValueError("a seed is listed twice")
    return value


def _as_list(value: Any) -> Any:
    return value.split(",") if isinstance(value, str) else value


def _mapping_or_file(value: Any) -> Any:
    if not isinstance(value, dict | str | Path | None):
        raise ValueError("give LightGBM's parameters by name, or a JSON or YAML file that holds them")
    return value


Name = Annotated[str, Field(min_length=1, max_length=200)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Seeds = Annotated[list[Seed], Field(min_length=1, max_length=MAX_SEEDS), BeforeValidator(_seed_list)]
Threads = Annotated[int, Field(ge=1, le=MAX_THREADS)]
Entries = Annotated[list[Any], Field(min_length=1)]


class Tree(Strict):
    """Settings that every method shares, under LightGBM's names. Each library's module maps them."""

    model_config = ConfigDict(allow_inf_nan=False)

    rounds: int = Field(100, ge=1, le=100_000)
    learning_rate: float = Field(0.1, gt=0)
    num_leaves: int = Field(31, ge=2, le=131_072)
    max_depth: int | None = Field(None, ge=1)
    max_bin: int = Field(255, ge=2, le=65_535)
    min_data_in_leaf: int = Field(0, ge=0)
    min_sum_hessian_in_leaf: float = Field(1.0, ge=0)
    lambda_l2: float = Field(0.0, ge=0)
    feature_fraction: float = Field(1.0, gt=0, le=1)
    multiclass: Literal["softmax", "ova"] = "softmax"


class Tuning(Strict):
    trials: int | None = Field(None, ge=1, le=1000)
    seconds: float | None = Field(None, gt=0, allow_inf_nan=False)
    validation: float = Field(0.2, gt=0, lt=1)

    @property
    def steps(self) -> int:
        """The most settings that a method may try."""
        return self.trials or (MAX_TIMED_STEPS if self.seconds else DEFAULT_TUNING_STEPS)


class JobKeys(Strict):
    """The user's own job. The config and each of its data sets may have these."""

    params: Annotated[dict[str, Any] | Path | None, BeforeValidator(_mapping_or_file)] = None
    objective: str | None = None
    metric: Annotated[list[str] | None, BeforeValidator(_as_list)] = None
    early_stopping: int | None = Field(None, ge=1)
    validation: float | None = Field(None, gt=0, lt=1)
    folds: int | None = Field(None, ge=2, le=100)


class MethodEntry(Strict):
    method: Name
    name: Name | None = None
    params: dict[str, JsonValue] = Field({})
    tree: dict[str, Any] = Field({})

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, value: Any) -> Any:
        return {"method": value} if isinstance(value, str) else value


class DatasetEntry(DataSpec, JobKeys):
    """A data set, with whatever it does differently from the rest of the config."""

    tree: dict[str, Any] = Field({})
    methods: Entries | None = None
    seeds: Seeds | None = None
    suite: Name | None = None

    def spec(self) -> DataSpec:
        return DataSpec(**self.model_dump(include=set(DataSpec.model_fields), exclude_unset=True))


class ConfigFile(JobKeys):
    """The top level. Parts that may hold sweeps are validated once they are expanded."""

    name: Name | None = None
    description: str = ""
    datasets: Entries
    methods: Entries = Field(["gbdt", "adagbdt"])
    method_path: Path = Path()
    tree: dict[str, Any] = Field({})
    seeds: Seeds = Field([0, 1, 2])
    threads: Annotated[
        list[Threads | None],
        Field(min_length=1),
        BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    ] = Field([None])
    resplit: bool = False
    measure: Literal["both", "job", "target"] = "both"
    extra_rounds: float = Field(0.5, ge=0, le=10)
    tuning: Tuning | None = None
    timeout: float | None = Field(None, gt=0, allow_inf_nan=False)
    memory_mb: float | None = Field(None, gt=0, allow_inf_nan=False)


Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], raw: Any, where: str = "") -> Model:
    """Like `model_validate`, with errors that name the key and suggest the near miss."""
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        lines = [_explain(model, problem, where) for problem in error.errors()[:10]]
        raise BenchError("\n".join(lines)) from None


def _explain(model: type[BaseModel], problem: Any, where: str) -> str:
    path = problem["loc"]
    key = ".".join(str(step) for step in (where, *path) if step != "") or "The config"
    if problem["type"] == "extra_forbidden":
        for step in path[:-1]:
            model = get_args(model.model_fields[step].annotation)[0]  # nested models are all optional
        return f"{key}: unknown key.{near_miss(str(path[-1]), model.model_fields)}"
    if problem["type"] == "model_type":
        return f"{key}: expected keys and values."
    return f"{key}: {problem['msg'].removeprefix('Value error, ')}."
