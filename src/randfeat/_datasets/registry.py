"""Every built-in data set by name. A new one is a function and a line here."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randfeat._datasets import real, synthetic
from randfeat._datasets.dataset import Dataset
from randfeat._errors import InputError
from randfeat._seeds import stream

#: (generator, number of points, options) → points and labels.
GENERATORS: dict[str, Callable[..., synthetic.Sample]] = {
    "sine": synthetic.sine,
    "strips": synthetic.strips,
    "square": synthetic.square,
    "checkboard": synthetic.checkboard,
}
#: Folder → the publisher's split, or all rows and labels where there is none.
PARSERS: dict[str, Callable[[Path], Dataset | tuple[NDArray, NDArray]]] = {
    "adult": real.adult,
    "mnist": real.idx,
    "covtype": real.covtype,
}
BUILT_IN = (*GENERATORS, *PARSERS)
#: The real sets whose publisher gives no split.
UNSPLIT = ("covtype",)


def identities(names: Iterable[str]) -> dict[str, str | int]:
    """What a comparison's randomness derives from: a built-in name, or a place among other sets.

    So the only set of a user's gets the same splits and draws, whatever it is called.
    """
    names = list(names)
    own = [name for name in names if name not in BUILT_IN]
    return {name: own.index(name) if name in own else name for name in names}


def require_different_sets(fingerprints: Mapping[str, Hashable]) -> None:
    """Refuse two sets with one fingerprint, since the second would count as new evidence."""
    first_with: dict[Hashable, str] = {}
    for name, fingerprint in fingerprints.items():
        if (first := first_with.setdefault(fingerprint, name)) != name:
            raise InputError(
                f"The sets {first!r} and {name!r} hold the same rows, which would count twice and "
                "make the intervals too narrow. Leave one of them out."
            )


def prepare(recipe: Mapping[str, Any], folder: str | None = None, scaled: bool = True) -> Dataset:
    """The set that `load` makes of a recipe, with its columns standardised if `scaled`."""
    options = dict(recipe)
    together = options.pop("scale_together", False)
    data = load(**options, folder=folder)
    return data.standardised(together=together) if scaled else data


def load(
    name: str,
    seed: int = 0,
    folder: Path | str | None = None,
    *,
    files: Sequence[str] = (),
    points: int = 100_000,
    test_fraction: float = 0.1,
    max_rows: int | None = None,
    **options: Any,
) -> Dataset:
    """Generate a set, or parse it from its `folder`. Columns are not scaled.

    A set that has no parser of its own is in the IDX format, in the named `files` if any.
    """
    rng = stream(seed, name, "data")
    if folder is None:
        data = _split(rng, *GENERATORS[name](rng, points, **options), test_fraction)
    else:
        folder = Path(folder)
        parsed = PARSERS[name](folder) if name in PARSERS else real.idx(folder, files)
        data = parsed if isinstance(parsed, Dataset) else _split(rng, *parsed, test_fraction)
    return data.sample(rng, max_rows) if max_rows else data


def _split(rng: np.random.Generator, x: NDArray, y: NDArray, test_fraction: float) -> Dataset:
    test, train = np.split(rng.permutation(len(y)), [max(1, round(test_fraction * len(y)))])
    return Dataset.of(x[train], y[train], x[test], y[test])
