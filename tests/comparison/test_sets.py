"""Several sets at once, `load_dataset`, and how the result reads."""

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib import pyplot
from sklearn.kernel_approximation import RBFSampler
from sklearn.metrics.pairwise import rbf_kernel
from support import covtype_config, made, mirror, plan_of

from randfeat import compare_features, kernel_error, load_dataset
from randfeat._cli import main
from randfeat._datasets import by_name
from randfeat._home import DEFAULTS
from randfeat._presentation.figures import series
from randfeat._settings import merge

pytestmark = pytest.mark.filterwarnings("ignore:.*widen the grid")
CONFIG = yaml.safe_load(DEFAULTS.read_text(encoding="utf-8"))


def ring(seed, rows=300):
    x = np.random.default_rng(seed).normal(size=(rows, 2))
    return x, np.hypot(*x.T) > 1.2


@pytest.fixture(scope="module")
def result():
    grids = {"fourier": [0.3], "a_copy&": [0.3], "$far": [1000]}
    methods = {name: ("fourier", {"gamma": grid}) for name, grid in grids.items()}
    sets = {f"ring_{seed}": ring(seed) for seed in range(6)}
    options = {"n_components": [20, 40], "repeats": 4, "draws": 2, "margin": 0.03}
    return compare_features(methods, datasets=sets, **options, random_state=0)


def test_each_method_gets_one_verdict_on_its_mean_over_sizes_and_sets(result):
    means = result.scores.groupby("method")["score"].mean()
    assert list(result.overall["verdict"]) == ["equivalent", "worse"]
    expected = means[result.overall["method"]] - means["fourier"]
    np.testing.assert_allclose(result.overall["difference"], expected)
    assert (len(result.scores), len(result.by_set), len(result.differences)) == (288, 12, 24)
    assert result.ranks.set_index("method").loc["$far", ["mean_rank", "p_holm"]].tolist() == [
        3,
        1 / 16,
    ]
    assert result.scores.groupby(["dataset", "method", "repeat"]).size().max() == 4
    assert len(result.costs) == 36 and result.costs.filter(like="_seconds").notna().all(axis=None)


def test_the_result_its_table_and_its_plot_say_to_what_they_apply(result):
    figure, latex = result.plot(), result.to_latex()
    for text in (repr(result), latex, " ".join(figure.get_supxlabel().split())):
        assert "these 6 sets" in text and "240 training rows and N = 20 and 40" in text
    assert r"\toprule" in latex and r"a\_copy\& & fourier &" in latex and r"\$far &" in latex
    for ax, gap in zip(figure.axes, result.overall.itertuples(), strict=True):
        sets = result.by_set[result.by_set["method"] == gap.method]
        np.testing.assert_allclose(ax.lines[1].get_xdata(), sets["difference"])
        margin, diamond = ax.patches
        assert (margin.get_x(), margin.get_width()) == (-0.03, 0.06)
        assert list(diamond.get_xy()[:3, 0]) == [gap.low, gap.difference, gap.high]
        assert ax.get_title().endswith(gap.verdict)
    assert len(result.plot_costs().axes[1].lines) == 3
    pyplot.close("all")


def test_nine_series_differ_in_their_markers():
    assert len({series(number)["marker"] for number in range(9)}) == 9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"datasets": {"a": ring(0), "b": (ring(0)[0], np.arange(0.5, 300))}, "scoring": max},
            "one scorer cannot serve both",
        ),
        ({"datasets": ["sin"]}, "There is no data set 'sin'"),
        ({"datasets": [ring(0)]}, "list of built-in names, or a dict"),
        ({"datasets": {"a": ring(0, 5)}}, "The data set 'a' cannot be used: 5 rows are too few"),
        ({"datasets": ["sine"], "groups": [1]}, "belong to one set"),
    ],
)
def test_bad_sets_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        compare_features(["relu"], **options)


def test_a_shuffled_table_whose_classes_have_other_names_is_the_same_set():
    (x, y), order = ring(0), np.random.default_rng(0).permutation(300)
    sets = {"a": (x, y), "b": (x[order], np.where(y, "far", "near")[order])}
    with pytest.raises(ValueError, match="'a' and 'b' hold the same rows"):
        compare_features(["relu"], datasets=sets, n_components=2, repeats=2, draws=1)


def test_a_kernel_with_an_imaginary_part_is_refused():
    class Skewed(RBFSampler):
        def kernel(self, x, y):
            return rbf_kernel(x, y, gamma=self.gamma) + 1j * (x[:, :1] - y[:, 0])

    with pytest.raises(ValueError, match="its kernel gave complex numbers"):
        kernel_error({"mine": Skewed()}, ring(0)[0], n_components=8, repeats=1, random_state=0)


def test_a_small_difference_shows_its_digits_where_it_has_no_interval():
    x = ring(0)[0]
    y = np.r_[x[:60, 0], np.zeros(240)]

    def small_r2(model, x, y):
        return 1e-7 * model.score(x, y) if np.ptp(y) else np.nan

    splits = [
        (np.r_[30:60, 200:300], np.arange(start, start + 30)) for start in (0, 60, 90, 120, 150)
    ]
    options = {"n_components": 4, "cv": splits, "scoring": small_r2, "random_state": 0}
    result = compare_features(["fourier", "relu"], x, y, **options)
    difference, low = result.overall.loc[0, ["difference", "low"]]
    assert np.isnan(low)
    shown = float(result.table().rows[0][2].replace("−", "-"))
    assert shown == pytest.approx(difference, rel=0.05, abs=0)


def test_accuracy_and_r2_get_verdicts_and_margins_of_their_own():
    x = ring(0)[0]
    sets = {"classes": ring(0), "numbers": (x, np.hypot(*x.T))}
    options = {"n_components": [10, 20], "repeats": 4, "draws": 1, "random_state": 0}
    margin = {"accuracy": 1e-6, "R²": 10}
    result = compare_features(["fourier", "relu"], datasets=sets, margin=margin, **options)
    means = result.scores.pivot_table("score", "dataset", "method")
    np.testing.assert_allclose(result.overall["difference"], means["relu"] - means["fourier"])
    assert list(result.overall["metric"]) == ["accuracy", "R²"]
    assert list(result.overall["verdict"] == "equivalent") == [False, True]
    assert len(result.by_size) == 4 and "±1e-06 in accuracy and ±10 in R²" in repr(result)


def test_the_target_and_the_function_give_the_same_numbers_for_one_seed(tmp_path):
    study = {"methods": ["fourier", "relu"], "n_components": [8], "repeats": 2, "draws": 2}
    study |= {"train_rows": 50, "test_rows": 100, "exact_search_rows": None}
    study |= {"kernel_error": {"n_components": [4], "rows": 5}}
    sets = {name: {"points": 100_000} for name in ("sine", "strips")}
    plan = plan_of(tmp_path, {"seed": 3, "only": list(sets), "datasets": sets, "comparison": study})
    options = {"n_components": 8, "repeats": 2, "draws": 2, "max_rows": 150, "margin": 0.005}
    ours = compare_features(["fourier", "relu"], datasets=list(sets), **options, random_state=3)
    pd.testing.assert_frame_equal(made(plan, "comparison_overall.csv"), ours.overall)


def test_the_command_and_the_function_give_the_same_numbers_for_one_seed(tmp_path):
    x = ring(0)[0].astype(np.float32)
    pd.DataFrame(x, columns=["u", "v"]).assign(y=np.hypot(*x.T)).to_csv(
        tmp_path / "a.csv", index=False
    )
    flags = f"--target y --out {tmp_path}/out --n-components 10 --trials 3 --seed 3 --margin 0.9"
    assert main(["compare", f"{tmp_path}/a.csv", *flags.split()]) == 0
    options = {"n_components": 10, "repeats": 3, "margin": 0.9, "random_state": 3}
    ours = compare_features(["fourier", "relu"], x, np.hypot(*x.T), **options).overall
    theirs = pd.read_csv(tmp_path / "out/comparison_overall.csv")
    pd.testing.assert_frame_equal(theirs, ours, atol=1e-4)
    assert "lies within the margin" in (tmp_path / "out/verdict.txt").read_text(encoding="utf-8")


def test_a_real_set_is_downloaded_once_to_the_cache(tmp_path, monkeypatch):
    def use(mirrors):
        overrides, content = covtype_config(mirrors)
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(merge(CONFIG, overrides)))
        return content

    monkeypatch.setattr(by_name, "DEFAULTS", tmp_path / "config.yaml")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache" / name)
    with mirror({"/good": [use([])]}) as (address, asked):
        use([f"{address}/absent"])
        monkeypatch.delenv("RANDFEAT_DATA")
        with pytest.raises(
            ValueError, match=r"no mirror has them. Put covtype.data.gz in .*randfeat"
        ):
            load_dataset("covtype")
        use([f"{address}/good"])
        (x, y), _ = load_dataset("covtype"), load_dataset("covtype")
        monkeypatch.setenv("RANDFEAT_DATA", str(tmp_path / "mine"))
        with pytest.raises(ValueError, match=r"RANDFEAT_DATA is set.* in .*mine.covtype"):
            load_dataset("covtype")
    assert asked == ["/absent", "/good"]
    assert x.shape == (800, 54) and (x[:, 0] // 100 == y + 1).all()
    (tmp_path / "cache/randfeat/covtype/covtype.data.gz").write_text("1,2")
    monkeypatch.setenv("RANDFEAT_DATA", str(tmp_path / "cache/randfeat"))
    with pytest.raises(ValueError, match="wrong checksum"):
        load_dataset("covtype")
