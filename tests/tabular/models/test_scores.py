"""The intervals cover the true score as often as they say."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from randfeat._validation.intervals import accuracy_interval, r2_interval


@pytest.mark.parametrize(("right", "rows"), [(0, 10), (35, 36), (36, 36), (700, 1000)])
def test_independent_rows_get_wilsons_interval(right, rows):
    found = accuracy_interval(np.arange(rows) < right, np.arange(rows))
    assert found == pytest.approx(binomtest(right, rows).proportion_ci(method="wilson"), abs=1e-4)


def test_duplicate_rows_do_not_narrow_an_interval():
    rng = np.random.default_rng(0)
    truth, noise = rng.normal(size=(2, 50))
    once, often = np.arange(50), np.arange(500) % 50
    assert accuracy_interval(truth[often] > 0, often) == pytest.approx(
        accuracy_interval(truth > 0, once)
    )
    assert r2_interval(truth[often], (truth + noise)[often], often) == pytest.approx(
        r2_interval(truth, truth + noise, once)
    )


def test_two_groups_or_one_dominant_row_give_no_interval():
    values, two = np.arange(40.0), np.arange(40) % 2
    assert np.isnan(accuracy_interval(values > 9, two)).all()
    assert np.isnan(r2_interval(values, values + 1, two)).all()
    assert np.isnan(r2_interval(1.0 * (values == 0), values / 99, np.arange(40))).all()


def coverage(interval, truth, draws=400):
    """Return the fraction of `draws` calls of `interval(rng)` whose interval contains `truth`."""
    rng = np.random.default_rng(0)
    low, high = np.transpose([interval(rng) for _ in range(draws)])
    return np.mean((low < truth) & (truth < high))


def uneven_groups(rng, count):
    return np.repeat(np.arange(count), np.ceil(rng.lognormal(2.5, 1, count)).astype(int))


@pytest.mark.parametrize("count", [3, 6, 12, 40])
def test_the_interval_of_accuracy_covers_the_truth_on_groups(count):
    def interval(rng):
        groups, chances = uneven_groups(rng, count), expit(rng.normal(0, 1.5, count))
        return accuracy_interval(rng.random(len(groups)) < chances[groups], groups)

    assert coverage(interval, 0.5) > 0.92


@pytest.mark.parametrize("count", [3, 6, 12, 40])
def test_the_interval_of_r2_covers_the_truth_on_groups(count):
    def interval(rng):
        groups = uneven_groups(rng, count)
        signal, noise = rng.normal(size=(2, count))[:, groups] + rng.normal(size=(2, len(groups)))
        return r2_interval(2 * signal + noise, 2 * signal, groups)

    assert coverage(interval, 4 / 5) > 0.92


@pytest.mark.parametrize("rows", [40, 1000])
def test_the_interval_of_r2_covers_the_truth_and_no_more(rows):
    def interval(rng):
        signal, noise = rng.normal(size=(2, rows))
        return r2_interval(2 * signal + noise, 2 * signal, np.arange(rows))

    assert coverage(interval, 4 / 5, draws=1000) == pytest.approx(0.955, abs=0.025)


@pytest.mark.parametrize("rows", [40, 200])
def test_the_interval_of_r2_covers_the_truth_on_a_log_normal_target(rows):
    def interval(rng):
        signal, noise = rng.normal(size=(2, rows))
        return r2_interval(np.exp(signal + noise / 2), np.exp(signal + 1 / 8), np.arange(rows))

    assert coverage(interval, np.expm1(1) / np.expm1(1.25)) > 0.92
