import ast

import pytest
from support import REPO

from randfeat._run.config import load
from randfeat._run.digests import sources
from randfeat._pipeline.parts import share
from randfeat._pipeline.plan import Plan

LAYERS = [
    {"_errors", "_files", "_seeds", "_machine", "_escape", "_tidy", "_settings", "_progress"},
    {"_core", "_datasets", "_tables"},
    {"_solvers"},
    {"_estimators"},
    {"_models", "_theory"},
    {"_experiments"},
    {"_reporting"},
    {"_pipeline"},
    {"_cli"},
    {"__init__", "__main__", "theory", "layers"},
]


@pytest.fixture
def plan(tmp_path):
    def make(**overrides):
        return Plan(load(REPO / "config.yaml", {"data_dir": "."} | overrides), tmp_path)

    return make


def keys(jobs):
    return [job.key for job in (*jobs.screen, *jobs.trials)]


def test_a_set_s_jobs_do_not_depend_on_the_others_or_on_where_data_lie(plan):
    assert keys(plan(only="adult", data_dir="..").sets["adult"]) == keys(plan().sets["adult"])


def test_what_decides_a_result_changes_its_name(plan):
    before = plan().sets["sine"]
    for change in ({"seed": 1}, {"threads": 2}, {"training": {"epochs": 6}}, {"folds": 4}):
        assert not set(keys(plan(**change).sets["sine"])) & set(keys(before))
    assert plan(trials=3).sets["sine"].screen[0].key == before.screen[0].key


def test_pinned_cells_are_not_screened(plan):
    assert not any(jobs.screen for jobs in plan(pin="authors").sets.values())
    (job,) = plan(pin={"sine": {"relu": [0, 1]}}).sets["sine"].screen
    assert job.arguments["methods"] == ["fourier"]


def test_a_variant_runs_only_where_it_changes_something(plan):
    jobs = plan().collectors["ablations"].needs
    runs = [run for job in jobs for run in job.arguments.get("runs", [])]
    assert {r["recipe"]["name"] for r in runs if "2 × 2" in r["variant"]} == {"checkboard"}
    assert {r["recipe"]["seed"] for r in runs} == set(range(20))
    assert not any(r["grid"] for r in runs if r["recipe"]["name"] == "adult")


def test_every_variant_has_a_baseline_like_itself(plan):
    def runs(**overrides):
        jobs = plan(only="sine,adult", **overrides).collectors["ablations"].needs
        return [
            r for j in jobs if j.arguments.get("study") == "variants" for r in j.arguments["runs"]
        ]

    assert {run["methods"] for run in runs(methods="fourier")} == {("fourier",)}
    (baseline,) = (run for run in runs(pin="authors") if run["variant"] == "protocol")
    assert (baseline["recipe"]["name"], baseline["pinned"]) == ("sine", {})


@pytest.mark.parametrize("count", [1, 3, 7, 10])
def test_parts_cover_the_work_once(count):
    parts = [share(range(10), index, count) for index in range(count)]
    assert [unit for part in parts for unit in part] == list(range(10))
    assert all(parts)


def test_training_depends_on_the_solver_and_on_no_drawing():
    files = {f"{p.parent.name}/{p.name}" for p in sources("randfeat._pipeline.tasks.screen")}
    assert {"_core/sgd.py", "_core/features.py", "_core/losses.py"} <= files
    assert not any(file.startswith(("_reporting", "_tables", "_estimators")) for file in files)
    assert "report.md.j2" in {p.name for p in sources("randfeat._pipeline.tasks.draw")}


def test_layers_import_only_downwards():
    height = {name: i for i, layer in enumerate(LAYERS) for name in layer}
    package = REPO / "src" / "randfeat"
    for path in package.rglob("*.py"):
        own = path.relative_to(package).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("randfeat."):
                assert height[node.module.split(".")[1]] <= height[own], (path, node.module)
