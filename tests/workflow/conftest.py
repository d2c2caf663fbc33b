import pytest
from support import Run


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """An undisturbed run of two sets, and what it printed. Copy it before changing it."""
    run = Run(tmp_path_factory.mktemp("run") / "données à l'essai", {"only": "sine,strips"})
    run.printed = run()
    return run
