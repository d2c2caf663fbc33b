"""`load_dataset`: a built-in data set as arrays, for use outside the workflow."""

import os
import sys
from numbers import Integral
from pathlib import Path
from typing import Any

import yaml
from numpy.typing import NDArray

from randfeat._datasets.local import missing
from randfeat._datasets.registry import BENCHMARK_ONLY, PAPER_SETS, load, load_in_file_order
from randfeat._errors import InputError
from randfeat._home import DEFAULTS


def load_dataset(name: str, random_state: int = 0) -> tuple[NDArray, NDArray]:
    """Return X and y of one of the paper's or the benchmark's data sets.

    A real set's files are read from the folder `RANDFEAT_DATA`/<name>, if that variable is set.
    Otherwise they are downloaded once, to your cache folder. Their checksums are verified.

    The real sets are the work of others, so please credit them. MNIST is by LeCun, Cortes and
    Burges (CC BY-SA 3.0). The rest are from the UCI Machine Learning Repository (CC BY 4.0): adult
    by Becker and Kohavi (1996), covtype by Blackard (1998), letter by Slate (1991), magic by Bock
    (2004), protein by Rana (2013), power by Tüfekci and Kaya (2014), and bike by Fanaee-T (2013).

    Parameters
    ----------
    name : str
        One of the paper's sets: "sine", "strips", "square", "checkboard", "adult", "mnist" or
        "covtype". Or one that the benchmark adds: "letter" or "magic", which have classes, or
        "protein", "power" or "bike", which have a numeric target.
    random_state : int, default=0
        The workflow's `seed`. It fixes a synthetic set's points, and the order of covtype's rows.

    Returns
    -------
    X : float32 array of shape (n_samples, n_features)
        The columns are not scaled. A set of the paper's has its training rows first, and then its
        test rows. The others are in the order of their file, which for magic is sorted by class.
    y : array of shape (n_samples,)
        Class numbers from 0 as integers, or a numeric target as floats.

    Examples
    --------
    >>> from randfeat import load_dataset
    >>> X, y = load_dataset("sine")
    >>> X.shape
    (100000, 2)
    """
    if name not in (known := (*PAPER_SETS, *BENCHMARK_ONLY)):
        raise InputError(f"There is no data set {name!r}: choose from {', '.join(known)}.")
    if not (isinstance(random_state, Integral) and random_state >= 0):
        raise InputError(f"random_state must be a whole number from 0, not {random_state!r}.")
    if name in BENCHMARK_ONLY:
        return rows_in_file_order(name)
    entry = _config()["datasets"][name]
    options = {key: entry[key] for key in ("points", "cells", "test_fraction") if key in entry}
    folder = _fetched(name) if "source" in entry else None
    return load(name, random_state, folder, **options).all_rows()


def rows_in_file_order(name: str) -> tuple[NDArray, NDArray]:
    """X and y of a real data set, in the order of its files. They are downloaded if need be."""
    return load_in_file_order(name, _fetched(name)).all_rows()


def _config() -> Any:
    return yaml.safe_load(DEFAULTS.read_text(encoding="utf-8"))


def _fetched(name: str) -> Path:
    """Return the folder with the files of the real data set `name`, downloading any that it lacks.

    If the environment variable RANDFEAT_DATA is set, the files must already be under that folder.
    """
    import pooch  # here, since importing it changes the caller's filters of warnings

    from randfeat._datasets.download import download

    config, local = _config(), os.environ.get("RANDFEAT_DATA")
    source = config["benchmark_sources"].get(name) or config["datasets"][name]["source"]
    folder = Path(local or pooch.os_cache("randfeat")).expanduser().absolute() / name

    def say(line: str) -> None:
        print(line, file=sys.stderr)

    lacking, mirrors = missing(folder, source["files"]), [] if local else source["mirrors"]
    while lacking:
        file = folder / lacking[0]
        if not download(file, source["files"][file.name], mirrors, say=say, **config["download"]):
            cause = "RANDFEAT_DATA is set, so none is downloaded" if local else "no mirror has them"
            address = source["mirrors"][0].replace("{file}", file.name)
            raise InputError(
                f"The data set {name} lacks files, and {cause}. Put {', '.join(lacking)} in "
                f"{folder}. The first is at {address}"
            )
        lacking.pop(0)
    return folder
