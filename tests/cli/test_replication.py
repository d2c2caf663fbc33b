"""`verify` and `redraw`, and the published results that they read."""

import json
import re
import shutil

import pandas as pd
import pytest
from support import REPO

from randfeat._cli import main
from randfeat._home import PUBLISHED
from randfeat._replication.studies.paper.results import Results

DRAWN = ("report.md", "verdicts.csv", "seeds_vs_paper.csv", "explain_gaps.csv")
README = (REPO / "README.md").read_text(encoding="utf-8")


def test_verify(tmp_path, capsys):
    run = shutil.copytree(PUBLISHED, tmp_path / "results")
    assert main(["verify", str(tmp_path)]) == 0
    assert "14 of 14 entries of Table 1 agree" in capsys.readouterr().out
    trials = pd.read_csv(run / "trials.csv")
    trials.loc[(trials.dataset == "mnist") & (trials.method == "relu"), "accuracy"] -= 0.02
    trials.to_csv(run / "trials.csv", index=False)
    assert main(["verify", str(tmp_path)]) == 1
    assert re.search("mnist +ReLU.*DIFFERS", capsys.readouterr().out)
    (run / "provenance.json").unlink()
    assert main(["verify", str(tmp_path)]) == 1
    assert "holds no finished run" in capsys.readouterr().err


def test_redrawing_gives_the_published_tables_and_report(tmp_path):
    assert main(["redraw", str(tmp_path)]) == 0
    for path in [*PUBLISHED.glob("table*"), *(PUBLISHED / name for name in DRAWN)]:
        published = path.read_text().replace("../../figures/published/", "../figures/")
        assert (tmp_path / "results" / path.name).read_text() == published
    drawn, kept = tmp_path / "figures", REPO / "figures/published"
    assert {path.name for path in drawn.iterdir()} == {path.name for path in kept.iterdir()}


def test_the_published_run_is_the_whole_protocol():
    results = Results.load(PUBLISHED)
    assert (len(results.screen), len(results.trials)) == (13_320, 140)
    assert json.loads((PUBLISHED / "provenance.json").read_text())["seed"] == 0


def test_the_readme_s_findings_are_the_published_ones():
    text = " ".join(README.split())
    gaps = pd.read_csv(PUBLISHED / "explain_gaps.csv").set_index(["stage", "dataset"])
    for name in ("adult", "MNIST", "covtype"):
        before, after = 100 * gaps.loc[["protocol", "converged"], "gap"][:, name.lower()]
        assert abs(after) < abs(before) / 2
        said = f"from {before:+.1f} to {after:+.1f} on {name}".replace("-", "−")
        assert said in text.replace(" points ", " ")


def test_the_readme_s_links_lead_straight_to_the_method():
    links = re.findall(r"\[`(\w+)`[^]]*\]\((src\S+?)#L(\d+)\)", README)
    assert len(links) == 4
    for name, path, number in links:
        line = (REPO / path).read_text(encoding="utf-8").splitlines()[int(number) - 1]
        assert re.match(rf"(def|class) {name}\(", line)


@pytest.mark.parametrize("epochs", [None, 6])
def test_verify_names_only_settings_that_differ_in_effect(tmp_path, capsys, epochs):
    results = Results.load(PUBLISHED)
    results.provenance["config"]["training"]["epochs"] = epochs
    results.save(tmp_path)
    assert main(["verify", str(tmp_path)]) == 0
    assert ("differ in: training" in capsys.readouterr().err) == bool(epochs)
