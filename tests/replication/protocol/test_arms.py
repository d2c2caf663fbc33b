"""The studies that vary the experiment's settings (arms), from the config to the report."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import REPO, experiment, made, make, plan_of

from randfeat._core.design import Rows, design
from randfeat._core.families import FAMILIES
from randfeat._datasets.registry import load
from randfeat._errors import InputError
from randfeat._replication.protocol import training
from randfeat._replication.protocol.experiment import run_trials
from randfeat._replication.run.plan import all_upstream
from randfeat._replication.studies.ablations import sparse
from randfeat._replication.studies.ablations.plan import variant_arms
from randfeat._replication.studies.sweep.report import by_size
from randfeat._replication.studies.verdicts.compute import short_fits

DATA = load("sine", points=1000).standardised()
PINNED = experiment(pinned={"fourier": (0.5, 1), "relu": (0.5, 1)}).model_dump()
GRID_POINT = ["log10_gamma", "log10_rate"]
SEEDS = {"seeds": {"runs": {"synthetic": 2, "real": 2}}}
NO_VARIANTS = dict.fromkeys(plan_of(".").config.ablations.variants)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A folder that these tests share, so that the unchanged experiment is trained only once."""
    return tmp_path_factory.mktemp("arms")


def ablations(variants, **others):
    return {"ablations": {"variants": NO_VARIANTS | variants, **others}}


def accuracies(rows):
    return list(rows.sort_values(["method", "trial"])["accuracy"])


def test_further_trials_equal_table_1_s_trials_with_higher_numbers(folder):
    further = made(plan_of(folder), "more_trials.csv")
    longer = made(plan_of(folder, {"trials": 4}), "trials.csv")
    assert accuracies(further) == accuracies(longer.query("trial >= 2"))


@pytest.mark.parametrize("cache_mb", [100, 0])
def test_short_fits_change_only_the_zeros_and_run_in_random_order(cache_mb):
    rows = short_fits([PINNED | {"cache_mb": cache_mb}], 8, 100, 1, data=DATA)
    assert set(rows.groupby("round")["method"].nunique()) == {3}
    assert (list(rows["round"].unique()), set(rows["rows"])) == (list(range(8)), {100})
    assert rows.groupby("round")["method"].first().nunique() > 1
    nonzero = rows.groupby("method")["nonzero_fraction"].mean()
    assert nonzero["relu without zeros"] == 1
    assert nonzero["relu"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("table", "arm", "column", "value", "change"),
    [
        ("authors_cells.csv", {}, "dataset", "sine", {"pin": "authors"}),
        ("seeds.csv", SEEDS, "seed", 1, {"seed": 1}),
        ("seeds.csv", SEEDS, "seed", 0, {}),
        (
            "sweep.csv",
            {"sweep": {"n_features": [5], "train_rows": []}},
            *("n_features", 5, {"datasets": {"sine": {"n_features": 5}}}),
        ),
        *(
            ("ablations.csv", ablations({"mine": change}), "variant", "mine", change)
            for change in (
                {"training": {"start": "zeros"}},
                {"methods": ["orthogonal"]},
                {"pin": {"sine": {"fourier": [-1, 0], "relu": [-1, 0]}}},
            )
        ),
    ],
)
def test_an_arm_is_the_paper_s_run_under_its_settings(folder, table, arm, column, value, change):
    rows = made(plan_of(folder, arm), table)
    rows, alone = rows[rows[column] == value], made(plan_of(folder, change), "trials.csv")
    shared = ["method", "trial", *GRID_POINT, "accuracy"]
    assert rows[shared].to_numpy().tolist() == alone[shared].to_numpy().tolist() != []


def explain(**stages):
    groups = dict.fromkeys(plan_of(".").config.explain.groups)
    groups["mine"] = {"sets": ["sine"], "screen": {"each_set": {"subset": 800}}, "stages": stages}
    return SEEDS | {"explain": {"repeats": {"synthetic": 2}, "groups": groups}}


def test_a_stage_s_repeat_is_a_whole_run_and_the_baseline_is_that_of_seeds(folder):
    change = {"training": {"precondition": True}}
    by_seed = made(plan := plan_of(folder, explain(first=change, same=change)), "seeds.csv")
    trained = [job for job in make(plan, "results/explain.csv") if job.rule == "trials"]
    assert {e["arm"] for job in trained for e in job.arguments["experiments"]} == {
        "stage first 0",
        "stage first 1",
    }
    rows = made(plan, "explain.csv").set_index("stage")
    assert list(rows.loc["protocol", "accuracy"]) == list(by_seed.query("trial == 0")["accuracy"])
    assert list(rows.loc["first", "accuracy"]) == list(rows.loc["same", "accuracy"])
    alone = plan_of(folder, change, {"seed": 1, "trials": 1, "datasets": {"sine": {"subset": 800}}})
    expected = list(made(alone, "trials.csv")["accuracy"])
    assert list(rows.loc["first"].query("repeat == 1")["accuracy"]) == expected
    assert expected != list(rows.loc["protocol"].query("repeat == 1")["accuracy"])
    assert rows["weight_norm"].between(1, 1000.01).all()
    assert rows["edges"].str.fullmatch(r"\w+est log10_gamma, \w+est log10_rate").all()


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("share", [0.5, 0.99])
def test_sparse_fits_reach_the_weights_of_the_dense_one(n_classes, share):
    data = replace(DATA, y_train=np.arange(900) % n_classes)
    rng, settings = np.random.default_rng(0), experiment(radius=8)
    drawn = training.draw(settings, FAMILIES["relu"], rng, data, data.y_train)
    drawn = sparse.with_zeros(drawn, data.x_train, share)
    matrix = design(drawn.features, Rows.of(data.x_train))
    assert np.mean(matrix.whole() == 0) == pytest.approx(share, abs=1e-3)
    dense, *others = (fit(matrix, drawn, 3.0) for fit in sparse.FITS.values())
    for weights in others:
        np.testing.assert_allclose(weights, dense, atol=1e-3)


def test_an_arm_without_a_grid_search_keeps_the_paper_s_grid_points(folder):
    sweep = {"n_features": [5], "train_rows": [600], "screen_each_size": False}
    paper = made(plan := plan_of(folder, {"sweep": sweep}), "trials.csv")
    assert "screen" not in [job.rule for job in make(plan, "results/sweep.csv")]
    rows = made(plan, "sweep.csv")
    assert set(zip(rows.n_features, rows.train_rows, strict=True)) == {(5, 1350), (20, 600)}
    assert len(rows.merge(paper, on=["method", "trial", *GRID_POINT])) == len(rows) == 8


def test_fewer_training_rows_keep_the_test_part_whole():
    def run(rows, data=DATA):
        return run_trials([PINNED | {"train_rows": rows}], [range(2)], data=data)

    assert list(run(10**6)["accuracy"]) == list(run(None)["accuracy"])
    few, y_test = run(40), DATA.y_test.copy()
    assert set(zip(few["n_features"], few["train_rows"], strict=True)) == {(80, 40)}
    y_test[-1] = 1 - y_test[-1]
    changes = run(40, replace(DATA, y_test=y_test))["accuracy"] - few["accuracy"]
    assert list(changes.abs()) == pytest.approx([1 / 100] * 4)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([(10, 900), (30, 900), (80, 100)], {"n_features": [10, 30], "train_rows": [100]}),
        ([(80, 100), (80, 300)], {"train_rows": [100, 300]}),
        ([(10, 900)], {"n_features": [10]}),
    ],
)
def test_a_sweep_s_rows_are_grouped_by_the_size_that_varies(sizes, expected):
    rows = pd.DataFrame(sizes, columns=["n_features", "train_rows"]).assign(method="relu", trial=0)
    assert {size: list(part[size]) for size, part in by_size(rows).items()} == expected


def test_a_variant_runs_only_where_it_changes_something_and_has_a_baseline_like_itself():
    def variants(name, **overrides):
        arms = variant_arms(plan_of(".", {"only": name}, overrides).config)
        return {arm.columns["variant"]: arm.experiment for arm in arms}

    assert "checkboard 2 × 2" in variants("checkboard")
    assert "checkboard 2 × 2" not in variants("sine")
    assert variants("sine")["leaky ReLU"]["methods"] == ["relu"]
    assert "leaky ReLU" not in variants("sine", methods="fourier")
    assert "zero start" not in variants("sine", training={"start": "zeros"})
    assert variants("sine", pin="authors")["protocol"]["pinned"] == {}
    assert variants("adult", pin="authors")["zero start"]["pinned"]
    assert variants("adult")["zero start"]["searched_by"] == "paper"
    other = variants("adult", **ablations({"other": {"methods": "step"}}))["other"]
    assert other["searched_by"] == other["arm"]


def test_a_variant_may_read_another_file_and_is_told_of_a_set_that_is_not_run(tmp_path, capsys):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"x,y\n1,{name}\n")
    own = {"only": "mine,sine", "datasets": {"mine": {"file": str(tmp_path / "a.csv")}}}
    variant = {"datasets": {"mine": {"file": str(tmp_path / "b.csv")}, "sine": {"radius": 3}}}
    plan = plan_of(tmp_path, own, ablations({"b": variant}, screened=["mine"]))
    read = {job.places["file"] for job in all_upstream([plan.collect("ablations")]) if job.places}
    assert read == {str(tmp_path / "a.csv"), str(tmp_path / "b.csv")}
    assert "the variant 'b' is not run on sine" in capsys.readouterr().err


def test_a_test_fraction_is_refused_where_the_publisher_has_split():
    with pytest.raises(InputError, match=r"adult\.test_fraction: this set comes with its own"):
        plan_of(".", {"datasets": {"adult": {"test_fraction": 0.5}}})


RANGE = {"start": 0, "stop": 1, "step": 1}


@pytest.mark.parametrize(
    ("study", "overrides", "message"),
    [
        (
            "ablations",
            ablations({"x": {"trials": 3, "require_all": True}}),
            "variants.x.require_all: it would change nothing",
        ),
        (
            "ablations",
            ablations({"x": {"datasets": {"adult": {"log10_rate": [1]}}}}),
            "variants.x.datasets.adult.log10_rate: it would change nothing",
        ),
        (
            "ablations",
            ablations({"x": {"folds": 3}}, screened=[]),
            "variants.x.folds: it would change nothing on adult",
        ),
        (
            "ablations",
            ablations({"x": {"trials": 3, "datasets": {"adult": {"log10_gamma": RANGE}}}}),
            "variants.x.datasets.adult.log10_gamma: it would change nothing",
        ),
        (
            "ablations",
            ablations({"x": {"trials": 3, "families": {"t": {"features": "none.py:T"}}}}),
            "variants.x.families.t: it would change nothing",
        ),
        ("sweep", {"sweep": {"train_rows": [200]}}, "sweep.train_rows, on sine: 200 rows in 2"),
        ("sweep", {"sweep": {"n_features": [10**9]}}, "'sweep.n_features 1000000000' needs about"),
    ],
)
def test_a_setting_that_cannot_take_effect_is_refused_by_name(study, overrides, message):
    plan = plan_of(".", overrides)
    assert plan.collect("paper")  # which the study's fault does not concern
    with pytest.raises(InputError, match=re.escape(message)):
        plan.collect(study)


def test_arms_and_the_report_on_a_set_and_a_method_of_the_user_s(tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 2))
    pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": x[:, 0] > 0}).to_csv(tmp_path / "t.csv")
    shutil.copy(REPO / "examples/own-method/mine.py", tmp_path)
    grid = {"log10_gamma": [0], "log10_rate": [0], "n_features": 10}
    own = {
        "only": "mine",
        "methods": "tanh",
        "families": {"tanh": f"{tmp_path}/mine.py:Tanh"},
        "datasets": {"mine": {"file": f"{tmp_path}/t.csv", "target": "y", **grid}},
        "training": {"epochs": None},
        "sweep": {"n_features": [], "train_rows": [10]},
    }
    once = {"training": {"epochs": 1}}
    studies = ablations({"once": once}, screened=["mine"]) | SEEDS
    plan = plan_of(tmp_path, own, studies, asked=["ablations", "seeds", "sweep"])
    rows = made(plan, "ablations.csv").groupby("variant")["accuracy"].apply(list)
    assert rows["once"] == accuracies(made(plan_of(tmp_path, own, once), "trials.csv"))
    assert rows["once"] != rows["protocol"]
    assert set(made(plan, "sweep.csv")["train_rows"]) == {10}

    make(plan, "results/report.md")
    report = (tmp_path / "results/report.md").read_text(encoding="utf-8")
    assert "| dataset | seeds | tanh |\n| --- | --- | --- |\n| mine | 2 | 0." in report
    assert not re.search(r"ReLU|Fourier|Verdicts|Claim|--- \|\n\n|figure2", report)
