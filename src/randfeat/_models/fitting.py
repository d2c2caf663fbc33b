"""Tuning on some rows, scoring on the others, and refitting on all."""

from typing import Any

import numpy as np
from sklearn.base import clone

from randfeat._errors import InputError
from randfeat._estimators.classifier import RandomFeaturesClassifier
from randfeat._estimators.inputs import resolve_family
from randfeat._estimators.memory import working_bytes
from randfeat._estimators.regressor import RandomFeaturesRegressor
from randfeat._estimators.state import Model
from randfeat._machine import require_memory
from randfeat._models.model import TableModel
from randfeat._models.scores import Scores, score
from randfeat._tables.labelled import Labelled
from randfeat._tables.options import Task
from randfeat._tables.split import Split, fit_encoder
from randfeat._tables.table import Array

_TUNED = ("gamma", "alpha", "learning_rate", "sampling")


def build(task: Task, seed: int, **given: Any) -> Model:
    """The task's estimator. Settings that are None keep their defaults."""
    given = {name: value for name, value in given.items() if value is not None}
    if task == "regression" and (given.get("solver") == "logistic" or "class_weight" in given):
        option = "--class-weight" if "class_weight" in given else "--solver logistic"
        raise InputError(
            f"{option} is for classification, and the task is regression; "
            "leave it out, or pass --task classification"
        )
    unused = "alpha" if given.get("solver") == "sgd" else "learning_rate"
    if unused in given:
        need = "does not apply to" if unused == "alpha" else "needs"
        raise InputError(f"--{unused.replace('_', '-')} {need} --solver sgd")
    kind = RandomFeaturesClassifier if task == "classification" else RandomFeaturesRegressor
    # The encoder has scaled each column with care; standardising again would undo that.
    estimator = kind(scaling="global", random_state=seed, **given)
    try:
        estimator._validate_params()
        resolve_family(estimator.features, estimator.leak, estimator.sampling)
    except ValueError as error:
        raise InputError(str(error)) from error
    return estimator


def require_room(estimator: Model, data: Split) -> None:
    """Refuse now what would fail at the refit, which is the largest step."""
    rows, width = len(data.x_train) + len(data.x_test), data.x_train.shape[1]
    size, outputs = estimator.n_components, max(len(data.classes), 1)
    work = working_bytes(rows, width, size, outputs, solver=estimator.solver, pool=estimator.pool)
    if estimator.solver == "sgd" and estimator.max_iter:  # the order of all epochs is drawn at once
        what = f"the order of {rows:,} rows in {estimator.max_iter:,} epochs"
        require_memory(16 * rows * estimator.max_iter, what, "lower --max-iter")
    require_memory(
        work + 2 * (data.x_train.nbytes + data.x_test.nbytes),
        f"a fit of {size:,} features to {rows:,} rows of {width:,} inputs",
        "lower --n-components, or use fewer rows or columns",
    )


def tune(estimator: Model, data: Split) -> Scores:
    """Fit to the training rows, which alone decide the settings, and score the held-out ones."""
    _fit(estimator, data.x_train, data.y_train, data)
    return score(data, estimator.predict(data.x_test))


def chosen(estimator: Model) -> dict[str, Any]:
    """The tuned settings that the solver has."""
    settings = {name: getattr(estimator, f"{name}_") for name in _TUNED}
    return {name: value for name, value in settings.items() if value is not None}


def finish(tuned: Model, data: Labelled, rows_seen: int) -> TableModel:
    """The model of all the file's rows, with the settings already chosen."""
    rows = np.arange(len(data.y))
    encoder, y, _ = fit_encoder(data, rows)
    if rows_seen < len(rows):
        tuned = clone(tuned).set_params(**chosen(tuned))
        _fit(tuned, encoder.transform(data.columns, rows), y, data)
    return TableModel(data.schema, encoder, tuned)


def _fit(estimator: Model, x: Array, y: Array, data: Split | Labelled) -> None:
    estimator.fit(x, y, groups=data.groups, times=data.times)
    if not np.isfinite(estimator.coef_).all():  # such a model would not load again
        raise InputError("training broke down; leave --gamma and --alpha to be tuned")
