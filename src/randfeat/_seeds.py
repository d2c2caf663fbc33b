"""Random streams that depend on a master seed and on who asks, never on the order of asking."""

import hashlib
import json

import numpy as np


def stream(seed: int, *identity: str | int) -> np.random.Generator:
    """The generator of one use, such as `stream(0, "sine", "trial", 3, "relu")`."""
    digest = hashlib.sha256(json.dumps([str(part) for part in identity]).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:16], "little")])


def random_state(seed: int, *identity: str | int) -> int:
    """The same idea as an integer, for scikit-learn's `random_state`."""
    return int(stream(seed, *identity).integers(2**32))
