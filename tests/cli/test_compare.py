"""`randfeat compare`, as a user calls it."""

import numpy as np
import pandas as pd
import pytest
from support import REPO

from randfeat._cli import main
from randfeat._replication.studies.paper.results import Results

X = np.random.default_rng(0).normal(size=(200, 2))
RADIUS = np.hypot(*X.T)
FRAME = pd.DataFrame({"u": X[:, 0], "v": X[:, 1], "ring": np.where(RADIUS > 1.2, "out", "in")})
OWN = """
import numpy as np
from randfeat import FeatureFamily

class Matern(FeatureFamily):  # a name that is built in too
    label = "line"

    def draw(self, rng, n_inputs, n_features):
        return rng.standard_normal((n_inputs, n_features)), np.zeros(n_features)

    def activation(self, z):
        return z
"""


def compare(frame, file, *flags):
    frame.to_csv(file, index=False)
    return main(["compare", str(file), "--target", "ring", "--out", str(file.parent), *flags])


def test_classes_get_the_paper_s_study_and_a_verdict(tmp_path, capsys):
    own = f"{REPO}/examples/own-method/mine.py:Tanh"
    assert compare(FRAME, tmp_path / "=rings_1.csv", "--trials", "2", "--features", own) == 0
    results, printed = Results.load(tmp_path), capsys.readouterr().out
    assert len(results.screen) == 3 * 5 * 15 * 12
    assert results.trials.groupby("method")["accuracy"].mean().min() > 0.85  # a line gets 0.6
    assert results.provenance["config"]["datasets"]["=rings_1"]["n_features"] == 200
    assert (tmp_path / "table1.csv").read_text().startswith("dataset,Fourier,ReLU,tanh\n")
    assert r"=rings\_1 &" in (tmp_path / "table2.tex").read_text()
    assert "Sensitivity to the bandwidth" in printed
    verdict = (tmp_path / "verdict.txt").read_text(encoding="utf-8")
    assert verdict in printed
    for pair in (
        "ReLU's accuracy minus Fourier's",
        "tanh's accuracy minus Fourier's",
        "minus ReLU's",
    ):
        assert pair in verdict
    assert verdict.count("The difference does not exceed the noise") == 3
    assert "each of 2 splits" in verdict and "160 training rows and N = 200" in verdict
    assert all((tmp_path / name).stat().st_size for name in ("figure1.png", "comparison.png"))


def test_a_numeric_target_gets_a_verdict_that_finds_a_real_gap(tmp_path, capsys):
    (tmp_path / "own.py").write_text(OWN)
    flags = ["--trials", "5", "--n-components", "30", "--features", f"{tmp_path}/own.py:Matern"]
    assert compare(FRAME.assign(ring=RADIUS), tmp_path / "radius.csv", *flags) == 0
    said = (
        "Fourier is more accurate, and the difference exceeds the noise: line's R² minus Fourier's"
    )
    assert said in capsys.readouterr().out
    means = pd.read_csv(tmp_path / "comparison.csv").groupby("method")["score"].mean()
    assert means["matern_own"] < 0.1 < 0.8 < means["fourier"]
    gaps = pd.read_csv(tmp_path / "comparison_differences.csv").set_index(["method", "against"])
    assert gaps["difference"]["matern_own", "relu"] == pytest.approx(
        means["matern_own"] - means["relu"]
    )
    assert not (tmp_path / "table1.csv").exists()


def test_duplicate_rows_reward_no_method_for_learning_them_by_heart(tmp_path):
    noise = FRAME[:40].assign(ring=np.random.default_rng(1).normal(size=40))
    flags = ["--trials", "2", "--n-components", "50"]
    assert compare(pd.concat([noise] * 4), tmp_path / "duplicates.csv", *flags) == 0
    assert pd.read_csv(tmp_path / "comparison.csv")["score"].max() < 0.3


def test_refusals(tmp_path, capsys):
    def refusal(name, *flags, frame=FRAME):
        assert compare(frame, tmp_path / name, *flags) == 1
        return capsys.readouterr().err

    for frame in (FRAME, FRAME.assign(ring=RADIUS)):
        assert "GB of memory" in refusal("a.csv", "--n-components", "1000000000", frame=frame)
    assert "there is no file" in refusal("a.csv", "--features", "absent.py:Tanh")
    assert "would overwrite an input" in refusal("comparison.csv")
    (tmp_path / "jobs").mkdir()
    assert "holds a run of the workflow" in refusal("a.csv")


def test_a_folder_ends_with_one_study_and_other_files_are_not_replaced(tmp_path, capsys):
    flags, regression = ["--trials", "2", "--n-components", "5"], FRAME.assign(ring=RADIUS)
    (tmp_path / "table1.md").write_text("mine")
    assert compare(regression, tmp_path / "radius.csv", *flags) == 1
    assert "table1.md that is not from `randfeat compare`" in capsys.readouterr().err
    assert (tmp_path / "table1.md").read_text() == "mine"
    (tmp_path / "verdict.txt").write_text("my notes")
    assert compare(regression, tmp_path / "radius.csv", *flags) == 1
    (tmp_path / "verdict.txt").write_text("The intervals cover the split, the draw and the tuning")
    assert compare(regression, tmp_path / "radius.csv", *flags) == 0
    assert not (tmp_path / "table1.md").exists()


def test_with_time_the_repeats_test_on_later_rows(tmp_path, capsys):
    day = np.arange(200)
    drifting = FRAME.assign(day=day, ring=X[:, 0] + day / 10)
    flags = ["--trials", "2", "--n-components", "10", "--time", "day", "--drop", "day"]
    assert compare(drifting, tmp_path / "days.csv", *flags) == 0
    assert pd.read_csv(tmp_path / "comparison.csv")["score"].max() < -2  # at random it is about 0
    assert "about 95%" in capsys.readouterr().out
