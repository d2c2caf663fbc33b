"""A scikit-learn transformer, or a pipeline of them, as a method of a comparison."""

import inspect
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import FeatureUnion

from randfeat._comparison.methods import (
    Fit,
    Method,
    Parts,
    Setting,
    Transform,
    checked_features,
    in_our_units,
)
from randfeat._comparison.samples import ComparedRows
from randfeat._core.backend import Array
from randfeat._errors import InputError


@dataclass(frozen=True)
class Transformed(Method):
    """The output of a transformer, which is cloned for every fit."""

    transformer: Any = None
    #: Whether it gets a DataFrame where the columns have names.
    takes_frames: bool = True

    def draw(self, train: ComparedRows, size: int, seed: int) -> Fit:
        return lambda setting: self._fit(train, train.y.copy(), setting, size, seed)

    def tried_on(self, scaled: Parts, unscaled: Parts, size: int) -> Method:
        """It is fitted at every setting that works: twice for the seeds, and once without y."""
        train, test = scaled
        codes = [v for k, v in self.transformer.get_params().items() if "missing_values" in k]
        if not pd.isna(codes).all() and not np.array_equal(train.x, unscaled[0].x, equal_nan=True):
            raise InputError(
                "its code for a missing value does not survive the scaling: write the gaps as "
                "NaN, or pass standardize=False"
            )
        forms = [self, replace(self, takes_frames=False)][: 2 if train.names else 1]
        for form in forms:
            if tried := form._fits_that_work(*scaled, size):
                break
        else:
            if any(form._fits_that_work(*unscaled, size) for form in forms):
                raise InputError(
                    "it fails on the standardised columns, but not on X as it is: "
                    "pass standardize=False"
                )
            return self  # and its tuning will name the fault

        def again(y: Array | None, seed: int) -> list[bool | None]:
            """For each setting, whether the features are the same, or None if the fit fails."""
            others = (form._features(train, y, test.x, setting, size, seed) for setting, _ in tried)
            return [
                None if other is None else np.allclose(own, other, rtol=1e-6, atol=1e-9)
                for (_, own), other in zip(tried, others, strict=True)
            ]

        without_y = again(None, 0)
        # Features that differ at every fit cannot show whether y has a part in them.
        learns = None in without_y or (not all(without_y) and all(again(train.y.copy(), 0)))
        is_renewed = not any(again(train.y.copy(), 1000)) and all(
            _takes_a_seed(self.at(setting)) for setting, _ in tried
        )
        return replace(form, learns_from_y=learns, is_renewed=is_renewed)

    @property
    def takes_missing(self) -> bool:
        return True

    @property
    def has_kernel(self) -> bool:
        # On the class, since `Nystroem` and others have a parameter of that name.
        return callable(getattr(type(self.transformer), "kernel", None))

    def at(self, setting: Setting) -> Any:
        """A new transformer with that setting, which may replace a step of a pipeline."""
        return clone(self.transformer).set_params(**clone(setting, safe=False))

    def _declared_kernel(self, x: Array, y: Array, setting: Setting) -> Array:
        transformer = self.at(setting)
        if len(inspect.signature(transformer.kernel).parameters) == 2:
            return np.asarray(transformer.kernel(x, y))
        return in_our_units(transformer.kernel, x, y, transformer.gamma)

    def _fit(
        self, train: ComparedRows, y: Array | None, setting: Setting, size: int, seed: int
    ) -> tuple[Any, Transform]:
        def given(x: Array) -> Any:
            """A copy, since a transformer may work in place, and in float64 as most expect."""
            is_named = self.takes_frames and train.names
            return (
                pd.DataFrame(x.astype(float), columns=train.names) if is_named else x.astype(float)
            )

        transformer = self.at(setting)
        own = size_and_seeds(transformer, size, seed)
        transformer.set_params(**own)
        if hasattr(transformer, "fit_transform"):
            features = transformer.fit_transform(given(train.x), y)
        else:
            features = transformer.fit(given(train.x), y).transform(given(train.x))
        if isinstance(features, tuple):  # partial least squares gives the scores of y too
            features = features[0]
        is_sized = any(name.endswith("n_components") for name in own)
        if not is_sized and np.shape(features)[1:] != (size,):
            raise InputError(
                f"it gave an array of shape {np.shape(features)} for n_components={size}, and has "
                "no n_components that sets its width (a union's branches are not sized). Give it "
                "the width yourself, and compare at that one size"
            )
        return features, lambda x: transformer.transform(given(x))

    def _features(
        self, train: ComparedRows, y: Array | None, x: Array, setting: Setting, size: int, seed: int
    ) -> Array | None:
        """The features of the rows x, or None if the fit or the transform fails."""
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            _, transform = self._fit(train, y, setting, size, seed)
            return checked_features(transform(x), len(x), size)
        return None

    def _fits_that_work(
        self, train: ComparedRows, test: ComparedRows, size: int
    ) -> list[tuple[Setting, Array]]:
        settings = self.candidates(train)
        fits = ((s, self._features(train, train.y.copy(), test.x, s, size, 0)) for s in settings)
        return [(setting, features) for setting, features in fits if features is not None]


class Landmarks(Method):
    """scikit-learn's `Nystroem`. Once every training row is a landmark, further features are 0."""

    def draw(self, train: ComparedRows, size: int, seed: int) -> Fit:
        nystroem = Transformed(self.name, transformer=Nystroem())
        fit_landmarks = nystroem.draw(train, min(size, len(train)), seed)

        def padded(features: Array) -> Array:
            return np.pad(features, [(0, 0), (0, size - features.shape[1])])

        def fit(setting: Setting) -> tuple[Any, Transform]:
            features, transform = fit_landmarks(setting)
            return padded(features), lambda x: padded(transform(x))

        return fit


def size_and_seeds(transformer: Any, size: int, seed: int) -> dict[str, int]:
    """Every `random_state` gets a seed of its own. In a pipeline, the last size is the output's.

    That is not so if it belongs to one of several branches, whose outputs stand side by side.
    """
    parameters = transformer.get_params()
    seeded = [name for name in parameters if name.rpartition("__")[2] == "random_state"]
    values = {name: (seed + number) % 2**32 for number, name in enumerate(seeded)}
    if "n_components" in parameters:
        return values | {"n_components": size}
    parts = {"": transformer} | {f"{name}__": part for name, part in parameters.items()}
    unions = tuple(prefix for prefix, part in parts.items() if _branches(part) > 1)
    last = [name for name in parameters if name.endswith("__n_components")][-1:]
    return values | {name: size for name in last if not name.startswith(unions)}


def _takes_a_seed(transformer: Any) -> bool:
    """Whether the step of a pipeline that takes the size does, whatever the other steps do."""
    own = size_and_seeds(transformer, 0, 0)
    steps = [name.removesuffix("n_components") for name in own if name.endswith("__n_components")]
    return all(
        any(name.startswith(step) for name in own.keys() - {f"{step}n_components"})
        for step in steps
    )


def _branches(part: Any) -> int:
    if isinstance(part, FeatureUnion):
        return sum(branch != "drop" for _, branch in part.transformer_list)
    if isinstance(part, ColumnTransformer):
        return sum(branch != "drop" for _, branch, _ in part.transformers)
    return 0
