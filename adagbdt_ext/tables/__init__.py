"""Hooks for the calls that read a table: binning and prediction. See docs/tables.md."""

from lightgbm import Booster, Dataset, LGBMModel, basic, engine

from adagbdt_ext import releases
from adagbdt_ext.tables import binning, folds, prediction
from adagbdt_ext.wrapping import wrap


def install() -> None:
    wrap(Dataset, "_lazy_init", binning.lazy_init)
    Dataset.label = binning.LabelWhenRead()  # type: ignore[assignment]
    wrap(Dataset, "_Dataset__init_from_np2d", binning.from_array)
    wrap(Dataset, releases.ARROW_CONSTRUCTOR, binning.from_table)
    for form in ("csr", "csc"):
        wrap(Dataset, f"_Dataset__init_from_{form}", binning.from_table)
    wrap(Dataset, "get_feature_name", binning.feature_names)
    wrap(Dataset, "subset", folds.subset)
    wrap(engine, "_make_n_folds", folds.make_folds)
    wrap(Booster, "predict", prediction.predict)
    wrap(Booster, "refit", prediction.refit)
    wrap(basic._InnerPredictor, "predict", prediction.leaves_for_refit)
    wrap(Dataset, "_set_init_score_by_predictor", prediction.score_initial_model)
    wrap(LGBMModel, "_process_params", prediction.estimator_params)
