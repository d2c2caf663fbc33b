"""A task for each set, group of methods and size."""

from collections.abc import Iterator, Sequence
from typing import Any

from randfeat._studies.paper.costs import Cost, Costs
from randfeat._studies.paper.settings import TRIALS
from randfeat._studies.study import Study, Task
from randfeat._studies.sweep.settings import StudySettings

#: Each size → the key of a data set that costs as much.
_KEYS = {"n_features": "n_features", "train_rows": "max_rows"}


def tasks(config: Any) -> Iterator[Task]:
    sizes = [(size, value) for size in _KEYS for value in sorted(set(getattr(config.sweep, size)))]
    for name, methods in config.experiments:
        settings = config.experiment(name, methods)
        for size, value in sizes:
            yield Task(
                "run_size",
                "sweep.csv",
                name,
                methods,
                {"settings": settings, "size": size, "value": value, "n_trials": config.trials},
                needs=("data",) if config.sweep.screen_each_size else ("data", "screen"),
                part=f"{size}-{value}",
                cost=_cost(config, name, methods, size, value),
            )


def _cost(config: Any, name: str, methods: Sequence[str], size: str, value: int) -> Cost:
    own = config.datasets[name].model_copy(update={_KEYS[size]: value})
    resized = Costs(config.model_copy(update={"datasets": {name: own}}), name, methods)
    trials = resized.trials(config.trials)
    # The whole set is read, however few of its rows are used.
    mem_mb = max(trials.mem_mb, Costs(config, name, methods).screen.mem_mb)
    return Cost(trials.seconds + config.sweep.screen_each_size * resized.screen.seconds, mem_mb)


STUDY = Study(
    tasks,
    {"sweep.csv": [*TRIALS, "n_features", "train_rows"]},
    figures=("sweep", "sweep_rows"),
    settings=StudySettings,
)
