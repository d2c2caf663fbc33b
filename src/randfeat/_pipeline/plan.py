"""All the jobs that a config implies, and the tables that gather their rows."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from randfeat._experiments.formats import STUDY_TABLES
from randfeat._pipeline.ablation_jobs import ablation_jobs
from randfeat._pipeline.config import Config
from randfeat._pipeline.job import Job
from randfeat._pipeline.paper_jobs import Places, set_jobs
from randfeat._pipeline.study_jobs import theory_jobs, tuned_jobs


class Plan:
    def __init__(self, config: Config, typed_in: Path) -> None:
        self.config = config
        self.places = Places.of(config, typed_in)
        self.sets = {name: set_jobs(config, name, self.places) for name in config.selected}
        screen = [job for jobs in self.sets.values() for job in jobs.screen]
        trials = [job for jobs in self.sets.values() for job in jobs.trials]

        #: Study → the job that writes its tables.
        self.collectors = {
            "paper": _collector(
                "paper",
                screen + trials,
                config=config.model_dump(mode="json"),
                checksums={name: jobs.checksums for name, jobs in self.sets.items()},
            ),
            "ablations": _collector(
                "ablations",
                ablation_jobs(config, self.sets, self.places),
                seed=config.seed,
            ),
            "tuned": _collector("tuned", tuned_jobs(config, config.tuned, self.sets, self.places)),
            "tuned_wide": _collector(
                "tuned_wide", tuned_jobs(config, config.tuned_wide, self.sets, self.places)
            ),
            "theory": _collector("theory", theory_jobs(config)),
        }
        self._jobs: dict[str, Job] = {}
        self._index(self.collectors.values())

    def job(self, name: str) -> Job:
        return self._jobs[name]

    def tables(self, study: str) -> list[str]:
        """The files that a study's collector writes: its stamp, then its tables."""
        return [self.collectors[study].output, *(f"results/{t}" for t in STUDY_TABLES[study])]

    def rows(self, study: str) -> list[str]:
        """The outputs of the jobs whose rows a study's collector gathers."""
        return [job.output for job in self.collectors[study].needs]

    def is_current(self, study: str, root: Path) -> bool:
        """Whether a study's tables match this config and code, and lack no job's rows."""
        return all((root / path).exists() for path in self.tables(study) + self.rows(study))

    def _index(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            if job.name not in self._jobs:
                self._jobs[job.name] = job
                self._index(job.needs)


def _collector(study: str, jobs: list[Job], **arguments: Any) -> Job:
    task = f"collect_{study.removesuffix('_wide')}"
    return Job("collect", study, task, arguments, needs=tuple(jobs))
