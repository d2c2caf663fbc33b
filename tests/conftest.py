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
