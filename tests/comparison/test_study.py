"""The study `comparison`: its tasks are called here as the workflow calls them."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from support import REPO, Run

from randfeat._datasets.registry import load
from randfeat._errors import InputError
from randfeat._run import config as configs
from randfeat._run import home
from randfeat._settings import merge
from randfeat._studies.comparison import compute, plan, report
from randfeat._studies.folder import RunFolder
from randfeat._tidy import write_csv

EXAMPLE = REPO / "examples/own-method"
SMALL = {"n_components": [3, 30], "repeats": 3, "train_rows": 50, "test_rows": 100}
SMALL |= {"exact_search_rows": 40, "kernel_error": {"n_components": [4, 64], "rows": 30}}


def configured(comparison, **top):
    return configs.load(home.DEFAULTS, {"only": "sine", "comparison": SMALL | comparison, **top})


def finished(config, folder, labels=()):
    data, tasks = load("sine", points=600).standardised(), list(plan.tasks(config))
    for table, columns in plan.TABLES.items():
        own = [task for task in tasks if task.table == table]
        parts = [getattr(compute, task.function)(data, **task.arguments) for task in own]
        rows = pd.concat([pd.DataFrame(columns=columns), *parts])
        write_csv(folder / table, rows[columns])
    (folder / "provenance").mkdir()
    (folder / "provenance/comparison.json").write_text(json.dumps({"labels": dict(labels)}))
    return RunFolder(folder, folder, ["comparison"])


def test_the_tables_figures_and_section(tmp_path):
    layers = {"transformer": f"{EXAMPLE}/mine.py:TwoLayers", "grid": {"bias": ["1e-3"]}}
    config = configured(
        {"methods": ["sobol", "nystroem"], "transformers": {"two_layers": layers}},
        methods=["tanh"],
        families={"tanh": {"features": f"{EXAMPLE}/mine.py:Tanh", "log10_gamma": [0]}},
    )
    run = finished(config, tmp_path, {"tanh": "$t_1|"})
    scores, exact, errors = map(run.table, plan.TABLES)
    assert list(scores["method"].unique()) == ["sobol", "nystroem", "tanh", "two_layers"]
    assert len(scores) == 4 * 2 * 3
    assert set(scores["overlap"]) == {0}
    for method, setting in (("tanh", "gamma=0.5 "), ("two_layers", "bias=0.001 ")):
        assert scores.loc[scores["method"] == method, "settings"].str.startswith(setting).all()
    assert list(exact["method"]) == ["fourier"] * 3  # one Gaussian machine, and none for tanh
    assert exact["score"].mean() > 0.85
    means = errors.pivot_table("frobenius", "n_components", "method")
    assert list(means) == ["nystroem", "sobol"]
    assert (means.loc[64] < means.loc[4] / 3).all()

    for draw in report.DRAWINGS.values():
        draw(run)
    gaps = pd.read_csv(tmp_path / "comparison_differences.csv").set_index(
        ["method", "n_components"]
    )
    means = scores.groupby(["method", "n_components"])["score"].mean()
    gap = gaps.loc["tanh", 30]
    assert gap["difference"] == pytest.approx(means["tanh", 30] - means["sobol", 30])
    cell = f"{100 * gap['difference']:+.1f}±{50 * (gap['high'] - gap['low']):.1f}"
    latex, section = (
        (tmp_path / "comparison_differences.tex").read_text("utf-8"),
        report.section(run),
    )
    assert cell.replace("-", "$-$") in latex and r"\$t\_1\textbar{}" in latex
    assert cell.replace("-", "−") in section
    assert r"| Nystroem | \$t\_1\| | two\_layers | exact Gaussian |" in section
    assert all((tmp_path / f"{name}.png").stat().st_size for name in report.DRAWINGS)


@pytest.mark.parametrize("n_rows", [3, 0])
def test_one_method_without_a_kernel_or_no_data_still_draws(tmp_path, n_rows):
    layers = {"mine": f"{EXAMPLE}/mine.py:TwoLayers"}
    config = configured({"methods": "mine", "transformers": layers, "n_components": [5]})
    run = finished(config, tmp_path)
    write_csv(tmp_path / "comparison.csv", run.table("comparison.csv")[:n_rows])
    for draw in report.DRAWINGS.values():
        draw(run)
    assert pd.read_csv(tmp_path / "comparison_differences.csv").empty
    assert ("Mean test accuracy at N = 5." in report.section(run)) == bool(n_rows)


def test_a_small_set_is_tested_on_a_fifth_and_its_intervals_allow_for_that():
    design = {"dataset": "sine", "seed": 0, "repeats": 10, "train_rows": 1500, "test_rows": 3000}
    _, splits, _ = compute.pooled(load("sine", points=600), design)
    assert {(len(train), len(test)) for train, test in splits.repeats} == {(480, 120)}
    assert splits.overlap == pytest.approx(0.25)
    _, splits, _ = compute.pooled(load("sine", points=45_000), design)
    assert len(np.unique([np.concatenate(split) for split in splits.repeats])) == 45_000


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": ["rbf"]}, "comparison.methods: 'rbf' is not one of"),
        ({"transformers": {"relu": "a.py:B"}}, "transformers.relu: another method has that name"),
        ({"transformers": {"a": "absent.py:B"}}, "transformer absent.py:B .* there is no file"),
        ({"repeats": 1}, "comparison.repeats"),
    ],
)
def test_bad_settings_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        configured(changes)


def test_a_family_may_have_the_name_of_one_that_was_built_in_later():
    spec = f"{EXAMPLE}/mine.py:Tanh"
    config = configured({}, methods=["sobol"], families={"sobol": spec})
    own = [task for task in plan.tasks(config) if task.methods == ["sobol"]]
    assert [task.users_code for task in own] == [[spec]] * 3


def test_the_manual_shows_the_example_s_files():
    page = (REPO / "docs/own-method.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```(?:python|yaml)\n(.*?)^```", page, re.M | re.S)
    for name, block in zip(("mine.py", "race.py", "mine.yaml"), blocks, strict=True):
        assert (EXAMPLE / name).read_text(encoding="utf-8").endswith(block)


@pytest.mark.slow
def test_adding_or_editing_a_transformer_computes_it_alone(tmp_path):
    shutil.copy(EXAMPLE / "mine.py", tmp_path)
    run = Run(tmp_path, {"comparison": SMALL | {"methods": "relu"}})
    run("results/comparison.csv")
    example = yaml.safe_load((EXAMPLE / "mine.yaml").read_text(encoding="utf-8"))["comparison"]
    run.overrides = merge(run.overrides, {"comparison": {"transformers": example["transformers"]}})
    first = {path for path in run.planned("comparison") if "/jobs/" in path}
    (tmp_path / "mine.py").write_text((EXAMPLE / "mine.py").read_text("utf-8") + "#", "utf-8")
    second = {path for path in run.planned("comparison") if "/jobs/" in path}
    assert len(first) == len(second) == 1
    assert first != second
    assert all("/two_layers/" in path for path in first | second)


LINE = """
import numpy as np
from randfeat import FeatureFamily

class Line(FeatureFamily):
    def draw(self, rng, n_inputs, n_features):
        return rng.standard_normal((n_inputs, n_features)), np.ones(n_features)

    def activation(self, z):
        return z

    def kernel(self, x, y, gamma):
        return gamma * x @ y.T + 1

class Faulty(Line):
    def kernel(self, x, y, gamma):
        return np.ones(len(x))
"""


def test_a_user_s_kernel_is_what_the_features_approach(tmp_path):
    (tmp_path / "line.py").write_text(LINE)
    data = load("sine", points=300)
    design = {"dataset": "sine", "seed": 0, "repeats": 2, "train_rows": 50, "test_rows": 100}
    spec = {"name": "mine", "features": f"{tmp_path}/line.py:Line", "grid": {"gamma": [1]}}
    assert compute.kernel_error(data, design, spec, [20_000], 20)["frobenius"].max() < 0.03
    exact, wide = (
        compute.exact_scores(data, design, spec, 50),
        compute.scores(data, design, spec, [2000]),
    )
    np.testing.assert_allclose(exact["score"], wide["score"], atol=0.02)
    with pytest.raises(InputError, match="'mine' failed: its kernel must give one finite number"):
        compute.exact_scores(data, design, spec | {"features": f"{tmp_path}/line.py:Faulty"}, 50)
