"""A task for each experiment that illustrates a theorem."""

from collections.abc import Iterator
from typing import Any

from randfeat._studies.paper.costs import Cost
from randfeat._studies.study import Study, Task
from randfeat._studies.theory.settings import StudySettings

#: Measured at the default settings. The other experiments take less.
_COSTS = {"depth": Cost(150, 2300), "learning_rate": Cost(90, 1100)}


def tasks(config: Any) -> Iterator[Task]:
    for name, own in config.theory:
        arguments = {"name": name, "settings": own.model_dump(), "seed": config.seed}
        cost = _COSTS.get(name, Cost(15, 1100))
        yield Task("measure", f"theory/{name}.csv", None, (), arguments, (), name, cost)


STUDY = Study(
    tasks,
    {f"theory/{name}.csv": None for name in StudySettings.model_fields},
    figures=("theory",),
    settings=StudySettings,
)
