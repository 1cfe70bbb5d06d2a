"""With every row, our stages must do what LightGBM's do, up to ties and rounding."""

import numpy as np
import pytest

from adagbdt_ext import history

from ..support import STOCK, add_awkward_columns, fit, labels_for, simulate, tree_fields

EVERY_ROW = {"sample_size": 1.0}
CHOICES = {
    "num_leaves": [2, 7, 31, 80],
    "max_bin": [7, 63, 255, 256, 700],
    "zero_as_missing": [False, False, True],
    "use_missing": [True, True, True, False],
    "enable_bundle": [True, True, False],
    "lambda_l1": [0, 0, 2.5],
    "lambda_l2": [0, 0, 10],
    "max_depth": [-1, -1, 4],
    "min_gain_to_split": [0, 0, 8],
    "max_cat_to_onehot": [4, 4, 64],
    "cat_l2": [0, 10],
    "min_data_per_group": [10, 100],
}


def splits(tree):
    """In the order of growth: the feature, and the rows that went to each side."""

    def rows(node):
        return tree["internal_count"][node] if node >= 0 else tree["leaf_count"][~node]

    sides = zip(tree["left_child"].astype(int), tree["right_child"].astype(int), strict=True)
    return [(f, sorted(map(rows, pair))) for f, pair in zip(tree["split_feature"], sides, strict=True)]


def assert_same_tree(x, y, params, **dataset):
    """Returns the number of splits compared. Trees may part only where two gains are tied."""
    ours, stock = (fit(x, y, params | side, rounds=1, **dataset) for side in (EVERY_ROW, STOCK))
    assert set(history(ours)["grower"]) == {"fast"}
    mine, theirs = tree_fields(ours)[0], tree_fields(stock)[0]
    rounding = 1e-7 * theirs["split_gain"].sum()
    for index, (a, b) in enumerate(zip(splits(mine), splits(theirs), strict=False)):
        assert mine["split_gain"][index] == pytest.approx(theirs["split_gain"][index], rel=1e-3, abs=rounding)
        if a != b:
            return index
    assert mine["num_leaves"] == theirs["num_leaves"]
    np.testing.assert_allclose(ours.predict(x), stock.predict(x), atol=1e-5)
    return len(mine["split_gain"])


@pytest.mark.parametrize("seed", range(60))
def test_random_settings(seed):
    rng = np.random.default_rng(seed)
    x, y = add_awkward_columns(*simulate(int(rng.integers(300, 3000)), seed=seed), seed)
    params = {name: values[rng.integers(len(values))] for name, values in CHOICES.items()}
    weight = rng.uniform(0.2, 3, len(y)) if seed % 3 == 0 else None
    # Under weights LightGBM guesses row counts bin by bin, and its guess for a few rows can even be negative.
    params |= {"min_data_in_leaf": 15} if weight is None else {"min_data_in_leaf": 0, "min_child_weight": 40}
    if seed % 5 == 0:
        params["feature_contri"] = rng.uniform(0.3, 1, x.shape[1]).tolist()
    assert assert_same_tree(x, y, params, weight=weight, categorical_feature=[6] if seed % 4 else []) > 0


@pytest.mark.parametrize("most_left", [3, 32, 400])
def test_thousands_of_categories(most_left):
    x, y = simulate(60_000)
    rng = np.random.default_rng(0)
    for column, count in ((4, 3000), (5, 1200)):
        x[:, column] = rng.integers(count, size=len(y))
        y += 3 * rng.normal(size=count)[x[:, column].astype(int)]
    params = {"max_cat_threshold": most_left, "min_data_per_group": 10}
    assert assert_same_tree(x, y, params, categorical_feature=[4, 5]) == 30


def signs(rng, columns):
    directions = rng.integers(-1, 2, columns)
    directions[6] = 0  # the categories
    return directions.tolist()


CONSTRAINTS = {
    "monotone": lambda rng, n: {"monotone_constraints": signs(rng, n)},
    "penalty": lambda rng, n: {"monotone_constraints": signs(rng, n), "monotone_penalty": rng.uniform(0, 3)},
    "interaction": lambda rng, n: {
        "interaction_constraints": [rng.permutation(n)[:9].tolist() for _ in "abc"]
    },
    "smoothing": lambda rng, _: {"path_smooth": rng.uniform(1, 100)},
    "step": lambda rng, _: {"max_delta_step": rng.uniform(0.3, 3)},
    "quantized": lambda rng, _: {
        "use_quantized_grad": True,
        "stochastic_rounding": False,
        "num_grad_quant_bins": rng.integers(8, 60),
    },
}


# Not monotone with smoothing, where LightGBM sometimes takes a split that runs the wrong way.
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("names", [*CONSTRAINTS, "monotone+interaction+step", "smoothing+step"])
def test_nodes_carry_their_constraints(names, seed):
    rng = np.random.default_rng(seed)
    x, y = add_awkward_columns(*simulate(2000, seed=seed), seed)
    params = {"lambda_l1": rng.choice([0, 3]), "lambda_l2": rng.choice([0, 10]), "min_gain_to_split": 1e-3}
    for name in names.split("+"):
        params |= CONSTRAINTS[name](rng, x.shape[1])
    assert assert_same_tree(x, y, params, categorical_feature=[6] if seed % 2 else []) > 0


@pytest.mark.parametrize("leaves", [300, 1100])
def test_many_leaves(leaves):
    x, y = simulate(12_000)
    params = {"num_leaves": leaves, "min_data_in_leaf": 5}
    assert assert_same_tree(x, y, params) > 30
    ours, stock = (fit(x, y, params | side, rounds=1) for side in (EVERY_ROW, STOCK))
    assert tree_fields(ours)[0]["num_leaves"] == leaves
    assert np.mean(np.abs(ours.predict(x) - stock.predict(x)) < 1e-5) > 0.98


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("objective", "options"),
    [
        ("binary", {}),
        ("binary", {"is_unbalance": True}),
        ("binary", {"scale_pos_weight": 4, "sigmoid": 0.6}),
        ("multiclass", {}),
        ("multiclassova", {"sigmoid": 2, "is_unbalance": True}),
    ],
)
def test_vector_gradients(objective, options, weighted):
    x, y = simulate(4099)
    label, params = labels_for(objective, y)
    rng = np.random.default_rng(0)
    start = rng.normal(0, 2, (len(y), params.get("num_class", 1))).squeeze()
    start[:40] *= 40  # far past where exp() leaves a float
    dataset = {"init_score": start, "weight": rng.uniform(0, 2, len(y)) if weighted else None}
    params |= options | {"num_leaves": 6, "min_data_in_leaf": 0, "min_sum_hessian_in_leaf": 20}
    ours, stock = (fit(x, label, params | side, rounds=3, **dataset) for side in (EVERY_ROW, STOCK))
    np.testing.assert_allclose(ours.predict(x, raw_score=True), stock.predict(x, raw_score=True), atol=2e-5)
    for mine, theirs in zip(tree_fields(ours), tree_fields(stock), strict=True):
        np.testing.assert_allclose(np.sort(mine["leaf_weight"]), np.sort(theirs["leaf_weight"]), rtol=1e-4)
