import pytest
import yaml
from support import REPO, Run

QUICK = yaml.safe_load((REPO / "workflow/quick.yaml").read_text(encoding="utf-8"))
DROPPED = ("checkboard 2 × 2", "largest-entry constraint", "leaky ReLU", "absolute value")
ONE_FIT = {"methods": ["relu"], "n_features": 10, "fewer_features": [], "pool": 1, "tuning_pool": 1}
#: Each study at its least, in one job.
EVERY_STUDY = {
    "only": "sine,strips",
    "job_seconds": 1e4,
    "sweep": {"n_features": [5], "train_rows": [600], "screen_each_size": False},
    "ablations": {
        "screened": ["sine"],
        "seeds": 2,
        "variants": dict.fromkeys([*DROPPED, "50 epochs"]),
        "timing": {"datasets": ["sine"], "trials": 2, "leaks": {"leaky ReLU": 0.1}},
    },
    "tuned": QUICK["tuned"] | {"datasets": {"sine": ONE_FIT, "strips": {"methods": []}}},
    "comparison": QUICK["comparison"] | {"methods": ["fourier"]},
    "theory": QUICK["theory"],
}


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """An undisturbed run of every study on two sets, and what it printed. Change only a copy."""
    run = Run(tmp_path_factory.mktemp("run") / "données à l'essai", EVERY_STUDY)
    run.printed = run("everything")
    return run
