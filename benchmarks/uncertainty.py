"""How often the regressor's 95% intervals hold the truth, beside an exact Gaussian process.

A fifth of each set is tested. scikit-learn's process fits its length scale, amplitude and noise by
the evidence on a sample, and is then conditioned on as many rows as it can take.
"""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from randfeat import RandomFeaturesRegressor, load_dataset
from randfeat._core.backend import Array
from randfeat._presentation.table import TextTable

SETS = ("protein", "power", "bike")
#: Each step of the evidence's search costs several factorisations, so it gets few rows. At 10,000
#: rows the kernel matrix and its copies take about 3 GB, which is what a laptop can spare.
EVIDENCE_ROWS, PROCESS_ROWS = 1500, 10_000


def gaussian_process(x: Array, y: Array) -> tuple[Any, int]:
    """The fitted process, and the number of rows that it used."""
    kernel = ConstantKernel() * RBF(np.sqrt(x.shape[1])) + WhiteKernel(0.1)
    process = GaussianProcessRegressor(kernel, normalize_y=True, copy_X_train=False)
    model = make_pipeline(StandardScaler(), process).fit(x[:EVIDENCE_ROWS], y[:EVIDENCE_ROWS])
    process.set_params(kernel=process.kernel_, optimizer=None)
    return model.fit(x[:PROCESS_ROWS], y[:PROCESS_ROWS]), min(len(y), PROCESS_ROWS)


def random_features(family: str) -> Callable[[Array, Array], tuple[Any, int]]:
    model = RandomFeaturesRegressor(family, uncertainty=True, random_state=0)
    return lambda x, y: (model.fit(x, y), len(y))


def run(_repeats: int) -> TextTable:
    warnings.filterwarnings("ignore", ". has outliers")
    models = {
        "Fourier": random_features("fourier"),
        "ReLU": random_features("relu"),
        "exact process": gaussian_process,
    }
    rows = []
    for name in SETS:
        x, y = (each.astype(float) for each in load_dataset(name))
        x, x_test, y, y_test = train_test_split(x, y, test_size=0.2, random_state=0)
        for label, fit in models.items():
            began = time.process_time()
            model, n_rows = fit(x, y)
            fitted = time.process_time()
            mean, std = model.predict(x_test, return_std=True)
            seconds = fitted - began, time.process_time() - fitted
            holds = np.abs(y_test - mean) < stats.norm.ppf(0.975) * std
            fifths = [holds[part].mean() for part in np.array_split(np.argsort(mean), 5)]
            scores = f"{r2_score(y_test, mean):.3f}", f"{holds.mean():.1%}"
            spread = f"{min(fifths):.0%} to {max(fifths):.0%}"
            rows.append(
                [name, label, f"{n_rows:,}", *scores, spread, *map("{:.1f}".format, seconds)]
            )
    header = ["set", "model", "training rows", "R²", "coverage", "by fifth", "fit, s", "predict, s"]
    caption = (
        "The share of test targets within the 95% interval: over all test rows, and within each "
        "fifth of them by predicted value. Times are CPU seconds, and the fit includes all tuning."
    )
    return TextTable(header, rows, caption)
