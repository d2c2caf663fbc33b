import copy
import subprocess
import sys

import pandas as pd
import pytest
from pydantic import ValidationError

from randfeat._presentation.figures import FigureFile
from randfeat._replication.studies.theory.compute import measure
from randfeat._replication.studies.theory.figure import draw
from randfeat._replication.studies.theory.report import against_bounds, ends
from randfeat._replication.studies.theory.settings import TheorySettings

TINY = {
    "universality": {
        "n_nodes": [2, 8],
        "trials": 1,
        "leak": 0.1,
        "fit_grid": 5,
        "test_grid": 7,
        "ridge": 1e-9,
    },
    "kernel": {"n_nodes": [2, 8], "trials": 1, "leak": 0.1, "grid": 2},
    "maurey": {
        "dimensions": [2],
        "n_nodes": [4, 64],
        "trials": 2,
        "n_atoms": 8,
        "radius": 1,
        "n_points": 20,
    },
    "composition": {
        "dimensions": [[2, 1, 1]],
        "epsilons": [0.5, 1],
        "mass_bound": 0.6,
        "trials": 2,
        "radius": 1,
        "n_points": 20,
    },
    "depth": {
        "widths": [2, 8],
        "trials": 1,
        "n_train": 20,
        "n_test": 20,
        "epochs": 1,
        "batch_size": 10,
        "rate": 0.01,
        "n_least_squares": 20,
        "ridge": 1e-6,
    },
    "learning_rate": {
        "n_samples": [4, 8],
        "n_features": [1, 2],
        "trials": 1,
        "dimension": 2,
        "radius": 5,
        "norm": 1,
        "delta": 0.05,
        "tolerance": 1e-4,
        "n_test": 20,
    },
}


def run(study, seed):
    parts = [{"target": t, "trial": 0} for t in ("daniely", "radial")] if study == "depth" else [{}]
    return pd.concat(measure(study, TINY[study], seed, **part) for part in parts)


@pytest.fixture(scope="module")
def tables():
    return {study: run(study, 0) for study in TheorySettings.model_fields}


@pytest.mark.parametrize("study", TINY)
def test_a_table_depends_on_the_seed_alone(tables, study):
    pd.testing.assert_frame_equal(run(study, 0), tables[study], check_exact=True)
    assert not run(study, 1).equals(tables[study])


def test_every_panel_is_drawn_and_described(tables, tmp_path):
    draw(tables, FigureFile(tmp_path / "theory"))
    assert (tmp_path / "theory.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "theory.pdf").read_bytes().startswith(b"%PDF")
    rows = ends(tables).rows
    panels = ["1a", "1b", "1c", "2", "3a", "4a", "4b", "5a", "5b"]
    assert sorted({row[0].split(",")[0] for row in rows}) == panels
    rows += against_bounds(tables).rows
    assert not any("nan" in entry for row in rows for entry in row)


@pytest.mark.parametrize(("bound", "share"), [(10, "0.50"), (2, "2.50")])
def test_the_summaries_follow_the_table(tables, bound, share):
    errors = {"n_nodes": [1, 1, 10, 10], "l2_error": [1, 7, 0.1, 0.7], "target_norm": 20}
    changed = tables | {"maurey": pd.DataFrame({"dimension": 2, **errors, "bound": bound})}
    assert against_bounds(changed).rows[0][1:3] == (share, f"{20 / bound:.2f}")
    assert ["dimension 2", "5 at 1", "0.5 at 10", "−1.00"] in [
        row[1:] for row in ends(changed).rows
    ]


@pytest.mark.parametrize(
    ("study", "key", "value"),
    [
        ("universality", "test_grid", 5),
        ("universality", "leak", 1),
        ("kernel", "n_nodes", [8]),
        ("maurey", "n_nodes", [8, 8]),
        ("maurey", "trials", 0),
        ("composition", "mass_bound", 0.5),
        ("composition", "dimensions", [[2, 1]]),
        ("composition", "dimensions", [[1, 2, 1]]),
        ("composition", "dimensions", [[2, 1, 1], [3, 2, 1]]),
        ("depth", "batch_size", 21),
        ("depth", "n_least_squares", 21),
        ("learning_rate", "radius", 3),
        ("learning_rate", "delta", 0.5),
    ],
)
def test_impossible_settings_are_refused(study, key, value):
    settings = copy.deepcopy(TINY)
    settings[study][key] = value
    with pytest.raises(ValidationError) as caught:
        TheorySettings(**settings)
    (error,) = caught.value.errors()
    assert key in f"{error['loc']} {error['msg']}"


def test_the_report_and_the_calculator_do_not_load_tensorflow():
    code = "import sys, randfeat.theory, randfeat._replication.studies.theory.report\n"
    code += "print('tensorflow' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
