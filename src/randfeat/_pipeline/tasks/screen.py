"""One part of a data set's screen."""

from pathlib import Path
from typing import Any

from randfeat._datasets.dataset import Dataset
from randfeat._experiments.screen import screen, units
from randfeat._experiments.suited import suited
from randfeat._pipeline.parts import share
from randfeat._settings.protocol import Experiment, Screen
from randfeat._tidy import write_csv


def run(
    inputs: list[Path],
    outputs: list[Path],
    *,
    experiment: dict[str, Any],
    grid: dict[str, Any],
    methods: list[str],
    part: tuple[int, int],
) -> None:
    data = Dataset.load(inputs[0])
    cells = suited(Screen, data, grid)
    work = share(units(cells, methods), *part)
    write_csv(outputs[0], screen(data, suited(Experiment, data, experiment), cells, work))
