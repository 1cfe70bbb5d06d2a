"""hessboost, which takes XGBoost's parameters and bins inside its training call."""

import os
import time
from collections.abc import Callable
from typing import Any, ClassVar

import hessboost
import numpy as np

from bench.data.store import Part
from bench.methods.base import Predicted, Script, check_names
from bench.methods.xgboost import OBJECTIVES, RESERVED, XGBoost


class _Ticker(hessboost.TrainingCallback):
    def __init__(self, tick: Callable[[], None]) -> None:
        self.tick = tick

    def after_iteration(self, iteration: int, evals_log: Any) -> bool:
        self.tick()
        return False


class Hessboost(XGBoost):
    packages: ClassVar[tuple[str, ...]] = ("hessboost",)
    resumable = False  # continuing a model bins the rows again
    library: ClassVar[Any] = hessboost
    objectives: ClassVar[dict[str, str]] = OBJECTIVES | {"rank_xendcg": "rank:xendcg"}
    same: ClassVar[dict[str, tuple[str, type]]] = {
        name: match for name, match in XGBoost.same.items() if name != "max_cat_threshold"
    } | {"path_smooth": ("path_smooth", float)}

    @classmethod
    def check(cls, params: dict[str, Any]) -> None:
        check_names(params, params, RESERVED)  # hessboost itself refuses a name that it does not know

    def resolve(self) -> dict[str, Any]:
        os.environ["RAYON_NUM_THREADS"] = str(self.setup.threads)  # matrices and predictions take no nthread
        return super().resolve()

    def _matrix(self, rows: Part, validation: bool = False) -> Any:
        return hessboost.DMatrix(rows.x, **self._columns_of(rows))

    def _predict(self, x: Any, **options: Any) -> np.ndarray:
        start = options.pop("base_margin")
        matrix = hessboost.DMatrix(x, base_margin=start, **self._types(x))
        return self.booster.predict(matrix, output_margin=True, **options)

    def run_job(self, script: Script) -> Predicted:
        self.notes.append("In hessboost's job, binning and validation count as training: one call does all.")
        return super().run_job(script)

    def settle(self) -> float:
        """Training no rounds does the binning alone. The faster of two tries has no cold start."""

        def binning() -> float:
            start = time.perf_counter()
            hessboost.train(self.params, self.matrix, 0)
            return time.perf_counter() - start

        return min(binning(), binning())

    def grow(self, rounds: int, tick: Callable[[], None]) -> None:
        self.booster: Any = hessboost.train(self.params, self.matrix, rounds, callbacks=[_Ticker(tick)])
        self.rounds = rounds
