"""Whether climbing the default grid of bandwidths loses anything against trying all of it.

Both searches get the same rows and the same draw of features. The split has another seed than the
benchmark's, so that this check is not made on the splits whose scores are published.
"""

from dataclasses import replace

import pandas as pd

from randfeat._comparison.inputs import as_method
from randfeat._comparison.protocol import SIZES, benchmark_repeats
from randfeat._comparison.scoring import Scoring
from randfeat._comparison.tuning import tuned_fit
from randfeat._core import runtime
from randfeat._datasets.by_name import rows_in_file_order
from randfeat._datasets.registry import BENCHMARK_SETS

#: The largest size takes eight times as long, so only one map of each kind is checked there.
AT_EVERY_SIZE = ("fourier", "relu", "nystroem")
OTHERS = ("cosine_sine", "orthogonal", "sorf", "sobol", "quadrature", "leverage")
OTHERS += ("nystroem_kmeans", "rpcholesky")


def losses(dataset: str) -> pd.DataFrame:
    """For each map and size, the whole grid's test score less the climb's, and if they agree."""
    train, test = next(iter(benchmark_repeats(dataset, *rows_in_file_order(dataset), seed=1).parts))
    rows = []
    for name in (*AT_EVERY_SIZE, *OTHERS):
        climbing = as_method(name, name)
        whole = replace(climbing, grid=tuple(climbing.all_settings(train)))
        for size in SIZES if name in AT_EVERY_SIZE else SIZES[:-1]:
            climbed, best = (
                tuned_fit(method, size, train, test, 0, Scoring(bool(train.n_classes)))
                for method in (climbing, whole)
            )
            same = climbed.settings["gamma"] == best.settings["gamma"]
            rows.append((dataset, name, size, same, best.score - climbed.score))
    return pd.DataFrame(rows, columns=["dataset", "method", "size", "same", "loss"])


if __name__ == "__main__":
    runtime.limit_threads(1)
    runtime.start(1)
    tables = []
    for dataset in BENCHMARK_SETS:
        tables.append(table := losses(dataset))
        print(table[~table["same"]].to_string(header=False), flush=True)
    table = pd.concat(tables)
    print(f"The same bandwidth in {table['same'].sum()} of {len(table)} tunings.")
    print(
        f"The climb loses {table['loss'].mean():.5f} on average, {table['loss'].max():.4f} at most."
    )
