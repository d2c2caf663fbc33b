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
from sklearn.pipeline import FeatureUnion

from randfeat._comparison.known_kernels import family_of, has_known_kernel, known_kernel
from randfeat._comparison.methods import (
    Fit,
    FittedMap,
    Method,
    Setting,
    TrainAndTest,
    Transform,
    checked_features,
)
from randfeat._comparison.rows import ComparedRows
from randfeat._core.backend import Array
from randfeat._errors import InputError


@dataclass(frozen=True)
class TransformerMethod(Method):
    """A scikit-learn transformer as one of the compared feature maps. Each fit uses a clone."""

    transformer: Any = None
    #: Whether it gets a DataFrame where the columns have names.
    takes_frames: bool = True

    @classmethod
    def of(
        cls, name: str, transformer: Any, grid: tuple[Setting, ...] | None
    ) -> "TransformerMethod":
        """Wrap a scikit-learn `transformer` as a feature map to compare, called `name`.

        `grid` lists the hyperparameter settings to tune over. If it is None and the transformer has
        a parameter `gamma` at its default value, `gamma` is tuned over the default grid of
        bandwidths. Any other transformer without a grid is used as it is.
        """
        parameters = transformer.get_params()
        keys = [key for key in parameters if key.rpartition("__")[2] == "gamma"]
        if not keys:
            return cls(name, None, grid or ({},), None, transformer=transformer)
        step = parameters.get(keys[-1].rpartition("__")[0], transformer)
        declared = inspect.signature(type(step)).parameters.get("gamma")
        is_default = declared is not None and np.array_equal(declared.default, step.gamma)
        if grid is None and not is_default:
            grid = ({},)
        return cls(name, family_of(step), grid, keys[-1], transformer=transformer)

    def draw(self, train: ComparedRows, size: int, seed: int) -> Fit:
        return lambda setting: self._fit_transform(train, train.y.copy(), setting, size, seed)

    def fitted(self, train: ComparedRows, size: int, seed: int, setting: Setting) -> FittedMap:
        transformer = self.at(setting)
        transformer.set_params(**size_and_seeds(transformer, size, seed))
        transformer.fit(self._input(train, train.x), train.y.copy())
        kernel = known_kernel(transformer, train.x) if self.has_kernel else None
        return FittedMap(lambda x: transformer.transform(self._input(train, x)), kernel)

    def probed(self, scaled: TrainAndTest, unscaled: TrainAndTest, size: int) -> Method:
        """Return this method with a record of how its transformer behaves, found by trial fits.

        The record says whether it accepts DataFrames, whether its features depend on y, and whether
        they change with the seed. To find out, it is fitted with `size` features with y, without y
        and with another seed, and the test rows' features are compared. `scaled` and `unscaled` are
        one (train, test) split after and before scaling.
        """
        if self.is_built_in:
            return self
        train, test = scaled
        codes = [v for k, v in self.transformer.get_params().items() if "missing_values" in k]
        if not pd.isna(codes).all() and not np.array_equal(train.x, unscaled[0].x, equal_nan=True):
            raise InputError(
                "the transformer's code for a missing value (its parameter missing_values) is not "
                "NaN, and scaling X would change that number: write missing values as NaN, or "
                "pass standardize=False"
            )
        forms = [self, replace(self, takes_frames=False)] if train.names else [self]
        for form in forms:
            if working := form._fits_that_work(*scaled, size):
                break
        else:
            if any(form._fits_that_work(*unscaled, size) for form in forms):
                raise InputError(
                    "the transformer fails on the standardised columns, but not on X as it is: "
                    "pass standardize=False"
                )
            return self  # and its tuning will name the fault

        def is_unchanged(y: Array | None, seed: int) -> list[bool | None]:
            """Refit the transformer with `y` and `seed`, and say if its features stay the same.

            The list has an entry for each hyperparameter setting, which is None if the fit fails.
            """
            return [
                _are_equal(first, form._features(train, y, test.x, setting, size, seed))
                for setting, first in working
            ]

        without_y = is_unchanged(None, 0)
        # Features that differ at every fit cannot show whether y has a part in them.
        learns = None in without_y or (not all(without_y) and all(is_unchanged(train.y.copy(), 0)))
        is_renewed = not any(is_unchanged(train.y.copy(), 1000)) and all(
            _sized_step_takes_a_seed(self.at(setting)) for setting, _ in working
        )
        return replace(form, learns_from_y=learns, is_renewed=is_renewed)

    @property
    def takes_missing(self) -> bool:
        return not self.is_built_in

    @property
    def has_kernel(self) -> bool:
        return has_known_kernel(self.transformer)

    def at(self, setting: Setting) -> Any:
        """Return an unfitted clone of the transformer, with the hyperparameters in `setting`."""
        return clone(self.transformer).set_params(**clone(setting, safe=False))

    def _input(self, train: ComparedRows, x: Array) -> Any:
        """Convert the rows `x` to the type of input that the transformer should get.

        A built-in transformer gets `x` itself. A user's gets a float64 copy, since it may work in
        place. That copy is a DataFrame if `train` has column names and the transformer accepts one.
        """
        if self.is_built_in:
            return x
        if self.takes_frames and train.names:
            return pd.DataFrame(x.astype(float), columns=train.names)
        return x.astype(float)

    def _fit_transform(
        self, train: ComparedRows, y: Array | None, setting: Setting, size: int, seed: int
    ) -> tuple[Any, Transform]:
        transformer = self.at(setting)
        parameters = size_and_seeds(transformer, size, seed)
        transformer.set_params(**parameters)

        def transform(x: Array) -> Any:
            return transformer.transform(self._input(train, x))

        if hasattr(transformer, "fit_transform"):
            features = transformer.fit_transform(self._input(train, train.x), y)
        else:
            transformer.fit(self._input(train, train.x), y)
            features = transform(train.x)
        if isinstance(features, tuple):  # partial least squares gives the scores of y too
            features = features[0]
        is_sized = any(name.endswith("n_components") for name in parameters)
        if not is_sized and np.shape(features)[1:] > (size,):
            raise InputError(
                f"it gave an array of shape {np.shape(features)}, which is more than the {size} "
                "features to compare at. It has no parameter n_components to set, and those inside "
                "a FeatureUnion are not set. Call compare_features with n_components equal to the "
                "number of features that it gives"
            )
        if self.is_built_in:  # as a family's features are, since it halves the tuning's time
            features = features.astype(np.float32, copy=False)
        return features, transform

    def _features(
        self, train: ComparedRows, y: Array | None, x: Array, setting: Setting, size: int, seed: int
    ) -> Array | None:
        """Fit the transformer to `train` and `y`, and return the features of `x` (None on error).

        `setting` has its hyperparameters, `size` is the number of features, and `seed` seeds it.
        """
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            _, transform = self._fit_transform(train, y, setting, size, seed)
            return checked_features(transform(x), len(x), size)
        return None

    def _fits_that_work(
        self, train: ComparedRows, test: ComparedRows, size: int
    ) -> list[tuple[Setting, Array]]:
        """Try to fit the transformer to `train` with each hyperparameter setting of its grid.

        Returns (setting, features of the `test` rows) for each fit that raised no error. `size` is
        the number of features. With the default grid, only the middle bandwidth is tried.
        """
        settings = self.grid or [self.default_setting(train)]
        fits = ((s, self._features(train, train.y.copy(), test.x, s, size, 0)) for s in settings)
        return [(setting, features) for setting, features in fits if features is not None]


def size_and_seeds(transformer: Any, size: int, seed: int) -> dict[str, int]:
    """Return the `set_params` arguments that give `transformer` `size` features and seed it.

    Each nested `random_state` gets its own seed, counting up from `seed`. In a pipeline, only the
    last `n_components` is set. It is left alone if it lies inside a `FeatureUnion` or
    `ColumnTransformer` with several branches, since the branches' numbers of features add up.
    """
    parameters = transformer.get_params()
    seeded = [name for name in parameters if name.rpartition("__")[2] == "random_state"]
    values = {name: (seed + number) % 2**32 for number, name in enumerate(seeded)}
    if "n_components" in parameters:
        return values | {"n_components": size}
    parts = {"": transformer} | {f"{name}__": part for name, part in parameters.items()}
    unions = tuple(prefix for prefix, part in parts.items() if _n_branches(part) > 1)
    last = [name for name in parameters if name.endswith("__n_components")][-1:]
    return values | {name: size for name in last if not name.startswith(unions)}


def _are_equal(first: Array, second: Array | None) -> bool | None:
    if second is None:
        return None
    return first.shape == second.shape and np.allclose(first, second, rtol=1e-6, atol=1e-9)


def _sized_step_takes_a_seed(transformer: Any) -> bool:
    """Whether the step of a pipeline that has the `n_components` has a `random_state` too."""
    names = size_and_seeds(transformer, 0, 0).keys()
    steps = [name.removesuffix("n_components") for name in names if name.endswith("__n_components")]
    return all(
        any(name.startswith(step) for name in names - {f"{step}n_components"}) for step in steps
    )


def _n_branches(part: Any) -> int:
    if isinstance(part, FeatureUnion):
        return sum(branch != "drop" for _, branch in part.transformer_list)
    if isinstance(part, ColumnTransformer):
        return sum(branch != "drop" for _, branch, _ in part.transformers)
    return 0
