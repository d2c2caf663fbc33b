"""A job for each experiment that illustrates a theorem, and for each trial of the longest."""

from typing import Any

from randfeat._replication.protocol.job import Cost, Job
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.studies.study import Study
from randfeat._replication.studies.theory.settings import DEPTH_TARGETS, StudySettings

#: Measured at the default settings. The other experiments take less.
_COSTS = {"depth": Cost(150, 2300), "learning_rate": Cost(90, 1100)}


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    tables = {}
    for name, own in config.theory:
        parts: list[dict[str, Any]] = [{}]
        if name == "depth":
            parts = [{"target": t, "trial": i} for t in DEPTH_TARGETS for i in range(own.trials)]
        jobs = [
            Job(
                "theory",
                "randfeat._replication.studies.theory.compute:measure",
                {"name": name, "settings": own.model_dump(), "seed": config.seed, **part},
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
    {f"theory/{name}.csv": None for name in StudySettings.model_fields},
    figures=("theory",),
    settings=StudySettings,
)
