"""Measures the peak memory, beyond the input, of fitting and predicting with default settings.

    python benchmarks/estimator_memory.py [--rows 2000000] [--solver logistic | --features auto]

The peak includes loading scikit-learn and TensorFlow. The script exits with 1 if the peak exceeds
`working_bytes`, the estimate that the estimators use to refuse a fit that is too large.
"""

import argparse
import sys
import time

import numpy as np
import psutil

import randfeat
from randfeat._estimators.memory import working_bytes
from randfeat._machine import peak_memory


def make_data(n_rows: int, n_columns: int, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return standard normal inputs, and noisy class labels that depend on them nonlinearly.

    The rows are generated in blocks, so that generating them does not raise the peak memory.
    """
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal((n_columns, n_classes)) / np.sqrt(n_columns)
    x, y = np.empty((n_rows, n_columns), np.float32), np.empty(n_rows, np.int64)
    for start in range(0, n_rows, 10_000):
        block = rng.standard_normal(dtype=np.float32, out=x[start : start + 10_000])
        scores = np.abs(block @ mixing) + 0.2 * rng.gumbel(size=(len(block), n_classes))
        y[start : start + 10_000] = scores.argmax(axis=1)
    return x, y


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--columns", type=int, default=54)
    parser.add_argument("--classes", type=int, default=7)
    parser.add_argument("--n-components", type=int, default=2000)
    parser.add_argument("--solver", choices=["logistic", "ridge", "sgd"], default="logistic")
    parser.add_argument("--features", default="relu")
    args = parser.parse_args()

    x, y = make_data(args.rows, args.columns, args.classes)
    with_input = psutil.Process().memory_info().rss
    began = time.process_time()
    model = randfeat.RandomFeaturesClassifier(
        args.features, n_components=args.n_components, solver=args.solver, random_state=0
    ).fit(x, y)
    seconds = time.process_time() - began
    accuracy = model.score(x[:100_000], y[:100_000])
    solver = "auto" if args.features == "auto" else args.solver
    sizes = args.rows, args.columns, args.n_components, args.classes
    estimate = working_bytes(*sizes, solver=solver) / 1e9
    beyond = (peak_memory() - with_input) / 1e9

    print(f"{args.rows:,} rows × {args.columns} columns × {args.n_components:,} features")
    print(f"fitted in {seconds:.0f} CPU seconds, training accuracy {accuracy:.3f}")
    print(f"peak beyond the input: {beyond:.2f} GB (estimated {estimate:.2f} GB)")
    print(f"all the features would take: {4 * args.rows * args.n_components / 1e9:.1f} GB")
    return int(beyond > estimate)


if __name__ == "__main__":
    sys.exit(main())
