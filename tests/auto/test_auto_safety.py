"""On awkward tables, `features="auto"` is never clearly worse than a linear model or the mean."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

from randfeat import RandomFeaturesClassifier, RandomFeaturesRegressor

pytestmark = pytest.mark.filterwarnings("ignore::randfeat._validation.outliers.OutlierWarning")

NEW = 2000


def heavy_inputs(rng, x, n, target):
    x = np.c_[rng.lognormal(0, 1.5, len(x)), rng.standard_t(2, len(x)), x[:, 2:]]
    return x, target(x), np.arange(n), None


def heavy_noise(rng, x, n, target):
    return x, target(x) + rng.standard_t(2, len(x)), np.arange(n), None


def rare_group(rng, x, n, target):
    rare = np.arange(len(x)) % 30 == 0
    return np.c_[x, rare], (10 + target(x)) * np.where(rare, 1000, 1), np.arange(n), None


def zero_inflated(rng, x, n, target):
    paid = target(x) + rng.normal(size=len(x)) > 2
    return x, paid * rng.lognormal(3, 1, len(x)), np.arange(n), None


def trend(rng, x, n, target):
    """The new rows continue the trend for half the length of the training range."""
    x[:, 0] = 10 * np.r_[np.linspace(0, 1, n), np.linspace(1, 1.5, NEW)]
    return x, 2 * x[:, 0] + target(x), np.arange(n), None


def duplicate_rows(rng, x, n, target):
    return x, target(x), np.r_[rng.integers(n, size=2 * n), [0] * n], None


def uneven_weights(rng, x, n, target):
    return x, target(x), np.arange(n), rng.lognormal(0, 2, n)


KINDS = [
    heavy_inputs,
    heavy_noise,
    rare_group,
    zero_inflated,
    trend,
    duplicate_rows,
    uneven_weights,
]


def table(kind, seed):
    """Return inputs, targets, training rows and their weights. Every third seed has no slopes."""
    rng = np.random.default_rng([KINDS.index(kind), seed])
    n, width = rng.choice([100, 250, 500]), rng.integers(2, 8)
    slopes = rng.normal(size=width) * (seed % 3 > 0)
    x = rng.normal(size=(n + NEW, width))
    return kind(rng, x, n, lambda x: x @ slopes + rng.normal(size=len(x)))


def losses(kind, seed, classes):
    """Yield the losses on new rows of `auto`, of a linear model and of predicting the mean."""
    x, y, rows, weights = table(kind, seed)
    x = StandardScaler().fit(x[rows]).transform(x)
    models = RandomFeaturesRegressor, RidgeCV(np.logspace(-3, 4, 15)), DummyRegressor()
    if classes:
        y = y > np.quantile(np.unique(y[rows]), 0.7)
        models = RandomFeaturesClassifier, LogisticRegression(), DummyClassifier()
    for model in (models[0]("auto", n_components=100, random_state=seed), *models[1:]):
        model.fit(x[rows], y[rows], sample_weight=weights)
        if classes:
            yield log_loss(y[-NEW:], model.predict_proba(x[-NEW:]), labels=[False, True])
        else:
            yield np.mean((model.predict(x[-NEW:]) - y[-NEW:]) ** 2)


@pytest.mark.parametrize(("seed", "classes"), [(0, False), (1, False), (2, False), (4, True)])
@pytest.mark.parametrize("kind", KINDS)
def test_auto_is_never_clearly_worse_than_the_baselines(kind, seed, classes):
    """The allowance is 25% of the better baseline's loss, plus 5% of the mean predictor's."""
    ours, linear, mean = losses(kind, seed, classes)
    assert ours <= 1.25 * min(linear, mean) + 0.05 * mean
