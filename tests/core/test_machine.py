import os

import psutil
import pytest

from randfeat import _machine
from randfeat._files import atomic


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    monkeypatch.setattr(_machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(_machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return write


def test_version_2_limits_of_an_ancestor_count(cgroups):
    cgroups({"membership": "0::/a/b", "a/b/cpu.max": "max 100000", "a/b/memory.max": "max"})
    cgroups({"a/cpu.max": "350000 100000", "a/memory.max": "1000000"})
    assert (_machine.usable_cpus(), _machine.usable_memory()) == (3, 10**6)


@pytest.mark.parametrize(("quota", "cpus"), [("50000", 1), ("400000", 4), ("-1", 16)])
def test_version_1_limits(cgroups, quota, cpus):
    cgroups({"cpu/cpu.cfs_quota_us": quota, "cpu/cpu.cfs_period_us": "100000"})
    cgroups({"membership": "4:memory:/job", "memory/job/memory.limit_in_bytes": "2000000"})
    assert (_machine.usable_cpus(), _machine.usable_memory()) == (cpus, 2 * 10**6)


def test_a_system_without_linux_s_calls(cgroups, monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity")
    assert _machine.usable_cpus() == os.cpu_count()
    assert _machine.usable_memory() == psutil.virtual_memory().total


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), atomic(path) as partial:
        partial.write_text("half")
        raise OSError("full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
