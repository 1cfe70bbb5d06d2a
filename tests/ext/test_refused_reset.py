import pytest
from lightgbm.basic import LightGBMError

from .support import fit, simulate


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        ({"cegb_penalty_split": 0.1}, "needs every row"),
        ({"error": 7}, "error must be"),
        ({"data_sample_strategy": "goss"}, "goss"),
        ({"max_bin": 15}, "max_bin"),
        ({"lambda_l2": -1}, "lambda_l2"),
        ({"monotone_constraints": [1, 0]}, "monotone_constraints"),
        ({"feature_contri": [1.0]}, "feature_contri"),
        ({"objective": "poisson"}, "negative"),
        ({"objective": "lambdarank"}, "query"),
        ({"objective": "no_such_loss"}, "no_such_loss"),
        ({"objective": "quantile", "monotone_constraints": [1] * 6}, "monotone_constraints"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_reset_parameter_changes_nothing(refused, message):
    x, y = simulate(1000)
    booster, untouched = (fit(x, y, rounds=1) for _ in range(2))
    with pytest.raises(LightGBMError, match=message):
        booster.reset_parameter({"learning_rate": 0.7, "num_leaves": 3, "sample_size": 0.6} | refused)
    assert booster.params == untouched.params
    for model in (booster, untouched):
        model.update()
        model.reset_parameter({"lambda_l1": 0.1}).update()  # which would apply anything left behind
    assert booster.model_to_string() == untouched.model_to_string()
