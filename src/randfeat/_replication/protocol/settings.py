"""The validated settings of one experiment, and the columns of the tables that it produces.

config.yaml explains each setting. A grid point is one bandwidth γ with one learning rate, both
given as base-10 logarithms.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from randfeat._settings import Settings
from randfeat._validation.grids import grid_end

# The columns are a public format, described in docs/outputs.md.
GRID_POINT = ["log10_gamma", "log10_rate"]
SCREEN = ["dataset", "method", *GRID_POINT, "fold", "accuracy", "status"]
TIMES = ["train_cpu_seconds", "train_wall_seconds", "test_cpu_seconds"]
TRIALS = ["dataset", "method", "trial", *GRID_POINT, "accuracy", *TIMES, "nonzero_fraction"]
BOUNDARIES = ["dataset", "method", "trial", "boundary"]

#: The methods that the paper compares.
PAPER_METHODS = ("fourier", "relu")
#: The paper's settings for its seven data sets, which apply unless the config overrides them.
PAPER_TRAINING = {"batch_size": 200, "epochs": 5}

#: A base-10 logarithm, bounded so that 10 to its power fits in float32.
Log10 = Annotated[float, Field(ge=-30, le=30)]
#: The slope of the ReLU below zero: 0 is the plain ReLU, and -1 the absolute value.
Leak = Annotated[float, Field(ge=-1, le=1)]
Folds = Annotated[int, Field(ge=2)]
#: (log10_gamma, log10_rate).
GridPoint = tuple[Log10, Log10]


class _Range(Settings):
    """Evenly spaced values from `start` to `stop`, including both ends."""

    start: Log10
    stop: Log10
    step: Annotated[float, Field(ge=1e-3)]


def _expand_range(grid: Any) -> Any:
    """Turn a grid from the config, be it a number, list or start/stop/step, into a list."""
    if not isinstance(grid, dict):
        return grid if isinstance(grid, list | tuple) else [grid]
    span = _Range(**grid)
    if span.stop < span.start:
        raise ValueError(
            f"stop ({span.stop:g}) is below start ({span.start:g}), so this range of values to "
            "search is empty. Set the config key `stop` to at least the value of `start`"
        )
    # 1e-6 keeps `stop` in the grid despite rounding error, and adding 0.0 turns -0.0 into 0.0.
    count = int((span.stop - span.start) / span.step + 1e-6) + 1
    return [round(span.start + i * span.step, 9) + 0.0 for i in range(count)]


#: The values to search for one hyperparameter, sorted and without repeats.
Grid = Annotated[
    tuple[Log10, ...],
    Field(min_length=1),
    BeforeValidator(_expand_range),
    AfterValidator(lambda values: tuple(sorted(set(values)))),
]


def edges_text(
    axes: Sequence[str], grids: Sequence[Sequence[float]], point: Sequence[float]
) -> str:
    """Describe which edges of a hyperparameter grid `point` lies on, as in "lowest log10_gamma".

    `axes` names the hyperparameters, `grids` lists the values searched for each, and `point` has
    one value for each. The text is empty for an interior point.
    """
    words = {"smallest": "lowest", "largest": "highest"}
    ends = zip(axes, map(grid_end, point, grids), strict=True)
    return ", ".join(f"{words[end]} {axis}" for axis, end in ends if end)


class Training(Settings):
    """The settings of SGD, which are under the key `training` in config.yaml."""

    batch_size: PositiveInt | None
    epochs: PositiveInt | None
    start: Literal["signs", "zeros"]
    constraint: Literal["norm", "max", "none"]
    leak: Leak
    precondition: bool = False


class FamilySettings(Settings):
    """The config's settings for one family (kind) of random features, under `families`.

    `features` locates a user's class, as in "mine.py:Tanh". `log10_gamma` and `log10_rate`, if
    given, replace each data set's grid of bandwidths and learning rates for this family.
    """

    features: str | None = None
    #: Other files that the class reads. A change to any of them retrains this family.
    files: tuple[str, ...] = ()
    log10_gamma: Grid | None = None
    log10_rate: Grid | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, entry: Any) -> Any:
        """Accept the shorthand "mine.py:Tanh" for {features: "mine.py:Tanh"}."""
        return {"features": entry} if isinstance(entry, str) else entry


class Experiment(Training):
    """All the settings for the grid search and the trials of some methods on one data set."""

    dataset: str
    seed: int
    methods: tuple[str, ...]
    families: dict[str, FamilySettings] = Field(default_factory=dict)
    #: The grid point of each method for which the config fixes one, so that no search is needed.
    pinned: dict[str, GridPoint] = Field(default_factory=dict)
    n_features: PositiveInt
    batch_size: PositiveInt
    epochs: PositiveInt
    radius: PositiveFloat
    subset: PositiveInt
    folds: Folds
    log10_gamma: Grid
    log10_rate: Grid
    cache_mb: int

    # The remaining fields come from the `Arm`, the variation of the experiment that is being run.
    arm: str = ""
    #: The name of the arm whose grid search chooses the grid points.
    searched_by: str = ""
    #: The options with which the data set is generated or read.
    recipe: dict[str, Any] = Field(default_factory=dict)
    train_rows: PositiveInt | None = None
    timed: bool = True
    #: The position of this experiment's data set among its job's, if the job reads several.
    data_index: int = 0

    @property
    def cache_bytes(self) -> int:
        return self.cache_mb * 10**6

    def grid(self, method: str) -> tuple[Sequence[float], Sequence[float]]:
        """Return the log₁₀ bandwidths and the log₁₀ learning rates to search for `method`."""
        family = self.families.get(method, FamilySettings())
        return family.log10_gamma or self.log10_gamma, family.log10_rate or self.log10_rate

    def edges(self, method: str, point: GridPoint) -> str:
        """Describe which edges of the method's search grid the grid point `point` lies on.

        An example is "lowest log10_gamma, highest log10_rate". The text is empty for an interior
        point, and for a method whose grid point the config fixes. An optimum on an edge suggests
        too small a grid.
        """
        if method in self.pinned:
            return ""
        return edges_text(GRID_POINT, self.grid(method), point)
