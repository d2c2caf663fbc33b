"""The steps of one fit, which the grid search and the trials share.

`draw` makes the random choices, `fit` trains the outer (output-layer) weights by SGD, and `scores`
and `accuracies` evaluate them. The random features themselves are never trained.
"""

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
    """Return the kind of random features that `method` names, with the experiment's ReLU leak.

    The name is either built in, such as "relu", or one that the config maps to a user's class.
    """
    entry = experiment.families.get(method)
    spec = entry.features if entry and entry.features else method
    family = _load_once(spec, start_folder())
    return family._with_leak(experiment.leak)


def check_own_family(method: str, features: str) -> pd.DataFrame:
    """Test a user's class of random features on a few rows, before any training starts.

    `method` is the name that the config gives the class, and `features` locates it, as in
    "mine.py:Tanh". Returns a one-row table with that name and the label to show in tables and
    figures.
    """
    family = load_family(features, start_folder())
    check_family(family, xla=True)
    return pd.DataFrame({"method": [method], "label": [str(family.label)]})


class Draw(NamedTuple):
    """The random choices of one fit (features, initial weights, batch order), with its targets.

    Nothing here depends on the bandwidth or the learning rate, so many grid points can share one
    draw.
    """

    features: FeatureMap
    targets: Array
    #: The initial outer weights, of shape (outputs, features).
    start: Array
    #: The indices of the training rows in each SGD step, of shape (steps, batch size).
    batches: Array
    #: The loss, and the constraint on the weights.
    descent: sgd.Descent
    is_preconditioned: bool

    @property
    def moment_rows(self) -> Array:
        """The indices of the rows that estimate the features' second moments Σ for preconditioning.

        They are the first rows that SGD visits, up to `MOMENT_ROWS` of them.
        """
        return self.batches.ravel()[: min(MOMENT_ROWS, len(self.targets))]

    def preconditioner(self, features_of: Callable[[Array], Tensor]) -> Tensor | None:
        """Return the matrix P that multiplies each gradient, or None for plain SGD.

        P is a regularised inverse of the features' second moments. `features_of` takes indices of
        training rows and returns their features.
        """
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
    """Draw the random features, the initial weights and the order of the batches for one fit.

    `family` is the kind of features to draw. `labels` are the class labels of the rows to be
    trained on, and `data` supplies only the numbers of input columns and classes.
    """
    if len(labels) < experiment.batch_size:
        raise InputError(
            f"The data set {experiment.dataset} has {len(labels)} rows to train on, too few for "
            f"one batch: lower batch_size from {experiment.batch_size} to at most {len(labels)}."
        )
    # Separate generators, so that a setting that affects one draw leaves the others unchanged.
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
    """Train a linear model on the random features of `x` by SGD, once for each learning rate.

    `drawn` holds the random features, targets, initial weights and batch order. The features are
    computed once if they fit in `cache_bytes`, and otherwise for each batch. Returns the feature
    map at the bandwidth 10**log10_gamma, and the weights, of shape (learning rates, outputs,
    features).
    """
    features, rates = drawn.features.at(10**log10_gamma), 10.0 ** np.array(log10_rates)
    shared = drawn.targets, drawn.start, rates, drawn.batches, drawn.descent
    p = drawn.preconditioner(lambda which: features(x[which]))
    with listening(None):
        weights = sgd.train(
            features, Rows.of(x), *shared, cache_bytes=cache_bytes, preconditioner=p
        )
    return features, weights


def scores(features: FeatureMap, weights: Array, x: Array) -> Array:
    """Compute the decision scores of several linear models on the random features of `x`.

    `weights` has the shape (models, outputs, features), and the result (rows, models × outputs).
    """
    return design(features, Rows.of(x)).times(weights.reshape(-1, features.size).T)


def accuracies(weights: Array, scores: Array, labels: Array) -> Array:
    """Compute the accuracy of each of several models, or NaN for a model that diverged.

    `scores`, of shape (rows, models × outputs), are compared with the true `labels`. `weights`, of
    shape (models, outputs, features), serve to detect divergence: a weight that is not finite.
    """
    predicted = decode(scores.reshape(len(labels), len(weights), -1))
    correct = (predicted == labels[:, None]).mean(axis=0)
    return np.where(np.isfinite(weights).all(axis=(1, 2)), correct, np.nan)
