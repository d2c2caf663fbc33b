"""Parsers of the real sets, from the files as their publishers give them."""

import io
import re
import struct
import zipfile
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from randfeat._datasets.dataset import Dataset
from randfeat._datasets.local import open_content
from randfeat._errors import InputError


def idx(folder: Path, names: Collection[str] = ()) -> Dataset:
    """Read an image data set in MNIST's IDX file format from `folder`, with a column per pixel.

    The four files of training and test images and labels are picked by name from `names`, or from
    all files in the folder if `names` is empty. The files' own train/test split is kept.
    """
    files = idx_files(names or [path.name for path in folder.iterdir()], str(folder))
    x_train, y_train, x_test, y_test = (_read_idx(folder / name) for name in files)
    fitting = y_train.shape == x_train.shape[:1] and y_test.shape == x_test.shape[:1]
    if not (fitting and x_train.shape[1:] == x_test.shape[1:] and x_train.size and x_test.size):
        raise InputError(
            f"The images and labels in {folder} differ in number or in size: "
            "check that all four files belong to one data set."
        )
    # Training labels come first, so that a class that only the test part has gets no output.
    classes = [*np.unique(y_train), *np.setdiff1d(y_test, y_train)]
    number = np.zeros(256, np.int32)
    number[classes] = range(len(classes))
    flat_train, flat_test = (x.reshape(len(x), -1) for x in (x_train, x_test))
    return Dataset.of(flat_train, number[y_train], flat_test, number[y_test])


def idx_files(names: Collection[str], where: str) -> list[str]:
    """Pick the four files of an MNIST-style data set out of the file names `names`.

    They are returned in the order training images, training labels, test images, test labels.
    `where` names their folder or config key, for the error if one is missing or ambiguous.
    """
    picked: list[str] = []
    for part in ("train", "t10k|test"):
        for kind in ("images", "labels"):
            # A file counts once if it is there both with and without its gzip.
            found = {n.removesuffix(".gz"): n for n in names if re.search(f"({part}).*{kind}", n)}
            if len(found) != 1:
                raise InputError(
                    f"{where}: a set in the IDX format needs one file named like "
                    f"{part.partition('|')[0]}-{kind}, and there are {len(found)}"
                )
            picked += found.values()
    return picked


def adult(folder: Path) -> Dataset:
    """Read the UCI Adult census data from `folder`, keeping its official train/test split.

    Rows with a missing value are dropped, and categorical columns are one-hot encoded. The label is
    1 for an income over $50,000.
    """
    train, test = (_read_census(folder / name) for name in ("adult.data", "adult.test"))
    x_train = pd.get_dummies(train.iloc[:, :-1])
    x_test = pd.get_dummies(test.iloc[:, :-1]).reindex(columns=x_train.columns, fill_value=0)
    # The test file's labels end in a full stop.
    y_train, y_test = (part.iloc[:, -1].str.startswith(">50K") for part in (train, test))
    return Dataset.of(x_train, y_train, x_test, y_test)


def covtype(folder: Path) -> tuple[NDArray, NDArray]:
    """Read the UCI forest Covertype data from `folder`, and return (X, y) with classes 0 to 6.

    The rows are in the order of the file, which is not random.
    """
    with open_content(folder / "covtype.data.gz") as text:
        table = pd.read_csv(text, header=None, dtype=np.float32).to_numpy()
    return table[:, :-1], table[:, -1] - 1


def letter(folder: Path) -> tuple[NDArray, NDArray]:
    """Read the UCI Letter Recognition data from `folder`, and return (X, y) in the file's order.

    The labels A to Z become 0 to 25.
    """
    table = _read_csv(folder / "letter-recognition.data", header=None)
    return table.iloc[:, 1:].to_numpy(), np.unique(table[0], return_inverse=True)[1]


def magic(folder: Path) -> tuple[NDArray, NDArray]:
    """Read the UCI MAGIC Gamma Telescope data from `folder`, and return (X, y).

    The label is 0 for a gamma ray and 1 for a hadron. The rows are in the order of the file, which
    is sorted by class.
    """
    table = _read_csv(folder / "magic04.data", header=None)
    return table.iloc[:, :-1].to_numpy(), (table.iloc[:, -1] == "h").to_numpy()


def protein(folder: Path) -> tuple[NDArray, NDArray]:
    """Read the UCI protein structure (CASP) regression data from `folder`, and return (X, y).

    X has nine properties of a predicted structure, and y is its distance (RMSD) from the true one.
    """
    table = _read_csv(folder / "CASP.csv")
    return table.drop(columns="RMSD").to_numpy(), table["RMSD"].to_numpy()


def power(folder: Path) -> tuple[NDArray, NDArray]:
    """Read the UCI Combined Cycle Power Plant regression data from `folder`, and return (X, y).

    y is the plant's hourly electrical output. Only the first sheet of the Excel file is read, since
    the others hold the same rows shuffled.
    """
    with zipfile.ZipFile(folder / "CCPP.zip") as archive:
        table = pd.read_excel(io.BytesIO(archive.read("CCPP/Folds5x2_pp.xlsx")), sheet_name=0)
    return table.drop(columns="PE").to_numpy(), table["PE"].to_numpy()


def bike(folder: Path) -> tuple[NDArray, NDArray]:
    """Read the UCI Bike Sharing regression data from `folder`, and return (X, y).

    y is the number of rentals in an hour. X leaves out the row number, the date, and the counts of
    casual and registered riders, which add up to y.
    """
    table = _read_csv(folder / "hour.csv")
    inputs = table.drop(columns=["instant", "dteday", "casual", "registered", "cnt"])
    return inputs.to_numpy(), table["cnt"].to_numpy()


def _read_csv(path: Path, header: int | None = 0) -> pd.DataFrame:
    with open_content(path) as text:
        return pd.read_csv(text, header=header)


def _read_idx(path: Path) -> NDArray:
    """Read a file in MNIST's IDX format, and return its content as an array of unsigned bytes.

    The file holds two zero bytes, the type code 8, the number of dimensions, the size of each
    dimension as a big-endian integer, and then the data.
    """
    with open_content(path) as file:
        content = file.read()
    try:
        kind, rank = struct.unpack_from(">3sB", content)
        if kind != b"\0\0\x08":
            raise ValueError("its header does not start with the bytes 00 00 08")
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
