"""What the workers of a Dask estimator must have in common: the classes, and the validation results."""

from collections.abc import Callable
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier, LGBMModel

from adagbdt_ext import releases
from adagbdt_ext.params import selects_adagbdt
from adagbdt_ext.shard_metrics import EvaluateTogether


def train_together(stock: Callable[..., LGBMModel], **job: Any) -> LGBMModel:
    """Wraps `lightgbm.dask._train`."""
    if not selects_adagbdt(job["params"]):
        return stock(**job)
    if job["model_factory"] is LGBMClassifier:
        job["model_factory"] = _classifier_for(job["client"], job["label"])
    if sets := releases.validation_sets(job):
        job |= _shared_evaluation(job, len(sets))
    return stock(**job)


def _classifier_for(client: Any, label: Any) -> type[LGBMClassifier]:
    """LightGBM has each worker number the classes that its own shard holds. A shard that lacks one then
    trains on wrong labels, or builds another number of trees per round and hangs the cluster.
    """
    from dask import delayed  # optional, as is scikit-learn
    from sklearn.preprocessing import LabelEncoder

    parts = label.to_delayed()  # an array for a Dask array, a list for a data frame
    found = [delayed(np.unique)(part) for part in getattr(parts, "flat", parts)]
    encoder = LabelEncoder().fit(np.concatenate(client.compute(found, sync=True)))

    class ShardClassifier(LGBMClassifier):
        def __setattr__(self, name: str, value: Any) -> None:
            super().__setattr__(name, encoder if name == "_le" else value)

        def fit(self, *args: Any, eval_X: Any = None, eval_y: Any = None, **kwargs: Any) -> Any:
            if eval_y:  # LightGBM passes these labels on without numbering them
                kwargs |= {"eval_X": eval_X, "eval_y": tuple(map(encoder.transform, eval_y))}
            return super().fit(*args, **kwargs)

    return ShardClassifier


def _shared_evaluation(job: dict[str, Any], sets: int) -> dict[str, Any]:
    """Names are always given, since a worker without rows of one set would number the others wrongly."""
    names = list(job.get("eval_names") or [])
    names += [f"valid_{index}" for index in range(len(names), sets)]
    metrics = job.get("eval_metric") or []
    metrics = metrics if isinstance(metrics, list) else [metrics]
    together = EvaluateTogether(names[:sets], [metric for metric in metrics if callable(metric)])
    return {
        "eval_names": names,
        "eval_metric": [metric for metric in metrics if not callable(metric)],
        "callbacks": [together, *(job.get("callbacks") or [])],
    }
