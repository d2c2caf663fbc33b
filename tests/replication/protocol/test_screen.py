"""The grid search, and the choice of the best grid point from its results."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold
from support import experiment

from randfeat._core import sgd
from randfeat._datasets.registry import load
from randfeat._errors import InputError
from randfeat._replication.protocol.choice import choose
from randfeat._replication.protocol.screen import SearchTask, folds, grid_search, units
from randfeat._replication.studies.paper.tables import rising_edges

DATA = load("sine", points=700).standardised()
WORK = units(experiment())


@pytest.fixture(scope="module")
def whole():
    return grid_search(DATA, experiment(), WORK)


def test_every_grid_point_of_every_fold_is_there_and_learns(whole):
    assert len(whole.drop_duplicates(["method", "log10_gamma", "log10_rate", "fold"])) == 36
    assert set(whole["status"]) == {"done"}
    assert whole.groupby("method")["accuracy"].max().min() > 0.9


def test_folds_partition_the_subset():
    splits = folds(experiment(), 630)
    subset = np.concatenate([held for _, held in splits])
    assert len(set(subset)) == len(subset) == 500
    for ours, theirs in zip(splits, KFold(3).split(subset), strict=True):
        assert [list(rows) for rows in ours] == [list(subset[rows]) for rows in theirs]


@pytest.mark.parametrize("cache_mb", [100, 0])
def test_no_held_out_row_is_trained_on(cache_mb):
    """One NaN among the training rows makes every model diverge."""
    train, _ = folds(experiment(), 630)[0]

    def statuses(poisoned):
        x = DATA.x_train.copy()
        x[poisoned] = np.nan
        data = replace(DATA, x_train=x, x_test=DATA.x_test * np.nan)
        rows = grid_search(data, experiment(cache_mb=cache_mb), [SearchTask("fourier", 0, 0.5)])
        return set(rows["status"])

    assert statuses(np.setdiff1d(np.arange(630), train)) == {"done"}
    assert statuses(train[:1]) == {"diverged"}


def test_a_grid_point_scores_the_same_alone_as_in_the_whole_search(whole):
    work = [SearchTask("relu", 2, 0.5), SearchTask("fourier", 1, -1.0)]
    rows = grid_search(DATA, experiment(log10_rate=[0]), work)
    assert len(rows.merge(whole)) == 2


def test_the_cache_budget_changes_no_accuracy(whole):
    pd.testing.assert_frame_equal(grid_search(DATA, experiment(cache_mb=0), WORK), whole)


def test_an_injected_divergence_is_marked_ranks_last_and_spoils_nothing(whole, monkeypatch):
    real = sgd.descend

    def with_a_nan_rate(source, targets, start, rates, *rest, **more):
        return real(source, targets, start, np.where(rates == 10, np.nan, rates), *rest, **more)

    monkeypatch.setattr(sgd, "descend", with_a_nan_rate)
    rows = grid_search(DATA, experiment(), WORK)
    hit = rows["log10_rate"] == 1
    assert list(rows["status"] == "diverged") == list(hit)
    assert rows.loc[hit, "accuracy"].isna().all()
    pd.testing.assert_frame_equal(rows[~hit], whole[~hit])
    assert choose(whole)["fourier"][1] == 1 != choose(rows)["fourier"][1]


def made_up(accuracies):
    """Invent the results of a 3 × 3 grid search with two folds.

    `accuracies` maps some (log10_gamma, log10_rate) to the two folds' accuracies. The rest are 0.5.
    """
    rows = [
        ("toy", "relu", gamma, rate, fold, accuracies.get((gamma, rate), (0.5, 0.5))[fold])
        for gamma in (0, 1, 2)
        for rate in (0, 1, 2)
        for fold in (0, 1)
    ]
    columns = ["dataset", "method", "log10_gamma", "log10_rate", "fold", "accuracy"]
    return pd.DataFrame(rows, columns=columns)


def test_one_diverged_fold_disqualifies_a_grid_point():
    assert choose(made_up({(1, 1): (1, np.nan), (2, 1): (0.6, 0.5)})) == {"relu": (2, 1)}
    with pytest.raises(InputError, match="toy with relu features diverged at every grid point"):
        choose(made_up({}).assign(accuracy=np.nan))


@pytest.mark.parametrize(
    ("accuracies", "axes"),
    [
        ({(1, 1): 0.9}, []),
        ({(1, 2): 0.9}, ["log10_rate"]),
        ({(0, 2): 0.9}, ["log10_gamma", "log10_rate"]),
        ({(1, 1): 0.8995, (2, 1): 0.9}, []),  # a plateau
    ],
)
def test_an_edge_is_noticed_where_accuracy_is_still_rising(accuracies, axes):
    assert rising_edges(made_up({point: (x, x) for point, x in accuracies.items()})) == axes


def test_noise_seldom_makes_an_edge_rise():
    assert rising_edges(made_up({(2, 1): (0.49, 0.6)})) == []
    flat, rng = (
        pd.concat([made_up({}), made_up({}).eval("fold = fold + 2")]),
        np.random.default_rng(0),
    )
    noisy = (flat.assign(accuracy=rng.normal(0.8, 0.03, len(flat))) for _ in range(40))
    assert sum(bool(rising_edges(rows)) for rows in noisy) <= 4
