"""The computations of the verdicts, the authors' cells, the sweep and the ablations."""

from dataclasses import replace

import pandas as pd
import pytest
from support import REPO, experiment

from randfeat._datasets.registry import load
from randfeat._run import config
from randfeat._studies.ablations.plan import tasks as ablations
from randfeat._studies.authors_cells.compute import pinned_trials
from randfeat._studies.paper.experiment import run_experiment
from randfeat._studies.paper.settings import SCREEN
from randfeat._studies.sweep.compute import run_size
from randfeat._studies.sweep.report import by_size
from randfeat._studies.verdicts.compute import more_trials, short_fits

DATA = load("sine", points=1000).standardised()
PINNED = experiment(pinned={"fourier": (0.5, 1), "relu": (0.5, 1)})
UNSCREENED = pd.DataFrame(columns=SCREEN)


@pytest.fixture(scope="module")
def ours():
    return run_experiment(DATA, PINNED, range(2))[1]


def test_further_trials_are_table_1_s_under_other_numbers(ours):
    further = more_trials(DATA, UNSCREENED, PINNED.model_dump(), [1, 2])
    assert len(further) == 4
    assert len(further.merge(ours)) == 2


@pytest.mark.parametrize("cache_mb", [100, 0])
def test_short_fits_change_only_the_zeros_and_run_in_random_order(cache_mb):
    rows = short_fits(DATA, UNSCREENED, PINNED.model_dump() | {"cache_mb": cache_mb}, 8, 100)
    assert set(rows.groupby("round")["method"].nunique()) == {3}
    assert (list(rows["round"].unique()), set(rows["rows"])) == (list(range(8)), {100})
    assert rows.groupby("round")["method"].first().nunique() > 1
    nonzero = rows.groupby("method")["nonzero_fraction"].mean()
    assert nonzero["relu without zeros"] == 1
    assert nonzero["relu"] == pytest.approx(0.5, abs=0.05)


def test_a_cell_that_our_screen_chose_alike_is_not_trained_again(ours):
    theirs = experiment(pinned={"fourier": (0.5, 1), "relu": (0, 0.5)})
    rows = pinned_trials(DATA, ours.assign(accuracy=-1), theirs.model_dump(), range(2))
    fresh = run_experiment(DATA, theirs, range(2))[1].query("method == 'relu'")
    assert list(rows["accuracy"]) == [-1, -1, *fresh["accuracy"]]


def test_a_sweep_changes_one_size_and_keeps_the_test_part_whole(ours):
    def run(size, value, data=DATA):
        return run_size(data, PINNED.model_dump(), size, value, 2, None)

    for same in (run("n_features", 80), run("train_rows", 10**6)):
        assert list(same["accuracy"]) == list(ours["accuracy"])
        assert set(zip(same["n_features"], same["train_rows"], strict=True)) == {(80, 900)}
    assert run("n_features", 1)["accuracy"].mean() < ours["accuracy"].mean() - 0.1
    few, y_test = run("train_rows", 40), DATA.y_test.copy()
    assert set(zip(few["n_features"], few["train_rows"], strict=True)) == {(80, 40)}
    y_test[-1] = 1 - y_test[-1]
    changes = run("train_rows", 40, replace(DATA, y_test=y_test))["accuracy"] - few["accuracy"]
    assert list(changes.abs()) == pytest.approx([1 / 100] * 4)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([(10, 900), (30, 900), (80, 100)], {"n_features": [10, 30], "train_rows": [100]}),
        ([(80, 100), (80, 300)], {"train_rows": [100, 300]}),
        ([(10, 900)], {"n_features": [10]}),
    ],
)
def test_a_sweep_s_rows_are_parted_by_the_size_that_varies(sizes, expected):
    rows = pd.DataFrame(sizes, columns=["n_features", "train_rows"]).assign(method="relu", trial=0)
    assert {size: list(part[size]) for size, part in by_size(rows).items()} == expected


def test_a_variant_runs_only_where_it_changes_something_and_has_a_baseline_like_itself():
    def runs(table, name, **overrides):
        tasks = ablations(config.load(REPO / "config.yaml", overrides))
        return [task.arguments for task in tasks if (task.table, task.dataset) == (table, name)]

    def variants(name, **overrides):
        trained = filter(None, runs("ablations.csv", name, **overrides))
        return {run["variant"]: run["settings"] for run in trained}

    assert "checkboard 2 × 2" in variants("checkboard")
    assert not {"checkboard 2 × 2", "protocol"} & set(variants("sine"))
    assert "leaky ReLU" not in variants("sine", methods="fourier")
    assert [run["settings"]["seed"] for run in runs("seeds.csv", "sine")] == list(range(20))
    assert variants("sine", pin="authors")["protocol"]["pinned"] == {}
    assert variants("adult", pin="authors")["zero start"]["pinned"]
