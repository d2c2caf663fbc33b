"""A data set's entry in config.yaml: generated, downloaded, or a user's file."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, StringConstraints, model_validator

from randfeat._settings import Settings
from randfeat._settings.protocol import Grid
from randfeat._tables.options import ReadOptions, Task


class Source(Settings):
    size: tuple[PositiveInt, PositiveInt, PositiveInt]
    files: dict[str, Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]]
    mirrors: tuple[Annotated[str, StringConstraints(pattern="^https?://")], ...]


class DatasetSettings(Settings):
    n_features: PositiveInt | None = None
    radius: PositiveFloat | None = None
    batch_size: PositiveInt | None = None
    epochs: PositiveInt | None = None
    subset: PositiveInt | None = None
    log10_gamma: Grid | None = None
    log10_rate: Grid | None = None

    points: Annotated[int, Field(ge=10)] | None = None
    cells: Annotated[int, Field(ge=2)] | None = None
    test_fraction: Annotated[float, Field(gt=0, lt=1)] | None = None
    max_rows: PositiveInt | None = None
    source: Source | None = None

    file: str | None = None
    target: str | None = Field(default=None, coerce_numbers_to_str=True)
    task: Task | None = None
    test: str | None = None
    read: ReadOptions | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        given = {name for name, value in self if value is not None}
        if len(given & {"points", "source", "file"}) != 1:
            raise ValueError("give exactly one of file, source and points (is the name misspelt?)")
        for_files = {"target", "task", "test", "read"}
        for_built_in = {"cells", "test_fraction", "max_rows"}
        if idle := given & (for_built_in if self.file else for_files):
            raise ValueError(f"{min(idle)} does not apply to this kind of data set")
        return self
