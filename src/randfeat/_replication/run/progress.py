"""Showing how far a run is: the jobs that are running, the share done, and the time left."""

import shutil
import threading
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, TextIO

#: Until jobs of so many estimated seconds have ended, the estimates count more than the clock.
_PRIOR_SECONDS = 20
_BAR = 16


class PlannedJob(NamedTuple):
    title: str
    #: An estimate. Only its size relative to the others' needs to be right.
    seconds: float


class Display:
    """Prints a line for each job that ends. On a terminal it also keeps a line of status."""

    def __init__(
        self,
        jobs: Mapping[int, PlannedJob],
        stream: TextIO,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._jobs, self._stream, self._clock = dict(jobs), stream, clock
        self._began = clock()
        self._running: dict[int, float] = {}
        self._took: dict[int, float] = {}
        self._lock, self._over = threading.RLock(), threading.Event()
        self._live = stream.isatty()
        if self._live:
            threading.Thread(target=self._refresh, daemon=True).start()

    def started(self, job: int) -> None:
        with self._lock:
            if job in self._jobs:
                self._running[job] = self._clock()

    def finished(self, job: int) -> None:
        with self._lock:
            if job in self._running:
                self._took[job] = self._clock() - self._running.pop(job)
                line = f"{self._jobs[job].title}: done in {_duration(self._took[job])}"
                self.clear()
                self._write(f"{line}\n" if self._live else f"[{self._summary()}] {line}\n")

    def failed(self, job: int) -> None:
        with self._lock:
            self._running.pop(job, None)

    def clear(self) -> None:
        """Make room for another message."""
        self._write("\r\033[K" * self._live)

    def close(self) -> None:
        with self._lock:
            self._over.set()
            self.clear()

    def estimate(self) -> tuple[float, float]:
        """The share of the work that is done, and the seconds left at the pace so far."""
        ended = sum(self._jobs[job].seconds for job in self._took)
        slowness = (sum(self._took.values()) + _PRIOR_SECONDS) / (ended + _PRIOR_SECONDS)
        now, done, longest = self._clock(), ended, 0.0
        for job, began in self._running.items():
            planned = self._jobs[job].seconds
            done += (part := min((now - began) / slowness, 0.95 * planned))
            longest = max(longest, slowness * (planned - part))
        total = sum(job.seconds for job in self._jobs.values())
        at_this_pace = (now - self._began) * (total - done) / done if done else 0.0
        return done / total if total else 1.0, max(at_this_pace, longest)

    def _summary(self) -> str:
        share, left = self.estimate()
        return f"{share:4.0%}" + (f", about {_duration(left)} left" if 0.03 < share < 1 else "")

    def _refresh(self) -> None:
        while not self._over.wait(0.5):
            with self._lock:
                if self._running and not self._over.is_set():
                    bar = ("#" * round(_BAR * self.estimate()[0])).ljust(_BAR, "-")
                    titles = ", ".join(self._jobs[job].title for job in self._running)
                    line = f"[{bar}] {self._summary()} | {titles}"
                    self._write("\r\033[K" + line[: shutil.get_terminal_size().columns - 1])

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
