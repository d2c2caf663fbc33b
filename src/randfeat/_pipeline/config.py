"""config.yaml: merged with overrides, validated as a whole, and cut into each job's slice."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from randfeat._core.families import FAMILIES
from randfeat._datasets.registry import GENERATORS, PARSERS
from randfeat._errors import InputError
from randfeat._pipeline.dataset_settings import DatasetSettings
from randfeat._pipeline.faults import describe, require_known
from randfeat._settings import Settings
from randfeat._settings.ablations import AblationSettings
from randfeat._settings.protocol import Cell, Experiment, Folds, Screen, Training
from randfeat._settings.theory import TheorySettings
from randfeat._settings.tuned import Tuned


def _split_commas(names: Any) -> Any:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else names


Names = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_split_commas)]
#: Data set → method → cell.
Pins = dict[str, dict[str, Cell]]


class Download(Settings):
    timeout: PositiveFloat
    retries: NonNegativeInt


class Config(Settings):
    seed: NonNegativeInt
    only: Names | None
    data_dir: str | None
    require_all: bool
    pin: Pins
    methods: Names
    folds: Folds
    trials: PositiveInt
    training: Training
    datasets: dict[str, DatasetSettings]
    presets: dict[str, Pins]
    threads: PositiveInt
    cache_mb: NonNegativeInt
    job_seconds: PositiveFloat
    download: Download
    ablations: AblationSettings
    tuned: Tuned
    tuned_wide: Tuned
    theory: TheorySettings

    @property
    def selected(self) -> list[str]:
        return [name for name in self.datasets if self.only is None or name in self.only]

    def experiment(self, name: str) -> dict[str, Any]:
        """The fields of a set's `Experiment`, but for those left to suit the data."""
        own = self.datasets[name]
        shared = self.training.model_dump(exclude={"batch_size", "epochs"} if own.file else None)
        identity = {"dataset": name, "seed": self.seed, "cache_mb": self.cache_mb}
        return identity | shared | _given(own, Experiment)

    def screen(self, name: str) -> dict[str, Any]:
        """The same for its `Screen`."""
        return {"folds": self.folds} | _given(self.datasets[name], Screen)

    def recipe(self, name: str) -> dict[str, Any]:
        """All that decides the rows of a built-in set: the arguments of `registry.load`."""
        fields = {"points", "cells", "test_fraction", "max_rows"}
        options = self.datasets[name].model_dump(include=fields, exclude_none=True)
        return {"name": name, "seed": self.seed} | options

    def pinned(self, name: str) -> dict[str, Cell]:
        return {m: cell for m, cell in self.pin.get(name, {}).items() if m in self.methods}

    def variant(self, name: str) -> "Config":
        """This config with an ablation's overrides."""
        overrides = self.ablations.variants[name] or {}
        return _validate(merge(self.model_dump(), overrides), f"ablations.variants.{name}.")

    @model_validator(mode="before")
    @classmethod
    def _look_up_preset(cls, raw: dict[str, Any]) -> dict[str, Any]:
        pin = raw.get("pin") or {}
        if isinstance(pin, str):
            require_known("pin", [pin], raw.get("presets") or {})
            pin = raw["presets"][pin]
        return raw | {"pin": pin}

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        require_known("only", self.only or (), self.datasets)
        require_known("methods", self.methods, FAMILIES)
        if len(set(self.methods)) < len(self.methods):
            raise ValueError("methods: one is named twice")
        require_known("pin", self.pin, self.datasets)
        for name, cells in self.pin.items():
            require_known(f"pin.{name}", cells, FAMILIES)
        built_in = [name for name, own in self.datasets.items() if not own.file]
        require_known("ablations.screened", self.ablations.screened, built_in)
        require_known("ablations.at_chosen_cell", self.ablations.at_chosen_cell, built_in)
        require_known("ablations.timing.datasets", self.ablations.timing.datasets, built_in)
        require_known("tuned.datasets", self.tuned.datasets, built_in)
        require_known("tuned_wide.datasets", self.tuned_wide.datasets, built_in)
        for name in built_in:
            self._check_built_in(name)
        return self

    def _check_built_in(self, name: str) -> None:
        own, key = self.datasets[name], f"datasets.{name}"
        require_known(key, [name], PARSERS if own.source else GENERATORS)
        if own.cells and (
            own.source or "cells" not in inspect.signature(GENERATORS[name]).parameters
        ):
            raise ValueError(f"{key}.cells: this set has no cells")
        rows = self.size(name)[0]
        batch_size = own.batch_size or self.training.batch_size
        subset = min(rows, own.subset or rows)
        if (in_fold := subset * (self.folds - 1) // self.folds) < batch_size or subset < self.folds:
            raise ValueError(
                f"{key}.subset: {subset} rows in {self.folds} folds leave {in_fold} to train on, "
                f"with a batch_size of {batch_size}"
            )

    def size(self, name: str) -> tuple[int, int, int]:
        """Training rows, columns and classes, as far as they are known before any file is read."""
        own = self.datasets[name]
        if own.source:
            rows, columns, classes = own.source.size
        elif own.points:
            rows, columns, classes = round(own.points * (1 - (own.test_fraction or 0.1))), 2, 2
        else:
            rows, columns, classes = 30_000, 100, 2  # a guess, for a user's file
        return min(rows, own.max_rows or rows), columns, classes


def load(defaults: Path, overrides: Mapping[str, Any]) -> Config:
    """The config, or an `InputError` that names each key at fault."""
    config = _validate(merge(yaml.safe_load(defaults.read_text(encoding="utf-8")), overrides))
    for name in config.ablations.variants:
        config.variant(name)
    return config


def merge(base: Any, overrides: Any) -> Any:
    """`base` with `overrides` laid over it, key by key at every depth."""
    if not (isinstance(base, Mapping) and isinstance(overrides, Mapping)):
        # On the command line, null arrives as a string.
        return None if overrides == "null" else overrides
    return {**base, **{str(key): merge(base.get(key), new) for key, new in overrides.items()}}


def _validate(raw: dict[str, Any], prefix: str = "") -> Config:
    try:
        return Config(**raw)
    except ValidationError as error:
        faults = (prefix + describe(fault, raw) for fault in error.errors())
        raise InputError("Invalid config. " + "; ".join(faults)) from None


def _given(own: DatasetSettings, kind: type[Settings]) -> dict[str, Any]:
    return own.model_dump(include=set(kind.model_fields), exclude_none=True)
