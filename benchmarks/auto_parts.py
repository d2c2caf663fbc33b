"""An ablation of `features="auto"`: the tables of `benchmarks.panel`, with each part left out.

    python -m benchmarks.auto_parts

"auto" blends several models, its members. To save time, a member that an ablation does not affect
is fitted only once for each table and split, and that fit's time is added to each ablation.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy import stats

from benchmarks import panel
from randfeat._auto import members, stacking
from randfeat._auto.boxes import Boxes
from randfeat._auto.candidates import sample_rows
from randfeat._auto.ranks import Ranks
from randfeat._auto.resampling import ResampledBoxes
from randfeat._auto.validation import Validation
from randfeat._core import runtime
from randfeat._presentation.table import TextTable
from randfeat._tabular.reading.split import EncodedTable

MEMBERS = dict(members.MEMBERS)
#: Every step whose result can be cached.
EVERYTHING = ("column weights", *MEMBERS)


def _random_boxes(self: Any, rng: Any, sample: Any, problem: Any) -> tuple[Boxes, np.ndarray]:
    """Replace `ResampledBoxes._resample` with one random draw of box features, and zero outputs."""
    boxes = Boxes.draw(rng, sample_rows(rng, sample.rows), self.columns, self.size)
    return boxes, np.zeros(problem.targets.shape)


def _changed(name: str, change: Callable[[Any], Any]) -> Any:
    """Return a patch that applies `change` to the model that the blend's member `name` proposes."""
    return patch.dict(MEMBERS, {name: lambda given, propose=MEMBERS[name]: change(propose(given))})


def _equal_weights(validation: Validation, size: int) -> np.ndarray:
    return np.ones(validation.problem.rows.width)


#: For each part, the steps that must be recomputed without it, and the patch that leaves it out.
PARTS: dict[str, tuple[tuple[str, ...], Any]] = {
    "nothing": ((), ExitStack()),
    **{f"member: {name}": ((), patch.dict(MEMBERS, {name: None})) for name in MEMBERS},
    "column weights": (EVERYTHING, patch.object(stacking, "column_weights", _equal_weights)),
    "ranks": (EVERYTHING, patch.object(Ranks, "applied_to", lambda _, rows: rows)),
    "boxes: resampling": (("boxes",), patch.object(ResampledBoxes, "_resample", _random_boxes)),
    "boxes: logistic loss": (("boxes",), _changed("boxes", lambda c: c._replace(logistic=False))),
    "regions: bandwidths": (("regions",), patch.object(members, "local_metric", lambda *a: a[2])),
    "regions: own penalty": (
        ("regions",),
        patch.object(members, "_with_local_penalty", lambda _, candidate: candidate),
    ),
    "regions: all draws but one": (("regions",), patch.object(members, "_MOST_DRAWS", 1)),
    "fitted link": ((), patch.object(stacking, "fit_link", lambda *_: np.ones(2))),
}


def measure(data: EncodedTable) -> dict[str, panel.Result]:
    """Fit `features="auto"` to `data` without each of `PARTS` in turn; return results by part."""
    kept: dict[tuple[str, str], tuple[Any, float]] = {}
    return {part: _without(part, data, kept) for part in PARTS}


def _without(part: str, data: EncodedTable, kept: dict[tuple[str, str], Any]) -> panel.Result:
    """Fit and score `features="auto"` on `data`, with the entry `part` of `PARTS` left out.

    `kept` is a cache that calls on one `data` share. It maps (step, stage) to the step's result and
    CPU seconds. A step that `part` does not affect is taken from it, and its seconds are added.
    """
    changed, left_out = PARTS[part]
    saved = 0.0  # the CPU seconds of the steps that are taken from the cache
    names: dict[str, str] = {}

    def once(step: str, stage: str, compute: Callable[[], Any]) -> Any:
        nonlocal saved
        if step in changed:
            return compute()
        if (step, stage) in kept:
            saved += kept[step, stage][1]
        else:
            began = time.process_time()
            kept[step, stage] = compute(), time.process_time() - began
        return kept[step, stage][0]

    def propose(name: str, given: members.TuningInputs) -> Any:
        candidate = once(name, "tuning", lambda: MEMBERS[name](given))
        names[candidate.name] = name
        return candidate

    def fit_once(self: Validation, candidate: Any, problem: Any, fit: Any = Validation.fit) -> Any:
        if problem is not self.problem:
            return fit(self, candidate, problem)
        return once(names[candidate.name], "fit", lambda: fit(self, candidate, problem))

    with left_out:
        weigh = stacking.column_weights
        used = {n: lambda given, n=n: propose(n, given) for n in MEMBERS if MEMBERS[n]}
        with (
            patch.object(stacking, "MEMBERS", used),
            patch.object(Validation, "fit", fit_once),
            patch.object(
                stacking, "column_weights", lambda *a: once("column weights", "", lambda: weigh(*a))
            ),
        ):
            result = panel.measure("auto", data, None)
    return result._replace(seconds=result.seconds + saved)


def table(results: list[list[dict[str, panel.Result]]]) -> TextTable:
    """Tabulate how leaving out each part changes the error, the log loss and the time.

    `results[table][split]` maps each part to the result without it, starting with the full model.
    """
    values = np.array([[list(split.values()) for split in splits] for splits in results])
    logs = np.log(values[..., :2] / values[:, :, :1, :2])  # (tables, splits, parts, measures)
    seconds, rows = values[..., 2].sum(axis=0).mean(axis=0), []
    for i, part in enumerate(PARTS):
        by_table = logs[:, :, i, 0].mean(axis=1)
        margin = stats.t.ppf(0.975, len(by_table) - 1) * stats.sem(by_table)
        error = f"{np.expm1(by_table.mean()):+.1%} ± {margin:.1%}"
        worst = f"{np.expm1(by_table.max()):+.0%}, {panel.PANEL[by_table.argmax()].name}"
        loss = f"{np.expm1(np.nanmean(logs[:, :, i, 1])):+.1%}"
        rows.append([part, error, worst, loss, f"{seconds[i] / seconds[0] - 1:+.0%}"])
    caption = "Changes in geometric means, with Student's 95% interval over the tables."
    return TextTable(["left out", "error", "largest rise", "log loss", "time"], rows[1:], caption)


def main() -> None:
    runtime.start(threads=1)
    results = [[measure(panel.read(t, seed)[0]) for seed in panel.SEEDS] for t in panel.PANEL]
    print(table(results).markdown())


if __name__ == "__main__":
    main()
