"""An arm for each variant and for each master seed, and the timing of other activations."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic import PositiveInt

from randfeat._protocol.arms import Arm
from randfeat._protocol.config import ProtocolSettings
from randfeat._protocol.costs import Costs
from randfeat._protocol.planner import Planner, Rows
from randfeat._protocol.settings import TRIALS, Leak
from randfeat._settings import Settings, require_known
from randfeat._studies.ablations.variants import BASELINE, Variants
from randfeat._studies.settings import BaseStudySettings
from randfeat._studies.study import Study


class Timing(Settings):
    datasets: tuple[str, ...]
    trials: PositiveInt
    leaks: dict[str, Leak]


class StudySettings(BaseStudySettings):
    screened: tuple[str, ...]
    at_chosen_cell: tuple[str, ...]
    #: Name → overrides of the config; null drops a variant.
    variants: dict[str, dict[str, Any] | None]
    seeds: PositiveInt
    timing: Timing

    def check(self, config: ProtocolSettings) -> None:
        require_known("ablations.screened", self.screened, config.datasets)
        require_known("ablations.at_chosen_cell", self.at_chosen_cell, config.datasets)
        require_known("ablations.timing.datasets", self.timing.datasets, config.datasets)
        if BASELINE in self.variants:
            raise ValueError(f"ablations.variants.{BASELINE}: that name is the baseline's")
        for label, overrides in self.variants.items():
            config.changed(overrides or {}, f"ablations.variants.{label}.")


def variant_arms(config: Any) -> Iterator[Arm]:
    own = config.ablations
    variants = Variants(config, own.screened, own.at_chosen_cell)
    yield from variants.baseline()
    for label, overrides in own.variants.items():
        if overrides is not None:
            yield from (arms := variants.arms(label, overrides))
            if not arms:
                print(f"Note: the variant {label!r} changes nothing in this run.", file=sys.stderr)


def seed_arms(config: Any) -> Iterator[Arm]:
    sets = [name for name in config.selected if name in config.ablations.screened]
    for seed in range(config.seed, config.seed + config.ablations.seeds):
        reseeded = config.changed({"seed": seed, "pin": None})
        yield Arm.of(f"seed {seed}", reseeded, sets=sets, columns={"seed": seed})


def timing(config: Any, planner: Planner) -> Rows:
    own = config.ablations.timing
    sets = [name for name in config.selected if name in own.datasets]
    return planner.at_chosen_cells(
        "ablations",
        "randfeat._studies.ablations.compute:time_leaks",
        [arm for arm in replace(planner.paper, sets=sets).split() if "relu" in arm.methods],
        lambda arm: Costs(arm).trials(own.trials * (1 + len(own.leaks) / 2)),
        leaks=list(own.leaks.items()),
        n_trials=own.trials,
    )


def plan(config: Any, planner: Planner) -> dict[str, Rows]:
    return {
        "ablations.csv": planner.trials(variant_arms(config)),
        "seeds.csv": planner.trials(seed_arms(config)),
        "timing.csv": timing(config, planner),
    }


STUDY = Study(
    plan,
    {"ablations.csv": ["variant", *TRIALS], "seeds.csv": ["seed", *TRIALS], "timing.csv": TRIALS},
    settings=StudySettings,
)
