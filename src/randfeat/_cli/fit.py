"""The command `randfeat fit`, which trains a model on a user's table and saves it.

This module declares the flags and prints. The work is done in `_tabular.models`.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from randfeat._cli import console, scoreboard
from randfeat._cli.flags import (
    File,
    Group,
    Seed,
    Target,
    TaskFlag,
    Test,
    Threads,
    Time,
    family_of,
    reading_flags,
)
from randfeat._cli.outputs import writable
from randfeat._errors import InputError

if TYPE_CHECKING:
    from randfeat._tabular.reading.options import ReadOptions


def _model_flag(text: str, metavar: str | None = None, **limits: Any) -> Any:
    """Declare a flag that `--help` lists under "The model", with the help `text`.

    `metavar` stands for the flag's value in the help, and `limits` are Typer's `min` and `max`.
    """
    panel = "The model"
    return typer.Option(
        help=text, metavar=metavar, rich_help_panel=panel, callback=_usable_number, **limits
    )


def _usable_number(value: Any) -> Any:
    """Return a flag's `value`, but refuse NaN and floats of a magnitude above 1e12.

    Typer's `min` and `max` are not enough, because they let NaN through.
    """
    if isinstance(value, float) and not abs(value) <= 1e12:
        raise typer.BadParameter(f"{value} is not a usable number; give one between -1e12 and 1e12")
    return value


@reading_flags()
def fit(
    file: File,
    *,
    target: Target = None,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    test: Test = None,
    task: TaskFlag = None,
    group: Group = None,
    time: Time = None,
    features: Annotated[
        str | None,
        _model_flag(
            "auto, relu, fourier, orthogonal, sorf, cosine_sine, sobol, matern, matern12, "
            "matern52, laplace, step, or your own: mine.py:Tanh. "
            "Default: auto, or relu with a flag such as --gamma or --solver.",
            "SPEC",
        ),
    ] = None,
    n_components: Annotated[
        int, _model_flag("The number of features.", "N", min=1, max=10**9)
    ] = 1000,
    gamma: Annotated[
        float | None, _model_flag("The bandwidth. Default: tuned.", "X", min=1e-12, max=1e12)
    ] = None,
    alpha: Annotated[
        float | None, _model_flag("The L2 penalty. Default: tuned.", "X", min=0, max=1e12)
    ] = None,
    solver: Annotated[
        Literal["logistic", "ridge", "sgd"] | None,
        _model_flag("Default: logistic, which gives probabilities; ridge for regression."),
    ] = None,
    sampling: Annotated[
        Literal["auto", "uniform", "pairs", "sparse"] | None,
        _model_flag("How features are drawn. The paper's way is uniform. Default: auto."),
    ] = None,
    pool: Annotated[
        int | None,
        _model_flag(
            "Draw N candidates for each feature, and keep the best.", "N", min=1, max=10**4
        ),
    ] = None,
    leak: Annotated[
        float | None, _model_flag("ReLU's slope below zero.", "X", min=-1, max=1)
    ] = None,
    class_weight: Annotated[
        Literal["balanced"] | None, _model_flag("Give every class the same total weight.")
    ] = None,
    learning_rate: Annotated[
        float | None, _model_flag("SGD's learning rate. Default: tuned.", "X")
    ] = None,
    max_iter: Annotated[
        int | None,
        _model_flag("Steps of the logistic solver, or epochs of SGD.", "N", min=1, max=10**9),
    ] = None,
    log_target: Annotated[
        bool,
        _model_flag(
            "Fit the target's logarithm. That lowers relative errors on a skewed target, but can "
            "bias the predicted mean of a group of rows."
        ),
    ] = False,
    seed: Seed = 0,
    threads: Threads = None,
    options: "ReadOptions",
) -> None:
    """Tune a model, score it on held-out rows, refit it on all rows and save it."""
    destination = writable(out, file, test, kind="model")

    from randfeat._core import runtime
    from randfeat._core.families import FAMILIES

    runtime.limit_threads(threads)
    is_own = features not in ("auto", *FAMILIES)
    family = family_of(features, threads) if features and is_own else features

    from randfeat._tabular.reading.labelled import load_training
    from randfeat._tabular.reading.split import split

    with console.progress(f"Reading {file.name}"):
        labelled = load_training(file, target, options, task, group=group, time=time)
        data = split(labelled, test, seed, options)

    from randfeat._tabular.models import fitting, storage
    from randfeat._tabular.models.assessment import assess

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
    if log_target and not fitting.can_take_logarithm(labelled):
        raise InputError(
            "--log-target needs a regression whose target is never negative, and "
            f"{labelled.schema.target!r} holds classes or negative numbers; leave the flag out"
        )
    fitting.require_memory_to_fit(estimator, data)
    console.notes(data.notes)
    runtime.start(threads)
    n_train, n_test = len(data.y_train), len(data.y_test)
    with console.progress(f"Tuning on {n_train:,} rows"):
        tuned = fitting.tune(estimator, labelled.schema, data, log_target)
    settings = _as_flags(fitting.chosen_settings(estimator))
    if log_target:
        console.note(f"Settings: {settings} --log-target")
        console.notes(labelled.notes_on_logarithms())
    else:
        console.note(f"Settings: {settings}")
        console.notes(fitting.notes_on_skewed_target(labelled))
    with console.progress(f"Scoring on {n_test:,} rows"):
        assessment = assess(tuned, data, seed)
    del data  # the refit needs the memory
    with console.progress(f"Refitting on all {len(labelled.y):,} rows"):
        storage.save(fitting.refit(tuned, labelled, n_train), destination)
    heading = f"{labelled.schema.task.capitalize()} of {labelled.schema.target!r}"
    console.result(f"{heading}: trained on {n_train:,} rows, scored on {n_test:,} held out")
    scores = assessment.scores
    scoreboard.show_scores(scores)
    scoreboard.show_linear(scores, assessment.linear, assessment.linear_rows, n_train)
    scoreboard.show_interval(scores)
    if assessment.importances:
        scoreboard.show_importances(scores, assessment.importances)
    console.note(f"Saved {out}, fitted to all {len(labelled.y):,} rows of {file.name}.")


def _as_flags(settings: dict[str, Any]) -> str:
    """Spell an estimator's `settings` as command-line flags, such as "--gamma 0.3 --alpha 0.01"."""
    flags = []
    for name, value in settings.items():
        text = value if isinstance(value, str) else f"{value:.4g}"
        flags.append(f"--{name.replace('_', '-')} {text}")
    return " ".join(flags)
