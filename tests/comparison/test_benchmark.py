"""The benchmark: its protocol, its stored scores, and placing a map among them."""

import json
import shutil

import numpy as np
import pytest
import yaml
from matplotlib import pyplot
from scipy import stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.kernel_approximation import RBFSampler
from sklearn.preprocessing import StandardScaler

import randfeat
from randfeat._comparison import benchmark, notes, protocol
from randfeat._comparison.fits import measure
from randfeat._comparison.inputs import as_methods
from randfeat._datasets.by_name import rows_in_file_order
from randfeat._datasets.registry import BENCHMARK_SETS
from randfeat._home import DEFAULTS, PUBLISHED
from randfeat._tidy import read_csv

STUDY = yaml.safe_load(DEFAULTS.read_text(encoding="utf-8"))["comparison"]


@pytest.fixture(scope="module")
def stored():
    return read_csv(PUBLISHED / "comparison.csv")


class Projection(TransformerMixin, BaseEstimator):
    """A map with no nonlinearity."""

    def __init__(self, n_components=100, random_state=None):
        self.n_components, self.random_state = n_components, random_state

    def fit(self, X, y=None):
        # More than d directions would add nothing.
        shape = X.shape[1], min(X.shape[1], self.n_components)
        self.weights_ = np.random.default_rng(self.random_state).normal(size=shape)
        return self

    def transform(self, X):
        return X @ self.weights_


def test_the_workflow_s_defaults_are_the_protocol():
    keys = "repeats", "train_rows", "test_rows", "margin", "r2_margin"
    sizes = protocol.REPEATS, protocol.TRAIN_ROWS, protocol.TEST_ROWS, *protocol.MARGINS.values()
    assert tuple(STUDY[key] for key in keys) == sizes
    assert STUDY["kernel_error"] == {
        "n_components": [*protocol.SIZES],
        "rows": protocol.KERNEL_ROWS,
    }
    assert (*STUDY["n_components"], *STUDY["datasets"]) == (*protocol.SIZES, *BENCHMARK_SETS)


def test_the_splits_and_the_scaling_take_a_few_lines_of_numpy():
    x = np.random.default_rng(0).standard_t(2, size=(10_000, 2))
    generator = np.random.RandomState(0)
    for train, test in protocol.benchmark_repeats("protein", x, x[:, 0]).parts:
        order = generator.permutation(10_000)
        expected = StandardScaler().fit(x[order[:6000]]).transform(x[order[:9000]]).clip(-5, 5)
        np.testing.assert_allclose(np.r_[train.x, test.x], expected, atol=1e-9)
        np.testing.assert_array_equal(test.y, x[order[6000:9000], 0])


@pytest.mark.parametrize(
    ("name", "shape", "n_classes", "first"),
    [
        ("letter", (20_000, 16), 26, 19),
        ("magic", (19_020, 10), 2, 0),
        ("protein", (45_730, 9), None, 17.284),
        ("power", (9568, 4), None, 463.26),
        ("bike", (17_379, 12), None, 16),
    ],
)
def test_the_further_sets_are_read_in_their_files_order(real_data, name, shape, n_classes, first):
    x, y = randfeat.load_dataset(name)
    assert (x.shape, y[0]) == (shape, first)
    assert set(y) == set(range(n_classes)) if n_classes else y.dtype == float


def test_every_map_is_stored_on_every_set_and_none_still_improves_at_an_edge(stored):
    counts = stored.groupby(["dataset", "method", "n_components"])["score"].count()
    assert len(counts) == 8 * len(STUDY["methods"]) * 3 and set(counts) == {protocol.REPEATS}
    assert [said for said, needs_wider_grid in notes.on_tuning(stored) if needs_wider_grid] == []
    exact = read_csv(PUBLISHED / "comparison_exact.csv")
    assert len(exact) == 8 * 2 * 3 and exact["rising"].isna().all()


@pytest.mark.slow
@pytest.mark.parametrize("name", BENCHMARK_SETS)
def test_a_refit_gives_the_stored_scores(real_data, stored, name):
    """Every map at the smallest size, and on one set also two at the largest.

    Another processor rounds differently, which may turn a few of the 3,000 test rows.
    """
    repeated = protocol.benchmark_repeats(name, *rows_in_file_order(name), repeats=1)
    samples = {64: STUDY["methods"]} | ({1024: ["relu", "nystroem"]} if name == "bike" else {})
    keys, repeated = ["dataset", "method", "n_components", "repeat"], repeated.held_in_memory()
    for size, methods in samples.items():
        both = measure(as_methods(methods), [repeated], [size], 1).merge(stored, on=keys)
        assert len(both) == len(methods)
        np.testing.assert_allclose(both["score_x"], both["score_y"], atol=0.002)
        np.testing.assert_allclose(both["linear_x"], both["linear_y"], atol=0.002)


@pytest.mark.slow
def test_a_linear_projection_is_worse_than_fourier_features_in_both_tasks(real_data, stored):
    result = randfeat.benchmark({"sorf": Projection()}, datasets=["bike", "magic"])
    gaps = result.overall.query("against == 'fourier'")
    assert gaps[["metric", "verdict"]].to_numpy().tolist() == [
        ["accuracy", "worse"],
        ["R²", "worse"],
    ]
    assert len(result.overall) == 2 * 12 and "sorf (built in)" in set(result.overall["against"])

    # The interval is Nadeau and Bengio's, with no correction for the twelve rivals.
    scores = result.scores.query("dataset == 'bike'").pivot_table("score", "repeat", "method")
    differences = scores["sorf"] - scores["fourier"]
    half = stats.t.ppf(0.975, 9) * differences.std() * np.sqrt(1 / 10 + 3000 / (17_379 - 3000))
    assert gaps.eval("high - difference").iloc[1] == pytest.approx(half)

    table = result.score_table(256)
    expected = stored.query("dataset == 'magic' and method == 'relu' and n_components == 256")
    assert table.loc["magic", ("score", "relu")] == pytest.approx(expected["score"].mean())
    assert (table["low"] < table["high"]).all(axis=None) and table["score"].shape == (2, 13)
    assert f"ReLU & {expected['score'].mean():.3f}" in result.to_latex("scores", 256)
    assert len(result.references) == 2 * 4 and "exact arc-cosine kernel" in repr(result)
    assert result.scores.dropna(subset="seconds")["method"].unique().tolist() == ["sorf"]
    for ax in result.plot_scores().axes:
        coloured = [line for line in ax.lines if line.get_zorder() > 2]
        assert len(ax.lines) == 13 + 3 and len(coloured) == len(ax.collections) == 1
    assert [len(plot().axes) for plot in (result.plot, result.plot_kernel_error)] == [2, 2]
    pyplot.close("all")


def test_other_sets_and_scores_of_another_protocol_are_refused(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=r"some of adult, .* use compare_features"):
        randfeat.benchmark({"mine": RBFSampler()}, datasets=["sine"])
    shutil.copytree(PUBLISHED / "provenance", tmp_path / "provenance")
    record = tmp_path / "provenance/comparison.json"
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {"seed": 1}))
    monkeypatch.setattr(benchmark, "PUBLISHED", tmp_path)
    with pytest.raises(ValueError, match="not a whole run of the benchmark's protocol"):
        randfeat.benchmark({"mine": RBFSampler()})
