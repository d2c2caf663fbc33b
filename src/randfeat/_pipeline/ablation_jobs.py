"""The jobs of the ablations. Each holds several small experiments, to load TensorFlow once."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from randfeat._pipeline.config import Config
from randfeat._pipeline.costs import Costs
from randfeat._pipeline.job import Job
from randfeat._pipeline.paper_jobs import Places, SetJobs
from randfeat._pipeline.parts import share


def ablation_jobs(config: Config, paper: Mapping[str, SetJobs], places: Places) -> list[Job]:
    settings = config.ablations
    variants = {name: config.variant(name) for name, on in settings.variants.items() if on}
    seeds = [config.model_copy(update={"seed": config.seed + i}) for i in range(settings.seeds)]
    jobs: list[Job] = []

    def add(
        name: str, study: str, runs: list[tuple[str, Config]], *, rescreen: bool, **more: Any
    ) -> None:
        costs = [Costs(changed, name) for _, changed in runs]
        seconds = sum(
            len(changed.methods)
            * (changed.trials * c.trial_seconds + rescreen * c.bandwidths * c.bandwidth_seconds)
            for c, (_, changed) in zip(costs, runs, strict=True)
        )
        described = [_run(label, changed, name, rescreen) | more for label, changed in runs]
        count = min(len(runs), math.ceil(seconds / config.job_seconds))
        jobs.extend(
            Job(
                "study",
                f"{study}.{name}.{index + 1}of{count}",
                "ablate",
                {"study": study, "runs": share(described, index, count)},
                needs=paper[name].download + (() if rescreen else paper[name].screen),
                context=places.context,
                depends=paper[name].checksums,
                threads=config.threads,
                mem_mb=max(c.training_mb + c.data_mb - 400 for c in costs),
                seconds=seconds / count,
            )
            for index in range(count)
        )

    for name in paper:
        if name in settings.screened + settings.at_chosen_cell:
            runs, rescreen = list(_changing(config, variants, name)), name in settings.screened
            # The baseline is the paper's own trials, unless a pin kept them from the screen.
            if rescreen and config.pinned(name):
                runs.insert(0, ("protocol", config))
            else:
                jobs.extend(paper[name].trials)
            add(name, "variants", runs, rescreen=rescreen)
        if name in settings.screened:
            add(name, "seeds", [("protocol", seeded) for seeded in seeds], rescreen=True)
        if name in settings.timing.datasets and "relu" in config.methods:
            brief = config.model_copy(update={"trials": settings.timing.trials})
            add(name, "timing", [("protocol", brief)], rescreen=False, leaks=settings.timing.leaks)
    return jobs


def _changing(
    config: Config, variants: Mapping[str, Config], name: str
) -> Iterator[tuple[str, Config]]:
    """The variants that make any difference to a set, with the methods that have a baseline."""
    unchanged = _run("", config, name, rescreen=True)
    for label, variant in variants.items():
        methods = tuple(method for method in variant.methods if method in config.methods)
        changed = variant.model_copy(update={"methods": methods})
        if methods and _run("", changed, name, rescreen=True) != unchanged:
            yield label, changed


def _run(variant: str, config: Config, name: str, rescreen: bool) -> dict[str, Any]:
    return {
        "variant": variant,
        "recipe": config.recipe(name),
        "experiment": config.experiment(name),
        "grid": config.screen(name) if rescreen else None,
        "methods": config.methods,
        "pinned": {} if rescreen else config.pinned(name),
        "count": config.trials,
    }
