"""The command `randfeat predict`, which applies a saved model to a table and writes CSV."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from randfeat._cli import console
from randfeat._cli.flags import File, ModelFile, OwnFamily, Threads, reading_flags, saved_family
from randfeat._cli.outputs import writable
from randfeat._errors import InputError
from randfeat._files import atomic

if TYPE_CHECKING:
    from randfeat._tabular.reading.options import ReadOptions


@reading_flags(training=False)
def predict(
    model: ModelFile,
    file: File,
    *,
    out: Annotated[
        Path | None, typer.Option(metavar="CSV", help="The file to write. Default: stdout.")
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add each class's probability.")
    ] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="Copy this column to the output. Repeatable."),
    ] = None,
    keep_all: Annotated[
        bool, typer.Option("--keep-all", help="Copy all columns to the output.")
    ] = False,
    skip_empty_rows: Annotated[
        bool, typer.Option("--skip-empty-rows", help="Leave out rows with no filled cell.")
    ] = False,
    features: OwnFamily = None,
    threads: Threads = None,
    options: "ReadOptions",
) -> None:
    """Write CSV with a prediction for each row of FILE, in order."""
    destination = out and writable(out, model, file, kind="predictions")

    from randfeat._core import runtime

    runtime.limit_threads(threads)

    from randfeat._tabular.models.predictions import as_csv
    from randfeat._tabular.models.storage import load

    fitted = load(model, saved_family(features, threads))
    if probabilities and not fitted.has_probabilities:
        raise InputError(
            f"{model} gives no probabilities; leave out --probabilities, "
            "or fit a classifier with --solver logistic"
        )
    with console.progress(f"Reading {file.name}"):
        inputs = fitted.read(file, options, skip_empty=skip_empty_rows)
    kept = inputs.table.columns if keep_all else [inputs.table.find(name) for name in keep or []]
    console.notes(inputs.table.notes)
    # The output is UTF-8 in any locale, so that every label can be written.
    blocks = (text.encode() for text in as_csv(fitted, inputs, kept, probabilities))
    with console.progress(file.name, show=bool(out) or not sys.stdout.isatty()):
        if destination is None:
            sys.stdout.buffer.writelines(blocks)
        else:
            with atomic(destination) as partial, partial.open("wb") as stream:
                stream.writelines(blocks)
