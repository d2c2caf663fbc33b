"""What the report says in words, which must follow the results."""

import json
import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from scipy import stats
from support import REPO

from randfeat._presentation.figures import FigureFile, legend_of_lines
from randfeat._presentation.style import FigureStyle
from randfeat._run import report
from randfeat._studies.comparison import sentences
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper import authors, closeness
from randfeat._studies.paper.results import Results

PUBLISHED = REPO / "results/published"


@pytest.fixture
def written(tmp_path, monkeypatch):
    """The published report's text, once some of its files have been changed."""
    shutil.copytree(PUBLISHED, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(report, "_page", lambda *_: "")

    def written(config=lambda config: None, **changes):
        for name, change in changes.items():
            change(pd.read_csv(tmp_path / f"{name}.csv")).to_csv(tmp_path / f"{name}.csv")
        record = json.loads((tmp_path / "provenance.json").read_text(encoding="utf-8"))
        config(record["config"])
        (tmp_path / "provenance.json").write_text(json.dumps(record))
        report.write(RunFolder(tmp_path, tmp_path, ["verdicts", "paper", "authors_cells"]))
        return (tmp_path / "report.md").read_text(encoding="utf-8")

    return written


def test_a_sentence_goes_when_the_run_no_longer_supports_it(written):
    text = written()
    assert re.findall("^## (.*)", text, re.M)[:2] == ["Findings", "Verdicts"]
    for sentence in ("Table 1 does", "rank as the paper says", "the cause is the search"):
        assert sentence in text.partition("## Discussion")[2]

    def worse(rows):
        return rows.assign(accuracy=rows["accuracy"] - 0.2 - 0.1 * (rows["method"] == "relu"))

    text = written(trials=worse, authors_cells=worse)
    assert "0 of 14 cells agree with the paper's" in text
    assert "The ranking of the two methods is not the paper's" in text
    assert not re.search("Table 1 does|rank as the paper says|the cause is the search", text)


def test_a_changed_protocol_opens_the_report_and_is_no_miss(written):
    assert "A miss" in written()
    text = written(lambda config: config["datasets"]["covtype"].update(n_features=100))
    headings = re.findall("^## (.*)", text, re.M)
    assert headings[0] == "This run"
    assert headings.index("Verdicts") > headings.index("Decision boundaries")
    assert "It changes `n_features` on covtype." in text
    assert not re.search("A miss|## Discussion|After our own search", text)


def test_a_difference_from_the_paper_has_scipy_s_interval():
    for cell in closeness.table_cells(Results.load(PUBLISHED)):
        theirs = [cell.mean - cell.deviation, cell.mean + cell.deviation] * 5
        welch = stats.ttest_ind(cell.ours, theirs, equal_var=False).confidence_interval()
        assert cell.difference[1:] == pytest.approx(tuple(welch))


def test_the_distance_from_the_authors_curves():
    results = Results.load(PUBLISHED)
    assert not results.changes
    assert len(closeness.curve_distances(results)) == 14
    screen = results.screen.query("dataset == 'checkboard' and method == 'relu'")
    shifted = screen["log10_gamma"].map(authors.curve("checkboard", "relu")) + 0.01
    apart = closeness.curve_distances(replace(results, screen=screen.assign(accuracy=shifted)))
    assert apart == {("checkboard", "relu"): pytest.approx(0.01)}


def test_only_an_interval_without_zero_puts_a_method_ahead():
    rows = [("a", 0.01, 0.03), ("b", -0.01, 0.09), ("c", -0.03, -0.01)]
    gaps = pd.DataFrame(rows, columns=["dataset", "low", "high"]).assign(method="m", against="f")
    labels = {"m": "Mine", "f": "Fourier"}
    (said,) = sentences.on_the_features(gaps, labels, "m")
    assert "ahead in 1 (a) and behind in 1 (c)" in said
    assert not list(sentences.on_the_choice(gaps, labels))
    assert "Consider Mine" in next(sentences.on_the_choice(gaps[:2], labels))


@pytest.mark.parametrize("letters", range(8, 28, 4))
def test_a_legend_among_the_panels_is_never_cut_off(tmp_path, letters):
    with FigureFile(tmp_path / "narrow", FigureStyle(width=3.3)).panels(3, 4, (2, 2)) as axes:
        axes[0].plot([0, 1], label="a")
        legend_of_lines(axes, "n" * letters)
    figure = axes[0].figure
    (legend,) = figure.legends or [figure.axes[-1].get_legend()]
    assert legend.get_window_extent().x1 <= figure.bbox.width


@pytest.mark.parametrize("panels", [1, 3])
def test_a_legend_fits_a_narrow_figure(tmp_path, panels):
    with FigureFile(tmp_path / "narrow", FigureStyle(width=3.3)).panels(panels, 4, (2, 2)) as axes:
        for number in range(6):
            axes[0].plot([0, 1], label=f"a method with a long name, {number}")
        legend_of_lines(
            axes, "A title that would not fit on one line of so narrow a figure as this"
        )
    figure = axes[0].figure
    (legend,) = figure.legends
    assert 0 <= legend.get_window_extent().x0 < legend.get_window_extent().x1 <= figure.bbox.width
