"""A user's map is treated as ours are, and every result is set beside a linear model."""

import numpy as np
import pytest
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from randfeat import compare_features

pytestmark = pytest.mark.filterwarnings("ignore:.*widen the grid")

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 12))
LINE = X[:, 0] + rng.normal(0, 0.3, 300)
QUICK = {"n_components": 40, "repeats": 4, "random_state": 0}


@pytest.mark.parametrize(
    ("given", "is_tuned"),
    [
        (RBFSampler(), True),
        (make_pipeline(StandardScaler(), RBFSampler()), True),
        ((RBFSampler(), {}), False),
        (RBFSampler(gamma=2), False),
    ],
)
def test_a_transformer_whose_gamma_is_at_its_default_gets_our_grid(given, is_tuned):
    result = compare_features({"fourier": "fourier", "mine": given}, X, LINE, **QUICK)
    assert (abs(result.overall["difference"].item()) < 0.02) == is_tuned
    assert any("mine has no grid" in note for note in result.notes) == is_tuned


def test_a_user_s_grid_is_tried_whole():
    tried = set()

    def record(x, gamma):
        tried.add(gamma)
        return x

    grid = {"kw_args": [{"gamma": gamma} for gamma in range(15)]}
    compare_features({"mine": (FunctionTransformer(record), grid)}, X, LINE, n_components=200)
    assert tried == set(range(15))


def test_a_map_may_give_fewer_features_but_not_more():
    methods = {"columns": FunctionTransformer(), "quadrature": "quadrature"}
    result = compare_features(methods, X, LINE, **QUICK)
    assert result.scores.groupby("method")["width"].max().tolist() == [12, 39]
    assert [note for note in result.notes if " gave " in note] == [
        "columns gave 12 features on average where N was 40."
    ]
    with pytest.raises(ValueError, match=r"shape \(240, 12\), which is more than the 5 features"):
        compare_features(methods, X, LINE, n_components=5)


def test_the_linear_reference_is_ridge_regression_and_a_note_says_when_no_map_beats_it():
    result = compare_features(["relu"], X, LINE, cv=KFold(5), random_state=0)
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13)))
    references = result.references.set_index("reference")["score"]
    assert references["linear model"] == pytest.approx(
        cross_val_score(ridge, X, LINE).mean(), abs=2e-3
    )
    assert list(result.labels) == ["relu"] and references["constant"] < 0
    assert any("No method beats a linear model" in note for note in result.notes)
    curved = compare_features(["relu"], X[:, :2], np.abs(X[:, 0]), **QUICK)
    assert not any("No method beats" in note for note in curved.notes)


def test_all_the_literature_s_maps_are_known_by_name():
    names = ["sorf", "quadrature", "leverage", "nystroem", "nystroem_kmeans", "rpcholesky", "pairs"]
    result = compare_features(names, X[:, :2], np.hypot(X[:, 0], X[:, 1]), **QUICK)
    assert result.means.set_index("method")["score"][names].min() > 0.9
