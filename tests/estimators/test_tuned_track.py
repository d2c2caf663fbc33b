"""The tuned track's rows, summary and figure."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from randfeat._datasets.registry import load
from randfeat._experiments.formats import TUNED
from randfeat._studies.tuned.peers import NystroemRidge
from randfeat._studies.tuned.compute import run_unit
from randfeat._studies.tuned.report import draw, summary, table
from randfeat._studies.tuned.settings import Tuned

SINE = {"methods": ["fourier", "relu", "nystroem", "boosting"], "n_features": 10}
SINE |= {"fewer_features": [3, 10], "solver": "logistic", "pool": 3, "tuning_pool": 1}
SINE |= {"tol": 1e-3, "target": 0.9, "mem_mb": 1000}
STUDY = Tuned(trials=2, tuning_rows=300, threads=1, boosting_rounds=5, datasets={"sine": SINE})
DATA = load("sine", points=1000)


@pytest.fixture(scope="module")
def rows():
    return pd.concat(run_unit(STUDY, unit.dataset, unit.method, DATA, 0) for unit in STUDY.units())


def test_every_unit_gives_its_fits(rows):
    fits = rows.groupby("method")[["n_features", "trial"]].apply(lambda own: own.values.tolist())
    curve = [[3, 0], [10, 0], [10, 1]]
    assert dict(fits) == {"fourier": curve, "relu": curve, "nystroem": curve, "boosting": [[0, 0]]}
    assert rows.query("n_features != 3")["accuracy"].min() > 0.85


@pytest.mark.parametrize("method", SINE["methods"])
def test_the_test_labels_change_the_accuracy_and_nothing_else(rows, method):
    flipped = run_unit(STUDY, "sine", method, replace(DATA, y_test=1 - DATA.y_test), 0)
    own = rows[rows["method"] == method]
    np.testing.assert_allclose(flipped["accuracy"], 1 - own["accuracy"])
    assert flipped["settings"].equals(own["settings"])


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
    targets = {"sine": 0.997, "adult": 0.855, "mnist": 0.973}
    rows = pd.DataFrame(records, columns=TUNED)
    sets = summary(rows, targets).set_index("dataset")
    assert dict(sets["verdict"]) == {"sine": "met", "adult": "not run", "mnist": "missed"}
    numbers = sets.loc["mnist", ["ours", "ours_std", "trials", "paper_best", "boosting"]]
    assert numbers.tolist() == pytest.approx([0.97, 0.01, 2, 0.951, 0.95])
    assert not sets.loc["mnist", "beats_nystroem"]
    assert set(summary(None, targets)["verdict"]) == {"not run"}
    study = {"datasets": {name: {"target": target} for name, target in targets.items()}}
    assert table(rows[:-1], study, ["adult", "mnist"]).rows == [
        ["adult", "–", "0.846", "0.855", "–", "not run", "–", "–", "–", "–"],
        [
            "mnist",
            "2,000",
            "0.951",
            "0.973",
            "0.9700(0.0100)",
            "missed",
            "0.9900",
            "0.9700",
            "0.9750",
            "0.9500",
        ],
    ]


@pytest.mark.parametrize("present", [(True, False), (False, True), (False, False)])
def test_the_figure_is_drawn_from_whichever_tables_exist(rows, tmp_path, present):
    draw(*(rows if there else None for there in present), tmp_path / "tuned")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["tuned.pdf", "tuned.png"]
