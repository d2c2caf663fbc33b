"""The settings of the study `comparison`, which config.yaml has under that key."""

from typing import Annotated, Any

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    StrictBool,
    StrictInt,
    StringConstraints,
    model_validator,
)

from randfeat._comparison.names import OTHER_MAPS
from randfeat._core.families import FAMILIES
from randfeat._core.plugins import locate
from randfeat._datasets.registry import BENCHMARK_ONLY
from randfeat._files import start_folder
from randfeat._replication.protocol.config import RESERVED_NAMES, Names, ProtocolSettings
from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._settings import Settings, require_known

#: A number before text, since YAML reads 1e-3 as text.
_Value = Annotated[
    StrictBool | StrictInt | float | str | list[Any] | None, Field(union_mode="left_to_right")
]
_Sizes = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]


class TransformerSettings(Settings):
    """An entry of `transformers`: where its class is, and the grid of its parameters."""

    transformer: str
    #: Other files that it reads, so that a change to one of them computes it anew.
    files: tuple[str, ...] = ()
    #: With None, a `gamma` at its default gets the default grid. An empty grid turns that off.
    grid: dict[str, Annotated[list[_Value], Field(min_length=1)]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, entry: Any) -> Any:
        return {"transformer": entry} if isinstance(entry, str) else entry


class KernelErrorSettings(Settings):
    n_components: _Sizes
    rows: Annotated[int, Field(ge=2)]


class ComparisonSettings(BaseStudySettings):
    """The key `comparison` of config.yaml, which explains each of these settings."""

    datasets: Names
    methods: Names
    transformers: dict[
        Annotated[str, StringConstraints(pattern=r"^[A-Za-z][\w-]*$")], TransformerSettings
    ]
    n_components: _Sizes
    margin: PositiveFloat | None
    r2_margin: PositiveFloat | None
    repeats: Annotated[int, Field(ge=2)]
    draws: PositiveInt
    train_rows: Annotated[int, Field(ge=10, le=100_000)]
    test_rows: Annotated[int, Field(ge=2)]
    exact_repeats: PositiveInt
    exact_search_rows: Annotated[int, Field(ge=10)] | None
    kernel_error: KernelErrorSettings

    def sets(self, config: ProtocolSettings) -> list[str]:
        """The data sets that `only` names, or else the listed ones and then the user's own."""
        if config.only is not None:
            return config.selected
        users = [name for name in config.datasets if not config.is_built_in(name)]
        return list(dict.fromkeys([*self.datasets, *users]))

    def compared(self, config: ProtocolSettings) -> list[str]:
        """The listed methods, and then the user's own families and transformers."""
        own = [m for m in config.methods if m in config.families and config.families[m].features]
        return list(dict.fromkeys([*self.methods, *own, *self.transformers]))

    def check(self, config: ProtocolSettings) -> None:
        for name, entry in self.transformers.items():
            if name in (*RESERVED_NAMES, *config.families):
                raise ValueError(
                    f"comparison.transformers.{name}: another method has that name, so rename it"
                )
            locate(entry.transformer, start_folder(), "transformer")
        known = [*FAMILIES | config.families, *OTHER_MAPS, *self.transformers]
        require_known("comparison.methods", self.methods, known)
        require_known("comparison.datasets", self.datasets, [*config.datasets, *BENCHMARK_ONLY])
