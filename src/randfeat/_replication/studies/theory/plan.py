"""The jobs of the theory study, and `STUDY`, which registers the study with the workflow."""

from typing import Any

from randfeat._replication.protocol.job import Cost, Job
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.studies.study import Study
from randfeat._replication.studies.theory.settings import DEPTH_TARGETS, TheorySettings

#: The seconds and megabytes of a job, measured at the default settings. Other experiments take
#: less.
_COSTS = {"depth": Cost(150, 2300), "learning_rate": Cost(90, 1100)}


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    """Return the path of each theory table, with the jobs that compute its rows.

    Each experiment is one job, except the slow one on depth, which has a job for each target
    function and trial.
    """
    tables = {}
    for name, settings in config.theory:
        parts: list[dict[str, Any]] = [{}]
        if name == "depth":
            trials = range(settings.trials)
            parts = [{"target": t, "trial": i} for t in DEPTH_TARGETS for i in trials]
        jobs = [
            Job(
                "theory",
                "randfeat._replication.studies.theory.compute:measure",
                {"name": name, "settings": settings.model_dump(), "seed": config.seed, **part},
                part=" ".join(map(str, [name, *part.values()])),
                cost=_COSTS.get(name, Cost(15, 1100)),
                threads=config.threads,
            )
            for part in parts
        ]
        tables[f"theory/{name}.csv"] = TableRows(jobs)
    return tables


STUDY = Study(
    plan,
    {f"theory/{name}.csv": None for name in TheorySettings.model_fields},
    figures=("theory",),
    settings=TheorySettings,
)
