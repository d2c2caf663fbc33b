"""The studies with their own computations, from their jobs to the published report."""

import shutil

import pytest
import yaml
from support import REPO, made, make, plan_of

from randfeat._errors import InputError
from randfeat._replication.run.work import work
from randfeat._replication.studies.registry import STUDIES

QUICK = yaml.safe_load((REPO / "workflow/quick.yaml").read_text(encoding="utf-8"))
ONE_FIT = {"methods": ["relu"], "n_features": 10, "fewer_features": [], "pool": 1, "tuning_pool": 1}


def test_the_tuned_track_and_the_timing(tmp_path):
    tuned = QUICK["tuned"] | {"datasets": {"sine": ONE_FIT}}
    timing = {"datasets": ["sine"], "trials": 2}
    plan = plan_of(tmp_path, {"tuned": tuned, "ablations": {"screened": [], "timing": timing}})
    assert made(plan, "tuned.csv")["accuracy"].min() > 0.9
    nonzero = made(plan, "timing.csv").groupby("method")["nonzero_fraction"].min()
    assert set(nonzero.index[nonzero > 0.99]) == {"fourier", "leaky ReLU", "absolute value"}
    with pytest.raises(InputError, match="Only a run of every data set"):
        work(plan.order(plan.publish(["tuned"])))


def test_one_study_is_published_alone(tmp_path):
    for folder in ("results", "figures"):
        shutil.copytree(REPO / folder / "published", tmp_path / folder / "published")

    def published():
        files = (path for path in tmp_path.glob("*/published/**/*") if path.is_file())
        return {path.as_posix().partition("published/")[2]: path.read_bytes() for path in files}

    before, plan = published(), plan_of(tmp_path, {"theory": QUICK["theory"]})
    make(plan, "results/theory/depth.csv")
    work(plan.order(plan.publish(["theory"])))
    changed = {name for name, content in published().items() if content != before.get(name)}
    own = {*STUDIES["theory"].tables, "provenance/theory.json", "theory.png", "theory.pdf"}
    assert changed == own | {"report.md"}
