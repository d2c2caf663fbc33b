"""Simulates how long a finished run of the workflow would take on more cores.

    python -m benchmarks.replay FOLDER [CORES]

Each job takes the CPU seconds that its log records, and a free core takes the ready job of highest
priority, as Snakemake's scheduler does. Memory and its bandwidth are assumed not to limit the jobs.
"""

import heapq
import re
import sys
from pathlib import Path
from typing import NamedTuple


class Job(NamedTuple):
    inputs: set[str]
    outputs: set[str]
    priority: int
    seconds: float


def recorded_jobs(folder: Path) -> list[Job]:
    """Read the jobs of the first workflow run in `folder`, from Snakemake's and the jobs' logs."""
    listing = min((folder / ".snakemake/log").glob("*.log")).read_text()
    jobs = []
    for block in re.findall(r"^(?:local)?rule \w+:\n((?:    .*\n)+)", listing, re.MULTILINE):
        fields = dict(re.findall(r"^    (\w+): (.*)", block, re.MULTILINE))
        if "log" in fields:
            seconds = re.findall(r"([\d.]+) CPU seconds", (folder / fields["log"]).read_text())[-1]
            inputs, outputs = (_paths(fields.get(key, "")) for key in ("input", "output"))
            jobs.append(Job(inputs, outputs, int(fields.get("priority", 0)), float(seconds)))
    return jobs


def _paths(listing: str) -> set[str]:
    """Split a `listing` from Snakemake's log into paths, and drop flags such as "(update)"."""
    return set(re.sub(r" \([^)]*\)", "", listing).split(", ")) - {""}


def replay(jobs: list[Job], cores: int) -> float:
    """Simulate running `jobs` on `cores` cores, and return the seconds until the last job ends."""
    waiting = sorted(jobs, key=lambda job: -job.priority)
    running: list[tuple[float, list[str]]] = []
    made: set[str] = set()
    now = 0.0
    while waiting or running:
        for job in [job for job in waiting if job.inputs <= made][: cores - len(running)]:
            waiting.remove(job)
            heapq.heappush(running, (now + job.seconds, sorted(job.outputs)))
        now, outputs = heapq.heappop(running)
        made.update(outputs)
    return now


def summary(folder: Path, cores: int = 8) -> str:
    """Describe the simulated time of the run in `folder` on `cores` cores, and the ideal time."""
    jobs = recorded_jobs(folder)
    seconds, even = replay(jobs, cores), sum(job.seconds for job in jobs) / cores
    return f"{seconds:.0f} s, {seconds / even:.2f} × an even share of {even:.0f} s"


if __name__ == "__main__":
    print(summary(Path(sys.argv[1]), *map(int, sys.argv[2:])))
