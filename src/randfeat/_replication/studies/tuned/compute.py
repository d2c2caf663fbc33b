"""The tuned track: what the public estimators and their peers reach on the paper's sets.

Settings are chosen once, on a sample of the training part. The test part is scored once a fit.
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
from randfeat._replication.studies.tuned.settings import AUTO, TUNED, Model, Protocol
from randfeat._seeds import random_state, stream


def tune_and_fit(
    dataset: str,
    seed: int,
    protocol: dict[str, Any],
    model: dict[str, Any],
    method: str,
    data: Dataset,
) -> pd.DataFrame:
    """`run_method`, with its settings as a job's arguments hold them."""
    return run_method(Protocol(**protocol), Model(**model), dataset, method, data, seed)


def run_method(
    study: Protocol, plan: Model, dataset: str, method: str, data: Dataset, seed: int
) -> pd.DataFrame:
    """One method's tuning and fits on one set. `data` is unscaled.

    The trials have the set's N. Each smaller N gets one fit with the same settings, and so does
    boosting, whose `n_features` is 0.
    """
    if method == AUTO:
        return _run_auto(dataset, data, seed)
    rows = stream(seed, dataset, "tuning rows").permutation(len(data.y_train))[: study.tuning_rows]
    # One seed for all methods, so that the two families are validated on the same rows.
    tuning_seed = random_state(seed, dataset, "tuning")
    began = time.process_time()
    chosen, score = _tune(study, plan, method, data.x_train[rows], data.y_train[rows], tuning_seed)
    tuning = time.process_time() - began
    settings = settings_text(chosen)

    fits = [(n, 0) for n in sorted(set(plan.fewer_features)) if n < plan.n_features]
    fits += [(plan.n_features, trial) for trial in range(study.trials)]
    records = []
    for n, trial in [(0, 0)] if method == "boosting" else fits:
        model = _model(study, method, n, chosen, random_state(seed, dataset, method, n, trial))
        began = time.process_time()
        model.fit(data.x_train, data.y_train)
        seconds = time.process_time() - began
        accuracy = model.score(data.x_test, data.y_test)
        records.append((dataset, method, n, trial, accuracy, seconds, tuning, score, settings))
    return pd.DataFrame(records, columns=TUNED)


def _run_auto(dataset: str, data: Dataset, seed: int) -> pd.DataFrame:
    """One fit that makes all its own choices, its number of features too. Its time covers them."""
    model = RandomFeaturesClassifier(AUTO, random_state=random_state(seed, dataset, AUTO))
    began = time.process_time()
    model.fit(data.x_train, data.y_train)
    seconds, accuracy = time.process_time() - began, model.score(data.x_test, data.y_test)
    record = (dataset, AUTO, model.n_components_, 0, accuracy, seconds, 0.0, math.nan, "defaults")
    return pd.DataFrame([record], columns=TUNED)


def _tune(
    study: Protocol, plan: Model, method: str, x: Array, y: Array, seed: int
) -> tuple[dict[str, Any], float]:
    """The settings, and for our methods their validation score."""
    if method == "boosting":
        return peers.tune_boosting(x, y, study.boosting_rounds, seed), math.nan
    if method == "nystroem":
        return peers.tune_nystroem(x, y, plan.n_features, seed), math.nan
    given = {"solver": plan.solver, "tol": plan.tol}
    tuned = RandomFeaturesClassifier(
        method,
        n_components=min(plan.n_features, PATH_FEATURES),
        pool=plan.tuning_pool,
        random_state=seed,
        **given,  # type: ignore[arg-type]
    ).fit(x, y)
    names = ("scaling", "sampling", "gamma", "alpha")
    learned = {name: getattr(tuned, f"{name}_") for name in names}
    score = max(row["score"] for row in tuned.validation_scores_ if row["stage"] == "alpha")
    return {**given, "pool": plan.pool, **learned}, score


def _model(study: Protocol, method: str, n_features: int, chosen: dict[str, Any], seed: int) -> Any:
    if method == "boosting":
        return peers.boosting(study.boosting_rounds, seed, **chosen)
    if method == "nystroem":
        return peers.NystroemRidge(n_features, random_state=seed, **chosen)
    return RandomFeaturesClassifier(method, n_components=n_features, random_state=seed, **chosen)
