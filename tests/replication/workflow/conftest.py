import pytest
from support import Run

SWEEP = {"n_features": [5], "train_rows": [600], "screen_each_size": False}


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """An undisturbed run of the paper and a further study, and what it printed. Never edit it."""
    folder = tmp_path_factory.mktemp("run") / "données à l'essai"
    run = Run(folder, {"only": "sine,strips", "sweep": SWEEP})
    run.printed = run("report", "sweep")
    return run
