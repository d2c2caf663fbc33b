"""Whole small experiments, each under a variant of the config."""

from pathlib import Path
from typing import Any

import pandas as pd

from randfeat._experiments.choice import choose
from randfeat._experiments.formats import SCREEN, TRIALS
from randfeat._experiments.screen import screen, units
from randfeat._experiments.suited import suited
from randfeat._experiments.trials import Contender, trials
from randfeat._pipeline.tasks.prepare import raw
from randfeat._settings.protocol import Experiment, Screen
from randfeat._tidy import read_all, write_csv


def run(
    inputs: list[Path],
    outputs: list[Path],
    *,
    study: str,
    runs: list[dict[str, Any]],
    local: str | None,
) -> None:
    rows = pd.concat([_one(inputs, local, **described) for described in runs])
    write_csv(outputs[0], rows.assign(study=study))


def _one(
    inputs: list[Path],
    local: str | None,
    *,
    variant: str,
    recipe: dict[str, Any],
    experiment: dict[str, Any],
    grid: dict[str, Any] | None,
    methods: list[str],
    pinned: dict[str, Any],
    count: int,
    leaks: dict[str, float] | None = None,
) -> pd.DataFrame:
    data = raw(inputs, recipe, local).standardised()
    settings = suited(Experiment, data, experiment)
    if grid:
        cells = suited(Screen, data, grid)
        screened = screen(data, settings, cells, units(cells, methods))
    else:
        screened = read_all((path for path in inputs if path.suffix == ".csv"), SCREEN)
    chosen = choose(screened) | pinned
    contenders = {method: Contender(settings, method, chosen[method]) for method in methods}
    for name, leak in (leaks or {}).items():
        contenders[name] = Contender(settings.with_leak(leak), "relu", chosen["relu"])
    rows = trials(data, contenders, range(count))[TRIALS]
    return rows.assign(variant=variant, seed=settings.seed)
