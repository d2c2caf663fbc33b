"""Whole runs, the stages' gaps and the sparse fits, from made-up rows whose answers are known."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import REPO

from randfeat._datasets.registry import load, prepare
from randfeat._replication.run.report import draw
from randfeat._replication.studies.ablations.report import sparse_ratios
from randfeat._replication.studies.explain.gaps import gaps
from randfeat._replication.studies.folder import RunFolder, studies_in
from randfeat._replication.studies.seeds.runs import against_the_paper
from randfeat._validation import intervals


def test_a_prediction_interval_holds_one_more_value_19_times_in_20():
    values = np.random.default_rng(0).normal(size=(3000, 6))
    _, low, high = np.transpose([intervals.prediction(row[1:]) for row in values])
    assert np.mean((low < values[:, 0]) & (values[:, 0] < high)) == pytest.approx(0.95, abs=0.012)


@pytest.mark.parametrize(
    ("fourier", "relu", "within", "swapped"),
    [(0.816, 0.769, "yyy", "nnn"), (0.769, 0.816, "nnn", "yyy"), (0.80, 0.769, "nyn", "nnn")],
)
def test_the_paper_s_values_are_held_against_the_runs(fourier, relu, within, swapped):
    noise = 0.001 * np.random.default_rng(0).normal(size=(2, 5, 3))
    axes = {"method": ["fourier", "relu"], "seed": range(5), "trial": range(3)}
    index = pd.MultiIndex.from_product(axes.values(), names=axes)
    accuracy = (noise + np.reshape([fourier, relu], (2, 1, 1))).ravel()
    rows = pd.DataFrame({"dataset": "covtype", "accuracy": accuracy}, index).reset_index()
    table = against_the_paper(rows, ["covtype"])
    assert ["".join(np.where(table[c], "y", "n")) for c in ("within", "swapped")] == [
        within,
        swapped,
    ]
    width = 2 * stats.t.ppf(0.975, 4) * noise[0].mean(axis=1).std(ddof=1) * np.sqrt(1.2)
    assert table.eval("high - low")[0] == pytest.approx(width)


def test_a_stage_s_gap_and_its_change_are_paired_by_repeat():
    accuracy = np.random.default_rng(0).normal(size=(2, 2, 5))
    axes = {"stage": ["protocol", "other"], "method": ["fourier", "relu"], "repeat": range(5)}
    index = pd.MultiIndex.from_product(axes.values(), names=axes)
    known = {
        "dataset": "a",
        "accuracy": accuracy.ravel(),
        "train_cpu_seconds": np.repeat([2, 6], 10),
    }
    other = gaps(pd.DataFrame(known, index).reset_index()).iloc[1]
    gap = accuracy[:, 1] - accuracy[:, 0]
    assert (other.low, other.high) == pytest.approx(
        stats.ttest_1samp(gap[1], 0).confidence_interval()
    )
    change = stats.ttest_rel(gap[1], gap[0]).confidence_interval()
    assert (other.change_low, other.change_high, other.time_ratio) == pytest.approx((*change, 3))


def test_the_faster_sparse_product_is_set_against_the_dense():
    seconds = {
        0.5: {"dense": 1, "scipy": 3, "tensorflow": 9},
        0.99: {"dense": 4, "scipy": 3, "tensorflow": 2},
    }
    rows = pd.DataFrame(
        ("a", zeros, product, number, time)
        for zeros, times in seconds.items()
        for product, time in times.items()
        for number in range(2)
    ).set_axis(["dataset", "zeros", "product", "round", "train_cpu_seconds"], axis=1)
    found = [(round(ratio.estimate, 9), name) for ratio, name in sparse_ratios(rows).values()]
    assert found == [(3, "SciPy"), (0.5, "TensorFlow")]


def test_one_scale_keeps_the_columns_proportions():
    raw = load("strips", points=500).x_train
    scaled = prepare({"name": "strips", "points": 500, "scale_together": True}).x_train
    expected = (raw - raw.mean(axis=0)) / np.sqrt(raw.var(axis=0).mean())
    np.testing.assert_allclose(scaled, expected, atol=1e-5)


def test_the_studies_of_an_older_release_still_open(tmp_path):
    """The folder has some rows of each table that 4b6bc4c published. Never renew it."""
    source = REPO / "tests/released/studies"
    studies = studies_in(source)
    assert studies == ["paper", "seeds", "comparison", "ablations", "theory"]
    draw(RunFolder(tmp_path, tmp_path, studies, source=source))
    ours, theirs = (pd.read_csv(f / "comparison_differences.csv") for f in (tmp_path, source))
    np.testing.assert_allclose(ours["difference"], theirs["difference"], atol=1e-8)
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert "| sine | 3 | 0.99" in report
    assert re.findall(r"\*\*Not shown:\*\* (\S+)", report) == ["explain.csv,"]
