"""The command `randfeat score`, which measures a saved model on a table with known targets."""

from typing import TYPE_CHECKING

from randfeat._cli import console, scoreboard
from randfeat._cli.flags import File, ModelFile, OwnFamily, Threads, reading_flags, saved_family

if TYPE_CHECKING:
    from randfeat._tabular.reading.options import ReadOptions


@reading_flags(training=False)
def score(
    model: ModelFile,
    file: File,
    *,
    features: OwnFamily = None,
    threads: Threads = None,
    options: "ReadOptions",
) -> None:
    """Score a saved model on a file that has the target too."""
    from randfeat._core import runtime

    runtime.limit_threads(threads)

    from randfeat._tabular.models import scores, storage
    from randfeat._tabular.reading.labelled import load_test
    from randfeat._tabular.reading.wording import counted

    fitted = storage.load(model, saved_family(features, threads))
    with console.progress(f"Reading {file.name}"):
        data = load_test(file, fitted.schema, fitted.encoder, options)
    console.notes(data.origin.notes + data.notes_on_values(fitted.encoder))
    console.notes(fitted.notes_on_range(data.origin.source, data.columns, len(data.y)))
    schema = data.schema
    with console.progress(file.name):
        matrices = (x for _, x in fitted.batches(data.columns, len(data.y)))
        found = scores.score(fitted, matrices, data.y, schema.classes, data.y, data.groups)
    rows = counted(len(data.y), "row")
    console.result(f"{schema.task.capitalize()} of {schema.target!r}: scored on {rows}")
    scoreboard.show_scores(found)
    scoreboard.show_interval(found)
    if schema.classes:
        scoreboard.show_confusion(data.y, found.predicted, schema.classes)
