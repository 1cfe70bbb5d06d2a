"""Import a learner and identify its build. Runs in a trial's process, never in the harness's own."""

import hashlib
import inspect
import os
import sys
from importlib import import_module
from pathlib import Path

from bench.errors import BenchError
from bench.methods.base import Learner, Unsupported
from bench.records.schema import Build
from bench.trials.trial import Params

CODE_SUFFIXES = {".py", ".so", ".dylib"}
# What times and scores a trial is part of every build.
HARNESS_FILES = [
    Path(__file__).parents[1] / name
    for name in (
        *(f"trials/{stem}.py" for stem in ("start", "job", "measure", "scoring", "losses")),
        *("methods/settings.py", "methods/stopwatch.py", "data/store.py", "data/frames.py"),
    )
]


def import_learner(path: str, search_path: Path) -> type[Learner]:
    module_name, _, class_name = path.partition(":")
    sys.path.append(str(search_path))
    try:
        learner = getattr(import_module(module_name), class_name, None)
    except ModuleNotFoundError as error:
        if f"{module_name}.".startswith(f"{error.name}."):
            raise BenchError(
                f"Method {path}: no module {error.name!r} is installed or lies in {search_path}."
            ) from None
        raise Unsupported(f"{error.name} is not installed") from None
    if not (isinstance(learner, type) and issubclass(learner, Learner)):
        raise BenchError(f"Method {path}: expected a subclass of bench.methods.base.Learner by that name.")
    return learner


def inspect_learner(path: str, search_path: Path, params: Params) -> Build:
    learner = import_learner(path, search_path)
    for method, own in params:
        try:
            learner.check(own)
        except BenchError as error:
            raise BenchError(f"Method {method}: {error}") from None
    modules = [import_module(name) for name in learner.packages]
    files = {Path(inspect.getfile(kind)) for kind in learner.__mro__ if issubclass(kind, Learner)}
    files.update(HARNESS_FILES)
    for module in modules:
        folders = getattr(module, "__path__", None)
        found = [file for folder in folders or () for file in Path(folder).rglob("*")]
        files.update(found if folders else [Path(inspect.getfile(module))])
    # Contents, not versions: a library that was rebuilt under the same version is another one.
    digests = sorted(_digest(file) for file in files if file.suffix in CODE_SUFFIXES)
    variables = sorted(item for item in os.environ.items() if item[0].startswith(learner.environment))
    return Build(
        versions={module.__name__: str(getattr(module, "__version__", "")) for module in modules},
        digest=hashlib.sha256(b"".join(digests) + repr(variables).encode()).hexdigest(),
    )


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
