"""Which results a config calls for, and which of them share a job."""

import pandas as pd
import pytest
from support import REPO, TINY, merge

from randfeat._errors import InputError
from randfeat._run import config, store
from randfeat._run.plan import Plan

TWO_SETS = TINY | {"only": "sine,strips"}


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.setenv("RANDFEAT_DATA", str(tmp_path))

    def plan(base=TWO_SETS, **overrides):
        return Plan(config.load(REPO / "config.yaml", merge(base, overrides)), tmp_path)

    return plan


def new(before, after):
    """What a default run would train after a change, as "rule/set/methods"."""
    old = {step.path for steps in before.rows.values() for step in steps}
    steps = (step for study in ("paper", "verdicts") for step in after.rows[study])
    return {"/".join(step.path.split("/")[2:5]) for step in steps if step.path not in old}


def everything_on(*names, methods="fourier+relu", rules=("screen", "trials", "verdicts")):
    return {f"{rule}/{name}/{methods}" for rule in rules for name in names}


@pytest.mark.parametrize(
    ("change", "trained"),
    [
        ({"seed": 1}, everything_on("sine", "strips")),
        ({"datasets": {"strips": {"log10_rate": [0, 1]}}}, everything_on("strips")),
        ({"trials": 3}, everything_on("sine", "strips", rules=("trials", "verdicts"))),
        (
            {"methods": "fourier,relu,step"},
            everything_on("sine", "strips", methods="step", rules=("screen", "trials")),
        ),
        ({"only": "strips"}, set()),
        ({"data_dir": "/", "figures": {"width": 5}, "sweep": {"n_features": [7]}}, set()),
    ],
)
def test_a_change_trains_only_what_it_touches(plan, change, trained):
    assert new(plan(), plan(**change)) == trained


def test_a_user_s_file_or_family_is_part_of_its_own_keys_alone(plan, tmp_path):
    table, family = tmp_path / "t.csv", REPO / "examples/own-method/mine.py"

    def with_own(content, file):
        table.write_text(content)
        own = {"datasets": {"2024": {"file": str(table)}}, "families": {"tanh": f"{file}:Tanh"}}
        return plan(only=["sine", 2024], methods="relu,tanh", **own)

    before, both = with_own("x,y\n", family), ("screen", "trials")
    assert new(before, with_own("x,z\n", family)) == (
        everything_on("2024", methods="relu", rules=both)
        | everything_on("2024", methods="tanh", rules=both)
    )
    (tmp_path / "mine.py").write_text(family.read_text(encoding="utf-8") + "# edited", "utf-8")
    assert new(before, with_own("x,y\n", tmp_path / "mine.py")) == everything_on(
        "sine", "2024", methods="tanh", rules=both
    )
    assert plan(only=2024, datasets={2024: {"file": str(table)}}).config.selected == ["2024"]


def test_every_step_is_in_one_job_and_only_small_ones_share(plan):
    default = plan({})
    for steps in default.rows.values():
        jobs = default.jobs_of(steps)
        assert sorted(step.key for job in jobs for step in job.steps) == sorted(
            {step.key for step in steps}
        )
        assert all(job.cost.seconds <= 70 for job in jobs if len(job.steps) > 1)
    screens = [
        path.split("/")[3] for path in default.paths(default.rows["paper"]) if "screen" in path
    ]
    assert screens.count("sine+strips+square+checkboard") == 1
    assert screens.count("mnist") > 1


def test_a_shared_job_s_folder_has_a_name_that_a_file_system_allows(plan, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n")
    own = {"file": str(tmp_path / "t.csv"), "n_features": 1, "subset": 10}
    sets = {f"{'long' * 9}{i}": own for i in range(20)}
    many = plan(only=list(sets), datasets=sets, job_seconds=1e6)
    assert 200 < max(len(path.split("/")[3]) for path in many.paths(many.rows["paper"])) <= 255


def test_a_hundred_times_the_work_is_planned_as_many_jobs(plan):
    finer = {"log10_gamma": {"step": 0.05}, "log10_rate": {"step": 0.05}}
    large = plan({}, trials=1000, datasets=dict.fromkeys(["adult", "mnist", "covtype"], finer))
    rules = [path.split("/")[2] for path in large.paths(large.rows["paper"])]
    assert all(200 < rules.count(rule) < 4000 for rule in ("screen", "trials"))


def test_a_key_of_another_config_is_refused(plan):
    with pytest.raises(InputError, match="belongs to another config"):
        plan().job(plan(seed=1).rows["paper"][0].key)


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:-30], lambda whole: whole.replace(b"0.25", b"0.75")]
)
def test_a_short_or_altered_job_file_is_named(tmp_path, damage):
    rows, path = pd.DataFrame({"dataset": ["NA"], "accuracy": [0.25]}), tmp_path / "rows.zip"
    store.write_rows(path, "key", rows)
    assert store.read_rows([(path, "key")]).to_numpy().tolist() == [["NA", 0.25]]
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"rows\.zip is damaged .* Delete it"):
        store.read_rows([(path, "key")])
