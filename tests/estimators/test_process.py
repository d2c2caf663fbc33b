"""What the library does to the process that calls it, seen in fresh processes."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from randfeat import RandomFeatures, RandomFeaturesRegressor
from randfeat._core.backend import tf
from randfeat._core.families import FAMILIES, ReLU, relu
from randfeat._progress import listening

X = np.random.default_rng(0).normal(size=(50, 3))


def run(script, *arguments):
    """The script's output, without the settings that this process has made for itself."""
    ours = ("TF_", "TF2_", "OMP_", "OPENBLAS_", "ARROW_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("family", [*FAMILIES.values(), relu(0.1), relu(-1.0)], ids=repr)
def test_numpy_gives_the_features_that_tensorflow_trained_on(family, dtype):
    few = sparse.random(400, 30, 0.01, "csr", dtype, random_state=0)
    for x, dense in ((X.astype(dtype),) * 2, (few, few.toarray())):
        model = RandomFeatures(family, 20, random_state=0).fit(x)
        expected = model._map.loaded(dtype)(dense).numpy()
        np.testing.assert_allclose(model.transform(x), expected, atol=2e-5, strict=True)


def test_a_subclass_predicts_with_its_own_activation():
    class Squared(ReLU):
        def activation(self, z):
            return tf.nn.relu(z) ** 2

    plain, squared = (RandomFeatures(f, 2, random_state=0) for f in ("relu", Squared()))
    np.testing.assert_allclose(squared.fit_transform(X), plain.fit_transform(X) ** 2)


PREDICT = """
import pickle, sys
for model, x, expected in pickle.load(open(sys.argv[1], "rb")):
    assert abs(model.predict(x) - expected).max() < 1e-9
from randfeat import RandomFeatures
RandomFeatures().fit_transform(x)
assert "tensorflow" not in sys.modules
"""


def test_built_in_families_predict_without_tensorflow(tmp_path):
    models = [RandomFeaturesRegressor(name, n_components=9, gamma=1, alpha=1) for name in FAMILIES]
    cases = [(model.fit(X, X[:, 0]), X, model.predict(X)) for model in models]
    (tmp_path / "cases").write_bytes(pickle.dumps(cases))
    run(PREDICT, tmp_path / "cases")


FIRST_FIT = """
import logging, multiprocessing, os, warnings
import numpy as np
from randfeat import FeatureFamily, RandomFeaturesClassifier, RandomFeaturesRegressor
from randfeat._core.backend import tf

class Tanh(FeatureFamily):
    def draw(self, rng, d, n): return rng.normal(size=(d, n)), rng.normal(size=n)
    def activation(self, z): return tf.tanh(z)

def settings():
    return dict(os.environ), list(warnings.filters), list(logging.root.handlers), logging.root.level

def refusal(call):
    try:
        call()
    except ValueError as error:
        return str(error)

x = np.random.default_rng(0).normal(size=(2000, 20))
y = x[:, 0] > 0
before = settings()
model = RandomFeaturesRegressor(n_components=100).fit(x, y)
RandomFeaturesClassifier(n_components=10, solver="sgd").fit(x, y)
own = RandomFeaturesClassifier(Tanh(), n_components=10).fit(x, y)
for leak in np.arange(8) / 10:  # each is traced anew, which TensorFlow would remark on
    RandomFeaturesRegressor(n_components=70, leak=leak, gamma=1, alpha=1).fit(x, y)
assert settings() == before
assert tf.config.experimental.tensor_float_32_execution_enabled()
assert tf.config.threading.get_intra_op_parallelism_threads() == 0

with multiprocessing.get_context("fork").Pool(1) as pool:
    def forked(method, *arguments):
        return pool.apply_async(method, arguments).get(timeout=100)
    assert np.allclose(forked(model.predict, x), model.predict(x))
    assert "spawn" in refusal(lambda: forked(model.fit, x, y))
    assert "spawn" in refusal(lambda: forked(own.predict, x))

tf.compat.v1.disable_eager_execution()
assert model.score(x, y) > 0.5
assert "eager execution" in refusal(lambda: model.fit(x, y))
assert "eager execution" in refusal(lambda: own.predict(x))
"""


@pytest.mark.slow
def test_a_first_fit_is_silent_changes_no_setting_and_survives_forks_and_graph_mode():
    run(FIRST_FIT)


FORK_FIRST = """
import multiprocessing
from randfeat import RandomFeaturesRegressor
from randfeat._core.backend import no_native_stderr
with no_native_stderr():
    import tensorflow
model = RandomFeaturesRegressor(n_components=20, gamma=1, alpha=1e-6)
with multiprocessing.get_context("fork").Pool(1) as pool:
    fitted = pool.apply_async(model.fit, ([[0], [1]], [3, 5])).get(timeout=100)
print(fitted.predict([[1]]).round(2))
"""


@pytest.mark.slow
def test_a_worker_fits_if_tensorflow_was_only_imported_before_the_fork():
    assert run(FORK_FIRST) == "[5.]\n"


def test_tf32_is_off_during_a_fit_only():
    switch, seen = tf.config.experimental, set()
    switch.enable_tensor_float_32_execution(True)
    with listening(lambda *_: seen.add(switch.tensor_float_32_execution_enabled())):
        RandomFeaturesRegressor(n_components=5).fit(X, X[:, 0])
    after = switch.tensor_float_32_execution_enabled()
    switch.enable_tensor_float_32_execution(False)
    assert (seen, after) == ({False}, True)


THREADS = """
import sys, threadpoolctl
from randfeat._core.runtime import limit_threads

def counts():
    pools = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    return pools | {pyarrow.cpu_count(), pyarrow.io_thread_count()}

limit_threads(1)
assert not {"pyarrow", "tensorflow"} & set(sys.modules)
import pyarrow, scipy.linalg
assert counts() == {1}
limit_threads(2)
limit_threads(None)
assert counts() == {2}
"""


def test_threads_are_limited_in_libraries_that_load_before_or_after():
    run(THREADS)
