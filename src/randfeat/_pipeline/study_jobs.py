"""The jobs of the theory's experiments and of the tuned track."""

from collections.abc import Mapping

from randfeat._pipeline.config import Config
from randfeat._pipeline.job import Job
from randfeat._pipeline.paper_jobs import Places, SetJobs
from randfeat._settings.tuned import Tuned

#: Measured, at the default settings. The other experiments take less.
_THEORY_SECONDS, _THEORY_MB = {"depth": 150, "learning_rate": 90}, {"depth": 2300}


def theory_jobs(config: Config) -> list[Job]:
    return [
        Job(
            "study",
            f"theory.{study}",
            "theory",
            {"study": study, "settings": own.model_dump(mode="json"), "seed": config.seed},
            threads=config.threads,
            mem_mb=_THEORY_MB.get(study, 1100),
            seconds=_THEORY_SECONDS.get(study, 15),
        )
        for study, own in config.theory
    ]


def tuned_jobs(
    config: Config, study: Tuned, paper: Mapping[str, SetJobs], places: Places
) -> list[Job]:
    jobs = []
    for name, method, threads, mem_mb in study.units():
        if name not in paper:
            continue
        own = study.datasets[name]
        idle = {"methods", "target", "mem_mb"}  # which change no result
        jobs.append(
            Job(
                "study",
                f"tuned.{name}.{method}",
                "tune",
                {
                    "recipe": config.recipe(name),
                    "method": method,
                    "shared": study.model_dump(exclude={"datasets"}),
                    "own": own.model_dump(exclude=idle),
                },
                needs=paper[name].download,
                context=places.context | {"idle": own.model_dump(include=idle)},
                depends=paper[name].checksums,
                threads=threads,
                mem_mb=mem_mb,
                seconds=10 + study.trials * _fit_seconds(config.size(name)[0], own.n_features),
            )
        )
    return jobs


def _fit_seconds(rows: int, n_features: int) -> float:
    """About what a Gram matrix costs, and as much again for the rest."""
    return 2 * rows * n_features**2 / 9e10
