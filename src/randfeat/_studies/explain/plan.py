"""A task for each set and method."""

from collections.abc import Iterator
from typing import Any

from randfeat._studies.explain.settings import SizeSettings, StudySettings
from randfeat._studies.paper.costs import Cost
from randfeat._studies.study import Study, Task

_COLUMNS = ["dataset", "method", "stage", "repeat", "accuracy", "n_features", "settings", "edges"]


def tasks(config: Any) -> Iterator[Task]:
    for name in config.selected:
        sizes = config.explain.synthetic if config.datasets[name].points else config.explain.real
        design = sizes.model_dump() | {"dataset": name, "seed": config.seed}
        for method in config.methods:
            arguments = {"design": design, "settings": config.experiment(name, [method])}
            cost = _cost(config, name, sizes)
            yield Task("stages", "explain.csv", name, [method], arguments, cost=cost)


def _cost(config: Any, name: str, sizes: SizeSettings) -> Cost:
    rows, columns, _ = config.size(name)
    n_train = min(rows, sizes.train_rows)
    width = config.datasets[name].n_features or 2000
    if sizes.last_stage != "free":
        width *= sizes.widening
    if sizes.last_stage == "exact":
        width = max(width, n_train)
    megabytes = 12e-6 * rows * columns + 30e-6 * width * (n_train + min(rows, sizes.test_rows))
    seconds = 1 + min(width, n_train) ** 3 / 2e9 + width * n_train / 1e6
    return Cost(sizes.repeats * seconds, 1200 + round(megabytes))


STUDY = Study(
    tasks,
    {"explain.csv": [*_COLUMNS, "train_rows", "test_rows", "overlap"]},
    figures=("explain",),
    settings=StudySettings,
    reads=("paper",),
)
