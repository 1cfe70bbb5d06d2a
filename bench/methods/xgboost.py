"""XGBoost: hist, exact (pre-sorted) and gradient-based sampling, mapped to grow LightGBM's trees."""

import json
import math
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np
import xgboost as xgb

from bench.config.params import listed
from bench.data.store import Part
from bench.methods.base import Learner, Predicted, Script, Unsupported, check_names
from bench.methods.settings import number

OBJECTIVES = {
    "binary": "binary:logistic",
    "softmax": "multi:softprob",
    "ova": "binary:logistic",  # on one label column per class
    "regression": "reg:squarederror",
    "regression_l1": "reg:absoluteerror",
    "quantile": "reg:quantileerror",
    "poisson": "count:poisson",
    "gamma": "reg:gamma",
    "tweedie": "reg:tweedie",
    "cross_entropy": "reg:logistic",
    "ranking": "rank:ndcg",
}
# The setting that shapes an objective, in LightGBM's words and in XGBoost's.
SHAPES = {
    "quantile": ("alpha", "quantile_alpha"),
    "tweedie": ("tweedie_variance_power", "tweedie_variance_power"),
    "poisson": ("poisson_max_delta_step", "max_delta_step"),
    "ranking": ("lambdarank_truncation_level", "lambdarank_num_pair_per_sample"),
}
METRICS = {  # or one that is best in the same round
    **dict.fromkeys(("l2", "rmse", "r2"), "rmse"),
    **dict.fromkeys(("binary_logloss", "cross_entropy", "kullback_leibler"), "logloss"),
    "l1": "mae",
    "auc": "auc",
    "average_precision": "aucpr",
    "binary_error": "error",
    "poisson": "poisson-nloglik",
    "gamma": "gamma-nloglik",
    "gamma_deviance": "gamma-deviance",
    "multi_logloss": "mlogloss",
    "multi_error": "merror",
}
MAIN_NAMES = {
    "eta": "learning_rate",
    "lambda": "reg_lambda",
    "alpha": "reg_alpha",
    "min_split_loss": "gamma",
}
# Arguments of the scikit-learn wrapper that a booster would ignore.
WRAPPER_ONLY = {
    "callbacks",
    "early_stopping_rounds",
    "enable_categorical",
    "feature_types",
    "feature_weights",
    "importance_type",
    "missing",
}
NATIVE_ONLY = {
    "lambdarank_normalization",
    "lambdarank_num_pair_per_sample",
    "lambdarank_pair_method",
    "max_cached_hist_node",
    "ndcg_exp_gain",
}
RESERVED = {"nthread", "n_jobs", "seed", "random_state", "n_estimators", "objective", "num_class"}


class XGBoost(Learner):
    packages: ClassVar[tuple[str, ...]] = ("xgboost",)
    takes_offset = takes_tables = True
    library: ClassVar[Any] = xgb
    objectives: ClassVar[dict[str, str]] = OBJECTIVES
    # Settings that mean the same here, by LightGBM's name: the name here, and the type.
    same: ClassVar[dict[str, tuple[str, type]]] = {
        "bagging_fraction": ("subsample", float),
        "feature_fraction_bynode": ("colsample_bynode", float),
        "max_cat_to_onehot": ("max_cat_to_onehot", int),
        "max_cat_threshold": ("max_cat_threshold", int),
    }

    @classmethod
    def check(cls, params: dict[str, Any]) -> None:
        known = {*xgb.XGBModel().get_params(), *MAIN_NAMES, *NATIVE_ONLY} - WRAPPER_ONLY
        check_names(params, sorted(known), RESERVED)

    def resolve(self) -> dict[str, Any]:
        setup, tree, name = self.setup, self.setup.tree, type(self).__name__
        own = {MAIN_NAMES.get(key, key): value for key, value in setup.params.items()}
        if own.get("booster", "gbtree") != "gbtree":
            raise Unsupported(f"the {own['booster']} booster has no loss by round")
        if "boosting" in self.unread:
            raise Unsupported(f"LightGBM's {self.unread['boosting']} has no match in {name}")
        # Else OMP_NUM_THREADS, which Dask's workers set to 1, caps the booster's own nthread.
        xgb.set_config(nthread=setup.threads)
        params: dict[str, Any] = {
            "tree_method": "hist",
            "grow_policy": "lossguide",
            "max_leaves": tree.num_leaves,
            "max_depth": tree.max_depth or 0,
            "max_bin": tree.max_bin,
            **self._steps(),
            "colsample_bytree": tree.feature_fraction,
            **self._sampling_and_constraints(),
            "nthread": setup.threads,
            "seed": setup.seed,
        }
        if tree.min_data_in_leaf:
            self.notes.append(f"{name} has no minimum number of rows per leaf.")
        if setup.data.categorical:
            self.notes.append(f"{name} lacks LightGBM's guards against rare categories, such as cat_smooth.")
        if "subsample" in params and "subsample" in own:
            self._note_replaced(["bagging_fraction"])
        if own.get("tree_method") == "exact":
            params = self._level_wise(params)
        return self._objective() | params | self._metric() | own

    def _objective(self) -> dict[str, Any]:
        setup = self.setup
        if setup.objective not in self.objectives:
            raise Unsupported(f"{type(self).__name__} has no {setup.objective} objective")
        params: dict[str, Any] = {"objective": self.objectives[setup.objective]}
        if setup.objective == "softmax":
            params["num_class"] = setup.data.classes
        for objective, (theirs, ours) in SHAPES.items():
            self.unread.pop(theirs, None)  # under another objective LightGBM ignores it too
            if objective == setup.objective:
                value = number(setup.job.params, theirs)
                params[ours] = int(value) if objective == "ranking" else value
        if setup.balance is not None:
            if setup.objective == "ova":
                raise Unsupported(f"{type(self).__name__} cannot weight each class against the rest")
            params["scale_pos_weight"] = float(setup.balance[1] / setup.balance[0])
        self.unread.pop("scale_pos_weight", None)
        self.unread.pop("is_unbalance", None)
        return params

    def _steps(self) -> dict[str, float]:
        """What depends on the size of gradients and hessians, which differ from LightGBM's by a factor."""
        setup, tree, classes = self.setup, self.setup.tree, self.setup.data.classes
        # The softmax hessian is 2p(1-p) here and K/(K-1) p(1-p) in LightGBM. The ranking one is doubled.
        curvature = 2 * (classes - 1) / classes if setup.objective == "softmax" else 1.0
        curvature *= 2 if setup.objective == "ranking" else 1
        # XGBoost leaves negative rows at weight 1, where is_unbalance may raise them.
        weight = 1.0 if setup.balance is None else 1 / float(setup.balance.flat[0])
        params = {
            "learning_rate": tree.learning_rate * curvature,
            "min_child_weight": tree.min_sum_hessian_in_leaf * curvature * weight,
            "reg_lambda": tree.lambda_l2 * curvature * weight,
        }
        optional = {"lambda_l1": ("reg_alpha", weight), "min_gain_to_split": ("gamma", weight / curvature)}
        if setup.objective != "poisson":  # whose own setting has this name here
            optional["max_delta_step"] = ("max_delta_step", 1 / curvature)
        given = {name: float(self.unread.pop(name)) for name in optional if name in self.unread}
        return params | {optional[name][0]: value * optional[name][1] for name, value in given.items()}

    def _sampling_and_constraints(self) -> dict[str, Any]:
        unread, params = self.unread, {}
        for theirs, (ours, kind) in self.same.items():
            if theirs in unread:
                params[ours] = kind(unread.pop(theirs))
        if int(unread.pop("bagging_freq", 1)) > 1:
            self.notes.append(f"{type(self).__name__} draws a new bag every round.")
        if signs := unread.pop("monotone_constraints", None):
            params["monotone_constraints"] = f"({','.join(map(str, listed(signs)))})"
        if groups := unread.pop("interaction_constraints", None):
            params["interaction_constraints"] = (
                f"[{groups}]" if isinstance(groups, str) else json.dumps(groups)
            )
        return params

    def _metric(self) -> dict[str, str]:
        settings = self.setup.job.params
        position = min(map(int, listed(settings.get("eval_at", 1))))
        names = METRICS | {name: f"{name}@{position}" for name in ("ndcg", "map")}
        names["tweedie"] = f"tweedie-nloglik@{number(settings, 'tweedie_variance_power')}"
        if self.setup.objective == "quantile":
            names["quantile"] = "quantile"
        metric = self._stops_on(type(self).__name__, {} if self.setup.objective == "ova" else names)
        return {"eval_metric": metric} if metric else {}

    def _level_wise(self, params: dict[str, Any]) -> dict[str, Any]:
        if self.setup.data.categorical:
            raise Unsupported("XGBoost's exact method has no native categories")
        depth = self.setup.tree.max_depth or math.ceil(math.log2(self.setup.tree.num_leaves))
        self.notes.append(f"The exact method grows by level, to depth {depth}, and sorts in its first round.")
        unused = ("grow_policy", "max_leaves", "max_bin")
        return {key: value for key, value in params.items() if key not in unused} | {"max_depth": depth}

    def _columns_of(self, rows: Part) -> dict[str, Any]:
        """What a matrix holds besides the features."""
        data = self.setup.data
        if rows.group is not None and rows.weight is not None:
            raise Unsupported(f"{type(self).__name__} weights whole queries, not rows")
        labels = rows.y[:, None] == np.arange(data.classes) if self.setup.objective == "ova" else rows.y
        columns = {"label": labels, "weight": rows.weight, "base_margin": rows.offset, "group": rows.group}
        return columns | self._types(rows.x)

    def _types(self, x: Any = None) -> dict[str, Any]:
        data = self.setup.data
        if not data.categorical or hasattr(x, "columns"):
            return {"enable_categorical": True} if data.categorical else {}
        types = ["c" if column in data.categorical else "q" for column in range(data.features)]
        return {"feature_types": types, "enable_categorical": True}

    def _matrix(self, rows: Part, validation: bool = False) -> Any:
        options = self._columns_of(rows) | {"nthread": self.setup.threads}
        if self.params["tree_method"] != "hist" or validation:  # binning those rows would gain nothing
            return xgb.DMatrix(rows.x, **options)
        return xgb.QuantileDMatrix(rows.x, max_bin=self.params["max_bin"], **options)

    def _margins(self, x: Any, rounds: range, start: np.ndarray | None = None) -> np.ndarray:
        """Adds the rounds to `start`, or else to the model's intercept, which an offset replaces."""
        if start is None and self.setup.data.has_offset:
            start = np.zeros(x.shape[0], np.float32)
        return self._predict(x, iteration_range=(rounds.start, rounds.stop), base_margin=start)

    def _predict(self, x: Any, **options: Any) -> np.ndarray:
        return self.booster.inplace_predict(x, predict_type="margin", **options)

    def run_job(self, script: Script) -> Predicted:
        job, watch = self.setup.job, script.watch
        if job.folds:
            raise Unsupported("cross-validation is timed for LightGBM's methods only")
        with watch.stage("binning"):
            self.matrix = self._matrix(script.train)
            valid = [(self._matrix(script.valid, validation=True), "valid")] if script.valid else []
        options = {"evals": valid, "early_stopping_rounds": job.early_stopping, "verbose_eval": False}
        scored: dict[str, dict[str, list[float]]] = {}
        with watch.calls(xgb.Booster, "eval_set", "validation"):
            rounds = self.setup.tree.rounds
            self.booster = self.library.train(
                self.params, self.matrix, rounds, evals_result=scored, **options
            )
        self.rounds = max(map(len, scored["valid"].values())) if valid else rounds
        kept = self.booster.best_iteration + 1 if job.early_stopping else rounds
        with watch.stage("prediction"):
            return Predicted(self._margins(script.test_x, range(kept)), self.rounds, kept)

    def bin(self, train: Part) -> None:
        self.matrix = self._matrix(train)
        self.rounds = 0
        self.total: Any = None

    def grow(self, rounds: int, tick: Callable[[], None]) -> None:
        if not self.rounds:
            self.booster = xgb.Booster(self.params, [self.matrix])
        for _ in range(rounds):
            self.booster.update(self.matrix, self.rounds)
            self.rounds += 1
            tick()

    def scores(self, x: Any, rounds: range) -> Iterator[np.ndarray]:
        for index in rounds:
            self.total = self._margins(x, range(index, index + 1), self.total)
            yield self.total

    def rows_used(self) -> list[float] | None:
        """XGBoost keeps hessian sums, not counts, so the size of a sample cannot be read back."""
        return [float(self.matrix.num_row())] * self.rounds if self.params.get("subsample", 1) == 1 else None

    def recipe(self, rounds: int) -> str:
        labels, name = "y_one_hot" if self.setup.objective == "ova" else "y", self.library.__name__
        extra = self._row_arguments("base_margin") + "".join(f", {k}={v}" for k, v in self._types().items())
        training = (
            f"model = {name}.train(params, {name}.DMatrix(X, {labels}{extra}), num_boost_round={rounds})"
        )
        return self._python(f"import {name}", training)
