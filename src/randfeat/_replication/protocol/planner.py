"""Turning arms (variations of the experiment) into jobs: data, grid searches and trials.

Each study's plan.py asks the `Planner` for the jobs behind its tables. In this module a "part" is
an arm that `Arm.split` has narrowed to one data set and one group of methods, and a "batch" is a
list of parts that share a job.
"""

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

_RUN_GRID_SEARCHES = "randfeat._replication.protocol.experiment:run_grid_searches"
_RUN_TRIALS = "randfeat._replication.protocol.experiment:run_trials"
#: (arm name, data set, method), which identifies one series of results.
_Series = tuple[str, str, str]


@dataclass(frozen=True)
class TableRows:
    """The jobs whose outputs make up one table of results, and which of their rows to keep."""

    jobs: Sequence[Job]
    #: Records that select the jobs' rows, order them and add columns: the table is the join of
    #: these records with the rows. None keeps all rows as they are.
    index: Sequence[Mapping[str, Any]] | None = None


class Planner:
    """Creates the jobs that run the experiment and its variations. It reads and writes no data."""

    def __init__(self, config: ProtocolSettings, downloads: Path, memory: int | None) -> None:
        """Plan the paper's unchanged experiment under `config`.

        `downloads` is the folder for downloaded data sets. `memory` is the number of bytes that one
        fit may use, or None for no limit.
        """
        self._downloads, self._memory = downloads, memory
        self._data: dict[str, Job] = {}
        #: The unchanged experiment. Other arms may reuse its chosen grid points or its results.
        self.paper = Arm.of(PAPER, config)
        self._searches = self._search_jobs(list(self.paper.split()))
        self._trials = self._trial_jobs(list(self.paper.split()), self._searches)

    def screen(self) -> TableRows:
        """Return the jobs that produce screen.csv, the results of the paper's grid search."""
        jobs = [job for jobs in self._searches.values() for job in jobs]
        return TableRows(list(dict.fromkeys(jobs)), [*_index(self.paper.split())])

    def trials(self, arms: Iterable[Arm]) -> TableRows:
        """Return the jobs that run the trials of `arms`, which are variations of the experiment.

        Each job depends on the grid search that chooses its bandwidth and learning rate. An arm
        that is equivalent to the paper's unchanged experiment reuses that experiment's jobs.
        """
        parts = [part for arm in arms for part in arm.split() if part.numbers]
        self._require_distinct_names(parts)
        parts = [self._as_the_papers(part) for part in parts]
        once = {(part.name, part.dataset, *part.methods): part for part in parts}
        others = [part for part in once.values() if part.name != PAPER]
        made_by = self._trials | self._trial_jobs(
            others, self._searches | self._search_jobs(others)
        )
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
        """Plan a study's measurement at the grid points that the paper's grid search chose.

        `study` is the study's name. `function`, given as "module:function", is called with
        `experiments`, `data` and `screen` as `run_trials` is, and with the further keyword
        `arguments`. `arms` give the settings, data sets and methods to measure, and `cost`
        estimates the work for one arm on one data set.
        """
        parts = [replace(part, searched=False) for arm in arms for part in arm.split()]
        jobs = [
            self._job(
                study, function, batch, self._searches, Cost.of_all(map(cost, batch)), arguments
            )
            for batch in self._batches(parts, lambda part: cost(part).seconds)
        ]
        return TableRows(
            jobs, [{"dataset": name} for name in dict.fromkeys(p.dataset for p in parts)]
        )

    def data(self, config: ProtocolSettings, name: str, *, scaled: bool = True) -> list[Job]:
        """Return the job that writes the arrays of the data set `name`, as a list of one.

        A list is what `Job.inputs` takes. `scaled` says whether to standardise the columns of a
        real data set. Synthetic data is always written unscaled, and `set_up` standardises it
        later. Equal requests return the same `Job` object, so the data is prepared only once.
        """
        if config.datasets[name].points:
            job = inputs.generate_job(config, name)
        else:
            job = inputs.prepare_job(config, name, self._downloads, scaled=scaled)
        identity = json.dumps([job.arguments, job.places, [other.arguments for other in job.after]])
        return [self._data.setdefault(identity, job)]

    def _search_jobs(self, parts: Sequence[Arm]) -> dict[_Series, list[Job]]:
        """Plan the grid searches of `parts`, which are arms with one data set each.

        A long search is divided into several jobs, and short ones share a job. The result maps each
        (arm, data set, method) to the jobs that search its grid.
        """
        for part in parts:
            self._require_room(part)
        parts = [replace(p, methods=p.unpinned) for p in parts if p.searched and p.unpinned]
        made_by: dict[_Series, list[Job]] = {}
        for batch in self._batches(parts, lambda part: Costs(part).grid_search.seconds):
            seconds, mem_mb = Cost.of_all(Costs(part).grid_search for part in batch)
            count = min(math.ceil(seconds / JOB_SECONDS), Costs(batch[0]).grid_search_units)
            cost = Cost(seconds / count, mem_mb)
            jobs = [
                self._job(
                    "screen", _RUN_GRID_SEARCHES, batch, {}, cost, {"piece": [i, count]}, (i, count)
                )
                for i in range(count)
            ]
            made_by |= dict.fromkeys(_series(batch), jobs)
        return made_by

    def _trial_jobs(
        self, parts: Sequence[Arm], searches: Mapping[_Series, list[Job]]
    ) -> dict[_Series, list[Job]]:
        """Plan the trials of `parts`, which are arms with one data set each.

        Long trials are divided between several jobs, and short ones share a job. `searches` maps
        each (arm, data set, method) to the jobs of its grid search, and the result maps each to the
        jobs of its trials.
        """

        def cost(part: Arm) -> Cost:
            return Costs(part).trials(len(part.numbers))

        made_by: dict[_Series, list[Job]] = {}
        for batch in self._batches(parts, lambda part: cost(part).seconds):
            seconds, mem_mb = Cost.of_all(map(cost, batch))
            n_trials, jobs = len(batch[0].numbers), []
            # Round the trials per job down, since the whole run waits for the last of these jobs.
            trials_per_job = max(1, JOB_SECONDS * n_trials // seconds)
            count = math.ceil(n_trials / trials_per_job)
            each = Cost(seconds / count, mem_mb)
            for i in range(count):
                numbers = {"numbers": [list(share(part.numbers, i, count)) for part in batch]}
                jobs.append(
                    self._job("trials", _RUN_TRIALS, batch, searches, each, numbers, (i, count))
                )
            made_by |= dict.fromkeys(_series(batch), jobs)
        return made_by

    def _batches(
        self, parts: Sequence[Arm], seconds: Callable[[Arm], float]
    ) -> Iterator[list[Arm]]:
        """Group `parts` (arms with one data set each) into lists that share a job.

        `seconds` estimates the duration of one part. The parts in a list have the same methods.
        They use either only synthetic data or a single real data set, so a failed download blocks
        no other data set.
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
        searches: Mapping[_Series, list[Job]],
        cost: Cost,
        arguments: Mapping[str, Any],
        piece: tuple[int, int] = (0, 1),
    ) -> Job:
        """Create a job of the Snakemake `rule` that calls `function` on the arms in `batch`.

        The function receives the arms' settings, their data, the results of their grid searches,
        and `arguments`. `searches` maps each (arm, data set, method) to its grid search jobs.
        `piece=(i, n)` labels the job as the i-th, from 0, of n jobs that divide the work.
        """
        first = batch[0]
        data_of_parts = [job for part in batch for job in self.data(part.config, part.dataset)]
        data = list(dict.fromkeys(data_of_parts))
        experiments: list[dict[str, Any]] = [
            part.experiment | {"data_index": data.index(job)}
            for part, job in zip(batch, data_of_parts, strict=True)
        ]
        search_jobs = [
            job
            for part, experiment in zip(batch, experiments, strict=True)
            for method in part.unpinned
            for job in searches.get((experiment["searched_by"], part.dataset, method), ())
        ]
        checks = [job for part in batch for job in inputs.check_jobs(part.config, part.methods)]
        job_inputs = {"data": data}
        if rule != "screen":
            job_inputs["screen"] = list(dict.fromkeys(search_jobs))
        arm = "" if first.name == PAPER else f"{first.name} "
        return Job(
            rule,
            function,
            {"experiments": experiments, **arguments},
            inputs=job_inputs,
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
        """Raise `InputError` if two different arms in `parts` have the same name.

        An arm is a variation of the experiment. Results are looked up by arm name, data set and
        method, so these three must identify one arm. An arm may be listed repeatedly if only its
        `columns` differ.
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
                        f"Two variations of the experiment on the data set {part.dataset} are "
                        f"named {part.name!r}, so their results would be mixed up. Rename one."
                    )
                namesakes.append(part)

    def _as_the_papers(self, part: Arm) -> Arm:
        """Rename the arm `part` to "paper" if it equals the paper's unchanged experiment.

        The renamed arm then reuses the paper's results, and is not trained again.
        """
        return replace(part, name=PAPER) if self._equals_the_papers(part) else part

    def _equals_the_papers(self, part: Arm) -> bool:
        """Tell whether `part`, a variation of the experiment, must give the original's results.

        It must if the paper's unchanged experiment includes its data set and methods, and every
        setting that affects those methods is equal in both.
        """
        papers = replace(self.paper, sets=part.sets, searched=part.searched)
        return part.dataset in self.paper.sets and all(
            method in papers.methods and part.effect(method) == papers.effect(method)
            for method in part.methods
        )

    def _require_room(self, part: Arm) -> None:
        """Raise `InputError` if one fit would need more memory than the limit allows.

        `part` is a variation of the experiment on one data set, from whose settings the memory is
        estimated.
        """
        if self._memory:
            where = "" if part.name == PAPER else f" in the variation {part.name!r}"
            require_memory(
                Costs(part).least_bytes,
                f"Invalid config. datasets.{part.dataset}: a fit{where}",
                "lower n_features or use fewer rows. If the jobs run on cluster nodes with more "
                "memory, raise the limit with --resources local_mb=MEGABYTES.",
                self._memory,
            )


def _series(parts: Iterable[Arm]) -> list[_Series]:
    """List the (variation name, data set, method) triples that the variations in `parts` run.

    Each part is a variation of the experiment on one data set. A triple identifies its results.
    """
    return [(part.name, part.dataset, method) for part in parts for method in part.methods]


def _index(parts: Iterable[Arm]) -> Iterator[dict[str, Any]]:
    """Yield the records that select and label a results table's rows, for `TableRows.index`.

    `parts` are variations of the experiment, on one data set each. There is a record for each of
    their methods, with the variation's name (under "arm"), the data set, the method, and any
    additional `columns` of the variation.
    """
    for part in parts:
        for method in part.methods:
            yield {"arm": part.name, "dataset": part.dataset, "method": method, **part.columns}
