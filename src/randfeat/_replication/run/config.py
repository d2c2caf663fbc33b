"""Loading config.yaml, applying the user's overrides, and validating it before any job runs."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import create_model, model_validator

from randfeat._presentation.style import FigureStyle
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.studies.registry import STUDIES
from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._settings import merge


class Config(ProtocolSettings):
    """The validated settings of the paper's experiment and of the figures.

    `load` returns a subclass that also has a field for each further study with settings.
    """

    figures: FigureStyle

    @model_validator(mode="after")
    def _studies_fit(self) -> Self:
        """Check that each study's settings are consistent with the rest of the config."""
        for _, value in self:
            if isinstance(value, BaseStudySettings):
                value.check(self)
        return self


@functools.cache
def _with_studies() -> type[Config]:
    """Create the subclass of `Config` with a field for each registered study that has settings."""
    keys: Any = {name: (study.settings, ...) for name, study in STUDIES.items() if study.settings}
    return create_model("Config", __base__=Config, **keys)


def load(defaults: Path, overrides: Mapping[str, Any]) -> Config:
    """Read the YAML file `defaults`, apply `overrides` to it, and validate the result.

    Raises an `InputError` that names every invalid key.
    """
    raw = merge(yaml.safe_load(defaults.read_text(encoding="utf-8")), overrides)
    return _with_studies().checked(raw)
