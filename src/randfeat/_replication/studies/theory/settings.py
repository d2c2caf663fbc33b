"""The `theory` section of config.yaml, with a class of settings for each experiment.

The comments in config.yaml explain the individual keys.
"""

import itertools
import math
from typing import Annotated, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._settings import Settings


def _increasing(values: tuple[float, ...]) -> tuple[float, ...]:
    if any(a >= b for a, b in itertools.pairwise(values)):
        raise ValueError(
            f"this config key lists {values}, but each value must be larger than the one before. "
            "Sort the list and remove any repeats"
        )
    return values


#: The sizes along one axis of a plot. Fitting a slope takes at least two.
Sweep = Annotated[tuple[PositiveInt, ...], Field(min_length=2), AfterValidator(_increasing)]
#: The functions that the experiment on depth learns, with their names in figures.
DEPTH_TARGETS = {"daniely": "Daniely's target", "radial": "the radial target"}
#: The slope of the leaky ReLU below zero.
Leak = Annotated[float, Field(gt=0, lt=1)]


class UniversalitySettings(Settings):
    """Settings for the experiment that fits functions with more and more random ReLU features.

    It illustrates the paper's Propositions 3 and 4, on universal approximation.
    """

    n_nodes: Sweep
    trials: PositiveInt
    leak: Leak
    fit_grid: int = Field(ge=2)
    test_grid: int
    ridge: PositiveFloat

    @model_validator(mode="after")
    def _test_between_fitted_points(self) -> Self:
        if self.test_grid <= self.fit_grid:
            raise ValueError(
                f"test_grid ({self.test_grid}) must be larger than fit_grid ({self.fit_grid}), so "
                "that the error is also measured between the fitted points"
            )
        return self


class KernelSettings(Settings):
    """Settings for comparing the kernel of N random ReLU features with its exact limit."""

    n_nodes: Sweep
    trials: PositiveInt
    leak: Leak
    grid: int = Field(ge=2)


class MaureySettings(Settings):
    """Settings for approximating a ReLU network by a random sample of its hidden units.

    The experiment illustrates the paper's Theorem 7, which is proved by Maurey's sampling argument.
    """

    dimensions: Annotated[tuple[PositiveInt, ...], Field(min_length=1), AfterValidator(_increasing)]
    n_nodes: Sweep
    trials: PositiveInt
    n_atoms: int = Field(ge=2)
    radius: PositiveFloat
    n_points: PositiveInt


class CompositionSettings(Settings):
    """Settings for approximating a composition of functions layer by layer (Theorem 9)."""

    #: For each composition, the input's dimension followed by that of each function's output.
    dimensions: tuple[tuple[PositiveInt, ...], ...] = Field(min_length=1)
    epsilons: Annotated[tuple[PositiveFloat, ...], Field(min_length=2), AfterValidator(_increasing)]
    mass_bound: float = Field(gt=0.5, lt=1)
    trials: PositiveInt
    radius: PositiveFloat
    n_points: PositiveInt

    @model_validator(mode="after")
    def _foldable(self) -> Self:
        depths = [len(chain) - 1 for chain in self.dimensions]
        if min(depths) < 2 or len(set(depths)) < len(depths):
            raise ValueError(
                f"the config key `dimensions` is {self.dimensions}, but each of its lists must "
                "have at least 3 numbers (the input's dimension, then each layer's), and no two "
                "lists may have the same length"
            )
        if any(a < b for chain in self.dimensions for a, b in itertools.pairwise(chain)):
            raise ValueError(
                f"the config key `dimensions` is {self.dimensions}, but no layer may have more "
                "outputs than inputs. In each list, make every number at most the one before it"
            )
        return self


class DepthSettings(Settings):
    """Settings for comparing networks with one and with two hidden layers (Proposition 10)."""

    widths: Sweep
    trials: PositiveInt
    n_train: PositiveInt
    n_test: PositiveInt
    epochs: PositiveInt
    batch_size: PositiveInt
    rate: PositiveFloat
    n_least_squares: PositiveInt
    ridge: PositiveFloat

    @model_validator(mode="after")
    def _enough_points(self) -> Self:
        if max(self.batch_size, self.n_least_squares) > self.n_train:
            raise ValueError(
                f"batch_size ({self.batch_size}) and n_least_squares ({self.n_least_squares}) "
                f"cannot exceed the number of training rows, n_train ({self.n_train})"
            )
        return self


class LearningRateSettings(Settings):
    """Settings for measuring how fast the excess risk falls (Theorem 11).

    `n_samples` and `n_features` are varied one at a time, with the other at its largest value.
    """

    n_samples: Sweep
    n_features: Sweep
    trials: PositiveInt
    dimension: int = Field(ge=2)
    radius: PositiveFloat
    norm: PositiveFloat
    delta: float = Field(gt=0, lt=0.5)
    #: The duality gap at which the minimiser stops. Float64 cannot certify much less than 1e-6.
    tolerance: float = Field(ge=1e-6, lt=1)
    n_test: PositiveInt

    @model_validator(mode="after")
    def _target_reaches_one(self) -> Self:
        least = 2 * math.sqrt(self.dimension + 1) / self.norm
        if self.radius <= least:
            raise ValueError(
                f"the config key `radius` is {self.radius:g}, but must exceed "
                f"2√(dimension + 1)/norm = {least:g}. Inputs are drawn from a ball of that radius, "
                "at points where a linear target function is ±1, and a smaller ball has no room "
                "for them. Raise the key `radius` or `norm`"
            )
        return self


class TheorySettings(BaseStudySettings):
    """The `theory` section of config.yaml. Each field configures the experiment of its name."""

    universality: UniversalitySettings
    kernel: KernelSettings
    maurey: MaureySettings
    composition: CompositionSettings
    depth: DepthSettings
    learning_rate: LearningRateSettings
