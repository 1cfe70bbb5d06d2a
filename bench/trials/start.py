"""What both kinds of measurement start from: the rows, the learner and the scorer."""

import mmap
from dataclasses import replace

import numpy as np

from bench.config.job import Job
from bench.config.params import is_true
from bench.config.schema import Tree
from bench.data.store import Part, holdout, load
from bench.methods.base import Setup
from bench.methods.lightgbm import lightgbm_objective
from bench.methods.settings import number
from bench.trials.learners import import_learner
from bench.trials.scoring import Scorer, row_weights
from bench.trials.trial import Trial


class Start:
    def __init__(self, trial: Trial, rounds: int | None = None) -> None:
        inputs, job = trial.inputs, Job(**trial.inputs.job)
        train, self.test = load(trial.data)
        if inputs.validation:  # a tuning step, which must not see the test rows
            train, self.test = holdout(train, inputs.validation)
        self.valid: Part | None = None
        if job.validation:
            train, self.valid = holdout(train, job.validation)

        tree = Tree.model_validate(inputs.tree | ({"rounds": rounds} if rounds else {}))
        setup = Setup(trial.data, tree, inputs.params, inputs.seed, inputs.threads, job, name=inputs.series)
        setup = replace(setup, balance=_balance(setup, train.y))
        by_class = _class_weights(setup, train.y)
        self.train = replace(train, weight=row_weights(train, by_class))
        self.learner = import_learner(inputs.learner, trial.search_path)(setup)
        self.scorer = Scorer(setup.objective, self.test, job, by_class, setup.balance)

    def asked(self, scores: np.ndarray) -> dict[str, float]:
        return self.scorer.asked(scores, lightgbm_objective(self.learner.setup))


def _class_weights(setup: Setup, y: np.ndarray) -> np.ndarray | None:
    """The estimators' `class_weight`, by class."""
    given, classes = setup.job.class_weight, setup.data.classes
    if given == "balanced":
        return len(y) / classes / np.maximum(np.bincount(y.astype(np.intp), minlength=classes), 1)
    return np.array([given[str(index)] for index in range(classes)]) if isinstance(given, dict) else None


def _balance(setup: Setup, y: np.ndarray) -> np.ndarray | None:
    """The weights that LightGBM's binary objective gives to negative and positive rows."""
    unbalanced, scale = (
        is_true(setup.job.params.get("is_unbalance")),
        number(setup.job.params, "scale_pos_weight"),
    )
    if setup.objective not in ("binary", "ova") or (scale == 1 and not unbalanced):
        return None
    positives = np.bincount(y.astype(np.intp), minlength=setup.data.classes)
    counts = np.maximum(np.column_stack([len(y) - positives, positives]), 1)
    weights = counts.max(axis=1, keepdims=True) / counts if unbalanced else np.ones(counts.shape)
    weights[:, 1] *= scale
    return weights[1] if setup.objective == "binary" else weights


def page_in(part: Part) -> None:
    """Touch every page of the mapped data, so that no method pays for the disk."""
    arrays = [part.x] if isinstance(part.x, np.ndarray) else [part.x.data, part.x.indices]
    for array in (*arrays, part.y):
        array.reshape(-1)[:: mmap.PAGESIZE // array.itemsize].copy()
