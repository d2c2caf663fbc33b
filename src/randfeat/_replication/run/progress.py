"""The progress display of a run: the running jobs, the fraction done, and the time left.

`internals.show_progress` feeds it with Snakemake's log events.
"""

import shutil
import threading
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, TextIO

#: The machine's speed is estimated as if this many seconds of work had already run exactly as
#: planned. It is a round number that stops the first short jobs from swaying the estimate.
_PRIOR_SECONDS = 20
#: The width of the progress bar, in characters.
_BAR_WIDTH = 16
#: Returns the cursor to the start of the line, and erases the line.
_ERASE_LINE = "\r\033[K"


class PlannedJob(NamedTuple):
    """A job's title in the progress display, and its estimated duration."""

    title: str
    #: The estimated duration. Only the ratios between jobs need to be right.
    seconds: float


class Display:
    """Prints a line for each job that finishes and, on a terminal, keeps a progress bar up to date.

    `jobs` maps Snakemake's job ids to their titles and estimated durations. The methods `started`,
    `finished` and `failed` each take such an id.
    """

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
        """Erase the progress bar from the terminal, so that another message can be printed."""
        if self._live:
            self._write(_ERASE_LINE)

    def close(self) -> None:
        with self._lock:
            self._over.set()
            self.clear()

    def estimate(self) -> tuple[float, float]:
        """Return the fraction of the work that is done, and the estimated seconds left.

        Jobs are weighted by their planned durations, which are rescaled by how long the finished
        jobs really took. A running job counts as at most 95% done.
        """
        ended = sum(self._jobs[job].seconds for job in self._took)
        slowness = (sum(self._took.values()) + _PRIOR_SECONDS) / (ended + _PRIOR_SECONDS)
        now, done, longest = self._clock(), ended, 0.0
        for job, began in self._running.items():
            planned = self._jobs[job].seconds
            part = min((now - began) / slowness, 0.95 * planned)
            done += part
            longest = max(longest, slowness * (planned - part))
        total = sum(job.seconds for job in self._jobs.values())
        at_this_pace = (now - self._began) * (total - done) / done if done else 0.0
        return done / total if total else 1.0, max(at_this_pace, longest)

    def _summary(self) -> str:
        share, left = self.estimate()
        if 0.03 < share < 1:
            return f"{share:4.0%}, about {_duration(left)} left"
        return f"{share:4.0%}"

    def _refresh(self) -> None:
        """Redraw the progress bar twice a second until the display is closed."""
        while not self._over.wait(0.5):
            with self._lock:
                if self._running and not self._over.is_set():
                    bar = ("#" * round(_BAR_WIDTH * self.estimate()[0])).ljust(_BAR_WIDTH, "-")
                    titles = ", ".join(self._jobs[job].title for job in self._running)
                    line = f"[{bar}] {self._summary()} | {titles}"
                    self._write(_ERASE_LINE + line[: shutil.get_terminal_size().columns - 1])

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
