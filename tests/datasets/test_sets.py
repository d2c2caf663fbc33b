"""The generators, and the parsers on invented files in the real formats."""

import numpy as np
import pytest
from support import REPO, gzipped, idx, invented_covtype, sha256

from randfeat._datasets import synthetic
from randfeat._datasets.dataset import Dataset
from randfeat._datasets.local import missing
from randfeat._datasets.registry import GENERATORS, load
from randfeat._errors import InputError
from randfeat._replication.run import config


class Fixed:
    """A generator that gives the points we choose."""

    def __init__(self, *points):
        self.points = np.array(points, dtype=float)

    def uniform(self, *_):
        return self.points.copy()


def test_labels_of_chosen_points():
    assert list(synthetic.sine(Fixed([1.5, 0.9], [-1.5, -0.9]), 2)[1]) == [1, 0]
    assert list(synthetic.square(Fixed([0.35, -0.35], [0, -0.36]), 2)[1]) == [0, 1]
    x, y = synthetic.strips(Fixed([-1.5, 1], [-0.5, 1], [0.5, 1], [1.5, 1]), 4)
    assert list(y) == [0, 1, 0, 1]
    np.testing.assert_allclose(x, [[-1.5, 1], [-0.5, 1], [0.05, 1], [0.15, 1]])


@pytest.mark.parametrize("cells", [2, 4])
def test_checkboard(cells):
    x, y = synthetic.checkboard(np.random.default_rng(0), 2000, cells)
    assert len(np.unique(np.floor(x), axis=0)) == cells**2
    assert list(y == 1) == list(np.sin(np.pi * x).prod(axis=1) < 0)


@pytest.mark.parametrize("name", GENERATORS)
def test_synthetic_sets_are_balanced_and_follow_the_seed(name):
    data = load(name)
    assert (data.x_train.shape, data.x_test.shape) == ((90_000, 2), (10_000, 2))
    assert data.y_train.mean() == pytest.approx(0.5, abs=0.01)
    assert np.array_equal(data.x_test, load(name).x_test)
    assert not np.array_equal(data.x_test, load(name, seed=1).x_test)


def test_scaling_uses_the_training_part_alone():
    x = np.c_[np.random.default_rng(0).normal(5, 3, 20_000), np.full(20_000, 7)]
    data = Dataset.of(x, np.zeros(20_000), np.array([[100, 9]]), [0]).standardised()
    np.testing.assert_allclose(data.x_train.std(axis=0), [1, 0], atol=1e-4)
    np.testing.assert_allclose(data.x_test, [[(100 - x[:, 0].mean()) / x[:, 0].std(), 2]], 1e-5)


def test_mnist(tmp_path):
    (folder := tmp_path / "mnist").mkdir()
    images = np.arange(3 * 28 * 28).reshape(3, 28, 28) % 256
    (folder / "train-images-idx3-ubyte.gz").write_bytes(gzipped(idx(images)))
    (folder / "train-labels-idx1-ubyte.gz").write_bytes(gzipped(idx(np.array([5, 0, 9]))))
    (folder / "t10k-images-idx3-ubyte").write_bytes(idx(images[:1]))  # as browsers leave them
    (folder / "t10k-labels-idx1-ubyte.gz").write_bytes(idx(np.array([7])))
    data = load("mnist", folder=folder)
    assert np.array_equal(data.x_train, images.reshape(3, 784))
    assert (list(data.y_train), list(data.y_test), data.x_test.shape) == ([1, 0, 2], [3], (1, 784))
    (folder / "t10k-images-idx3-ubyte").write_bytes(idx(images)[:-5])
    with pytest.raises(InputError, match=r"t10k-images.* is not an IDX file"):
        load("mnist", folder=folder)


def test_adult(tmp_path):
    def row(age, work, income):
        return (
            f"{age}, {work}, 10, School, 9, Single, Clerk, Child, A, F, 0, 0, 40, Peru, {income}\n"
        )

    (folder := tmp_path / "adult").mkdir()
    train = row(20, "Farm", "<=50K") + row(30, "?", ">50K") + row(40, "Shop", ">50K")
    test = row(50, "Shop", ">50K.") + row(60, "Mine", "<=50K.") + row(70, "?", ">50K.")
    (folder / "adult.data").write_text(train + "\n")
    (folder / "adult.test").write_text("|1x3 Cross validator\n" + test + "\n")
    data = load("adult", folder=folder)
    assert (list(data.y_train), list(data.y_test)) == ([0, 1], [1, 0])
    assert data.x_train.shape[1] == 6 + 2 + 7
    assert data.x_train[:, [0, 6, 7]].tolist() == [[20, 1, 0], [40, 0, 1]]
    assert data.x_test[:, [0, 6, 7]].tolist() == [[50, 0, 1], [60, 0, 0]]


def test_covtype_is_split_at_random(tmp_path):
    (tmp_path / "covtype").mkdir()
    (tmp_path / "covtype/covtype.data.gz").write_bytes(gzipped(invented_covtype()))
    data = load("covtype", folder=tmp_path / "covtype")
    assert (data.x_train.shape, data.x_test.shape) == ((720, 54), (80, 54))
    assert set(data.y_test) == set(range(7))  # though the file is sorted by class
    assert list(data.y_train) == list(data.x_train[:, 0] // 100 - 1)
    assert not set(map(bytes, data.x_train)) & set(map(bytes, data.x_test))


@pytest.mark.parametrize(
    "content", [b"other", gzipped(b"other"), gzipped(b"a")[:-4]], ids=["plain", "gzip", "cut short"]
)
def test_a_wrong_local_file_is_an_error_that_names_it(tmp_path, content):
    checksums = {"a.gz": sha256(b"a"), "b.gz": sha256(b"b")}
    (tmp_path / "a.gz").write_bytes(gzipped(b"a", compresslevel=1))
    assert missing(tmp_path, checksums) == ["b.gz"]
    (tmp_path / "a.gz").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.gz has the wrong checksum"):
        missing(tmp_path, checksums)


@pytest.mark.parametrize(
    ("name", "n_test"), [("adult", 15060), ("mnist", 10000), ("covtype", 58101)]
)
def test_the_real_files(real_data, name, n_test):
    source = config.load(REPO / "config.yaml", {}).datasets[name].source
    assert missing(real_data / name, source.files) == []
    data = load(name, folder=real_data / name)
    assert (*data.x_train.shape, data.n_classes) == source.size
    assert len(data.y_test) == n_test
