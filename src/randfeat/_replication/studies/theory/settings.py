"""The `theory` section of config.yaml: one model for each table under results/theory/."""

import itertools
import math
from typing import Annotated, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._settings import Settings


def _increasing(values: tuple[float, ...]) -> tuple[float, ...]:
    if any(a >= b for a, b in itertools.pairwise(values)):
        raise ValueError("the values must increase")
    return values


#: The sizes along an axis. A slope takes at least two.
Sweep = Annotated[tuple[PositiveInt, ...], Field(min_length=2), AfterValidator(_increasing)]
#: The targets of depth separation, with their names in figures.
DEPTH_TARGETS = {"daniely": "Daniely's target", "radial": "the radial target"}
Leak = Annotated[float, Field(gt=0, lt=1)]


class UniversalitySettings(Settings):
    """Propositions 3 and 4: the largest error against N."""

    n_nodes: Sweep
    trials: PositiveInt
    leak: Leak
    fit_grid: int = Field(ge=2)
    test_grid: int
    ridge: PositiveFloat

    @model_validator(mode="after")
    def _test_between_fitted_points(self) -> Self:
        if self.test_grid <= self.fit_grid:
            raise ValueError("test_grid must be finer than fit_grid")
        return self


class KernelSettings(Settings):
    """The Monte Carlo kernel against the exact one."""

    n_nodes: Sweep
    trials: PositiveInt
    leak: Leak
    grid: int = Field(ge=2)


class MaureySettings(Settings):
    """Theorem 7."""

    dimensions: Annotated[tuple[PositiveInt, ...], Field(min_length=1), AfterValidator(_increasing)]
    n_nodes: Sweep
    trials: PositiveInt
    n_atoms: int = Field(ge=2)
    radius: PositiveFloat
    n_points: PositiveInt


class CompositionSettings(Settings):
    """Theorem 9."""

    #: m₁ … m_{L+1} for each composition of L functions.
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
            raise ValueError("dimensions needs lists of different lengths, each of 3 or more")
        if any(a < b for chain in self.dimensions for a, b in itertools.pairwise(chain)):
            raise ValueError("dimensions cannot grow from one layer to the next")
        return self


class DepthSettings(Settings):
    """Proposition 10."""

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
            raise ValueError("batch_size and n_least_squares cannot exceed n_train")
        return self


class LearningRateSettings(Settings):
    """Theorem 11. Each size is swept with the other at its largest."""

    n_samples: Sweep
    n_features: Sweep
    trials: PositiveInt
    dimension: int = Field(ge=2)
    radius: PositiveFloat
    norm: PositiveFloat
    delta: float = Field(gt=0, lt=0.5)
    #: Float64 cannot certify much less than this floor.
    tolerance: float = Field(ge=1e-6, lt=1)
    n_test: PositiveInt

    @model_validator(mode="after")
    def _target_reaches_one(self) -> Self:
        least = 2 * math.sqrt(self.dimension + 1) / self.norm
        if self.radius <= least:
            raise ValueError(f"radius must exceed 2√(dimension + 1)/norm, which is {least:g}")
        return self


class StudySettings(BaseStudySettings):
    """Each field names an experiment and the table that it makes."""

    universality: UniversalitySettings
    kernel: KernelSettings
    maurey: MaureySettings
    composition: CompositionSettings
    depth: DepthSettings
    learning_rate: LearningRateSettings
