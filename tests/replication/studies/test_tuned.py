"""The tuned track's rows, summary and figure."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from support import REPO

from randfeat._datasets.registry import load
from randfeat._replication.studies.folder import RunFolder
from randfeat._replication.studies.tuned.compute import run_method
from randfeat._replication.studies.tuned.peers import NystroemRidge
from randfeat._replication.studies.tuned.report import auto_table, draw, table
from randfeat._replication.studies.tuned.settings import TUNED, TunedSettings
from randfeat._tidy import write_csv

SINE = {"methods": ["fourier", "relu", "nystroem", "boosting"], "n_features": 10}
SINE |= {"fewer_features": [3, 10], "solver": "logistic", "pool": 3, "tuning_pool": 1}
SINE |= {"tol": 1e-3, "mem_mb": 1000}
STUDY = TunedSettings(
    trials=2, tuning_rows=300, threads=1, boosting_rounds=5, datasets={"sine": SINE}
)
DATA = load("sine", points=1000)


def run(method, data):
    return run_method(STUDY, STUDY.datasets["sine"], "sine", method, data, 0)


@pytest.fixture(scope="module")
def rows():
    return pd.concat(run(method, DATA) for method in SINE["methods"])


def test_every_method_gives_its_fits(rows):
    fits = rows.groupby("method")[["n_features", "trial"]].apply(lambda own: own.values.tolist())
    curve = [[3, 0], [10, 0], [10, 1]]
    assert dict(fits) == {"fourier": curve, "relu": curve, "nystroem": curve, "boosting": [[0, 0]]}
    assert rows.query("n_features != 3")["accuracy"].min() > 0.85


@pytest.mark.parametrize("method", SINE["methods"])
def test_the_test_labels_change_the_accuracy_and_nothing_else(rows, method):
    flipped = run(method, replace(DATA, y_test=1 - DATA.y_test))
    own = rows[rows["method"] == method]
    np.testing.assert_allclose(flipped["accuracy"], 1 - own["accuracy"])
    assert flipped["settings"].equals(own["settings"])


def test_auto_is_shown_apart_with_its_own_number_of_features(rows):
    auto = run("auto", DATA)
    assert auto["accuracy"].item() > 0.95
    both = pd.concat([rows, auto], ignore_index=True)
    assert table(both, {}) == table(rows.reset_index(), {})
    ((name, n_features, accuracy, _, boosting, _),) = auto_table(both).rows
    assert (name, accuracy) == ("sine", f"{auto['accuracy'].item():.4f}")
    assert int(n_features.replace(",", "")) > SINE["n_features"]
    assert float(boosting) == pytest.approx(rows["accuracy"].iloc[-1])


def test_the_blocked_peer_is_scikit_learns_pipeline():
    theirs = make_pipeline(Nystroem(gamma=1, n_components=4, random_state=0), RidgeClassifier(0.1))
    models = NystroemRidge(4, "none", 1, 0.1, 0), theirs
    scores = {m.fit(DATA.x_train, DATA.y_train).score(DATA.x_test, DATA.y_test) for m in models}
    assert len(scores) == 1


def test_the_summary_follows_validation_even_where_the_test_disagrees():
    records = [
        ("mnist", "relu", 2000, 0, 0.96, 1, 1, 0.9, ""),
        ("mnist", "relu", 2000, 1, 0.98, 1, 1, 0.9, ""),
        ("mnist", "relu", 500, 0, 0.5, 1, 1, 0.9, ""),
        ("mnist", "fourier", 2000, 0, 0.99, 1, 1, 0.8, ""),
        ("mnist", "nystroem", 2000, 0, 0.975, 1, 1, np.nan, ""),
        ("mnist", "boosting", 0, 0, 0.95, 1, 1, np.nan, ""),
        ("sine", "fourier", 20, 0, 0.997, 1, 1, 0.9, ""),
    ]
    assert table(pd.DataFrame(records, columns=TUNED), {"mnist": 0.951}).rows == [
        ["mnist", "2,000", "0.951", "0.9700(0.0100)", "0.9900", "0.9700", "0.9750", "0.9500"],
        ["sine", "20", "", "0.9970", "0.9970", "–", "–", "–"],
    ]


@pytest.mark.parametrize("count", [None, 0])
def test_the_figure_is_drawn_with_rows_and_without(rows, tmp_path, count):
    write_csv(tmp_path / "tuned.csv", rows[:count])
    (tmp_path / "provenance").mkdir()
    shutil.copy(REPO / "results/published/provenance/tuned.json", tmp_path / "provenance")
    draw(RunFolder(tmp_path, tmp_path / "figures", ["tuned"]))
    assert {path.name for path in (tmp_path / "figures").iterdir()} == {"tuned.pdf", "tuned.png"}
