"""Parsers of the three real sets, from the files as their publishers give them."""

import struct
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from randfeat._datasets.dataset import Dataset
from randfeat._datasets.local import open_content
from randfeat._errors import InputError


def mnist(folder: Path) -> Dataset:
    """The publisher's split; one column a pixel."""
    parts = []
    for part in ("train", "t10k"):
        images = _read_idx(folder / f"{part}-images-idx3-ubyte.gz")
        parts += [
            images.reshape(len(images), -1),
            _read_idx(folder / f"{part}-labels-idx1-ubyte.gz"),
        ]
    return Dataset.of(*parts)


def adult(folder: Path) -> Dataset:
    """The publisher's split, without rows that hold a "?"; one column a category that occurs."""
    train, test = (_read_census(folder / name) for name in ("adult.data", "adult.test"))
    x_train = pd.get_dummies(train.iloc[:, :-1])
    x_test = pd.get_dummies(test.iloc[:, :-1]).reindex(columns=x_train.columns, fill_value=0)
    # The test file's labels end in a full stop.
    y_train, y_test = (part.iloc[:, -1].str.startswith(">50K") for part in (train, test))
    return Dataset.of(x_train, y_train, x_test, y_test)


def covtype(folder: Path) -> tuple[NDArray, NDArray]:
    """All rows, in the file's order, which is not random; the classes 1 to 7 become 0 to 6."""
    with open_content(folder / "covtype.data.gz") as text:
        table = pd.read_csv(text, header=None, dtype=np.float32).to_numpy()
    return table[:, :-1], table[:, -1] - 1


def _read_idx(path: Path) -> NDArray:
    """An IDX file: two zero bytes, the type (8: bytes), the rank, big-endian sizes, the data."""
    with open_content(path) as file:
        content = file.read()
    try:
        kind, rank = struct.unpack_from(">3sB", content)
        if kind != b"\0\0\x08":
            raise ValueError("its header is wrong")
        shape = struct.unpack_from(f">{rank}I", content, 4)
        return np.frombuffer(content, np.uint8, offset=4 + 4 * rank).reshape(shape)
    except (ValueError, struct.error) as error:
        raise InputError(f"{path} is not an IDX file of bytes: {error}") from None


def _read_census(path: Path) -> pd.DataFrame:
    # "|" opens a comment in this format; adult.test's first line is one.
    with open_content(path) as text:
        return pd.read_csv(
            text, header=None, skipinitialspace=True, comment="|", na_values="?"
        ).dropna()
