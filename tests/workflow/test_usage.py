"""Ways of running the workflow."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv

import pandas as pd
import pytest
from sklearn.datasets import load_iris
from support import REPO, Run, copy_of_checkout, covtype_config, mirror, parent_workflow

from randfeat._run.digests import slug


def test_relative_paths_start_where_the_command_is_typed(tmp_path):
    (tmp_path / "copies").mkdir()
    (tmp_path / "mine.csv").write_text("x,y\n")
    own = {"only": "mine", "data_dir": "copies", "datasets": {"mine": {"file": "mine.csv"}}}
    run = Run(tmp_path / "elsewhere", own)
    assert "dataset=mine" in run("--dry-run", cwd=tmp_path)
    (tmp_path / "mine.csv").rename(run.folder / "mine.csv")
    assert f"no file {tmp_path / 'mine.csv'}" in run("--dry-run", cwd=tmp_path, succeeds=False)


def test_pinned_cells_skip_the_screen_and_a_local_folder_the_network(tmp_path):
    with mirror({}) as (host, asked):
        overrides, content = covtype_config([host + "/{file}"])
        (tmp_path / "covtype").mkdir()
        (tmp_path / "covtype/covtype.data.gz").write_bytes(content)
        run = Run(tmp_path, overrides)
        run("tables", "--config", "pin=authors")
    assert not asked
    assert run.table("screen.csv").empty
    cells = run.table("trials.csv")[["log10_gamma", "log10_rate"]].drop_duplicates()
    assert cells.to_numpy().tolist() == [[0.5, 1.5], [0.5, 2], [-0.5, 2], [2.5, 1.5]]
    assert re.search(r"^covtype,0\.\d{3}\(0\.\d{3}\),0\.", run.text("table1.csv"), re.M)


@pytest.mark.slow
def test_a_user_s_file_joins_the_run(tmp_path):
    load_iris(as_frame=True).frame.to_csv(tmp_path / "my iris.csv", index=False, sep=";")
    own = {"file": "my iris.csv", "target": "target", "log10_gamma": [-1, 0]}
    run = Run(tmp_path, {"only": "my flowers", "datasets": {"my flowers": own}})
    run()
    assert run.table("trials.csv")["accuracy"].mean() > 0.8
    assert "| my flowers |" in run.text("table1.md")
    load_iris(as_frame=True).frame[1:].to_csv(tmp_path / "my iris.csv", index=False)
    assert run.training() == {f"{rule}/{slug('my flowers')}" for rule in ("screen", "trials")}


@pytest.mark.slow
def test_another_workflow_imports_this_one(tmp_path):
    run = parent_workflow(
        tmp_path,
        """
rule all:
    default_target: True
    input: rules.rf_paper.input
""",
    )
    run()
    assert len(pd.read_csv(tmp_path / "inner/results/trials.csv")) == 4
    assert "| sine |" in (tmp_path / "inner/results/report.md").read_text()
    assert "Nothing to be done" in run()


@pytest.mark.slow
def test_a_hundred_times_the_work_is_planned_as_many_jobs(tmp_path):
    finer = {"log10_gamma": {"step": 0.05}, "log10_rate": {"step": 0.05}}
    run = Run(tmp_path)
    run.overrides = {
        "trials": 1000,
        "datasets": dict.fromkeys(["adult", "mnist", "covtype"], finer),
    }
    counts = dict(re.findall(r"^(screen|trials) +(\d+)", run("-n", "--quiet", "rules"), re.M))
    assert all(200 < int(counts[rule]) < 4000 for rule in ("screen", "trials"))


@pytest.mark.slow
def test_the_quick_config_runs_every_rule(tmp_path):
    real = os.environ.get("RANDFEAT_DATA")
    command = [
        sys.executable,
        "-m",
        "randfeat",
        "reproduce",
        tmp_path,
        "--quick",
        "publish",
        "report",
    ]
    done = subprocess.run(
        command, env=os.environ | {"RANDFEAT_DATA": real or str(tmp_path)}, capture_output=True
    )
    # Without the real sets all is run that can be, and publishing is refused.
    assert (done.returncode == 0) == bool(real), done.stderr.decode()
    if not real:
        assert b"Only a run of every data set" in done.stdout
        return
    report = (tmp_path / "results/published/report.md").read_text()
    for section in (
        "At the authors' cells",
        "Accuracy against size",
        "Ablations",
        "Beyond the replication",
        "The theorems",
    ):
        assert f"## {section}" in report
    assert "Left out" not in report
    for link in re.findall(r"!\[.*\]\((.*)\)", report):
        assert (tmp_path / "results/published" / link).is_file()


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_runs_the_workflow_outside_the_checkout(tmp_path, origin):
    if origin == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, REPO], check=True)
        (package,) = tmp_path.glob("*.whl")
    elif (REPO / ".git").exists():
        package = f"git+{REPO.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    install = ["pip", "--python", python, "install", "--no-deps", package]
    subprocess.run([sys.executable, "-m", *install], check=True)
    # The new environment borrows our libraries, but not our link to the checkout.
    (site,) = (tmp_path / "env/lib").glob("python*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def randfeat(*arguments):
        environment = os.environ | {"RANDFEAT_DATA": str(tmp_path)}
        command = [tmp_path / "env/bin/randfeat", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    if origin == "git":
        done = randfeat("reproduce", "out", "--quick", "--config", "only=sine", "pin=authors")
        assert done.returncode == 0, done.stderr
        assert f"{site}/randfeat/_workflow" in done.stderr
        assert " of 2 cells agree" in randfeat("verify", "out").stdout
        return
    # The example of docs/own-method.md, by the command that the page gives.
    shutil.copytree(REPO / "examples/own-method", tmp_path, dirs_exist_ok=True)
    page = (REPO / "docs/own-method.md").read_text(encoding="utf-8")
    done = randfeat(*shlex.split(re.search("^randfeat (reproduce .*)", page, re.M)[1]))
    assert done.returncode == 0, done.stderr
    means = pd.read_csv(tmp_path / "study/results/trials.csv").groupby(["method", "dataset"])
    assert set(means.size()) == {10} and len(means) == 12
    assert means["accuracy"].mean()["tanh", "sine"] > 0.95
    assert "| tanh |" in (tmp_path / "study/results/table1.md").read_text()
    assert (tmp_path / "study/figures/figure1.png").exists()


@pytest.mark.slow
def test_a_study_can_be_added_as_the_docs_say(tmp_path):
    home = copy_of_checkout(tmp_path / "checkout")
    page = (
        (REPO / "docs/architecture.md").read_text(encoding="utf-8").partition("Adding a study")[2]
    )
    for name, text in re.findall(r"^`([\w/]+\.\w+)`.*?^```\w+\n(.*?)^```", page, re.M | re.S):
        path = home / name
        before = path.read_text(encoding="utf-8") if path.exists() else ""
        path.parent.mkdir(exist_ok=True)
        head, end, tail = before.rpartition("\n}\n") if name.endswith(".py") else (before, "", "")
        path.write_text(f"{head}\n{text}{end}{tail}", encoding="utf-8")
    run = Run(tmp_path / "run", {"pin": "authors"}, home=home)
    run("epochs", "report")
    means = run.table("epochs.csv").groupby("epochs")["accuracy"].mean()
    assert means[20] > means[1]
    assert "- [More epochs](#more-epochs)" in run.text("report.md")
    assert (run.folder / "figures/epochs.png").exists()
