"""Which jobs a config calls for, and which changes alter their keys (hashes)."""

import re
from collections import defaultdict

import pytest
from support import REPO, plan_of

from randfeat._errors import InputError
from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.planner import Planner
from randfeat._replication.run import config
from randfeat._replication.run.keys import LIBRARIES, Keys, library_versions
from randfeat._replication.run.plan import Plan, all_upstream
from randfeat._replication.studies.registry import ALWAYS, STUDIES

TWO_SETS = {"only": "sine,adult"}


def paths(plan, studies=ALWAYS):
    return plan.paths(all_upstream(map(plan.collect, studies)))


def new(before, after):
    """Return the training jobs of the plan `after` that `before` lacks, as "rule/sets/methods"."""
    changed = set(paths(after)) - set(paths(before))
    return {"/".join(path.split("/")[2:5]) for path in changed if re.search("/.+of.+csv", path)}


def everything_on(*names, methods="fourier+relu", rules=("screen", "trials", "verdicts")):
    return {f"{rule}/{name}/{methods}" for rule in rules for name in names}


def full(overrides=(), versions=None):
    settings = config.load(REPO / "config.yaml", dict(overrides))
    return Plan(settings, REPO, Keys(versions or library_versions()))


@pytest.mark.parametrize(
    ("change", "trained"),
    [
        ({"seed": 1}, everything_on("sine", "adult")),
        ({"datasets": {"adult": {"log10_rate": [0, 1]}}}, everything_on("adult")),
        ({"trials": 3}, everything_on("sine", "adult", rules=("trials",))),
        (
            {"methods": "fourier,relu,step"},
            everything_on("sine", "adult", methods="step", rules=("screen", "trials")),
        ),
        ({"only": "adult"}, set()),
        ({"data_dir": "/", "figures": {"width": 5}, "sweep": {"n_features": [7]}}, set()),
    ],
)
def test_a_change_trains_only_what_it_touches(tmp_path, change, trained):
    assert new(plan_of(tmp_path, TWO_SETS), plan_of(tmp_path, TWO_SETS, change)) == trained


def test_a_style_redraws_the_figures_and_the_report_and_nothing_else(tmp_path):
    plans = plan_of(tmp_path), plan_of(tmp_path, {"figures": {"width": 5.5}})
    files = ["figures/figure1.png", "results/report.md", "results/table1.md", "results/trials.csv"]
    keys = [{plan.keys.key(plan.maker_of(file)) for plan in plans} for file in files]
    assert list(map(len, keys)) == [2, 2, 1, 1]


@pytest.mark.parametrize("library", ["numpy", "scipy", "scikit-learn", "tensorflow"])
def test_another_version_of_a_library_trains_everything(tmp_path, library):
    text = (REPO / "envs/environment.yaml").read_text(encoding="utf-8")
    (tmp_path / "env.yaml").write_text(re.sub(f"- {library}==.*", f"- {library}>=1  # any", text))
    pinned, other = map(library_versions, (REPO / "envs/environment.yaml", tmp_path / "env.yaml"))
    assert set(pinned) == set(library_versions()) == set(LIBRARIES)
    assert other == pinned | {library: ">=1"}
    assert set(paths(full(versions=pinned))).isdisjoint(paths(full(versions=other)))


def test_a_user_s_file_or_family_is_part_of_its_own_keys_alone(tmp_path):
    table, family = tmp_path / "t.csv", tmp_path / "mine.py"

    def with_own(content, code):
        table.write_text(content)
        family.write_text(code)
        own = {"datasets": {"2024": {"file": str(table)}}, "families": {"tanh": f"{family}:Tanh"}}
        plan = plan_of(tmp_path, own, {"only": ["sine", 2024], "methods": "relu,tanh"})
        assert paths(plan)  # keys are worked out on demand
        return plan

    before, both = with_own("x,y\n", ""), ("screen", "trials")
    assert new(before, with_own("x,z\n", "")) == (
        everything_on("2024", methods="relu", rules=both)
        | everything_on("2024", methods="tanh", rules=both)
    )
    edited = with_own("x,y\n", "A = 1")
    assert new(before, edited) == everything_on("sine", "2024", methods="tanh", rules=both)
    named = plan_of(tmp_path, {"only": 2024, "datasets": {2024: {"file": str(table)}}})
    assert named.config.selected == ["2024"]


def test_no_two_jobs_share_a_path_and_only_small_generated_sets_share_a_job():
    plan = full()
    jobs = list(all_upstream(map(plan.collect, STUDIES)))
    # Two studies may plan the same work, as explain and seeds do. Other work needs another path.
    work_at = defaultdict(list)
    for job in jobs:
        work = job.function, job.arguments, job.threads, plan.paths(job.upstream)
        work_at[plan.keys.outputs(job)[0]].append(work)
    assert not [path for path, works in work_at.items() if works.count(works[0]) < len(works)]
    for job in (job for job in jobs if len(job.sets) > 1):
        assert job.cost.seconds <= 65
        assert {other.rule for other in job.inputs["data"]} == {"generate"}
    searches = [path.split("/")[3] for path in paths(plan) if "/screen/" in path]
    assert searches.count("sine+strips+square+checkboard") == 1
    assert searches.count("mnist") > 1


def test_a_hundred_times_the_work_is_planned_as_many_jobs():
    finer = {"log10_gamma": {"step": 0.05}, "log10_rate": {"step": 0.05}}
    large = full({"trials": 1000, "datasets": dict.fromkeys(["adult", "mnist", "covtype"], finer)})
    jobs = large.collect("paper").inputs
    assert all(200 < len(jobs[table]) < 4000 for table in ("screen.csv", "trials.csv"))
    numbers = [job.arguments["numbers"][0] for job in jobs["trials.csv"] if job.sets == ["mnist"]]
    assert [number for part in numbers for number in part] == list(range(1000))


def test_a_job_is_found_by_its_key_and_a_key_of_another_config_is_refused(tmp_path):
    plan = plan_of(tmp_path)
    key = plan.keys.key(job := plan.collect("theory").upstream[0])
    assert plan_of(tmp_path).with_key(key).arguments == job.arguments
    with pytest.raises(InputError, match="belongs to another config"):
        plan_of(tmp_path, {"seed": 1}).with_key(key)


@pytest.mark.parametrize(
    "arms",
    [
        [("mine", 3, {"n": 1}), ("mine", 4, {"n": 2})],
        [("mine", 3, {}), ("mine", 3, {})],
        [("mine", 2, {"n": 1}), ("mine", 4, {"n": 2})],  # the first equals the paper's arm
        [("paper", 3, {})],
    ],
)
def test_two_arms_of_one_name_on_one_set_are_refused(tmp_path, arms):
    settings = plan_of(tmp_path).config
    arms = [
        Arm.of(name, settings.changed({"training": {"epochs": epochs}}), columns=columns)
        for name, epochs, columns in arms
    ]
    with pytest.raises(InputError, match=f"on the data set sine are named '{arms[0].name}'"):
        Planner(settings, tmp_path, None).trials(arms)


def explain_groups(**groups):
    """Return config overrides that define `groups` for the study `explain`.

    Each group is given as (data set, {stage name: number of features}).
    """
    written = {
        label: {
            "sets": [name],
            "screen": {},
            "stages": {stage: {"each_set": {"n_features": n}} for stage, n in sizes.items()},
        }
        for label, (name, sizes) in groups.items()
    }
    return {"explain": {"groups": {"synthetic": None} | written}}


@pytest.mark.parametrize(
    "second", [{"resized": 200}, {"resized": 5}, {"wide": 200, "resized": 200}]
)
def test_two_stages_of_one_name_on_one_set_are_refused_by_their_key(tmp_path, second):
    with pytest.raises(InputError, match=r"groups.b.stages.resized: the group a has .* on sine"):
        plan_of(tmp_path, explain_groups(a=("sine", {"resized": 5}), b=("sine", second)))
    assert plan_of(tmp_path, explain_groups(a=("sine", {"resized": 5}), b=("strips", second)))


def test_a_stage_called_seed_does_not_share_rows_with_the_baseline(tmp_path):
    plan = plan_of(tmp_path, explain_groups(a=("sine", {"seed": 5})))
    index = plan.collect("explain").arguments["indexes"]["explain.csv"]
    arms = defaultdict(set)
    for line in index:
        arms[line["stage"]].add(line["arm"])
    assert set(arms) == {"protocol", "seed"}
    assert arms["protocol"].isdisjoint(arms["seed"])
