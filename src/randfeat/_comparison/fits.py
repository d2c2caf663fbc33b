"""All the tuned fits of a comparison: each method at each size, on each repeat of each data set."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import config_context, get_config
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from randfeat._comparison.methods import Columnwise, Method
from randfeat._comparison.resampling import RepeatedSet
from randfeat._comparison.rows import ComparedRows
from randfeat._comparison.scoring import Scoring
from randfeat._comparison.tuning import Outcome, tuned_fit
from randfeat._errors import InputError, blamed_on
from randfeat._machine import require_memory
from randfeat._progress import report
from randfeat._seeds import random_state

#: The columns of the table of fits. Beside those of `Outcome`, they are:
#:   metric             the name of the score
#:   overlap, groups    how far the repeats share rows, and the number of independent units of rows
#:   step               what one test row adds to the score, or 0 in a regression
#:   baseline, linear   the scores of a constant prediction and of a linear model on this repeat
#:   equal_rows         the share of the test rows that equal a training row
#:   renewed            whether another seed gives the method other features
OUTCOMES = [
    *("dataset", "method", "n_components", "repeat", "draw", *Outcome._fields),
    *("metric", "train_rows", "test_rows", "overlap", "step", "groups"),
    *("baseline", "linear", "equal_rows", "renewed"),
]
#: On fewer products than this in a Gram matrix, threads wait for each other more than they help.
_THREADED_FROM = 10**9


def measure(
    methods: Sequence[Method],
    sets: Sequence[RepeatedSet],
    sizes: Sequence[int],
    draws: int,
    scorer: Any = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Tune and score each feature map on every train/test split, and return a row for each fit.

    `methods` are the maps, `sets` the data sets with their splits, and `sizes` the numbers of
    features. On each split, a map's random features are drawn `draws` times. The seeds depend on
    the map's name, so the same map under two names gives independent results. `scorer` is a
    scikit-learn scorer, or None for accuracy or R². `OUTCOMES` lists the columns of the result.
    """
    n_rows = max(len(split.train) for repeated in sets for split in repeated.splits)
    n_columns, widest = max(repeated.data.x.shape[1] for repeated in sets), max(sizes)
    needed = 8 * widest * (5 * n_rows + 4 * min(n_rows, widest) + 2 * n_columns)
    what = f"Comparing {widest:,} features on {n_rows:,} training rows"
    require_memory(needed * joblib.effective_n_jobs(n_jobs), what, "use fewer features or rows")
    rows: list[dict[str, Any]] = []

    def tasks(repeated: RepeatedSet) -> Iterator[Any]:
        scoring = Scoring(bool(repeated.data.n_classes), scorer)
        of_set = {"dataset": repeated.name, "overlap": repeated.overlap, "metric": scoring.name}
        of_set["groups"] = len(np.unique(repeated.data.units))
        # The methods are the inner loop, so that one that fails does so at once.
        for repeat, (train, test) in enumerate(repeated.parts):
            for method in methods:
                require_no_missing(method, train, test)
            if repeat == 0:
                ready = [probed(method, repeated, train, test, min(sizes)) for method in methods]
            if scorer is None:  # only a scorer needs the unscaled rows, which are costly to send
                train, test = (replace(part, origin=None, frame=None) for part in (train, test))
            shared = of_set | _references(train, test, scoring)
            shared |= {"repeat": repeat, "equal_rows": repeated.share_of_equal_rows(repeat)}
            for size, draw, method in itertools.product(sizes, range(draws), ready):
                of_fit = {"method": method.name, "n_components": size, "draw": draw}
                rows.append(shared | of_fit | {"renewed": method.is_renewed})
                seed = random_state(repeated.seed, "draw", method.name, size, repeat, draw)
                yield delayed(tuned_fit)(method, size, train, test, seed, scoring)

    total = sum(len(repeated.splits) for repeated in sets) * len(sizes) * draws * len(methods)
    report("Comparing", 0, total)
    with threadpool_limits(1 if n_rows * widest**2 < _THREADED_FROM else None):
        all_tasks = _with_config(itertools.chain.from_iterable(map(tasks, sets)), get_config())
        for done, outcome in enumerate(Parallel(n_jobs, return_as="generator")(all_tasks)):
            rows[done] |= outcome._asdict()
            report("Comparing", done + 1, total)
    order = list(itertools.product((each.name for each in sets), (each.name for each in methods)))
    rows.sort(key=lambda row: (order.index((row["dataset"], row["method"])), row["n_components"]))
    return pd.DataFrame(rows, columns=OUTCOMES)


def probed(
    method: Method, repeated: RepeatedSet, train: ComparedRows, test: ComparedRows, size: int
) -> Method:
    """Return `method` with a record of whether its features depend on y and on the random seed.

    Trial fits with `size` features find that out. `repeated` is the data set with its train/test
    splits, and `train` and `test` are the scaled rows of its first split.
    """
    with blamed_on(f"The method {method.name!r} failed"):
        return method.probed((train, test), repeated.data.parts(repeated.splits[0], None), size)


def require_no_missing(method: Method, *parts: ComparedRows) -> None:
    if any(part.has_missing for part in parts) and not method.takes_missing:
        raise InputError(
            f"X contains NaN, which the method {method.name!r} cannot take. Fill in the missing "
            "values, for example with standardize=make_pipeline(SimpleImputer(), ColumnScaler())."
        )


def _with_config(tasks: Iterator[Any], config: dict[str, Any]) -> Iterator[Any]:
    """Yield the items of `tasks`, creating each under the scikit-learn configuration `config`.

    Creating a task fits the user's transformers. joblib's `Parallel` asks for later tasks from
    another thread, where scikit-learn's default configuration would otherwise apply.
    """
    while True:
        with config_context(**config):
            task = next(tasks, None)
        if task is None:
            return
        yield task


def _references(train: ComparedRows, test: ComparedRows, scoring: Scoring) -> dict[str, Any]:
    """Compute the baseline scores and the other results that all methods share on one split.

    The dict has the numbers of training and test rows, the test scores of a constant prediction
    ("baseline") and of a linear model ("linear"), and the most that one misclassified row lowers a
    perfect score ("step").
    """
    baseline = scoring.of_constant(train, test)
    linear_model = Columnwise("linear model", grid=({},), bandwidth_name=None)
    return {
        "train_rows": len(train),
        "test_rows": len(test),
        "step": scoring.step(test),
        "baseline": baseline,
        "linear": tuned_fit(linear_model, train.x.shape[1], train, test, 0, scoring).score,
    }
