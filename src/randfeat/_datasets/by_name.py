"""`load_dataset`: one of the paper's sets as arrays, outside the workflow."""

import os
import sys
from numbers import Integral
from pathlib import Path
from typing import Any

import yaml
from numpy.typing import NDArray

from randfeat._datasets.local import missing
from randfeat._datasets.registry import BUILT_IN, load
from randfeat._errors import InputError
from randfeat._home import DEFAULTS


def load_dataset(name: str, random_state: int = 0) -> tuple[NDArray, NDArray]:
    """Return X and y of one of the paper's seven sets, as the workflow reads it.

    A real set's files are read from the folder `RANDFEAT_DATA`/<name>, if that variable is set.
    Otherwise they are downloaded once, to your cache folder. Their checksums are verified.

    Parameters
    ----------
    name : str
        "sine", "strips", "square", "checkboard", "adult", "mnist" or "covtype".
    random_state : int, default=0
        The workflow's `seed`. It fixes a synthetic set's points, and the order of covtype's rows.

    Returns
    -------
    X : float32 array of shape (n_samples, n_features)
        The training rows, and then the test rows. The columns are not scaled.
    y : integer array of shape (n_samples,)
        Class numbers from 0.

    Examples
    --------
    >>> from randfeat import load_dataset
    >>> X, y = load_dataset("sine")
    >>> X.shape
    (100000, 2)
    """
    if name not in BUILT_IN:
        raise InputError(f"There is no set {name!r}: choose from {', '.join(BUILT_IN)}.")
    if not (isinstance(random_state, Integral) and random_state >= 0):
        raise InputError(f"random_state must be a whole number from 0, not {random_state!r}.")
    config = yaml.safe_load(DEFAULTS.read_text(encoding="utf-8"))
    own = config["datasets"][name]
    options = {key: own[key] for key in ("points", "cells", "test_fraction") if key in own}
    folder = _fetched(name, own["source"], config["download"]) if "source" in own else None
    return load(name, random_state, folder, **options).all_rows()


def _fetched(name: str, source: dict[str, Any], patience: dict[str, Any]) -> Path:
    """The folder of a real set, once it holds all the files."""
    import pooch  # here, since importing it changes the caller's filters of warnings

    from randfeat._datasets.download import download

    local = os.environ.get("RANDFEAT_DATA")
    folder = Path(local or pooch.os_cache("randfeat")).expanduser().absolute() / name

    def say(line: str) -> None:
        print(line, file=sys.stderr)

    lacking, mirrors = missing(folder, source["files"]), [] if local else source["mirrors"]
    while lacking:
        file = folder / lacking[0]
        if not download(file, source["files"][file.name], mirrors, say=say, **patience):
            cause = "RANDFEAT_DATA is set, so none is downloaded" if local else "no mirror has them"
            address = source["mirrors"][0].replace("{file}", file.name)
            raise InputError(
                f"The set {name} lacks files, and {cause}. Put {', '.join(lacking)} in {folder}. "
                f"The first is at {address}"
            )
        lacking.pop(0)
    return folder
