"""The paper's tables and figures, and their part of the report."""

from randfeat import _escape
from randfeat._studies.folder import RunFolder
from randfeat._studies.paper import differences, figures, tables
from randfeat._studies.paper.printed import TABLE_1
from randfeat._studies.paper.settings import PAPER_METHODS

DRAWINGS = {
    "table1": lambda run: tables.write(run.paper, run.results),
    "figure1": lambda run: figures.figure1(run.paper, run.figure_file("figure1")),
    "figure2": lambda run: figures.figure2(run.paper, run.figure_file("figure2")),
    "heatmaps": lambda run: figures.heatmaps(run.paper, run.figure_file("heatmaps")),
    "boundaries": lambda run: figures.boundaries(run.paper, run.figure_file("boundaries")),
}


def section(run: RunFolder) -> str:
    results = run.paper
    misses = "".join(f"> **A miss.** {miss}\n\n" for miss in tables.misses(results))
    warnings = "".join(f"> {_escape.markdown(text)}\n\n" for text in tables.warnings(results))
    diverged = int((results.screen["status"] == "diverged").sum())
    return f"""\
## The paper's tables and figures

### Table 1: test accuracy

Mean(standard deviation) over the trials. A cell agrees if its mean is within 0.01 + 2 × the
paper's standard deviation.

{tables.with_paper(results).markdown()}
{misses}### Table 2: training time

{tables.table2(results).markdown()}
{tables.table2_vs_paper(results).markdown()}
### Figure 1: accuracy against bandwidth

{run.image("figure1", "Cross-validated accuracy against bandwidth, one panel a data set")}

### Figure 2: the synthetic sets

{run.image("figure2", "A sample of each synthetic set, coloured by class")}

{_further_methods(run)}## Inside the screen

Mean cross-validated accuracy at every bandwidth and learning rate. A cross marks the best cell.
A set's panels share one colour scale, and a cell that diverged is grey; {diverged} fits did.

{run.image("heatmaps", "Accuracy by bandwidth and learning rate, for each set and method")}

{tables.cells(results).markdown()}
{warnings}## Decision boundaries

What the trials predict across the range of each set. Where the colour is mixed, they disagree.

{run.image("boundaries", "The share of trials that predict class 1 at each point of the plane")}
"""


def _further_methods(run: RunFolder) -> str:
    """The verdicts already compare the paper's two methods on the paper's sets."""
    results = run.paper
    if set(results.methods) <= set(PAPER_METHODS) and set(results.datasets) <= set(TABLE_1):
        return ""
    gaps = differences.accuracy_table(results).markdown() + "\n"
    sensitivity = differences.sensitivity_table(results).markdown()
    return f"## The methods compared\n\n{gaps if len(results.methods) > 1 else ''}{sensitivity}\n"
