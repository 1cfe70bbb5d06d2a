"""Wall time of each call that a LightGBM script makes, adagbdt beside gbdt, on a simulated table of orders.

No constant of the sampler or the kernels was chosen on this table.
"""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
import typer
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.model_selection import GridSearchCV
from timing import seconds

import adagbdt_ext

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Orders:
    x: pd.DataFrame
    signal: Array
    amount: Array
    returned: Array


def simulate(rows: int) -> Orders:
    """Skewed amounts, counts, flags, gaps and three categorical columns."""
    rng = np.random.default_rng(rows)
    x = pd.DataFrame(
        {f"price{i}": rng.lognormal(3, 1, rows).round(2) for i in range(12)}
        | {f"count{i}": rng.poisson(1 + 2 * i, rows) for i in range(10)}
        | {f"flag{i}": rng.random(rows) < 0.4 / (1 + i) for i in range(6)}
        | {f"gap{i}": np.where(rng.random(rows) < 0.3, np.nan, rng.normal(size=rows)) for i in range(6)}
    )
    z = np.nan_to_num(((x - x.mean()) / x.std()).to_numpy(float))
    signal = np.tanh(z) @ rng.laplace(0, 0.3, z.shape[1]) + 0.5 * np.tanh(z[:, 0] * z[:, 14])
    for levels in (6, 40, 200):
        codes = rng.zipf(1.3, rows) % levels
        x[f"of{levels}"] = pd.Categorical.from_codes(codes, pd.Index([f"c{i}" for i in range(levels)]))
        signal += rng.normal(0, 0.3, levels)[codes]
    returned = rng.random(rows) < special.expit(signal - 1)
    return Orders(x, signal, signal + rng.normal(size=rows), returned)


def settings(kind: str, **more: Any) -> dict[str, Any]:
    return {"objective": "binary", "boosting": kind, "verbose": -1} | more


def train(orders: Orders, kind: str, rounds: int = 100, **more: Any) -> lgb.Booster:
    return lgb.train(settings(kind, **more), lgb.Dataset(orders.x, orders.returned), rounds)


trained = cache(train)


def classifier(kind: str, **more: Any) -> lgb.LGBMClassifier:
    return lgb.LGBMClassifier(boosting_type=kind, verbose=-1, **more)


def halves(orders: Orders) -> tuple[Any, ...]:
    cut = len(orders.x) * 4 // 5
    return orders.x[:cut], orders.returned[:cut], orders.x[cut:], orders.returned[cut:]


def fit_text_labels(orders: Orders, kind: str) -> object:
    labels = pd.Series(orders.returned).map({True: "returned", False: "kept"})
    return classifier(kind, class_weight="balanced").fit(orders.x, labels).predict(orders.x)


def fit_stopping_early(orders: Orders, kind: str) -> object:
    x, y, held_x, held_y = halves(orders)
    stop = lgb.early_stopping(10, verbose=False)
    return classifier(kind).fit(x, y, eval_X=held_x, eval_y=held_y, eval_metric="auc", callbacks=[stop])


def fit_weighted(orders: Orders, kind: str) -> object:
    model = lgb.LGBMRegressor(boosting_type=kind, verbose=-1)
    return model.fit(orders.x, orders.amount, orders.x["price0"]).predict(orders.x)


def fit_ranker(orders: Orders, kind: str) -> object:
    grades = np.digitize(orders.amount, [0.5, 1.5, 2.5])
    model = lgb.LGBMRanker(boosting_type=kind, verbose=-1, n_estimators=50)
    return model.fit(orders.x, grades, group=np.full(len(grades) // 25, 25))


def fit_many_classes(orders: Orders, kind: str) -> object:
    model = classifier(kind, n_estimators=2, reg_lambda=1)
    return model.fit(orders.x, pd.qcut(orders.amount, 100, labels=False)).predict(orders.x)


def search(orders: Orders, kind: str) -> object:
    grid = GridSearchCV(classifier(kind, n_estimators=30), {"num_leaves": [15, 63]}, cv=2, scoring="roc_auc")
    return grid.fit(orders.x, orders.returned)


def cross_validate(orders: Orders, kind: str) -> object:
    return lgb.cv(settings(kind), lgb.Dataset(orders.x, orders.returned), 30, nfold=3)


def own_objective(orders: Orders, kind: str) -> object:
    def squared(scores: Array, data: lgb.Dataset) -> tuple[Array, Array]:
        return scores - data.get_label(), np.ones_like(scores)

    return lgb.train(settings(kind, objective=squared), lgb.Dataset(orders.x, orders.amount))


def own_metric(orders: Orders, kind: str) -> object:
    def brier(chances: Array, data: lgb.Dataset) -> tuple[str, float, bool]:
        return "brier", float(np.mean((chances - data.get_label()) ** 2)), False

    x, y, held_x, held_y = halves(orders)
    data = lgb.Dataset(x, y)
    return lgb.train(settings(kind), data, valid_sets=[data, data.create_valid(held_x, held_y)], feval=brier)


def decaying_rate(orders: Orders, kind: str) -> object:
    decay = lgb.reset_parameter(learning_rate=lambda round_: 0.2 * 0.99**round_)
    return lgb.train(settings(kind), lgb.Dataset(orders.x, orders.returned), callbacks=[decay])


def go_on(orders: Orders, kind: str) -> object:
    data = lgb.Dataset(orders.x, orders.returned)
    return lgb.train(settings(kind), data, 20, init_model=trained(orders, kind))


def from_csr(orders: Orders, kind: str) -> object:
    codes = np.stack([orders.x[name].cat.codes for name in ("of6", "of40", "of200")], axis=1)
    cells = np.ones(codes.size), np.add(codes, [0, 6, 46]).ravel(), np.arange(0, codes.size + 1, 3)
    x = sparse.hstack([sparse.csr_matrix(cells), orders.x.filter(like="count")], "csr")
    return lgb.train(settings(kind), lgb.Dataset(x, orders.returned)).predict(x)


CALLS: dict[str, Callable[[Orders, str], object]] = {
    "`train` and `predict`": lambda orders, kind: train(orders, kind).predict(orders.x),
    "the same on CSR": from_csr,
    "classifier, text labels, balanced": fit_text_labels,
    "classifier, early stopping on AUC": fit_stopping_early,
    "classifier, 100 classes": fit_many_classes,
    "regressor, weights": fit_weighted,
    "ranker": fit_ranker,
    "`GridSearchCV`": search,
    "`cv`": cross_validate,
    "your own objective": own_objective,
    "your own metric": own_metric,
    "a decaying learning rate": decaying_rate,
    "20 more rounds from `init_model`": go_on,
    "`refit`": lambda orders, kind: trained(orders, kind).refit(orders.x, orders.returned),
    "`pred_leaf`": lambda orders, kind: trained(orders, kind).predict(orders.x, pred_leaf=True),
    "`pred_contrib`, 2,000 rows": lambda orders, kind: trained(orders, kind).predict(
        orders.x[:2000], pred_contrib=True
    ),
    "pickle and load": lambda orders, kind: pickle.loads(pickle.dumps(trained(orders, kind))),
    "advanced monotone constraints": lambda orders, kind: train(
        orders, kind, 30, monotone_constraints=[1] + [0] * 36, monotone_constraints_method="advanced"
    ),
    "linear trees": lambda orders, kind: train(orders, kind, 30, linear_tree=True),
}


def main(small: int = 2000, large: int = 300_000, only: str = "") -> None:
    """Print a Markdown table. `only` keeps the calls whose names hold that text."""
    adagbdt_ext.register()
    tables, kinds = [simulate(small), simulate(large)], ("gbdt", "adagbdt")
    for orders in tables:
        for kind in kinds:
            trained(orders, kind)
    heads = "".join(f" gbdt s, {rows:,} simulated rows | adagbdt s | speed-up |" for rows in (small, large))
    print(f"| call |{heads}\n|---|{'--:|' * 6}")
    for name, call in CALLS.items():
        if only in name:
            pairs = [[seconds(0.5, call, orders, kind) for kind in kinds] for orders in tables]
            cells = "".join(f" {stock:.3f} | {ours:.3f} | {stock / ours:.1f}x |" for stock, ours in pairs)
            print(f"| {name} |{cells}", flush=True)


if __name__ == "__main__":
    typer.run(main)
