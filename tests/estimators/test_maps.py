"""The literature's feature maps, against published errors and against what defines each."""

import numpy as np
import pytest
from scipy import stats
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from randfeat import (
    NystroemFeatures,
    RandomFeatures,
    RandomFourierFeatures,
    RandomReLUFeatures,
    load_dataset,
)
from randfeat._solvers.nystroem import pivoted_landmarks

X = np.random.default_rng(0).normal(size=(300, 3))
#: A crowd of rows, and three that are far from it and from each other.
CROWD = np.r_[0.1 * X, 10 * np.eye(3)]


@parametrize_with_checks(
    [
        *(NystroemFeatures(8, landmarks=kind) for kind in ("uniform", "kmeans", "rpcholesky")),
        *(RandomFourierFeatures(9, sampling=kind) for kind in ("quadrature", "leverage")),
        RandomReLUFeatures(8, sampling="pairs"),
    ]
)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("name", "directions", "structured", "quadrature"),
    [
        ("letter", 34, 0.00272, 0.000538),
        ("letter", 170, 0.000838, 0.00024),
        ("power", 10, 0.0277, 0.0139),
        ("power", 50, 0.0138, 0.00604),
    ],
)
def test_the_errors_are_those_that_munkhoeva_and_others_found(
    real_data, name, directions, structured, quadrature
):
    """Quadrature-based Features for Kernel Approximation, 2018, with the data scaled as there."""
    x, rng = load_dataset(name)[0].astype(float), np.random.default_rng(0)
    x = x[:10_000] if name == "letter" else ((x - x.mean(axis=0)) / x.std(axis=0))[:8500]
    x, gamma = x / x.max(), 1 / x.shape[1]

    def error(transformer, seed):
        a, b = x[rng.choice(len(x), (2, 200))]
        exact, fitted = rbf_kernel(a, b, gamma), transformer.set_params(random_state=seed).fit(a)
        estimate = fitted.transform(a) @ fitted.transform(b).T
        return np.linalg.norm(estimate - exact) / np.linalg.norm(exact)

    maps = {
        structured: RandomFeatures("sorf", 2 * directions, gamma=gamma),
        quadrature: RandomFourierFeatures(2 * directions + 1, gamma=gamma, sampling="quadrature"),
    }
    for published, transformer in maps.items():
        ours = np.mean([error(transformer, seed) for seed in range(100)])
        assert ours == pytest.approx(published, rel=0.2)


def test_structured_frequencies_are_orthogonal_blocks_of_one_length():
    weights = RandomFeatures("sorf", 32, gamma=0.5, random_state=0).fit(np.eye(8)).random_weights_
    for block in np.hsplit(weights[:, ::2], 2):
        np.testing.assert_allclose(block.T @ block, 8 * np.eye(8), atol=1e-5)


@pytest.mark.parametrize(("n_inputs", "size"), [(3, 9), (30, 9), (3, 40)])
def test_quadrature_features_have_norm_one_and_the_directions_of_a_simplex(n_inputs, size):
    x = np.random.default_rng(0).normal(size=(5, n_inputs))
    fitted = RandomFourierFeatures(size, sampling="quadrature", random_state=0).fit(x)
    np.testing.assert_allclose(np.linalg.norm(fitted.transform(x), axis=1), 1, rtol=1e-5)
    directions = fitted.random_weights_[:, :4] / np.linalg.norm(
        fitted.random_weights_[:, :4], axis=0
    )
    expected = (1 + 1 / n_inputs) * np.eye(4) - 1 / n_inputs
    np.testing.assert_allclose(directions.T @ directions, expected, atol=1e-5)


def test_leverage_scores_prefer_rare_high_frequencies_and_still_estimate_the_kernel():
    x, lengths, products = X[:, :1], [], []
    for seed in range(60):
        fitted = RandomFourierFeatures(50, gamma=0.5, sampling="leverage", random_state=seed).fit(x)
        lengths += list(np.abs(fitted.random_weights_[0]))
        products.append(fitted.transform(x[:20]) @ fitted.transform(x[:20]).T)
    assert np.mean(lengths) > 1.3 * stats.halfnorm.mean()
    np.testing.assert_allclose(np.mean(products, axis=0), rbf_kernel(x[:20], gamma=0.5), atol=0.08)


def test_nystroem_features_are_scikit_learn_s_on_the_same_landmarks():
    ours = NystroemFeatures(20, gamma=0.3, random_state=0).fit(X)
    theirs = Nystroem(gamma=0.3, n_components=20).fit(ours.landmarks_).transform(X)
    np.testing.assert_allclose(
        ours.transform(X) @ ours.transform(X).T, theirs @ theirs.T, atol=1e-8
    )


def test_kmeans_landmarks_are_the_centres_of_clusters():
    x = np.r_[0.01 * X[:150], 5 + 0.01 * X[150:]]
    landmarks = NystroemFeatures(2, landmarks="kmeans", random_state=0).fit(x).landmarks_
    centres = [x[:150].mean(axis=0), x[150:].mean(axis=0)]
    np.testing.assert_allclose(np.sort(landmarks, axis=0), centres, atol=1e-9)


def test_pivoted_cholesky_finds_the_rows_that_uniform_landmarks_miss_and_stops_at_the_rank():
    def n_far(kind, seed):
        landmarks = NystroemFeatures(15, landmarks=kind, random_state=seed).fit(CROWD).landmarks_
        return np.count_nonzero(landmarks > 5)

    assert np.mean([n_far("rpcholesky", seed) for seed in range(10)]) > 2.8
    assert np.mean([n_far("uniform", seed) for seed in range(10)]) < 0.7
    repeated = np.tile(X[:7], (20, 1))
    features = NystroemFeatures(50, landmarks="rpcholesky", random_state=0).fit_transform(repeated)
    assert features.shape[1] == 7
    np.testing.assert_allclose(features @ features.T, rbf_kernel(repeated, gamma=1), atol=1e-8)


def test_pivots_that_are_drawn_in_blocks_follow_the_law_of_single_draws():
    x, rng = np.array([[0.0], [0.3], [2.0]]), np.random.default_rng(0)
    residuals = 1 - rbf_kernel(x, gamma=1) ** 2  # row i is the diagonal after the pivot i
    chances = residuals / residuals.sum(axis=1, keepdims=True) / 3
    counts = np.zeros((3, 3))
    for _ in range(600):
        counts[*np.searchsorted(x[:, 0], pivoted_landmarks(rng, x, 2, 1)[:, 0])] += 1
    assert stats.chisquare(counts[chances > 0], 600 * chances[chances > 0]).pvalue > 0.01


@pytest.mark.parametrize("as_target", [np.sin, lambda z: np.where(np.sin(z) > 0, "a", "b")])
def test_features_from_pairs_turn_towards_the_column_on_which_the_target_depends(as_target):
    x = np.random.default_rng(0).normal(size=(500, 10))
    fitted = RandomReLUFeatures(300, sampling="pairs", random_state=0).fit(x, as_target(x[:, 0]))
    shares = np.mean(fitted.random_weights_**2, axis=1)
    assert shares[0] > 1.5 * shares[1:].max()


def test_each_map_serves_in_a_pipeline():
    y = np.sin(X[:, 0]) + X[:, 1]
    maps = [RandomFeatures("sorf"), RandomReLUFeatures(sampling="pairs"), NystroemFeatures()]
    for each in [*maps, *(RandomFourierFeatures(sampling=s) for s in ("quadrature", "leverage"))]:
        model = make_pipeline(each.set_params(gamma=0.1, random_state=0), RidgeCV([1e-4, 1e-2]))
        assert model.fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.97
