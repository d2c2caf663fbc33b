"""The parts of `features="auto"`, against their formulas, brute force and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV

from randfeat._auto import draws
from randfeat._auto.bandwidths import Smoother, local_metric
from randfeat._auto.boxes import Box, Boxes
from randfeat._auto.candidates import Candidate
from randfeat._auto.regions import Partition
from randfeat._auto.resampling import ResampledBoxes
from randfeat._core.design import Design, Rows
from randfeat._solvers.ridge import fit_leaving_out
from randfeat._validation.problem import Problem


def problem_of(x, y):
    return Problem(Rows.of(x), y.reshape(len(x), -1), np.ones(len(x)), np.zeros(len(x), int))


def boxes_candidate(n_columns, size, **more):
    return ResampledBoxes("boxes", "box", Boxes.draw, np.ones(n_columns), size, **more)


def test_leaving_a_row_out_equals_a_fit_without_it():
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(size=(30, 8)), rng.normal(size=(30, 2)), rng.uniform(1, 3, 30)
    alpha = 0.5 * np.trace(np.cov(x.T, aweights=weights, ddof=0))
    _, predictions = fit_leaving_out(Design.of(x), y, weights, 0.5, np.array([3, 17]))
    for row, prediction in zip([3, 17], predictions, strict=True):
        rest = np.arange(30) != row
        exact = Ridge(alpha).fit(x[rest], y[rest], weights[rest]).predict(x[[row]])
        np.testing.assert_allclose(prediction, exact[0], atol=1e-4)


def test_regions_share_the_rows_out_evenly_and_are_compact():
    rng = np.random.default_rng(0)
    x = rng.random((4000, 2))
    regions = Partition.of(rng, Rows.of(x), np.ones(2), 4).regions(Rows.of(x))
    assert sorted(np.concatenate(regions)) == list(range(4000))
    assert all(150 < len(region) < 350 for region in regions)
    assert np.mean([x[region].var(axis=0).sum() for region in regions]) < x.var(axis=0).sum() / 8


def test_a_region_does_not_carry_its_slope_to_a_far_row():
    rng = np.random.default_rng(0)
    x = rng.random((1000, 2)) * [1, 1e-3]
    y = 1000 * x[:, 1]
    local = Candidate("regions", "relu", draws.all_columns, np.array([1, 1e3]), 30, depth=2)
    member, _ = local.fit(rng, problem_of(x, y), np.zeros(1000, bool))
    np.testing.assert_allclose(member.predict(Rows.of(x))[:, 0], y, atol=0.02)
    far = member.predict(Rows.of(np.array([[0.5, 1], [0.5, -1]])))
    assert 1 < far[0, 0] <= 1.25 and -0.25 <= far[1, 0] < 0


def test_a_column_that_is_constant_in_the_sample_gets_no_steep_feature():
    x = np.c_[np.arange(1000) / 300, np.full(1000, -0.001)].astype(np.float32)
    assert x[:, 1:].repeat(2, axis=1).std(axis=0).all()
    np.testing.assert_allclose(draws.spreads(x), [x[:, 0].std(), 1], rtol=1e-4)


def test_the_smoother_has_the_error_of_its_formula_and_that_error_s_gradient():
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(size=(40, 3)), rng.normal(size=(40, 2)), rng.uniform(1, 3, 40)
    groups, logs = np.arange(40) // 2, np.array([0.3, -0.5, 0.0])

    def error(logs):
        distances = np.sum(((x[:, None] - x) * np.exp(logs)) ** 2, axis=2)
        kernel = weights * np.exp(-distances) * (groups[:, None] != groups)
        return weights @ np.sum((y - kernel @ y / kernel.sum(axis=1)[:, None]) ** 2, axis=1)

    smoother = Smoother(replace(problem_of(x, y), weights=weights, groups=groups))
    value, gradient = smoother.error(np.exp(logs))
    assert value == pytest.approx(error(logs), rel=1e-5)
    np.testing.assert_allclose(gradient, optimize.approx_fprime(logs, error), rtol=1e-3)


def test_the_local_metric_follows_how_fast_the_target_varies():
    rng = np.random.default_rng(0)
    x = rng.random((2000, 3))
    y = np.sin(40 * x[:, 0]) + np.sin(5 * x[:, 1])
    fast, slow, irrelevant = local_metric(rng, problem_of(x, y), np.ones(3))
    assert fast > 3 * slow > 9 * irrelevant


def test_boxes_are_products_of_their_ramps_and_a_variation_changes_one_side():
    rng = np.random.default_rng(0)
    x = np.c_[rng.normal(size=(50, 2)), rng.integers(2, size=50), np.ones(50)]
    parents = Boxes.draw(rng, x, np.ones(4), 200)
    boxes = parents.varied(rng, x, np.ones(4))
    assert (np.any(np.not_equal(boxes, parents), axis=0).sum(axis=0) <= 1).all()
    ramps = np.clip(0.5 + boxes.slopes * (x[:, boxes.columns] - boxes.middles), 0, 1)
    expected, (weights, biases) = np.where(boxes.slopes, ramps, 1).prod(axis=1), boxes.inner(4)
    np.testing.assert_allclose(boxes.features(Rows.of(x)).whole(), expected, atol=1e-3)
    np.testing.assert_allclose(Box()._numpy_activation(x @ weights + biases), expected, atol=1e-3)


def test_resampling_finds_a_rule_that_as_many_random_boxes_miss():
    rng = np.random.default_rng(0)
    x = rng.random((3000, 6))
    y = 1.0 * ((x[:, 0] > 0.6) & (x[:, 1] < 0.5) & (x[:, 2] > 0.3))
    member, _ = boxes_candidate(6, 100).fit(rng, problem_of(x[1000:], y[1000:]))
    random = Boxes.draw(rng, x, np.ones(6), 300).features(Rows.of(x)).whole()
    peer = RidgeCV(np.logspace(-3, 2, 11)).fit(random[1000:], y[1000:]).predict(random[:1000])
    ours = member.predict(Rows.of(x[:1000]))[:, 0]
    assert np.mean((ours - y[:1000]) ** 2) < 0.7 * np.mean((peer - y[:1000]) ** 2)


@pytest.mark.parametrize("logistic", [False, True])
def test_resampled_boxes_get_no_credit_for_the_noise_that_chose_them(logistic):
    rng = np.random.default_rng(0)
    x, y = rng.random((1500, 5)), 1.0 * rng.integers(2, size=1500)
    candidate = boxes_candidate(5, 200, penalty=1, logistic=logistic)
    member, left_out = candidate.fit(rng, problem_of(x, y), np.ones(1500, bool))
    assert np.corrcoef(member.predict(Rows.of(x))[:, 0], y)[0, 1] > 0.3
    assert np.corrcoef(left_out[:, 0], y)[0, 1] < 3 / np.sqrt(1500)


def test_newton_steps_reach_logistic_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 3))
    y = 1.0 * (rng.random(500) < special.expit(x[:, 0] - 1))
    candidate, scores = boxes_candidate(3, 3, penalty=1e-9, logistic=True), np.zeros((500, 1))
    for _ in range(10):
        scores = candidate._step(Design.of(x), problem_of(x, y), scores)[0].scores(Design.of(x))
    exact = LogisticRegression(C=1e9, tol=1e-9).fit(x, y).decision_function(x)
    np.testing.assert_allclose(scores[:, 0], exact, atol=1e-3)
