"""Every objective with a simulated label of its kind, and adagbdt's held-out metric beside gbdt's."""

from functools import cache

import lightgbm as lgb
import numpy as np
from scipy.special import expit

import adagbdt_ext

COLUMNS, QUERY_ROWS = 20, 20


def squared_error(scores, data):
    return scores - np.asarray(data.get_label()), np.ones_like(scores)


RANKING = {"metric": "ndcg", "eval_at": [10]}
# The kind of label and the parameters. The metric is the objective's own unless one is named.
CASES = {
    "L2": ("real", {"objective": "regression"}),
    "L1": ("real", {"objective": "regression_l1"}),
    "Huber": ("real", {"objective": "huber"}),
    "Fair": ("real", {"objective": "fair"}),
    "quantile": ("real", {"objective": "quantile", "alpha": 0.8}),
    "MAPE": ("amount", {"objective": "mape"}),
    "Poisson": ("count", {"objective": "poisson"}),
    "gamma": ("amount", {"objective": "gamma", "metric": "gamma_deviance"}),
    "Tweedie": ("claims", {"objective": "tweedie"}),
    "binary": ("event", {"objective": "binary"}),
    "binary, is_unbalance": ("event", {"objective": "binary", "is_unbalance": True}),
    "binary, scale_pos_weight": ("event", {"objective": "binary", "scale_pos_weight": 3}),
    "binary, sigmoid": ("event", {"objective": "binary", "sigmoid": 0.5}),
    "cross-entropy": ("share", {"objective": "cross_entropy"}),
    "cross-entropy, lambda": ("share", {"objective": "cross_entropy_lambda"}),
    "softmax": ("grade", {"objective": "multiclass", "num_class": 3}),
    "one-against-all": ("grade", {"objective": "multiclassova", "num_class": 3}),
    "lambdarank": ("grade", {"objective": "lambdarank", **RANKING}),
    "rank_xendcg": ("grade", {"objective": "rank_xendcg", **RANKING}),
    "custom (L2)": ("real", {"objective": squared_error, "metric": "l2"}),
}


@cache
def simulate(rows, seed):
    """Features, and a label of each kind from one smooth signal with interactions."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, COLUMNS), dtype=np.float32)
    # Columns 2 and 3 also act alone. Greedy trees find a bare product by luck, which would swamp the result.
    signal = x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3] / 2 + x[:, 2:10].sum(axis=1) / 4
    noisy, mean = signal + rng.normal(size=rows), np.exp(signal / 2)
    count = rng.poisson(mean)
    return x, {
        "real": noisy,
        "amount": 2 * mean * rng.gamma(4, 1 / 4, rows),
        "count": count,
        "claims": rng.gamma(count),
        "event": rng.random(rows) < expit(signal - 1.5),
        "share": rng.binomial(4, expit(signal)) / 4,
        "grade": np.digitize(noisy, [0, 1.5]),
    }


def compare(case, rows, rounds, **settings):
    """By what share of gbdt's metric adagbdt's is worse, and the share of the rows that it drew."""
    kind, params = CASES[case]
    params = {"verbose": -1, "seed": 1, **params, **settings}
    group = np.full(rows // QUERY_ROWS, QUERY_ROWS) if "eval_at" in params else None
    (x, labels), (test_x, test_labels) = simulate(rows, 0), simulate(rows, 1)
    train = lgb.Dataset(x, labels[kind], group=group, params={"verbose": -1})
    test = train.create_valid(test_x, test_labels[kind], group=group, params={"verbose": -1})
    boosters = [
        lgb.train(params | {"boosting": boosting}, train, rounds, keep_training_booster=True)
        for boosting in ("gbdt", "adagbdt")
    ]
    stock, ours = (booster.eval(test, "test")[0][2] for booster in boosters)
    shortfall = (ours - stock) / abs(stock) * (-1 if "eval_at" in params else 1)
    return shortfall, adagbdt_ext.history(boosters[1])["rows"].mean() / rows
