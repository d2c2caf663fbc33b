"""Which experiments the ablations run on each data set."""

from collections.abc import Iterator, Sequence
from typing import Any

from randfeat._studies.ablations.settings import StudySettings
from randfeat._studies.paper.config import PaperSettings
from randfeat._studies.paper.costs import Cost, Costs
from randfeat._studies.paper.settings import TRIALS
from randfeat._studies.study import Study, Task


def tasks(config: Any) -> Iterator[Task]:
    own, variants = config.ablations, config.ablations.configs(config)
    for name, methods in config.experiments:
        base, screened = config.model_copy(update={"methods": methods}), name in own.screened
        if screened or name in own.at_chosen_cell:
            yield from _variants(base, variants, name, screened)
        for seed in range(config.seed, config.seed + own.seeds) if screened else ():
            reseeded = base.model_copy(update={"seed": seed})
            yield _experiment("seeds.csv", f"seed-{seed}", "protocol", reseeded, name, screened)
        if name in own.timing.datasets and "relu" in methods:
            yield _timing(config, name, methods)


def _variants(
    base: PaperSettings, variants: dict[str, PaperSettings], name: str, screened: bool
) -> Iterator[Task]:
    """The baseline, and each variant that changes something for this set and these methods."""
    # The baseline is the paper's own trials, unless a pin kept them from the screen.
    if screened and base.experiment(name)["pinned"]:
        yield _experiment("ablations.csv", "protocol", "protocol", base, name, screened)
    else:
        yield Task("baseline", "ablations.csv", name, base.methods, {}, ("trials",), "protocol")
    for label, variant in variants.items():
        shared = {"methods": tuple(method for method in base.methods if method in variant.methods)}
        before, after = (config.model_copy(update=shared) for config in (base, variant))
        if shared["methods"] and _arguments(before, name) != _arguments(after, name):
            yield _experiment("ablations.csv", label, label, after, name, screened)


def _experiment(
    table: str, part: str, variant: str, config: PaperSettings, name: str, screened: bool
) -> Task:
    """A whole experiment, with a screen of its own if `screened`, and else at the paper's cell."""
    config = config.model_copy(update={"pin": {}}) if screened else config
    costs = Costs(config, name, config.methods)
    seconds = costs.trials(config.trials).seconds + screened * costs.screen.seconds
    return Task(
        "run_variant",
        table,
        name,
        config.methods,
        {"variant": variant, **_arguments(config, name)},
        needs=("folder",) if screened else ("folder", "screen"),
        part=part,
        cost=Cost(seconds, costs.screen.mem_mb + costs.data.mem_mb - 400),
    )


def _arguments(config: PaperSettings, name: str) -> dict[str, Any]:
    settings = config.experiment(name)
    return {"recipe": config.recipe(name), "settings": settings, "n_trials": config.trials}


def _timing(config: Any, name: str, methods: Sequence[str]) -> Task:
    own, settings = config.ablations.timing, config.experiment(name, methods)
    return Task(
        "time_leaks",
        "timing.csv",
        name,
        methods,
        {"settings": settings, "leaks": own.leaks, "n_trials": own.trials},
        needs=("data", "screen"),
        part="timing",
        cost=Costs(config, name, methods).trials(own.trials * (1 + len(own.leaks) / 2)),
    )


STUDY = Study(
    tasks,
    {"ablations.csv": ["variant", *TRIALS], "seeds.csv": ["seed", *TRIALS], "timing.csv": TRIALS},
    settings=StudySettings,
)
