"""The settings that decide a data set's numbers. config.yaml says what each means."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt

from randfeat._settings import Settings

#: A base-10 logarithm whose power float32 can hold.
Log10 = Annotated[float, Field(ge=-30, le=30)]
Leak = Annotated[float, Field(ge=-1, le=1)]
Folds = Annotated[int, Field(ge=2)]
#: (log10_gamma, log10_rate).
Cell = tuple[Log10, Log10]


class _Range(Settings):
    start: Log10
    stop: Log10
    step: Annotated[float, Field(ge=1e-3)]


def _expand(grid: Any) -> Any:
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
    BeforeValidator(_expand),
    AfterValidator(lambda values: tuple(sorted(set(values)))),
]


class Training(Settings):
    batch_size: PositiveInt
    epochs: PositiveInt
    start: Literal["signs", "zeros"]
    constraint: Literal["norm", "max"]
    leak: Leak


class Experiment(Training):
    """All that decides one fit on a data set, but for the method and the cell."""

    dataset: str
    seed: int
    n_features: PositiveInt
    radius: PositiveFloat
    cache_mb: int

    @property
    def cache_bytes(self) -> int:
        return self.cache_mb * 10**6

    def with_leak(self, leak: float) -> Self:
        return self.model_copy(update={"leak": leak})


class Screen(Settings):
    """The cross-validated grid."""

    subset: PositiveInt
    folds: Folds
    log10_gamma: Grid
    log10_rate: Grid
