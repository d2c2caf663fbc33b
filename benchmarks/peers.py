"""The paper's Fourier model in scikit-learn, NumPy and Keras, to time randfeat against."""

from collections.abc import Callable

import numpy as np
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import Pipeline

from randfeat._core.losses import decode, encode
from randfeat._datasets.dataset import Dataset
from randfeat._replication.protocol.settings import Experiment, GridPoint


def sklearn_parameters(settings: Experiment, point: GridPoint) -> dict[str, float]:
    """Convert a grid `point` (log10 γ, log10 learning rate) to scikit-learn's parameters.

    scikit-learn's gamma is half of the paper's γ. Its SGD steps on single rows, and its features
    are √2 times as large, so the learning rate is divided by twice the batch size in `settings`.
    """
    rate = 10 ** point[1] / (2 * settings.batch_size)
    return {"features__gamma": 10 ** point[0] / 2, "sgd__eta0": rate}


def sklearn_model(data: Dataset, settings: Experiment, point: GridPoint) -> Pipeline:
    sgd = SGDClassifier(
        "hinge" if data.n_classes == 2 else "log_loss",
        penalty=None,
        fit_intercept=False,
        learning_rate="constant",
        max_iter=settings.epochs,
        tol=None,
        random_state=0,
    )
    features = RBFSampler(n_components=settings.n_features, random_state=0)
    model = Pipeline([("features", features), ("sgd", sgd)])
    return model.set_params(**sklearn_parameters(settings, point))


def sklearn_fit(data: Dataset, settings: Experiment, point: GridPoint) -> float:
    """Train `RBFSampler` and `SGDClassifier` on `data`, and return the test accuracy.

    `point` is (log10 γ, log10 learning rate), and `settings` has the other hyperparameters.
    """
    model = sklearn_model(data, settings, point).fit(data.x_train, data.y_train)
    return model.score(data.x_test, data.y_test)


def numpy_fit(
    data: Dataset, settings: Experiment, point: GridPoint, *, keep: bool = False
) -> float:
    """Train the paper's Fourier model by projected SGD in NumPy, and return the test accuracy.

    `point` is (log10 γ, log10 learning rate), and `settings` has the other hyperparameters. With
    `keep`, the features of all training rows are computed once rather than for each batch.
    """
    rng, n, size = np.random.default_rng(0), settings.n_features, settings.batch_size
    inner, biases = _fourier_draw(rng, data, n, point)
    targets = encode(data.y_train, data.n_classes)[1]
    w = rng.choice(np.float32([-1, 1]), (n, targets.shape[1]))

    def features(x: np.ndarray) -> np.ndarray:
        return np.cos(x @ inner + biases) * n**-0.5

    kept = features(data.x_train) if keep else None
    for _ in range(settings.epochs):
        for rows in rng.permutation(len(targets))[: len(targets) // size * size].reshape(-1, size):
            phi, y = features(data.x_train[rows]) if kept is None else kept[rows], targets[rows]
            scores = phi @ w
            if data.n_classes == 2:
                slopes = -y * (y * scores < 1)
            else:
                odds = np.exp(scores - scores.max(axis=1, keepdims=True))
                slopes = odds / odds.sum(axis=1, keepdims=True) - y
            w -= 10 ** point[1] / size * (phi.T @ slopes)
            w *= min(1, settings.radius / np.linalg.norm(w))
    return float(np.mean(decode(features(data.x_test) @ w) == data.y_test))


def keras_fitter(data: Dataset, settings: Experiment, point: GridPoint) -> Callable[[], float]:
    """Return a function that trains the paper's Fourier model in Keras and gives the test accuracy.

    The model is a frozen cosine layer followed by a trained linear one. It is run once on a few
    rows here, so that timing the function leaves out Keras's tracing. `point` is (log10 γ, log10
    learning rate), and `settings` has the other hyperparameters.
    """
    import keras

    rng, n = np.random.default_rng(0), settings.n_features
    loss, targets = encode(data.y_train, data.n_classes)
    model = keras.Sequential(
        [
            keras.Input((data.x_train.shape[1],)),
            keras.layers.Dense(n, lambda z: keras.ops.cos(z) * n**-0.5, trainable=False),
            keras.layers.Dense(targets.shape[1], use_bias=False),
        ]
    )
    model.compile(
        keras.optimizers.SGD(10.0 ** point[1]),
        loss if loss == "hinge" else keras.losses.CategoricalCrossentropy(from_logits=True),
        steps_per_execution=10,
    )

    def fit(n_rows: int = len(targets)) -> float:
        rows = slice(n_rows // settings.batch_size * settings.batch_size)
        model.set_weights(
            [*_fourier_draw(rng, data, n, point), rng.choice([-1, 1], (n, targets.shape[1]))]
        )
        model.fit(
            data.x_train[rows], targets[rows], settings.batch_size, settings.epochs, verbose=0
        )
        scores = model.predict(data.x_test, batch_size=1000, verbose=0)
        return float(np.mean(decode(scores) == data.y_test))

    fit(10 * settings.batch_size)
    return fit


def _fourier_draw(
    rng: np.random.Generator, data: Dataset, n: int, point: GridPoint
) -> list[np.ndarray]:
    """Draw the weights and biases of `n` Fourier features for `data`, with log10 γ = `point[0]`."""
    inner = 10 ** (point[0] / 2) * rng.standard_normal((data.x_train.shape[1], n))
    return [inner.astype(np.float32), rng.uniform(0, np.pi, n).astype(np.float32)]
