"""Inner weights drawn from the data: directions that lead from a row to one with another target.

A feature starts from a random row, and ranks others by how steeply the target changes on the way to
them. Its partner has a log-uniform rank, so near and far pairs both occur. With sampling="sparse",
most features keep only a log-uniform number of columns, drawn in proportion to how much the pair
differs in each.
"""

import numpy as np
from scipy.spatial.distance import cdist

from randfeat._core.backend import Array, tf
from randfeat._core.design import Rows
from randfeat._core.families import PairFamily

#: A pair's first row is its anchor. Partners are sought among this many random rows, and this many
#: anchors share one such sample, which keeps the table of distances small.
_REFERENCES, _ANCHORS = 2048, 256


def draw_between(
    family: PairFamily,
    rng: np.random.Generator,
    rows: Rows,
    targets: Array,
    sampling_weight: Array,
    n_features: int,
    *,
    thinned: float = 0.0,
) -> tuple[Array, Array]:
    """Draw the weights (inputs, features) and biases of random features from pairs of data rows.

    Each feature's weight vector points from one row towards another with a different target. The
    first row is drawn in proportion to `sampling_weight`. `family` turns the pair's direction, and
    a random point between the two rows, into a feature of bandwidth 1. For the fraction `thinned`
    of the features, the direction is made sparse by keeping only some of its entries.
    """
    weights = np.empty((rows.width, n_features), np.float32)
    biases = np.empty(n_features)
    anchors = rng.choice(len(rows), n_features, p=sampling_weight / sampling_weight.sum())
    for start in range(0, n_features, _ANCHORS):
        part = slice(start, start + _ANCHORS)
        first = rows[anchors[part]].dense()
        offsets = _partners(rng, rows, targets, anchors[part], first) - first
        points = first + rng.random((len(first), 1)) * offsets
        offsets = _thin(rng, offsets, thinned) if thinned else offsets
        same = ~offsets.any(axis=1)
        offsets[same] = rng.standard_normal((same.sum(), rows.width))
        offsets = offsets.astype(np.float64)
        directions = offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
        weights[:, part], biases[part] = family.draw_between(rng, directions, points)
    return weights, biases


def _partners(
    rng: np.random.Generator, rows: Rows, targets: Array, anchors: Array, first: Array
) -> Array:
    """Pair each of the rows numbered `anchors` with another row, and return those rows' inputs.

    `first` holds the anchors' own inputs. For each anchor, a random sample of `rows` is ranked by
    (difference in target) / (distance from the anchor), and the partner's rank is drawn
    log-uniformly. So both near and far pairs occur, and there is no neighbourhood size to tune.
    """
    count = min(len(rows), _REFERENCES, max(64, 2**24 // rows.width))
    chosen = rng.choice(len(rows), count, replace=False)
    references = rows[chosen].dense()
    rise = cdist(targets[anchors], targets[chosen], "sqeuclidean")
    steepness = rise / (_squared_distances(first, references) + 1e-12)
    ranks = (np.count_nonzero(rise, axis=1) + 1) ** rng.random(len(anchors))
    order = np.argsort(-steepness, axis=1)
    return references[order[np.arange(len(anchors)), ranks.astype(np.intp) - 1]]


def _squared_distances(a: Array, b: Array) -> Array:
    inner = tf.matmul(a, b, transpose_b=True).numpy()
    return np.maximum(np.sum(a**2, axis=1)[:, None] + np.sum(b**2, axis=1) - 2 * inner, 0)


def _thin(rng: np.random.Generator, offsets: Array, share: float) -> Array:
    """Make the fraction `share` of the directions in `offsets` sparse, by setting entries to zero.

    Each keeps a log-uniform number of entries, and large entries are the most likely to stay.
    """
    with np.errstate(divide="ignore"):
        keys = rng.exponential(size=offsets.shape) / np.abs(offsets)
    counts = (np.count_nonzero(offsets, axis=1) + 1) ** rng.random(len(offsets))
    last = np.sort(keys, axis=1)[np.arange(len(offsets)), counts.astype(np.intp) - 1]
    last[rng.random(len(offsets)) >= share] = np.inf
    return np.where(keys <= last[:, None], offsets, 0)
