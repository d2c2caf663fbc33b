"""`compare`, `verify` and `redraw`, and the published results that the last two read."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import REPO

from randfeat._cli import main
from randfeat._run.home import PUBLISHED
from randfeat._studies.paper import tables
from randfeat._studies.paper.results import Results

README = (REPO / "README.md").read_text(encoding="utf-8")


@pytest.fixture
def rings(tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 2))
    radius = np.hypot(*x.T)
    frame = pd.DataFrame({"u": x[:, 0], "v": x[:, 1], "ring": np.where(radius > 1.2, "out", "in")})
    frame.to_csv(tmp_path / "=rings_1.csv", index=False)
    frame.assign(ring=radius).to_csv(tmp_path / "radius.csv", index=False)
    return tmp_path / "=rings_1.csv"


def test_compare(rings, tmp_path, capsys):
    out = tmp_path / "out"
    assert (
        main(["compare", str(rings), "--target", "ring", "--out", str(out), "--trials", "3"]) == 0
    )
    results = Results.load(out)
    assert len(results.screen) == 2 * 5 * 15 * 12
    assert results.trials.groupby("method")["accuracy"].mean().min() > 0.9  # a line gets 0.6
    assert results.provenance["config"]["datasets"]["=rings_1"]["n_features"] == 200
    assert (out / "verdict.txt").read_text() in capsys.readouterr().out
    assert "3 trials and 40 held-out rows" in (out / "verdict.txt").read_text()
    assert r"=rings\_1 &" in (out / "table2.tex").read_text()
    assert (out / "figure1.png").stat().st_size


def test_compare_takes_further_families(rings, tmp_path, capsys):
    own = f"{REPO}/examples/own-method/mine.py:Tanh"
    command = ["compare", str(rings), "--target", "ring", "--out", str(tmp_path), "--trials", "2"]
    assert main([*command, "--features", own, "--n-components", "50"]) == 0
    printed = capsys.readouterr().out
    assert (tmp_path / "table1.csv").read_text().startswith("dataset,Fourier,ReLU,tanh\n")
    for pair in ("ReLU's accuracy less Fourier's", "tanh's accuracy less Fourier's", "less ReLU's"):
        assert pair in printed
    assert "Sensitivity to the bandwidth" in printed
    assert main([*command, "--features", "absent.py:Tanh"]) == 1
    assert "there is no file" in capsys.readouterr().err


def test_compare_refuses_a_quantity_a_size_and_to_overwrite_its_input(rings, tmp_path, capsys):
    def refusal(file, *more):
        assert main(["compare", str(file), "--target", "ring", "--out", str(tmp_path), *more]) == 1
        return capsys.readouterr().err

    assert "compares classifiers" in refusal(tmp_path / "radius.csv")
    assert "GB of memory" in refusal(rings, "--n-components", "1000000000")
    assert "would overwrite an input" in refusal(rings.rename(tmp_path / "trials.csv"))
    (tmp_path / "jobs").mkdir()
    assert "holds a run of the workflow" in refusal(tmp_path / "radius.csv")


def test_verify(tmp_path, capsys):
    run = shutil.copytree(PUBLISHED, tmp_path / "results")
    assert main(["verify", str(tmp_path)]) == 0
    assert "14 of 14 cells agree" in capsys.readouterr().out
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
    for path in [*PUBLISHED.glob("table*"), PUBLISHED / "report.md"]:
        published = path.read_text().replace("../../figures/published/", "../figures/")
        assert (tmp_path / "results" / path.name).read_text() == published
    drawn, kept = tmp_path / "figures", REPO / "figures/published"
    assert {path.name for path in drawn.iterdir()} == {path.name for path in kept.iterdir()}


def test_the_published_run_is_the_whole_protocol_and_the_readme_shows_it():
    results = Results.load(PUBLISHED)
    assert (len(results.screen), len(results.trials)) == (13_320, 140)
    assert json.loads((PUBLISHED / "provenance.json").read_text())["seed"] == 0
    assert tables.with_paper(results).markdown() in README
    for row in pd.read_csv(PUBLISHED / "verdicts.csv").itertuples():
        assert f"| {row.statement} | {row.verdict} |" in README
    theirs = replace(results, trials=pd.read_csv(PUBLISHED / "authors_cells.csv"))
    assert len(theirs.trials) == 140
    assert f"our own search {tables.agreement(results)} do" in README
    assert f"learning rates {tables.agreement(theirs)}." in README


def test_the_readme_s_links_lead_straight_to_the_method():
    links = re.findall(r"\[`(\w+)`[^]]*\]\((src\S+?)#L(\d+)\)", README)
    assert len(links) == 4
    for name, path, number in links:
        line = (REPO / path).read_text(encoding="utf-8").splitlines()[int(number) - 1]
        assert re.match(rf"(def|class) {name}\(", line)
