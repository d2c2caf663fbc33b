"""The trials: training at a chosen grid point, timing, and testing."""

from dataclasses import replace

import numpy as np
import pytest
from support import REPO, experiment

from randfeat._core import losses
from randfeat._core.families import FAMILIES
from randfeat._datasets.dataset import Dataset
from randfeat._datasets.registry import load
from randfeat._errors import InputError
from randfeat._replication.protocol import boundaries
from randfeat._replication.protocol.experiment import run_trials, with_defaults
from randfeat._replication.protocol.trials import ChosenMethod, fit_trial, trial, trials, warm_up
from randfeat._replication.run import config
from randfeat._replication.studies.paper import printed

DATA = load("sine", points=2000).standardised()
BOTH = {method: ChosenMethod(method, FAMILIES[method], (0.5, 1)) for method in ("fourier", "relu")}


@pytest.fixture(scope="module")
def rows():
    return trials(DATA, experiment(), BOTH, range(3))


def test_methods_take_turns_at_going_first(rows):
    assert "".join(rows["method"].str[0]) == "frrffr"


def test_a_trial_does_not_depend_on_the_others(rows):
    alone = trials(DATA, experiment(), {"relu": BOTH["relu"]}, [2])
    assert alone["boundary"][0] == rows["boundary"][5]
    assert rows["boundary"].nunique() == 6


def test_about_half_of_relu_s_features_are_zero(rows):
    nonzero = rows.groupby("method")["nonzero_fraction"].mean()
    assert nonzero["fourier"] == 1
    assert nonzero["relu"] == pytest.approx(0.5, abs=0.05)


def test_the_saved_boundary_is_the_sine_curve(rows):
    across, up = np.meshgrid(*[np.linspace(-np.pi, np.pi, 120)] * 2)
    assert (boundaries.unpack(rows["boundary"][0]) == (up <= np.sin(across))).mean() > 0.95


def test_the_test_part_is_scored_but_not_trained_on(rows):
    flipped = trial(replace(DATA, y_test=1 - DATA.y_test), experiment(), BOTH["fourier"], 0)
    assert flipped["accuracy"] == pytest.approx(1 - rows["accuracy"][0])
    blind = trial(replace(DATA, x_test=DATA.x_test * np.nan), experiment(), BOTH["fourier"], 0)
    assert blind["boundary"] == rows["boundary"][0]


@pytest.mark.parametrize(("n_features", "cache_mb"), [(81, 100), (82, 0)])
def test_nothing_is_traced_after_the_warm_up(monkeypatch, n_features, cache_mb):
    traces = []  # Python runs a loss only while tracing
    monkeypatch.setitem(
        losses.GRADIENTS, "hinge", lambda *a: traces.append(1) or losses.hinge_gradient(*a)
    )
    settings = experiment(n_features=n_features, cache_mb=cache_mb, radius=n_features)
    warm_up(DATA, settings, BOTH["relu"])
    before = len(traces)
    trial(DATA, settings, BOTH["relu"], 0)
    assert len(traces) == before > 0


def test_too_few_rows_for_a_batch():
    with pytest.raises(InputError, match="lower batch_size from 5000"):
        trial(DATA, experiment(batch_size=5000), BOTH["relu"], 0)


@pytest.mark.parametrize(("n_rows", "expected"), [(40, (200, 2, 30)), (50_000, (2000, 200, 5))])
def test_settings_suit_the_size(n_rows, expected):
    x = np.random.default_rng(0).normal(size=(n_rows, 100))
    data = Dataset.of(x, np.arange(n_rows) % 2, x[:1], [0])
    given = experiment().model_dump(exclude={"n_features", "batch_size", "epochs", "log10_gamma"})
    settings = with_defaults(given, data)
    assert (settings.n_features, settings.batch_size, settings.epochs) == expected
    gammas = settings.log10_gamma
    assert (gammas[0], gammas[-1]) == (-5, 2)  # around one over the total variance


@pytest.mark.parametrize("name", ["adult", "mnist"])
def test_the_authors_grid_points_give_their_accuracy(real_data, name):
    settings = config.load(REPO / "config.yaml", {"pin": "authors"})
    data = load(name, folder=real_data / name).standardised()
    rows = run_trials([settings.experiment(name)], [[0]], data=data)
    assert len(rows) == 2
    for row in rows.itertuples():
        mean, deviation = printed.TABLE_1[name][row.method]
        assert row.accuracy == pytest.approx(mean, abs=0.01 + 2 * deviation)


def test_without_a_constraint_the_radius_plays_no_part():
    def weights(constraint, radius):
        settings = experiment(constraint=constraint, radius=radius)
        return fit_trial(DATA, settings, BOTH["relu"], 0)[1]

    assert np.linalg.norm(weights("norm", 1)) == pytest.approx(1)
    np.testing.assert_allclose(weights("none", 1), weights("norm", 1e9), rtol=1e-4, atol=1e-5)
