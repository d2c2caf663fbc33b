"""Table 1 at the authors' cells."""

from dataclasses import replace

from randfeat._studies.folder import RunFolder
from randfeat._studies.paper import tables
from randfeat._studies.paper.results import Results


def results_of(run: RunFolder) -> Results:
    return replace(run.paper, trials=run.table("authors_cells.csv"))


def findings(run: RunFolder) -> list[str]:
    if run.paper.changes or results_of(run).trials.empty:
        return []
    agreement = tables.agreement(results_of(run))
    return [
        f"At the bandwidths and learning rates that the authors chose, {agreement} cells agree."
    ]


def section(run: RunFolder) -> str:
    return f"""\
## At the authors' cells

Table 1 repeats the authors' whole search, and there {tables.agreement(run.paper)} cells agree with
theirs. Here the same code, data and seed run at the bandwidths and learning rates that the authors
chose, which asks only whether our training gives their numbers: {tables.agreement(results_of(run))}
cells agree.

{tables.with_paper(results_of(run)).markdown()}"""
