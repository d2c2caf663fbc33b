"""An arm for each variant, and the timing of other activations and of sparse products."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.costs import Costs
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.protocol.settings import TRIALS, Leak
from randfeat._replication.studies.ablations.variants import BASELINE, Variants
from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._replication.studies.study import Study
from randfeat._settings import Settings, require_known


class Timing(Settings):
    datasets: tuple[str, ...]
    trials: PositiveInt
    leaks: dict[str, Leak]
    zeros: tuple[Annotated[float, Field(gt=0, lt=1)], ...]
    rounds: PositiveInt
    rows: PositiveInt


class StudySettings(BaseStudySettings):
    screened: tuple[str, ...]
    at_chosen_cell: tuple[str, ...]
    #: Name → overrides of the config; null drops a variant.
    variants: dict[str, dict[str, Any] | None]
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


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    own = config.ablations.timing
    sets = [name for name in config.selected if name in own.datasets]
    timed = [arm for arm in replace(planner.paper, sets=sets).split() if "relu" in arm.methods]
    return {
        "ablations.csv": planner.trials(variant_arms(config)),
        "timing.csv": planner.at_chosen_points(
            "ablations",
            "randfeat._replication.studies.ablations.compute:time_leaks",
            timed,
            lambda arm: Costs(arm).trials(own.trials * (1 + len(own.leaks) / 2)),
            leaks=list(own.leaks.items()),
            n_trials=own.trials,
        ),
        "sparse.csv": planner.at_chosen_points(
            "ablations",
            "randfeat._replication.studies.ablations.sparse:time_products",
            timed,
            lambda arm: Costs(arm).trials(4 * own.rounds * len(own.zeros), own.rows),
            zeros=sorted(set(own.zeros)),
            rounds=own.rounds,
            n_rows=own.rows,
        ),
    }


SPARSE = ["dataset", "zeros", "product", "round", "rows", "train_cpu_seconds", "nonzero_fraction"]
STUDY = Study(
    plan,
    {"ablations.csv": ["variant", *TRIALS], "timing.csv": TRIALS, "sparse.csv": SPARSE},
    settings=StudySettings,
)
