"""The estimate of the time left, on a made-up clock, and the simulation of more cores."""

import io

import pytest
from support import REPO

from randfeat._replication.run.progress import Display, PlannedJob


def test_progress_is_weighted_by_time_and_adapts_to_the_machine_s_speed():
    """Two cores, on which every job takes three times its estimate."""
    seconds = [400, 400, 1000, 1000, 1, 1, 1, 1]
    jobs = {i: PlannedJob(f"job {i}", planned) for i, planned in enumerate(seconds)}
    now, stream = [0], io.StringIO()
    display = Display(jobs, stream, clock=lambda: now[0])
    display.started(0), display.started(1)
    now[0] = 1200
    display.finished(0), display.finished(1), display.started(2), display.started(3)
    now[0] = 2100
    share, left = display.estimate()
    assert (share, left) == pytest.approx((0.5, 2100), rel=0.02)
    assert stream.getvalue().splitlines()[1] == "[ 29%, about 50 min left] job 1: done in 20 min"
    assert "\r" not in stream.getvalue()


def test_a_replay_waits_for_inputs_and_starts_by_priority(monkeypatch):
    monkeypatch.syspath_prepend(REPO)
    from benchmarks.replay import Job, replay

    short = [Job(set(), {name}, 0, 3) for name in "xy"]
    jobs = [*short, Job(set(), {"screen"}, 9, 4), Job({"screen"}, {"trials"}, 5, 4)]
    assert [replay(jobs, cores) for cores in (1, 2, 8)] == [14, 8, 8]
