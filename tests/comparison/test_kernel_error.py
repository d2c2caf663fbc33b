"""`kernel_error`, against closed forms and a published table."""

import doctest

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RBF
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.metrics.pairwise import rbf_kernel

from randfeat import kernel_error, load_dataset
from randfeat._comparison import kernels
from randfeat._core.families import Fourier, ReLU

X = np.random.default_rng(0).normal(size=(200, 3))


def rms(methods, sizes, repeats, x=X, norm="frobenius", **options):
    errors = kernel_error(
        methods, x, n_components=sizes, repeats=repeats, random_state=0, **options
    )
    return errors.pivot_table(norm, "n_components", "method", lambda e: np.sqrt(np.mean(e**2)))


@pytest.mark.parametrize("norm", ["frobenius", "spectral"])
def test_the_error_falls_as_the_root_of_n(norm):
    errors = rms(["fourier", "relu", "matern"], [16, 256, 4096], 20, norm=norm, rows=60)
    slopes = np.polyfit(np.log(errors.index), np.log(errors), 1)[0]
    np.testing.assert_allclose(slopes, -0.5, atol=0.07)


def test_the_errors_of_cosines_and_of_pairs_are_sutherland_and_schneider_s():
    methods = {name: (name, {"gamma": [0.2]}) for name in ("fourier", "cosine_sine", "nystroem")}
    errors = rms(methods, 50, 150, standardize=False).loc[50]
    k = RBF(0.4**-0.5)(X)
    for name, variance in (("fourier", 1 + k**4 / 2 - k**2), ("cosine_sine", (1 - k**2) ** 2)):
        assert errors[name] ** 2 == pytest.approx(variance.sum() / 50 / np.sum(k**2), rel=0.08)
    assert errors["nystroem"] < errors["fourier"] / 5


def test_mnist_gives_the_errors_that_munkhoeva_and_others_found(real_data):
    """Quadrature-based Features for Kernel Approximation, 2018: 1,570 directions, 550 rows."""
    x = load_dataset("mnist")[0][:6000] / 255
    options = {"x": x, "rows": 550, "standardize": False}
    gaussian = {name: (name, {"gamma": [1 / 784]}) for name in ("cosine_sine", "orthogonal")}
    errors = rms(gaussian, 3140, 4, **options).loc[3140]
    assert errors["cosine_sine"] == pytest.approx(0.00486, rel=0.15)
    assert errors["orthogonal"] == pytest.approx(0.00047, rel=0.25)
    without_bias = {"relu": ("relu", {"gamma": [1e12]})}
    assert rms(without_bias, 1570, 20, **options).loc[1570, "relu"] == pytest.approx(
        0.0634, rel=0.25
    )


class Sampler(RBFSampler):
    def kernel(self, x, y):
        return rbf_kernel(x, y, gamma=self.gamma)


class SamplerAsFamily(RBFSampler):
    def kernel(self, x, y, gamma):
        return rbf_kernel(x, y, gamma=gamma / 2) / 2


class Landmarks(RBFSampler):
    """Its bias is far beyond its noise, but falls with N."""

    def fit(self, x, y=None):
        own = {"gamma": self.gamma, "n_components": self.n_components}
        self.map_ = Nystroem(**own, random_state=self.random_state).fit(x)
        return self

    def transform(self, x):
        return self.map_.transform(x)

    kernel = Sampler.kernel


class OwnReLU(ReLU):
    pass


def test_a_map_of_one_s_own_that_approaches_its_kernel_is_measured():
    own = {"plain": Sampler(), "as family": SamplerAsFamily(), "landmarks": Landmarks()}
    methods = {name: (made, {"gamma": [9, 0.2, 0.001]}) for name, made in own.items()}
    errors = rms(methods | {"fourier": ("fourier", {"gamma": [0.2]}), "relu": OwnReLU()}, 32, 60)
    for name in ("plain", "as family"):
        assert errors.loc[32, name] == pytest.approx(errors.loc[32, "fourier"], rel=0.12)
    assert errors.loc[32, "landmarks"] < 0.1


class Halved(Fourier):
    def kernel(self, x, y, gamma):
        return super().kernel(x, y, gamma) / 2


class Wider(Sampler):
    def kernel(self, x, y):
        return rbf_kernel(x, y, gamma=0.7 * self.gamma)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Halved(), "do not approach its kernel.* 10.% away"),
        (Wider(gamma=0.2), "do not approach its kernel"),
        (RBFSampler(), "has no method kernel"),
        (Nystroem(kernel=np.dot), "has no method kernel"),
    ],
)
def test_a_wrong_or_absent_kernel_is_refused(method, message):
    with pytest.raises(ValueError, match=f"'mine'.*{message}"):
        kernel_error({"mine": method}, X, random_state=0)


def test_the_docstring_s_example():
    failed, attempted = doctest.testmod(kernels)
    assert attempted and not failed
