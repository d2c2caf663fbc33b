"""The jobs of the tuned track: one for each data set and method.

`tuned` uses the paper's numbers of features, and `tuned_wide` repeats part of it with more.
"""

from typing import Any

from randfeat._replication.protocol.job import Cost, Job
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.studies.study import Study
from randfeat._replication.studies.tuned.settings import (
    TUNED,
    ModelSettings,
    SharedSettings,
    TunedSettings,
)


def _plan(config: Any, planner: Planner, study: str) -> dict[str, TableRows]:
    """Plan a job for each data set and method of `study`, which is "tuned" or "tuned_wide"."""
    track, jobs = getattr(config, study), []
    for name, settings in track.datasets.items():
        arguments = {
            "dataset": name,
            "seed": config.seed,
            "protocol": track.model_dump(include=set(SharedSettings.model_fields)),
            "model": settings.model_dump(include=set(ModelSettings.model_fields)),
        }
        # A rough estimate for scheduling: a fit takes twice as long as forming the features' Gram
        # matrix, whose cost is rows × N².
        seconds = 30 + track.trials * 2 * config.size(name)[0] * settings.n_features**2 / 9e10
        jobs += [
            Job(
                study,
                "randfeat._replication.studies.tuned.compute:tune_and_fit",
                arguments | {"method": method},
                inputs={
                    "data": planner.data(config, name, scaled=bool(config.datasets[name].file))
                },
                sets=[name],
                methods=[method],
                cost=Cost(seconds, settings.mem_mb),
                threads=track.threads,
            )
            for method in dict.fromkeys(settings.methods)
            if name in config.selected
        ]
    index = [{"dataset": job.sets[0], "method": job.methods[0]} for job in jobs]
    return {f"{study}.csv": TableRows(jobs, index)}


STUDY = Study(
    lambda config, planner: _plan(config, planner, "tuned"),
    {"tuned.csv": TUNED},
    figures=("tuned",),
    settings=TunedSettings,
)
WIDE = Study(
    lambda config, planner: _plan(config, planner, "tuned_wide"),
    {"tuned_wide.csv": TUNED},
    settings=TunedSettings,
    extends="tuned",
)
