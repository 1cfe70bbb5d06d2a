"""LightGBM's scikit-learn estimators with the sampler switched on and its parameters spelled out."""

from typing import Any

from lightgbm import LGBMClassifier, LGBMRanker, LGBMRegressor

from adagbdt_ext.exporting import introduce_to_onnxmltools
from adagbdt_ext.hooks import register
from adagbdt_ext.params import DEFAULTS, NAME, selects_adagbdt, without_sampler


class _Sampled:
    """Has no `get_params`: LightGBM's own looks past such a mixin for the parent's parameters."""

    def __init__(
        self,
        *,
        boosting_type: str = NAME,
        sample_size: str | float = DEFAULTS["sample_size"],
        row_sampling: str = DEFAULTS["row_sampling"],
        error: float = DEFAULTS["error"],
        confidence: float = DEFAULTS["confidence"],
        gain_error: float = DEFAULTS["gain_error"],
        feature_sampling: str | None = DEFAULTS["feature_sampling"],
        remain_feature_fraction: float | None = DEFAULTS["remain_feature_fraction"],
        **kwargs: Any,
    ) -> None:
        self.sample_size = sample_size
        self.row_sampling = row_sampling
        self.error = error
        self.confidence = confidence
        self.gain_error = gain_error
        self.feature_sampling = feature_sampling
        self.remain_feature_fraction = remain_feature_fraction
        super().__init__(boosting_type=boosting_type, **kwargs)  # type: ignore[call-arg]

    def _process_params(self, stage: str) -> dict[str, Any]:
        """Every fit and every prediction passes here, in whichever process it runs."""
        register()
        params = super()._process_params(stage)  # type: ignore[misc]
        # A search may try gbdt too, which would warn of parameters that the user never set.
        return params if selects_adagbdt(params) else without_sampler(params)


class AdaGBDTClassifier(_Sampled, LGBMClassifier):
    """`LGBMClassifier` with `boosting_type="adagbdt"`. Takes its parameters and the sampler's."""


class AdaGBDTRegressor(_Sampled, LGBMRegressor):
    """`LGBMRegressor` with `boosting_type="adagbdt"`. Takes its parameters and the sampler's."""


class AdaGBDTRanker(_Sampled, LGBMRanker):
    """`LGBMRanker` with `boosting_type="adagbdt"`. Takes its parameters and the sampler's."""


introduce_to_onnxmltools(AdaGBDTClassifier, AdaGBDTRegressor, AdaGBDTRanker)
