"""AdaGBDT: LightGBM with the boosting type that `adagbdt_ext` registers."""

from typing import Any

import numpy as np

import adagbdt_ext
from adagbdt_ext.params import DEFAULTS, ParameterError, refuse_conflicts, sampler_options
from bench.errors import BenchError
from bench.methods.base import Unsupported
from bench.methods.lightgbm import LightGBM


class AdaGBDT(LightGBM):
    packages = ("lightgbm", "adagbdt_ext")
    environment = (*LightGBM.environment, "ADAGBDT_KERNELS")
    imports = "import adagbdt_ext\nimport lightgbm as lgb\n\nadagbdt_ext.register()"
    extra_params = DEFAULTS.keys()

    @classmethod
    def check(cls, params: dict[str, Any]) -> None:
        super().check(params)
        try:
            sampler_options(params)
            refuse_conflicts(params)
        except ParameterError as error:
            raise BenchError(str(error)) from None

    def resolve(self) -> dict[str, Any]:
        adagbdt_ext.register()
        if boosting := self.setup.job.params.get("boosting"):
            raise Unsupported(f"adagbdt is a boosting type of its own, so it cannot also be {boosting}")
        params = {"boosting": "adagbdt"} | super().resolve()
        try:
            refuse_conflicts(params)
        except ParameterError as error:
            raise Unsupported(str(error)) from None
        return params

    def _draws_rows(self, own: dict[str, Any]) -> bool:
        return True

    def _rows_by_iteration(self) -> np.ndarray:
        """These trees store all-row counts, so the sample sizes come from the sampler's history."""
        history = adagbdt_ext.history(self.booster)
        _, iteration = np.unique(history["iteration"], return_inverse=True)
        if not iteration.size:  # nothing to split on: the model is a constant
            return super()._rows_by_iteration()
        return np.bincount(iteration, history["rows"]) / np.bincount(iteration)

    def details(self) -> dict[str, float]:
        history = adagbdt_ext.history(self.booster)
        if not len(history["rows"]):
            return {}
        return {
            "features_per_tree": float(np.mean(history["features"])),
            "fast_grower_share": float(np.mean(history["grower"] == "fast")),
            **{f"tree_{name}": float(history[name].sum()) for name in history if name.endswith("_seconds")},
        }
