"""config.yaml as a whole: merged with overrides, and checked before any job runs."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import create_model, model_validator

from randfeat._core.plugins import locate
from randfeat._datasets.real import idx_files
from randfeat._errors import InputError
from randfeat._files import file_digest, start_folder, users_path
from randfeat._machine import require_memory
from randfeat._presentation.style import FigureStyle
from randfeat._settings import merge
from randfeat._studies.paper.config import PaperSettings
from randfeat._studies.paper.costs import Costs
from randfeat._studies.registry import STUDIES
from randfeat._studies.settings import BaseStudySettings


class Config(PaperSettings):
    """`load` adds a key for each study that has settings."""

    figures: FigureStyle

    @property
    def variations(self) -> list[PaperSettings]:
        """This config, and the changed ones that the studies run."""
        return [self, *(each for study in self._studies() for each in study.variations(self))]

    def _studies(self) -> list[BaseStudySettings]:
        return [value for _, value in self if isinstance(value, BaseStudySettings)]

    @model_validator(mode="after")
    def _studies_fit(self) -> Self:
        for study in self._studies():
            study.check(self)
        return self


@functools.cache
def _with_studies() -> type[Config]:
    keys: Any = {name: (study.settings, ...) for name, study in STUDIES.items() if study.settings}
    return create_model("Config", __base__=Config, **keys)


def load(defaults: Path, overrides: Mapping[str, Any]) -> Config:
    """The config, or an `InputError` that names each key at fault."""
    raw = merge(yaml.safe_load(defaults.read_text(encoding="utf-8")), overrides)
    config = _with_studies().checked(raw)
    _ = config.variations  # making them checks them
    return config


def require_room(config: Config, limit: int) -> None:
    """Refuse sizes that could not fit in `limit` bytes, whatever the other settings."""
    for each in config.variations:
        for name in each.selected:
            require_memory(
                Costs(each, name, each.methods).least_bytes,
                f"Invalid config. datasets.{name}: a fit",
                "lower n_features or the rows. If a cluster's nodes have more, "
                "say so with --resources local_mb=MEGABYTES.",
                limit,
            )


def users_files(config: Config, name: str) -> dict[str, Path]:
    """The files of a set that is the user's own. Each must exist."""
    own = config.datasets[name]
    if own.idx:
        if not (folder := users_path(own.idx)).is_dir():
            raise InputError(f"Invalid config. datasets.{name}.idx: there is no folder {folder}")
        names = idx_files([path.name for path in folder.iterdir()], str(folder))
        return {file: folder / file for file in names}
    paths = {key: users_path(path) for key, path in own if key in ("file", "test") and path}
    for key, path in paths.items():
        if not path.is_file():
            raise InputError(f"Invalid config. datasets.{name}.{key}: there is no file {path}")
    return paths


def checksums(config: Config, name: str) -> dict[str, str]:
    """The SHA-256 of each file from which a set is read."""
    if source := config.datasets[name].source:
        return source.files
    return {key: file_digest(path) for key, path in users_files(config, name).items()}


def own_families(config: Config) -> dict[str, str]:
    """Where the class is, for each method that is the user's own. Each file must exist."""
    entries = {method: config.families.get(method) for method in config.methods}
    specs = {method: e.features for method, e in entries.items() if e and e.features}
    for spec in specs.values():
        locate(spec, start_folder())
    return specs
