"""The graph of jobs, as dry runs of the real `snakemake` show it."""

import re
import subprocess
import sys

import pytest
from support import REPO, Run, parent_workflow


def test_the_rule_graph_is_the_picture_in_the_docs(tmp_path):
    dot = Run(tmp_path, {"only": "adult"})("--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    drawn = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}
    page = (REPO / "docs/architecture.md").read_text(encoding="utf-8")
    pictured = {
        (first, second)
        for left, right in re.findall(r"^    (.*) --> (.*)$", page, re.M)
        for first in left.split(" & ")
        for second in right.split(" & ")
    }
    assert pictured == {edge for edge in drawn if edge[1] != "paper"}


def test_a_dry_run_shows_what_each_job_is_about(tmp_path):
    assert "wildcards: dataset=sine, methods=fourier+relu" in Run(tmp_path)("--dry-run")


@pytest.mark.parametrize(
    "targets",
    [
        ("tuned", "report"),
        ("figures/tuned.png", "results/report.md"),
        ("results/report.html", "results/tuned.csv"),
    ],
)
def test_the_graph_follows_from_the_files_however_they_are_asked_for(tmp_path, targets):
    printed = Run(tmp_path)(*targets, "--dry-run")
    assert "results/jobs/tune/tuned/sine/relu/" in printed
    assert "results/tuned.csv" in re.search(r"rule write_report:\n(.*)", printed)[1]
    assert "tuned_wide" not in printed


def test_a_parent_workflow_keeps_those_dependencies(tmp_path):
    run = parent_workflow(
        tmp_path,
        """
rule slides:
    input: "inner/figures/tuned.png"
    output: touch("slides.pdf")

rule all:
    default_target: True
    input: "slides.pdf", "inner/results/report.md"
""",
    )
    printed = run("--dry-run")
    assert "inner/results/jobs/tune/tuned/sine/relu/" in printed
    assert "inner/results/tuned.csv" in re.search(r"rule rf_write_report:\n(.*)", printed)[1]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("sede=1", "sede: unknown key (did you mean seed?)"),
        ("datasets={mine: {file: tiny.yaml, task: regression}}", "task cannot be regression"),
        ("datasets={sine: {n_features: 1000000000}}", "datasets.sine: a fit needs about"),
        ("sweep={n_features: [1000000000]}", "datasets.sine: a fit needs about"),
    ],
)
def test_an_impossible_config_is_refused_by_a_dry_run(tmp_path, setting, message):
    last = Run(tmp_path)("--dry-run", "--config", setting, succeeds=False).splitlines()[-1]
    assert last.startswith("Error: Invalid config.")
    assert message in last


def test_a_job_s_output_cannot_be_asked_for_under_another_config(tmp_path):
    run = Run(tmp_path)
    (path,) = (path for path in run.planned() if "/screen/" in path)
    assert "belongs to another config" in run(path, "-n", "--config", "seed=1", succeeds=False)


def test_reproduce_keeps_quick_beside_a_configfile(tmp_path):
    (tmp_path / "mine.yaml").write_text("only: sine\ntrials: 7\njob_seconds: 1.0e-9")
    command = ["randfeat", "reproduce", "out", "--quick", "--configfile", "mine.yaml", "-n"]
    printed = subprocess.check_output(
        [sys.executable, "-m", *command], cwd=tmp_path, env=Run(tmp_path).environment, text=True
    )
    counts = dict(re.findall(r"^(screen|trials) +(\d+)", printed, re.M))
    assert counts == {"screen": str(2 * 2 * 3), "trials": "7"}  # methods × quick's folds and γs
