"""The tuned track and its wider sequel: a task for each set and method."""

from collections.abc import Iterator
from typing import Any

from randfeat._studies.paper.costs import Cost
from randfeat._studies.study import Study, Task
from randfeat._studies.tuned.settings import TUNED, Model, Protocol, StudySettings


def _tasks(config: Any, study: str) -> Iterator[Task]:
    track = getattr(config, study)
    for name, own in track.datasets.items():
        arguments = {
            "recipe": config.recipe(name),
            "protocol": track.model_dump(include=set(Protocol.model_fields)),
            "model": own.model_dump(include=set(Model.model_fields)),
        }
        # A fit takes about what a Gram matrix does, and as much again for the rest.
        seconds = 30 + track.trials * 2 * config.size(name)[0] * own.n_features**2 / 9e10
        for method in own.methods if name in config.selected else ():
            yield Task(
                "tune_and_fit",
                f"{study}.csv",
                name,
                [method],
                arguments | {"method": method},
                needs=("folder",),
                cost=Cost(seconds, own.mem_mb),
                threads=track.threads,
            )


STUDY = Study(
    lambda config: _tasks(config, "tuned"),
    {"tuned.csv": TUNED},
    figures=("tuned",),
    settings=StudySettings,
)
WIDE = Study(
    lambda config: _tasks(config, "tuned_wide"),
    {"tuned_wide.csv": TUNED},
    settings=StudySettings,
    extends="tuned",
)
