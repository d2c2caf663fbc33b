"""config.yaml as a whole: merged with overrides, and checked before any job runs."""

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
    """`load` adds a key for each study that has settings."""

    figures: FigureStyle

    @model_validator(mode="after")
    def _studies_fit(self) -> Self:
        for _, value in self:
            if isinstance(value, BaseStudySettings):
                value.check(self)
        return self


@functools.cache
def _with_studies() -> type[Config]:
    keys: Any = {name: (study.settings, ...) for name, study in STUDIES.items() if study.settings}
    return create_model("Config", __base__=Config, **keys)


def load(defaults: Path, overrides: Mapping[str, Any]) -> Config:
    """The config, or an `InputError` that names each key at fault."""
    raw = merge(yaml.safe_load(defaults.read_text(encoding="utf-8")), overrides)
    return _with_studies().checked(raw)
