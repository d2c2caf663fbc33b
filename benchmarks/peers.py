"""The paper's Fourier model as people would write it with other tools."""

from collections.abc import Callable

import numpy as np
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import Pipeline

from randfeat._core.losses import decode, encode
from randfeat._datasets.dataset import Dataset
from randfeat._replication.protocol.settings import Experiment, GridPoint


def sklearn_cell(settings: Experiment, cell: GridPoint) -> dict[str, float]:
    """scikit-learn's γ is half of ours; it steps on single rows, of features √2 as large."""
    rate = 10 ** cell[1] / (2 * settings.batch_size)
    return {"features__gamma": 10 ** cell[0] / 2, "sgd__eta0": rate}


def sklearn_model(data: Dataset, settings: Experiment, cell: GridPoint) -> Pipeline:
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
    return model.set_params(**sklearn_cell(settings, cell))


def sklearn_fit(data: Dataset, settings: Experiment, cell: GridPoint) -> float:
    model = sklearn_model(data, settings, cell).fit(data.x_train, data.y_train)
    return model.score(data.x_test, data.y_test)


def numpy_fit(data: Dataset, settings: Experiment, cell: GridPoint, *, keep: bool = False) -> float:
    """The same SGD. With `keep`, the features are computed once rather than for each batch."""
    rng, n, size = np.random.default_rng(0), settings.n_features, settings.batch_size
    inner, biases = _fourier_draw(rng, data, n, cell)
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
            w -= 10 ** cell[1] / size * (phi.T @ slopes)
            w *= min(1, settings.radius / np.linalg.norm(w))
    return float(np.mean(decode(features(data.x_test) @ w) == data.y_test))


def keras_fitter(data: Dataset, settings: Experiment, cell: GridPoint) -> Callable[[], float]:
    """A frozen cosine layer under a trained one, with many steps a call, already traced."""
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
        keras.optimizers.SGD(10.0 ** cell[1]),
        loss if loss == "hinge" else keras.losses.CategoricalCrossentropy(from_logits=True),
        steps_per_execution=10,
    )

    def fit(n_rows: int = len(targets)) -> float:
        rows = slice(n_rows // settings.batch_size * settings.batch_size)
        model.set_weights(
            [*_fourier_draw(rng, data, n, cell), rng.choice([-1, 1], (n, targets.shape[1]))]
        )
        model.fit(
            data.x_train[rows], targets[rows], settings.batch_size, settings.epochs, verbose=0
        )
        scores = model.predict(data.x_test, batch_size=1000, verbose=0)
        return float(np.mean(decode(scores) == data.y_test))

    fit(10 * settings.batch_size)
    return fit


def _fourier_draw(
    rng: np.random.Generator, data: Dataset, n: int, cell: GridPoint
) -> list[np.ndarray]:
    inner = 10 ** (cell[0] / 2) * rng.standard_normal((data.x_train.shape[1], n))
    return [inner.astype(np.float32), rng.uniform(0, np.pi, n).astype(np.float32)]
