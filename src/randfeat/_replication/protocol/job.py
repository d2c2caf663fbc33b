"""The workflow's one unit of work."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

_T = TypeVar("_T")

#: Work is divided into jobs of about so many seconds, as `Costs` estimates them.
JOB_SECONDS = 65


class Cost(NamedTuple):
    """What a job needs, beyond the time to start."""

    seconds: float
    mem_mb: int

    @classmethod
    def of_all(cls, costs: Iterable["Cost"]) -> "Cost":
        """Of some pieces of work, done one after another."""
        seconds, megabytes = zip(*costs, strict=True)
        return cls(sum(seconds), max(megabytes))


@dataclass(frozen=True, eq=False)
class Job:
    """One job of Snakemake's: one call of a function, in a process of its own."""

    #: The rule that runs it. For `run_study`, the name of the study.
    rule: str
    #: As in "randfeat._replication.protocol.experiment:run_trials". What it returns is the job's output.
    function: str
    #: Its keyword arguments, which JSON must be able to hold.
    arguments: Mapping[str, Any] = field(default_factory=dict)
    #: Further arguments, each read from the outputs of some jobs.
    inputs: Mapping[str, Sequence["Job"]] = field(default_factory=dict)
    #: Jobs that it only waits for, or whose files it opens by itself.
    after: Sequence["Job"] = ()
    #: Arguments that say where files are. They change no result, so they are no part of its key.
    places: Mapping[str, Any] = field(default_factory=dict)
    #: The user's classes that it loads, as in "mine.py:Tanh", and other files of the user's.
    users_code: Sequence[str] = ()
    users_files: Sequence[Path] = ()

    #: These name its output and its log.
    sets: Sequence[str] = ()
    methods: Sequence[str] = ()
    part: str = "1of1"
    #: Files with fixed names, if the function writes those by itself and returns nothing.
    outputs: Sequence[str] | None = None

    cost: Cost = field(default=Cost(seconds=1, mem_mb=1500))
    #: TensorFlow's threads, or 0 if it does without TensorFlow.
    threads: int = 0

    @property
    def upstream(self) -> list["Job"]:
        return [*(job for jobs in self.inputs.values() for job in jobs), *self.after]


def together(pieces: Iterable[_T], seconds: Callable[[_T], float]) -> Iterator[list[_T]]:
    """Each large piece of work alone, and small ones in runs, since TensorFlow is slow to load."""
    run: list[_T] = []
    for piece in pieces:
        if seconds(piece) > JOB_SECONDS / 3:
            yield [piece]
        elif sum(map(seconds, [*run, piece])) > JOB_SECONDS:
            yield run
            run = [piece]
        else:
            run.append(piece)
    if run:
        yield run
