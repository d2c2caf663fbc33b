"""The jobs that run before training, to prepare the data sets and test users' feature classes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from randfeat._datasets.real import idx_files
from randfeat._errors import InputError
from randfeat._files import file_digest, users_path
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.job import Cost, Job


def generate_job(config: ProtocolSettings, name: str) -> Job:
    """Create the job that generates the synthetic data set `name` and saves it, unstandardised."""
    recipe = config.recipe(name)
    recipe.pop("scale_together", None)
    return Job(
        "generate",
        "randfeat._datasets.registry:load",
        recipe,
        sets=[name],
        part=f"seed {config.seed}",
        cost=Cost(0, 200 + round(1e-4 * recipe["points"])),
    )


def prepare_job(config: ProtocolSettings, name: str, downloads: Path, *, scaled: bool) -> Job:
    """Create the job that reads the files of the data set `name` and saves them as NumPy arrays.

    If the files must be downloaded, the job depends on another that fetches them into the folder
    `downloads`. `scaled` says whether to standardise the columns, and is ignored for a data set
    that the config gives by the key `file`.
    """
    own, paths = config.datasets[name], users_files(config, name)
    rows, columns, _ = config.size(name)
    on_disk = sum(path.stat().st_size for path in paths.values())
    mem_mb = max(400 + round(20e-6 * rows * columns), 500 + round(20e-6 * on_disk))
    shared: dict[str, Any] = {
        "sets": [name],
        "users_files": list(paths.values()),
        "cost": Cost(3e-8 * rows * columns, mem_mb),
    }
    if own.file:
        places = {key: str(path) for key, path in paths.items()}
        function = "randfeat._tabular.interface:read_file"
        return Job("prepare", function, config.recipe(name), places=places, **shared)

    function = "randfeat._datasets.registry:prepare"
    arguments = {"recipe": config.recipe(name), "scaled": scaled}
    fetch = _download_jobs(config, name, downloads, repr(arguments))
    places = {"folder": str(folder_of(config, name, downloads))}
    return Job("prepare", function, arguments, {}, fetch, places, **shared)


def benchmark_rows_job(config: ProtocolSettings, name: str, downloads: Path) -> Job:
    """Create the job that saves all rows of the real data set `name`, unshuffled and unsplit.

    The study `comparison`, which benchmarks feature maps, makes its own splits of these rows.
    `downloads` is the folder for downloaded files.
    """
    rows, columns, _ = config.size(name)
    return Job(
        "prepare",
        "randfeat._datasets.registry:load_in_file_order",
        {"name": name},
        after=_download_jobs(config, name, downloads, "benchmark"),
        places={"folder": str(folder_of(config, name, downloads))},
        sets=[name],
        cost=Cost(3e-8 * rows * columns, 400 + round(20e-6 * rows * columns)),
    )


def _download_jobs(config: ProtocolSettings, name: str, downloads: Path, reader: str) -> list[Job]:
    """Return a list with the job that downloads the data set `name`, or [] if none is needed.

    `downloads` is the folder to download into. `reader` is a text that identifies the job that will
    read the files. Each such job gets a separate download job, because adding a reader would
    otherwise make Snakemake rerun all the other readers.
    """
    if not (source := config.source(name)):
        return []
    where = {
        "folder": str(folder_of(config, name, downloads)),
        "mirrors": [] if local_folder(config) else list(source.mirrors),
        **config.download.model_dump(),
    }
    download = Job(
        "download",
        "randfeat._datasets.download:download_all",
        {"checksums": source.files},
        places=where,
        sets=[name],
        part=reader,
        cost=Cost(0, 200),
    )
    return [download]


def check_jobs(config: ProtocolSettings, methods: Iterable[str]) -> list[Job]:
    """Create a job to test each user-defined class of random features among `methods`.

    Each job runs its class on a few rows, so that a bug shows before training starts. Built-in
    methods get no job.
    """
    return [
        Job(
            "check_family",
            "randfeat._replication.protocol.training:check_own_family",
            {"method": method, "features": own.features},
            users_code=[own.features],
            users_files=listed_files(own.files, f"families.{method}.files"),
            methods=[method],
            cost=Cost(0, 900),
            threads=1,
        )
        for method in methods
        if (own := config.families.get(method)) and own.features
    ]


def listed_files(names: Sequence[str], key: str) -> list[Path]:
    """Expand the paths `names` into a list of files, replacing each folder by all files in it.

    `key` is the config key that lists the paths. It is named in the `InputError` that is raised if
    a path does not exist.
    """
    files = []
    for path in map(users_path, names):
        if not path.exists():
            raise InputError(
                f"Invalid config. {key}: there is no file {path}. Correct the path under that "
                "config key, or remove it from the list."
            )
        within = (p for p in path.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
        files += sorted(within) if path.is_dir() else [path]
    return files


def local_folder(config: ProtocolSettings) -> Path | None:
    """Return the folder in which the user keeps the real data sets, or None if none is set.

    The config key `data_dir` sets it, or else the environment variable RANDFEAT_DATA. If it is set,
    the data sets are read from there and never downloaded.
    """
    if not (given := config.data_dir or os.environ.get("RANDFEAT_DATA")):
        return None
    if not (folder := users_path(given)).is_dir():
        key = "data_dir" if config.data_dir else "RANDFEAT_DATA"
        raise InputError(
            f"{key}: there is no folder {folder}. Set {key} to the folder that holds your copies "
            "of the real data sets, or leave it unset to download them."
        )
    return folder


def folder_of(config: ProtocolSettings, name: str, downloads: Path) -> Path:
    """Return the folder that holds the raw files of the data set `name`.

    That is the folder in the data set's config key `idx`, if it has one. Otherwise it is the
    subfolder `name` of the user's data folder (`data_dir`) or, without one, of `downloads`.
    """
    idx = config.datasets[name].idx if name in config.datasets else None
    return users_path(idx) if idx else (local_folder(config) or downloads) / name


def users_files(config: ProtocolSettings, name: str) -> dict[str, Path]:
    """Return the paths of the files of the user-supplied data set `name`.

    The dictionary's keys are "file" and, if there is a separate test file, "test". For a folder in
    MNIST's IDX format they are the file names. Raises `InputError` if a file is missing.
    """
    own = config.datasets[name]
    if own.idx:
        if not (folder := users_path(own.idx)).is_dir():
            raise InputError(
                f"Invalid config. datasets.{name}.idx: there is no folder {folder}. Set that "
                "config key to the folder that holds the data set's files in MNIST's IDX format."
            )
        names = idx_files([path.name for path in folder.iterdir()], str(folder))
        return {file: folder / file for file in names}
    paths = {key: users_path(path) for key, path in own if key in ("file", "test") and path}
    for key, path in paths.items():
        if not path.is_file():
            raise InputError(
                f"Invalid config. datasets.{name}.{key}: there is no file {path}. Correct the path "
                "under that config key."
            )
    return paths


def checksums(config: ProtocolSettings, name: str) -> dict[str, str]:
    """Return the SHA-256 checksum of each file from which the data set `name` is read."""
    if source := config.source(name):
        return source.files
    return {key: file_digest(path) for key, path in users_files(config, name).items()}
