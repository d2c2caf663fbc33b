import os
from pathlib import Path

import pytest

from randfeat._core import runtime

_REAL_DATA = os.environ.get("RANDFEAT_DATA")


@pytest.fixture(scope="session")
def real_data():
    if not _REAL_DATA:
        pytest.skip("RANDFEAT_DATA is not set, so the real files are not at hand")
    return Path(_REAL_DATA).resolve()


@pytest.fixture(scope="session", autouse=True)
def _tensorflow_as_in_a_job():
    runtime.start(threads=1)


@pytest.fixture(autouse=True)
def _no_downloads(monkeypatch, tmp_path_factory):
    """A local folder of real sets keeps a job off the network."""
    monkeypatch.setenv("RANDFEAT_DATA", _REAL_DATA or str(tmp_path_factory.getbasetemp()))
