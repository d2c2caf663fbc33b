"""What the rules `screen` and `trials` call. `settings` is what config.yaml says of the set."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from randfeat._datasets.dataset import Dataset
from randfeat._studies.paper import screen as screening
from randfeat._studies.paper.experiment import run_experiment, with_defaults
from randfeat._studies.parts import share


def screen_part(data: Dataset, settings: Mapping[str, Any], part: str) -> pd.DataFrame:
    """One part of a set's screen."""
    experiment = with_defaults(settings, data)
    return screening.screen(data, experiment, share(screening.units(experiment), part))


def numbered_trials(
    data: Dataset, screen: pd.DataFrame, settings: Mapping[str, Any], numbers: Sequence[int]
) -> pd.DataFrame:
    """Some of a set's trials, at the cells that its screen chose."""
    _, rows = run_experiment(data, with_defaults(settings, data), numbers, screen)
    return rows.drop(columns="correct")
