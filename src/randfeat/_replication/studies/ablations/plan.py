"""The jobs of `ablations`: the protocol's variants, and timings of leaky and sparse ReLU fits."""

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
    """The key `ablations.timing` of config.yaml, for testing whether ReLU's zeros save time.

    It configures two experiments. One times ReLU against leaky ReLUs, which have no zeros, and the
    other times sparse matrix products against dense ones.
    """

    datasets: tuple[str, ...]
    #: The number of full fits with each activation.
    trials: PositiveInt
    #: The name of each leaky ReLU to time, and its slope for negative inputs.
    leaks: dict[str, Leak]
    #: The shares of zero features at which sparse matrix products are timed against dense ones.
    zeros: tuple[Annotated[float, Field(gt=0, lt=1)], ...]
    #: The number of rounds of that timing, and the number of training rows in each round.
    rounds: PositiveInt
    rows: PositiveInt


class AblationsSettings(BaseStudySettings):
    """The key `ablations` of config.yaml: which settings to vary, and on which data sets."""

    #: The data sets on which each variant gets a new grid search.
    screened: tuple[str, ...]
    #: The data sets on which the variants keep the main experiment's hyperparameters.
    at_chosen_cell: tuple[str, ...]
    #: Each variant's name and its overrides of the config. None (null in YAML) drops the variant.
    variants: dict[str, dict[str, Any] | None]
    timing: Timing

    def check(self, config: ProtocolSettings) -> None:
        require_known("ablations.screened", self.screened, config.datasets)
        require_known("ablations.at_chosen_cell", self.at_chosen_cell, config.datasets)
        require_known("ablations.timing.datasets", self.timing.datasets, config.datasets)
        if BASELINE in self.variants:
            raise ValueError(
                f"ablations.variants.{BASELINE}: that name is the baseline's: the ablation study "
                "reserves it for the unchanged experiment. Give your entry under the config key "
                "`ablations.variants` another name"
            )
        for label, overrides in self.variants.items():
            config.changed(overrides or {}, f"ablations.variants.{label}.")


def variant_arms(config: Any) -> Iterator[Arm]:
    """Yield the experiments of the ablation study: the unchanged baseline, then every variant.

    A variant is a named set of config overrides under `ablations.variants`. Each yielded `Arm`
    holds the settings, data set and methods of one experiment.
    """
    settings = config.ablations
    variants = Variants(config, settings.screened, settings.at_chosen_cell)
    yield from variants.baseline()
    for label, overrides in settings.variants.items():
        if overrides is not None:
            yield from (arms := variants.arms(label, overrides))
            if not arms:
                print(
                    f"Note: the variant {label!r} under ablations.variants changes nothing for "
                    "this run's data sets and methods, so it is skipped.",
                    file=sys.stderr,
                )


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    timing = config.ablations.timing
    sets = [name for name in config.selected if name in timing.datasets]
    timed = [arm for arm in replace(planner.paper, sets=sets).split() if "relu" in arm.methods]
    return {
        "ablations.csv": planner.trials(variant_arms(config)),
        "timing.csv": planner.at_chosen_points(
            "ablations",
            "randfeat._replication.studies.ablations.compute:time_leaks",
            timed,
            lambda arm: Costs(arm).trials(timing.trials * (1 + len(timing.leaks) / 2)),
            leaks=list(timing.leaks.items()),
            n_trials=timing.trials,
        ),
        "sparse.csv": planner.at_chosen_points(
            "ablations",
            "randfeat._replication.studies.ablations.sparse:time_products",
            timed,
            lambda arm: Costs(arm).trials(4 * timing.rounds * len(timing.zeros), timing.rows),
            zeros=sorted(set(timing.zeros)),
            rounds=timing.rounds,
            n_rows=timing.rows,
        ),
    }


SPARSE = ["dataset", "zeros", "product", "round", "rows", "train_cpu_seconds", "nonzero_fraction"]
STUDY = Study(
    plan,
    {"ablations.csv": ["variant", *TRIALS], "timing.csv": TRIALS, "sparse.csv": SPARSE},
    settings=AblationsSettings,
)
