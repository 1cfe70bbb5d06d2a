"""The builds of LightGBM that the library runs in, and all that the hooks do differently in each release."""

import hashlib
import json
from pathlib import Path
from typing import Any

import lightgbm
from lightgbm import basic

# The SHA-256 of each release's source archive, and of lib_lightgbm.so in each of its official wheels.
RELEASES: dict[str, dict[str, str]] = json.loads(Path(__file__).with_suffix(".json").read_text())


def identify() -> str:
    """The release in use. Another build of it may lay its classes out differently, and is refused."""
    path, version = Path(basic._LIB._name), lightgbm.__version__
    if hashlib.sha256(path.read_bytes()).hexdigest() not in RELEASES.get(version, {}).values():
        raise basic.LightGBMError(
            f"adagbdt runs only inside the official LightGBM {' and '.join(RELEASES)} wheels for Linux, but "
            f"{path} (version {version}) is another build. Install one with: pip install --force-reinstall "
            f"--only-binary lightgbm --no-deps {_cure(version)}"
        )
    return version


def _cure(version: str) -> str:
    """Without dependencies, which pip would reinstall too, except for one that older releases lacked."""
    return f"lightgbm=={version}" if version in RELEASES else f"lightgbm=={list(RELEASES)[-1]} narwhals"


if lightgbm.__version__ != "4.6.0":
    ARROW_CONSTRUCTOR = "_Dataset__init_from_narwhals"

    def arrow_table(data: Any) -> Any:
        """What LightGBM would read `data` from through Arrow's C interface, or None."""
        return basic.nw.from_native(data) if basic.nwd.is_into_dataframe(data) else None

    def evaluation(*fields: Any) -> Any:
        """An entry of a callback's `evaluation_result_list`."""
        return basic.EvalResult(*fields)

    def validation_sets(given: dict[str, Any]) -> list[Any]:
        """The pairs of table and labels among the arguments of `fit`."""
        forms = {name: given.get(name) for name in ("eval_set", "eval_X", "eval_y")}
        return lightgbm.sklearn._validate_eval_set_Xy(**forms) or []

else:
    ARROW_CONSTRUCTOR = "_Dataset__init_from_pyarrow_table"

    def arrow_table(data: Any) -> Any:
        old: Any = basic
        if not (old._is_pyarrow_table(data) and old.CFFI_INSTALLED and hasattr(data, "__arrow_c_stream__")):
            return None
        kinds = old.arrow_is_integer, old.arrow_is_floating, old.arrow_is_boolean
        readable = all(any(is_kind(column) for is_kind in kinds) for column in data.schema.types)
        return data if readable else None

    def evaluation(*fields: Any) -> Any:
        return fields

    def validation_sets(given: dict[str, Any]) -> list[Any]:
        return given.get("eval_set") or []
