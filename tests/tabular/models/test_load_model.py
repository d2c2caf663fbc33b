"""`randfeat.load_model` predicts from a DataFrame as the command does from a file."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import randfeat
from randfeat._cli import main

FIXTURES = Path(__file__).parent / "version1"
rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "size": np.where(rng.random(120) < 0.1, np.nan, rng.normal(size=120).round(2)),
        "shop": rng.choice(np.array(["North", "Süd", None]), 120),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 900, 120), "D"),
        "member": rng.random(120) < 0.5,
        "floor": rng.choice([1, 2, 3], 120),
    }
)
SIGNAL = FRAME["size"].fillna(2) + FRAME["shop"].isna() + FRAME["member"] + FRAME["floor"]
pytestmark = pytest.mark.filterwarnings("ignore:DataFrame. imputed")


def fit(folder, y, *flags, header=True):
    """The loaded model, and the command's predictions for its training file."""
    table, model, out = (str(folder / name) for name in ("a.csv", "model", "out.csv"))
    FRAME.assign(y=y).to_csv(table, index=False, header=header)
    quick = ["--n-components", "40", "--gamma", "0.1", "--alpha", "0.01", "--categorical", "5"]
    assert main(["fit", table, "--target", "last", "--out", model, *quick]) == 0
    assert main(["predict", model, table, "--out", out, *flags]) == 0
    return randfeat.load_model(model), pd.read_csv(out)


@pytest.fixture(scope="module")
def regression(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("regression"), SIGNAL)


FORMS = {
    "as it is": FRAME,
    "nullable": FRAME.convert_dtypes(),
    "Arrow": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "objects": FRAME.astype(object),
    "categories": FRAME.astype("category"),
    "other types": FRAME.assign(day=FRAME["day"].dt.date, floor=FRAME["floor"] * 1.0),
    "text": FRAME.assign(day=FRAME["day"].dt.strftime("%d/%m/%Y")),
    "mixed": FRAME.assign(size=FRAME["size"].astype(object).fillna("?")),
    "renamed and reordered": FRAME.iloc[:, ::-1].rename(columns=str.upper).assign(z=[[1]] * 120),
    "indexed by date": FRAME.set_index("day"),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_frame_gets_the_commands_predictions(regression, form):
    model, printed = regression
    np.testing.assert_allclose(model.predict(FORMS[form]), printed["prediction"], rtol=1e-6)


@pytest.mark.parametrize("labels", [[-1, 1], [False, True], ["007", "NA"]])
def test_labels_keep_their_type_and_order(tmp_path, labels):
    y = np.array(labels, dtype=object)[(SIGNAL > 3).astype(int)]
    model, printed = fit(tmp_path, y, "--probabilities")
    assert [(label, type(label)) for label in model.classes_.tolist()] == [
        (label, type(label)) for label in labels
    ]
    assert np.mean(model.predict(FRAME) == y) > 0.85
    np.testing.assert_allclose(model.predict_proba(FRAME), printed.iloc[:, 1:], atol=1e-6)


def test_columns_without_names_are_matched_by_position(tmp_path):
    model, printed = fit(tmp_path, SIGNAL, header=False)
    with pytest.warns(UserWarning, match="matched by position"):
        found = model.predict(FRAME.set_axis(range(5), axis=1))
    np.testing.assert_allclose(found, printed["prediction"], rtol=1e-6)


def test_what_is_doubtful_warns_and_what_is_wrong_is_refused(regression):
    model, _ = regression
    with pytest.warns(UserWarning, match="unseen in training, in 'shop' .1 row: 'east'"):
        model.predict(FRAME[:1].assign(shop="East"))
    with pytest.raises(ValueError, match="lacks 1 column that the model needs: 'day'"):
        model.predict(FRAME.drop(columns="day"))
    with pytest.raises(ValueError, match="row 1, column 'size': 'tall' is not a number"):
        model.predict(FRAME[:2].assign(size=[1, "tall"]))
    with pytest.raises(ValueError, match="no probabilities"):
        model.predict_proba(FRAME)
    with pytest.raises(TypeError, match="DataFrame, not ndarray"):
        model.predict(FRAME.to_numpy())


def test_a_model_of_version_1_predicts_without_tensorflow():
    code = """
import sys, randfeat
assert "numpy" not in sys.modules
import numpy as np, pandas as pd
found = randfeat.load_model("regressor.model").predict(pd.read_csv("rows.csv"))
np.testing.assert_allclose(found, pd.read_csv("regressor.csv")["prediction"], atol=1e-4)
assert "tensorflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], cwd=FIXTURES, check=True)


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_model_reads_new_files_as_its_release_did(version):
    """The commits 4dcdbf6 and 7b99fee wrote these models.

    They took times in UTC, periods and 20230131 for numbers,
    NA for a missing value, and a workbook's _x000D_ for part of a category, which is now dropped.
    """
    folder = FIXTURES.with_name("older_readings")
    model = randfeat.load_model(folder / f"version{version}.model")
    frame = pd.read_parquet(folder / "rows.parquet")
    expected = pd.read_csv(folder / f"version{version}.csv")["prediction"]
    for rows in (frame, frame.assign(site=frame["site"].str.removesuffix("_x000D_"))):
        np.testing.assert_allclose(model.predict(rows), expected, atol=1e-4)


def test_periods_are_read_as_their_text_is(regression):
    model, printed = regression
    found = model.predict(FRAME.assign(day=FRAME["day"].dt.to_period("D")))
    np.testing.assert_allclose(found, printed["prediction"], rtol=1e-6)
