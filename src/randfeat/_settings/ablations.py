"""The key `ablations` of config.yaml."""

from typing import Annotated, Any

from pydantic import Field, PositiveInt

from randfeat._settings import Settings
from randfeat._settings.protocol import Leak


class Timing(Settings):
    datasets: tuple[str, ...]
    trials: PositiveInt
    leaks: dict[str, Leak]


class AblationSettings(Settings):
    screened: tuple[str, ...]
    at_chosen_cell: tuple[str, ...]
    #: Name → overrides of the config; null drops a variant.
    variants: dict[str, dict[str, Any] | None]
    seeds: Annotated[int, Field(ge=1)]
    timing: Timing
