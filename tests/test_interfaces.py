"""Awkward tables get the same answer from every interface: estimators, commands and the workflow.

The first group of functions makes the tables, and the second scores a table through each interface.
"""

import contextlib
import io
import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from randfeat import RandomFeaturesClassifier, RandomFeaturesRegressor, compare_features
from randfeat._cli import main
from randfeat._replication.studies.comparison import compute
from randfeat._tabular.interface import read_coded_rows

pytestmark = pytest.mark.filterwarnings("ignore:. has outliers", "ignore:.*widen the grid")

ROWS, SIZE = 300, 60


class Table(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    #: What a model that is not misled scores on new rows, as the noise dictates.
    best: float
    groups: np.ndarray | None = None

    @property
    def has_classes(self):
        return self.y.dtype == bool


def smooth(rng, n):
    x = rng.uniform(0, 1, (n, 3))
    return Table(x, 3 * x[:, 0] + x[:, 1] + 0.1 * rng.normal(size=n), 0.988)


def duplicate_rows(rng, n):
    rows = np.arange(n) // 4
    return Table(rng.normal(size=(n, 3))[rows], (rng.random(n) < 0.5)[rows], 0.5)


def groups(rng, n):
    rows = np.arange(n) // 4
    x = rng.normal(size=(n, 3))[rows] + 0.01 * rng.normal(size=(n, 3))
    return Table(x, (rng.random(n) < 0.5)[rows], 0.5, rows)


def outlier(rng, n):
    table = smooth(rng, n)
    table.x[7, 0] = 999 if n == ROWS else table.x[7, 0]
    return table


def rare_flags(rng, n):
    x = rng.uniform(-1, 1, (n, 2))
    return Table(np.c_[x, rng.random((n, 30)) < 0.01], x[:, 0] * x[:, 1] > 0, 0.9)


def offset(rng, n):
    table = smooth(rng, n)
    return table._replace(x=table.x * [60, 1, 1] + [1.7e9, 0, 0])


def decimals(rng, n):
    table = smooth(rng, n)
    return table._replace(y=np.array([Decimal(f"{value:.2f}") for value in table.y]))


def estimator(table, new, _, features="relu"):
    kind = RandomFeaturesClassifier if table.has_classes else RandomFeaturesRegressor
    model = kind(features, n_components=SIZE, random_state=0)
    return model.fit(table.x, table.y, groups=table.groups).score(new.x, new.y)


def auto(table, new, file):
    return estimator(table, new, file, "auto")


def function(table, _, __):
    """Return the median score of `compare_features`, since an outlier can spoil a repeat."""
    options = {"n_components": SIZE, "repeats": 5, "groups": table.groups, "random_state": 0}
    return compare_features(["relu"], table.x, table.y, **options).scores["score"].median()


def saved(table, file):
    frame = pd.DataFrame(table.x).add_prefix("x").assign(y=table.y)
    frame.assign(**{} if table.groups is None else {"g": table.groups}).to_csv(file, index=False)
    return file


def command(table, line):
    arguments = line.split()
    if table.groups is not None:
        arguments += ["--group", "g"]
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(arguments) == 0
    return out.getvalue()


def fit(table, new, file):
    """Return the score of `randfeat fit`.

    A regression is scored on the `new` rows, since a held-out outlier would spoil its R².
    """
    out = command(table, f"fit {file} --target y --out m --features relu --n-components {SIZE}")
    if not table.has_classes:
        out = command(new, f"score m {saved(new, 'new.csv')}")
    return float(re.search(r"^(?:accuracy|R²) +(\S+)", out, re.M | re.I)[1].replace("−", "-"))


def compare(table, _, file):
    command(table, f"compare {file} --target y --out study --n-components {SIZE} --trials 5")
    return pd.read_csv("study/comparison.csv").query("method == 'relu'")["score"].median()


def workflow(table, _, file):
    design = {
        "dataset": "mine",
        "identity": 0,
        "seed": 0,
        "repeats": 5,
        "train_rows": 1500,
        "test_rows": 3000,
    }
    repeated = compute.repeats_of(*read_coded_rows(file, "y", None, None), design)
    spec = {"name": "relu", "features": "relu", "grid": {}}
    return compute.scores(repeated, spec, [SIZE], 1)["score"].median()


@pytest.mark.parametrize("make", [duplicate_rows, groups, outlier, rare_flags, offset, decimals])
def test_every_interface_scores_what_the_noise_allows(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, new = make(np.random.default_rng(0), ROWS), make(np.random.default_rng(1), 2000)
    interfaces = [estimator, auto, function, fit, compare]
    if table.has_classes and table.groups is None:
        interfaces.append(workflow)
    scores = {
        interface.__name__: interface(table, new, saved(table, "t.csv")) for interface in interfaces
    }
    # The held-out fifth is 60 rows, which are only 15 independent coin flips if they come in fours.
    if table.best == 0.5:
        within = 0.25
    elif table.has_classes:
        within = 0.12
    else:
        within = 0.03
    assert scores == pytest.approx(dict.fromkeys(scores, table.best), abs=within)
