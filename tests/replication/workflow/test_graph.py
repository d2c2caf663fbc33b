"""The graph of jobs, as dry runs of the real `snakemake` show it."""

import os
import re
import subprocess
import sys

import pytest
from support import REPO, Run

from randfeat._cli import main


def test_the_rule_graph_is_the_picture_in_the_docs(tmp_path):
    dot = Run(tmp_path, {"only": "sine,adult"})("--rulegraph")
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


def test_a_dry_run_shows_what_each_job_is_about_and_writes_nothing(tmp_path):
    printed = Run(tmp_path)("figures/tuned.png", "results/report.md", "sweep", "--dry-run")
    assert "wildcards: dataset=sine, methods=fourier+relu" in printed
    assert "wildcards: study=tuned, dataset=sine, methods=relu" in printed
    # The report waits for a study that is asked for, be it by its name or by a file.
    inputs = re.search(r"rule write_report:\n(.*)", printed)[1]
    assert "results/tuned.csv" in inputs and "results/sweep.csv" in inputs
    assert "tuned_wide" not in printed
    assert {path.name for path in tmp_path.iterdir()} == {"tiny.yaml", ".snakemake"}
    assert not (tmp_path / ".snakemake/randfeat.lock").exists()


def test_an_impossible_config_is_refused_by_a_dry_run(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/sweep.csv").touch()  # an old file must not stand in
    run = Run(tmp_path, {"sweep": {"train_rows": [200]}})
    last = run("sweep", "--dry-run", succeeds=False).splitlines()[-1]
    assert last.startswith("Error: Invalid config. sweep.train_rows, on sine: 200 rows")


def test_a_job_that_is_tried_again_asks_for_more(tmp_path):
    first, second = (
        re.search(r"rule screen:.*?runtime=(\d+).*?mem_mb=(\d+)", printed, re.S).groups()
        for printed in (Run(tmp_path)("collect", "-n", "--attempt", attempt) for attempt in "12")
    )
    assert [2 * int(amount) for amount in first] == list(map(int, second))


def test_relative_paths_start_where_the_command_is_typed(tmp_path):
    (tmp_path / "copies").mkdir()
    (tmp_path / "mine.csv").write_text("x,y\n")
    own = {"only": "mine", "data_dir": "copies", "datasets": {"mine": {"file": "mine.csv"}}}
    assert "dataset=mine" in Run(tmp_path / "elsewhere", own)("--dry-run", cwd=tmp_path)


@pytest.mark.parametrize(("profile", "has_cores"), [("", True), ("mine", False)])
def test_reproduce_leaves_the_cores_to_a_profile(tmp_path, monkeypatch, profile, has_cores):
    commands = []
    monkeypatch.setenv("SNAKEMAKE_PROFILE", profile)
    monkeypatch.setattr(os, "execv", lambda _, command: commands.append(command))
    assert main(["reproduce", str(tmp_path)]) == 0
    assert ("--cores" in commands[0]) == has_cores


def test_reproduce_keeps_quick_beside_a_configfile(tmp_path):
    (tmp_path / "mine.yaml").write_text("only: mnist")
    command = ["randfeat", "reproduce", "out", "--quick", "--configfile", "mine.yaml", "-n"]
    printed = subprocess.check_output(
        [sys.executable, "-m", *command], cwd=tmp_path, env=Run(tmp_path).environment, text=True
    )
    assert re.search("^screen +1$", printed, re.M)  # the whole protocol takes several jobs
    assert set(re.findall(r"dataset=(\w+)", printed)) == {"mnist"}
