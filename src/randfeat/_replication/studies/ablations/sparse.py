"""Time SGD with sparse matrix products, which skip ReLU's zeros, against the usual dense SGD.

The paper attributes ReLU's speed to its zeros, and this measures whether using them could pay.
Every fit first computes its features densely, since only the product x·W can tell which are zero. A
sparse fit converts them once for all epochs, which is the most favourable case for it.
"""

import time
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from randfeat._core import sgd
from randfeat._core.backend import Array, Tensor, scalar, tf, traced
from randfeat._core.design import Design, Rows, design
from randfeat._core.losses import GRADIENTS
from randfeat._progress import track
from randfeat._replication.protocol import training
from randfeat._replication.protocol.experiment import Data, Experiments, chosen_methods, set_up
from randfeat._replication.protocol.training import Draw
from randfeat._replication.protocol.trials import nonzero_fraction
from randfeat._seeds import stream


def time_products(
    experiments: Experiments,
    zeros: Sequence[float],
    rounds: int,
    n_rows: int,
    data: Data,
    screen: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Time ReLU fits with dense and with sparse matrix products, and return a row for each fit.

    Each of the `rounds` rounds draws `n_rows` random rows and new features. For each share in
    `zeros`, it shifts the biases until that share of the features is zero, and times the fits in
    random order. `screen` holds the results of the grid search, which give the hyperparameters.
    """
    rows = []
    for experiment, dataset in set_up(experiments, data):
        _, family, (log10_gamma, log10_rate) = chosen_methods(experiment, screen)["relu"]
        for number in track("Sparse fits", range(-1, rounds)):  # round −1 warms up
            rng = stream(experiment.seed, experiment.dataset, "sparse fits", number)
            sample = dataset.sample(rng, max(n_rows, experiment.batch_size))
            drawn = training.draw(experiment, family._with_leak(0), rng, dataset, sample.y_train)
            drawn = drawn._replace(features=drawn.features.at(10**log10_gamma))
            for share in zeros if number >= 0 else zeros[-1:]:
                thinned = with_zeros(drawn, sample.x_train, share)
                matrix = design(thinned.features, Rows.of(sample.x_train))
                nonzero = nonzero_fraction(thinned.features, sample.x_train)
                for product in rng.permutation(list(FITS)):
                    began = time.process_time()
                    FITS[product](matrix, thinned, 10**log10_rate)
                    seconds = time.process_time() - began
                    measured = matrix.n_rows, seconds, nonzero
                    rows.append((experiment.dataset, share, product, number, *measured))
    columns = ["dataset", "zeros", "product", "round", "rows"]
    table = pd.DataFrame(rows, columns=[*columns, "train_cpu_seconds", "nonzero_fraction"])
    return table.query("round >= 0")


def with_zeros(drawn: Draw, x: Array, share: float) -> Draw:
    """Copy the ReLU features in `drawn`, shifted so that `share` of their values are zero.

    All biases move by the same amount, which is estimated on the first 1,000 rows of `x`.
    """
    features = drawn.features
    z = x[:1000] @ features.weights + features.shift * features.biases
    biases = features.biases - np.quantile(z, share) / features.shift
    return drawn._replace(features=features._replace(biases=biases.astype(np.float32)))


def dense_fit(features: Design, drawn: Draw, rate: float) -> Array:
    """Train by the protocol's SGD with dense products, and return the weights (outputs, features).

    `drawn` holds the targets, the initial weights and the batches; `rate` is the learning rate.
    """
    shared = drawn.targets, drawn.start, np.array([rate]), drawn.batches, drawn.descent
    return sgd.descend(features.tensor(), *shared)[0]


def scipy_fit(features: Design, drawn: Draw, rate: float) -> Array:
    """Train by SGD with SciPy's sparse products, and return the weights (outputs, features).

    `drawn` holds the targets, the initial weights and the batches; `rate` is the learning rate. The
    loss gradients are written out in NumPy, since a call to TensorFlow at each step would cost more
    than the step.
    """
    matrix, weights = compressed(features), drawn.start.T.astype(np.float32, order="C")
    loss, radius, constraint, _ = drawn.descent
    for rows in drawn.batches:
        phi, targets = matrix[rows], drawn.targets[rows]
        scores = phi @ weights
        if loss == "hinge":
            gradient = -targets * (targets * scores < 1)
        else:
            gradient = softmax(scores, axis=1) - targets
        weights -= phi.T @ (np.float32(rate / len(rows)) * gradient)
        norm = np.abs(weights).max(axis=0) if constraint == "max" else np.linalg.norm(weights)
        weights /= np.maximum(1, norm / radius)
    return weights.T


def tensorflow_fit(features: Design, drawn: Draw, rate: float) -> Array:
    """Train by SGD with TensorFlow's sparse products, and return the weights (outputs, features).

    `drawn` holds the targets, the initial weights and the batches; `rate` is the learning rate.
    """
    matrix = compressed(features)
    entries = matrix.data, matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    start, step_size = drawn.start.astype(np.float32), scalar(rate / drawn.batches.shape[1])
    return _sparse_loop(
        *entries, drawn.targets, start, step_size, drawn.batches, drawn.descent
    ).numpy()


FITS: dict[str, Callable[[Design, Draw, float], Array]] = {
    "dense": dense_fit,
    "scipy": scipy_fit,
    "tensorflow": tensorflow_fit,
}


def compressed(features: Design) -> sparse.csr_array:
    """Convert the feature matrix to compressed sparse row (CSR) format.

    The non-zero entries are found through a boolean mask, which is faster than SciPy's conversion.
    """
    blocks = []
    for _, block in features.blocks():
        phi = np.asarray(block)
        places = np.flatnonzero(phi != 0)
        starts = np.searchsorted(places, features.width * np.arange(len(phi) + 1))
        columns = places.astype(np.int32) % features.width
        entries = phi.ravel()[places], columns, starts.astype(np.int32)
        blocks.append(sparse.csr_array(entries, phi.shape))
    return sparse.vstack(blocks, format="csr")


@traced()
def _sparse_loop(
    values: Tensor,
    columns: Tensor,
    row_starts: Tensor,
    targets: Tensor,
    start: Tensor,
    step_size: Tensor,
    batches: Tensor,
    descent: sgd.Descent,
) -> Tensor:
    """Run projected SGD on a sparse feature matrix as one TensorFlow graph; return the weights.

    `values`, `columns` and `row_starts` are the matrix in CSR format. `start` holds the initial
    weights, each row of `batches` the row numbers of one step, and `descent` the loss and the
    constraint on the weights.
    """
    by_row = [
        tf.RaggedTensor.from_row_splits(a, row_starts, validate=False) for a in (values, columns)
    ]
    shape = tf.cast([tf.shape(batches)[1], tf.shape(start)[1]], tf.int64)

    def step(i: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
        batch_values, batch_columns = (tf.gather(ragged, batches[i]) for ragged in by_row)
        places = tf.stack([batch_columns.value_rowids(), batch_columns.values], axis=1)
        phi = tf.SparseTensor(places, batch_values.values, shape)
        scores = tf.transpose(tf.sparse.sparse_dense_matmul(phi, tf.transpose(weights)))
        gradient = GRADIENTS[descent.loss](
            scores[None], tf.transpose(tf.gather(targets, batches[i]))
        )
        change = tf.sparse.sparse_dense_matmul(phi, tf.transpose(gradient[0]), adjoint_a=True)
        weights = sgd.project((weights - step_size * tf.transpose(change))[None], descent)[0]
        return i + 1, tf.ensure_shape(weights, start.shape)

    return tf.while_loop(lambda i, _: i < tf.shape(batches)[0], step, (0, start))[1]
