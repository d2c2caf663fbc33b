"""The study `explain`: its minimiser, its stages, and what its report says."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression
from support import REPO, SMALL

from randfeat._core.families import FAMILIES
from randfeat._core.features import draw_features
from randfeat._datasets.registry import load
from randfeat._run import config as configs
from randfeat._run import home
from randfeat._studies.explain import compute, effects, plan, report, sentences
from randfeat._studies.explain.admm import minimise_within
from randfeat._studies.folder import RunFolder
from randfeat._studies.theory.minimiser import minimise_risk
from randfeat._tidy import write_csv

STAGES = ["sgd", "radius", "free", "wide", "exact"]
SIZES = {"repeats": 2, "train_rows": 400, "test_rows": 300, "screened_folds": 1, "widening": 5}


def problem(n_rows, n_features, n_classes):
    """Features whose scales span three decades, as SGD's do, and noisy labels."""
    rng = np.random.default_rng(0)
    normal = rng.standard_normal((n_rows, n_features))
    scores = normal[:, :n_classes] + rng.gumbel(size=(n_rows, n_classes))
    return normal * np.logspace(-3, 0, n_features), scores.argmax(axis=1)


@pytest.mark.parametrize("shape", [(300, 110), (60, 110)])
def test_the_least_hinge_loss_is_that_which_the_barrier_method_proves(shape):
    features, labels = problem(*shape, 2)
    signs, radii = 2.0 * labels - 1, np.array([1.0, 100.0])
    found = minimise_within("hinge", features, signs[:, None], radii)
    for radius, (weights,) in zip(radii, found, strict=True):
        least = minimise_risk("hinge", features, signs, radius, 1e-6).weights
        ours, theirs = (np.maximum(0, 1 - signs * (features @ c)).mean() for c in (weights, least))
        assert np.linalg.norm(weights) <= radius * 1.001
        assert ours == pytest.approx(theirs, abs=2e-3) or ours < 0.01


def test_a_barrier_method_that_finds_no_proof_does_not_end_the_study(monkeypatch):
    features, labels = problem(200, 10, 2)
    given = "hinge", features, 2.0 * labels[:, None] - 1, np.array([1.0])
    proven = minimise_within(*given)
    monkeypatch.setattr("randfeat._studies.theory.minimiser._MAX_STEPS", 1)
    with pytest.warns(RuntimeWarning, match="ADMM took over"):
        unproven = minimise_within(*given)
    margins = np.vstack([unproven[0], proven[0]]) @ features.T * (2 * labels - 1)
    ours, least = np.maximum(0, 1 - margins).mean(axis=1)
    assert ours == pytest.approx(least, abs=2e-3)


def test_a_radius_that_does_not_bind_gives_the_linear_programme_s_loss():
    features, labels = problem(200, 10, 2)
    signs = 2.0 * labels - 1
    least = optimize.linprog(
        np.r_[np.zeros(10), np.full(200, 1 / 200)],
        np.hstack([-signs[:, None] * features, -np.eye(200)]),
        -np.ones(200),
        bounds=[(None, None)] * 10 + [(0, None)] * 200,
    ).fun
    ((weights,),) = minimise_within("hinge", features, signs[:, None], np.array([1e6]))
    assert np.maximum(0, 1 - signs * (features @ weights)).mean() == pytest.approx(least, abs=2e-3)


def test_a_sample_that_a_small_ball_separates_is_fitted_in_every_larger_one():
    features = np.random.default_rng(0).standard_normal((100, 5))
    signs = np.sign(features[:, 0])
    features[:, 0] += signs
    found = minimise_within("hinge", features, signs[:, None], np.array([0.1, 10, 1e6]))
    losses = np.maximum(0, 1 - signs * (found[:, 0] @ features.T)).mean(axis=1)
    assert losses[0] > 0.5 and losses[1:].max() <= 1e-3


def test_the_least_cross_entropy_is_scikit_learn_s_at_the_same_norm():
    features, labels = problem(200, 10, 3)
    theirs = LogisticRegression(C=1e5, fit_intercept=False, solver="newton-cg", tol=1e-10)
    coef = theirs.fit(features, labels).coef_
    radii = np.array([np.linalg.norm(coef)])
    (weights,) = minimise_within("softmax", features, np.eye(3)[labels], radii)
    chances = special.softmax(features @ weights.T, axis=1)
    np.testing.assert_allclose(chances, theirs.predict_proba(features), atol=0.01)


def test_a_separable_sample_gets_nearly_the_widest_margin_and_not_just_any_fit():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((150, 5))
    features = np.cos(x @ rng.normal(0, 0.3, (5, 150)) + rng.uniform(0, np.pi, 150)) / np.sqrt(150)
    labels = x[:, :3].argmax(axis=1)
    (weights,) = minimise_within("softmax", features, np.eye(3)[labels], np.array([1e6]))
    theirs = LogisticRegression(C=1e5, fit_intercept=False, solver="newton-cg", tol=1e-10)
    coef = theirs.fit(features, labels).coef_
    assert np.array_equal((features @ weights.T).argmax(axis=1), labels)
    assert np.vdot(weights, coef) / np.linalg.norm(weights) / np.linalg.norm(coef) > 0.97


def test_more_features_begin_with_those_that_sgd_had():
    family, rng = FAMILIES["relu"], np.random.default_rng(0)
    first, x = draw_features(family, rng, 2, 4), rng.standard_normal((30, 2))
    wide = np.asarray(compute.widened(first, 12, rng).at(1.0)(x.astype(np.float32)))
    expected = np.maximum(x @ np.asarray(first.weights) + np.asarray(first.biases), 0)
    assert wide.shape == (30, 12)
    np.testing.assert_allclose(wide[:, :4], expected / np.sqrt(12), atol=1e-6)


def folder_with(rows, folder, config=None):
    config = config or configs.load(home.DEFAULTS, {})
    shutil.copytree(REPO / "results/published", folder, dirs_exist_ok=True)
    write_csv(folder / "explain.csv", rows)
    record = {"config": config.model_dump(mode="json")}
    (folder / "provenance/explain.json").write_text(json.dumps(record))
    return RunFolder(folder, folder, ["explain", "sweep"])


def test_the_stages_of_a_method_with_a_kernel_and_of_one_without(tmp_path):
    overrides = {"only": "sine", "datasets": {"sine": SMALL}, "explain": {"synthetic": SIZES}}
    own = {"tanh": f"{REPO}/examples/own-method/mine.py:Tanh"}
    config = configs.load(home.DEFAULTS, overrides | {"methods": "relu,tanh", "families": own})
    data = load("sine", points=1500).standardised()
    rows = pd.concat(compute.stages(data, **task.arguments) for task in plan.tasks(config))
    assert list(rows["stage"]) == 2 * STAGES + 2 * STAGES[:-1]
    assert list(rows["n_features"][:5]) == [20, 20, 20, 100, 0]
    assert rows.loc[rows["stage"] == "radius", "settings"].str.endswith("radius=1000").all()
    assert rows.loc[rows["stage"] != "sgd", "accuracy"].min() > 0.9

    rows = rows.replace({"method": {"tanh": "fourier"}})  # which has a row in Table 1
    run = folder_with(rows[plan.STUDY.tables["explain.csv"]], tmp_path, config)
    report.draw(run)
    assert (tmp_path / "explain.png").stat().st_size
    table_1 = run.paper.trials.query("dataset == 'sine' and method == 'relu'")["accuracy"].mean()
    means = rows[rows["method"] == "relu"].groupby("stage")["accuracy"].mean()[STAGES]
    assert " | ".join(f"{mean:.3f}" for mean in (table_1, *means)) in report.section(run)
    assert not report.findings(run)  # only one of the two has an exact kernel


@pytest.mark.parametrize(("last", "count"), [("free", 3), ("wide", 4)])
def test_the_stages_can_end_early(tmp_path, last, count):
    sizes = SIZES | {"last_stage": last}
    overrides = {"only": "sine", "datasets": {"sine": SMALL}, "explain": {"synthetic": sizes}}
    config, data = configs.load(home.DEFAULTS, overrides), load("sine", points=1500).standardised()
    rows = pd.concat(compute.stages(data, **task.arguments) for task in plan.tasks(config))
    assert list(rows["stage"]) == 4 * STAGES[:count]
    run = folder_with(rows[plan.STUDY.tables["explain.csv"]], tmp_path, config)
    report.draw(run)
    assert f"| sine | 2 | 400 | 300 | 20 | {100 if last == 'wide' else 20} |" in report.section(run)
    assert len(list(sentences.on_the_gaps(run))) == 1


def invented(gaps, noise=0.002, dataset="covtype"):
    """Ten repeats in which ReLU is so much more accurate than Fourier at each stage."""
    rng = np.random.default_rng(0)
    rows = [
        (dataset, method, stage, repeat, 0.8 + gap * (method == "relu") + rng.normal(0, noise))
        for method in ("fourier", "relu")
        for repeat in range(10)
        for stage, gap in zip(STAGES, gaps, strict=False)
    ]
    table = pd.DataFrame(rows, columns=["dataset", "method", "stage", "repeat", "accuracy"])
    return table.assign(test_rows=10**6, overlap=0.0, n_features=100, edges="")


def test_a_gap_has_the_paired_interval_of_scipy_with_bonferroni_s_correction():
    rows = invented([-0.05, 0, 0, 0, 0])
    after_sgd = rows[rows["stage"] == "sgd"].pivot(columns="method", index="repeat")["accuracy"]
    paired = stats.ttest_rel(after_sgd["relu"], after_sgd["fourier"])
    gap = effects.gaps(rows).iloc[0]
    assert (gap["low"], gap["high"]) == pytest.approx(paired.confidence_interval(1 - 0.05 / 5))


def test_shared_rows_widen_a_stage_s_interval_as_nadeau_and_bengio_say():
    repeats = invented([0]).query("method == 'relu'").assign(overlap=0.25)
    error = repeats["accuracy"].std() * np.sqrt(1 / 10 + 0.25)
    expected = stats.t.interval(0.95, 9, repeats["accuracy"].mean(), error)
    assert effects.mean_accuracy(repeats)[1:] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("gaps", "noise", "fate"),
    [  # Table 1's gap on covtype is −0.037.
        ([-0.04, 0, 0, 0, 0], 0.002, "narrows with the loss minimised"),
        ([-0.04, 0, 0], 0.002, "narrows with the loss minimised"),
        ([-0.04, -0.01, -0.01, 0, 0], 0.002, "narrows with the loss minimised"),
        ([-0.04, -0.04, -0.04, 0, 0], 0.002, "and narrows with more features"),
        ([-0.04, -0.04, -0.04, 0], 0.002, "and narrows with more features"),
        ([-0.04, -0.04, -0.04, -0.04, 0], 0.002, "and narrows with the exact kernels"),
        ([-0.04, 0, 0, 0, -0.04], 0.002, "is still there with the exact kernels"),
        ([-0.02] * 5, 1e-4, "is still there with the exact kernels"),
        ([-0.017] * 5, 1e-4, "do not explain"),  # under half of Table 1's
        ([0, 0, -0.01, 0, 0], 1e-4, "do not explain"),
        ([-0.02, 0.1, 0.1, 0.1, 0.1], 0.002, "do not explain"),
        ([-0.04, 0, 0, 0, 0], 0.2, "do not explain"),
        ([0.04, 0, 0, 0, 0], 0.002, "do not explain"),
    ],
)
def test_a_cause_is_named_only_where_the_run_shows_it(tmp_path, gaps, noise, fate):
    (said,) = sentences.on_the_gaps(folder_with(invented(gaps, noise), tmp_path))
    assert fate in said and "On covtype" in said


def test_a_set_without_a_gap_in_table_1_needs_no_cause(tmp_path):
    rows = invented([0.05, 0, 0, 0, 0], dataset="checkboard")
    assert not list(sentences.on_the_gaps(folder_with(rows, tmp_path)))


@pytest.mark.parametrize(("gap", "words"), [(0, "behind in none"), (-0.02, "behind in 1")])
def test_the_kernels_differ_only_beyond_their_interval(tmp_path, gap, words):
    (said,) = report.findings(folder_with(invented([0] * 4 + [gap]), tmp_path))
    assert f"ahead in none and {words}" in said


@pytest.mark.parametrize(
    ("gains", "advice"),
    [
        ([0, 0, 0, 0.1, 0.1], ["Add features"]),
        ([0, 0.1, 0.1, 0.15, 0.15], ["Solve to convergence", "Add features"]),
        ([0, -0.1, 0, 0, 0], []),  # a stage that only wins back what another lost
    ],
)
def test_only_a_real_gain_is_advised(tmp_path, gains, advice):
    rows = invented([0] * 5)
    rows["accuracy"] += rows["stage"].map(dict(zip(STAGES, gains, strict=True)))
    said = sentences.on_the_gains(folder_with(rows, tmp_path))
    assert [sentence.partition(":")[0] for sentence in said] == advice


@pytest.mark.parametrize(
    ("on_adult", "on_covtype", "words"),
    [
        (0, -0.05, "Fourier is ahead of ReLU on covtype"),
        (0.05, 0, "ReLU is ahead of Fourier on adult"),
        (0.05, -0.05, None),
        (0, 0, None),
    ],
)
def test_a_method_is_preferred_only_if_it_is_never_behind(tmp_path, on_adult, on_covtype, words):
    rows = pd.concat([invented([on_adult] * 3, dataset="adult"), invented([on_covtype] * 3)])
    said = sentences.on_the_choice(folder_with(rows, tmp_path))
    assert [words in sentence for sentence in said] == [True] * bool(words)


@pytest.mark.parametrize(("gap", "is_said"), [(0.1, True), (-0.1, False)])
def test_the_sweep_is_cited_only_where_the_solver_passes_it(tmp_path, gap, is_said):
    run = folder_with(invented([gap] * 4, dataset="checkboard"), tmp_path)
    sweep = run.rows("sweep.csv").query("dataset == 'checkboard' and n_features == 100")
    by_sgd = sweep.loc[sweep["method"] == "relu", "accuracy"].mean()
    said = [
        f"ReLU on checkboard at N = 100 ({by_sgd:.3f} " in text
        for text in sentences.on_the_sweep(run)
    ]
    assert said == [True] * is_said


def test_only_an_edge_that_most_repeats_reach_is_reported():
    rows = invented([0] * 5)
    on_edge = rows["repeat"] < rows["stage"].map({"free": 6, "wide": 5})
    note = report._on_edges(rows.assign(edges=pd.Series("smallest radius", rows.index)[on_edge]))
    assert note.endswith("in: “bound tuned” on covtype.\n")


def test_the_manual_s_larger_run_on_covtype_is_that_of_its_config_and_rows():
    overrides = yaml.safe_load((REPO / "examples/covtype-stages.yaml").read_text("utf-8"))
    sizes = configs.load(home.DEFAULTS, overrides).explain.real
    rows = pd.read_csv(REPO / "examples/covtype-stages.csv")
    assert set(rows["train_rows"]) == {sizes.train_rows} and len(rows) == 6 * sizes.repeats
    page = (REPO / "docs/protocol.md").read_text("utf-8")
    for stage, own in rows.groupby("stage"):
        fourier, relu = (own.loc[own["method"] == m, "accuracy"] for m in ("fourier", "relu"))
        low, high = stats.ttest_rel(relu, fourier).confidence_interval(1 - 0.05 / 3)
        gap = f"{50 * (high + low):+.1f}±{50 * (high - low):.1f}".replace("-", "−")
        assert f"| `{stage}` | {fourier.mean():.3f} | {relu.mean():.3f} | {gap} |" in page
