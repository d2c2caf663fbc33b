"""The settings of one experiment, which config.yaml explains, and the columns of its tables.

The paper calls its cross-validated grid search the screen. A cell of that grid is a bandwidth
and a learning rate.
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

# The columns are a public format, described in docs/outputs.md.
GRID_POINT = ["log10_gamma", "log10_rate"]
SCREEN = ["dataset", "method", *GRID_POINT, "fold", "accuracy", "status"]
TIMES = ["train_cpu_seconds", "train_wall_seconds", "test_cpu_seconds"]
TRIALS = ["dataset", "method", "trial", *GRID_POINT, "accuracy", *TIMES, "nonzero_fraction"]
BOUNDARIES = ["dataset", "method", "trial", "boundary"]

#: The methods that the paper compares.
PAPER_METHODS = ("fourier", "relu")
#: What the paper's own sets train with, unless the config says otherwise.
PAPER_TRAINING = {"batch_size": 200, "epochs": 5}

#: A base-10 logarithm whose power float32 can hold.
Log10 = Annotated[float, Field(ge=-30, le=30)]
Leak = Annotated[float, Field(ge=-1, le=1)]
Folds = Annotated[int, Field(ge=2)]
#: (log10_gamma, log10_rate).
GridPoint = tuple[Log10, Log10]


class _Range(Settings):
    start: Log10
    stop: Log10
    step: Annotated[float, Field(ge=1e-3)]


def _expand_range(grid: Any) -> Any:
    if not isinstance(grid, dict):
        return grid if isinstance(grid, list | tuple) else [grid]
    span = _Range(**grid)
    if span.stop < span.start:
        raise ValueError(f"stop ({span.stop:g}) is below start ({span.start:g})")
    count = int((span.stop - span.start) / span.step + 1e-6) + 1
    return [round(span.start + i * span.step, 9) + 0.0 for i in range(count)]


Grid = Annotated[
    tuple[Log10, ...],
    Field(min_length=1),
    BeforeValidator(_expand_range),
    AfterValidator(lambda values: tuple(sorted(set(values)))),
]


class Training(Settings):
    batch_size: PositiveInt | None
    epochs: PositiveInt | None
    start: Literal["signs", "zeros"]
    constraint: Literal["norm", "max", "none"]
    leak: Leak
    precondition: bool = False


class FamilySettings(Settings):
    """An entry of `families`: where the class is, and any grid that replaces the data sets'."""

    features: str | None = None
    #: Other files that it reads, so that a change to one of them trains it anew.
    files: tuple[str, ...] = ()
    log10_gamma: Grid | None = None
    log10_rate: Grid | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, entry: Any) -> Any:
        return {"features": entry} if isinstance(entry, str) else entry


class Experiment(Training):
    """All that decides the screen and the trials of some methods on one data set."""

    dataset: str
    seed: int
    methods: tuple[str, ...]
    families: dict[str, FamilySettings] = Field(default_factory=dict)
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

    # What an `Arm` adds. `screened_by` is the arm whose screen chooses the cells.
    arm: str = ""
    screened_by: str = ""
    recipe: dict[str, Any] = Field(default_factory=dict)
    train_rows: PositiveInt | None = None
    timed: bool = True
    #: Which of its job's data sets it works on, if the job reads several.
    data_index: int = 0

    @property
    def cache_bytes(self) -> int:
        return self.cache_mb * 10**6

    def grid(self, method: str) -> tuple[Sequence[float], Sequence[float]]:
        """The method's log₁₀ bandwidths and log₁₀ learning rates."""
        own = self.families.get(method, FamilySettings())
        return own.log10_gamma or self.log10_gamma, own.log10_rate or self.log10_rate

    def edges(self, method: str, cell: GridPoint) -> str:
        """Where a chosen cell lies on the edge of its grid, as in "highest log10_rate"."""
        if method in self.pinned:
            return ""
        return ", ".join(
            f"{'lowest' if value == values[0] else 'highest'} {axis}"
            for axis, values, value in zip(GRID_POINT, self.grid(method), cell, strict=True)
            if len(values) > 1 and value in (values[0], values[-1])
        )
