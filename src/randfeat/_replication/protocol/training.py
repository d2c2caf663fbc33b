"""One fit of the paper's protocol, in the pieces that the screen and the trials share."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from randfeat._core import sgd
from randfeat._core.backend import Array, Tensor
from randfeat._core.design import Rows, design
from randfeat._core.families import FeatureFamily
from randfeat._core.features import FeatureMap, draw_features
from randfeat._core.losses import decode, encode
from randfeat._core.plugins import check_family, load_family
from randfeat._core.preconditioner import MOMENT_ROWS, preconditioner, second_moments
from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._files import start_folder
from randfeat._progress import listening
from randfeat._replication.protocol.settings import Experiment

_load_once = functools.cache(load_family)


def family_of(experiment: Experiment, method: str) -> FeatureFamily:
    """The family of features that a method's name stands for."""
    own = experiment.families.get(method)
    family = _load_once((own and own.features) or method, start_folder())
    return family._with_leak(experiment.leak)


def check_own_family(method: str, features: str) -> pd.DataFrame:
    """Try a user's family on a few rows, and return its label."""
    family = load_family(features, start_folder())
    check_family(family, xla=True)
    return pd.DataFrame({"method": [method], "label": [str(family.label)]})


class Draw(NamedTuple):
    """All the random choices of a fit. None depends on the bandwidth or the learning rate."""

    features: FeatureMap
    targets: Array
    start: Array
    batches: Array
    descent: sgd.Descent
    is_preconditioned: bool

    @property
    def moment_rows(self) -> Array:
        """The training rows over which Σ is taken: those that the first epoch begins with."""
        return self.batches.ravel()[: min(MOMENT_ROWS, len(self.targets))]

    def preconditioner(self, features_of: Callable[[Array], Tensor]) -> Tensor | None:
        """P, if this fit has one. `features_of` computes the features of some training rows."""
        if not self.is_preconditioned:
            return None
        return preconditioner(second_moments(features_of, self.moment_rows))


def draw(
    experiment: Experiment,
    family: FeatureFamily,
    rng: np.random.Generator,
    data: Dataset,
    labels: Array,
) -> Draw:
    """New features, initial weights and order, for training on the rows that have these labels."""
    if len(labels) < experiment.batch_size:
        raise InputError(
            f"{experiment.dataset} has {len(labels)} rows to train on, too few for one batch: "
            f"lower batch_size from {experiment.batch_size}."
        )
    # One stream each, so that changing one setting leaves the other draws as they were.
    for_features, for_start, for_order = rng.spawn(3)
    loss, targets = encode(labels, data.n_classes)
    signs = for_start.choice([-1.0, 1.0], (targets.shape[1], experiment.n_features))
    radius = math.inf if experiment.constraint == "none" else experiment.radius
    return Draw(
        draw_features(family, for_features, data.x_train.shape[1], experiment.n_features),
        targets,
        signs if experiment.start == "signs" else np.zeros_like(signs),
        sgd.shuffled_batches(for_order, len(labels), experiment.batch_size, experiment.epochs),
        sgd.Descent(loss, radius, experiment.constraint, xla=True),
        experiment.precondition,
    )


def fit(
    drawn: Draw, x: Array, log10_gamma: float, log10_rates: Sequence[float], cache_bytes: int
) -> tuple[FeatureMap, Array]:
    """The features at one bandwidth, and the outer weights (rates, outputs, N) of each rate."""
    features, rates = drawn.features.at(10**log10_gamma), 10.0 ** np.array(log10_rates)
    shared = drawn.targets, drawn.start, rates, drawn.batches, drawn.descent
    p = drawn.preconditioner(lambda which: features(x[which]))
    with listening(None):
        weights = sgd.train(
            features, Rows.of(x), *shared, cache_bytes=cache_bytes, preconditioner=p
        )
    return features, weights


def scores(features: FeatureMap, weights: Array, x: Array) -> Array:
    """The scores (rows, models · outputs) of the inputs `x`."""
    return design(features, Rows.of(x)).times(weights.reshape(-1, features.size).T)


def accuracies(weights: Array, scores: Array, labels: Array) -> Array:
    """Each model's accuracy from its scores; NaN if it diverged."""
    predicted = decode(scores.reshape(len(labels), len(weights), -1))
    correct = (predicted == labels[:, None]).mean(axis=0)
    return np.where(np.isfinite(weights).all(axis=(1, 2)), correct, np.nan)
