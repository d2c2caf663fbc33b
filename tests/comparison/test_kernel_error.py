"""`kernel_error`, against closed forms and a published table."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.gaussian_process.kernels import RBF
from sklearn.kernel_approximation import (
    Nystroem,
    PolynomialCountSketch,
    RBFSampler,
    SkewedChi2Sampler,
)
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline

from randfeat import (
    NystroemFeatures,
    RandomFeatures,
    RandomReLUFeatures,
    kernel_error,
    load_dataset,
)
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


def test_a_wrong_kernel_shows_as_a_bias_and_a_right_one_does_not():
    methods = {"halved": Halved(), "wider": Wider(gamma=0.2), "right": Sampler(gamma=0.2)}
    errors = kernel_error(methods, X, n_components=256, repeats=30, random_state=0)
    bias, error = (errors.groupby("method")[name].mean() for name in ("bias", "frobenius"))
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    true, declared = rbf_kernel(scaled, gamma=0.2), rbf_kernel(scaled, gamma=0.14)
    expected = np.linalg.norm(true - declared) / np.linalg.norm(declared)
    assert (bias["halved"], bias["wider"]) == pytest.approx((1, expected), rel=0.1)
    assert bias["right"] < error["right"] / 2


class Median(Sampler):
    """Its bandwidth comes from the training rows."""

    def fit(self, x, y=None):
        self.gamma = self.gamma_ = 1 / np.median(pdist(x, "sqeuclidean"))
        return super().fit(x)

    def kernel(self, x, y):
        return rbf_kernel(x, y, gamma=self.gamma_)


@pytest.mark.parametrize(
    "transformer",
    [
        Median(),
        RBFSampler(),
        RBFSampler(gamma="scale"),
        Nystroem(),
        Nystroem("laplacian", gamma=0.01),
        PolynomialCountSketch(coef0=1),
        SkewedChi2Sampler(skewedness=9),
        RandomFeatures("laplace"),
        RandomReLUFeatures(leak=0.3),
        NystroemFeatures(),
        "quadrature",
        "leverage",
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:n_components > n_samples")
def test_the_features_of_a_known_transformer_approach_the_kernel_that_we_take_for_it(transformer):
    assert rms({"mine": transformer}, 3000, 3, rows=30).loc[3000, "mine"] < 0.06


def test_maps_of_one_kernel_share_a_bandwidth_which_gamma_sets():
    methods = {"ours": "fourier", "theirs": RBFSampler(), "landmarks": "nystroem"}
    for gamma, expected in ((None, 1 / 6), (0.7, 0.7)):
        errors = kernel_error(methods, X, n_components=8, repeats=2, gamma=gamma, random_state=0)
        np.testing.assert_allclose(errors["gamma"], expected)


def test_a_given_kernel_serves_all_maps_and_an_unknown_one_is_asked_for():
    methods = {"mine": make_pipeline(RBFSampler()), "laplace": "laplace"}
    with pytest.raises(ValueError, match=r"'mine' is not known.* kernel='fourier'"):
        kernel_error(methods, X)
    named, given = (
        rms(methods, 2000, 2, gamma=0.3, kernel=kernel, rows=30).loc[2000]
        for kernel in ("fourier", lambda x, y: rbf_kernel(x, y, gamma=0.3))
    )
    np.testing.assert_allclose(named, given)
    assert named["mine"] < 0.1 < 0.3 < named["laplace"]


def test_a_large_offset_does_not_part_the_features_from_their_kernel():
    errors = rms(["relu", "step"], 2048, 2, X + np.array([20_000, 0, 0]), standardize=False)
    assert errors.max(axis=None) < 0.1
