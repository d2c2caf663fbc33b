"""NumPy's .npz files are read as tables."""

import numpy as np
import pandas as pd
import pytest

from randfeat._errors import InputError
from randfeat._tabular.reading.labelled import load_training
from randfeat._tabular.reading.options import ReadOptions
from randfeat._tabular.reading.split import split

rng = np.random.default_rng(0)
IMAGES = (rng.random((90, 3, 4)) * np.arange(20, 260, 20).reshape(3, 4)).astype(np.uint8)
LABELS = np.arange(90) % 3
X = rng.normal(size=(90, 4)).round(2)


@pytest.fixture
def save(tmp_path):
    def save(name="a.npz", **arrays):
        np.savez_compressed(tmp_path / name, **arrays)
        return tmp_path / name

    return save


def read_and_split(path, target, test=None):
    return split(load_training(path, target, ReadOptions(), None), test, 0, ReadOptions())


def test_keras_files_keep_their_test_part_and_pixels_share_a_scale(save):
    y = LABELS[:, None]
    path = save(x_train=IMAGES[:70], y_train=y[:70], x_test=IMAGES[70:], y_test=y[70:])
    data = read_and_split(path, None)
    flat = IMAGES.reshape(90, 12)
    expected = (flat - flat[:70].mean(axis=0)) / np.sqrt(flat[:70].var(axis=0).mean())
    np.testing.assert_allclose(np.r_[data.x_train, data.x_test], expected, atol=1e-5)
    assert (data.classes, data.y_test.tolist()) == (("0", "1", "2"), LABELS[70:].tolist())


@pytest.mark.parametrize(
    "y", [LABELS, np.eye(3)[LABELS], LABELS.astype(str), LABELS.astype("S"), LABELS.astype(">i4")]
)
def test_x_and_y_equal_the_same_table_as_csv(save, tmp_path, y):
    pd.DataFrame(X, columns=list("abcd")).assign(y=LABELS).to_csv(tmp_path / "a.csv", index=False)
    ours, theirs = read_and_split(save(x=X, y=y), None), read_and_split(tmp_path / "a.csv", "y")
    assert ours.classes == theirs.classes
    for part in ("x_train", "x_test", "y_train", "y_test"):
        np.testing.assert_array_equal(getattr(ours, part), getattr(theirs, part))


def test_many_numbered_classes_of_images_are_classes(save):
    assert len(read_and_split(save(x=IMAGES, y=np.arange(90) % 30), None).classes) == 30


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"data": X, "y": LABELS}, "holds 'data', 'y'; name the arrays x and y"),
        ({"x": X}, "name the arrays x and y"),
        ({"x": X, "y": LABELS[1:]}, "for each of 90 rows"),
        ({"x": X, "y": X}, "for each of 90 rows"),
        ({"x": X.astype(object), "y": LABELS}, "plain arrays"),
        ({"x": X.astype(complex), "y": LABELS}, "rows of numbers"),
        ({"x": X + np.inf, "y": LABELS}, "row 1, column 'column1': 'inf' is infinite"),
        ({"x_train": X, "y_train": LABELS, "x_test": X}, "has no y"),
        ({"x_train": X, "y_train": LABELS, "x_test": X[:, 1:], "y_test": LABELS}, r"\(3,\)"),
        ({"x_train": IMAGES, "y_train": LABELS, "x_test": IMAGES.mT, "y_test": LABELS}, "4, 3"),
    ],
)
def test_the_cause_is_named(save, arrays, message):
    with pytest.raises(InputError, match=message):
        read_and_split(save(**arrays), None)
