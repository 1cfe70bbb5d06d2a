"""Loss and metrics from raw scores, the same for every method.

The loss is needed after every round, so it is plain NumPy: scikit-learn's takes several times as long.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import lightgbm as lgb
import numpy as np
from sklearn import metrics

from bench.config.job import Job
from bench.config.params import is_true, listed
from bench.data.store import Part
from bench.methods.settings import number
from bench.trials.losses import MEANS, POINTWISE, softplus

NDCG_AT = 10
RANKING, MULTICLASS = ("ranking", "rank_xendcg"), ("softmax", "ova")
SQUARE_ROOTED = ("regression", "regression_l1", "fair", "quantile", "mape")  # others ignore reg_sqrt
# What shapes a metric, or the link from a raw score to a prediction.
METRIC_SETTINGS = (
    *("alpha", "fair_c", "tweedie_variance_power", "sigmoid", "reg_sqrt"),
    *("eval_at", "label_gain", "multi_error_top_k", "auc_mu_weights"),
)


def row_weights(rows: Part, by_class: np.ndarray | None) -> np.ndarray | None:
    if by_class is None:
        return rows.weight
    return by_class[rows.y.astype(np.intp)] * (1 if rows.weight is None else rows.weight)


class Scorer:
    """Takes raw scores without the offset. Class weights count in the loss, and not in the metrics."""

    def __init__(
        self,
        objective: str,
        test: Part,
        job: Job | None = None,
        by_class: np.ndarray | None = None,
        balance: np.ndarray | None = None,
    ) -> None:
        self.objective, self.test, self.job, self.balance = objective, test, job or Job(), balance
        self.loss_weight = row_weights(test, by_class)
        if balance is not None and objective == "binary":
            self.loss_weight = row_weights(replace(test, weight=self.loss_weight), balance)
        name = POINTWISE[objective].name if objective in POINTWISE else "log loss"
        name = f"1 - NDCG@{NDCG_AT}" if objective in RANKING else name
        self.loss_name = name if by_class is None and balance is None else f"class-weighted {name}"

    def loss(self, scores: np.ndarray) -> float:
        scores, y = self._linked(scores), self.test.y
        if not np.isfinite(scores).all():
            return np.nan
        if self.objective in RANKING:
            return 1 - self._ndcg(scores)
        if self.objective == "cross_entropy_lambda" and self.test.weight is not None:
            # Here a weight is an exposure, which raises the chance of an event.
            rate = np.maximum(self.test.weight * softplus(scores), np.finfo(float).tiny)
            return float(np.mean((1 - y) * rate - y * np.log(-np.expm1(-rate))))
        if self.objective in POINTWISE:
            with np.errstate(over="ignore", invalid="ignore"):
                values = POINTWISE[self.objective].of(self._labels, scores, self.job.params)
            mean = float(np.average(values, weights=self.loss_weight))
            return mean**0.5 if self.objective == "regression" else mean
        own = np.arange(len(scores)), y.astype(np.intp)
        if self.balance is not None:  # each class against the rest, weighted as in training
            losses = softplus(scores) * self.balance[:, 0]
            losses[own] = softplus(-scores[own]) * self.balance[own[1], 1]
            return float(np.average(losses.sum(axis=1), weights=self.loss_weight))
        if self.objective == "ova":  # one sigmoid per class, scaled to sum to one
            scores = -softplus(-scores)
        shifted = scores - scores.max(axis=1, keepdims=True)
        return float(np.average(np.log(np.exp(shifted).sum(axis=1)) - shifted[own], weights=self.loss_weight))

    @cached_property
    def _labels(self) -> np.ndarray:
        return self.test.y.astype(np.float64)

    def _whole(self, scores: np.ndarray) -> np.ndarray:
        scores = np.asarray(scores, dtype=np.float64)
        if scores.ndim != 1 + (self.objective in MULTICLASS) or len(scores) != len(self.test.y):
            raise ValueError(f"scores of shape {scores.shape} do not fit {len(self.test.y)} test rows")
        return scores if self.test.offset is None else scores + self.test.offset

    def _linked(self, scores: np.ndarray) -> np.ndarray:
        """On the objective's usual scale, whatever `sigmoid` and `reg_sqrt` made of it."""
        scores, settings = self._whole(scores), self.job.params
        if self.objective in ("binary", "ova") and "sigmoid" in settings:
            return scores * number(settings, "sigmoid")
        squared = is_true(settings.get("reg_sqrt")) and self.objective in SQUARE_ROOTED
        return scores * np.abs(scores) if squared else scores

    def asked(self, scores: np.ndarray, objective: dict[str, Any]) -> dict[str, float]:
        """The job's own metrics. LightGBM computes them, so they are the figures that the user knows."""
        if not self.job.metrics:
            return {}
        settings = {name: value for name, value in self.job.params.items() if name in METRIC_SETTINGS}
        params = objective | settings | {"metric": self.job.metrics, "verbosity": -1}
        test, start = self.test, self._whole(scores)
        columns: dict[str, Any] = {"weight": test.weight, "group": test.group, "init_score": start}
        rows = lgb.Dataset(np.zeros((len(start), 1)), test.y, params=params, **columns)
        return {name: float(value) for _, name, value, *_ in lgb.Booster(params, rows).eval_train()}

    def metrics(self, scores: np.ndarray) -> dict[str, float]:
        """The task's usual ones."""
        scores, y, weight = self._linked(scores), self.test.y, self.test.weight
        if self.objective in RANKING:
            return {"ndcg": self._ndcg(scores)}
        if self.objective in POINTWISE and self.objective != "binary":
            means = MEANS.get(self.objective, np.asarray)(scores)
            return {
                "r2": metrics.r2_score(y, means, sample_weight=weight),
                "mae": self._mean(np.abs(means - y)),
            }
        if self.objective == "binary":
            auc = metrics.roc_auc_score(y, scores, sample_weight=weight) if y.min() < y.max() else np.nan
            return {"auc": auc, "accuracy": self._mean((scores > 0) == y)}
        predicted = scores.argmax(axis=1)
        return {
            "macro_f1": metrics.f1_score(y, predicted, average="macro", sample_weight=weight),
            "accuracy": self._mean(predicted == y),
        }

    def _mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.test.weight))

    def _ndcg(self, scores: np.ndarray) -> float:
        """As LightGBM has it: gains of 2^label - 1, and 1 for a query with nothing relevant."""
        ideal = self._ideal_dcg
        return float(np.divide(self._dcg(scores), ideal, out=np.ones_like(ideal), where=ideal > 0).mean())

    @cached_property
    def _ideal_dcg(self) -> np.ndarray:
        return self._dcg(self._gains)

    def _dcg(self, scores: np.ndarray) -> np.ndarray:
        """Tied rows share their discounts, so that a file sorted by relevance gives nothing away."""
        sizes = self.test.group
        assert sizes is not None
        query = np.repeat(np.arange(len(sizes)), sizes)
        order = np.lexsort((-scores, query))
        rank = np.arange(len(query)) - (np.cumsum(sizes) - sizes)[query]
        discount = np.where(rank < NDCG_AT, 1 / np.log2(rank + 2), 0)
        tie = np.cumsum((rank == 0) | (np.diff(scores[order], prepend=0) != 0)) - 1
        shared = (np.bincount(tie, discount) / np.bincount(tie))[tie]
        return np.bincount(query, self._gains[order] * shared)

    @cached_property
    def _gains(self) -> np.ndarray:
        given = np.array(listed(self.job.params.get("label_gain", [])), dtype=float)
        return given[self.test.y.astype(np.intp)] if given.size else 2.0**self._labels - 1
