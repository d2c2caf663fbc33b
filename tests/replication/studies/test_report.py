"""Tables, verdicts and the report, from made-up results whose answers are known."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import REPO

from randfeat._errors import InputError
from randfeat._presentation.figures import FigureFile
from randfeat._presentation.style import FigureStyle
from randfeat._replication.protocol.settings import SCREEN, TRIALS
from randfeat._replication.run.config import load
from randfeat._replication.run.report import draw
from randfeat._replication.studies.folder import RunFolder
from randfeat._replication.studies.paper import (
    agreement,
    authors,
    differences,
    figures,
    printed,
    tables,
)
from randfeat._replication.studies.paper.results import Results, provenance, rows_of
from randfeat._replication.studies.verdicts import claims
from randfeat._replication.studies.verdicts.settings import MORE_TRIALS, NO_ZEROS, SHORT_FITS
from randfeat._validation import intervals

GAPS = {"better": 0.05, "similar": 0.0, "worse": -0.15}
JITTER = np.array([-1, 0, 1]) * 1e-3


def made_up(gaps=None, names=tuple(printed.RANKINGS), not_run=()):
    """A world in which the paper is right, unless told otherwise."""
    trials, screen = [], []
    for name in (name for name in names if name not in not_run):
        gap = (gaps or {}).get(name, GAPS[printed.RANKINGS.get(name, "similar")])
        for method, lift, seconds, slope in (
            ("fourier", 0, 2, 0.1),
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
    own = {name: {"file": "own.csv"} for name in names if name not in printed.TABLE_1}
    config = load(REPO / "config.yaml", {"datasets": own}).model_dump(mode="json")
    record = provenance(config, {name: {} for name in names}, {}, trials)
    return Results(pd.DataFrame(screen, columns=SCREEN), trials, record)


def short_fits(fourier=2, no_zeros=1.9, noise=1):
    """Rounds in which ReLU takes one second."""
    seconds = {"relu": 1, "fourier": fourier, NO_ZEROS: no_zeros}
    rows = [
        (name, method, i, 1000, *[time * np.exp(noise * jitter * (method != "relu"))] * 2, 1)
        for name in printed.RANKINGS
        for method, time in seconds.items()
        for i, jitter in enumerate(JITTER)
    ]
    return pd.DataFrame(rows, columns=SHORT_FITS)


def verdicts(results, fits=None, more_trials=None):
    return [claim.verdict for claim in claims.judge(results, more_trials, fits)]


def test_intervals_are_scipy_s():
    rng = np.random.default_rng(0)
    a, b = rng.normal(5, 1, 7), rng.normal(4, 0.2, 12)
    welch = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert intervals.difference(a, b)[1:] == pytest.approx(tuple(welch))
    assert intervals.mean(a)[1:] == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    assert intervals.ratio(a, b[:7]).estimate == pytest.approx(stats.gmean(a / b[:7]))
    assert intervals.difference([1], [0]).verdict(above=0) == "undecided"


def test_each_claim_can_hold_and_none_does_while_a_set_is_missing():
    assert verdicts(made_up(), short_fits()) == ["holds"] * 4
    partial = short_fits().query("dataset != 'mnist'")
    assert verdicts(made_up(not_run=["mnist"]), partial) == ["undecided"] * 4


def test_claim_1_can_fail_and_further_trials_decide_it():
    assert verdicts(made_up({"mnist": -0.01}))[0] == "does not hold"
    assert verdicts(made_up({"sine": 0.05}))[0] == "does not hold"
    for gap, decided in ((0.011, "holds"), (0.013, "does not hold")):
        results = made_up({"sine": gap})
        assert verdicts(results)[0] == "undecided"
        assert verdicts(results, None, pd.concat([results.trials[MORE_TRIALS]] * 50))[0] == decided


def test_the_rule_of_claim_1_gives_the_paper_s_words_and_no_others():
    for name, cells in printed.TABLE_1.items():
        gap = cells["relu"][0] - cells["fourier"][0]
        assert claims.on_the_papers_word(intervals.Interval(gap, gap, gap), name) == "holds"
    assert verdicts(made_up({"strips": -0.08}))[0] == "does not hold"  # within 0.084 + 0.006


def test_whole_runs_overrule_one_run_s_grid_points():
    results, other = made_up(), made_up({"adult": 0.0}).trials
    runs = other.assign(seed=other["trial"])
    alone, over_runs = (claims.judge(results, None, None, rows)[0] for rows in (None, runs))
    assert (alone.verdict, over_runs.verdict) == ("holds", "does not hold")
    assert "this run's hyperparameters only" in alone.basis and "Over whole runs" in over_runs.basis


def test_equation_3_halves_relu_s_decades_alone():
    on_figure_1, by_equation_3 = claims.sensitivity_gaps(made_up().screen, ["sine", "adult"])
    assert (on_figure_1.estimate, by_equation_3.estimate) == (2.5 - 0.5, 1.25 - 0.5)


@pytest.mark.parametrize(
    ("fits", "expected"),
    [
        (short_fits(no_zeros=1.1), ["holds", "does not hold"]),
        (short_fits(fourier=0.9, no_zeros=0.9), ["does not hold", "does not hold"]),
        (short_fits(fourier=1.1, no_zeros=1.05, noise=300), ["undecided", "undecided"]),
        (short_fits().assign(test_cpu_seconds=1), ["does not hold", "does not hold"]),
        (None, ["undecided", "undecided"]),
    ],
)
def test_claims_3_and_4_follow_the_short_fits(fits, expected):
    assert verdicts(made_up(), fits)[2:] == expected


@pytest.mark.parametrize(("fourier", "overlap"), [(2, "yes"), (1.5, "no")])
def test_the_short_fits_are_set_beside_table_2(fourier, overlap):
    speed = claims.judge(made_up(), None, short_fits(fourier))[2]
    assert {row[-1] for row in speed.evidence.rows} == {overlap}


def test_sensitivity_counts_decades_and_can_fail():
    results = made_up()
    for method, decades in (("relu", 2.5), ("fourier", 0.5)):
        screen = rows_of(results.screen, "sine", method)
        assert list(differences.good_decades(screen)) == [decades] * 3
    results.screen["method"] = results.screen["method"].map({"relu": "fourier", "fourier": "relu"})
    assert verdicts(results)[1] == "does not hold"
    mixed = pd.concat([results.screen[:120], made_up().screen[120:]])  # four sets against three
    assert verdicts(Results(mixed, results.trials, results.provenance))[1] == "undecided"


def test_a_cell_is_mean_and_deviation_with_divisor_n():
    assert tables.summary(pd.Series([0.7, 0.9])) == "0.800(0.100)"
    assert tables.summary(pd.Series([0.7, np.nan])) == "diverged in 1 of 2"


@pytest.mark.parametrize(("gap", "agrees"), [(0.033, "yes"), (0.031, "no"), (0.061, "no")])
def test_agreement_with_the_paper(gap, agrees):
    """adult with ReLU is printed as 0.846(0.002), so 0.832 to 0.860 agrees."""
    assert tables.table1_vs_paper(made_up({"adult": gap}, names=["adult"])).rows[1][8] == agrees


def test_our_grid_point_is_set_beside_the_authors(monkeypatch):
    results = made_up({"sine": 0.0}, names=["sine"])
    monkeypatch.setitem(authors.CELLS["sine"], "fourier", (1, 0))
    assert tables.chosen_points(results).rows[0][3:7] == ["0, 0", "0.80000", "1, 0", "0.70000"]


def test_agreement_between_runs():
    def last_words(run):
        return {row[-1] for row in agreement.compare(run, made_up()).table.rows}

    assert last_words(made_up()) == {"identical"}
    assert last_words(made_up({"sine": 0.011})) == {"identical", "agrees"}
    assert last_words(made_up({"sine": 0.012})) == {"identical", "DIFFERS"}
    shifted = made_up()
    shifted.screen["accuracy"] -= 0.04
    assert last_words(shifted) == {"DIFFERS"}
    assert not agreement.compare(made_up(not_run=["adult"]), made_up()).whole
    assert not agreement.compare(made_up(names=["mine"]), made_up()).whole


def test_users_names_stay_text_and_absent_sets_are_marked(tmp_path):
    name = r"=<b>a_1|$\x$ & 5%"
    made_up(names=[name, "NA", "adult"], not_run=["adult"]).save(tmp_path)
    draw(RunFolder(tmp_path, tmp_path, ["paper"]))
    assert list(Results.load(tmp_path).trials["dataset"].unique()) == [name, "NA"]
    for file in ("screen.csv", "trials.csv", "table1.csv"):
        assert (tmp_path / file).read_text().splitlines()[1].startswith("'=")
    assert r"a\_1\textbar{}\$\textbackslash{}x\$ \& 5\%" in (tmp_path / "table1.tex").read_text()
    page = (tmp_path / "report.html").read_text()
    assert r"<td>=&lt;b&gt;a_1|$\x$ &amp; 5%</td>" in page
    assert set(re.findall(r'src="(.{10})', page)) == {"data:image"}
    links = re.findall(r'href="(.*?)"', page)
    assert len(links) >= 2
    assert all(link[0] == "#" and f'<h2 id="{link[1:]}">' in page for link in links)
    assert "paper_fourier" in (tmp_path / "table2_vs_paper.csv").read_text()
    tabular = (tmp_path / "table1_tabular.tex").read_text().splitlines()
    assert (tabular[0], tabular[1]) == (r"\begin{tabular}{lcc}", r"\toprule")
    for file in tmp_path.glob("table*"):
        assert re.search("adult.*not run", file.read_text())


def test_a_figure_has_the_width_that_is_asked_for(tmp_path):
    figures.figure1(made_up(), FigureFile(tmp_path / "narrow", FigureStyle(width=5.5)))
    assert b"/MediaBox [ 0 0 396 " in (tmp_path / "narrow.pdf").read_bytes()  # 72 points an inch


def test_results_of_format_1_still_open(tmp_path):
    """The folder is a quick run as the first release wrote it. Never renew it."""
    folders = RunFolder(tmp_path, tmp_path, ["paper"], source=REPO / "tests/released/results")
    assert (len(folders.paper.screen), len(folders.paper.trials)) == (252, 28)
    draw(folders)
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
    code = "import sys, randfeat._replication.run.report, randfeat._replication.run.lifecycle\n"
    subprocess.run(
        [sys.executable, "-c", code + "assert 'tensorflow' not in sys.modules"], check=True
    )
