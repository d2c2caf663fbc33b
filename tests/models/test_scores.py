"""The intervals cover the true score as often as they say."""

import numpy as np
import pytest
from scipy.stats import binomtest

from randfeat._models.scores import accuracy_interval, r2_interval


@pytest.mark.parametrize(("right", "rows"), [(0, 10), (35, 36), (36, 36), (700, 1000)])
def test_independent_rows_get_wilsons_interval(right, rows):
    found = accuracy_interval(np.arange(rows) < right, np.arange(rows))
    assert found == pytest.approx(binomtest(right, rows).proportion_ci(method="wilson"), abs=1e-4)


def test_copies_do_not_narrow_an_interval():
    rng = np.random.default_rng(0)
    truth, noise = rng.normal(size=(2, 50))
    once, often = np.arange(50), np.arange(500) % 50
    assert accuracy_interval(truth[often] > 0, often) == pytest.approx(
        accuracy_interval(truth > 0, once)
    )
    assert r2_interval(truth[often], (truth + noise)[often], often) == pytest.approx(
        r2_interval(truth, truth + noise, once)
    )


@pytest.mark.parametrize("rows", [40, 1000])
def test_the_interval_of_r2_covers_the_truth(rows):
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        signal, noise = rng.normal(size=(2, rows))
        low, high = r2_interval(2 * signal + noise, 2 * signal, np.arange(rows))
        covered.append(low < 4 / 5 < high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)
