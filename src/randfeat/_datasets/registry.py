"""Every built-in data set by name. A new one needs a generator or a parser, and a line here."""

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
PAPER_SETS = (*GENERATORS, *PARSERS)
#: The data sets that the benchmark adds. Folder → all rows and their targets.
BENCHMARK_ONLY: dict[str, Callable[[Path], tuple[NDArray, NDArray]]] = {
    "letter": real.letter,
    "magic": real.magic,
    "protein": real.protein,
    "power": real.power,
    "bike": real.bike,
}
BENCHMARK_SETS = (*PARSERS, *BENCHMARK_ONLY)
_REGRESSIONS = ("protein", "power", "bike")
#: The real sets whose publisher gives no split.
UNSPLIT = ("covtype",)


def identities(names: Iterable[str]) -> dict[str, str | int]:
    """Map each data set's name to the label from which its random seeds are derived.

    One of the paper's seven data sets is labelled by its name, and any other by its position among
    those others. So renaming a user's data set changes neither its splits nor its random features.
    """
    names = list(names)
    own = [name for name in names if name not in PAPER_SETS]
    return {name: own.index(name) if name in own else name for name in names}


def require_different_sets(fingerprints: Mapping[str, Hashable]) -> None:
    """Raise an `InputError` if two data sets hold the same rows.

    `fingerprints` maps each data set's name to a hash of its rows.
    """
    first_with: dict[Hashable, str] = {}
    for name, fingerprint in fingerprints.items():
        if (first := first_with.setdefault(fingerprint, name)) != name:
            raise InputError(
                f"The sets {first!r} and {name!r} hold the same rows, which would count twice and "
                "make the intervals too narrow. Leave one of them out."
            )


def prepare(recipe: Mapping[str, Any], folder: str | None = None, scaled: bool = True) -> Dataset:
    """Load a data set, and standardise it if `scaled`. `recipe` has the arguments of `load`."""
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
    """Generate the synthetic data set `name`, or read a real one from `folder`, without scaling.

    A real set that is not built in must be in MNIST's IDX format, and `files` may name its files.
    If a set comes without a train/test split, a random `test_fraction` of its rows is held out.
    `points` is the number of rows of a synthetic set, and `options` go to its generator. `max_rows`
    keeps at most that many random training rows, and as many test rows.
    """
    rng = stream(seed, name, "data")
    if folder is None:
        data = _split(rng, *GENERATORS[name](rng, points, **options), test_fraction)
    else:
        folder = Path(folder)
        parsed = PARSERS[name](folder) if name in PARSERS else real.idx(folder, files)
        data = parsed if isinstance(parsed, Dataset) else _split(rng, *parsed, test_fraction)
    return data.sample(rng, max_rows) if max_rows else data


def load_in_file_order(name: str, folder: Path | str) -> Dataset:
    """Read all rows of the real data set `name` from `folder`, without shuffling or splitting.

    The result holds them all as training rows, and its test set is empty. The targets are integers
    for classification, and floats for regression.
    """
    parsed = (PARSERS | BENCHMARK_ONLY)[name](Path(folder))
    x, y = parsed.all_rows() if isinstance(parsed, Dataset) else parsed
    x = np.ascontiguousarray(x, dtype=np.float32)
    y = y.astype(np.float64 if name in _REGRESSIONS else np.int32)
    return Dataset(x, y, x[:0], y[:0])


def _split(rng: np.random.Generator, x: NDArray, y: NDArray, test_fraction: float) -> Dataset:
    test, train = np.split(rng.permutation(len(y)), [max(1, round(test_fraction * len(y)))])
    return Dataset.of(x[train], y[train], x[test], y[test])
