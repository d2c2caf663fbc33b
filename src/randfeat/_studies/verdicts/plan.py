"""The measurements of the paper's two methods on the paper's sets, which its claims are about."""

from collections.abc import Iterator
from typing import Any

from randfeat._studies.paper.costs import Costs
from randfeat._studies.paper.printed import TABLE_1
from randfeat._studies.paper.settings import PAPER_METHODS
from randfeat._studies.study import Study, Task
from randfeat._studies.verdicts.settings import MORE_TRIALS, SHORT_FITS, StudySettings


def tasks(config: Any) -> Iterator[Task]:
    own = config.verdicts
    for name, methods in config.experiments:
        if methods != PAPER_METHODS or name not in TABLE_1:
            continue
        settings, costs = config.experiment(name, methods), Costs(config, name, methods)
        synthetic = bool(config.datasets[name].points)
        rows = own.synthetic_rows if synthetic else own.rows
        yield Task(
            "short_fits",
            "short_fits.csv",
            name,
            methods,
            {"settings": settings, "rounds": own.rounds, "n_rows": rows},
            needs=("data", "screen"),
            part="short_fits",
            # A round has three fits, each with its own draw, and predicts as much as it trains.
            cost=costs.trials(2.5 * own.rounds, rows),
        )
        if synthetic:
            numbers = list(range(config.trials, config.trials + own.more_trials))
            yield Task(
                "more_trials",
                "more_trials.csv",
                name,
                methods,
                {"settings": settings, "numbers": numbers},
                needs=("data", "screen"),
                part="more_trials",
                cost=costs.trials(len(numbers)),
            )


STUDY = Study(
    tasks, {"more_trials.csv": MORE_TRIALS, "short_fits.csv": SHORT_FITS}, settings=StudySettings
)
