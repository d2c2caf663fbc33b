"""The jobs of the tuned track: tune one method on one data set, then fit and test it.

Hyperparameters are chosen once, on a sample of the training part. The test part is used only to
score each finished fit.
"""

import math
import time
from typing import Any

import pandas as pd

from randfeat._comparison.methods import settings_text
from randfeat._core.backend import Array
from randfeat._datasets.dataset import Dataset
from randfeat._estimators.classifier import RandomFeaturesClassifier
from randfeat._estimators.converged import PATH_FEATURES
from randfeat._replication.studies.tuned import peers
from randfeat._replication.studies.tuned.settings import AUTO, TUNED, ModelSettings, SharedSettings
from randfeat._seeds import random_state, stream


def tune_and_fit(
    dataset: str,
    seed: int,
    protocol: dict[str, Any],
    model: dict[str, Any],
    method: str,
    data: Dataset,
) -> pd.DataFrame:
    """Tune, fit and test one method on one data set. The workflow calls this as a job.

    A job's arguments are plain data, so `protocol` holds the fields of `SharedSettings` and `model`
    those of `ModelSettings`. Returns one row for each fit.
    """
    return run_method(
        SharedSettings(**protocol), ModelSettings(**model), dataset, method, data, seed
    )


def run_method(
    shared: SharedSettings,
    model_settings: ModelSettings,
    dataset: str,
    method: str,
    data: Dataset,
    seed: int,
) -> pd.DataFrame:
    """Tune `method` on a sample of the training rows, then fit and test it; one row for each fit.

    `data` holds the unscaled rows of the data set named `dataset`. There are `shared.trials` fits
    with `model_settings.n_features` features, and one fit with the same hyperparameters for each
    smaller number in `model_settings.fewer_features`. Gradient boosting has no random features, so
    it gets a single fit, recorded with `n_features` = 0.
    """
    if method == AUTO:
        return _run_auto(dataset, data, seed)
    rows = stream(seed, dataset, "tuning rows").permutation(len(data.y_train))[: shared.tuning_rows]
    # One seed for all methods, so that ReLU and Fourier are validated on the same rows.
    tuning_seed = random_state(seed, dataset, "tuning")
    began = time.process_time()
    chosen, score = _tune(
        shared, model_settings, method, data.x_train[rows], data.y_train[rows], tuning_seed
    )
    tuning = time.process_time() - began
    settings = settings_text(chosen)

    fits = [
        (n, 0) for n in sorted(set(model_settings.fewer_features)) if n < model_settings.n_features
    ]
    fits += [(model_settings.n_features, trial) for trial in range(shared.trials)]
    if method == "boosting":
        fits = [(0, 0)]
    records = []
    for n, trial in fits:
        model = _model(shared, method, n, chosen, random_state(seed, dataset, method, n, trial))
        began = time.process_time()
        model.fit(data.x_train, data.y_train)
        seconds = time.process_time() - began
        accuracy = model.score(data.x_test, data.y_test)
        records.append((dataset, method, n, trial, accuracy, seconds, tuning, score, settings))
    return pd.DataFrame(records, columns=TUNED)


def _run_auto(dataset: str, data: Dataset, seed: int) -> pd.DataFrame:
    """Fit and test `RandomFeaturesClassifier("auto")` once, and return one row of results.

    That estimator chooses its hyperparameters and its number of features while it fits, so the
    training time includes all tuning.
    """
    model = RandomFeaturesClassifier(AUTO, random_state=random_state(seed, dataset, AUTO))
    began = time.process_time()
    model.fit(data.x_train, data.y_train)
    seconds, accuracy = time.process_time() - began, model.score(data.x_test, data.y_test)
    record = (dataset, AUTO, model.n_components_, 0, accuracy, seconds, 0.0, math.nan, "defaults")
    return pd.DataFrame([record], columns=TUNED)


def _tune(
    shared: SharedSettings,
    model_settings: ModelSettings,
    method: str,
    x: Array,
    y: Array,
    seed: int,
) -> tuple[dict[str, Any], float]:
    """Choose the hyperparameters of `method` on the rows `x` with the labels `y`.

    Returns the hyperparameters and their validation score. The score is NaN for the two baselines,
    "boosting" and "nystroem".
    """
    if method == "boosting":
        return peers.tune_boosting(x, y, shared.boosting_rounds, seed), math.nan
    if method == "nystroem":
        return peers.tune_nystroem(x, y, model_settings.n_features, seed), math.nan
    given = {"solver": model_settings.solver, "tol": model_settings.tol}
    tuned = RandomFeaturesClassifier(
        method,
        n_components=min(model_settings.n_features, PATH_FEATURES),
        pool=model_settings.tuning_pool,
        random_state=seed,
        **given,  # type: ignore[arg-type]
    ).fit(x, y)
    names = ("scaling", "sampling", "gamma", "alpha")
    learned = {name: getattr(tuned, f"{name}_") for name in names}
    score = max(row["score"] for row in tuned.validation_scores_ if row["stage"] == "alpha")
    return {**given, "pool": model_settings.pool, **learned}, score


def _model(
    shared: SharedSettings, method: str, n_features: int, chosen: dict[str, Any], seed: int
) -> Any:
    """Build the unfitted classifier for `method`, with the hyperparameters in `chosen`."""
    if method == "boosting":
        return peers.boosting(shared.boosting_rounds, seed, **chosen)
    if method == "nystroem":
        return peers.NystroemRidge(n_features, random_state=seed, **chosen)
    return RandomFeaturesClassifier(method, n_components=n_features, random_state=seed, **chosen)
