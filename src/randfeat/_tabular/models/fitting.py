"""The training steps of `randfeat fit`.

`build` makes an estimator from the command's flags, `tune` fits it to the training rows, and
`refit` refits it to all rows once the held-out rows have been scored.
"""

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
from randfeat._tabular.models.model import TableModel, silence_outlier_warnings
from randfeat._tabular.models.scale import TargetScale, log_target
from randfeat._tabular.reading.labelled import LabelledTable
from randfeat._tabular.reading.options import Task
from randfeat._tabular.reading.schema import Schema
from randfeat._tabular.reading.split import EncodedTable, fit_encoder
from randfeat._tabular.reading.table import Array

#: The hyperparameters that an estimator can tune. It stores each choice as, say, `gamma_`.
_TUNED = ("gamma", "alpha", "learning_rate", "sampling")
#: The settings that apply to a single family of features, and so not to the blend "auto".
_OF_ONE_FAMILY = ("gamma", "learning_rate", "sampling", "solver", "pool", "leak")


def build(task: Task, seed: int, **given: Any) -> Model:
    """Return an unfitted classifier or regressor for `task`, with `seed` as its `random_state`.

    `given` holds the estimator's arguments as the command's flags set them, and None keeps a
    default. If `features` is not given, it is "auto" (a blend of several families of features), or
    "relu" when a setting such as `gamma`, `alpha` or `solver` is given. Flags that contradict each
    other raise an `InputError`.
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
    is_sgd = given.get("solver") == "sgd"
    if is_sgd and "alpha" in given:
        raise InputError("--alpha does not apply to --solver sgd; leave one of the two out")
    if not is_sgd and "learning_rate" in given:
        raise InputError("--learning-rate needs --solver sgd; add that, or leave the rate out")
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
    """Raise an `InputError` if fitting `estimator` to all rows of `data` needs too much memory.

    The final refit, on training and held-out rows together, is the largest step of `randfeat fit`.
    Checking it first saves the user from waiting for a tuning that leads nowhere.
    """
    rows, width = len(data.x_train) + len(data.x_test), data.x_train.shape[1]
    size, outputs = estimator.n_components, max(len(data.classes), 1)
    solver = "auto" if estimator.features == "auto" else estimator.solver
    work = working_bytes(rows, width, size, outputs, solver=solver, pool=estimator.pool)
    if estimator.solver == "sgd" and estimator.max_iter:  # the order of all epochs is drawn at once
        what = f"shuffling {rows:,} rows for {estimator.max_iter:,} epochs"
        require_memory(16 * rows * estimator.max_iter, what, "lower --max-iter")
    require_memory(
        work + 2 * (data.x_train.nbytes + data.x_test.nbytes),
        f"a fit of {size:,} features to {rows:,} rows of {width:,} inputs",
        "lower --n-components, or use fewer rows or columns",
    )


def can_take_logarithm(data: LabelledTable) -> bool:
    """Return whether the target of `data` is numeric and non-negative, as `--log-target` needs."""
    return not data.schema.classes and bool(data.y.min() >= 0)


def notes_on_skewed_target(data: LabelledTable) -> list[str]:
    """Return a note that suggests `--log-target` if the target of `data` is skewed, or else [].

    A target counts as skewed if it is never negative and its mean is over twice its positive
    median.
    """
    if not can_take_logarithm(data):
        return []
    median = np.median(data.y)
    if not data.y.mean() > 2 * median > 0:
        return []
    return [
        f"{data.schema.target!r} is skewed: its mean is {data.y.mean():.4g} and its median "
        f"{median:.4g}. If relative errors matter more to you than means and totals, try "
        "--log-target."
    ]


def tune(
    estimator: Model, schema: Schema, data: EncodedTable, logarithm: bool = False
) -> TableModel:
    """Fit `estimator` in place to the training rows of `data`, tuning its hyperparameters on them.

    The held-out rows are not used. `schema` describes the table's columns, and is kept in the
    returned model for reading new files. With `logarithm`, the target's logarithm is fitted.
    """
    scale = _fit(estimator, data.x_train, data.y_train, logarithm, data.groups, data.times)
    return TableModel(schema, data.encoder, estimator, scale)


def chosen_settings(estimator: Model) -> dict[str, Any]:
    """Return the hyperparameters that the fitted `estimator` chose, as arguments for `set_params`.

    They are those of `gamma`, `alpha`, `learning_rate` and `sampling` that it uses. An estimator
    with `features="auto"` blends several families of features and tunes them anew in every fit, so
    its result has only `features` and, if it has one, the L2 penalty `alpha`.
    """
    if estimator.features == "auto":
        return {"features": "auto"} | ({"alpha": estimator.alpha_} if estimator.alpha_ else {})
    settings = {name: getattr(estimator, f"{name}_") for name in _TUNED}
    return {name: value for name, value in settings.items() if value is not None}


def refit(tuned: TableModel, data: LabelledTable, rows_seen: int) -> TableModel:
    """Refit the model `tuned` to all rows of `data`, with the hyperparameters that it chose.

    `rows_seen` is the number of rows that `tuned` was fitted to. If that is already all of them, as
    when the held-out rows came from a separate file, `tuned` is returned unchanged.
    """
    if rows_seen == len(data.y):
        return tuned
    rows = np.arange(len(data.y))
    encoder, y = fit_encoder(data, rows), data.y
    estimator = clone(tuned.estimator).set_params(**chosen_settings(tuned.estimator))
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
    """Fit `estimator` in place, and return the mapping from its outputs to the target's units.

    `x` holds the encoded rows and `y` their targets. With `logarithm`, log y is fitted. `groups` or
    `times` has a value for each row, and makes the tuning validate on whole groups or on the latest
    rows.
    """
    with silence_outlier_warnings():
        estimator.fit(x, log_target(y) if logarithm else y, groups=groups, times=times)
        # A model file with NaN or infinite weights could not be loaded again.
        if not all(np.isfinite(array).all() for array in export_state(estimator)[1].values()):
            raise InputError(
                "training broke down and gave weights that are NaN or infinite; "
                "leave out --gamma and --alpha, so that they are tuned"
            )
        if logarithm:
            return TargetScale.logarithmic(y, estimator.predict(x))
    return TargetScale.plain(y) if is_regressor(estimator) else TargetScale()
