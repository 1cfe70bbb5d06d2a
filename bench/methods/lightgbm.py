"""Stock LightGBM: gbdt, quantized gradients, GOSS and bagging."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, ClassVar

import lightgbm as lgb
import numpy as np

from bench.config.params import is_true, spellings
from bench.data.store import Part
from bench.methods.base import Learner, Predicted, Script, Setup, Unsupported, check_names
from bench.methods.settings import BAGGING, departures

OBJECTIVES = {
    "softmax": "multiclass",
    "ova": "multiclassova",
    "ranking": "lambdarank",
}  # others keep their names
# The harness chooses the threads, seeds and rounds, and has to know what a raw score means.
RESERVED = {
    *("num_threads", "seed", "num_iterations", "early_stopping_round"),
    *("objective", "num_class", "sigmoid", "reg_sqrt"),
}
TREES_PER_PASS = 16  # enough to share the cost of reading a row, and few enough to stay in the cache


def lightgbm_objective(setup: Setup) -> dict[str, Any]:
    classes = {"num_class": setup.data.classes} if setup.data.task == "multiclass" else {}
    return {"objective": OBJECTIVES.get(setup.objective, setup.objective), **classes}


class LightGBM(Learner):
    packages: ClassVar[tuple[str, ...]] = ("lightgbm",)
    takes_offset = takes_tables = True
    imports = "import lightgbm as lgb"
    extra_params: ClassVar[Collection[str]] = ()

    @classmethod
    def check(cls, params: dict[str, Any]) -> None:
        names = spellings()
        reserved = [alias for alias, name in names.items() if name in RESERVED]
        check_names(params, [*names, *cls.extra_params], reserved)

    def resolve(self) -> dict[str, Any]:
        setup = self.setup
        # LightGBM prefers a main name to its alias, which would undo the override.
        own = {spellings().get(key, key): value for key, value in setup.params.items()}
        self.unread.clear()
        return {
            **lightgbm_objective(setup),
            **setup.tree.model_dump(exclude={"rounds", "multiclass"}, exclude_none=True),
            **self._shared(own),
            **({"metric": setup.job.metrics} if setup.job.metrics else {}),
            "num_threads": setup.threads,
            "seed": setup.seed,
            "verbosity": -1,
            **own,
        }

    def _shared(self, own: dict[str, Any]) -> dict[str, Any]:
        """The job's settings, less a way of drawing rows that cannot go with this method's."""
        shared = self.setup.job.params
        changed = departures(shared)
        replaced = [name for name in changed if own.get(name, shared[name]) != shared[name]]
        if self._excludes_bagging(own):
            replaced += [name for name in BAGGING if name in changed]
        elif "data_sample_strategy" in changed and self._draws_rows(own):
            replaced.append("data_sample_strategy")
        self._note_replaced(replaced)
        return {name: value for name, value in shared.items() if name not in replaced}

    def _excludes_bagging(self, own: dict[str, Any]) -> bool:
        """LightGBM 4.7.0 sums a bagged root's quantized gradients over the wrong rows, and can then abort."""
        quantized = is_true(own.get("use_quantized_grad")) and not self._draws_rows(own)
        return quantized or own.get("data_sample_strategy") == "goss"

    def _draws_rows(self, own: dict[str, Any]) -> bool:
        return "bagging_fraction" in own

    def _dataset(self, rows: Part, reference: lgb.Dataset | None = None) -> lgb.Dataset:
        by_place = not hasattr(rows.x, "columns") and self.setup.data.categorical
        return lgb.Dataset(
            rows.x,
            rows.y,
            reference=reference,
            weight=rows.weight,
            group=rows.group,
            init_score=rows.offset,
            categorical_feature=by_place or "auto",
            params=self.params,
        )

    def run_job(self, script: Script) -> Predicted:
        job, watch = self.setup.job, script.watch
        params = self.params | ({"early_stopping_round": job.early_stopping} if job.early_stopping else {})
        train, rounds = self._dataset(script.train), self.setup.tree.rounds
        ticks: list[Any] = []
        options: dict[str, Any] = {"callbacks": [lambda state: ticks.append(state.iteration)]}
        with (
            watch.calls(lgb.Dataset, "construct", "binning"),
            watch.calls(lgb.Booster, "eval_valid", "validation"),
        ):
            if job.folds:
                options |= {
                    "nfold": job.folds,
                    "stratified": self.setup.data.task in ("binary", "multiclass"),
                }
                folds: Any = lgb.cv(
                    params, train, rounds, seed=self.setup.seed, return_cvbooster=True, **options
                )
                boosters, best = folds["cvbooster"].boosters, folds["cvbooster"].best_iteration
            else:
                valid = [self._dataset(script.valid, train)] if script.valid else None
                boosters = [lgb.train(params, train, rounds, valid_sets=valid, **options)]
                best = boosters[0].best_iteration
        # Cross-validation ends with its own scores. The folds predict only so that its loss can be compared.
        with watch.stage(None if job.folds else "prediction"):
            threads = self.setup.threads
            scores: list[Any] = [
                booster.predict(script.test_x, num_iteration=best, raw_score=True, num_threads=threads)
                for booster in boosters
            ]
        with watch.stage(None):
            self.booster = boosters[0]
            self.ends = list(range(self.booster.current_iteration() + 1))
            return Predicted(np.mean(scores, axis=0), len(ticks), best if best > 0 else len(ticks))

    def bin(self, train: Part) -> None:
        if (boosting := self.params.get("boosting")) in ("dart", "rf", "random_forest"):
            raise Unsupported(f"{boosting} rescales earlier trees, so it has no loss by round")
        if is_true(self.params.get("linear_tree")):
            raise Unsupported("the loss by round is computed from constant leaves, not linear ones")
        self.dataset = self._dataset(train).construct()
        self.ends = [0]  # iterations in the model after each round: one that finds no split adds none
        self.total: Any = 0.0

    def grow(self, rounds: int, tick: Callable[[], None]) -> None:
        if len(self.ends) == 1:
            self.booster = lgb.Booster(self.params, self.dataset)
        for _ in range(rounds):
            self.booster.update()
            self.ends.append(self.booster.current_iteration())
            tick()

    def scores(self, x: Any, rounds: range) -> Iterator[np.ndarray]:
        outputs = self._outputs(x, range(self.ends[rounds.start], self.ends[rounds.stop]))
        for index in rounds:
            if self.ends[index + 1] > self.ends[index]:
                self.total += next(outputs)
            yield self.total

    def _outputs(self, x: Any, iterations: range) -> Iterator[np.ndarray]:
        """What each iteration adds. Leaves of several trees at once cost a third of a `predict` for each."""
        classes = self.booster.num_model_per_iteration()
        values = iter(self._per_tree("leaf_value", iterations.start))
        step = max(TREES_PER_PASS // classes, 1)
        for first in iterations[::step]:
            count = min(step, iterations.stop - first)
            leaves = self.booster.predict(x, first, count, pred_leaf=True, num_threads=self.setup.threads)
            for trees in np.reshape(leaves, (-1, count, classes)).transpose(1, 2, 0):
                columns = [next(values)[leaf] for leaf in trees]
                yield np.column_stack(columns) if classes > 1 else columns[0]

    def _per_tree(self, field: str, first_iteration: int = 0) -> list[np.ndarray]:
        model = self.booster.model_to_string(start_iteration=first_iteration)
        return [np.array(line.split(), dtype=float) for line in re.findall(rf"\n{field}=(.*)", model)]

    def rows_used(self) -> list[float]:
        by_iteration = self._rows_by_iteration()
        return [float(by_iteration[min(end, len(by_iteration)) - 1]) for end in self.ends[1:]]

    def _rows_by_iteration(self) -> np.ndarray:
        """The leaf counts of a LightGBM tree add up to the rows that it was grown on."""
        trees = np.array([counts.sum() for counts in self._per_tree("leaf_count")])
        return trees.reshape(-1, self.booster.num_model_per_iteration()).mean(axis=1)

    def recipe(self, rounds: int) -> str:
        extra = self._row_arguments("init_score")
        if self.setup.data.categorical:
            extra += f", categorical_feature={self.setup.data.categorical}"
        training = f"model = lgb.train(params, lgb.Dataset(X, y{extra}), num_boost_round={rounds})"
        return self._python(self.imports, training)
