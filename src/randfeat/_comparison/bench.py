"""Every method at every size, on every repeat of every set."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import config_context, get_config
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from randfeat._comparison.methods import Method
from randfeat._comparison.repeats import Outcome, run_repeat
from randfeat._comparison.resampling import Repeated
from randfeat._comparison.samples import ComparedRows
from randfeat._comparison.scoring import Scoring
from randfeat._errors import InputError, blamed_on
from randfeat._machine import require_memory
from randfeat._progress import report
from randfeat._seeds import random_state

#: The columns of `measure`'s table.
OUTCOMES = [
    *("dataset", "method", "n_components", "repeat", "draw", *Outcome._fields),
    *("train_rows", "test_rows", "overlap", "step", "groups", "baseline", "renewed"),
]
#: On fewer products than this in a Gram matrix, threads wait for each other more than they help.
_THREADED_FROM = 10**9


def measure(
    methods: Sequence[Method],
    sets: Sequence[Repeated],
    sizes: Sequence[int],
    draws: int,
    scoring: Scoring,
    n_jobs: int | None = None,
    search_rows: int | None = None,
) -> pd.DataFrame:
    """A row for each tuned fit, with all that the intervals and the notes need to know.

    A draw depends on the method's name, so a copy under another name is a placebo.
    """
    n_rows = max(len(split.train) for repeated in sets for split in repeated.splits)
    n_columns, widest = max(repeated.data.x.shape[1] for repeated in sets), max(sizes)
    needed = 8 * widest * (5 * n_rows + 4 * min(n_rows, widest) + 2 * n_columns)
    what = f"Comparing {widest:,} features on {n_rows:,} training rows"
    require_memory(needed * joblib.effective_n_jobs(n_jobs), what, "use fewer features or rows")

    rows: list[dict[str, Any]] = []

    def tasks() -> Iterator[Any]:
        # Every method comes early, so that one that fails does so at once.
        for repeated in sets:
            shared: dict[str, Any] = {"dataset": repeated.name, "overlap": repeated.overlap}
            shared["groups"] = len(np.unique(repeated.data.units))
            for repeat, (train, test) in enumerate(repeated.parts):
                for method in methods:
                    require_no_missing(method, train, test)
                if repeat == 0:
                    ready = [as_tried(m, repeated, train, test, min(sizes)) for m in methods]
                shared |= {"repeat": repeat, "train_rows": len(train), "test_rows": len(test)}
                shared |= {
                    "baseline": scoring.of_constant(train, test),
                    "step": scoring.step(test),
                }
                for size, draw, method in itertools.product(sizes, range(draws), ready):
                    own = {"method": method.name, "n_components": size, "draw": draw}
                    rows.append(shared | own | {"renewed": method.is_renewed})
                    seed = random_state(repeated.seed, "draw", method.name, size, repeat, draw)
                    yield delayed(run_repeat)(method, size, train, test, seed, scoring, search_rows)

    total = sum(len(repeated.splits) for repeated in sets) * len(sizes) * draws * len(methods)
    report("Comparing", 0, total)
    with threadpool_limits(1 if 0 < n_rows * widest**2 < _THREADED_FROM else None):
        outcomes = Parallel(n_jobs, return_as="generator")(_with_config(tasks(), get_config()))
        for done, outcome in enumerate(outcomes):
            rows[done] |= outcome._asdict()
            report("Comparing", done + 1, total)
    order = list(itertools.product((each.name for each in sets), (each.name for each in methods)))
    rows.sort(key=lambda row: (order.index((row["dataset"], row["method"])), row["n_components"]))
    return pd.DataFrame(rows, columns=OUTCOMES)


def _with_config(tasks: Iterator[Any], config: dict[str, Any]) -> Iterator[Any]:
    """The same tasks, each of which is prepared under that configuration of scikit-learn.

    `Parallel` passes the configuration to the workers. But it asks for later tasks from another
    thread, which has the default one, and preparing a task fits the user's transformers.
    """
    while True:
        with config_context(**config):
            task = next(tasks, None)
        if task is None:
            return
        yield task


def as_tried(
    method: Method, repeated: Repeated, train: ComparedRows, test: ComparedRows, size: int
) -> Method:
    """The method with its habits on a set, whose first repeat has those rows."""
    with blamed_on(f"The method {method.name!r} failed"):
        return method.tried_on((train, test), repeated.data.parts(repeated.splits[0], None), size)


def require_no_missing(method: Method, *parts: ComparedRows) -> None:
    if any(part.has_missing for part in parts) and not method.takes_missing:
        raise InputError(
            f"X contains NaN, which the method {method.name!r} cannot take. Fill in the missing "
            "values, for example with standardize=make_pipeline(SimpleImputer(), ColumnScaler())."
        )
