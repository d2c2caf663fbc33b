"""The report as the record of a run: what it shows, and what it sets beside the paper."""

import json
import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from scipy import stats
from support import REPO, merge

from randfeat._presentation.figures import FigureFile, legend_of_lines
from randfeat._presentation.style import FigureStyle
from randfeat._replication.run import report, summary
from randfeat._replication.studies.folder import RunFolder
from randfeat._replication.studies.paper import authors, closeness, tables
from randfeat._replication.studies.paper.results import Results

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


def test_the_verdicts_and_the_agreement_follow_the_rows(written):
    text = written()
    assert re.findall("^## (.*)", text, re.M)[:2] == ["Verdicts", "Contents"]
    assert "1. **holds**" in text

    def worse(rows):
        return rows.assign(accuracy=rows["accuracy"] - 0.2 - 0.1 * (rows["method"] == "relu"))

    text = written(trials=worse, authors_cells=worse)
    assert "1. **does not hold**" in text
    assert not re.search(r"\) \| yes \| 0", text)


@pytest.mark.parametrize(
    ("change", "row"),
    [
        ({"datasets": {"covtype": {"n_features": 100}}}, "n\\_features | covtype | 100 | 2000"),
        ({"datasets": {"covtype": {"epochs": 9}}}, "epochs | covtype | 9 | 5"),
        ({"datasets": {"covtype": {"source": {"files": {"covtype.data.gz": "0" * 64}}}}}, "source"),
        ({"families": {"relu": {"log10_rate": [-3]}}}, "families.relu.log10\\_rate | sine, "),
        ({"training": {"leak": 0.1}}, "leak | sine, "),
        ({"pin": {"covtype": {"relu": [0, 0]}}}, "pin.relu | covtype | 0, 0"),
    ],
)
def test_a_changed_setting_is_listed_and_held_against_nothing(written, change, row):
    text = written(lambda config: config.update(merge(config, change)))
    assert f"\n| {row}" in text.partition("## Settings")[2].partition("\n## ")[0]
    own = text.partition("## At the authors' hyperparameters\n")[0]
    assert not re.search(r"0\.769\(0\.002\)|112\.613|\*\*(holds|does not hold)", own)
    assert "| sine | 0.996(0.002) | 0.993(0.007) | yes |" in own  # Fourier there is unchanged


def test_the_authors_own_cells_are_listed_and_still_compared(written):
    text = written(lambda config: config.update(pin=config["presets"]["authors"]))
    assert "| pin.relu | covtype | 2.5, 1.5 |" in text
    assert "1. **holds**" in text


@pytest.mark.parametrize(
    "change",
    [
        {"training": {"leak": 0.1}},
        {"families": {"relu": {"log10_rate": [-3]}}},
        {"pin": {name: {"relu": [0, 0]} for name in authors.CELLS}},
        {
            "pin": {name: {"relu": [0, 0]} for name in authors.CELLS},
            "presets": {"authors": {name: {"relu": [0, 0]} for name in authors.CELLS}},
        },
    ],
    ids=["training", "a family's own grid", "a pin", "an edited preset"],
)
def test_no_file_sets_a_changed_method_against_the_paper(written, tmp_path, change):
    text = written(lambda config: config.update(merge(config, change)))
    assert "apart from the\nsettings below" in text
    tables.write(Results.load(tmp_path), tmp_path)
    files = list(tmp_path.glob("table?_vs_paper*"))
    assert len(files) == 6
    for file in files:  # the paper's accuracy and time of ReLU on covtype
        assert not re.search(r"0\.769(0\b|\()|112\.613", file.read_text(encoding="utf-8")), file
    table1 = pd.read_csv(tmp_path / "table1_vs_paper.csv").set_index("method")
    assert set(table1.loc["relu", "agrees"]) == {"not compared"}
    assert table1.loc["relu", "mean"].notna().all()
    assert table1.loc["fourier", "paper_mean"].notna().all()
    assert set(pd.read_csv(tmp_path / "verdicts.csv")["verdict"]) == {"not judged"}


def test_trials_at_an_edited_preset_are_not_taken_for_the_authors(written, tmp_path):
    papers = "0.769(0.002)"
    assert papers in written().partition("## At the authors' hyperparameters\n")[2]
    path = tmp_path / "provenance/authors_cells.json"
    record = json.loads(path.read_text(encoding="utf-8"))
    record["config"]["presets"]["authors"]["covtype"]["relu"] = [0, 0]
    path.write_text(json.dumps(record))
    assert papers not in written().partition("## At the authors' hyperparameters\n")[2]


def test_one_run_s_verdict_on_claim_1_says_in_its_line_that_it_judges_one_search(
    written, tmp_path, capfd
):
    summary.print_results(tmp_path, with_verdicts=True)  # the published ones, over whole runs
    assert "Claim 1: undecided. ReLU" in capfd.readouterr().out
    assert "1. **holds**, judged on one grid search only · ReLU" in written()
    summary.print_results(tmp_path, with_verdicts=True)
    printed = capfd.readouterr().out
    assert "Claim 1: holds, judged on one grid search only. ReLU" in printed
    assert "Claim 2: holds. Fourier" in printed


def test_a_difference_from_the_paper_has_scipy_s_interval():
    for cell in closeness.table_cells(Results.load(PUBLISHED)):
        theirs = [cell.mean - cell.deviation, cell.mean + cell.deviation] * 5
        welch = stats.ttest_ind(cell.ours, theirs, equal_var=False).confidence_interval()
        assert cell.difference[1:] == pytest.approx(tuple(welch))


def test_the_distance_from_the_authors_curves():
    results = Results.load(PUBLISHED)
    assert len(results.sets_as_in_the_paper) == 7
    assert len(closeness.curve_distances(results)) == 14
    screen = results.screen.query("dataset == 'checkboard' and method == 'relu'")
    shifted = screen["log10_gamma"].map(authors.curve("checkboard", "relu")) + 0.01
    apart = closeness.curve_distances(replace(results, screen=screen.assign(accuracy=shifted)))
    assert apart == {("checkboard", "relu"): pytest.approx(0.01)}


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
