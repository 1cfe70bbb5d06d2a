"""Tables whose rows repeat, which are grown on one row of each kind."""

import numpy as np
import pytest

from adagbdt_ext import history

from ..support import STOCK, assert_scores_match, fit, simulate


def repeated(distinct, rows=40_000, noise=1):
    x, y = simulate(distinct)
    rng = np.random.default_rng(0)
    drawn = rng.integers(distinct, size=rows)
    return x[drawn], y[drawn] + rng.normal(0, noise, rows)


@pytest.mark.parametrize(
    "params",
    [{}, {"min_data_in_leaf": 900}, {"bagging_fraction": 0.6, "bagging_freq": 1}, {"path_smooth": 50}],
)
def test_copies_count_as_rows(params):
    x, y = repeated(400)
    ours, stock = (fit(x, y, params | side, rounds=5) for side in ({"sample_size": 1.0}, STOCK))
    np.testing.assert_allclose(ours.predict(x), stock.predict(x), atol=1e-5)
    assert_scores_match(ours, x)


def test_no_large_sample_is_drawn_of_few_distinct_rows():
    x, y = repeated(500, noise=5)
    blurred = x + np.random.default_rng(1).normal(0, 0.1, x.shape)
    merged, apart = (
        history(fit(table, y, {"sample_size": "gain"}))["rows"][1:] / len(y) for table in (x, blurred)
    )
    assert (merged == 1).all() and 0.25 < np.median(apart) < 0.8
