"""From arms to jobs: those that prepare their data, screen their grids and run their trials."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from randfeat._errors import InputError
from randfeat._machine import require_memory
from randfeat._replication.protocol import inputs
from randfeat._replication.protocol.arms import PAPER, Arm
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.costs import Costs
from randfeat._replication.protocol.experiment import share
from randfeat._replication.protocol.job import JOB_SECONDS, Cost, Job, together

_RUN_SCREENS = "randfeat._replication.protocol.experiment:run_screens"
_RUN_TRIALS = "randfeat._replication.protocol.experiment:run_trials"
#: An arm's name, a set and a method.
_Series = tuple[str, str, str]


@dataclass(frozen=True)
class TableRows:
    """Where the rows of a table come from."""

    jobs: Sequence[Job]
    #: Which of the jobs' rows, in what order, and with what further columns. The table is the
    #: join of these records with the rows. None takes all rows as they are.
    index: Sequence[Mapping[str, Any]] | None = None


class Planner:
    """Makes the jobs of a run. It reads no data, and writes nothing."""

    def __init__(self, config: ProtocolSettings, downloads: Path, memory: int | None) -> None:
        """Real sets are downloaded to `downloads`, and a fit may take `memory` bytes."""
        self._downloads, self._memory = downloads, memory
        self._data: dict[str, Job] = {}
        #: The paper's arm. Others may run at its cells, and those that equal it take its rows.
        self.paper = Arm.of(PAPER, config)
        self._screens = self._screen_jobs(list(self.paper.split()))
        self._trials = self._trial_jobs(list(self.paper.split()), self._screens)

    def screen(self) -> TableRows:
        """The rows of the paper's screen."""
        jobs = [job for jobs in self._screens.values() for job in jobs]
        return TableRows(list(dict.fromkeys(jobs)), [*_index(self.paper.split())])

    def trials(self, arms: Iterable[Arm]) -> TableRows:
        """The rows of those arms' trials, each after its screen."""
        parts = [part for arm in arms for part in arm.split() if part.numbers]
        self._require_distinct_names(parts)
        parts = [self._as_the_papers(part) for part in parts]
        once = {(part.name, part.dataset, *part.methods): part for part in parts}
        others = [part for part in once.values() if part.name != PAPER]
        made_by = self._trials | self._trial_jobs(others, self._screens | self._screen_jobs(others))
        jobs = [job for series in _series(parts) for job in made_by[series]]
        return TableRows(list(dict.fromkeys(jobs)), [*_index(parts)])

    def at_chosen_points(
        self,
        study: str,
        function: str,
        arms: Sequence[Arm],
        cost: Callable[[Arm], Cost],
        **arguments: Any,
    ) -> TableRows:
        """The rows of some other measurement at the paper's cells, as `run_trials` is one."""
        parts = [replace(part, screened=False) for arm in arms for part in arm.split()]
        jobs = [
            self._job(
                study, function, batch, self._screens, Cost.of_all(map(cost, batch)), arguments
            )
            for batch in self._batches(parts, lambda part: cost(part).seconds)
        ]
        return TableRows(
            jobs, [{"dataset": name} for name in dict.fromkeys(p.dataset for p in parts)]
        )

    def data(self, config: ProtocolSettings, name: str, *, scaled: bool = True) -> list[Job]:
        """The job that writes a set's arrays, in a list as `Job.inputs` takes it.

        A synthetic set is written unscaled whatever `scaled` says, and `set_up` scales it.
        """
        if config.datasets[name].points:
            job = inputs.generate_job(config, name)
        else:
            job = inputs.prepare_job(config, name, self._downloads, scaled=scaled)
        same = json.dumps([job.arguments, job.places, [other.arguments for other in job.after]])
        return [self._data.setdefault(same, job)]

    def _screen_jobs(self, parts: Sequence[Arm]) -> dict[_Series, list[Job]]:
        """A large screen is cut into several jobs, and small ones share a job."""
        for part in parts:
            self._require_room(part)
        parts = [replace(p, methods=p.unpinned) for p in parts if p.screened and p.unpinned]
        made_by: dict[_Series, list[Job]] = {}
        for batch in self._batches(parts, lambda part: Costs(part).screen.seconds):
            seconds, mem_mb = Cost.of_all(Costs(part).screen for part in batch)
            count = min(math.ceil(seconds / JOB_SECONDS), Costs(batch[0]).screen_units)
            cost = Cost(seconds / count, mem_mb)
            jobs = [
                self._job(
                    "screen", _RUN_SCREENS, batch, {}, cost, {"piece": [i, count]}, (i, count)
                )
                for i in range(count)
            ]
            made_by |= dict.fromkeys(_series(batch), jobs)
        return made_by

    def _trial_jobs(
        self, parts: Sequence[Arm], screens: Mapping[_Series, list[Job]]
    ) -> dict[_Series, list[Job]]:
        """Long trials are dealt to several jobs, and short ones share a job."""

        def cost(part: Arm) -> Cost:
            return Costs(part).trials(len(part.numbers))

        made_by: dict[_Series, list[Job]] = {}
        for batch in self._batches(parts, lambda part: cost(part).seconds):
            seconds, mem_mb = Cost.of_all(map(cost, batch))
            n_trials, jobs = len(batch[0].numbers), []
            # A trial cannot be divided, and the last of these jobs ends the run.
            count = math.ceil(n_trials / max(1, JOB_SECONDS * n_trials // seconds))
            own = Cost(seconds / count, mem_mb)
            for i in range(count):
                numbers = {"numbers": [list(share(part.numbers, i, count)) for part in batch]}
                jobs.append(
                    self._job("trials", _RUN_TRIALS, batch, screens, own, numbers, (i, count))
                )
            made_by |= dict.fromkeys(_series(batch), jobs)
        return made_by

    def _batches(
        self, parts: Sequence[Arm], seconds: Callable[[Arm], float]
    ) -> Iterator[list[Arm]]:
        """The parts that share a job. They have the same methods.

        Their sets are all synthetic or all the same, so one that cannot be had holds up no other.
        """
        alike = defaultdict(list)
        for part in parts:
            is_synthetic = part.config.datasets[part.dataset].points
            data = [] if is_synthetic else self.data(part.config, part.dataset)
            alike[*data, *part.methods, part.config.threads].append(part)
        for group in alike.values():
            yield from together(group, seconds)

    def _job(
        self,
        rule: str,
        function: str,
        batch: Sequence[Arm],
        screens: Mapping[_Series, list[Job]],
        cost: Cost,
        arguments: Mapping[str, Any],
        piece: tuple[int, int] = (0, 1),
    ) -> Job:
        first = batch[0]
        data_of_parts = [job for part in batch for job in self.data(part.config, part.dataset)]
        data = list(dict.fromkeys(data_of_parts))
        experiments: list[dict[str, Any]] = [
            part.experiment | {"data_index": data.index(job)}
            for part, job in zip(batch, data_of_parts, strict=True)
        ]
        screened = [
            job
            for part, experiment in zip(batch, experiments, strict=True)
            for method in part.unpinned
            for job in screens.get((experiment["screened_by"], part.dataset, method), ())
        ]
        checks = [job for part in batch for job in inputs.check_jobs(part.config, part.methods)]
        arm = "" if first.name == PAPER else f"{first.name} "
        return Job(
            rule,
            function,
            {"experiments": experiments, **arguments},
            inputs={"data": data}
            | ({} if rule == "screen" else {"screen": list(dict.fromkeys(screened))}),
            after=checks,
            users_code=[spec for check in checks for spec in check.users_code],
            users_files=[path for check in checks for path in check.users_files],
            sets=list(dict.fromkeys(part.dataset for part in batch)),
            methods=first.methods,
            part=f"{arm}{piece[0] + 1}of{piece[1]}",
            cost=cost,
            threads=first.config.threads,
        )

    def _require_distinct_names(self, parts: Sequence[Arm]) -> None:
        """Rows are found by their arm's name, set and method, so those must identify one arm.

        A table may list that arm several times, each time with other `columns`.
        """
        earlier: dict[_Series, list[Arm]] = defaultdict(list)
        for part in parts:
            for method in part.methods:
                namesakes = earlier[part.name, part.dataset, method]
                clashes = any(
                    other.columns == part.columns
                    or other.methods != part.methods
                    or other.effect(method) != part.effect(method)
                    for other in namesakes
                )
                if clashes or (part.name == PAPER and not self._equals_the_papers(part)):
                    raise InputError(
                        f"Two arms on {part.dataset} are named {part.name!r}: rename one of them."
                    )
                namesakes.append(part)

    def _as_the_papers(self, part: Arm) -> Arm:
        """An arm that changes nothing on this set takes the paper's rows."""
        return replace(part, name=PAPER) if self._equals_the_papers(part) else part

    def _equals_the_papers(self, part: Arm) -> bool:
        papers = replace(self.paper, sets=part.sets, screened=part.screened)
        return part.dataset in self.paper.sets and all(
            method in papers.methods and part.effect(method) == papers.effect(method)
            for method in part.methods
        )

    def _require_room(self, part: Arm) -> None:
        if self._memory:
            where = "" if part.name == PAPER else f" in the arm {part.name!r}"
            require_memory(
                Costs(part).least_bytes,
                f"Invalid config. datasets.{part.dataset}: a fit{where}",
                "lower n_features or the rows. If a cluster's nodes have more, "
                "say so with --resources local_mb=MEGABYTES.",
                self._memory,
            )


def _series(parts: Iterable[Arm]) -> list[_Series]:
    return [(part.name, part.dataset, method) for part in parts for method in part.methods]


def _index(parts: Iterable[Arm]) -> Iterator[dict[str, Any]]:
    for part in parts:
        for method in part.methods:
            yield {"arm": part.name, "dataset": part.dataset, "method": method, **part.columns}
