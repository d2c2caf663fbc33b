"""The jobs of `explain`: a grid search and one trial for each stage, data set and repeat.

A stage is one change to the paper's protocol. The unchanged protocol, which is the baseline, reuses
the runs of the study `seeds`.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.costs import Costs
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.protocol.settings import GRID_POINT
from randfeat._replication.studies.seeds import plan as seeds
from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._replication.studies.study import Study
from randfeat._settings import Settings, merge, require_known

BASELINE = "protocol"
COLUMNS = [
    *("dataset", "method", "stage", "repeat", "accuracy", "n_features", "train_rows"),
    *("weight_norm", "train_cpu_seconds", *GRID_POINT, "edges"),
]
SPECTRA = ["dataset", "method", "rank", "eigenvalue", "trace"]


class Group(Settings):
    """Data sets that share their stages, where a stage is a named change to the protocol."""

    sets: tuple[str, ...]
    #: Overrides of the config that all stages share, which set up their grid searches. Those under
    #: the key `each_set` apply to each data set's settings.
    screen: dict[str, Any]
    #: Each stage's name and its further overrides. None (null in YAML) drops the stage.
    stages: dict[str, dict[str, Any] | None]

    def overrides(self, stage: str, name: str) -> dict[str, Any]:
        """The config overrides of `stage` on the data set `name`, including the shared ones."""
        merged: dict[str, Any] = {}
        for given in (self.screen, self.stages[stage] or {}):
            rest = {key: value for key, value in given.items() if key != "each_set"}
            merged = merge(merge(merged, {"datasets": {name: given.get("each_set", {})}}), rest)
        return merged


class ExplainSettings(BaseStudySettings):
    """The key `explain` of config.yaml."""

    repeats: seeds.Runs
    groups: dict[str, Group | None]

    def check(self, config: ProtocolSettings) -> None:
        group_of: dict[tuple[str, str], str] = {}
        for label, group in self.groups.items():
            if group is None:
                continue
            key = f"explain.groups.{label}"
            require_known(f"{key}.sets", group.sets, config.datasets)
            if BASELINE in group.stages:
                raise ValueError(
                    f"{key}.stages: the name {BASELINE} is the baseline's, which runs without "
                    "changes, so give this stage another name"
                )
            stages = [stage for stage, given in group.stages.items() if given is not None]
            for name, stage in itertools.product(group.sets, stages):
                if (other := group_of.setdefault((name, stage), label)) != label:
                    raise ValueError(
                        f"{key}.stages.{stage}: the group {other} has a stage of that name on "
                        f"{name} too, so rename one of them"
                    )


def stage_arms(config: Any) -> Iterator[Arm]:
    """Yield an arm (the protocol with some settings changed) for each stage, data set and repeat.

    A repeat uses the same master seed in all stages, so stages with equally many features draw the
    same ones and can be compared in pairs.
    """
    for label, group in config.explain.groups.items():
        for name in config.selected if group else ():
            if name in group.sets:
                yield from _arms_on(config, name, group, f"explain.groups.{label}.stages")


def _arms_on(config: Any, name: str, group: Group, key: str) -> Iterator[Arm]:
    """Yield an arm (a changed protocol) for each stage and repeat of `group` on data set `name`.

    `key` is the place of the group's stages in config.yaml, for error messages.
    """
    stages = {stage: given for stage, given in group.stages.items() if given is not None}
    for stage, given in stages.items():
        # Stages with identical overrides share an arm's name, and so are trained only once.
        first = next(other for other in stages if stages[other] == given)
        for repeat in range(config.explain.repeats.on(config, name)):
            per_repeat = {"seed": config.seed + repeat, "pin": None, "trials": 1}
            changed = config.changed(per_repeat | group.overrides(stage, name), f"{key}.{stage}.")
            columns = {"stage": stage, "repeat": repeat}
            # The prefix keeps a stage called "seed" apart from the baseline's arms.
            yield Arm.of(f"stage {first} {repeat}", changed, sets=[name], columns=columns)


def baseline(config: Any, planner: Planner, sets: list[str]) -> TableRows:
    """Plan the results of the unchanged protocol on the data sets `sets`, to compare changes with.

    Each repeat takes the first trial of one run of the study `seeds`. The two studies share these
    jobs, so nothing is trained twice.
    """
    runs, repeats = config.seeds.runs, config.explain.repeats
    enough = seeds.Runs(
        synthetic=max(runs.synthetic, repeats.synthetic), real=max(runs.real, repeats.real)
    )
    rows = planner.trials(seeds.arms(config, enough))
    index = [
        {"stage": BASELINE, "repeat": repeat, "trial": 0, **line}
        for line in rows.index or ()
        if (repeat := line["seed"] - config.seed) < repeats.on(config, line["dataset"])
        and line["dataset"] in sets
    ]
    return TableRows([job for job in rows.jobs if set(job.sets) & set(sets)], index)


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    arms = list(stage_arms(config))
    sets = [name for name in config.selected if any(arm.dataset == name for arm in arms)]
    before, after = baseline(config, planner, sets), planner.trials(arms)
    index = [*(before.index or ()), *({"trial": 0, **line} for line in after.index or ())]
    index.sort(key=lambda line: sets.index(line["dataset"]))
    spectra = planner.at_chosen_points(
        "explain",
        "randfeat._replication.studies.explain.compute:spectra",
        [replace(planner.paper, sets=sets)],
        lambda arm: Costs(arm).moments,
    )
    return {"explain.csv": TableRows([*before.jobs, *after.jobs], index), "spectra.csv": spectra}


STUDY = Study(
    plan,
    {"explain.csv": COLUMNS, "spectra.csv": SPECTRA},
    figures=("explain", "spectra"),
    summaries={"explain_gaps": ["explain_gaps.csv"]},
    settings=ExplainSettings,
)
