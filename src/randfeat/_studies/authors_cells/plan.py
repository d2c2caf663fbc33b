"""The paper's trials again, under the preset `authors`."""

from collections.abc import Iterator
from dataclasses import replace

from randfeat._studies.paper.config import PaperSettings
from randfeat._studies.paper.plan import trial_tasks
from randfeat._studies.paper.settings import TRIALS
from randfeat._studies.study import Study, Task

_TABLE = "authors_cells.csv"


def tasks(config: PaperSettings) -> Iterator[Task]:
    theirs = config.model_copy(update={"pin": config.presets.get("authors", {})})
    for name, methods in config.experiments:
        if theirs.experiment(name, methods)["pinned"]:
            for task in trial_tasks(theirs, name, methods):
                yield replace(
                    task, function="pinned_trials", table=_TABLE, needs=("data", "trials")
                )


STUDY = Study(tasks, {_TABLE: TRIALS}, order=("method", "trial"))
