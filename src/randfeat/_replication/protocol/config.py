"""The keys of config.yaml that belong to the protocol, and how each experiment reads them."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from randfeat._core.families import FAMILIES
from randfeat._datasets.real import idx_files
from randfeat._datasets.registry import GENERATORS, PARSERS, UNSPLIT
from randfeat._replication.protocol.settings import (
    PAPER_TRAINING,
    Experiment,
    FamilySettings,
    Folds,
    Grid,
    GridPoint,
    Training,
)
from randfeat._settings import Settings, merge, require_known
from randfeat._tabular.interface import ReadOptions, Task

#: A user's method may not take one of these names. It may take that of any other built-in method,
#: and then stands in its place, so that a new built-in method breaks no user's config.
RESERVED_NAMES = (
    *("fourier", "relu", "orthogonal", "cosine_sine", "sobol", "matern12", "matern", "matern52"),
    *("laplace", "step", "nystroem"),
)


def _listed(names: Any) -> Any:
    """A list of names as text, from "a,b" or from a list in which YAML read 2024 as a number."""
    if isinstance(names, str | int):
        return [name.strip() for name in str(names).split(",")]
    return [str(name) for name in names] if isinstance(names, list) else names


Names = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_listed)]
#: Data set → method → the grid point at which it is trained, without a grid search.
Pins = dict[str, dict[str, GridPoint]]


class Source(Settings):
    """A real data set's files with their checksums, and the addresses to download them from."""

    size: tuple[PositiveInt, PositiveInt, PositiveInt] | None = None
    files: dict[str, Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]]
    mirrors: tuple[Annotated[str, StringConstraints(pattern="^https?://")], ...] = ()


class DatasetSettings(Settings):
    """An entry of `datasets`: generated, downloaded, a folder of IDX files, or a user's file."""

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
    scale: Literal["each", "together"] | None = None
    source: Source | None = None
    idx: str | None = None

    file: str | None = None
    target: str | None = Field(default=None, coerce_numbers_to_str=True)
    task: Task | None = None
    test: str | None = None
    read: ReadOptions | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        given = {name for name, value in self if value is not None}
        if len(given & {"points", "source", "idx", "file"}) != 1:
            raise ValueError(
                "give exactly one of file, idx, source and points (is the name misspelt?)"
            )
        for_files = {"target", "task", "test", "read"}
        for_others = {"cells", "test_fraction", "max_rows", "scale"}
        if idle := given & (for_others if self.file else for_files):
            raise ValueError(f"{min(idle)} does not apply to this kind of data set")
        if self.task == "regression":
            raise ValueError(
                "task cannot be regression, since the paper's study compares classifiers; "
                "`randfeat fit` does regression"
            )
        return self


class Download(Settings):
    timeout: PositiveFloat
    retries: NonNegativeInt


class ProtocolSettings(Settings):
    """The keys of config.yaml that belong to no further study."""

    seed: NonNegativeInt
    only: Names | None
    data_dir: str | None
    require_all: bool
    pin: Pins
    methods: Names
    families: dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z][\w-]*$")], FamilySettings]
    folds: Folds
    trials: PositiveInt
    training: Training
    datasets: dict[str, DatasetSettings]
    benchmark_sources: dict[str, Source]
    presets: dict[str, Pins]
    threads: PositiveInt
    cache_mb: NonNegativeInt
    download: Download

    @property
    def selected(self) -> list[str]:
        return [name for name in self.datasets if self.only is None or name in self.only]

    def source(self, name: str) -> Source | None:
        """Where a data set is downloaded from, if it is. An entry of `datasets` comes first."""
        return self.datasets[name].source if name in self.datasets else self.benchmark_sources[name]

    def changed(self, overrides: Mapping[str, Any], where: str = "") -> "ProtocolSettings":
        """These settings with `overrides` laid over them. `where` prefixes the key in an error."""
        own = self.model_dump(include=set(ProtocolSettings.model_fields))
        return ProtocolSettings.checked(merge(own, overrides), where)

    def experiment(self, name: str, methods: Sequence[str] | None = None) -> dict[str, Any]:
        """The settings of the `Experiment` on the data set `name`, except those left to default."""
        own, methods = self.datasets[name], list(self.methods if methods is None else methods)
        return {
            "dataset": name,
            "methods": methods,
            "families": {m: self.families[m].model_dump() for m in methods if m in self.families},
            "pinned": {m: cell for m, cell in self.pin.get(name, {}).items() if m in methods},
            **self.model_dump(include={"seed", "folds", "cache_mb"}),
            **(PAPER_TRAINING if self.is_built_in(name) else {}),
            **self.training.model_dump(exclude_none=True),
            **own.model_dump(include=set(Experiment.model_fields), exclude_none=True),
        }

    def recipe(self, name: str) -> dict[str, Any]:
        """The arguments with which a data set is generated or read. With its files they fix it."""
        own = self.datasets[name]
        if own.file:
            return own.model_dump(include={"target", "task", "read"}) | {"seed": self.seed}
        fields = {"points", "cells", "test_fraction", "max_rows"}
        options = own.model_dump(include=fields, exclude_none=True)
        options |= {"scale_together": True} if own.scale == "together" else {}
        files = {"files": sorted(own.source.files)} if own.source else {}
        return {"name": name, "seed": self.seed} | options | files

    def size(self, name: str) -> tuple[int, int, int]:
        """Training rows, columns and classes, as far as they are known before any file is read."""
        if name not in self.datasets:
            return self.benchmark_sources[name].size or (50_000, 20, 2)
        own = self.datasets[name]
        if own.points:
            rows, columns, classes = round(own.points * (1 - (own.test_fraction or 0.1))), 2, 2
        else:
            guess = (30_000, 100, 2) if own.file else (60_000, 784, 10)
            rows, columns, classes = (own.source and own.source.size) or guess
        return min(rows, own.max_rows or rows), columns, classes

    def require_a_batch(self, name: str, key: str, rows: int | None, *, searched: bool) -> None:
        """Refuse sizes that leave no whole batch, with `rows` training rows or else with all.

        The error starts with `key`. How many rows a file holds is not known before it is read.
        """
        given = self.experiment(name)
        limits = [rows, self.is_built_in(name) and self.size(name)[0]]
        limits += [searched and given.get("subset")]
        if not (count := min(filter(None, limits), default=None)):
            return
        folds, batch_size = self.folds, given.get("batch_size", 1)
        left = count * (folds - 1) // folds if searched else count
        if left < batch_size or (searched and count < folds):
            rest = f" in {folds} folds leave {left} to train on" if searched else " are too few"
            raise ValueError(
                f"{key}: {count} rows{rest}, with a batch_size of {batch_size}. Training needs one "
                "whole batch, so use more rows or lower batch_size"
            )

    def is_built_in(self, name: str) -> bool:
        return bool(self.datasets[name].points or (self.datasets[name].source and name in PARSERS))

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
        for name, family in self.families.items():
            if name in RESERVED_NAMES and family.features:
                raise ValueError(f"families.{name}: that name is built in, so choose another")
            if family.files and not family.features:
                raise ValueError(f"families.{name}.files: only a family of your own reads files")
            if name not in FAMILIES and not family.features:
                raise ValueError(f"families.{name}.features: give a class, as in mine.py:Tanh")
        known = list(FAMILIES | self.families)
        require_known("only", self.only or (), self.datasets)
        require_known("methods", self.methods, known)
        if len(set(self.methods)) < len(self.methods):
            raise ValueError("methods: one is named twice, so remove the repeat")
        require_known("pin", self.pin, self.datasets)
        for name, cells in self.pin.items():
            require_known(f"pin.{name}", cells, known)
        for name in self.datasets:
            self._check_dataset(name, f"datasets.{name}")
        return self

    def _check_dataset(self, name: str, key: str) -> None:
        own = self.datasets[name]
        if own.points:
            require_known(key, [name], GENERATORS)
        elif own.source and name not in PARSERS:
            idx_files(own.source.files, f"{key}.source.files")
        if own.cells and not (
            own.points and "cells" in inspect.signature(GENERATORS[name]).parameters
        ):
            raise ValueError(
                f"{key}.cells: only checkboard has squares to count, so remove this key"
            )
        if own.test_fraction and not (own.points or (own.source and name in UNSPLIT)):
            raise ValueError(
                f"{key}.test_fraction: this set comes with its own test part, so remove this key"
            )
        self.require_a_batch(name, f"{key}.subset", None, searched=True)
