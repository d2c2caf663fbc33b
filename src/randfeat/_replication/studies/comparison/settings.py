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
    """The settings of a user's scikit-learn transformer, under `comparison.transformers`.

    `transformer` locates its class, as in "mine.py:TwoLayers", and `grid` lists the values to try
    for each hyperparameter.
    """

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
    """The settings of the benchmark of feature maps, under the key `comparison` of config.yaml.

    They choose the data sets, the maps, the numbers of features and the train/test splits. The
    comments in config.yaml explain each one.
    """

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
        """Return the names of the data sets on which to compare the feature maps.

        If the config key `only` is set, it selects them. Otherwise they are those under
        `comparison.datasets`, followed by any data sets that the user added to the config.
        """
        if config.only is not None:
            return config.selected
        users = [name for name in config.datasets if not config.is_built_in(name)]
        return list(dict.fromkeys([*self.datasets, *users]))

    def compared(self, config: ProtocolSettings) -> list[str]:
        """Return the names of the feature maps to compare.

        They are those under `comparison.methods`, then the user's classes of random features under
        the top-level key `methods`, and then the user's transformers under
        `comparison.transformers`.
        """
        own = [m for m in config.methods if m in config.families and config.families[m].features]
        return list(dict.fromkeys([*self.methods, *own, *self.transformers]))

    def check(self, config: ProtocolSettings) -> None:
        for name, entry in self.transformers.items():
            if name in (*RESERVED_NAMES, *config.families):
                raise ValueError(
                    f"comparison.transformers.{name}: another method has that name, either a "
                    "built-in one or one under the config key `families`. Rename your transformer"
                )
            locate(entry.transformer, start_folder(), "transformer")
        known = [*FAMILIES | config.families, *OTHER_MAPS, *self.transformers]
        require_known("comparison.methods", self.methods, known)
        require_known("comparison.datasets", self.datasets, [*config.datasets, *BENCHMARK_ONLY])
