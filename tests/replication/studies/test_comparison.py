"""The study `comparison`: its tasks are called here as the workflow calls them."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from support import REPO, make, plan_of

from randfeat._datasets.registry import load
from randfeat._errors import InputError
from randfeat._home import DEFAULTS
from randfeat._replication.run import config as configs
from randfeat._replication.run.plan import all_upstream
from randfeat._replication.studies.comparison import compute, plan, report
from randfeat._replication.studies.folder import RunFolder
from randfeat._tidy import write_csv

EXAMPLE = REPO / "examples/own-method"
SMALL = {"n_components": [3, 30], "repeats": 3, "draws": 1, "train_rows": 50, "test_rows": 100}
SMALL |= {"exact_search_rows": 40, "kernel_error": {"n_components": [4, 64], "rows": 30}}


def configured(comparison, **top):
    return configs.load(DEFAULTS, {"only": "sine", "comparison": SMALL | comparison, **top})


def finished(folder, comparison, **top):
    own = {"comparison": SMALL | comparison, "datasets": {"sine": {"points": 600}}}
    make(plan_of(folder, own, top), "results/comparison.csv")
    return RunFolder(folder / "results", folder / "results", ["comparison"])


def section(run):
    return "".join(e.markdown() for e in report.exhibits(run) if not isinstance(e, str))


def test_the_tables_figures_and_section(tmp_path):
    layers = {"transformer": f"{tmp_path}/mine.py:TwoLayers", "grid": {"bias": ["1e-3"]}}
    source = (EXAMPLE / "mine.py").read_text(encoding="utf-8")
    source = source.replace('"tanh"', '"$t_1|"') + "\n    label = 'two layers'\n"
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    run = finished(
        tmp_path,
        {"methods": ["sobol", "nystroem"], "transformers": {"two_layers": layers}},
        methods=["tanh"],
        families={"tanh": {"features": f"{tmp_path}/mine.py:Tanh", "log10_gamma": [0]}},
    )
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
    gaps = pd.read_csv(run.results / "comparison_differences.csv").set_index(
        ["method", "n_components"]
    )
    means = scores.groupby(["method", "n_components"])["score"].mean()
    gap = gaps.loc["tanh", 30]
    assert gap["difference"] == pytest.approx(means["tanh", 30] - means["sobol", 30])
    cell = f"{100 * gap['difference']:+.1f}±{50 * (gap['high'] - gap['low']):.1f}"
    latex, shown = (
        (run.results / "comparison_differences.tex").read_text("utf-8"),
        section(run),
    )
    assert cell.replace("-", "$-$") in latex and r"\$t\_1\textbar{}" in latex
    assert cell.replace("-", "−") in shown
    overall = pd.read_csv(run.results / "comparison_overall.csv").set_index("method")
    assert overall.loc["tanh", "difference"] == pytest.approx(
        (means["tanh"] - means["sobol"]).mean()
    )
    assert r"| \$t\_1\| | 0." in shown and "| exact Gaussian kernel | 0." in shown
    assert all((run.figures / f"{name}.png").stat().st_size for name in plan.STUDY.figures)


@pytest.mark.parametrize("n_rows", [3, 0])
def test_one_method_without_a_kernel_or_no_data_still_draws(tmp_path, n_rows):
    layers = {"mine": f"{EXAMPLE}/mine.py:TwoLayers"}
    run = finished(tmp_path, {"methods": "mine", "transformers": layers, "n_components": [5]})
    write_csv(run.results / "comparison.csv", run.table("comparison.csv")[:n_rows])
    for draw in report.DRAWINGS.values():
        draw(run)
    assert pd.read_csv(run.results / "comparison_differences.csv").empty
    assert ("| mine | 0." in section(run)) == bool(n_rows)


def test_a_user_s_method_and_set_keep_a_name_that_a_newer_built_in_one_has(tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 2))
    pd.DataFrame(x, columns=["a", "b"]).assign(y=x[:, 0] > 0).to_csv(
        tmp_path / "t.csv", index=False
    )
    layers = {"pairs": f"{EXAMPLE}/mine.py:TwoLayers"}
    study = SMALL | {"datasets": ["letter"], "methods": ["sorf", "pairs"], "transformers": layers}
    settings = {"only": None, "comparison": study, "methods": ["sorf"]}
    settings["families"] = {"sorf": f"{EXAMPLE}/mine.py:Tanh"}
    settings["datasets"] = {"letter": {"file": f"{tmp_path}/t.csv", "target": "y"}}
    make(plan_of(tmp_path, settings), "results/comparison.csv")
    result = report.comparison(RunFolder(tmp_path / "results", tmp_path, ["comparison"]))
    assert result.labels == {"sorf": "tanh", "pairs": "pairs"}
    assert result.kernel_errors.empty and result.means["score"].max() > 0.9


def test_the_paper_needs_none_of_the_benchmark_s_further_sets(tmp_path):
    def sets_of(study):
        jobs = all_upstream([plan_of(tmp_path, {"only": None}).collect(study)])
        return {name for job in jobs for name in job.sets}

    further = {"letter", "magic", "protein", "power", "bike"}
    assert further < sets_of("comparison") and not further & (
        sets_of("paper") | sets_of("verdicts")
    )


def test_a_small_set_is_tested_on_a_fifth_and_its_intervals_allow_for_that():
    design = {
        "dataset": "sine",
        "identity": "sine",
        "seed": 0,
        "repeats": 10,
        "train_rows": 1500,
        "test_rows": 3000,
    }
    few = compute.repeats_of(*load("sine", points=600).all_rows(), None, design)
    assert {(len(train), len(test)) for train, test in few.parts} == {(480, 120)}
    assert few.overlap == pytest.approx(0.25)
    many = compute.repeats_of(*load("sine", points=45_000).all_rows(), None, design)
    assert (
        len(np.unique([np.r_[train.duplicates, test.duplicates] for train, test in many.parts]))
        == 45_000
    )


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


def test_the_manual_shows_the_example_s_files():
    page = (REPO / "docs/own-method.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```(?:python|yaml)\n(.*?)^```", page, re.M | re.S)
    for name, block in zip(("mine.py", "race.py", "mine.yaml"), blocks, strict=True):
        assert (EXAMPLE / name).read_text(encoding="utf-8").endswith(block)


def test_adding_or_editing_a_transformer_computes_it_alone(tmp_path):
    def jobs(**transformers):
        own = plan_of(tmp_path, {"comparison": {"transformers": transformers}})
        return set(own.paths(own.collect("comparison").upstream))

    shutil.copy(EXAMPLE / "mine.py", tmp_path)
    (tmp_path / "bias.txt").write_text("1")
    mine = {"transformer": f"{tmp_path}/mine.py:TwoLayers", "files": [f"{tmp_path}/bias.txt"]}
    added = jobs(mine=mine) - jobs()
    for file in ("mine.py", "bias.txt"):
        (tmp_path / file).write_text((tmp_path / file).read_text("utf-8") + "#", "utf-8")
        added |= jobs(mine=mine) - jobs()
    assert len(added) == 6 and all("/mine/" in path for path in added)  # a check and a job each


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
    design = {
        "dataset": "sine",
        "identity": "sine",
        "seed": 0,
        "repeats": 2,
        "train_rows": 50,
        "test_rows": 100,
    }
    spec = {"name": "mine", "features": f"{tmp_path}/line.py:Line", "grid": {"gamma": [1]}}
    repeated = compute.repeats_of(*data.all_rows(), None, design)
    assert compute.kernel_error(repeated, spec, [20_000], 20)["frobenius"].max() < 0.03
    exact, wide = (
        compute.exact_scores(repeated, spec, 50, 2),
        compute.scores(repeated, spec, [2000], 1),
    )
    np.testing.assert_allclose(exact["score"], wide["score"], atol=0.02)
    with pytest.raises(InputError, match="'mine' failed: its kernel must give one finite number"):
        compute.exact_scores(repeated, spec | {"features": f"{tmp_path}/line.py:Faulty"}, 50, 2)
