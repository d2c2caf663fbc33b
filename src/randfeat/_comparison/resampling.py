"""How a set's repeats are made. Every method gets the same ones, in every face of the product."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import check_cv

from randfeat._comparison.samples import ComparedRows
from randfeat._errors import InputError, blamed_on
from randfeat._estimators.scaler import ColumnScaler
from randfeat._seeds import random_state
from randfeat._validation.duplicates import equal_rows_message, row_hashes, share_seen
from randfeat._validation.splits import (
    Repeats,
    Split,
    given_repeats,
    random_repeats,
    successive_repeats,
)


class Repeated(NamedTuple):
    """A set with its repeats."""

    name: str
    data: ComparedRows
    splits: list[Split]
    overlap: float
    #: Each split's training and test rows, scaled. They are made as they are read, and only once.
    parts: Iterable[tuple[ComparedRows, ComparedRows]]
    #: Of the draws.
    seed: int

    def on_equal_rows(self) -> list[str]:
        """A note if, on average over the repeats, many test rows equal a training row."""
        x, y = self.data.filled, self.data.y
        shares = [share_seen(*(row_hashes(x[rows], y[rows]) for rows in s)) for s in self.splits]
        message = equal_rows_message(float(np.mean(shares)))
        return [message] if message else []


def as_scaler(standardize: Any) -> Any:
    """The transformer that the argument `standardize` stands for, or None for no scaling."""
    if isinstance(standardize, bool | np.bool_):
        return ColumnScaler() if standardize else None
    is_transformer = all(hasattr(standardize, name) for name in ("fit", "transform", "get_params"))
    if isinstance(standardize, type) or not is_transformer:
        raise InputError(
            "standardize must be True, False or a scikit-learn transformer such as "
            f"StandardScaler(), not {standardize!r}."
        )
    return standardize


class Resampling(NamedTuple):
    repeats: int
    seed: int
    test_size: float = 0.2
    max_rows: int | None = None
    #: The transformer that is fitted to each repeat's training rows, or None for no scaling.
    scaler: Any = ColumnScaler()
    #: Whether a set too small to give each repeat `max_rows` of its own tests on at most a fifth.
    spares_small_sets: bool = False
    #: A scikit-learn splitter, which then decides the splits.
    cv: Any = None

    def of(self, data: ComparedRows, name: str = "", identity: str | int = 0) -> Repeated:
        """Split the rows. `identity` is the set's in `registry.identities`."""
        seed, data = random_state(self.seed, identity, "comparison"), data.with_duplicates_found()
        splits, overlap = self._drawn(data, seed) if self.cv is None else self._given(data)
        parts = (data.parts(split, self.scaler) for split in splits)
        return Repeated(name, data, splits, overlap, parts, seed)

    def _drawn(self, data: ComparedRows, seed: int) -> Repeats:
        share, size = self.test_size, self.max_rows
        if self.spares_small_sets and size and self.repeats * size > len(data):
            n_test = min(round(share * size), len(data) // 5)
            size = min(size - round(share * size) + n_test, len(data))
            share = n_test / size
        draw = successive_repeats if data.in_time else random_repeats
        return draw(data.units, self.repeats, seed, share, size)

    def _given(self, data: ComparedRows) -> Repeats:
        """The user's splits, without the training rows that duplicate one of their test rows."""
        with blamed_on("cv cannot split the rows"):
            splitter = check_cv(self.cv, data.y, classifier=bool(data.n_classes))
            groups, rows = None if data.in_time else data.groups, np.arange(len(data))
            given = [(rows[a], rows[b]) for a, b in splitter.split(data.filled, data.y, groups)]
        units, splits = data.units, []
        for train, test in given:
            is_tested = np.isin(units[train], units[test]) & ~np.isin(train, test)
            if data.groups is None:
                train = train[~is_tested]  # the copies of test rows
            elif data.in_time and units[train].max(initial=0) >= units[test].min(initial=len(data)):
                raise InputError("With times, cv must test only on rows later than it trains on.")
            elif is_tested.any():
                raise InputError("cv parts a group: use a splitter such as GroupKFold.")
            splits.append(Split(train, test))
        return given_repeats(splits)
