"""The limits on memory and CPUs are found, and a failed write leaves no partial file."""

import os

import psutil
import pytest

from randfeat import _machine
from randfeat._files import atomic


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    monkeypatch.setattr(_machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(_machine, "_MEMBERSHIP", tmp_path / "membership")

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return write


def test_version_2_limits_of_an_ancestor_count(cgroups):
    cgroups({"membership": "0::/a/b", "a/b/memory.max": "max", "a/memory.max": "1000000"})
    assert _machine.usable_memory() == 10**6


def test_version_1_limits(cgroups):
    cgroups({"membership": "4:memory:/job", "memory/job/memory.limit_in_bytes": "2000000"})
    assert _machine.usable_memory() == 2 * 10**6


def test_a_system_without_control_groups(cgroups):
    assert _machine.usable_memory() == psutil.virtual_memory().total


def test_only_the_cpus_of_the_affinity_mask_count(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    assert _machine.usable_cpus() == 1


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), atomic(path) as partial:
        partial.write_text("half")
        raise OSError("full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
