"""The paper's tables and figures, and their part of the report."""

from collections import defaultdict

import numpy as np

from randfeat import _escape
from randfeat._presentation.prose import listed
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper import differences, figures, tables
from randfeat._studies.paper.closeness import curve_distances, table_cells
from randfeat._studies.paper.printed import TABLE_1
from randfeat._studies.paper.settings import PAPER_METHODS

DRAWINGS = {
    "table1": lambda run: tables.write(run.paper, run.results),
    "figure1": lambda run: figures.figure1(run.paper, run.figure_file("figure1")),
    "figure1_vs_paper": lambda run: figures.figure1_vs_paper(
        run.paper, run.figure_file("figure1_vs_paper")
    ),
    "figure2": lambda run: figures.figure2(run.paper, run.figure_file("figure2")),
    "heatmaps": lambda run: figures.heatmaps(run.paper, run.figure_file("heatmaps")),
    "boundaries": lambda run: figures.boundaries(run.paper, run.figure_file("boundaries")),
}
_TIGHT = 0.01


def findings(run: RunFolder) -> list[str]:
    """Nothing is said of a run that changed the protocol, which the paper's numbers are for."""
    results, said = run.paper, []
    cells = [cell for cell in table_cells(results) if len(cell.ours)]
    if results.changes or not cells:
        return []
    how = "At pinned cells" if results.provenance["config"]["pin"] else "After our own search"
    loosest = max(cells, key=lambda cell: cell.tolerance)
    said.append(
        f"**{how}, {tables.agreement(results)} cells agree with the paper's Table 1**, with "
        f"{sum(abs(cell.difference.estimate) <= _TIGHT for cell in cells)} within {_TIGHT} of "
        f"it. The rule is loose where the paper's trials vary: it allows ±{loosest.tolerance:.2f} "
        f"for {run.label(loosest.method)} features on {loosest.dataset}."
    )
    if apart := curve_distances(results):
        name, method = max(apart, key=apart.__getitem__)
        said.append(
            f"Our curves of Figure 1 lie {np.mean([*apart.values()]):.3f} from the authors' on "
            f"average. The furthest, {run.label(method)} on {name}, lies {apart[name, method]:.3f} "
            "from theirs on average."
        )
    return said


def own_run(run: RunFolder) -> str:
    """The opening for a run with methods, sets or settings that are not the paper's."""
    results, by_change = run.paper, defaultdict(list)
    for name, keys in results.changes.items():
        by_change[listed(f"`{key}`" for key in keys)].append(name)
    methods = [results.label(m) for m in results.methods if m not in PAPER_METHODS]
    sets = [name for name in results.datasets if name not in TABLE_1]
    said = [
        f"It adds the {kind}{'s' * (len(names) > 1)} {listed(map(_escape.markdown, names))}."
        for kind, names in (("method", methods), ("data set", sets))
        if names
    ]
    said += [f"It changes {keys} on {listed(names)}." for keys, names in by_change.items()]
    parts = [tables.table1(results), differences.sensitivity_table(results)]
    parts[1:1] = [differences.accuracy_table(results)] * (len(results.methods) > 1)
    shown = "\n".join(table.markdown() for table in parts)
    return f"## This run\n\nThis is not the paper's experiment. {' '.join(said)}\n\n{shown}"


def section(run: RunFolder) -> str:
    results = run.paper
    warnings = "".join(f"> {_escape.markdown(text)}\n\n" for text in tables.warnings(results))
    diverged = int((results.screen["status"] == "diverged").sum())
    return f"""\
## The paper's tables and figures

{_table1(run)}### Table 2: training time

{tables.table2(results).markdown()}
{tables.table2_vs_paper(results).markdown() if table_cells(results) else ""}
### Figure 1: accuracy against bandwidth

{run.image("figure1", "Cross-validated accuracy against bandwidth, one panel a data set")}

{_beside_the_authors(run)}### Figure 2: the synthetic sets

{run.image("figure2", "A sample of each synthetic set, coloured by class")}

## Inside the screen

Mean cross-validated accuracy at every bandwidth and learning rate. A cross marks the best cell.
A set's panels share one colour scale, and a cell that diverged is grey; {diverged} fits did.

{run.image("heatmaps", "Accuracy by bandwidth and learning rate, for each set and method")}

{tables.cells(results).markdown()}
{warnings}## Decision boundaries

What the trials predict across the range of each set. Where the colour is mixed, they disagree.
On a synthetic set, the line is the true boundary.

{run.image("boundaries", "The share of trials that predict class 1 at each point of the plane")}
"""


def _table1(run: RunFolder) -> str:
    if not table_cells(results := run.paper):
        return ""
    notes = [f"**A miss.** {miss}" for miss in tables.misses(results)]
    if changed := list(results.changes):
        notes.append(f"This run changed the protocol on {listed(changed)}, so those may differ.")
    quoted = "".join(f"> {note}\n\n" for note in notes)
    return f"""\
### Table 1: test accuracy

Mean(standard deviation) over the trials. A cell agrees if its mean is within 0.01 + 2 × the
paper's standard deviation.

{tables.with_paper(results).markdown()}
{quoted}{tables.differences_from_paper(results).markdown()}
"""


def _beside_the_authors(run: RunFolder) -> str:
    if not curve_distances(run.paper):
        return ""
    return f"""\
The markers below are Sun, Gilbert and Tewari's own curves, from their stored results. They drew new
features for every rate and kept the best, which also picks a lucky draw; our rates share one.

{run.image("figure1_vs_paper", "Our curves of Figure 1 beside the authors' own")}

{tables.distances_from_authors(run.paper).markdown()}
"""
