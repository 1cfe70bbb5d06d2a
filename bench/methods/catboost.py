"""CatBoost: set to grow the others' leaf-wise trees, with and without sampling, or left at its defaults."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import catboost
import numpy as np
import pandas as pd

from bench.config.params import listed
from bench.data.store import Part
from bench.methods.base import Learner, Predicted, Script, Unsupported, check_names
from bench.methods.settings import number

OBJECTIVES = {
    "binary": "Logloss",
    "softmax": "MultiClass",
    "ova": "MultiClassOneVsAll",
    "regression": "RMSE",
    "cross_entropy": "CrossEntropy",
    "ranking": "LambdaMart:type=Exp",  # gains of 2^label - 1, as the others and the loss have them
    "regression_l1": "MAE",
    "mape": "MAPE",
    "quantile": "Quantile:alpha={alpha}",
    "huber": "Huber:delta={alpha}",
    "poisson": "Poisson",
    "tweedie": "Tweedie:variance_power={tweedie_variance_power}",
}
# The others need CatBoost's own way to find leaf values: percentiles, or several damped steps.
ONE_NEWTON_STEP = ("binary", "softmax", "ova", "regression", "cross_entropy", "ranking")
METRICS = {  # or one that is best in the same round
    **dict.fromkeys(("l2", "rmse", "r2"), "RMSE"),
    **dict.fromkeys(("binary_error", "multi_error"), "Accuracy"),
    "binary_logloss": "Logloss",
    "auc": "AUC",
    "average_precision": "PRAUC",
    "multi_logloss": "MultiClass",
}
UNBINDING_DEPTH = 64
DEPEND_ON_ROUNDS = ("leaf_estimation_iterations", "max_ctr_complexity")  # CatBoost's defaults for these do
RESERVED = {
    *("thread_count", "random_seed", "random_state", "loss_function", "objective"),
    *("iterations", "n_estimators", "num_boost_round", "num_trees"),
}


@dataclass
class _Ticker:
    tick: Callable[[], None]
    go_on: bool = True

    def after_iteration(self, _info: Any) -> bool:
        self.tick()
        return self.go_on


def _depending_on_rounds(model: catboost.CatBoost) -> dict[str, Any]:
    used = model.get_all_params()
    return {name: used[name] for name in DEPEND_ON_ROUNDS if name in used}


class CatBoost(Learner):
    packages = ("catboost",)
    takes_offset = takes_tables = True
    resumable = False  # continuing a model first applies it to every training row

    @classmethod
    def check(cls, params: dict[str, Any]) -> None:
        check_names(params, inspect.signature(catboost.CatBoostClassifier).parameters, RESERVED)

    def resolve(self) -> dict[str, Any]:
        setup, tree = self.setup, self.setup.tree
        if setup.data.task == "multiclass":
            self.notes.append("CatBoost grows one tree a round for all classes, the others one per class.")
        if "boosting" in self.unread:
            raise Unsupported(f"LightGBM's {self.unread['boosting']} has no match in CatBoost")
        params = {
            **self._objective(),
            "border_count": tree.max_bin - 1,
            "learning_rate": tree.learning_rate,
            **self._tree_params(),
            "thread_count": setup.threads,
            "random_seed": setup.seed,
            "logging_level": "Silent",
            "allow_writing_files": False,
        }
        params |= setup.params
        if params.get("bootstrap_type") == "No" and "bagging_fraction" in self.unread:
            params |= {"bootstrap_type": "Bernoulli", "subsample": float(self.unread.pop("bagging_fraction"))}
            if int(self.unread.pop("bagging_freq")) > 1:
                self.notes.append("CatBoost draws a new bag every round.")
        return params

    def _objective(self) -> dict[str, Any]:
        setup, settings = self.setup, self.setup.job.params
        if setup.objective not in OBJECTIVES:
            raise Unsupported(f"CatBoost has no {setup.objective} objective")
        shapes = {name: number(settings, name) for name in ("alpha", "tweedie_variance_power")}
        params: dict[str, Any] = {"loss_function": OBJECTIVES[setup.objective].format(**shapes)}
        if setup.balance is not None:
            if setup.objective == "ova":
                raise Unsupported("CatBoost cannot weight each class against the rest")
            params["class_weights"] = setup.balance.tolist()
        for name in (*shapes, "scale_pos_weight", "is_unbalance"):
            self.unread.pop(name, None)
        position = min(map(int, listed(settings.get("eval_at", 1))))
        names = METRICS | {"ndcg": f"NDCG:top={position};type=Exp", "map": f"MAP:top={position}"}
        if setup.objective in ("poisson", "tweedie", "ova"):  # its other metrics would misread the raw scores
            names = {}
        elif setup.data.task == "regression":
            names |= {"l1": "MAE", "mape": "MAPE"}
        if metric := self._stops_on("CatBoost", names | {setup.objective: params["loss_function"]}):
            params["eval_metric"] = metric
        return params

    def _tree_params(self) -> dict[str, Any]:
        setup, tree = self.setup, self.setup.tree
        self.notes.append("CatBoost has no minimum hessian per leaf.")
        if tree.min_data_in_leaf:
            self.notes.append(
                "CatBoost limits the rows of a node that it splits, so it gets twice the minimum."
            )
        features = tree.feature_fraction * float(self.unread.pop("feature_fraction_bynode", 1))
        if tree.feature_fraction < 1:
            self.notes.append("CatBoost draws its features for each split, not for each tree.")
        params: dict[str, Any] = {
            "grow_policy": "Lossguide",
            "max_leaves": tree.num_leaves,
            "depth": tree.max_depth or min(tree.num_leaves - 1, UNBINDING_DEPTH),
            "min_data_in_leaf": max(2 * tree.min_data_in_leaf, 1),
            "l2_leaf_reg": tree.lambda_l2,
            "rsm": features,
            # Variance gains without noise and one Newton step per leaf, as in the other libraries.
            "score_function": "L2",
            "random_strength": 0,
        }
        if setup.objective in ONE_NEWTON_STEP:
            params |= {"leaf_estimation_method": "Newton", "leaf_estimation_iterations": 1}
        if setup.objective == "huber":  # LightGBM takes its hessian for 1. The true one is 0 for large errors
            params |= {"leaf_estimation_method": "Gradient", "leaf_estimation_iterations": 1}
        if setup.objective in ("binary", "regression", "cross_entropy") and not setup.data.has_offset:
            params["boost_from_average"] = self.unread.pop("boost_from_average", None) is None
        return params

    def bin(self, train: Part) -> None:
        self.pool = self._labelled(train)
        shared = {name: self.params[name] for name in ("border_count", "random_seed", "thread_count")}
        self.pool._quantize(shared)  # the public quantize() takes no thread count, and uses every core

    def _labelled(self, rows: Part) -> catboost.Pool:
        queries = None if rows.group is None else np.repeat(np.arange(len(rows.group)), rows.group)
        start = None if rows.offset is None else np.array(rows.offset)[:, None]
        return self._pool(rows.x, label=rows.y, weight=rows.weight, group_id=queries, baseline=start)

    def _pool(self, x: Any, **columns: Any) -> catboost.Pool:
        categorical = self.setup.data.categorical  # CatBoost takes them only as whole numbers or text
        if isinstance(x, pd.DataFrame):
            x = x.copy(deep=False)
            for place in categorical:
                x.isetitem(place, x.iloc[:, place].cat.codes)
        elif not isinstance(x, np.ndarray):  # CatBoost refuses a sparse matrix that is read-only
            x = x.tocsc()
        elif categorical:
            x = pd.DataFrame(x).fillna(dict.fromkeys(categorical, -1)).astype(dict.fromkeys(categorical, int))
        return catboost.Pool(x, cat_features=categorical or None, thread_count=self.setup.threads, **columns)

    def _model(self, rounds: int, validated: bool = False) -> catboost.CatBoost:
        # metric_period keeps CatBoost from scoring the training rows on the clock.
        return catboost.CatBoost(
            self.params | {"iterations": rounds, "metric_period": 1 if validated else rounds}
        )

    def run_job(self, script: Script) -> Predicted:
        job, watch, rounds = self.setup.job, script.watch, self.setup.tree.rounds
        if job.folds:
            raise Unsupported("cross-validation is timed for LightGBM's methods only")
        with watch.stage("binning"):
            self.bin(script.train)
            valid = self._labelled(script.valid) if script.valid else None
        self.model = self._model(rounds, validated=valid is not None)
        stopping = {"early_stopping_rounds": job.early_stopping, "use_best_model": bool(job.early_stopping)}
        self.model.fit(self.pool, eval_set=valid, **stopping)
        if valid is not None:
            self.notes.append("In CatBoost's job, validation counts as training: one call does both.")
            rounds = max(map(len, self.model.evals_result_["validation"].values()))
        with watch.stage("prediction"):
            scores = self.model.predict(self._pool(script.test_x), thread_count=self.setup.threads)
        return Predicted(scores, rounds, self.model.tree_count_)

    def settle(self) -> float:
        """CatBoost changes its algorithm at 200 iterations. Extra rounds must not carry it across."""
        nominal = self._model(self.setup.tree.rounds)
        nominal.fit(self.pool, callbacks=[_Ticker(lambda: None, go_on=False)])
        self.params |= _depending_on_rounds(nominal)
        return 0.0

    def grow(self, rounds: int, tick: Callable[[], None]) -> None:
        self.model = self._model(rounds)
        self.model.fit(self.pool, callbacks=[_Ticker(tick)])

    def scores(self, x: Any, rounds: range) -> Iterator[np.ndarray]:
        if rounds.start == 0:
            self.stages = self.model.staged_predict(self._pool(x), thread_count=self.setup.threads)
        for _ in rounds:
            yield next(self.stages)

    def rows_used(self) -> list[float] | None:
        """CatBoost's leaf weights cover every row, so the size of a sample cannot be read back."""
        if self.params.get("bootstrap_type") != "No":
            return None
        return [float(self.pool.num_row())] * self.model.tree_count_

    def recipe(self, rounds: int) -> str:
        extra = self._row_arguments("baseline", "sample_weight", "group_id=query")
        if self.setup.data.categorical:
            extra += f", cat_features={self.setup.data.categorical}"
        length = {"iterations": rounds} | _depending_on_rounds(self.model)
        training = f"model = catboost.CatBoost(params | {length})\nmodel.fit(X, y{extra})"
        if self.setup.data.categorical:
            training = f"# CatBoost takes cat_features only as integers, with -1 for missing.\n{training}"
        return self._python("import catboost", training)


class CatBoostDefault(CatBoost):
    """The symmetric trees that CatBoost is built for."""

    def _tree_params(self) -> dict[str, Any]:
        self.notes.append(
            "catboost-default grows symmetric trees at CatBoost's own settings. "
            "Of the tree settings it takes only the rounds, the learning rate and max_bin."
        )
        return {}
