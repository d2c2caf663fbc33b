"""`compare_features` on the seven sets, beside the same comparison in scikit-learn.

Both sides have the same splits, 9 bandwidths, 19 penalties, and a new draw for each fit.
"""

import itertools
import time

import numpy as np
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import RidgeClassifierCV
from sklearn.preprocessing import StandardScaler

from benchmarks.common import CONFIG, real_folder
from randfeat import compare_features
from randfeat._datasets.registry import BUILT_IN, load
from randfeat._machine import peak_memory
from randfeat._presentation.table import TextTable

STUDY = CONFIG.comparison
METHODS = ["fourier", "relu"]


def ours() -> str:
    result = compare_features(METHODS, datasets=BUILT_IN, margin=STUDY.margin, random_state=0)
    (gap,) = result.overall.itertuples()
    return f"±{gap.high - gap.difference:.4f}; {gap.detectable:.4f} is detectable"


def theirs(repeats: int) -> None:
    """`RBFSampler` stands in for both methods, since scikit-learn has no ReLU features."""
    rng, block = np.random.default_rng(0), STUDY.train_rows + STUDY.test_rows
    for name in BUILT_IN:
        folder = real_folder() / name if CONFIG.datasets[name].source else None
        x, y = load(**CONFIG.recipe(name), folder=folder).all_rows()
        for rows in rng.permutation(len(y))[: repeats * block].reshape(repeats, block):
            train, test = np.split(rows, [STUDY.train_rows])
            scaler = StandardScaler().fit(x[train])
            x_train, x_test = (scaler.transform(x[part]).astype(float) for part in (train, test))
            gammas = 4.0 ** np.arange(-4, 5) / (2 * x_train.var(axis=0).sum())
            for size, _, _ in itertools.product(STUDY.n_components, range(STUDY.draws), METHODS):
                seed, fits = int(rng.integers(2**32)), []
                for gamma in gammas:
                    sampler = RBFSampler(gamma=gamma, n_components=size, random_state=seed)
                    features = sampler.fit_transform(x_train)
                    alphas = len(train) * features.var(axis=0).sum() * np.logspace(1, -8, 19)
                    fits.append((sampler, RidgeClassifierCV(alphas).fit(features, y[train])))
                sampler, model = max(fits, key=lambda fit: fit[1].best_score_)
                model.score(sampler.transform(x_test), y[test])


def run(repeats: int) -> TextTable:
    """Each side runs once, with the reading of the data: it is itself the sum of 840 tuned fits."""
    began = time.perf_counter()
    interval = ours()
    seconds, megabytes = time.perf_counter() - began, peak_memory() / 1e6
    theirs(STUDY.repeats)
    slower = time.perf_counter() - began - seconds
    rows = [
        ["compare_features", f"{seconds:.0f} s, {megabytes:.0f} MB"],
        ["Its interval", interval],
        ["RBFSampler and RidgeClassifierCV", f"{slower:.0f} s, {slower / seconds:.1f} × as long"],
    ]
    return TextTable(["measure", "value"], rows, "ReLU against Fourier on the seven sets.")
