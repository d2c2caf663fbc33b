"""A user's own family of features: finding its code, loading it, and trying it before any work.

A family is named by a built-in name, by "mine.py:Tanh" for a file, or by "module:Tanh". A
transformer for the comparison is named and loaded in the same way.
"""

import importlib
import importlib.util
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import numpy as np

from randfeat._core.backend import Array, tf, traced, using_tensorflow
from randfeat._core.families import FAMILIES, FeatureFamily, built_in_name
from randfeat._core.features import draw_features
from randfeat._errors import InputError, blamed_on

#: Where an activation is tried. Model files store its values there, so these must never change.
_POINTS = np.linspace(-3, 3, 12, dtype=np.float32).reshape(3, 4)


def locate(spec: str, start: Path, what: str = "family") -> tuple[Path, Path]:
    """Find the file that `spec` names, as in "mine.py:Tanh", and the folder to import it from.

    None of the user's code is run. Relative paths and modules are looked up from the folder
    `start`. `what` is the word for the thing sought in error messages.
    """
    place, _, name = spec.rpartition(":")
    if not (place and name.isidentifier()):
        built_in = f"one of {', '.join(FAMILIES)}, or " if what == "family" else ""
        raise InputError(f"{spec!r} is not a {what}: give {built_in}a class as in mine.py:Tanh")
    if place.endswith(".py"):
        file = (start / Path(place).expanduser()).absolute()
        if not file.is_file():
            raise InputError(f"The {what} {spec} cannot be imported: there is no file {file}")
        return file, file.parent
    top, *rest = place.split(".")
    found = top and (PathFinder.find_spec(top, [str(start)]) or importlib.util.find_spec(top))
    if found and (homes := found.submodule_search_locations or [found.origin or ""]):
        folder = Path(next(iter(homes))).absolute().parent
        stem = folder.joinpath(top, *rest)
        for file in (stem / "__init__.py", stem.with_suffix(".py")):
            if file.is_file():
                return file, folder
    raise InputError(f"The {what} {spec} cannot be imported: there is no module {place}")


def load_family(spec: str, start: Path = Path()) -> FeatureFamily:
    """Create the family of features that `spec` names, as in "relu" or "mine.py:Tanh"."""
    if spec in FAMILIES:
        return FAMILIES[spec]
    kind = load_named(spec, start)
    with blamed_on(f"The family {spec} cannot be imported"):
        if not (isinstance(kind, type) and issubclass(kind, FeatureFamily)):
            file, name = locate(spec, start)[0], spec.rpartition(":")[2]
            raise InputError(f"{file} has no subclass of randfeat.FeatureFamily called {name}")
        return kind()


def load_named(spec: str, start: Path, what: str = "family") -> Any:
    """Import and return the object that `spec` names, as in "mine.py:Tanh" or "module:Tanh".

    Returns None if the file or module has nothing of that name. Relative paths and modules are
    looked up from the folder `start`. `what` is the word for the object in error messages.
    """
    file, folder = locate(spec, start, what)
    place, _, name = spec.rpartition(":")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    with blamed_on(f"The {what} {spec} cannot be imported"):
        if place.endswith(".py"):
            # Under a name of its own, since the file may be called like one of Python's modules.
            found = importlib.util.spec_from_file_location(f"randfeat_family_{file.stem}", file)
            assert found and found.loader
            sys.modules[found.name] = module = importlib.util.module_from_spec(found)
            found.loader.exec_module(module)
        else:
            module = importlib.import_module(place)
        return getattr(module, name, None)


def check_family(family: FeatureFamily, *, xla: bool = False) -> None:
    """Raise an `InputError` if a user-defined family of random features is faulty.

    Its weights must have the right shapes and be reproducible from a seed. Its activation must run
    in a TensorFlow graph (compiled by XLA if `xla`), give finite real numbers, and treat each row
    separately. Built-in families are not checked.
    """
    if built_in_name(family) is None:
        first, second = (draw_features(family, np.random.default_rng(0), 3, 5) for _ in range(2))
        if (first.weights != second.weights).any() or (first.biases != second.biases).any():
            raise InputError(
                f"The family {type(family).__name__} must take all its randomness from rng, "
                "or no run could be repeated. Its method draw gave different weights when it was "
                "called twice with the same seed: use only its argument rng to draw them."
            )
        _require_separate_rows(family, activation_values(family, xla=xla))


def activation_values(family: FeatureFamily, *, xla: bool = False) -> Array:
    """Evaluate a family's activation at twelve fixed points, inside a TensorFlow graph.

    This shows whether TensorFlow can compile it. Model files store the values, to notice if the
    user's code changes later.
    """
    z, name, verb = _POINTS, type(family).__name__, "compile" if xla else "trace"
    failure = f"TensorFlow cannot {verb} the activation of the family {name}"
    with using_tensorflow(), blamed_on(failure):
        values = np.asarray(traced(xla=xla)(lambda z: family.activation(z))(z))
    if np.iscomplexobj(values):
        raise InputError(
            f"The activation of the family {name} gives complex numbers: write their real and "
            "imaginary parts as separate features, as a cosine and a sine."
        )
    if values.shape != z.shape or not np.isfinite(values).all():
        raise InputError(
            f"The activation of the family {name} must give one finite number for each entry of z. "
            "On a test tensor z with values from -3 to 3, it returned NaN, infinity or another "
            "shape than that of z."
        )
    return values.astype(float).ravel()


def _require_separate_rows(family: FeatureFamily, together: Array) -> None:
    """Raise an `InputError` if the family's activation of one row depends on the other rows.

    `together` holds the activation's values on a fixed 3 × 4 test matrix that was passed whole.
    They are compared with the values from passing that matrix one row at a time.
    """
    name = type(family).__name__
    with using_tensorflow(), blamed_on(f"The activation of the family {name} fails on one row"):
        singly = np.ravel([family.activation(tf.constant(row[None])) for row in _POINTS])
    if singly.shape != together.shape or not np.allclose(singly, together, rtol=1e-4, atol=1e-5):
        raise InputError(
            f"The activation of the family {name} mixes rows, so a prediction would depend on "
            "which other rows come with it: let it act on each entry of z alone."
        )
