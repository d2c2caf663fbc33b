"""Tables, verdicts and the report, from made-up results whose answers are known."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import REPO

from randfeat._errors import InputError
from randfeat._experiments.formats import SCREEN, TRIALS
from randfeat._studies.paper.results import Results, provenance
from randfeat._run.config import load
from randfeat._reporting import agreement, claims, contest, intervals, paper, tables
from randfeat._reporting.drawings import draw_all
from randfeat._studies.folder import Folders

GAPS = {"better": 0.05, "similar": 0.0, "worse": -0.05}
JITTER = np.array([-1, 0, 1]) * 1e-3


def made_up(gaps=None, slowdown=2, names=tuple(paper.RANKINGS), not_run=()):
    """A world in which the paper is right, unless told otherwise."""
    trials, screen = [], []
    for name in (name for name in names if name not in not_run):
        gap = (gaps or {}).get(name, GAPS[paper.RANKINGS.get(name, "similar")])
        for method, lift, seconds, slope in (
            ("fourier", 0, slowdown, 0.1),
            ("relu", gap, 1, 0.001),
        ):
            for i, jitter in enumerate(JITTER):
                time = seconds + jitter
                trials.append((name, method, i, 0, 0, 0.8 + lift + jitter, time, time, time, 0.5))
                screen += [
                    (name, method, gamma, 0, i, 0.8 - slope * abs(gamma) + jitter, "done")
                    for gamma in (-1, -0.5, 0, 0.5, 1)
                ]
    trials = pd.DataFrame(trials, columns=TRIALS).assign(boundary=None)
    config = load(REPO / "config.yaml", {}).model_dump(mode="json")
    record = provenance(config, {name: {} for name in names}, trials)
    return Results(pd.DataFrame(screen, columns=SCREEN), trials, record)


def timing(dense_seconds):
    seconds = {"relu": 1, "fourier": 2, "leaky ReLU": dense_seconds}
    rows = [
        (name, method, i, time * (1 + jitter * time), 1)
        for name in ("adult", "mnist", "covtype")
        for method, time in seconds.items()
        for i, jitter in enumerate(JITTER)
    ]
    columns = ["dataset", "method", "trial", "train_cpu_seconds", "nonzero_fraction"]
    return pd.DataFrame(rows, columns=columns)


def verdicts(results, timed=None):
    return [claim.verdict for claim in claims.judge(results, timed)]


def test_intervals_are_scipy_s():
    rng = np.random.default_rng(0)
    a, b = rng.normal(5, 1, 7), rng.normal(4, 0.2, 12)
    welch = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert intervals.difference(a, b)[1:] == pytest.approx(tuple(welch))
    assert intervals.mean(a)[1:] == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    assert intervals.ratio(a, b[:7]).estimate == pytest.approx(stats.gmean(a / b[:7]))
    assert intervals.difference([1], [0]).verdict(above=0) == "undecided"


def test_verdicts_follow_the_results():
    assert verdicts(made_up(), timing(1.9)) == ["holds"] * 4
    assert verdicts(made_up(), timing(1.1))[3] == "does not hold"
    assert verdicts(made_up())[3] == "undecided"
    assert verdicts(made_up({"mnist": -0.01}))[0] == "does not hold"
    assert verdicts(made_up({"sine": 0.05}))[0] == "does not hold"
    assert verdicts(made_up({"sine": 0.03}))[0] == "undecided"
    assert verdicts(made_up(slowdown=0.9))[2] == "does not hold"
    partial = timing(1.9).query("dataset != 'mnist'")
    assert verdicts(made_up(not_run=["mnist"]), partial) == ["undecided"] * 4


def test_sensitivity_counts_decades_and_can_fail():
    results = made_up()
    for method, decades in (("relu", 2.5), ("fourier", 0.5)):
        screen = results.series(results.screen, "sine", method)
        assert list(claims.good_decades(screen)) == [decades] * 3
    results.screen["method"] = results.screen["method"].map({"relu": "fourier", "fourier": "relu"})
    assert verdicts(results)[1] == "does not hold"


def test_a_cell_is_mean_and_deviation_with_divisor_n():
    assert tables.summary(pd.Series([0.7, 0.9])) == "0.800(0.100)"
    assert tables.summary(pd.Series([0.7, np.nan])) == "diverged in 1 of 2"


@pytest.mark.parametrize(("gap", "agrees"), [(0.033, "yes"), (0.031, "no"), (0.061, "no")])
def test_agreement_with_the_paper(gap, agrees):
    """adult with ReLU is printed as 0.846(0.002), so 0.832 to 0.860 agrees."""
    assert tables.table1_vs_paper(made_up({"adult": gap}, names=["adult"])).rows[1][-1] == agrees


def test_a_miss_is_set_beside_the_authors_cell():
    results = made_up({"sine": 0.0}, names=["sine"])
    results.provenance["config"]["presets"]["authors"]["sine"]["fourier"] = [1, 0]
    assert tables.misses(results)[0].endswith(
        "the authors chose 1 and 0. Our screen scored the two 0.80000 and 0.70000."
    )


def test_agreement_between_runs():
    def last_words(run):
        return {row[-1] for row in agreement.compare(run, made_up()).grid.rows}

    assert last_words(made_up()) == {"identical"}
    assert last_words(made_up({"sine": 0.011})) == {"identical", "agrees"}
    assert last_words(made_up({"sine": 0.012})) == {"identical", "DIFFERS"}
    shifted = made_up()
    shifted.screen["accuracy"] -= 0.04
    assert last_words(shifted) == {"DIFFERS"}
    assert not agreement.compare(made_up(not_run=["adult"]), made_up()).whole
    assert not agreement.compare(made_up(names=["mine"]), made_up()).whole


@pytest.mark.parametrize(("n_rows", "exceeds"), [(50, False), (5000, True)])
def test_a_steady_lead_of_one_row_in_fifty_is_noise(n_rows, exceeds):
    correct = {"relu": np.ones(n_rows), "fourier": np.arange(n_rows) % 50 > 0}
    rows = [(method, right.mean(), right) for method, right in correct.items()] * 10
    said = contest.sentence(pd.DataFrame(rows, columns=["method", "accuracy", "correct"]))
    assert said.startswith("ReLU is more accurate" if exceeds else "The difference does not exceed")


def test_users_names_stay_text_and_absent_sets_are_marked(tmp_path):
    name = r"=<b>a_1|$\x$ & 5%"
    made_up(names=[name, "NA", "adult"], not_run=["adult"]).save(tmp_path)
    (tmp_path / "tuned.csv").write_text("from another seed")
    draw_all(Folders(tmp_path, tmp_path, ["paper"]))
    assert list(Results.load(tmp_path).trials["dataset"].unique()) == [name, "NA"]
    for file in ("screen.csv", "trials.csv", "table1.csv"):
        assert (tmp_path / file).read_text().splitlines()[1].startswith("'=")
    assert r"a\_1\textbar{}\$\textbackslash{}x\$ \& 5\%" in (tmp_path / "table1.tex").read_text()
    page = (tmp_path / "report.html").read_text()
    assert r"<td>=&lt;b&gt;a_1|$\x$ &amp; 5%</td>" in page
    assert "<code>tuned</code> in this folder come from another seed" in page
    assert set(re.findall(r'(?:src|href)="(.{10})', page)) == {"data:image"}
    for file in tmp_path.glob("table*"):
        assert re.search("adult.*not run", file.read_text())


def test_results_of_format_1_still_open(tmp_path):
    """The folder is a quick run as the first release wrote it. Never renew it."""
    folders = Folders(tmp_path, tmp_path, ["paper"], source=Path(__file__).parent / "format1")
    assert (len(folders.paper.screen), len(folders.paper.trials)) == (252, 28)
    draw_all(folders)
    assert (tmp_path / "table1.csv").read_text() == (folders.source / "table1.csv").read_text()


def test_damaged_or_later_results_are_refused(tmp_path):
    made_up().save(tmp_path)
    (tmp_path / "trials.csv").write_text("dataset\nsine\n")
    with pytest.raises(InputError, match="are damaged"):
        Results.load(tmp_path)
    (tmp_path / "provenance.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="written by a later randfeat"):
        Results.load(tmp_path)


def test_drawing_and_planning_load_no_tensorflow():
    code = "import sys, randfeat._reporting.drawings, randfeat._pipeline.closing\n"
    subprocess.run(
        [sys.executable, "-c", code + "assert 'tensorflow' not in sys.modules"], check=True
    )
