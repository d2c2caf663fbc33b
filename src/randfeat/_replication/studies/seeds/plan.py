"""An arm for each master seed."""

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
    """How many master seeds, counting up from `seed`, each kind of set runs under."""

    synthetic: PositiveInt
    real: PositiveInt

    def on(self, config: ProtocolSettings, name: str) -> int:
        return self.synthetic if config.datasets[name].points else self.real


class StudySettings(BaseStudySettings):
    runs: Runs
    real_trials: PositiveInt


def arms(config: Any, runs: Runs) -> Iterator[Arm]:
    """The protocol under each seed, whatever the config pins. The first is the paper's run."""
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
    settings=StudySettings,
)
