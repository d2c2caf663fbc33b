"""The config.yaml keys of the paper's experiment, and the settings that they give each data set."""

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
    """Convert a config value that lists names to a list of strings.

    The value may be comma-separated text, such as "sine,adult", or a list. A name that YAML read as
    a number, such as 2024, becomes a string again. Any other value is returned unchanged.
    """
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
    """The settings of one data set, which is an entry under `datasets` in config.yaml.

    Exactly one of four keys says where the data comes from: `points` (the number of synthetic
    points to generate), `source` (files to download), `idx` (a folder of files in MNIST's IDX
    format) or `file` (a user's file). The other keys say how to read the data and train on it.
    """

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
                "give exactly one of the keys `file`, `idx`, `source` and `points`, to say where "
                "this data set's rows come from. If you meant to change a built-in data set, "
                "check the spelling of its name"
            )
        for_files = {"target", "task", "test", "read"}
        for_others = {"cells", "test_fraction", "max_rows", "scale"}
        if idle := given & (for_others if self.file else for_files):
            raise ValueError(
                f"{min(idle)} does not apply to this kind of data set, so remove that key. The "
                "keys `target`, `task`, `test` and `read` are only for a data set given by `file`, "
                "and `cells`, `test_fraction`, `max_rows` and `scale` only for the other kinds"
            )
        if self.task == "regression":
            raise ValueError(
                "the key `task` cannot be regression, since the paper's experiment compares "
                "classifiers. To train a regression model, use the command `randfeat fit`"
            )
        return self


class Download(Settings):
    timeout: PositiveFloat
    retries: NonNegativeInt


class ProtocolSettings(Settings):
    """The validated config.yaml settings of the paper's main experiment.

    They include the data sets, the kinds of random features, the grid search and the training. The
    sections of additional studies, such as `sweep`, are validated by other classes.
    """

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
        """Return the download addresses and file checksums of the data set `name`.

        The name is looked up under the config key `datasets`, and then under `benchmark_sources`.
        Returns None for a data set that is not downloaded, such as a synthetic one.
        """
        return self.datasets[name].source if name in self.datasets else self.benchmark_sources[name]

    def changed(self, overrides: Mapping[str, Any], where: str = "") -> "ProtocolSettings":
        """Return a validated copy of this config, with the values in `overrides` replacing its own.

        Nested mappings are merged key by key. If the result is invalid, the error message puts the
        text `where` before each faulty key, to show where in config.yaml the overrides came from.
        """
        own = self.model_dump(include=set(ProtocolSettings.model_fields))
        return ProtocolSettings.checked(merge(own, overrides), where)

    def experiment(self, name: str, methods: Sequence[str] | None = None) -> dict[str, Any]:
        """Collect the settings for training on the data set `name`, as arguments for `Experiment`.

        `methods` names the kinds of random features to train, by default all that the config
        selects. Settings that the config leaves unset are omitted, and get defaults once the data
        is read.
        """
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
        """Return the keyword arguments for generating or reading the data set `name`.

        They include the seed and options such as the test fraction. Together with the contents of
        any data files, they determine the training and test rows completely.
        """
        own = self.datasets[name]
        if own.file:
            return own.model_dump(include={"target", "task", "read"}) | {"seed": self.seed}
        fields = {"points", "cells", "test_fraction", "max_rows"}
        options = own.model_dump(include=fields, exclude_none=True)
        options |= {"scale_together": True} if own.scale == "together" else {}
        files = {"files": sorted(own.source.files)} if own.source else {}
        return {"name": name, "seed": self.seed} | options | files

    def size(self, name: str) -> tuple[int, int, int]:
        """Estimate the numbers of training rows, input columns and classes of the data set `name`.

        No file is read. The numbers come from the config, or are fixed guesses if it lacks them.
        """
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
        """Raise `ValueError` if a fit on the data set `name` would have too few rows for one batch.

        `rows` limits the number of training rows, and None means all. If `searched` is true, the
        check is for the cross-validated grid search, which trains on only part of those rows. `key`
        is the config key that the error message blames. The size of a user's file is not checked,
        since the file has not been read yet.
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
                "whole batch, so use more rows or lower the config key `batch_size`"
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
                raise ValueError(
                    f"families.{name}: that name is built in, as one of randfeat's own kinds of "
                    "random features. Give your class another name under the config key `families`"
                )
            if family.files and not family.features:
                raise ValueError(
                    f"families.{name}.files: only a family of your own (a class of random features "
                    "that you wrote) can list files that it reads. Remove the key `files`, or name "
                    "your class with the key `features`"
                )
            if name not in FAMILIES and not family.features:
                raise ValueError(
                    f"families.{name}.features: give a class, as in mine.py:Tanh. This config key "
                    f"is required because {name!r} is not a built-in kind of random features"
                )
        known = list(FAMILIES | self.families)
        require_known("only", self.only or (), self.datasets)
        require_known("methods", self.methods, known)
        if len(set(self.methods)) < len(self.methods):
            raise ValueError(
                f"methods: one is named twice in the list {', '.join(self.methods)}. List each "
                "method only once under the config key `methods`"
            )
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
                f"{key}.cells: this set has no cells, so remove this config key. It sets the "
                "number of squares along each side of the synthetic data set checkboard"
            )
        if own.test_fraction and not (own.points or (own.source and name in UNSPLIT)):
            raise ValueError(
                f"{key}.test_fraction: this set comes with its own test rows, so no fraction of it "
                "is held out for testing. Remove the key `test_fraction` from its config entry"
            )
        self.require_a_batch(name, f"{key}.subset", None, searched=True)
