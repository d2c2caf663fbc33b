"""How a set's repeats are made. Every method gets the same ones, in every face of the product."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import check_cv

from randfeat._comparison.samples import Sample
from randfeat._core.backend import Array
from randfeat._errors import InputError, blamed_on
from randfeat._seeds import random_state
from randfeat._validation.splits import (
    LEAST_TESTED,
    Repeats,
    Split,
    given_repeats,
    is_crowd,
    random_repeats,
    successive_repeats,
)


class Repeated(NamedTuple):
    """A set with its repeats."""

    name: str
    data: Sample
    splits: list[Split]
    overlap: float
    #: Each split's training and test rows, scaled. They are made as they are read, and only once.
    parts: Iterable[tuple[Sample, Sample]]
    #: Of the draws.
    seed: int
    #: Sentences that name the targets which the inputs do not explain.
    on_targets: list[str]


class Resampling(NamedTuple):
    repeats: int
    seed: int
    test_size: float = 0.2
    max_rows: int | None = None
    #: As the estimators' argument, or None for the columns as they are.
    scaling: str | None = "columns"
    #: Whether a set too small to give each repeat `max_rows` of its own tests on at most a fifth.
    spares_small_sets: bool = False
    #: A scikit-learn splitter, which then decides the splits.
    cv: Any = None

    def of(self, data: Sample, name: str = "", identity: str | int = 0) -> Repeated:
        """Drop the rows that a fit would leave out, and split the rest.

        `identity` is the set's in `registry.identities`.
        """
        seed = random_state(self.seed, identity, "comparison")
        kept, on_targets = data.tame_rows()
        tame = (data if kept.all() else data[kept]).with_copies_found()
        splits, overlap = (
            self._drawn(tame, seed) if self.cv is None else self._given(data, kept, tame)
        )
        parts = (tame.parts(split, self.scaling) for split in splits)
        return Repeated(name, tame, splits, overlap, parts, seed, on_targets)

    def _drawn(self, data: Sample, seed: int) -> Repeats:
        share, size = self.test_size, self.max_rows
        if self.spares_small_sets and size and self.repeats * size > len(data):
            n_test = min(round(share * size), len(data) // 5)
            size = min(size - round(share * size) + n_test, len(data))
            share = n_test / size
        draw = successive_repeats if data.in_time else random_repeats
        splits, overlap = draw(data.units, self.repeats, seed, share, size)
        if data.groups is None:
            crowds = is_crowd(data.units, share)
            for number, (train, test) in enumerate(splits):
                if len(others := test[~crowds[test]]) >= LEAST_TESTED:
                    splits[number] = Split(train, others)
        return Repeats(splits, overlap)

    def _given(self, data: Sample, kept: Array, tame: Sample) -> Repeats:
        """The splitter numbers the rows of `data`, and the splits those of `tame`."""
        with blamed_on("cv cannot split the rows"):
            splitter = check_cv(self.cv, data.y, classifier=bool(data.n_classes))
            groups, rows = None if data.in_time else data.groups, np.arange(len(data))
            given = [(rows[a], rows[b]) for a, b in splitter.split(data.filled, data.y, groups)]
        places, units, splits = np.cumsum(kept) - 1, tame.units, []
        for parts in given:
            train, test = (places[part[kept[part]]] for part in parts)
            is_tested = np.isin(units[train], units[test]) & ~np.isin(train, test)
            if tame.groups is None:
                train = train[~is_tested]  # the copies of test rows
            elif tame.in_time and units[train].max(initial=0) >= units[test].min(initial=len(tame)):
                raise InputError("With times, cv must test only on rows later than it trains on.")
            elif is_tested.any():
                raise InputError("cv parts a group: use a splitter such as GroupKFold.")
            splits.append(Split(train, test))
        return given_repeats(splits)
