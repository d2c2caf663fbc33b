"""Every result that a config calls for, where it goes, and which job makes it.

A result's path holds a key: a digest of its settings, its code and its inputs' keys. A file with
today's key is therefore up to date whatever its date, any change asks for a new file, and going
back to earlier settings finds the old one.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from randfeat._errors import InputError
from randfeat._files import users_path
from randfeat._run import config as configs
from randfeat._run import digests
from randfeat._run.digests import digest, slug
from randfeat._studies.paper.costs import Cost, Costs
from randfeat._studies.registry import STUDIES
from randfeat._studies.study import Task

#: The outputs of the rules that do not train, and of those that do.
_PATHS = {
    "download": "data/jobs/download/{dataset}/{key}.sha256",
    "prepare": "data/jobs/prepare/{dataset}/{key}.npz",
    "read_file": "data/jobs/read_file/{dataset}/{key}.npz",
    "check_family": "results/jobs/check_family/{methods}/{key}.zip",
}
_ROWS = "results/jobs/{rule}/{dataset}/{methods}/{key}/{part}.zip"
#: A shared job's path lists its sets, and a folder's name has at most 255 bytes.
_LONGEST_NAME = 250


@dataclass(eq=False)
class Step:
    """One result with a path of its own."""

    #: The rule that makes it. For `run_study`, the name of the study.
    rule: str
    wildcards: dict[str, str]
    #: What its script is told. All of it is part of the key.
    settings: dict[str, Any]
    #: The checksums of its code and of the user's files, which must not change while it runs.
    files: Mapping[str, str]
    inputs: dict[str, list["Step"]] = field(default_factory=dict)
    cost: Cost = field(default=Cost(seconds=0, mem_mb=200))
    threads: int = 1
    #: The name of its data set, which may hold any character.
    dataset: str | None = None

    @cached_property
    def key(self) -> str:
        inputs = {name: [step.key for step in steps] for name, steps in self.inputs.items()}
        code = digests.files_digest(self.files), digests.library_versions()
        return digest(self.rule, self.wildcards, self.settings, code, inputs, self.threads)

    @property
    def path(self) -> str:
        return _path(self.rule, self.wildcards, self.key)


@dataclass(eq=False)
class Job:
    """The steps that one process makes. Small ones share it, since TensorFlow is slow to load."""

    steps: list[Step]

    @cached_property
    def key(self) -> str:
        keys = [step.key for step in self.steps]
        return digest(keys) if len(keys) > 1 else keys[0]

    @property
    def path(self) -> str:
        wildcards = self.steps[0].wildcards
        if len(self.steps) > 1:
            parts = {step.wildcards["part"] for step in self.steps}
            part = parts.pop() if len(parts) == 1 else "several"
            wildcards = wildcards | {"dataset": _sets(self.steps), "part": part}
        return _path(self.steps[0].rule, wildcards, self.key)

    @property
    def cost(self) -> Cost:
        seconds, megabytes = zip(*(step.cost for step in self.steps), strict=True)
        return Cost(sum(seconds), max(megabytes))


class Plan:
    """The steps and jobs of all studies. Making it reads files, and writes none."""

    def __init__(self, config: configs.Config, root: Path) -> None:
        self.config, self.root = config, root
        self.checksums = {name: configs.checksums(config, name) for name in config.selected}
        given = config.data_dir or os.environ.get("RANDFEAT_DATA")
        #: The user's folder of real sets, if any. Otherwise they are downloaded to data/.
        self.local = users_path(given) if given else None
        if self.local and not self.local.is_dir():
            key = "data_dir" if config.data_dir else "RANDFEAT_DATA"
            raise InputError(f"{key}: there is no folder {self.local}")

        sourced = [name for name in config.selected if config.datasets[name].source]
        self.downloads = {name: self._download(name) for name in sourced}
        self._data = {name: self._prepare(name) for name in config.selected}
        self._families = {m: _check(m, spec) for m, spec in configs.own_families(config).items()}
        #: Each study's steps, in the order of their rows.
        self.rows: dict[str, list[Step]] = {name: [] for name in STUDIES}
        self._papers: dict[tuple[str, str | None], list[Step]] = defaultdict(list)
        for name in dict.fromkeys(["paper", *STUDIES]):  # the others build on the paper's rows
            for task in STUDIES[name].tasks(config):
                self.rows[name].append(step := self._step(name, task))
                self._papers[step.rule, step.dataset].append(step)

        alone = [*self.downloads.values(), *self._data.values(), *self._families.values()]
        jobs = [Job([step]) for step in alone]
        jobs += [job for steps in self.rows.values() for job in _shared(steps, config.job_seconds)]
        self._by_key = {job.key: job for job in jobs}
        self._by_step = {step: job for job in jobs for step in job.steps}

    def job(self, key: str) -> Job:
        if key not in self._by_key:
            raise InputError(f"the key {key} belongs to another config or code.")
        return self._by_key[key]

    def jobs_of(self, steps: Iterable[Step]) -> list[Job]:
        return list(dict.fromkeys(self._by_step[step] for step in steps))

    def paths(self, steps: Iterable[Step]) -> list[str]:
        """The outputs of the jobs that make those steps."""
        return [job.path for job in self.jobs_of(steps)]

    def families(self, study: str) -> list[Step]:
        """The checks of the user's families that a study trains."""
        checks = (check for step in self.rows[study] for check in step.inputs["family"])
        return list(dict.fromkeys(checks))

    def places(self, steps: Iterable[Step]) -> list[tuple[str, str]]:
        """Where to read each step: the output of its job, and its key within that."""
        return [(str(self.root / self._by_step[step].path), step.key) for step in steps]

    def orders(self, job: Job) -> list[dict[str, Any]]:
        """All that a job's script needs to know of each of its steps."""
        return [
            {
                **step.settings,
                "key": step.key,
                "output": str(self.root / step.path),
                "files": dict(step.files),
                "inputs": {name: self.places(steps) for name, steps in step.inputs.items()},
                **self._locations(step.dataset),
            }
            for step in job.steps
        ]

    def gathering(self, name: str) -> dict[str, Any]:
        """All that the script collect.py needs to know of a study."""
        study, steps = STUDIES[name], self.rows[name]
        others = {"figures", *STUDIES} - {name} if name != "paper" else {"figures"}
        used = {step.dataset for step in steps}
        return {
            "name": name,
            "tables": {table: columns and list(columns) for table, columns in study.tables.items()},
            "places": {
                table: self.places(step for step in steps if step.settings["table"] == table)
                for table in study.tables
            },
            "order": list(study.order),
            "families": self.places(self.families(name)),
            "config": self.config.model_dump(mode="json", exclude=others),
            "checksums": {each: files for each, files in self.checksums.items() if each in used},
        }

    def folder_of(self, name: str) -> Path | None:
        """Where a set's files are, unless it is generated or is one file of the user's."""
        own = self.config.datasets[name]
        if own.source:
            return (self.local or (self.root / "data").absolute()) / name
        return users_path(own.idx) if own.idx else None

    def _locations(self, name: str | None) -> dict[str, Any]:
        """Where a set comes from changes no result, so it is no part of a key."""
        if name is None:
            return {}
        source, folder = self.config.datasets[name].source, self.folder_of(name)
        return {
            "folder": folder and str(folder),
            "paths": {k: str(path) for k, path in configs.users_files(self.config, name).items()},
            "mirrors": list(source.mirrors) if source and not self.local else [],
            "patience": self.config.download.model_dump(),
        }

    def _download(self, name: str) -> Step:
        settings = {"checksums": self.checksums[name]}
        return Step("download", {"dataset": slug(name)}, settings, {}, dataset=name)

    def _prepare(self, name: str) -> Step:
        own, paths = self.config.datasets[name], configs.users_files(self.config, name).values()
        rule = "read_file" if own.file else "prepare"
        settings: dict[str, Any] = {"recipe": self.config.recipe(name)}
        if own.file:
            reading = own.model_dump(include={"target", "task", "read"})
            settings = reading | {"seed": self.config.seed}
        cost = Costs(self.config, name, self.config.methods).data
        megabytes = sum(path.stat().st_size for path in paths) // 10**6
        return Step(
            rule,
            {"dataset": slug(name)},
            settings | {"checksums": self.checksums[name]},
            digests.script_files(f"{rule}.py") | self._users_files(name),
            {"folder": self._downloaded(name)},
            cost._replace(mem_mb=max(cost.mem_mb, 500 + 20 * megabytes)),
            dataset=name,
        )

    def _step(self, study: str, task: Task) -> Step:
        name, module = task.dataset, f"{STUDIES[study].package}.compute"
        checks = [self._families[method] for method in task.methods if method in self._families]
        files = dict(digests.script_files("compute.py", module))
        for spec in (*task.users_code, *(check.settings["features"] for check in checks)):
            files |= digests.users_code_files(spec)
        inputs = {"family": checks}
        for need in task.needs:
            assert name is not None, f"{task.function} needs {need}, and so a data set"
            if need == "data":
                inputs[need] = [self._data[name]]
            elif need == "folder":
                inputs[need] = self._downloaded(name)
                files |= self._users_files(name)
            else:
                steps = self._papers[need, name]
                inputs[need] = [s for s in steps if set(s.settings["methods"]) & set(task.methods)]
        return Step(
            Path(task.table).stem if study == "paper" else study,
            {
                "dataset": slug(name or "none"),
                "methods": "+".join(map(slug, task.methods)) or "none",
                "part": slug(task.part),
            },
            {
                "function": f"{module}:{task.function}",
                "arguments": dict(task.arguments),
                "methods": list(task.methods),
                "table": task.table,
            },
            files,
            inputs,
            task.cost,
            task.threads or self.config.threads,
            name,
        )

    def _downloaded(self, name: str) -> list[Step]:
        return [self.downloads[name]] if name in self.downloads else []

    def _users_files(self, name: str) -> dict[str, str]:
        paths = configs.users_files(self.config, name)
        return {str(path): self.checksums[name][key] for key, path in paths.items()}


def _check(method: str, spec: str) -> Step:
    files = digests.script_files("check_family.py") | digests.users_code_files(spec)
    settings = {"method": method, "features": spec}
    return Step("check_family", {"methods": slug(method)}, settings, files, cost=Cost(0, 900))


def _shared(steps: Sequence[Step], job_seconds: float) -> Iterator[Job]:
    """A job for each large step, and for each run of small ones that have one rule and methods."""
    filling: dict[tuple[str, str, int], list[Step]] = defaultdict(list)
    for step in steps:
        if step.cost.seconds > job_seconds / 3:
            yield Job([step])
            continue
        others = filling[step.rule, step.wildcards["methods"], step.threads]
        together = [*others, step]
        if Job(together).cost.seconds > job_seconds or len(_sets(together)) > _LONGEST_NAME:
            yield Job(list(others))
            others.clear()
        others.append(step)
    yield from map(Job, filling.values())


def _sets(steps: Iterable[Step]) -> str:
    return "+".join(dict.fromkeys(step.wildcards["dataset"] for step in steps))


def _path(rule: str, wildcards: Mapping[str, str], key: str) -> str:
    return _PATHS.get(rule, _ROWS).format(rule=rule, key=key, **wildcards)
