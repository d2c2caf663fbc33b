"""`randfeat fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from randfeat._cli import console
from randfeat._cli.flags import (
    File,
    Seed,
    Target,
    TaskFlag,
    Test,
    Threads,
    family_of,
    reading_flags,
)
from randfeat._cli.outputs import writable
from randfeat._errors import InputError

if TYPE_CHECKING:
    from randfeat._models.scores import Scores
    from randfeat._tables.options import ReadOptions


def _setting(text: str, metavar: str | None = None, **limits: Any) -> Any:
    panel = "The model"
    return typer.Option(help=text, metavar=metavar, rich_help_panel=panel, callback=_real, **limits)


def _real(value: Any) -> Any:
    """NaN passes any test of a range."""
    if isinstance(value, float) and not abs(value) <= 1e12:
        raise typer.BadParameter(f"{value} is not a usable number")
    return value


@reading_flags()
def fit(
    file: File,
    *,
    target: Target = None,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    test: Test = None,
    task: TaskFlag = None,
    group: Annotated[
        str | None, typer.Option(metavar="COL", help="Hold out whole groups of rows, named here.")
    ] = None,
    time: Annotated[
        str | None, typer.Option(metavar="COL", help="Hold out the latest rows, by this column.")
    ] = None,
    features: Annotated[
        str,
        _setting("relu, fourier, orthogonal, laplace, step, or your own: mine.py:Tanh.", "SPEC"),
    ] = "relu",
    n_components: Annotated[int, _setting("The number of features.", "N", min=1, max=10**9)] = 1000,
    gamma: Annotated[
        float | None, _setting("The bandwidth. Default: tuned.", "X", min=1e-12, max=1e12)
    ] = None,
    alpha: Annotated[
        float | None, _setting("The penalty. Default: tuned.", "X", min=0, max=1e12)
    ] = None,
    solver: Annotated[
        Literal["logistic", "ridge", "sgd"] | None,
        _setting("Default: logistic, which gives probabilities; ridge for regression."),
    ] = None,
    sampling: Annotated[
        Literal["auto", "uniform", "pairs", "sparse"],
        _setting("How features are drawn. The paper's way is uniform."),
    ] = "auto",
    pool: Annotated[
        int, _setting("Keep the best of N candidates a feature.", "N", min=1, max=10**4)
    ] = 1,
    leak: Annotated[float, _setting("ReLU's slope below zero.", "X", min=-1, max=1)] = 0.0,
    class_weight: Annotated[
        Literal["balanced"] | None, _setting("Give every class the same total weight.")
    ] = None,
    learning_rate: Annotated[float | None, _setting("SGD's rate. Default: tuned.", "X")] = None,
    max_iter: Annotated[
        int | None,
        _setting("Steps of the logistic solver, or epochs of SGD.", "N", min=1, max=10**9),
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    options: "ReadOptions",
) -> None:
    """Tune a model, score it on held-out rows, refit it on all rows and save it."""
    destination = writable(out, file, test)
    if group is not None and time is not None:
        raise InputError("give --group or --time, not both")

    from randfeat._core import runtime
    from randfeat._core.families import FAMILIES

    runtime.limit_threads(threads)
    family = features if features in FAMILIES else family_of(features, threads)

    from randfeat._tables.labelled import load_training
    from randfeat._tables.split import split

    with console.progress(f"Reading {file.name}"):
        labelled = load_training(file, target, options, task, group=group, time=time)
        data = split(labelled, test, seed, options)

    from randfeat._models import fitting, storage

    estimator = fitting.build(
        data.task,
        seed,
        features=family,
        n_components=n_components,
        gamma=gamma,
        alpha=alpha,
        solver=solver,
        sampling=sampling,
        pool=pool,
        leak=leak,
        class_weight=class_weight,
        learning_rate=learning_rate,
        max_iter=max_iter,
    )
    fitting.require_room(estimator, data)
    console.notes(data.notes)
    runtime.start(threads)
    n_train, n_test = len(data.y_train), len(data.y_test)
    with console.progress(f"Tuning on {n_train:,} rows"):
        scores = fitting.tune(estimator, data)
    console.note(f"Settings: {_as_flags(fitting.chosen(estimator))}")
    heading = f"{data.task.capitalize()} of {labelled.schema.target!r}"
    del data  # the refit needs the memory
    with console.progress(f"Refitting on all {len(labelled.y):,} rows"):
        storage.save(fitting.finish(estimator, labelled, n_train), destination)
    console.result(f"{heading}: trained on {n_train:,} rows, scored on {n_test:,} held out")
    _show(scores)
    console.note(f"Saved {out}, fitted to all {len(labelled.y):,} rows of {file.name}.")


def _as_flags(settings: dict[str, Any]) -> str:
    return " ".join(
        f"--{name.replace('_', '-')} {value if isinstance(value, str) else format(value, '.4g')}"
        for name, value in settings.items()
    )


def _show(scores: "Scores") -> None:
    def figures(values: dict[str, float]) -> list[str]:
        return [format(value, ".5g" if name == "RMSE" else ".4f") for name, value in values.items()]

    rows = zip(scores.model, figures(scores.model), figures(scores.baseline), strict=True)
    console.table([("", "model", "baseline"), *rows])
    console.result(f"The baseline is {scores.guess}.")
