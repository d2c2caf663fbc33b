"""One fit of the paper's protocol, in the pieces that the screen and the trials share."""

from typing import NamedTuple

import numpy as np

from randfeat._core import sgd
from randfeat._core.backend import Array
from randfeat._core.design import Rows, design
from randfeat._core.families import FAMILIES
from randfeat._core.features import FeatureMap, draw_features
from randfeat._core.losses import decode, encode
from randfeat._errors import InputError
from randfeat._settings.protocol import Experiment


class Draw(NamedTuple):
    """Everything of a fit that does not depend on the cell."""

    features: FeatureMap
    targets: Array
    start: Array
    batches: Array
    descent: sgd.Descent


def draw(
    experiment: Experiment,
    method: str,
    rng: np.random.Generator,
    n_inputs: int,
    labels: Array,
    n_classes: int,
) -> Draw:
    """New features, initial weights and order for training on rows with these labels."""
    if len(labels) < experiment.batch_size:
        raise InputError(
            f"{experiment.dataset} has {len(labels)} rows to train on, too few for one batch: "
            f"lower batch_size from {experiment.batch_size}."
        )
    # One stream each, so that changing one setting leaves the other draws as they were.
    for_features, for_start, for_order = rng.spawn(3)
    n = experiment.n_features
    loss, targets = encode(labels, n_classes)
    signs = for_start.choice([-1.0, 1.0], (targets.shape[1], n))
    return Draw(
        draw_features(FAMILIES[method]._with_leak(experiment.leak), for_features, n_inputs, n),
        targets,
        signs if experiment.start == "signs" else np.zeros_like(signs),
        sgd.shuffled_batches(for_order, len(labels), experiment.batch_size, experiment.epochs),
        sgd.Descent(loss, experiment.radius, experiment.constraint, xla=True),
    )


def fit(drawn: Draw, x: Array, log10_gamma: float, rates: Array, cache_bytes: int) -> Array:
    """The weights (rates, outputs, N) at one bandwidth."""
    return sgd.train(
        drawn.features.at(10**log10_gamma),
        Rows.of(x),
        drawn.targets,
        drawn.start,
        rates,
        drawn.batches,
        drawn.descent,
        cache_bytes=cache_bytes,
    )


def scores(features: FeatureMap, x: Array, weights: Array) -> Array:
    return design(features, Rows.of(x)).times(weights.T)


def accuracies(weights: Array, scores: Array, labels: Array) -> Array:
    """Each model's accuracy from its scores (rows, models · outputs); NaN if it diverged."""
    predicted = decode(scores.reshape(len(labels), len(weights), -1))
    correct = (predicted == labels[:, None]).mean(axis=0)
    return np.where(np.isfinite(weights).all(axis=(1, 2)), correct, np.nan)
