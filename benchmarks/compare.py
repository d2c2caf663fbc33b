"""The CPU time of one tuned fit of the benchmark at N = 1,024, beside the same in scikit-learn.

scikit-learn's side tries nine bandwidths with `RBFSampler`, and our 19 penalties with `RidgeCV`.
"""

import time

import numpy as np
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import RidgeCV

from randfeat._comparison.fits import measure
from randfeat._comparison.inputs import as_methods
from randfeat._comparison.protocol import SIZES, benchmark_repeats
from randfeat._comparison.rows import ComparedRows
from randfeat._datasets.by_name import rows_in_file_order
from randfeat._presentation.table import TextTable

DATASET, SIZE = "protein", max(SIZES)


def by_scikit_learn(train: ComparedRows, test: ComparedRows) -> tuple[float, float]:
    """The CPU seconds and the test R² of one tuned fit."""
    began, fits, x = time.process_time(), [], train.x.astype(float)
    for gamma in 4.0 ** np.arange(-4, 5) / (2 * x.var(axis=0).sum()):
        sampler = RBFSampler(gamma=gamma, n_components=SIZE, random_state=0)
        features = sampler.fit_transform(x)
        alphas = len(x) * features.var(axis=0).sum() * np.logspace(1, -8, 19)
        fits.append((sampler, RidgeCV(alphas).fit(features, train.y)))
    sampler, model = max(fits, key=lambda fit: fit[1].best_score_)
    score = model.score(sampler.transform(test.x.astype(float)), test.y)
    return time.process_time() - began, score


def run(repeats: int) -> TextTable:
    """Our side is timed on that many repeats, and scikit-learn's, which is slow, on the first."""
    repeated = benchmark_repeats(DATASET, *rows_in_file_order(DATASET), repeats=repeats)
    repeated = repeated.held_in_memory()
    fits = measure(as_methods(["fourier", "nystroem"]), [repeated], [SIZE], 1)
    ours = fits.groupby("method").agg({"seconds": "mean", "score": "first"})
    seconds, score = by_scikit_learn(*repeated.parts[0])
    rows = [[name, f"{own:.1f}", f"{r2:.3f}"] for name, own, r2 in ours.itertuples()]
    ratio = seconds / ours.loc["fourier", "seconds"]
    rows.append(
        ["RBFSampler and RidgeCV", f"{seconds:.1f}, {ratio:.0f} × fourier's", f"{score:.3f}"]
    )
    caption = f"One tuned fit to {DATASET} with N = {SIZE:,}."
    return TextTable(["map", "CPU seconds", "R² on the first repeat"], rows, caption)
