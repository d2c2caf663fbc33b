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
from support import REPO, SMALL, Run, copy_of_checkout

pytestmark = pytest.mark.slow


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
    assert " of 2 entries of Table 1 agree" in randfeat("verify", "study").stdout


def test_a_study_added_as_the_docs_say_runs_with_only_the_essential_snakemake_internals(tmp_path):
    home = copy_of_checkout(tmp_path / "checkout")
    page = (REPO / "docs/architecture.md").read_text(encoding="utf-8")
    page = page.partition("## Adding a study")[2]
    (home / "src/randfeat/_replication/studies/epochs").mkdir()
    (home / "src/randfeat/_replication/studies/epochs/__init__.py").touch()
    for name, text in re.findall(r"^```\w+\n# (\S+)\n(.*?)^```", page, re.M | re.S):
        (home / name).write_text(text, encoding="utf-8")
    line, key = re.findall(r'`("?epochs"?: .*?)`', page)

    def edit(name, change):
        (home / name).write_text(change((home / name).read_text(encoding="utf-8")), "utf-8")

    edit(
        "src/randfeat/_replication/studies/registry.py",
        lambda text: text.replace("\n}", f"{line}}}", 1),
    )
    edit("config.yaml", lambda text: f"{text}{key}\n")
    (home / "workflow/report/epochs.rst").write_text("Accuracy against epochs.")

    def rename(pattern):  # as a later Snakemake might
        edit(
            "src/randfeat/_replication/run/internals.py",
            lambda text: re.sub(pattern, r"\g<0>gone_", text),
        )

    rename(r"\b(workflow|rules)\.(?!dag\.forcefiles|deployment)")
    run = Run(tmp_path / "run", {"pin": "authors"}, home=home)
    assert "rule trials:" in run("epochs")
    means = run.table("epochs.csv").groupby("epochs")["accuracy"].mean()
    assert means[20] > means[1]
    assert (run.folder / "figures/epochs.png").exists()
    assert "figures/epochs.png" in re.search(r"rule write_report:\n(.*)", run("-n"))[1]
    rename(r"workflow\.dag\.")
    printed = run("epochs", "--config", "seed=1", succeeds=False)
    assert "cannot keep its results current" in printed


def test_the_synthetic_sets_can_be_generated_alone_and_open_as_the_docs_say(tmp_path, monkeypatch):
    run = Run(tmp_path, {"only": None})
    run("synthetic_sets")
    folders = sorted(path.parent.name for path in tmp_path.glob("data/*/*.npz"))
    assert folders == ["checkboard", "sine", "square", "strips"]
    assert not run.trained()
    page = (REPO / "data/README.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search("```python\n(.*?)```", page, re.S)[1], opened := {})
    assert (opened["x"].shape, set(opened["y"])) == ((1350, 2), {0, 1})
    opened["sine"].close()
