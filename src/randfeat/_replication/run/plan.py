"""Every job that a config calls for. A study is planned only when one of its files is wanted."""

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
    """The jobs of one run, and which of them makes which file. Creating it writes nothing.

    `root` holds data/, results/ and figures/. `asked` gives the studies that the command line
    names, once Snakemake knows its targets. A fit may take `memory` bytes.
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
        """The job that gathers a study's rows. All the study's other jobs are upstream of it."""
        if name not in self._collecting:
            self._collecting[name] = self._plan_study(name)
        return self._collecting[name]

    def maker_of(self, file: str) -> Job:
        """The job that makes one of the `FIXED_FILES`."""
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
        """The jobs that generate the selected synthetic sets under the config's seed."""
        names = [name for name in self.config.selected if self.config.datasets[name].points]
        return [job for name in names for job in self._planner.data(self.config, name)]

    def with_key(self, key: str) -> Job:
        """The job with that key: the digest of its settings and code in its outputs' paths."""
        for name in dict.fromkeys([*self._collecting, *STUDIES]):
            if key in self._by_key:
                break
            with suppress(InputError):  # another study's fault is no concern of this job's
                self._by_key |= {self.keys.key(j): j for j in all_upstream([self.collect(name)])}
        if key not in self._by_key:
            raise InputError(f"the key {key} belongs to another config or code.")
        return self._by_key[key]

    def paths(self, jobs: Iterable[Job]) -> list[str]:
        return list(dict.fromkeys(path for job in jobs for path in self.keys.outputs(job)))

    def order(self, job: Job) -> dict[str, Any]:
        """Describe `job` as a dictionary of its function, arguments and files, for `work`."""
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
        """Whether figures and the report may show a study: it is asked for, or is up to date."""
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
    """Each job on which `jobs` depend, directly or not, once."""
    seen: set[Job] = set()
    waiting = list(jobs)
    while waiting:
        for job in waiting.pop().upstream:
            if job not in seen:
                seen.add(job)
                waiting.append(job)
                yield job
