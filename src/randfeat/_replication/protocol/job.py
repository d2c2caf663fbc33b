"""`Job`, the description of one unit of the workflow's work, and the grouping of small tasks.

`Planner` and the studies create jobs, the Snakemake rules look them up, and run/work.py runs them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

_T = TypeVar("_T")

#: The duration that a job should have, as `Costs` estimates it. Shorter jobs would spread more
#: evenly over the cores, but each pays again for loading TensorFlow.
JOB_SECONDS = 65


class Cost(NamedTuple):
    """The estimated run time of a job, not counting start-up, and its peak memory in megabytes."""

    seconds: float
    mem_mb: int

    @classmethod
    def of_all(cls, costs: Iterable["Cost"]) -> "Cost":
        """Combine the costs of tasks that run in sequence: their total time and largest memory."""
        seconds, megabytes = zip(*costs, strict=True)
        return cls(sum(seconds), max(megabytes))


@dataclass(frozen=True, eq=False)
class Job:
    """One Snakemake job: a single function call, made in a separate process.

    The job's key, a hash of everything that determines its result, tells whether it must be run
    again.
    """

    #: The Snakemake rule that runs the job. For the rule `run_study`, the name of the study.
    rule: str
    #: The function to call, as "package.module:function". Its return value is the job's output.
    function: str
    #: The function's keyword arguments, which must be serialisable as JSON.
    arguments: Mapping[str, Any] = field(default_factory=dict)
    #: Further keyword arguments, each of which is read from the output files of the listed jobs.
    inputs: Mapping[str, Sequence["Job"]] = field(default_factory=dict)
    #: Jobs that must finish first, but whose outputs are not passed as arguments.
    after: Sequence["Job"] = ()
    #: Keyword arguments that say where files are. They change no result, so the key omits them.
    places: Mapping[str, Any] = field(default_factory=dict)
    #: The user's classes that the job loads, as in "mine.py:Tanh".
    users_code: Sequence[str] = ()
    #: Any other files of the user's that the job reads.
    users_files: Sequence[Path] = ()

    #: The data sets, methods and part of the work, which appear in the output's and log's paths.
    sets: Sequence[str] = ()
    methods: Sequence[str] = ()
    part: str = "1of1"
    #: The files that the function writes itself. If None, its return value is written to a file.
    outputs: Sequence[str] | None = None

    cost: Cost = field(default=Cost(seconds=1, mem_mb=1500))
    #: The number of threads for TensorFlow, or 0 if the job does not use TensorFlow.
    threads: int = 0

    @property
    def upstream(self) -> list["Job"]:
        """The jobs that must finish before this job can start."""
        return [*(job for jobs in self.inputs.values() for job in jobs), *self.after]


def together(pieces: Iterable[_T], seconds: Callable[[_T], float]) -> Iterator[list[_T]]:
    """Group tasks into lists that each become one job of up to about `JOB_SECONDS`.

    `pieces` are the tasks, and `seconds` estimates the duration of one. A long task gets a job to
    itself. Short ones share a job, because every job spends several seconds loading TensorFlow.
    """
    group: list[_T] = []
    for piece in pieces:
        if seconds(piece) > JOB_SECONDS / 3:
            yield [piece]
        elif sum(map(seconds, [*group, piece])) > JOB_SECONDS:
            yield group
            group = [piece]
        else:
            group.append(piece)
    if group:
        yield group
