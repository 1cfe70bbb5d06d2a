"""Tells onnxmltools, which looks an estimator up by its exact class, that ours are LightGBM's."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from adagbdt_ext.wrapping import wrap

_PARSER = "onnxmltools.convert.lightgbm._parse"


def introduce_to_onnxmltools(*estimators: type) -> None:
    """Now or when it is imported: importing it here would cost every user seconds."""

    def introduce(parser: ModuleType) -> None:
        names = parser.lightgbm_operator_name_map
        names.update({kind: names[kind.__bases__[-1]] for kind in estimators})

    def execute(stock: Callable[[ModuleType], None], parser: ModuleType) -> None:
        stock(parser)
        introduce(parser)

    class Finder:
        def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
            spec = PathFinder.find_spec(name, path) if name == _PARSER else None
            if spec:
                wrap(spec.loader, "exec_module", execute)
            return spec

    if _PARSER in sys.modules:
        introduce(sys.modules[_PARSER])
    else:
        sys.meta_path.insert(0, Finder())
