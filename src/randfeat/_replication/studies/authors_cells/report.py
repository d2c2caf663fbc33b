"""Table 1 at the authors' cells."""

from collections.abc import Iterator
from dataclasses import replace

from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.paper import tables
from randfeat._replication.studies.paper.results import Results

TITLE = "At the authors' cells"


def results_of(run: RunFolder) -> Results:
    rows, record = run.rows("authors_cells.csv"), run.provenance("authors_cells")
    pin = record["config"]["presets"].get("authors", {})
    config = record["config"] | {"pin": pin, "methods": list(rows["method"].unique())}
    return Results(run.paper.screen[:0], rows, record | {"config": config})


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    if len((results := results_of(run)).trials):
        caption = (
            "Test accuracy with the same code, data and seed, at the bandwidths and learning rates "
            "that the authors chose. This tries our training, and not our search."
        )
        yield replace(tables.with_paper(results), caption=caption)
