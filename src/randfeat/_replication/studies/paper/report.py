"""Which of the paper's tables and figures are drawn, and their order in the report."""

from collections.abc import Iterator
from dataclasses import replace

from randfeat._presentation.table import TextTable
from randfeat._replication.studies.folder import Exhibit, RunFolder
from randfeat._replication.studies.paper import differences, figures, tables
from randfeat._replication.studies.paper.closeness import comparable_cells, curve_distances

TITLE = "Tables and figures"
DRAWINGS = {
    "tables": lambda run: tables.write(run.paper, run.results),
    "figure1": lambda run: figures.figure1(run.paper, run.figure_file("figure1")),
    "figure1_vs_paper": lambda run: figures.figure1_vs_paper(
        run.paper, run.figure_file("figure1_vs_paper")
    ),
    "figure2": lambda run: figures.figure2(run.paper, run.figure_file("figure2")),
    "heatmaps": lambda run: figures.heatmaps(run.paper, run.figure_file("heatmaps")),
    "boundaries": lambda run: figures.boundaries(run.paper, run.figure_file("boundaries")),
}


def exhibits(run: RunFolder) -> Iterator[Exhibit]:
    """Yield the main experiment's tables, and the names of its figures, in the report's order."""
    if (results := run.paper).trials.empty:
        return
    entries = [entry for entry in comparable_cells(results) if len(entry.ours)]
    yield _numbered(1, tables.table1(results))
    if entries:
        yield replace(tables.with_paper(results), caption=tables.AGREEMENT)
        yield tables.differences_from_paper(results, entries)
    if len(results.methods) > 1:
        yield differences.accuracy_table(results)
    yield _numbered(2, tables.table2(results))
    yield tables.table2_vs_paper(results, results.sets_as_in_the_paper)
    if len(results.screen):
        yield "figure1"
        if curve_distances(results):
            yield from ("figure1_vs_paper", tables.distances_from_authors(results))
        yield from (differences.sensitivity_table(results), "heatmaps")
    yield tables.chosen_points(results)
    if figures.generated_sets(results):
        yield "figure2"
    if results.trials["boundary"].notna().any():
        yield "boundaries"


def _numbered(number: int, table: TextTable) -> TextTable:
    return replace(table, caption=f"**Table {number}.** {table.caption}")
