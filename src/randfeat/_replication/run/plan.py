"""Listing the jobs that a config calls for, and finding the job that makes a given file.

A study's jobs are listed only when one of its files is needed.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from randfeat._errors import InputError
from randfeat._home import PACKAGE
from randfeat._replication.protocol import inputs
from randfeat._replication.protocol.job import Job
from randfeat._replication.protocol.planner import Planner
from randfeat._replication.run.config import Config
from randfeat._replication.run.keys import Keys, Receipts, is_absent
from randfeat._replication.studies.registry import ALWAYS, STUDIES, table_files

REPORT = ("results/report.html", "results/report.md", "results/verdicts.csv")
#: The tables, figures and report.
FIXED_FILES = (
    *(file for name, study in STUDIES.items() for file in (*table_files(name), *study.drawn_files)),
    *REPORT,
)


class Plan:
    """The jobs of one run of the workflow, and which of them makes which file.

    `root` is the folder that holds data/, results/ and figures/. `keys` computes the hash that
    identifies each job. `asked` returns the names of the studies that the command line asks for.
    `memory` is the number of bytes that one fit may use, or None for no limit. Creating a plan
    writes no file.
    """

    def __init__(
        self,
        config: Config,
        root: Path,
        keys: Keys,
        asked: Callable[[], Collection[str]] = tuple,
        memory: int | None = None,
    ) -> None:
        self.config, self.root, self.keys, self._asked = config, root, keys, asked
        self.receipts = Receipts(root)
        self._planner = Planner(config, (root / "data").absolute(), memory)
        self._collecting: dict[str, Job] = {}
        self._makers: dict[str, Job] = {}
        self._by_key: dict[str, Job] = {}

    def collect(self, name: str) -> Job:
        """Return the job that joins the outputs of the study `name` into its result tables.

        That job depends, directly or not, on every job that computes the study's results.
        """
        if name not in self._collecting:
            self._collecting[name] = self._plan_study(name)
        return self._collecting[name]

    def maker_of(self, file: str) -> Job:
        """Return the job that writes `file`, the path of a result table, a figure or the report."""
        if file not in self._makers:
            job = self._plan_file(file)
            self._makers |= dict.fromkeys(job.outputs or (), job)
        return self._makers[file]

    def publish(self, studies: Collection[str]) -> Job:
        return Job(
            "publish",
            "randfeat._replication.run.report:publish",
            {"studies": list(studies)},
            after=[self.collect(study) for study in studies],
            places={"root": str(self.root)},
            outputs=(),
        )

    def synthetic_sets(self) -> list[Job]:
        """Return the jobs that generate the synthetic data sets which the config selects."""
        names = [name for name in self.config.selected if self.config.datasets[name].points]
        return [job for name in names for job in self._planner.data(self.config, name)]

    def with_key(self, key: str) -> Job:
        """Return the job whose hash is `key`, or raise `InputError` if this run has no such job.

        The hash covers a job's settings and code. It is part of the job's output path, so a
        Snakemake rule can find the job from the path that was requested.
        """
        for name in dict.fromkeys([*self._collecting, *STUDIES]):
            if key in self._by_key:
                break
            with suppress(InputError):  # another study's fault is no concern of this job's
                self._by_key |= {self.keys.key(j): j for j in all_upstream([self.collect(name)])}
        if key not in self._by_key:
            raise InputError(
                f"no job of this run has the hash {key}, which is in the requested file's path. "
                "The file belongs to another config or version of the code. Restore that config "
                "and code, or ask for a study by its name instead of for this file."
            )
        return self._by_key[key]

    def paths(self, jobs: Iterable[Job]) -> list[str]:
        return list(dict.fromkeys(path for job in jobs for path in self.keys.outputs(job)))

    def order(self, job: Job) -> dict[str, Any]:
        """Describe `job` as a dictionary, with all that `work.main` needs to run it in a process.

        The dictionary holds the function to call, its arguments, and the input and output paths.
        """
        return {
            "package": str(PACKAGE),
            "root": str(self.root),
            "key": self.keys.key(job),
            "function": job.function,
            "arguments": {**job.arguments, **job.places},
            "inputs": {name: self.paths(jobs) for name, jobs in job.inputs.items()},
            "upstream": self.paths(job.upstream),
            "outputs": self.keys.outputs(job),
            "writes_by_itself": job.outputs is not None,
            "files": self.keys.files(job),
            "has_users_code": bool(job.users_code),
            "threads": job.threads,
        }

    def is_current(self, job: Job) -> bool:
        return self.receipts.is_current(self.keys.key(job))

    def _is_shown(self, study: str) -> bool:
        """Tell whether the figures and the report should include the results of `study`.

        They should if the study is part of every run, if the command line asks for it, or if its
        stored results are up to date with the config and code.
        """
        if study in ALWAYS or study in self._asked():
            return True
        if not all((self.root / file).exists() for file in table_files(study)):
            return False
        with suppress(InputError):
            return all(
                self.is_current(job) or is_absent(self.root / self.keys.outputs(job)[0])
                for job in self.collect(study).upstream
            )
        return False

    def _plan_file(self, file: str) -> Job:
        for name, study in STUDIES.items():
            if file in table_files(name):
                return self.collect(name)
            for drawing, files in study.drawings.items():
                if file in files:
                    extensions = (other for other in STUDIES if STUDIES[other].extends == name)
                    return self._drawing(
                        drawing, files, [name, *filter(self._is_shown, extensions)]
                    )
        shown = list(filter(self._is_shown, STUDIES))
        figures = [f"figures/{figure}.png" for name in shown for figure in STUDIES[name].figures]
        return self._drawing("report", REPORT, shown, map(self.maker_of, figures))

    def _plan_study(self, name: str) -> Job:
        study, config = STUDIES[name], self.config
        tables = study.plan(config, self._planner)
        jobs = [job for rows in tables.values() for job in rows.jobs]
        sets = {line["dataset"] for rows in tables.values() for line in rows.index or ()}
        others = {"figures", *STUDIES} - {name}
        return Job(
            "collect",
            "randfeat._replication.run.collect:collect",
            {
                "study": name,
                "columns": dict(study.tables),
                "indexes": {table: rows.index for table, rows in tables.items()},
                "config": config.model_dump(mode="json", exclude=others),
                # A list, since the key must see the order of the sets, which is that of Table 1.
                "checksums": [
                    (name, inputs.checksums(config, name))
                    for name in config.datasets | config.benchmark_sources
                    if name in sets
                ],
            },
            inputs={table: rows.jobs for table, rows in tables.items()}
            | {"labels": [job for job in all_upstream(jobs) if job.rule == "check_family"]},
            places={"root": str(self.root)},
            outputs=table_files(name),
        )

    def _drawing(
        self, name: str, files: Collection[str], studies: list[str], figures: Iterable[Job] = ()
    ) -> Job:
        has_figures = any(file.startswith("figures/") for file in files)
        style = self.config.figures.model_dump() if has_figures else {}
        return Job(
            "draw",
            "randfeat._replication.run.report:draw_one",
            {"name": name, "studies": studies, "style": style},
            after=[*map(self.collect, studies), *figures],
            places={"root": str(self.root)},
            outputs=list(files),
        )


def all_upstream(jobs: Iterable[Job]) -> Iterator[Job]:
    """Yield, once each, all the jobs on which `jobs` depend directly or indirectly."""
    seen: set[Job] = set()
    waiting = list(jobs)
    while waiting:
        for job in waiting.pop().upstream:
            if job not in seen:
                seen.add(job)
                waiting.append(job)
                yield job
