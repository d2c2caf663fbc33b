"""The key `ablations` of config.yaml, and the changed configs that it stands for."""

from collections.abc import Iterable
from typing import Any

from pydantic import PositiveInt

from randfeat._settings import Settings
from randfeat._studies.paper.config import PaperSettings
from randfeat._studies.paper.settings import Leak
from randfeat._studies.settings import BaseStudySettings


class Timing(Settings):
    datasets: tuple[str, ...]
    trials: PositiveInt
    leaks: dict[str, Leak]


class StudySettings(BaseStudySettings):
    screened: tuple[str, ...]
    at_chosen_cell: tuple[str, ...]
    #: Name → overrides of the config; null drops a variant.
    variants: dict[str, dict[str, Any] | None]
    seeds: PositiveInt
    timing: Timing

    def check(self, config: PaperSettings) -> None:
        config.require_sets("ablations.screened", self.screened)
        config.require_sets("ablations.at_chosen_cell", self.at_chosen_cell)
        config.require_sets("ablations.timing.datasets", self.timing.datasets)

    def variations(self, config: PaperSettings) -> Iterable[PaperSettings]:
        return self.configs(config).values()

    def configs(self, config: PaperSettings) -> dict[str, PaperSettings]:
        """Each variant's name and config."""
        return {
            label: config.changed(overrides, f"ablations.variants.{label}.")
            for label, overrides in self.variants.items()
            if overrides
        }
