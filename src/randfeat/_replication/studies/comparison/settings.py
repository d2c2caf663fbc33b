"""The key `comparison` of config.yaml."""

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

from randfeat._core.families import FAMILIES
from randfeat._core.plugins import locate
from randfeat._files import start_folder
from randfeat._replication.protocol.config import Names, ProtocolSettings
from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._settings import Settings, require_known

NYSTROEM = "nystroem"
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
    grid: dict[str, Annotated[list[_Value], Field(min_length=1)]] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, entry: Any) -> Any:
        return {"transformer": entry} if isinstance(entry, str) else entry


class KernelErrorSettings(Settings):
    n_components: _Sizes
    rows: Annotated[int, Field(ge=2)]


class StudySettings(BaseStudySettings):
    methods: Names
    transformers: dict[
        Annotated[str, StringConstraints(pattern=r"^[A-Za-z][\w-]*$")], TransformerSettings
    ]
    n_components: _Sizes
    margin: PositiveFloat | None
    repeats: Annotated[int, Field(ge=2)]
    draws: PositiveInt
    train_rows: Annotated[int, Field(ge=10, le=100_000)]
    test_rows: Annotated[int, Field(ge=2)]
    exact_search_rows: Annotated[int, Field(ge=10)] | None
    kernel_error: KernelErrorSettings

    def compared(self, config: ProtocolSettings) -> list[str]:
        """The listed methods, and then the user's own families and transformers."""
        own = [m for m in config.methods if m in config.families and config.families[m].features]
        return list(dict.fromkeys([*self.methods, *own, *self.transformers]))

    def check(self, config: ProtocolSettings) -> None:
        taken = [*FAMILIES | config.families, NYSTROEM]
        for name, own in self.transformers.items():
            if name in taken:
                raise ValueError(f"comparison.transformers.{name}: another method has that name")
            locate(own.transformer, start_folder(), "transformer")
        require_known("comparison.methods", self.methods, [*taken, *self.transformers])
