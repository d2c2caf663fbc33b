"""The exact kernel machine that a family's features approach as their number grows.

It is kernel ridge regression with an unpenalised intercept, tuned by its leave-one-out error as the
features are. With thousands of rows, the eigendecomposition that would score every penalty at once
takes as long as ten Cholesky factorisations. So the penalty is climbed too.
"""

import functools
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg

from randfeat._comparison.methods import FamilyMethod, kernel_matrix
from randfeat._comparison.rows import ComparedRows
from randfeat._comparison.scoring import Scoring
from randfeat._comparison.tuning import Outcome, TriedSetting, edge_texts
from randfeat._core.backend import Array
from randfeat._core.families import SearchRange
from randfeat._errors import InputError, blamed_on
from randfeat._validation.problem import Problem
from randfeat._validation.search import search_bandwidth

#: α is the trace of the centred kernel matrix times 10^(k/2), for a k within these limits. Those
#: are the features' penalties, with two more decades at the small end, which float64 allows.
_PENALTIES = SearchRange(first=(-8,), strides=(2, 1), limits=(-20, 2))


class KernelFit(NamedTuple):
    """Kernel ridge regression, which predicts k(x, training rows) · dual + intercept."""

    dual: Array  # (rows, outputs)
    intercept: Array  # (outputs,)
    #: (rows, outputs): each row's error in the model that is fitted to all the other rows.
    residuals: Array


def fit_kernel_ridge(matrix: Array, problem: Problem, alpha: float) -> KernelFit:
    """Fit kernel ridge regression with an intercept, and compute its leave-one-out residuals.

    `matrix` is the kernel matrix K of the training rows, and `problem` holds their targets y and
    their weights, the diagonal of W. Let A = (K + αW⁻¹)⁻¹. Removing the intercept leaves P = A −
    A11ᵀA / 1ᵀA1. The dual weights are Py, and row i's leave-one-out error is (Py)ᵢ / Pᵢᵢ.
    """
    shifted = matrix.copy().T  # in LAPACK's order, so that it needs no second copy
    shifted[np.diag_indices_from(shifted)] += alpha / problem.weights
    factor = linalg.cholesky(shifted, lower=True, overwrite_a=True, check_finite=False)
    right = np.column_stack([np.ones(len(problem)), problem.targets])
    of_ones, of_targets = np.hsplit(
        linalg.cho_solve((factor, True), right, check_finite=False), [1]
    )
    intercept = of_targets.sum(axis=0) / of_ones.sum()
    dual = of_targets - of_ones * intercept
    # Only the tuning needs the diagonal of A, and float32 gives it in half the time.
    inverse, _ = linalg.lapack.strtri(factor.astype(np.float32), lower=True, overwrite_c=True)
    diagonal = np.einsum("ij,ij->j", inverse, inverse)[:, None] - of_ones**2 / of_ones.sum()
    return KernelFit(dual, intercept, dual / diagonal)


class _KernelSearch:
    """A cache of kernel ridge regression fits to one training set, for tuning it.

    Each fit is identified by two integers. `place` is the index of its kernel bandwidth in
    `settings`, and `k` sets its penalty to 10^(k/2) times the trace of the centred kernel matrix.
    """

    def __init__(self, method: FamilyMethod, train: ComparedRows, settings: list[dict]) -> None:
        self._method, self._train, self._settings = method, train, settings
        self.x = train.x[train.distinct.rows.index]
        self.fits: dict[tuple[int, int], KernelFit] = {}
        self.tried = functools.cache(self._try)
        self._matrix = functools.lru_cache(maxsize=2)(self._compute_matrix)

    def score(self, place: int, k: int) -> float:
        return float(1 - self.tried(place, k).errors.mean())

    def _compute_matrix(self, place: int) -> Array:
        return kernel_matrix(
            self._method.kernel(self._train, self._settings[place]), self.x, self.x
        )

    def _try(self, place: int, k: int) -> TriedSetting:
        problem, matrix = self._train.distinct, self._matrix(place)
        weights = problem.weights
        trace = weights @ np.diagonal(matrix) - weights @ matrix @ weights / weights.sum()
        alpha = float(max(trace, 0) or 1) * 10 ** (k / 2)
        try:
            self.fits[place, k] = fit = fit_kernel_ridge(matrix, problem, alpha)
        except linalg.LinAlgError:  # this α is lost in the rounding errors of the matrix
            return TriedSetting(self._settings[place], alpha, 0, np.array([np.inf]))
        errors = problem.errors(fit.residuals) * weights / weights.mean()
        return TriedSetting(self._settings[place], alpha, 0, errors)


def _climb(span: SearchRange, tried: Callable[[int], TriedSetting]) -> int:
    """Hill-climb over the integer positions of a hyperparameter grid, and return the best.

    `span` gives the start, the step sizes and the limits. `tried(position)` returns the validation
    result there. The search moves to a neighbour for as long as `TriedSetting.beats` prefers it.
    """
    return search_bandwidth(span, lambda _: 0, lambda rival, own: tried(rival).beats(tried(own)))


def exact_fit(
    method: FamilyMethod, train: ComparedRows, test: ComparedRows, scoring: Scoring, start_rows: int
) -> Outcome:
    """Tune and fit kernel ridge regression with an exact kernel, and score it on `test`.

    The kernel is the one that the random features of `method` approximate. The bandwidth and the
    ridge penalty are chosen by leave-one-out error. A quick search on the first `start_rows` rows
    of `train` gives starting values, which hill climbing on all its rows then refines.
    """
    began, settings = time.process_time(), method.all_settings(train)
    few, whole = (_KernelSearch(method, rows, settings) for rows in (train[:start_rows], train))

    @functools.cache
    def quick_penalty(place: int) -> int:
        return search_bandwidth(_PENALTIES, functools.partial(few.score, place))

    @functools.cache
    def penalty(place: int) -> int:
        # α is relative to a trace that grows with the rows, so more rows need a smaller k.
        start = quick_penalty(place) - round(2 * np.log10(len(whole.x) / len(few.x)))
        span = SearchRange((max(start, _PENALTIES.limits[0]),), (2,), _PENALTIES.limits)
        return _climb(span, functools.partial(whole.tried, place))

    def at(place: int) -> TriedSetting:
        return whole.tried(place, penalty(place))

    with blamed_on(f"The method {method.name!r} failed"):
        # The quick search is cheap enough to try every second bandwidth first.
        span = SearchRange(tuple(range(0, len(settings), 2)), (1,), (0, len(settings) - 1))
        start = search_bandwidth(span, lambda place: few.score(place, quick_penalty(place)))
        # Far from the middle the error is flat, and a climb that started there would stall.
        middle = len(settings) // 2
        place = _climb(span._replace(first=(min(max(start, middle - 2), middle + 2),)), at)
        if (fit := whole.fits.get((place, penalty(place)))) is None:
            raise InputError(
                "its kernel matrix is not positive semidefinite, so kernel ridge regression cannot "
                "be fitted. Correct the method `kernel` of this feature family"
            )
        near = range(max(0, place - 1), min(place + 2, len(settings)))
        tried = [at(each) for each in near]
        chosen, tuned = tried[near.index(place)], time.process_time()
        products = kernel_matrix(method.kernel(train, chosen.setting), test.x, whole.x)
    (scored,) = scoring.scores([products @ fit.dual + fit.intercept], test)
    ended = time.process_time()
    return Outcome(
        scored.value,
        ended - began,
        0.0,
        ended - tuned,
        tuned - began,
        chosen.setting | {"ridge_alpha": chosen.alpha},
        len(whole.x),
        *edge_texts(settings, tried, near.index(place)),
    )
