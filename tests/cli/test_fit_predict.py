"""`randfeat fit` and `randfeat predict`, as a user calls them."""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rich.text import Text
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score, r2_score

from docs import reference
from randfeat._cli import main
from randfeat._tabular.models import fitting, storage
from randfeat._tabular.reading.options import ReadOptions

QUICK = "--n-components 40 --gamma 0.3 --alpha 0.01"
COMMAND = [sys.executable, "-m", "randfeat"]


def table(rows, seed):
    rng = np.random.default_rng(seed)
    x, colour = rng.uniform(-3, 3, rows).round(2), rng.choice(["red", "blue"], rows)
    signal = x + (colour == "red") + rng.normal(0, 0.3, rows)
    label = np.array(["01", "NA", "=1+1"])[np.digitize(signal, [-1, 1])]
    codes = [f"{i:04}" for i in range(rows)]
    return pd.DataFrame({"id": codes, "x": x, "colour": colour, "signal": signal, "label": label})


def parse(output):
    return pd.read_csv(io.StringIO(output), dtype=str, keep_default_na=False)


def printed_values(output, measure):
    """Return the model's and the baseline's value of `measure` in a command's `output`."""
    return [float(word) for word in re.search(rf"^{measure} +(.*)", output, re.M)[1].split()]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    table(200, 0).to_csv(folder / "train.csv", index=False)
    table(100, 1).to_csv(folder / "test.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(f"fit train.csv --target label --drop signal --out model {QUICK}".split()) == 0
    return folder


@pytest.fixture
def run(prepared, tmp_path, monkeypatch, capsys):
    """Run a command line in a copy of the prepared folder, and return stdout and stderr."""
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        capsys.readouterr()
        found, output = main(shlex.split(line)), capsys.readouterr()
        assert found == status, output.err
        return output

    return run


def test_fit_prints_the_scores_of_the_model_that_it_saves(run):
    out, err = run(f"fit train.csv --target label --drop signal --test test.csv --out m {QUICK}")
    truth = table(100, 1)["label"]
    predicted = parse(run("predict m test.csv").out)["prediction"].str.lstrip("'")
    commonest = table(200, 0)["label"].mode()[0]
    accuracy = [accuracy_score(truth, predicted), np.mean(truth == commonest)]
    assert printed_values(out, "accuracy") == pytest.approx(accuracy, abs=1e-4)
    balanced = [balanced_accuracy_score(truth, predicted), 1 / 3]
    assert printed_values(out, "balanced accuracy") == pytest.approx(balanced, abs=1e-4)
    assert accuracy[0] > 0.8
    assert "Task: classification" in err
    assert "identifiers: 'id'" in err


def test_regression(run):
    out, err = run(f"fit train.csv --target signal --drop label --test test.csv --out m {QUICK}")
    predicted = parse(run("predict m test.csv").out)["prediction"].astype(float)
    explained = r2_score(table(100, 1)["signal"], predicted)
    assert printed_values(out, "R²")[0] == pytest.approx(explained, abs=1e-4)
    assert explained > 0.9
    assert "Task: regression" in err
    assert "no probabilities" in run("predict m test.csv --probabilities", status=1).err


def test_fit_tells_what_a_linear_model_scores_and_which_columns_matter(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(-1, 1, (900, 3)), columns=["noise", "slope", "bend"])
    frame["y"] = 4 * frame["bend"].abs() + frame["slope"]
    frame[:500].to_csv("a.csv", index=False)
    frame[500:].to_csv("b.csv", index=False)
    out = run("fit a.csv --target y --test b.csv --out m --n-components 100").out
    x, y = frame.drop(columns="y"), frame["y"]
    linear = LinearRegression().fit(x[:500], y[:500]).score(x[500:], y[500:])
    assert float(re.search(r"A linear model scores (\S+)", out)[1]) == pytest.approx(
        linear, abs=0.01
    )
    # Shuffling a term adds twice its variance to the error: 4/3 and 1/3 of a total of 5/3.
    drops = re.search(r"matter most .*: 'bend' (\S+), 'slope' (\S+)\.$", out, re.M).groups()
    assert [float(drop) for drop in drops] == pytest.approx([1.6, 0.4], rel=0.15)
    low, high = re.search(r"interval of the model's R²: (\S+) to (\S+)\.", out).groups()
    assert float(low) <= printed_values(out, "R²")[0] <= float(high)
    predicted = parse(run("predict m b.csv").out)["prediction"].astype(float)
    assert printed_values(out, "MAE")[0] == pytest.approx(
        np.abs(predicted - y[500:].values).mean(), 1e-3
    )


def test_two_classes_get_an_auc_and_score_repeats_what_fit_found(run):
    for name, seed in (("a.csv", 0), ("b.csv", 1)):
        frame = table(200, seed).eval("label = signal > 0").drop(columns="signal")
        frame.to_csv(name, index=False)
    fitted = run(f"fit a.csv --target label --test b.csv --out m {QUICK}").out
    shares = parse(run("predict m b.csv --probabilities").out)["probability_True"].astype(float)
    area = metrics.roc_auc_score(frame["label"], shares)
    assert printed_values(fitted, "AUC") == pytest.approx([area, 0.5], abs=1e-4)
    scored = run("score m b.csv").out
    for measure in ("accuracy", "balanced accuracy", "AUC"):
        assert printed_values(scored, measure)[0] == printed_values(fitted, measure)[0]
    assert re.search("The 95% interval.*", fitted)[0] in scored


def test_score_counts_confusions_also_of_an_unseen_label(run):
    frame = table(100, 1)
    frame.loc[:2, "label"] = ["new", "new", ""]
    frame.to_csv("b.csv", index=False)
    out, err = run("score model b.csv")
    predicted = parse(run("predict model b.csv").out)["prediction"].str.lstrip("'")
    labels = ["01", "=1+1", "NA", "new"]
    expected = metrics.confusion_matrix(frame["label"], predicted, labels=labels)
    header, *rows = (line.split() for line in out.splitlines()[-5:])
    assert header == [row[0] for row in rows] == labels
    assert [[int(count) for count in row[1:]] for row in rows] == expected.tolist()
    assert "scored on 99 rows" in out
    assert "1 row with no target" in err


def test_a_target_that_is_never_negative_is_not_predicted_so(run):
    frame = table(200, 0).eval("y = x + 3")[["x", "y"]]
    frame.to_csv("a.csv", index=False)
    Path("b.csv").write_text("x\n-5\n1\n")
    run("fit a.csv --target y --out m --n-components 40")
    predicted = parse(run("predict m b.csv").out)["prediction"].astype(float)
    assert predicted.tolist() == [0, pytest.approx(4, abs=0.1)]


@pytest.mark.parametrize("flag", ["--log-target", "--no-log-target", ""])
def test_a_skewed_target_is_learnt_by_its_logarithm_only_on_request(run, flag):
    multiplies = flag == "--log-target"
    a, b = np.random.default_rng(0).normal(size=(2, 300))
    frame = pd.DataFrame({"a": a if multiplies else np.exp(1.5 * a), "b": b})
    frame["y"] = np.exp(1.5 * a + b) if multiplies else frame["a"] + 0.01 * np.abs(b)
    frame.to_csv("a.csv", index=False)
    assert frame["y"].mean() > 2 * frame["y"].median()
    out, err = run(f"fit a.csv --target y --out m --n-components 40 {flag}")
    assert ("auto --log-target" in err) == multiplies != ("try --log-target" in err)
    assert printed_values(out, "R²")[0] > 0.95
    predicted = parse(run("predict m a.csv").out)["prediction"].astype(float)
    assert np.median(predicted / frame["y"]) == pytest.approx(1, abs=0.05)


def test_a_target_whose_logarithm_is_an_outlier_is_named(run):
    frame = pd.DataFrame({"a": np.random.default_rng(0).normal(size=100)})
    frame["y"] = np.r_[0, 1e-30, np.exp(frame["a"][2:])]
    frame.to_csv("a.csv", index=False)
    _, err = run("fit a.csv --target y --out m --features relu --n-components 20 --log-target")
    assert "1 target far from all the others" in err and "line 3 ('y' is 1e-30)" in " ".join(
        err.split()
    )


def test_outliers_are_named_by_line_and_never_by_encoded_row(run):
    frame = table(200, 0)[["x", "signal"]]
    frame.loc[:1] = [[200, 200.5], [300, 300.5]]  # a trend, of which the library would warn
    frame.to_csv("a.csv", index=False)
    Path("b.csv").write_text("x,signal\n1e9,1\n")
    err = run(f"fit a.csv --target signal --test b.csv --out m {QUICK}").err
    err += run("predict m b.csv").err + run("score m b.csv").err
    assert err.count("line 2 ('x' is 1e+09)") == 3
    assert "extreme values" not in err
    assert "X has outliers" not in err


def test_held_out_rows_have_no_say_in_tuning_but_are_in_the_saved_model(run, monkeypatch):
    fits, fit = [], fitting.RandomFeaturesClassifier.fit

    def watched(self, x, y, **order):
        fits.append((len(y), self.gamma, self.alpha))
        return fit(self, x, y, **order)

    monkeypatch.setattr(fitting.RandomFeaturesClassifier, "fit", watched)
    run("fit train.csv --target label --out m --n-components 20 --features relu")
    saved = storage.load(Path("m")).estimator
    assert fits == [(160, "auto", "auto"), (200, saved.gamma_, saved.alpha_)]


@pytest.mark.parametrize(
    ("given", "features"),
    [
        ({}, "auto"),
        ({"n_components": 50, "class_weight": "balanced"}, "auto"),
        ({"gamma": 1}, "relu"),
        ({"leak": 0.1}, "relu"),
        ({"solver": "sgd"}, "relu"),
        ({"features": "fourier"}, "fourier"),
    ],
)
def test_the_features_are_auto_unless_a_setting_applies_to_one_family(given, features):
    assert fitting.build("classification", 0, **given).features == features


def test_the_default_model_is_saved_whole_and_gives_probabilities(run):
    line = "fit train.csv --target label --drop signal --test test.csv --out m --n-components 40"
    out, err = run(line)
    assert "Settings: --features auto\n" in err
    found = parse(run("predict m test.csv --probabilities --features auto").out)
    accuracy = accuracy_score(table(100, 1)["label"], found["prediction"].str.lstrip("'"))
    assert printed_values(out, "accuracy")[0] == pytest.approx(accuracy, abs=1e-4)
    assert accuracy > 0.8
    np.testing.assert_allclose(found.iloc[:, 1:].astype(float).sum(axis=1), 1, atol=1e-5)


def test_the_same_command_gives_the_same_file(run):
    run(f"fit train.csv --target label --drop signal --out new/again {QUICK}")
    assert Path("new/again").read_bytes() == Path("model").read_bytes()


def test_predict_carries_columns_and_adds_probabilities(run):
    assert (
        run("predict model test.csv --probabilities --keep ID --keep label --out p.csv").out == ""
    )
    found = parse(Path("p.csv").read_text())
    shares = ["probability_01", "probability_=1+1", "probability_NA"]
    assert list(found) == ["id", "label", "prediction", *shares]
    assert found["id"].tolist() == table(100, 1)["id"].tolist()
    assert set(found["label"]) == {"01", "'=1+1", "NA"}
    np.testing.assert_allclose(found[shares].astype(float).sum(axis=1), 1, atol=1e-5)
    best = found[shares].astype(float).to_numpy().argmax(axis=1)
    assert found["prediction"].tolist() == [["01", "'=1+1", "NA"][i] for i in best]


def test_columns_are_matched_by_name_in_any_form(run):
    frame = table(100, 1)[["colour", "x"]].assign(prediction="old")
    frame.columns = [" Colour", "X ", "prediction"]
    frame.to_csv("other.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    found = parse(run("predict model other.csv --keep-all").out)
    assert list(found) == ["Colour", "X", "prediction (2)", "prediction"]
    assert found["prediction"].equals(parse(run("predict model test.csv").out)["prediction"])


@pytest.mark.parametrize(
    ("text", "flags", "rows"),
    [
        ("x,colour\n-3,red\n,\n\n3,green\n,\n", "", 4),
        ("x,colour\n-3,red\n,\n\n3,green\n,\n", "--skip-empty-rows", 2),
        ("x,colour\n,\n", "", 1),
        ("x,colour\n,\n", "--skip-empty-rows", 0),
        ("colour,x\nred,\nTotal,\n", "", 2),
        (",,,\n7,1.5,red,0\n", "", 2),
    ],
)
def test_one_row_for_each_input_row(run, text, flags, rows):
    Path("new.csv").write_text(text)
    assert len(parse(run(f"predict model new.csv {flags}").out)) == rows


def test_in_a_file_of_one_column_a_blank_line_is_a_row(run):
    run(f"fit train.csv --target label --drop signal --drop colour --out m {QUICK}")
    Path("new.csv").write_text('x\n-2,5\n\n2,5\n""\n\n')
    found = parse(run("predict m new.csv").out)["prediction"].tolist()
    assert found == ["01", "NA", "'=1+1", "NA"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit train.csv --target lable --out new", "did you mean 'label'?"),
        ("fit train.csv --target [bold]z[/] --out new", "no column '[bold]z[/]'"),
        ("fit train.csv --out new", "--target"),
        ("fit absent.csv --target label --out new", "cannot read absent.csv"),
        ("fit model --target label --out new", "model holds 'model.json'"),
        ("fit train.csv --target label --out ./train.csv", "overwrite an input"),
        ("fit train.csv --target label --out .", "is a folder"),
        ("fit train.csv --target label --out test.csv/new", "cannot write"),
        ("fit train.csv --target label --out new --n-components 999999999", "the limit here is"),
        ("fit train.csv --target label --out new --solver sgd --learning-rate -1", "learning_rate"),
        ("fit train.csv --target label --out new --alpha 0", "alpha above 0"),
        ("fit train.csv --target label --out new --delimiter ab", "--delimiter: give one"),
        ("fit train.csv --target label --out new --learning-rate 1", "needs --solver sgd"),
        ("fit train.csv --target label --out new --task regression", "is not a number"),
        ("fit train.csv --target signal --out new --solver logistic", "is for classification"),
        ("fit train.csv --target label --out new --group id --time x", "not both"),
        ("fit train.csv --target label --out new --features tanh", "is not a family"),
        ("fit train.csv --target label --out new --features step --leak 0.1", "does not apply"),
        ("fit train.csv --target label --out new --skip-rows 99999999999999999999", "--skip-rows"),
        ("fit train.csv --target label --out new --solver sgd --max-iter 999999999", "--max-iter"),
        ("fit train.csv --target signal --out new --log-target", "never negative"),
        ("fit train.csv --target label --out new --features auto --gamma 1", "--gamma does not"),
        ("score model words.csv", "needs: 'label'"),
        ("predict train.csv test.csv --out new", "not a randfeat model"),
        ("predict absent test.csv --out new", "absent: No such file"),
        ("predict model test.csv --out model", "overwrite an input"),
        ("predict model test.csv --out new --keep color", "did you mean 'colour'?"),
        ("predict model lacking.csv --out new", "needs: 'colour'; did you mean 'color'?"),
        ("predict model words.csv --out new", "line 3, column 'x': 'tall' is not a number"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(run, line, message):
    Path("lacking.csv").write_text("x,color\n1,red\n")
    Path("words.csv").write_text("x,colour\n1,red\ntall,red\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    out, err = run(line, status=1)
    assert (out, err.count("\n")) == ("", 1)
    assert err.startswith("error: ")
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [(KeyboardInterrupt, 130, "interrupted"), (MemoryError, 1, "out of memory")],
)
def test_a_run_cut_short_leaves_no_file(run, monkeypatch, fault, status, message):
    def fail(*_):
        raise fault

    monkeypatch.setattr(fitting.RandomFeaturesClassifier, "predict", fail)
    before = set(Path().iterdir())
    assert message in run("predict model test.csv --out new", status).err.splitlines()[-1]
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    "flags",
    [
        "--tagret x",
        "--target label --target signal",
        "--header --no-header",
        "--seed=1 --seed 1",
        "--gamma nan",
        "--leak nan",
        "--learning-rate inf",
        f"--n-components {10**400}",
        f"--pool {10**12}",
        f"--max-iter {10**30}",
    ],
    ids=lambda flags: flags[:24],
)
def test_a_wrong_flag_gets_one_line(run, flags):
    name = re.match("[a-z-]+", flags)[0]
    assert re.fullmatch(f"error: .*{name}.*\n", run(f"fit train.csv --out m {flags}", 2).err)


def test_groups_keep_a_model_from_scoring_on_subjects_that_it_knows(run):
    rng = np.random.default_rng(0)
    subject = np.arange(500) % 100
    frame = pd.DataFrame(rng.normal(size=(100, 6))[subject] + rng.normal(0, 0.02, (500, 6)))
    frame = frame.add_prefix("x").assign(who=subject, ill=rng.permutation(100)[subject] % 2)
    frame.to_csv("visits.csv", index=False)
    line = "fit visits.csv --target ill --out m --n-components 100"
    assert printed_values(run(f"{line} --drop who").out, "accuracy")[0] > 0.95
    assert printed_values(run(f"{line} --group who").out, "accuracy")[0] < 0.75


@pytest.mark.parametrize(("flag", "argument"), [("group", "groups"), ("time", "times")])
def test_tuning_is_told_of_groups_and_times(run, monkeypatch, flag, argument):
    told, fit = [], fitting.RandomFeaturesClassifier.fit

    def watched(self, x, y, **order):
        told.append({name: len(value) for name, value in order.items() if value is not None})
        return fit(self, x, y, **order)

    monkeypatch.setattr(fitting.RandomFeaturesClassifier, "fit", watched)
    run(f"fit train.csv --target label --{flag} id --out m {QUICK}")
    assert told == [{argument: 160}, {argument: 200}]


def test_one_huge_value_does_little_harm(run):
    for name, seed in (("train.csv", 0), ("test.csv", 1)):
        frame = table(200, seed)
        frame.loc[7, "x"] = 99999
        frame.to_csv(name, index=False)
    out, err = run(f"fit train.csv --target signal --drop label --test test.csv --out m {QUICK}")
    assert printed_values(out, "R²")[0] > 0.9
    assert err.count("line 9 ('x' is 99999)") == 2


def test_an_npz_file_needs_no_target_and_is_predicted_for_its_test_part(run):
    x = np.random.default_rng(0).integers(0, 60, (90, 2, 3), dtype=np.uint8)
    x[::2, 0] += 150
    y = np.arange(90) % 2
    np.savez("d.npz", x_train=x[:60], y_train=y[:60], x_test=x[60:], y_test=y[60:])
    np.savez("new.npz", x=x[60:].reshape(30, 6))
    assert "trained on 60 rows, scored on 30" in run(f"fit d.npz --out m {QUICK}").out
    for name in ("d.npz", "new.npz"):
        assert parse(run(f"predict m {name}").out)["prediction"].tolist() == ["0", "1"] * 15


FAMILY = """
import pathlib
import tensorflow as tf
from randfeat import FeatureFamily

pathlib.Path("imported").touch()

class Tanh(FeatureFamily):
    def draw(self, rng, n_inputs, n_features):
        return rng.standard_normal((n_inputs, n_features)), rng.standard_normal(n_features)

    def activation(self, z):
        return tf.tanh(z)
"""


def test_a_family_of_ones_own_runs_only_when_it_is_named(run, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(FAMILY)
    Path("other.py").write_text(FAMILY.replace("tf.tanh", "tf.sin"))
    run(f"fit train.csv --target label --drop signal --features mine.py:Tanh --out m {QUICK}")
    Path("imported").unlink()
    assert re.fullmatch(r"error: .*'Tanh'.*--features.*\n", run("predict m test.csv", 1).err)
    assert not Path("imported").exists()
    predicted = parse(run("predict m test.csv --features mine.py:Tanh").out)["prediction"]
    assert accuracy_score(table(100, 1)["label"], predicted.str.lstrip("'")) > 0.8
    assert "has changed" in run("predict m test.csv --features other.py:Tanh", 1).err
    assert "not with this one" in run("predict m test.csv --features relu", 1).err


def test_predict_loads_no_tensorflow_and_limits_the_other_threads(prepared):
    code = """
import sys, randfeat._cli
assert randfeat._cli.main("predict model test.csv --threads 1".split()) == 0
assert not {"tensorflow", "openpyxl"} & set(sys.modules)
import pyarrow, threadpoolctl
assert {pool["num_threads"] for pool in threadpoolctl.threadpool_info()} == {1}
assert pyarrow.cpu_count() == 1
"""
    free = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=prepared, env=free)
    assert len(output.splitlines()) == 101


def test_every_reading_option_is_a_flag_and_every_flag_is_documented(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    shown = Text.from_ansi(run("fit --help").out + run("predict --help").out).plain  # CI has colour
    flags = set(re.findall(r"--[a-z-]+", shown))
    assert {"--" + name.replace("_", "-") for name in ReadOptions.model_fields} <= flags
    assert flags - {"--help"} <= set(re.findall(r"--[a-z-]+", reference.commands()))


def test_help_loads_nothing_heavy():
    heavy = "{'numpy', 'pandas', 'pydantic', 'sklearn', 'tensorflow', 'snakemake'}"
    code = (
        f"import sys, randfeat._cli as c; c.main(['--help']); assert not {heavy} & {{*sys.modules}}"
    )
    assert "predict" in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.slow
def test_a_closed_pipe_and_tensorflow_are_quiet(prepared):
    reader, writer = os.pipe()
    os.close(reader)
    quiet = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    done = subprocess.run(
        [*COMMAND, "predict", "model", "test.csv"],
        cwd=prepared,
        env=quiet,
        stdout=writer,
        stderr=subprocess.PIPE,
        text=True,
    )
    os.close(writer)
    assert re.fullmatch(r"Read test\.csv: .*\n", done.stderr)


def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Predicting" in run("predict model test.csv").err


def test_score_names_outlying_targets_as_fit_does(run):
    frame = table(60, 1)
    frame.loc[:5, "signal"] = [2100, 2200, 2300, 2400, 2500, 2600]
    frame.to_csv("b.csv", index=False)
    fitted = run(f"fit train.csv --target signal --drop label --test b.csv --out m {QUICK}").err
    note = re.search(r"b\.csv has 6 targets far from .*line 2 \('signal' is 2100\).*", fitted)[0]
    assert note in run("score m b.csv").err


def test_the_interval_counts_groups_also_in_score_and_says_when_they_are_too_few(run):
    for name, seed, count in (("a.csv", 0, 20), ("b.csv", 1, 2)):
        table(100, seed).assign(who=np.arange(100) % count).to_csv(name, index=False)
    fitted = run(f"fit a.csv --target label --group who --test b.csv --out m {QUICK}").out
    for printed in (fitted, run("score m b.csv").out):
        assert "accuracy: none, since too few rows or groups" in printed


def test_out_replaces_only_a_file_of_its_own_kind(run):
    shutil.copy("model", "other")
    before = {name: Path(name).read_bytes() for name in ("other", "test.csv")}
    fit = f"fit train.csv --target label {QUICK} --out"
    assert "holds no model" in run(f"{fit} test.csv", 1).err
    for name in before:
        assert "holds no predictions" in run(f"predict model train.csv --out {name}", 1).err
    assert before == {name: Path(name).read_bytes() for name in before}
    run(f"{fit} other")
    for flags in ("--keep-all --probabilities", "", ""):
        run(f"predict model train.csv --out p.csv {flags}")


@pytest.mark.parametrize("first", ["<0.1,<0.1", "<0.1,", "kg,cm"])
def test_predict_drops_no_first_row_unless_training_had_a_second_heading(run, first):
    rows = "".join(f"{i / 7:.2f},{i % 5 / 3:.2f},{i / 3:.2f}\n" for i in range(40))
    Path("plain.csv").write_text(f"a,b,y\n{rows}")
    Path("new.csv").write_text(f"a,b\n{first}\n" + "1.5,0.5\n" * 12)
    run(f"fit plain.csv --target y --out m {QUICK}")
    out, err = run("predict m new.csv", 1)
    assert not out
    assert "line 2" in err


def test_single_quotes_and_a_short_header_are_named(run):
    rows = [(f"{i / 7:.3f}", f"{i % 5 / 3:.2f}", "pq"[i > 20]) for i in range(40)]
    Path("quoted.csv").write_text("".join("'" + "','".join(row) + "'\n" for row in rows))
    assert "single quotes" in run("fit quoted.csv --target last --out m", 1).err
    Path("short.csv").write_text("a,b\n" + "".join(",".join(row) + "\n" for row in rows))
    assert "short" in run("fit short.csv --target last --out m", 1).err.replace("short.csv", "")
