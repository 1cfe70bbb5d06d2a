"""Find a config and read its YAML, within limits."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from bench.errors import BenchError, near_miss
from bench.resources import packaged

MAX_BYTES = 100_000
MAX_DEPTH = 12
MAX_VALUES = 20_000


class _Loader(yaml.SafeLoader):
    pass


# PyYAML follows YAML 1.1, in which 1e-3 is text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


def packaged_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(packaged("configs").glob("*.yaml"))}


def find_config(name: str) -> Path:
    """A file, or else the packaged config of that name."""
    if Path(name).is_file():
        return Path(name).resolve()
    shipped = packaged_configs()
    if path := shipped.get(name.removeprefix("configs/").removesuffix(".yaml")):
        return path
    raise BenchError(f"{name!r} is neither a file nor a packaged config.{near_miss(name, shipped)}")


def read_yaml(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise BenchError(f"{path.name} is larger than {MAX_BYTES:,} bytes, the limit for a config.")
    text = path.read_bytes()
    if path.suffix.lower() == ".json":  # which may be indented with tabs, as YAML may not
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise BenchError(f"{path.name} is not valid JSON: {error}") from None
    try:
        _check_depth(text)
        _check_nodes(yaml.compose(text, _Loader))
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        raise BenchError(f"{path.name} is not valid YAML: {error}") from None


def _check_depth(text: bytes) -> None:
    """Works on the event stream, because building the tree recurses."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise BenchError(f"The config nests deeper than {MAX_DEPTH} levels, the limit.")


def _check_nodes(root: yaml.Node | None) -> None:
    """Counts values with aliases followed, and finds repeated keys, of which YAML would keep the last."""
    pending, count = [root], 0
    while pending:
        node = pending.pop()
        count += 1
        if count + len(pending) > MAX_VALUES:
            raise BenchError(f"The config holds more than {MAX_VALUES:,} values, the limit.")
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if not isinstance(key, yaml.ScalarNode) or key.value in seen:
                    problem = f"{key.value!r} is given twice" if key.id == "scalar" else "a key must be text"
                    raise BenchError(f"Line {key.start_mark.line + 1} of the config: {problem}.")
                seen.add(key.value)
                pending.append(value)
