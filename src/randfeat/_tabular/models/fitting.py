"""Tuning on some rows, scoring on the others, and refitting on all."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor

from randfeat._errors import InputError
from randfeat._estimators.classifier import RandomFeaturesClassifier
from randfeat._estimators.inputs import resolve_family
from randfeat._estimators.memory import working_bytes
from randfeat._estimators.regressor import RandomFeaturesRegressor
from randfeat._estimators.state import Model, export_state
from randfeat._machine import require_memory
from randfeat._tabular.models.model import TableModel, outliers_already_named
from randfeat._tabular.models.scale import TargetScale, log_target
from randfeat._tabular.reading.labelled import LabelledTable
from randfeat._tabular.reading.options import Task
from randfeat._tabular.reading.schema import Schema
from randfeat._tabular.reading.split import EncodedTable, fit_encoder
from randfeat._tabular.reading.table import Array

_TUNED = ("gamma", "alpha", "learning_rate", "sampling")
_OF_ONE_FAMILY = ("gamma", "learning_rate", "sampling", "solver", "pool", "leak")


def build(task: Task, seed: int, **given: Any) -> Model:
    """The task's estimator. Settings that are None keep their defaults.

    The features are "auto", or else ReLUs if a setting is given that belongs to a single family.
    """
    given = {name: value for name, value in given.items() if value is not None}
    single = [name for name in _OF_ONE_FAMILY if name in given]
    default = "relu" if single or {"alpha", "max_iter"} & set(given) else "auto"
    if given.setdefault("features", default) == "auto" and single:
        raise InputError(
            f"--{single[0].replace('_', '-')} does not apply to --features auto; "
            "leave it out, or name a family such as relu"
        )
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
    # The encoder has clipped and scaled the columns already.
    estimator = kind(scaling="none", random_state=seed, **given)
    try:
        estimator._validate_params()
        if estimator.features != "auto":
            resolve_family(estimator.features, estimator.leak, estimator.sampling)
    except ValueError as error:
        raise InputError(str(error)) from error
    return estimator


def require_memory_to_fit(estimator: Model, data: EncodedTable) -> None:
    """Refuse now what would fail at the refit, which is the largest step."""
    rows, width = len(data.x_train) + len(data.x_test), data.x_train.shape[1]
    size, outputs = estimator.n_components, max(len(data.classes), 1)
    solver = "auto" if estimator.features == "auto" else estimator.solver
    work = working_bytes(rows, width, size, outputs, solver=solver, pool=estimator.pool)
    if estimator.solver == "sgd" and estimator.max_iter:  # the order of all epochs is drawn at once
        what = f"the order of {rows:,} rows in {estimator.max_iter:,} epochs"
        require_memory(16 * rows * estimator.max_iter, what, "lower --max-iter")
    require_memory(
        work + 2 * (data.x_train.nbytes + data.x_test.nbytes),
        f"a fit of {size:,} features to {rows:,} rows of {width:,} inputs",
        "lower --n-components, or use fewer rows or columns",
    )


def has_logarithm(data: LabelledTable) -> bool:
    """Whether the target is a quantity that is never negative."""
    return not data.schema.classes and bool(data.y.min() >= 0)


def on_skewed_target(data: LabelledTable) -> list[str]:
    """Suggest --log-target if the target is never negative and its mean is twice its median."""
    if not (has_logarithm(data) and data.y.mean() > 2 * (median := np.median(data.y)) > 0):
        return []
    return [
        f"{data.schema.target!r} is skewed: its mean is {data.y.mean():.4g} and its median "
        f"{median:.4g}. If relative errors matter more to you than means and totals, try "
        "--log-target."
    ]


def tune(
    estimator: Model, schema: Schema, data: EncodedTable, logarithm: bool = False
) -> TableModel:
    """The model of the training rows, which alone decide the settings."""
    scale = _fit(estimator, data.x_train, data.y_train, logarithm, data.groups, data.times)
    return TableModel(schema, data.encoder, estimator, scale)


def chosen(estimator: Model) -> dict[str, Any]:
    """The tuned settings that the solver has. With "auto", each fit makes its own choices."""
    if estimator.features == "auto":
        return {"features": "auto"} | ({"alpha": estimator.alpha_} if estimator.alpha_ else {})
    settings = {name: getattr(estimator, f"{name}_") for name in _TUNED}
    return {name: value for name, value in settings.items() if value is not None}


def finish(tuned: TableModel, data: LabelledTable, rows_seen: int) -> TableModel:
    """The model of all the file's rows, with the settings already chosen."""
    if rows_seen == len(data.y):
        return tuned
    rows = np.arange(len(data.y))
    encoder, y = fit_encoder(data, rows), data.y
    estimator = clone(tuned.estimator).set_params(**chosen(tuned.estimator))
    x = encoder.transform(data.columns, rows)
    scale = _fit(estimator, x, y, tuned.scale.logarithm, data.groups, data.times)
    return TableModel(data.schema, encoder, estimator, scale)


def _fit(
    estimator: Model,
    x: Array,
    y: Array,
    logarithm: bool,
    groups: Array | None = None,
    times: Array | None = None,
) -> TargetScale:
    """Fit the estimator, and return the way from its outputs to predictions."""
    with outliers_already_named():
        estimator.fit(x, log_target(y) if logarithm else y, groups=groups, times=times)
        # Such a model would not load again.
        if not all(np.isfinite(array).all() for array in export_state(estimator)[1].values()):
            raise InputError("training broke down; leave --gamma and --alpha to be tuned")
        if logarithm:
            return TargetScale.logarithmic(y, estimator.predict(x))
    return TargetScale.plain(y) if is_regressor(estimator) else TargetScale()
