"""Some of a data set's trials, at the cells that its screen chose."""

from pathlib import Path
from typing import Any

from randfeat._datasets.dataset import Dataset
from randfeat._experiments.choice import choose
from randfeat._experiments.formats import SCREEN
from randfeat._experiments.suited import suited
from randfeat._experiments.trials import Contender, trials
from randfeat._pipeline.parts import share
from randfeat._settings.protocol import Cell, Experiment
from randfeat._tidy import read_all, write_csv


def run(
    inputs: list[Path],
    outputs: list[Path],
    *,
    experiment: dict[str, Any],
    methods: list[str],
    pinned: dict[str, Cell],
    count: int,
    part: tuple[int, int],
) -> None:
    data = Dataset.load(inputs[0])
    settings = suited(Experiment, data, experiment)
    cells = choose(read_all(inputs[1:], SCREEN)) | pinned
    contenders = {method: Contender(settings, method, cells[method]) for method in methods}
    rows = trials(data, contenders, share(range(count), *part))
    write_csv(outputs[0], rows.drop(columns="correct"))
