"""Derives random generators from one master seed and a name for each use.

A generator depends only on the seed and the name, never on the order of the calls. So results stay
the same when jobs run in parallel, or when a data set or method is added.
"""

import hashlib
import json

import numpy as np


def stream(seed: int, *identity: str | int) -> np.random.Generator:
    """Return a random generator that is determined by the master `seed` and by `identity`.

    `identity` names what the numbers are for, as in `stream(0, "sine", "trial", 3, "relu")`.
    Different identities give independent generators. Changing one changes the results.
    """
    digest = hashlib.sha256(json.dumps([str(part) for part in identity]).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:16], "little")])


def random_state(seed: int, *identity: str | int) -> int:
    """Return an integer for scikit-learn's `random_state`, determined by `seed` and `identity`.

    `seed` is the master seed, and `identity` names what the integer is for, such as "sine",
    "folds".
    """
    return int(stream(seed, *identity).integers(2**32))
