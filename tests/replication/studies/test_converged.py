"""The converged control of `explain` against scikit-learn, and the measure of a grid's edge."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from support import made, plan_of

from randfeat._core.design import Design
from randfeat._core.families import FAMILIES
from randfeat._core.features import draw_features
from randfeat._replication.protocol.choice import edge_gain
from randfeat._replication.run.report import draw
from randfeat._replication.studies.folder import RunFolder
from randfeat._solvers.logistic import fit_logistic


def test_given_the_covariance_the_solver_reaches_newton_s_optimum_under_a_tiny_penalty():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6000, 3)).astype(np.float32)
    y = np.sin(3 * x[:, 0]) * x[:, 1] + 0.3 * rng.normal(size=6000) > 0
    phi = draw_features(FAMILIES["relu"], rng, 3, 300)(x).numpy()
    exact = LogisticRegression(C=1e5, solver="newton-cholesky", tol=1e-8).fit(phi.astype(float), y)
    given = Design.of(phi), y[:, None].astype(float), np.ones(6000), 1e-5
    ours = fit_logistic(*given, covariance=np.cov(phi.T))[0]

    def objective(coef, intercept):
        margins = (2 * y - 1) * (phi @ coef.ravel() + intercept)
        return np.logaddexp(0, -margins).sum() + 0.5e-5 * np.sum(coef**2)

    assert objective(*ours) == pytest.approx(objective(exact.coef_, exact.intercept_), rel=1e-3)


def test_the_control_climbs_from_a_poor_middle_and_names_an_edge(tmp_path):
    groups = dict.fromkeys(plan_of(".").config.explain.groups)
    wide = {"log10_gamma": [-5, -4, -3, -2, -1, 0, 1], "log10_penalty": [-4, -3, -2, -1, 0]}
    strong = {"log10_gamma": [0], "log10_penalty": [3, 4, 5]}
    groups["mine"] = {
        "sets": ["sine"],
        "screen": {},
        "stages": {},
        "converged": {
            "stages": {"converged": {"each_set": {"n_features": 100}}},
            "grids": {"fourier": wide, "relu": strong},
        },
    }
    plan = plan_of(tmp_path, {"explain": {"repeats": {"synthetic": 2}, "groups": groups}})
    rows = made(plan, "converged.csv").set_index(["method", "repeat"])
    assert (rows.loc["fourier", "accuracy"] > 0.97).all()  # sine has no noise
    assert (rows.loc["fourier", "log10_gamma"] >= -1).all()
    assert list(rows.loc["relu", "edges"]) == ["lowest log10_penalty"] * 2
    assert list(rows.loc["fourier", "tighter_accuracy"].notna()) == [True, False]
    draw(RunFolder(tmp_path / "results", tmp_path / "figures", ["explain"]), ["explain_gaps"])
    gaps = pd.read_csv(tmp_path / "results/explain_gaps.csv").set_index("stage")
    expected = rows.loc["relu", "accuracy"].mean() - rows.loc["fourier", "accuracy"].mean()
    assert gaps.loc["converged", "gap"] == pytest.approx(expected)


def test_shifting_the_penalty_fits_the_same_model_as_a_grid_that_holds_the_shifted_value(tmp_path):
    def accuracy(penalty, shift):
        groups = dict.fromkeys(plan_of(".").config.explain.groups)
        grids = {"fourier": {"log10_gamma": [0], "log10_penalty": [penalty]}}
        control = {"stages": {"converged": {}}, "grids": grids, "log10_penalty_shift": shift}
        groups["mine"] = {"sets": ["sine"], "screen": {}, "stages": {}, "converged": control}
        plan = plan_of(tmp_path, {"explain": {"repeats": {"synthetic": 1}, "groups": groups}})
        return made(plan, "converged.csv")["accuracy"].item()

    assert accuracy(4, -4) == pytest.approx(accuracy(0, 0), abs=5e-4)
    assert accuracy(4, 0) < accuracy(0, 0) - 0.01


def test_an_edge_s_gain_is_over_the_best_inner_point():
    points = pd.DataFrame(
        itertools.product(range(4), range(3)), columns=["log10_gamma", "log10_rate"]
    )
    accuracy = 0.5 + 0.02 * points["log10_gamma"] - 0.1 * (points["log10_rate"] - 1).abs()
    assert edge_gain(points.assign(dataset="a", method="b", accuracy=accuracy)) == pytest.approx(
        0.02
    )
