"""The jobs that come before any training: they provide the sets, and try a user's family."""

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
    """The job that writes a synthetic set. Its columns are not scaled."""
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
    """The job that turns a set's files into arrays, after any job that fetches them."""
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
    """The job that writes all rows of one of the benchmark's data sets, in their files' order."""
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
    """The job that fetches a data set's files, in a list that is empty if it has no `source`.

    Each job that reads the files names itself as `reader`, and so gets a download job of its own.
    Otherwise a new reader would set all the others running again.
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
    """For each of `methods` that is a user's own family, a job that tries it on a few rows."""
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
    """The files that a key of the config lists. A folder stands for all the files in it."""
    files = []
    for path in map(users_path, names):
        if not path.exists():
            raise InputError(f"Invalid config. {key}: there is no file {path}")
        within = (p for p in path.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
        files += sorted(within) if path.is_dir() else [path]
    return files


def local_folder(config: ProtocolSettings) -> Path | None:
    """The user's folder of real sets, if there is one. Nothing is downloaded then."""
    if not (given := config.data_dir or os.environ.get("RANDFEAT_DATA")):
        return None
    if not (folder := users_path(given)).is_dir():
        key = "data_dir" if config.data_dir else "RANDFEAT_DATA"
        raise InputError(f"{key}: there is no folder {folder}")
    return folder


def folder_of(config: ProtocolSettings, name: str, downloads: Path) -> Path:
    """The folder with the files of a data set that is downloaded, or in MNIST's IDX format."""
    idx = config.datasets[name].idx if name in config.datasets else None
    return users_path(idx) if idx else (local_folder(config) or downloads) / name


def users_files(config: ProtocolSettings, name: str) -> dict[str, Path]:
    """The files of a user's own data set, by their role. A missing one raises an error."""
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


def checksums(config: ProtocolSettings, name: str) -> dict[str, str]:
    """The SHA-256 of each file from which a set is read."""
    if source := config.source(name):
        return source.files
    return {key: file_digest(path) for key, path in users_files(config, name).items()}
