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
from support import REPO, SMALL, Run, copy_of_checkout, parent_workflow

pytestmark = pytest.mark.slow


def test_another_workflow_imports_this_one(tmp_path):
    rules = """
rule sweep:
    default_target: True
    input: rules.rf_tables.output

onstart:
    randfeat.onstart()
"""
    run = parent_workflow(tmp_path, rules, {"pin": "authors"})
    run()
    assert len(pd.read_csv(tmp_path / "inner/results/trials.csv")) == 4
    assert "| sine |" in (tmp_path / "inner/results/table1.md").read_text()
    # `sweep` is the parent's own rule here, and `rf_tuned` is ours.
    printed = run("sweep", "rf_tuned", "rf_report", "--dry-run")
    assert "inner/results/tuned.csv" in re.search(r"rule rf_write_report:\n(.*)", printed)[1]
    assert not re.search("sweep.csv|rule rf_trials|rule rf_tables", printed)


def test_an_installed_wheel_runs_the_manual_s_example_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, REPO], check=True)
    venv.create(tmp_path / "env")
    install = ["pip", "--python", tmp_path / "env/bin/python", "install", "--no-deps"]
    environment = os.environ | {"RANDFEAT_DATA": str(tmp_path), "PYTHONPATH": ""}
    subprocess.run(
        [sys.executable, "-m", *install, *tmp_path.glob("*.whl")], env=environment, check=True
    )
    # The new environment borrows our libraries, but not our link to the checkout.
    (site,) = (tmp_path / "env/lib").glob("python*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def randfeat(*arguments):
        command = [tmp_path / "env/bin/randfeat", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    shutil.copytree(REPO / "examples/own-method", tmp_path, dirs_exist_ok=True)
    page = (REPO / "docs/own-method.md").read_text(encoding="utf-8")
    command = shlex.split(re.search("^randfeat (reproduce .*table1.*)", page, re.M)[1])
    done = randfeat(*command, "--config", "only=sine", f"datasets={{sine: {SMALL}}}")
    assert done.returncode == 0, done.stderr
    assert f"{site}/randfeat/_workflow" in done.stderr
    means = pd.read_csv(tmp_path / "study/results/trials.csv").groupby("method")["accuracy"]
    assert dict(means.size()) == {"fourier": 10, "relu": 10, "tanh": 10}
    assert means.mean()["tanh"] > 0.85
    assert "| tanh |" in (tmp_path / "study/results/table1.md").read_text()
    assert (tmp_path / "study/figures/figure1.png").exists()
    assert " of 2 cells agree" in randfeat("verify", "study").stdout


def test_a_study_added_as_the_docs_say_runs_without_snakemake_s_internals(tmp_path):
    home = copy_of_checkout(tmp_path / "checkout")
    page = (REPO / "docs/architecture.md").read_text(encoding="utf-8")
    page = page.partition("## Adding a study")[2]
    (home / "src/randfeat/_studies/epochs").mkdir()
    (home / "src/randfeat/_studies/epochs/__init__.py").touch()
    for name, text in re.findall(r"^```python\n# (\S+)\n(.*?)^```", page, re.M | re.S):
        (home / name).write_text(text, encoding="utf-8")
    line, key = re.findall(r'`("?epochs"?: .*?)`', page)

    def edit(name, change):
        (home / name).write_text(change((home / name).read_text(encoding="utf-8")), "utf-8")

    edit("src/randfeat/_studies/registry.py", lambda text: text.replace("\n}", f"{line}}}", 1))
    edit("config.yaml", lambda text: f"{text}{key}\n")
    # As if a later Snakemake had renamed all that we use.
    edit(
        "src/randfeat/_run/internals.py", lambda t: re.sub(r"\b(workflow|rules)\.", r"\1.gone_", t)
    )

    run = Run(tmp_path / "run", {"pin": "authors"}, home=home)
    assert "rule run_study:" in run("epochs")
    means = run.table("epochs.csv").groupby("epochs")["accuracy"].mean()
    assert means[20] > means[1]
    assert (run.folder / "figures/epochs.png").exists()
    assert "figures/epochs.png" in re.search(r"rule write_report:\n(.*)", run("-n"))[1]
