"""A job: a task, its slice of the config, and an output named by a digest of both."""

import functools
import math
import re
from dataclasses import dataclass, field
from typing import Any

from randfeat._pipeline.fingerprint import code_digest, digest, library_versions

TASKS = "randfeat._pipeline.tasks"
#: Where each rule's jobs write. `{job}` is the job's name.
OUTPUTS = {
    "download": "data/{job}.verified",
    "prepare": "data/{job}.npz",
    "screen": "results/jobs/screen/{job}.csv",
    "trials": "results/jobs/trials/{job}.csv",
    "study": "results/jobs/study/{job}.csv",
    # Beside tables with fixed names, a stamp that says which results they hold.
    "collect": "results/jobs/{job}.stamp",
}


@dataclass(frozen=True, eq=False)
class Job:
    rule: str
    #: For people: the start of the names of the output and the log.
    label: str
    #: A module of `tasks`, whose `run` takes `arguments` and `context` as keywords.
    task: str
    arguments: dict[str, Any]
    #: The jobs whose outputs are the inputs.
    needs: tuple["Job", ...] = ()
    #: What a task must know but that changes no result, such as where files are.
    context: dict[str, Any] = field(default_factory=dict)
    #: What changes the result but is not the task's to know, such as a file's checksum.
    depends: Any = None
    threads: int = 1
    mem_mb: int = 500
    #: A rough estimate, for scheduling.
    seconds: float = 5

    @functools.cached_property
    def key(self) -> str:
        # Which mirror or folder a file came from is of no account; checksums are in `depends`.
        upstream = [job.key for job in self.needs if job.rule != "download"]
        modules = [f"{TASKS}.{self.task}", *["randfeat._core.runtime"] * self.trains]
        code = [code_digest(module) for module in modules]
        libraries = library_versions(self.trains)
        return digest(code, libraries, self.arguments, self.depends, self.threads, upstream)

    @functools.cached_property
    def name(self) -> str:
        return f"{re.sub(r'[^A-Za-z0-9_.]+', '-', self.label).strip('-.') or 'job'}.{self.key}"

    @property
    def output(self) -> str:
        return OUTPUTS[self.rule].format(job=self.name)

    @property
    def trains(self) -> bool:
        """Whether the job needs TensorFlow."""
        return self.rule in ("screen", "trials", "study")

    @property
    def priority(self) -> int:
        """Long jobs go first, and screens before trials, so that short ones fill the last gaps."""
        return math.ceil(self.seconds * (2 if self.rule == "screen" else 1))

    @property
    def runtime(self) -> int:
        """Minutes to ask a cluster for, with room for a node several times as slow."""
        return 5 + math.ceil(4 * self.seconds / 60)
