"""A classifier numbers many labels in one pass, with the result of LightGBM's own way."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest

from .support import simulate

X, Y = simulate(10_000, columns=4)
GRADE = np.digitize(Y, [0, 1.5])
NAMES = np.array(["pear", "apple", "fig"])[GRADE]
QUICK = {"boosting_type": "adagbdt", "n_estimators": 2, "num_leaves": 4, "n_jobs": 1, "verbose": -1}


@pytest.mark.parametrize(
    "y",
    [
        Y > 0,
        (5 - 3 * GRADE).astype(np.int8),
        GRADE.astype(np.float32),
        NAMES,
        NAMES.astype(object),
        pd.Series(NAMES, index=np.arange(len(Y))[::-1]),
        pd.Series(NAMES, dtype=pd.CategoricalDtype(["unused", "pear", "fig", "apple"])),
        pd.Series(GRADE, dtype="Int64"),
        pd.Series(Y > 0, dtype="boolean"),
    ],
    ids=lambda y: str(y.dtype),
)
@pytest.mark.parametrize("balance", [None, "balanced", "first"])
def test_classes_and_model_are_lightgbms(y, balance, monkeypatch):
    check, checked = lgb.sklearn._LGBMCheckClassificationTargets, []
    monkeypatch.setattr(
        lgb.sklearn, "_LGBMCheckClassificationTargets", lambda y: checked.append(len(y)) or check(y)
    )
    weights = {np.asarray(y)[0]: 3} if balance == "first" else balance
    ours, stock = (lgb.LGBMClassifier(class_weight=weights, **QUICK) for _ in range(2))
    ours.fit(X, y)
    lgb.LGBMClassifier.fit.__wrapped__(stock, X, y)
    assert checked[0] < 10 < checked[1]
    np.testing.assert_array_equal(ours.classes_, stock.classes_, strict=True)
    assert ours.booster_.model_to_string() == stock.booster_.model_to_string()


@pytest.mark.filterwarnings("ignore:The argument 'eval_set'")
@pytest.mark.parametrize(("x", "name"), [(X, "training"), (X.copy(), "valid_0")])
def test_the_training_labels_may_also_validate(x, name):
    assert list(lgb.LGBMClassifier(**QUICK).fit(X, NAMES, eval_set=[(x, NAMES)]).evals_result_) == [name]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (Y, "continuous"),
        (GRADE / 2, "continuous"),
        (np.r_[np.nan, GRADE[1:]], "NaN"),
        (np.r_[GRADE, 1], "inconsistent"),
    ],
)
def test_bad_labels_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        lgb.LGBMClassifier(**QUICK).fit(X, y)


def test_labels_in_another_byte_order():
    x, y = simulate(12_000)
    model = lgb.LGBMClassifier(boosting_type="adagbdt", n_estimators=2, verbose=-1)
    assert model.fit(x, (y > 0).astype(">i4")).classes_.tolist() == [0, 1]
