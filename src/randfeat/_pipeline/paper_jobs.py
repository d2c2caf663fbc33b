"""The jobs of the paper's experiment on one data set: download → prepare → screen → trials."""

import os
from dataclasses import dataclass
from pathlib import Path

from randfeat._errors import InputError
from randfeat._pipeline.config import Config
from randfeat._pipeline.costs import Costs
from randfeat._pipeline.fingerprint import file_digest
from randfeat._pipeline.job import Job


@dataclass(frozen=True)
class Places:
    """Where files are. Paths in the config are relative to where the command was typed."""

    typed_in: Path
    #: The user's folder of real sets, if any. Otherwise they are downloaded to data/.
    local: Path | None

    @classmethod
    def of(cls, config: Config, typed_in: Path) -> "Places":
        folder = config.data_dir or os.environ.get("RANDFEAT_DATA")
        local = typed_in / Path(folder).expanduser() if folder else None
        if local and not local.is_dir():
            key = "data_dir" if config.data_dir else "RANDFEAT_DATA"
            raise InputError(f"{key}: there is no folder {local}")
        return cls(typed_in, local)

    @property
    def context(self) -> dict[str, str | None]:
        return {"local": str(self.local) if self.local else None}


@dataclass(frozen=True)
class SetJobs:
    #: One job for a real set, and otherwise none.
    download: tuple[Job, ...]
    prepare: Job
    screen: tuple[Job, ...]
    trials: tuple[Job, ...]
    checksums: dict[str, str]


def set_jobs(config: Config, name: str, places: Places) -> SetJobs:
    costs = Costs(config, name)
    own = config.datasets[name]
    download: tuple[Job, ...] = ()
    if own.file:
        prepare = _read_file(config, name, places)
    else:
        download = (_download(config, name, places),) if own.source else ()
        prepare = Job(
            "prepare",
            name,
            "prepare",
            {"recipe": config.recipe(name)},
            needs=download,
            context=places.context,
            depends=own.source.files if own.source else {},
            mem_mb=costs.data_mb,
        )

    def divided(
        rule: str, units: int, seconds: float, needs: tuple[Job, ...], **arguments: object
    ) -> tuple[Job, ...]:
        count = costs.jobs(units, seconds)
        return tuple(
            Job(
                rule,
                f"{name}.{index + 1}of{count}",
                rule,
                {"experiment": config.experiment(name), "part": (index, count), **arguments},
                needs=needs,
                threads=config.threads,
                mem_mb=costs.training_mb,
                seconds=units * seconds / count,
            )
            for index in range(count)
        )

    pinned = config.pinned(name)
    unpinned = [method for method in config.methods if method not in pinned]
    screen = divided(
        "screen",
        len(unpinned) * costs.bandwidths,
        costs.bandwidth_seconds,
        (prepare,),
        grid=config.screen(name),
        methods=unpinned,
    )
    trials = divided(
        "trials",
        config.trials,
        len(config.methods) * costs.trial_seconds,
        (prepare, *screen),
        methods=config.methods,
        pinned=pinned,
        count=config.trials,
    )
    return SetJobs(download, prepare, screen, trials, prepare.depends)


def _download(config: Config, name: str, places: Places) -> Job:
    source = config.datasets[name].source
    assert source is not None
    return Job(
        "download",
        name,
        "download",
        {"name": name, "files": source.files},
        context={"mirrors": source.mirrors, **config.download.model_dump(), **places.context},
        mem_mb=200,
        seconds=60,
    )


def _read_file(config: Config, name: str, places: Places) -> Job:
    own = config.datasets[name]
    paths = {
        key: places.typed_in / Path(given).expanduser()
        for key, given in {"file": own.file, "test": own.test}.items()
        if given
    }
    for key, path in paths.items():
        if not path.is_file():
            raise InputError(f"Invalid config. datasets.{name}.{key}: there is no file {path}")
    checksums = {key: file_digest(path) for key, path in paths.items()}
    return Job(
        "prepare",
        name,
        "read_file",
        own.model_dump(include={"target", "task", "read"}) | {"seed": config.seed},
        context={key: str(path) for key, path in paths.items()} | {"checksums": checksums},
        depends=checksums,
        mem_mb=500 + 20 * sum(path.stat().st_size for path in paths.values()) // 10**6,
    )
