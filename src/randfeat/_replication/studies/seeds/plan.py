"""The jobs of `seeds`: the paper's whole experiment once for each master seed."""

from collections.abc import Iterator
from typing import Any

from pydantic import PositiveInt

from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.protocol.settings import TRIALS
from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._replication.studies.study import Study
from randfeat._settings import Settings


class Runs(Settings):
    """How often to repeat the whole experiment on each synthetic data set, and on each real one.

    Each repetition includes the grid search, and has its own seed, counting up from the config's.
    """

    synthetic: PositiveInt
    real: PositiveInt

    def on(self, config: ProtocolSettings, name: str) -> int:
        """Return the number of seeds under which the experiment is run on the data set `name`."""
        return self.synthetic if config.datasets[name].points else self.real


class SeedsSettings(BaseStudySettings):
    """The key `seeds` of config.yaml: how often to repeat the whole experiment with a new seed."""

    runs: Runs
    #: The number of trials on a real data set, in each run after the first.
    real_trials: PositiveInt


def arms(config: Any, runs: Runs) -> Iterator[Arm]:
    """Yield an arm (a variation of the paper's protocol) for each master seed and data set.

    `runs` gives the number of seeds. Every arm has a grid search, even if the config fixes the
    hyperparameters with `pin`. The first seed is that of the main experiment.
    """
    for number in range(max(runs.synthetic, runs.real)):
        seed = config.seed + number
        reseeded = config.changed({"seed": seed, "pin": None})
        for name in config.selected:
            if number < runs.on(config, name):
                is_short = number > 0 and not config.datasets[name].points
                trials = range(config.seeds.real_trials) if is_short else None
                yield Arm.of(
                    f"seed {seed}", reseeded, sets=[name], trials=trials, columns={"seed": seed}
                )


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    return {"seeds.csv": planner.trials(arms(config, config.seeds.runs))}


STUDY = Study(
    plan,
    {"seeds.csv": ["seed", *TRIALS]},
    figures=("seeds",),
    summaries={"seeds_vs_paper": ["seeds_vs_paper.csv"]},
    settings=SeedsSettings,
)
