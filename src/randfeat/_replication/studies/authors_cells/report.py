"""The report's section that repeats Table 1 at the hyperparameters that the authors chose."""

from collections.abc import Iterator
from dataclasses import replace

from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.paper import tables
from randfeat._replication.studies.paper.results import Results

TITLE = "At the authors' hyperparameters"


def results_of(run: RunFolder) -> Results:
    """The trials at the authors' hyperparameters, as `Results` with an empty grid search."""
    rows, record = run.rows("authors_cells.csv"), run.provenance("authors_cells")
    pin = record["config"]["presets"].get("authors", {})
    config = record["config"] | {"pin": pin, "methods": list(rows["method"].unique())}
    return Results(run.paper.screen[:0], rows, record | {"config": config})


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    if len((results := results_of(run)).trials):
        caption = (
            "Test accuracy with the same code, data and seed as in Table 1, but at the "
            "bandwidths and learning rates that the paper's authors chose. This checks our "
            "training apart from our grid search."
        )
        yield replace(tables.with_paper(results), caption=caption)
