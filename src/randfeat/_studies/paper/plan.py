"""How the screen and the trials are divided into tasks."""

import math
from collections.abc import Iterator, Sequence

from randfeat._studies.paper.config import PaperSettings
from randfeat._studies.paper.costs import Costs
from randfeat._studies.paper.settings import BOUNDARIES, SCREEN, TRIALS
from randfeat._studies.parts import parts, share
from randfeat._studies.study import Study, Task

_FORMS = [".csv", ".md", ".tex", "_tabular.tex"]
_FORMS += ["_vs_paper.csv", "_vs_paper.md", "_vs_paper_tabular.tex"]


def tasks(config: PaperSettings) -> Iterator[Task]:
    for name, methods in config.experiments:
        yield from screen_tasks(config, name, methods)
        yield from trial_tasks(config, name, methods)


def screen_tasks(config: PaperSettings, name: str, methods: Sequence[str]) -> Iterator[Task]:
    """Pinned methods have none."""
    if unpinned := [method for method in methods if method not in config.pin.get(name, {})]:
        costs = Costs(config, name, unpinned)
        cost = costs.screen._replace(seconds=costs.screen.seconds / costs.screen_jobs)
        for part in parts(costs.screen_jobs):
            arguments = {"settings": config.experiment(name, unpinned), "part": part}
            yield Task("screen_part", "screen.csv", name, unpinned, arguments, part=part, cost=cost)


def trial_tasks(config: PaperSettings, name: str, methods: Sequence[str]) -> Iterator[Task]:
    costs = Costs(config, name, methods)
    # A trial cannot be divided, and the last of these jobs ends the run.
    in_a_job = max(1, config.job_seconds // costs.trials(1).seconds)
    for part in parts(math.ceil(config.trials / in_a_job)):
        numbers = list(share(range(config.trials), part))
        yield Task(
            "numbered_trials",
            "trials.csv",
            name,
            methods,
            {"settings": config.experiment(name, methods), "numbers": numbers},
            needs=("data", "screen"),
            part=part,
            cost=costs.trials(len(numbers)),
        )


STUDY = Study(
    tasks,
    {"screen.csv": SCREEN, "trials.csv": TRIALS, "boundaries.csv": BOUNDARIES},
    figures=("figure1", "figure1_vs_paper", "figure2", "heatmaps", "boundaries"),
    summaries=[f"table{number}{form}" for number in "12" for form in _FORMS],
)
