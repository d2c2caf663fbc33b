"""The fit of `auto`: weigh the columns, tune the candidates, draw members and blend them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import optimize, special

from randfeat._core.backend import Array
from randfeat._estimators.auto import draws, importance
from randfeat._estimators.auto.bandwidths import local_metric
from randfeat._estimators.auto.blend import Blend, Member, bounded, evidence
from randfeat._estimators.auto.boxes import random_boxes
from randfeat._estimators.auto.candidates import TUNING_FEATURES, Candidate, some_rows
from randfeat._estimators.auto.judge import Judge
from randfeat._estimators.auto.ranks import Ranks
from randfeat._estimators.auto.regions import Partition
from randfeat._estimators.auto.resampling import ResampledBoxes
from randfeat._progress import report
from randfeat._seeds import stream
from randfeat._solvers.problem import Problem

#: Candidates are tuned on so many rows.
_TUNING_ROWS = 3000
#: A table with fewer rows than this for each column is short: some columns may match by chance.
_ROWS_PER_COLUMN = 10
#: The members with regions may take this many bytes in all.
LOCAL_BYTES = 160 * 10**6
#: A candidate's draws may take this many multiplications in all, counted as rows × features².
_WORK = 1.6e12
_MOST_GLOBAL, _MOST_LOCAL = 3, 8
#: A candidate with over so many times the best one's squared error in tuning is dropped.
_FAR_BEHIND = 1.5
#: A candidate gets more draws while they lower the blend's error by this share.
_WORTHWHILE = 0.01
#: The blend leaves out a candidate with a smaller share, or so many times the least squared error.
_LEAST_SHARE, _POOR = 0.05, 2

#: A candidate's members, where they have been fitted to all rows, and their judged predictions.
_Draws = list[tuple[Member | None, Array]]


class Choice:
    """One fit. Every score is appended to `log`."""

    def __init__(
        self,
        problem: Problem,
        size: int,
        seed: int,
        *,
        classes: bool,
        penalty: float | None = None,
        max_iter: int | None = None,
    ) -> None:
        """A given `penalty` replaces the tuned ones. `max_iter` limits the fit of the link."""
        self._penalty, self._max_iter = penalty, max_iter or 300
        self._spread = np.ones(problem.targets.shape[1]) if classes else problem.target_units()
        targets, weights = problem.targets / self._spread, problem.weights / problem.weights.mean()
        self._problem = problem = replace(problem, targets=targets, weights=weights)
        self._is_short = len(problem) < _ROWS_PER_COLUMN * problem.rows.width
        self._size, self._seed, self._classes = min(size, max(100, 2 * len(problem))), seed, classes
        self._ranks = Ranks.of(some_rows(stream(seed, "ranks"), problem.rows))
        self._judge = Judge(problem, self._ranks, seed)
        self._sample = problem.sample(stream(seed, "tuning rows"), _TUNING_ROWS)
        self._level = np.average(problem.targets, axis=0, weights=problem.weights)
        self._local_bytes = LOCAL_BYTES
        self.log: list[dict[str, Any]] = []

    def blend(self, metrics: dict[str, Array]) -> Blend:
        """The model. `metrics` has, for each scaling to try, the factors that give it."""
        if not self._sample.can_validate:
            only = Candidate(
                "ReLU",
                "relu",
                draws.all_columns,
                np.ones(self._problem.rows.width),
                False,
                self._size,
            )
            only = only if self._penalty is None else only._replace(penalty=self._penalty)
            members = [self._judge.fit(only, 0, self._problem)[0]]
            return Blend(
                self._ranks, members, np.ones(1), self._level, self._spread, self._link(None)
            )
        candidates = self._candidates(metrics)
        drawn, shares = self._draw(candidates)
        members, weights = [], []
        for candidate, attempts, share in zip(candidates, drawn, shares, strict=True):
            for draw, (member, _) in enumerate(attempts if share else ()):
                report("Fitting the members", len(members))
                members.append(member or self._judge.fit(candidate, draw, self._problem)[0])
                weights.append(share / len(attempts))
        link = self._link(self._level + self._averages(drawn) @ shares)
        return Blend(self._ranks, members, np.array(weights), self._level, self._spread, link)

    def _candidates(self, metrics: dict[str, Array]) -> list[Candidate]:
        """The best of each global kind, unless it is far behind; then the kinds with regions."""
        weights, size = self._column_weights(), self._size
        x = some_rows(stream(self._seed, "spreads"), self._ranks.applied_to(self._sample.rows))
        spreads = draws.spreads(x)
        width, binary = min(size, len(weights)), self._classes and len(self._level) == 1
        kinds: list[list[Candidate]] = [
            [Candidate("linear", "linear", draws.plain_columns, weights, False, width)],
            [Candidate("few columns", "relu", draws.few_columns, weights, False, size)],
            [ResampledBoxes("boxes", "box", random_boxes, weights, True, size, logistic=binary)],
            [
                Candidate(
                    f"Fourier, pace {pace:g}",
                    "fourier",
                    partial(draws.waves, pace=pace),
                    weights if pace <= 4 else np.sqrt(weights),
                    False,
                    size,
                )
                for pace in (0.5, 1.5, 4, 16, 64, 256)
            ],
            [Candidate("weighted", "relu", draws.all_columns, weights / spreads, True, size)],
            [
                Candidate(f"between rows, {i}", "relu", draws.between_rows, metric, False, size)
                for i, metric in metrics.items()
            ],
        ]
        tuned = [max(map(self._tune, kind), key=lambda pair: pair[0]) for kind in kinds]
        worst = 1 - _FAR_BEHIND * (1 - max(score for score, _ in tuned)) - 1e-9
        *others, (weighted_score, weighted), (between_score, between) = tuned
        kept = [candidate for score, candidate in others if score >= worst]
        dense = [between] if between_score > weighted_score else []
        if weighted_score >= min(worst, between_score):
            dense.append(weighted if self._is_short else self._with_local_metric(weighted))
        self._local_bytes = LOCAL_BYTES // len(dense)
        return kept + [self._local(candidate) for candidate in dense]

    def _tune(self, candidate: Candidate) -> tuple[float, Candidate]:
        """Its R² on the tuning rows, and the candidate with its penalty."""
        report("Choosing the features", len(self.log))
        sample = self._judge.view(candidate, self._sample)
        score, tuned = candidate.tuned(stream(self._seed, "tuning"), sample)
        tuned = tuned if self._penalty is None else tuned._replace(penalty=self._penalty)
        self._record("features", tuned, score)
        return score, tuned

    def _column_weights(self) -> Array:
        """Learnt from the targets, unless the table is short and folds speak against that."""
        rng = stream(self._seed, "column weights")
        sample = replace(self._sample, rows=self._ranks.applied_to(self._sample.rows))
        x = some_rows(rng, sample.rows)[:1000]
        _, first = self._tune(importance.first_fit(x, min(self._size, TUNING_FEATURES)))
        weights = importance.column_weights(rng, first, sample, x)
        doubtful = self._is_short and not importance.weights_help(rng, first, sample, x)
        return first.columns if doubtful else weights

    def _with_local_metric(self, dense: Candidate) -> Candidate:
        rng, problem = stream(self._seed, "metric"), self._judge.view(dense, self._problem)
        return dense._replace(columns=local_metric(rng, problem, dense.columns))

    def _local(self, dense: Candidate) -> Candidate:
        """That candidate in regions, with its penalty chosen in a few of them.

        The more directions the rows vary in, the more rows and features a region gets.
        """
        rng, problem = stream(self._seed, "regions"), self._judge.view(dense, self._problem)
        x = some_rows(rng, problem.rows)[:500] * dense.columns
        gram = (x - x.mean(axis=0)) @ (x - x.mean(axis=0)).T
        directions = np.trace(gram) ** 2 / (np.sum(gram**2) or 1)
        size = int(np.clip(64 * directions, self._size / 4, 2 * self._size)) or 1
        local = dense._replace(
            name=f"regions, {dense.name}", size=size, region_rows=max(2 * size, 64)
        )
        if not self._room(local):
            return dense
        depth = local.depth(len(problem))
        regions = Partition.of(rng, problem.rows, local.columns, depth).regions(problem.rows)
        chosen = rng.permutation(len(regions))[: max(1, _TUNING_ROWS * 2**depth // len(problem))]
        few = self._problem[np.sort(np.concatenate([regions[i] for i in chosen]))]
        if self._penalty is not None or not few.can_validate:
            return local
        judge, best, best_score = Judge(few, self._ranks, self._seed), local, -np.inf
        for penalty in 16 * 0.2 ** np.arange(9):
            trial = local._replace(penalty=float(penalty))
            score = judge.score(bounded(judge.attempt(trial, 0)[1], self._classes))
            self._record("regions", trial, score)
            if score < best_score:
                break
            best, best_score = trial, score
        # An average of many draws has less variance than one, and so needs less of a penalty.
        return best._replace(penalty=best.penalty / 2)

    def _room(self, candidate: Candidate) -> int:
        """The most draws of it that the blend may have."""
        affordable = max(1, int(_WORK / (len(self._problem) * candidate.size**2)))
        if isinstance(candidate, ResampledBoxes):  # one draw is an average of several already
            return 1
        if not candidate.region_rows:
            return min(_MOST_GLOBAL, affordable)
        regions, columns = 2 ** candidate.depth(len(self._problem)), len(candidate.columns)
        numbers = regions * (candidate.size * (len(self._level) + 1) + columns)
        storable = self._local_bytes // (4 * (numbers + columns * candidate.size))
        return min(_MOST_LOCAL, affordable, storable)

    def _draw(self, candidates: list[Candidate]) -> tuple[list[_Draws], Array]:
        """Each candidate's attempts and its share. Their number doubles while that pays."""
        drawn: list[_Draws] = [[] for _ in candidates]

        def extend(i: int, count: int) -> None:
            for draw in range(len(drawn[i]), min(count, self._room(candidates[i]))):
                report("Drawing the members", sum(map(len, drawn)))
                member, predictions = self._judge.attempt(candidates[i], draw)
                drawn[i].append((member, bounded(predictions, self._classes)))

        for i, candidate in enumerate(candidates):
            extend(i, 2 if candidate.region_rows else 1)
        shares, error = self._shares(drawn)
        for i in reversed(range(len(candidates))):
            while shares[i] > (0.1 if candidates[i].region_rows else 0.3):
                extend(i, 2 * len(drawn[i]))
                before, (shares, error) = error, self._shares(drawn)
                if error >= (1 - _WORTHWHILE) * before:
                    break
        averages = self._level + np.moveaxis(self._averages(drawn), -1, 0)
        for candidate, attempts, share, average in zip(
            candidates, drawn, shares, averages, strict=True
        ):
            more = {"n_components": candidate.size, "draws": len(attempts), "share": float(share)}
            self._record("members", candidate, self._judge.score(average), **more)
        self.log.append({"stage": "blend", "score": 1 - error})
        return drawn, shares

    def _averages(self, drawn: list[_Draws]) -> Array:
        """(rows, outputs, candidates): the mean prediction of each one's draws, less the level."""
        means = [np.mean([p for _, p in attempts], axis=0) - self._level for attempts in drawn]
        return np.stack(means, axis=-1)

    def _shares(self, drawn: list[_Draws]) -> tuple[Array, float]:
        """Stacking by non-negative least squares (Breiman, 1996), and the variance it leaves."""
        averages, rows = self._averages(drawn), self._judge.rows
        root = np.sqrt(rows.weights)[:, None]
        matrix = (averages * root[:, :, None]).reshape(-1, len(drawn))
        wanted = (root * (rows.targets - self._level)).ravel()
        unit = np.linalg.norm(wanted) or 1
        # Poor members whose errors cancel on the judged rows, as in one stretch of time, would
        # displace a good one.
        errors = np.sum((matrix - wanted[:, None]) ** 2, axis=0)
        shares, good = np.zeros(len(drawn)), errors <= _POOR * errors.min()
        shares[good] = optimize.nnls(matrix[:, good] / unit, wanted / unit)[0]
        kept = good & (shares >= min(_LEAST_SHARE, shares.max()))
        shares[~kept], shares[kept] = 0, optimize.nnls(matrix[:, kept] / unit, wanted / unit)[0]
        return shares, 1 - self._judge.score(self._level + averages @ shares)

    def _link(self, estimates: Array | None) -> Array | None:
        """The weights of `evidence` with the least log loss on the judged rows."""
        start, rows = np.array([1.0, 1.0]), self._judge.rows
        if not self._classes or estimates is None:
            return start if self._classes else None
        terms, targets = evidence(estimates), rows.targets
        if targets.shape[1] == 1:
            terms, targets = np.hstack([0 * terms, terms]), np.hstack([1 - targets, targets])
        # As in Platt's scaling, a few rows cannot make the model certain.
        targets = (len(rows) * targets + 4 / targets.shape[1]) / (len(rows) + 4)

        def loss(link: Array) -> float:
            """The penalty settles what the rows leave open."""
            logs = np.sum(targets * special.log_softmax(terms @ link, axis=1), axis=1)
            return float(0.05 * np.sum((link - start) ** 2) - rows.weights @ logs)

        return optimize.minimize(
            loss, start, bounds=[(1e-3, None)] * 2, options={"maxiter": self._max_iter}
        ).x

    def _record(self, stage: str, candidate: Candidate, score: float, **more: float) -> None:
        settings = {"candidate": candidate.name, "penalty": candidate.penalty, **more}
        self.log.append({"stage": stage, **settings, "score": float(score)})
