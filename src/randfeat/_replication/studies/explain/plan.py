"""The jobs of `explain`: a grid search and one trial for each stage, data set and repeat.

A stage is one change to the paper's protocol. The unchanged protocol, which is the baseline, reuses
the runs of the study `seeds`. The converged control replaces SGD altogether, and has its own jobs.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat, PositiveFloat

from randfeat._replication.protocol.arms import Arm
from randfeat._replication.protocol.config import ProtocolSettings
from randfeat._replication.protocol.costs import Costs
from randfeat._replication.protocol.job import Cost, Job
from randfeat._replication.protocol.planner import Planner, TableRows
from randfeat._replication.protocol.settings import GRID_POINT, Grid
from randfeat._replication.studies.seeds import plan as seeds
from randfeat._replication.studies.settings import BaseStudySettings
from randfeat._replication.studies.study import Study
from randfeat._settings import Settings, merge, require_known

BASELINE = "protocol"
COLUMNS = [
    *("dataset", "method", "stage", "repeat", "accuracy", "n_features", "train_rows"),
    *("weight_norm", "train_cpu_seconds", *GRID_POINT, "edges", "edge_gain"),
]
CONVERGED = [
    *("dataset", "method", "stage", "repeat", "accuracy", "n_features", "train_rows", "steps"),
    *("search_cpu_seconds", "train_cpu_seconds", "log10_gamma", "log10_penalty", "edges"),
    *("log10_penalty_shift", "tighter_accuracy", "tighter_steps"),
]
SPECTRA = ["dataset", "method", "rank", "eigenvalue", "trace"]


class ConvergedGrid(Settings):
    """The bandwidths and penalties among which the converged control chooses for one method."""

    log10_gamma: Grid
    log10_penalty: Grid


class ConvergedStages(Settings):
    """What the converged control runs on a group of data sets."""

    #: Each stage's name and its overrides, as in `Group.stages`.
    stages: dict[str, dict[str, Any] | None]
    #: The grid of each method that takes part.
    grids: dict[Literal["fourier", "relu"], ConvergedGrid]
    #: What is added to the chosen log10_penalty for the fit to all training rows.
    log10_penalty_shift: FiniteFloat = 0
    #: That fit's tolerance. The first repeat then goes on to a tenth of it.
    tol: PositiveFloat = 1e-5


class ConvergedSearch(Settings):
    """The key `explain.converged` of config.yaml."""

    search_rows: Annotated[int, Field(ge=2)]
    search_tol: PositiveFloat


class Group(Settings):
    """Data sets that share their stages, where a stage is a named change to the protocol."""

    sets: tuple[str, ...]
    #: Overrides of the config that all stages share, which set up their grid searches. Those under
    #: the key `each_set` apply to each data set's settings.
    screen: dict[str, Any]
    #: Each stage's name and its further overrides. None (null in YAML) drops the stage.
    stages: dict[str, dict[str, Any] | None]
    converged: ConvergedStages | None = None


def overrides_on(name: str, *layers: dict[str, Any]) -> dict[str, Any]:
    """Merge layers of config overrides, and apply those under `each_set` to the data set `name`."""
    merged: dict[str, Any] = {}
    for given in layers:
        rest = {key: value for key, value in given.items() if key != "each_set"}
        merged = merge(merge(merged, {"datasets": {name: given.get("each_set", {})}}), rest)
    return merged


class ExplainSettings(BaseStudySettings):
    """The key `explain` of config.yaml."""

    repeats: seeds.Runs
    converged: ConvergedSearch
    groups: dict[str, Group | None]

    def check(self, config: ProtocolSettings) -> None:
        group_of: dict[tuple[str, str], str] = {}
        for label, group in self.groups.items():
            if group is None:
                continue
            key = f"explain.groups.{label}"
            require_known(f"{key}.sets", group.sets, config.datasets)
            named = [
                *group.stages.items(),
                *(group.converged.stages.items() if group.converged else ()),
            ]
            stages = [stage for stage, given in named if given is not None]
            if BASELINE in stages:
                raise ValueError(
                    f"{key}.stages: the name {BASELINE} is the baseline's, which runs without "
                    "changes, so give this stage another name"
                )
            if twice := [stage for stage in stages if stages.count(stage) > 1]:
                raise ValueError(f"{key}: two stages are called {twice[0]}, so rename one of them")
            for name, stage in itertools.product(group.sets, stages):
                if (other := group_of.setdefault((name, stage), label)) != label:
                    raise ValueError(
                        f"{key}.stages.{stage}: the group {other} has a stage of that name on "
                        f"{name} too, so rename one of them"
                    )


def stage_arms(config: Any) -> Iterator[Arm]:
    """Yield the experiments to run: one for each stage, data set and repeat.

    A stage is one named change to the paper's protocol, such as preconditioning. A repeat uses the
    same master seed in all stages, so stages with equally many features draw the same ones and can
    be compared in pairs.
    """
    for key, group, name in _groups_and_sets(config):
        yield from _arms_on(config, name, group.stages, group.screen, f"{key}.stages")


def _groups_and_sets(config: Any) -> Iterator[tuple[str, Group, str]]:
    """Yield each group's place in config.yaml and its settings, with each selected set of it."""
    for label, group in config.explain.groups.items():
        for name in config.selected if group else ():
            if name in group.sets:
                yield f"explain.groups.{label}", group, name


def _arms_on(
    config: Any, name: str, stages: dict[str, Any], shared: dict[str, Any], key: str
) -> Iterator[Arm]:
    """Yield an arm (a changed protocol) for each repeat of each stage on the data set `name`.

    Each of `stages` adds its overrides to the `shared` ones. `key` is the place of the stages in
    config.yaml, for error messages.
    """
    stages = {stage: given for stage, given in stages.items() if given is not None}
    for stage, given in stages.items():
        # Stages with identical overrides share an arm's name, and so are trained only once.
        first = next(other for other in stages if stages[other] == given)
        for repeat in range(config.explain.repeats.on(config, name)):
            per_repeat = {"seed": config.seed + repeat, "pin": None, "trials": 1}
            changed = config.changed(
                per_repeat | overrides_on(name, shared, given), f"{key}.{stage}."
            )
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


def converged(config: Any, planner: Planner) -> TableRows:
    """Plan the control that fits each method to convergence, with a job for each repeat."""
    jobs: dict[tuple[str, str, str], Job] = {}
    index = []
    for key, group, name in _groups_and_sets(config):
        if group.converged is None:
            continue
        for arm in _arms_on(config, name, group.converged.stages, {}, f"{key}.converged.stages"):
            for method in group.converged.grids:
                if method in arm.methods:
                    alone = replace(arm, methods=[method])
                    jobs[arm.name, name, method] = _converged_job(
                        alone, group.converged, config, planner
                    )
                    index.append(
                        {"arm": arm.name, "dataset": name, "method": method, **arm.columns}
                    )
    return TableRows(list(jobs.values()), index)


def _converged_job(arm: Arm, control: ConvergedStages, config: Any, planner: Planner) -> Job:
    search, experiment = config.explain.converged, arm.experiment | {"data_index": 0}
    arguments: dict[str, Any] = {
        "experiment": experiment,
        "grid": control.model_dump(mode="json")["grids"][arm.methods[0]],
        "log10_penalty_shift": control.log10_penalty_shift,
        "tols": [control.tol] if arm.columns["repeat"] else [control.tol, control.tol / 10],
        **search.model_dump(),
    }
    # All rows' features are held in memory, and a fit reads them a few hundred times.
    n_rows, n_columns, _ = arm.config.size(arm.dataset)
    n_features = experiment.get("n_features", 2000)
    held = 4 * (n_rows + 3 * min(n_rows, search.search_rows)) * n_features + 12 * n_rows * n_columns
    return Job(
        "explain",
        "randfeat._replication.studies.explain.converged:converged_fit",
        arguments,
        inputs={"data": planner.data(arm.config, arm.dataset)},
        sets=arm.sets,
        methods=arm.methods,
        part=arm.name,
        cost=Cost(held / 1e7, 1300 + round(held / 1e6)),
        threads=config.threads,
    )


def plan(config: Any, planner: Planner) -> dict[str, TableRows]:
    arms = list(stage_arms(config))
    control = converged(config, planner)
    used = {arm.dataset for arm in arms} | {job.sets[0] for job in control.jobs}
    sets = [name for name in config.selected if name in used]
    before, after = baseline(config, planner, sets), planner.trials(arms)
    index = [*(before.index or ()), *({"trial": 0, **line} for line in after.index or ())]
    index.sort(key=lambda line: sets.index(line["dataset"]))
    spectra = planner.at_chosen_points(
        "explain",
        "randfeat._replication.studies.explain.compute:spectra",
        [replace(planner.paper, sets=sets)],
        lambda arm: Costs(arm).moments,
    )
    return {
        "explain.csv": TableRows([*before.jobs, *after.jobs], index),
        "converged.csv": control,
        "spectra.csv": spectra,
    }


STUDY = Study(
    plan,
    {"explain.csv": COLUMNS, "converged.csv": CONVERGED, "spectra.csv": SPECTRA},
    figures=("solvers", "explain", "spectra"),
    summaries={"explain_gaps": ["explain_gaps.csv"]},
    settings=ExplainSettings,
)
