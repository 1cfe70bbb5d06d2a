from functools import partial

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics

from bench.config.job import Job
from bench.data.store import Part
from bench.trials.losses import MEANS
from bench.trials.scoring import Scorer


@pytest.mark.parametrize("weighted", [False, True])
def test_losses_agree_with_scikit_learn(weighted):
    rng = np.random.default_rng(0)
    scores, y = rng.normal(size=(300, 3)) * 3, rng.integers(0, 3, 300)
    weight = rng.random(300) if weighted else None

    def ours(objective, labels, values):
        return pytest.approx(Scorer(objective, Part(None, labels, weight)).loss(values))

    one, sigmoids = scores[:, 0], expit(scores)
    assert metrics.log_loss(y % 2, expit(one), sample_weight=weight) == ours("binary", y % 2, one)
    assert metrics.log_loss(y, softmax(scores, axis=1), sample_weight=weight) == ours("softmax", y, scores)
    shares = sigmoids / sigmoids.sum(axis=1, keepdims=True)
    assert metrics.log_loss(y, shares, sample_weight=weight) == ours("ova", y, scores)
    assert metrics.root_mean_squared_error(y, one, sample_weight=weight) == ours("regression", y, one)


@pytest.mark.parametrize(
    ("objective", "reference"),
    [
        ("regression_l1", metrics.mean_absolute_error),
        ("quantile", partial(metrics.mean_pinball_loss, alpha=0.3)),
        ("poisson", metrics.mean_poisson_deviance),
        ("gamma", metrics.mean_gamma_deviance),
        ("tweedie", partial(metrics.mean_tweedie_deviance, power=1.2)),
        *((name, None) for name in ("huber", "fair", "mape", "cross_entropy", "cross_entropy_lambda")),
    ],
)
def test_each_objectives_loss_agrees_with_scikit_learn_or_lightgbm(objective, reference):
    rng = np.random.default_rng(0)
    scores, offset, weight, y = rng.normal(size=300), rng.normal(size=300), rng.random(300), rng.random(300)
    y = y if "entropy" in objective else 4 * y
    job = Job(
        params={"alpha": 0.3, "tweedie_variance_power": 1.2, "fair_c": 2},
        metrics=[objective] * (not reference),
    )
    scorer = Scorer(objective, Part(None, y, weight, offset=offset), job)
    if reference:
        expected = reference(y, MEANS.get(objective, np.asarray)(scores + offset), sample_weight=weight)
    else:
        expected = scorer.asked(scores, {"objective": objective})[objective]
    assert scorer.loss(scores) == pytest.approx(expected, rel=1e-5)


def test_class_weights_count_in_the_loss_and_not_in_the_metrics():
    rng = np.random.default_rng(0)
    scores, y = rng.normal(size=300), rng.integers(0, 2, 300)
    job = Job(params={"sigmoid": 2}, metrics=["binary_logloss"])
    scorer = Scorer("binary", Part(None, y), job, by_class=np.array([2, 1]), balance=np.array([1, 3]))
    chances = expit(2 * scores)
    assert scorer.loss(scores) == pytest.approx(metrics.log_loss(y, chances, sample_weight=2 + y))
    asked = scorer.asked(scores, {"objective": "binary"})
    assert asked == {"binary_logloss": pytest.approx(metrics.log_loss(y, chances))}


def test_ndcg_agrees_with_scikit_learn_also_on_ties():
    rng = np.random.default_rng(0)
    sizes = np.array([15, 30, 12, 25])
    y, scores = rng.integers(0, 4, sizes.sum()), rng.integers(0, 5, sizes.sum()).astype(float)
    queries = zip(*(np.split(values, np.cumsum(sizes)[:-1]) for values in (y, scores)), strict=True)
    expected = np.mean([metrics.ndcg_score([2.0**labels - 1], [values], k=10) for labels, values in queries])
    assert Scorer("ranking", Part(None, y, group=sizes)).loss(scores) == pytest.approx(1 - expected)


def test_scores_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        Scorer("binary", Part(None, np.zeros(4))).loss(np.zeros((4, 1)))
